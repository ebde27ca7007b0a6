"""Phis that only carry the last iteration's contents of a tile that each iteration fills anew.

A front end gives one to each uninitialised vector that a loop's body declares and then writes
piece by piece. Intel's compiler drops them once it has unrolled the filling.
"""

from __future__ import annotations

from genxpy.analysis.cfg.cycles import cycles
from genxpy.ir import Block, Function, Instruction, Phi, Undef, Value, WrRegion

_MOST_COPIES = 64


def leftovers(function: Function) -> set[Value]:
    """Such phis, and the phis and bitcasts that serve only them.

    A tile that starts as `undef` and is read only inside the loop holds nothing from an earlier
    iteration that the first could not do without.
    """
    forest = cycles(function)
    found: set[Value] = set()
    readers: dict[Value, dict[Block, None]] = {}
    for block in forest.order:
        cycle = forest.innermost(block)
        for phi in block.phis if cycle is not None and cycle.header is block else ():
            assert cycle is not None
            entering = [value for value, source in phi.incoming if source not in cycle]
            if not all(isinstance(value, Undef) or value in found for value in entering):
                continue
            if phi not in readers:
                _find_readers(phi, readers)
            if all(reader in cycle for reader in readers[phi]) and _is_only_overwritten(phi):
                found.add(phi)
    return found | _serving(found, readers) if found else found


def _users(value: Value) -> list[Instruction]:
    return [user for user in value.users if isinstance(user, Instruction)]


def _is_copy(op: Instruction) -> bool:
    return type(op) is Phi or op.opcode == "bitcast"


def _overwrites(op: Instruction, value: Value) -> bool:
    return type(op) is WrRegion and op.old is value and op.new is not value


def _find_readers(root: Phi, readers: dict[Value, dict[Block, None]]) -> None:
    """Gives each later state of a tile the blocks that read any of them."""
    blocks = readers[root] = {}
    states: list[Value] = [root]
    for state in states:
        for user in _users(state):
            if not _is_copy(user) and not _overwrites(user, state):
                blocks[user.block] = None
            elif user not in readers:
                readers[user] = blocks
                states.append(user)
            elif readers[user] is not blocks:  # it joins another tile, and may be read anywhere
                blocks[root.function.entry] = None


def _is_only_overwritten(phi: Phi) -> bool:
    forest = cycles(phi.function)
    copies: list[Value] = [phi]
    for copy in copies:
        for user in _users(copy):
            cycle = forest.innermost(user.block) if type(user) is Phi else None
            if _overwrites(user, copy) or (cycle is not None and cycle.header is user.block):
                continue
            if not _is_copy(user) or len(copies) > _MOST_COPIES:
                return False
            copies += [user] * (user not in copies)
    return True


def _serving(found: set[Value], states: dict[Value, dict[Block, None]]) -> set[Value]:
    idle: set[Value] = {v for v in states if isinstance(v, Instruction) and _is_copy(v)}
    idle -= found
    needed = [v for v in idle if any(u not in idle and u not in found for u in _users(v))]
    idle.difference_update(needed)
    for copy in needed:
        assert isinstance(copy, Instruction)
        needed += [operand for operand in copy.operands if operand in idle]
        idle.difference_update(copy.operands)
    return idle
