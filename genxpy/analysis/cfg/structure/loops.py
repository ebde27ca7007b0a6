"""Plans one entry, one latch and one merge for each cycle."""

from __future__ import annotations

from bisect import bisect_left

from genxpy.analysis.cfg.graph import NONE
from genxpy.analysis.cfg.structure.plan import Edge, Junction, Plan


def single_entries(plan: Plan) -> None:
    """Give each irreducible cycle a new header, which sends each arrival on to its entry."""
    nest = plan.nest
    members: dict[int, list[int]] = {h: [] for h, found in nest.entries.items() if len(found) > 1}
    if not members:
        return
    for node in nest.order:
        if nest.parent[node] in members:
            members[nest.parent[node]].append(node)
    dispatch: dict[int, int] = {}
    for header, inside in members.items():  # inner cycles come first
        places = sorted([nest.first[entry] for entry in nest.entries[header]])
        ways = [(header, range(nest.first[header], nest.first[header] + 1))]
        for node in inside:
            span = range(nest.first[node], nest.end[node])
            if bisect_left(places, span.start) < bisect_left(places, span.stop):
                ways.append((dispatch.get(node, node), span if node in dispatch else span[:1]))
        rest = ways.pop()[0]
        for target, span in reversed(ways):
            onward = [Edge(NONE, {}, []), Edge(NONE, {}, [])]
            onward[0].target, onward[1].target = target, rest
            rest = plan.join([], onward, Junction(header, "dispatch", span))
        dispatch[header] = rest
    for edges in plan.edges[: plan.size]:
        for edge in edges:
            entered = edge.goal
            while not nest.holds(nest.parent[entered], edge.source):
                entered = nest.parent[entered]
            edge.target = dispatch.get(entered, edge.goal)


def single_latches(plan: Plan) -> None:
    """Give each loop one back edge, from a plain branch that is in no inner loop."""
    nest = plan.nest
    back: dict[int, list[Edge]] = {header: [] for header in nest.entries}
    innermost_closed: dict[int, int] = {}
    for edges in plan.edges:
        for edge in edges:
            if edge.goal in back and nest.holds(edge.goal, edge.source):
                back[edge.goal].append(edge)
    for header, edges in back.items():
        sources = [edge.source for edge in edges]
        # A branch that closes two loops has the metadata of the inner one.
        hinted = [node for node in sources if innermost_closed.setdefault(node, header) == header]
        latch = sources[0]
        if len(edges) > 1 or latch in plan.switches or nest.innermost(latch) != header:
            latch = plan.interpose(edges, header, "latch")
            plan.former_latches[latch] = hinted
        plan.latch[header] = latch


def single_merges(plan: Plan) -> None:
    """Make all that leaves a loop go to one block, which nothing else goes to."""
    if plan.latch:
        _Exits(plan).plan_all()


