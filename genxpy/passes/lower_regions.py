"""`lower-regions`: spells region calls as LLVM's own vector instructions."""

from __future__ import annotations

from collections.abc import Sequence

from genxpy.framework import Pass
from genxpy.ir import (
    I32,
    Builder,
    Constant,
    IntType,
    RdRegion,
    RegionCall,
    Type,
    Undef,
    Value,
    VectorType,
    WrRegion,
    constant,
)


class LowerRegions(Pass):
    """Replace region reads and writes with shuffles, extracts, inserts and selects."""

    name = "lower-regions"
    pinned: bool = False
    """Also lower those that Intel's compiler needs as they are, as on a volatile global."""

    def visit_rd_region(self, op: RdRegion) -> None:
        if self._may_lower(op):
            op.replace_with(_read(Builder.before(op), op))
            self.count("reads")

    def visit_wr_region(self, op: WrRegion) -> None:
        if self._may_lower(op):
            op.replace_with(_write(Builder.before(op), op))
            self.count("writes")

    def _may_lower(self, op: RegionCall) -> bool:
        scalable = any(
            isinstance(v.type, VectorType) and v.type.scalable for v in (op, *op.operands)
        )
        if not op.is_well_formed or scalable or op in op.operands:
            self.warn(op, "this region is left as it is: its types, width, offset or mask disagree")
            return False
        if op.is_pinned and not self.pinned:
            self.count("pinned")
            self.warn(
                op, "this region is pinned, and left as it is; lower-regions{pinned} lowers it"
            )
            return False
        return True


def _read(build: Builder, op: RdRegion) -> Value:
    whole, lanes = op.source, op.region.indices
    if lanes is not None:
        return _pick(build, whole, lanes, op.type)
    whole = _as_vector(build, whole)
    indices, inside = _variable_lanes(build, op)
    part: Value = Undef(VectorType(op.type.scalar, op.type.lanes))
    for position in range(op.type.lanes):
        element = build.extract_element(whole, build.extract_element(indices, position))
        part = build.insert_element(part, element, position)
    # An extract from outside the vector gives poison, which is worse than the region's undef.
    return _as_type(build, build.select(inside, part, Undef(part.type)), op.type)


def _write(build: Builder, op: WrRegion) -> Value:
    from genxpy.analysis import enabled_positions
    from genxpy.analysis.lanes.moves import lane_map

    lanes, count = op.region.indices, op.new.type.lanes
    enabled = enabled_positions(op.mask, count)
    if enabled == []:
        return op.old
    moves = lane_map(op, flags=(True,) if enabled is None else None)
    if lanes is None or moves is None or (enabled is None and op.region.repeats_lanes):
        return _write_each(build, op, enabled)
    old, new, total = op.old, op.new, op.type.lanes
    if enabled is None:
        mask = op.mask if op.mask.type.lanes > 1 else _as_type(build, op.mask, op.mask.type.scalar)
        new = build.select(mask, new, _pick(build, old, lanes, new.type))
    positions = {lane: position for lane, _, position in moves.lanes(1)}
    if not positions:
        return old
    if len(positions) == total:
        return _pick(build, new, [positions[lane] for lane in range(total)], op.type)
    if not isinstance(new.type, VectorType):
        return build.insert_element(old, new, lanes[0])
    spread = build.shuffle(new, None, [positions.get(lane) for lane in range(total)])
    return build.shuffle(old, spread, [i + total * (i in positions) for i in range(total)])


def _write_each(build: Builder, op: WrRegion, enabled: list[int] | None) -> Value:
    """One lane at a time, in order."""
    whole, new = _as_vector(build, op.old), _as_vector(build, op.new)
    indices, on = _variable_lanes(build, op)
    count = new.type.lanes
    if enabled is None:
        spread = range(count) if op.mask.type.lanes > 1 else [0] * count
        on = build.and_(on, _pick(build, op.mask, spread, on.type))
    for position in enabled or range(count):
        element, index = build.extract_element(new, position), _lane(build, indices, position)
        written = build.insert_element(whole, element, index)
        whole = build.select(_lane(build, on, position), written, whole)
    return _as_type(build, whole, op.type)


def _variable_lanes(build: Builder, op: RegionCall) -> tuple[Value, Value]:
    """A vector of the lane of each position, and one of whether that lies inside the whole."""
    region, offset, total = op.region, op.offset_operand, op.whole_type.lanes
    type = VectorType(I32, region.count)
    if (lanes := region.indices) is not None:
        inside = [0 <= lane < total for lane in lanes]
        return constant(type, lanes), constant(type.with_scalar(IntType(1)), inside)
    assert isinstance(offset.type.scalar, IntType)
    resize = build.sext if offset.type.scalar.bits < 32 else build.trunc
    start, size = resize(offset, offset.type.with_scalar(I32)), region.element_bytes
    if size & size - 1:
        start = build.sdiv(start, size)
    elif size > 1:
        start = build.ashr(start, size.bit_length() - 1)
    positions = range(region.count)
    if op.is_multi_indirect:
        rows = [at // region.width for at in positions]
        steps: Sequence[int] = [at % region.width * region.stride for at in positions]
    else:
        rows, steps = [0] * region.count, region.pattern
    indices = _pick(build, start, rows, type)
    if any(steps):
        indices = build.add(indices, constant(type, steps))
    return indices, build.compare("ult", indices, total)


def _pick(build: Builder, value: Value, lanes: Sequence[int], type: Type) -> Value:
    """These lanes of a vector or scalar, as a `type`. A lane outside it is `undef`."""
    total = value.type.lanes
    if value.type is type and list(lanes) == list(range(total)):
        return value
    if not isinstance(type, VectorType):
        return _lane(build, value, lanes[0]) if 0 <= lanes[0] < total else Undef(type)
    # Lane `total` is the first of the second operand. An undefined index would give poison.
    picks = [lane if 0 <= lane < total else total for lane in lanes]
    return build.shuffle(_as_vector(build, value), None, picks)


def _lane(build: Builder, value: Value, lane: int) -> Value:
    if not isinstance(value.type, VectorType):
        return value
    known = value.member(lane) if isinstance(value, Constant) else None
    return known or build.extract_element(value, lane)


def _as_vector(build: Builder, value: Value) -> Value:
    if isinstance(value.type, VectorType):
        return value
    return build.insert_element(Undef(VectorType(value.type, 1)), value, 0)


def _as_type(build: Builder, value: Value, type: Type) -> Value:
    """`value`, which has the lanes of `type`, but may be a vector where that is a scalar."""
    return value if value.type is type else _lane(build, value, 0)
