"""Numbers each pass and each rewrite of a run, and stops the run after a given one."""

from __future__ import annotations

from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

from genxpy.ir import Argument, Block, Instruction, Module, Value


class Bisection:
    """Steps up to `limit` happen exactly as they do with no limit. A negative limit is none."""

    def __init__(self, limit: int, report: Callable[[str], None]) -> None:
        self._limit, self._report = limit, report
        self._steps = 0

    @property
    def is_spent(self) -> bool:
        return 0 <= self._limit <= self._steps

    def step(self, kind: str, what: str) -> bool:
        """Number a step, and tell whether it may happen. The wording is that of LLVM's `opt`."""
        allowed = not self.is_spent
        self._steps += 1
        if allowed or kind == "pass":
            self._report(
                f"BISECT: {'' if allowed else 'NOT '}running {kind} ({self._steps}) {what}"
            )
        return allowed

    def counting(self, hook: Callable[[Any], Any], name: str, module: Module) -> Any:
        """A `visit_*` hook of the pass `name`, whose calls are steps if they change the IR."""

        def counted(unit: Any) -> Any:
            if self.is_spent:
                return None
            version, steps, place = module.version, self._steps, place_of(unit)
            result = hook(unit)
            if module.version != version and self._steps == steps:
                self.step("rewrite", f"{name} on {place}")
            return result

        return counted


CURRENT: ContextVar[Bisection | None] = ContextVar("bisection", default=None)
"""Set while a pass runs under `--bisect-limit`, as the rewrite driver is not told who calls it."""


def place_of(unit: object) -> str:
    """Such as `%sum in @f, line 12`."""
    if not isinstance(unit, Value):
        return "the module" if isinstance(unit, Module) else "a function group"
    if not isinstance(unit, (Instruction, Block, Argument)):
        return unit.label
    # Numbering an unnamed value takes a walk of its function.
    name = unit.opcode if isinstance(unit, Instruction) and not unit.name else unit.label
    line = getattr(unit, "line", None)
    return f"{name} in {unit.function.label}" + (f", line {line}" if line else "")
