"""Guesses what the bytes of a load or a store stand for. Messages move floats as integers."""

from __future__ import annotations

from genxpy.analysis import dpas, memory_message
from genxpy.ir import (
    BFLOAT,
    FLOAT,
    HALF,
    I8,
    FloatType,
    Function,
    Instruction,
    IntType,
    PointerType,
    Type,
    Value,
    analysis,
)

_FARTHEST = 400
_PRECISIONS = {"bf16": BFLOAT, "half": HALF, "tf32": FLOAT}


def is_move(op: Instruction) -> bool:
    return op.opcode in ("bitcast", "phi", "select") or op.has_trait("moves-lanes")


def moved_type(op: Instruction) -> Type:
    """The type of what `op` loads or stores."""
    data = _stored(op)
    return (data or op).type


def element_of(op: Instruction) -> Type:
    """A float, an integer or a pointer of 1, 2, 4 or 8 bytes."""
    known = _known(op.function)
    if op not in known:
        data = _stored(op)
        found = (_made_as(data) if data else _used_as(op)) or moved_type(op).scalar
        is_plain = isinstance(found, (FloatType, IntType, PointerType))
        known[op] = found if is_plain and op.module.layout.bits(found) in (16, 32, 64) else I8
    return known[op]


@analysis("function")
def _known(function: Function) -> dict[Instruction, Type]:
    return {}


def _stored(op: Instruction) -> Value | None:
    message = memory_message(op)
    return op.named_operands.get("data") or (message.data if message else None)


def _used_as(load: Instruction) -> Type | None:
    found, pending, seen = None, [load], {load}
    while pending and len(seen) < _FARTHEST:
        value = pending.pop()
        if isinstance(value.type.scalar, FloatType):
            found = found or value.type.scalar
        for user in value.users:
            if not isinstance(user, Instruction) or user in seen:
                continue
            if user.has_trait("hides-bfloat") and value.type.scalar is not FLOAT:
                return BFLOAT
            if (product := dpas(user)) and value in (product.a, product.b):
                return _PRECISIONS.get(product.a_precision.name, I8)
            if is_move(user):
                seen.add(user)
                pending.append(user)
    return found


def _made_as(data: Value) -> Type | None:
    pending, seen = [data], {data}
    while pending and len(seen) < _FARTHEST:
        value = pending.pop()
        if isinstance(value, Instruction):
            if value.has_trait("hides-bfloat") and value.type.scalar is not FLOAT:
                return BFLOAT
            if is_move(value):
                pending += [source for source in value.operands[:3] if source not in seen]
                seen.update(pending[-3:])
                continue
        if isinstance(value.type.scalar, FloatType):
            return value.type.scalar
    return None