class _Exits:
    """Code that only one exit leads to can stay in the loop, before a break, and needs no guard."""

    def __init__(self, plan: Plan) -> None:
        self.plan, self.nest, self.tree = plan, plan.nest, plan.dominator_tree
        self.over_loops = {*plan.latch, *plan.latch.values()}
        """Nodes that dominate a header or a latch. They never move into another loop."""
        for node in reversed(self.tree.preorder):
            if node in self.over_loops:
                self.over_loops.add(self.tree.parent[node])

    def plan_all(self) -> None:
        plan, nest = self.plan, self.nest
        members: dict[int, list[int]] = {header: [] for header in (*plan.latch, NONE)}
        for node in nest.order:
            members[nest.innermost(node)].append(node)
        for header in nest.entries:
            exits = [
                edge
                for node in members[header]
                if node not in plan.break_arms
                for edge in plan.edges[node]
                if edge.target == NONE
                or (edge.target < plan.size and not nest.holds(header, edge.target))
            ]
            if exits:
                known = len(plan.edges)
                exits = self._keep_case(header, self._keep_arms(header, exits))
                self._merge(header, exits)
                members[nest.parent[header]] += range(known, len(plan.edges))
                self._keep_latch_plain(header, exits)

    def _keep_arms(self, header: int, exits: list[Edge]) -> list[Edge]:
        """Take into the loop the arms that leave it fewer ways out. Returns its exits then."""
        plan = self.plan
        arms = {
            edge: self._arm(edge.goal)
            for edge in exits
            if edge.goal != NONE and edge.ready and edge.goal not in self.over_loops
        }
        leaving = {edge: found[1] for edge, found in arms.items()}
        fixed = {node for edge in exits if edge not in arms for node in edge.counts}
        going_on = [edge for edge in arms if leaving[edge]]
        if not fixed and len(going_on) < 2:
            usual = (plan.latch[header], header)
            merge = max(
                going_on or exits,
                key=lambda e: (e.source == usual[0], e.source == usual[1], len(arms[e][0])),
            )
            kept = [edge for edge in exits if edge is not merge]
        elif len(fixed | {out.goal for edge in going_on for out in leaving[edge]}) == 1:
            kept = list(arms)
        else:
            kept = [edge for edge in arms if all(out.goal in fixed for out in leaving[edge])]
        for edge in kept:
            plan.break_arms.update(dict.fromkeys(arms[edge][0], header))
        gone = set(kept)
        return [e for e in exits if e not in gone] + [out for e in kept for out in leaving[e]]

    def _keep_case(self, header: int, exits: list[Edge]) -> list[Edge]:
        """A case of a switch cannot be the loop's merge, but it can be a block that breaks."""
        plan, case = self.plan, exits[0].goal
        alone = len(exits) == 1 and case != NONE and exits[0].ready
        if not alone or exits[0].source not in plan.switches or len(plan.edges[case]) != 1:
            return exits
        heads = case in plan.latch or case in plan.switches
        if heads or case == plan.latch.get(self.nest.parent[header]):
            return exits
        plan.break_arms[case] = header
        return list(plan.edges[case])

    def _arm(self, first: int) -> tuple[list[int], list[Edge]]:
        """The nodes that `first` dominates, and the edges that leave them."""
        tree = self.tree
        nodes = tree.preorder[tree.first[first] : tree.end[first]]
        edges = [edge for node in nodes for edge in self.plan.edges[node]]
        return nodes, [edge for edge in edges if not tree.is_ancestor(first, edge.goal)]

    def _merge(self, header: int, exits: list[Edge]) -> None:
        plan, parent = self.plan, self.nest.parent[header]
        pool = plan.pool(exits)
        if pool.goal != NONE:
            # spirv-val refuses a break from a switch to a merge that is a loop of one block.
            spins = plan.switches and plan.latch.get(pool.goal) == pool.goal
            if pool.ready and pool.goal != plan.latch.get(parent) and not spins:
                plan.loop_merge[header] = pool.goal
            else:
                plan.join(exits, [pool], Junction(header, "exit", None))
            return
        # What leaves the outer loop too stays one edge, for that loop's guards to tell apart.
        near = [node for node in pool.counts if self.nest.holds(parent, node)]
        for node in sorted(near, key=self.nest.first.__getitem__):
            if len(pool.counts) > 1:
                pool = plan.edges[plan.guard(exits, pool, node, header, "exit")][1]
                exits = [pool]
        pool.ready[:] = [entry for entry in pool.ready if entry[1] in pool.counts]

    def _keep_latch_plain(self, header: int, exits: list[Edge]) -> None:
        """A latch may go only to the header and the merge, not to an arm."""
        plan, latch = self.plan, self.plan.latch[header]
        if any(edge.goal != header and edge not in exits for edge in plan.edges[latch]):
            back = [edge for edge in plan.edges[latch] if edge.goal == header]
            plan.former_latches[plan.interpose(back, header, "latch")] = [latch]
