"""The span of a term at a place: from its operands, the branches on the way, and loop counters.

This shares no code with the range analysis that the passes use, so that it can judge them.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import gcd
from typing import NamedTuple

from genxpy.checker.prover.encoding.laps import MOST_LAPS
from genxpy.checker.prover.encoding.numbering import Numbering
from genxpy.checker.prover.terms.algebra import Algebra
from genxpy.checker.prover.terms.graph import Head, Kind, Node
from genxpy.checker.prover.terms.places import Fact, Loop
from genxpy.checker.prover.terms.spans import (
    BOUNDED,
    Span,
    everything,
    limits,
    result_span,
    smallest,
    union,
)

_DEEPEST = 24  # operations below a term
_MOST_PHIS = 3  # whose spans are being guessed at once
_MOST_CONSEQUENCES = 64  # of one fact


class _Bound(NamedTuple):
    """Where `fact` holds, a term lies within `limits`, or stands in `relation` to `other`."""

    fact: Fact
    relation: str
    other: int = -1
    limits: tuple[int, int] = (0, 0)


class Laps(NamedTuple):
    most: int
    """How often the header runs at most."""
    is_exact: bool
    counters: dict[int, Span]


class Ranges:
    def __init__(self, algebra: Algebra, sides: Sequence[Numbering]) -> None:
        self._algebra, self._terms, self._nodes = algebra, algebra.terms, algebra.nodes
        self._is_reducible = all(s.schedule.is_reducible for s in sides)
        self._id_bits = {term: n for side in sides for term, n in side.body.id_bits.items()}
        self.unread = [fact for side in sides for fact in side.body.facts][::-1]
        """Facts whose bounds have not been needed yet."""
        self._bounds: dict[int, list[_Bound]] = {}
        self._known: dict[tuple[int, Fact], Span] = {}
        self._phis: dict[int, Span] = {}
        self._guesses = 0
        self._laps: dict[Loop, Laps | None] = {}

    def of(self, term: int, place: Fact, depth: int = _DEEPEST) -> Span:
        """Holds each lane of `term` that is not poison, whenever control is at `place`."""
        if (number := self._terms.numbers.get(term)) is not None:
            return Span(number, number, 0)
        found = self._known.get((term, place))
        if found is None:
            node = self._nodes[term]
            found = (
                self._computed(term, node, place, depth - 1) if depth else everything(node[0].bits)
            )
            for bound in self._bounds_on(term):
                if depth and bound.fact.holds_at(place):
                    found = self._bounded(found, node[0].bits, bound, depth - 1)
            self._known[term, place] = found
        return found

    def _computed(self, term: int, node: Node, place: Fact, depth: int) -> Span:
        head, operands = node[0], node[1:]
        if head.name == "phi":
            return self._of_phi(term, head)
        if head.name in BOUNDED:
            spans = [self.of(x, place, depth) for x in operands]
            return result_span(head, spans, self._terms.bits(node[1]))
        if head.name in ("select", "put"):
            operands = operands[1:3]
        elif head.name == "pick":  # a lane outside is undef, and so may be anything
            operands = operands[1:] if head.detail.strict else ()
        elif head.name not in ("at", "flagged", "lanes", "take", "place") or (
            head.name == "take" and head.doubt
        ):
            operands = ()
        operands = tuple([x for x in set(operands) if not self._is_poison(x)])
        if operands:
            return union([self.of(x, place, depth) for x in operands], head.bits)
        return Span(0, (1 << self._id_bits.get(term, head.bits)) - 1)

    def _is_poison(self, term: int) -> bool:
        return self._nodes[self._terms.unspread(term)][0].kind is Kind.POISON

    # Facts

    def _bounds_on(self, term: int) -> Sequence[_Bound]:
        while self.unread:
            fact = self.unread.pop()
            found = self._undefined_unless if fact.truth is None else self._implied
            for subject, bound in found(fact):
                self._bounds.setdefault(subject, []).append(bound)
        return self._bounds.get(term, ())

    def _undefined_unless(self, fact: Fact) -> Iterator[tuple[int, _Bound]]:
        """A `trunc nsw` that is known not to be poison says that its operand fits."""
        pending = [fact.term]
        for term in pending:
            head, *operands = self._nodes[term]
            if head.name == "trunc":
                for flag in filter(head.flags.__contains__, ("nsw", "nuw")):
                    yield operands[0], _Bound(fact, "in", limits=limits(head.bits, flag == "nsw"))
            spreads = head.meaning is not None and "may-ignore" not in head.traits
            if len(pending) < _MOST_CONSEQUENCES and (spreads or head.name in _STRICT):
                pending += [x for x in operands if x not in pending]

    def _implied(self, fact: Fact) -> Iterator[tuple[int, _Bound]]:
        true, false = self._terms.true, self._terms.false
        pending = [(fact.term, bool(fact.truth))]
        for term, truth in pending:
            head, *operands = self._nodes[term]
            if len(pending) > _MOST_CONSEQUENCES:
                return
            if head.name == "xor" and operands[1] == true:
                pending.append((operands[0], not truth))
            elif head.name == ("and" if truth else "or"):
                pending += [(x, truth) for x in operands]
            elif head.name == "select" and (false if truth else true) in operands[1:]:
                second = operands[2] == (false if truth else true)
                pending += [(operands[0], second), (operands[1 if second else 2], truth)]
            elif head.name in _RELATIONS:
                x, y = operands
                forward, backward = _RELATIONS[head.name][truth]
                yield x, _Bound(fact, forward, y)
                yield y, _Bound(fact, backward, x)

    def _bounded(self, span: Span, bits: int, bound: _Bound, depth: int) -> Span:
        if bound.relation == "in":
            return span.meet(*bound.limits, bits)
        other = self.of(bound.other, bound.fact.parent, depth)
        if bound.relation == "eq":
            return smallest(span, other)
        if bound.relation == "ne":
            is_first, is_last = [(end - other.low) % (1 << bits) == 0 for end in span[:2]]
            return span if other.step else span.clipped(span.low + is_first, span.high - is_last)
        signed, order = bound.relation[0] == "s", bound.relation[1:]
        (low, high), other = limits(bits, signed), other.view(bits, signed)
        if order[0] == "l":
            high = other.high - (order == "lt")
        else:
            low = other.low + (order == "gt")
        return span.meet(low, high, bits)

    # Loops

    def _of_phi(self, term: int, head: Head) -> Span:
        loop, which = head.detail
        if term in self._phis:
            return self._phis[term]
        if not self._is_reducible or len(loop.ways) != 2 or self._guesses == _MOST_PHIS:
            return everything(head.bits)
        laps = self.laps(loop)
        if laps and term in laps.counters:
            return laps.counters[term]
        self._phis[term] = everything(head.bits)  # the start may lead back here, by an outer loop
        first, later = loop.incoming[which]
        start = self.of(first, loop.places[0])

        def after(guess: Span) -> Span:
            """What the phi can be at first, and one lap after it lay within `guess`."""
            saved = self._known, self._phis
            self._known, self._phis = {}, {**self._phis, term: guess}
            self._guesses += 1
            found = self.of(later, loop.places[1])
            self._guesses -= 1
            self._known, self._phis = saved
            return union([start, found], head.bits)

        for guess in _widened(start, after(start), head.bits):
            if _is_within(found := after(guess), guess, head.bits):
                self._phis[term] = found
                break
        return self._phis[term]

    def laps(self, loop: Loop) -> Laps | None:
        """Runs the counters that start at constants, until a test on them ends the loop."""
        if loop not in self._laps:
            runs = self._is_reducible and len(loop.ways) == 2
            self._laps[loop] = self._run(loop) if runs else None
        return self._laps[loop]

    def _run(self, loop: Loop) -> Laps | None:
        numbers, tests, fact = self._terms.numbers, [], loop.places[1]
        while fact.depth > loop.place.depth:
            tests += [fact] * (fact.truth is not None)
            fact = fact.parent
        steps = {phi: loop.incoming[which] for which, phi in loop.phis.items()}
        now = {phi: first for phi, (first, _) in steps.items() if first in numbers}
        seen: dict[int, list[Span]] = {phi: [] for phi in now}
        certain = set(tests)
        for lap in range(1, MOST_LAPS):
            for phi, value in now.items():
                seen[phi].append(Span(numbers[value], numbers[value], 0))
            known: dict[int, int | None] = dict(now)
            results = {test: self._value(test.term, known) for test in tests}
            certain -= {test for test, value in results.items() if value is None}
            if ends := {
                t for t, value in results.items() if value is not None and numbers[value] != t.truth
            }:
                spans = {phi: union(seen[phi], self._terms.bits(phi)) for phi in now}
                return Laps(lap, bool(ends & certain), spans)
            if not certain and lap > 1:
                break
            following = {phi: self._value(steps[phi][1], known) for phi in now}
            now = {phi: value for phi, value in following.items() if value is not None}
        return None

    def _value(self, term: int, known: dict[int, int | None], depth: int = _DEEPEST) -> int | None:
        """The constant that `term` is, when some phis are constants."""
        if term in self._terms.numbers:
            return term
        if term not in known:
            head, *operands = self._nodes[term]
            known[term] = None
            if depth and not head.count and (head.kind is Kind.OPERATION or head.kind is Kind.MOVE):
                values = [self._value(x, known, depth - 1) for x in operands]
                if (
                    None not in values
                    and (made := self._algebra.make((head, *values))) in self._terms.numbers
                ):
                    known[term] = made
        return known[term]


def _widened(start: Span, second: Span, bits: int) -> Iterator[Span]:
    """Guesses at all that a phi can be, from its span at first and after one more lap."""
    yield second
    for signed in (True, False):
        (least, most), (low, high, step) = limits(bits, signed), second.view(bits, signed)
        step = gcd(step, 1 << bits) if start.step else step or 1
        yield Span.of(low, most, step)
        yield Span.of(least + (high - least) % step, high, step)
        yield Span.of(low, most)
    yield Span.of(second.low % (step := gcd(second.step, 1 << bits)), (1 << bits) - 1, step)


def _is_within(span: Span, guess: Span, bits: int) -> bool:
    return any(
        (outer := guess.view(bits, signed)).size == guess.size
        and outer.join(span.view(bits, signed)) == outer
        for signed in (False, True)
    )


_STRICT = ("slice", "concat", "advance", "space")  # poison in any operand makes these poison
# What a compare says of its first and of its second operand, if it is false and if it is true.
_RELATIONS = {
    "icmp eq": (("ne", "ne"), ("eq", "eq")),
    "icmp ult": (("uge", "ule"), ("ult", "ugt")),
    "icmp slt": (("sge", "sle"), ("slt", "sgt")),
}
