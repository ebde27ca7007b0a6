"""Follows a value through an alloca, so that an id which is stored and loaded is still known."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from genxpy.analysis.cfg.cycles import cycles
from genxpy.analysis.cfg.dominators import dominators
from genxpy.ir import (
    Alloca,
    Cast,
    ConstantExpr,
    Function,
    GetElementPtr,
    Instruction,
    Load,
    Store,
    Value,
)
from genxpy.ir.instructions.offsets import constant_offset

_STEPS = ("bitcast", "addrspacecast", "getelementptr")
_MOST_STORES = 16  # to one place; more would make the search for each load too long


class _Access(NamedTuple):
    op: Instruction
    offset: int | None
    stored: Value | None


class PrivateMemory:
    def __init__(self, function: Function) -> None:
        self._function = function
        self._roots: dict[Value, Value] = {}
        self._read_only: dict[Value, bool] = {}

    def root(self, pointer: Value) -> Value:
        """The pointer before all casts and offsets, in amortized constant time."""
        path: dict[Value, None] = {}
        while pointer not in self._roots and pointer not in path:
            path[pointer] = None
            if (
                isinstance(pointer, (Cast, GetElementPtr, ConstantExpr))
                and pointer.opcode in _STEPS
            ):
                pointer = pointer.operands[0]
        root = self._roots.get(pointer, pointer)
        self._roots.update(dict.fromkeys(path, root))
        return root

    def is_read_only(self, root: Value) -> bool:
        if root not in self._read_only:
            found = self._accesses(root)
            self._read_only[root] = found is not None and not any(a.stored for a in found)
        return self._read_only[root]

    def forwarded(self, alloca: Alloca) -> Iterator[tuple[Instruction, Instruction]]:
        """Pairs of a store and a load that may read just what it stored."""
        accesses = self._accesses(alloca) or []
        stores: dict[int | None, list[_Access]] = {}
        for access in accesses:
            if access.stored:
                stores.setdefault(access.offset, []).append(access)
        tree = dominators(self._function)
        for load, offset, stored in accesses:
            same = stores.get(offset, ())
            if stored or offset is None or len(same) > _MOST_STORES:
                continue
            before = [store.op for store in same if tree.dominates(store.op, load)]
            for store, _, value in same:
                hidden = any(b is not store and tree.dominates(store, b) for b in before)
                if value and value.type is load.type and not hidden and self._reaches(store, load):
                    yield store, load

    def _reaches(self, store: Instruction, load: Instruction) -> bool:
        """False if the store surely comes too late."""
        forest = cycles(self._function)
        late = dominators(self._function).dominates(load, store)
        return not late or forest.innermost(load.block) is not None

    def _accesses(self, root: Value) -> list[_Access] | None:
        """Every load and store at an address made from `root`; `None` if the address escapes."""
        found = []
        pending: list[tuple[Value, int | None]] = [(root, 0)]
        for pointer, offset in pending:
            for user in pointer.users:
                if not isinstance(user, Instruction):
                    return None
                traits = record.traits if (record := user.operation) else ()
                is_plain = isinstance(user, (Load, Store)) or "register" in traits
                if is_plain and "address" in (named := user.named_operands):
                    if named.get("data") is pointer:
                        return None
                    found.append(_Access(user, offset, named.get("data")))
                elif user.opcode in _STEPS:
                    pending.append((user, self._moved(user, offset)))
                elif "copies-memory" in traits and user.operands[0] is not pointer:
                    found.append(_Access(user, None, None))
                elif "lifetime" not in traits and "debug" not in traits:
                    return None
        return found

    def _moved(self, op: Instruction, offset: int | None) -> int | None:
        if offset is None or not isinstance(op, GetElementPtr):
            return offset
        step = constant_offset(op.module.layout, op.source_type, op.operands)
        return None if step is None else offset + step
