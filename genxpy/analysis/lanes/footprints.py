"""The lane map of a region call with a known offset, in the form that patterns compare."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from genxpy.analysis.lanes.lane_map import LaneMap
from genxpy.analysis.lanes.masks import lane_mask
from genxpy.analysis.lanes.moves import flags_of, region_map
from genxpy.ir import RegionCall, Value


class Footprint(NamedTuple):
    """In a bit mask, bit i stands for lane i of the whole vector."""

    lanes: tuple[int, ...]
    """For each position of the part, its lane in the whole."""
    element_bytes: int
    touched: int
    """The lanes that are read, or may be written."""
    positions: dict[int, int] | None
    """For each lane that a write sets, the position that sets it last.

    `None` for a read, and under a variable mask.
    """


def footprint(op: RegionCall) -> Footprint | None:
    """`None` unless it is well formed, and its lanes are known, aligned and inside the vector."""
    return _footprint(region_map(op))


@lru_cache(maxsize=1 << 14)
def _footprint(moves: LaneMap | None) -> Footprint | None:
    if moves is None or moves.strays or not moves.region or not (lanes := moves.region.indices):
        return None
    if len(moves.sources) == 1 or moves.mask is not None:
        return Footprint(lanes, moves.region.element_bytes, lane_mask(lanes), None)
    positions = {lane: position for lane, _, position in moves.lanes(1)}
    return Footprint(lanes, moves.region.element_bytes, lane_mask(tuple(positions)), positions)


def enabled_positions(mask: Value, count: int) -> list[int] | None:
    """Which of `count` positions a mask switches on, if it is known. One bit serves them all."""
    flags = flags_of(mask)
    each = flags * count if len(flags) == 1 else flags
    return None if None in flags else [position for position, on in enumerate(each) if on]
