"""What is known to hold on an edge, or in a block, from the branches taken to get there."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from genxpy.analysis.cfg.cycles import cycles
from genxpy.analysis.cfg.dominators import dominators, post_dominators
from genxpy.ir import (
    FALSE,
    I1,
    Block,
    Branch,
    Call,
    Compare,
    Constant,
    Function,
    Instruction,
    Switch,
    Value,
    analysis,
    as_int,
)

_PAIRS = {"eq": "ne", "slt": "sge", "sgt": "sle", "ult": "uge", "ugt": "ule"}
NEGATED = {**_PAIRS, **{b: a for a, b in _PAIRS.items()}}
_SWAPPED = {p: p[0] + {"l": "g", "g": "l"}[p[1]] + p[2] if len(p) == 3 else p for p in NEGATED}
UNKNOWN = "?"
# These keep a query's time constant. A condition that is left out only makes an answer less sharp.
_MOST_PARTS = 8
_MOST_CASES = 64
_MOST_CONDITIONS = 64


class Condition(NamedTuple):
    """`icmp predicate lhs, rhs` holds. With `UNKNOWN`, control depends on `lhs` in some way."""

    predicate: str
    lhs: Value
    rhs: Value

    @property
    def negated(self) -> Condition:
        return Condition(NEGATED.get(self.predicate, UNKNOWN), self.lhs, self.rhs)

    @property
    def swapped(self) -> Condition:
        return Condition(_SWAPPED.get(self.predicate, UNKNOWN), self.rhs, self.lhs)


def depends_on(value: Value) -> Condition:
    return Condition(UNKNOWN, value, value)


def implied_by(flag: Value, truth: bool) -> list[Condition]:
    """What follows from an `i1` being true or false."""
    found, pending = [], [(flag, truth)]
    for _ in range(_MOST_PARTS):
        if not pending:
            break
        flag, truth = pending.pop()
        if type(flag) is Compare and flag.opcode == "icmp":
            condition = Condition(flag.predicate, flag.lhs, flag.rhs)
            condition = condition.swapped if isinstance(flag.lhs, Constant) else condition
            found.append(condition if truth else condition.negated)
        elif parts := _parts(flag, truth):
            pending += parts
        else:
            found.append(_is(flag, truth))
    # What was not taken apart stays in the list, or a part would pass for the whole test.
    return found + [_is(flag, truth) for flag, truth in pending]


def _is(flag: Value, truth: bool) -> Condition:
    return Condition("ne" if truth else "eq", flag, FALSE)


def _parts(flag: Value, truth: bool) -> list[tuple[Value, bool]]:
    if not isinstance(flag, Instruction) or not flag.operands:
        return []
    opcode, first, last = flag.opcode, flag.operands[0], flag.operands[-1]
    if first.type.scalar is not I1 or first.type.lanes != 1:
        return []
    if opcode == ("and" if truth else "or"):
        return [(last, truth), (first, truth)]
    if opcode == "xor" and as_int(last) == 1:
        return [(first, not truth)]
    if opcode == "select" and as_int(flag.operands[1 + truth]) == (not truth):
        return [(flag.operands[2 - truth], truth), (first, truth)]
    reduces = (
        isinstance(flag, Call) and flag.intrinsic and flag.has_trait("reduction")
    )  # any or all
    return [(first, truth)] if reduces or opcode in ("extractelement", "bitcast") else []


def tested_by(block: Block) -> Value | None:
    """The value that decides where a block goes."""
    return block.last.condition if isinstance(block.last, (Branch, Switch)) else None


@analysis("function")
def _switch_cases(function: Function, switch: Switch) -> dict[Block, list[Value]]:
    cases: dict[Block, list[Value]] = {switch.default: []}
    for number, target in switch.cases:
        cases.setdefault(target, []).append(number)
    return cases


def on_edge(source: Block, target: Block) -> list[Condition]:
    last, tested = source.last, tested_by(source)
    if last is None or tested is None:
        return []
    if not isinstance(last, Switch):
        both = last.operands[1] is last.operands[2]
        return [] if both else implied_by(tested, last.operands[1] is target)
    numbers = _switch_cases(source.function, last).get(target, [])
    if target is not last.default and len(numbers) == 1:
        return [Condition("eq", tested, numbers[0])]
    if not numbers and len(last.operands) <= 2 * _MOST_CASES:
        return [Condition("ne", tested, number) for number, _ in last.cases]
    return [depends_on(tested)]


@analysis("cfg")
def sole_ways_in(function: Function) -> dict[Block, Block]:
    """For each block that one edge enters, loops back to it aside, where that edge comes from."""
    tree, found = dominators(function), {}
    for block in cycles(function).order:
        sources = block.predecessors
        if len(sources) > 1:
            sources = [s for s in sources if tree.is_reachable(s) and not tree.dominates(block, s)]
        if len(sources) == 1:
            found[block] = sources[0]
    return found


class _Link(NamedTuple):
    source: Block
    conditions: list[Condition]
    outer: _Link | None


@analysis("function")
def _links(function: Function) -> dict[Block, _Link | None]:
    tree, after, ways_in = dominators(function), post_dominators(function), sole_ways_in(function)
    forest = cycles(function)
    links: dict[Block, _Link | None] = {}
    for block in forest.order:
        parent = tree.idom(block)
        link = links[block] = links[parent] if parent else None
        if parent is None:
            continue
        # A loop's last block may post-dominate the test that lets an iteration reach it.
        stays = (cycle := forest.innermost(parent)) is not None and block in cycle
        if after.dominates(block, parent) and not (stays and block in ways_in):
            continue
        if block in ways_in:
            conditions = on_edge(parent, block)
        else:
            tests = map(tested_by, [parent, *block.predecessors[:_MOST_PARTS]])
            conditions = [depends_on(tested) for tested in tests if tested is not None]
        if conditions:
            links[block] = _Link(parent, conditions, link)
    return links


def needed_for(block: Block) -> list[tuple[Block, Condition]]:
    """The conditions under which a block runs, innermost first, each with the block testing it."""

    def each(link: _Link | None) -> Iterator[tuple[Block, Condition]]:
        while link is not None:
            yield from ((link.source, condition) for condition in link.conditions)
            link = link.outer

    return list(islice(each(_links(block.function).get(block)), _MOST_CONDITIONS))
