"""Which lanes of its operands one instruction needs, to give some lanes of its result."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from genxpy.analysis.lanes.footprints import footprint
from genxpy.analysis.lanes.lane_map import LaneMap
from genxpy.analysis.lanes.masks import ALL, rescaled
from genxpy.analysis.lanes.moves import is_mappable, lane_map, region_map
from genxpy.ir import (
    BinaryOp,
    Call,
    Constant,
    Function,
    Instruction,
    Phi,
    RdRegion,
    Select,
    WrRegion,
)


def operand_demand(op: Instruction, live: int) -> Sequence[int]:
    """One bit mask an operand, or -1 for all its lanes, given some live lanes of the result."""
    operands = op.operands
    if type(op) is RdRegion or type(op) is WrRegion:
        return _whole_region(op, live) or _moved(region_map(op), live, len(operands))
    if type(op) is BinaryOp and not op.has_trait("division"):  # any lane can divide by zero
        return live, live
    if isinstance(op, Call) and (op.detail.bundles or has_noundef(op)):
        return (ALL,) * len(operands)
    if op.opcode == "bitcast" and is_mappable(op.type) and is_mappable(operands[0].type):
        return (rescaled(live, op.type.lanes, operands[0].type.lanes),)
    is_lanewise = type(op) is Phi or (op.has_trait("lanewise") and not op.has_trait("division"))
    if is_lanewise and not (type(op) is Select and isinstance(op.condition, Constant)):
        return [live if value.type.lanes == op.type.lanes else ALL for value in operands]
    return _moved(lane_map(op), live, len(operands))


def _whole_region(op: RdRegion | WrRegion, live: int) -> tuple[int, ...] | None:
    """Mostly all of a region is live. The footprint then answers, and no map need be built."""
    if (known := footprint(op)) is None:
        return None
    count = len(known.lanes)
    if type(op) is RdRegion:
        return (known.touched, *(ALL,) * 6) if live + 1 == 1 << count else None
    if known.positions and len(known.positions) == count and not known.touched & ~live:
        return (live ^ known.touched, *(ALL,) * 8)
    return None


@lru_cache(maxsize=1 << 15)
def _moved(moves: LaneMap | None, live: int, count: int) -> tuple[int, ...]:
    if moves is None or moves.strays:
        return (ALL,) * count
    needs = moves.backward(live)
    # A write's offset and mask matter only if a lane of its part does.
    others = ALL if needs[moves.sources[-1]] or not moves.region else 0
    return tuple([needs.get(operand, others) for operand in range(count)])


def has_noundef(call: Call) -> bool:
    """Whether a call makes it an error to pass or return an undefined lane."""
    lists, callee = [call.detail.result_attributes, *call.detail.argument_attributes], call.callee
    if isinstance(callee, Function) and callee.is_declaration:
        lists += [callee.result_attributes, *[a.attributes for a in callee.arguments]]
    return any("noundef" in attributes for attributes in lists if attributes)
