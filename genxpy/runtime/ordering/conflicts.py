"""Feeds a launch's events to shadow memory, and explains each conflict that it finds."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from math import prod
from typing import Any, NamedTuple

import numpy as np

from genxpy.ir import Instruction
from genxpy.runtime.array_bits import Array
from genxpy.runtime.events import Event
from genxpy.runtime.ordering import entries
from genxpy.runtime.ordering.shadow import Shadow
from genxpy.runtime.ordering.sites import DEVICE_FENCE, kernel_traits, site_of
from genxpy.runtime.ordering.translation import call_compiled
from genxpy.runtime.sanitizer import Launched

EVENTS = frozenset(kind for kind in Event if kind <= Event.GROUP_END)
_ROW_COST = 100
"""In Python, as that of so many bytes."""
_WORTH_COMPILING = 1_000_000
_DONE = ("read", "wrote", "atomically read", "atomically changed", "wrote")
_NOUNS = ("read", "write", "atomic read", "atomic update", "write")


class Party(NamedTuple):
    op: Instruction
    thread: int
    """Its number in the launch."""
    kind: int

    @property
    def done(self) -> str:
        return _DONE[self.kind]

    @property
    def noun(self) -> str:
        return _NOUNS[self.kind]

    @property
    def changes(self) -> bool:
        return self.kind not in (entries.READ, entries.ATOMIC_READ)


class HandOver(NamedTuple):
    """How the later thread learnt that the earlier access was done."""

    signal: Instruction
    observer: Instruction
    is_released: bool
    """Whether the earlier side has its fence, so that the later side's is the missing one."""
    weak_fences: tuple[Instruction, ...]
    """Those that stand where the missing one should."""
    thread: int
    """The one that lacks the fence."""


@dataclass
class Conflict:
    earlier: Party
    later: Party
    row: Any
    """Of the later access."""
    byte: int
    hand_over: HandOver | None
    counts: list[int] = field(default_factory=lambda: [0, 0])
    """How often it had been seen before the latest batch, and after it."""


class Conflicts:
    """One for a launch, which the rules on races and fences share."""

    _cost = 0
    """Of all that this process has done in Python so far."""

    def __init__(self, launch: Launched) -> None:
        self._launch, self._threads = launch, prod(launch.grid.local)
        groups = prod(launch.grid.groups)
        self._shadow = Shadow(groups, self._threads, kernel_traits(launch.kernel))
        self._rows: Array | None = None
        self._sites = 0
        self.found: list[Conflict] = []

    def among(self, rows: Array) -> Iterator[tuple[Conflict, int]]:
        """Those that these rows show, each with how often."""
        if rows is not self._rows:
            self._rows = rows
            self._consume(rows)
        return ((c, c.counts[1] - c.counts[0]) for c in self.found if c.counts[1] > c.counts[0])

    def _consume(self, rows: Array) -> None:
        state, done = self._shadow, 0
        self._add_sites()
        state.take(rows, self._launch.data)
        if Conflicts._cost < _WORTH_COMPILING:
            accesses = rows[rows["kind"] <= Event.ATOMIC_WRITE]
            Conflicts._cost += _ROW_COST * len(rows) + int(accesses["size"] @ accesses["rows"])
        while done < len(rows):
            state.reserve()
            is_small = Conflicts._cost < _WORTH_COMPILING
            done = state.consume(done) if is_small else call_compiled(state.consume, done)
            while len(self.found) < state.conflict_count:
                self.found.append(self._explained(len(self.found) + 1, rows[done - 1].copy()))
        for number, conflict in enumerate(self.found, 1):
            count = state.conflicts[number * entries.CONFLICT_SIZE + entries.COUNT]
            conflict.counts = [conflict.counts[1], count]

    def _add_sites(self) -> None:
        state, sites = self._shadow, self._launch.sites
        state.grow(("traits", "before", "after", "first_conflict"), len(sites))
        for index in range(self._sites, len(sites)):
            state.traits[index], state.before[index], state.after[index] = site_of(sites[index])[:3]
        self._sites = len(sites)

    def _explained(self, number: int, row: Any) -> Conflict:
        facts, sites = self._shadow.conflicts[number * entries.CONFLICT_SIZE :], self._launch.sites
        earlier = Party(
            sites[facts[entries.EARLIER_SITE]],
            facts[entries.EARLIER_THREAD],
            facts[entries.EARLIER_KIND],
        )
        thread = int(row["group"]) * self._threads + int(row["thread"])
        later = Party(sites[row["site"]], thread, facts[entries.LATER_KIND])
        hand_over = None
        if facts[entries.IS_HANDED_OVER]:
            time = facts[entries.EARLIER_TIME]
            way = self._way(facts[entries.LATER_NODE], earlier.thread, time)
            # Without a way, the data is its own flag, and the later access polls it.
            hand_over = self._hand_over(way, time) if way else self._poll(earlier, later, facts)
        return Conflict(earlier, later, row, facts[entries.BYTE], hand_over)

    def _way(self, start: int, thread: int, time: int) -> list[int]:
        """The nodes from `start` to one that `thread` made after `time`."""
        state = self._shadow
        came_from, pending = {start: 0}, deque([start] * (start > time))
        while pending:
            node = pending.popleft()
            if state.node_thread[node] == thread:
                way = [node]
                while node := came_from[node]:
                    way.append(node)
                return way[::-1]
            for following in (state.other[node], state.previous[node]):
                if following > time and following not in came_from:
                    came_from[following] = node
                    pending.append(following)
        return []

    def _hand_over(self, way: list[int], time: int) -> HandOver:
        state, sites = self._shadow, self._launch.sites
        threads = np.array([state.node_thread[node] for node in way])
        is_far = threads[0] // self._threads != threads[-1] // self._threads
        crossings = np.flatnonzero(np.diff(threads // self._threads if is_far else threads))
        near, far = way[: crossings[0] + 1], way[crossings[-1] + 1 :]
        while len(near) > 1 and state.other[near[-2]] == near[-1]:  # signals of its own side
            near.pop()
        before = self._fences([*far, *self._back(far[-1], time)])
        is_released = is_far and any(site_of(op).before & DEVICE_FENCE for op in before)
        is_released &= not any(site_of(op).before & DEVICE_FENCE for op in self._fences(near))
        return HandOver(
            sites[state.node_site[far[0]]],
            sites[state.node_site[near[-1]]],
            bool(is_released),
            tuple(self._fences(near) if is_released else before),
            state.node_thread[near[-1] if is_released else far[0]],
        )

    def _poll(self, earlier: Party, later: Party, facts: memoryview) -> HandOver:
        last = facts[entries.LATER_NODE]
        fences = self._fences([last] * bool(last))
        return HandOver(earlier.op, later.op, True, tuple(fences), later.thread)

    def _back(self, node: int, time: int) -> Iterator[int]:
        while (node := self._shadow.previous[node]) > time:
            yield node

    def _fences(self, nodes: list[int]) -> list[Instruction]:
        state, sites = self._shadow, self._launch.sites
        ops = dict.fromkeys(sites[state.node_site[node]] for node in nodes)
        return [op for op in ops if site_of(op).is_fence]
