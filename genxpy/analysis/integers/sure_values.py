"""Numbers that values are sure to take when a block runs, as witnesses of a fault there."""

from __future__ import annotations

from typing import NamedTuple

from genxpy.analysis.cfg.conditions import needed_for
from genxpy.analysis.cfg.cycles import cycles
from genxpy.analysis.integers.counters import number_in
from genxpy.analysis.integers.iterations import Case, is_sure, sure_iterations
from genxpy.analysis.integers.ranges import ranges
from genxpy.ir import (
    Argument,
    Block,
    Call,
    Function,
    GenXIntrinsic,
    GlobalValue,
    Instruction,
    IntType,
    Load,
    Module,
    Phi,
    Select,
    Value,
    analysis,
    strip_casts,
)

# These keep the time linear.
_MOST_CHOICES = 3
_MOST_NUMBERS = 8
_FURTHEST = 16
_CHOOSERS = frozenset({Argument, Phi, Select, Load, Call, GenXIntrinsic})


class _Choice(NamedTuple):
    value: Value
    numbers: list[int]
    distance: int


def sure_cases(value: Value, block: Block) -> list[dict[Value, int]]:
    """Numbers for what `value` follows from, with each of which `block` is sure to run.

    They are the first and last iterations of counted loops, the constants that a phi, a select or
    a call passes, and the local id 0. A range says what may happen; `Ranges.lanes` given one of
    these says what does. `str()` of one says it in words.
    """
    function = block.function
    found = list(sure_iterations(block))
    for choice, numbers, _ in _choices(function.module, function).get(value, ()):
        known = ranges(function).of(choice, block)
        home = choice.block if isinstance(choice, Instruction) else function.entry
        cycle = cycles(function).innermost(home)
        if known is None or (cycle is not None and block not in cycle):
            continue
        # What led to a phi led to each of its arms; any other test may be there to skip one.
        before = needed_for(home) if type(choice) is Phi else ()
        tests = [test for source, test in needed_for(block) if (source, test) not in before]
        cases = [Case({choice: number}) for number in numbers if known.holds(number)]
        found += [case for case in cases if all(is_sure(t, case, function) for t in tests)]
    return found


@analysis("module")
def _choices(module: Module, function: Function) -> dict[Value, list[_Choice]]:
    """For each value, the nearest values that it follows from and that have numbers."""
    found: dict[Value, list[_Choice]] = {}
    ops = [op for block in cycles(function).order for op in block.instructions]
    for value in (*function.arguments, *ops):
        if type(value) in _CHOOSERS and (numbers := _numbers(value)):
            found[value] = [_Choice(value, numbers, 0)]
        elif found and type(value) is not Phi and isinstance(value, Instruction):
            if found.keys().isdisjoint(value.operands):
                continue
            near = {c.value: c for operand in value.operands for c in found.get(operand, ())}
            kept = [_Choice(v, n, steps + 1) for v, n, steps in near.values() if steps < _FURTHEST]
            if kept:
                found[value] = kept[:_MOST_CHOICES]
    return found


def _numbers(value: Value) -> list[int]:
    if not isinstance(value.type.scalar, IntType):
        return []
    arms: list[Value] = []
    if isinstance(value, Argument):
        callee, index = value.function, value.index
        calls = [user for user in callee.users if type(user) is Call and user.callee is callee]
        arms = [arm for call in calls for arm in call.arguments[index : index + 1]]
    elif isinstance(value, Phi):
        cycle = cycles(value.function).innermost(value.block)
        is_header = cycle is not None and value.block in cycle.entries
        arms = [v for v, block in value.incoming if not (cycle and is_header and block in cycle)]
    elif isinstance(value, Select):
        arms = list(value.operands[1:]) if value.type.lanes == 1 else []
    else:
        assert isinstance(value, Instruction)
        source = strip_casts(value.operands[-1], offsets=True)
        record = value.module.catalogue.operation((source.name or "").removeprefix("__imparg_"))
        return (
            [0]
            if record and "local-id" in record.traits and isinstance(source, GlobalValue)
            else []
        )
    numbers = [number_in(arm) for arm in arms if arm.type is value.type]
    return list(dict.fromkeys([n for n in numbers if n is not None]))[:_MOST_NUMBERS]
