"""A function's control flow as pictures show it: each block's label, and how threads run it."""

from __future__ import annotations

from typing import NamedTuple

from genxpy.analysis import cycles, post_dominators, uniformity
from genxpy.ir import Block, Branch, CallSite, Function, Module, analysis


class Shade(NamedTuple):
    name: str
    meaning: str
    fill: str
    stroke: str


UNIFORM = Shade("uniform", "all threads together", "#e3edf7", "#5b7fa3")
PARTIAL = Shade("partial", "only some threads", "#fdf0d5", "#c99418")
DIVERGENT = Shade("divergent", "divergent branch", "#f9c9a0", "#c75b12")
DEAD = Shade("dead", "unreachable", "#f0f0f0", "#aaaaaa")
SHADES = (UNIFORM, PARTIAL, DIVERGENT, DEAD)


class Arrow(NamedTuple):
    source: Block
    target: Block
    label: str
    is_back: bool


class Flow(NamedTuple):
    shades: dict[Block, Shade]
    """In an order in which only back edges go backward."""
    arrows: list[Arrow]


def flow(function: Function) -> Flow:
    forks, is_partial = _forks(function), function in _partly_called(function.module)
    shades = dict.fromkeys(cycles(function).order, PARTIAL if is_partial else UNIFORM)
    shades |= dict.fromkeys(_before_meeting(function, forks), PARTIAL)
    shades |= dict.fromkeys(forks, DIVERGENT)
    shades |= {block: DEAD for block in function.blocks if block not in shades}
    place = {block: index for index, block in enumerate(shades)}
    arrows = []
    for block in shades:
        targets = block.successors
        labels = (
            "TF" if isinstance(block.last, Branch) and len(targets) == 2 else [""] * len(targets)
        )
        for target, label in zip(targets, labels, strict=True):
            arrows.append(Arrow(block, target, label, place[target] <= place[block]))
    return Flow(shades, arrows)


def _forks(function: Function) -> list[Block]:
    facts, order = uniformity(function), cycles(function).order
    return [b for b in order if len(b.successors) > 1 and facts.has_divergent_terminator(b)]


@analysis("module")
def _partly_called(module: Module) -> set[Function]:
    """The functions that only some threads of a group may call."""
    pending = [b for f in module.definitions for b in _before_meeting(f, _forks(f))]
    found: set[Function] = set()
    for block in pending:
        for op in block.instructions:
            callee = op.callee if isinstance(op, CallSite) else None
            if isinstance(callee, Function) and callee not in found:
                found.add(callee)
                pending += callee.blocks
    return found


def _before_meeting(function: Function, forks: list[Block]) -> set[Block]:
    """The blocks between each fork and the place where all its ways meet."""
    if not forks:
        return set()
    tree = post_dominators(function)
    last_first = [block for block in function.blocks if tree.idom(block) is None]
    for block in last_first:
        last_first += tree.children(block)
    rank: dict[Block | None, int] = {block: index for index, block in enumerate(last_first)}
    found: set[Block] = set()
    # The fork that meets last holds the others, so no block is walked twice.
    for fork in sorted(forks, key=lambda fork: rank.get(tree.idom(fork), -1)):
        meeting, pending = tree.idom(fork), fork.successors
        for block in pending:
            if block is not meeting and block not in found:
                found.add(block)
                pending += block.successors
    return found
