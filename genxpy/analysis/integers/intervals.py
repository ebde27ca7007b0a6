"""`Range`: a set of integers as a strided interval with known bits, and its arithmetic."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from math import gcd
from typing import NamedTuple

_CACHE_SIZE = 1 << 13


class Range(NamedTuple):
    """The values `low, low + step, ..., high` of an integer of `bits` bits.

    They are signed, so `i1 true` is -1. A constant has step 0. `low` and `high` are included, and
    `step` is the distance between values. `ones` has the bits that are known to be set. `constant`
    is the only value, or `None` if there are several.
    """

    low: int
    high: int
    step: int
    bits: int
    zeros: int = 0
    """Bits that a mask cleared; `known_bits` adds those that follow from the interval."""
    ones: int = 0

    def __str__(self) -> str:
        if not self.step:
            return str(self.low)
        if self.low + self.step == self.high:
            return f"{self.low} or {self.high}"
        return f"{self.low} to {self.high}" + (f" in steps of {self.step}" * (self.step > 1))

    @property
    def constant(self) -> int | None:
        return None if self.step else self.low

    @property
    def known_bits(self) -> tuple[int, int]:
        """The bits that are 0 in every value, and those that are 1."""
        every = (1 << self.bits) - 1
        differing = (1 << ((self.low ^ self.high) & every).bit_length()) - 1
        known = (every & ~differing) | ((self.step & -self.step) - 1) & every
        return (known & ~self.low) | self.zeros, (known & self.low) | self.ones

    def holds(self, number: int) -> bool:
        """Whether this signed number is among its values."""
        on_grid = self.low <= number <= self.high and not (number - self.low) % (self.step or 1)
        return on_grid and not number & self.zeros and number & self.ones == self.ones

    def within(self, low: int, high: int) -> Range | None:
        """Its values from `low` to `high`; `None` if it has none there."""
        if low <= self.low and self.high <= high:
            return self
        step = self.step or 1
        low = max(self.low, low + (self.low - low) % step)
        high = min(self.high, high - (high - self.low) % step)
        if low > high:
            return None
        return Range(low, high, step * (low < high), self.bits, self.zeros, self.ones)

    def join(self, other: Range) -> Range:
        """The smallest range that holds both."""
        if self == other:
            return self
        return Range(
            min(self.low, other.low),
            max(self.high, other.high),
            gcd(self.step, other.step, self.low - other.low),
            self.bits,
            self.zeros & other.zeros,
            self.ones & other.ones,
        )


def exactly(number: int, bits: int) -> Range:
    half = 1 << bits - 1
    number = (number + half) % (2 * half) - half
    return Range(number, number, 0, bits)


def anything(bits: int) -> Range:
    half = 1 << bits - 1
    return Range(-half, half - 1, 1, bits)


def wrapped(low: int, high: int, step: int, bits: int, flags: tuple[str, ...] = ()) -> Range:
    """An interval of true integers, cut to `bits`. Under `nsw`, what overflows is poison."""
    half = 1 << bits - 1
    found = Range(low, high, step * (low < high), bits)
    if -half <= low and high < half:
        return found
    if "nsw" in flags and (inside := found.within(-half, half - 1)):
        return inside
    shift = (low + half) // (2 * half) * 2 * half
    if high - shift < half:
        return Range(low - shift, high - shift, found.step, bits)
    step = gcd(step, 2 * half)
    low = (low + half) % step - half
    return Range(low, low + 2 * half - step, step % (2 * half), bits)


def widened(old: Range, new: Range) -> Range:
    """A range that holds both, in which a bound that moved has gone to 0, or its extreme."""
    both, half = old.join(new), 1 << old.bits - 1
    if both == old or not both.step:
        return both
    floor = 0 if both.low >= 0 else -half  # a counter that halves stays above 0
    low = both.low if both.low == old.low else (both.low - floor) % both.step + floor
    high = both.high if both.high == old.high else half - 1 - (half - 1 - both.high) % both.step
    return Range(low, high, both.step, old.bits)


def _unsigned(a: Range) -> Range:
    """The same values read without a sign, as a range of one more bit."""
    size = 1 << a.bits
    if a.low >= 0 or a.high < 0:
        return Range(a.low % size, a.high % size, a.step, a.bits + 1)
    step = gcd(a.step, size)
    first, last = a.low % a.step, size - 1 - (-1 - a.low) % a.step
    return Range(first, last, step * (first < last), a.bits + 1)


def _from_bits(zeros: int, ones: int, bits: int) -> Range:
    every, sign = (1 << bits) - 1, 1 << bits - 1
    zeros, ones = zeros & every, ones & every
    free = every & ~(zeros | ones)
    low, high = exactly(ones | free & sign, bits), exactly(ones | free & ~sign, bits)
    return Range(low.low, high.low, free & -free, bits, zeros, ones) if free else low


def _add(a: Range, b: Range, flags: tuple[str, ...]) -> Range:
    return wrapped(a.low + b.low, a.high + b.high, gcd(a.step, b.step), a.bits, flags)


def _sub(a: Range, b: Range, flags: tuple[str, ...]) -> Range:
    return wrapped(a.low - b.high, a.high - b.low, gcd(a.step, b.step), a.bits, flags)


def _mul(a: Range, b: Range, flags: tuple[str, ...]) -> Range:
    corners = (a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high)
    step = gcd(a.step * b.step, a.step * b.low, b.step * a.low)
    return wrapped(min(corners), max(corners), step, a.bits, flags)


def _factor(amount: Range) -> Range | None:
    """2 to the power of a shift's amount. Amounts past the width give poison."""
    inside = amount.within(0, amount.bits - 1)
    if inside is None:
        return None
    low, high = 1 << inside.low, 1 << inside.high
    return Range(low, high, low * (low < high), amount.bits)


