"""Patterns on writes: on their masks, and on those at a constant offset."""

from __future__ import annotations

from typing import NamedTuple

from genxpy.analysis import Footprint, footprint
from genxpy.framework.rewrite.driver import Rewriter, pattern
from genxpy.ir import (
    I1,
    TRUE,
    Cast,
    Constant,
    RdRegion,
    Value,
    VectorType,
    WrRegion,
    as_int,
    constant,
)
from genxpy.passes.collapse_regions.lifetimes import SMALL_BYTES, is_dissolving
from genxpy.passes.collapse_regions.origins import LaneNumbers, Origins, Place, compose, refine
from genxpy.passes.collapse_regions.reshaping import rewritten
from genxpy.passes.region_shapes import all_lanes, read_lanes, region_for

_MOVES = (RdRegion, WrRegion, Cast)
_MOST_NESTED = 256


class _Piece(NamedTuple):
    """A write that is yet to be made."""

    new: Value
    lanes: LaneNumbers
    mask: Value | None


def _is_plain(known: Footprint) -> bool:
    """Whether a write sets each of its lanes, once."""
    return known.positions is not None and len(known.positions) == len(known.lanes)


@pattern(WrRegion)
def constant_mask(op: WrRegion, rewrite: Rewriter) -> Value | None:
    """write(x, y, a, false) -> x, and a mask of all true becomes `i1 true`."""
    mask = op.operands[7]
    if mask is TRUE or not isinstance(mask, Constant) or not (footprint(op) or op.is_well_formed):
        return None
    if mask.is_zero:
        return op.old
    return rewritten(op, op.old, op.new, None, TRUE, rewrite) if as_int(mask) else None


@pattern(WrRegion)
def whole_write(op: WrRegion, rewrite: Rewriter) -> Value | None:
    """write(x, y, a) -> y, or a read of y, when `a` sets every lane."""
    count, new = op.type.lanes, op.operands[1]
    known = footprint(op) if new.type.lanes >= count else None
    if known is None or known.positions is None or len(known.positions) < count:
        return None
    inverse = tuple([known.positions[lane] for lane in range(count)])
    return read_lanes(rewrite, new, inverse, known.element_bytes, op.type)


@pattern(WrRegion)
def write_back(op: WrRegion, rewrite: Rewriter) -> Value | None:
    """write(x, y, a) -> x, when y holds what x has at `a`."""
    old, new = op.operands[:2]
    if type(new) not in _MOVES and new.use_count == 1:
        return None
    known = footprint(op)
    if known is None:
        return None
    lanes, size, origins = known.lanes, known.element_bytes, Origins.of(rewrite)
    positions = all_lanes(len(lanes))
    if known.positions is not None and not _is_plain(known):
        lanes, positions = tuple(known.positions), tuple(known.positions.values())
    same = not lanes or origins.holds(Place(old, lanes, size), Place(new, positions, size))
    return old if same else None


@pattern(WrRegion)
def overwritten_write(op: WrRegion, rewrite: Rewriter) -> Value | None:
    """write(write(x, y, a), z, b) -> write(x, z, b), when `b` covers `a`."""
    earlier = op.operands[0]
    if type(earlier) is not WrRegion or earlier.use_count > 1:
        return None
    first, second = footprint(earlier), footprint(op)
    if not (first and second and second.positions) or first.touched & ~second.touched:
        return None
    if earlier.is_pinned or not rewrite.can_use(earlier.old):
        return None
    op.set_operand(0, earlier.old)
    return op


