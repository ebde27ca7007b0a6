"""Caches an analysis until the IR that it read changes."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import wraps
from typing import Concatenate, Literal, ParamSpec, TypeVar, cast

from genxpy.ir.containers.function import Function
from genxpy.ir.containers.module import Module
from genxpy.ir.values.value import Value

_P = ParamSpec("_P")
_R = TypeVar("_R")
_U = TypeVar("_U", bound=Function | Module)


def analysis(
    reads: Literal["cfg", "function", "module"] = "function",
) -> Callable[[Callable[Concatenate[_U, _P], _R]], Callable[Concatenate[_U, _P], _R]]:
    """Decorate `f(function_or_module, ...)`, whose further arguments must be hashable.

    `reads` says which changes invalidate the result of a function's analysis: those to its blocks
    and terminators, those to any of it, or those to anything in its module. A result that did
    read another function's body, or a global's users, lasts only until anything in the module
    changes, whatever `reads` says.
    """

    def decorate(compute: Callable[Concatenate[_U, _P], _R]) -> Callable[Concatenate[_U, _P], _R]:
        @wraps(compute)
        def cached(unit: _U, /, *args: _P.args, **kwargs: _P.kwargs) -> _R:
            key: Hashable = (compute, args, *kwargs.items()) if args or kwargs else compute
            entry = unit._analyses.get(key)
            if isinstance(unit, Function) and reads != "module":
                module = unit.module
                if entry is None or entry[0] != _stamp(unit, reads, entry[1]):
                    elsewhere = module._visits - unit._visits
                    stamps = _stamp(unit, reads, False), module.version
                    result = compute(unit, *args, **kwargs)
                    strayed = module._visits - unit._visits != elsewhere or any(
                        _is_foreign(value, unit) for value in (*args, *kwargs.values())
                    )
                    entry = unit._analyses[key] = (stamps[strayed], strayed, result)
                unit._visits += not entry[1]  # an analysis that uses this one reads as much
            else:
                module = unit.module if isinstance(unit, Function) else unit
                if entry is None or entry[0] != module.version:
                    entry = (module.version, True, compute(unit, *args, **kwargs))
                    unit._analyses[key] = entry
            module._visits += 1
            return cast("_R", entry[2])

        return cached

    return decorate


def _stamp(function: Function, reads: str, strayed: bool) -> Hashable:
    if strayed:
        return function.module.version
    if reads == "cfg":
        return function._cfg_version
    # What an instruction does depends on its callee's attributes, and on globals and metadata.
    return function._version, function.module._outline, function.module._nodes.edits


def _is_foreign(value: object, function: Function) -> bool:
    return isinstance(value, Value) and value._home not in (None, function)
