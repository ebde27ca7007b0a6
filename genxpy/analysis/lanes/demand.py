"""Which lanes of its operands one instruction needs, to give some lanes of its result."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from genxpy.analysis.lanes.footprints import (
    Lanes,
    bit_mask,
    enabled_positions,
    footprint,
    is_scalable,
    lanes_of,
)
from genxpy.ir import (
    BinaryOp,
    Call,
    Cast,
    Compare,
    ConstantInt,
    ExtractElement,
    Freeze,
    GenXIntrinsic,
    InsertElement,
    Instruction,
    Phi,
    RdRegion,
    Select,
    ShuffleVector,
    UnaryOp,
    WrRegion,
)

ALL = -1
"""Every lane, however many there are."""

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
    rule = _RULES.get(type(op))
    return (rule and rule(op, live)) or (ALL,) * len(op.operands)


def _lanewise(op: Instruction, live: int) -> list[int] | None:
    if op.opcode in DIVISIONS:  # a lane that nothing reads can still divide by zero
        return None
    lanes = op.type.lanes
    return [live if value.type.lanes == lanes else ALL for value in op.operands]


def _call(op: Call, live: int) -> list[int] | None:
    if op.detail.bundles or not _LANEWISE.match(op.callee_name) or has_noundef(op):
        return None
    return _lanewise(op, live)


def has_noundef(call: Call) -> bool:
    """Whether a call makes it an error to pass or return an undefined lane."""
    detail = call.detail
    return any("noundef" in a for a in (detail.result_attributes, *detail.argument_attributes))


def _cast(op: Cast, live: int) -> tuple[int] | None:
    before, after = op.operands[0].type, op.type
    if before.lanes == after.lanes:
        return None if is_scalable(before) != is_scalable(after) else (live,)
    return None if is_scalable(before) else (_rescale(live, after.lanes, before.lanes),)


@lru_cache(maxsize=1 << 12)
def _rescale(live: int, have: int, want: int) -> int:
    """The lanes that hold the same bits, when a vector of `have` lanes is seen as `want`."""
    mask = 0
    for lane in lanes_of(live):
        first, end = lane * want // have, -(-(lane + 1) * want // have)
        mask |= (1 << end) - (1 << first)
    return mask


def _select(op: Select, live: int) -> Sequence[int] | None:
    chosen = None if is_scalable(op.type) else enabled_positions(op.condition, op.type.lanes)
    if chosen is None:
        return _lanewise(op, live)
    first = bit_mask(chosen)
    return ALL, live & first, live & ~first


def _index(op: ExtractElement | InsertElement) -> int | None:
    index, vector = op.index, op.source.type
    known = type(index) is ConstantInt and index.unsigned < vector.lanes and not is_scalable(vector)
    return index.unsigned if known and isinstance(index, ConstantInt) else None


def _extract(op: ExtractElement, live: int) -> tuple[int, int] | None:
    index = _index(op)
    return None if index is None else (1 << index, ALL)


def _insert(op: InsertElement, live: int) -> tuple[int, int, int]:
    index = _index(op)
    return (live, ALL, ALL) if index is None else (live & ~(1 << index), live >> index & 1, ALL)


def _shuffle(op: ShuffleVector, live: int) -> tuple[int, int, int] | None:
    if is_scalable(op.type):
        return None
    count, picks = op.lhs.type.lanes, op.mask
    both = bit_mask([pick for lane in lanes_of(live) if (pick := picks[lane]) is not None])
    return both & (1 << count) - 1, both >> count, ALL


def _read(op: RdRegion, live: int) -> tuple[int, ...] | None:
    known = footprint(op)
    if known is None:
        return None
    everything = live + 1 == 1 << len(known.lanes)
    return known.touched if everything else _scatter(known.lanes, live), *_READ_SHAPE


def _write(op: WrRegion, live: int) -> tuple[int, ...] | None:
    known = footprint(op)
    if known is None:
        # Wherever it lands, it moves no lane of the old value.
        return (live, ALL, *_READ_SHAPE, ALL) if op.type is op.old.type else None
    hit, positions = live & known.touched, known.positions
    if not hit:
        return live, *(0,) * 8
    if positions is None:
        new = _gather(known.lanes, hit)
        return live, new, *_READ_SHAPE, ALL
    if hit == known.touched and len(positions) == len(known.lanes):
        new = ALL
    else:
        new = bit_mask([at for lane, at in positions.items() if hit >> lane & 1])
    return live ^ hit, new, *_READ_SHAPE, ALL


_READ_SHAPE = (ALL,) * 6  # three strides, the offset, the parent width and the callee


@lru_cache(maxsize=1 << 14)
def _scatter(lanes: Lanes, positions: int) -> int:
    return bit_mask([lanes[position] for position in lanes_of(positions)])


def _gather(lanes: Lanes, mask: int) -> int:
    return bit_mask([position for position, lane in enumerate(lanes) if mask >> lane & 1])


_RULES: dict[type, Callable[[Any, int], Sequence[int] | None]] = {
    BinaryOp: _lanewise,
    UnaryOp: _lanewise,
    Compare: _lanewise,
    Freeze: _lanewise,
    Phi: _lanewise,
    Call: _call,
    GenXIntrinsic: _call,
    Cast: _cast,
    Select: _select,
    ExtractElement: _extract,
    InsertElement: _insert,
    ShuffleVector: _shuffle,
    RdRegion: _read,
    WrRegion: _write,
}
