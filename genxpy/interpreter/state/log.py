"""Collects the rows of a launch's events, and hands them to the sanitizers in batches."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from genxpy.ir import Instruction
from genxpy.runtime.array_bits import Array
from genxpy.runtime.events import ROW, Batch, Event
from genxpy.runtime.memory import Space


class Log:
    def __init__(self, wanted: frozenset[Event], listen: Callable[[Batch], object], memory: Space):
        self.wanted, self._listen, self._memory = wanted, listen, memory
        self.rows: list[tuple[int, ...]] = []
        self._data = bytearray()
        self._sites: list[Instruction] = []
        self._numbers: dict[Instruction | None, int] = {None: -1}

    def site(self, op: Instruction | None) -> int:
        if op not in self._numbers:
            assert op is not None
            self._numbers[op] = len(self._sites)
            self._sites.append(op)
        return self._numbers[op]

    def keep(self, data: Array) -> int:
        """Bytes for the next rows to point to."""
        self._data += data.tobytes()
        return len(self._data) - data.nbytes

    def add(
        self,
        thread: Any,
        kind: Event,
        address: int = 0,
        size: int = 0,
        rows: int = 0,
        pitch: int = 0,
        data: int = 0,
        *,
        local: bool = False,
        lane: int | None = 0,
    ) -> None:
        if kind in self.wanted and not thread.machine.is_starting:
            site, at = self.site(thread.op), thread.position
            who = (kind, local, (lane or 0) & 0xFFFF, site, thread.group.number, at.rank)
            self.rows.append((*who, size, rows, pitch, data, (address + 2**63) % 2**64 - 2**63))

    def flush(self, at_least: int = 1) -> None:
        if len(self.rows) >= at_least:
            rows, data = np.array(self.rows, ROW), np.frombuffer(self._data, np.uint8)
            self.rows, self._data = [], bytearray()
            self._listen(Batch(rows, data, self._sites, self._memory))
