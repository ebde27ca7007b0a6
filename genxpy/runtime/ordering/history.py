"""The graph of a launch's fences, signals and waits, and the search for a way through it.

A node has two edges, both to earlier nodes: `previous` within its thread, and `other` from a wait
to the latest signal, or from a signal to the one before it. Nodes are numbered as they happen, so
a number is also a time. An access is ordered before a thread's present if a way leads from that
thread's last node to a later node of the access's own, with the fences that the hardware needs.

Vector clocks would cost as much as the launch has threads at each atomic. Here a node costs the
same whatever the launch, and only two accesses to one byte start a search.

The methods are also compiled, so they keep to what `translation` takes.
"""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from genxpy.runtime.ordering.sites import DEVICE_FENCE, GROUP_FENCE, LOCAL_FENCE

# What a search knows of a thread: the time before which its accesses are ordered, by their use.
REACHED = 0
"""Whatever the fences."""
READS = 1
LOCAL_WRITES = 2
WRITES = 3
"""Of global memory, for an access that no stale cache can answer."""
CACHED_WRITES = 4
_SEARCH = 5
_KNOWN = 6

# What a way has passed.
_ACQUIRED = 1
"""A device fence in the group that asks."""
_RELEASED = 2
"""A device fence since it came into the group where it now is."""

_BARRIERS = 33


def zeros(count: int, type: type = np.int32) -> memoryview:
    return np.zeros(count, type).data


