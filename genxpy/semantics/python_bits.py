"""The folder's domain: lanes as Python integers of any width."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sequence
from typing import Self

from genxpy.ir import DOUBLE, FloatType
from genxpy.ir.values.numbers import double_bits, double_value, narrow, widen
from genxpy.semantics.bits import Bits
from genxpy.semantics.lanes import signed_value


def _quotient(a: int, b: int) -> int:
    return abs(a) // abs(b) * (-1 if (a < 0) != (b < 0) else 1) if b else 0


def _remainder(a: int, b: int) -> int:
    return a - b * _quotient(a, b)


_INTEGER: dict[str, Callable[[int, int], int]] = {
    "add": operator.add, "sub": operator.sub, "mul": operator.mul,
    "and": operator.and_, "or": operator.or_, "xor": operator.xor,
    "udiv": _quotient, "sdiv": _quotient, "urem": _remainder, "srem": _remainder,
    "shl": operator.lshift, "lshr": operator.rshift, "ashr": operator.rshift,
}  # fmt: skip


def _divide(a: float, b: float) -> float:
    return a / b if b else a * math.copysign(math.inf, b)


def _whole(rounding: Callable[[float], int]) -> Callable[[float], float]:
    return lambda a: math.copysign(rounding(a), a) if math.isfinite(a) else a


# A double has over twice the precision of the narrower types, so rounding twice does no harm.
_FLOAT: dict[str, Callable[..., float]] = {
    "fadd": operator.add, "fsub": operator.sub, "fmul": operator.mul, "fdiv": _divide,
    "frem": lambda a, b: math.fmod(a, b) if b and math.isfinite(a) else math.nan,
    "sqrt": lambda a: math.sqrt(a) if a >= 0 else math.nan,
    "floor": _whole(math.floor), "ceil": _whole(math.ceil), "trunc": _whole(math.trunc),
    "roundeven": _whole(round), "round": _whole(lambda a: int(abs(a)) + (abs(a) % 1 >= 0.5)),
}  # fmt: skip


def _nearest(type: FloatType, numerator: int, scale: int = 0) -> int:
    """The bits of the float nearest to `numerator / 2**scale`, rounded once."""
    size, bias = abs(numerator), (1 << type.bits - type.fraction_bits - 2) - 1
    exponent = max(size.bit_length() - 1 - scale + bias, 1) if size else 1
    shift = exponent - bias - type.fraction_bits + scale
    if shift > 0:
        size = size + (1 << shift - 1) - 1 + (size >> shift & 1) >> shift
    else:
        size <<= -shift
    bits = min((exponent - 1 << type.fraction_bits) + size, 2 * bias + 1 << type.fraction_bits)
    return (numerator < 0) << type.bits - 1 | bits


def _fused(type: FloatType, a: float, b: float, c: float) -> int:
    if not (math.isfinite(a) and math.isfinite(b)) or not a or not b:
        return narrow(type, double_bits(a * b + c))
    if not math.isfinite(c):
        return narrow(type, double_bits(c))
    (x, dx), (y, dy), (z, dz) = a.as_integer_ratio(), b.as_integer_ratio(), c.as_integer_ratio()
    return _nearest(type, x * y * dz + z * dx * dy, (dx * dy * dz).bit_length() - 1)


class PythonBits(Bits):
    __slots__ = ("values",)

    def __init__(self, width: int, values: Sequence[int]) -> None:
        self.width, self.count, self.values = width, len(values), values

    @classmethod
    def of(cls, width: int, values: Sequence[int]) -> Self:
        return cls(width, values)

    def _wrapped(self, width: int, values: Sequence[int]) -> Self:
        mask = (1 << width) - 1
        return self.of(width, [value & mask for value in values])

    def _numbers(self, signed: bool) -> Sequence[int]:
        return [signed_value(value, self.width) for value in self.values] if signed else self.values

    def _floats(self, type: FloatType) -> list[float]:
        return [double_value(widen(type, value)) for value in self.values]

    def known(self) -> Sequence[int]:
        return self.values

    def binary(self, name: str, other: Self) -> Self:
        signed = name in ("sdiv", "srem", "ashr")
        if name in ("shl", "lshr", "ashr"):
            right: Sequence[int] = [min(amount, self.width) for amount in other.values]
        else:
            right = other._numbers(signed)
        return self._wrapped(self.width, list(map(_INTEGER[name], self._numbers(signed), right)))

    def compare(self, predicate: str, other: Self) -> Self:
        signed, holds = predicate == "slt", operator.eq if predicate == "eq" else operator.lt
        return self._wrapped(1, list(map(holds, self._numbers(signed), other._numbers(signed))))

    def resize(self, width: int, signed: bool = False) -> Self:
        return self._wrapped(width, self._numbers(signed))

    def select(self, if_set: Self, if_clear: Self) -> Self:
        rows = zip(self.values, if_set.values, if_clear.values, strict=True)
        return self.of(if_set.width, [a if chosen else b for chosen, a, b in rows])

    def take(self, indices: tuple[int, ...]) -> Self:
        values = self.values
        return self.of(self.width, [values[index] for index in indices])

    def concat(self, other: Self) -> Self:
        return self.of(self.width, [*self.values, *other.values])

    def regroup(self, width: int) -> Self:
        digits = "".join([f"{value:0{self.width}b}" for value in reversed(self.values)])
        return self.of(
            width, [int(digits[i - width : i], 2) for i in range(len(digits), 0, -width)]
        )

    def floating(self, name: str, type: FloatType, *others: Self) -> Self:
        """Only the functions that IEEE 754 fixes: nothing else is folded."""
        rows = zip(*[operand._floats(type) for operand in (self, *others)], strict=True)
        if name == "fma":
            return self.of(type.bits, [_fused(type, *row) for row in rows])
        return self.of(type.bits, [narrow(type, double_bits(_FLOAT[name](*row))) for row in rows])

    def convert(self, source: FloatType, target: FloatType) -> Self:
        doubles = [widen(source, value) for value in self.values]
        quiet = 1 << DOUBLE.fraction_bits - 1
        doubles = [bits | quiet if math.isnan(double_value(bits)) else bits for bits in doubles]
        return self.of(target.bits, [narrow(target, bits) for bits in doubles])

    def to_float(self, type: FloatType, signed: bool) -> Self:
        return self.of(type.bits, [_nearest(type, value) for value in self._numbers(signed)])

    def to_int(self, type: FloatType, width: int, signed: bool) -> Self:
        return self._wrapped(width, [int(x) if math.isfinite(x) else 0 for x in self._floats(type)])
