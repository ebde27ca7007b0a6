"""A work-group, and the barriers at which its threads meet."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from genxpy.runtime.memory import Kind, Segment, Space


class Phase:
    """One round of a barrier: from its first arrival until it opens."""

    def __init__(self, barrier: int | None, round: int, producers: int, consumers: int) -> None:
        self.barrier, self.round = barrier, round
        self.producers, self.consumers = producers, consumers
        """How many of each have still to arrive."""
        self.arrived: set[int] = set()

    @property
    def is_open(self) -> bool:
        return self.producers <= 0 and self.consumers <= 0


class Exchange(Phase):
    """The meeting of two threads that each bring half of an operand. It orders no memory."""

    def __init__(self) -> None:
        super().__init__(None, 0, 2, 0)
        self.halves: dict[int, Any] = {}
        self.results: dict[int, Callable[[], Any]] = {}
        """What gives each thread's result once both halves are here."""


class Group:
    def __init__(self, size: int = 1, local_bytes: int = 0, number: int = 0) -> None:
        self.size, self._local_bytes = size, local_bytes
        self.number = number
        self.has_read_unwritten = False
        """Whether a thread has read shared local memory that none had written."""
        self._memory: Space | None = None
        self._phases: dict[int | None, Phase] = {}
        self._exchanges: dict[int, Exchange] = {}

    def local_memory(self) -> Space:
        """Made on first use: most kernels have none, and should not pay for it."""
        if self._memory is None:
            self._memory = Space()
            name = "shared local memory"
            self._memory.add(Segment.undefined(name, Kind.SHARED, 0, self._local_bytes))
        return self._memory

    def phase(self, barrier: int | None, counts: tuple[int, int]) -> Phase:
        """The round of a barrier that is now filling up."""
        phase = self._phases.get(barrier)
        if phase is None or phase.is_open:
            round = phase.round + 1 if phase else 0
            phase = self._phases[barrier] = Phase(barrier, round, *counts)
        return phase

    def exchange(self, rank: int) -> Exchange:
        """Arrive at the next meeting of this thread with its neighbour."""
        found = self._exchanges.get(rank // 2)
        if found is None or found.is_open:
            found = self._exchanges[rank // 2] = Exchange()
        found.producers -= 1
        found.arrived.add(rank)
        return found
