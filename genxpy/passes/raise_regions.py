"""`raise-regions`: turns shuffles, extracts and inserts into the regions that they are."""

from __future__ import annotations

from collections.abc import Sequence

from genxpy.framework import Pass
from genxpy.genx import Region
from genxpy.ir import (
    I16,
    Builder,
    ConstantInt,
    ExtractElement,
    InsertElement,
    Instruction,
    IntType,
    Module,
    ShuffleVector,
    Undef,
    Value,
    VectorType,
    can_use,
)
from genxpy.ir.instructions.pinning import has_implicit_masks
from genxpy.passes.region_shapes import (
    OFFSET_LIMIT,
    element_bytes,
    read_lanes,
    region_for,
)


class RaiseRegions(Pass):
    """Replace each shufflevector, extractelement and insertelement that is a region with it."""

    name = "raise-regions"

    def run(self, module: Module) -> None:
        if not has_implicit_masks(module):
            self.visit(module)

    def visit_instruction(self, op: Instruction) -> None:
        if not isinstance(op, (ShuffleVector, ExtractElement, InsertElement)):
            return
        whole = op.operands[0].type
        size = element_bytes(whole, op.module)
        if not size or size * max(whole.lanes, op.type.lanes) > OFFSET_LIMIT:
            return
        if op.is_pinned or op in op.operands or not all(map(can_use, op.operands)):
            return
        build = Builder.before(op)
        found = (
            _shuffle(build, op, size) if isinstance(op, ShuffleVector) else _one(build, op, size)
        )
        if found:
            self.count(op.opcode)
            op.replace_with(found)


def _one(build: Builder, op: ExtractElement | InsertElement, size: int) -> Value | None:
    index, region, offset = op.index, Region(0, 1, 1, 1, 0, size), None
    if isinstance(index, ConstantInt):
        if index.unsigned >= op.source.type.lanes:
            return None
        region = region.at(index.unsigned * size)
    else:
        assert isinstance(index.type, IntType)
        offset = (build.zext if index.type.bits < 16 else build.trunc)(index, I16)
        if size > 1:
            offset = build.mul(offset, size)
    if isinstance(op, ExtractElement):
        return build.rd_region(op.source, region, type=op.type, offset=offset, parent_width=None)
    return build.wr_region(op.source, op.element, region, offset=offset, parent_width=None)


def _shuffle(build: Builder, op: ShuffleVector, size: int) -> Value | None:
    """One read if that will do, else a write of a read for each operand that moves."""
    from genxpy.analysis.lanes.moves import lane_map

    if (order := lane_map(op)) is None:
        return None
    sides: dict[Value, dict[int, int]] = {}  # for each operand, the lane that each position takes
    for position, operand, lane in order.lanes(0, 1):
        sides.setdefault(op.operands[operand], {})[position] = lane
    if len(sides) == 1:
        [(value, taken)] = sides.items()
        lanes = _completed(taken, order.count, op.lhs.type.lanes, size)
        if lanes and (found := read_lanes(build, value, lanes, size, op.type)):
            return found
    old: Value = Undef(op.type)
    for value, taken in sides.items():
        if value.type is op.type and all(at == lane for at, lane in taken.items()):
            rest = [other for other in sides if other is not value]
            if all(region_for(tuple(sides[other]), size) for other in rest):
                old = value
                break
    moves = []
    for value, taken in sides.items():
        if value is not old and not (isinstance(value, Undef) and type(old) is Undef):
            lanes, region = tuple(taken.values()), region_for(tuple(taken), size)
            if not region or not region_for(lanes, size):
                return None
            moves.append((value, lanes, region))
    for value, lanes, region in moves:
        part = read_lanes(build, value, lanes, size, VectorType(op.type.scalar, len(lanes)))
        assert part is not None
        old = build.wr_region(old, part, region, parent_width=None)
    return old


def _completed(taken: dict[int, int], total: int, count: int, size: int) -> tuple[int, ...] | None:
    """Lanes for all `total` positions: the undefined ones continue the row that the others make."""
    known: Sequence[tuple[int, int]] = list(taken.items())
    if len(known) == total:
        return tuple(taken.values())
    (first, start), (second, following) = known[0], known[min(1, len(known) - 1)]
    stride = (following - start) // (second - first) if second > first else 0
    lanes = tuple([start + (position - first) * stride for position in range(total)])
    fits = all(lanes[at] == lane for at, lane in known) and 0 <= min(lanes) <= max(lanes) < count
    return lanes if fits and region_for(lanes, size) else None
