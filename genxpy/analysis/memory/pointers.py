"""Decodes access through pointers: LLVM's own, and SPIR-V's atomics."""

from __future__ import annotations

from genxpy.analysis.memory.operands import Operands, expect, space_of, whole
from genxpy.analysis.memory.view import Field, Kind, Layout, Message, Plan
from genxpy.ir import Load, MemoryAccess, Store, strip_casts

_SPIRV = {
    "Load": "load", "Store": "xchg", "Exchange": "xchg", "IIncrement": "inc", "IDecrement": "dec",
    "IAdd": "add", "ISub": "sub", "SMin": "smin", "SMax": "smax", "UMin": "umin", "UMax": "umax",
    "And": "and", "Or": "or", "Xor": "xor", "FAddEXT": "fadd", "FMinEXT": "fmin", "FMaxEXT": "fmax",
    "CompareExchange": "cas", "CompareExchangeWeak": "cas",
}  # fmt: skip
SPIRV_ATOMICS = {f"__spirv_Atomic{name}": atomic for name, atomic in _SPIRV.items()}


def plain(op: MemoryAccess) -> Message:
    pointer = op.pointer
    if space_of(source := strip_casts(pointer)) == "local" and space_of(pointer) != "local":
        pointer = source
    data = op.value if isinstance(op, Store) else None
    kind: Kind = "store" if data else "load" if type(op) is Load else "atomic"
    sources = op.operands[1:] if kind == "atomic" else ()
    size = op.module.layout.store_size((data or (sources[0] if sources else op)).type)
    name, space = op.detail.operation or "cas", space_of(pointer)
    spans = ((0, 0, size),) * bool(data)
    return Message(pointer, size, space == "local", None, data, spans)._with(
        kind=kind,
        space=space,
        bytes=size,
        alignment=op.align or 1,
        atomic={"min": "smin", "max": "smax"}.get(name, name) if sources else None,
        _plan=Plan(Field(op.pointer), layout=whole(size), sources=tuple(map(Field, sources))),
    )


def masked(given: Operands) -> Message:
    """`llvm.masked.*` has a pointer for each lane, or one for all."""
    pointer, lanes, size = given["address"], given["mask"].type.lanes, given.lane_size
    layout = Layout(size, size, step=size * (pointer.type.lanes < lanes))
    plan, alignment = Plan(Field(pointer), layout=layout), given.number("align", 1)
    return given.by_lanes(given.kind, space_of(pointer), lanes, plan, alignment=alignment)


def atomic(given: Operands) -> Message:
    name, pointer = SPIRV_ATOMICS.get(given.words[-1], given.words[-1]), given["address"]
    expect(given.size())
    sources = tuple([Field(given[source]) for source in ("expected", "data") if source in given])
    plan = Plan(Field(pointer), layout=whole(given.size()), sources=sources)
    return given.by_lanes("atomic", space_of(pointer), 1, plan, atomic=name)
