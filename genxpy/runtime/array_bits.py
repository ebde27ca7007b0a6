"""The interpreter's domain: lanes as a NumPy array."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from typing import Any, Self, TypeAlias

import numpy as np

from genxpy.ir import BFLOAT, DOUBLE, FLOAT, HALF, FloatType
from genxpy.runtime.special_functions import SPECIAL_FUNCTIONS
from genxpy.semantics.bits import Bits
from genxpy.semantics.python_bits import PythonBits

Array: TypeAlias = "np.ndarray[Any, Any]"

_UNSIGNED = {width: np.dtype(f"<u{width // 8}") for width in (8, 16, 32, 64)}
_SIGNED = {width: np.dtype(f"<i{width // 8}") for width in (8, 16, 32, 64)}
_FLOATS: dict[FloatType, np.dtype[Any]] = {
    HALF: np.dtype("<f2"),
    FLOAT: np.dtype("<f4"),
    DOUBLE: np.dtype("<f8"),
}
_BYTE = _UNSIGNED[8]

_WRAPPING = {"add": np.add, "sub": np.subtract, "mul": np.multiply}
_LOGIC = {"and": np.bitwise_and, "or": np.bitwise_or, "xor": np.bitwise_xor}
_ARITHMETIC = {"fadd": np.add, "fsub": np.subtract, "fmul": np.multiply, "fdiv": np.divide}
_IN_NUMPY: dict[str, Callable[..., Array]] = {
    "exp": np.exp, "exp2": np.exp2, "log": np.log, "log2": np.log2, "log10": np.log10,
    "sin": np.sin, "cos": np.cos, "tan": np.tan, "asin": np.arcsin, "acos": np.arccos,
    "atan": np.arctan, "sinh": np.sinh, "cosh": np.cosh, "tanh": np.tanh, "pow": np.power,
    "atan2": np.arctan2, "acosh": np.arccosh, "asinh": np.arcsinh, "atanh": np.arctanh,
    "cbrt": np.cbrt, "expm1": np.expm1, "log1p": np.log1p,
}  # fmt: skip
IN_LIBM = (*_IN_NUMPY, "erf", "erfc", "remainder")
"""Both engines take these from the C library. NumPy's own differ in the last bit, by the CPU."""


def _in_libm(name: str, *operands: Array) -> Array:
    """NumPy gives the results that are not finite, for which `math` would raise."""
    result, function = _IN_NUMPY[name](*operands), getattr(math, name)
    finite = np.isfinite(result)
    with suppress(OverflowError, ValueError):
        result[finite] = list(map(function, *[operand[finite].tolist() for operand in operands]))
    return result


# Computed in doubles, which have over twice the precision of the narrower types.
_FUNCTIONS: dict[str, Callable[..., Array]] = {
    **_ARITHMETIC,
    **{name: partial(_in_libm, name) for name in _IN_NUMPY},
    "frem": np.fmod, "sqrt": np.sqrt, "floor": np.floor, "ceil": np.ceil, "trunc": np.trunc,
    "roundeven": np.rint,
    "round": lambda x: np.copysign(np.trunc(abs(x)) + (abs(x) % 1 >= 0.5), x),
    "exp10": lambda x: _in_libm("pow", np.full_like(x, 10.0), x),
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "sigmoid": lambda x: 1 / (1 + _in_libm("exp", -x)),
    **SPECIAL_FUNCTIONS,
}  # fmt: skip


@lru_cache(256)
def _holder(width: int) -> np.dtype[Any]:
    """The narrowest type that holds a lane. Beyond 64 bits, lanes are Python integers."""
    return next((dtype for size, dtype in _UNSIGNED.items() if size >= width), np.dtype(object))


@lru_cache(8192)
def _index_array(indices: tuple[int, ...]) -> Array:
    return np.array(indices, np.intp)


@lru_cache(8192)
def _filled(width: int, count: int, value: int) -> ArrayBits:
    return ArrayBits(width, np.full(count, value & (1 << width) - 1, _holder(width)))


def _round_to_odd(rounded: Array, error: Array) -> Array:
    """Mark an inexact result in its last bit, so that rounding it again is still right."""
    bits = rounded.view(_SIGNED[8 * rounded.itemsize])
    inexact = (error != 0) & np.isfinite(rounded) & (bits & 1 == 0)
    outwards = (error < 0) == np.signbit(rounded)
    return np.where(inexact, np.where(outwards, bits + 1, bits - 1), bits).view(rounded.dtype)


