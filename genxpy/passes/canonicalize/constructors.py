"""Runs, at compile time, the functions in `llvm.global_ctors` that only store constants."""

from __future__ import annotations

from typing import TypeAlias

from genxpy.ir import (
    ArrayType,
    Constant,
    ConstantAggregate,
    Effect,
    Function,
    GlobalVariable,
    Module,
    Return,
    Store,
    StructType,
    VectorType,
    aggregate,
    as_int,
    effect,
    is_debug_intrinsic,
)
from genxpy.passes.canonicalize.addresses import known_address, member_at, read_constant
from genxpy.passes.canonicalize.variables import starts_as_initialized

_LIST = "llvm.global_ctors"
_MOST_MEMBERS = 1 << 16  # to spell out, in place of one `zeroinitializer`

_Write: TypeAlias = tuple[tuple[int, ...], Constant]
"""The indices of a member, and its new value."""


def run_constructors(module: Module) -> int:
    """Returns how many were run. They go in order, up to the first that does anything else."""
    table = module.symbol(_LIST)
    if not isinstance(table, GlobalVariable) or table.use_count:
        return 0
    listed = table.initializer
    if not isinstance(listed, ConstantAggregate) or not isinstance(listed.type, ArrayType):
        return 0
    priorities = [_priority(entry) for entry in listed.operands]
    if None in priorities:
        return 0
    done: dict[int, Function] = {}
    for index in sorted(range(len(priorities)), key=lambda i: priorities[i] or 0):
        entry = listed.operands[index]
        function, key = entry.member(1), entry.member(2)
        # With a key, it runs only if the linker keeps that global.
        if not isinstance(function, Function) or (key and not key.is_zero) or not _run(function):
            break
        done[index] = function
    if done:
        rest = [entry for index, entry in enumerate(listed.operands) if index not in done]
        table.erase()
        if rest:
            type = ArrayType(listed.type.element, len(rest))
            module.add_global(
                _LIST, type, ConstantAggregate(type, rest), table.address_space, table.qualifiers
            )
        for function in dict.fromkeys(done.values()):
            if function.is_internal and not function.use_count and not function.is_mentioned:
                function.erase()
    return len(done)


def _priority(entry: Constant) -> int | None:
    number = entry.member(0)
    priority = as_int(number) if number else None
    return None if priority is None else priority & 0xFFFFFFFF


def _run(function: Function) -> bool:
    """Make its stores the initial values: all of them, or none."""
    if function.is_declaration or function.linkage in ("weak", "linkonce"):
        return False
    *body, last = function.entry.instructions
    if not isinstance(last, Return):
        return False
    writes: dict[GlobalVariable, list[_Write]] = {}
    for op in body:
        if isinstance(op, Store) and (found := _as_writes(op)):
            writes.setdefault(found[0], []).extend(found[1])
        elif effect(op) is not Effect.NONE and not is_debug_intrinsic(op):
            return False
    values = {variable: _with_writes(variable.initializer, w) for variable, w in writes.items()}
    if None in values.values():
        return False
    for variable, value in values.items():
        variable.initializer = value
    return True


def _as_writes(op: Store) -> tuple[GlobalVariable, list[_Write]] | None:
    found, value = known_address(op.pointer), op.value
    if found is None or not op.is_simple or not isinstance(value, Constant):
        return None
    variable, offset = found
    # Another module's copy of an `_odr` variable would lack the value, and so would other threads.
    shared = variable.linkage not in ("private", "internal", "external")
    if shared or any(word.startswith("thread_local") for word in variable.qualifiers):
        return None
    if variable.is_constant or not starts_as_initialized(variable):
        return None
    # An optimizer joins the stores to several members into one, of any type.
    layout, writes, done = op.module.layout, [], 0
    while done < layout.store_size(value.type):
        path, type, rest = [], variable.value_type, offset + done
        while rest or not (part := read_constant(layout, value, done, type)):
            member = member_at(layout, type, rest)
            if member is None:
                return None
            index, type, rest = member
            path.append(index)
        if not layout.store_size(type):
            return None
        writes.append((tuple(path), part))
        done += layout.store_size(type)
    return variable, writes


def _with_writes(whole: Constant | None, writes: list[_Write]) -> Constant | None:
    by_member: dict[int, list[_Write]] = {}
    for path, value in writes:
        if path:
            by_member.setdefault(path[0], []).append((path[1:], value))
        else:
            whole, by_member = value, {}
    if whole is None or not by_member:
        return whole
    type = whole.type
    assert isinstance(type, (StructType, ArrayType, VectorType))
    count = len(type.fields) if isinstance(type, StructType) else type.count
    if count > _MOST_MEMBERS:
        return None
    members = [_with_writes(whole.member(i), by_member.get(i, [])) for i in range(count)]
    known = [member for member in members if member is not None]
    return aggregate(type, known) if len(known) == count else None
