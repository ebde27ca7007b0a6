"""Compares moves at variable offsets, by trying each value that an offset can have.

Offsets that differ by a constant take their values together. With those fixed, the moves are
ordinary ones, whose lanes can be followed.
"""

from __future__ import annotations

from collections.abc import Iterator
from math import gcd

from genxpy.checker.prover.solving.goals import Attempt
from genxpy.checker.prover.solving.links import Link, Links
from genxpy.checker.prover.solving.ranges import Ranges
from genxpy.checker.prover.terms.algebra import Algebra
from genxpy.checker.prover.terms.graph import Kind, Node
from genxpy.checker.prover.terms.places import Fact
from genxpy.checker.prover.terms.spans import Span
from genxpy.checker.prover.terms.vectors import POISON, Vectors, Window

_MOST_MOVES = 2000  # that are made anew for each case
_MOST_OPERATIONS = 3
_MOST_CASES = 1 << 13
_VARIABLE = ("pick", "put")


class OffsetCases:
    def __init__(self, algebra: Algebra, vectors: Vectors, ranges: Ranges, origin: Fact) -> None:
        self._algebra, self._terms, self._nodes = algebra, algebra.terms, algebra.nodes
        self._vectors, self._ranges = vectors, ranges
        self._links = Links(algebra, ranges, origin)

    def attempt(
        self, b: int, a: int, computed: bool, lanes: int, place: Fact, seed: int
    ) -> Attempt:
        """`seed` is a `pick` or a `put` within `b`."""
        # Both sides must stop at the same arithmetic, or only one would have its offsets fixed.
        computes, own = self._nodes[b][0].kind is Kind.OPERATION, self._nodes[seed][1]
        mine, theirs = self._moves(b, computes=computes), self._moves(a, computes=computes)
        if seed not in mine:
            return False
        # AFTER may have kept only the one of several offsets that is least often poison.
        alike = [self._nodes[x][1] for x in mine if self._varies(x)]
        alike = [x for x in alike if self._links.sum(x).factors == self._links.sum(own).factors]
        plainest = min([own, *alike], key=lambda offset: len(self._links.sum(offset).flagged))
        for chosen in dict.fromkeys((plainest, own)):
            if (yield from self._by(chosen, (b, mine), (a, theirs), computed, lanes, place)):
                return True
        return False

    def _by(
        self,
        chosen: int,
        before: tuple[int, list[int]],
        after: tuple[int, list[int]],
        computed: bool,
        lanes: int,
        place: Fact,
    ) -> Attempt:
        terms, (b, mine), (a, theirs) = self._terms, before, after
        if (fixed := self._algebra.simplest(chosen)) in terms.numbers:
            simpler = self._remade(b, self._affected(mine, {chosen}), {chosen: fixed})
            if simpler != b and (yield simpler, a, computed, lanes):
                return True
        links: tuple[dict[int, Link], dict[int, Link]] = {}, {}
        for moves, found in zip((mine, theirs), links, strict=True):
            for offset in dict.fromkeys([self._nodes[x][1] for x in moves if self._varies(x)]):
                if link := (yield from self._links.between(chosen, offset, exact=moves is mine)):
                    found[offset] = link
        mine, theirs = self._affected(mine, set(links[0])), self._affected(theirs, set(links[1]))
        users = [
            (self._nodes[x][0].detail, terms.bits(self._nodes[x][1]), link)
            for moves, found in zip((mine, theirs), links, strict=True)
            for x in moves
            if self._varies(x) and (link := found.get(self._nodes[x][1]))
        ]
        span = self._span(chosen, links[1], place)
        numbers, outside = self._cases(span, terms.bits(chosen), users)
        if len(numbers) > _MOST_CASES:
            return False
        cases = [tuple([self._at(found, n) for found in links]) for n in numbers]
        if outside is not None:  # what is not a mere shift may then be anywhere
            shifts = [
                self._at({x: k for x, k in f.items() if self._is_shift(x, k, chosen)}, outside)
                for f in links
            ]
            cases.append((shifts[0], {**dict.fromkeys(links[1]), **shifts[1]}))
        for first, second in cases:
            if not (
                yield self._remade(b, mine, first), self._remade(a, theirs, second), computed, lanes
            ):
                return False
        if not terms.doubts[chosen]:
            return True
        spoilt = []
        for root, moves, found in zip((b, a), (mine, theirs), links, strict=True):
            reach = {
                x: self._reach(x, k, chosen, span) for x, k in found.items() if k.shares_poison
            }
            spoilt.append(self._remade(root, moves, dict.fromkeys(reach), reach))
        return (yield *spoilt, computed, lanes)

    # The moves

    def _varies(self, term: int) -> bool:
        return self._nodes[term][0].name in _VARIABLE

    def _moves(self, root: int, *, computes: bool) -> list[int]:
        """The terms that only move lanes on their way to `root`, operands first.

        With `computes`, the first operations count too: a lane may turn out to be a constant.
        """
        spare = _MOST_OPERATIONS * computes
        nodes, found, pending, seen = self._nodes, list[int](), [root], {root}
        for term in pending:
            head, *operands = nodes[term]
            if head.name in _VARIABLE or (head.name == "select" and nodes[operands[0]][0].count):
                operands = operands[1:]
            elif head.kind is Kind.OPERATION and spare:
                spare -= 1
            elif head.kind is not Kind.LANES and head.name not in ("at", "slice", "concat"):
                continue
            if len(found) < _MOST_MOVES and not self._terms.are_literal([term]):
                found.append(term)
                fresh = [x for x in dict.fromkeys(operands) if x not in seen]
                seen.update(fresh)
                pending += fresh
        return sorted(found)

    def first_variable(self, term: int) -> int | None:
        """The last `pick` or `put` on the way to `term`."""
        return next(filter(self._varies, reversed(self._moves(term, computes=True))), None)

    def _affected(self, moves: list[int], offsets: set[int]) -> list[int]:
        found: dict[int, None] = {}
        for term in moves:
            operands = self._nodes[term][1:]
            if (self._varies(term) and operands[0] in offsets) or not found.keys().isdisjoint(
                operands
            ):
                found[term] = None
        return list(found)

    def _remade(
        self,
        root: int,
        moves: list[int],
        offsets: dict[int, int] | dict[int, int | None],
        reach: dict[int, Span | None] | None = None,
    ) -> int:
        """`root` with other offsets. `None` is an undefined one, which lies in its `reach`.

        A read outside its vector gives garbage, which is taken for poison on both sides.
        """
        made, terms, vectors = dict[int, int](), self._terms, self._vectors
        for term in moves:
            head, *operands = self._nodes[term]
            node: Node = (head, *[made.get(x, x) for x in operands])
            if head.name in _VARIABLE:
                offset = offsets.get(operands[0], operands[0])
                if offset is None:
                    made[term] = self._spoilt(node, (reach or {}).get(operands[0]))
                else:
                    made[term] = vectors.at_offset(node, offset, POISON)
            elif head.name == "at":
                made[term] = vectors.lane(node[1], head.detail)
            else:
                made[term] = (
                    terms.term(node) if head.kind is Kind.LANES else self._algebra.make(node)
                )
        return made.get(root, root)

    def _spoilt(self, node: Node, reach: Span | None) -> int:
        """A region write with an undefined offset spoils only what the offset's range can reach."""
        terms, head, window = self._terms, node[0], node[0].detail
        poison = terms.poison(head.bits)
        if head.name == "pick" or window.strict or reach is None:
            return terms.spread(poison, head.count)
        first = max(reach.low // window.unit + min(window.steps), 0)
        lanes = range(first, min(reach.high // window.unit + max(window.steps) + 1, head.count))
        if not lanes:
            return int(node[2])
        return self._vectors.write(node[2], terms.spread(poison, len(lanes)), terms.true, lanes)

    # The offsets

    def _is_shift(self, offset: int, link: Link, chosen: int) -> bool:
        return link.is_shift and self._terms.bits(offset) == self._terms.bits(chosen)

    def _span(self, chosen: int, theirs: dict[int, Link], place: Fact) -> Span:
        """What is known at `place` is said of AFTER's terms, so its offsets may tell more."""
        spans = [self._ranges.of(chosen, place)]
        for offset, link in theirs.items():
            if self._is_shift(offset, link, chosen):
                low, high, step = self._ranges.of(offset, place)
                spans.append(Span(low - link.constant, high - link.constant, step))
        return min(spans, key=lambda span: span.size)

    def _reach(self, offset: int, link: Link, chosen: int, span: Span) -> Span | None:
        if not self._is_shift(offset, link, chosen):
            return None
        shifted = Span(span.low + link.constant, span.high + link.constant, span.step)
        return shifted.view(self._terms.bits(offset), True)

    def _cases(
        self, span: Span, bits: int, users: list[tuple[Window, int, Link]]
    ) -> tuple[list[int], int | None]:
        """Values that differ in effect; and if there are others, one that puts all out of reach."""
        shifts = {(w.reach, k.constant) for w, own, k in users if k.is_shift and own == bits}
        inside = {n for reach, constant in shifts for n in _among(reach, constant, span, bits)}
        outside = None
        if span.size <= max(len(inside), 64):
            inside = {n % (1 << bits) for n in span.numbers}
        else:
            outside = next((n for n in span.numbers if n % (1 << bits) not in inside), None)
        effects = {
            (k.scale, k.constant, own, 1 if k.rest is not None else w.unit) for w, own, k in users
        }
        distinct = {
            tuple(
                [
                    (scale * n + constant) % (1 << own) // unit
                    for scale, constant, own, unit in effects
                ]
            ): n
            for n in sorted(inside, reverse=True)
        }
        return sorted(distinct.values()), outside

    def _at(self, links: dict[int, Link], number: int) -> dict[int, int | None]:
        found: dict[int, int | None] = {}
        for offset, (scale, constant, rest, _) in links.items():
            value = self._terms.constant(self._terms.bits(offset), scale * number + constant)
            found[offset] = value if rest is None else self._algebra.binary("add", rest, value)
        return found


def _among(reach: range, constant: int, span: Span, bits: int) -> Iterator[int]:
    """The values in `span` that come within reach once `constant` is added."""
    step, possible, half = gcd(span.step, 1 << bits), span.numbers, 1 << bits - 1
    for offset in reach[(span.low + constant - reach.start) % step :: step]:
        number = (offset - constant) % (1 << bits)
        if -half <= offset < half and span.low + (number - span.low) % (1 << bits) in possible:
            yield number
