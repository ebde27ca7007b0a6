"""The ranges of an instruction's lanes, from those of its operands."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache, partial, reduce
from itertools import chain
from typing import TypeAlias

from genxpy.analysis.cfg.conditions import NEGATED
from genxpy.analysis.integers.intervals import Range, anything, binary, exactly, resized, satisfying
from genxpy.analysis.lanes.moves import lane_map
from genxpy.ir import (
    Call,
    Constant,
    ConstantExpr,
    ConstantInt,
    DataLayout,
    Instruction,
    IntType,
    PointerType,
    Type,
    Value,
)
from genxpy.ir.instructions.offsets import address_offset

LaneRanges: TypeAlias = tuple[Range, ...]
"""A range for each lane, or one for all. Empty for a value that is never computed."""
_Op: TypeAlias = Instruction | ConstantExpr
_Transfer: TypeAlias = Callable[[_Op, Sequence[LaneRanges], int, DataLayout], LaneRanges | None]

MOST_LANES = 64
"""The lanes of a longer vector share one range."""
_MOST_BITS = 128
_ARITHMETIC = "add sub mul udiv sdiv urem srem shl lshr ashr and or xor"
_RESIZES = "trunc zext sext ptrtoint inttoptr"


def bits_of(type: Type, layout: DataLayout) -> int:
    """The width of an integer's or a pointer's lanes; 0 for a type that has no range."""
    scalar = type.scalar
    if isinstance(scalar, IntType):
        return scalar.bits if scalar.bits <= _MOST_BITS else 0
    return min(layout.bits(scalar), _MOST_BITS) if isinstance(scalar, PointerType) else 0


def joined(lanes: Sequence[Range]) -> Range:
    return reduce(Range.join, lanes)


def _compact(lanes: Sequence[Range]) -> LaneRanges:
    distinct = tuple(dict.fromkeys(lanes))
    return (joined(distinct),) if len(distinct) == 1 or len(lanes) > MOST_LANES else tuple(lanes)


def lanewise(function: Callable[..., Range], *operands: LaneRanges) -> LaneRanges:
    count = max(map(len, operands))
    if count == 1:
        return (function(*[lanes[0] for lanes in operands]),)
    spread = [lanes if len(lanes) == count else (joined(lanes),) * count for lanes in operands]
    return _compact(list(map(function, *spread)))


@lru_cache(maxsize=1 << 10)
def _literal_lanes(lanes: tuple[ConstantInt | None, ...], bits: int) -> LaneRanges:
    return _compact([exactly(c.value, bits) if c is not None else anything(bits) for c in lanes])


def constant_lanes(value: Constant, bits: int) -> LaneRanges:
    if value.is_zero:
        return (exactly(0, bits),)
    lanes = value.lanes or (None,)
    return _literal_lanes(tuple([c if type(c) is ConstantInt else None for c in lanes]), bits)


def inputs(op: _Op) -> Sequence[Value]:
    """The operands that an operation's range follows from; none if it may be anything."""
    rule = _rule(op)
    if rule is _copy:
        return op.operands[:1]
    if rule is not _moved:
        return op.arguments if isinstance(op, Call) else op.operands
    if (moves := lane_map(op)) is None:
        return ()
    index = () if moves.index is None else (op.operands[moves.index],)
    return (*op.operands[: len(moves.sources)], *index)


def transfer(op: _Op, operands: Sequence[LaneRanges], bits: int, layout: DataLayout) -> LaneRanges:
    """`operands` holds the ranges of `inputs(op)`."""
    return (_rule(op)(op, operands, bits, layout) or (anything(bits),)) if all(operands) else ()


def _rule(op: _Op) -> _Transfer:
    """What has no rule of its own is a move, or else may give anything."""
    if isinstance(op, Call) and (record := op.operation):
        return _copy if "copy" in record.traits else _RULES.get(record.name, _moved)
    return _RULES.get(op.opcode, _moved)


def _arithmetic(op: _Op, operands: Sequence[LaneRanges], bits: int, _: DataLayout) -> LaneRanges:
    opcode, flags, (a, b) = op.opcode, op.flags, operands
    if len(a) == len(b) == 1:
        return (binary(opcode, a[0], b[0], flags),)
    return lanewise(lambda x, y: binary(opcode, x, y, flags), a, b)


def _extreme(
    name: str, op: _Op, operands: Sequence[LaneRanges], bits: int, _: DataLayout
) -> LaneRanges | None:
    assert isinstance(op, Call)
    if [argument.type for argument in op.arguments] != [op.type] * 2:
        return None
    return lanewise(lambda a, b: binary(name, a, b), *operands)


