"""Finds the barriers that the threads of a group may not all pass the same number of times."""

from __future__ import annotations

from collections.abc import Iterator
from math import inf
from typing import NamedTuple

from genxpy.analysis.cfg.graph import NONE, Graph, Nest
from genxpy.analysis.cfg.groups import call_sites
from genxpy.analysis.cfg.order import control_flow
from genxpy.analysis.divergence.calls import needed_first, uniformity
from genxpy.analysis.divergence.sources import defined_callee
from genxpy.ir import CallSite, Function, Module, Return, Terminator, as_int

_SPIRV_WORKGROUP = 2


class BarrierHazard(NamedTuple):
    """A `barrier` that some threads of a group may not reach together with the others."""

    barrier: CallSite
    branch: Terminator
    """The divergent branch that decides whether a thread gets there."""
    call: CallSite | None
    """The call in the branch's function that leads to the barrier, if that is in another."""
    in_loop: bool
    """Whether the branch decides how often, by ending a loop."""
    is_likely: bool
    """False if the branch only may diverge, or if each way may pass as many barriers."""


class _Count(NamedTuple):
    """How many barriers the paths through some code pass."""

    least: float
    most: float


def barrier_hazards(module: Module) -> list[BarrierHazard]:
    """One for each such barrier. A module without barriers costs a look at its declarations."""
    waits: dict[Function, list[CallSite]] = {}  # barriers, and calls that lead to one
    pending = [op for f in module.functions if f.is_declaration for op in _barriers(f)]
    for op in pending:
        if op.function not in waits:
            pending += call_sites(op.function)
        waits.setdefault(op.function, []).append(op)

    def callees(function: Function) -> list[Function]:
        return [callee for op in waits[function] if (callee := defined_callee(op))]

    counts: dict[Function, _Count] = {}
    found: list[BarrierHazard] = []
    for wanted in waits:
        for function in needed_first(wanted, callees, counts):
            paths = _Paths(function, waits[function], counts)
            found += paths.hazards()
            counts[function] = paths.total()
    return _at_barriers(found, waits)


def _barriers(function: Function) -> list[CallSite]:
    """Named barriers lack the trait: each is meant for some of the threads."""
    record = function.operation
    if record is None or "barrier" not in record.traits:
        return []
    if "execution_scope" not in record.operands:
        return call_sites(function)
    return [
        op
        for op in call_sites(function)
        if op.arguments and as_int(op.arguments[0]) == _SPIRV_WORKGROUP
    ]


def _at_barriers(
    found: list[BarrierHazard], waits: dict[Function, list[CallSite]]
) -> list[BarrierHazard]:
    """Move each hazard from a call to the barriers that it leads to; the likely ones first."""
    placed: dict[CallSite, BarrierHazard] = {}
    entered: set[Function] = set()
    for hazard in sorted(found, key=lambda hazard: not hazard.is_likely):
        pending = [hazard.barrier]
        for op in pending:
            if (callee := defined_callee(op)) is None:
                call = None if op is hazard.barrier else hazard.barrier
                placed.setdefault(op, hazard._replace(barrier=op, call=call))
            elif callee not in entered:
                entered.add(callee)
                pending += waits[callee]
    return list(placed.values())


