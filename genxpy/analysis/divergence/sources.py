"""What differs between threads by itself, whatever its operands: ids, clocks, private memory."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from genxpy.analysis.divergence.private_memory import PrivateMemory
from genxpy.analysis.lanes.masks import ALL, rescaled
from genxpy.analysis.memory.messages import memory_message
from genxpy.genx import Operation
from genxpy.genx.catalogue import BUILT_IN, plain_name
from genxpy.ir import (
    VOID,
    Argument,
    Call,
    CallSite,
    Effect,
    Function,
    GlobalVariable,
    Instruction,
    Load,
    Module,
    PointerType,
    ReadPredefReg,
    Store,
    Value,
    analysis,
    effect,
    strip_casts,
)


class Source(NamedTuple):
    text: str
    """What the value is, to follow its name in a sentence."""
    is_known: bool = True
    """Whether it is known to differ, not just unknown to be the same."""
    lanes: int = ALL


UNIFORM = Source("", lanes=0)
"""The same in every thread, whatever its operands."""

_LOCAL_ID = Source("is the thread's local id")
_GLOBAL_ID = Source("is the thread's global id")
_THREAD_ID = Source("is the thread's own id")
_GROUP_ID = Source("is the group's id")
_CLOCK = Source("is the time")
_ATOMIC = Source("is the result of an atomic operation")
_SHARED = Source("is read from the group's shared local memory", is_known=False)
_PRIVATE = Source("is read from memory that each thread has of its own", is_known=False)
_ADDRESS = Source("is an address in the thread's own memory", is_known=False)
_RACY = Source("is read from memory that another thread may be writing", is_known=False)
_STATE = Source("is part of the thread's own state", is_known=False)
_UNKNOWN = Source("comes from a call that may give anything", is_known=False)

_BY_TRAIT = {
    "uniform": UNIFORM,
    "local-id": _LOCAL_ID,
    "global-id": _GLOBAL_ID,
    "group-id": _GROUP_ID,
    "thread-id": _THREAD_ID,
    "clock": _CLOCK,
    "atomic": _ATOMIC,
    "thread-state": _STATE,
    "private-memory": _PRIVATE,
    "private-address": _ADDRESS,
    "raw-send": Source("is the reply to a raw message", is_known=False),
}
_REGISTERS = {
    **dict.fromkeys(("X", "Y", "HW_TID", "SR0"), _THREAD_ID),
    **dict.fromkeys(("GROUP_ID_X", "GROUP_ID_Y", "GROUP_ID_Z"), _GROUP_ID),
    **dict.fromkeys(("NULL", "IMPL_ARG_BUF_PTR"), UNIFORM),
    "TSC": _CLOCK,
}
_R0_GROUP_IDS = 1 << 1 | 1 << 6 | 1 << 7  # the dwords of the thread's header that hold them
_IMPLICIT_LOCAL_ID = 3  # in the high bits of an argument's kind in !genx.kernels
_GENERIC = 4
_PASSING = ("select", "phi", "ret", "ptrtoint", "insertvalue", "insertelement", "freeze")
_OTHER_TARGETS = ("llvm.genx.", "llvm.vc.", "llvm.amdgcn.", "llvm.nvvm.", "llvm.spv.")


def defined_callee(op: CallSite) -> Function | None:
    callee = strip_casts(op.callee)
    return callee if isinstance(callee, Function) and not callee.is_declaration else None


def argument_source(argument: Argument, kind: int | None) -> Source | None:
    named = "llvm.genx.local.id" in (argument.name or "")
    return _LOCAL_ID if named or (kind or 0) >> 3 == _IMPLICIT_LOCAL_ID else None


def instruction_source(op: Instruction, memory: PrivateMemory, grid: bool) -> Source | None:
    """`None` if it differs only when its operands do. With `grid`, groups differ too."""
    if op.type is VOID:
        return None
    if isinstance(op, CallSite):
        found = _call(op, grid)
    elif isinstance(op, Load):
        found = _load(op, memory)
    else:
        return _stated(op.operation)
    if not grid:
        return None if found is _GROUP_ID else found
    message = None if found else memory_message(op)
    return _SHARED if message and message.is_local else found


def _call(op: CallSite, grid: bool) -> Source | None:
    if intrinsic := op.intrinsic:
        register = op.register_name if isinstance(op, ReadPredefReg) else None
        if intrinsic.short_name == "r0" or register == "R0":
            return _STATE if grid else _thread_header(op)
        if isinstance(op, ReadPredefReg):
            return _REGISTERS.get(register or "", _STATE)
        return _stated(op.operation)
    if defined_callee(op):
        return None
    if found := _stated(op.operation):
        return found
    name = plain_name(op.callee_name)
    # An unknown function that claims to be pure may still give an id, as `get_local_id` does.
    standard = name.startswith(("llvm.", "__spirv_")) and not name.startswith(_OTHER_TARGETS)
    across = "group" in name.lower() or name.startswith(BUILT_IN)
    pure = isinstance(op, Call) and op.arguments and effect(op) is Effect.NONE
    return None if standard and pure and not across else _UNKNOWN


@lru_cache(4096)
def _stated(record: Operation | None) -> Source | None:
    traits = record.traits if record else ()
    return next((source for trait, source in _BY_TRAIT.items() if trait in traits), None)


def _built_in(variable: GlobalVariable) -> Source | None:
    name = (variable.name or "").removeprefix("__imparg_")
    return _stated(variable.module.catalogue.operation(name))


def _thread_header(op: Instruction) -> Source:
    bits = getattr(op.type.scalar, "bits", 0)
    dwords = op.type.lanes * bits // 32
    lanes = rescaled(~_R0_GROUP_IDS, dwords, op.type.lanes) if dwords else ALL
    return _STATE._replace(lanes=lanes)


def _load(op: Load, memory: PrivateMemory) -> Source | None:
    root = memory.root(op.pointer)
    if isinstance(root, GlobalVariable):
        name = root.name or ""
        if name.startswith(BUILT_IN):
            return _built_in(root) or _STATE
        if name.startswith("__imparg_"):  # where IGC keeps implicit arguments between its passes
            return _built_in(root)
        if root.is_constant:
            return None
    if isinstance(root, Argument) and root.function.is_kernel:
        # What the host passes is shared, but each thread has its own copy of a `byval` struct.
        if "byval" in root.attributes and not memory.is_read_only(root):
            return _PRIVATE
    elif _space(root) == 0 or (
        not isinstance(root, GlobalVariable) and _space(root) in _exposed(op.function.module)
    ):
        return _PRIVATE
    return None if op.is_simple else _RACY


def _space(pointer: Value) -> int | None:
    type = pointer.type.scalar
    return type.address_space if isinstance(type, PointerType) else None


@analysis("module")
def _exposed(module: Module) -> frozenset[int | None]:
    """The address spaces in which a pointer of unknown origin may be to a thread's own global.

    Such an address is the same in every thread, though what it holds is not.
    """
    own = set(filter(_is_own, module.variables))
    spaces: set[int | None] = set()
    for function in module.definitions if own else ():
        root = PrivateMemory(function).root
        for op in function.instructions:
            for value in _passed_on(op):
                if _space(value) is not None and root(value) in own:
                    spaces |= {_space(value), _GENERIC}
    return frozenset(spaces)


def _is_own(variable: GlobalVariable) -> bool:
    if (variable.name or "").startswith(BUILT_IN):
        return _built_in(variable) is not UNIFORM
    return variable.address_space == 0 and not variable.is_constant


def _passed_on(op: Instruction) -> Sequence[Value]:
    if isinstance(op, Store):
        return [op.value]
    is_call = isinstance(op, CallSite) and not op.intrinsic
    return op.operands if is_call or op.opcode in _PASSING else ()
