"""Proves that one function refines another: what must hold, and the order in which to try."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from math import lcm
from typing import NamedTuple

from genxpy.checker.initial_globals import InitialGlobals
from genxpy.checker.promises import is_cooperative
from genxpy.checker.prover.encoding.arrays import promoted_arrays
from genxpy.checker.prover.encoding.numbering import Lessons, Numbering
from genxpy.checker.prover.solving.ranges import Ranges
from genxpy.checker.prover.solving.search import Lemmas, Search
from genxpy.checker.prover.terms.algebra import Algebra, Refining
from genxpy.checker.prover.terms.graph import Terms, Unsupported
from genxpy.checker.prover.terms.places import Fact, Loop
from genxpy.checker.prover.terms.widths import Promise
from genxpy.checker.spelling import Spelling
from genxpy.diagnostics import GenxpyError
from genxpy.ir import Block, Call, Effect, Function, effect
from genxpy.ir.instructions.pinning import has_implicit_masks

_MOST_ROUNDS = 6  # of numbering, each with what the last learned about loops
_MOST_CANDIDATES = 48  # hazards of BEFORE to try for one of AFTER
_MOVED = "other threads than in BEFORE may reach {}"
_HAZARDS = {
    "branch": "branch on an undefined value",
    "divisor": "divide by zero",
    "overflow": "overflow in a division",
    "access": "make an invalid access or call",
    "assumption": "assume what is false",
    "undefined": "break a `noundef` promise",
    "claim": "break a promise of its attributes",
}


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
        refining = Refining(exact, set(exact.terms.shapes) if eager else set())
        algebras = exact, refining if eager else exact
        first = Numbering(before, algebras, spelling, self._initials[0], self._lessons[0])
        return _Numbered(exact, (first, second), refining.has_refined)

    def _run_unrolled_loops(self, numbered: _Numbered) -> bool:
        """Where one side has more loops of some trip count, both are to run all of those."""
        before, after = sides = numbered.sides
        if [len(loop.ways) for loop in before.flow.loops.values()] == [
            len(loop.ways) for loop in after.flow.loops.values()
        ] and not _have_other_counters(before, after):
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
        self.obstacle = next(_obstacles(search, *numbered.sides), "")
        return not self.obstacle


def _have_other_counters(before: Numbering, after: Numbering) -> bool:
    """Unrolling an outer loop may copy an inner one just so often that the total stays."""
    old, new = ([len(visit.block.phis) for visit in side.flow.loops] for side in (before, after))
    return old != new


def _obstacles(search: Search, before: Numbering, after: Numbering) -> Iterator[str]:
    """What could not be shown. Only the first counts."""
    if not search.holds(before.start, after.start):
        yield "the two sides may take different paths"
    loops = []
    for loop in after.flow.loops.values():  # in an order in which each already has its partner
        partner = search.partners.get(loop)
        if not isinstance(partner, Loop) or not search.holds(
            partner.next, loop.next, place=loop.place
        ):
            yield f"the two sides may take different paths from block {loop.header.block.label}"
        else:
            loops.append((partner, loop))
    for partner, loop in loops:
        if not search.holds(partner.state, loop.state):
            yield f"the side effects up to block {loop.header.block.label} may differ"
    if after.end is not None:
        holds = partial(search.holds, place=after.last_place)
        if before.end is None or not holds(before.end[0], after.end[0]):
            yield "the side effects may differ"
        elif not all(map(holds, before.end[1:], after.end[1:])):
            yield "the result may differ"
    yield from _new_hazards(search, before, after)
    yield from _new_promises(search, before, after)


def _new_hazards(search: Search, before: Numbering, after: Numbering) -> Iterator[str]:
    """Wherever AFTER may have undefined behaviour, BEFORE must have it too."""
    nodes, shapes = search.terms.nodes, search.terms.shapes
    index: dict[object, list[int]] = {}
    places: dict[int, int] = {}
    for hazard in before.body.hazards:
        head, what, guard, state = nodes[hazard]
        places[hazard] = len(index.get(head, ()))
        exact = (head, what, guard, state), (head, what, guard), (head, what)
        for key in (*exact, shapes[hazard], (head.code, shapes[what]), head):
            index.setdefault(key, []).append(hazard)
    cursors: dict[object, int] = {}
    for hazard, op in after.body.hazards.items():
        head, *operands = nodes[hazard]
        place = after.body.anchors[hazard]
        if hazard in before.body.hazards or _is_harmless(search, head.detail, operands[0], place):
            continue
        what, guard, state = [search.refined.get(term, term) for term in operands]
        hints = (head, what, guard, state), (head, what, guard), shapes[hazard], (head, what)
        alike, cursor = index.get(head, []), cursors.get(head, 0)
        candidates = chain(
            *[islice(index.get(key, ()), 8) for key in (*hints, (head.code, shapes[operands[0]]))],
            alike[cursor : cursor + _MOST_CANDIDATES],
            alike[max(cursor - _MOST_CANDIDATES, 0) : cursor],
        )
        found = next((other for other in candidates if search.holds(other, hazard)), None)
        if found is None:
            yield f"line {op.line} of AFTER may {_HAZARDS[head.detail]} where BEFORE does not"
        else:
            cursors[head] = places[found]


def _is_harmless(search: Search, name: str, what: int, place: Fact) -> bool:
    terms = search.terms
    if name in ("branch", "undefined"):
        return not terms.doubts[what]
    if name not in ("divisor", "overflow"):
        return False
    divisor = what if name == "divisor" else terms.nodes[what][2]
    span = search.ranges.of(divisor, place).view(bits := terms.bits(divisor), False)
    if name == "divisor":
        return not terms.doubts[what] and span.low > 0
    return span.high < (1 << bits) - 1  # an undefined divisor is a hazard of its own


def _new_promises(search: Search, before: Numbering, after: Numbering) -> Iterator[str]:
    """A parent width in AFTER must follow from those that BEFORE gives for the same offset."""
    given: dict[int, list[Promise]] = {}
    for offset, promise in before.lanes.promises:
        given.setdefault(offset, []).append(promise)
    alike: dict[int, list[int]] = {}
    for offset in given:
        alike.setdefault(search.terms.shapes[offset], []).append(offset)
    for offset, promise in dict.fromkeys(after.lanes.promises):
        hints = [search.refined.get(offset, offset), *alike.get(search.terms.shapes[offset], ())]
        near = islice(chain(hints, given), _MOST_CANDIDATES)
        same = (other for other in near if other in given and search.holds(other, offset, True))
        known: list[Promise] = []
        span = search.ranges.of(offset, search.origin).view(search.terms.bits(offset), False)
        period = promise.parent_width * promise.unit
        for other in chain([None], same):
            known += [] if other is None else given[other]
            if promise in known:
                break
            period = lcm(period, *[p.parent_width * p.unit for p in known])
            tried = span.numbers[:period]
            if period <= 1 << 16 and all(
                promise.holds(n) or not all(p.holds(n) for p in known) for n in tried
            ):
                break
        else:
            yield "AFTER promises a parent width that BEFORE does not"
