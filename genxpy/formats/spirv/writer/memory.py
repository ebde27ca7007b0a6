"""Writes allocas, loads, stores and atomic operations."""

from __future__ import annotations

from typing import cast

from genxpy.analysis import cycles
from genxpy.formats.spirv.equivalents import ALIAS_LISTS, ATOMICS, ORDERINGS, SCOPES
from genxpy.formats.spirv.writer.assembly import Unwritable, literal
from genxpy.formats.spirv.writer.scope import Body, Result
from genxpy.ir import (
    I1,
    Access,
    Alloca,
    ArrayType,
    AtomicRMW,
    CmpXchg,
    Fence,
    FloatType,
    Instruction,
    IntType,
    Load,
    MDNode,
    MemoryAccess,
    PointerType,
    Store,
    Type,
    Undef,
    as_int,
)


def alloca(body: Body, op: Alloca) -> Result:
    type, count = op.allocated_type, as_int(op.operands[0]) if op.operands else 1
    if cast(PointerType, op.type).address_space:
        raise Unwritable("a SPIR-V function's variables are in address space 0")
    repeats = op.block is not op.function.entry and cycles(op.function).innermost(op.block)
    if count is None or repeats:
        length = body.id(op.operands[0]) if op.operands else body.number(1)
        variable = body.emit("VariableLengthArrayINTEL", PointerType(type), length)
    else:
        pointer = PointerType(type if count == 1 else ArrayType(type, max(count, 1)))
        variable = Result(body.out.new_id(), pointer)
        storage = body.unit.types.storage_class(0)
        body.out.append(body.variables, "Variable", body.type_id(pointer), variable.id, storage)
    if op.align:
        body.decorate(variable, "Alignment", literal(op.align, "its alignment"))
    return body.convert(variable, PointerType(type))


def _pointer(body: Body, op: MemoryAccess, pointee: Type) -> int:
    space = cast(PointerType, op.pointer.type).address_space
    return body.id(op.pointer, PointerType(pointee, space))


def memory_operands(body: Body, op: Instruction, volatile: bool, align: int | None) -> list[int]:
    metadata = op.metadata
    wanted: dict[str, list[int]] = {}  # in the order of their bits
    if volatile:
        wanted["Volatile"] = []
    if align:
        wanted["Aligned"] = [literal(align, "its alignment")]
    if "nontemporal" in metadata:
        wanted["Nontemporal"] = []
    for kind, mask in ALIAS_LISTS.items():
        if kind in metadata and metadata[kind].operands:
            wanted[mask] = [_alias_node(body, "AliasScopeListDeclINTEL", metadata[kind])]
    mask_word = sum(body.out.enum("MemoryAccess", name) for name in wanted)
    return [mask_word, *(word for words in wanted.values() for word in words)] if wanted else []


def _alias_node(body: Body, name: str, node: object) -> int:
    """A list holds scopes, and a scope's second operand is its domain."""
    known = body.unit.alias_nodes
    if (name, node) not in known:
        parts = node.operands if isinstance(node, MDNode) else ()
        if name == "AliasScopeListDeclINTEL":
            operands = [_alias_node(body, "AliasScopeDeclINTEL", part) for part in parts]
        elif name == "AliasScopeDeclINTEL":
            operands = [_alias_node(body, "AliasDomainDeclINTEL", (*parts, node, node)[1])]
        else:
            operands = []
        known[name, node] = body.out.new_id()
        body.out.add("aliases", name, known[name, node], *operands)
    return known[name, node]


def _synchronization(body: Body, access: Access) -> list[int]:
    """The ids of the scope, and of the semantics for each ordering."""
    enum = body.out.enum
    ids = [body.number(enum("Scope", SCOPES.get(access.scope or "", "CrossDevice")))]
    for ordering in access.orderings:
        order = enum("MemorySemantics", ORDERINGS[ordering])
        memories = ("WorkgroupMemory", "CrossWorkgroupMemory") if order else ()
        ids.append(body.number(order + sum(enum("MemorySemantics", name) for name in memories)))
    return ids


def allow_atomic(body: Body, name: str, type: Type) -> None:
    """Ask for the capability that this instruction needs on this type."""
    if not isinstance(type, (IntType, FloatType)):
        raise Unwritable(f"SPIR-V has atomics on single numbers, not on a {type}")
    if name.startswith("AtomicF") and type.bits in (16, 32, 64):
        body.out.require(f"AtomicFloat{type.bits}{'Add' if 'Add' in name else 'MinMax'}EXT")
    elif isinstance(type, IntType) and type.bits == 64:
        body.out.require("Int64Atomics")


def load(body: Body, op: Load) -> Result:
    type = op.type
    if isinstance(type, PointerType) and type.pointee is None:
        # A slot that is known to hold a pointer says what that points to.
        held = cast(PointerType, body.get(op.pointer).type).pointee
        if isinstance(held, PointerType) and held.address_space == type.address_space:
            type = held
    pointer = _pointer(body, op, type)
    if op.detail.orderings:
        allow_atomic(body, "AtomicLoad", type)
        return body.emit("AtomicLoad", type, pointer, *_synchronization(body, op.detail))
    return body.emit("Load", type, pointer, *memory_operands(body, op, op.is_volatile, op.align))


def store(body: Body, op: Store) -> None:
    pointer, value = _pointer(body, op, op.value.type), body.id(op.value)
    if op.detail.orderings:
        allow_atomic(body, "AtomicStore", op.value.type)
        body.do("AtomicStore", pointer, *_synchronization(body, op.detail), value)
    else:
        body.do("Store", pointer, value, *memory_operands(body, op, op.is_volatile, op.align))


def read_modify_write(body: Body, op: AtomicRMW) -> Result:
    operation, value = op.detail.operation or "", body.id(op.operands[1])
    if operation == "fsub":
        operation, value = "fadd", body.emit("FNegate", op.type, value).id
    if operation not in ATOMICS:
        raise Unwritable(f"SPIR-V has no atomic '{operation}'")
    allow_atomic(body, ATOMICS[operation], op.type)
    operands = _pointer(body, op, op.type), *_synchronization(body, op.detail), value
    return body.emit(ATOMICS[operation], op.type, *operands)


def compare_exchange(body: Body, op: CmpXchg) -> Result:
    _, expected, new = op.operands
    if isinstance(new.type, PointerType):
        raise Unwritable("SPIR-V compares and exchanges only integers")
    allow_atomic(body, "AtomicCompareExchange", new.type)
    head = _pointer(body, op, new.type), *_synchronization(body, op.detail)
    old = body.emit("AtomicCompareExchange", new.type, *head, body.id(new), body.id(expected))
    same = body.emit("IEqual", I1, old.id, body.id(expected))
    pair = body.emit("CompositeInsert", op.type, old.id, body.id(Undef(op.type)), 0)
    return body.emit("CompositeInsert", op.type, same.id, pair.id, 1)


def fence(body: Body, op: Fence) -> None:
    body.do("MemoryBarrier", *_synchronization(body, op.detail))
