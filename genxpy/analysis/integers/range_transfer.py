"""The ranges of an instruction's lanes, from those of its operands."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache, reduce
from typing import TypeAlias

from genxpy.analysis.cfg.conditions import NEGATED
from genxpy.analysis.integers.intervals import Range, anything, binary, exactly, resized, satisfying
from genxpy.ir import (
    ArrayType,
    Call,
    Constant,
    ConstantExpr,
    ConstantInt,
    DataLayout,
    Instruction,
    IntType,
    PointerType,
    RdRegion,
    ShuffleVector,
    StructType,
    Type,
    Value,
    VectorType,
    WrRegion,
    as_int,
)

Lanes: TypeAlias = tuple[Range, ...]
"""A range for each lane, or one for all. Empty for a value that is never computed."""
_Op: TypeAlias = Instruction | ConstantExpr
_Transfer: TypeAlias = Callable[[_Op, Sequence[Lanes], int, DataLayout], Lanes | None]

MOST_LANES = 64
"""The lanes of a longer vector share one range."""
_MOST_BITS = 128
_ARITHMETIC = "add sub mul udiv sdiv urem srem shl lshr ashr and or xor"
_RESIZES = "trunc zext sext ptrtoint inttoptr"
_EXTREMES = ("smin", "smax", "umin", "umax")
_COPIES = ("constanti", "constantpred", "convert")


def bits_of(type: Type, layout: DataLayout) -> int:
    """The width of an integer's or a pointer's lanes; 0 for a type that has no range."""
    scalar = type.scalar
    if isinstance(scalar, IntType):
        return scalar.bits if scalar.bits <= _MOST_BITS else 0
    return min(layout.bits(scalar), _MOST_BITS) if isinstance(scalar, PointerType) else 0


def joined(lanes: Sequence[Range]) -> Range:
    return reduce(Range.join, lanes)


def _compact(lanes: Sequence[Range]) -> Lanes:
    distinct = tuple(dict.fromkeys(lanes))
    return (joined(distinct),) if len(distinct) == 1 or len(lanes) > MOST_LANES else tuple(lanes)


def lanewise(function: Callable[..., Range], *operands: Lanes) -> Lanes:
    count = max(map(len, operands))
    if count == 1:
        return (function(*[lanes[0] for lanes in operands]),)
    spread = [lanes if len(lanes) == count else (joined(lanes),) * count for lanes in operands]
    return _compact(list(map(function, *spread)))


@lru_cache(maxsize=1 << 10)
def _literal_lanes(lanes: tuple[ConstantInt | None, ...], bits: int) -> Lanes:
    return _compact([exactly(c.value, bits) if c is not None else anything(bits) for c in lanes])


def constant_lanes(value: Constant, bits: int) -> Lanes:
    if value.is_zero:
        return (exactly(0, bits),)
    lanes = value.lanes or (None,)
    return _literal_lanes(tuple([c if type(c) is ConstantInt else None for c in lanes]), bits)


def inputs(op: _Op) -> Sequence[Value]:
    """The operands that an operation's range follows from; none if it may be anything."""
    if op.opcode != "call":
        return op.operands if op.opcode in _BY_OPCODE else ()
    if type(op) is RdRegion or type(op) is WrRegion:
        if not op.is_well_formed:
            return ()
        return (op.old, op.new, op.offset_operand) if type(op) is WrRegion else op.operands[0:5:4]
    return op.arguments if isinstance(op, Call) and _short_name(op) in _BY_NAME else ()


def transfer(op: _Op, operands: Sequence[Lanes], bits: int, layout: DataLayout) -> Lanes:
    """`operands` holds the ranges of `inputs(op)`."""
    if not all(operands):
        return ()
    rule = _BY_OPCODE.get(op.opcode) or _BY_CLASS.get(type(op))
    if rule is None:
        assert isinstance(op, Call)
        rule = _BY_NAME[_short_name(op)]
    return rule(op, operands, bits, layout) or (anything(bits),)