def _resize(op: _Op, operands: Sequence[LaneRanges], bits: int, _: DataLayout) -> LaneRanges:
    signed = op.opcode == "sext"
    return tuple([resized(lane, bits, signed) for lane in operands[0]])


def _copy(op: _Op, operands: Sequence[LaneRanges], bits: int, _: DataLayout) -> LaneRanges | None:
    return operands[0] if op.operands[0].type is op.type else None


def _bitcast(
    op: _Op, operands: Sequence[LaneRanges], bits: int, _: DataLayout
) -> LaneRanges | None:
    source, count = operands[0], op.operands[0].type.lanes
    wide = source[0].bits
    if wide == bits:
        return source
    if wide % bits or op.type.lanes > MOST_LANES:
        return None
    shifts = [exactly(shift, wide) for shift in range(0, wide, bits)]
    lanes = source if len(source) == count else source * count
    return _compact([resized(binary("lshr", lane, s), bits) for lane in lanes for s in shifts])


def _sum(op: _Op, operands: Sequence[LaneRanges], bits: int, _: DataLayout) -> LaneRanges | None:
    """`add3`, and the address arithmetic of late dumps."""
    if any(lanes[0].bits != bits or len(lanes) not in (1, op.type.lanes) for lanes in operands):
        return None
    return lanewise(lambda *terms: reduce(lambda a, b: binary("add", a, b), terms), *operands)


def decide(a: Range, predicate: str, b: Range) -> Range:
    """The result of an `icmp`."""
    if satisfying(a, predicate, b) is None:
        return exactly(0, 1)
    return exactly(1, 1) if satisfying(a, NEGATED[predicate], b) is None else anything(1)


def _compare(op: _Op, operands: Sequence[LaneRanges], bits: int, _: DataLayout) -> LaneRanges:
    return lanewise(lambda a, b: decide(a, op.detail, b), *operands)


def _select(op: _Op, operands: Sequence[LaneRanges], bits: int, _: DataLayout) -> LaneRanges:
    return lanewise(lambda flag, a, b: a.join(b) if flag.step else a if flag.low else b, *operands)


def _moved(op: _Op, operands: Sequence[LaneRanges], bits: int, _: DataLayout) -> LaneRanges | None:
    moves = lane_map(op)
    if moves and moves.index is not None:
        moves = lane_map(op, operands[-1][0].constant)
    if moves is None:
        return None
    if moves.index is not None:
        anywhere = (joined(operands[len(moves.sources) - 1]),)
        return anywhere if len(moves.sources) == 1 else lanewise(Range.join, operands[0], anywhere)
    if moves.count > MOST_LANES:
        parts = [
            operands[i] if len(operands[i]) == 1 else operands[i][start : start + length]
            for _, length, i, start in moves.runs
        ]
        return None if moves.gaps else (joined(list(dict.fromkeys(chain(*parts)))),)
    found: dict[int, Range] = {}
    for at, i, lane in moves.lanes(*moves.sources):
        one = operands[i][lane if len(operands[i]) > 1 else 0]
        found[at] = found[at].join(one) if at in found else one
    return _compact([found.get(at) or anything(bits) for at in range(moves.count)])


def _address(
    op: _Op, operands: Sequence[LaneRanges], bits: int, layout: DataLayout
) -> LaneRanges | None:
    offset = address_offset(layout, op.detail, op.operands)
    if offset is None:
        return None
    add = partial(binary, "add")
    total = lanewise(add, operands[0], (exactly(offset.fixed, bits),))
    for place, size in offset.scaled:
        indices = [resized(lane, bits, True) for lane in operands[place]]
        steps = tuple([binary("mul", index, exactly(size, bits)) for index in indices])
        total = lanewise(add, total, steps)
    return total


_RULES: dict[str, _Transfer] = {
    **dict.fromkeys(_ARITHMETIC.split(), _arithmetic),
    **dict.fromkeys(_RESIZES.split(), _resize),
    "freeze": _copy,
    "bitcast": _bitcast,
    "icmp": _compare,
    "select": _select,
    "getelementptr": _address,
    **{f"llvm.genx.{name}": _sum for name in ("add3", "add.addr", "convert.addr")},
    **{
        family + name: partial(_extreme, name)
        for family in ("llvm.", "llvm.genx.")
        for name in ("smin", "smax", "umin", "umax")
    },
}
