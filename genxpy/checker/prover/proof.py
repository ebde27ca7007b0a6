"""Proves that one function refines another: how to describe the two, and what to try in turn."""

from __future__ import annotations

from collections import Counter
from contextlib import suppress
from typing import NamedTuple

from genxpy.checker.initial_globals import InitialGlobals
from genxpy.checker.promises import is_cooperative
from genxpy.checker.prover.encoding.arrays import promoted_arrays
from genxpy.checker.prover.encoding.numbering import Lessons, Numbering
from genxpy.checker.prover.obligations import obstacles
from genxpy.checker.prover.solving.ranges import Ranges
from genxpy.checker.prover.solving.search import Lemmas, Search
from genxpy.checker.prover.terms.algebra import Algebra, Refining
from genxpy.checker.prover.terms.graph import Terms, Unsupported
from genxpy.checker.spelling import Spelling
from genxpy.diagnostics import GenxpyError
from genxpy.ir import Block, Call, Effect, Function, effect
from genxpy.ir.instructions.pinning import has_implicit_masks

_MOST_ROUNDS = 6  # of numbering, each with what the last learned about loops
_MOVED = "other threads than in BEFORE may reach {}"


class _Numbered(NamedTuple):
    algebra: Algebra
    sides: tuple[Numbering, Numbering]
    is_simplified: bool
    """Whether terms of BEFORE were refined as they were made."""


class Proof:
    """It takes for granted that each global and callee means the same on both sides."""

    def __init__(
        self,
        before: Function,
        after: Function,
        spelling: Spelling,
        initials: tuple[InitialGlobals, InitialGlobals],
    ) -> None:
        self._functions, self._spelling, self._initials = (before, after), spelling, initials
        self._lessons = (Lessons(), Lessons())
        self._tried: list[_Numbered] = []
        self._gave_up = False
        self.obstacle = ""
        """Why the last attempt failed."""

    def reachable(self) -> tuple[set[Block], set[Block]] | None:
        """The blocks of each side that constant conditions do not rule out."""
        if not self._tried:
            return None
        before, after = ({v.block for v in side.flow.choices} for side in self._tried[-1].sides)
        return before, after

    def unseen(self) -> str | None:
        """After a proof failed: a change whose effect no run of one thread can show."""
        if any(has_implicit_masks(function.module) for function in self._functions):
            return "code changed that `simdcf.any` may mask"
        if not self._tried:
            calls = [op for f in self._functions for op in f.instructions if isinstance(op, Call)]
            calls = [op for op in calls if effect(op) is not Effect.WRITES and is_cooperative(op)]
            return _MOVED.format(calls[0].callee.label) if calls else None
        algebra, sides, _ = self._tried[-1]
        old, new = (side.body.cooperative for side in sides)
        if not (old or new):
            return None
        search, same = Search(algebra, sides, None), []
        with suppress(Unsupported):
            same = [(x, y) for x in old for y in new if x[0] == y[0] and search.holds(x[1], y[1])]
        moved = (old - {x for x, _ in same}) | (new - {y for _, y in same})
        return _MOVED.format(min(moved)[0]) if moved else None

    def by_numbering(self) -> bool:
        before, after = self._functions
        try:
            if not has_implicit_masks(before.module):  # or a store may be masked
                self._lessons[0].arrays = promoted_arrays(before, after)
            # Simplifying BEFORE at once can settle branches, but may go further than AFTER went.
            return self._in_rounds(eager=False) or self._in_rounds(eager=True)
        except (Unsupported, GenxpyError) as reason:  # the latter for a type without a size
            self.obstacle, self._gave_up = getattr(reason, "message", str(reason)), True
        return False

    def _in_rounds(self, *, eager: bool) -> bool:
        kept = self._tried[:]
        for _ in range(_MOST_ROUNDS):
            known, self._tried = sum(map(len, self._lessons)), kept[:]
            numbered = self._number(eager=eager)
            if eager and not numbered.is_simplified and known == sum(map(len, self._lessons)):
                break
            self._tried.append(numbered)
            if self._run_unrolled_loops(numbered):
                self.obstacle = "its loops do not correspond"
            elif self._search(numbered, None):
                return True
            elif known == sum(map(len, self._lessons)):
                break
        return False

    def by_lemmas(self, quick: Lemmas, thorough: Lemmas) -> bool:
        """After `by_numbering` failed."""
        tries = [(numbered, quick) for numbered in self._tried if not self._gave_up]
        try:
            return any(
                self._search(*each) for each in tries + [(n, thorough) for n, _ in tries[:1]]
            )
        except Unsupported as reason:
            self.obstacle = str(reason)
        return False

    def _number(self, *, eager: bool) -> _Numbered:
        (before, after), spelling = self._functions, self._spelling
        exact = Algebra(Terms(before.module.layout))
        second = Numbering(after, (exact, exact), spelling, self._initials[1], self._lessons[1])
        algebra = Refining(exact) if eager else exact
        first = Numbering(before, (exact, algebra), spelling, self._initials[0], self._lessons[0])
        is_simplified = isinstance(algebra, Refining) and algebra.has_refined
        return _Numbered(exact, (first, second), is_simplified)

    def _run_unrolled_loops(self, numbered: _Numbered) -> bool:
        """Where one side has more loops of some trip count, both are to run all of those."""
        sides = numbered.sides
        # Unrolling an outer loop may copy an inner one just so often that their number stays.
        outlines = [[len(visit.block.phis) for visit in side.flow.loops] for side in sides]
        if outlines[0] == outlines[1]:
            return False
        ranges = Ranges(numbered.algebra, sides)
        counts = [
            [
                (visit.block, laps.most)
                for visit, loop in side.flow.loops.items()
                if (laps := ranges.laps(loop))
                and laps.is_exact
                and side.schedule.has_one_exit(visit.block)
            ]
            for side in sides
        ]
        old, new = (Counter([count for _, count in side]) for side in counts)
        unlike = old - new or new - old
        for lessons, side in zip(self._lessons, counts, strict=True) if unlike else ():
            lessons.start_running({header for header, count in side if count in unlike})
        return bool(unlike)

    def _search(self, numbered: _Numbered, lemmas: Lemmas | None) -> bool:
        search = Search(numbered.algebra, numbered.sides, lemmas)
        self.obstacle = next(obstacles(search, *numbered.sides), "")
        return not self.obstacle
