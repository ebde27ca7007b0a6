"""`Region`: which lanes of a vector a read or a write touches."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from genxpy.diagnostics import GenxpyError
from genxpy.genx.grammar import parse_notation

_POWERS = (1, 2, 4, 8, 16, 32)


@dataclass(frozen=True, slots=True)
class Region:
    """`count` lanes in rows: lane i is `start + i // width * vstride + i % width * stride`.

    Strides count elements and offsets bytes; all are signed. `byte_offset` is `None` when the
    offset is variable, or when each row has its own. Constant ones are then in `row_offsets`. A row
    has `width` lanes, `stride` elements apart. There are `rows` rows, `vstride` elements apart.
    `element_bytes` is an element's size. `repeats_lanes` says whether two lanes name one element.
    """

    vstride: int
    width: int
    stride: int
    count: int
    byte_offset: int | None = 0
    element_bytes: int = 4
    row_offsets: tuple[int, ...] | None = None
    _indices: tuple[int, ...] | None = field(default=None, init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        if self.width < 1 or self.count < 1 or self.element_bytes < 1:
            raise GenxpyError(
                f"a region's width, count and element size must be positive: {self!r}"
            )

    @classmethod
    def parse(
        cls, text: str, count: int, byte_offset: int | None = 0, element_bytes: int = 4
    ) -> Region:
        """Read the hardware's notation: `<vstride;width,stride>`, or `<stride>`."""
        numbers = parse_notation(text)
        vstride, width, stride = numbers if len(numbers) == 3 else (0, count, numbers[0])
        if width < 1 or count % width:
            raise GenxpyError(f"the width of '{text}' does not divide its {count} lanes")
        return cls(vstride, width, stride, count, byte_offset, element_bytes)

    @classmethod
    def from_indices(cls, indices: Sequence[Any], element_bytes: int = 4) -> Region | None:
        """The region with the widest rows that touches these lanes in this order, if any does."""
        if not len(indices) or None in indices:  # as in a shuffle's mask
            return None
        count, start = len(indices), indices[0]
        stride = indices[1] - start if count > 1 else 1
        width = 1
        while width < count and indices[width] == start + width * stride:
            width += 1
        if count % width:
            return None
        vstride = indices[width] - start if width < count else 0
        for i in range(width, count):
            if indices[i] != indices[i - width] + vstride:
                return None
        return cls(vstride, width, stride, count, start * element_bytes, element_bytes)

    def __str__(self) -> str:
        return f"<{self.vstride};{self.width},{self.stride}>"

    def at(self, byte_offset: int | None) -> Region:
        """The same shape at another offset."""
        return Region(
            self.vstride, self.width, self.stride, self.count, byte_offset, self.element_bytes
        )

    @property
    def rows(self) -> int:
        return -(-self.count // self.width)

    @property
    def pattern(self) -> tuple[int, ...]:
        """The lanes that the shape touches at offset 0."""
        return self._lanes([row * self.vstride for row in range(self.rows)])

    @property
    def indices(self) -> tuple[int, ...] | None:
        """The lanes touched, in order; `None` if the offset is variable.

        A misaligned offset rounds down, as in IGC. Lanes may lie outside the vector.
        """
        if self._indices is None:
            if self.byte_offset is not None:
                first = self.byte_offset // self.element_bytes
                starts = [first + row * self.vstride for row in range(self.rows)]
            elif self.row_offsets is not None:
                starts = [offset // self.element_bytes for offset in self.row_offsets]
            else:
                return None
            object.__setattr__(self, "_indices", self._lanes(starts))
        return self._indices

    def _lanes(self, starts: list[int]) -> tuple[int, ...]:
        width, stride = min(self.width, self.count), self.stride
        if len(starts) == 1 and stride:
            return tuple(range(starts[0], starts[0] + width * stride, stride))
        steps = [column * stride for column in range(width)]
        return tuple([start + step for start in starts for step in steps][: self.count])

    @property
    def is_identity(self) -> bool:
        """Whether it touches lanes 0, 1, 2, ... in order."""
        return self.indices == tuple(range(self.count))

    @property
    def is_aligned(self) -> bool:
        """Whether every constant offset is a multiple of the element's size."""
        offsets = self.row_offsets or (self.byte_offset or 0,)
        return not any(offset % self.element_bytes for offset in offsets)

    @property
    def repeats_lanes(self) -> bool:
        return len(set(self.indices or self.pattern)) < self.count

    def fits(self, lanes: int) -> bool:
        """Whether every lane is known to lie inside a vector of `lanes` elements."""
        indices = self.indices
        return indices is not None and min(indices) >= 0 and max(indices) < lanes

    def compose(self, inner: Region) -> Region | None:
        """The one region that reads what `inner` reads of what this reads, if there is one."""
        mine, theirs = self.indices, inner.indices
        if mine is None or theirs is None or not inner.fits(self.count):
            return None
        if inner.element_bytes != self.element_bytes:
            return None
        return Region.from_indices([mine[lane] for lane in theirs], self.element_bytes)

    def is_one_move(self, grf_bytes: int, *, write: bool = False) -> bool:
        """Whether one hardware move can touch these lanes. A variable offset counts as 0."""
        return self._is_move(self.indices or self.pattern, grf_bytes, write)

    def moves(self, grf_bytes: int, *, write: bool = False) -> list[tuple[int, Region]]:
        """A split into hardware moves: for each, its first position here, and its region.

        With a variable offset, the pieces' offsets are relative to it.
        """
        lanes, pieces, done = self.indices or self.pattern, [], 0
        while done < self.count:
            size = next(
                size
                for size in reversed(_POWERS)
                if done + size <= self.count
                and self._is_move(lanes[done : done + size], grf_bytes, write)
            )
            piece = Region.from_indices(lanes[done : done + size], self.element_bytes)
            assert piece is not None
            pieces.append((done, piece))
            done += size
        return pieces

    def _is_move(self, lanes: Sequence[int], grf_bytes: int, write: bool) -> bool:
        if len(lanes) == 1:
            return True
        shape = Region.from_indices(lanes, self.element_bytes)
        if shape is None or shape.count not in _POWERS:
            return False
        first = min(lanes) * self.element_bytes // grf_bytes
        last = ((max(lanes) + 1) * self.element_bytes - 1) // grf_bytes
        if last - first > 1 or (write and shape.stride == 0):
            return False
        if shape.rows == 1:
            # A read can spell one row as rows of one lane, which the vstride then spaces.
            return shape.stride in ((1, 2, 4) if write else (0, *_POWERS))
        return shape.stride in (0, 1, 2, 4) and shape.vstride in (0, *_POWERS)
