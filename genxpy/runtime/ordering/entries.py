"""Lists of the earlier accesses to a byte, and the conflicts of a new access with them.

A list has the latest first. It ends at the last write that changed memory, but for the access that
saw the value before: another thread's write of the new value could have come first, and would then
have raced with that. Lists share their tails, and count their references.

The methods are also compiled, so they keep to what `translation` takes.
"""

from __future__ import annotations

import numpy as np

from genxpy.runtime.ordering.history import (
    CACHED_WRITES,
    LOCAL_WRITES,
    REACHED,
    READS,
    WRITES,
    History,
    zeros,
)
from genxpy.runtime.ordering.sites import COHERENT, FENCED, GUESSES, OBSERVES, POLLS, Kernel

# The kinds of entries. The first four are those of rows.
READ, WRITE, ATOMIC_READ, ATOMIC_WRITE = range(4)
REWRITE = 4
"""A plain write that changes nothing."""

_LOOK_BACK = 4
_PATIENCE = 1024
"""The steps of a search for a pair of sites that is known to conflict."""

# The numbers that tell of a conflict
EARLIER_SITE, IS_HANDED_OVER, COUNT, _SIBLING, EARLIER_THREAD, EARLIER_KIND = range(6)
EARLIER_TIME, LATER_KIND, LATER_NODE, BYTE, CONFLICT_SIZE = range(6, 11)
_SPARE_CONFLICTS = 256


