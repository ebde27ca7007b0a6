"""Models of SPIR-V's arithmetic with two results, of which one or both go through a pointer."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from genxpy.interpreter.models.model import Model, gives
from genxpy.interpreter.models.pointers import locate, store
from genxpy.interpreter.state.thread import Thread
from genxpy.ir import DOUBLE, I32, VOID, Call, FloatType, IntType, VectorType
from genxpy.runtime.array_bits import ArrayBits
from genxpy.runtime.errors import require
from genxpy.runtime.values import Vector
from genxpy.semantics.bits import Bits
from genxpy.semantics.floats import absolute, infinity, is_nan, number
from genxpy.semantics.genx_integers import add_with_carry, subtract_with_borrow, wide_product
from genxpy.semantics.lanes import Datum, Lanes, marks

_HIGH_AND_LOW: dict[str, Callable[..., Any]] = {
    "IAddCarry": add_with_carry,
    "ISubBorrow": subtract_with_borrow,
    "UMulExtended": partial(wide_product, False),
    "SMulExtended": partial(wide_product, True),
}


def _pair(name: str, thread: Thread, op: Call, *operands: Vector) -> Datum | None:
    type, (a, b) = op.arguments[-1].type, operands[-2:]
    require(len(operands) == 2 + (op.type is VOID))
    require(op.arguments[-2].type is type and isinstance(type.scalar, IntType))
    high, low = (Lanes(x).tainted(*marks((a, b))) for x in _HIGH_AND_LOW[name](a.value, b.value))
    if op.type is not VOID:
        require(tuple(getattr(op.type, "fields", ())) == (type, type))
        return low, high
    space, address = locate(op.operands[0].type, operands[0])
    store(thread, space, address, type, low)
    store(thread, space, address + thread.layout.size(type), type, high)
    return None


def _whole_and_fraction(a: Bits) -> tuple[Bits, Bits]:
    """`modf`."""
    whole, sign = a.floating("trunc", DOUBLE), a & 1 << 63
    rest = absolute(a.floating("fsub", DOUBLE, whole))
    return absolute(a).equals(infinity(DOUBLE)).select(sign, rest | sign), whole


def _floor_and_fraction(a: Bits) -> tuple[Bits, Bits]:
    floor = a.floating("floor", DOUBLE)
    is_own = absolute(a).equals(infinity(DOUBLE)) | absolute(a).equals(0)
    return is_own.select(a & 1 << 63, a.floating("fsub", DOUBLE, floor)), floor


def _mantissa_and_exponent(a: Any) -> tuple[Bits, Bits]:
    mantissa, exponent = np.frexp(a.doubles(DOUBLE))
    return ArrayBits.of_doubles(DOUBLE, mantissa), ArrayBits(32, exponent.astype(np.uint32))


def _log_gamma_and_sign(a: Any) -> tuple[Bits, Bits]:
    gamma = a.floating("tgamma", DOUBLE)
    sign = (gamma.is_negative() & ~is_nan(DOUBLE, gamma)).resize(32, signed=True) | 1
    return a.floating("lgamma", DOUBLE), sign


def _remainder_and_quotient(a: Bits, b: Bits) -> tuple[Bits, Bits]:
    """The quotient has its sign, and the low 7 bits of its size."""
    divisor = absolute(b)
    part = absolute(a).floating(
        "frem", DOUBLE, divisor.floating("fmul", DOUBLE, number(a, DOUBLE, 128))
    )
    whole = part.floating("fsub", DOUBLE, part.floating("remainder", DOUBLE, divisor))
    size = whole.floating("fdiv", DOUBLE, divisor).floating("roundeven", DOUBLE)
    quotient = size.to_int(DOUBLE, 32, True) & 127
    return a.floating("remainder", DOUBLE, b), (a ^ b).is_negative().select(-quotient, quotient)


# From doubles to the result, and what is stored: a double, or an `i32`.
_TWO_RESULTS: dict[str, Callable[..., tuple[Bits, Bits]]] = {
    "modf": _whole_and_fraction,
    "fract": _floor_and_fraction,
    "sincos": lambda a: (a.floating("sin", DOUBLE), a.floating("cos", DOUBLE)),
    "frexp": _mantissa_and_exponent,
    "lgamma_r": _log_gamma_and_sign,
    "remquo": _remainder_and_quotient,
}


def _with_pointer(name: str, thread: Thread, op: Call, *operands: Vector) -> Vector:
    *given, pointer = operands
    type: Any = op.type.scalar
    require(isinstance(type, FloatType) and all(v.type is op.type for v in op.arguments[:-1]))
    first, second = _TWO_RESULTS[name](*[x.value.convert(type, DOUBLE) for x in given])
    first, stored = first.convert(DOUBLE, type), op.type
    if name == "fract":  # which stays below 1
        one = number(first, type, 1.0)
        first = first.equals(one).select(one - 1, first)
    if second.width == 64:
        second = second.convert(DOUBLE, type)
    else:
        stored = VectorType(I32, op.type.lanes)
    result, other = (Lanes(x).tainted(*marks(given)) for x in (first, second))
    store(thread, *locate(op.arguments[-1].type, pointer), stored, other)
    return result  # type: ignore[return-value]


def models() -> Iterator[Model]:
    summary = "the result, and its carry, borrow or high half"
    for name in _HIGH_AND_LOW:
        yield Model(f"__spirv_{name}", summary, partial(_pair, name), "?:vv+")
    summary = "OpenCL float function that stores a second result"
    for name in _TWO_RESULTS:
        shape = gives(2 + (name == "remquo"))
        yield Model(f"__spirv_ocl_{name}", summary, partial(_with_pointer, name), shape)
