"""Finds uses of a register that stand after a later store to it.

A `vload` of a volatile global names the register itself. The interpreter takes it for a copy, so a
run cannot show that a use was moved past a store.
"""

from __future__ import annotations

from genxpy.ir import Call, Effect, Function, Instruction, Store, effect, names_register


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
