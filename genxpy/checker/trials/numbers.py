"""Draws numbers in several styles, for arguments and for pages of memory."""

from __future__ import annotations

from collections.abc import Sequence
from math import isfinite
from random import Random

import numpy as np

from genxpy.ir import (
    Compare,
    Constant,
    ConstantFloat,
    ConstantInt,
    FloatType,
    Function,
    Switch,
    Type,
    constant,
)
from genxpy.runtime.array_bits import ArrayBits
from genxpy.semantics.floats import infinity

_MOST_NAMED = 256
_MIXED = ("small", "small", "random", "random", "edge", "named", "named")
_SPANS = {
    "unit": (-1.0, 1.0), "positive": (0.05, 1.0), "wide": (-4.0, 4.0), "tiny": (-0.1, 0.1),
    "vast": (-100.0, 100.0),
}  # fmt: skip
WILD = ("random", "edge", "mixed")
"""The styles whose floats may be huge, denormal, infinite or NaN."""


class Numbers:
    """The style `named` draws the constants that the code compares with, and their neighbours."""

    def __init__(self, functions: Sequence[Function]) -> None:
        integers: dict[int, None] = {}
        floats: dict[float, None] = {}
        for op in [op for function in functions for op in function.instructions]:
            chooses = isinstance(op, (Compare, Switch)) or op.has_trait("commutative")
            for operand in op.operands if chooses or op.opcode == "select" else ():
                for lane in (operand.lanes or ())[:4] if isinstance(operand, Constant) else ():
                    if isinstance(lane, ConstantInt) and isinstance(op, (Compare, Switch)):
                        integers[lane.value] = None
                    elif isinstance(lane, ConstantFloat) and lane.type.bits <= 64:
                        bits = ArrayBits.of(lane.type.bits, [lane.bits])
                        floats[float(bits.doubles(lane.type)[0])] = None
        self._integers = list(integers)[-_MOST_NAMED:] or [0]
        self._floats = [x for x in floats if isfinite(x)][-_MOST_NAMED:] or [1.0]

    def are_tame(self, bits: int) -> bool:
        """Whether the named floats and their neighbours have products of ordinary size."""
        limit = 16 if bits == 16 else 1e7
        return all(1 / limit < abs(x) < limit for x in self._floats)

    def draw(self, rng: Random, style: str, type: Type, bits: int) -> int:
        style = rng.choice(_MIXED) if style == "mixed" else style
        if style in ("random", "zero"):
            return rng.getrandbits(bits) if style == "random" else 0
        if isinstance(type, FloatType):
            return self._float(rng, style, type) % (1 << bits)
        top = 1 << bits - 1
        if style == "edge":
            power = 1 << rng.randrange(bits)
            number = rng.choice((0, 1, -1, 2, -2, top, top - 1, top + 1, power, 255, bits - 1))
        elif style == "named":
            number = rng.choice(self._integers) + rng.choice((0, 0, -1, 1))
        elif style == "large":
            number = rng.choice((128, 256, 512))
        elif style == "few":
            number = 1 << rng.randrange(4)
        elif style in ("sizes", "odd sizes"):
            number = 1 << rng.randrange(11)
            number += rng.randrange(number) if style == "odd sizes" else 0
        else:
            number = rng.randrange(9) * (rng.choice((4, 8, 16)) if style == "aligned" else 1)
        return number % (2 * top)

    def _float(self, rng: Random, style: str, type: FloatType) -> int:
        if style == "edge":
            top, normal = infinity(type), 1 << type.fraction_bits
            size = rng.choice((0, 1, normal, top - 1, top, top | normal >> 1, (top >> 1) & top))
            return size | rng.getrandbits(1) << type.bits - 1
        if style == "named":
            number, step = rng.choice(self._floats), rng.choice((0, 0, -1, 1))
        elif style == "small":
            number, step = rng.randint(-32, 32) / 8, 0
        else:
            number, step = rng.uniform(*_SPANS.get(style, _SPANS["wide"])), 0
        return int(constant(type, number).bits + step)  # type: ignore[attr-defined]

    def page(self, rng: Random, style: str, type: Type, bits: int, size: int) -> bytes:
        if style == "random":
            return rng.randbytes(size)
        if style == "packed":  # as 8- or 16-bit floats, these are finite and small
            return (np.frombuffer(rng.randbytes(size), np.uint8) & 0xBF).tobytes()
        count = size * 8 // bits
        if style in _SPANS and isinstance(type, FloatType):
            low, high = _SPANS[style]
            shares = np.frombuffer(rng.randbytes(4 * count), "<u4") / 2**32
            return ArrayBits.of_doubles(type, low + shares * (high - low)).array.tobytes()
        some = [self.draw(rng, style, type, bits) for _ in range(min(count, 24))]
        return ArrayBits.of(bits, rng.choices(some, k=count)).array.tobytes()
