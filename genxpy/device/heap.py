"""The GPU's memory: one sparse file, which the program and the device both map.

The program may touch the first half. Device allocations lie in the second, so host code that
uses one crashes, as it does with a real GPU. An address is not used twice until all have been.
"""

from __future__ import annotations

import mmap
import os
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import suppress
from typing import Literal

import numpy as np

from genxpy.device.client import Client
from genxpy.diagnostics import GenxpyError
from genxpy.runtime.allocations import round_up
from genxpy.runtime.array_bits import Array
from genxpy.runtime.errors import UndefinedBehavior
from genxpy.runtime.memory import Kind, Segment, Space
from genxpy.runtime.sanitizer import Span
from genxpy.runtime.watch import Watch

Origin = Literal["host", "device", "shared", "buffer", "image", "variable"]

_ADDRESS = 0x2000_0000_0000  # free in an ordinary process, and under AddressSanitizer
_SIZES = [1 << bits for bits in range(40, 27, -1)]
_HANDLE_BYTES = 1 << 25
_GAP = 1 << 16
_FREED_KEPT = 1 << 14


class Allocation(Segment):
    """One object for the whole of its life, and for a while after."""

    __slots__ = ("_heap", "is_freed", "origin", "pages")

    def __init__(
        self, heap: Heap, name: str, origin: Origin, base: int, size: int, pages: Array
    ) -> None:
        super().__init__(name, Kind.BUFFER, base, pages[:size])
        self._heap, self.origin, self.is_freed = heap, origin, False
        self.pages = Segment(f"the pages of {name}", Kind.BUFFER, base, pages)
        """With the room after it, which a real GPU lets a kernel use."""

    def untouched(self) -> Iterator[slice]:
        """A page is a hole in the file until someone reads or writes it."""
        at = self.base
        while (start := self._heap.seek(at, os.SEEK_HOLE)) < self.end:
            at = self._heap.seek(start, os.SEEK_DATA)
            yield slice(start - self.base, at - self.base)


