"""The lanes that a region call with a known offset touches, as shared tuples and bit masks."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from genxpy.ir import (
    Constant,
    ConstantInt,
    PointerType,
    RegionCall,
    Type,
    Value,
    VectorType,
    WrRegion,
)

Lanes: TypeAlias = tuple[int, ...]


class Footprint(NamedTuple):
    """In a bit mask, bit i stands for lane i of the whole vector."""

    lanes: Lanes
    """For each position of the part, its lane in the whole."""
    element_bytes: int
    touched: int
    """The lanes that are read, or may be written."""
    positions: dict[int, int] | None
    """For each lane that a write sets, the position that sets it last.

    `None` for a read, and under a variable mask.
    """


_CACHE_SIZE = 1 << 14
_known: dict[tuple[object, ...], Footprint] = {}


def footprint(op: RegionCall) -> Footprint | None:
    """`None` unless it is well formed, and its lanes are known, aligned and inside the vector."""
    operands = op.operands
    key: tuple[object, ...]
    if len(operands) == 7:
        old, vstride, width, stride, offset, _, _ = operands
        key = (op.type, old.type, vstride, width, stride, offset)
    else:
        old, new, vstride, width, stride, offset, _, mask, _ = operands
        key = (op.type, old.type, vstride, width, stride, offset, new.type, mask)
    if not isinstance(offset, Constant):
        return None
    if found := _known.get(key):
        return found
    region, whole = op.region, op.whole_type
    lanes = region.indices
    if lanes is None or not (op.is_well_formed and region.is_aligned and region.fits(whole.lanes)):
        return None
    if is_scalable(whole) or is_scalable(op.part_type):
        return None
    enabled = enabled_positions(op.mask, len(lanes)) if isinstance(op, WrRegion) else None
    if enabled is None:
        found = Footprint(lanes, region.element_bytes, lane_mask(lanes), None)
    else:
        positions = {lanes[position]: position for position in enabled}
        found = Footprint(lanes, region.element_bytes, bit_mask(positions), positions)
    # The cache outlives modules, so it holds no instruction, and no size that a layout decides.
    if (enabled is not None or len(operands) == 7) and not isinstance(whole.scalar, PointerType):
        if len(_known) >= _CACHE_SIZE:
            _known.clear()
        _known[key] = found
    return found


def enabled_positions(mask: Value, count: int) -> list[int] | None:
    """Which of `count` positions a mask switches on, if it is known. One bit serves them all."""
    bits = mask.lanes if isinstance(mask, Constant) else None
    if bits is None or not all(type(bit) is ConstantInt for bit in bits):
        return None
    if len(bits) == 1:
        return [] if bits[0].is_zero else list(range(count))
    return [position for position, bit in enumerate(bits) if not bit.is_zero]


def is_scalable(type: Type) -> bool:
    return isinstance(type, VectorType) and type.scalable


def bit_mask(lanes: Iterable[int]) -> int:
    mask = 0
    for lane in lanes:
        mask |= 1 << lane
    return mask


@lru_cache(maxsize=_CACHE_SIZE)
def lane_mask(lanes: Lanes) -> int:
    return bit_mask(lanes)


def lanes_of(mask: int) -> Lanes:
    """The set bits, from the lowest."""
    return tuple([lane for lane, bit in enumerate(bin(mask)[:1:-1]) if bit == "1"])
