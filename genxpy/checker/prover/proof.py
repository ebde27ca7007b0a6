"""Proves that one function refines another: what must hold, and the order in which to try."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, islice
from math import lcm

from genxpy.checker.initial_globals import InitialGlobals
from genxpy.checker.prover.encoding.flow import Loop
from genxpy.checker.prover.encoding.numbering import Facts, Numbering
from genxpy.checker.prover.solving.search import Lemmas, Search
from genxpy.checker.prover.terms.algebra import Algebra, Refining
from genxpy.checker.prover.terms.bounds import values
from genxpy.checker.prover.terms.equalities import EQUALITIES
from genxpy.checker.prover.terms.graph import Terms, Unsupported
from genxpy.checker.prover.terms.indirect import Promise
from genxpy.checker.prover.terms.refinements import REFINEMENTS
from genxpy.checker.spelling import Spelling
from genxpy.diagnostics import GenxpyError
from genxpy.ir import Block, Function
from genxpy.ir.instructions.pinning import has_implicit_masks

_MOST_ROUNDS = 4  # of numbering, each with what the last learned about loops
_MOST_CANDIDATES = 48  # hazards of BEFORE to try for one of AFTER
_HAZARDS = {
    "branch": "branch on an undefined value",
    "divisor": "divide by zero",
    "overflow": "overflow in a division",
    "access": "make an invalid access or call",
    "assumption": "assume what is false",
    "undefined": "break a `noundef` promise",
    "claim": "break a promise of its attributes",
}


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
        self._facts = (Facts(), Facts())
        self._sides: tuple[Numbering, Numbering] | None = None
        self._algebra: Algebra
        self._patient: tuple[Algebra, tuple[Numbering, Numbering] | None]
        self.obstacle = ""
        """Why the last attempt failed."""

    def reachable(self) -> tuple[set[Block], set[Block]] | None:
        """The blocks of each side that constant conditions do not rule out."""
        sides = self._sides
        return sides and (set(sides[0].flow.choices), set(sides[1].flow.choices))

    def unseen(self) -> str | None:
        """After a proof failed: a change whose effect no run of one thread can show."""
        if any(has_implicit_masks(function.module) for function in self._functions):
            return "code changed that `simdcf.any` may mask"
        if self._sides is None:
            return None
        before, after = self._sides
        search = Search(self._algebra, None, reducible=False)
        old, new = (
            {(op.callee.label, guard) for op, guard in side.cooperative.items() if op.use_count}
            for side in (before, after)
        )
        same = [(x, y) for x in old for y in new if x[0] == y[0] and search.holds(x[1], y[1])]
        moved = (old - {x for x, _ in same}) | (new - {y for _, y in same})
        return f"other threads than in BEFORE may reach {min(moved)[0]}" if moved else None

    def by_numbering(self) -> bool:
        try:
            for _ in range(_MOST_ROUNDS):
                known = sum(map(len, self._facts))
                self._number(eager=True)
                if self._search(None):
                    return True
                if known == sum(map(len, self._facts)):
                    break
            # BEFORE may have been simplified further than AFTER was.
            eager = self._algebra, self._sides
            self._number(eager=False)
            proved = self._search(None)
            self._patient = self._algebra, self._sides
            self._algebra, self._sides = eager
        except (Unsupported, GenxpyError) as reason:  # the latter for a type without a size
            self.obstacle, self._sides = getattr(reason, "message", str(reason)), None
            return False
        return proved

    def by_lemmas(self, quick: Lemmas, thorough: Lemmas) -> bool:
        """After `by_numbering` failed."""
        if self._sides is None:
            return False
        eager, patient = (self._algebra, self._sides), self._patient
        try:
            for numbered, lemmas in ((patient, quick), (eager, quick), (patient, thorough)):
                self._algebra, self._sides = numbered
                if self._search(lemmas):
                    return True
        except Unsupported as reason:
            self.obstacle = str(reason)
        return False

    def _number(self, *, eager: bool) -> None:
        before, after = self._functions
        terms = Terms(before.module.layout)
        exact = self._algebra = Algebra(terms, EQUALITIES, REFINEMENTS)
        second = Numbering(after, (exact, exact), self._spelling, self._initials[1], self._facts[1])
        algebras = exact, Refining(exact, set(terms.shapes)) if eager else exact
        first = Numbering(before, algebras, self._spelling, self._initials[0], self._facts[0])
        self._sides = first, second

    def _search(self, lemmas: Lemmas | None) -> bool:
        assert self._sides
        before, after = self._sides
        reducible = before.flow.is_reducible and after.flow.is_reducible
        search = Search(self._algebra, lemmas, reducible=reducible)
        self.obstacle = next(_obstacles(search, before, after), "")
        return not self.obstacle


def _obstacles(search: Search, before: Numbering, after: Numbering) -> Iterator[str]:
    """What could not be shown. Only the first counts."""
    if not search.holds(before.start, after.start):
        yield "the two sides may take different paths"
    loops = []
    for loop in after.flow.loops.values():  # in an order in which each already has its partner
        partner = search.partners.get(loop)
        if not isinstance(partner, Loop) or not search.holds(partner.next, loop.next):
            yield f"the two sides may take different paths from block {loop.header.label}"
        else:
            loops.append((partner, loop))
    for partner, loop in loops:
        if not search.holds(partner.state, loop.state):
            yield f"the side effects up to block {loop.header.label} may differ"
    if after.end is not None:
        if before.end is None or not search.holds(before.end[0], after.end[0]):
            yield "the side effects may differ"
        elif not all(map(search.holds, before.end[1:], after.end[1:])):
            yield "the result may differ"
    yield from _new_hazards(search, before, after)
    yield from _new_promises(search, before, after)


def _new_hazards(search: Search, before: Numbering, after: Numbering) -> Iterator[str]:
    """Wherever AFTER may have undefined behaviour, BEFORE must have it too."""
    nodes, shapes = search.terms.nodes, search.terms.shapes
    index: dict[object, list[int]] = {}
    places: dict[int, int] = {}
    for hazard in before.hazards:
        head, what, guard, state = nodes[hazard]
        places[hazard] = len(index.get(head, ()))
        exact = (head, what, guard, state), (head, what, guard), (head, what)
        for key in (*exact, shapes[hazard], (head.code, shapes[what]), head):
            index.setdefault(key, []).append(hazard)
    cursors: dict[object, int] = {}
    for hazard, op in after.hazards.items():
        head, *operands = nodes[hazard]
        if hazard in before.hazards or _is_harmless(search, head.detail, operands[0]):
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


def _is_harmless(search: Search, name: str, what: int) -> bool:
    terms = search.terms
    if name in ("branch", "undefined"):
        return not terms.doubts[what]
    if name == "divisor":
        return not terms.doubts[what] and 0 not in values(terms, what)
    if name == "overflow":  # an undefined divisor is a hazard of its own
        divisor = terms.nodes[what][2]
        return (1 << terms.bits(divisor)) - 1 not in values(terms, divisor)
    return False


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
        period = promise.parent_width * promise.unit
        for other in chain([None], same):
            known += [] if other is None else given[other]
            if promise in known:
                break
            period = lcm(period, *[p.parent_width * p.unit for p in known])
            tried = values(search.terms, offset)[:period]
            if period <= 1 << 16 and all(
                promise.holds(n) or not all(p.holds(n) for p in known) for n in tried
            ):
                break
        else:
            yield "AFTER promises a parent width that BEFORE does not"
