"""Terms for whole vectors whose lanes are moved, and the way from a vector to one of its lanes.

| name | operands | detail |
|---|---|---|
| `lanes` | each lane | |
| `take` | sources, whose lanes are numbered on | for each lane, where it comes from |
| `place` | old, new | for each new lane, where it goes |
| `regroup` | a vector or scalar of the same size | |
| `pick` | offset, source | a `Window` |
| `put` | offset, old, new, mask | a `Window` |

A lane is only worked out when someone asks. Until then it is `at` of the vector that computes it.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from genxpy.checker.prover.terms.algebra import Algebra
from genxpy.checker.prover.terms.graph import MAY_BE_POISON, MAY_BE_UNDEF, Head, Kind, Node
from genxpy.semantics.lanes import signed_value

UNDEF, POISON = -1, -2
"""Positions of a `take` that name no lane. `UNDEF` in a `place` leaves that lane out."""
_MOST_CHOICES = 64  # of a variable position that is spelt out as selects


class Window(NamedTuple):
    """Lanes at a variable place. Each of `steps` is added to `offset // unit`."""

    unit: int
    steps: tuple[int, ...]
    lanes: int
    """In the whole vector."""
    strict: bool = False
    """Whether a place outside gives poison, as it does for `extractelement`."""
    from_start: bool = False
    """Whether all lanes of a read are undef unless the first lies inside."""

    @property
    def reach(self) -> range:
        """The offsets at which any lane is inside."""
        return range(-max(self.steps) * self.unit, (self.lanes - min(self.steps)) * self.unit)


@lru_cache(4096)
def landing(head: Head) -> dict[int, int]:
    """For each lane that a `place` sets, the new lane that lands there last."""
    return {at: index for index, at in enumerate(head.detail) if at >= 0}


class Vectors:
    """A negative lane number stands for any one lane, the same throughout, of the mask `~lane`."""

    def __init__(self, algebra: Algebra) -> None:
        self._algebra, self._terms, self._nodes = algebra, algebra.terms, algebra.nodes
        self._lanes: dict[tuple[int, int], int] = {}

    # Building

    def _move(self, name: str, count: int, detail: object, *operands: int, doubt: int = 0) -> int:
        terms = self._terms
        bits = terms.bits(operands[1 if name in ("pick", "put") else 0])
        head = terms.head(Kind.LANES, name, bits, detail, doubt=doubt, count=count)
        return self._settled(terms.term((head, *operands)))

    def _settled(self, term: int) -> int:
        """A vector of one lane is a scalar, and a move of constants is a constant."""
        head, *operands = self._nodes[term]
        if head.count == 1:
            return self.lane(term, 0)
        return self._terms.lanes(self.all(term)) if self._terms.are_literal(operands) else term

    def take(self, sources: Sequence[int], positions: tuple[int, ...]) -> int:
        terms, low, high = self._terms, min(positions), max(positions)
        if len(sources) == 2 and high < terms.count(sources[0]):
            sources = sources[:1]
        if len(sources) == 1 and low >= 0:
            if low == high:
                return terms.spread(self.lane(sources[0], low), len(positions))
            if len(positions) == terms.count(sources[0]) and positions == _all(len(positions)):
                return sources[0]
        doubt = 0
        if low < 0:
            doubt = MAY_BE_UNDEF * (UNDEF in positions) | MAY_BE_POISON * (low == POISON)
        return self._move("take", len(positions), positions, *sources, doubt=doubt)

    def read(
        self,
        source: int,
        positions: Sequence[int],
        *,
        from_start: bool = False,
        outside: int = UNDEF,
    ) -> int:
        count = self._terms.count(source)
        if from_start and not 0 <= positions[0] < count:
            positions = (UNDEF,) * len(positions)
        return self.take((source,), _inside(positions, count, outside))

    def write(self, old: int, new: int, mask: int, positions: Sequence[int]) -> int:
        """A lane outside is lost."""
        terms, count = self._terms, self._terms.count(old)
        positions = _inside(positions, count)
        if terms.unspread(mask) != terms.true:
            enabled = terms.spread(mask, len(positions))
            if terms.are_literal([enabled]) and terms.numbers.keys() >= set(self.all(enabled)):
                pairs = zip(positions, self.all(enabled), strict=True)
                positions = tuple([at if bit == terms.true else UNDEF for at, bit in pairs])
            elif len(set(positions)) == len(positions):
                new = self._algebra.select(mask, new, self.take((old,), positions))
            else:  # the last enabled lane wins
                for at, lane, bit in zip(positions, self.all(new), self.all(enabled), strict=True):
                    old = self.write(old, lane, bit, (at,))
                return old
        if max(positions) < 0:
            return old
        if len(positions) == count and positions == _all(count):
            return new
        return self._move("place", count, positions, old, new)

    def regroup(self, source: int, bits: int, count: int) -> int:
        terms = self._terms
        if terms.bits(source) == bits:
            return source
        head = terms.head(Kind.LANES, "regroup", bits, count=count)
        return self._settled(terms.term((head, source)))

    def _start(self, offset: int, window: Window) -> list[int] | None:
        """The positions, if the offset is a constant."""
        number = self._terms.numbers.get(offset)
        if number is None:
            return None
        start = signed_value(number, self._terms.bits(offset)) // window.unit
        return [start + step for step in window.steps]

    def pick(self, offset: int, source: int, window: Window, outside: int = UNDEF) -> int:
        terms, positions = self._terms, self._start(offset, window)
        if positions is None:
            doubt = MAY_BE_POISON if window.strict else MAY_BE_UNDEF
            head = terms.head(
                Kind.LANES, "pick", terms.bits(source), window, doubt=doubt, count=len(window.steps)
            )
            found = terms.term((head, offset, source))
            return found if head.count > 1 else self.lane(found, 0)
        if window.strict and not 0 <= positions[0] < window.lanes:
            return terms.poison(terms.bits(source))
        return self.read(source, positions, from_start=window.from_start, outside=outside)

    def put(self, offset: int, old: int, new: int, mask: int, window: Window) -> int:
        terms, positions = self._terms, self._start(offset, window)
        if positions is None:
            doubt, bits = MAY_BE_POISON * window.strict, terms.bits(old)
            head = terms.head(Kind.LANES, "put", bits, window, doubt=doubt, count=window.lanes)
            found = terms.term((head, offset, old, new, terms.spread(mask, len(window.steps))))
            return found if head.count > 1 else self.lane(found, 0)
        if window.strict and not 0 <= positions[0] < window.lanes:
            return terms.spread(terms.poison(terms.bits(old)), window.lanes)
        return self.write(old, new, mask, positions)

    def at_offset(self, node: Node, offset: int, outside: int = UNDEF) -> int:
        """A `pick` or a `put`, with another offset."""
        if node[0].name == "pick":
            return self.pick(offset, node[2], node[0].detail, outside)
        return self.put(offset, node[2], node[3], node[4], node[0].detail)

    # Lanes

    def all(self, term: int) -> list[int]:
        return [self.lane(term, index) for index in range(self._terms.count(term))]

    def lane(self, term: int, index: int) -> int:
        """One lane. Moves and integer arithmetic are worked out, and the rest is left as `at`."""
        known, root = self._lanes, self._follow(term, index)
        stack = [root]
        while stack:
            top = stack[-1]
            head = (node := self._nodes[top[0]])[0]
            if not head.count:
                known[top] = top[0]
            elif top not in known:
                if head.is_lazy or (head.name == "regroup" and top[1] < 0):
                    known[top] = self._at(*top)
                else:
                    wanted = self._wanted(node, top[1])
                    if missing := [each for each in wanted if each not in known]:
                        stack += missing
                        continue
                    known[top] = self._combine(node, top[1], [known[each] for each in wanted])
            stack.pop()
        return known[root]

    def _at(self, term: int, index: int) -> int:
        terms = self._terms
        return terms.term((terms.head(Kind.CALL, "at", terms.bits(term), index), term))

    def _follow(self, term: int, index: int) -> tuple[int, int]:
        """The vector or scalar from which moves bring this lane."""
        terms, nodes = self._terms, self._nodes
        while (head := (node := nodes[term])[0]).count:
            if term in terms.splats:
                term = terms.splats[term]
            elif index < 0 or head.kind is not Kind.LANES:
                return term, index
            elif head.name == "lanes":
                term = node[1 + index]
            elif head.name == "place":
                found = landing(head).get(index)
                term, index = (node[1], index) if found is None else (node[2], found)
            elif head.name != "take":
                return term, index
            elif (index := head.detail[index]) < 0:
                term = terms.undef(head.bits) if index == UNDEF else terms.poison(head.bits)
            else:
                for term in node[1:]:
                    if index < terms.count(term):
                        break
                    index -= terms.count(term)
        return term, 0

    def _wanted(self, node: Node, index: int) -> list[tuple[int, int]]:
        if node[0].name != "regroup":
            return [self._follow(operand, index) for operand in node[1:]]
        have, want = self._terms.bits(node[1]), node[0].bits
        parts = range(index * want // have, (index * want + want - 1) // have + 1)
        return [self._follow(node[1], part) for part in parts]

    def _combine(self, node: Node, index: int, lanes: list[int]) -> int:
        a, head = self._algebra, node[0]
        if head.name != "regroup":
            return a.make((head.scalar, *lanes))
        have = self._terms.bits(node[1])
        start, parts = index * head.bits % have, []
        for at, lane in zip(range(0, have * len(lanes), have), lanes, strict=True):
            low, high = max(start - at, 0), min(start + head.bits - at, have)
            parts.append(a.slice(lane, low, high - low))
        return parts[0] if len(parts) == 1 else a.concat(parts)

    def opened(self, term: int, *, choices: bool) -> int:
        """An `at`, worked out one step if it can be. With `choices`, variable places can be."""
        terms, at = self._terms, self._nodes[term]
        if at[0].name != "at":
            return term
        node, index = self._nodes[at[1]], at[0].detail
        head = node[0]
        if head.scalar is not head:
            return self._combine(node, index, [self.lane(x, index) for x in node[1:]])
        if head.name == "phi" and index >= 0:
            loop, which = head.detail[0], (head.detail[1], index)
            if which not in loop.phis:
                lane = terms.head(Kind.LOOP, "phi", head.bits, (loop, which), doubt=head.doubt)
                loop.phis[which] = terms.term((lane,))
                loop.incoming[which] = [self.lane(x, index) for x in loop.incoming[which[0]]]
            return int(loop.phis[which])
        if head.name in ("pick", "put") and choices and index >= 0:
            return self._choices(node, index) if head.detail.lanes <= _MOST_CHOICES else term
        return term

    def _choices(self, node: Node, index: int) -> int:
        a, terms, window = self._algebra, self._terms, node[0].detail
        offset = a.resize(node[1], bits := max(terms.bits(node[1]), 32), signed=True)
        start = a.with_number("ashr", offset, window.unit.bit_length() - 1)

        def at(position: int) -> int:
            fixed = terms.constant(bits, position * window.unit)
            return self.lane(self.at_offset(node, fixed), index)

        found = outside = at(window.reach.stop // window.unit)
        for position in range(window.reach.start // window.unit, window.reach.stop // window.unit):
            if (lane := at(position)) != outside:
                found = a.select(a.with_number("icmp eq", start, position), lane, found)
        return (
            a.select(a.binary("icmp eq", start, start), found, found) if found == outside else found
        )


@lru_cache(256)
def _all(count: int) -> tuple[int, ...]:
    return tuple(range(count))


def _inside(positions: Sequence[int], count: int, outside: int = UNDEF) -> tuple[int, ...]:
    if min(positions) >= 0 and max(positions) < count:
        return tuple(positions)
    return tuple([at if 0 <= at < count else outside for at in positions])
