"""Computes what a term is from its operands, in any domain of the table."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from typing import Any, TypeAlias

from genxpy.checker.prover.terms.algebra import TABLE_FLAGS
from genxpy.checker.prover.terms.graph import Head, Kind
from genxpy.semantics.bits import Bits
from genxpy.semantics.lanes import Lanes

_Lanes: TypeAlias = Lanes[Bits]
_MOVES = ("select", "slice", "concat", "advance", "flagged")


def is_computable(head: Head, *, exactly: bool) -> bool:
    """Without `exactly`, flags whose poison the table does not know are left out."""
    if head.count:
        return False
    if exactly and not head.flags <= (TABLE_FLAGS if head.kind is Kind.OPERATION else set()):
        return False
    if head.kind is Kind.MOVE:
        return head.name in _MOVES
    return head.kind <= Kind.POISON or (head.meaning is not None and not head.flushes)


def compute(head: Head, operands: Sequence[Any], domain: type[Bits], count: int) -> Any:
    """`count` cases side by side, as lanes."""
    name, bits = head.name, head.bits
    if head.kind is Kind.CONSTANT:
        return Lanes(domain.filled(bits, count, head.detail))
    if head.kind <= Kind.POISON:
        return (Lanes.all_undef if name == "undef" else Lanes.all_poison)(domain, bits, count)
    if head.meaning is not None:
        result, hazard = head.meaning.apply(*operands), head.meaning.hazard
        return result.tainted(None, hazard(*operands)) if hazard else result
    if name == "select":
        return operands[0].select(operands[1], operands[2])
    if name == "slice":
        return operands[0].move_bits(lambda x: (x >> head.detail).resize(bits))
    if name == "concat":
        return _concat(operands, bits)
    if name == "advance":
        return _tainted(Lanes(operands[0].value + operands[1].value), *operands)
    return operands[0]


def _tainted(result: _Lanes, *sources: _Lanes) -> _Lanes:
    return reduce(lambda lanes, x: lanes.tainted(x.undef_lanes(), x.poison), sources, result)


def _concat(parts: Sequence[_Lanes], bits: int) -> _Lanes:
    whole = parts[-1].move_bits(lambda x: x.resize(bits))
    for part in reversed(parts[:-1]):
        width, wide = part.value.width, part.move_bits(lambda x: x.resize(bits))
        undef = (whole.undef or wide.undef) and whole.undef_bits() << width | wide.undef_bits()
        whole = Lanes(whole.value << width | wide.value, undef, whole.poison).tainted(
            None, part.poison
        )
    return whole