@pattern(WrRegion)
def nested_write(op: WrRegion, rewrite: Rewriter) -> Value | None:
    """write(x, write(read(x, a), y, b), a) -> write(x, y, a∘b), for any number of inner writes.

    The innermost value need not be a read of x: it only has to agree with x where it shows through.
    """
    old, part = op.operands[:2]
    if type(part) is Cast and part.opcode == "bitcast" and part.use_count == 1:
        part = part.operands[0]
    if type(part) is not WrRegion:
        return None
    outer, inner = footprint(op), footprint(part)
    # Under a constant mask, it is known which lanes land. Under any other, it is not.
    if not (outer and inner and outer.positions):
        return None
    origins, size = Origins.of(rewrite), outer.element_bytes
    if is_dissolving(op, origins):
        return None
    unit = min(size, inner.element_bytes)
    if size % unit or inner.element_bytes % unit:
        return None
    lanes, parts = refine(outer.lanes, size // unit), inner.element_bytes // unit
    landing = set(refine(tuple(outer.positions.values()), size // unit))
    showing = set(landing)
    chain: list[_Piece] = []
    while type(part) is WrRegion and len(chain) < _MOST_NESTED:
        inner = footprint(part)
        if not inner or part.use_count > 1 or part.block is not op.block or part.is_pinned:
            return None
        inside = refine(inner.lanes, parts)
        target = compose(lanes, inside)
        if not region_for(target, unit):
            return None
        mask = part.mask if part.is_masked else None
        if inner.positions is not None:
            last = set(refine(tuple(inner.positions.values()), parts))
            on = [at in last and lane in landing for at, lane in enumerate(inside)]
            mask = None if all(on) else constant(VectorType(I1, len(on)), on)
            showing.difference_update(refine(tuple(inner.positions), parts))
        elif parts > 1 or not landing.issuperset(inside):
            return None
        chain.append(_Piece(part.new, target, mask))
        part, rest = part.old, tuple(sorted(showing))
        if not rest or origins.holds(
            Place(old, compose(lanes, rest), unit), Place(part, rest, unit)
        ):
            return _flatten(op, chain[::-1], unit, rewrite)
    return None


def _flatten(op: WrRegion, chain: list[_Piece], unit: int, rewrite: Rewriter) -> Value:
    # The narrower of the two element types: a cast to a wider one would spread poison.
    size, whole = op.region.element_bytes, op.old
    element = chain[0].new.type.scalar if unit < size else op.type.scalar
    if element is not op.type.scalar:
        whole = rewrite.bitcast(whole, VectorType(element, op.type.lanes * size // unit))
    for piece in chain:
        new, lanes, mask = piece
        region = region_for(lanes, unit)
        assert region is not None
        if new.type.scalar is not element:
            new = rewrite.bitcast(new, VectorType(element, len(lanes)))
        if piece is chain[-1] and whole.type is op.type:
            return rewritten(op, whole, new, region, mask or TRUE, rewrite)
        whole = rewrite.wr_region(whole, new, region, mask)
    return rewrite.bitcast(whole, op.type)


@pattern(WrRegion)
def copy_in_pieces(op: WrRegion, rewrite: Rewriter) -> Value | None:
    """write(write(x, read(y, a), p), read(y, b), q) -> write(x, read(y, a+b), p+q), in one row."""
    earlier, second = op.operands[:2]
    if type(earlier) is not WrRegion or type(second) is not RdRegion:
        return None
    first = earlier.operands[1]
    if type(first) is not RdRegion or first.operands[0] is not second.operands[0]:
        return None
    moves = (earlier, first, second)
    if any(move.use_count > 1 or move.block is not op.block or move.is_pinned for move in moves):
        return None
    p, q, a, b = footprint(earlier), footprint(op), footprint(first), footprint(second)
    if not (p and q and a and b and _is_plain(p) and _is_plain(q)) or p.touched & q.touched:
        return None
    if q.lanes[0] < p.lanes[0]:
        p, q, a, b = q, p, b, a
    size = p.element_bytes
    written, read = region_for(p.lanes + q.lanes, size), region_for(a.lanes + b.lanes, size)
    if not (written and read and written.rows == read.rows == 1):
        return None
    if max(written.stride, read.stride) > 4:
        return None
    return rewrite.wr_region(earlier.old, rewrite.rd_region(first.source, read), written)


@pattern(WrRegion)
def copy_within(op: WrRegion, rewrite: Rewriter) -> Value | None:
    """write(x, read(x, a), b) -> read(x, c), when the lanes that x then has are a region of it."""
    old, new = op.operands[:2]
    if type(new) is not RdRegion or new.operands[0] is not old or new.use_count > 1:
        return None
    # The read copies every lane where the write kept some in place, so they must be few.
    if 2 * new.type.lanes < op.type.lanes or new.is_pinned:
        return None
    written, read = footprint(op), footprint(new)
    if (
        not (written and read and written.positions)
        or op.type.lanes * written.element_bytes > SMALL_BYTES
    ):
        return None
    places = written.positions
    lanes = [read.lanes[places[n]] if n in places else n for n in range(op.type.lanes)]
    return read_lanes(rewrite, old, tuple(lanes), written.element_bytes, op.type)


@pattern(WrRegion)
def undone_write(op: WrRegion, rewrite: Rewriter) -> Value | None:
    """write(write(x, y, a), z, b) -> write(x, y, a, not in b), when z holds what x has at `b`."""
    earlier, new = op.operands[:2]
    if type(earlier) is not WrRegion or type(new) is not RdRegion or earlier.use_count > 1:
        return None
    first, second = footprint(earlier), footprint(op)
    if not (first and second and _is_plain(first) and _is_plain(second)):
        return None
    if not first.touched & second.touched or earlier.is_pinned or not rewrite.can_use(earlier.old):
        return None
    size = second.element_bytes
    held = Place(new, all_lanes(len(second.lanes)), size)
    if not Origins.of(rewrite).holds(Place(earlier.old, second.lanes, size), held):
        return None
    kept = [not second.touched >> lane & 1 for lane in first.lanes]
    if not any(kept) or not rewrite.can_use(earlier.new):
        return None
    mask = constant(VectorType(I1, len(kept)), kept)
    return rewrite.wr_region(earlier.old, earlier.new, earlier.region, mask)


PATTERNS = (
    *(constant_mask, whole_write, write_back, overwritten_write, nested_write),
    *(copy_in_pieces, copy_within, undone_write),
)
