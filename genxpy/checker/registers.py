"""Uses of a register that stand after a later store to it.

A `vload` of a volatile global names the register itself. The interpreter takes it for a copy, and a
trial has to correct that.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from genxpy.ir import (
    Call,
    Effect,
    Function,
    Instruction,
    PointerType,
    Store,
    analysis,
    effect,
    names_register,
)


def _may_store(op: Instruction) -> bool:
    if isinstance(op, Call) and op.intrinsic:
        return op.has_trait("register") and "data" in op.named_operands
    if isinstance(op, Store):
        return op.is_volatile
    return isinstance(op, Call) and effect(op) is Effect.WRITES


def stale_uses(function: Function) -> list[Instruction]:
    """Any store counts, and any use in another block."""
    if not function.module.has_registers_or_simd_flow:
        return []
    found = []
    for block in function.blocks:
        fresh: set[Instruction] = set()
        for op in block.instructions:
            named = [v for v in op.operands if isinstance(v, Instruction) and names_register(v)]
            if any(value not in fresh for value in named):
                found.append(op)
            if _may_store(op):
                fresh.clear()
            fresh.add(op)
    return found


@analysis("function")
def _register_values(function: Function) -> list[Instruction]:
    return [op for op in function.instructions if names_register(op)]


def follow_store(frames: Sequence[Any], read: Callable[[int, int], Any]) -> None:
    """Give each value that names a volatile global what `read(address, size)` now finds there."""
    for frame in frames:
        for op in [op for op in _register_values(frame.function) if op in frame]:
            load: Any = op
            while load.opcode == "bitcast":
                load = load.operands[0]
            pointer, bits = load.operands[0], getattr(frame[op], "value", None)
            if isinstance(pointer.type, PointerType) and bits and not bits.width % 8:
                data = read(frame[pointer].value.known()[0], bits.width * bits.count // 8)
                frame[op] = data.regroup(bits.width)
