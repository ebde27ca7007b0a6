"""What the arithmetic that makes an offset comes to."""

from __future__ import annotations

from typing import NamedTuple

from genxpy.ir import (
    BinaryOp,
    Cast,
    Compare,
    Constant,
    ConstantInt,
    ExtractElement,
    InsertElement,
    Instruction,
    IntType,
    Select,
    ShuffleVector,
    Value,
)
from genxpy.ir.instructions.decorations import is_decorated
from genxpy.passes.region_shapes import OFFSET_LIMIT

_WRAP = 1 << 16
_MOST_TERMS = 8
_MOST_FOLDED = 16
_FOLDED = (BinaryOp, Cast, Compare, Select, ExtractElement, InsertElement, ShuffleVector)


class Offset(NamedTuple):
    """`scale * base + constant`, in 16 bits."""

    base: Value | None
    scale: int
    constant: int

    def is_multiple_of(self, size: int) -> bool:
        return not (_WRAP % size or self.scale % size or self.constant % size)


def linear(value: Value) -> Offset:
    """An i16 as a sum. Casts between wider integers keep its 16 bits, so it looks through them."""
    scale, constant = 1, 0
    for _ in range(_MOST_TERMS):
        if type(value) is ConstantInt:
            return Offset(None, 0, wrapped(constant + scale * value.signed))
        if type(value) is Cast and value.opcode in ("trunc", "zext", "sext"):
            source = value.source
            if type(source) is ConstantInt and value.opcode == "zext":
                return Offset(None, 0, wrapped(constant + scale * source.unsigned))
            wide = isinstance(source.type, IntType) and source.type.bits >= 16
            if is_decorated(value) or (not wide and type(source) is not ConstantInt):
                break
            value = source
        elif type(value) is BinaryOp:
            opcode, (lhs, rhs) = value.opcode, value.operands
            if type(lhs) is ConstantInt and opcode in ("add", "mul", "or"):
                lhs, rhs = rhs, lhs
            if type(rhs) is not ConstantInt:
                break
            number = rhs.signed
            if opcode == "add" or (opcode == "or" and "disjoint" in value.flags):
                constant += scale * number
            elif opcode == "sub":
                constant -= scale * number
            elif opcode == "mul" or (opcode == "shl" and 0 <= number < 16):
                scale *= number if opcode == "mul" else 1 << number
            else:
                break
            value = lhs
        else:
            break
    scale %= _WRAP
    return Offset(value if scale else None, scale, wrapped(constant))


def wrapped(number: int) -> int:
    """As a signed i16."""
    return (number + OFFSET_LIMIT) % _WRAP - OFFSET_LIMIT


def fold_tree(value: Value) -> bool:
    """Replace `value` with a constant, if a few instructions make it from constants alone."""
    found: list[Instruction] = []
    pending = [value]
    while pending:
        op = pending.pop()
        if isinstance(op, Constant):
            continue
        if not isinstance(op, _FOLDED) or len(found) == _MOST_FOLDED:
            return False
        found.append(op)
        pending += op.operands
    from genxpy.semantics import fold

    for op in reversed(found):
        if not op.is_erased and (folded := fold(op)):
            op.replace_with(folded)
    return bool(found) and found[0].is_erased
