"""Shadow memory: it takes rows, and keeps a cell for each byte that they touch.

A cell names a list of entries, and has one more bit: whether the list's `WRITE` changed this byte.
Bytes with one past share one list, so an access costs a comparison for each byte, and the rest once
for each run of them.

The methods are also compiled, so they keep to what `translation` takes.
"""

from __future__ import annotations

from typing import cast

import numpy as np

from genxpy.runtime.array_bits import Array
from genxpy.runtime.events import ROW, Event
from genxpy.runtime.ordering.entries import ATOMIC_READ, ATOMIC_WRITE, REWRITE, WRITE, Entries
from genxpy.runtime.ordering.history import zeros
from genxpy.runtime.ordering.sites import DEVICE_FENCE, OBSERVES, POLLS, Kernel

_FENCE, _SIGNAL, _WAIT, _GROUP_END = (
    int(kind) for kind in (Event.FENCE, Event.SIGNAL, Event.WAIT, Event.GROUP_END)
)
_WORDS = ROW.itemsize // 4
_SITE, _GROUP, _THREAD, _SIZE, _ROWS, _PITCH, _DATA, _ADDRESS = range(1, 9)

_PAGE_BITS = 12
_PAGE = 1 << _PAGE_BITS
_BUCKETS = 1 << 18
_LOCAL_BITS = 32


class Shadow(Entries):
    def __init__(self, groups: int, threads: int, kernel: Kernel) -> None:
        super().__init__(groups, threads, kernel)
        self.words, self.quads, self.changed = zeros(0), zeros(0, np.int64), zeros(0, np.uint8)
        self.row_count = 0
        # Pages of cells, in a hash table
        self.buckets = zeros(_BUCKETS)
        self.cells = self.next_page = self.local_end = zeros(0)
        self.page_key = zeros(0, np.int64)
        self.pages = 0
        # What is free, and what the row that stopped `consume` needs
        self.entry_room = self.node_room = self.page_room = self.slot_room = 0
        self.bytes_needed = self.pages_needed = 0

    def take(self, rows: Array, data: Array) -> None:
        flat = np.ascontiguousarray(rows).view(np.uint8)
        self.words, self.quads = flat.data.cast("i"), flat.data.cast("q")
        self.changed, self.row_count = data.data, len(rows)

    def reserve(self) -> None:
        """Room for the next row, at the least."""
        self.reserve_nodes(max(self.nodes_needed(), 256) + 1)
        self.reserve_slots(self.running + 2)
        self.grow(["local_end"], self.running + 2)
        self.reserve_entries(2 * self.bytes_needed)
        if (pages := self.pages + self.pages_needed + 1) * _PAGE > len(self.cells):
            self._grow_cells(pages + pages // 4)
        self.entry_room, self.node_room = len(self.kinds), len(self.visited)
        self.page_room, self.slot_room = len(self.cells) // _PAGE, self.running + 2

    def _grow_cells(self, pages: int) -> None:
        """In place: they are the large part, and a copy would double them for a moment."""
        cells = cast(Array, self.cells.obj)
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
            if kind == _GROUP_END:  # it also clears the pages between those that it touched
                self.pages_needed = (self.local_end[self.slot_of[group]] >> _PAGE_BITS) + 1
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
