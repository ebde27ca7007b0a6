"""Turns the operands of a region call into a `Region`, and back."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING

from genxpy.diagnostics import GenxpyError
from genxpy.genx import Region
from genxpy.genx.grammar import parse_name, parse_strides
from genxpy.ir.values.constants import ConstantInt, Literal, constant
from genxpy.ir.values.types import (
    I16,
    I32,
    FloatType,
    FunctionType,
    IntType,
    PointerType,
    Type,
    VectorType,
)
from genxpy.ir.values.value import Value

if TYPE_CHECKING:
    from genxpy.ir.instructions.calls import RegionCall
    from genxpy.ir.values.layout import DataLayout

_ELEMENTS = (IntType, FloatType, PointerType)
_CACHE_SIZE = 1 << 15
_decoded: dict[tuple[object, ...], Region] = {}


def has_region_type(type: FunctionType, writes: bool) -> bool:
    """Whether a call of this type can describe a region."""
    parameters = type.parameters
    if len(parameters) != (8 if writes else 6):
        return False
    for stride in parameters[1 + writes : 4 + writes]:
        if not isinstance(stride, IntType) or stride.bits > 64:
            return False
    return (
        isinstance(type.result.scalar, _ELEMENTS)
        and isinstance(parameters[0].scalar, _ELEMENTS)
        and isinstance(parameters[writes].scalar, _ELEMENTS)
    )


def decode_region(op: RegionCall) -> Region:
    operands = op.operands
    if len(operands) == 7:
        _, vstride, width, stride, offset, _, _ = operands
        part = op.type
    else:
        part = operands[1].type
        vstride, width, stride, offset = operands[2:6]
    # Only plain constants have no use list, and only they may be kept here.
    key = (part, vstride, width, stride, offset if offset._users is None else None)
    region = _decoded.get(key)
    if region is None:
        region = _parse(op)
        if not isinstance(part.scalar, PointerType):  # whose size differs between modules
            if len(_decoded) >= _CACHE_SIZE:
                _decoded.clear()
            _decoded[key] = region
    return region


@lru_cache(maxsize=1024)
def _strides(*operands: Value) -> tuple[int, int, int]:
    return parse_strides(
        ", ".join([f"{v.type} {v.value}" for v in operands if isinstance(v, ConstantInt)])
    )


def _parse(op: RegionCall) -> Region:
    writes = parse_name(op.callee_name).writes
    strides, offset = op.operands[1 + writes : 4 + writes], op.operands[4 + writes]
    vstride, width, stride = _strides(*strides)
    part = op.part_type
    element = part.scalar
    bits = (
        element.bits
        if isinstance(element, (IntType, FloatType))
        else op.module.layout.bits(element)
    )
    shape = (vstride, width, stride, part.lanes)
    if type(offset) is ConstantInt:
        return Region(*shape, offset.signed, -(-bits // 8))
    lanes = offset.lanes if isinstance(offset, Literal) else None
    offsets = [lane.signed for lane in lanes or () if isinstance(lane, ConstantInt)]
    if len(offsets) == offset.type.lanes == 1:
        return Region(*shape, offsets[0], -(-bits // 8))
    known = len(offsets) == offset.type.lanes and len(offsets) * width == part.lanes
    return Region(*shape, None, -(-bits // 8), tuple(offsets) if known else None)


def encode_region(
    region: Region,
    element: Type,
    layout: DataLayout,
    offset: Value | int | None,
    parent_width: int | None,
) -> list[Value]:
    """The three strides, the offset and the parent width. `offset` overrides the region's own."""
    if not isinstance(region, Region):
        raise TypeError(f"expected a Region, as from Region.parse, not {region!r}")
    if offset is None:
        offset = _own_offset(region, element, layout.store_size(element))
    elif not isinstance(offset, Value):
        offset = _offset(offset)
    elif not isinstance(offset.type.scalar, IntType):
        raise GenxpyError(f"a region's offset is an i16, not {offset.type}")
    strides = [ConstantInt(I32, n) for n in (region.vstride, region.width, region.stride)]
    return [*strides, offset, constant(I32, parent_width)]


def _own_offset(region: Region, element: Type, size: int) -> Value:
    fixed = region.row_offsets if region.byte_offset is None else (region.byte_offset,)
    if fixed is None:
        raise GenxpyError("this region's offset is variable; pass offset=op.offset_operand")
    if region.element_bytes != size and any(fixed):
        raise GenxpyError(
            f"this region counts {region.element_bytes} bytes an element, "
            f"but {element} has {size}; pass element_bytes={size}"
        )
    if region.byte_offset is not None:
        return _offset(region.byte_offset)
    return constant(VectorType(I16, len(fixed)), [_offset(row) for row in fixed])


def _offset(number: int) -> ConstantInt:
    if not -(1 << 15) <= number < 1 << 15:
        raise GenxpyError(f"the offset {number} doesn't fit a region's i16")
    return ConstantInt(I16, number)