class _Paths:
    """The paths of a function that a correct run can take: none that ends in `unreachable`."""

    def __init__(
        self, function: Function, waits: list[CallSite], counts: dict[Function, _Count]
    ) -> None:
        self.function = function
        self.blocks, number, graph = control_flow(function)
        self.waits: dict[int, list[CallSite]] = {}
        self.weight: dict[int, _Count] = {}
        for op in waits:
            callee, node = defined_callee(op), number[op.block]
            mine = counts.get(callee, _Count(0, inf)) if callee else _Count(1, 1)
            least, most = self.weight.get(node, (0, 0))
            self.weight[node] = _Count(least + mine.least, most + mine.most)
            self.waits.setdefault(node, []).append(op)
        self.end = len(self.blocks)
        self.nest = Nest(graph)
        successors = [
            [self.end] if isinstance(block.last, Return) else list(dict.fromkeys(targets))
            for block, targets in zip(self.blocks, graph.successors, strict=True)
        ]
        backward = _reversed(successors)
        # In a loop that never returns, threads meet again at the header.
        endless = {h for h in self.nest.entries if self.nest.parent[h] == NONE}
        if endless := {header for header in endless if backward.first[header] == NONE}:
            for node, targets in enumerate(successors):
                again = [t for t in targets if t in endless and self.nest.holds(t, node)]
                successors[node] = [self.end if t in again else t for t in targets]
            backward = _reversed(successors)
        self.tree = backward.dominator_tree()
        """A node's parent is where all the ways from it meet."""
        self.settled: set[int] = set()
        """Nodes whose barriers are reported, or which every way passes as many of."""
        self.successors = [[t for t in ts if backward.first[t] != NONE] for ts in successors]

    def total(self) -> _Count:
        return self._counts(self._region([0], {self.end}), {self.end: _Count(0, 0)})[0][0]

    def hazards(self) -> Iterator[BarrierHazard]:
        forks = [node for node in self.nest.order if len(self.successors[node]) > 1]
        facts = uniformity(self.function) if forks else None
        known: dict[int, list[int]] = {}
        doubtful: dict[int, list[int]] = {}
        # Those that meet last come first: they hold the others, which are then mostly settled.
        for node in sorted(forks, key=lambda node: self.tree.first[self.tree.parent[node]]):
            if facts and facts.is_divergent(branch := self.blocks[node].terminator):
                by_meeting = known if facts.is_known_divergent(branch) else doubtful
                by_meeting.setdefault(self.tree.parent[node], []).append(node)
        for by_meeting in (known, doubtful):
            for meeting, nodes in by_meeting.items():
                yield from self._before(meeting, nodes, by_meeting is known)

    def _before(self, meeting: int, forks: list[int], is_known: bool) -> Iterator[BarrierHazard]:
        """The hazards of divergent branches whose ways all meet at one node."""
        forks = [node for node in forks if node not in self.settled]
        region = self._region([t for node in forks for t in self.successors[node]], {meeting})
        counts, in_loops = self._counts(region, {meeting: _Count(0, 0)})
        noted = {meeting}
        for fork in forks:
            if fork in self.settled:
                continue
            targets, branch = self.successors[fork], self.blocks[fork].terminator
            ways = {counts[target] for target in targets}
            is_even = min(ways).least == max(way.most for way in ways)
            differ = len(ways) > 1
            if is_known and fork in in_loops and not differ and not is_even:
                # In the long run each way may pass any number, so compare a single iteration.
                ends = {meeting: _Count(0, 0), fork: self.weight.get(fork, _Count(0, 0))}
                once = self._counts(self._region(targets, set(ends)), ends)[0]
                differ = len({once[target] for target in targets}) > 1
            if is_even or differ:
                fresh = self._region(targets, self.settled, meeting)
            else:
                fresh = self._region(targets, noted)
            for op in () if is_even else [op for node in fresh for op in self.waits.get(node, ())]:
                yield BarrierHazard(op, branch, None, fork in in_loops, is_known and differ)

    def _region(self, starts: list[int], seen: set[int], meeting: int = NONE) -> list[int]:
        """What is reached without passing `meeting` or what was `seen`. It is seen from now on."""
        found, pending = [], list(starts)
        for node in pending:
            if node not in seen and node != meeting:
                seen.add(node)
                found.append(node)
                pending += self.successors[node]
        return found

    def _counts(
        self, region: list[int], ends: dict[int, _Count]
    ) -> tuple[dict[int, _Count], set[int]]:
        """From each node to the first of `ends`; and which nodes are in loops of the region."""
        nodes = [NONE, *region]
        index = {node: place for place, node in enumerate(nodes)}
        sources: list[list[int]] = [[] for _ in nodes]
        for node in region:
            for target in self.successors[node]:
                sources[index.get(target, 0)].append(index[node])
        nest = Nest(Graph(sources))
        counts = ends | dict.fromkeys(region, _Count(0, 0))
        done = {node for node in ends if node not in index}
        place, in_loops = 1, set()
        while place < len(nest.order):  # a cycle at a time, as one node
            members = [nodes[n] for n in nest.order[place : nest.end[nest.order[place]]]]
            after = [counts[t] for node in members for t in self.successors[node] if t in done]
            least, most = self.weight.get(members[0], (0, 0))
            if nest.order[place] in nest.entries:
                least, most = 0, inf if any(node in self.weight for node in members) else 0
                in_loops.update(members)
            count = _Count(
                least + min([way.least for way in after], default=0),
                most + max([way.most for way in after], default=0),
            )
            counts.update(dict.fromkeys(members, count))
            done.update(members)
            place += len(members)
        return counts, in_loops


def _reversed(successors: list[list[int]]) -> Graph:
    """The graph from the end, which is one past the last node, backward."""
    sources: list[list[int]] = [[] for _ in range(len(successors) + 1)]
    for node, targets in enumerate(successors):
        for target in targets:
            sources[target].append(node)
    return Graph(sources, root=len(successors))
