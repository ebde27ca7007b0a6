"""Chooses what the opaque pointers among a function's parameters point to.

Any choice is correct, since each use casts. But Intel's compiler passes a vector in registers only
if its pointer has the vector's type, and `genx.vload` needs the type of its global.
"""

from __future__ import annotations

from genxpy.formats.spirv.writer.operations import reached_type
from genxpy.ir import (
    Alloca,
    Argument,
    Call,
    ConstantExpr,
    Function,
    GetElementPtr,
    GlobalVariable,
    Instruction,
    Load,
    PointerType,
    Store,
    Type,
    Value,
)

_LOOK = 8  # casts to look through, and users to look at: this is only a guess


def parameter_type(argument: Argument) -> Type:
    type = argument.type
    if not isinstance(type, PointerType) or type.pointee is not None:
        return type
    function = argument.function
    pointee = (
        argument.attributes.type_of("byval")
        or argument.attributes.type_of("sret")
        or _register_type(function)
        or _passed(function, argument.index)
        or _accessed(argument)
    )
    return PointerType(pointee, type.address_space) if pointee else type


def _register_type(function: Function) -> Type | None:
    """What a `vload` or a `vstore` moves."""
    record = function.operation
    if record is None or "register" not in record.traits or "address" not in record.operands:
        return None
    return function.value_type.parameters[0] if "data" in record.operands else function.return_type


def _passed(function: Function, index: int) -> Type | None:
    """What the first call passes the address of."""
    for call in function.users[:_LOOK]:
        if isinstance(call, Call) and call.callee is function and index < len(call.arguments):
            value = call.arguments[index]
            for _ in range(_LOOK):
                if isinstance(value, Alloca):
                    return value.allocated_type
                if isinstance(value, GlobalVariable):
                    return value.value_type
                if not isinstance(value, (Instruction, ConstantExpr)):
                    break
                if value.opcode == "getelementptr":
                    return reached_type(value)
                if value.opcode != "addrspacecast":
                    break
                value = value.operands[0]
    return None


def _accessed(pointer: Value) -> Type | None:
    for user in pointer.users[:_LOOK]:
        if isinstance(user, GetElementPtr):
            return user.source_type
        if isinstance(user, Load):
            return user.type
        if isinstance(user, Store) and user.pointer is pointer:
            return user.value.type
    return None