class ArrayBits(Bits):
    """`array` is unsigned, has no bit set beyond `width`, and is never changed."""

    __slots__ = ("array",)

    def __init__(self, width: int, array: Array) -> None:
        self.width = width
        self.count = len(array)
        self.array = array

    @classmethod
    def of(cls, width: int, values: Sequence[int]) -> Self:
        return cls(width, np.array(values, _holder(width)))

    @classmethod
    def filled(cls, width: int, count: int, value: int) -> Self:
        return _filled(width, count, value)  # type: ignore[return-value]

    @classmethod
    def of_doubles(cls, type: FloatType, doubles: Array) -> Self:
        with np.errstate(all="ignore"):
            if type is not BFLOAT:
                return cls(type.bits, doubles.astype(_FLOATS[type]).view(_UNSIGNED[type.bits]))
            singles = doubles.astype(np.float32)
            bits = _round_to_odd(singles, doubles - singles).view(np.uint32)
        rounded = np.where(np.isnan(singles), bits | 1 << 22, bits + 0x7FFF + (bits >> 16 & 1))
        return cls(16, (rounded >> 16).astype(np.uint16))

    def doubles(self, type: FloatType) -> Array:
        array = self.array.astype(np.uint32) << 16 if type is BFLOAT else self.array
        with np.errstate(all="ignore"):
            return array.view(_FLOATS.get(type, np.float32)).astype(np.float64)

    def signed(self) -> Array:
        width, array = self.width, self.array
        if width in _SIGNED:
            return array.view(_SIGNED[width])
        sign = 1 << width - 1
        flipped: Array = array ^ sign
        return (flipped.view(_SIGNED[8 * array.itemsize]) if width < 64 else flipped) - sign

    def _wrap(self, width: int, array: Array) -> Self:
        if width in _UNSIGNED and array.dtype != object:
            return type(self)(width, array.astype(_UNSIGNED[width], copy=False))
        mask, holder = (1 << width) - 1, _holder(width)
        if array.dtype == object:
            return type(self)(width, (array & mask).astype(holder))
        return type(self)(width, array.astype(holder) & mask)

    def _in_python(self, method: str, *arguments: Any) -> Self:
        """For the rare cases that NumPy has no exact way to compute."""
        self_, *rest = [
            PythonBits(x.width, x.known()) if isinstance(x, ArrayBits) else x
            for x in (self, *arguments)
        ]
        result = getattr(self_, method)(*rest)
        return self.of(result.width, result.values)

    def known(self) -> list[int]:
        values: list[int] = self.array.tolist()
        return values

    def is_zero(self) -> bool:
        return not np.count_nonzero(self.array)

    def any(self) -> Self:
        return self.filled(1, 1, not self.is_zero())

    def binary(self, name: str, other: Self) -> Self:
        a, b, width = self.array, other.array, self.width
        if name in _LOGIC:
            return type(self)(width, _LOGIC[name](a, b))
        if name in _WRAPPING:
            result = _WRAPPING[name](a, b)
            return type(self)(width, result) if width in _UNSIGNED else self._wrap(width, result)
        if name in ("shl", "lshr", "ashr"):
            b = np.minimum(b, width - 1)
            if name == "ashr":
                a = self.signed()
                return self._wrap(width, a >> b.astype(a.dtype))
            return self._wrap(width, a << b if name == "shl" else a >> b)
        if name[0] == "s":
            return self._in_python("binary", name, other)
        b = np.maximum(b, 1)
        return type(self)(width, a // b if name == "udiv" else a % b)

    def compare(self, predicate: str, other: Self) -> Self:
        if predicate == "slt":
            holds = self.signed() < other.signed()
        else:
            holds = self.array == other.array if predicate == "eq" else self.array < other.array
        return type(self)(1, holds.view(_BYTE))

    def resize(self, width: int, signed: bool = False) -> Self:
        if width == self.width:
            return self
        return self._wrap(width, self.signed() if signed else self.array)

    def select(self, if_set: Self, if_clear: Self) -> Self:
        return type(self)(if_set.width, np.where(self.array, if_set.array, if_clear.array))

    def take(self, indices: tuple[int, ...]) -> Self:
        return type(self)(self.width, self.array[_index_array(indices)])

    def concat(self, other: Self) -> Self:
        return type(self)(self.width, np.concatenate((self.array, other.array)))

    def regroup(self, width: int) -> Self:
        array = self.array
        if width in _UNSIGNED and (self.width in _UNSIGNED or self.width == 1):
            array = np.packbits(array, bitorder="little") if self.width == 1 else array
            return type(self)(width, array.view(_UNSIGNED[width]))
        if width == 1 and self.width in _UNSIGNED:
            return type(self)(1, np.unpackbits(array.view(_BYTE), bitorder="little"))
        return self._in_python("regroup", width)

    def floating(self, name: str, type: FloatType, *others: Self) -> Self:
        with np.errstate(all="ignore"):
            if name in _ARITHMETIC and type in _FLOATS:
                view = _FLOATS[type]
                result = _ARITHMETIC[name](self.array.view(view), others[0].array.view(view))
                return self.__class__(self.width, result.view(self.array.dtype))
            operands = [operand.doubles(type) for operand in (self, *others)]
            if name != "fma":
                return self.of_doubles(type, _FUNCTIONS[name](*operands))
            if type is DOUBLE:
                return self._in_python("floating", name, type, *others)
            # The product is exact; the sum's error comes from Knuth's two-sum.
            product, addend = operands[0] * operands[1], operands[2]
            total = product + addend
            part = total - product
            error = (product - (total - part)) + (addend - part)
            return self.of_doubles(type, _round_to_odd(total, error))

    def convert(self, source: FloatType, target: FloatType) -> Self:
        return self.of_doubles(target, self.doubles(source))

    def to_float(self, type: FloatType, signed: bool) -> Self:
        if self.width > 53:
            return self._in_python("to_float", type, signed)
        return self.of_doubles(type, (self.signed() if signed else self.array).astype(np.float64))

    def to_int(self, type: FloatType, width: int, signed: bool) -> Self:
        if width > 53:
            return self._in_python("to_int", type, width, signed)
        doubles = self.doubles(type)
        return self._wrap(width, np.where(abs(doubles) < 2.0**62, doubles, 0).astype(np.int64))
