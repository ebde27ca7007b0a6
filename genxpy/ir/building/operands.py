"""Turns the Python numbers and lists that a builder is given into constants."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeAlias

from genxpy.diagnostics import GenxpyError
from genxpy.ir.values.constants import constant
from genxpy.ir.values.types import FLOAT, I1, I32, I64, Type, VectorType, same_but_for_pointees
from genxpy.ir.values.value import Value

Operand: TypeAlias = Value | float | Sequence[float | None]
"""A value, or a Python number or a list of them."""


def type_of(*operands: object) -> Type:
    """That of the first value. Numbers alone are `i1`, `i32` (`i64` if need be) or `float`."""
    for operand in operands:
        if isinstance(operand, Value):
            return operand.type
    for operand in operands:
        if isinstance(operand, (list, tuple)) and operand:
            lanes = [lane for lane in operand if lane is not None] or [0]
            return VectorType(type_of(*lanes), len(operand))
    if not operands or not all(isinstance(operand, (int, float)) for operand in operands):
        raise TypeError(f"expected a genxpy value or a number, not {operands[-1:]!r:.80}")
    if any(isinstance(operand, float) for operand in operands):
        return FLOAT
    if all(isinstance(operand, bool) for operand in operands):
        return I1
    return I32 if all(isinstance(n, int) and -(1 << 31) <= n < 1 << 32 for n in operands) else I64


def value_of(operand: Operand, type: Type | None = None) -> Value:
    """`type` is what a number becomes. A value may have another."""
    if isinstance(operand, Value):
        return operand
    return constant(type or type_of(operand), operand)


def typed_value(what: str, operand: Operand, type: Type) -> Value:
    """As `value_of`, but a value must have this type too."""
    value = value_of(operand, type)
    if not same_but_for_pointees(value.type, type):
        raise GenxpyError(f"{what} must be {type}, but {value.label} is {value.type}")
    return value


def pair(what: str, lhs: Operand, rhs: Operand) -> tuple[Value, Value]:
    type = type_of(lhs, rhs)
    lhs, rhs = value_of(lhs, type), value_of(rhs, type)
    if not same_but_for_pointees(lhs.type, rhs.type):
        raise GenxpyError(f"the operands of {what} differ in type: {lhs.type} and {rhs.type}")
    return lhs, rhs
