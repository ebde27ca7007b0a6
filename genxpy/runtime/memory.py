"""Memory: segments of bytes, each with its undef and poison, laid out in address spaces."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from enum import Enum, auto
from typing import Any, TypeAlias

import numpy as np

from genxpy.ir import GlobalValue
from genxpy.runtime.array_bits import Array, ArrayBits
from genxpy.runtime.errors import NoModel
from genxpy.runtime.values import Vector
from genxpy.semantics.casts import LOCAL_SPACE
from genxpy.semantics.lanes import Lanes

GLOBAL, LOCAL = "global", "local"
_LARGEST = 1 << 28

Index: TypeAlias = "slice | Array"


class Kind(Enum):
    BUFFER = auto()
    """The host sees it, so it cannot hold an undefined byte."""
    SHARED = auto()
    """Shared local memory."""
    VARIABLE = auto()
    PER_THREAD = auto()
    """A global that lives in registers: each thread works on a copy."""
    STACK = auto()


class Segment:
    """One allocation. `undef` and `poison` are `None` until a byte is so marked."""

    __slots__ = (
        "base",
        "data",
        "end",
        "kind",
        "name",
        "origins",
        "pending",
        "poison",
        "shape",
        "undef",
        "writable",
    )

    def __init__(self, name: str, kind: Kind, base: int, data: Array) -> None:
        self.name, self.kind, self.data = name, kind, data
        self.base, self.end = base, base + len(data)
        self.undef: Array | None = None
        self.poison: Array | None = None
        self.origins: dict[Any, Array] | None = None
        """The interpreter's masks of marked bytes, by where their marks began."""
        self.writable = True
        self.shape: tuple[int, int] | None = None
        """Rows, and bytes a row, if it is an image."""
        self.pending: Callable[[Segment], None] | None = None
        """Gives it its first contents, when they are first needed."""

    @classmethod
    def undefined(cls, name: str, kind: Kind, base: int, size: int) -> Segment:
        if size > _LARGEST:
            raise NoModel(f"{name} has {size} bytes, and at most {_LARGEST} can be modelled")
        segment = cls(name, kind, base, np.zeros(size, np.uint8))
        segment.undef = np.full(size, 255, np.uint8)
        return segment

    def ready(self) -> Segment:
        if self.pending:
            pending, self.pending = self.pending, None
            pending(self)
        return self

    def untouched(self) -> Iterator[slice]:
        """Stretches that nobody can have written yet, the host included."""
        return iter(())

    def copy(self) -> Segment:
        other = Segment(self.name, Kind.VARIABLE, self.base, self.data.copy())
        other.write(slice(None), self.read(slice(None)))
        other.writable = self.writable
        return other

    def read(self, index: Index) -> Vector:
        undef, poison = self.undef, self.poison
        return Lanes(
            ArrayBits(8, self.data[index].copy()),
            None if undef is None else ArrayBits(8, undef[index].copy()),
            None if poison is None else ArrayBits(1, poison[index].copy()),
        )

    def write(self, index: Index, data: Vector) -> None:
        self.data[index] = data.value.array
        self.undef = self._mark(self.undef, index, data.undef)
        self.poison = self._mark(self.poison, index, data.poison)

    def _mark(self, marks: Array | None, index: Index, new: ArrayBits | None) -> Array | None:
        if marks is None and new:
            marks = np.zeros(len(self.data), np.uint8)
        if marks is not None:
            marks[index] = new.array if new else 0
        return marks


class Space:
    """Segments by address."""

    def __init__(self) -> None:
        self._bases: list[int] = []
        self._segments: list[Segment] = []

    def __iter__(self) -> Iterator[Segment]:
        return iter(self._segments)

    def add(self, segment: Segment) -> Segment:
        at = bisect_right(self._bases, segment.base)
        self._bases.insert(at, segment.base)
        self._segments.insert(at, segment)
        return segment

    def remove(self, segment: Segment) -> None:
        at = self._segments.index(segment, bisect_left(self._bases, segment.base))
        del self._bases[at], self._segments[at]

    def find(self, address: int) -> Segment | None:
        at = bisect_right(self._bases, address) - 1
        return self._segments[at] if at >= 0 and address < self._segments[at].end else None

    def page(self, address: int) -> Segment | None:
        """What holds an address that no segment has, in a space where every address is valid."""
        return None

    def neighbours(self, address: int) -> list[Segment]:
        at = bisect_right(self._bases, address)
        return self._segments[max(at - 1, 0) : at + 1]


def space_of(variable: GlobalValue) -> str:
    return LOCAL if variable.address_space == LOCAL_SPACE else GLOBAL
