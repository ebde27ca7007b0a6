"""Terms for lanes that are read or written at a variable place, and their value in each case.

A `pick` has the operands (offset, vector). A `put` is one lane after a `write`, and has the
operands (write, old lane); the `write` has (offset, new lanes, mask lanes).
"""

from __future__ import annotations

from collections.abc import Sequence
from math import gcd
from typing import NamedTuple

from genxpy.checker.prover.terms.algebra import Algebra
from genxpy.checker.prover.terms.bounds import values
from genxpy.checker.prover.terms.graph import (
    MAY_BE_POISON,
    MAY_BE_UNDEF,
    TOKEN_BITS,
    Head,
    Kind,
    Node,
    Row,
)
from genxpy.semantics.lanes import signed_value

_DEEPEST = 6  # how far below its root a term is searched for the same offset


class Place(NamedTuple):
    """The `detail` of a pick or a write. Each of `steps` is added to `offset // unit`."""

    unit: int
    steps: tuple[int, ...]
    """Of a pick, the region's start and then the lane; of a write, one for each new lane."""
    lanes: int
    """In the whole vector."""
    strict: bool
    """Whether a place outside gives poison, as it does for `extractelement`."""

    @property
    def reach(self) -> range:
        """The offsets at which any lane is inside."""
        return range(-max(self.steps) * self.unit, (self.lanes - min(self.steps)) * self.unit)


class Promise(NamedTuple):
    """That one row of a variable region crosses no multiple of the parent width."""

    parent_width: int
    unit: int
    first: int
    """The row's first lane, counted from `offset // unit`."""
    span: int
    """From that lane to its last."""

    def about(self, a: Algebra, offset: int) -> tuple[int, Promise]:
        offset, place = _split(a, offset, Place(self.unit, (self.first,), 1, strict=False))
        return offset, self._replace(first=place.steps[0])

    def holds(self, number: int) -> bool:
        first = number // self.unit + self.first
        return first // self.parent_width == (first + self.span) // self.parent_width


