"""The decorators that mark hooks, and what they leave on a function."""

from typing import Any

import pluggy

PROJECT = "genxpy"
hookspec = pluggy.HookspecMarker(PROJECT)
hookimpl = pluggy.HookimplMarker(PROJECT)
"""Marks a plugin's function as a hook. It takes pluggy's options, such as `wrapper=True`."""


def marks(function: object) -> dict[str, Any]:
    """The options that `@hookimpl` gave a function; empty if it has none."""
    found = getattr(function, f"{PROJECT}_impl", None)
    if found is None or isinstance(found, dict):
        return found or {}
    return {key: getattr(found, key) for key in ("wrapper", "tryfirst", "trylast", "specname")}


def is_wrapper(function: object) -> bool:
    options = marks(function)
    return bool(options.get("wrapper") or options.get("hookwrapper"))
