"""Shifts that the hardware treats otherwise than the table of meanings does.

To LLVM a shift by the width or more is poison. The hardware takes the low bits of the amount, and
IGC's emulation of 64-bit integers counts on that. A saturating shift has just 33 bits to work in.
"""

from __future__ import annotations

import numpy as np

from genxpy.interpreter.state.thread import Thread
from genxpy.interpreter.stepping.executor import Override
from genxpy.ir import Instruction, IntType, Module, analysis
from genxpy.runtime.array_bits import ArrayBits
from genxpy.runtime.values import Vector
from genxpy.semantics.lanes import marks
from genxpy.semantics.table import meaning

_SATURATING_BITS = 33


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


@analysis("module")
def saturating_shifts(module: Module) -> dict[Instruction, Override]:
    """Those whose record limits the bits of the shifted value."""
    return {
        op: _saturating_shift
        for function in module.functions
        if function.operation
        and any(limit.quantity == "shifted_bits" for limit in function.operation.restrictions)
        for op in function.users
        if isinstance(op, Instruction) and meaning(op) and op.type.scalar is not IntType(64)
    }


def _saturating_shift(thread: Thread, op: Instruction, operands: list[Vector]) -> Vector:
    found, record, (value, amount) = meaning(op), op.operation, operands
    assert found is not None and record is not None
    is_signed = record.name.split(".")[2][1] == "s"
    numbers = (value.value.signed() if is_signed else value.value.array).tolist()
    needed = [
        (number << (by & 31)).bit_length() if number >= 0 else (~(number << (by & 31))).bit_length()
        for number, by in zip(numbers, amount.value.known(), strict=True)
    ]
    result: Vector = found.apply(*operands)
    return result.tainted(ArrayBits(1, (np.array(needed) > _SATURATING_BITS).view("u1")), None)
