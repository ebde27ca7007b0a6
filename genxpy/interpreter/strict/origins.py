"""Follows marked lanes, such as a NaN, from the instruction that made them to where they go.

The lanes of each origin are a mask. To see where an operation takes them, it is run once more with
just that mask as its operands' undef bits. So no operation needs a second meaning.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from genxpy.analysis.matrices import dpas
from genxpy.interpreter.stepping.program import Step, is_float_arithmetic
from genxpy.ir import BFLOAT, FLOAT, HALF, I1, FloatType, Instruction, Value
from genxpy.runtime.array_bits import ArrayBits
from genxpy.runtime.events import Mark
from genxpy.runtime.values import Vector
from genxpy.semantics.lanes import Lanes, either

_PACKED = {"half": HALF, "bf16": BFLOAT, "tf32": FLOAT}


class Origin(NamedTuple):
    mark: Mark
    op: Instruction


Masks = dict[Origin, ArrayBits]
Replay = Callable[[Mapping[Value, Any]], ArrayBits | None]
"""Runs the step on other operands, and gives the undefined bits of its result."""


class Marked(Lanes[ArrayBits]):
    __slots__ = ("masks",)
    masks: Masks


def marked(lanes: Vector, masks: Mapping[Origin, ArrayBits | None]) -> Vector:
    kept = {origin: mask for origin, mask in masks.items() if mask and not mask.is_zero()}
    if not kept:
        return Lanes(lanes.value, lanes.undef, lanes.poison) if type(lanes) is Marked else lanes
    result = Marked(lanes.value, lanes.undef, lanes.poison)
    result.masks = kept
    return result


def masks_of(datum: object) -> Masks:
    return datum.masks if type(datum) is Marked else {}


def unwritten_among(data: Iterable[object]) -> Origin | None:
    origins = (origin for datum in data for origin in masks_of(datum))
    return next((origin for origin in origins if origin.mark is Mark.UNWRITTEN), None)


class Restated(dict[Value, Any]):
    """The values of a frame, with `undef(value, lanes)` in place of all that is undefined."""

    def __init__(
        self, frame: Mapping[Value, Any], undef: Callable[[Value, Vector], ArrayBits | None]
    ) -> None:
        self._frame, self._undef = frame, undef

    def __missing__(self, value: Value) -> Any:
        datum = self._frame[value]
        return Lanes(datum.value, self._undef(value, datum)) if isinstance(datum, Lanes) else datum


def undefined_bits(lanes: Vector) -> ArrayBits | None:
    return either(lanes.undef, lanes.poison and lanes.poison.resize(lanes.value.width, True))


def non_finite(bits: ArrayBits, type: FloatType, mark: Mark = Mark.INFINITY) -> ArrayBits:
    """All bits of the lanes that are NaNs or, for `INFINITY`, infinities too."""
    sign = 1 << type.bits - 1
    lowest = sign - (1 << type.fraction_bits) + (mark is Mark.NAN)
    chosen = (bits.array & sign - 1) >= lowest
    return ArrayBits(1, chosen.view("u1")).resize(bits.width, True)


def _exactly(bits: ArrayBits, type: FloatType, mark: Mark) -> ArrayBits:
    nans = non_finite(bits, type, Mark.NAN)
    return nans if mark is Mark.NAN else non_finite(bits, type) & ~nans


def has_non_finite(bits: ArrayBits, type: FloatType) -> bool:
    sign = 1 << type.bits - 1
    return bool((bits.array & sign - 1).max() >= sign - (1 << type.fraction_bits))


def surviving(op: Instruction, origin: Origin, mask: ArrayBits, result: Vector) -> ArrayBits | None:
    """Of the bits that a marked operand affects, those that are still wrong in the same way."""
    if origin.mark is Mark.UNWRITTEN:
        return (undefined := undefined_bits(result)) and mask & undefined
    element = op.type.scalar
    if isinstance(element, FloatType) and is_float_arithmetic(op):
        return mask & _exactly(result.value, element, origin.mark)
    is_conversion = op.opcode != "bitcast" and not isinstance(element, FloatType)
    takes_floats = any(isinstance(value.type.scalar, FloatType) for value in op.operands)
    if element is I1 or (is_conversion and takes_floats and not op.has_trait("hides-bfloat")):
        return None
    return mask


def newly_made(step: Step, frame: Mapping[Value, Any], result: Vector, replay: Replay) -> Masks:
    """NaNs from operands that are none, and infinities from finite ones."""
    op, made = step.op, {}
    element, matrices = op.type.scalar, dpas(op)
    assert isinstance(element, FloatType)
    packed = {}
    if matrices and (format := _PACKED.get(matrices.a_precision.name)):
        packed = {matrices.a: format, matrices.b: format}
    for mark in (Mark.INFINITY, Mark.NAN):
        lanes = _exactly(result.value, element, mark)

        def already(value: Value, given: Vector, mark: Mark = mark) -> ArrayBits | None:
            type, bits = packed.get(value, value.type.scalar), given.value
            if not isinstance(type, FloatType):
                return None
            return non_finite(bits.regroup(type.bits), type, mark).regroup(bits.width)

        if not lanes.is_zero():
            excused = either(replay(Restated(frame, already)), undefined_bits(result))
            if excused:
                lanes &= ~excused.differs(0).resize(lanes.width, True)
            if not lanes.is_zero():
                made[Origin(mark, op)] = lanes
    return made
