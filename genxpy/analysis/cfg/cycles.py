"""Cycles: loops, nested and irreducible, as LLVM defines them."""

from __future__ import annotations

from collections.abc import Iterator

from genxpy.analysis.cfg.graph import NONE, Nest
from genxpy.analysis.cfg.order import control_flow
from genxpy.ir import Block, Function, analysis


class Cycle:
    """Blocks that all reach each other. `block in cycle` takes constant time.

    `header` is the block that control first comes in at. Cycles nest: `parent` is the one round it,
    `children` are those directly inside, and `depth` is 1 for an outermost one.
    """

    __slots__ = ("_end", "_first", "_forest", "children", "depth", "entries", "header", "parent")

    def __init__(
        self, forest: Cycles, entries: list[Block], span: tuple[int, int], parent: Cycle | None
    ) -> None:
        self._forest = forest
        self._first, self._end = span
        self.header = entries[0]
        self.entries = tuple(entries)
        """The blocks at which control can come in, the header first."""
        self.parent = parent
        self.children: list[Cycle] = []
        self.depth: int = parent.depth + 1 if parent else 1

    def __repr__(self) -> str:
        return f"<Cycle {self.header.label}>"

    def __contains__(self, block: Block) -> bool:
        return self._first <= self._forest._place.get(block, NONE) < self._end

    @property
    def blocks(self) -> tuple[Block, ...]:
        """In reverse post-order, those of inner cycles included."""
        return self._forest.order[self._first : self._end]

    @property
    def is_reducible(self) -> bool:
        """Whether the header is the only way in."""
        return len(self.entries) == 1

    @property
    def latches(self) -> list[Block]:
        """Its blocks that go to the header."""
        return [block for block in self.header.predecessors if block in self]

    @property
    def exits(self) -> list[Block]:
        """The blocks outside that it goes to."""
        return list({s: None for block in self.blocks for s in block.successors if s not in self})


def entering_blocks(cycle: Cycle) -> list[Block]:
    """The blocks outside that go to its header."""
    return [block for block in cycle.header.predecessors if block not in cycle]


class Cycles:
    """The forest of a function's cycles. Iterating gives them all, each before its children.

    `innermost` gives the smallest cycle that holds a block, or `None`.
    """

    def __init__(self, function: Function) -> None:
        blocks, _, graph = control_flow(function)
        nest = Nest(graph)
        nodes = nest.order if blocks else []
        self.order = tuple([blocks[node] for node in nodes])
        """The reachable blocks, in a reverse post-order that keeps each cycle's together."""
        self.top_level: list[Cycle] = []
        self._place = {block: place for place, block in enumerate(self.order)}
        self._innermost: dict[Block, Cycle] = {}
        self._headed: dict[int, Cycle] = {}
        for node in nodes:
            cycle = parent = self._headed.get(nest.parent[node])
            if node in nest.entries:
                entries = [
                    blocks[n] for n in sorted(nest.entries[node], key=nest.first.__getitem__)
                ]
                span = nest.first[node], nest.end[node]
                cycle = self._headed[node] = Cycle(self, entries, span, parent)
                (parent.children if parent else self.top_level).append(cycle)
            if cycle:
                self._innermost[blocks[node]] = cycle

    def __iter__(self) -> Iterator[Cycle]:
        return iter(self._headed.values())

    def innermost(self, block: Block) -> Cycle | None:
        return self._innermost.get(block)


@analysis("cfg")
def cycles(function: Function) -> Cycles:
    """The function's loops, irreducible ones included."""
    return Cycles(function)
