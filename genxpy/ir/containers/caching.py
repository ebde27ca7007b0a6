"""Caches an analysis until the IR that it read changes."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import wraps
from typing import Concatenate, Literal, ParamSpec, TypeVar, cast

from genxpy.ir.containers.function import Function
from genxpy.ir.containers.module import Module

_P = ParamSpec("_P")
_R = TypeVar("_R")
_U = TypeVar("_U", bound=Function | Module)


def analysis(
    reads: Literal["cfg", "function", "module"] = "function",
) -> Callable[[Callable[Concatenate[_U, _P], _R]], Callable[Concatenate[_U, _P], _R]]:
    """Decorate `f(function_or_module, ...)`, whose further arguments must be hashable.

    `reads` says which changes invalidate the result of a function's analysis: those to its blocks
    and terminators, those to any of it, or those to anything in its module.
    """

    def decorate(compute: Callable[Concatenate[_U, _P], _R]) -> Callable[Concatenate[_U, _P], _R]:
        @wraps(compute)
        def cached(unit: _U, /, *args: _P.args, **kwargs: _P.kwargs) -> _R:
            if isinstance(unit, Function) and reads != "function":
                stamp = unit._cfg_version if reads == "cfg" else unit.module.version
            else:
                stamp = unit.version
            key: Hashable = (compute, args, *kwargs.items()) if args or kwargs else compute
            entry = unit._analyses.get(key)
            if entry is None or entry[0] != stamp:
                entry = unit._analyses[key] = (stamp, compute(unit, *args, **kwargs))
            return cast("_R", entry[1])

        return cached

    return decorate
