"""Converts values with undefined lanes to and from Python's, and to and from bytes."""

from __future__ import annotations

import numbers
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np

from genxpy.ir import (
    VOID,
    Argument,
    ArrayType,
    DataLayout,
    FloatType,
    IntType,
    PointerType,
    StructType,
    Type,
    VectorType,
)
from genxpy.runtime.array_bits import ArrayBits
from genxpy.runtime.errors import NoModel, UndefinedBehavior
from genxpy.semantics.entry import has_lanes
from genxpy.semantics.lanes import Datum, Lanes
from genxpy.semantics.table import MOST_LANES

Vector: TypeAlias = Lanes[ArrayBits]


def members(type: Type, layout: DataLayout) -> list[tuple[Type, int]] | None:
    """The type and byte offset of each member of a struct or array; `None` for other types."""
    if isinstance(type, StructType) and not type.is_opaque:
        return list(zip(type.fields, layout.offsets(type), strict=True))
    if isinstance(type, ArrayType) and type.count <= MOST_LANES:
        size = layout.size(type.element)
        return [(type.element, index * size) for index in range(type.count)]
    return None


def copied_type(parameter: Argument) -> Type | None:
    """What a `byval` parameter points to."""
    if "byval" not in parameter.attributes:
        return None
    return parameter.attributes.type_of("byval") or getattr(parameter.type, "pointee", None)


def width_of(type: Type, layout: DataLayout) -> int:
    """The bits in a lane of a scalar or a vector."""
    if not has_lanes(type) or not 0 < type.lanes <= MOST_LANES or getattr(type, "scalable", False):
        raise NoModel(f"values of type {type} have no model")
    return layout.bits(type.scalar)


def build(type: Type, layout: DataLayout, leaf: Callable[[Type, int], Vector]) -> Datum:
    """A value of any type, from `leaf(type, width)` for each scalar or vector in it."""
    parts = members(type, layout)
    if parts is None:
        return leaf(type, width_of(type, layout))
    return tuple([build(member, layout, leaf) for member, _ in parts])


def leaves(datum: Any) -> Iterator[Vector]:
    if isinstance(datum, tuple):
        for member in datum:
            yield from leaves(member)
    elif datum is not None:
        yield datum


def scalar(width: int, number: int) -> Vector:
    return Lanes(ArrayBits.filled(width, 1, number))


def of_numbers(width: int, numbers: Sequence[int | None]) -> Vector:
    ones = (1 << width) - 1
    value = ArrayBits.of(width, [(n or 0) & ones for n in numbers])
    return Lanes(value, ArrayBits.of(width, [ones * (n is None) for n in numbers]))


def fit(type: Type, layout: DataLayout, numbers: Sequence[int | None]) -> Vector:
    """Numbers as the first lanes of a value; any further lanes are undefined."""
    return of_numbers(width_of(type, layout), [*numbers, *[None] * type.lanes][: type.lanes])


def first_undefined(lanes: Vector) -> int | None:
    undefined = lanes.undefined()
    return None if undefined is None else int(undefined.array.argmax())


def defined(lanes: Vector, role: str, signed: bool = False) -> list[int]:
    """The lanes of an operand that may not be undefined, such as an address."""
    if not lanes.is_defined:
        raise UndefinedBehavior(
            f"{role} is undefined", first_undefined(lanes), rule="undefined-use"
        )
    values: list[int] = (lanes.value.signed() if signed else lanes.value.array).tolist()
    return values


def number(lanes: Vector, role: str = "an operand", signed: bool = False) -> int:
    return defined(lanes, role, signed)[0]


# Python's values


def to_python(datum: Any, type: Type) -> Any:
    """Numbers, lists for vectors and arrays, tuples for structs, `None` for an undefined lane."""
    if datum is None or type is VOID:
        return None
    if isinstance(type, StructType):
        return tuple(map(to_python, datum, type.fields))
    if isinstance(type, ArrayType):
        return [to_python(member, type.element) for member in datum]
    bits, element, undefined = datum.value, type.scalar, datum.undefined()
    if isinstance(element, FloatType):
        lanes = bits.doubles(element).tolist()
    else:
        signed = isinstance(element, IntType) and element.bits > 1
        lanes = (bits.signed() if signed else bits.array).tolist()
    if undefined:
        lanes = [None if gone else lane for lane, gone in zip(lanes, undefined.array, strict=True)]
    return lanes if isinstance(type, VectorType) else lanes[0]


