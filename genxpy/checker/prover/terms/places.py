"""Places in a function, as far as terms need them: loops, and what is known on the way."""

from __future__ import annotations

from collections.abc import Hashable
from typing import NamedTuple

from genxpy.checker.prover.terms.graph import Kind, Node, Terms
from genxpy.ir import Block


class Visit(NamedTuple):
    """A block, in one lap of each loop around it that is run rather than reasoned about."""

    block: Block
    laps: tuple[int, ...] = ()


class Fact:
    """That `term` is not poison, and has the value `truth` unless that is `None`.

    A fact also stands for the place where it and all its ancestors hold. A root says nothing.
    """

    __slots__ = ("_jump", "depth", "parent", "term", "truth")

    def __init__(self, parent: Fact | None = None, term: int = -1, truth: bool | None = None):
        self.parent: Fact = parent or self
        self.term, self.truth = term, truth
        self.depth: int = parent.depth + 1 if parent else 0
        # Jumps of 1, 1, 3, 1, 1, 3, 7, ... reach any ancestor in logarithmic time.
        self._jump: Fact = self.parent
        if parent and parent.depth + parent._jump._jump.depth == 2 * parent._jump.depth:
            self._jump = parent._jump._jump

    def _above(self, depth: int) -> Fact:
        while self.depth > depth:
            self = self._jump if self._jump.depth >= depth else self.parent
        return self

    def holds_at(self, place: Fact) -> bool:
        return place._above(self.depth) is self

    def common(self, other: Fact) -> Fact:
        """What is known at both places, which are in one function."""
        x, y = self._above(other.depth), other._above(self.depth)
        while x is not y:
            x, y = (x.parent, y.parent) if x._jump is y._jump else (x._jump, y._jump)
        return x


class Loop:
    """A header. Control arrives there by one of its ways: from outside, or from a latch."""

    def __init__(self, header: Visit, rank: int, place: Fact) -> None:
        self.header, self.rank, self.place = header, rank, place
        self.ways: list[list[Visit]] = []
        self.places: list[Fact] = []
        """What is known on each way."""
        self.phis: dict[Hashable, int] = {}
        self.incoming: dict[Hashable, list[int]] = {}
        """For each of `phis`, the term that comes by each way."""
        self.state = self.next = -1
        """The memory on arrival, and where control goes from here."""


class Levels:
    """The last loop that each term depends on."""

    def __init__(self, terms: Terms, is_reducible: bool) -> None:
        self._terms, self.is_reducible, self._levels = terms, is_reducible, dict[int, int]()

    def precedes(self, term: int, loop: object) -> bool:
        """Whether `term` stays the same while `loop` runs."""
        if not (self.is_reducible and isinstance(loop, Loop)):
            return False
        return self._terms.fold(term, self._levels, self._level) < loop.rank

    def _level(self, _: int, node: Node) -> int:
        if node[0].kind is Kind.LOOP:
            return int(node[0].detail[0].rank)
        return max([self._levels[operand] for operand in node[1:]], default=-1)
