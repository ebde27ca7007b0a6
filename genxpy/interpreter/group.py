"""A work-group, and the barriers at which its threads meet."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from genxpy.interpreter.array_bits import Array
from genxpy.interpreter.errors import ExecutionError, Ids, UndefinedBehavior
from genxpy.interpreter.memory import Space
from genxpy.interpreter.races import Races
from genxpy.ir import Instruction

if TYPE_CHECKING:
    from genxpy.interpreter.thread import Thread


class Phase:
    """One round of a barrier: from its first arrival until it opens."""

    def __init__(self, producers: int, consumers: int) -> None:
        self.producers, self.consumers = producers, consumers
        """How many of each have still to arrive."""
        self.arrived: set[Thread] = set()
        self.seen: Array | int = 0

    @property
    def is_open(self) -> bool:
        return self.producers <= 0 and self.consumers <= 0


class Group:
    def __init__(self, ids: Ids, size: int, memory: Space, races: Races | None) -> None:
        self.ids, self.size, self.memory, self.races = ids, size, memory, races
        self._phases: dict[int | None, Phase] = {}

    def arrive(
        self,
        thread: Thread,
        barrier: int | None = None,
        counts: tuple[int, int] | None = None,
        produces: bool = True,
        consumes: bool = True,
    ) -> Phase:
        """Signal a named barrier or, with `None`, the group's own."""
        phase = self._phases.get(barrier)
        if phase is None or phase.is_open:
            phase = self._phases[barrier] = Phase(*(counts or (self.size, self.size)))
        phase.producers -= produces
        phase.consumers -= consumes
        phase.arrived.add(thread)
        if barrier is None and thread.op:
            thread.barriers.append(thread.op)
        if self.races and produces:
            phase.seen = np.maximum(phase.seen, self.races.seen[thread.index])
        if consumes:
            thread.signalled[barrier] = phase
        return phase

    def leave(self, thread: Thread, phase: Phase) -> None:
        if self.races:
            seen = self.races.seen[thread.index]
            np.maximum(seen, phase.seen, out=seen)


def deadlock(threads: list[Thread]) -> ExecutionError:
    """The error for a group in which no thread can go on."""
    waiter = next(thread for thread in threads if thread.waiting)
    assert waiter.waiting is not None
    absent = [thread for thread in threads if thread not in waiter.waiting.arrived]
    notes = [
        f"{thread.label} {'waits' if thread.waiting else 'returned'} on line {thread.op.line}"
        for thread in absent[:4]
        if thread.op
    ]
    if len(absent) > 4:
        notes.append(f"and {len(absent) - 4} more")
    reason = "not all threads reach this barrier"
    if absent and waiter.barriers[-1:] == [waiter.op]:
        skipped = _skipped(waiter.barriers, absent[0].barriers)
        if skipped is not waiter.op:
            notes.append(f"{waiter.label} is left waiting on line {waiter.barriers[-1].line}")
            waiter.op, waiter.frames = skipped, []
    return waiter.blame(UndefinedBehavior(reason, notes=notes, rule="divergent-barrier"))


def _skipped(longer: list[Instruction], shorter: list[Instruction]) -> Instruction:
    """The hardware only counts arrivals, so a thread that skips a barrier hangs a later one."""
    pairs = zip(reversed(longer), [*reversed(shorter), None], strict=False)
    return next((mine for mine, theirs in pairs if mine is not theirs), longer[-1])
