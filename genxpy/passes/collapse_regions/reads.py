"""Patterns on reads at a constant offset."""

from __future__ import annotations

from genxpy.analysis import footprint
from genxpy.framework.rewrite.driver import Rewriter, pattern
from genxpy.ir import (
    I32,
    Cast,
    Constant,
    ExtractElement,
    RdRegion,
    Type,
    Value,
    VectorType,
    WrRegion,
)
from genxpy.passes.collapse_regions.lifetimes import within_reach
from genxpy.passes.collapse_regions.origins import Origins, Place
from genxpy.passes.collapse_regions.reshaping import reread
from genxpy.passes.region_shapes import all_lanes, element_bytes, read_lanes, region_for

_MOVES = (RdRegion, WrRegion, Cast)
_HEADER = VectorType(I32, 16)


@pattern(RdRegion)
def read_from_origin(op: RdRegion, rewrite: Rewriter) -> Value | None:
    """read(x, a) -> the earliest value that holds these lanes, or a read of it."""
    known, source = footprint(op), op.operands[0]
    if known is None:
        return None
    lanes, size = known.lanes, known.element_bytes
    if isinstance(source, Constant) and source.lanes:
        return read_lanes(rewrite, source, lanes, size, op.type)
    if len(lanes) == source.type.lanes and lanes == all_lanes(len(lanes)):
        return rewrite.bitcast(source, op.type)
    if type(source) not in _MOVES or _counts_in_place(op):
        return None
    origins = Origins.of(rewrite)
    trail = origins.trail(Place(source, lanes, size))
    if len(trail) == 1:
        return None
    whole, readable = within_reach(trail, origins)
    for place in reversed(whole):
        own = element_bytes(place.value.type, origins.module) or place.unit
        count = place.value.type.lanes
        fills = len(lanes) * size == count * own and place.in_units(own) == all_lanes(count)
        if fills and rewrite.can_use(place.value):
            return rewrite.bitcast(place.value, op.type)
    # Passing a bitcast is no gain in itself.
    start = next((i for i, place in enumerate(trail) if type(place.value) is not Cast), len(trail))
    places = [p for p in readable[:start:-1] if rewrite.can_use(p.value)]
    for index, place in enumerate(places):
        if _is_cast_by(place, places[index + 1 :], op.type):
            continue
        if found := _read(op, place, size, rewrite):
            return found
    return None


def _counts_in_place(op: RdRegion) -> bool:
    """Whether it reads a field of a message's header for scalar arithmetic.

    The hardware reads and updates the field where it is. A copy outside would have to be moved in.
    """
    is_field = op.type.lanes == 1 and op.source.type is _HEADER
    return is_field and any(type(user) is ExtractElement for user in op.users)


def _is_cast_by(place: Place, later: list[Place], type: Type) -> bool:
    """Whether the bitcast that a read of `place` would need is already on the trail."""
    cast = later[0].value if later else None
    needs = place.value.type.scalar is not type.scalar
    return needs and isinstance(cast, Cast) and cast.type.scalar is type.scalar


def _read(op: RdRegion, place: Place, size: int, rewrite: Rewriter) -> Value | None:
    """The bytes of `place` in the type of `op`, whose elements have `size` bytes."""
    value, lanes, type = place.value, place.in_units(size), op.type
    if value.type.scalar is type.scalar:
        if lanes and isinstance(value, Constant):
            return read_lanes(rewrite, value, lanes, size, type)
        region = region_for(lanes, size) if lanes and isinstance(value.type, VectorType) else None
        return reread(op, value, region, rewrite) if region else None
    own = element_bytes(value.type, rewrite.module) or place.unit
    total = own * value.type.lanes
    # The bitcast goes first where it can: one between a read and its user costs a move.
    if lanes and not total % size and region_for(lanes, size):
        whole = rewrite.bitcast(value, VectorType(type.scalar, total // size))
        return read_lanes(rewrite, whole, lanes, size, type)
    if lanes := place.in_units(own):
        part = read_lanes(rewrite, value, lanes, own, VectorType(value.type.scalar, len(lanes)))
        return part and rewrite.bitcast(part, type)
    return None


@pattern(RdRegion)
def repeated_read(op: RdRegion, rewrite: Rewriter) -> Value | None:
    """A read of the same lanes as an earlier one in its block, however it spells them."""
    source = op.operands[0]
    known = footprint(op) if source.use_count > 1 else None
    if known is None or op.detail.result_attributes:  # a promise may make poison of its lanes
        return None
    seen, key = Origins.of(rewrite).reads, (source, known.lanes, op.type, op.block)
    first = seen.setdefault(key, op)
    if first is op:
        return None
    if not first.is_erased and first.comes_before(op):
        return first
    seen[key] = op
    return None


PATTERNS = (read_from_origin, repeated_read)
