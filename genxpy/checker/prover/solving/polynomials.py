"""Compares sums and products, such as addresses, by multiplying them out.

An extension passes through arithmetic that does not wrap. A phi that goes up by the same amount in
each lap is its start plus that amount times the number of the lap.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable
from typing import Any, NamedTuple, TypeAlias

from genxpy.checker.prover.solving.goals import Attempt, refined_by
from genxpy.checker.prover.solving.origins import Origins
from genxpy.checker.prover.solving.ranges import Ranges
from genxpy.checker.prover.terms.graph import MAY_BE_POISON, Node, Terms
from genxpy.checker.prover.terms.places import Fact, Levels, Loop
from genxpy.checker.prover.terms.spans import cannot_wrap, limits
from genxpy.semantics.lanes import signed_value

_Factor: TypeAlias = tuple[Any, bool | None]
"""A term, and whether it is read as signed; `None` if its low bits will do. Or a loop's lap."""
_Sum: TypeAlias = dict[frozenset[tuple[_Factor, int]], int]
"""For each product of powers, its coefficient."""

_DEEPEST, _MOST_PRODUCTS = 12, 48
_SIGNS = {"add": 1, "advance": 1, "or": 1, "sub": -1, "mul": 1}
_ARITHMETIC = frozenset({*_SIGNS, "sext", "zext", "phi"})


class _Form(NamedTuple):
    sum: _Sum
    needs: frozenset[int]
    """Unless one of these is poison, the term is not."""
    spreads: frozenset[int]
    """If one of these is poison, the term is."""


