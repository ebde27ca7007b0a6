"""Compares two whole vectors that are made in different ways.

Lanes that come from the same place in two vectors make one goal about those. Only what is left is
compared lane by lane, so the cost follows the size of the change.
"""

from __future__ import annotations

from collections.abc import Generator

from genxpy.checker.prover.solving.demand import lanes_of, mask_of
from genxpy.checker.prover.solving.goals import Attempt, Goal
from genxpy.checker.prover.solving.offsets import OffsetCases
from genxpy.checker.prover.solving.origins import Origins, is_move, unpack
from genxpy.checker.prover.terms.graph import MAY_BE_POISON, Kind, Terms
from genxpy.checker.prover.terms.places import Fact
from genxpy.checker.prover.terms.vectors import Vectors


class Wholes:
    def __init__(
        self, terms: Terms, vectors: Vectors, origins: Origins, cases: OffsetCases, *, solver: bool
    ) -> None:
        self._terms, self._nodes, self._vectors = terms, terms.nodes, vectors
        self._origins, self._cases, self._has_solver = origins, cases, solver

    def attempt(self, b: int, a: int, computed: bool, lanes: int, place: Fact) -> Attempt:
        nodes, left = self._nodes, lanes_of(lanes)
        mine, theirs = nodes[b][0], nodes[a][0]
        if is_move(mine) or is_move(theirs):
            left = yield from self._by_origins(b, a, computed, left)
            if not left:
                return True
        lanes = mask_of(left)
        if (seed := self._variable_origin(b, left)) is not None:
            if (yield from self._cases.attempt(b, a, computed, lanes, place, seed)):
                return True
            if not self._has_solver:
                return False
        if self._has_solver and (mine.scalar is not mine or theirs.scalar is not theirs):
            pair = self._opened(b, a, ~lanes)
            if pair and (yield *pair, computed):
                return True
        for lane in left:
            pair = self._opened(b, a, lane)
            if not (pair and (yield *pair, computed)):
                return False
        return True

    def _opened(self, b: int, a: int, lane: int) -> tuple[int, int] | None:
        """One lane of each; `None` if that would only ask the same again."""
        vectors, found, is_new = self._vectors, [], False
        for whole in (b, a):
            term = vectors.lane(whole, lane)
            if self._nodes[term][1:] == (whole,) and self._nodes[term][0].name == "at":
                closed, term = term, vectors.opened(term, choices=self._has_solver)
                is_new |= term != closed
            else:
                is_new = True
            found.append(term)
        return (found[0], found[1]) if is_new else None

    def _variable_origin(self, b: int, lanes: list[int]) -> int | None:
        row = self._origins.of(b)
        for source in dict.fromkeys([unpack(row[lane])[0] for lane in lanes]):
            name = self._nodes[source][0].name
            if name in ("pick", "put"):
                return source
        return None

    def _by_origins(
        self, b: int, a: int, computed: bool, lanes: list[int]
    ) -> Generator[Goal, bool, list[int]]:
        """Gives the lanes that this does not settle."""
        terms, nodes, bits = self._terms, self._nodes, self._terms.bits(b)
        mine, theirs = self._origins.of(b), self._origins.of(a)
        groups: dict[tuple[int, int], tuple[list[int], list[int]]] = {}
        left = []
        for lane in lanes:
            if mine[lane] == theirs[lane]:
                continue
            x, first, below, above = unpack(mine[lane])
            y, other, lower, higher = unpack(theirs[lane])
            source, target = nodes[x][0], nodes[y][0]
            is_clean = not terms.doubts[y] & MAY_BE_POISON
            if source.kind is Kind.POISON or (
                source.kind is Kind.UNDEF and (is_clean or not computed)
            ):
                continue
            alike = source.bits == target.bits and source.count == target.count and (x, y) != (b, a)
            if alike and first == other and (is_clean or (lower <= below and higher <= above)):
                start, end = max(first - 8 * lower, 0), first + bits + 8 * higher
                members, wanted = groups.setdefault((x, y), ([], []))
                members.append(lane)
                wanted += range(start // source.bits, min(-(-end // source.bits), source.count))
            else:
                left.append(lane)
        for (x, y), (members, wanted) in groups.items():
            # Poison in one part of a wider lane spoils the parts that were only undef.
            is_joined = terms.bits(x) != bits or any(theirs[lane] & 0xFFFF for lane in members)
            if not (yield x, y, computed or is_joined, mask_of(wanted)):
                left = members + left
        return left
