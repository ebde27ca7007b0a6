"""Reads the operands that patterns look for: integer constants, lane by lane, and negations."""

from __future__ import annotations

from collections.abc import Sequence

from genxpy.ir import (
    BinaryOp,
    Constant,
    ConstantInt,
    Instruction,
    IntType,
    Type,
    Value,
    VectorType,
    constant,
)

# Looking through an instruction that stays keeps its operand alive beside it. For a value larger
# than two registers, that can cost more in spills than the rewrite saves.
_SMALL_BITS = 1024


def bits(type: Type) -> int:
    """The width of an integer, or of each integer in a vector."""
    assert isinstance(type.scalar, IntType)
    return type.scalar.bits


def ones(type: Type) -> int:
    return (1 << bits(type)) - 1


def signed(number: int, width: int) -> int:
    return number - (number >> width - 1 << width)


def uniform(value: Value) -> int | None:
    """The unsigned integer that every lane holds. An undefined lane holds none."""
    if type(value) is ConstantInt:
        return value.unsigned
    if isinstance(value, Constant) and not _is_scalable(value.type):
        splat = value.splat
        return splat.unsigned if type(splat) is ConstantInt else None
    return None


def numbers(value: Value) -> list[int] | None:
    """The unsigned integer in each lane, if each holds one."""
    if type(value) is ConstantInt:
        return [value.unsigned]
    lanes = value.lanes if isinstance(value, Constant) and not _is_scalable(value.type) else None
    found = [lane.unsigned for lane in lanes or () if type(lane) is ConstantInt]
    return found if lanes and len(found) == len(lanes) else None


def from_numbers(type: Type, lanes: Sequence[int]) -> Constant:
    return constant(type, lanes if isinstance(type, VectorType) else lanes[0])


def filled(type: Type, number: int) -> Constant | None:
    """`number` in every lane; `None` for a vector of unknown length."""
    return None if _is_scalable(type) else constant(type, number)


def constancy(value: Value) -> int:
    """0 for a variable, 1 for a constant that the linker settles, and 2 for any other."""
    return 0 if not isinstance(value, Constant) else 1 if value.globals else 2


def are_equal(x: Value, y: Value) -> bool:
    """Zero is the one constant with two spellings: `zeroinitializer`, and lane by lane."""
    return x is y or (
        isinstance(x, Constant) and isinstance(y, Constant) and x.is_zero and y.is_zero
    )


def inverse_of(value: Value) -> Value | None:
    """x, if `value` is ~x."""
    if type(value) is BinaryOp and value.opcode == "xor":
        x, mask = value.operands
        return x if isinstance(mask, Constant) and uniform(mask) == ones(value.type) else None
    return None


def negation_of(value: Value) -> Value | None:
    """x, if `value` is 0 - x."""
    if type(value) is BinaryOp and value.opcode == "sub" and uniform(value.operands[0]) == 0:
        return value.operands[1]
    return None


def is_cheap_to_bypass(op: Instruction) -> bool:
    """Whether a user of `op` may use its first operand instead, at no cost in registers."""
    source = op.operands[0].type
    return op.use_count == 1 or source.lanes * getattr(source.scalar, "bits", 64) <= _SMALL_BITS


def _is_scalable(type: Type) -> bool:
    return isinstance(type, VectorType) and type.scalable
