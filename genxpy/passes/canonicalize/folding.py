"""Constant folding, by the table of semantics."""

from __future__ import annotations

from genxpy.framework import Rewriter, pattern
from genxpy.genx.catalogue import opcodes_with
from genxpy.ir import (
    BinaryOp,
    Call,
    Cast,
    Compare,
    Constant,
    ConstantInt,
    ExtractElement,
    ExtractValue,
    Freeze,
    InsertElement,
    InsertValue,
    Instruction,
    Select,
    ShuffleVector,
    UnaryOp,
    Value,
)
from genxpy.semantics import fold

DIVISIONS = opcodes_with("division")


def has_zero_lane(divisor: Value) -> bool:
    lanes = divisor.lanes if isinstance(divisor, Constant) else None
    return any(type(lane) is ConstantInt and lane.is_zero for lane in lanes or ())


@pattern(*DIVISIONS)
def division_by_zero(op: BinaryOp, rewrite: Rewriter) -> None:
    """x / 0 is undefined behaviour and surely a mistake, which a rewrite would only hide."""
    if has_zero_lane(op.rhs):
        where = "" if isinstance(op.rhs, Constant) and op.rhs.is_zero else " in some lane"
        rewrite.warn(op, f"{op.label} divides by zero{where}, which is undefined; left as it is")


@pattern(
    *(BinaryOp, UnaryOp, Cast, Compare, Select, Freeze, Call),
    *(ExtractElement, InsertElement, ShuffleVector, ExtractValue, InsertValue),
)
def fold_constants(op: Instruction, rewrite: Rewriter) -> Value | None:
    """f(c1, c2, ...) -> its value."""
    for operand in op.operands:
        if not isinstance(operand, Constant):
            return None
    if op.opcode in DIVISIONS and has_zero_lane(op.operands[1]):
        return None
    return fold(op)


PATTERNS = (division_by_zero, fold_constants)
