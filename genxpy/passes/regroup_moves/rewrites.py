"""Replaces chains of moves by plans that cost less."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from genxpy.analysis import cycles, register_pressure
from genxpy.analysis.cost.loops import unrolling
from genxpy.analysis.cost.moves import region_cost
from genxpy.analysis.cost.operations import CostModel
from genxpy.genx import Region, Target
from genxpy.ir import (
    Block,
    Builder,
    Constant,
    Function,
    Instruction,
    RdRegion,
    Value,
    VectorType,
    WrRegion,
)
from genxpy.passes.collapse_regions.arithmetic import Offset, wrapped
from genxpy.passes.gen_code import Rewrite
from genxpy.passes.region_shapes import lane_bytes, total_bytes
from genxpy.passes.regroup_moves.byte_maps import (
    Source,
    Tracer,
    trees,
    variable_offset,
)
from genxpy.passes.regroup_moves.plans import Plan, Planner

_MOST_TRACED = 1 << 22  # bytes, each of which takes a word of memory


def _blocks(function: Function) -> list[Block]:
    """Users first, so that a plan's sources are still there when it is made."""
    loops = unrolling(function)
    return [block for block in cycles(function).order[::-1] if not loops.is_near_limit(block)]


def regroup_trees(function: Function, target: Target) -> Iterator[Rewrite]:
    model = CostModel(function, target)
    for root, ops in [tree for block in _blocks(function) for tree in trees(block).items()]:
        cost = sum(model.cost(op).instructions for op in ops) if len(ops) > 1 else 0
        if cost < 2 or _is_too_long(ops):
            continue
        tracer = Tracer(ops)
        planner = Planner(tracer.sources, root, lane_bytes(root.type), target)
        if _held_back(tracer.sources, ops[0]) > 2 * total_bytes(root.type):
            continue
        plan = planner.cheapest(tracer.of(root))
        if plan and _is_gain(plan.cost, cost) and not _may_spill(tracer.sources, ops, target):
            yield Rewrite("regroup", root, partial(_replace, root, planner, plan))


def _is_too_long(ops: list[Instruction]) -> bool:
    return sum(total_bytes(op.type) for op in ops if type(op) is not RdRegion) > _MOST_TRACED


def _is_gain(new: int, old: int) -> bool:
    """The estimates are not exact, so a near thing is left as it is."""
    return 5 * new <= 4 * old


def _held_back(sources: list[Source], first: Instruction) -> int:
    """The bytes that are made along a chain, and must wait if all its moves come at its end."""
    values = {source.value for source in sources}
    made = [v for v in values if isinstance(v, Instruction) and v.block is first.block]
    return sum(total_bytes(value.type) for value in made if first.comes_before(value))


def _may_spill(sources: list[Source], ops: list[Instruction], target: Target) -> bool:
    """Whether the registers have no room for a copy of the sources that are used elsewhere too.

    A plan takes them under another type, and IGC does not always keep both in one place.
    """
    inside = set(ops)
    values = {source.value for source in sources if not isinstance(source.value, Constant)}
    copied = sum(total_bytes(v.type) for v in values if not inside.issuperset(v.users))
    live = register_pressure(ops[-1].function).after.get(ops[-1], 0) if copied else 0
    files = (target.registers, target.max_registers)
    return any(live <= count * target.grf_bytes < live + copied for count in files)


def _replace(root: Instruction, planner: Planner, plan: Plan) -> None:
    root.replace_with(planner.make(plan, root.type))


def merge_indexed_writes(function: Function, target: Target) -> Iterator[Rewrite]:
    """write(write(x, y, i), z, i + n) -> write(x, y and z, i), where `y` has n bytes."""
    model, seen = CostModel(function, target), set[Value]()
    for block in _blocks(function):
        made: dict[Instruction, list[Instruction]] | None = None
        for last in reversed(block.instructions):
            writes = _adjoining(last) if last not in seen else []
            seen.update(writes)
            if len(writes) < 2 or sum(w.region.count for w in writes) > last.type.lanes:
                continue
            made = made or trees(block)
            parts = [
                w.new for w in writes if isinstance(w.new, Instruction) and w.new.use_count == 1
            ]
            ops = [op for part in parts for op in made.get(part, ())]
            tracer, size = Tracer(ops), lane_bytes(last.type)
            found = [byte for write in writes for byte in tracer.of(write.new)]
            planner = Planner(tracer.sources, last, size, target)
            region = Region(0, len(found) // size, 1, len(found) // size, None, size)
            cost = sum(model.cost(op).instructions for op in (*ops, *writes))
            plan = planner.cheapest(found)
            if plan and _is_gain(plan.cost + 2 * region_cost(region, target, write=True), cost):
                yield Rewrite("merge_writes", last, partial(_merge, writes, region, planner, plan))


def _row_offset(op: Value) -> Offset | None:
    if type(op) is not WrRegion or op.is_masked or not lane_bytes(op.type):
        return None
    found = variable_offset(op)
    return found if found and op.region.pattern == tuple(range(op.region.count)) else None


def _adjoining(last: Instruction) -> list[WrRegion]:
    """The chain of writes that ends in `last`, each of which starts where the one before ends."""
    writes: list[WrRegion] = []
    op: Value = last
    end = None
    while (offset := _row_offset(op)) and isinstance(op, WrRegion) and op.block is last.block:
        here = offset._replace(constant=wrapped(offset.constant + total_bytes(op.new.type)))
        if writes and (here != end or op.use_count > 1):
            break
        writes.append(op)
        op, end = op.old, offset
    return writes[::-1]


def _merge(writes: list[WrRegion], region: Region, planner: Planner, plan: Plan) -> None:
    first, last = writes[0], writes[-1]
    part = planner.make(plan, VectorType(last.type.scalar, region.count))
    build = Builder.before(last)
    last.replace_with(build.wr_region(first.old, part, region, offset=first.offset_operand))
