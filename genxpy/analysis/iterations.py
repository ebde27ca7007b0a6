"""Loop iterations that are sure to reach an instruction, as witnesses of a fault in them."""

from __future__ import annotations

from itertools import product

from genxpy.analysis.conditions import UNKNOWN, Condition, needed_for
from genxpy.analysis.counters import CountedLoop, counted_loop, number_in
from genxpy.analysis.cycles import Cycle, cycles
from genxpy.analysis.dominators import dominators
from genxpy.analysis.range_transfer import decide
from genxpy.analysis.ranges import ranges
from genxpy.ir import Block, Function, Instruction, Value, analysis

_MOST_LOOPS = 3


class Iteration(dict[Value, int]):
    """The value of each counter in one iteration. `str()` says it in words."""

    def __str__(self) -> str:
        return ", ".join([f"{counter.label} is {n}" for counter, n in list(self.items())[:3]])


def sure_iterations(block: Block) -> list[Iteration]:
    """The counters' values in first and last iterations of the counted loops around a block.

    Only those are given in which the block is sure to run, once the loops are entered. A range
    says what may happen; `Ranges.lanes(value, given=...)` with one of these says what does.
    """
    return _sure_iterations(block.function, block)


@analysis("function")
def _sure_iterations(function: Function, block: Block) -> list[Iteration]:
    loops: dict[Cycle, CountedLoop] = {}
    cycle = cycles(function).innermost(block)
    for _ in range(2 * _MOST_LOOPS):
        if cycle is None or len(loops) == _MOST_LOOPS:
            break
        if (loop := counted_loop(function, cycle)) and loop.is_exact:
            loops[cycle] = loop
        cycle = cycle.parent
    if not loops:
        return []
    outermost = next(reversed(loops))
    tests = [(source, test) for source, test in needed_for(block) if source in outermost]
    found = []
    for numbers in product(*[_ends(loop, cycle, block) for cycle, loop in loops.items()]):
        given: dict[Value, int] = {
            phi: start + number * counter.step
            for loop, number in zip(loops.values(), numbers, strict=True)
            for phi, counter in loop.counters.items()
            if (start := number_in(counter.start)) is not None
        }
        if all(_passes(test, given, outermost) for _, test in tests):
            found.append(Iteration(given))
    return found


def _ends(loop: CountedLoop, cycle: Cycle, block: Block) -> list[int]:
    """The first two and the last two iterations that the branches before a block let through."""
    before_test = dominators(block.function).dominates(block, loop.test)
    first, last = 0, loop.last - (not before_test and loop.stay is not cycle.header)
    for phi, counter in loop.counters.items():
        start, there = number_in(counter.start), ranges(block.function).of(phi, block)
        if start is not None and there is not None:
            low, high = sorted([(end - start) // counter.step for end in (there.low, there.high)])
            first, last = max(first, low), min(last, high)
    return [k for k in dict.fromkeys((first, first + 1, last - 1, last)) if first <= k <= last]


def _passes(test: Condition, given: dict[Value, int], loop: Cycle) -> bool:
    if not any(isinstance(v, Instruction) and v.block in loop for v in test[1:]):
        return True  # decided before the loop, so it spares no iteration
    known = ranges(loop.header.function)
    lhs, rhs = known.lanes(test.lhs, given=given), known.lanes(test.rhs, given=given)
    if test.predicate == UNKNOWN or not lhs or not rhs:
        return False
    return decide(lhs[0], test.predicate, rhs[0]).constant == -1