def _split(a: Algebra, offset: int, place: Place) -> tuple[int, Place]:
    """Move a constant addend from the offset to the steps, where wrapping cannot matter."""
    node, bits = a.operands(offset, "add"), a.terms.bits(offset)
    if node is None or node[0].flags or node[2] not in a.numbers:
        return offset, place
    addend, reach = signed_value(a.numbers[node[2]], bits), place.reach
    if addend % place.unit or abs(addend) + abs(reach.start) + abs(reach.stop) >= 1 << bits - 1:
        return offset, place
    return node[1], place._replace(steps=tuple([s + addend // place.unit for s in place.steps]))


def _head(a: Algebra, name: str, bits: int, place: Place) -> Head:
    doubt = MAY_BE_POISON if place.strict else MAY_BE_UNDEF * (name == "pick")
    return a.terms.head(Kind.MOVE, name, bits, place, doubt=doubt)


def read(a: Algebra, source: Row, offset: int, place: Place, *, from_start: bool) -> list[int]:
    """One lane for each step. With `from_start`, all are undef unless the first lies inside."""
    terms, bits = a.terms, a.terms.bits(source[0])
    offset, place = _split(a, offset, place)
    if merged := _merged_read(a, source, offset, place):
        return read(a, *merged, from_start=True)
    vector, first = terms.vector(source), place.steps[0]
    places = [place._replace(steps=(first if from_start else s, s)) for s in place.steps]
    picks = [terms.term((_head(a, "pick", bits, each), offset, vector)) for each in places]
    return _settled(a, picks, offset)


def _merged_read(
    a: Algebra, source: Row, offset: int, place: Place
) -> tuple[Row, int, Place] | None:
    """A read of a read, both at variable offsets, as one read at their sum.

    The offsets' ranges must keep every lane of both inside, so that neither gives undef.
    """
    window, unit = a.nodes[source[0]], place.unit
    if window[0].name != "pick" or place.strict or offset in a.numbers:
        return None
    outer: Place = window[0].detail
    picks = [a.nodes[lane] for lane in source]
    if outer.strict or outer.unit != unit:
        return None
    for head, *operands in picks:
        if head.name != "pick" or tuple(operands) != window[1:]:
            return None
        if head.detail._replace(steps=outer.steps) != outer:
            return None
    bits, own, other = a.terms.bits(offset), values(a.terms, offset), values(a.terms, window[1])
    if bits != a.terms.bits(window[1]) or (own[-1] + other[-1]) >> bits - 1:
        return None
    if own[0] % unit or (own[0] != own[-1] and own.step % unit):
        return None
    reached = [step for pick in picks for step in pick[0].detail.steps]
    if other[0] // unit + min(reached) < 0 or other[-1] // unit + max(reached) >= outer.lanes:
        return None
    if own[0] // unit + min(place.steps) < 0 or own[-1] // unit + max(place.steps) >= len(source):
        return None
    steps: list[int] = []
    for step in place.steps:  # moving in the window must move as far in the vector
        found = {picks[step + n // unit][0].detail.steps[1] - n // unit for n in own}
        if len(found) > 1:
            return None
        steps += found
    total = a.binary("add", window[1], offset)
    return a.nodes[window[2]][1:], total, outer._replace(steps=tuple(steps))


def write(a: Algebra, old: Row, new: Row, mask: Row, offset: int, place: Place) -> Row:
    terms, bits = a.terms, a.terms.bits(old[0])
    offset, place = _split(a, offset, place)
    head = _head(a, "write", TOKEN_BITS, place)
    action = terms.term((head, offset, terms.vector(new), terms.vector(mask)))
    # A lane that no value of the offset can reach stays as it is, even if the offset is undefined.
    possible, reached = values(terms, offset), range(len(old))
    if not place.strict and possible[-1] >> terms.bits(offset) - 1 == 0:
        first, last = possible[0] // place.unit, possible[-1] // place.unit
        reached = range(first + min(place.steps), last + max(place.steps) + 1)
    lanes = list(old)
    for lane in range(max(reached.start, 0), min(reached.stop, len(old))):
        put = terms.term((terms.head(Kind.MOVE, "put", bits, lane), action, old[lane]))
        (lanes[lane],) = _settled(a, [put], offset)
    return tuple(lanes)


def _settled(a: Algebra, lanes: list[int], offset: int) -> list[int]:
    if offset not in a.numbers:
        return lanes
    number = signed_value(a.numbers[offset], a.terms.bits(offset))
    return [resolve(a, a.nodes[lane], number) for lane in lanes]


def placement(a: Algebra, node: Node) -> tuple[int, Place] | None:
    """The offset and the place of a pick or a put."""
    if node[0].name == "put":
        node = a.nodes[node[1]]
    elif node[0].name != "pick":
        return None
    return node[1], node[0].detail


def resolve(a: Algebra, node: Node, number: int | None) -> int:
    """What a pick or a put is at this offset. `None` stands for all that are out of reach."""
    head, terms = node[0], a.terms
    action = a.nodes[node[1]] if head.name == "put" else node
    place: Place = action[0].detail
    start = place.reach.stop if number is None else number
    start //= place.unit
    if head.name == "pick" or place.strict:
        if not all(0 <= start + step < place.lanes for step in place.steps):
            return terms.poison(head.bits) if place.strict else terms.undef(head.bits)
        if head.name == "pick":
            return int(a.nodes[node[2]][1 + start + place.steps[1]])
    lane: int = node[2]
    wanted, new, mask = head.detail - start, a.nodes[action[2]], a.nodes[action[3]]
    position = 0
    for _ in range(place.steps.count(wanted)):
        position = place.steps.index(wanted, position) + 1
        lane = a.select(mask[position], new[position], lane)
    return lane


class OffsetCases:
    """Replaces the picks and puts near the root of a term by what they are at one offset."""

    def __init__(self, algebra: Algebra) -> None:
        self._algebra = algebra
        self.reached: list[range] = []
        """The reach of each pick and put that was replaced at `None`."""

    def offset_of(self, term: int) -> int | None:
        """A variable offset that makes all of `term` undefined, whenever it is so itself."""
        a = self._algebra
        node = a.nodes[term]
        for _ in range(_DEEPEST):
            if node[0].name not in ("slice", "concat"):
                break
            node = a.nodes[node[1]]
        found = placement(a, node)
        return found[0] if found else None

    def at(self, term: int, offset: int | None, number: int | None, depth: int = _DEEPEST) -> int:
        a = self._algebra
        node = a.nodes[term]
        while (found := placement(a, node)) and found[0] == offset:
            if number is None:
                self.reached.append(found[1].reach)
            term = resolve(a, node, number)
            node = a.nodes[term]
        if depth and offset is not None and node[0].name in ("slice", "concat", "select"):
            return a.make((node[0], *[self.at(x, offset, number, depth - 1) for x in node[1:]]))
        return term

    def numbers(self, offset: int, reaches: Sequence[range]) -> tuple[list[int], bool]:
        """The values that `offset` can have within reach, and whether it can have any other."""
        bits, possible = self._algebra.terms.bits(offset), values(self._algebra.terms, offset)
        low = max(min(reach.start for reach in reaches), -1 << bits - 1)
        high = min(max(reach.stop for reach in reaches), 1 << bits - 1)
        step = gcd(possible.step, 1 << bits)  # which negative numbers keep too
        tried = range(low + (possible.start - low) % step, high, step)
        inside = [n for n in tried if n & (1 << bits) - 1 in possible]
        return inside, len(inside) < (possible[-1] - possible[0]) // possible.step + 1