def _short_name(op: Call) -> str:
    if intrinsic := op.intrinsic:
        return intrinsic.short_name
    family, _, rest = op.callee_name.partition(".")
    name = rest.partition(".")[0]
    return name if family == "llvm" and name in _EXTREMES else ""


def _arithmetic(op: _Op, operands: Sequence[Lanes], bits: int, _: DataLayout) -> Lanes:
    opcode, flags, (a, b) = op.opcode, op.flags, operands
    if len(a) == len(b) == 1:
        return (binary(opcode, a[0], b[0], flags),)
    return lanewise(lambda x, y: binary(opcode, x, y, flags), a, b)


def _extreme(op: _Op, operands: Sequence[Lanes], bits: int, _: DataLayout) -> Lanes | None:
    assert isinstance(op, Call)
    if [argument.type for argument in op.arguments] != [op.type] * 2:
        return None
    name = _short_name(op)
    return lanewise(lambda a, b: binary(name, a, b), *operands)


def _resize(op: _Op, operands: Sequence[Lanes], bits: int, _: DataLayout) -> Lanes:
    signed = op.opcode == "sext"
    return tuple([resized(lane, bits, signed) for lane in operands[0]])


def _copy(op: _Op, operands: Sequence[Lanes], bits: int, _: DataLayout) -> Lanes | None:
    return operands[0] if op.operands[0].type is op.type else None


def _bitcast(op: _Op, operands: Sequence[Lanes], bits: int, _: DataLayout) -> Lanes | None:
    source, count = operands[0], op.operands[0].type.lanes
    wide = source[0].bits
    if wide == bits:
        return source
    if wide % bits or op.type.lanes > MOST_LANES:
        return None
    shifts = [exactly(shift, wide) for shift in range(0, wide, bits)]
    lanes = _spread(source, count)
    return _compact([resized(binary("lshr", lane, s), bits) for lane in lanes for s in shifts])


def _sum(op: _Op, operands: Sequence[Lanes], bits: int, _: DataLayout) -> Lanes | None:
    """`add3`, and the address arithmetic of late dumps."""
    if any(lanes[0].bits != bits or len(lanes) not in (1, op.type.lanes) for lanes in operands):
        return None
    return lanewise(lambda *terms: reduce(lambda a, b: binary("add", a, b), terms), *operands)


def decide(a: Range, predicate: str, b: Range) -> Range:
    """The result of an `icmp`."""
    if satisfying(a, predicate, b) is None:
        return exactly(0, 1)
    return exactly(1, 1) if satisfying(a, NEGATED[predicate], b) is None else anything(1)


def _compare(op: _Op, operands: Sequence[Lanes], bits: int, _: DataLayout) -> Lanes:
    return lanewise(lambda a, b: decide(a, op.detail, b), *operands)


def _select(op: _Op, operands: Sequence[Lanes], bits: int, _: DataLayout) -> Lanes:
    return lanewise(lambda flag, a, b: a.join(b) if flag.step else a if flag.low else b, *operands)


def _spread(lanes: Lanes, count: int) -> Lanes:
    return lanes if len(lanes) == count else (lanes[0],) * count


def _picked(lanes: Lanes, count: int, indices: Sequence[int | None], bits: int) -> Lanes:
    each, unknown = len(lanes) == count, anything(bits)
    return _compact(
        [lanes[i if each else 0] if i is not None and 0 <= i < count else unknown for i in indices]
    )


def _extract(op: _Op, operands: Sequence[Lanes], bits: int, _: DataLayout) -> Lanes:
    vector, (index, *_rest) = operands
    if index.step:
        return (joined(vector),)
    return _picked(vector, op.operands[0].type.lanes, [index.low], bits)


