"""Graph algorithms on numbered nodes, free of the IR and of recursion."""

from __future__ import annotations

from collections.abc import Sequence

NONE = -1


class Graph:
    """A depth-first search from `root`. Nodes that it does not reach take no part.

    It takes a node's last successor first, as LLVM's does. That picks the same header for an
    irreducible cycle, and puts the first successor first in reverse post-order.
    """

    def __init__(self, successors: Sequence[Sequence[int]], root: int = 0) -> None:
        size = len(successors)
        self.successors = successors
        self.predecessors: list[list[int]] = [[] for _ in range(size)]
        self.preorder = [root]
        self.first = [NONE] * size
        """Each node's place in `preorder`."""
        self.end = [NONE] * size
        """The place in `preorder` just past each node's descendants."""
        self.parent = [NONE] * size
        self.first[root] = 0
        first, preorder, predecessors = self.first, self.preorder, self.predecessors
        postorder = []
        stack = [(root, reversed(successors[root]))]
        while stack:
            node, pending = stack[-1]
            for successor in pending:
                predecessors[successor].append(node)
                if first[successor] == NONE:
                    first[successor], self.parent[successor] = len(preorder), node
                    preorder.append(successor)
                    stack.append((successor, reversed(successors[successor])))
                    break
            else:
                self.end[node] = len(preorder)
                postorder.append(node)
                stack.pop()
        self.reverse_postorder = postorder[::-1]

    def is_ancestor(self, a: int, b: int) -> bool:
        """Whether the search was in `a` when it found `b`. A node is its own ancestor."""
        return self.first[a] <= self.first[b] < self.end[a]

    def dominator_tree(self) -> Graph:
        """The tree of immediate dominators, by Lengauer and Tarjan's O(m log n) method."""
        size = len(self.successors)
        semi, best = list(self.first), list(range(size))
        ancestor, idom = [NONE] * size, [NONE] * size
        waiting: list[list[int]] = [[] for _ in range(size)]

        def lowest(node: int) -> int:
            path, top = [], node
            while ancestor[top] != NONE and ancestor[ancestor[top]] != NONE:
                path.append(top)
                top = ancestor[top]
            for step in reversed(path):
                above = ancestor[step]
                if semi[best[above]] < semi[best[step]]:
                    best[step] = best[above]
                ancestor[step] = ancestor[above]
            return best[node]

        for node in self.preorder[:0:-1]:
            semi[node] = min([semi[lowest(source)] for source in self.predecessors[node]])
            waiting[self.preorder[semi[node]]].append(node)
            parent = ancestor[node] = self.parent[node]
            for other in waiting[parent]:
                low = lowest(other)
                idom[other] = low if semi[low] < semi[other] else parent
            waiting[parent].clear()
        for node in self.preorder[1:]:
            if idom[node] != self.preorder[semi[node]]:
                idom[node] = idom[idom[node]]
        children: list[list[int]] = [[] for _ in range(size)]
        for node in self.reverse_postorder[1:]:
            children[idom[node]].append(node)
        return Graph(children, self.preorder[0])


class Nest:
    """The cycles of a graph, each named by its header.

    A top-level cycle is a strongly connected component, and its header is the node that the search
    found first. Its children are the cycles of what is left without the header.
    """

    def __init__(self, graph: Graph) -> None:
        size = len(graph.successors)
        self.entries: dict[int, list[int]] = {}
        """By header, inner cycles first: the nodes that an edge from outside goes to."""
        self.parent = [NONE] * size
        """The innermost cycle that holds each node, other than the one that it heads."""
        self._outermost = list(range(size))
        for header in reversed(graph.preorder):
            latches = [n for n in graph.predecessors[header] if graph.is_ancestor(header, n)]
            if latches:
                self._gather(graph, header, latches)

        self.order: list[int] = []
        """A reverse post-order in which each cycle is one run, its header first."""
        self.first = [NONE] * size
        """Each node's place in `order`."""
        self.end = [NONE] * size
        """The place just past each node or, for a header, past its cycle."""
        members: dict[int, list[int]] = {NONE: []}
        for node in reversed(graph.reverse_postorder):
            members.setdefault(self.parent[node], []).append(node)
        stack = members[NONE]
        while stack:
            node = stack.pop()
            self.first[node] = len(self.order)
            self.order.append(node)
            self.end[node] = len(self.order)
            stack += members.get(node, ())
        for node in reversed(self.order):
            if (parent := self.parent[node]) != NONE:
                self.end[parent] = max(self.end[parent], self.end[node])

    def _gather(self, graph: Graph, header: int, pending: list[int]) -> None:
        entries, outermost = [header], self._outermost
        first, low, high = graph.first, graph.first[header], graph.end[header]
        while pending:
            member = pending.pop()
            while outermost[member] != member:
                outermost[member] = outermost[outermost[member]]
                member = outermost[member]
            if member == header:
                continue
            outermost[member] = self.parent[member] = header
            for node in self.entries.get(member, (member,)):
                inside = [n for n in graph.predecessors[node] if low <= first[n] < high]
                pending += inside
                if len(inside) < len(graph.predecessors[node]):
                    entries.append(node)
        self.entries[header] = entries

    def innermost(self, node: int) -> int:
        return node if node in self.entries else self.parent[node]

    def holds(self, cycle: int, node: int) -> bool:
        """Whether `node` is in `cycle`. The cycle `NONE` is the whole graph."""
        return cycle == NONE or self.first[cycle] <= self.first[node] < self.end[cycle]
