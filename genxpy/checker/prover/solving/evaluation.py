"""Computes what a term is from its operands, in any domain of the table."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from typing import Any, TypeAlias

from genxpy.checker.prover.terms.algebra import TABLE_FLAGS
from genxpy.checker.prover.terms.graph import Head, Kind
from genxpy.checker.prover.terms.indirect import Place
from genxpy.semantics.bits import Bits
from genxpy.semantics.lanes import Lanes

_Lanes: TypeAlias = Lanes[Bits]
_MOVES = ("select", "slice", "concat", "vector", "pick", "write", "put", "advance", "flagged")


def is_computable(head: Head, *, exactly: bool) -> bool:
    """Without `exactly`, flags whose poison the table does not know are left out."""
    if exactly and not head.flags <= (TABLE_FLAGS if head.kind is Kind.OPERATION else set()):
        return False
    if head.kind is Kind.MOVE:
        return head.name in _MOVES
    return head.kind <= Kind.POISON or (head.meaning is not None and not head.flushes)


def compute(head: Head, operands: Sequence[Any], domain: type[Bits], count: int) -> Any:
    """`count` cases side by side, as lanes. A `vector` or a `write` gives a tuple of its parts."""
    name, bits = head.name, head.bits
    if head.kind is Kind.CONSTANT:
        return Lanes(domain.filled(bits, count, head.detail))
    if head.kind <= Kind.POISON:
        return (Lanes.all_undef if name == "undef" else Lanes.all_poison)(domain, bits, count)
    if head.meaning is not None:
        result, hazard = head.meaning.apply(*operands), head.meaning.hazard
        return result.tainted(None, hazard(*operands)) if hazard else result
    if name in ("vector", "write"):
        return (head.detail, *operands) if name == "write" else tuple(operands)
    if name == "select":
        return operands[0].select(operands[1], operands[2])
    if name == "slice":
        return operands[0].move_bits(lambda x: (x >> head.detail).resize(bits))
    if name == "concat":
        return _concat(operands, bits)
    if name == "advance":
        return _tainted(Lanes(operands[0].value + operands[1].value), *operands)
    if name == "pick":
        return _pick(head.detail, operands[0], operands[1])
    return _put(head.detail, operands[0], operands[1]) if name == "put" else operands[0]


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


def _start(place: Place, offset: _Lanes) -> Bits:
    wide = offset.value.resize(max(offset.value.width, 32), signed=True)
    return wide.shift_right(place.unit.bit_length() - 1, True)


def _outside(place: Place, like: Bits) -> _Lanes:
    make = Lanes.all_poison if place.strict else Lanes.all_undef
    return make(type(like), like.width, like.count)


def _pick(place: Place, offset: _Lanes, lanes: Sequence[_Lanes]) -> _Lanes:
    start, result = _start(place, offset), _outside(place, lanes[0].value)
    for case in range(-min(place.steps), place.lanes - max(place.steps)):
        result = Lanes(start.equals(case)).select(lanes[case + place.steps[1]], result)
    return _tainted(result, offset)


def _put(lane: int, write: tuple[Any, ...], old: _Lanes) -> _Lanes:
    place, offset, new, mask = write
    start = _start(place, offset)
    for step, value, enabled in zip(place.steps, new, mask, strict=True):
        old = Lanes(start.equals(lane - step)).select(enabled.select(value, old), old)
    if place.strict:
        old = Lanes((start + place.steps[0]).below(place.lanes)).select(
            old, _outside(place, old.value)
        )
    return _tainted(old, offset)
