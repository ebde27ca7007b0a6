"""Finds wide values that can stay in the private memory from which they are loaded.

A vector that lives in a variable is loaded whole for each region read, and loaded and stored whole
for each write. Done in place, those cost only the region.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from genxpy.ir import (
    Alloca,
    Block,
    DataLayout,
    Effect,
    Instruction,
    Load,
    Store,
    Value,
    effect,
    strip_casts,
)
from genxpy.native.operations.step import Step
from genxpy.native.slots import Form, Forms

WIDE = 256
"""The bytes from which it pays."""


def keep_in_place(
    block: Block,
    steps: dict[Instruction, Step],
    forms: Forms,
    places: Mapping[Value, tuple[Form, int]],
) -> dict[Value, int]:
    """Drops such loads and stores from `steps`, and gives the offsets of their values."""
    moved = {op: place for op in block if (place := _place_of(op, forms, places)) is not None}
    if not moved:
        return {}
    ops = block.instructions
    order = {op: number for number, op in enumerate(ops)}
    writes = [0]
    for op in ops:
        is_write = _data(op) if op in moved else effect(op) is Effect.WRITES
        writes.append(writes[-1] + bool(is_write or isinstance(op, Alloca)))

    def is_quiet(first: Instruction, last: int) -> bool:
        """Whether nothing writes memory after the one, up to and including the other."""
        return writes[last + 1] == writes[order[first] + 1]

    pinned: dict[Value, int] = {}
    for load, offset in moved.items():
        users = None if _data(load) else _users(load, steps)
        if not users or not is_quiet(load, max(order[user] for user in users)):
            continue
        pinned[load], steps[load] = offset, Step(None)
        update = max(users, key=order.__getitem__)
        stores = _users(update, steps) or []
        if users.count(update) != 1 or len(stores) != 1:
            continue
        store, after = stores[0], order[update] + 1
        is_next = all(op in steps and steps[op].same_as for op in ops[after : order[store]])
        is_back = moved.get(store) == offset and _root(steps[update].updates, steps) is load
        read = [moved.get(_root(value, steps)) for value in steps[update].operands]
        if is_next and is_back and offset not in read:
            pinned[update], steps[store] = offset, Step(None)
    return pinned


def used_size(owner: Value, size: int, layout: DataLayout) -> int:
    """Without its padding, if it is only loaded and stored from its start."""
    used, work = 0, [owner]
    while work:
        for user in (pointer := work.pop()).users:
            if getattr(user, "opcode", "") in ("bitcast", "addrspacecast"):
                work.append(user)
            elif not isinstance(user, Instruction):
                return size
            elif _is_plain(user) and _data(user) is not pointer:
                used = max(used, layout.store_size((_data(user) or user).type))
            elif not user.has_trait("lifetime"):
                return size
    return used if WIDE <= used < size else size


def _is_plain(op: Instruction) -> bool:
    if isinstance(op, (Load, Store)):
        return "atomic" not in op.flags
    return op.has_trait("register") and "address" in op.named_operands


def _data(op: Instruction) -> Value | None:
    return op.value if isinstance(op, Store) else op.named_operands.get("data")


def _place_of(
    op: Instruction,
    forms: Forms,
    places: Mapping[Value, tuple[Form, int]],
) -> int | None:
    """The offset of the private object that it loads or stores whole."""
    if not _is_plain(op):
        return None
    place = places.get(
        strip_casts(op.pointer if isinstance(op, (Load, Store)) else op.operand("address"))
    )
    shapes = forms.of((_data(op) or op).type)
    is_whole = place and [(form.size, form.is_packed) for form in shapes] == [(place[0].size, True)]
    return place[1] if place and is_whole and place[0].size >= WIDE else None


def _users(value: Instruction, steps: Mapping[Instruction, Step]) -> list[Instruction] | None:
    """One for each use of its bytes; `None` unless all are steps of its block."""
    found, work = [], [value]
    while work:
        for user in dict.fromkeys((used := work.pop()).users):
            if (
                not isinstance(user, Instruction)
                or user not in steps
                or user.block is not value.block
            ):
                return None
            if steps[user].same_as is used:
                work.append(user)
            else:
                found += [user] * user.operands.count(used)
    return found


def _root(value: Any, steps: Mapping[Instruction, Step]) -> Any:
    while value in steps and steps[value].same_as:
        value = steps[value].same_as
    return value
