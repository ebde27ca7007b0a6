"""Unrolls loops."""

from __future__ import annotations

from typing import TypeVar, cast

from genxpy.analysis.cfg.cycles import Cycle
from genxpy.analysis.integers.counters import CountedLoop, number_in
from genxpy.analysis.integers.trips import last_iteration
from genxpy.diagnostics import GenxpyError
from genxpy.ir import (
    Block,
    Branch,
    Instruction,
    Phi,
    Undef,
    Use,
    Value,
    can_use,
    constant,
    is_simd_control_flow,
)
from genxpy.transforms.cloning import clone_blocks
from genxpy.transforms.debug_info import descriptions, redescribe
from genxpy.transforms.flow import always_go, erase_unreachable, merge_straight_lines
from genxpy.transforms.ssa import erase_needless_phis, use_block, values_on_entry

_MOST_INSTRUCTIONS = 1_000_000
_V = TypeVar("_V", bound=Value)


def unroll_loop(loop: Cycle, times: int | None = None) -> None:
    """Replace a loop by a copy of its body for each iteration or, with `times`, repeat its body.

    The first needs a constant bound on the trip count. The second works on any loop with one way
    in: each copy keeps its tests, but for those that the trip count decides. Counters become
    constants where they can, and the rest is left to `canonicalize`. All `Cycle`s of the function
    are out of date afterwards.
    """
    counted = last_iteration(loop)
    if counted and not isinstance(counted.test.last, Branch):
        counted = None
    count = _copies_needed(loop, counted, times)
    is_whole = counted is not None and count > counted.last
    if count == 1 and not is_whole:
        return
    function, exits, escaping = loop.header.function, loop.exits, _escaping_uses(loop)
    outside = [block for block in function.blocks if block not in loop]
    stay = counted.test.terminator.targets.index(counted.stay) if counted else 0

    copies = [_Copy()]
    last = next(block for block in reversed(function.blocks) if block in loop)
    for number in range(1, count):
        copies.append(_Copy(clone_blocks(loop.blocks, after=last, suffix=f".{number}")))
        last = copies[-1].of(loop.blocks[-1])
    _join_in_a_ring(loop, copies, keep_hints=not is_whole)
    phis = _mend_uses(loop, copies, escaping, outside)
    if counted:
        _use_trip_count(counted, stay, copies, is_whole)

    erase_unreachable(function)
    blocks = [*[copy.of(block) for copy in copies for block in loop.blocks], *exits]
    for phi in [phi for block in blocks for phi in block.phis]:
        phi.set_incoming(pair for pair in phi.incoming if not pair[1].is_erased)
        phis.append(phi)
    erase_needless_phis(phis)
    merge_straight_lines(blocks)


class _Copy(dict[Value, Value]):
    """One copy of the loop's body. The first is the body itself."""

    def of(self, value: _V) -> _V:
        return cast("_V", self.get(value, value))


def _copies_needed(loop: Cycle, counted: CountedLoop | None, times: int | None) -> int:
    trips = counted.last + 1 if counted else None
    count = min(filter(None, [times, trips]), default=0)
    if not loop.is_reducible:
        problem = "it has several ways in"
    elif times is not None and times < 1:
        problem = f"times is {times}, and must be at least 1"
    elif not count:
        problem = "its trip count is not a constant; pass times="
    elif count * sum(len(block.instructions) for block in loop.blocks) > _MOST_INSTRUCTIONS:
        problem = f"{count} copies would have over {_MOST_INSTRUCTIONS:,} instructions"
    else:
        return count
    raise _refusal(loop, problem)


def _refusal(loop: Cycle, problem: str) -> GenxpyError:
    place = loop.header.terminator.location
    return GenxpyError(f"cannot unroll the loop at {loop.header.label}: {problem}", place)


def _escaping_uses(loop: Cycle) -> dict[Instruction, list[Use]]:
    found = {}
    for op in [op for block in loop.blocks for op in block.instructions]:
        if uses := [use for use in op.uses if use_block(use) not in loop]:
            if not can_use(op) or is_simd_control_flow(op):
                raise _refusal(loop, f"{op.label} is used after it, and cannot go through a phi")
            found[op] = uses
    return found


def _join_in_a_ring(loop: Cycle, copies: list[_Copy], *, keep_hints: bool) -> None:
    """Send each copy's back edges to the header of the next, and the last one's to the first."""
    header, latches = loop.header, loop.latches
    incoming = {phi: phi.incoming for phi in header.phis}
    for copy, following in zip(copies, [*copies[1:], copies[0]], strict=True):
        closes = following is copies[0]
        for latch in latches:
            branch = copy.of(latch).terminator
            branch.replace_target(copy.of(header), following.of(header))
            if not (closes and keep_hints):
                branch.set_metadata("llvm.loop", None)
        for phi, pairs in incoming.items():
            entering = [pair for pair in pairs if closes and pair[1] not in loop]
            returning = [(copy.of(v), copy.of(block)) for v, block in pairs if block in loop]
            following.of(phi).set_incoming(entering + returning)


def _mend_uses(
    loop: Cycle, copies: list[_Copy], escaping: dict[Instruction, list[Use]], outside: list[Block]
) -> list[Phi]:
    """After the loop, a value is that of the copy that ran last. Returns the phis that say so."""
    reaching: dict[Value, dict[Block, Value]] = {}
    for op, uses in escaping.items():
        at_end = {copy.of(op.block): copy.of(op) for copy in copies}
        reaching[op] = values_on_entry(map(use_block, uses), at_end, op.type, op.name)
        for use in uses:
            use.set(reaching[op][use_block(use)])
    for op, holder, value in descriptions(outside):
        if isinstance(value, Instruction) and value.block in loop:
            redescribe(holder, value, reaching.get(value, {}).get(op.block, Undef(value.type)))
    return [v for found in reaching.values() for v in found.values() if isinstance(v, Phi)]


def _use_trip_count(counted: CountedLoop, stay: int, copies: list[_Copy], is_whole: bool) -> None:
    """Only the copy that runs the last iteration can leave by the counter's test."""
    for number, copy in enumerate(copies):
        test = copy.of(counted.test)
        if number != counted.last % len(copies):
            if counted.is_exact:
                always_go(test, test.terminator.targets[stay])
        elif is_whole:
            always_go(test, test.terminator.targets[1 - stay])
        for phi, counter in counted.counters.items() if is_whole else ():
            if (start := number_in(counter.start)) is not None:
                copy.of(phi).replace_uses_with(constant(phi.type, start + number * counter.step))
