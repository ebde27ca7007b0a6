"""Unrolls the loops in which a chain of moves hides."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from genxpy.analysis import Cycle, cycles
from genxpy.analysis.cost.loops import unrolling
from genxpy.analysis.cost.operations import CostModel
from genxpy.analysis.integers.counters import exiting_blocks
from genxpy.analysis.lanes.moves import lane_map
from genxpy.diagnostics import GenxpyError
from genxpy.genx import Target
from genxpy.ir import (
    BinaryOp,
    Block,
    Branch,
    Cast,
    Function,
    Instruction,
    IntType,
    Phi,
    Value,
    WrRegion,
    is_debug_intrinsic,
)
from genxpy.passes.gen_code import Rewrite
from genxpy.passes.region_shapes import total_bytes
from genxpy.transforms import unroll_loop
from genxpy.transforms.cloning import refuse_uncopyable

_MOST_INSTRUCTIONS = 2048


def unroll_moves(function: Function, target: Target, any_loop: bool) -> Iterator[Rewrite]:
    """The outermost loop of each nest. What it holds is unrolled in the next round."""
    model, chosen = CostModel(function, target), set[Cycle]()
    for cycle in cycles(function):
        if cycle.parent in chosen:
            chosen.add(cycle)
        elif gets_unrolled(cycle) and (any_loop or _only_moves_little(cycle, model)):
            chosen.add(cycle)
            yield Rewrite("unroll_loop", cycle.header.terminator, partial(_unroll, cycle.header))


def _unroll(header: Block) -> None:
    cycle = cycles(header.function).innermost(header)
    assert cycle is not None
    unroll_loop(cycle)


def gets_unrolled(cycle: Cycle) -> bool:
    function = cycle.header.function
    loops = unrolling(function)
    if loops.sizes[cycle] > _MOST_INSTRUCTIONS or loops.is_near_limit(cycle.header):
        return False
    try:
        refuse_uncopyable(cycle.blocks)
    except GenxpyError:
        return False
    nest = {cycles(function).innermost(block) for block in cycle.blocks}
    exits = exiting_blocks(function)
    return all(c in loops.trips and [type(b.last) for b in exits[c]] == [Branch] for c in nest)


def _is_part_of_move(op: Instruction, fixed: set[Value]) -> bool:
    if type(op) is Branch:
        return op.condition is None or op.condition in fixed
    if (moves := lane_map(op)) is not None:
        return not any(_is_arithmetic(op.operands[place]) for place in moves.sources)
    return _is_arithmetic(op) or op.opcode in ("phi", "bitcast") or is_debug_intrinsic(op)


def _is_arithmetic(value: Value) -> bool:
    """On scalars, as for an offset."""
    return type(value) in (BinaryOp, Cast, Phi) and type(value.type) is IntType


def _only_moves_little(cycle: Cycle, model: CostModel) -> bool:
    """Whether it only moves lanes, no more than a quarter of a register at a time."""
    fixed = unrolling(cycle.header.function).fixed
    ops = [op for block in cycle.blocks for op in block.instructions if op not in fixed]
    if not all(_is_part_of_move(op, fixed) for op in ops):
        return False
    writes = [op for op in ops if type(op) is WrRegion]
    moves = sum(model.cost(op).moves for op in writes)
    carried = sum(total_bytes(op.new.type) for op in writes)
    return 0 < 4 * carried <= moves * model.target.grf_bytes
