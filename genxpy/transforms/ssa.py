"""Places the phis for a variable that is given values in several blocks."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import cast

from genxpy.ir import Block, Instruction, Phi, Type, Undef, Use, Value


def values_on_entry(
    blocks: Iterable[Block], at_end: Mapping[Block, Value], type: Type, name: str | None
) -> dict[Block, Value]:
    """What a variable holds at the start of each of `blocks`, and of those on the way there.

    `at_end` has its value at the end of each block that sets it. Before any of them it is `undef`.
    """
    sources: dict[Block, list[Block]] = {}
    pending = list(blocks)
    while pending:
        if (block := pending.pop()) not in sources:
            edges = [(p, target) for p in block.predecessors for target in p.terminator.targets]
            sources[block] = [source for source, target in edges if target is block]
            pending += [source for source in sources[block] if source not in at_end]

    # A block stands for the value at its start, until that turns out to equal another.
    equal: dict[Value, Value] = {}

    def leaving(block: Block) -> Value:
        return representative(equal, at_end.get(block, block))

    joins, count = list(reversed(sources)), 0
    while count != len(joins):
        count = len(joins)
        for block in joins:
            arriving = {leaving(source) for source in sources[block]} - {block}
            if len(arriving) < 2:
                equal[block] = arriving.pop() if arriving else Undef(type)
        joins = [block for block in joins if block not in equal]

    phis = {block: Phi("phi", type, (), (), name=name) for block in joins}
    equal.update(phis.items())
    for block, phi in phis.items():
        block.insert(phi, block.first)
        phi.line = block.line
        phi.set_incoming((leaving(source), source) for source in sources[block])
    return {block: representative(equal, block) for block in sources}


def representative(equal: dict[Value, Value], value: Value) -> Value:
    """The end of the chain of equal values that starts at `value`, which it shortens."""
    path = []
    while value in equal:
        path.append(value)
        value = equal[value]
    equal.update(dict.fromkeys(path, value))
    return value


def only_input(phi: Phi) -> Value | None:
    """The one value that a phi can give, if it has no other."""
    inputs = set(phi.operands) - {phi}
    return None if len(inputs) > 1 else inputs.pop() if inputs else Undef(phi.type)


def erase_needless_phis(phis: Iterable[Phi]) -> None:
    """Replace those of `phis` that have one input."""
    candidates = dict.fromkeys(phis)
    pending = list(candidates)
    while pending:
        phi = pending.pop()
        if not phi.is_erased and (value := only_input(phi)) is not None:
            pending += [user for user in phi.users if type(user) is Phi and user in candidates]
            phi.replace_uses_with(value)
            phi.erase()


def use_block(use: Use) -> Block:
    """Where an operand must be available: for a phi, at the end of the block that it comes from."""
    user = cast("Instruction", use.user)
    return user.blocks[use.index] if type(user) is Phi else user.block
