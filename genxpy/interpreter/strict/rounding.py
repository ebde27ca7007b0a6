"""Floats in functions that round towards zero, as IGC's routines for integer division do."""

from __future__ import annotations

import operator
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from math import isfinite
from typing import Any

from genxpy.interpreter.state.thread import Thread
from genxpy.interpreter.stepping.executor import Override
from genxpy.ir import FloatType, Function, Instruction, Module, analysis
from genxpy.runtime.array_bits import ArrayBits
from genxpy.runtime.errors import NoModel
from genxpy.runtime.values import Vector
from genxpy.semantics.entry import Exactness, Meaning
from genxpy.semantics.float_modes import ROUNDING_BITS, stated_mode
from genxpy.semantics.lanes import Lanes
from genxpy.semantics.table import meaning, operation_name

_TOWARDS_ZERO = 0x30
_EXACT: dict[str, Callable[..., Fraction]] = {
    "fadd": operator.add,
    "fsub": operator.sub,
    "fmul": operator.mul,
    **dict.fromkeys(["fdiv", "llvm.genx.ieee.div"], operator.truediv),
    **dict.fromkeys(["llvm.fma", "llvm.fmuladd", "__spirv_ocl_fma"], lambda a, b, c: a * b + c),
    **dict.fromkeys(["sitofp", "uitofp", "fptrunc"], operator.pos),
    "llvm.genx.fmin": min,
    "llvm.genx.fmax": max,
}


def rounding_mode(function: Function) -> int | None:
    mode = stated_mode(function)
    return mode and (ROUNDING_BITS if mode.control is None else mode.control & ROUNDING_BITS)


@analysis("module")
def mode_dependent(module: Module) -> dict[Instruction, Override]:
    """Each operation that rounds, if some function of the module has a mode of its own."""
    if not any(map(rounding_mode, module.definitions)):
        return {}
    meanings = ((op, meaning(op)) for f in module.definitions for op in f.instructions)
    return {op: partial(_round, m) for op, m in meanings if m and m.exactness is Exactness.ROUNDED}


def _round(found: Meaning, thread: Thread, op: Instruction, operands: list[Vector]) -> Any:
    """A function without a mode of its own runs in its caller's."""
    modes = (rounding_mode(frame.function) for frame in reversed(thread.frames))
    mode, name = next((mode for mode in modes if mode is not None), 0), operation_name(op)
    nearest = found.apply(*operands)
    if not mode:
        return nearest
    type = op.type.scalar
    if mode != _TOWARDS_ZERO or name not in _EXACT or not isinstance(type, FloatType):
        raise NoModel(f"`{name}` has no model in the float mode {mode:#x}")

    def numbers(element: object, bits: ArrayBits) -> Any:
        if isinstance(element, FloatType):
            return bits.doubles(element).tolist()
        return (bits.signed() if name == "sitofp" else bits.array).tolist()

    def is_too_large(result: float, *given: float) -> int:
        if not all(map(isfinite, given)) or (name.endswith("div") and not given[1]):
            return 0
        return int(abs(result) > abs(_EXACT[name](*map(Fraction, given))))

    columns = [numbers(v.type.scalar, x.value) for v, x in zip(op.operands, operands, strict=False)]
    steps = ArrayBits.of(type.bits, list(map(is_too_large, numbers(type, nearest.value), *columns)))
    return Lanes(nearest.value - steps, nearest.undef, nearest.poison)
