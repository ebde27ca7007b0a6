"""Memory in which every address is valid, and which keeps its whole history.

Time is counted in *stretches*, which the owner ends where memory can be seen from outside. Some
also end an *epoch*: there other threads may have written. A page gets a row of each array for every
stretch in which it is written, so an access is one indexing, however scattered it is.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from genxpy.ir import Instruction
from genxpy.runtime.array_bits import Array, ArrayBits
from genxpy.runtime.memory import Index, Kind, Segment, Space
from genxpy.runtime.values import Vector
from genxpy.semantics.lanes import Lanes

PAGE = 256
READ, WRITTEN = 1, 2
_REGION = 1 << 32
_BYTE = np.dtype(
    [("value", "u1"), ("undef", "u1"), ("poison", "u1"), ("use", "u1"), ("write", "<i4")]
)


def signed(address: int) -> int:
    """Arrays hold addresses as `int64`."""
    return (address + (1 << 63)) % (1 << 64) - (1 << 63)


class Access(NamedTuple):
    op: Instruction
    addresses: Array
    """Of each byte, in the order of the data."""
    use: int
    stretch: int


class Clock:
    def __init__(self) -> None:
        self.epochs = [0]
        """That of each stretch so far."""
        self.calls: set[int] = set()
        """The epochs that start with a call, which may write anything without a race."""
        self.op: Callable[[], Instruction | None] = lambda: None
        """What is running. Nothing is, while the variables get their first values."""
        self.latest: tuple[Pages, Access] | None = None


class Pages:
    def __init__(
        self, name: str, clock: Clock, fill: Callable[[int, int], bytes | None], guide: Pages | None
    ) -> None:
        """`fill(address, epoch)` gives a page, or after epoch 0 `None` if no other thread has it.

        Another thread does not write what `guide`, or else this memory, used in the same epoch:
        that would be a race.
        """
        self.name, self._clock, self._fill, self._guide = name, clock, fill, guide or self
        self.reads: list[Access] = []
        self.writes: list[Access] = []
        self._bytes = np.zeros((16, PAGE), _BYTE)
        self._pages: list[int] = []
        """That of each row."""
        self._history: dict[int, tuple[list[int], list[int]]] = {}
        """For each page, its stretches and their rows."""
        self._has_marks = False
        self.dirty: dict[int, set[int]] = {}
        """For each stretch, the pages that it wrote."""

    def _row(self, page: int, use: int) -> int:
        epochs, known = self._clock.epochs, self._history.get(page)
        stretch = len(epochs) - 1
        if known and (
            epochs[known[0][-1]] == epochs[-1] if use == READ else known[0][-1] == stretch
        ):
            return known[1][-1]
        contents, row = self.page_at(page, stretch), len(self._pages)
        if row == len(self._bytes):
            self._bytes = np.concatenate((self._bytes, np.zeros_like(self._bytes)))
        self._bytes[row] = contents
        self._pages.append(page)
        stretches, rows = self._history.setdefault(page, ([], []))
        stretches.append(stretch)
        rows.append(row)
        return row

    def page_at(self, page: int, stretch: int) -> Array:
        """Its bytes at the end of a stretch. `WRITTEN` and `write` speak of that stretch alone."""
        stretches, rows = self._history.get(page, ((), ()))
        at, epochs = bisect_right(stretches, stretch) - 1, self._clock.epochs
        if at >= 0 and stretches[at] == stretch:
            return self._bytes[rows[at]]  # type: ignore[no-any-return]
        first, epoch, address = epochs[stretches[at]] if at >= 0 else 0, epochs[stretch], page << 8
        changes = []
        while epoch > first and (data := self._fill(address % (1 << 64), epoch)) is not None:
            kept = None if epoch in self._clock.calls else self._guide.used_in(page, epoch - 1)
            changes.append((data, kept))
            if kept is None:
                break
            epoch -= 1
        found = self._bytes[rows[at]].copy() if at >= 0 else np.zeros(PAGE, _BYTE)
        if at < 0 and not (changes and changes[-1][1] is None):
            found["value"] = np.frombuffer(self._fill(address % (1 << 64), 0) or b"", np.uint8)
        for data, kept in reversed(changes):
            new = np.zeros(PAGE, _BYTE)
            new["value"] = np.frombuffer(data, np.uint8)
            found = new if kept is None else np.where(kept, found, new)
        found["use"] = 0
        return found

    def used_in(self, page: int, epoch: int) -> Array | None:
        stretches, rows = self._history.get(page, ((), ()))
        epochs = self._clock.epochs
        used = [row for at, row in zip(stretches, rows, strict=True) if epochs[at] == epoch]
        return self._bytes["use"][used].any(axis=0) if used else None  # type: ignore[return-value]

    def _places(self, addresses: Array, is_run: bool, use: int) -> Any:
        first = int(addresses[0])
        if is_run and first % PAGE + len(addresses) <= PAGE:
            start = self._row(first >> 8, use) * PAGE + first % PAGE
            return slice(start, start + len(addresses))
        pages = addresses >> 8
        starts = np.flatnonzero(np.diff(pages, prepend=pages[0] - 1))
        rows = np.array([self._row(page, use) for page in pages[starts].tolist()])
        return np.repeat(rows * PAGE, np.diff(starts, append=len(pages))) + addresses % PAGE

    def _note(self, addresses: Array, places: Any, use: int) -> Access | None:
        op, stretch = self._clock.op(), len(self._clock.epochs) - 1
        if op is None:
            return None
        self._bytes.reshape(-1)["use"][places] |= use
        access = Access(op, addresses, use, stretch)
        self._clock.latest = self, access
        return access

    def read(self, addresses: Array, is_run: bool) -> Vector:
        places = self._places(addresses, is_run, READ)
        if access := self._note(addresses, places, READ):
            self.reads.append(access)
        flat = self._bytes.reshape(-1)
        if self._has_marks:
            return lanes_of(flat[places])
        return Lanes(ArrayBits(8, flat["value"][places].copy()))

    def write(self, addresses: Array, is_run: bool, data: Vector) -> None:
        places = self._places(addresses, is_run, WRITTEN)
        flat = self._bytes.reshape(-1)
        flat["value"][places] = data.value.array
        self._has_marks |= not data.is_defined
        if self._has_marks:
            flat["undef"][places] = data.undef.array if data.undef else 0
            flat["poison"][places] = data.poison.array if data.poison else 0
        if access := self._note(addresses, places, WRITTEN):
            flat["write"][places] = len(self.writes)
            self.writes.append(access)
            pages = addresses[:1] if isinstance(places, slice) else addresses
            self.dirty.setdefault(access.stretch, set()).update((pages >> 8).tolist())

    def bytes_at(self, addresses: Array, stretch: int) -> Array:
        pages, index = np.unique(addresses >> 8, return_inverse=True)
        rows = np.stack([self.page_at(page, stretch) for page in pages.tolist()])
        return rows[index, addresses % PAGE]  # type: ignore[no-any-return]

    def uses(self) -> Iterator[tuple[int, int]]:
        """The address of each page, and how some stretch used it."""
        uses = np.bitwise_or.reduce(self._bytes["use"][: len(self._pages)], axis=1).tolist()
        return zip([(page << 8) % (1 << 64) for page in self._pages], uses, strict=True)

    def footprint(self, use: int) -> Array:
        """The addresses that were ever so used, in order."""
        rows, offsets = np.nonzero(self._bytes["use"][: len(self._pages)] & use)
        return np.unique(np.array(self._pages, np.int64)[rows] * PAGE + offsets)


def lanes_of(cells: Array) -> Vector:
    value, undef, poison = (cells[field].copy() for field in ("value", "undef", "poison"))
    return Lanes(ArrayBits(8, value), ArrayBits(8, undef), ArrayBits(1, poison))


class Window(Segment):
    """A segment whose bytes lie in `Pages`."""

    __slots__ = ("_pages",)

    def __init__(self, pages: Pages, name: str, base: int, size: int) -> None:
        super().__init__(name, Kind.VARIABLE, base, np.broadcast_to(np.uint8(0), size))
        self._pages = pages

    def _addresses(self, index: Index) -> tuple[Array, bool]:
        if isinstance(index, slice):
            return np.arange(*index.indices(self.end - self.base)) + signed(self.base), True
        return index + signed(self.base), False

    def read(self, index: Index) -> Vector:
        return self._pages.read(*self._addresses(index))

    def write(self, index: Index, data: Vector) -> None:
        if data.value.count:
            self._pages.write(*self._addresses(index), data)


class OpenSpace(Space):
    """Each address that no added segment has lies in a wide, nameless window."""

    def __init__(self, pages: Pages) -> None:
        super().__init__()
        self.pages = pages
        self._regions: dict[int, Window] = {}

    def find(self, address: int) -> Segment | None:
        return super().find(address) or self.page(address)

    def page(self, address: int) -> Segment | None:
        # A multiple of the region's size is a buffer's address, and lies in the middle of one.
        base = (address + _REGION // 2) // _REGION * _REGION - _REGION // 2
        if base not in self._regions:
            self._regions[base] = Window(self.pages, "", base, _REGION)
        return self._regions[base]
