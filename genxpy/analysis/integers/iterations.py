"""Loop iterations that are sure to reach an instruction, as witnesses of a fault in them."""

from __future__ import annotations

from itertools import product

from genxpy.analysis.cfg.conditions import UNKNOWN, Condition, needed_for, on_edge
from genxpy.analysis.cfg.cycles import Cycle, cycles
from genxpy.analysis.cfg.dominators import dominators
from genxpy.analysis.integers.counters import CountedLoop, counted_loop, exiting_blocks, number_in
from genxpy.analysis.integers.range_transfer import decide
from genxpy.analysis.integers.ranges import ranges
from genxpy.ir import BinaryOp, Block, Function, Instruction, Value, analysis

_MOST_LOOPS = 3
_MOST_DOUBLINGS = 16
_SCALES = ("shl", "lshr", "ashr", "mul", "udiv", "sdiv")


class Case(dict[Value, int]):
    """A number for each of some values."""

    def __str__(self) -> str:
        return ", ".join([f"{counter.label} is {n}" for counter, n in list(self.items())[:3]])


def sure_iterations(block: Block) -> list[dict[Value, int]]:
    """The counters' values in first and last iterations of the counted loops around a block.

    Only those are given in which the block is sure to run, once the loops are entered.
    """
    return _sure_iterations(block.function, block)


@analysis("function")
def _sure_iterations(function: Function, block: Block) -> list[dict[Value, int]]:
    loops: dict[Cycle, list[dict[Value, int]]] = {}
    cycle = cycles(function).innermost(block)
    for _ in range(2 * _MOST_LOOPS):
        if cycle is None or len(loops) == _MOST_LOOPS:
            break
        if (loop := counted_loop(function, cycle)) and loop.is_exact:
            loops[cycle] = [_counters(loop, number) for number in _ends(loop, cycle, block)]
        elif steps := _scaled(function, cycle):
            loops[cycle] = [steps[k] for k in _outer(0, len(steps) - 1)]
        cycle = cycle.parent
    if not loops:
        return []
    outermost = next(reversed(loops))
    tests = [test for source, test in needed_for(block) if source in outermost]
    found: list[dict[Value, int]] = []
    for parts in product(*loops.values()):
        given = Case([pair for part in parts for pair in part.items()])
        if all(_passes(test, given, outermost) for test in tests):
            found.append(given)
    return found


def _counters(loop: CountedLoop, number: int) -> dict[Value, int]:
    return {
        phi: start + number * counter.step
        for phi, counter in loop.counters.items()
        if (start := number_in(counter.start)) is not None
    }


@analysis("function")
def _scaled(function: Function, cycle: Cycle) -> list[dict[Value, int]]:
    """Each iteration of a loop whose counter doubles or halves, found by running the counter."""
    exits, latches = exiting_blocks(function)[cycle], cycle.latches
    if not cycle.is_reducible or len(exits) != 1 or len(latches) != 1:
        return []
    stays = [block for block in exits[0].successors if block in cycle]
    if len(stays) != 1 or not dominators(function).dominates(exits[0], latches[0]):
        return []
    tests = on_edge(exits[0], stays[0])
    for phi in cycle.header.phis:
        sides = {block in cycle: value for value, block in phi.incoming}
        step = sides.get(True)
        if len(phi.incoming) != 2 or type(step) is not BinaryOp or step.opcode not in _SCALES:
            continue
        found: list[dict[Value, int]] = []
        number = number_in(sides[False])
        while number is not None and len(found) < _MOST_DOUBLINGS:
            given: dict[Value, int] = {phi: number}
            goes_on = all(_passes(test, given, cycle) for test in tests)
            if not goes_on and not any(_passes(test.negated, given, cycle) for test in tests):
                break
            found += [given] * (goes_on or exits[0] is latches[0])
            if not goes_on:
                return found
            after = ranges(function).lanes(step, given=given)
            number = after[0].constant if len(after) == 1 else None
    return []


def _outer(first: int, last: int) -> list[int]:
    return [k for k in dict.fromkeys((first, first + 1, last - 1, last)) if first <= k <= last]


def _ends(loop: CountedLoop, cycle: Cycle, block: Block) -> list[int]:
    """The first two and the last two iterations that the branches before a block let through."""
    before_test = dominators(block.function).dominates(block, loop.test)
    first, last = 0, loop.last - (not before_test and loop.stay is not cycle.header)
    for phi, counter in loop.counters.items():
        start, there = number_in(counter.start), ranges(block.function).of(phi, block)
        if start is not None and there is not None:
            low, high = sorted([(end - start) // counter.step for end in (there.low, there.high)])
            first, last = max(first, low), min(last, high)
    return _outer(first, last)


def _passes(test: Condition, given: dict[Value, int], loop: Cycle) -> bool:
    if not any(isinstance(v, Instruction) and v.block in loop for v in test[1:]):
        return True  # decided before the loop, so it spares no iteration
    return is_sure(test, given, loop.header.function)


def is_sure(test: Condition, given: dict[Value, int], function: Function) -> bool:
    known = ranges(function)
    lhs, rhs = known.lanes(test.lhs, given=given), known.lanes(test.rhs, given=given)
    if test.predicate == UNKNOWN or not lhs or not rhs:
        return False
    return decide(lhs[0], test.predicate, rhs[0]).constant == -1
