"""Decides whether a term of AFTER refines a term of BEFORE, by descending both together.

A pair of phis is assumed to hold while its incoming values are compared, which is induction on the
loop's iterations. Each attempt is a generator that yields the pairs it needs, so a chain of any
length takes no recursion.
"""

from __future__ import annotations

from collections.abc import Generator, Iterable
from typing import Protocol, TypeAlias

from genxpy.checker.prover.encoding.flow import Loop
from genxpy.checker.prover.terms.algebra import Algebra
from genxpy.checker.prover.terms.graph import MAY_BE_POISON, Kind, Node, Unsupported
from genxpy.checker.prover.terms.indirect import OffsetCases
from genxpy.semantics.lanes import signed_value

Pair: TypeAlias = tuple[int, int, bool]
"""A term of BEFORE, one of AFTER, and whether an operation computes with them.

Where a lane is only moved, undef may become anything. In an operation it may not become poison:
`and undef, 0` is 0.
"""
Attempt: TypeAlias = Generator[Pair, bool, bool]

_DEEPEST_SELECT = 5


class Lemmas(Protocol):
    def attempt(self, search: Search, before: int, after: int, computed: bool) -> Attempt: ...


class Search:
    def __init__(self, algebra: Algebra, lemmas: Lemmas | None, *, reducible: bool) -> None:
        self.algebra, self.terms, self._nodes = algebra, algebra.terms, algebra.nodes
        self.cases = OffsetCases(algebra)
        self._lemmas, self._reducible = lemmas, reducible
        self.partners: dict[object, object] = {}
        """Loops, their edges, allocas and freezes of either side, each with its counterpart."""
        self.refined: dict[int, int] = {}
        """For a term of AFTER, one of BEFORE that it seemed to refine: a hint."""
        self._answers: dict[Pair, bool] = {}
        self._trail: list[Pair] = []
        self._levels: dict[int, int] = {}
        self._steps = 20 * len(self._nodes) + 300_000

    def holds(self, before: int, after: int, computed: bool = False) -> bool:
        nodes, answers, trail = self._nodes, self._answers, self._trail
        stack: list[tuple[Pair, Attempt, int]] = []
        pair: Pair | None = (before, after, computed)
        answer = False
        while True:
            if pair is not None:
                b, a, computed = pair
                known = True if b == a else answers.get(pair)
                if known is None:
                    mine, theirs = nodes[b][0].kind, nodes[a][0].kind
                    if mine is Kind.POISON:
                        known = True
                    elif mine is Kind.UNDEF:
                        known = not (computed and self.terms.doubts[a] & MAY_BE_POISON)
                    elif mine <= Kind.INPUT and theirs <= Kind.INPUT:
                        known = False
                if known is None:
                    self._steps -= 1
                    if self._steps < 0:
                        raise Unsupported("the two sides are too unlike")
                    assumed = mine is Kind.LOOP or theirs is Kind.LOOP
                    stack.append(
                        (pair, self._attempt(b, a, computed), len(trail) if assumed else -1)
                    )
                    if assumed:
                        answers[pair] = True
                        trail.append(pair)
                answer = known  # type: ignore[assignment]  # `None` starts the new attempt
            if not stack:
                return answer
            try:
                pair = stack[-1][1].send(answer)
            except StopIteration as stop:
                answer, pair = stop.value, None
                done, _, mark = stack.pop()
                if answer:
                    trail.append(done)
                    self.refined[done[1]] = done[0]
                elif mark >= 0:  # what was shown since may rest on this assumption
                    for shown in trail[mark:]:
                        answers.pop(shown, None)
                    del trail[mark:]
                answers[done] = answer

    def _attempt(self, b: int, a: int, computed: bool) -> Attempt:
        nodes, algebra = self._nodes, self.algebra
        before, after = nodes[b], nodes[a]
        mine, theirs = before[0], after[0]
        if mine.bits != theirs.bits:
            return False
        # A write that a later one covers may be gone, and then their old lanes need not agree.
        if mine.name == "put" and nodes[before[2]][0].name == "put":
            unlike = theirs.name != "put" or self.terms.shapes[b] != self.terms.shapes[a]
            together = self.cases.offset_of(b) == self.cases.offset_of(before[2])
            if unlike and together and (yield from self._by_cases(b, a, computed)):
                return True
        if mine.bare is theirs.bare and theirs.flags <= mine.flags and len(before) == len(after):
            inner = mine.kind is Kind.OPERATION or (computed and mine.kind is Kind.MOVE)
            inner |= mine.name == "concat"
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
                guarded = mine.name in ("select", "pick", "write")
                for index in range(1, len(before)):
                    x, y = before[index], after[index]
                    if x != y and not (yield x, y, inner or (guarded and index == 1)):
                        break
                else:
                    return True
        if mine.kind is Kind.LOOP or theirs.kind is Kind.LOOP:
            if (yield from self._of_loops(b, a, computed)):
                return True
        elif mine.kind is theirs.kind is Kind.FRESH:
            alike = mine.detail[0] == theirs.detail[0] and len(before) == len(after)
            pairs = zip(before[1:], after[1:], strict=False)
            return alike and (yield from self._all(pairs, False)) and self._pair(mine, theirs)
        if mine.kind is Kind.FRESH and mine.name == "freeze":
            return self._is_chosen(before, a)
        if mine.kind is Kind.OPERATION or mine.kind is Kind.MOVE:
            # One step at the root first: AFTER may have kept what lies below it.
            simpler = algebra.refined(b)
            if simpler is not None and (yield simpler, a, computed):
                return True
            if mine.name == "select" and (yield from self._of_select(before, a, computed)):
                return True
            if mine.name == "concat" and (yield from self._of_parts(b, a)):
                return True
            if (yield from self._by_cases(b, a, computed)):
                return True
            for other in dict.fromkeys((self._with_known_operands(before), algebra.simplest(b))):
                if other not in (b, simpler) and (yield other, a, computed):
                    return True
        if self._lemmas is None:
            return False
        return (yield from self._lemmas.attempt(self, b, a, computed))

    def _with_known_operands(self, node: Node) -> int:
        """The same operation on what each operand simplifies to, where that is a constant, or the
        same as for another operand. The others stay as they are, as they may have in AFTER."""
        head, *operands = node
        simplest = [self.algebra.simplest(operand) for operand in operands]
        if head.name not in ("vector", "write", "concat"):
            operands = [
                known if known in self.terms.numbers else operands[simplest.index(known)]
                for known in simplest
            ]
        return self.algebra.make((head, *operands))

    def _all(self, pairs: Iterable[tuple[int, int]], computed: bool) -> Attempt:
        for b, a in pairs:
            if b != a and not (yield b, a, computed):
                return False
        return True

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
        mine, theirs = self._nodes[b][0], self._nodes[a][0]
        if mine.kind is theirs.kind and mine.name == theirs.name:
            (first, lane), (second, other) = mine.detail, theirs.detail
            if len(first.ways) == len(second.ways) and self._pair(first, second):
                if mine.name == "inside":
                    return True
                if mine.name == "arrival":
                    return bool(lane == other)
                pairs = zip(first.incoming[lane], second.incoming[other], strict=True)
                if (yield from self._all(pairs, computed)):
                    return True
        # A phi may equal a value from before its loop.
        if mine.name == "phi" and self._precedes(a, self.partners.get(mine.detail[0])):
            incoming = mine.detail[0].incoming[mine.detail[1]]
            return (yield from self._all([(x, a) for x in incoming], computed))
        if theirs.name == "phi" and self._precedes(b, self.partners.get(theirs.detail[0])):
            incoming = theirs.detail[0].incoming[theirs.detail[1]]
            return (yield from self._all([(b, y) for y in incoming], computed))
        return False

    def _precedes(self, term: int, loop: object) -> bool:
        """Whether `term` stays the same while `loop` runs."""
        if not (self._reducible and isinstance(loop, Loop)):
            return False
        return self.terms.fold(term, self._levels, self._level) < loop.rank

    def _level(self, _: int, node: Node) -> int:
        if node[0].kind is Kind.LOOP:
            return int(node[0].detail[0].rank)
        return max([self._levels[operand] for operand in node[1:]], default=-1)

    # Selects, parts and variable places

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
                if (yield test, after[1], True) and (yield from self._all(pairs, computed)):
                    return True
        return (yield x, a, computed) and (yield y, a, computed)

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
        return (yield from self._all(pairs, True))

    def _by_cases(self, b: int, a: int, computed: bool) -> Attempt:
        """Try each value of a variable offset."""
        cases = self.cases
        mine, theirs = cases.offset_of(b), cases.offset_of(a)
        if mine is None:
            return False
        fixed = self.terms.numbers.get(self.algebra.simplest(mine))
        if fixed is not None:
            number = signed_value(fixed, self.terms.bits(mine))
            if (yield cases.at(b, mine, number), a, computed):
                return True
        if theirs is not None and not (yield mine, theirs, True):
            theirs = None
        cases.reached.clear()
        outside = cases.at(b, mine, None), cases.at(a, theirs, None)
        numbers, may_be_outside = cases.numbers(mine, cases.reached)
        if may_be_outside and not (yield *outside, computed):
            return False
        for number in numbers:
            if not (yield cases.at(b, mine, number), cases.at(a, theirs, number), computed):
                return False
        return True
