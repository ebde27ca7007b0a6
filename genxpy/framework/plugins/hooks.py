"""Checks a plugin's hook functions and registers them, and adapts them for their callers."""

from __future__ import annotations

import inspect
from collections.abc import Iterable
from types import ModuleType
from typing import Any, TypeVar

import pluggy

from genxpy.diagnostics import GenxpyError, did_you_mean
from genxpy.framework import hookspecs
from genxpy.framework.markers import is_wrapper, marks
from genxpy.framework.visitors.hierarchy import HOOKS, check_hook, place_of

SPECS = {name: spec for name, spec in vars(hookspecs).items() if name.startswith("genxpy_")}
_T = TypeVar("_T")


def register_hooks(manager: pluggy.PluginManager, plugin: object, name: str) -> object:
    """Gives a visitor that holds the plugin's wrappers of `visit_*` hooks, if it has any."""
    wrappers, functions = {}, _functions(plugin)
    for attribute, function in functions.items():
        if _check_marked(attribute, function):
            check_hook(attribute, attribute, getattr(plugin, attribute), is_method=False)
            wrappers[attribute] = getattr(plugin, attribute)
    if not any(map(marks, functions.values())):
        return None  # most have no hook, and pluggy is slow to find that out
    try:
        manager.register(plugin, name)
    except (pluggy.PluginValidationError, ValueError) as error:
        if manager.get_plugin(name) is plugin:
            manager.unregister(plugin)
        first, *rest = str(error).splitlines()
        raise GenxpyError(first, notes=rest) from None
    if not wrappers:
        return None
    holder = type("Wrappers", (), wrappers)()
    vars(holder).update(wrappers)  # on the instance too, so that they stay unbound
    return holder


def _functions(plugin: object) -> dict[str, Any]:
    if isinstance(plugin, ModuleType):
        members = vars(plugin)
    else:
        found = {name: inspect.getattr_static(plugin, name, None) for name in dir(plugin)}
        members = {name: getattr(value, "__func__", value) for name, value in found.items()}
    return {name: value for name, value in members.items() if inspect.isfunction(value)}


def _check_marked(name: str, function: Any) -> bool:
    """Refuse a hook that would never be called. True for a wrapper of a `visit_*` hook."""
    hook = marks(function).get("specname") or name
    if not marks(function):
        if name not in SPECS:
            return False
        problem = "needs the decorator @genxpy.hookimpl"
    elif hook in SPECS or (hook in HOOKS and is_wrapper(function)):
        return hook in HOOKS
    elif hook in HOOKS:
        problem = "must be a method of a Pass or a Rule, or be marked wrapper=True"
    else:
        problem = f"is not a hook{did_you_mean(hook, [*SPECS, *HOOKS])}"
    raise GenxpyError(f"{name} {problem}", place_of(function))


def positional(caller: pluggy.HookCaller) -> list[Any]:
    """Plain functions for the layers that know nothing of pluggy, in calling order."""
    assert caller.spec is not None
    names, impls = caller.spec.argnames, caller.get_hookimpls()[::-1]
    if any(impl.wrapper or impl.hookwrapper for impl in impls):
        if caller.spec.opts["firstresult"]:
            return [lambda *values: caller(**dict(zip(names, values, strict=True)))]
        return [lambda result=result: result for result in caller()]
    return [
        impl.function if impl.argnames == names else lambda *_, f=impl.function: f()
        for impl in impls
    ]


def gathered(caller: pluggy.HookCaller, kind: type[_T]) -> list[_T]:
    """All that the implementations of a hook give, those of the latest plugin last."""
    found = []
    for result in reversed(caller()):
        is_one = isinstance(result, (kind, str)) or not isinstance(result, Iterable)
        for item in (result,) if is_one else result:
            if not isinstance(item, kind):
                raise GenxpyError(f"{caller.name} gave {item!r}, not a genxpy.{kind.__name__}")
            found.append(item)
    return found
