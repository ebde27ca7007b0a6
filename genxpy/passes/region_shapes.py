"""What the passes on regions agree on: which regions they may make, and in which functions."""

from __future__ import annotations

from functools import lru_cache

from genxpy.genx import Region
from genxpy.ir import (
    Builder,
    Constant,
    FloatType,
    Function,
    IntType,
    Module,
    PointerType,
    Type,
    Value,
    VectorType,
    aggregate,
    analysis,
)
from genxpy.ir.instructions.pinning import has_implicit_masks

OFFSET_LIMIT = 1 << 15
"""An offset is a signed i16."""
MOST_BYTES = 1 << 13


def element_bytes(type: Type, module: Module) -> int | None:
    """The size of one lane, if a region can address the lanes of this type."""
    element = type.scalar
    if isinstance(type, VectorType) and type.scalable:
        return None
    if isinstance(element, (IntType, FloatType)):
        return element.bits // 8 if element.bits in (8, 16, 32, 64) else None
    return module.layout.store_size(element) if isinstance(element, PointerType) else None


def lane_bytes(type: Type) -> int:
    """The size of a lane of numbers, in a vector that registers can hold; else 0."""
    scalar = type.scalar
    if not isinstance(scalar, (IntType, FloatType)) or scalar.bits not in (8, 16, 32, 64):
        return 0
    if isinstance(type, VectorType) and type.scalable:
        return 0
    return scalar.bits // 8 if scalar.bits // 8 * type.lanes <= MOST_BYTES else 0


def total_bytes(type: Type) -> int:
    return lane_bytes(type) * type.lanes


@lru_cache(maxsize=1 << 14)
def region_for(lanes: tuple[int, ...], size: int) -> Region | None:
    """The region on these lanes, if there is one that runs forward, as the hardware's do."""
    region = Region.from_indices(lanes, size)
    if region is None or region.stride < 0 or region.vstride < 0:
        return None
    return region if 0 <= lanes[0] * size < OFFSET_LIMIT else None


@lru_cache(maxsize=256)
def all_lanes(count: int) -> tuple[int, ...]:
    return tuple(range(count))


def read_lanes(
    build: Builder, value: Value, lanes: tuple[int, ...], size: int, type: Type
) -> Value | None:
    """These lanes of `value` as a `type`, by one instruction at most, if they are a region."""
    if isinstance(value, Constant) and (known := value.lanes):
        picked = [known[lane] for lane in lanes]
        return aggregate(type, picked) if isinstance(type, VectorType) else picked[0]
    if lanes == all_lanes(value.type.lanes):
        return build.bitcast(value, type)
    region = region_for(lanes, size) if isinstance(value.type, VectorType) else None
    return build.rd_region(value, region, type=type, parent_width=None) if region else None


def unsettled_functions(module: Module, name: str) -> list[Function]:
    """Each definition that changed since the pass `name` last brought it to a fixed point."""
    if has_implicit_masks(module):
        return []
    return [function for function in module.definitions if name not in _settled(function)]


def settle(function: Function, name: str) -> None:
    _settled(function).add(name)


@analysis("function")
def _settled(function: Function) -> set[str]:
    return set()
