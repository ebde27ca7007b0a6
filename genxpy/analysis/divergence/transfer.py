"""Which lanes of a result differ between threads, given which lanes of the operands do.

A set of lanes is a bit mask. A struct's lanes are its fields. One vector often holds both an id and
a size, so an answer for the whole of it would condemn the size.
"""

from __future__ import annotations

from collections.abc import Mapping

from genxpy.analysis.lanes.masks import ALL, ones, rescaled
from genxpy.analysis.lanes.moves import is_mappable, lane_map
from genxpy.ir import (
    Cast,
    ExtractValue,
    Freeze,
    InsertValue,
    Instruction,
    Phi,
    Return,
    Select,
    StructType,
    Value,
    VectorType,
)

_MOST_FIELDS = 4096  # an index past this is not worth a mask of its size


def result_lanes(op: Instruction, known: Mapping[Value, int]) -> int:
    given = [known.get(value, 0) for value in op.operands]
    if not any(given):
        return 0
    lanes = _transfer(op, given)
    if isinstance(op.type, VectorType) and lanes != ALL and is_mappable(op.type):
        whole = ones(op.type.lanes)
        return ALL if lanes & whole == whole else lanes & whole
    return lanes


def _transfer(op: Instruction, given: list[int]) -> int:
    count, lanes = op.type.lanes, 0
    keeps_shape = type(op) in (Phi, Return, Select, Freeze)  # even that of a struct
    if keeps_shape or (op.has_trait("lanewise") and not isinstance(op.type, StructType)):
        for value, mask in zip(op.operands, given, strict=True):
            lanes |= mask if keeps_shape or value.type.lanes == count > 1 else ALL * bool(mask)
        return lanes
    if type(op) is ExtractValue:
        return ALL * (given[0] >> op.indices[0] & 1)
    if type(op) is InsertValue and (field := op.indices[0]) < _MOST_FIELDS:
        differs = given[1] or (len(op.indices) > 1 and given[0] >> field & 1)
        return given[0] | 1 << field if differs else given[0] & ~(1 << field)
    if type(op) is Cast and is_mappable(op.type) and is_mappable(op.source.type):
        lanes = rescaled(given[0], op.source.type.lanes, count)
    elif (moves := lane_map(op)) and moves.index is None and not moves.strays:
        if moves.mask is not None:  # a mask that differs is as a part that does
            given[moves.sources[-1]] |= given[moves.mask]
        lanes = moves.forward(given)
    else:
        return ALL
    return ALL if count == 1 and lanes else lanes
