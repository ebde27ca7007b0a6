"""What an instruction does besides giving its result. Unknown means anything."""

from __future__ import annotations

from enum import IntEnum
from functools import lru_cache

from genxpy.genx import Operation
from genxpy.ir.containers.function import Function
from genxpy.ir.instructions.calls import Call, CallSite, RegionCall
from genxpy.ir.instructions.instruction import Instruction
from genxpy.ir.instructions.memory import Load

_LASTING = frozenset({"side-effects", "may-not-return", "convergent", "simd-flow", "atomic"})


class Effect(IntEnum):
    """What an instruction may do to memory."""

    NONE = 0
    """Its result depends on its operands alone. It may still be undefined, as a division is."""
    READS = 1
    """It reads memory or other state, and can go if its result is unused."""
    WRITES = 2
    """It writes, waits, branches or may not return."""


def effect(op: Instruction) -> Effect:
    """An `alloca` counts as reading: it can go when unused, but two are never the same."""
    if isinstance(op, CallSite):
        if isinstance(op, RegionCall):
            return Effect.NONE
        return _call_effect(op) if isinstance(op, Call) else Effect.WRITES
    if isinstance(op, Load) and not op.is_simple:
        return Effect.WRITES
    return _stated(op.operation)


@lru_cache(4096)
def _stated(record: Operation | None) -> Effect:
    if record is None or record.traits & _LASTING:
        return Effect.WRITES
    return {"none": Effect.NONE, "read": Effect.READS}.get(record.memory, Effect.WRITES)


def is_debug_intrinsic(op: Instruction) -> bool:
    """Whether it is an `llvm.dbg.*` call, which keeps nothing alive and changes no result."""
    return type(op) is Call and op.has_trait("debug")


def _call_effect(op: Call) -> Effect:
    callee, record = op.callee, op.operation
    if op.detail.bundles or op.detail.tail == "musttail" or not isinstance(callee, Function):
        return Effect.WRITES
    if record and (record.memory != "declared" or record.traits & _LASTING):
        return _stated(record)
    if op.callee_name.startswith(("llvm.genx.", "llvm.vc.")):  # their attributes leave much out
        return Effect.WRITES
    # A body that only reads may still loop for ever; a declaration marked so is a built-in.
    returns = op.attribute("willreturn") is not None or callee.is_declaration
    if op.attribute("nounwind") is None or op.attribute("noreturn") is not None or not returns:
        return Effect.WRITES
    memory = op.attribute("memory")
    if op.attribute("readnone") is not None or memory == "none":
        # A convergent call depends on which other threads reach it.
        return Effect.NONE if op.attribute("convergent") is None else Effect.READS
    if op.attribute("readonly") is not None or (memory and "write" not in memory):
        return Effect.READS
    return Effect.WRITES
