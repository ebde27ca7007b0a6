"""Finds the global and the byte offset behind an address, and what an initializer holds there."""

from __future__ import annotations

from bisect import bisect_right

from genxpy.diagnostics import GenxpyError
from genxpy.ir import (
    ArrayType,
    Cast,
    Constant,
    ConstantExpr,
    ConstantFloat,
    ConstantInt,
    DataLayout,
    FloatType,
    GetElementPtr,
    GlobalValue,
    GlobalVariable,
    IntType,
    PointerType,
    StructType,
    Type,
    Undef,
    Value,
    VectorType,
    aggregate,
    zero,
)
from genxpy.ir.instructions.offsets import constant_offset

ADDRESS_OPCODES = ("getelementptr", "bitcast", "addrspacecast")
_MOST_STEPS = 32  # from an address back to its global, which keeps an offer's time constant


def through_integer(pointer: Value) -> Value | None:
    """p, if `pointer` is inttoptr(ptrtoint p) with no bit lost, and p is a global's address.

    GenX code keeps addresses in integers.
    """
    if not isinstance(pointer, (Cast, ConstantExpr)) or pointer.opcode != "inttoptr":
        return None
    number = pointer.operands[0]
    if not isinstance(number, (Cast, ConstantExpr)) or number.opcode != "ptrtoint":
        return None
    source = number.operands[0]
    named = source.operands[0] if isinstance(source, Cast) else source
    if not isinstance(named, Constant) or not named.globals:
        return None
    old, new, anchor = source.type, pointer.type, named.globals[0]
    if not isinstance(old, PointerType) or not isinstance(new, PointerType):
        return None
    assert isinstance(anchor, GlobalValue)
    layout = anchor.module.layout
    fits = old.address_space == new.address_space and layout.bits(number.type) >= layout.bits(old)
    return source if fits else None


def known_address(pointer: Value) -> tuple[GlobalVariable, int] | None:
    """The variable that `pointer` lies in and its offset there, if both are constant."""
    steps: list[Cast | GetElementPtr | ConstantExpr] = []
    while not isinstance(pointer, GlobalVariable):
        if not isinstance(pointer, (Cast, GetElementPtr, ConstantExpr)):
            return None
        source = (
            pointer.operands[0] if pointer.opcode in ADDRESS_OPCODES else through_integer(pointer)
        )
        if source is None or len(steps) == _MOST_STEPS:
            return None
        steps.append(pointer)
        pointer = source
    offset = 0
    for step in steps:
        if step.opcode == "getelementptr":
            part = constant_offset(pointer.module.layout, step.detail, step.operands)
            if part is None:
                return None
            offset += part
    return pointer, offset


def _pitch(layout: DataLayout, type: ArrayType | VectorType) -> int | None:
    """The bytes from one element to the next. A vector of odd widths packs them closer."""
    try:
        size = layout.size(type.element)
    except GenxpyError:  # an opaque struct or a target's own type
        return None
    packed = isinstance(type, VectorType) and layout.bits(type.element) != 8 * size
    return None if packed else size


def member_at(layout: DataLayout, type: Type, offset: int) -> tuple[int, Type, int] | None:
    """The index and type of the member that starts at or before `offset`, and the offset in it."""
    if offset < 0:
        return None
    if isinstance(type, StructType) and type.fields:
        starts = layout.offsets(type)
        index = bisect_right(starts, offset) - 1
        return index, type.fields[index], offset - starts[index]
    if isinstance(type, (ArrayType, VectorType)) and (pitch := _pitch(layout, type)):
        index, rest = divmod(offset, pitch)
        return (index, type.element, rest) if index < type.count else None
    return None


def read_constant(layout: DataLayout, whole: Constant, offset: int, type: Type) -> Constant | None:
    """What a load of `type` finds at `offset` in `whole`; `None` if that is not certain."""
    try:
        return _read(layout, whole, offset, type)
    except GenxpyError:  # a type that has no size
        return None


def _read(layout: DataLayout, whole: Constant, offset: int, type: Type) -> Constant | None:
    size = layout.store_size(type)
    if offset < 0 or offset + size > layout.store_size(whole.type):
        return None
    while offset or whole.type is not type:
        found = member_at(layout, whole.type, offset)
        if found is None or found[2] + size > layout.store_size(found[1]):
            return _reinterpret(layout, whole, offset, type)
        member = whole.member(found[0])
        if member is None:
            return None
        whole, offset = member, found[2]
    return whole


def _reinterpret(layout: DataLayout, whole: Constant, offset: int, type: Type) -> Constant | None:
    """A load that spans several members, or takes a part of one, or takes one as another type."""
    if isinstance(type, VectorType):
        pitch = None if type.scalable else _pitch(layout, type)
        if pitch is None:
            return None
        lanes = [_read(layout, whole, offset + i * pitch, type.element) for i in range(type.count)]
        known = [lane for lane in lanes if lane is not None]
        return aggregate(type, known) if len(known) == type.count else None
    if not isinstance(type, (IntType, FloatType, PointerType)) or layout.bits(type) % 8:
        return None
    data = [_byte(layout, whole, offset + i) for i in range(layout.store_size(type))]
    if None in data or layout.big_endian:
        return None
    number = sum((byte or 0) << 8 * i for i, byte in enumerate(data))
    if isinstance(type, PointerType):
        return None if number else zero(type)
    return ConstantInt(type, number) if isinstance(type, IntType) else ConstantFloat(type, number)


def _byte(layout: DataLayout, value: Constant | None, offset: int) -> int | None:
    while value is not None and not isinstance(value, (ConstantInt, ConstantFloat, Undef)):
        found = member_at(layout, value.type, offset)
        if found is None:
            return None
        value, offset = value.member(found[0]), found[2]
    if not isinstance(value, (ConstantInt, ConstantFloat)) or 8 * offset + 8 > value.type.bits:
        return None
    return (value.unsigned if isinstance(value, ConstantInt) else value.bits) >> 8 * offset & 0xFF
