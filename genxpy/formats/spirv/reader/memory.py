"""Reads variables, loads, stores, copies and atomic operations."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from genxpy.formats.spirv.equivalents import ALIAS_LISTS, ATOMICS, ORDERINGS, SCOPES, inverse
from genxpy.formats.spirv.grammar import GRAMMAR, number
from genxpy.formats.spirv.reader.calls import as_call
from genxpy.formats.spirv.reader.marks import alias_list, alignment, checked_alignment
from genxpy.formats.spirv.reader.operations import pointer_as
from genxpy.formats.spirv.reader.scope import Body, Operand
from genxpy.formats.spirv.reader.stream import Corrupt, Op
from genxpy.formats.spirv.reader.types import is_sized
from genxpy.ir import I1, I8, I64, VOID, PointerType, StructType
from genxpy.ir.building.intrinsics import mangle

_ATOMICS, _SCOPES, _LISTS = inverse(ATOMICS), inverse(SCOPES), inverse(ALIAS_LISTS)


class _Access(NamedTuple):
    volatile: str = ""
    align: int = 0
    metadata: str = ""

    @property
    def tail(self) -> str:
        return (f", align {self.align}" if self.align else "") + self.metadata


def _access(body: Body, words: Sequence[int]) -> _Access:
    access, mask, at = _Access(), words[0] if words else 0, 1
    while mask:
        bit = mask & -mask
        mask ^= bit
        name = GRAMMAR["MemoryAccess"].name_of(bit)
        if name == "Volatile":
            access = access._replace(volatile="volatile ")
        elif name == "Aligned":
            access = access._replace(align=checked_alignment(words[at]))
        elif name == "Nontemporal":
            access = access._replace(metadata=f", !nontemporal {body.listing.node('!{i32 1}')}")
        elif name in _LISTS:
            text = f", !{_LISTS[name]} {alias_list(body.unit, words[at])}"
            access = access._replace(metadata=access.metadata + text)
        else:
            raise Corrupt(f"a kernel has no memory operand {name}")
        at += len(GRAMMAR["MemoryAccess"][name].shape)
    return access


def _variable(body: Body, op: Op) -> None:
    pointer = Operand(body.types[op.type], "")
    if not is_sized(pointer.pointee):
        raise Corrupt(f"a variable cannot be a {pointer.pointee}")
    count = f", {body.value(op.operands[0])}" if op.name != "Variable" else ""
    align = alignment(body.unit.index, op.id)
    text = f"alloca {pointer.pointee}{count}{f', align {align}' if align else ''}"
    body.define(op, PointerType(pointer.pointee), text)
    if len(op.operands) > 1:
        body.do(f"store {body.typed(op.operands[1], pointer.pointee)}, {body.value(op.id)}")


def _pointer_to(body: Body, id: int, value: Operand) -> Operand:
    pointer = body.value(id)
    if not is_sized(value.type):
        raise Corrupt(f"memory cannot hold a {value.type}")
    if isinstance(pointer.pointee, PointerType) and isinstance(value.type, PointerType):
        return body.cast(pointer, PointerType(value.type, pointer.space))
    return body.typed(id, PointerType(value.type, pointer.space))


def _load(body: Body, op: Op) -> None:
    type, access = body.types[op.type], _access(body, op.operands[1:])
    pointer = _pointer_to(body, op.operands[0], Operand(type, ""))
    body.define(op, type, f"load {access.volatile}{type}, {pointer}{access.tail}")


def _store(body: Body, op: Op) -> None:
    value, access = body.value(op.operands[1]), _access(body, op.operands[2:])
    pointer = _pointer_to(body, op.operands[0], value)
    body.do(f"store {access.volatile}{value}, {pointer}{access.tail}")


def _bytes(body: Body, id: int) -> Operand:
    return pointer_as(body, id, PointerType(I8, body.value(id).space))


def _copy(body: Body, op: Op) -> None:
    if op.name == "CopyMemory":
        source, access = body.value(op.operands[1]), _access(body, op.operands[2:])
        value = body.temporary(source.pointee, f"load {access.volatile}{source.pointee}, {source}")
        body.do(f"store {access.volatile}{value}, {_pointer_to(body, op.operands[0], value)}")
        return
    access = _access(body, op.operands[3:])
    arguments = [*(_bytes(body, id) for id in op.operands[:2]), body.value(op.operands[2])]
    name = ".".join(["llvm.memcpy", *(mangle(argument.type) for argument in arguments)])
    volatile = Operand(I1, "true" if access.volatile else "false")
    if access.align:
        arguments[:2] = [Operand(p.type, f"align {access.align} {p.text}") for p in arguments[:2]]
    body.do(body.call_text(name, VOID, [*arguments, volatile]) + access.metadata)


def _lifetime(body: Body, op: Op) -> None:
    pointer = _bytes(body, op.operands[0])
    name = f"llvm.lifetime.{'start' if op.name == 'LifetimeStart' else 'end'}"
    size = Operand(I64, str(op.operands[1] or -1))
    body.do(body.call_text(f"{name}.{mangle(pointer.type)}", VOID, [size, pointer]))


def _synchronization(body: Body, scope_id: int, *semantics_ids: int) -> str | None:
    """The scope and the orderings; `None` unless they are constants that LLVM can say."""
    scope = body.unit.number(scope_id)
    name = _SCOPES.get(GRAMMAR["Scope"].name_of(scope)) if scope is not None else None
    if name is None:
        return None
    words = [f'syncscope("{name}")'] if name else []
    for semantics in map(body.unit.number, semantics_ids):
        if semantics is None:
            return None
        found = (o for o, bit in ORDERINGS.items() if semantics & number("MemorySemantics", bit))
        words.append(next(found, "monotonic"))
    return " ".join(words)


def _atomic(body: Body, op: Op) -> None:
    is_exchange = op.name == "AtomicCompareExchange"
    order = _synchronization(body, *op.operands[1 : 3 + is_exchange])
    # LLVM has no load that releases, nor a store that acquires.
    refused = {"AtomicStore": ("acquire", "acq_rel")}.get(op.name, ("release", "acq_rel"))
    if order is None or (op.name not in _ATOMICS and order.endswith(refused)):
        return as_call(body, op)
    values = [body.value(id) for id in op.operands[3 + is_exchange :]]
    held = values[0] if values else Operand(body.types[op.type], "")
    pointer = _pointer_to(body, op.operands[0], held)
    align = f", align {max(getattr(held.type, 'bits', 64) // 8, 1)}"
    if op.name == "AtomicStore":
        return body.do(f"store atomic {held}, {pointer} {order}{align}")
    if is_exchange:
        text = f"cmpxchg {pointer}, {values[1]}, {held} {order}"
        text = f"extractvalue {body.temporary(StructType([held.type, I1]), text)}, 0"
    elif op.name == "AtomicLoad":
        text = f"load atomic {held.type}, {pointer} {order}{align}"
    else:
        text = f"atomicrmw {_ATOMICS[op.name]} {pointer}, {held} {order}"
    return body.define(op, held.type, text)


MEMORY: dict[str, Callable[[Body, Op], None]] = {
    **dict.fromkeys(("Variable", "VariableLengthArrayINTEL"), _variable),
    **dict.fromkeys(("CopyMemory", "CopyMemorySized"), _copy),
    **dict.fromkeys(("LifetimeStart", "LifetimeStop"), _lifetime),
    **dict.fromkeys([*_ATOMICS, "AtomicLoad", "AtomicStore", "AtomicCompareExchange"], _atomic),
    "Load": _load,
    "Store": _store,
}
