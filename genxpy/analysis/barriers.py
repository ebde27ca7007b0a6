"""Finds the barriers that the threads of a group may not all pass the same number of times."""

from __future__ import annotations

from math import inf
from typing import NamedTuple

from genxpy.analysis.graph import NONE, Graph, Nest
from genxpy.analysis.groups import call_sites
from genxpy.analysis.order import control_flow
from genxpy.analysis.uniformity.calls import needed_first, uniformity
from genxpy.analysis.uniformity.sources import defined_callee, plain_name
from genxpy.ir import CallSite, Function, Module, Return, Terminator, as_int

# Named barriers are left out: each is meant for some of the threads.
_INTRINSICS = ("barrier", "sbarrier")
_FUNCTIONS = ("barrier", "work_group_barrier", "__esimd_barrier", "__esimd_sbarrier")
_SPIRV_WORKGROUP = 2


class BarrierHazard(NamedTuple):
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
    name = plain_name(function.name or "")
    if name.startswith("__spirv_ControlBarrier"):
        calls = [op for op in call_sites(function) if op.arguments]
        return [op for op in calls if as_int(op.arguments[0]) == _SPIRV_WORKGROUP]
    known = function.intrinsic and function.intrinsic.short_name in _INTRINSICS
    return call_sites(function) if known or name in _FUNCTIONS else []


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
        self.meeting = backward.dominator_tree().parent
        self.successors = [[t for t in ts if backward.first[t] != NONE] for ts in successors]

    def total(self) -> _Count:
        return self._counts(self._region([0], self.end), {self.end: _Count(0, 0)})[0]

    def hazards(self) -> list[BarrierHazard]:
        forks = [node for node in self.nest.order if len(self.successors[node]) > 1]
        if not forks:
            return []
        facts, found = uniformity(self.function), []
        for is_known in (True, False):
            settled: set[int] = set()  # what a branch in here decides, an outer one did already
            for node in forks:
                branch = self.blocks[node].terminator
                if node in settled or not facts.is_divergent(branch):
                    continue
                if facts.is_known_divergent(branch) != is_known:
                    continue
                region = self._region(self.successors[node], self.meeting[node])
                ways, loops = self._ways(node, region), node in region
                is_even = min(ways).least == max(way.most for way in ways)
                differ = len(ways) > 1
                if loops and not differ and not is_even:  # then compare a single iteration
                    differ = len(self._ways(node, [n for n in region if n != node])) > 1
                if differ or is_even:
                    settled.update(region)
                for op in [] if is_even else [op for n in region for op in self.waits.get(n, ())]:
                    found.append(BarrierHazard(op, branch, None, loops, is_known and differ))
        return found

    def _ways(self, fork: int, region: list[int]) -> set[_Count]:
        ends = {self.meeting[fork]: _Count(0, 0), fork: self.weight.get(fork, _Count(0, 0))}
        counts = self._counts(region, ends)
        return {counts[target] for target in self.successors[fork]}

    def _region(self, starts: list[int], meeting: int) -> list[int]:
        """What can be reached before the meeting point, in order."""
        seen, pending = {meeting, self.end}, list(starts)
        for node in pending:
            if node not in seen:
                seen.add(node)
                pending += self.successors[node]
        return sorted(seen - {meeting, self.end}, key=self.nest.first.__getitem__)

    def _counts(self, region: list[int], ends: dict[int, _Count]) -> dict[int, _Count]:
        """From each node to the first that is outside the region, which `ends` must have."""
        nodes = [NONE, *region]
        index = {node: place for place, node in enumerate(nodes)}
        sources: list[list[int]] = [[] for _ in nodes]
        for node in region:
            for target in self.successors[node]:
                sources[index.get(target, 0)].append(index[node])
        nest = Nest(Graph(sources))
        counts = ends | dict.fromkeys(region, _Count(0, 0))
        done = {node for node in ends if node not in index}
        place = 1
        while place < len(nest.order):  # a cycle at a time, as one node
            members = [nodes[n] for n in nest.order[place : nest.end[nest.order[place]]]]
            after = [counts[t] for node in members for t in self.successors[node] if t in done]
            least, most = self.weight.get(members[0], (0, 0))
            if nest.order[place] in nest.entries:
                least, most = 0, inf if any(node in self.weight for node in members) else 0
            count = _Count(
                least + min([way.least for way in after], default=0),
                most + max([way.most for way in after], default=0),
            )
            counts.update(dict.fromkeys(members, count))
            done.update(members)
            place += len(members)
        return counts


def _reversed(successors: list[list[int]]) -> Graph:
    """The graph from the end, which is one past the last node, backward."""
    sources: list[list[int]] = [[] for _ in range(len(successors) + 1)]
    for node, targets in enumerate(successors):
        for target in targets:
            sources[target].append(node)
    return Graph(sources, root=len(successors))
