"""Turns control flow into terms, so that only the loops of the two sides need to correspond.

A phi where paths join becomes selects on the conditions that lead there. That form is the same
whether blocks are merged, empty ones are skipped or conditions are inverted. Only a loop's header
keeps its phis. In a function with an irreducible cycle, every join counts as a header.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from heapq import heapify, heappop, heappush
from typing import NamedTuple, TypeAlias

from genxpy.analysis import dominators, reverse_postorder
from genxpy.checker.prover.terms.algebra import Algebra
from genxpy.checker.prover.terms.graph import TOKEN_BITS, Kind, Row, Unsupported
from genxpy.ir import Block, Function

Target: TypeAlias = Block | None
"""`None` is the way out of the function."""

_STEPS_A_BLOCK = 200  # bounds the work on branches that are nested thousands deep


class Choice(NamedTuple):
    """Where a block goes: to the target of the condition that holds, or else to `default`."""

    cases: list[tuple[int, Target]]
    default: Target

    @property
    def targets(self) -> list[Target]:
        return list(dict.fromkeys([*(target for _, target in self.cases), self.default]))


class Loop:
    """A header. Control arrives there by one of its ways: from outside, or from a latch."""

    def __init__(self, header: Block, rank: int) -> None:
        self.header = header
        self.rank = rank
        self.ways: list[list[Block]] = []
        self.incoming: dict[int, list[int]] = {}
        """For each lane of its phis, the term that comes by each way."""
        self.state = self.next = -1
        """The memory on arrival, and where control goes from here."""


class Flow:
    """Is told of each block that is reached, in reverse postorder."""

    def __init__(
        self, function: Function, exact: Algebra, closed: set[tuple[Block, Block]]
    ) -> None:
        self.order = reverse_postorder(function)
        self._rank = rank = {block: index for index, block in enumerate(self.order)}
        back = [(b, s) for b in self.order for s in b.successors if rank[s] <= rank[b]]
        self.is_reducible = all(dominators(function).dominates(s, b) for b, s in back)
        self.back_edges = [edge for edge in back if edge not in closed]
        self._headers = {header for _, header in self.back_edges}
        self._algebra, self._terms = exact, exact.terms
        self.sources: dict[Target, list[Block]] = {}
        self.choices: dict[Block, Choice] = {}
        self.guards: dict[Block, int] = {}
        """Whether control gets to each block, once it is at the header or entry above it."""
        self.loops: dict[Block, Loop] = {}
        self._certain: dict[Block, Block] = {}  # for a join, the block whose every path leads to it
        self._steps = _STEPS_A_BLOCK * len(self.order) + 100_000

    def enter(self, block: Block) -> Route:
        """How control gets to `block` from the blocks before it."""
        sources = list(self.sources.get(block, ()))
        route, terms = self.route(block, sources), self._terms
        if block in self._headers or (len(sources) > 1 and not self.is_reducible):
            loop = self.loops[block] = Loop(block, self._rank[block])
            self.guards[block] = self.mark("inside", 1, loop)
        elif not sources:
            self.guards[block] = terms.true
        else:
            (arrives,) = route.merge(lambda _: (terms.true,), (terms.false,))
            top = route.steps[-1][0]
            self.guards[block] = self.gate(self.guards[top], arrives, terms.false)
            if arrives == terms.true and len(sources) > 1:
                self._certain[block] = top
        return route

    def leave(self, block: Block, choice: Choice) -> None:
        self.choices[block] = choice
        for target in choice.targets:
            self.sources.setdefault(target, []).append(block)

    def mark(self, name: str, bits: int, loop: Loop, which: object = None, doubt: int = 0) -> int:
        return self._terms.term(
            (self._terms.head(Kind.LOOP, name, bits, (loop, which), doubt=doubt),)
        )

    def gate(self, condition: int, if_true: int, if_false: int) -> int:
        """A select whose condition is never undefined: to branch on that is a hazard of its own."""
        return (
            if_true if if_true == if_false else self._algebra.select(condition, if_true, if_false)
        )

    def route(self, target: Target, sources: Iterable[Block]) -> Route:
        """The blocks that decide by which of `sources` control gets to `target`."""
        rank, order = self._rank, self.order
        shortcuts: dict[Block, Block | None] = dict.fromkeys(sources)
        pending = [-rank[block] for block in shortcuts]
        heapify(pending)
        steps = []
        while pending:
            block = order[-heappop(pending)]
            steps.append((block, shortcuts[block]))
            if not pending:
                break
            top = self._certain.get(block)
            for source in (top,) if top else self.sources[block]:
                if source not in shortcuts and rank[source] < rank[block]:
                    shortcuts[source] = block if top else None
                    heappush(pending, -rank[source])
        self._steps -= len(steps)
        if self._steps < 0:
            raise Unsupported("its branches are nested too deeply")
        return Route(self, target, steps)

    def finish(self) -> int:
        """Find each loop's ways, and where control goes next. Gives that for the entry."""
        arrivals: dict[tuple[Block, Target], int] = {}
        for header, loop in self.loops.items():
            sources = self.sources[header]
            early = [block for block in sources if self._rank[block] < loop.rank]
            ways = [early, sources[len(early) :]] if self.is_reducible else [[b] for b in sources]
            loop.ways = [way for way in ways if way]
            for index, way in enumerate(loop.ways):
                mark = self.mark("arrival", TOKEN_BITS, loop, index)
                arrivals.update({(block, header): mark for block in way})
        following: dict[Target, int] = {}
        for block, (cases, default) in reversed(self.choices.items()):
            following[None] = self._terms.input(block.terminator.opcode, TOKEN_BITS)
            found = arrivals.get((block, default)) or following[default]
            for condition, target in reversed(cases):
                found = self.gate(
                    condition, arrivals.get((block, target)) or following[target], found
                )
            following[block] = found
        for header, loop in self.loops.items():
            loop.next = following[header]
        return following[self.order[0]]


class Route(NamedTuple):
    flow: Flow
    target: Target
    steps: list[tuple[Block, Block | None]]
    """From the last block to the first, each with the join that all its paths lead to, if any."""

    def merge(self, arriving: Callable[[Block], Row], otherwise: Row | None = None) -> Row:
        """What arrives at the target, given what does from each source.

        `otherwise` stands for a path that misses the target. By default those are left out.
        """
        flow, rows = self.flow, dict[Target, Row | None]()
        row = otherwise
        for block, shortcut in self.steps:
            if shortcut:
                row = rows[block] = rows[shortcut]
                continue
            cases, default = flow.choices[block]
            # A latch finds no row for its header, which comes later in this order.
            row = fallback = (
                arriving(block) if default is self.target else rows.get(default, otherwise)
            )
            for condition, target in reversed(cases):
                taken = arriving(block) if target is self.target else rows.get(target, otherwise)
                if taken is None or taken == fallback:
                    continue
                if row is None:
                    row = fallback = taken
                else:
                    row = tuple(
                        [flow.gate(condition, *pair) for pair in zip(taken, row, strict=True)]
                    )
            rows[block] = row
        assert row is not None
        return row
