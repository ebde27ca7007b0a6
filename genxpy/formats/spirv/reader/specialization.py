"""Gives specialization constants their values, and works out the integers that depend on them.

An array's length may be one of those, and LLVM has few constant expressions left to spell them.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping

from genxpy.formats.spirv.grammar import OPS
from genxpy.formats.spirv.reader.index import Index
from genxpy.formats.spirv.reader.stream import Op
from genxpy.formats.spirv.words import number_words, words_number


def _quotient(a: int, b: int) -> int:
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


_ORDERS = {"LessThan": "lt", "LessThanEqual": "le", "GreaterThan": "gt", "GreaterThanEqual": "ge"}
_UNSIGNED: dict[str, Callable[..., int]] = {
    "IAdd": operator.add, "ISub": operator.sub, "IMul": operator.mul, "UDiv": operator.floordiv,
    "UMod": operator.mod, "SNegate": operator.neg, "Not": operator.inv, "UConvert": operator.pos,
    "BitwiseAnd": operator.and_, "BitwiseOr": operator.or_, "BitwiseXor": operator.xor,
    "LogicalAnd": operator.and_, "LogicalOr": operator.or_, "LogicalNot": operator.inv,
    "IEqual": operator.eq, "INotEqual": operator.ne,
    "LogicalEqual": operator.eq, "LogicalNotEqual": operator.ne,
    "ShiftLeftLogical": lambda a, b: a << min(b, 64), "ShiftRightLogical": operator.rshift,
    **{f"U{name}": getattr(operator, short) for name, short in _ORDERS.items()},
}  # fmt: skip
_SIGNED: dict[str, Callable[..., int]] = {
    "SDiv": _quotient, "SRem": lambda a, b: a - _quotient(a, b) * b, "SMod": operator.mod,
    "SConvert": operator.pos, "ShiftRightArithmetic": operator.rshift,
    **{f"S{name}": getattr(operator, short) for name, short in _ORDERS.items()},
}  # fmt: skip


def specialize(index: Index, values: Mapping[int, int]) -> None:
    """`values` has the bits of those that don't take their default, by `SpecId`."""
    for at, op in enumerate(index.globals):
        if not op.name.startswith("SpecConstant"):
            continue
        mark = index.mark(op.id, "SpecId")
        if mark and (bits := values.get(mark.operands[0])) is not None:
            op = _number(index, op, bits)
        elif op.name == "SpecConstantOp":
            op = _folded(index, op) or op
        index.globals[at] = index.definitions[op.id] = op


def _width(index: Index, op: Op) -> int:
    type = index.defined(op.type)
    return type.operands[0] if type.name in ("TypeInt", "TypeFloat") else 1


def _number(index: Index, op: Op, bits: int) -> Op:
    width = min(_width(index, op), 64)
    if index.defined(op.type).name == "TypeBool":
        return op._replace(name=f"Constant{bool(bits)}", operands=())
    return op._replace(name="Constant", operands=number_words(bits % 2**width, width))


def _integer(index: Index, id: int, signed: bool = False) -> int | None:
    op = index.defined(id)
    if op.name.endswith(("ConstantTrue", "ConstantFalse")):
        return op.name.endswith("True")
    words = index.literal(id)
    if words is None or index.defined(op.type).name not in ("TypeInt", "TypeBool"):
        return None
    if not 0 < (width := _width(index, op)) <= 64:
        return None
    value = words_number(words) & (1 << width) - 1
    return value - (value >> width - 1 << width) if signed else value


def _members(index: Index, id: int) -> list[int] | None:
    op = index.defined(id)
    return list(op.operands) if op.name.endswith("ConstantComposite") else None


def _folded(index: Index, op: Op) -> Op | None:
    name, operands = OPS.name_of(op.operands[0]), op.operands[1:]

    def same_as(id: int) -> Op | None:
        other = index.defined(id)
        return other._replace(id=op.id, offset=op.offset) if "Constant" in other.name else None

    if formula := _UNSIGNED.get(name) or _SIGNED.get(name):
        numbers = [_integer(index, id, name in _SIGNED) for id in operands]
        try:
            result = formula(*numbers)
        except (TypeError, ZeroDivisionError, ValueError):  # not numbers, or undefined
            return None
        return _number(index, op, result % 2 ** min(_width(index, op), 64))
    if name == "Select" and (condition := _integer(index, operands[0])) is not None:
        return same_as(operands[1 if condition else 2])
    if name == "CompositeExtract":
        id = operands[0]
        for place in operands[1:]:
            if (members := _members(index, id)) is None:
                return None
            id = members[place]
        return same_as(id)
    if name == "CompositeInsert" and len(operands) == 3:
        if members := _members(index, operands[1]):
            members[operands[2]] = operands[0]
            return op._replace(name="ConstantComposite", operands=members)
    elif name == "VectorShuffle":
        left, right = (_members(index, id) for id in operands[:2])
        if left and right:  # an undefined lane may be any
            lanes = [(left + right)[lane % len(left + right)] for lane in operands[2:]]
            return op._replace(name="ConstantComposite", operands=lanes)
    return None
