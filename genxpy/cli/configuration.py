"""Reads `[tool.genxpy]` from pyproject.toml."""

from __future__ import annotations

import argparse
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from genxpy.diagnostics import GenxpyError, Location, did_you_mean

VERSION = 1


class Configuration(NamedTuple):
    path: str | None = None
    target: str | None = None
    select: Sequence[str] | None = None
    ignore: Sequence[str] = ()
    notes: bool = False
    baseline: str | None = None
    plugins: Sequence[str] = ()
    rules: Mapping[str, Mapping[str, object]] = {}


def _is_name(value: Any) -> bool:
    return isinstance(value, str) and "\0" not in value


def _is_names(value: Any) -> bool:
    return isinstance(value, list) and all(map(_is_name, value))


def _is_tables(value: Any) -> bool:
    return isinstance(value, dict) and all(isinstance(item, dict) for item in value.values())


_KEYS: dict[str, tuple[str, Callable[[Any], bool]]] = {
    "target": ('a name, as in "pvc"', _is_name),
    "select": ('a list of names, as in ["region-overlap"]', _is_names),
    "ignore": ('a list of names, as in ["region-overlap"]', _is_names),
    "notes": ("true or false", lambda value: isinstance(value, bool)),
    "baseline": ("a path", _is_name),
    "plugins": ("a list of paths", _is_names),
    "rules": ("one table a rule, as in [tool.genxpy.rules.NAME]", _is_tables),
}


def add_configuration_options(parser: argparse.ArgumentParser) -> None:
    baseline = parser.add_mutually_exclusive_group().add_argument
    baseline("--baseline", metavar="FILE", help="hide the findings that this file knows")
    baseline("--write-baseline", metavar="FILE", help="record today's findings as known")
    config = parser.add_mutually_exclusive_group().add_argument
    config("--config", metavar="FILE", help="read [tool.genxpy] from this TOML file")
    config("--no-config", action="store_true", help="read no pyproject.toml")


def configuration_of(args: argparse.Namespace, inputs: Sequence[str]) -> Configuration:
    """Its plugins join those of the command line."""
    if args.config is None:
        found = Configuration() if args.no_config else find_configuration(inputs)
    elif given := read_configuration(args.config):
        found = given
    else:
        raise GenxpyError("this file has no [tool.genxpy] table", Location(args.config))
    args.plugin = [*found.plugins, *args.plugin]
    return found


def find_configuration(inputs: Sequence[str]) -> Configuration:
    """The nearest one at or above the inputs, else at or above the current folder."""
    here = Path.cwd()
    try:
        start = Path(os.path.commonpath([os.path.abspath(path) for path in inputs]))
    except ValueError:  # on different drives
        start = here
    for folder in dict.fromkeys([start, *start.parents, here, *here.parents]):
        path = folder / "pyproject.toml"
        # Somebody else's broken pyproject.toml is no reason to stop.
        if not os.path.isfile(path) or not os.access(path, os.R_OK):
            continue
        is_ours = here.is_relative_to(folder)
        shown = os.path.relpath(path) if is_ours or folder.is_relative_to(here) else str(path)
        if b"genxpy" in path.read_bytes() and (found := read_configuration(shown)):
            if found.plugins and not is_ours:
                raise GenxpyError(
                    "this file names plugins, which run code, and is not in or above this folder",
                    Location(shown),
                    notes=[f"to trust it, pass --config {shown}; --no-config leaves it out"],
                )
            return found
    return Configuration()


def read_configuration(path: str) -> Configuration | None:
    """`None` if the file has no `[tool.genxpy]`."""
    import tomllib

    place = Location(path)
    try:
        tool = tomllib.loads(Path(path).read_text(encoding="utf-8-sig")).get("tool")
    except (ValueError, RecursionError) as error:
        raise GenxpyError(f"this is not valid TOML: {error}", place) from None
    if not isinstance(tool, dict) or (table := tool.get("genxpy")) is None:
        return None
    if not isinstance(table, dict):
        raise GenxpyError("tool.genxpy must be one table, written [tool.genxpy]", place)
    if (version := table.pop("version", VERSION)) != VERSION:
        raise GenxpyError(
            f"[tool.genxpy] has version {version!r}, and this genxpy reads version {VERSION}", place
        )
    for key, value in table.items():
        if key not in _KEYS:
            message = f"[tool.genxpy] has no key '{key}'{did_you_mean(key, _KEYS)}"
            raise GenxpyError(message, place, notes=[f"its keys: version, {', '.join(_KEYS)}"])
        if not _KEYS[key][1](value):
            raise GenxpyError(f"'{key}' in [tool.genxpy] takes {_KEYS[key][0]}", place)
    home = os.path.dirname(path)
    if "baseline" in table:
        table["baseline"] = os.path.join(home, table["baseline"])
    table["plugins"] = [
        beside if os.path.exists(beside := os.path.join(home, name)) else name
        for name in table.get("plugins", ())
    ]
    return Configuration(path, **table)
