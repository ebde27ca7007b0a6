"""Other results that LLVM and the hardware allow, where the interpreter gives just one."""

from __future__ import annotations

from collections.abc import Iterable
from random import Random
from typing import Any

import numpy as np

from genxpy.checker.trials.elements import is_move
from genxpy.ir import FloatType, Instruction, Module, analysis
from genxpy.runtime.array_bits import ArrayBits
from genxpy.runtime.values import Vector
from genxpy.semantics.entry import Exactness
from genxpy.semantics.floats import infinity, number
from genxpy.semantics.lanes import Lanes
from genxpy.semantics.table import meaning, operation_name

REGROUPING = frozenset({"fast", "reassoc", "contract", "arcp"})
"""The flags under which floats may be computed another way, with other roundings and overflows."""
_FUSED_OR_NOT = "llvm.fmuladd"


def may_be_unfused(ops: Iterable[Instruction]) -> bool:
    return any(operation_name(op) == _FUSED_OR_NOT for op in ops)


@analysis("module")
def _freedoms(module: Module) -> dict[Instruction, tuple[bool, bool] | None]:
    return {}


def _freedom(op: Instruction) -> tuple[bool, bool] | None:
    """Of float arithmetic: whether its last bits are open, and whether a zero's sign is."""
    keeps_bits = is_move(op) or op.has_trait("sign-bit") or op.has_trait("copy")
    is_unsigned = "nsz" in op.flags or "fast" in op.flags
    found = meaning(op) if isinstance(op.type.scalar, FloatType) else None
    if found is None or (keeps_bits and not is_unsigned):
        return None
    name = operation_name(op)
    is_near = found.exactness is Exactness.APPROXIMATE or name == _FUSED_OR_NOT or "afn" in op.flags
    is_near |= not REGROUPING.isdisjoint(op.flags) and found.exactness is Exactness.ROUNDED
    return is_near, is_unsigned or name in ("llvm.minnum", "llvm.maxnum")


class Variation:
    """One other way to run BEFORE. This one rounds the product of each `fmuladd`."""

    rounds = False
    """Whether it has met a result whose last bits, or whose zero's sign, are open."""
    varied = False

    def __call__(self, op: Instruction, frame: Any, result: Any) -> Any:
        if operation_name(op) != _FUSED_OR_NOT or not isinstance(op.type.scalar, FloatType):
            return result
        a, b, c = (frame[value].value for value in op.operands[:3])
        value = a.floating("fmul", op.type.scalar, b).floating("fadd", op.type.scalar, c)
        return Lanes(value, result.undef, result.poison)


class Jitter(Variation):
    """Moves each open result a little. What then moves at the end is open too, by about as much.

    Turns 0 and 1 move each lane in opposite directions, and so do turns 2 and 3.
    """

    def __init__(self, turn: int) -> None:
        self._turn, self._rng = turn, Random(turn // 2)

    def __call__(self, op: Instruction, frame: Any, result: Vector) -> Any:
        known = _freedoms(op.module)
        if op not in known:
            known[op] = _freedom(op)
        if (freedom := known[op]) is None:
            return result
        type: Any = op.type.scalar
        bits, sign, top = result.value.array, 1 << type.bits - 1, infinity(type)
        size = (bits & sign - 1).astype(np.int64)
        moved, (is_near, is_unsigned) = size, freedom
        if is_near:
            most = 256 if type.bits > 16 else 4
            noise = np.frombuffer(self._rng.randbytes(len(size)), np.uint8).astype(np.int64)
            step = (most // 2 + (noise >> 1) * most // 254) * ((noise ^ self._turn) % 2 * 2 - 1)
            moved = np.where((size > 0) & (size < top), (size + step).clip(0, top - 1), size)
        value = moved.astype(bits.dtype) | bits & sign
        if is_unsigned:
            value = np.where(size == 0, value ^ sign, value)
        if not REGROUPING.isdisjoint(op.flags):  # another order of operations may not overflow
            one: Any = number(result.value, type, 1.0)
            value = np.where(size == top, one.array, value)
        self.rounds |= not np.array_equal(value, bits)
        # Arithmetic may give any NaN.
        other = (top | 1 + self._turn | (self._turn & 1) << type.fraction_bits - 1) | sign
        value = np.where(size > top, bits.dtype.type(other - sign * (self._turn >> 1)), value)
        self.varied |= not np.array_equal(value, bits)
        return Lanes(ArrayBits(type.bits, value), result.undef, result.poison)
