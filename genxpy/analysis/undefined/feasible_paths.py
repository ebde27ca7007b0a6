"""Whether the branches that leave a lane unwritten can be taken together with later ones."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from genxpy.analysis.cfg.conditions import UNKNOWN, Condition, needed_for, on_edge, tested_by
from genxpy.analysis.cfg.cycles import Cycle, cycles
from genxpy.analysis.cfg.dominators import dominators
from genxpy.analysis.integers.counters import exiting_blocks
from genxpy.analysis.integers.intervals import Range, satisfying
from genxpy.analysis.integers.ranges import ranges
from genxpy.ir import (
    Block,
    Call,
    Constant,
    Function,
    GlobalVariable,
    Instruction,
    Phi,
    Value,
    analysis,
)

_MOST_SOURCES = 32
_MOST_CONDITIONS = 16


class Path(NamedTuple):
    """The executions in which some conditions hold."""

    conditions: tuple[Condition, ...] = ()
    first_of: Cycle | None = None
    """Only the first iteration of this loop is meant."""
    is_doubtful: bool = False
    """There may be no such execution."""


EVERY_PATH = Path()
DOUBTFUL = Path(is_doubtful=True)


@analysis("function")
def _sources(function: Function, value: Value) -> frozenset[Value]:
    """The nearest values that `value` follows from."""
    found = {value: None}
    pending = [value]
    for op in pending:
        if len(found) >= _MOST_SOURCES:
            break
        if not isinstance(op, Instruction):
            continue
        operands = list(op.operands[:_MOST_SOURCES])
        loop = cycles(op.function).innermost(op.block)
        is_choice = type(op) is Phi and not (loop and loop.header is op.block)
        if type(op) is Phi and is_choice and (parent := dominators(op.function).idom(op.block)):
            operands += filter(None, map(tested_by, [parent, *op.blocks[:_MOST_CONDITIONS]]))
        for operand in operands:
            # Two loads of one global, or two calls for one id, give one value.
            is_id = isinstance(operand, GlobalVariable) or len(operands) == 1
            if operand not in found and (is_id or not isinstance(operand, Constant)):
                found[operand] = None
                pending.append(operand)
    return frozenset(found)


def sources(function: Function, conditions: Iterable[Condition]) -> frozenset[Value]:
    tested = [v for c in conditions for v in c[1:] if not isinstance(v, Constant)]
    return frozenset().union(*[_sources(function, value) for value in tested])


def narrowed(path: Path, more: Sequence[Condition], function: Function) -> Path | None:
    """The part of a path on which further conditions hold; `None` if there is none."""
    new = [condition for condition in dict.fromkeys(more) if condition not in path.conditions]
    if path.is_doubtful or not new:
        return path
    both = (*path.conditions, *new)
    if any(c.predicate != UNKNOWN and c.negated in both for c in new):
        return None
    if not _can_hold(both, function):
        return None
    if loop := path.first_of:
        tested = [value for condition in new for value in condition[1:]]
        if any(isinstance(value, Instruction) and value.block in loop for value in tested):
            return None  # such a test is how a loop passes over its first iteration
    old = [condition for condition in path.conditions if condition not in more]
    if len(both) > _MOST_CONDITIONS or any(_may_clash(a, b, function) for a in old for b in new):
        return DOUBTFUL
    return Path(both, path.first_of)


def _is_bound(condition: Condition) -> bool:
    return condition.predicate != UNKNOWN and isinstance(condition.rhs, Constant)


def _can_hold(conditions: Sequence[Condition], function: Function) -> bool:
    known = ranges(function)
    left: dict[Value, Range] = {}
    # Twice, since `ne` trims a range only at its ends.
    for predicate, lhs, rhs in (*conditions, *reversed(conditions)):
        a, b = left.get(lhs) or known.of(lhs), known.of(rhs)
        if predicate != UNKNOWN and a is not None and b is not None:
            if (rest := satisfying(a, predicate, b)) is None:
                return False
            left[lhs] = rest
    return True


def _may_clash(a: Condition, b: Condition, function: Function) -> bool:
    if a.lhs is b.lhs and _is_bound(a) and _is_bound(b):
        return False  # the ranges have decided this
    return not sources(function, [a]).isdisjoint(sources(function, [b]))


def conditions_on(source: Block, target: Block) -> list[Condition] | None:
    """What holds when control goes along an edge into a join.

    `None` if that path is not loop-free, is the one on which a loop runs no iteration, or is taken
    only when SIMD control flow has switched every lane off.
    """
    function = target.function
    conditions = [*on_edge(source, target), *[condition for _, condition in needed_for(source)]]
    if _loops_before(source, target):
        return None
    shared = {condition for _, condition in needed_for(target)}
    own = sources(function, [condition for condition in conditions if condition not in shared])
    if any(isinstance(v, Call) and v.has_trait("execution-mask") for v in own):
        return None
    return conditions if own.isdisjoint(_loop_bounds(function, target)) else None


@analysis("function")
def _loop_bounds(function: Function, join: Block) -> frozenset[Value]:
    """What decides how often the loops run that lie just before a join."""
    found: set[Value] = set()
    for source in join.predecessors[:_MOST_CONDITIONS]:
        for loop in _loops_before(source, join):
            for block in exiting_blocks(function)[loop][:_MOST_CONDITIONS]:
                tested = tested_by(block)
                found |= _sources(function, tested) if tested else set()
    return frozenset(found)


def _loops_before(source: Block, join: Block) -> list[Cycle]:
    tree, forest = dominators(join.function), cycles(join.function)
    top, found = tree.idom(join), []
    block: Block | None = source
    for _ in range(_MOST_CONDITIONS):
        if block is None:
            break
        if (loop := forest.innermost(block)) is not None and join not in loop:
            found.append(loop)
        block = None if block is top else tree.idom(block)
    return found


def in_words(path: Path, obvious: list[Condition]) -> str:
    """Such as `when %id == 0`, without the conditions that are `obvious`."""
    signs = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
    words = [
        f"{lhs.label} {signs[predicate[-2:]]} {rhs.label}"
        if lhs is not rhs
        else f"{lhs.label} takes a certain {'path' if isinstance(lhs, Call) else 'value'}"
        for predicate, lhs, rhs in path.conditions
        if (predicate, lhs, rhs) not in obvious
    ]
    first = (
        f"in the first iteration of the loop at {path.first_of.header.label}"
        if path.first_of
        else ""
    )
    return " ".join(filter(None, [first, "when " + " and ".join(words[:3]) if words else ""]))
