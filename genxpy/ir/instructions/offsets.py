"""The bytes that a `getelementptr` adds to its pointer."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from genxpy.diagnostics import GenxpyError
from genxpy.ir.values.constants import Constant, ConstantInt
from genxpy.ir.values.layout import DataLayout
from genxpy.ir.values.types import ArrayType, StructType, Type, VectorType
from genxpy.ir.values.value import Value


class AddressOffset(NamedTuple):
    fixed: int
    """What the constant indices add."""
    scaled: tuple[tuple[int, int], ...]
    """For each other index, which is signed: its place among the operands, and its scale."""


def address_offset(
    layout: DataLayout, source_type: Type, operands: Sequence[Value]
) -> AddressOffset | None:
    """`None` if an index does not fit its type, or steps over a type whose size is not known."""
    fixed, scaled = 0, []
    type: Type = ArrayType(source_type, 0)
    try:
        for place, index in enumerate(operands[1:], 1):
            splat = index.splat if isinstance(index, Constant) else None
            number = splat.signed if isinstance(splat, ConstantInt) else None
            if isinstance(type, (ArrayType, VectorType)):
                if number is None:
                    scaled.append((place, _step(layout, type)))
                elif number:
                    fixed += number * _step(layout, type)
                type = type.element
            elif isinstance(type, StructType) and number is not None:
                if not 0 <= number < len(type.fields):
                    return None
                fixed, type = fixed + layout.offsets(type)[number], type.fields[number]
            else:
                return None
    except GenxpyError:
        return None
    return AddressOffset(fixed, tuple(scaled))


def constant_offset(layout: DataLayout, source_type: Type, operands: Sequence[Value]) -> int | None:
    """The offset, if every index is a constant."""
    offset = address_offset(layout, source_type, operands)
    return None if offset is None or offset.scaled else offset.fixed


def _step(layout: DataLayout, type: ArrayType | VectorType) -> int:
    element, size = type.element, layout.size(type.element)
    # A vector packs lanes of an odd width, such as i24, closer than an array does.
    is_packed = isinstance(type, VectorType) and layout.store_size(element) != size
    if is_packed or (isinstance(element, VectorType) and element.scalable):
        raise GenxpyError(f"the elements of {type} have no fixed distance")
    return size