class History:
    def __init__(self, groups: int, threads: int, spans_groups: bool) -> None:
        self.threads = threads
        self.spans_groups = int(spans_groups)
        """Whether a way can lead from one group to another."""
        self.now = 0
        self.node_site = self.node_thread = self.previous = self.other = zeros(0)
        self.local_fence = self.group_fence = self.device_fence = zeros(0)
        """The time of the last such fence of the node's thread."""
        self.visited = self.queue = zeros(0, np.int64)
        self.known = zeros(_KNOWN * threads * (groups if spans_groups else 1), np.int64)
        self.search = self.start = self.queued = 0
        # A group has a slot, from 1 on, while it runs.
        self.slot_of = zeros(groups)
        self.slots = self.running = 0
        self.spare_slots = self.last = self.awaited = self.phase = self.round = zeros(0)
        # The thread whose event it is.
        self.site = self.group = self.thread = self.slot = self.seat = 0

    def reserve_nodes(self, count: int) -> None:
        narrow = ("node_site", "node_thread", "previous", "other")
        fences = ("local_fence", "group_fence", "device_fence")
        self.grow((*narrow, *fences, "visited"), self.now + count)
        if len(self.queue) < 4 * len(self.visited):  # a search starts afresh, sooner than copy it
            self.queue, self.start = zeros(4 * len(self.visited), np.int64), 0

    def reserve_slots(self, count: int) -> None:
        self.grow(["spare_slots"], count)
        self.grow(["last"], count * self.threads)
        self.grow(["awaited"], count * self.threads * _BARRIERS)
        self.grow(["phase", "round"], count * _BARRIERS)

    def grow(self, names: Iterable[str], count: int) -> None:
        """Pages that are never touched take no memory, so it can be generous."""
        for name in names:
            if len(old := np.asarray(getattr(self, name))) < count:
                new = np.zeros(max(count, 2 * len(old)), old.dtype)
                new[: len(old)] = old
                setattr(self, name, new.data)

    # Compiled from here on

    def enter(self, group: int, rank: int) -> None:
        if not self.slot_of[group]:
            if self.running == self.slots:
                self.slots += 1
                self.spare_slots[self.running] = self.slots
            slot = self.slot_of[group] = self.spare_slots[self.running]
            self.running += 1
            for i in range(self.threads):
                self.last[slot * self.threads + i] = 0
            for i in range(_BARRIERS):
                self.round[slot * _BARRIERS + i] = -1
        self.group = group
        self.slot = self.slot_of[group]
        self.thread = group * self.threads + rank
        self.seat = self.slot * self.threads + rank

    def leave(self) -> None:
        self.running -= 1
        self.spare_slots[self.running] = self.slot
        self.slot_of[self.group] = 0
        if not self.running and not self.spans_groups:
            self.now = self.start = 0

    def node(self, other: int) -> int:
        self.now += 1
        new = self.now
        previous = self.previous[new] = self.last[self.seat]
        self.node_site[new] = self.site
        self.node_thread[new] = self.thread
        self.other[new] = other
        self.local_fence[new] = self.local_fence[previous]
        self.group_fence[new] = self.group_fence[previous]
        self.device_fence[new] = self.device_fence[previous]
        return new

    def observe(self, signal: int) -> None:
        self.last[self.seat] = self.node(signal)

    def fence(self, reach: int) -> None:
        self.observe(0)
        if reach & LOCAL_FENCE:
            self.local_fence[self.now] = self.now
        if reach & GROUP_FENCE:
            self.group_fence[self.now] = self.now
        if reach & DEVICE_FENCE:
            self.device_fence[self.now] = self.now

    def signal(self, id: int, round: int) -> None:
        """A phase is a node that only holds the list of its signals."""
        barrier = _BARRIERS - 1 if id < 0 else id & 31
        at = self.slot * _BARRIERS + barrier
        if self.round[at] != round:
            self.round[at] = round
            self.phase[at] = self.node(0)
        phase = self.awaited[self.seat * _BARRIERS + barrier] = self.phase[at]
        self.other[phase] = self.node(self.other[phase])

    def wait(self, id: int) -> None:
        barrier = _BARRIERS - 1 if id < 0 else id & 31
        self.observe(self.other[self.awaited[self.seat * _BARRIERS + barrier]])

    def precedes(self, thread: int, time: int, use: int, steps: int) -> int:
        """Whether what another thread did at `time` is ordered before this one's next access.

        The search takes the latest node first, and the next question goes on from where it stopped.
        """
        start = self.last[self.seat]
        if not start or (thread // self.threads != self.group and not self.spans_groups):
            return 0
        if start != self.start:
            self.start = start
            self.search += 1
            self.queued = 0
            self.push(start, 0)
        at = _KNOWN * (thread if self.spans_groups else thread % self.threads)
        while self.known[at + _SEARCH] != self.search or self.known[at + use] <= time:
            if not self.queued or self.queue[0] >> 2 <= time or not steps:
                return 0
            self.visit(self.pop())
            steps -= 1
        return 1

    def has_seen(self, signal: int) -> int:
        """After a question of `precedes` about its time."""
        is_searched = self.start == self.last[self.seat] if self.start else 0
        return is_searched & (self.visited[signal] >> 4 == self.search)

    def visit(self, way: int) -> None:
        node = way >> 2
        passed = way & 3
        thread = self.node_thread[node]
        group = thread // self.threads
        if self.device_fence[node] == node:
            passed |= _ACQUIRED if group == self.group else _RELEASED
        at = _KNOWN * (thread if self.spans_groups else thread % self.threads)
        if self.known[at + _SEARCH] != self.search:
            self.known[at + _SEARCH] = self.search
            for use in range(_SEARCH):
                self.known[at + use] = 0
        reads = node
        writes = self.group_fence[node]
        if group != self.group and not passed & _RELEASED:
            reads = writes = self.device_fence[node]
        self.learn(at + REACHED, node)
        self.learn(at + READS, reads)
        self.learn(at + LOCAL_WRITES, self.local_fence[node])
        self.learn(at + WRITES, writes)
        if group == self.group or passed & _ACQUIRED:
            self.learn(at + CACHED_WRITES, writes)
        self.push(self.previous[node], passed)
        other = self.other[node]
        is_near = self.node_thread[other] // self.threads == group
        self.push(other, passed if is_near else passed & _ACQUIRED)

    def learn(self, at: int, time: int) -> None:
        self.known[at] = max(self.known[at], time)

    def push(self, node: int, passed: int) -> None:
        """The queue is a binary heap."""
        visited = self.visited[node]
        if visited >> 4 != self.search:
            visited = self.search << 4
        if not node or visited >> passed & 1:
            return
        self.visited[node] = visited | 1 << passed
        way = node << 2 | passed
        at = self.queued
        self.queued += 1
        while at and self.queue[at - 1 >> 1] < way:
            self.queue[at] = self.queue[at - 1 >> 1]
            at = at - 1 >> 1
        self.queue[at] = way

    def pop(self) -> int:
        top = self.queue[0]
        self.queued -= 1
        way = self.queue[self.queued]
        at = 0
        while 2 * at + 1 < self.queued:
            child = 2 * at + 1
            if child + 1 < self.queued and self.queue[child + 1] > self.queue[child]:
                child += 1
            if self.queue[child] <= way:
                break
            self.queue[at] = self.queue[child]
            at = child
        self.queue[at] = way
        return top
