"""The hooks that a plugin module may implement, each marked with `@genxpy.hookimpl`.

The `visit_*` hooks are specified by the methods of `Visitor`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any

from genxpy.framework.markers import hookspec

if TYPE_CHECKING:
    from genxpy.formats import Format
    from genxpy.framework.passes.base import BasePass
    from genxpy.framework.passes.runs import Run
    from genxpy.genx import Intrinsic, Operation, Target
    from genxpy.ir import Instruction, Module, Value
    from genxpy.runtime.sanitizer import Sanitizer


@hookspec(firstresult=True)
def genxpy_run_pass(pass_: BasePass, module: Module, run: Run) -> object:
    """Run one pass. Implement it with `wrapper=True` to act before and after each pass.

    A plain implementation that returns anything but `None` skips the pass.
    """


@hookspec
def genxpy_finish_run(module: Module, run: Run) -> None:
    """The whole pipeline has run: the time to print a summary."""


@hookspec
def genxpy_operations() -> Iterable[Operation] | None:
    """Records of operations to add. One that has a meaning folds, runs and is proved."""


@hookspec
def genxpy_intrinsics() -> Iterable[Intrinsic] | None:
    """Intrinsics to add to the catalogue. One with a known name replaces that entry."""


@hookspec
def genxpy_targets() -> Iterable[Target] | None:
    """Targets to add to the catalogue. One with a known name replaces that entry."""


@hookspec
def genxpy_formats() -> Iterable[Format] | None:
    """File formats to load and save. One with a known name replaces that format."""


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
def genxpy_sanitizers() -> Iterable[type[Sanitizer]] | None:
    """Checks that listen to kernels as they run. One with a known name replaces that check."""


@hookspec
def genxpy_models() -> Mapping[str, Callable[..., Any]] | None:
    """Functions for the interpreter, by callee name without its mangled types.

    Each gets the arguments as `execute` gives values, and returns the result. A parameter named
    `memory` gets an object with `read(address, size)` and `write(address, bytes)`.
    """
