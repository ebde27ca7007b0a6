"""Patterns on regions whose offset is variable, or only looks so.

A lane outside its vector is undefined when read, and lost when written. A rewrite may define such a
lane, but it must not turn a lost write into one that lands, nor move a region's start outside.
"""

from __future__ import annotations

from genxpy.analysis import footprint
from genxpy.framework.rewrite.driver import Rewriter, pattern
from genxpy.genx import Region
from genxpy.ir import (
    I16,
    Constant,
    ConstantInt,
    RdRegion,
    RegionCall,
    Value,
    VectorType,
    WrRegion,
)
from genxpy.passes.collapse_regions.arithmetic import fold_tree, linear, wrapped
from genxpy.passes.collapse_regions.lifetimes import SMALL_BYTES
from genxpy.passes.collapse_regions.origins import LaneNumbers, Origins, compose
from genxpy.passes.region_shapes import OFFSET_LIMIT, all_lanes, read_lanes, region_for

_MOST_SKIPS = 16


def _is_variable(op: RegionCall) -> bool:
    """Whether it has one variable offset, and is tame enough to reason about."""
    offset = op.offset_operand
    if offset.type is not I16 or isinstance(offset, Constant) or not op.is_well_formed:
        return False
    region = op.region
    small = op.whole_type.lanes * region.element_bytes <= OFFSET_LIMIT // 2
    return small and region.stride >= 0 and region.vstride >= 0 and not op.is_pinned


def _move_together(first: RegionCall, second: RegionCall) -> bool:
    """Whether their offsets differ by a constant."""
    return linear(first.offset_operand)[:2] == linear(second.offset_operand)[:2]


def _relative(op: RegionCall, to: RegionCall) -> LaneNumbers | None:
    """The lanes of one variable region, counted from the start of another."""
    mine, theirs = linear(op.offset_operand), linear(to.offset_operand)
    shift, left = divmod(wrapped(mine.constant - theirs.constant), op.region.element_bytes)
    if mine[:2] != theirs[:2] or left:
        return None
    return tuple([lane + shift for lane in op.region.pattern])


def _shifted(op: RegionCall, lanes: int, rewrite: Rewriter) -> Value:
    """The offset of `op`, so many lanes on."""
    offset = op.offset_operand
    return rewrite.add(offset, lanes * op.region.element_bytes) if lanes else offset


