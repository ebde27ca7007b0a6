"""What an instruction does for the order of accesses: how it fences, and whether it waits."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import reduce
from operator import or_
from typing import NamedTuple

from genxpy.analysis.cfg.cycles import Cycle, cycles
from genxpy.analysis.cfg.groups import is_address_taken
from genxpy.analysis.memory.messages import decode
from genxpy.analysis.memory.view import SCOPES, Fence, Message
from genxpy.ir import (
    Alloca,
    CallSite,
    Function,
    Instruction,
    MemoryAccess,
    Phi,
    Value,
    analysis,
    as_int,
    strip_casts,
)

# How far a fence reaches.
LOCAL_FENCE = 1
GROUP_FENCE = 2
"""It orders global memory for the threads of a work-group."""
DEVICE_FENCE = 4
_FULL = LOCAL_FENCE | GROUP_FENCE | DEVICE_FENCE

OBSERVES = 1
"""The thread learns from it what another has done."""
POLLS = 2
"""It reads in a loop that does nothing but wait for memory to change."""
COHERENT = 4
"""No cache of the thread's own core answers it."""
FENCED = 8
"""It polls, and its loop has a fence."""
GUESSES = 16
"""A plain load gives a loop of compare-and-swap its first value, which may well be stale."""

_COMMITS = 1  # in the flags of llvm.genx.fence
_SPIRV_ACQUIRES, _SPIRV_RELEASES = 0x1A, 0x1C
_SPIRV_SCOPES = ("system", "gpu", "group")


class Site(NamedTuple):
    traits: int = 0
    before: int = 0
    """The fence that it is, or that it has before it signals."""
    after: int = 0
    """The fence that it has after it has observed."""
    is_fence: bool = False


class Kernel(NamedTuple):
    """For global and for shared local memory, the traits of all the sites that may touch it."""

    global_traits: int
    local_traits: int


@analysis("module")
def leading_group(kernel: Function) -> int:
    """The work-group with which a search for races best starts: 0, or -1 for the last.

    A counter with fences orders each group after those that came before it. In the order of their
    ids, that hides the usual mistake of taking the id for the turn. With the last group first,
    neither end of the launch comes last. But a group that observes in a loop may be waiting for
    those with lower ids.
    """
    sites = {op: site_of(op) for function in _reached(kernel) for op in _sites(function)}
    is_fenced = _union(site.before | site.after for site in sites.values()) & DEVICE_FENCE
    observers = [op for op, site in sites.items() if site.traits & OBSERVES]
    return -1 if is_fenced and observers and not any(map(_repeats, observers)) else 0


def _repeats(op: Instruction) -> bool:
    return any(op.block in cycle for cycle in cycles(op.function))


def site_of(op: Instruction) -> Site:
    sites = _sites(op.function)
    # A send whose descriptor is computed may be any fence.
    return sites[op][1] if op in sites else Site(0, _FULL * op.has_trait("raw-send"))


@analysis("module")
def kernel_traits(kernel: Function) -> Kernel:
    sites = [site for function in _reached(kernel) for site in _sites(function).values()]
    return Kernel(
        _union(site.traits for space, site in sites if space != "local"),
        _union(site.traits for space, site in sites if space != "global"),
    )


def _union(masks: Iterable[int]) -> int:
    return reduce(or_, masks, 0)


def _reached(kernel: Function) -> list[Function]:
    found = [kernel, *[f for f in kernel.module.definitions if is_address_taken(f)]]
    seen = set(found)
    for function in found:
        for op in function.instructions:
            callee = strip_casts(op.callee) if isinstance(op, CallSite) else None
            if isinstance(callee, Function) and callee not in seen:
                seen.add(callee)
                found.append(callee)
    return [function for function in found if not function.is_declaration]


@analysis("function")
def _sites(function: Function) -> dict[Instruction, tuple[str | None, Site]]:
    messages = {
        op: message
        for op in function.instructions
        if (message := decode(op)) and not _is_private(message)
    }
    sites = {op: _alone(op, message) for op, message in messages.items()}
    for op, fence in _polls(function, messages, sites):
        traits = OBSERVES | POLLS | FENCED * bool(fence) | COHERENT * bool(fence & DEVICE_FENCE)
        sites[op] = sites[op]._replace(traits=sites[op].traits | traits)
    for op in _guesses(messages):
        sites[op] = sites[op]._replace(traits=sites[op].traits | GUESSES)
    return {op: (messages[op].space, site) for op, site in sites.items()}


def _is_private(message: Message) -> bool:
    return bool(message.address and isinstance(strip_casts(message.address, offsets=True), Alloca))