class Entries(History):
    def __init__(self, groups: int, threads: int, kernel: Kernel) -> None:
        super().__init__(groups, threads, bool(kernel.global_traits & OBSERVES))
        self.space_traits = np.array(kernel, np.int32).data
        self.traits = self.before = self.after = self.first_conflict = zeros(0)
        self.kinds = zeros(0, np.uint8)
        self.entry_site = self.entry_thread = self.time = self.next = self.references = zeros(0)
        self.change = self.plain = zeros(0)
        """The first entry from this one on that writes, and the first that is no atomic."""
        self.entries = self.spare_entry = 0
        self.conflicts = zeros(0, np.int64)
        self.conflict_count = self.conflict_room = 0
        # The access at hand, and what the last of its site and thread made of a list
        self.is_local = self.byte = self.was = self.became = self.was_kind = 0

    def reserve_entries(self, count: int) -> None:
        entries = ("kinds", "entry_site", "entry_thread", "time", "next", "references")
        self.grow((*entries, "change", "plain"), self.entries + count + 256)
        self.grow(["conflicts"], (self.conflict_count + _SPARE_CONFLICTS + 1) * CONFLICT_SIZE)
        self.conflict_room = len(self.conflicts) // CONFLICT_SIZE

    # Compiled from here on

    def step(self, old: int, kind: int, is_changed: int) -> None:
        """Checks an access against a list, and sets `became` to the list that follows."""
        traits = self.traits[self.site]
        given = kind
        if traits & GUESSES and kind == READ:
            kind = ATOMIC_READ
        if traits & POLLS and kind == READ:
            self.check_poll(old, is_changed)
            kind = ATOMIC_READ
        elif kind in (WRITE, ATOMIC_WRITE) or self.change[old]:
            self.check(old, kind, is_changed)
            if kind == REWRITE and self.is_local:
                self.check_reuse(old)
        signal = self.signal_of(self.change[old])
        if traits & OBSERVES and signal and self.other[self.last[self.seat]] != signal:
            self.observe(signal)
        is_signal = self.is_signal(kind)
        if is_signal:
            self.node(0 if kind == WRITE else signal)
        if kind == WRITE:
            new = self.entry(WRITE, self.remnant(old))
        elif is_signal or not self.is_covered(old, kind):
            new = self.entry(kind, self.pruned(old, kind))
        else:
            new = old
        self.was = old
        self.became = new
        self.was_kind = 2 * given + is_changed

    def is_signal(self, kind: int) -> int:
        """Whether another thread might be waiting for such an access."""
        traits = self.space_traits[self.is_local]
        if kind == ATOMIC_WRITE:
            return traits & OBSERVES
        return traits & POLLS if kind in (WRITE, REWRITE) else 0

    def signal_of(self, entry: int) -> int:
        return self.time[entry] if entry and self.is_signal(self.kinds[entry]) else 0

    def is_covered(self, old: int, kind: int) -> int:
        """Whether an entry near the head conflicts with all that a new one would."""
        entry = old
        for _ in range(_LOOK_BACK):
            if not self.is_recent(entry, kind):
                break
            if self.entry_site[entry] == self.site:
                return 1
            entry = self.next[entry]
        return 0 if kind == REWRITE else self.has_stranger(old, kind)

    def is_recent(self, entry: int, kind: int) -> int:
        """Whether it is of this kind and thread, with no fence or wait since."""
        if entry and self.entry_thread[entry] == self.thread and self.kinds[entry] == kind:
            return self.time[entry] >= self.last[self.seat]
        return 0

    def is_stranger(self, entry: int, kind: int) -> int:
        """Whether it is of this kind, and can be ordered before nothing that is still to come."""
        if entry and not self.spans_groups and self.kinds[entry] == kind:
            return self.slot_of[self.entry_thread[entry] // self.threads] == 0
        return 0

    def has_stranger(self, entry: int, kind: int) -> int:
        for _ in range(_LOOK_BACK):
            if not entry or self.kinds[entry] == WRITE:
                break
            if self.is_stranger(entry, kind):
                return 1
            entry = self.next[entry]
        return 0

    def pruned(self, head: int, kind: int) -> int:
        """Without the entries at its head that a new one of this kind makes needless.

        A few sites at which the thread has just been stay, so that a report can name them.
        """
        if self.is_recent(head, kind):
            entry = head
            for _ in range(_LOOK_BACK):
                if not self.is_recent(entry, kind):
                    return head
                entry = self.next[entry]
            return self.next[head]
        while head and self.kinds[head] == kind:
            if self.entry_thread[head] // self.threads == self.group:
                if not self.is_ordered(head, WRITE, _PATIENCE):
                    break
            elif not self.is_stranger(head, kind) or not self.has_stranger(self.next[head], kind):
                break
            head = self.next[head]
        return head

    def remnant(self, entry: int) -> int:
        """A list of just the latest access that is no poll."""
        while entry and self.traits[self.entry_site[entry]] & POLLS:
            entry = self.next[entry]
        if not entry:
            return 0
        copy = self.entry(self.kinds[entry], 0)
        self.entry_site[copy] = self.entry_site[entry]
        self.entry_thread[copy] = self.entry_thread[entry]
        self.time[copy] = self.time[entry]
        return copy

    def entry(self, kind: int, next: int) -> int:
        new = self.spare_entry
        if new:
            self.spare_entry = self.next[new]
        else:
            self.entries += 1
            new = self.entries
        self.kinds[new] = kind
        self.entry_site[new] = self.site
        self.entry_thread[new] = self.thread
        self.time[new] = self.now
        self.next[new] = next
        self.references[new] = 0
        if next:
            self.references[next] += 1
        self.change[new] = self.change[next] if kind in (READ, ATOMIC_READ) else new
        self.plain[new] = self.plain[next] if kind in (ATOMIC_READ, ATOMIC_WRITE) else new
        return new

    def release(self, entry: int, count: int) -> None:
        while entry:
            self.references[entry] -= count
            if self.references[entry]:
                return
            if entry == self.was or entry == self.became:
                self.became = 0
            next = self.next[entry]
            self.next[entry] = self.spare_entry
            self.spare_entry = entry
            entry = next
            count = 1

    # Conflicts

    def check(self, head: int, kind: int, is_changed: int) -> None:
        entry = head
        while entry:
            if kind in (READ, REWRITE):
                entry = self.change[entry]
            elif kind != WRITE:
                entry = self.plain[entry]
            if not entry:
                return
            earlier = self.kinds[entry]
            next = self.next[entry]
            if earlier == REWRITE and kind != WRITE and kind != ATOMIC_WRITE:
                # It sees the one value, whichever of the writes it is ordered after.
                if self.is_ordered(entry, kind, _PATIENCE):
                    return
            elif earlier == WRITE and kind == REWRITE:
                if next and is_changed and not self.is_ordered(entry, kind, -1):
                    self.conflicts_with(next, kind)
            elif self.matters(entry, kind, is_changed):
                is_found = self.conflicts_with(entry, kind)
                if is_found and kind != WRITE:
                    return
            if earlier == WRITE:
                if kind == READ and self.is_local:
                    self.check_reused(head, entry)
                return
            entry = next

    def check_reuse(self, entry: int) -> None:
        """A thread that fills its slot of local memory again has the old value only by chance."""
        write = self.change[entry]
        if self.kinds[write] == WRITE and self.entry_thread[write] == self.thread:
            while entry != write:
                if self.kinds[entry] == READ and self.conflicts_with(entry, REWRITE):
                    return
                entry = self.next[entry]

    def check_reused(self, head: int, write: int) -> None:
        """The same, where the read comes second."""
        entry = self.change[head]
        while entry != write:
            is_again = self.entry_thread[entry] == self.entry_thread[write]
            if is_again and self.kinds[entry] == REWRITE and self.conflicts_with(entry, READ):
                return
            entry = self.change[self.next[entry]]

    def matters(self, entry: int, kind: int, is_changed: int) -> int:
        """Whether it is a fault if nothing orders the two."""
        earlier = self.kinds[entry]
        polls = self.traits[self.site] & POLLS
        if kind == WRITE:
            if not self.traits[self.entry_site[entry]] & POLLS:
                return 1
            return 0 if earlier == ATOMIC_READ else self.is_bare(self.last[self.seat])
        if kind == ATOMIC_WRITE:
            return self.is_bare(self.signal_of(entry)) if polls else 1
        if earlier == WRITE:
            return 0 if polls else is_changed
        return earlier == ATOMIC_WRITE

    def is_bare(self, node: int) -> int:
        """Whether no fence came before. A plain store after one may be what opens a lock."""
        return self.group_fence[node] + self.local_fence[node] == 0

    def check_poll(self, old: int, is_changed: int) -> None:
        """A plain load may wait for a flag, if a fence makes it look again each time."""
        entry = self.change[old]
        if not entry or self.entry_thread[entry] == self.thread:
            return
        if self.traits[self.site] & COHERENT or not (is_changed or self.kinds[entry] != WRITE):
            return
        is_near = self.entry_thread[entry] // self.threads == self.group
        if is_near and self.traits[self.site] & FENCED:
            return
        if self.kinds[entry] != REWRITE and not self.is_ordered(entry, READ, -1):
            self.note(entry, READ, 1)

    def is_ordered(self, entry: int, kind: int, steps: int) -> int:
        thread = self.entry_thread[entry]
        if thread == self.thread:
            return 1
        earlier = self.kinds[entry]
        if earlier in (READ, ATOMIC_READ):
            use = READS
        elif self.is_local:
            use = LOCAL_WRITES
        else:
            use = (
                CACHED_WRITES if kind == READ and not self.traits[self.site] & COHERENT else WRITES
            )
        if self.precedes(thread, self.time[entry], use, steps):
            return 1
        # A flag that the thread has seen needs no fence of its own.
        signal = self.signal_of(entry)
        return self.has_seen(signal) if signal else 0

    def conflicts_with(self, entry: int, kind: int) -> int:
        site = self.entry_site[entry]
        steps = _PATIENCE if self.known_conflict(site, 0) + self.known_conflict(site, 1) else -1
        if self.is_ordered(entry, kind, steps):
            return 0
        is_handed_over = self.precedes(self.entry_thread[entry], self.time[entry], REACHED, steps)
        is_cut_short = self.queue[0] >> 2 > self.time[entry] if self.queued else 0
        if steps > 0 and is_cut_short and not self.known_conflict(site, 0):
            is_handed_over = 1
        self.note(entry, kind, is_handed_over)
        return 1

    def known_conflict(self, site: int, is_handed_over: int) -> int:
        at = self.first_conflict[self.site]
        while at and (
            self.conflicts[at + EARLIER_SITE] != site
            or self.conflicts[at + IS_HANDED_OVER] != is_handed_over
        ):
            at = self.conflicts[at + _SIBLING]
        return at

    def note(self, entry: int, kind: int, is_handed_over: int) -> None:
        at = self.known_conflict(self.entry_site[entry], is_handed_over)
        if not at:
            if self.conflict_count + 1 >= self.conflict_room:
                return
            self.conflict_count += 1
            at = self.conflict_count * CONFLICT_SIZE
            self.conflicts[at + _SIBLING] = self.first_conflict[self.site]
            self.first_conflict[self.site] = at
            self.conflicts[at + EARLIER_SITE] = self.entry_site[entry]
            self.conflicts[at + IS_HANDED_OVER] = is_handed_over
            self.conflicts[at + EARLIER_THREAD] = self.entry_thread[entry]
            self.conflicts[at + EARLIER_KIND] = self.kinds[entry]
            self.conflicts[at + EARLIER_TIME] = self.time[entry]
            self.conflicts[at + LATER_KIND] = kind
            self.conflicts[at + LATER_NODE] = self.last[self.seat]
            self.conflicts[at + BYTE] = self.byte
        self.conflicts[at + COUNT] += 1
