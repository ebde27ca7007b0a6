"""The type rules that instructions and constant expressions share."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from genxpy import ir
from genxpy.ir.instructions.computations import FLOAT_OPCODES, INTEGER_OPCODES
from genxpy.ir.instructions.memory import address_type
from genxpy.ir.values.types import member_type, same_but_for_pointees

# For each cast: the kind of element that it takes and gives, and whether that grows or shrinks.
_CASTS: dict[str, tuple[Any, Any, int | None]] = {
    # IGC's last dump moves the bits of a half with these two. LLVM refuses that, and so does
    # `verify`, but the file must still load for an audit.
    "trunc": (ir.IntType, (ir.IntType, ir.FloatType), -1),
    "zext": ((ir.IntType, ir.FloatType), ir.IntType, 1),
    "sext": (ir.IntType, ir.IntType, 1),
    "fptrunc": (ir.FloatType, ir.FloatType, -1),
    "fpext": (ir.FloatType, ir.FloatType, 1),
    "fptoui": (ir.FloatType, ir.IntType, None),
    "fptosi": (ir.FloatType, ir.IntType, None),
    "uitofp": (ir.IntType, ir.FloatType, None),
    "sitofp": (ir.IntType, ir.FloatType, None),
    "ptrtoint": (ir.PointerType, ir.IntType, None),
    "ptrtoaddr": (ir.PointerType, ir.IntType, None),
    "inttoptr": (ir.IntType, ir.PointerType, None),
    "addrspacecast": (ir.PointerType, ir.PointerType, None),
}
_ARITIES = {"fneg": 1, "freeze": 1, "extractvalue": 1, "select": 3}
_ARITIES |= {"insertelement": 3, "shufflevector": 3}


def is_valid_cast(opcode: str, source: ir.Type, result: ir.Type) -> bool:
    a: Any = source.scalar
    b: Any = result.scalar
    if opcode == "bitcast":
        if isinstance(a, ir.PointerType) or isinstance(b, ir.PointerType):
            return source.lanes == result.lanes and same_but_for_pointees(a, b)
        if isinstance(a, (ir.IntType, ir.FloatType)) and isinstance(b, (ir.IntType, ir.FloatType)):
            return a.bits * source.lanes == b.bits * result.lanes
        return a is b or "x86_" in a.text + b.text
    takes, gives, direction = _CASTS[opcode]
    if not (isinstance(a, takes) and isinstance(b, gives) and source.with_scalar(b) is result):
        return False
    return direction is None or bool((b.bits - a.bits) * direction > 0)


def result_type(opcode: str, operands: Sequence[ir.Value], detail: Any = None) -> ir.Type | None:
    """The type of an operation's result; `None` if it cannot take these operands."""
    if opcode == "getelementptr":
        indexed = operands and all(isinstance(v.type.scalar, ir.IntType) for v in operands[1:])
        return address_type(detail, operands) if indexed else None
    if len(operands) != _ARITIES.get(opcode, 2):
        return None
    first, last = operands[0].type, operands[-1].type
    element, alike = first.scalar, same_but_for_pointees(first, last)
    if opcode in INTEGER_OPCODES:
        return first if alike and isinstance(element, ir.IntType) else None
    if opcode in FLOAT_OPCODES or opcode == "fneg":
        return first if alike and isinstance(element, ir.FloatType) else None
    if opcode in ("icmp", "fcmp"):
        kinds = ir.FloatType if opcode == "fcmp" else (ir.IntType, ir.PointerType)
        return first.with_scalar(ir.I1) if alike and isinstance(element, kinds) else None
    if opcode == "freeze":
        return first
    if opcode in ("extractvalue", "insertvalue"):
        return _member_result(opcode, first, last, detail)
    second = operands[1].type
    if opcode == "select":
        fits = first is ir.I1 or first is second.with_scalar(ir.I1)
        return second if fits and same_but_for_pointees(second, last) else None
    if not isinstance(first, ir.VectorType):
        return None
    if opcode == "shufflevector":
        fits = same_but_for_pointees(first, second) and _is_mask(operands[2], 2 * first.count)
        return last.with_scalar(element) if fits else None
    if not isinstance(last, ir.IntType):
        return None
    if opcode == "extractelement":
        return element
    return first if same_but_for_pointees(element, second) else None


def _member_result(
    opcode: str, aggregate: ir.Type, last: ir.Type, indices: Sequence[int]
) -> ir.Type | None:
    member: ir.Type | None = aggregate
    for index in indices:
        member = (
            member_type(member, index)
            if isinstance(member, (ir.StructType, ir.ArrayType))
            else None
        )
    if member is None or not indices:
        return None
    if opcode == "extractvalue":
        return member
    return aggregate if same_but_for_pointees(member, last) else None


def _is_mask(mask: ir.Value, lanes: int) -> bool:
    if not (isinstance(mask, ir.Constant) and isinstance(mask.type, ir.VectorType)):
        return False
    return mask.type.element is ir.I32 and all(
        isinstance(lane, ir.Undef) or (isinstance(lane, ir.ConstantInt) and lane.unsigned < lanes)
        for lane in set(mask.lanes or (mask,))
    )
