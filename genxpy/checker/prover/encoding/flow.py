"""Turns control flow into terms, so that only the loops of the two sides need to correspond.

A phi where paths join becomes selects on the conditions that lead there. That form is the same
whether blocks are merged, empty ones are skipped or conditions are inverted. Only a loop's header
keeps its phis. In a function with an irreducible cycle, every join counts as a header.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from heapq import heapify, heappop, heappush
from typing import NamedTuple, TypeAlias

from genxpy.checker.prover.terms.algebra import Algebra
from genxpy.checker.prover.terms.graph import TOKEN_BITS, Kind, Row, Unsupported
from genxpy.checker.prover.terms.places import Fact, Loop, Visit

Target: TypeAlias = Visit | None
"""`None` is the way out of the function."""

_STEPS_A_BLOCK = 200  # bounds the work on branches that are nested thousands deep


class Choice(NamedTuple):
    """Where a block goes: to the target of the condition that holds, or else to `default`."""

    cases: list[tuple[int, Target]]
    default: Target

    @property
    def targets(self) -> list[Target]:
        return list(dict.fromkeys([*(target for _, target in self.cases), self.default]))


class Flow:
    """Is told of each block that is reached, in reverse postorder."""

    def __init__(self, exact: Algebra, blocks: int, *, reducible: bool) -> None:
        self.order: list[Visit] = []
        self._rank: dict[Visit, int] = {}
        self._is_reducible = reducible
        self._algebra, self._terms = exact, exact.terms
        self.sources: dict[Target, list[Visit]] = {}
        self.choices: dict[Visit, Choice] = {}
        self.guards: dict[Visit, int] = {}
        """Whether control gets to each block, once it is at the header or entry above it."""
        self.loops: dict[Visit, Loop] = {}
        self._certain: dict[Visit, Visit] = {}  # for a join, the block whose every path leads to it
        self._steps = _STEPS_A_BLOCK * blocks + 100_000

    def enter(self, block: Visit, place: Fact, is_header: bool) -> Route:
        """How control gets to `block` from the blocks before it."""
        self._rank[block] = len(self.order)
        self.order.append(block)
        sources = list(self.sources.get(block, ()))
        route, terms = self.route(block, sources), self._terms
        if is_header or (len(sources) > 1 and not self._is_reducible):
            loop = self.loops[block] = Loop(block, self._rank[block], place)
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

    def leave(self, block: Visit, choice: Choice) -> None:
        self.choices[block] = choice
        for target in choice.targets:
            self.sources.setdefault(target, []).append(block)

    def mark(
        self, name: str, bits: int, loop: Loop, which: object = None, doubt: int = 0, count: int = 0
    ) -> int:
        head = self._terms.head(Kind.LOOP, name, bits, (loop, which), doubt=doubt, count=count)
        return self._terms.term((head,))

    def gate(self, condition: int, if_true: int, if_false: int) -> int:
        """A select whose condition is never undefined: to branch on that is a hazard of its own."""
        return (
            if_true if if_true == if_false else self._algebra.select(condition, if_true, if_false)
        )

    def route(self, target: Target, sources: Iterable[Visit]) -> Route:
        """The blocks that decide by which of `sources` control gets to `target`."""
        rank, order = self._rank, self.order
        shortcuts: dict[Visit, Visit | None] = dict.fromkeys(sources)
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
        arrivals: dict[tuple[Visit, Target], int] = {}
        for header, loop in self.loops.items():
            sources = self.sources[header]
            early = [block for block in sources if self._rank[block] < loop.rank]
            ways = [early, sources[len(early) :]] if self._is_reducible else [[b] for b in sources]
            loop.ways = [way for way in ways if way]
            for index, way in enumerate(loop.ways):
                mark = self.mark("arrival", TOKEN_BITS, loop, index)
                arrivals.update({(block, header): mark for block in way})
        following: dict[Target, int] = {}
        for block, (cases, default) in reversed(self.choices.items()):
            following[None] = self._terms.input(block.block.terminator.opcode, TOKEN_BITS)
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
    steps: list[tuple[Visit, Visit | None]]
    """From the last block to the first, each with the join that all its paths lead to, if any."""

    def merge(self, arriving: Callable[[Visit], Row], otherwise: Row | None = None) -> Row:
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
                arriving(block) if default == self.target else rows.get(default, otherwise)
            )
            for condition, target in reversed(cases):
                taken = arriving(block) if target == self.target else rows.get(target, otherwise)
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
