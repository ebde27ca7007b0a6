"""Finds LLVM's form of a conversion or an access chain, for constants and instructions alike."""

from __future__ import annotations

from genxpy.formats.spirv.equivalents import CASTS, inverse
from genxpy.formats.spirv.reader.listing import Listing
from genxpy.formats.spirv.reader.scope import Operand
from genxpy.formats.spirv.reader.stream import Corrupt
from genxpy.formats.spirv.reader.types import is_sized
from genxpy.ir import (
    I32,
    ArrayType,
    FloatType,
    IntType,
    PointerType,
    StructType,
    Type,
    VectorType,
)
from genxpy.ir.values.types import member_type

_SPACE_CASTS = (
    "PtrCastToGeneric", "GenericCastToPtr", "PtrCastToCrossWorkgroupINTEL",
    "CrossWorkgroupCastToPtrINTEL",
)  # fmt: skip
CONVERSIONS = inverse(CASTS) | dict.fromkeys(_SPACE_CASTS, "bitcast")
_NARROWING = {"zext": "trunc", "sext": "trunc", "fpext": "fptrunc"}


def cast_opcode(name: str, source: Type, target: Type) -> str:
    """SPIR-V has one opcode where LLVM has several, by the types."""
    opcode, old, new = CONVERSIONS[name], source.scalar, target.scalar
    numbers = (IntType, FloatType)
    if opcode in _NARROWING and isinstance(old, numbers) and isinstance(new, numbers):
        return "bitcast" if old is new else opcode if new.bits > old.bits else _NARROWING[opcode]
    if opcode != "bitcast":
        return opcode
    if isinstance(old, PointerType) and isinstance(new, PointerType):
        return "bitcast" if old.address_space == new.address_space else "addrspacecast"
    if isinstance(old, PointerType):
        return "ptrtoint"
    return "inttoptr" if isinstance(new, PointerType) else opcode


def address_text(
    listing: Listing, name: str, base: Operand, indices: list[Operand]
) -> tuple[str, str, Type]:
    """The flag and the operands of a `getelementptr`, and its type."""
    if "Ptr" not in name:
        indices = [Operand(I32, "0"), *indices]
    if not is_sized(base.pointee) or not all(isinstance(i.type, IntType) for i in indices):
        raise Corrupt(f"its indices cannot step through a {base.pointee}")
    type = base.pointee
    for position, index in enumerate(indices[1:], 1):
        is_field = isinstance(type, StructType) and index.text.isdigit() and len(index.text) < 10
        if is_field and (field := member_type(type, int(index.text))):
            type, indices[position] = field, Operand(I32, index.text)
        elif isinstance(type, (ArrayType, VectorType)):
            type = type.element
        else:
            raise Corrupt(f"its index {position} names no member of {type}")
    flag = "inbounds " if "InBounds" in name else ""
    return flag, listing.join([base.pointee, base, *indices]), PointerType(type, base.space)
