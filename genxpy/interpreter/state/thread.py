"""One thread: its frames, its private memory, and where it waits."""

from __future__ import annotations

from typing import Any

from genxpy.analysis.source.location import whereabouts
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
from genxpy.runtime.events import GROUP_BARRIER, Event
from genxpy.runtime.grid import Position
from genxpy.runtime.memory import Kind, Segment, Space
from genxpy.runtime.names import named, source_name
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
        counts = counts or (self.group.size, self.group.size)
        phase = self.group.phase(barrier, counts)
        phase.producers -= produces
        phase.consumers -= consumes
        phase.arrived.add(self.position.rank)
        if barrier is None and self.op:
            self.barriers.append(self.op)
        self._tell(Event.SIGNAL, phase, counts, 0 if produces == consumes else 2 - produces)
        if consumes:
            self.signalled[barrier] = phase

    def leave(self, phase: Phase) -> None:
        """Go on after a barrier has opened."""
        self.waiting = None
        self._tell(Event.WAIT, phase, (0, 0), 0)

    def _tell(self, kind: Event, phase: Phase, counts: tuple[int, int], role: int) -> None:
        if watcher := self.machine.watcher:
            id = GROUP_BARRIER if phase.barrier is None else phase.barrier
            watcher.log.add(self, kind, id, *counts, 0, phase.round, lane=role)

    def blame(self, error: ExecutionError) -> ExecutionError:
        """Give an error this thread's place."""
        if error.op is None and self.op is not None:
            calls, notes = [frame.op for frame in self.frames[-2:-6:-1] if frame.op], []
            if error.rule in ("undefined-store", "undefined-use"):
                notes = self._on_undefined(self.op)
            error.group, error.thread = self.position.group, self.position.ids
            error.locate(self.op, self.machine.who(self.position), notes, calls)
        return error

    def _on_undefined(self, op: Instruction) -> list[str]:
        if first := self.first_undefined():
            return [f"{named(first)} {whereabouts(first)} has the first undefined lanes"]
        name = next(filter(None, map(source_name, self._undefined_operands(op))), None)
        return [f"the undefined lanes are those of {name}"] if name else []

    def _undefined_operands(self, op: Instruction) -> list[Value]:
        frame = self.frames[-1]
        return [
            value
            for value in dict.fromkeys(op.operands)
            if not all(lanes.is_defined for lanes in leaves(frame.get(value)))
        ]

    def first_undefined(self) -> Instruction | None:
        """Follow the undefined operand back, for as long as there is just one."""
        if (op := self.op) is None or not self.frames:
            return None
        seen = {op}
        while True:
            undefined = self._undefined_operands(op)
            if not undefined and len(seen) > 1:
                return op
            if len(undefined) != 1 or not isinstance(undefined[0], Instruction):
                return None
            if (op := undefined[0]) in seen or op.opcode == "phi":
                return None
            seen.add(op)

    def allocate(self, owner: Value, size: int, align: int, frame: Frame | None = None) -> int:
        """Stack memory, which lasts until the frame returns."""
        base = self.machine.stack_address(self.private, owner, size, align)
        segment = Segment.undefined(owner.label, Kind.STACK, base, size)
        (self.frames[-1] if frame is None else frame).allocations.append(self.private.add(segment))
        return base