def _shl(a: Range, b: Range, flags: tuple[str, ...]) -> Range:
    factor = _factor(b)
    if factor is None:
        return anything(a.bits)
    found = _mul(a, factor, flags)
    if factor.step or not a.zeros | a.ones:
        return found
    every = (1 << a.bits) - 1
    return found._replace(zeros=a.zeros * factor.low & every, ones=a.ones * factor.low & every)


def _floor_divide(a: Range, b: Range | None, bits: int) -> Range:
    if b is None:
        return anything(bits)
    corners = (a.low // b.low, a.low // b.high, a.high // b.low, a.high // b.high)
    step = a.step // b.low if not b.step and not a.step % b.low else 1
    return wrapped(min(corners), max(corners), step, bits)


def _divisor(b: Range) -> Range | None:
    return b.within(1, b.high)


def _negated(a: Range) -> Range:
    return Range(-a.high, -a.low, a.step, a.bits)


def _remainder(a: Range, b: Range | None, bits: int) -> Range:
    """Of numbers that are not negative."""
    if b is None:
        return anything(bits)
    if a.high < b.low:
        return wrapped(a.low, a.high, a.step, bits)
    if b.step:
        return wrapped(0, min(a.high, b.high - 1), 1, bits)
    if a.low // b.low == a.high // b.low:
        return wrapped(a.low % b.low, a.high % b.low, a.step, bits)
    step = gcd(a.step, b.low)
    return wrapped(a.low % step, a.low % step + b.low - step, step, bits)


def _toward_zero(divide: Callable[[Range, Range | None, int], Range], a: Range, b: Range) -> Range:
    """A signed division or remainder, from the one for numbers that are not negative."""
    if b.low < 0:
        return anything(a.bits)
    wide, parts = a.bits + 1, []
    if above := a.within(0, a.high):
        parts.append(divide(above, _divisor(b), wide))
    if below := a.within(a.low, -1):
        parts.append(_negated(divide(_negated(below), _divisor(b), wide)))
    return wrapped(*parts[0].join(parts[-1])[:3], a.bits)


def _and(a: Range, b: Range, flags: tuple[str, ...]) -> Range:
    if not a.step:
        a, b = b, a
    (a_zeros, a_ones), (b_zeros, b_ones) = a.known_bits, b.known_bits
    if not b.step and a_zeros | b_ones == (1 << a.bits) - 1:
        return a  # the mask keeps every bit that may be set
    found = _from_bits(a_zeros | b_zeros, a_ones & b_ones, a.bits)
    limit = min([r.high for r in (a, b) if r.low >= 0], default=found.high)
    return found.within(found.low, limit) or found


def _or(a: Range, b: Range, flags: tuple[str, ...]) -> Range:
    (a_zeros, a_ones), (b_zeros, b_ones) = a.known_bits, b.known_bits
    if "disjoint" in flags or a_zeros | b_zeros == (1 << a.bits) - 1:
        return _add(a, b, ())._replace(zeros=a_zeros & b_zeros, ones=a_ones | b_ones)
    return _from_bits(a_zeros & b_zeros, a_ones | b_ones, a.bits)


def _xor(a: Range, b: Range, flags: tuple[str, ...]) -> Range:
    if b.constant == -1:
        return _sub(b, a, ())
    (a_zeros, a_ones), (b_zeros, b_ones) = a.known_bits, b.known_bits
    zeros, ones = a_zeros & b_zeros | a_ones & b_ones, a_zeros & b_ones | a_ones & b_zeros
    return _from_bits(zeros, ones, a.bits)


def _extreme(pick: Callable[[int, int], int], a: Range, b: Range, bits: int) -> Range:
    return wrapped(pick(a.low, b.low), pick(a.high, b.high), a.join(b).step, bits)


_BINARY: dict[str, Callable[[Range, Range, tuple[str, ...]], Range]] = {
    "add": _add,
    "sub": _sub,
    "mul": _mul,
    "shl": _shl,
    "and": _and,
    "or": _or,
    "xor": _xor,
    "lshr": lambda a, b, _: _floor_divide(_unsigned(a), _factor(b), a.bits),
    "ashr": lambda a, b, _: _floor_divide(a, _factor(b), a.bits),
    "udiv": lambda a, b, _: _floor_divide(_unsigned(a), _divisor(_unsigned(b)), a.bits),
    "urem": lambda a, b, _: _remainder(_unsigned(a), _divisor(_unsigned(b)), a.bits),
    "sdiv": lambda a, b, _: _toward_zero(_floor_divide, a, b),
    "srem": lambda a, b, _: _toward_zero(_remainder, a, b),
    "smin": lambda a, b, _: _extreme(min, a, b, a.bits),
    "smax": lambda a, b, _: _extreme(max, a, b, a.bits),
    "umin": lambda a, b, _: _extreme(min, _unsigned(a), _unsigned(b), a.bits),
    "umax": lambda a, b, _: _extreme(max, _unsigned(a), _unsigned(b), a.bits),
}


@lru_cache(maxsize=_CACHE_SIZE)
def binary(opcode: str, a: Range, b: Range, flags: tuple[str, ...] = ()) -> Range:
    """One of LLVM's integer operations, or `smin`, `smax`, `umin` or `umax`."""
    return _BINARY[opcode](a, b, flags)


@lru_cache(maxsize=_CACHE_SIZE)
def resized(a: Range, bits: int, signed: bool = False) -> Range:
    """A `trunc`, a `zext` or, if `signed`, a `sext`."""
    found = wrapped(*(a if signed or bits <= a.bits else _unsigned(a))[:3], bits)
    every = (1 << bits) - 1
    return found._replace(zeros=a.zeros & every, ones=a.ones & every) if found.step else found


@lru_cache(maxsize=_CACHE_SIZE)
def satisfying(a: Range, predicate: str, b: Range) -> Range | None:
    """The values of `a` for which an `icmp` with some value of `b` holds, or a few more."""
    if predicate == "eq":
        return a.within(b.low, b.high)
    if predicate == "ne":
        if b.step:
            return a
        return a.within(a.low + (a.low == b.low), a.high - (a.high == b.low))
    size = 1 << a.bits
    other = _unsigned(b) if predicate[0] == "u" else b
    strict = predicate[2] == "t"
    low, high = (-size, other.high - strict) if predicate[1] == "l" else (other.low + strict, size)
    if predicate[0] == "s":
        return a.within(low, high)
    above, below = a.within(max(low, 0), high), a.within(low - size, min(high - size, -1))
    return above.join(below) if above and below else above or below
