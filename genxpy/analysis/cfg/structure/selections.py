"""Plans a merge for each branch that is no break or continue.

Nodes are taken last first. All that starts at a node and belongs to it alone is a run of constructs
with at most one edge left over, its tail. The tails of a header's arms meet at its merge. If they
are bound for different nodes, the merge is a guard, which is a header in its turn. No node is
copied, and each that several edges go to costs at most one guard.
"""

from __future__ import annotations

from heapq import heappop

from genxpy.analysis.cfg.graph import NONE
from genxpy.analysis.cfg.structure.plan import Edge, Junction, Plan


def nest_selections(plan: Plan) -> None:
    _Selections(plan).plan_all()


class _Selections:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.tails: dict[int, Edge | None] = {}
        self.latch = self.exit = NONE
        """Where a continue and a break go from the node in hand."""

    def plan_all(self) -> None:
        plan = self.plan
        for node in reversed(plan.nest.order):
            loop = plan.break_arms.get(node, plan.nest.innermost(node))
            self.latch, self.exit = plan.latch.get(loop, NONE), plan.loop_merge.get(loop, NONE)
            if node != self.latch:
                self.tails[node] = self._tail(node)
            if node == loop:
                self.tails[node] = self.tails.get(self.exit)
        # A block heads one construct at most.
        doubled: dict[int, list[Edge]] = {h: [] for h in plan.latch if h in plan.selection_merge}
        for edges in plan.edges if doubled else ():
            for edge in edges:
                if edge.target in doubled:
                    doubled[edge.target].append(edge)
        for header, edges in doubled.items():
            plan.interpose(edges, header, "header")

    def _jumps(self, edge: Edge) -> bool:
        """Whether it is a break or a continue."""
        return edge.target != NONE and edge.target in (self.latch, self.exit)

    def _follow(self, edge: Edge) -> Edge | None:
        """The tail of the arm that `edge` starts; `edge` itself if it starts none."""
        starts_arm = edge.goal != NONE and edge.ready and not self._jumps(edge)
        return self.tails[edge.goal] if starts_arm else edge

    def _tail(self, node: int) -> Edge | None:
        plan, anchor = self.plan, node
        while True:
            ends = {edge: self._follow(edge) for edge in plan.edges[node]}
            if len(ends) < 2 and node not in plan.switches:
                return next(iter(ends.values()), None)
            loose = [end for end in ends.values() if end and not self._jumps(end)]
            if not loose and (meeting := self._meeting_jumps(ends, anchor)):
                merge = plan.selection_merge[node] = plan.forward(meeting, anchor, "merge")
                return plan.edges[merge][0]
            if jumps := [edge for edge in ends if self._jumps(edge)]:
                if node not in plan.switches:
                    jump = max(jumps, key=lambda edge: edge.target == self.exit)
                    return next(end for edge, end in ends.items() if edge is not jump)
                for edge in jumps:  # a case must be a block of the switch's own
                    ends[edge] = plan.edges[plan.forward([edge], anchor, "case")][0]
            arms = [edge for edge, end in ends.items() if end is not edge]
            if not loose or (len(loose) == 1 and loose[0] not in ends):
                # One arm at most goes on, so it is what follows the selection.
                rest = max(arms, key=lambda edge: self._rank(edge, ends[edge]))
                plan.selection_merge[node] = rest.target
                return ends[rest]
            pool = plan.pool(loose)
            if not pool.ready:
                merge = plan.join(loose, [pool], Junction(anchor, "merge", None))
                plan.selection_merge[node] = merge
                return pool
            if pool.goal != NONE:
                plan.selection_merge[node] = pool.goal
                return self.tails[pool.goal]
            sought = heappop(pool.ready)[1]
            merge = plan.selection_merge[node] = plan.guard(loose, pool, sought, sought, "guard")
            node = merge

    def _meeting_jumps(self, ends: dict[Edge, Edge | None], node: int) -> list[Edge]:
        """The tails that meet at the latch or the loop's merge, neither of which can be a merge.

        An empty block in front of it keeps the `if` at the end of a loop's body a selection.
        """
        tails = [end for end in ends.values() if end]
        continues = [end for end in tails if end.target == self.latch]
        has_arm = any(end is not edge for edge, end in ends.items())
        if len(continues) > 1 or (continues and continues[0] in ends and has_arm):
            return continues
        return tails if node in self.plan.break_arms and len(tails) > 1 else []

    def _rank(self, edge: Edge, end: Edge | None) -> tuple[int, int, int]:
        """How well an arm does as the code after its header: by how it ends, then by its size."""
        tree, first = self.plan.dominator_tree, edge.goal
        ending = (
            0
            if end is None
            else {self.exit: 1, self.latch: 2}[end.target]
            if self._jumps(end)
            else 3
        )
        return ending, tree.end[first] - tree.first[first], self.plan.nest.first[first]
