"""The lanes that a region call with a known offset touches, in the form that patterns compare."""

from __future__ import annotations

from typing import NamedTuple

from genxpy.analysis.lanes.masks import lane_mask
from genxpy.analysis.lanes.moves import cached_by_shape, flags_of, is_mappable, last_writers, strays
from genxpy.ir import RegionCall, Value, WrRegion


class Footprint(NamedTuple):
    """The lanes of a vector that a region touches; `element_bytes` is the size of one.

    In a bit mask, bit i stands for lane i of the whole vector.
    """

    lanes: tuple[int, ...]
    """For each position of the part, its lane in the whole."""
    element_bytes: int
    touched: int
    """The lanes that are read, or may be written."""
    positions: dict[int, int] | None
    """For each lane that a write sets, the position that sets it last.

    `None` for a read, and under a variable mask.
    """


@cached_by_shape
def footprint(op: RegionCall) -> Footprint | None:
    """`None` unless it is well formed, and its lanes are known, aligned and inside the vector."""
    region, whole = op.region, op.whole_type
    if not (op.is_well_formed and is_mappable(whole) and is_mappable(op.part_type)):
        return None
    if (lanes := region.indices) is None or strays(lanes, whole.lanes, region):
        return None
    if not isinstance(op, WrRegion) or None in (flags := flags_of(op.mask)):
        return Footprint(lanes, region.element_bytes, lane_mask(lanes), None)
    positions = last_writers(lanes, flags)
    return Footprint(lanes, region.element_bytes, lane_mask(tuple(positions)), positions)


def enabled_positions(mask: Value, count: int) -> list[int] | None:
    """Which of `count` positions a mask switches on, if it is known. One bit serves them all."""
    flags = flags_of(mask)
    each = flags * count if len(flags) == 1 else flags
    return None if None in flags else [position for position, on in enumerate(each) if on]
