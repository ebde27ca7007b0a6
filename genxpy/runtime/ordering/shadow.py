"""Shadow memory: for each byte, the accesses with which a later one could conflict.

A byte's cell names a list of entries, the latest first, and has one more bit: whether the list's
`WRITE` changed this byte. Bytes with one past share one list, so an access costs a comparison for
each byte, and the rest once for each run of them. A list ends at the last write that changed
memory, but for the access that saw the value before: another thread's write of the new value could
have come first, and would then have raced with that.

The methods are also compiled, so they keep to what `translation` takes.
"""

from __future__ import annotations

import numpy as np

from genxpy.runtime.array_bits import Array
from genxpy.runtime.events import ROW, Event
from genxpy.runtime.ordering.history import (
    CACHED_WRITES,
    LOCAL_WRITES,
    REACHED,
    READS,
    WRITES,
    History,
    zeros,
)
from genxpy.runtime.ordering.sites import COHERENT, DEVICE_FENCE, FENCED, OBSERVES, POLLS, Kernel

# The kinds of entries
READ, WRITE, ATOMIC_READ, ATOMIC_WRITE = range(4)
REWRITE = 4
"""A plain write that changes nothing."""

_FENCE, _SIGNAL, _WAIT, _GROUP_END = (
    int(kind) for kind in (Event.FENCE, Event.SIGNAL, Event.WAIT, Event.GROUP_END)
)
_WORDS = ROW.itemsize // 4
_SITE, _GROUP, _THREAD, _SIZE, _ROWS, _PITCH, _DATA, _ADDRESS = range(1, 9)

_PAGE_BITS = 12
_PAGE = 1 << _PAGE_BITS
_BUCKETS = 1 << 18
_LOCAL_BITS = 32
_LOOK_BACK = 4
_PATIENCE = 1024
"""The steps of a search for a pair of sites that is known to conflict."""

# The numbers that tell of a conflict
EARLIER_SITE, IS_HANDED_OVER, COUNT, _SIBLING, EARLIER_THREAD, EARLIER_KIND = range(6)
EARLIER_TIME, LATER_KIND, LATER_NODE, BYTE, CONFLICT_SIZE = range(6, 11)
_SPARE_CONFLICTS = 256


