"""Other results that LLVM and the hardware allow, where the interpreter gives just one."""

from __future__ import annotations

from collections.abc import Iterable
from random import Random
from typing import Any

import numpy as np

from genxpy.checker.trials.elements import is_move
from genxpy.ir import Effect, FloatType, Instruction, Module, analysis, effect
from genxpy.runtime.array_bits import ArrayBits
from genxpy.runtime.values import Vector
from genxpy.semantics.entry import Exactness
from genxpy.semantics.floats import infinity, number
from genxpy.semantics.lanes import Lanes
from genxpy.semantics.table import meaning, operation_name

REGROUPING = frozenset({"fast", "reassoc", "contract", "arcp"})
"""The flags under which floats may be computed another way, with other roundings and overflows."""
_FUSED_OR_NOT = "llvm.fmuladd"
_BIT_FOR_BIT = ("and", "or", "xor", "icmp", "trunc", "zext", "freeze")
_ADDENDS = {
    "fadd": (0, 1), "fsub": (0, 1), "llvm.vector.reduce.fadd": (0, 1),
    **dict.fromkeys([_FUSED_OR_NOT, "llvm.fma", "__spirv_ocl_fma", "__spirv_ocl_mad"], (2,)),
}  # fmt: skip


def may_regroup(op: Instruction) -> bool:
    return not REGROUPING.isdisjoint(op.flags) or operation_name(op) == _FUSED_OR_NOT


def may_blur(op: Instruction, result: Any) -> bool:
    """Whether more bits of a result may be marked undef than can vary."""
    if not getattr(result, "undef", None) or is_move(op) or op.opcode in _BIT_FOR_BIT:
        return False
    return effect(op) is Effect.NONE


def may_be_unfused(ops: Iterable[Instruction]) -> bool:
    return any(operation_name(op) == _FUSED_OR_NOT for op in ops)


@analysis("module")
def _freedoms(module: Module) -> dict[Instruction, tuple[bool, bool] | None]:
    return {}


def _freedom(op: Instruction) -> tuple[bool, bool] | None:
    """Of float arithmetic: whether its last bits are open, and whether a zero's sign is."""
    keeps_bits = is_move(op) or op.has_trait("sign-bit") or op.has_trait("copy")
    is_unsigned = "nsz" in op.flags or "fast" in op.flags
    if not isinstance(op.type.scalar, FloatType) or (keeps_bits and not is_unsigned):
        return None
    if (found := meaning(op)) is None:
        return (False, True) if op.opcode == "phi" else None
    name = operation_name(op)
    is_near = found.exactness is Exactness.APPROXIMATE or "afn" in op.flags
    is_near |= (may_regroup(op) or "fpmath" in op.metadata) and found.exactness is Exactness.ROUNDED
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


class Settling(Variation):
    """Gives a value to the undef bits that enter arithmetic, after which too many may be marked."""

    def __init__(self, seed: int) -> None:
        self._rng = Random(seed)

    def _settled(self, lanes: Any) -> Any:
        bits = lanes.value
        noise = bits.of(bits.width, [self._rng.getrandbits(bits.width) for _ in range(bits.count)])
        return Lanes(bits ^ noise & lanes.undef_bits(), None, lanes.poison)

    def __call__(self, op: Instruction, frame: Any, result: Vector) -> Any:
        found = meaning(op) if may_blur(op, result) else None
        if found is None or not found.is_lanewise:
            return result
        again = found.apply(*[self._settled(frame[value]) for value in found.operands])
        value = result.undef_lanes().select(again.value, result.value)  # type: ignore[union-attr]
        return Lanes(value, None, result.poison).tainted(None, again.poison)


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
        if is_near and (places := _ADDENDS.get(operation_name(op))):
            # Where addends cancel, another rounding errs in their last place, not in the sum's.
            addends = [frame[op.operands[at]].value.doubles(type) for at in places]
            largest = abs(np.concatenate(addends)).reshape(-1, len(size)).max(axis=0)
            total, unit = result.value.doubles(type), 2.0**-type.fraction_bits
            with np.errstate(all="ignore"):
                far = ArrayBits.of_doubles(type, total + largest * unit * step)
                value = np.where(largest > 2 * abs(total), far.array, value)
        if is_unsigned:
            value = np.where(size == 0, value & sign - 1 | self._turn % 2 * sign, value)
        if not REGROUPING.isdisjoint(op.flags):  # another order of operations may not overflow
            one: Any = number(result.value, type, 1.0)
            value = np.where(size == top, one.array, value)
        self.rounds |= not np.array_equal(value, bits) or (is_unsigned and not size.all())
        # Arithmetic may give any NaN.
        other = (top | 1 + self._turn | (self._turn & 1) << type.fraction_bits - 1) | sign
        value = np.where(size > top, bits.dtype.type(other - sign * (self._turn >> 1)), value)
        self.varied |= self.rounds or not np.array_equal(value, bits)
        return Lanes(ArrayBits(type.bits, value), result.undef, result.poison)