class Heap:
    def __init__(self, client: Client, watch: Watch) -> None:
        self._client, self._watch = client, watch
        self._map, self._base = _map_in_both(client)
        self._bytes = np.frombuffer(self._map, np.uint8)
        half, end = self._base + len(self._map) // 2, self._base + len(self._map)
        self._halves = {False: (self._base + _HANDLE_BYTES, half), True: (half, end)}
        self._next = {closed: start for closed, (start, _) in self._halves.items()}
        self.capacity = min(os.sysconf("SC_PHYS_PAGES") * mmap.PAGESIZE, len(self._map) // 4)
        self.live: dict[int, Allocation] = {}
        """By address."""
        self.freed: deque[Allocation] = deque()
        """The latest, whose addresses are in no live allocation."""
        self._space = Space()
        self._numbers: Counter[Origin] = Counter()
        self._handles = iter(range(self._base, self._base + _HANDLE_BYTES, 8))
        self._old_handles: deque[int] = deque()

    def new_handle(self) -> int:
        """The ICD loader finds our functions through the pointer at a handle's address."""
        if len(self._old_handles) > 4096:
            return self._old_handles.popleft()
        if (handle := next(self._handles, None)) is None:
            raise MemoryError
        at = handle - self._base
        self._map[at : at + 8] = self._client.dispatch_table.to_bytes(8, "little")
        return handle

    def drop_handle(self, handle: int) -> None:
        self._old_handles.append(handle)

    def allocate(self, origin: Origin, size: int, alignment: int = 0) -> Allocation:
        if size > self.capacity:
            raise MemoryError
        base = self._place(origin in ("device", "variable"), size, max(alignment, mmap.PAGESIZE))
        self._numbers[origin] += 1
        noun = origin if origin in ("buffer", "image") else f"{origin} allocation"
        pages = self._bytes[base - self._base :][: round_up(size, mmap.PAGESIZE)]
        name = f"{noun} {self._numbers[origin]}"
        new = self.live[base] = Allocation(self, name, origin, base, size, pages)
        self._space.add(new)
        for sanitizer in self._watch.sanitizers:
            sanitizer.on_allocate(new, origin)
        return new

    def _place(self, closed: bool, size: int, alignment: int) -> int:
        """With room on both sides, so that an access outside it lands in no other."""
        (start, end), gap = self._halves[closed], _GAP + size // 2
        for at in (self._next[closed], start):
            while (base := round_up(at + gap, alignment)) + size + gap <= end:
                near = self._space.neighbours(at)
                other = next((s for s in near if s.end > at and s.base < base + size + gap), None)
                if other is None:
                    self._next[closed] = base + size + gap
                    return base
                at = other.end
            while self.freed:
                self._space.remove(self.freed.pop())
        raise MemoryError

    def free(self, allocation: Allocation) -> None:
        for sanitizer in self._watch.sanitizers:
            sanitizer.on_free(allocation)
        allocation.is_freed = True
        del self.live[allocation.base]
        size = len(allocation.pages.data)
        self._map.madvise(mmap.MADV_REMOVE, allocation.base - self._base, size)
        self.freed.append(allocation)
        if len(self.freed) > _FREED_KEPT:
            self._space.remove(self.freed.popleft())

    def find(self, address: int) -> Allocation | None:
        """It may have been freed."""
        found = self._space.find(address)
        return found if isinstance(found, Allocation) else None

    def seek(self, address: int, whence: int) -> int:
        try:
            return self._base + os.lseek(self._client.memory, address - self._base, whence)
        except OSError:  # there is no more of the kind
            return self._base + len(self._map)

    # Every command that changes an allocation goes through these two.

    def copy(self, target: int, source: int, size: int) -> None:
        """Either address may be in an allocation, or in the program's own memory."""
        if not size:
            return
        to, given = self._view(target, size, "copy to"), self._view(source, size, "copy from")
        self._watch.copy(self._span(target, size), self._span(source, size))
        if to is None:
            self._client.write(target, self._client.read(source, size) if given is None else given)
        elif given is None:
            self._client.read_into(source, to)
        else:
            to[:] = given

    def fill(self, target: int, pattern: bytes, size: int) -> None:
        if not size:
            return
        if (to := self._view(target, size, "fill of")) is None:
            self._client.write(target, pattern * (size // len(pattern)))
        else:
            self._watch.copy(self._span(target, size), None)
            to.reshape(-1, len(pattern))[:] = np.frombuffer(pattern, np.uint8)

    def show(self, address: int, size: int) -> None:
        """The program gets to see these bytes where they lie."""
        self._watch.copy(None, self._span(address, size))

    def _span(self, address: int, size: int) -> Span | None:
        found = self.find(address)
        return Span(found, address - found.base, size) if found else None

    def _view(self, address: int, size: int, action: str) -> Array | None:
        """`None` for the program's own memory."""
        if not 0 <= address - self._base < len(self._map):
            return None
        if (found := self.find(address)) is None:
            reason = f"{action} {size} bytes at address {address:#x}, which is in no allocation"
            raise UndefinedBehavior(reason, rule="out-of-bounds")
        start = address - found.base
        what = f"{action} bytes {start}..{start + size - 1} of {found.name}"
        if found.is_freed:
            raise UndefinedBehavior(f"{what}, which was freed", rule="use-after-free")
        if address + size > found.end:
            raise UndefinedBehavior(f"{what}, which has {len(found.data)}", rule="out-of-bounds")
        return found.data[start : start + size]


def _map_in_both(client: Client) -> tuple[mmap.mmap, int]:
    """Our mapping, and the address of the program's. It shrinks to fit under `ulimit -v`."""
    for size in _SIZES:
        with suppress(OSError):
            os.ftruncate(client.memory, size)
            ours = mmap.mmap(client.memory, size)
            ours.madvise(mmap.MADV_DONTDUMP)
            if base := client.map(_ADDRESS, size, size // 2):
                return ours, base
            ours.close()
    raise GenxpyError("the program has no address space left for the GPU's memory")
