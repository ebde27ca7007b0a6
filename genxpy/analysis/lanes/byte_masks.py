"""Sets of a value's bytes as bit masks, and how regions move them.

Bit i stands for byte i. A lane narrower than a byte takes a whole bit, and the fields of a struct
follow each other without padding.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import TypeAlias

from genxpy.analysis.integers.intervals import Range
from genxpy.genx import Region
from genxpy.ir import ArrayType, DataLayout, FloatType, IntType, PointerType, StructType, Type

Moves: TypeAlias = tuple[tuple[int, int, int], ...]
"""Runs of bytes: where each starts in the whole, where in the part, and a mask of its length."""

_CACHE_SIZE = 1 << 14
_MOST_BYTES = 1 << 20


def extent(type: Type, layout: DataLayout) -> int:
    """The bits in a mask for this type; 0 for a type that is not followed."""
    scalar = type.scalar
    if isinstance(scalar, (IntType, FloatType)):
        size = type.lanes * -(-scalar.bits // 8)
    elif isinstance(scalar, PointerType):
        size = type.lanes * -(-layout.bits(scalar) // 8)
    elif isinstance(scalar, StructType) and len(scalar.fields) <= 64:
        size = sum([extent(field, layout) for field in scalar.fields if _is_flat(field)])
        size *= all(map(_is_flat, scalar.fields))
    else:
        size = 0
    return size if size <= _MOST_BYTES else 0


def _is_flat(type: Type) -> bool:
    return not isinstance(type, (StructType, ArrayType))


def ones(count: int) -> int:
    return (1 << count) - 1


def bytes_of(lanes: Iterable[int], size: int) -> int:
    """The bytes of these lanes."""
    mask, lane_mask = 0, ones(size)
    for lane in lanes:
        mask |= lane_mask << lane * size
    return mask


def lanes_touching(mask: int, size: int) -> tuple[int, ...]:
    """The lanes that have a byte in `mask`."""
    bits = bin(mask)[:1:-1]
    return tuple([at // size for at in range(0, len(bits), size) if "1" in bits[at : at + size]])


@lru_cache(maxsize=_CACHE_SIZE)
def whole_lanes(mask: int, size: int, new_size: int) -> int:
    """The lanes that are wholly in `mask`, as bytes of lanes of another size."""
    bits, full = bin(mask)[:1:-1], "1" * size
    lanes = [at // size for at in range(0, len(bits), size) if bits[at : at + size] == full]
    return bytes_of(lanes, new_size)


def moves_of(indices: Sequence[int | None], size: int, count: int) -> Moves:
    """Position i of a part is lane `indices[i]` of a whole with `count` lanes."""
    runs: list[list[int]] = []
    for position, lane in enumerate(indices):
        if lane is None or not 0 <= lane < count:
            continue
        if runs and runs[-1][0] + runs[-1][2] == lane and runs[-1][1] + runs[-1][2] == position:
            runs[-1][2] += 1
        else:
            runs.append([lane, position, 1])
    return tuple([(lane * size, at * size, ones(length * size)) for lane, at, length in runs])


@lru_cache(maxsize=_CACHE_SIZE)
def region_moves(region: Region, count: int) -> Moves:
    return moves_of(region.indices or (), region.element_bytes, count)


def gather(mask: int, moves: Moves) -> int:
    part = 0
    for start, position, run in moves:
        part |= (mask >> start & run) << position
    return part


def scatter(mask: int, part: int, moves: Moves) -> int:
    for start, position, run in moves:
        mask = mask & ~(run << start) | (part >> position & run) << start
    return mask


@lru_cache(maxsize=_CACHE_SIZE)
def reach(region: Region, offsets: Range, count: int) -> int:
    """The bytes that a region may touch at any of these offsets, in a whole of `count` lanes."""
    size, pattern = region.element_bytes, region.pattern
    lowest, highest = min(pattern), max(pattern)
    if highest - lowest >= count:
        return ones(count * size)
    shape, found = bytes_of([lane - lowest for lane in pattern], size), 0
    if inside := offsets.within(-highest * size, (count - lowest) * size):
        starts = {offset // size for offset in range(inside.low, inside.high + 1, inside.step or 1)}
        for start in starts:
            shift = (start + lowest) * size
            found |= shape << shift if shift >= 0 else shape >> -shift
    return found & ones(count * size)
