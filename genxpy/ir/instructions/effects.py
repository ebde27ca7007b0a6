"""What an instruction does besides giving its result. Unknown means anything."""

from __future__ import annotations

import re
from enum import IntEnum

from genxpy.ir.containers.function import Function
from genxpy.ir.instructions.calls import Call, CallSite, RegionCall
from genxpy.ir.instructions.computations import FuncletPad, LandingPad, VAArg
from genxpy.ir.instructions.instruction import Instruction
from genxpy.ir.instructions.memory import Fence, Load, MemoryAccess
from genxpy.ir.values.types import PointerType

_PURE_LLVM = frozenset({
    "abs", "smin", "smax", "umin", "umax", "scmp", "ucmp", "ctpop", "ctlz", "cttz", "bswap",
    "bitreverse", "fshl", "fshr", "sadd", "uadd", "ssub", "usub", "smul", "umul", "sshl", "ushl",
    "fabs", "sqrt", "fma", "fmuladd", "minnum", "maxnum", "minimum", "maximum", "copysign", "floor",
    "ceil", "trunc", "rint", "nearbyint", "round", "roundeven", "sin", "cos", "pow", "powi", "exp",
    "exp2", "log", "log2", "log10", "canonicalize", "fptosi", "fptoui", "vector", "expect",
})  # fmt: skip
_OPENCL = re.compile(r"_Z(\d{1,3})__spirv_ocl_")
_OPENCL_ON_MEMORY = re.compile(r"printf|prefetch|vload|vstore")


class Effect(IntEnum):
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
    if isinstance(op, Load) and op.is_simple:
        return Effect.READS
    if op.is_terminator or isinstance(op, (MemoryAccess, Fence, VAArg, LandingPad, FuncletPad)):
        return Effect.WRITES
    return Effect.READS if op.opcode == "alloca" else Effect.NONE


def is_debug_intrinsic(op: Instruction) -> bool:
    """Whether it is an `llvm.dbg.*` call, which keeps nothing alive and changes no result."""
    return type(op) is Call and op.callee_name.startswith("llvm.dbg.")


def _call_effect(op: Call) -> Effect:
    callee, name = op.callee, op.callee_name
    if op.detail.bundles or op.detail.tail == "musttail":
        return Effect.WRITES
    if intrinsic := op.intrinsic:
        # A goto claims no memory effect, but it switches lanes off.
        if intrinsic.flags - {"translated"} or intrinsic.short_name == "simdcf.goto":
            return Effect.WRITES
        return {"none": Effect.NONE, "read": Effect.READS}.get(intrinsic.memory, Effect.WRITES)
    if name.startswith("llvm."):
        if name.split(".")[1] in _PURE_LLVM:
            return Effect.NONE
        if name.startswith(("llvm.genx.", "llvm.vc.", "llvm.dbg.", "llvm.assume")):
            return Effect.WRITES
    if not isinstance(callee, Function):
        return Effect.WRITES
    if callee.is_declaration and _is_opencl_math(op):
        return Effect.NONE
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


def _is_opencl_math(op: Call) -> bool:
    """Front ends mark these only `convergent nounwind`, but those that take no pointer are pure."""
    name = op.callee_name
    if not _OPENCL.match(name) or _OPENCL_ON_MEMORY.search(name):
        return False
    return not any(isinstance(argument.type.scalar, PointerType) for argument in op.arguments)
