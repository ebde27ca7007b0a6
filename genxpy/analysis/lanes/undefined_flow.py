"""Which bytes of an instruction's result are undefined, given those of its operands.

Where that depends on something unknown, a byte counts as defined.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, TypeAlias

from genxpy.analysis.cfg.cycles import cycles
from genxpy.analysis.integers.iterations import sure_iterations
from genxpy.analysis.integers.ranges import ranges
from genxpy.analysis.lanes import byte_masks as masks
from genxpy.analysis.lanes.byte_masks import bytes_of, extent, gather, ones, scatter, whole_lanes
from genxpy.analysis.memory.messages import loaded_over
from genxpy.ir import (
    BinaryOp,
    Call,
    Cast,
    Compare,
    Constant,
    ConstantAggregate,
    DataLayout,
    ExtractElement,
    ExtractValue,
    Freeze,
    GenXIntrinsic,
    GetElementPtr,
    InsertElement,
    InsertValue,
    Instruction,
    InternalIntrinsic,
    IntType,
    Phi,
    RdRegion,
    Select,
    ShuffleVector,
    StructType,
    UnaryOp,
    Undef,
    Value,
    WrRegion,
    as_int,
)

Flow: TypeAlias = Callable[[Any, Sequence[int], DataLayout], int]

_LANEWISE = re.compile(
    r"llvm\.genx\.(abs[fi]|[fsu]m(ax|in)|sat|r?sqrt|inv|exp|log|sin|cos|pow|rnd[deuz]|frc|add3|"
    r"ieee\.\w+|[su]{2}(add|trunc)(\.sat)?|fpto[su]i\.sat|convert|constant[fi]|(bf|tf32)\.cvt)(\.|$)"
    r"|llvm\.(fabs|sqrt|fma|fmuladd|m(ax|in)num|[su]m(ax|in)|exp2?|log2?|sin|cos|floor|ceil)\."
    r"|llvm\.(abs|pow|trunc|rint|round|copysign|ctpop|bitreverse|[su](add|sub)\.sat)\."
    r"|_Z\d+__spirv_ocl_(native_\w+|fma|fabs|sqrt|fm(ax|in)|exp2?|log2?)"
)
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
    kind = type(op)
    if kind is RdRegion:
        return _read, op.operands[:1]
    if kind is WrRegion:
        return _write, op.operands[:2]
    if kind is Call or kind is GenXIntrinsic or kind is InternalIntrinsic:
        assert isinstance(op, Call)
        if rule := _call_flow(op.callee_name):
            return rule, op.arguments
        return (_load, [load.old]) if (load := loaded_over(op)) else None
    rule = _BY_CLASS.get(kind)
    return (rule, op.operands) if rule else None


@cache
def _call_flow(name: str) -> Flow | None:
    return next((rule for pattern, rule in _BY_NAME if pattern.match(name)), None)


def _switched(op: Instruction, predicate: Value, count: int) -> tuple[list[int], list[int]]:
    """The lanes in which a predicate is sure to be on, and those in which it is sure to be off."""
    if (flag := as_int(predicate)) is not None:
        return (list(range(count)), []) if flag else ([], list(range(count)))
    lanes = ranges(op.function).lanes(predicate)
    flags = [lane.constant for lane in (lanes * count if len(lanes) == 1 else lanes[:count])]
    return [i for i, f in enumerate(flags) if f], [i for i, f in enumerate(flags) if f == 0]


def _lane_size(value: Value, layout: DataLayout) -> int:
    return extent(value.type.scalar, layout) or 1


def _lanewise(op: Instruction, operands: Sequence[int], layout: DataLayout) -> int:
    size, found = _lane_size(op, layout), 0
    for operand, mask in zip(op.operands, operands, strict=False):
        if mask and operand.type.lanes == op.type.lanes:
            found |= whole_lanes(mask, _lane_size(operand, layout), size)
    return found


def _reduce(op: Call, operands: Sequence[int], layout: DataLayout) -> int:
    size = _lane_size(op, layout)
    return ones(size) * any(whole_lanes(mask, size, 1) for mask in operands)


def _dpas(op: Call, operands: Sequence[int], layout: DataLayout) -> int:
    """A lane needs its lane of C, its row of A and some of B. Zeros may cancel less than that."""
    if len(operands) < 3:
        return 0
    # The compiler passes the null register for a literal `undef`, and that reads as 0.
    found = 0 if isinstance(op.operands[0], Constant) else _lanewise(op, operands[:1], layout)
    size, b, a = (extent(value.type, layout) for value in (op, *op.operands[1:3]))
    if b and operands[1] == ones(b):
        return ones(size)
    rows = as_int(op.operands[6]) if len(operands) == 9 else None
    if rows and 0 < rows <= min(a, size) and not a % rows and not size % rows:
        found |= whole_lanes(operands[2], a // rows, size // rows)
    return found


def _load(op: Call, operands: Sequence[int], layout: DataLayout) -> int:
    """A message leaves its old value in the channels that are off, and in padding."""
    load = loaded_over(op)
    assert load is not None
    off, kept = set(_switched(op, load.mask, load.mask.type.lanes)[1]), load.padding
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
        found &= ~(bytes_of(off, size) & ~mask) | both
    return found


def _cast(op: Cast, operands: Sequence[int], layout: DataLayout) -> int:
    if op.opcode != "bitcast" or op.type.lanes == op.source.type.lanes:
        same_size = op.opcode == "bitcast"
        return operands[0] if same_size else _lanewise(op, operands, layout)
    before, after = extent(op.source.type, layout), extent(op.type, layout)
    return operands[0] if before == after else ones(after) * (operands[0] == ones(before))


def _select(op: Select, operands: Sequence[int], layout: DataLayout) -> int:
    _, if_true, if_false = operands
    on, off = _switched(op, op.condition, op.type.lanes)
    size = _lane_size(op, layout)
    return if_true & (if_false | bytes_of(on, size)) | if_false & bytes_of(off, size)


def _constant_index(op: Instruction, index: Value) -> int | None:
    if (number := as_int(index)) is not None:
        return number
    known = ranges(op.function).of(index, op.block)
    return known.constant if known else None


def _extract(op: ExtractElement, operands: Sequence[int], layout: DataLayout) -> int:
    size, count, index = _lane_size(op, layout), op.source.type.lanes, _constant_index(op, op.index)
    if index is None or not 0 <= index < count:
        return ones(size) * (operands[0] == ones(size * count))
    return operands[0] >> index * size & ones(size)


def _insert(op: InsertElement, operands: Sequence[int], layout: DataLayout) -> int:
    size, count, index = _lane_size(op, layout), op.type.lanes, _constant_index(op, op.index)
    if index is None:
        known = ranges(op.function).of(op.index, op.block)
        return operands[0] & ~bytes_of(
            [i for i in range(count) if not known or known.holds(i)], size
        )
    return scatter(operands[0], operands[1], masks.moves_of([index], size, count))


def _shuffle(op: ShuffleVector, operands: Sequence[int], layout: DataLayout) -> int:
    order = op.operands[2]
    if not isinstance(order, Constant) or order.lanes is None:
        return 0
    size, count, indices = _lane_size(op, layout), op.lhs.type.lanes, op.mask
    both = operands[0] | operands[1] << count * size
    unset = bytes_of([i for i, lane in enumerate(indices) if lane is None], size)
    return gather(both, masks.moves_of(indices, size, 2 * count)) | unset


def _field(op: ExtractValue | InsertValue, layout: DataLayout) -> masks.Moves:
    struct = op.source.type
    if not isinstance(struct, StructType) or not extent(struct, layout):
        return ()
    sizes = [extent(field, layout) for field in struct.fields]
    return ((sum(sizes[: op.indices[0]]), 0, ones(sizes[op.indices[0]])),)


def _moves_at(op: RdRegion | WrRegion) -> masks.Moves | None:
    """`None` if the offset varies."""
    region = op.region
    if region.byte_offset is None and region.row_offsets is None:
        offset = None if op.is_multi_indirect else _constant_index(op, op.offset_operand)
        if offset is None:
            return None
        region = region.at(offset)
    return masks.region_moves(region, op.operands[0].type.lanes)


def _reach(op: RdRegion | WrRegion) -> int:
    offsets, region = ranges(op.function).of(op.offset_operand, op.block), op.region
    count = op.whole_type.lanes
    if op.is_multi_indirect:
        region = type(region)(0, region.width, region.stride, region.width, 0, region.element_bytes)
    return masks.reach(region, offsets, count) if offsets else ones(count * region.element_bytes)


def _read(op: RdRegion, operands: Sequence[int], layout: DataLayout) -> int:
    if op.type.scalar is not op.operands[0].type.scalar:
        return 0
    if (moves := _moves_at(op)) is not None:
        return gather(operands[0], moves)
    touched = _reach(op)
    return ones(extent(op.type, layout)) if touched and not touched & ~operands[0] else 0


def read_in_some_iteration(op: RdRegion, undefined: int) -> int:
    """What a read at a counted offset finds undefined in an iteration that is sure to run."""
    found = 0
    if op.region.byte_offset is None and not op.is_multi_indirect and op.is_well_formed:
        for given in sure_iterations(op.block):
            for offset in ranges(op.function).lanes(op.offset_operand, given=given):
                if not offset.step:
                    moves = masks.region_moves(op.region.at(offset.low), op.whole_type.lanes)
                    found |= gather(undefined, moves)
    return found


def _write(op: WrRegion, operands: Sequence[int], layout: DataLayout) -> int:
    old, new = operands
    if not op.is_well_formed:
        return 0
    moves = _moves_at(op)
    if moves is None:
        return old if new == ones(extent(op.new.type, layout)) else old & ~_reach(op)
    if op.is_masked:
        on, off = _switched(op, op.mask, op.region.count)
        before, size = gather(old, moves), op.region.element_bytes
        new = new & (before | bytes_of(on, size)) | before & bytes_of(off, size)
    return scatter(old, new, moves)


_BY_NAME: tuple[tuple[re.Pattern[str], Flow], ...] = (
    (_LANEWISE, _lanewise),
    (re.compile(r"llvm\.genx\.dpas[2w]?\.(?!nosrc0)"), _dpas),
    (re.compile(r"llvm\.vector\.reduce\.(f?add|fmul|[fsu]m(ax|in)|xor)\."), _reduce),
)
_BY_CLASS: dict[type, Flow] = {
    BinaryOp: _binary,
    UnaryOp: _lanewise,
    Compare: _lanewise,
    GetElementPtr: _lanewise,
    Freeze: lambda op, operands, layout: operands[0],
    Cast: _cast,
    Select: _select,
    ExtractElement: _extract,
    InsertElement: _insert,
    ShuffleVector: _shuffle,
    ExtractValue: lambda op, operands, layout: gather(operands[0], _field(op, layout)),
    InsertValue: lambda op, operands, layout: scatter(operands[0], operands[1], _field(op, layout)),
}
