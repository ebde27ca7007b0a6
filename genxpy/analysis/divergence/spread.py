"""Spreads divergence through one function: along uses, to joins, and out of cycles."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable
from functools import cached_property
from heapq import heappop, heappush
from typing import NamedTuple

from genxpy.analysis.cfg.cycles import cycles
from genxpy.analysis.cfg.graph import NONE
from genxpy.analysis.cfg.order import control_flow
from genxpy.analysis.divergence.joins import Parting, State, joins
from genxpy.analysis.divergence.transfer import result_lanes
from genxpy.analysis.lanes.masks import ALL
from genxpy.ir import (
    VOID,
    Block,
    CallSite,
    Effect,
    Function,
    Instruction,
    Phi,
    Return,
    Undef,
    Value,
    effect,
)


class Cause:
    """One link of a chain that ends at a source. `{}` in its text is the next link's value."""

    __slots__ = ("because", "text", "value")

    def __init__(self, value: Value, text: str, because: Cause | None = None) -> None:
        self.value, self.text, self.because = value, text, because


class Seed(NamedTuple):
    lanes: int
    cause: Cause


class Body:
    """What all spreads through one function share."""

    def __init__(self, function: Function) -> None:
        self.function = function
        self.blocks, self.number, self.graph = control_flow(function)
        blocks = dict.fromkeys((*cycles(function).order, *self.blocks))
        self.ops = [op for block in blocks for op in block.instructions]
        self.place: dict[Value, int] = {op: place for place, op in enumerate(self.ops)}
        self.returns = [block.last for block in blocks if isinstance(block.last, Return)]
        self.fixed: set[Value] = set()
        """What is uniform whatever its operands."""
        self.readers: dict[Value, list[Instruction]] = {}
        """For a store to an alloca, the loads that read it."""
        self.passing: dict[Value, Callable[[int], int]] = {}
        """For a call of a definition: the lanes of its result that follow each argument."""

    @cached_property
    def escapes(self) -> list[tuple[int, int, Instruction, Instruction]]:
        """Each use outside the innermost cycle of its value, after the value's place."""
        nest, number = joins(self.function).nest, self.number
        found = []
        for node in nest.order:
            if (cycle := nest.innermost(node)) != NONE:
                for op in self.blocks[node].instructions:
                    for user in [self.ops[self.place[u]] for u in op.users if u in self.place]:
                        if not nest.holds(cycle, number[user.block]):
                            found.append((nest.first[node], number[user.block], op, user))
        return found

    @cached_property
    def varying(self) -> dict[Value, int]:
        """For a value, the depth of the innermost cycle whose iterations may change it."""
        forest, depths = cycles(self.function), dict[Value, int]()
        for block in forest.order:
            if cycle := forest.innermost(block):
                for op in block.instructions:
                    if type(op) is Phi or effect(op) is not Effect.NONE:
                        depths[op] = cycle.depth
                    else:
                        depths[op] = max([depths.get(value, 0) for value in op.operands] or [0])
        return depths


