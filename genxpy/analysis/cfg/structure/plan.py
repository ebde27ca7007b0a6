"""A plan: new nodes that take over some edges of a graph, and lead each on to where it went."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from heapq import heappush
from typing import NamedTuple

from genxpy.analysis.cfg.graph import NONE, Graph, Nest


class Sketch(NamedTuple):
    """A control-flow graph without its instructions. Node 0 is the entry."""

    successors: list[list[int]]
    """Each successor once, in the order of the terminator's operands."""
    switches: frozenset[int]


class Edge:
    """An edge of the old graph, or one that carries on several that a new node took over."""

    __slots__ = ("counts", "goal", "ready", "source", "target")

    def __init__(self, source: int, counts: dict[int, int], ready: list[tuple[int, int]]) -> None:
        self.source = source
        self.counts = counts
        """For each old node that it is bound for, how many old edges it stands for."""
        self.ready = ready
        """A heap of those nodes, with their places, that no other forward edge is bound for."""
        self.goal = next(iter(counts)) if len(counts) == 1 else NONE
        """The old node that it is bound for, if there is only one."""
        self.target = self.goal
        """The node that it goes to next."""


class Junction(NamedTuple):
    """A new node. It has one edge or, if it is a guard, two."""

    anchor: int
    """The node that it is named after."""
    purpose: str
    test: range | None
    """A guard takes its first edge when the place of the old node sought is in this range."""


class Plan:
    """New nodes are numbered after the old ones."""

    def __init__(self, sketch: Sketch) -> None:
        self.switches = sketch.switches
        self.size = len(sketch.successors)
        self.graph = graph = Graph(sketch.successors)
        self.nest = Nest(graph)
        self.in_degree = [
            sum([not graph.is_ancestor(node, source) for source in sources])
            for node, sources in enumerate(graph.predecessors)
        ]
        """Of forward edges."""
        self.edges = [
            [self.edge(node, target) for target in targets] if graph.first[node] != NONE else []
            for node, targets in enumerate(sketch.successors)
        ]
        self.junctions: dict[int, Junction] = {}
        self.former_latches: dict[int, list[int]] = {}
        """For each new latch, the nodes whose loop metadata it takes."""
        # What the rounds find, by header. It is the whole truth when there are no junctions.
        self.latch: dict[int, int] = {}
        self.loop_merge: dict[int, int] = {}
        self.selection_merge: dict[int, int] = {}
        self.break_arms: dict[int, int] = {}
        """Nodes on the way out of a loop, before its merge, each with that loop's header."""

    @cached_property
    def dominator_tree(self) -> Graph:
        return self.graph.dominator_tree()

    def edge(self, source: int, target: int, count: int = 1) -> Edge:
        ready = [(self.nest.first[target], target)] if count == self.in_degree[target] else []
        return Edge(source, {target: count}, ready)

    def add(self, anchor: int, purpose: str, test: range | None = None) -> int:
        node = len(self.edges)
        self.edges.append([])
        self.junctions[node] = Junction(anchor, purpose, test)
        return node

    def pool(self, edges: list[Edge]) -> Edge:
        """One edge, with no source yet, for all of these. It uses up their counts."""
        largest = max(edges, key=lambda edge: len(edge.counts))
        counts, ready = largest.counts, largest.ready
        for edge in edges:
            if edge is not largest:
                for node, count in edge.counts.items():
                    counts[node] = count = counts.get(node, 0) + count
                    if count == self.in_degree[node]:
                        heappush(ready, (self.nest.first[node], node))
        return Edge(NONE, counts, ready)

    def join(self, edges: Iterable[Edge], onward: list[Edge], junction: Junction) -> int:
        """Lead `edges` to a new node, which the `onward` edges leave."""
        node = self.add(*junction)
        for edge in edges:
            edge.target = node
        for edge in onward:
            edge.source = node
        self.edges[node] = onward
        return node

    def forward(self, edges: list[Edge], anchor: int, purpose: str) -> int:
        """Lead `edges` through a new node that decides nothing."""
        return self.join(edges, [self.pool(edges)], Junction(anchor, purpose, None))

    def guard(self, edges: list[Edge], pool: Edge, sought: int, anchor: int, purpose: str) -> int:
        """Lead `edges`, whose pool is given, to a new node that picks out those for `sought`."""
        place = self.nest.first[sought]
        picked = self.edge(NONE, sought, pool.counts.pop(sought))
        onward = [picked, Edge(NONE, pool.counts, pool.ready)]
        return self.join(edges, onward, Junction(anchor, purpose, range(place, place + 1)))

    def interpose(self, edges: list[Edge], anchor: int, purpose: str) -> int:
        """Put a new node on edges that already have their last target, the same for all."""
        onward = Edge(NONE, {}, [])
        onward.target = edges[0].target
        return self.join(edges, [onward], Junction(anchor, purpose, None))

    def finish(self) -> Sketch:
        """The new graph."""
        for source, edges in enumerate(self.edges[:]):
            # A phi cannot tell two edges from one block apart.
            seen = set()
            for edge in edges:
                if edge.target in seen:
                    self.interpose([edge], source, "edge")
                seen.add(edge.target)
        return Sketch([[edge.target for edge in edges] for edges in self.edges], self.switches)