class Shadow(History):
    def __init__(self, groups: int, threads: int, kernel: Kernel) -> None:
        super().__init__(groups, threads, bool(kernel.global_traits & OBSERVES))
        self.space_traits = np.array(kernel, np.int32).data
        self.traits = self.before = self.after = self.first_conflict = zeros(0)
        self.words, self.quads, self.changed = zeros(0), zeros(0, np.int64), zeros(0, np.uint8)
        self.row_count = 0
        # Pages of cells, in a hash table
        self.buckets = zeros(_BUCKETS)
        self.cells = self.next_page = self.local_end = zeros(0)
        self.page_key = zeros(0, np.int64)
        self.pages = 0
        # Entries
        self.kinds = zeros(0, np.uint8)
        self.entry_site = self.entry_thread = self.time = self.next = self.references = zeros(0)
        self.change = self.plain = zeros(0)
        """The first entry from this one on that writes, and the first that is no atomic."""
        self.entries = self.spare_entry = 0
        self.conflicts = zeros(0, np.int64)
        self.conflict_count = 0
        # What is free, and what the row that stopped `consume` needs
        self.entry_room = self.node_room = self.page_room = self.slot_room = self.conflict_room = 0
        self.bytes_needed = self.pages_needed = 0
        # The access at hand, and what the last of its site and thread made of a list
        self.is_local = self.byte = self.was = self.became = self.was_kind = 0

    def take(self, rows: Array, data: Array) -> None:
        flat = np.ascontiguousarray(rows).view(np.uint8)
        self.words, self.quads = flat.data.cast("i"), flat.data.cast("q")
        self.changed, self.row_count = data.data, len(rows)

    def reserve(self) -> None:
        """Room for the next row, at the least."""
        self.reserve_nodes(max(self.nodes_needed(), 256) + 1)
        self.reserve_slots(self.running + 2)
        self.grow(["local_end"], self.running + 2)
        entries = ("kinds", "entry_site", "entry_thread", "time", "next", "references")
        self.grow((*entries, "change", "plain"), self.entries + 2 * self.bytes_needed + 256)
        self.grow(["conflicts"], (self.conflict_count + _SPARE_CONFLICTS + 1) * CONFLICT_SIZE)
        if (pages := self.pages + self.pages_needed + 1) * _PAGE > len(self.cells):
            self._grow_cells(pages + pages // 4)
        self.entry_room, self.node_room = len(self.kinds), len(self.visited)
        self.page_room, self.slot_room = len(self.cells) // _PAGE, self.running + 2
        self.conflict_room = len(self.conflicts) // CONFLICT_SIZE

    def _grow_cells(self, pages: int) -> None:
        """In place: they are the large part, and a copy would double them for a moment."""
        cells = self.cells.obj
        assert isinstance(cells, np.ndarray)
        self.cells = zeros(0)
        cells = cells if len(cells) else np.zeros(0, np.int32)
        cells.resize(pages * _PAGE, refcheck=False)
        self.cells = cells.data
        self.grow(["next_page", "page_key"], pages)

    # Compiled from here on

    def nodes_needed(self) -> int:
        may_observe = (self.space_traits[0] | self.space_traits[1]) & OBSERVES
        return 4 + (2 * self.bytes_needed if may_observe else 0)

    def consume(self, first: int) -> int:
        """Gives the row at which it stopped: for want of room, or after one with a new conflict."""
        conflicts = self.conflict_count
        for row in range(first, self.row_count):
            at = row * _WORDS
            kind = self.words[at] & 255
            if kind > _GROUP_END:
                continue
            size = self.words[at + _SIZE] if kind <= ATOMIC_WRITE else 0
            rows = self.words[at + _ROWS] if kind <= ATOMIC_WRITE else 0
            self.bytes_needed = size * rows
            self.pages_needed = rows * ((size >> _PAGE_BITS) + 2)
            group = self.words[at + _GROUP]
            if (
                self.entries + 2 * self.bytes_needed >= self.entry_room
                or self.now + self.nodes_needed() >= self.node_room
                or self.pages + self.pages_needed >= self.page_room
                or (self.running + 1 >= self.slot_room and not self.slot_of[group])
            ):
                return row
            site = self.words[at + _SITE]
            thread = self.thread
            self.enter(group, self.words[at + _THREAD])
            if site != self.site or thread != self.thread or kind > WRITE:
                self.became = 0
            self.site = site
            address = self.quads[at + _ADDRESS >> 1]
            if kind <= ATOMIC_WRITE:
                self.access(at, kind, address)
                if self.conflict_count != conflicts:
                    return row + 1
            elif kind == _FENCE:
                self.fence(self.before[site])
            elif kind == _SIGNAL:
                if self.before[site]:
                    self.fence(self.before[site])
                self.signal(address, self.words[at + _DATA])
            elif kind == _WAIT:
                self.wait(address)
                if self.before[site] & DEVICE_FENCE:
                    self.fence(self.before[site])
            else:
                self.clear_local()
                self.leave()
        return self.row_count

    def access(self, at: int, kind: int, address: int) -> None:
        size = self.words[at + _SIZE]
        data = self.words[at + _DATA]
        self.is_local = self.words[at] >> 8 & 1
        if kind >= ATOMIC_READ and self.before[self.site]:
            self.fence(self.before[self.site])
        for row in range(self.words[at + _ROWS]):
            self.byte = address + row * self.words[at + _PITCH]
            end = self.byte + size
            if self.is_local:
                self.local_end[self.slot] = max(self.local_end[self.slot], end)
            while self.byte < end:
                count = min(end - self.byte, _PAGE - (self.byte & _PAGE - 1))
                self.span(self.cell(self.byte), count, kind, data)
                data += count
        if kind >= ATOMIC_READ and self.after[self.site]:
            self.fence(self.after[self.site])

    def cell(self, byte: int) -> int:
        key = byte >> _PAGE_BITS
        if self.is_local:
            key = -1 - key - (self.slot << _LOCAL_BITS)
        bucket = (key ^ key >> 18 ^ key >> 27) & _BUCKETS - 1
        page = self.buckets[bucket]
        while page and self.page_key[page] != key:
            page = self.next_page[page]
        if not page:
            self.pages += 1
            page = self.pages
            self.page_key[page] = key
            self.next_page[page] = self.buckets[bucket]
            self.buckets[bucket] = page
        return page << _PAGE_BITS | byte & _PAGE - 1

    def run_length(self, cell: int, count: int) -> int:
        """How many cells from this one on have its list. Most often all have."""
        first = self.cells[cell]
        count = min(count, 256)
        if self.cells[cell + count - 1] ^ first < 2:
            others = 0
            for i in range(count):
                others |= self.cells[cell + i] ^ first
            if others < 2:
                return count
        length = 1
        while self.cells[cell + length] ^ first < 2:
            length += 1
        return length

    def span(self, cell: int, count: int, kind: int, data: int) -> None:
        while count:
            length = self.run_length(cell, count)
            old = self.cells[cell] >> 1
            here = kind
            if kind == WRITE:
                changes = 0
                for i in range(length):
                    changes |= self.changed[data + i]
                here = WRITE if changes else REWRITE
            is_changed = 0
            if here != WRITE and self.change[old]:
                for i in range(length):
                    is_changed |= self.cells[cell + i]
                is_changed &= 1
            if not self.became or old != self.was or 2 * here + is_changed != self.was_kind:
                self.step(old, here, is_changed)
            new = self.became
            if here == WRITE:
                for i in range(length):
                    self.cells[cell + i] = new << 1 | (self.changed[data + i] != 0)
            elif new != old:
                for i in range(length):
                    self.cells[cell + i] = new << 1 | self.cells[cell + i] & 1
            if kind > WRITE or self.traits[self.site] & POLLS:
                self.became = 0
            if new != old:
                self.references[new] += length
                self.release(old, length)
            cell += length
            data += length
            count -= length
            self.byte += length

    def clear_local(self) -> None:
        self.is_local = 1
        byte = 0
        while byte < self.local_end[self.slot]:
            cell = self.cell(byte)
            count = min(self.local_end[self.slot] - byte, _PAGE - (byte & _PAGE - 1))
            length = self.run_length(cell, count)
            self.release(self.cells[cell] >> 1, length)
            for i in range(length):
                self.cells[cell + i] = 0
            byte += length
        self.local_end[self.slot] = 0

    # Lists

    def step(self, old: int, kind: int, is_changed: int) -> None:
        """Checks an access against a list, and sets `became` to the list that follows."""
        traits = self.traits[self.site]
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
        self.was_kind = 2 * kind + is_changed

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
