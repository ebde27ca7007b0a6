"""Reads constants. A specialization constant takes its default value."""

from __future__ import annotations

from genxpy.formats.spirv.equivalents import BINARY, COMPARES, inverse
from genxpy.formats.spirv.grammar import OPS
from genxpy.formats.spirv.reader.conversions import CONVERSIONS, address_text, cast_opcode
from genxpy.formats.spirv.reader.scope import Operand, Unit
from genxpy.formats.spirv.reader.stream import Corrupt, Op
from genxpy.formats.spirv.reader.types import is_sized
from genxpy.formats.spirv.words import words_number
from genxpy.formats.text.limits import MAX_NESTING
from genxpy.ir import (
    I1,
    I8,
    ArrayType,
    ConstantInt,
    FloatType,
    IntType,
    PointerType,
    StructType,
    Type,
    VectorType,
)
from genxpy.ir.values.names import quote
from genxpy.ir.values.numbers import float_text, integer_text
from genxpy.ir.values.types import member_type

_PLAIN = inverse(BINARY) | inverse(COMPARES) | {"Select": "select"}
_LANE, _MEMBER = "extractelement ({}, i32 {})", "extractvalue ({}, {})"


def filled(type: Type, number: int) -> Operand:
    """An integer, in every lane if the type is a vector."""
    if not isinstance(type.scalar, IntType):
        raise Corrupt(f"it needs integers, not a {type}")
    text = _integer(ConstantInt(type.scalar, number))
    if isinstance(type, VectorType):
        text = f"<{', '.join([f'{type.scalar} {text}'] * type.count)}>" if number else _null(type)
    return Operand(type, text)


def _integer(value: ConstantInt) -> str:
    return ("false", "true")[value.unsigned] if value.type is I1 else integer_text(value.value)


def _null(type: Type) -> str:
    if isinstance(type, IntType):
        return _integer(ConstantInt(type, 0))
    if isinstance(type, FloatType):
        return float_text(type, 0)
    return "null" if isinstance(type, PointerType) else "zeroinitializer"


class Constants:
    def __init__(self, unit: Unit) -> None:
        self._unit = unit
        self._depths: dict[int, int] = {}

    def read(self, op: Op) -> None:
        unit, type = self._unit, self._unit.types[op.type]
        if not is_sized(type):
            raise Corrupt(f"no constant has the type {type}")
        if op.name.endswith(("Composite", "Op")):
            parts = op.operands[op.name.endswith("Op") :]
            self._depths[op.id] = 1 + max([self._depths.get(id, 0) for id in parts], default=0)
            if self._depths[op.id] > MAX_NESTING:
                raise Corrupt(f"constants nest more than {MAX_NESTING} deep, the limit")
        text = self._text(op, type)
        unit.listing.spend(len(text))
        unit.values[op.id] = Operand(type, text)

    def _text(self, op: Op, type: Type) -> str:
        name = op.name.removeprefix("Spec")
        if name in ("Undef", "ConstantNull"):
            return "undef" if name == "Undef" else _null(type)
        if name in ("ConstantTrue", "ConstantFalse") and type is I1:
            return name.removeprefix("Constant").lower()
        if name == "Constant" and isinstance(type, (IntType, FloatType)):
            if len(op.operands) != -(-type.bits // 32):
                raise Corrupt(f"{len(op.operands)} words are not one {type}")
            bits = words_number(op.operands) & (1 << type.bits) - 1
            if isinstance(type, IntType):
                return _integer(ConstantInt(type, bits))
            return float_text(type, bits)
        if name == "ConstantComposite":
            return self._composite(op, type)
        if name == "ConstantFunctionPointerINTEL" and isinstance(type, PointerType):
            function = self._unit.value(self._unit.index.defined(op.operands[0], "Function").id)
            return converted(function, type).text
        if name == "ConstantOp":
            return self._expression(op, type)
        raise Corrupt(f"genxpy has no form for an Op{op.name} of type {type}")

    def _composite(self, op: Op, type: Type) -> str:
        unit = self._unit
        members = [unit.value(id) for id in op.operands]
        check_members(type, members)
        if isinstance(type, ArrayType) and type.element is I8:
            data = [unit.number(id) for id in op.operands]
            if None not in data:
                return "c" + quote(bytes([(byte or 0) & 0xFF for byte in data]))
        text = unit.listing.join(members)
        if isinstance(type, StructType):
            return f"<{{ {text} }}>" if type.packed else f"{{ {text} }}"
        return f"<{text}>" if isinstance(type, VectorType) else f"[{text}]"

    def _expression(self, op: Op, type: Type) -> str:
        unit, name = self._unit, OPS.name_of(op.operands[0])
        if name.endswith("AccessChain") and len(op.operands) > 1:
            base, *indices = [unit.value(id) for id in op.operands[1:]]
            flag, operands, reached = address_text(unit.listing, name, base, indices)
            return converted(Operand(reached, f"getelementptr {flag}({operands})"), type).text
        if name in CONVERSIONS and len(op.operands) == 2:
            source = unit.value(op.operands[1])
            return f"{cast_opcode(name, source.type, type)} ({source} to {type})"
        if name in _PLAIN:
            return f"{_PLAIN[name]} ({unit.listing.join(map(unit.value, op.operands[1:]))})"
        if name == "CompositeExtract" and len(op.operands) == 3:
            whole, index = unit.value(op.operands[1]), op.operands[2]
            is_vector = isinstance(whole.type, VectorType)
            return (_LANE if is_vector else _MEMBER).format(whole, index)
        raise Corrupt(f"genxpy has no constant form for an Op{name}")


def converted(pointer: Operand, type: Type) -> Operand:
    """A constant pointer as another type of pointer."""
    if pointer.type is type:
        return pointer
    if not (isinstance(pointer.type, PointerType) and isinstance(type, PointerType)):
        raise Corrupt(f"a {pointer.type} stands where a {type} must be")
    return Operand(type, f"{cast_opcode('Bitcast', pointer.type, type)} ({pointer} to {type})")


def check_members(type: Type, members: list[Operand]) -> None:
    fits = all(member.type is member_type(type, at) for at, member in enumerate(members))
    is_composite = isinstance(type, (VectorType, ArrayType, StructType))
    if not (fits and is_composite) or member_type(type, len(members)):
        raise Corrupt(f"its {len(members)} members don't make a {type}")
