"""Turns private memory that is only loaded and stored into values."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cmp_to_key
from itertools import pairwise

from genxpy.diagnostics import GenxpyError
from genxpy.ir import (
    VOID,
    Alloca,
    Block,
    Builder,
    Call,
    Cast,
    FloatType,
    Function,
    GetElementPtr,
    Instruction,
    IntType,
    Load,
    Phi,
    PointerType,
    Store,
    Type,
    Undef,
    Value,
    as_int,
    erase_all,
)
from genxpy.ir.instructions.offsets import constant_offset
from genxpy.transforms.debug_info import Description, describe_like, descriptions, gives_address
from genxpy.transforms.ssa import erase_needless_phis, representative, values_on_entry


@dataclass
class _Slot:
    """Some bytes of an alloca, and the accesses to exactly those."""

    start: int
    size: int
    type: Type
    accesses: list[Instruction] = field(default_factory=list)


def promote_allocas(function: Function, allocas: Iterable[Alloca] | None = None) -> int:
    """Replace allocas by values and phis, and return how many went. By default, try them all.

    An alloca goes if it is only loaded and stored, at constant offsets, in pieces that are the same
    or apart. Each piece becomes a value, and debug info follows it. If one of the given `allocas`
    cannot go, the call is refused.
    """
    if allocas is not None:
        chosen = list(dict.fromkeys(allocas))
        for alloca in chosen:
            if not isinstance(alloca, Alloca):
                raise TypeError(f"expected an alloca, not {alloca!r}")
            found = _survey(alloca) if alloca.function is function else "it is in another function"
            if isinstance(found, str):
                raise GenxpyError(f"cannot promote {alloca.label}: {found}", alloca.location)
        return _promote_each(function, chosen)
    total = 0
    # One that only held the address of another frees that one.
    while count := _promote_each(function, [a for a in function.instructions if type(a) is Alloca]):
        total += count
    return total


def _promote_each(function: Function, allocas: list[Alloca]) -> int:
    declared: dict[Value, list[Description]] = {}
    for _, holder, value in descriptions(function.blocks if allocas else ()):
        if gives_address(holder):
            declared.setdefault(value, []).append(holder)
    count, spent = 0, set()
    for alloca in allocas:
        if isinstance(found := _survey(alloca), str):
            continue
        slots, addresses = found
        holders = declared.get(alloca, [])
        for slot in slots:
            _promote(alloca, slot, holders)
        erase_all(addresses)
        spent.update(holders)
        count += 1
    for op in function.instructions if spent else ():
        op.records = [record for record in op.records if record not in spent]
        if op in spent:
            op.erase()
    return count


def _survey(alloca: Alloca) -> tuple[list[_Slot], list[Instruction]] | str:
    """Its slots, and the instructions that only compute or mark its addresses. Or what prevents."""
    layout = alloca.module.layout
    count = as_int(alloca.operands[0]) if alloca.operands else 1
    if count is None:
        return "its size is not a constant"
    slots: dict[int, _Slot] = {}
    offsets: dict[Instruction, int] = {alloca: 0}
    pending: list[Instruction] = [alloca]
    while pending:
        address = pending.pop()
        for user in address.users:
            assert isinstance(user, Instruction)
            if (step := _step(user, address)) is not None:
                offsets[user] = offsets[address] + step
                pending.append(user)
                continue
            if not _is_access(user, address):
                return f"'{user}' is no plain load or store of it"
            stored = user.named_operands.get("data")
            type, start = (stored or user).type, offsets[address]
            slot = slots.setdefault(start, _Slot(start, layout.store_size(type), type))
            if not _converts(alloca, type, slot.type):
                return f"it is accessed both as {slot.type} and as {type}"
            if type.lanes > slot.type.lanes:  # in a wider lane, poison would spread
                slot.type = type
            slot.accesses.append(user)
    ordered = [slots[start] for start in sorted(slots)]
    ends = [0, *[end for slot in ordered for end in (slot.start, slot.start + slot.size)]]
    if any(a > b for a, b in pairwise([*ends, count * layout.size(alloca.allocated_type)])):
        return "its accesses overlap, or lie outside it"
    return ordered, list(offsets)


def _step(user: Instruction, address: Value) -> int | None:
    """What an instruction that only passes the address on, or marks it, adds to it."""
    if user.has_trait("lifetime"):
        return 0
    if not isinstance(user.type, PointerType) or user.operands[0] is not address:
        return None
    if type(user) is GetElementPtr:
        return constant_offset(user.module.layout, user.source_type, user.operands)
    return 0 if type(user) is Cast and user.opcode in ("bitcast", "addrspacecast") else None


def _is_access(user: Instruction, address: Value) -> bool:
    plain = isinstance(user, (Load, Store)) and user.is_simple
    if not plain and not (isinstance(user, Call) and user.has_trait("register")):  # vload, vstore
        return False
    named = user.named_operands
    return named.get("address") is address and named.get("data") is not address


def _converts(alloca: Alloca, a: Type, b: Type) -> bool:
    """Whether a bitcast does what storing one and loading the other does."""
    if isinstance(a, PointerType) and isinstance(b, PointerType):
        return a.address_space == b.address_space
    bits = alloca.module.layout.bits
    numbers = all(isinstance(type.scalar, (IntType, FloatType)) for type in (a, b))
    return a is b or (numbers and bits(a) == bits(b))


def _by_place(a: Instruction, b: Instruction) -> int:
    return -1 if a.comes_before(b) else 1


def _promote(alloca: Alloca, slot: _Slot, holders: list[Description]) -> None:
    is_whole = slot.size == alloca.module.layout.store_size(alloca.allocated_type)
    bits = None if is_whole else (8 * slot.start, 8 * slot.size)
    by_block: dict[Block, list[Instruction]] = {}
    for op in slot.accesses:
        by_block.setdefault(op.block, []).append(op)
    at_end: dict[Block, Value] = {}
    loaded: dict[Instruction, Value] = {}  # a block stands for the value at its start
    for block, accesses in by_block.items():
        for op in sorted(accesses, key=cmp_to_key(_by_place)):
            if op.type is not VOID:
                loaded[op] = at_end.get(block, block)
                continue
            at_end[block] = Builder.before(op).bitcast(op.operand("data"), slot.type)
            for holder in holders:
                describe_like(holder, op.operand("data"), op, bits)
            op.erase()

    starts = [value for value in loaded.values() if isinstance(value, Block)]
    equal = dict[Value, Value](values_on_entry(starts, at_end, slot.type, alloca.name).items())
    stored = set(at_end.values())
    phis = [v for v in dict.fromkeys(equal.values()) if type(v) is Phi and v not in stored]
    for op, source in loaded.items():
        value = representative(equal, source)
        # In a loop that is never entered, a load may read what is computed from itself.
        is_circular = value is op or (type(value) is not Phi and value in op.users)
        value = Undef(op.type) if is_circular else Builder.before(op).bitcast(value, op.type)
        op.replace_uses_with(value)
        op.erase()
        equal[op] = value
    erase_needless_phis(phis)
    for phi in [phi for phi in phis if not phi.is_erased]:
        for holder in holders:
            describe_like(holder, phi, phi.block.instructions[len(phi.block.phis)], bits)
