"""The loop that answers goals, each by an attempt that may ask for further ones.

An attempt is a generator that yields the goals it needs, so a chain of any length takes no
recursion. A goal about a phi is assumed to hold while its incoming values are compared, which is
induction on the loop's iterations.
"""

from __future__ import annotations

from collections.abc import Generator, Iterable
from time import process_time
from typing import Any, TypeAlias

from genxpy.checker.prover.encoding.numbering import Numbering
from genxpy.checker.prover.solving.demand import needed_lanes
from genxpy.checker.prover.terms.algebra import Algebra
from genxpy.checker.prover.terms.graph import MAY_BE_POISON, Kind, Terms, Unsupported
from genxpy.checker.prover.terms.places import Fact

Goal: TypeAlias = tuple[Any, ...]
"""That a term of AFTER refines one of BEFORE: (before, after, computed), then maybe (lanes, place).

`computed` says whether an operation computes with them. Where a lane is only moved, undef may
become anything. In an operation it may not become poison: `and undef, 0` is 0.

`lanes` is the mask of those that matter, and `place` what may be taken as known. Left out or
`None`, they are those of the goal that asks; under a call, all of a vector matters.
"""
Attempt: TypeAlias = Generator[Goal, bool, bool]
_Key: TypeAlias = tuple[int, int, bool, int, Fact]
_MOST_CANDIDATES = 8
_SECONDS, _SECONDS_A_TERM = 4.0, 2e-4


class Goals:
    def __init__(self, algebra: Algebra, after: Numbering, more_seconds: float) -> None:
        self.algebra, self.terms, self._nodes = algebra, algebra.terms, algebra.nodes
        self._anchors, self._places, self.origin = (
            after.body.anchors,
            after.body.places,
            after.body.origin,
        )
        self._needed = needed_lanes(self.terms, after)
        self.refined: dict[int, int] = {}
        """For a term of AFTER, one of BEFORE that it seemed to refine: a hint."""
        self.supposed: set[Fact] = set()
        """Conditions of selects. They are no place in the code, so no hint may weaken them."""
        self._answers: dict[_Key, bool] = {}
        self._trail: list[_Key] = []
        self._steps = 20 * len(self._nodes) + 300_000
        # One step can cost as much as a vector has lanes, so steps alone do not bound the time.
        seconds = _SECONDS + _SECONDS_A_TERM * len(self._nodes)
        self._deadline = process_time() + seconds + more_seconds

    def attempt(self, b: int, a: int, computed: bool, lanes: int, place: Fact) -> Attempt:
        raise NotImplementedError

    def holds(
        self, before: int, after: int, computed: bool = False, place: Fact | None = None
    ) -> bool:
        answers, trail = self._answers, self._trail
        stack: list[tuple[_Key, Attempt, int]] = []
        asker: _Key = (before, after, computed, 0, place or self.origin)
        goal: Goal | None = (before, after, computed)
        answer: Any = False
        while True:
            if goal is not None:
                key = True if goal[0] == goal[1] else self._key(goal, asker)
                answer = key if isinstance(key, bool) else answers.get(key)
                if answer is None:  # which starts the new attempt
                    assert not isinstance(key, bool)
                    self._steps -= 1
                    if self._steps < 0 or (
                        self._steps % 64 == 0 and process_time() > self._deadline
                    ):
                        raise Unsupported("the two sides are too unlike")
                    kinds = self._nodes[key[0]][0].kind, self._nodes[key[1]][0].kind
                    stack.append(
                        (key, self.attempt(*key), len(trail) if Kind.LOOP in kinds else -1)
                    )
                    if Kind.LOOP in kinds:
                        answers[key] = True
                        trail.append(key)
            if not stack:
                return bool(answer)
            asker, attempt, mark = stack[-1]
            try:
                goal = attempt.send(answer)
            except StopIteration as stop:
                answer, goal = stop.value, None
                stack.pop()
                if answer:
                    trail.append(asker)
                    self.refined[asker[1]] = asker[0]
                elif mark >= 0:  # what was shown since may rest on this assumption
                    for shown in trail[mark:]:
                        answers.pop(shown, None)
                    del trail[mark:]
                answers[asker] = answer

    def _key(self, goal: Goal, asker: _Key) -> _Key | bool:
        """The goal in full, made as general as its likely askers need; or else its answer."""
        terms, nodes, (b, a, computed, *rest) = self.terms, self._nodes, goal
        if count := nodes[b][0].count or nodes[a][0].count:
            b, a = terms.spread(b, count), terms.spread(a, count)
        mine, theirs = nodes[b][0], nodes[a][0]
        if mine.bits != theirs.bits or mine.count != theirs.count:
            return False
        lanes = 0
        if count:
            lanes = rest[0] if rest and rest[0] is not None else asker[3] or (1 << count) - 1
            if not lanes:
                return True
            lanes |= self._needed.get(a, 0)
        kind = nodes[terms.unspread(b)][0].kind
        if b == a or kind is Kind.POISON:
            return True
        if kind is Kind.UNDEF:
            if not (computed and terms.doubts[a] & MAY_BE_POISON):
                return True
            if not count and theirs.name != "at":
                return False
        elif mine.kind <= Kind.INPUT and theirs.kind <= Kind.INPUT:
            return False
        place = self._anchors.get(a)
        if place is None:
            place = rest[1] if len(rest) > 1 else asker[4]
            if theirs.kind is Kind.LOOP:
                place = self.origin
            elif count or place not in self.supposed:
                first = self._places.get(a, place)
                place = place if first is place else first.common(place)
        return b, a, computed, lanes, place


def all_hold(pairs: Iterable[tuple[int, int]], computed: bool) -> Attempt:
    for b, a in pairs:
        if b != a and not (yield b, a, computed):
            return False
    return True


def refined_by(
    terms: Terms, candidates: Iterable[int], term: int
) -> Generator[Goal, bool, int | None]:
    """One of the `candidates` of BEFORE that `term` refines. Only the likeliest few are tried."""
    nodes, shapes = terms.nodes, terms.shapes
    alike = [x for x in candidates if nodes[x][0].bits == nodes[term][0].bits]
    alike.sort(
        key=lambda x: (
            x != term,
            shapes[x] != shapes[term],
            nodes[x][0].code != nodes[term][0].code,
        )
    )
    for other in alike[:_MOST_CANDIDATES]:
        if (yield other, term, True):
            return other
    return None
