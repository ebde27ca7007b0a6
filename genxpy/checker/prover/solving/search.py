"""Decides whether a term of AFTER refines a term of BEFORE, by descending both together."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import repeat
from typing import Protocol

from genxpy.checker.prover.encoding.numbering import Numbering
from genxpy.checker.prover.solving.demand import demands
from genxpy.checker.prover.solving.goals import Attempt, Goals, all_hold
from genxpy.checker.prover.solving.offsets import OffsetCases
from genxpy.checker.prover.solving.origins import Origins
from genxpy.checker.prover.solving.polynomials import Polynomials
from genxpy.checker.prover.solving.ranges import Ranges
from genxpy.checker.prover.solving.wholes import Wholes
from genxpy.checker.prover.solving.wires import Wires
from genxpy.checker.prover.terms.algebra import Algebra
from genxpy.checker.prover.terms.graph import Kind, Node
from genxpy.checker.prover.terms.identities import ALTERNATIVES, READINGS
from genxpy.checker.prover.terms.places import Fact, Levels
from genxpy.checker.prover.terms.rules import build
from genxpy.checker.prover.terms.vectors import Vectors

_DEEPEST_SELECT = 5
_MOST_SUPPOSED = 32  # conditions, as each starts the search of an arm anew
_GUARDED = ("select", "pick", "put")  # whose first operand decides, and so is computed with
_COMPUTING = ("concat", "regroup", "pure", "subroutine")  # poison may spoil more than undef does
_PASSING = ("group", "in state")


class Lemmas(Protocol):
    seconds: float

    def attempt(self, search: Search, before: int, after: int, computed: bool) -> Attempt: ...


class Search(Goals):
    def __init__(
        self, algebra: Algebra, sides: tuple[Numbering, Numbering], lemmas: Lemmas | None
    ) -> None:
        super().__init__(algebra, sides[1], lemmas.seconds if lemmas else 0)
        self._lemmas = lemmas
        self.ranges, self.origins = Ranges(algebra, sides), Origins(self.terms)
        self._vectors = vectors = Vectors(algebra)
        self._cases = cases = OffsetCases(algebra, vectors, self.ranges, self.origin)
        self._wholes = Wholes(self.terms, vectors, self.origins, cases, solver=lemmas is not None)
        self.partners: dict[object, object] = {}
        """Loops, their edges, allocas and freezes of either side, each with its counterpart."""
        self._levels = Levels(self.terms, all(side.schedule.is_reducible for side in sides))
        self._wires = Wires(self.terms, self.origins)
        self._polynomials = Polynomials(
            self.terms, self.ranges, self.partners, self._levels, self.origins
        )

    def attempt(self, b: int, a: int, computed: bool, lanes: int, place: Fact) -> Attempt:
        nodes, algebra = self._nodes, self.algebra
        before, after = nodes[b], nodes[a]
        mine, theirs = before[0], after[0]
        if mine.name == "at" or theirs.name == "at":
            if (yield from self._of_lanes(b, a, computed, place)):
                return True
        elif self._are_alike(before, after):
            inner = mine.kind is Kind.OPERATION or mine.name in _COMPUTING
            inner |= computed and (mine.kind in (Kind.MOVE, Kind.LANES) or mine.name in _PASSING)
            if mine.commutes:
                shapes = self.terms.shapes
                _, x, y = after
                if shapes[before[1]] == shapes[y] != shapes[x]:
                    x, y = y, x
                # The right operand first: it is the constant, or the short end of a chain.
                for first, second in ((x, y), (y, x)):
                    if (yield before[2], second, True) and (yield before[1], first, True):
                        return True
            elif mine.kind > Kind.FRESH:
                is_moved = mine.count and mine.scalar is mine
                masks = demands(self.terms, after, lanes) if is_moved else repeat(None)
                decides = mine.name in _GUARDED
                for x, y, mask in zip(before[1:], after[1:], masks, strict=False):
                    if x != y and mask != 0 and not (yield x, y, inner or decides, mask):
                        break
                    decides = False
                else:
                    return True
        if mine.kind is Kind.LOOP or theirs.kind is Kind.LOOP:
            if (yield from self._of_loops(b, a, computed)):
                return True
        elif mine.kind is theirs.kind is Kind.FRESH:
            alike = mine.detail[0] == theirs.detail[0] and len(before) == len(after)
            pairs = zip(before[1:], after[1:], strict=False)
            if alike and (yield from all_hold(pairs, False)) and self._pair(mine, theirs):
                return True
        if theirs.name == "freeze" and (yield b, after[2], computed):
            return True
        if mine.name == "freeze":
            return self._is_chosen(before, a)
        for rule, known in ALTERNATIVES.matches(self.terms, before):
            if rule.new.name == theirs.name:
                other = build(self.terms, rule.new, known, algebra.make, mine)
                if (yield other, a, computed):
                    return True
        for other in self._readings(before, a, place):
            if (yield b, other, computed):
                return True
        if not mine.count and (yield from self._wires.attempt(b, a)):
            return True
        if not mine.count and (yield from self._polynomials.attempt(b, a, place)):
            return True
        if mine.kind is Kind.OPERATION or mine.kind is Kind.MOVE:
            # One step at the root first: AFTER may have kept what lies below it.
            simpler = algebra.refined(b)
            if simpler is not None and (yield simpler, a, computed):
                return True
            if mine.name == "select" and (yield from self._of_select(before, a, computed)):
                return True
            if mine.name == "select" and (
                yield from self._by_condition(before, after, computed, place)
            ):
                return True
            if mine.name == "concat" and (yield from self._of_parts(b, a)):
                return True
            for other in dict.fromkeys((self._with_known_operands(before), algebra.simplest(b))):
                if other not in (b, simpler) and (yield other, a, computed):
                    return True
        if mine.kind is Kind.OPERATION and mine.bare is not theirs.bare:
            seed = self._cases.first_variable(b)
            if seed and (yield from self._cases.attempt(b, a, computed, lanes, place, seed)):
                return True
        if mine.count:
            return (yield from self._wholes.attempt(b, a, computed, lanes, place))
        if self._lemmas is None:
            return False
        return (yield from self._lemmas.attempt(self, b, a, computed))

    def _are_alike(self, before: Node, after: Node) -> bool:
        """Whether they do the same to their operands. AFTER may promise less."""
        mine, theirs, count = before[0], after[0], self.terms.count
        if mine.bare is not theirs.bare or not theirs.flags <= mine.flags:
            return False
        if mine.kind is Kind.LANES and mine.name != "lanes":
            return list(map(count, before[1:])) == list(map(count, after[1:]))
        return len(before) == len(after)

    def _of_lanes(self, b: int, a: int, computed: bool, place: Fact) -> Attempt:
        """One of the two is a lane that has not been worked out."""
        terms, before, after = self.terms, self._nodes[b], self._nodes[a]
        if before[0] is after[0] and terms.count(before[1]) == terms.count(after[1]):
            lane = before[0].detail
            if (yield before[1], after[1], computed, ~lane if lane < 0 else 1 << lane):
                return True
        if before[0].name == "at" and before[0].detail >= 0:
            varies = self._nodes[before[1]][0].name in ("pick", "put")
            if varies and (yield from self._cases.attempt(b, a, computed, 0, place, before[1])):
                return True
        opened = [self._vectors.opened(x, choices=self._lemmas is not None) for x in (b, a)]
        return opened != [b, a] and (yield *opened, computed)

    def _readings(self, before: Node, a: int, place: Fact) -> Iterator[int]:
        """What else `a` can be taken for at `place`, and is more like `before`."""
        terms, after = self.terms, self._nodes[a]
        for rule, known in READINGS.matches(terms, after):
            if rule.new.is_variable or rule.new.name == before[0].name:
                make = self.algebra.make
                known["result"] = found = build(terms, rule.new, known, make, after[0])
                if not rule.new.is_variable and self._nodes[found][0].code == after[0].code:
                    continue
                if before[0].name.startswith("icmp") and terms.bits(before[1]) <= terms.bits(
                    after[1]
                ):
                    continue
                if all(
                    self.ranges.of(known[name], place).within(*limits, terms.bits(known[name]))
                    for name, limits in rule.limits(known).items()
                ) and not any(self.origins.may_be_undef(known[name]) for name in rule.repeated()):
                    yield found

    def _with_known_operands(self, node: Node) -> int:
        """The same operation on what each operand simplifies to, where that is a constant, or the
        same as for another operand. The others stay as they are, as they may have in AFTER."""
        head, *operands = node
        simplest = [self.algebra.simplest(operand) for operand in operands]
        for index, known in enumerate(simplest) if head.name != "concat" else ():
            twin = operands[simplest.index(known)]
            if known in self.terms.numbers:
                operands[index] = known
            # The twin may be less defined. Only an operation is spoilt by its poison already.
            elif (
                twin != operands[index]
                and head.kind is Kind.OPERATION
                and not self.origins.may_be_undef(twin)
            ):
                operands[index] = twin
        return self.algebra.make((head, *operands))

    def _pair(self, mine: object, theirs: object) -> bool:
        """Make two things each other's only counterpart, unless one is taken."""
        partners = self.partners
        if mine not in partners and theirs not in partners:
            partners[mine], partners[theirs] = theirs, mine
        return partners.get(mine) == theirs

    def _is_chosen(self, frozen: Node, a: int) -> bool:
        """`freeze undef` may become a constant, if it is the same one for every user."""
        free = self._nodes[frozen[2]][0].kind in (Kind.UNDEF, Kind.POISON)
        return free and a in self.terms.numbers and self.partners.setdefault(frozen[0], a) == a

    # Loops

    def _of_loops(self, b: int, a: int, computed: bool) -> Attempt:
        mine, after = self._nodes[b][0], self._nodes[a]
        widens = mine.name == "phi" and after[0].name in ("sext", "zext") and not after[0].flags
        theirs = self._nodes[after[1]][0] if widens else after[0]
        if mine.kind is theirs.kind and mine.name == theirs.name:
            (first, which), (second, other) = mine.detail, theirs.detail
            if len(first.ways) == len(second.ways) and self._pair(first, second):
                if mine.name == "inside":
                    return True
                if mine.name == "arrival":
                    return bool(which == other)
                ways = zip(
                    first.incoming[which], second.incoming[other], second.places, strict=True
                )
                for x, y, place in ways:
                    wide = self.algebra.make((after[0], y)) if widens else y
                    if not (yield x, wide, computed, None, place):
                        break
                else:
                    return True
        # A phi may equal a value from before its loop.
        if mine.name == "phi" and self._levels.precedes(a, self.partners.get(mine.detail[0])):
            pairs = [(x, a) for x in mine.detail[0].incoming[mine.detail[1]]]
        elif after[0].name == "phi" and self._levels.precedes(
            b, self.partners.get(theirs.detail[0])
        ):
            pairs = [(b, y) for y in theirs.detail[0].incoming[theirs.detail[1]]]
        else:
            return False
        for x, y in pairs:
            if not (yield x, y, computed, None, self.origin):
                return False
        return True

    # Selects and parts

    def _of_select(self, before: Node, a: int, computed: bool) -> Attempt:
        _, condition, x, y = before
        after, kind = self._nodes[a], self._nodes[condition][0].kind
        if kind is Kind.UNDEF or kind is Kind.POISON:
            return kind is Kind.POISON or (yield x, a, computed) or (yield y, a, computed)
        known = self.terms.numbers.get(self.algebra.simplest(condition))
        if known is not None:
            return (yield x if known else y, a, computed)
        if after[0].name == "select" and after[0].flags <= before[0].flags:
            arms = [self._given(x, condition, 2), self._given(y, condition, 3)]
            ways = [(condition, after[2:])] * (arms != [x, y])
            for test, others in (*ways, (self.algebra.invert(condition), after[:1:-1])):
                pairs = zip(arms, others, strict=True)
                if (yield test, after[1], True) and (yield from all_hold(pairs, computed)):
                    return True
        return (yield x, a, computed) and (yield y, a, computed)

    def _by_condition(self, before: Node, after: Node, computed: bool, place: Fact) -> Attempt:
        """An arm matters only where the condition chooses it, and that may bound its operands."""
        if (
            before[0].count
            or not self._are_alike(before, after)
            or len(self.supposed) > _MOST_SUPPOSED
        ):
            return False
        if not (yield before[1], after[1], True) or self.origins.may_be_undef(after[1]):
            return False
        for x, y, truth in zip(before[2:], after[2:], (True, False), strict=True):
            if not (yield x, y, computed):
                self.supposed.add(fact := Fact(place, after[1], truth))
                self.ranges.unread.append(fact)
                if not (yield x, y, computed, None, fact):
                    return False
        return True

    def _given(self, term: int, condition: int, arm: int, depth: int = _DEEPEST_SELECT) -> int:
        """`term`, with each nearby select on `condition` replaced by one of its arms."""
        node = self._nodes[term]
        if node[0].name != "select" or not depth:
            return term
        if node[1] == condition:
            return self._given(node[arm], condition, arm, depth - 1)
        x, y = [self._given(part, condition, arm, depth - 1) for part in node[2:]]
        return x if x == y else self.algebra.make((node[0], node[1], x, y))

    def _of_parts(self, b: int, a: int) -> Attempt:
        """Compare part by part, at the seams of AFTER if it has any."""
        slice, theirs = self.algebra.slice, self._nodes[a][0].name == "concat"
        first, pairs = 0, []
        for part in self._nodes[a if theirs else b][1:]:
            bits = self.terms.bits(part)
            pairs.append((slice(b, first, bits), part) if theirs else (part, slice(a, first, bits)))
            first += bits
        return (yield from all_hold(pairs, True))
