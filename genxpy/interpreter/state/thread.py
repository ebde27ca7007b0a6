"""One thread: its frames, its private memory, and where it waits."""

from __future__ import annotations

from typing import Any

import numpy as np

from genxpy.interpreter.state.group import Group, Phase
from genxpy.interpreter.state.machine import Machine, PrivateSpace
from genxpy.ir import (
    Constant,
    Function,
    Instruction,
    Value,
    analysis,
)
from genxpy.ir.values.types import LABEL, METADATA
from genxpy.runtime.errors import ExecutionError, UndefinedBehavior
from genxpy.runtime.grid import Position
from genxpy.runtime.memory import Kind, Segment, Space
from genxpy.runtime.values import Vector, leaves


@analysis("function")
def _constants(function: Function) -> dict[Constant, Any]:
    """The values of those that name no global, and so are the same in every run."""
    return {}


class Frame(dict[Value, Any]):
    """The values of one call of a function."""

    def __init__(self, machine: Machine, function: Function, arguments: list[Any]) -> None:
        super().__init__(zip(function.arguments, arguments, strict=False))
        self.machine, self.function, self._shared = machine, function, _constants(function)
        self.allocations: list[Segment] = []
        self.op: Instruction | None = None

    def __missing__(self, value: Value) -> Any:
        if value.type in (METADATA, LABEL):
            return None
        if not isinstance(value, Constant):
            raise UndefinedBehavior(f"{value.label} is used before it is computed")
        known = self.machine.constants if value.globals else self._shared
        if value not in known:
            known[value] = self.machine.constant(value)
        self[value] = known[value]
        return known[value]


class Thread:
    def __init__(self, machine: Machine, group: Group, position: Position) -> None:
        self.machine, self.layout = machine, machine.layout
        self.group, self.position = group, position
        self.private = PrivateSpace()
        self.registers: dict[str, Vector] = {}
        self.signalled: dict[int | None, Phase] = {}
        self.barriers: list[Instruction] = []
        """Where it has signalled the work-group's barrier."""
        self.waiting: Phase | None = None
        self.op: Instruction | None = None
        self.steps = 0
        self.frames: list[Frame] = []

    def space(self, name: str) -> Space:
        return self.machine.space(name, self.group)

    def arrive(
        self,
        barrier: int | None = None,
        counts: tuple[int, int] | None = None,
        produces: bool = True,
        consumes: bool = True,
    ) -> None:
        """Signal a named barrier or, with `None`, the group's own."""
        phase, races = self.group.phase(barrier, counts), self.group.races
        phase.producers -= produces
        phase.consumers -= consumes
        phase.arrived.add(self.position.rank)
        if barrier is None and self.op:
            self.barriers.append(self.op)
        if races and produces:
            phase.seen = np.maximum(phase.seen, races.seen[self.position.rank])
        if consumes:
            self.signalled[barrier] = phase

    def leave(self, phase: Phase) -> None:
        """Go on after a barrier has opened."""
        self.waiting = None
        if self.group.races:
            seen = self.group.races.seen[self.position.rank]
            np.maximum(seen, phase.seen, out=seen)

    def blame(self, error: ExecutionError) -> ExecutionError:
        """Give an error this thread's place."""
        if error.op is None and self.op is not None:
            calls = [frame.op for frame in self.frames[-2:-6:-1] if frame.op]
            notes = [f"called from {call.function.label} on line {call.line}" for call in calls]
            if error.rule in ("undefined-store", "undefined-use"):
                notes[:0] = self._origin_of_undefined(self.op)
            error.group, error.thread = self.position.group, self.position.ids
            error.locate(self.op, self.machine.who(self.position), notes)
        return error

    def _origin_of_undefined(self, op: Instruction) -> list[str]:
        """Follow the undefined operand back, for as long as there is just one."""
        frame, seen = self.frames[-1], {op}
        while True:
            undefined = [
                value
                for value in dict.fromkeys(op.operands)
                if not all(lanes.is_defined for lanes in leaves(frame.get(value)))
            ]
            if not undefined and len(seen) > 1:
                return [f"{op.label} on line {op.line} has the first undefined lanes"]
            if len(undefined) != 1 or not isinstance(undefined[0], Instruction):
                return []
            if (op := undefined[0]) in seen or op.opcode == "phi":
                return []
            seen.add(op)

    def allocate(self, owner: Value, size: int, align: int, frame: Frame | None = None) -> int:
        """Stack memory, which lasts until the frame returns."""
        base = self.machine.stack_address(self.private, owner, size, align)
        segment = Segment.undefined(owner.label, Kind.STACK, base, size)
        (self.frames[-1] if frame is None else frame).allocations.append(self.private.add(segment))
        return base
