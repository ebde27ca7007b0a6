"""The SPIR-V decorations in `!spirv.Decorations` that change what an instruction computes."""

from __future__ import annotations

from genxpy.ir.values.constants import as_int
from genxpy.ir.values.metadata import Annotated, MDNode
from genxpy.ir.values.value import Value

SATURATION, ROUNDING = 28, 39  # SaturatedConversion and FPRoundingMode


def decoration(op: Annotated, number: int) -> list[int] | None:
    """The numeric operands of one of its decorations; `None` if it lacks that one."""
    for kind, attached in op._attachments:
        for node in attached.operands if kind == "spirv.Decorations" else ():
            fields = node.operands if isinstance(node, MDNode) else ()
            numbers = [as_int(field) if isinstance(field, Value) else None for field in fields]
            if numbers and numbers[0] == number:
                return [operand for operand in numbers[1:] if operand is not None]
    return None


def is_decorated(op: Annotated) -> bool:
    """Whether it rounds or saturates in a way of its own, which its opcode does not tell."""
    for kind, _ in op._attachments:
        if kind == "spirv.Decorations":
            return decoration(op, ROUNDING) is not None or decoration(op, SATURATION) is not None
    return False
