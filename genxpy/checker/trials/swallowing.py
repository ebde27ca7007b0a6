"""Finds the lanes of an operand that had no say in a result, as a factor has none beside a zero."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from genxpy.analysis.matrices import is_dpas
from genxpy.ir import BinaryOp, Constant, FloatType, Instruction, Value
from genxpy.semantics.table import operation_name

_PRODUCTS = ("mul", "and", "fmul", "llvm.fma", "llvm.fmuladd")

Latest = Callable[[Value], Any]
"""The lanes that a value last had, or `None` if they are not known."""


def may_swallow(op: Instruction) -> bool:
    return _is_extreme(op) or is_dpas(op) or operation_name(op) in (*_PRODUCTS, "or")


def heard(op: Instruction, result: Any, latest: Latest) -> Iterator[tuple[Value, Any]]:
    """Of one execution: operands, each with a flag for each lane that bore on the result."""
    (first, second), is_extreme = _pair(op), _is_extreme(op)
    for mine, other in ((first, second), (second, first)):
        if (given := latest(mine if is_extreme else other)) is None:
            continue
        if is_extreme:
            yield mine, given.value.array == result.value.array
        elif op.opcode == "or":
            yield mine, (~given.value).array != 0
        elif is_dpas(op):
            yield mine, np.full(mine.type.lanes, given.value.array.any())
        else:
            has_sign = isinstance(other.type.scalar, FloatType)
            yield mine, (given.value << has_sign).array != 0


def silencer(op: Instruction, operand: Value) -> tuple[Value, int] | None:
    """The other operand, and the number with which it swallows this one, if there is one."""
    first, second = _pair(op)
    other = second if operand is first else first
    return None if _is_extreme(op) else (other, -(op.opcode == "or"))


def is_arithmetic(op: Instruction) -> bool:
    """Whether zeros make it agree with most other operations."""
    is_integer = isinstance(op, BinaryOp) and not isinstance(op.type.scalar, FloatType)
    return is_integer and not all(isinstance(value, Constant) for value in op.operands)


def exercised(op: Instruction, latest: Latest) -> Any:
    """Of one execution: a flag for each lane in which some variable operand was not zero."""
    given = [latest(value) for value in op.operands if not isinstance(value, Constant)]
    return np.any([x.value.array != 0 for x in given], axis=0)


def _pair(op: Instruction) -> Sequence[Value]:
    return (op.operand("a"), op.operand("b")) if is_dpas(op) else op.operands[:2]


def _is_extreme(op: Instruction) -> bool:
    name, is_float = operation_name(op), isinstance(op.type.scalar, FloatType)
    is_binary = [value.type for value in getattr(op, "arguments", ())] == [op.type] * 2
    return is_float and is_binary and ("min" in name or "max" in name)
