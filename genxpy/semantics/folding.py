"""The constant folder: the table, read over Python integers."""

from __future__ import annotations

from typing import Any

from genxpy.ir import (
    BFLOAT,
    FLOAT,
    ArrayType,
    Call,
    Constant,
    ConstantFloat,
    ConstantInt,
    FloatType,
    Instruction,
    IntType,
    Poison,
    StructType,
    Type,
    Undef,
    VectorType,
    Zero,
    aggregate,
)
from genxpy.ir.instructions.decorations import is_decorated
from genxpy.semantics.entry import Exactness, Meaning
from genxpy.semantics.float_modes import mode_of
from genxpy.semantics.floats import in_class
from genxpy.semantics.lanes import Datum, Lanes
from genxpy.semantics.literals import datum_of
from genxpy.semantics.python_bits import PythonBits
from genxpy.semantics.table import meaning, operation_name

_NAN, _DENORMAL = 0x3, 0x90  # classes of `llvm.is.fpclass`


def fold(op: Instruction) -> Constant | None:
    """The constant that `op` gives, if its operands are constants and every GPU must agree.

    The result is never less defined than `op`. Undefined behaviour, such as a division by zero,
    is not folded; nor is anything that depends on the denormal or the rounding mode.
    """
    for operand in op.operands:
        if not isinstance(operand, Constant):
            return None
    found = meaning(op)
    if found is None or found.exactness >= Exactness.APPROXIMATE or is_decorated(op):
        return None
    layout = op.module.layout
    constants: Any = found.operands
    operands: list[Any] = [datum_of(value, PythonBits, layout) for value in constants]
    if None in operands or (found.hazard and not found.hazard(*operands).is_zero()):
        return None
    result = found.apply(*operands)
    if found.exactness and not _is_certain(op, found, operands, result):
        return None
    keeps_undef = not any(map(_has_undef, operands[found.carries :]))
    # A constant expression may be partly undef, and a sum marks all the bits above that part.
    keeps_undef &= op.opcode not in ("add", "sub") or not any(map(_is_partly_undef, operands))
    return _constant(op.type, result, keeps_undef)


def _has_undef(datum: Datum) -> bool:
    return any(map(_has_undef, datum)) if isinstance(datum, tuple) else datum.undef is not None


def _is_partly_undef(lanes: Lanes[PythonBits]) -> bool:
    return not {0, (1 << lanes.value.width) - 1}.issuperset(lanes.undef_bits().values)


def _is_certain(op: Instruction, found: Meaning, operands: list[Any], result: Any) -> bool:
    """Whether a float result is the same in every mode that the function may run in."""
    # A NaN's payload is the hardware's choice.
    checks = [(op.type, result, _NAN | _DENORMAL)]
    checks += [(v.type, x, _DENORMAL) for v, x in zip(found.operands, operands, strict=True)]
    for type, lanes, classes in checks:
        scalar = type.scalar
        if op.has_trait("hides-bfloat"):
            scalar = BFLOAT if lanes.value.width == 16 else FLOAT
        if isinstance(scalar, FloatType) and not in_class(classes, scalar, lanes.value).is_zero():
            return False
    if operation_name(op) == "llvm.fmuladd":  # which may round once or twice
        a, b, c = (operand.value for operand in operands)
        product = a.floating("fmul", op.type.scalar, b)
        if not product.floating("fadd", op.type.scalar, c).differs(result.value).is_zero():
            return False
    if isinstance(op, Call) and op.attribute("strictfp") is not None:
        return False
    return found.exactness < Exactness.ROUNDED or mode_of(op).rounds_to_nearest


def _constant(type: Type, datum: Any, keep_undef: bool) -> Constant | None:
    if isinstance(type, (StructType, ArrayType)):
        types = type.fields if isinstance(type, StructType) else (type.element,) * type.count
        members = [_constant(t, d, keep_undef) for t, d in zip(types, datum, strict=True)]
    else:
        members = _scalars(type.scalar, datum, keep_undef)
        if not isinstance(type, VectorType):
            return members[0]
    known = [member for member in members if member is not None]
    return aggregate(type, known) if len(known) == len(members) else None


def _scalars(type: Type, lanes: Lanes[PythonBits], keep_undef: bool) -> list[Constant | None]:
    ones = (1 << lanes.value.width) - 1
    scalars: list[Constant | None] = []
    for value, undef, poison in zip(
        lanes.value.values, lanes.undef_bits().values, lanes.poison_lanes().values, strict=True
    ):
        if poison:
            scalars.append(Poison(type))
        elif undef == ones and keep_undef:
            scalars.append(Undef(type))
        elif isinstance(type, IntType):
            scalars.append(ConstantInt(type, value))
        elif isinstance(type, FloatType):
            scalars.append(ConstantFloat(type, value))
        else:
            scalars.append(None if value else Zero(type))
    return scalars
