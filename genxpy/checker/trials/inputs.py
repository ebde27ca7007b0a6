"""Generates the arguments and the memory of each trial. All of it depends on the trial's number."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from random import Random
from typing import Any

from genxpy.interpreter import ArrayBits
from genxpy.ir import (
    FLOAT,
    HALF,
    I16,
    I32,
    I64,
    Argument,
    Compare,
    Constant,
    ConstantInt,
    DataLayout,
    FloatType,
    Function,
    PointerType,
    Switch,
    Type,
    constant,
)
from genxpy.runtime.values import build
from genxpy.semantics.floats import infinity
from genxpy.semantics.lanes import Datum, Lanes

# Small numbers keep offsets inside their vectors and loops short, so they come up most often.
_ARGUMENT_STYLES = (
    "small", "mixed", "aligned", "edge", "small", "random", "zero", "named", "mixed",
)  # fmt: skip
_MEMORY_STYLES = (
    "random", "float", "small", "mixed", "edge", "random", "half", "mixed", "named", "zero",
)  # fmt: skip
_APART = ("noalias", "byval", "sret")
_MOST_NAMED = 256


def named_numbers(functions: Sequence[Function]) -> list[int]:
    """The constants that the code compares with, and their neighbours."""
    found: dict[int, None] = {}
    for function in functions:
        for op in function.instructions:
            for operand in op.operands if isinstance(op, (Compare, Switch)) else ():
                for lane in (operand.lanes or ())[:4] if isinstance(operand, Constant) else ():
                    if isinstance(lane, ConstantInt):
                        found.update(dict.fromkeys([lane.value, lane.value - 1, lane.value + 1]))
    numbers = list(found) or [0]
    return numbers if len(numbers) <= _MOST_NAMED else Random(0).sample(numbers, _MOST_NAMED)


class Inputs:
    def __init__(
        self, trial: int, named: list[int], layout: DataLayout, *, addresses: bool
    ) -> None:
        """With `addresses`, each `i64` argument is the address of a buffer."""
        self.trial, self._named, self._layout, self._addresses = trial, named, layout, addresses
        self._style = _ARGUMENT_STYLES[trial % len(_ARGUMENT_STYLES)]
        self._memory_style = _MEMORY_STYLES[trial % len(_MEMORY_STYLES)]
        self._pages: dict[tuple[object, ...], bytes] = {}
        self.has_null = False

    def arguments(self, function: Function) -> list[Datum]:
        rng = Random(self.trial)
        apart = self.trial % 8 != 7 or any(
            word in argument.attributes for argument in function.arguments for word in _APART
        )
        return [
            build(argument.type, self._layout, partial(self._argument, rng, argument, apart))
            for argument in function.arguments
        ]

    def _argument(self, rng: Random, argument: Argument, apart: bool, type: Type, bits: int) -> Any:
        is_pointer = isinstance(type.scalar, PointerType)
        if not is_pointer and not (type.scalar is I64 and self._addresses):
            return self._lanes(rng, self._style, type, bits)
        base = (argument.index * apart + 1) << (32 if bits > 32 else 20)
        if is_pointer and not argument.attributes and self._style == "zero" and rng.random() < 0.5:
            base, self.has_null = 0, True
        return Lanes(
            ArrayBits.of(bits, [(base + 256 * i) % (1 << bits) for i in range(type.lanes)])
        )

    def value(self, type: Type, key: object, *, small: bool) -> Datum:
        """The result of a call that has no model."""
        rng = Random(ascii((self.trial, key)))
        style = "small" if small else self._memory_style if type.lanes > 1 else self._style
        style = "mixed" if style == "zero" and type.lanes > 1 else style
        return build(type, self._layout, partial(self._lanes, rng, style))

    def memory(self, space: str, address: int, size: int, *, ids: bool) -> bytes:
        key = (self.trial, space, address, size)
        if key not in self._pages:
            rng, style = Random(ascii(key)), "small" if ids else self._memory_style
            unit = I64 if ids else I16 if style == "half" else I32
            data = rng.randbytes(size)
            if style != "random":
                count = min(-(-size * 8 // unit.bits), 1024)
                words = [self._number(rng, style, unit, unit.bits) for _ in range(count)]
                data = b"".join(word.to_bytes(unit.bits // 8, "little") for word in words)
            self._pages[key] = (data * -(-size // max(len(data), 1)))[:size]
        return self._pages[key]

    def _lanes(self, rng: Random, style: str, type: Type, bits: int) -> Any:
        numbers = [self._number(rng, style, type.scalar, bits) for _ in range(type.lanes)]
        return Lanes(ArrayBits.of(bits, numbers))

    def _number(self, rng: Random, style: str, type: Type, bits: int) -> int:
        if style == "mixed":
            style = rng.choice(("small", "small", "random", "random", "edge", "named", "float"))
        if style in ("random", "zero"):
            return rng.getrandbits(bits) if style == "random" else 0
        if isinstance(type, FloatType) or style in ("float", "half"):
            shape = type if isinstance(type, FloatType) else {16: HALF, 32: FLOAT}.get(bits)
            return _float(rng, style, shape) if shape else rng.getrandbits(bits)
        top = 1 << bits - 1
        if style == "edge":
            number = rng.choice(
                (0, 1, -1, 2, -2, top, top - 1, top + 1, 1 << rng.randrange(bits), 255)
            )
        elif style == "named":
            number = rng.choice(self._named)
        else:
            number = rng.randrange(9) * (rng.choice((4, 8, 16)) if style == "aligned" else 1)
        return number % (2 * top)


def _float(rng: Random, style: str, type: FloatType) -> int:
    if style == "edge":
        top, normal = infinity(type), 1 << type.fraction_bits
        size = rng.choice((0, 1, normal, top - 1, top, top | normal >> 1, (top >> 1) & top))
        return size | rng.getrandbits(1) << type.bits - 1
    number = rng.uniform(-4, 4) if style in ("float", "aligned") else rng.randint(-32, 32) / 8
    return constant(type, number).bits  # type: ignore[attr-defined,no-any-return]