def from_python(
    value: Any, type: Type, layout: DataLayout, buffer: Callable[[Any, Type], int] | None = None
) -> Datum:
    """The reverse of `to_python`. One number fills a vector; `buffer` gives an array's address.

    Raises `ValueError` with the reason if the value does not fit the type.
    """
    parts = members(type, layout)
    if parts is not None:
        if len(parts) == 1 and not (isinstance(value, (list, tuple)) and len(value) == 1):
            value = None if value is None else [value]  # C++ wraps values in many such layers
        items = [None] * len(parts) if value is None else _sequence(value, len(parts), "members")
        pairs = zip(items, parts, strict=True)
        return tuple([from_python(item, part[0], layout, buffer) for item, part in pairs])
    width, element = width_of(type, layout), type.scalar
    if isinstance(value, np.ndarray) and not value.ndim and not isinstance(element, PointerType):
        value = value.item()
    if isinstance(type, VectorType) and isinstance(value, (Sequence, np.ndarray)):
        lanes = _sequence(value, type.lanes, "lanes")
    else:
        lanes = [value] * type.lanes
    undef = ArrayBits.of(width, [(lane is None) * ((1 << width) - 1) for lane in lanes])
    lanes = [0 if lane is None else lane for lane in lanes]
    if isinstance(element, FloatType):
        return Lanes(ArrayBits.of_doubles(element, np.array(list(map(_real, lanes)))), undef)
    if buffer:
        lanes = [buffer(x, element) if isinstance(x, np.ndarray) else x for x in lanes]
    return Lanes(ArrayBits.of(width, [_unsigned(lane, width) for lane in lanes]), undef)


def _sequence(value: Any, count: int, parts: str) -> list[Any]:
    if isinstance(value, np.ndarray):
        value = value.ravel().tolist()
    if not isinstance(value, Sequence) or isinstance(value, str):
        raise ValueError(f"it takes a list of {count} {parts}, not {_describe(value)}")
    if len(value) != count:
        raise ValueError(f"it has {count} {parts}, not {len(value)}")
    return list(value)


def _real(lane: Any) -> float:
    if not isinstance(lane, (numbers.Real, np.bool_)):
        raise ValueError(f"it takes a number, not {_describe(lane)}")
    try:
        return float(lane)
    except OverflowError:
        raise ValueError("the number is too large") from None


def _unsigned(lane: Any, width: int) -> int:
    if not isinstance(lane, (numbers.Integral, np.bool_)):
        raise ValueError(f"it takes an integer, not {_describe(lane)}")
    if not -1 << width - 1 <= int(lane) < 1 << width:
        raise ValueError(f"{int(lane):#x} does not fit in {width} bits")
    return int(lane) & (1 << width) - 1


def _describe(value: Any) -> str:
    if isinstance(value, Sequence) and not isinstance(value, str):
        return f"a Python {type(value).__name__}; a buffer must be a NumPy array"
    return "an array" if isinstance(value, np.ndarray) else repr(value)[:40]


# Bytes


def of_bytes(data: bytes) -> Vector:
    return Lanes(ArrayBits(8, np.frombuffer(data, np.uint8)))


def undefined_bytes(count: int) -> Vector:
    return Lanes.all_undef(ArrayBits, 8, count)


def as_bytes(lanes: Vector) -> Vector:
    bits = lanes.value.width * lanes.value.count
    if bits % 8:
        lanes = lanes.regroup(bits).move_bits(lambda whole: whole.resize(bits + -bits % 8))
    return lanes.regroup(8)


def from_bytes(data: Vector, type: Type, layout: DataLayout) -> Vector:
    """A scalar or vector from exactly its bytes."""
    width = width_of(type, layout)
    bits = width * type.lanes
    if bits % 8:
        data = data.regroup(8 * data.value.count).move_bits(lambda whole: whole.resize(bits))
    return data.regroup(width)


def placed(type: Type, layout: DataLayout, offset: int = 0) -> Iterator[tuple[Type, int]]:
    """The type and byte offset of each scalar or vector in a type, in the order of `leaves`."""
    parts = members(type, layout)
    if parts is None:
        yield type, offset
    for member, at in parts or ():
        yield from placed(member, layout, offset + at)