class Polynomials:
    def __init__(
        self,
        terms: Terms,
        ranges: Ranges,
        partners: dict[object, object],
        levels: Levels,
        origins: Origins,
    ) -> None:
        self._terms, self._ranges, self._partners = terms, ranges, partners
        self._levels, self._origins = levels, origins
        self._known: dict[Hashable, _Form] = {}
        self._stepping: frozenset[int] = frozenset()

    def attempt(self, b: int, a: int, place: Fact) -> Attempt:
        terms, bits = self._terms, self._terms.bits(b)
        if bits == 1 or not _ARITHMETIC & {terms.nodes[b][0].name, terms.nodes[a][0].name}:
            return False
        mine, theirs = (self._of(term, bits, None, place, _DEEPEST) for term in (b, a))
        if sorted(mine.sum.values()) != sorted(theirs.sum.values()):
            return False
        known, same = _factors(mine.sum), dict[_Factor, _Factor]()
        for factor in _factors(theirs.sum):
            term, signed = factor
            if isinstance(term, Loop):
                same[factor] = self._partners.get(term), None
                continue
            others = [
                x for x, s in known if s is signed and isinstance(x, int) and (x, term) != (b, a)
            ]
            other = yield from refined_by(terms, others, term)
            if other is None:
                return False
            same[factor] = other, signed
        renamed = {frozenset([(same[f], n) for f, n in key]): c for key, c in theirs.sum.items()}
        if len(set(same.values())) < len(same) or renamed != mine.sum:
            return False
        if self._origins.may_be_undef(a):  # each use may see another value, so it does not cancel
            return False
        for term in theirs.needs:
            others = [x for x in mine.spreads if (x, term) != (b, a)]
            if (
                terms.doubts[term] & MAY_BE_POISON
                and (yield from refined_by(terms, others, term)) is None
            ):
                return False
        return True

    def _of(self, term: int, bits: int, signed: bool | None, place: Fact, depth: int) -> _Form:
        """`term` in `bits` bits. If it has fewer, `signed` says how it is extended."""
        terms, node = self._terms, self._terms.nodes[term]
        signed = None if node[0].bits >= bits else signed
        if (number := terms.numbers.get(term)) is not None:
            number = signed_value(number, node[0].bits) if signed else number
            return _Form(_reduced({frozenset(): number}, bits), frozenset(), frozenset())
        key = term, bits, signed, place, self._stepping
        if key not in self._known:
            found = self._expanded(term, node, bits, signed, place, depth - 1) if depth else None
            if found is None or len(found.sum) > _MOST_PRODUCTS:
                if signed is False and self._is_natural(term, place):
                    signed = True
                found = _Form(_single((term, signed)), frozenset([term]), frozenset())
            needs = frozenset([term]) if node[0].flags else found.needs
            self._known[key] = _Form(found.sum, needs, found.spreads | {term})
        return self._known[key]

    def _is_natural(self, term: int, place: Fact) -> bool:
        bits = self._terms.bits(term)
        return self._ranges.of(term, place).within(0, limits(bits, True)[1], bits)

    def _expanded(
        self, term: int, node: Node, bits: int, signed: bool | None, place: Fact, depth: int
    ) -> _Form | None:
        head, name = node[0], node[0].name
        if name == "phi":
            return None if term in self._stepping else self._in_laps(term, bits, signed, depth)
        if name == "sext" and signed is not False:
            return self._of(node[1], bits, True, place, depth)
        if name == "zext":
            return self._of(node[1], bits, "nneg" in head.flags, place, depth)
        flag = "nsw" if signed else "nuw"
        if name == "trunc" or (name == "slice" and not head.detail):
            span, have = self._ranges.of(node[1], place), self._terms.bits(node[1])
            if (
                signed is None
                or flag in head.flags
                or span.within(*limits(head.bits, signed), have)
            ):
                return self._of(node[1], bits, signed, place, depth)
        if name not in _SIGNS:
            return None
        if (signed is not None or name == "or") and "disjoint" not in head.flags:
            spans = [self._ranges.of(x, place) for x in node[1:]]
            if flag not in head.flags and not cannot_wrap(head, *spans, signed=bool(signed)):
                return None
        x, y = (self._of(operand, bits, signed, place, depth) for operand in node[1:])
        total = _product(x.sum, y.sum) if name == "mul" else _added(x.sum, y.sum, _SIGNS[name])
        return _Form(_reduced(total, bits), x.needs | y.needs, x.spreads | y.spreads)

    def _in_laps(self, phi: int, bits: int, signed: bool | None, depth: int) -> _Form | None:
        loop, which = self._terms.nodes[phi][0].detail
        if len(loop.ways) != 2 or not self._levels.is_reducible:
            return None
        first, later = loop.incoming[which]
        outer, self._stepping = self._stepping, self._stepping | {phi}
        following = self._of(later, bits, signed, loop.places[1], depth)
        itself = self._of(phi, bits, signed, loop.places[1], depth)
        self._stepping = outer
        step = _reduced(_added(following.sum, itself.sum, -1), bits)
        for term, _ in _factors(step):
            if (
                term.rank >= loop.rank
                if isinstance(term, Loop)
                else not self._levels.precedes(term, loop)
            ):
                return None
        start = self._of(first, bits, signed, loop.places[0], depth)
        total = _added(start.sum, _product(step, _single((loop, None))), 1)
        needs = following.needs - {phi}
        if not all(self._levels.precedes(term, loop) for term in needs):  # a flag in the step
            return _Form(_reduced(total, bits), frozenset([phi]), frozenset())
        return _Form(_reduced(total, bits), start.needs | needs, frozenset())


def _single(factor: _Factor) -> _Sum:
    return {frozenset([(factor, 1)]): 1}


def _factors(total: _Sum) -> list[_Factor]:
    return list(dict.fromkeys([factor for key in total for factor, _ in key]))


def _reduced(total: _Sum, bits: int) -> _Sum:
    return {key: c % (1 << bits) for key, c in total.items() if c % (1 << bits)}


def _added(x: _Sum, y: _Sum, sign: int) -> _Sum:
    return {key: x.get(key, 0) + sign * y.get(key, 0) for key in x | y}


def _product(x: _Sum, y: _Sum) -> _Sum:
    total: _Sum = {}
    for first, c in x.items():
        for second, d in y.items():
            key = frozenset((Counter(dict(first)) + Counter(dict(second))).items())
            total[key] = total.get(key, 0) + c * d
    return total
