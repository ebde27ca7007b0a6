"""Checks that pointee types agree in a typed-pointer module. Current LLVM no longer sees them."""

from __future__ import annotations

from collections.abc import Iterator

from genxpy.diagnostics import GenxpyError
from genxpy.ir.containers.module import Module
from genxpy.ir.instructions.calls import CallSite, RegionCall
from genxpy.ir.instructions.computations import Compare, InsertElement, Phi, Select
from genxpy.ir.instructions.instruction import Instruction
from genxpy.ir.instructions.memory import GetElementPtr, Load, Store
from genxpy.ir.instructions.terminators import Return
from genxpy.ir.values.types import PointerType, Type
from genxpy.ir.values.value import Value


def check_pointees(module: Module) -> None:
    """Raise `GenxpyError` at the first disagreement."""
    if module._conflicts and not module.version:
        raise module._conflicts[0]
    for function in module.definitions:
        for op in function.instructions:
            for value, wanted in _demands(op):
                if value.type is not wanted:
                    message = f"{value.label} has type {value.type}, but {wanted} is needed here"
                    raise GenxpyError(message, op.location, str(op))


def _demands(op: Instruction) -> Iterator[tuple[Value, Type]]:
    if isinstance(op, RegionCall) and not isinstance(op.type.scalar, PointerType):
        return
    match op:
        case CallSite():
            yield _pointing(op.callee, op.detail.type)
            yield from zip(op.arguments, op.detail.type.parameters, strict=False)
        case Load():
            yield _pointing(op.pointer, op.type)
        case Store():
            yield _pointing(op.pointer, op.value.type)
        case GetElementPtr():
            yield _pointing(op.pointer, op.source_type)
        case Phi():
            yield from ((value, op.type) for value in op.operands)
        case Select():
            yield from ((value, op.type) for value in op.operands[1:])
        case Compare():
            yield op.rhs, op.lhs.type
        case InsertElement():
            yield op.element, op.type.scalar
        case Return() if op.value is not None:
            yield op.value, op.function.return_type


def _pointing(pointer: Value, pointee: Type) -> tuple[Value, Type]:
    scalar = pointer.type.scalar
    space = scalar.address_space if isinstance(scalar, PointerType) else 0
    return pointer, pointer.type.with_scalar(PointerType(pointee, space))
