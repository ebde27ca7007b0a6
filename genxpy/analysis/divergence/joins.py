"""Where threads that part at a branch meet again, and which cycles they leave at different times.

Each way out of the branch gets a label, and labels flow forward in order. A node that two labels
reach is a join. The header of a cycle round the branch is taken after the cycle's other nodes, and
hands its label to every exit: those threads leave in a later iteration.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from heapq import heappop, heappush
from typing import NamedTuple, TypeAlias

from genxpy.analysis.cfg.graph import NONE, Graph, Nest
from genxpy.analysis.cfg.order import control_flow
from genxpy.ir import Function, Return, analysis

State: TypeAlias = tuple[int, frozenset[tuple[int, int, int]]]
"""A branch's cycle, and pending nodes whose labels all differ. It decides all that follows.

Branches that overlap, like the rungs of a ladder, soon come to the same one.
"""
_LARGEST_STATE = 16


class Parting(NamedTuple):
    joins: list[tuple[int, int]]
    """Each with the cycle from which the threads come, or `NONE` if they may come by any edge."""
    left: list[int]
    """Cycles that some threads leave while others go round again."""
    scrambled: list[int]
    """Irreducible cycles in which threads no longer keep in step."""


class Joins:
    def __init__(self, function: Function) -> None:
        blocks, _, graph = control_flow(function)
        self.end = len(blocks)
        """A further node, which each return goes to."""
        successors = [
            [self.end] if isinstance(block.last, Return) else targets
            for block, targets in zip(blocks, graph.successors, strict=False)
        ]
        self.graph = Graph([*successors, []])
        self.nest = Nest(self.graph)
        self.tree = self.graph.dominator_tree()
        self.exits: dict[int, dict[int, None]] = {cycle: {} for cycle in self.nest.entries}
        self.beyond: dict[int, list[int]] = {}
        """Where a label gets to first outside what a node dominates in its cycle."""
        for node in reversed(self.nest.order):
            self.beyond[node] = self._beyond(node)
            self._add_exits(self.nest.innermost(node), self.graph.successors[node])
            self._add_exits(self.nest.parent[node], self.exits.get(node, ()))
        self.tangled: set[int] = set()
        """Cycles that are irreducible, or inside one that is."""
        for cycle, entries in reversed(self.nest.entries.items()):
            if len(entries) > 1 or self.nest.parent[cycle] in self.tangled:
                self.tangled.add(cycle)

    def _add_exits(self, cycle: int, targets: Iterable[int]) -> None:
        for target in targets:
            if not self.nest.holds(cycle, target):
                self.exits[cycle][target] = None

    def _beyond(self, node: int) -> list[int]:
        level, seen, found = self.nest.parent[node], {node}, []
        pending = list(self.graph.successors[node])
        for target in pending:
            if target not in seen:
                seen.add(target)
                if self.tree.is_ancestor(node, target) and self.nest.holds(level, target):
                    pending += self.beyond[target]
                else:
                    found.append(target)
        return found

    def members(self, cycle: int) -> list[int]:
        return self.nest.order[self.nest.first[cycle] : self.nest.end[cycle]]

    def of_branch(self, node: int, seen: set[State]) -> Parting:
        """What follows from a state in `seen` is left out: an earlier call has told of it."""
        return _Labels(self, node).spread(dict.fromkeys(self.graph.successors[node]), seen)

    def of_cycle(self, cycle: int) -> Parting:
        """The same, for threads that leave a cycle by any exit and at any time."""
        parting = _Labels(self, cycle).spread(self.exits[cycle], set())
        parting.joins.extend([(node, cycle) for node in self.exits[cycle]])
        parting.left.append(cycle)
        return parting


class _Labels:
    def __init__(self, joins: Joins, branch: int) -> None:
        self.joins, self.nest, self.branch = joins, joins.nest, branch
        self.label: dict[int, int] = {}
        self.pending: list[tuple[int, int, int]] = []
        self.live: Counter[int] = Counter()
        """How many pending nodes have each label."""
        self.found = Parting([], [], [])

    def spread(self, targets: Iterable[int], seen: set[State]) -> Parting:
        joins, nest = self.joins, self.nest
        for target in targets:
            self._push(target, target)
        cycle = nest.innermost(self.branch)
        while len(self.live) > 1:
            if len(self.live) == len(self.pending) <= _LARGEST_STATE and cycle not in joins.tangled:
                state = cycle, frozenset(self.pending)
                if state in seen:
                    break
                seen.add(state)
            node = heappop(self.pending)[2]
            self._drop(label := self.label[node])
            if self._is_round_branch(node):
                if len(nest.entries[node]) > 1:
                    self.found.scrambled.append(node)
                for target in joins.exits[node]:
                    if self._push(target, label, node):
                        self.found.left.append(self._outermost(node, target))
            else:
                irreducible = len(nest.entries.get(node, ())) > 1
                for target in joins.exits[node] if irreducible else joins.beyond[node]:
                    self._push(target, label)
        return self.found

    def _is_round_branch(self, node: int) -> bool:
        return node in self.nest.entries and self.nest.holds(node, self.branch)

    def _outermost(self, node: int, without: int) -> int:
        """`node`, or the outermost cycle round it that does not hold `without`."""
        while not self.nest.holds(self.nest.parent[node], without):
            node = self.nest.parent[node]
        return node

    def _push(self, target: int, label: int, leaving: int = NONE) -> bool:
        """Say whether the label met another. A cycle beside the branch counts as one node."""
        nest, node = self.nest, self._outermost(target, self.branch)
        old = self.label.get(node)
        if old is None:
            late = self._is_round_branch(node)
            place = nest.end[node] - 1 if late else nest.first[node]
            heappush(self.pending, (place, len(nest.first) - nest.first[node] if late else 0, node))
        elif old == label:
            return False
        else:
            self._drop(old)
            self._note_join(node, leaving)
            label = ~node  # unlike any label that a way out of the branch has
        self.label[node] = label
        self.live[label] += 1
        return old is not None

    def _drop(self, label: int) -> None:
        self.live[label] -= 1
        if not self.live[label]:
            del self.live[label]

    def _note_join(self, node: int, leaving: int) -> None:
        nest, tree, found = self.nest, self.joins.tree, self.found
        entries = nest.entries.get(node, [node])
        found.joins.extend([(entry, leaving) for entry in entries])
        shared = node if self._is_round_branch(node) else nest.parent[node]
        if len(entries) > 1:
            found.scrambled.append(node)
        elif len(nest.entries.get(shared, ())) > 1 and not tree.is_ancestor(self.branch, node):
            # Had another entry been the header, the threads would meet in different iterations.
            found.scrambled.append(shared)


@analysis("cfg")
def joins(function: Function) -> Joins:
    return Joins(function)
