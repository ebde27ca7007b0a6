"""The type rules that instructions and constant expressions share."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from genxpy.ir.instructions.computations import FLOAT_OPCODES, INTEGER_OPCODES
from genxpy.ir.instructions.memory import address_type
from genxpy.ir.values.constants import Constant, ConstantInt, Undef
from genxpy.ir.values.types import (
    I1,
    I32,
    ArrayType,
    FloatType,
    IntType,
    PointerType,
    StructType,
    Type,
    VectorType,
    member_type,
    same_but_for_pointees,
)
from genxpy.ir.values.value import Value

# For each cast: the kind of element that it takes and gives, and whether that grows or shrinks.
_CASTS: dict[str, tuple[Any, Any, int | None]] = {
    # IGC's last dump moves the bits of a half with these two. LLVM refuses that, and so does
    # `verify`, but the file must still load for an audit.
    "trunc": (IntType, (IntType, FloatType), -1),
    "zext": ((IntType, FloatType), IntType, 1),
    "sext": (IntType, IntType, 1),
    "fptrunc": (FloatType, FloatType, -1),
    "fpext": (FloatType, FloatType, 1),
    "fptoui": (FloatType, IntType, None),
    "fptosi": (FloatType, IntType, None),
    "uitofp": (IntType, FloatType, None),
    "sitofp": (IntType, FloatType, None),
    "ptrtoint": (PointerType, IntType, None),
    "ptrtoaddr": (PointerType, IntType, None),
    "inttoptr": (IntType, PointerType, None),
    "addrspacecast": (PointerType, PointerType, None),
}
_ARITIES = {"fneg": 1, "freeze": 1, "extractvalue": 1, "select": 3}
_ARITIES |= {"insertelement": 3, "shufflevector": 3}


def is_valid_cast(opcode: str, source: Type, result: Type) -> bool:
    a: Any = source.scalar
    b: Any = result.scalar
    if opcode == "bitcast":
        if isinstance(a, PointerType) or isinstance(b, PointerType):
            return source.lanes == result.lanes and same_but_for_pointees(a, b)
        if isinstance(a, (IntType, FloatType)) and isinstance(b, (IntType, FloatType)):
            return a.bits * source.lanes == b.bits * result.lanes
        return a is b or "x86_" in a.text + b.text
    takes, gives, direction = _CASTS[opcode]
    if not (isinstance(a, takes) and isinstance(b, gives) and source.with_scalar(b) is result):
        return False
    return direction is None or bool((b.bits - a.bits) * direction > 0)


def result_type(opcode: str, operands: Sequence[Value], detail: Any = None) -> Type | None:
    """The type of an operation's result; `None` if it cannot take these operands."""
    if opcode == "getelementptr":
        indexed = operands and all(isinstance(v.type.scalar, IntType) for v in operands[1:])
        return address_type(detail, operands) if indexed else None
    if len(operands) != _ARITIES.get(opcode, 2):
        return None
    first, last = operands[0].type, operands[-1].type
    element, alike = first.scalar, same_but_for_pointees(first, last)
    if opcode in INTEGER_OPCODES:
        return first if alike and isinstance(element, IntType) else None
    if opcode in FLOAT_OPCODES or opcode == "fneg":
        return first if alike and isinstance(element, FloatType) else None
    if opcode in ("icmp", "fcmp"):
        kinds = FloatType if opcode == "fcmp" else (IntType, PointerType)
        return first.with_scalar(I1) if alike and isinstance(element, kinds) else None
    if opcode == "freeze":
        return first
    if opcode in ("extractvalue", "insertvalue"):
        return _member_result(opcode, first, last, detail)
    second = operands[1].type
    if opcode == "select":
        fits = first is I1 or first is second.with_scalar(I1)
        return second if fits and same_but_for_pointees(second, last) else None
    if not isinstance(first, VectorType):
        return None
    if opcode == "shufflevector":
        fits = same_but_for_pointees(first, second) and _is_mask(operands[2], 2 * first.count)
        return last.with_scalar(element) if fits else None
    if not isinstance(last, IntType):
        return None
    if opcode == "extractelement":
        return element
    return first if same_but_for_pointees(element, second) else None


def _member_result(opcode: str, aggregate: Type, last: Type, indices: Sequence[int]) -> Type | None:
    member: Type | None = aggregate
    for index in indices:
        member = member_type(member, index) if isinstance(member, (StructType, ArrayType)) else None
    if member is None or not indices:
        return None
    if opcode == "extractvalue":
        return member
    return aggregate if same_but_for_pointees(member, last) else None


def _is_mask(mask: Value, lanes: int) -> bool:
    if not (isinstance(mask, Constant) and isinstance(mask.type, VectorType)):
        return False
    return mask.type.element is I32 and all(
        isinstance(lane, Undef) or (isinstance(lane, ConstantInt) and lane.unsigned < lanes)
        for lane in set(mask.lanes or (mask,))
    )
