"""What the threads of a work-group share: barriers, and the search for races between them."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from genxpy.execution.interpreter.array_bits import Array
from genxpy.execution.interpreter.errors import ExecutionError, Ids, UndefinedBehavior
from genxpy.execution.interpreter.memory import Index, Space
from genxpy.ir import Instruction

if TYPE_CHECKING:
    from genxpy.execution.interpreter.thread import Thread

_CONFLICTS = {
    "read": ("write", "atomic"),
    "write": ("write", "atomic", "read"),
    "atomic": ("write", "read"),
}
_DONE = {"read": "read", "write": "wrote", "atomic": "atomically changed"}


class Races:
    """Vector clocks over shared local memory. Only barriers order two threads' accesses."""

    def __init__(self, threads: int, size: int) -> None:
        self._events: list[tuple[Thread, Instruction | None] | None] = [None]
        self._latest = {kind: np.zeros((threads, size), np.int32) for kind in _CONFLICTS}
        """For each thread and byte, the number of its last access of each kind."""
        self.seen = np.zeros((threads, threads), np.int32)
        """`seen[t, u]`: the accesses of thread u up to this number come before what t does next."""

    def note(self, thread: Thread, kind: str, at: Index, lane_of: Callable[[int], int]) -> None:
        me, now = thread.index, len(self._events)
        for other_kind in _CONFLICTS[kind]:
            latest = self._latest[other_kind][:, at]
            unordered = latest > self.seen[me][:, None]
            if unordered.any():
                position = int(unordered.any(axis=0).argmax())
                event = self._events[latest[unordered[:, position].argmax(), position]]
                assert event is not None
                other, op = event
                byte = at.start + position if isinstance(at, slice) else at[position]
                raise UndefinedBehavior(
                    f"race on byte {byte} of shared local memory, which {other.label} "
                    f"{_DONE[other_kind]} on line {op and op.line}, with no barrier between",
                    lane_of(position),
                    rule="slm-race",
                )
        self._events.append((thread, thread.op))
        self._latest[kind][me, at] = self.seen[me, me] = now


class Phase:
    """One round of a barrier: from its first arrival until it opens."""

    def __init__(self, producers: int, consumers: int) -> None:
        self.producers, self.consumers = producers, consumers
        """How many of each have still to arrive."""
        self.arrived: dict[Thread, Instruction | None] = {}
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
        phase.arrived[thread] = thread.op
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
    return waiter.blame(UndefinedBehavior(reason, notes=notes, rule="divergent-barrier"))
