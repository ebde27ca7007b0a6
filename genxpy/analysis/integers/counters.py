"""Loop counters, and how often their loops run."""

from __future__ import annotations

from typing import NamedTuple

from genxpy.analysis.cfg.conditions import Condition, on_edge
from genxpy.analysis.cfg.cycles import Cycle, cycles
from genxpy.analysis.cfg.dominators import dominators
from genxpy.analysis.integers.intervals import exactly, satisfying
from genxpy.ir import BinaryOp, Block, Call, Cast, Function, IntType, Phi, Value, analysis, as_int

_MOST_STEPS = 16


class Counter(NamedTuple):
    """A phi whose value in iteration k is `start + k * step`."""

    start: Value
    step: int


class CountedLoop(NamedTuple):
    counters: dict[Phi, Counter]
    last: int
    """The number of the last iteration, which runs as far as the test. The first is 0."""
    test: Block
    stay: Block
    """Where the test goes in all earlier iterations."""
    is_exact: bool
    """Whether nothing else leaves the loop."""


@analysis("function")
def exiting_blocks(function: Function) -> dict[Cycle, list[Block]]:
    forest = cycles(function)
    found: dict[Cycle, list[Block]] = {cycle: [] for cycle in forest}
    for block in forest.order if found else ():
        cycle, successors = forest.innermost(block), block.successors
        while cycle is not None and not all(successor in cycle for successor in successors):
            found[cycle].append(block)
            cycle = cycle.parent
    return found


@analysis("function")
def counted_loop(function: Function, cycle: Cycle) -> CountedLoop | None:
    """`None` unless a counter with a constant start is tested against a constant."""
    if not cycle.is_reducible:
        return None
    counters = {phi: found for phi in cycle.header.phis if (found := _counter(phi, cycle))}
    tree, latches, exiting = dominators(function), cycle.latches, exiting_blocks(function)[cycle]
    bounds = []
    for test in exiting[:_MOST_STEPS] if counters else ():
        inside = [block for block in test.successors if block in cycle]
        if len(inside) != 1 or cycles(function).innermost(test) is not cycle:
            continue
        if all(tree.dominates(test, latch) for latch in latches):
            conditions = on_edge(test, inside[0])
            for condition in conditions:
                if (last := _first_failure(condition, counters)) is not None:
                    alone = len(exiting) == len(conditions) == 1
                    bounds.append(CountedLoop(counters, last, test, inside[0], alone))
    return min(bounds, key=lambda loop: loop.last, default=None)


def _counter(phi: Phi, cycle: Cycle) -> Counter | None:
    starts = {value: None for value, block in phi.incoming if block not in cycle}
    nexts = {value: None for value, block in phi.incoming if block in cycle}
    if not isinstance(phi.type.scalar, IntType) or len(starts) != 1 or len(nexts) != 1:
        return None
    base, step = _split_constant(*nexts)
    return Counter(next(iter(starts)), step) if base is phi and step else None


def number_in(value: Value) -> int | None:
    """As `as_int`, through the call that loads a constant in late dumps."""
    if isinstance(value, Call) and value.has_trait("copy"):
        value = value.operands[0]
    return as_int(value)


def _split_constant(value: Value) -> tuple[Value, int]:
    """`value` as another plus a constant."""
    total = 0
    for _ in range(_MOST_STEPS):
        if type(value) is Cast and value.source.type is value.type:  # a copy, in late dumps
            value = value.source
            continue
        if type(value) is not BinaryOp:
            break
        adds = value.opcode == "add" or "disjoint" in value.flags
        if (number := number_in(value.rhs)) is not None and (adds or value.opcode == "sub"):
            value, total = value.lhs, total + (number if adds else -number)
        elif (number := number_in(value.lhs)) is not None and adds:
            value, total = value.rhs, total + number
        else:
            break
    return value, total


def _first_failure(condition: Condition, counters: dict[Phi, Counter]) -> int | None:
    """The number of the first iteration in which a condition on a counter is false."""
    predicate, tested, bound = condition.predicate, condition.lhs, number_in(condition.rhs)
    is_cast = type(tested) is Cast and tested.opcode in ("trunc", "zext", "sext")
    base, ahead = _split_constant(tested.source if type(tested) is Cast and is_cast else tested)
    counter = counters.get(base) if type(base) is Phi else None
    start = number_in(counter.start) if counter else None
    narrow, wide = tested.type.scalar, base.type.scalar
    if counter is None or start is None or bound is None or predicate == "?":
        return None
    if not isinstance(narrow, IntType) or not isinstance(wide, IntType):
        return None
    first, step, bits = start + ahead, counter.step, min(narrow.bits, wide.bits)

    def holds(iteration: int) -> bool:
        value = exactly(first + iteration * step, narrow.bits)
        return satisfying(value, predicate, exactly(bound, narrow.bits)) is not None

    near = max((bound - first) // step, 0)
    last = next((k for k in (0, 1, near, near + 1) if not holds(k)), None)
    if last is None:
        return None
    # A counter that wraps, or changes sign under an unsigned test, may have failed earlier.
    ends, half = (first, first + max(last - 1, 0) * step), 1 << bits - 1
    if is_cast:
        ends = (first, first + last * step)
    lowest = 0 if is_cast or (predicate[0] == "u" and max(ends) >= 0) else -half
    return last if lowest <= min(ends) and max(ends) < half else None
