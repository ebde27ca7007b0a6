"""Shifts in IGC's emulation of 64-bit integers, which count on the hardware's meaning.

To LLVM a shift by the width or more is poison. The hardware takes the low bits of the amount.
"""

from __future__ import annotations

from genxpy.interpreter.state.thread import Thread
from genxpy.interpreter.stepping.executor import Override
from genxpy.ir import Instruction, IntType, Module, analysis
from genxpy.runtime.values import Vector
from genxpy.semantics.lanes import marks


@analysis("module")
def hardware_shifts(module: Module) -> dict[Instruction, Override]:
    """The 32-bit shifts of each function that holds emulated code, which IGC names `int_emu.*`."""
    return {
        op: _shift
        for function in module.definitions
        if any((op.name or "").startswith("int_emu.") for op in function.instructions)
        for op in function.instructions
        if op.opcode in ("shl", "lshr", "ashr") and op.type.scalar is IntType(32)
    }


def _shift(thread: Thread, op: Instruction, operands: list[Vector]) -> Vector:
    value, amount = operands
    moved = value.move_bits(lambda lanes: lanes.binary(op.opcode, amount.value & 31))
    return moved.tainted(*marks((amount,)))
