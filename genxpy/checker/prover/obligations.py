"""What must hold for AFTER to refine BEFORE: paths, effects, results, hazards and promises."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import chain, islice
from math import lcm

from genxpy.checker.prover.encoding.numbering import Numbering
from genxpy.checker.prover.solving.search import Search
from genxpy.checker.prover.terms.places import Fact, Loop, Visit
from genxpy.checker.prover.terms.widths import Promise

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


def obstacles(search: Search, before: Numbering, after: Numbering) -> Iterator[str]:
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
    """A parent width in AFTER must follow from those that BEFORE gives for the same offset, in a
    block that it runs whenever AFTER runs its own."""
    given: dict[int, dict[int, list[Promise]]] = {}
    for offset, promise, visit in before.promises:
        given.setdefault(offset, {}).setdefault(before.flow.guards[visit], []).append(promise)

    def is_met(guard: int, visit: Visit) -> bool:
        passed = islice(after.guards_on_way(visit), _MOST_CANDIDATES)
        return guard == search.terms.true or any(search.holds(guard, own) for own in passed)

    alike: dict[int, list[int]] = {}
    for offset in given:
        alike.setdefault(search.terms.shapes[offset], []).append(offset)
    for offset, promise, visit in dict.fromkeys(after.promises):
        hints = [search.refined.get(offset, offset), *alike.get(search.terms.shapes[offset], ())]
        near = islice(chain(hints, given), _MOST_CANDIDATES)
        same = (other for other in near if other in given and search.holds(other, offset, True))
        known: list[Promise] = []
        span = search.ranges.of(offset, search.origin).view(search.terms.bits(offset), False)
        period = promise.parent_width * promise.unit
        for other in chain([None], same):
            for guard, promises in () if other is None else given[other].items():
                known += promises if is_met(guard, visit) else []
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
