"""Quantities that an operand's value decides, and what is known of them without a run."""

from __future__ import annotations

from collections.abc import Callable
from math import gcd
from typing import NamedTuple

from genxpy.analysis.integers.intervals import Range
from genxpy.analysis.integers.ranges import ranges
from genxpy.analysis.memory.view import Field
from genxpy.ir import ConstantInt, Instruction

Read = Callable[[Field], int | range | None]
"""Gives a field as an unsigned number, or as the numbers that it may be."""


class Reading(NamedTuple):
    """The number in `field`, and `plus`."""

    field: Field
    plus: int = 0
    signed: bool = False
    """Whether it is a 32-bit number with a sign."""

    def value(self, read: Read) -> int | range | None:
        value, _, bits = self.field
        found = value.unsigned if type(value) is ConstantInt and not bits else read(self.field)
        if isinstance(found, int):
            return found - (found >> 31 << 32) * self.signed + self.plus
        if found is None:
            return None
        if self.signed and found[-1] >> 31:
            step = gcd(found.step, 1 << 31)
            found = range(found.start % step - (1 << 31), 1 << 31, step)
        return range(found.start + self.plus, found.stop + self.plus, found.step)


def unsigned(known: Range) -> int | range:
    size = 1 << known.bits
    if not known.step:
        return known.low % size
    if known.low < 0 <= known.high:
        step = gcd(known.step, size)
        return range(known.low % step, size, step)
    return range(known.low % size, known.high % size + 1, known.step)


def known_at(op: Instruction) -> Read:
    """What the ranges say of each field whenever `op` runs."""

    def read(field: Field) -> int | range | None:
        value, first, bits = field
        lanes = ranges(op.function).lanes(value, op.block)
        if not lanes or (first + 1) * (bits or lanes[0].bits) > len(lanes) * lanes[0].bits:
            return None
        width = lanes[0].bits
        if bits in (0, width):
            return unsigned(lanes[first])
        lane, shift = divmod(first * bits, width)
        parts = [part.constant for part in lanes[lane : lane + -(-bits // width)]]
        if None in parts:
            return None
        whole = sum([(part or 0) % (1 << width) << i * width for i, part in enumerate(parts)])
        return whole >> shift & (1 << bits) - 1

    return read
