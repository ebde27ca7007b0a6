"""Which bytes of an instruction's result are undefined, given those of its operands.

Where that depends on something unknown, a byte counts as defined.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, TypeAlias

from genxpy.analysis.cfg.cycles import cycles
from genxpy.analysis.integers.intervals import Range
from genxpy.analysis.integers.iterations import sure_iterations
from genxpy.analysis.integers.ranges import ranges
from genxpy.analysis.lanes.byte_masks import extent, whole_lanes
from genxpy.analysis.lanes.masks import bit_mask, ones
from genxpy.analysis.lanes.moves import Flags, lane_map
from genxpy.analysis.matrices import dpas
from genxpy.analysis.memory.messages import loaded_over
from genxpy.genx import Region
from genxpy.ir import (
    BinaryOp,
    Call,
    Cast,
    Constant,
    ConstantAggregate,
    DataLayout,
    ExtractValue,
    Freeze,
    GetElementPtr,
    InsertValue,
    Instruction,
    IntType,
    Phi,
    RdRegion,
    RegionCall,
    StructType,
    Undef,
    Value,
)

Flow: TypeAlias = Callable[[Any, Sequence[int], DataLayout], int]

_SHIFTS = ("shl", "lshr")


def undefined_in(constant: Value, layout: DataLayout) -> int:
    if isinstance(constant, Undef):
        return ones(extent(constant.type, layout))
    mask = at = 0
    if type(constant) is ConstantAggregate and extent(constant.type, layout):
        for member in constant.operands:
            mask |= undefined_in(member, layout) << at
            at += extent(member.type, layout)
    return mask


def flow_of(op: Instruction) -> tuple[Flow, Sequence[Value]] | None:
    """The rule for an instruction, and the operands whose masks it takes."""
    if moves := lane_map(op):
        return _moved, op.operands[: len(moves.sources)] if isinstance(op, Call) else op.operands
    if rule := _BY_CLASS.get(type(op)):
        return rule, op.operands
    operands = op.arguments if isinstance(op, Call) else op.operands
    if (record := op.operation) and record.takes(len(operands)):
        for trait, rule in _BY_TRAIT.items():
            if trait in record.traits:
                return rule, operands
    return (_load, [load.old]) if isinstance(op, Call) and (load := loaded_over(op)) else None


def _flags(op: Instruction, predicate: Value) -> Flags:
    """What is sure of each lane of a predicate."""
    lanes = ranges(op.function).lanes(predicate)
    return tuple([None if lane.step else bool(lane.low) for lane in lanes]) or (None,)


def _lane_size(value: Value, layout: DataLayout) -> int:
    return extent(value.type.scalar, layout) or 1


def _lanewise(op: Instruction, operands: Sequence[int], layout: DataLayout) -> int:
    """One undefined operand spoils a lane. It takes two where the operation may ignore one."""
    found = start = 0
    for field in op.type.fields if isinstance(op.type, StructType) else (op.type,):
        size, once, twice = extent(field.scalar, layout), 0, 0
        for operand, mask in zip(op.operands, operands, strict=False):
            if mask and operand.type.lanes == field.lanes:
                lanes = whole_lanes(mask, _lane_size(operand, layout), size)
                once, twice = once | lanes, twice | once & lanes
        found |= (twice if twice != once and op.has_trait("may-ignore") else once) << start
        start += size * field.lanes
    return found


def _reduce(op: Call, operands: Sequence[int], layout: DataLayout) -> int:
    size = _lane_size(op, layout)
    if op.has_trait("may-ignore"):
        return ones(size) * (operands[-1] == ones(extent(op.arguments[-1].type, layout)))
    return ones(size) * any(whole_lanes(mask, size, 1) for mask in operands)


def _dpas(op: Call, operands: Sequence[int], layout: DataLayout) -> int:
    """A lane needs its lane of C, its row of A and some of B. Zeros may cancel less than that."""
    if (product := dpas(op)) is None:
        return 0
    masks = dict(zip(op.arguments, operands, strict=True))
    # The compiler passes the null register for a literal `undef`, and that reads as 0.
    has_sum = product.accumulator is not None and not isinstance(product.accumulator, Constant)
    found = _lanewise(op, operands[:1], layout) if has_sum else 0
    size, b, a = (extent(value.type, layout) for value in (op, product.b, product.a))
    if b and masks[product.b] == ones(b):
        return ones(size)
    rows = 0 if product.shares_a else product.rows
    if 0 < rows <= min(a, size) and not a % rows and not size % rows:
        found |= whole_lanes(masks[product.a], a // rows, size // rows)
    return found


def _load(op: Call, operands: Sequence[int], layout: DataLayout) -> int:
    """A message leaves its old value in the channels that are off, and in padding."""
    load = loaded_over(op)
    assert load is not None
    off = {channel for channel, on in enumerate(_flags(op, load.mask)) if on is False}
    kept = load.padding
    for channel, first, count in load.spans:
        kept |= (ones(count) << first) * (channel in off)
    return operands[0] & kept


def _is_bit_field(op: BinaryOp, operand: Value) -> bool:
    """Whether it packs bits, and so may replace or shift out all the undefined ones."""
    if op.opcode in _SHIFTS and type(operand) is Phi:
        cycle = cycles(op.function).innermost(operand.block)
        return cycle is not None and cycle.header is operand.block and op.block in cycle
    is_field = type(operand) is BinaryOp and operand.opcode in (*_SHIFTS, "and", "or")
    return is_field and op.opcode in ("and", "or", "xor")


def _binary(op: BinaryOp, operands: Sequence[int], layout: DataLayout) -> int:
    pairs = zip(op.operands, operands, strict=True)
    found = _lanewise(op, [0 if m and _is_bit_field(op, v) else m for v, m in pairs], layout)
    if not found or not isinstance(op.type.scalar, IntType):
        return found
    if op.lhs is op.rhs:
        return 0 if op.opcode in ("sub", "xor") else found
    absorbing = {"and": 0, "mul": 0, "or": -1}.get(op.opcode)
    if absorbing is None:
        return found
    # The other operand may switch the lane off: a mask might, and the absorbing constant does.
    size, both = _lane_size(op, layout), operands[0] & operands[1]
    is_mask = op.opcode == "and" or op.type.scalar.bits == 1
    for operand, mask in zip(op.operands, operands, strict=True):
        lanes = enumerate(ranges(op.function).lanes(operand))
        off = [i for i, r in lanes if (r.holds(absorbing) if is_mask else r.constant == absorbing)]
        found &= ~(bit_mask(off, size) & ~mask) | both
    return found


def _cast(op: Cast, operands: Sequence[int], layout: DataLayout) -> int:
    if op.opcode != "bitcast" or op.type.lanes == op.source.type.lanes:
        same_size = op.opcode == "bitcast"
        return operands[0] if same_size else _lanewise(op, operands, layout)
    before, after = extent(op.source.type, layout), extent(op.type, layout)
    return operands[0] if before == after else ones(after) * (operands[0] == ones(before))


def _moved(op: Instruction, operands: Sequence[int], layout: DataLayout) -> int:
    """A lane is undefined if every lane that it may come from is."""
    moves, indices = lane_map(op), None
    assert moves is not None
    if moves.index is not None or moves.mask is not None:
        if moves.index is not None:
            indices = ranges(op.function).of(op.operands[moves.index], op.block)
        flags = None if moves.mask is None else _flags(op, op.operands[moves.mask])
        moves = lane_map(op, indices.constant if indices else None, flags) or moves
    size, whole = _lane_size(op, layout), ones(extent(op.type, layout))
    if not whole:
        return 0
    if moves.index is None:
        defined = [~mask for mask in operands]
        # A read outside its vector is left to the rule on bounds.
        inside = moves.forward([-1] * len(operands), size) if moves.strays else whole
        return inside & ~moves.forward(defined, size)
    touched = _reach(op, indices, size)
    if len(moves.sources) == 1:
        return whole if touched and not touched & ~operands[0] else 0
    is_blank = operands[1] == ones(extent(op.operands[1].type, layout))
    return operands[0] if is_blank else operands[0] & ~touched


def _reach(op: Instruction, indices: Range | None, size: int) -> int:
    """The bytes of its vector that a move may touch, at any of these offsets or indices."""
    count = op.operands[0].type.lanes
    if indices is None:
        return ones(count * size)
    if not isinstance(op, RegionCall):
        return bit_mask(filter(indices.holds, range(count)), size)
    region = op.region
    if op.is_multi_indirect:
        region = Region(0, region.width, region.stride, region.width, 0, size)
    return _region_reach(region, indices, count)


@lru_cache(maxsize=1 << 14)
def _region_reach(region: Region, offsets: Range, count: int) -> int:
    size, pattern = region.element_bytes, region.pattern
    lowest, highest = min(pattern), max(pattern)
    if highest - lowest >= count:
        return ones(count * size)
    shape, found = bit_mask([lane - lowest for lane in pattern], size), 0
    if inside := offsets.within(-highest * size, (count - lowest) * size):
        starts = {offset // size for offset in range(inside.low, inside.high + 1, inside.step or 1)}
        for start in starts:
            shift = (start + lowest) * size
            found |= shape << shift if shift >= 0 else shape >> -shift
    return found & ones(count * size)


def read_in_some_iteration(op: RdRegion, undefined: int) -> int:
    """What a read at a counted offset finds undefined in an iteration that is sure to run."""
    found = 0
    if op.region.byte_offset is None and not op.is_multi_indirect:
        for given in sure_iterations(op.block):
            for offset in ranges(op.function).lanes(op.offset_operand, given=given):
                if not offset.step and (moves := lane_map(op, offset.low)):
                    found |= moves.forward([undefined], op.region.element_bytes)
    return found


def _field(op: ExtractValue | InsertValue, operands: Sequence[int], layout: DataLayout) -> int:
    struct = op.source.type
    if not isinstance(struct, StructType) or not extent(struct, layout):
        return 0
    sizes = [extent(field, layout) for field in struct.fields]
    start, field = sum(sizes[: op.indices[0]]), ones(sizes[op.indices[0]])
    if isinstance(op, ExtractValue):
        return operands[0] >> start & field
    return operands[0] & ~(field << start) | (operands[1] & field) << start


_BY_TRAIT: dict[str, Flow] = {"lanewise": _lanewise, "reduction": _reduce, "dpas": _dpas}
_BY_CLASS: dict[type, Flow] = {
    BinaryOp: _binary,
    GetElementPtr: _lanewise,
    Freeze: lambda op, operands, layout: operands[0],
    Cast: _cast,
    ExtractValue: _field,
    InsertValue: _field,
}
