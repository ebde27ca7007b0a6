"""The search for races on shared local memory."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from genxpy.ir import Instruction
from genxpy.runtime.array_bits import Array
from genxpy.runtime.errors import UndefinedBehavior
from genxpy.runtime.grid import Position

_OLD = {"read": "old read", "write": "old write"}
"""What a plain access becomes once the byte has another value than the one it read or wrote."""
_CONFLICTS = {
    "read": ("write", "old write", "atomic write"),
    "atomic read": ("write", "old write"),
    "write": ("old write", "old read", "atomic write", "atomic read"),
    "atomic write": ("old write", "old read"),
}
_DONE = {
    "write": "wrote",
    "old write": "wrote",
    "old read": "read",
    "atomic write": "atomically changed",
    "atomic read": "atomically read",
}


class Races:
    """Vector clocks, in which only barriers order two threads' accesses.

    Plain writes of the value that a byte already has are no race, since their order cannot show.
    """

    def __init__(self, threads: int) -> None:
        self._events: list[tuple[Position, Instruction | None] | None] = [None]
        self._latest: dict[str, Array] = {}
        """For each kind of access, byte and thread, the number of the last one."""
        self.seen = np.zeros((threads, threads), np.int32)
        """`seen[t, u]`: the accesses of thread u up to this number come before what t does next."""

    def _table(self, kind: str, at: Array) -> Array:
        """It grows as bytes are touched: most kernels use little of what they may."""
        table, size = self._latest.get(kind, self.seen[:0]), int(at.max()) + 1
        if len(table) < size:
            more = np.zeros((max(size - len(table), len(table)), len(self.seen)), np.int32)
            table = self._latest[kind] = np.concatenate((table, more))
        return table

    def change(self, at: Array) -> None:
        """These bytes are about to get another value."""
        for kind, old in _OLD.items():
            if kind in self._latest and len(at):
                present, past = self._table(kind, at), self._table(old, at)
                past[at] = np.maximum(past[at], present[at])
                present[at] = 0

    def note(
        self,
        thread: Position,
        op: Instruction | None,
        kind: str,
        at: Array,
        lane_of: Callable[[int], int],
    ) -> None:
        me, now = thread.rank, len(self._events)
        for other_kind in filter(self._latest.__contains__, _CONFLICTS[kind]):
            latest = self._table(other_kind, at)[at]
            unordered = latest > self.seen[me]
            racing = unordered.any(axis=1)
            if other_kind == "write" and racing.any():  # one write that comes before is enough
                racing &= ~((latest > 0) & ~unordered).any(axis=1)
            if racing.any():
                position = int(racing.argmax())
                event = self._events[latest[position, unordered[position].argmax()]]
                assert event is not None
                other, earlier = event
                raise UndefinedBehavior(
                    f"race on byte {at[position]} of shared local memory, which {other.label} "
                    f"{_DONE[other_kind]} on line {earlier and earlier.line}, "
                    "with no barrier between",
                    lane_of(position),
                    rule="slm-race",
                )
        self._events.append((thread, op))
        self._table(kind, at)[at, me] = self.seen[me, me] = now