def _alone(op: Instruction, message: Message) -> Site:
    if fence := message.fence:
        # ESIMD's barriers commit all writes with this one, and programs hand over global data so.
        flags = op.named_operands.get("flags")
        commits = bool(fence.spaces and flags and (as_int(flags) or 0) & _COMMITS)
        return Site(0, _reach(fence) | GROUP_FENCE * commits, 0, True)
    if barrier := message.barrier:
        # The vISA manual promises memory ordering for the plain barrier alone.
        is_plain = barrier.signals and barrier.waits
        return Site(0, (LOCAL_FENCE | GROUP_FENCE) * is_plain)
    if message.kind == "atomic" or "atomic" in op.flags:
        return Site(COHERENT | OBSERVES * bool(op.users), *_own_fences(op))
    return Site(COHERENT * ("volatile" in op.flags or message.cache[:1] in (("uc",), ("ri",))))


def _reach(fence: Fence) -> int:
    scope = SCOPES.index(fence.scope)
    wide = GROUP_FENCE | DEVICE_FENCE * (scope >= SCOPES.index("tile"))
    reach = LOCAL_FENCE * ("local" in fence.spaces) | wide * ("global" in fence.spaces)
    return reach if scope else 0


def _own_fences(op: Instruction) -> tuple[int, int]:
    """Those of an atomic that releases or acquires, as LLVM's and SPIR-V's can."""
    if isinstance(op, MemoryAccess):
        orders, scope = set(op.detail.orderings), op.detail.scope
        releases, acquires = (
            bool(orders & {order, "acq_rel", "seq_cst"}) for order in ("release", "acquire")
        )
        reach = {"singlethread": "thread", "workgroup": "group"}.get((scope or "").strip('"'))
    else:
        semantics, number = (
            as_int(op.named_operands.get(name, op)) or 0 for name in ("semantics", "scope")
        )
        releases, acquires = bool(semantics & _SPIRV_RELEASES), bool(semantics & _SPIRV_ACQUIRES)
        reach = _SPIRV_SCOPES[number] if 0 <= number < len(_SPIRV_SCOPES) else "thread"
    fence = _reach(Fence(("global", "local"), reach or "gpu"))
    return fence * releases, fence * acquires


def _polls(
    function: Function, messages: dict[Instruction, Message], sites: dict[Instruction, Site]
) -> Iterator[tuple[Instruction, int]]:
    """Each with the fences in its loop."""
    for cycle in cycles(function) if messages else ():
        inside = [op for block in cycle.blocks for op in block if op in messages]
        if any(messages[op].barrier or messages[op].kind == "store" for op in inside):
            continue
        exits = [b.terminator for b in cycle.blocks if any(s not in cycle for s in b.successors)]
        deciding = _feeding(exits, cycle)
        fence = _union(sites[op].before for op in inside if messages[op].fence)
        for op in inside:
            message = messages[op]
            if op not in deciding or not message.address:
                continue
            # A loop that moves on is a search, unless it takes care to see what others write.
            if not (fence or sites[op].traits & COHERENT) and _moves(message, cycle, messages):
                continue
            yield op, fence
            # The optimiser copies the first round of a `while` loop to before it.
            for other in messages if message.kind == "load" else ():
                if other.block not in cycle and _is_copy(messages[other], message):
                    yield other, fence


def _guesses(messages: dict[Instruction, Message]) -> Iterator[Instruction]:
    swaps = [op for op, message in messages.items() if message.atomic in ("cas", "fcas")]
    pending = [
        operand
        for op in swaps
        if _repeats(op)
        for operand in op.operands
        if operand is not messages[op].address
    ]
    seen: set[Value] = set()
    while pending:
        if isinstance(value := pending.pop(), Instruction) and value not in seen:
            seen.add(value)
            if value not in messages:
                pending += value.operands
            elif messages[value].kind == "load":
                yield value


def _feeding(values: Iterable[Value | None], cycle: Cycle) -> set[Instruction]:
    """The instructions of the cycle that these values are computed from, themselves included."""
    found: set[Instruction] = set()
    pending = list(values)
    while pending:
        value = pending.pop()
        if isinstance(value, Instruction) and value.block in cycle and value not in found:
            found.add(value)
            pending += value.operands
    return found


def _moves(message: Message, cycle: Cycle, messages: dict[Instruction, Message]) -> bool:
    feeding = _feeding((message.address, message.base), cycle)
    return any(isinstance(op, Phi) or op in messages for op in feeding)


def _is_copy(one: Message, other: Message) -> bool:
    def place(message: Message) -> object:
        return message.kind, message.address and strip_casts(message.address), message.offset

    return place(one) == place(other)
