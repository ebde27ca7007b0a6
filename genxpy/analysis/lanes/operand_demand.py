"""Which lanes of its operands one instruction needs, to give some lanes of its result."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache

from genxpy.analysis.lanes.lane_map import LaneMap
from genxpy.analysis.lanes.masks import ALL, rescaled
from genxpy.analysis.lanes.moves import is_mappable, lane_map
from genxpy.ir import (
    BinaryOp,
    Call,
    Cast,
    Compare,
    Freeze,
    Instruction,
    Phi,
    RdRegion,
    Select,
    UnaryOp,
    WrRegion,
)

DIVISIONS = frozenset({"udiv", "sdiv", "urem", "srem"})

# Calls whose lane i depends on lane i of each vector argument, and on nothing else.
_LANEWISE = re.compile(
    r"llvm\.genx\.(abs[fi]|[suf]m(ax|in)|sat|fpto[su]i\.sat|[su]mulh|add3|bfn|bfrev|cbit|[su]bfe"
    r"|[su][su](add3?|avg|mul|mad|shl|trunc|dp4a)|rnd[dezu]|frc|inv|r?sqrt|exp|log|pow|sin|cos"
    r"|ieee\.(div|sqrt)|lzd|ro[lr])\."
    r"|llvm\.(abs|[su]m(ax|in)|ctpop|ct[lt]z|bswap|bitreverse|fsh[lr]|[su](add|sub)\.sat|fabs|sqrt"
    r"|fma|fmuladd|m(ax|in)(num|imum)|copysign|floor|ceil|trunc|rint|round|exp2?|log2?|sin|cos)\."
)


def operand_demand(op: Instruction, live: int) -> Sequence[int]:
    """One bit mask an operand, or -1 for all its lanes, given some live lanes of the result."""
    kind, operands = type(op), op.operands
    everything = (ALL,) * len(operands)
    is_region = kind is RdRegion or kind is WrRegion
    if not is_region and isinstance(op, Call) and (op.detail.bundles or has_noundef(op)):
        return everything
    if kind is Cast:
        before, after = operands[0].type, op.type
        known = is_mappable(before) and is_mappable(after)
        return (rescaled(live, after.lanes, before.lanes),) if known else everything
    # A select on a variable condition needs only the live lanes of that, as other lanewise ones do.
    if (moves := lane_map(op)) and (kind is not Select or moves.is_exact):
        return everything if moves.strays else _moved(moves, live, len(operands))
    # A lane that nothing reads can still divide by zero.
    if _is_lanewise(op) and op.opcode not in DIVISIONS:
        lanes = op.type.lanes
        return [live if value.type.lanes == lanes else ALL for value in operands]
    return everything


def _is_lanewise(op: Instruction) -> bool:
    if isinstance(op, Call):
        return bool(_LANEWISE.match(op.callee_name))
    return type(op) in (BinaryOp, UnaryOp, Compare, Freeze, Phi, Select)


@lru_cache(maxsize=1 << 12)
def _moved(moves: LaneMap, live: int, count: int) -> tuple[int, ...]:
    needs = moves.backward(live)
    # A write's offset and mask matter only if a lane of its part does.
    others = ALL if needs[moves.sources[-1]] or not moves.region else 0
    return tuple([needs.get(operand, others) for operand in range(count)])


def has_noundef(call: Call) -> bool:
    """Whether a call makes it an error to pass or return an undefined lane."""
    detail = call.detail
    return any("noundef" in a for a in (detail.result_attributes, *detail.argument_attributes))
