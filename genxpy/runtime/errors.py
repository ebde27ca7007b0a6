"""The ways in which a run can stop early."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

from genxpy.analysis.source.location import call_notes, source_location
from genxpy.diagnostics import GenxpyError
from genxpy.ir import Function, Instruction
from genxpy.runtime.grid import Ids


class ExecutionError(GenxpyError):
    """A run stopped at `op`, in thread `thread` of work-group `group`, on account of `lane`."""

    rule: str | None = None
    kernel: Function | None = None
    """Of a sanitizer's finding, which may come after its launch."""
    address: int | None = None
    """Of an access to global memory that is in no allocation."""

    def __init__(
        self,
        reason: str,
        lane: int | None = None,
        notes: Iterable[str] = (),
        rule: str | None = None,
    ) -> None:
        super().__init__(reason, notes=notes)
        self.reason, self.lane, self.rule = reason, lane, rule or self.rule
        self.op: Instruction | None = None
        self.group: Ids | None = None
        self.thread: Ids | None = None

    def locate(
        self,
        op: Instruction,
        who: str = "",
        notes: Iterable[str] = (),
        calls: Sequence[Instruction] = (),
    ) -> None:
        """`calls` are those that led to its function, the innermost first."""
        self.op = op
        where = ", ".join(filter(None, [who, "" if self.lane is None else f"lane {self.lane}"]))
        self.diagnostic = replace(
            self.diagnostic,
            message=f"{self.reason} ({where})" if where else self.reason,
            location=op.location,
            rule=self.rule,
            function=op.function.name,
            excerpt=op.module.source_line(op.line),
            notes=(*self.diagnostic.notes, *notes, *call_notes(op, calls)),
            origin=source_location(op, calls),
        )

    def __str__(self) -> str:
        return self.diagnostic.format()


class UndefinedBehavior(ExecutionError):
    """The program is at fault: what a GPU would do here is not defined."""

    rule = "undefined-behavior"


class Trap(ExecutionError):
    """The program stopped itself, as it does when an assertion fails."""

    rule = "trap"


class NoModel(ExecutionError):
    """The interpreter does not know what an operation does. The program may well be right."""

    rule = "no-model"


class StepLimit(ExecutionError):
    """A thread ran for longer than it was allowed to."""

    rule = "step-limit"


class WrongOperands(Exception):
    """A model was called with types or modes that it does not cover."""


def require(condition: object) -> None:
    if not condition:
        raise WrongOperands