def _written(old: Lanes, new: Lanes, count: int, indices: Sequence[int] | None) -> Lanes:
    if indices is None or count > MOST_LANES:
        return lanewise(Range.join, old, (joined(new),))
    lanes = list(_spread(old, count))
    for index, lane in zip(indices, _spread(new, len(indices)), strict=True):
        if 0 <= index < count:
            lanes[index] = lane
    return _compact(lanes)


def _insert(op: _Op, operands: Sequence[Lanes], bits: int, _: DataLayout) -> Lanes:
    index = operands[2][0].constant
    return _written(operands[0], operands[1], op.type.lanes, None if index is None else [index])


def _shuffle(op: _Op, operands: Sequence[Lanes], bits: int, _: DataLayout) -> Lanes | None:
    if not isinstance(op, ShuffleVector) or not isinstance(op.operands[2], Constant):
        return None
    count = op.lhs.type.lanes
    both = _spread(operands[0], count) + _spread(operands[1], count)
    return _picked(both, 2 * count, op.mask, bits) if op.operands[2].lanes else None


def _region_indices(op: RdRegion | WrRegion, offset: Lanes) -> Sequence[int] | None:
    if op.is_multi_indirect or offset[0].step:
        return op.region.indices
    return op.region.indices or op.region.at(offset[0].low).indices


def _read(op: _Op, operands: Sequence[Lanes], bits: int, _: DataLayout) -> Lanes:
    assert isinstance(op, RdRegion)
    source, indices = operands[0], _region_indices(op, operands[1])
    if indices is None:
        return (joined(source),)
    return _picked(source, op.whole_type.lanes, indices, bits)


def _write(op: _Op, operands: Sequence[Lanes], bits: int, _: DataLayout) -> Lanes:
    assert isinstance(op, WrRegion)
    indices = None if op.is_masked else _region_indices(op, operands[2])
    return _written(operands[0], operands[1], op.type.lanes, indices)


def _read_predicate(op: _Op, operands: Sequence[Lanes], bits: int, _: DataLayout) -> Lanes | None:
    if len(operands) != 2 or operands[1][0].step or operands[0][0].bits != bits:
        return None
    first = operands[1][0].low
    return _picked(
        operands[0], op.operands[0].type.lanes, range(first, first + op.type.lanes), bits
    )


def _address(op: _Op, operands: Sequence[Lanes], bits: int, layout: DataLayout) -> Lanes | None:
    total, reached = operands[0], None
    for index, lanes in zip(op.operands[1:], operands[1:], strict=True):
        if isinstance(reached, StructType):
            field = as_int(index)
            if field is None or not 0 <= field < len(reached.fields):
                return None
            term: Lanes = (exactly(layout.offsets(reached)[field], bits),)
            reached = reached.fields[field]
        else:
            reached = reached.element if isinstance(reached, (ArrayType, VectorType)) else op.detail
            size = exactly(layout.size(reached), bits)
            term = tuple([binary("mul", resized(lane, bits, True), size) for lane in lanes])
        total = lanewise(lambda a, b: binary("add", a, b), total, term)
    return total


_BY_OPCODE: dict[str, _Transfer] = {
    **dict.fromkeys(_ARITHMETIC.split(), _arithmetic),
    **dict.fromkeys(_RESIZES.split(), _resize),
    "freeze": _copy,
    "bitcast": _bitcast,
    "icmp": _compare,
    "select": _select,
    "extractelement": _extract,
    "insertelement": _insert,
    "shufflevector": _shuffle,
    "getelementptr": _address,
}
_BY_CLASS: dict[type, _Transfer] = {RdRegion: _read, WrRegion: _write}
_BY_NAME: dict[str, _Transfer] = {
    **dict.fromkeys(_EXTREMES, _extreme),
    **dict.fromkeys(_COPIES, _copy),
    **dict.fromkeys(("add3", "add.addr", "convert.addr"), _sum),
    "rdpredregion": _read_predicate,
}