class Spread:
    """What is known to differ is spread first, so that its chains pass through nothing doubtful."""

    def __init__(self, body: Body, known: list[Seed], doubtful: list[Seed]) -> None:
        self.body = body
        self.lanes: dict[Value, int] = {}
        self.causes: dict[Value, Cause] = {}
        self.left: dict[int, Cause] = {}
        """Cycles that threads leave at different times, each with a branch that does it."""
        self.scrambled: dict[int, Cause] = {}
        self._in_scrambled: set[Block] = set()
        self._joined: set[tuple[int, int]] = set()
        self._states: set[State] = set()
        self._pending: list[int] = []
        self._queued: set[Value] = set()
        self._soon = list(known)
        self._later = list(doubtful)
        self._to_scramble: list[tuple[int, Cause]] = []
        self._run()
        self.known = dict(self.lanes)
        self.known_left = set(self.left)
        while self._later or self._to_scramble:
            self._soon, self._later = self._later, []
            while self._to_scramble:
                self._scramble(*self._to_scramble.pop())
            self._run()

    def _run(self) -> None:
        ops, known = self.body.ops, self.lanes
        while self._soon or self._pending:
            if self._soon:
                lanes, cause = self._soon.pop()
                self._mark(cause.value, lanes, cause.text, cause.because)
                continue
            self._queued.remove(op := ops[heappop(self._pending)])
            if follows := self.body.passing.get(op):
                assert isinstance(op, CallSite)
                for index, value in enumerate(op.arguments):
                    if value in known:
                        self._mark(op, follows(index), "depends on {}", self.causes[value])
            elif lanes := result_lanes(op, known):
                value = max([v for v in op.operands if v in known], key=self._is_whole)
                self._mark(op, lanes, "depends on {}", self.causes[value])

    def _is_whole(self, value: Value) -> bool:
        return self.lanes[value] == ALL

    def _mark(self, value: Value, lanes: int, text: str, because: Cause | None) -> None:
        body, old = self.body, self.lanes.get(value, 0)
        if lanes | old == old or value in body.fixed:
            return
        self.lanes[value] = lanes | old
        if not old:
            self.causes[value] = Cause(value, text, because)
        for user in value.users:
            if user not in self._queued and self.lanes.get(user) != ALL and user in body.place:
                self._queued.add(user)
                heappush(self._pending, body.place[user])
        if isinstance(value, Instruction):
            if value in body.readers:
                self._forward(value)
            elif value.is_terminator and not old:
                self._branch(value.block, self.causes[value])

    def _forward(self, store: Instruction) -> None:
        stored = store.operands[0]
        for load in self.body.readers[store] if stored in self.lanes else ():
            self._mark(load, self.lanes[stored], "reads back {}", self.causes[stored])

    def _branch(self, block: Block, cause: Cause) -> None:
        node, graph = self.body.number[block], self.body.graph
        reached = graph.first[node] != NONE and block not in self._in_scrambled
        if reached and len(graph.successors[node]) > 1:
            self._part(joins(self.body.function).of_branch(node, self._states), cause)

    def _part(self, parting: Parting, cause: Cause) -> None:
        """Only phis and returns are marked at once: a branch would recurse."""
        body, text = self.body, "depends on which way each thread went at {}"
        nest = joins(body.function).nest
        for join in parting.joins:
            if join in self._joined:
                continue
            self._joined.add(join)
            node, cycle = join
            if node == len(body.blocks):
                for op in body.returns if _differ([op.value for op in body.returns]) else ():
                    self._mark(op, ALL, text, cause)
                continue
            for phi in body.blocks[node].phis:
                ways = [v for v, source in phi.incoming if nest.holds(cycle, body.number[source])]
                if _differ([value for value in ways if value is not phi]):
                    self._mark(phi, ALL, text, cause)
        for cycle in parting.left:
            if cycle not in self.left:
                self.left[cycle] = cause
                self._leave(cycle, cause)
        self._to_scramble += [(cycle, cause) for cycle in parting.scrambled]

    def _leave(self, cycle: int, cause: Cause) -> None:
        """A value made in the cycle may be of a different iteration in each thread outside it."""
        body, nest = self.body, joins(self.body.function).nest
        inner = cycles(body.function).innermost(body.blocks[cycle])
        first, end = (
            bisect_left(body.escapes, (at,)) for at in (nest.first[cycle], nest.end[cycle])
        )
        for _, place, value, user in body.escapes[first:end]:
            if not nest.holds(cycle, place):
                name = value.label.replace("{", "(")
                text = f"uses {name} after a loop that threads leave at different times, by {{}}"
                seed = Seed(ALL, Cause(user, text, cause))
                changes = inner is not None and body.varying[value] >= inner.depth
                (self._soon if changes else self._later).append(seed)

    def _scramble(self, cycle: int, cause: Cause) -> None:
        body, flow = self.body, joins(self.body.function)
        while (outer := flow.nest.parent[cycle]) != NONE and len(flow.nest.entries[outer]) > 1:
            cycle = outer
        if body.blocks[cycle] in self._in_scrambled:
            return
        self.scrambled[cycle] = cause
        blocks = [body.blocks[node] for node in flow.members(cycle)]
        self._in_scrambled.update(blocks)
        text = "is in a cycle with several entries, where threads fall out of step at {}"
        for block in blocks:
            for op in block.instructions:
                if op.type is not VOID:
                    self._mark(op, ALL, text, cause)
        self._part(flow.of_cycle(cycle), cause)


def _differ(values: list[Value | None]) -> bool:
    return len({value for value in values if not isinstance(value, Undef)}) > 1
