"""Integer ranges and known bits, solved on demand for the values that are asked about."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TypeAlias

from genxpy.analysis.cfg.conditions import UNKNOWN, Condition, on_edge, sole_ways_in, tested_by
from genxpy.analysis.cfg.cycles import cycles
from genxpy.analysis.cfg.dominators import dominators
from genxpy.analysis.integers.counters import CountedLoop, counted_loop
from genxpy.analysis.integers.intervals import (
    Range,
    anything,
    binary,
    exactly,
    satisfying,
    widened,
    wrapped,
)
from genxpy.analysis.integers.range_transfer import (
    LaneRanges,
    bits_of,
    constant_lanes,
    inputs,
    joined,
    lanewise,
    transfer,
)
from genxpy.ir import (
    Block,
    Constant,
    ConstantExpr,
    ConstantInt,
    Function,
    Instruction,
    Phi,
    Value,
    analysis,
)

_Guard: TypeAlias = tuple[int, Block, str, Value]
_Tests: TypeAlias = Sequence[tuple[str, Value]]
"""Comparisons that a value is known to pass: a predicate, and the other operand."""
_Sources: TypeAlias = list[tuple[Value, _Tests]]

# Each bound keeps a query's time constant, at the price of a wider answer.
_MOST_GUARDS = 8
_MOST_SWEEPS = 8
_LOOK_BACK = 6
_LOOK_BACK_GIVEN = 24


@analysis("function")
def program_order(function: Function) -> dict[Value, int]:
    """The place of each reachable instruction. Only a phi comes before one of its operands."""
    ops = [op for block in cycles(function).order for op in block.instructions]
    return dict(zip(ops, range(len(ops)), strict=True))


class Ranges:
    """What is known of the integers and pointers of one function. Poison counts for nothing."""

    def __init__(self, function: Function) -> None:
        self._function = function
        self._layout = function.module.layout
        self._order = program_order(function)
        self._known: dict[Value, LaneRanges] = {}
        self._in_block: dict[Block | None, dict[Value, LaneRanges]] = {}

    def of(self, value: Value, block: Block | None = None) -> Range | None:
        """A range that holds every lane of `value`; with `block`, whenever that block runs.

        `None` if it is no integer or pointer, or if the branches on the way cannot all be taken.
        """
        lanes = self._query(value, block, None)
        return joined(lanes) if lanes else None

    def lanes(
        self, value: Value, block: Block | None = None, given: Mapping[Value, int] | None = None
    ) -> tuple[Range, ...]:
        """As `of`, with a range a lane. `given` supposes numbers for values that it depends on."""
        lanes = self._query(value, block, given)
        return lanes * value.type.lanes if len(lanes) == 1 else lanes

    def _query(
        self, value: Value, block: Block | None, given: Mapping[Value, int] | None
    ) -> LaneRanges:
        found = self._solved(value)
        if not found or not (given or (block is not None and self._guards)):
            return found
        if not given:
            return self._looked_back(value, block, self._in_block.setdefault(block, {}), _LOOK_BACK)
        supposed: dict[Value, LaneRanges] = {
            v: (exactly(n, bits),)
            for v, n in given.items()
            if (bits := bits_of(v.type, self._layout))
        }
        return self._looked_back(value, block, supposed, _LOOK_BACK_GIVEN)

    def _looked_back(
        self, value: Value, block: Block | None, seen: dict[Value, LaneRanges], depth: int
    ) -> LaneRanges:
        """Computes a value again under the conditions of a block that its definition is outside."""
        if value not in seen:
            found = self._solved(value)
            if depth and found and (operands := self._inputs(value)):
                lanes = [self._looked_back(v, block, seen, depth - 1) for v in operands]
                again = self._transfer(value, lanes)
                found = again and lanewise(lambda a, b: a.within(b.low, b.high) or a, again, found)
            if block is not None and found:
                for _, other in (guards := self._guards_at(value, block)):
                    self._solved(other)
                found = self._refined(found, guards)
            seen[value] = found
        return seen[value]

    # Branch conditions

    @cached_property
    def _guards(self) -> dict[Value, list[_Guard]]:
        """For each value that a branch tests, the blocks from which on the outcome is known."""
        found: dict[Value, list[_Guard]] = {}
        forest = cycles(self._function)

        def add(value: Value, block: Block, predicate: str, other: Value) -> None:
            if block.first is not None:
                found.setdefault(value, []).append(
                    (self._order[block.first], block, predicate, other)
                )

        for block, source in sole_ways_in(self._function).items():
            for condition in on_edge(source, block):
                for predicate, value, other in self._both_ways(condition):
                    add(value, block, predicate, other)
            # The iteration that a loop's test ends never gets past it, whichever counter is tested.
            cycle = forest.innermost(source)
            if cycle is None or block is cycle.header or tested_by(source) is None:
                continue
            loop = counted_loop(self._function, cycle)
            if loop is not None and loop.test is source and loop.stay is block:
                for phi, (start, step) in loop.counters.items():
                    if type(start) is ConstantInt and abs(step) * loop.last >> start.type.bits == 0:
                        add(
                            phi,
                            block,
                            "ne",
                            ConstantInt(start.type, start.value + loop.last * step),
                        )
        return found

    def _both_ways(self, condition: Condition) -> list[Condition]:
        if condition.predicate == UNKNOWN or not bits_of(condition.lhs.type, self._layout):
            return []
        return [c for c in (condition, condition.swapped) if not isinstance(c.lhs, Constant)]

    def _guards_at(self, value: Value, block: Block) -> _Tests:
        guards = self._guards.get(value)
        if not guards or block.first is None or block.first not in self._order:
            return ()
        end = bisect_right(guards, self._order[block.first], key=lambda guard: guard[0])
        near = guards[: min(end, 2)] + guards[max(2, end - _MOST_GUARDS) : end]
        dominates = dominators(self._function).dominates
        return [(predicate, other) for _, top, predicate, other in near if dominates(top, block)]

    def _edge_guards(self, value: Value, source: Block, target: Block) -> _Tests:
        conditions = [c for found in on_edge(source, target) for c in self._both_ways(found)]
        own = [(c.predicate, c.rhs) for c in conditions if c.lhs is value]
        return [*self._guards_at(value, source), *own]

    def _refined(self, lanes: LaneRanges, guards: _Tests) -> LaneRanges:
        # Twice, since one test may narrow a range only after another has.
        for predicate, other in (*guards, *guards[:-1]):
            if lanes and (bound := self._known.get(other)):
                found = satisfying(lanes[0], predicate, bound[0])
                lanes = (found,) if found else ()
        return lanes

    # The solver

    def _inputs(self, value: Value) -> Sequence[Value]:
        if type(value) is not ConstantExpr and value not in self._order:
            return ()
        assert isinstance(value, (Instruction, ConstantExpr))
        operands = inputs(value)
        return operands if all(bits_of(v.type, self._layout) for v in operands) else ()

    def _transfer(self, op: Value, operands: Sequence[LaneRanges]) -> LaneRanges:
        assert isinstance(op, (Instruction, ConstantExpr))
        return transfer(op, operands, bits_of(op.type, self._layout), self._layout)

    def _counted(self, phi: Phi) -> CountedLoop | None:
        cycle = cycles(self._function).innermost(phi.block)
        if cycle is None or cycle.header is not phi.block:
            return None
        loop = counted_loop(self._function, cycle)
        return loop if loop and phi in loop.counters else None

    def _sources(self, op: Value) -> _Sources:
        """The values that its range follows from, each with what is known of it there."""
        if type(op) is Phi and op in self._order:
            if loop := self._counted(op):
                return [(loop.counters[op].start, ())]
            reached = [(v, block) for v, block in op.incoming if block.first in self._order]
            return [(v, self._edge_guards(v, block, op.block)) for v, block in reached]
        if not isinstance(op, Instruction):
            return [(v, ()) for v in self._inputs(op)]
        guards = self._guards
        return [(v, self._guards_at(v, op.block) if v in guards else ()) for v in self._inputs(op)]

    def _solved(self, root: Value) -> LaneRanges:
        known = self._known
        if root in known:
            return known[root]
        unsolved: dict[Value, _Sources] = {}
        pending = [root]
        while pending:
            value = pending.pop()
            if value in known or value in unsolved:
                continue
            bits = bits_of(value.type, self._layout)
            if type(value) is ConstantInt and bits:
                known[value] = (exactly(value.value, bits),)
            elif not bits or not (sources := self._sources(value)):
                known[value] = self._leaf(value, bits)
            elif type(value) is ConstantExpr:  # nests no deeper than the reader allows
                known[value] = self._transfer(value, [self._solved(v) for v, _ in sources])
            else:
                unsolved[value] = sources
                for source, guards in sources:
                    pending.append(source)
                    pending += [other for _, other in guards]
        self._sweep({op: unsolved[op] for op in sorted(unsolved, key=self._order.__getitem__)})
        return known[root]

    def _leaf(self, value: Value, bits: int) -> LaneRanges:
        if not bits:
            return ()
        return constant_lanes(value, bits) if isinstance(value, Constant) else (anything(bits),)

    def _sweep(self, ops: dict[Value, _Sources]) -> None:
        known, order = self._known, self._order
        # A cycle may also close through the bound that a phi's value is tested against.
        closing = {
            op: None
            for op, sources in ops.items()
            if type(op) is Phi
            for source, guards in sources
            if any(v in ops and order[v] >= order[op] for v in (source, *[v for _, v in guards]))
        }
        for sweep in range(_MOST_SWEEPS if closing else 1):
            changed = False
            for op, sources in ops.items():
                found = self._computed(op, sources)
                if op in closing:
                    if old := known.get(op):
                        found = lanewise(widened if sweep > 1 else Range.join, old, found or old)
                    changed |= found != old
                known[op] = found
            if not changed:
                break
        else:
            known.update({op: self._leaf(op, bits_of(op.type, self._layout)) for op in closing})
            for op, sources in ops.items():
                if op not in closing:
                    known[op] = self._computed(op, sources)
        for _ in range(2 if closing else 0):  # wins back what widening gave away
            for op, sources in ops.items():
                known[op] = self._computed(op, sources)

    def _computed(self, op: Value, sources: _Sources) -> LaneRanges:
        known = self._known
        operands = [
            self._refined(known.get(v, ()), guards) if guards else known.get(v, ())
            for v, guards in sources
        ]
        if type(op) is not Phi:
            return self._transfer(op, operands)
        operands = [lanes for lanes in operands if lanes]
        if operands and (loop := self._counted(op)):
            step, bits = loop.counters[op].step, operands[0][0].bits
            steps = wrapped(min(0, step * loop.last), max(0, step * loop.last), abs(step), bits)
            return tuple([binary("add", start, steps) for start in operands[0]])
        return lanewise(lambda *lanes: joined(lanes), *operands) if operands else ()


@analysis("function")
def ranges(function: Function) -> Ranges:
    """The ranges and known bits of a function's values."""
    return Ranges(function)