def _kept_promise(outer: RegionCall, inner: LaneNumbers, both: Region) -> int:
    """The parent width of `outer` still holds if each new row lies within one of its rows."""
    width = outer.region.width
    rows = [inner[at : at + both.width] for at in range(0, len(inner), both.width)]
    return outer.parent_width if all(min(r) // width == max(r) // width for r in rows) else 0


def _window(op: RegionCall) -> int | None:
    """The first lane of a constant region, if its lanes are consecutive."""
    known = footprint(op)
    if known is None or known.lanes != tuple(range(known.lanes[0], known.lanes[-1] + 1)):
        return None
    small = op.whole_type.lanes * known.element_bytes <= OFFSET_LIMIT // 2
    return known.lanes[0] if small and not op.is_pinned else None


def _inside(origins: Origins) -> set[Value]:
    """The nested variable writes whose every lane is known to lie inside its vector."""
    from genxpy.analysis import ranges

    found: set[Value] = set()
    known = ranges(origins.function)
    for outer in origins.function.instructions:
        if type(outer) is WrRegion and type(outer.new) is WrRegion:
            for op in filter(_is_variable, (outer, outer.new)):
                offsets, region = known.of(op.offset_operand, op.block), op.region
                room = (op.type.lanes - max(region.pattern)) * region.element_bytes
                if offsets and offsets.low >= 0 and offsets.high < room:
                    found.add(op)
    return found


def _fixed(origins: Origins) -> set[Value]:
    from genxpy.analysis.cost.loops import unrolling

    return unrolling(origins.function).fixed


@pattern(RegionCall)
def constant_offset(op: RdRegion | WrRegion, rewrite: Rewriter) -> Value | None:
    """An offset that is arithmetic on constants, or a constant for each row, becomes one number."""
    index = 4 if type(op) is RdRegion else 5
    offset = op.operands[index]
    if type(offset) is ConstantInt:
        return None
    if offset.type is I16:
        base, _, constant = linear(offset)
        if base is not None:
            return op if fold_tree(base) else None
        op.set_operand(index, ConstantInt(I16, constant))
        return op
    if fold_tree(offset):
        return op
    known = footprint(op) if isinstance(offset.type, VectorType) else None
    region = known and region_for(known.lanes, known.element_bytes)
    if not region:
        return None
    if isinstance(op, RdRegion):
        return rewrite.rd_region(op.source, region, type=op.type)
    return rewrite.wr_region(op.old, op.new, region, op.mask)


@pattern(RdRegion)
def variable_read_of_read(op: RdRegion, rewrite: Rewriter) -> Value | None:
    """read(read(x, a), b) -> read(x, a∘b), when an offset is variable."""
    outer = op.operands[0]
    if type(outer) is not RdRegion or not rewrite.can_use(outer.source):
        return None
    if type(outer.offset_operand) is ConstantInt:
        start = _window(outer) if type(op.offset_operand) is not ConstantInt else None
        if start is None or not _is_variable(op):
            return None
        promised = op.parent_width
        parent = promised if promised > 0 and start % promised == 0 else 0
        region, offset = op.region, _shifted(op, start, rewrite)
    elif outer.use_count > 1 or not _is_variable(outer):
        return None  # the first read would stay, and a second variable one costs more than this
    elif _is_variable(op):
        # Each offset rounds down on its own, so their sum may have only one that is misaligned.
        starts, size = (outer.offset_operand, op.offset_operand), op.region.element_bytes
        aligned = any(linear(start).is_multiple_of(size) for start in starts)
        if not aligned or outer.region.pattern != all_lanes(outer.region.count):
            return None
        if len({start in Origins.of(rewrite).survey(_fixed) for start in starts}) > 1:
            return None  # one read needs no address once its loop is unrolled, and their sum would
        region, offset, parent = op.region, rewrite.add(*starts), 0
    else:
        inner = footprint(op)
        lanes = inner and compose(outer.region.pattern, inner.lanes)
        both = lanes and inner and region_for(lanes, inner.element_bytes)
        if not (inner and lanes and both):
            return None
        parent = _kept_promise(outer, inner.lanes, both)
        region, offset = both, _shifted(outer, lanes[0], rewrite)
    return rewrite.rd_region(outer.source, region, type=op.type, offset=offset, parent_width=parent)


@pattern(RdRegion)
def variable_read_of_write(op: RdRegion, rewrite: Rewriter) -> Value | None:
    """read(write(x, y, a), b) -> read(y) or read(x), when the offsets differ by a constant."""
    value = op.operands[0]
    if type(op.operands[4]) is ConstantInt or type(value) is not WrRegion:
        return None
    if not _move_together(op, value) or not _is_variable(op):
        return None
    size = op.region.element_bytes
    small = value.type.lanes * size <= SMALL_BYTES
    for _ in range(_MOST_SKIPS):
        if type(value) is not WrRegion or not _is_variable(value):
            break
        lanes = _relative(op, value)
        if lanes is None:
            break
        positions = {lane: position for position, lane in enumerate(value.region.pattern)}
        inside = [positions[lane] for lane in lanes if lane in positions]
        is_whole = len(inside) == len(lanes) and not value.is_masked
        if is_whole and rewrite.can_use(value.new) and not _is_better_in_place(value, rewrite):
            found = read_lanes(rewrite, value.new, tuple(inside), size, op.type)
            if found:
                return found
        if inside or not (small or value.use_count == 1):
            break
        value = value.old
    else:
        return None  # to go part of the way would take a round for each part
    if value is op.source or not rewrite.can_use(value):
        return None
    op.set_operand(0, value)
    return op


def _is_better_in_place(write: WrRegion, rewrite: Rewriter) -> bool:
    """Once its loop is unrolled, its part is read back for nothing, where a copy takes moves."""
    if write.use_count == 1 or isinstance(write.new, Constant) or write.region.count == 1:
        return False
    return write.offset_operand in Origins.of(rewrite).survey(_fixed)


def _is_read_back(part: Value, op: WrRegion) -> bool:
    """Whether `part` reads the very lanes that the variable write `op` sets."""
    if type(part) is not RdRegion or part.source is not op.old or not _is_variable(part):
        return False
    return _relative(part, op) == op.region.pattern


@pattern(WrRegion)
def variable_write_back(op: WrRegion, rewrite: Rewriter) -> Value | None:
    """write(x, read(x, a), a) -> x, at a variable offset."""
    if type(op.operands[5]) is ConstantInt or type(op.operands[1]) is not RdRegion:
        return None
    return op.old if _is_variable(op) and _is_read_back(op.new, op) else None


@pattern(WrRegion)
def variable_overwritten_write(op: WrRegion, rewrite: Rewriter) -> Value | None:
    """write(write(x, y, a), z, b) -> write(x, z, b), when `b` covers `a` at any offset."""
    earlier = op.operands[0]
    if type(op.operands[5]) is ConstantInt or type(earlier) is not WrRegion:
        return None
    if earlier.use_count > 1 or not _move_together(op, earlier):
        return None
    if op.is_masked or not (_is_variable(op) and _is_variable(earlier)):
        return None
    lanes = _relative(earlier, op)
    if lanes is None or not set(lanes) <= set(op.region.pattern):
        return None
    if not rewrite.can_use(earlier.old):
        return None
    op.set_operand(0, earlier.old)
    return op


@pattern(WrRegion)
def variable_nested_write(op: WrRegion, rewrite: Rewriter) -> Value | None:
    """write(x, write(read(x, a), y, b), a) -> write(x, y, a∘b), when one offset is variable."""
    part = op.operands[1]
    if type(part) is not WrRegion or part.use_count > 1 or part.block is not op.block:
        return None
    read = part.old
    if type(read) is not RdRegion or read.source is not op.old or op.is_masked or part.is_pinned:
        return None
    if type(op.offset_operand) is ConstantInt:
        start = _window(op)
        if start is None or not _is_variable(part) or _window(read) != start:
            return None
        if part not in Origins.of(rewrite).survey(_inside):
            return None
        promised = part.parent_width
        parent = promised if promised > 0 and start % promised == 0 else 0
        region, offset = part.region, _shifted(part, start, rewrite)
    else:
        inner = footprint(part) if _is_variable(op) and _is_read_back(read, op) else None
        if inner is None or op.region.repeats_lanes:
            return None
        lanes = compose(op.region.pattern, inner.lanes)
        both = region_for(lanes, inner.element_bytes)
        if both is None or (lanes[0] and op not in Origins.of(rewrite).survey(_inside)):
            return None
        parent = _kept_promise(op, inner.lanes, both)
        region, offset = both, _shifted(op, lanes[0], rewrite)
    return rewrite.wr_region(
        op.old, part.new, region, part.mask, offset=offset, parent_width=parent
    )


PATTERNS = (
    constant_offset,
    variable_read_of_read,
    variable_read_of_write,
    variable_write_back,
    variable_overwritten_write,
    variable_nested_write,
)
