"""What a rewrite must respect: the values that name registers, and the instructions tied to them.

A `genx.vload` of a volatile global names the register itself, not a copy, so no use of it may move
past a store. The same holds for the values of `read.predef.reg` and `write.predef.reg`. Rather than
search for stores, every direct user of such a value is pinned, and no rewrite may add a user.

Until `simdcf.any` is lowered, masks are implicit. IGC finds what to mask by looking back from each
store for a region write, so there the spelling of a stored value is part of its meaning.
"""

from __future__ import annotations

from genxpy.ir.containers.caching import analysis
from genxpy.ir.containers.globals import GlobalVariable
from genxpy.ir.containers.module import Module
from genxpy.ir.instructions.calls import (
    Call,
    ReadWritePredefReg,
    RegionCall,
    WritePredefReg,
    WrRegion,
)
from genxpy.ir.instructions.computations import Cast, ExtractValue
from genxpy.ir.instructions.instruction import Instruction
from genxpy.ir.instructions.memory import Alloca, Load, Store, strip_casts
from genxpy.ir.values.types import VOID
from genxpy.ir.values.value import Value

# Bitcasts are followed this far, which keeps a query's time constant. Real chains have one or two.
_MOST_CASTS = 8


def _is_call(value: Value, trait: str) -> bool:
    return isinstance(value, Call) and value.has_trait(trait)


def _is_volatile_global(pointer: Value) -> bool:
    base = strip_casts(pointer, offsets=True)
    return isinstance(base, GlobalVariable) and base.is_volatile


def names_register(value: Value) -> bool:
    """Whether `value` is a volatile global or a predefined register, perhaps through bitcasts."""
    for _ in range(_MOST_CASTS):
        if type(value) is not Cast or value.opcode != "bitcast":
            break
        value = value.operands[0]
    if type(value) is Load:
        return value.is_volatile and _is_volatile_global(value.pointer)
    if isinstance(value, ReadWritePredefReg):
        return True
    if not isinstance(value, Call) or value.type is VOID or not value.has_trait("register"):
        return False
    return not isinstance(strip_casts(value.operands[0], offsets=True), Alloca)  # a vload


def _goes_to_register(op: Instruction, casts: int = _MOST_CASTS) -> bool:
    """Whether `op` is written to a volatile global or a predefined register."""
    if len(op._users) > 64:  # what is stored there is made for that store
        return False
    for user in op._users:
        kind = type(user)
        if kind is Store:
            found = user.is_volatile and _is_volatile_global(user.pointer)
        elif kind is Cast:
            found = user.opcode == "bitcast" and casts > 0 and _goes_to_register(user, casts - 1)
        else:
            found = kind is WritePredefReg or (_is_call(user, "register") and user.type is VOID)
        if found:
            return True
    return False


def is_simd_control_flow(value: Value) -> bool:
    """Whether `value` is a `simdcf.goto` or `simdcf.join`, or a part of one's result."""
    if type(value) is ExtractValue:
        value = value.operands[0]
    return _is_call(value, "simd-flow")


@analysis("module")
def has_implicit_masks(module: Module) -> bool:
    """Whether some code may run under a branch on `simdcf.any`."""
    return any(
        f.operation and "simd-branch" in f.operation.traits and f.use_count
        for f in module.functions
    )


def _decides_a_mask(op: Instruction, casts: int = _MOST_CASTS) -> bool:
    """Whether it writes a region, is what gets written or stored, or tests `simdcf.any`."""
    if type(op) is WrRegion or any(_is_call(value, "simd-branch") for value in op.operands):
        return True
    if isinstance(op, Call) and op.operation is None:  # a subroutine runs under its caller's mask
        return True
    for user in op._users:
        if type(user) is Cast and user.opcode == "bitcast":
            found = casts == 0 or _decides_a_mask(user, casts - 1)
        elif type(user) is WrRegion:
            found = user.new is op
        else:
            found = (type(user) is Store or _is_call(user, "register")) and user.operands[0] is op
        if found:
            return True
    return False


def is_pinned(op: Instruction) -> bool:
    if op.module.has_registers_or_simd_flow:
        if has_implicit_masks(op.module) and _decides_a_mask(op):
            return True
        if names_register(op) or is_simd_control_flow(op):
            return True
        if any(names_register(v) for v in op.operands if isinstance(v, Instruction)):
            return True
        if (isinstance(op, RegionCall) or op.opcode == "bitcast") and _goes_to_register(op):
            return True
        if type(op) is Store:
            return op.is_volatile and _is_volatile_global(op.pointer)
    return _is_call(op, "pinned")


def can_use(value: Value) -> bool:
    """Whether a rewrite may give `value` a new user, at any place that it dominates."""
    if not isinstance(value, Instruction) or not value.module.has_registers_or_simd_flow:
        return True
    if type(value) is WrRegion:  # the link between a vload and its vstore updates the register
        return not (names_register(value.old) or _goes_to_register(value))
    return not names_register(value)
