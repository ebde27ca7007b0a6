"""The hooks that a plugin module may implement, each marked with `@genxpy.hookimpl`.

The `visit_*` hooks are specified by the methods of `Visitor`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any

import pluggy

if TYPE_CHECKING:
    from genxpy.framework.passes.base import Pass
    from genxpy.framework.passes.runs import Run
    from genxpy.genx import Intrinsic, Target
    from genxpy.ir import Instruction, Module, Value

PROJECT = "genxpy"
hookspec = pluggy.HookspecMarker(PROJECT)
hookimpl = pluggy.HookimplMarker(PROJECT)


def marks(function: object) -> dict[str, Any]:
    """The options that `@hookimpl` gave a function; empty if it has none."""
    found = getattr(function, f"{PROJECT}_impl", None)
    if found is None or isinstance(found, dict):
        return found or {}
    return {key: getattr(found, key) for key in ("wrapper", "tryfirst", "trylast", "specname")}


def is_wrapper(function: object) -> bool:
    options = marks(function)
    return bool(options.get("wrapper") or options.get("hookwrapper"))


@hookspec(firstresult=True)
def genxpy_run_pass(pass_: Pass, module: Module, run: Run) -> object:
    """Run one pass. Implement it with `wrapper=True` to act before and after each pass.

    A plain implementation that returns anything but `None` skips the pass.
    """


@hookspec
def genxpy_finish_run(module: Module, run: Run) -> None:
    """The whole pipeline has run: the time to print a summary."""


@hookspec
def genxpy_intrinsics() -> Iterable[Intrinsic] | None:
    """Intrinsics to add to the catalogue. One with a known name replaces that entry."""


@hookspec
def genxpy_targets() -> Iterable[Target] | None:
    """Targets to add to the catalogue. One with a known name replaces that entry."""


@hookspec
def genxpy_patterns() -> Iterable[Any] | None:
    """Rewrite patterns for `canonicalize` to apply."""


@hookspec(firstresult=True)
def genxpy_fold(op: Instruction) -> Value | None:
    """An existing value or a constant that `op` equals, or `None`."""


@hookspec(firstresult=True)
def genxpy_divergence(value: Value) -> Any:
    """Whether `value` differs between threads at its source; `None` leaves it to others."""


@hookspec
def genxpy_models() -> Mapping[str, Callable[..., Any]] | None:
    """Functions for the interpreter, by callee name without its mangled types.

    Each gets the arguments as `execute` gives values, and returns the result. A parameter named
    `memory` gets an object with `read(address, size)` and `write(address, bytes)`.
    """
