"""How often a loop runs."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from genxpy.analysis.cfg.cycles import Cycle, cycles
from genxpy.analysis.cfg.dominators import dominators
from genxpy.analysis.integers.counters import CountedLoop, counted_loop, exiting_blocks
from genxpy.diagnostics import GenxpyError
from genxpy.ir import Branch, Constant, Freeze, Function, Instruction, IntType, Phi, Value, analysis
from genxpy.semantics.literals import datum_of
from genxpy.semantics.python_bits import PythonBits
from genxpy.semantics.table import meaning

_MOST_ITERATIONS = 128
_MOST_OPERATIONS = 32


def trip_count(loop: Cycle, *, at_most: bool = False) -> int | None:
    """How often the loop's header runs each time the loop is entered, if constants decide that.

    As in LLVM, a loop that tests before its body runs its header once more than its body. With
    `at_most`, a loop that may also be left earlier gets its bound.
    """
    counted = last_iteration(loop)
    return counted.last + 1 if counted and (counted.is_exact or at_most) else None


def last_iteration(loop: Cycle) -> CountedLoop | None:
    function = loop.header.function
    if loop.header.is_erased or cycles(function).innermost(loop.header) is not loop:
        raise GenxpyError(
            f"the control flow of {function.label} has changed since this loop was found",
            notes=["call cycles() again"],
        )
    return counted_loop(function, loop) or _found_by_running(function, loop)


@analysis("function")
def _found_by_running(function: Function, loop: Cycle) -> CountedLoop | None:
    """For a counter that doubles, halves or wraps: run what the test depends on."""
    exiting, tree = exiting_blocks(function)[loop], dominators(function)
    for test in exiting[:_MOST_OPERATIONS] if loop.is_reducible else ():
        branch = test.terminator
        if not isinstance(branch, Branch) or branch.condition is None:
            continue
        if all(tree.dominates(test, latch) for latch in loop.latches):
            stays = branch.targets[0] in loop
            last = _first_change(loop, branch.condition, stays)
            if last is not None and cycles(function).innermost(test) is loop:
                return CountedLoop({}, last, test, branch.targets[not stays], len(exiting) == 1)
    return None


def _first_change(loop: Cycle, condition: Value, stays: bool) -> int | None:
    """The number of the first iteration in which `condition` is not `stays`."""
    tested = enumerate(numbers_by_iteration(loop, condition))
    return next((number for number, bit in tested if bool(bit) != stays), None)


def numbers_by_iteration(loop: Cycle, value: Value) -> Iterator[int]:
    """An integer's bits in each iteration, for as long as constants decide and define them."""
    carried = _carried(loop, value)
    if carried is None:
        return
    run = _Iteration(loop, {})
    state = {phi: run.value(start) for phi, (start, _) in carried.items()}
    for _ in range(_MOST_ITERATIONS):
        run = _Iteration(loop, state)
        found = run.value(value)
        if found is None or not (found.undef_bits().is_zero() and found.poison_lanes().is_zero()):
            return
        yield found.value.values[0]
        state = {phi: run.value(step) for phi, (_, step) in carried.items()}


def _carried(loop: Cycle, condition: Value) -> dict[Value, tuple[Value, Value]] | None:
    """The first and the next value of each phi behind `condition`, if it has only integers."""
    carried: dict[Value, tuple[Value, Value]] = {}
    seen, pending = set(), [condition]
    while pending:
        value = pending.pop()
        if value in seen or isinstance(value, Constant):
            continue
        seen.add(value)
        is_integer = isinstance(value.type.scalar, IntType)
        if not isinstance(value, Instruction) or not is_integer or len(seen) > _MOST_OPERATIONS:
            return None
        if isinstance(value, Phi):
            starts = [v for v, block in value.incoming if block not in loop]
            steps = [v for v, block in value.incoming if block in loop]
            if value.block is not loop.header or len(set(starts)) != 1 or len(set(steps)) != 1:
                return None
            carried[value] = starts[0], steps[0]
        pending += value.operands
    return carried


class _Iteration:
    """Computes values from those of the header's phis. `None` is a value that is not known."""

    def __init__(self, loop: Cycle, phis: dict[Value, Any]) -> None:
        self.layout = loop.header.function.module.layout
        self.known = dict(phis)

    def value(self, value: Value) -> Any:
        if value not in self.known:
            self.known[value] = None  # unreachable code may use itself
            self.known[value] = self._compute(value)  # at most _MOST_OPERATIONS deep
        return self.known[value]

    def _compute(self, value: Value) -> Any:
        if isinstance(value, Constant):
            return datum_of(value, PythonBits, self.layout)
        found = meaning(value) if isinstance(value, Instruction) else None
        # The table picks one number for `freeze undef`, where a compiler may pick any.
        if found is None or found.exactness or isinstance(value, (Phi, Freeze)):
            return None
        operands = [self.value(operand) for operand in found.operands]
        if None in operands or (found.hazard and not found.hazard(*operands).is_zero()):
            return None
        return found.apply(*operands)
