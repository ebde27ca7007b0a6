"""Models of what a thread can ask about itself: ids, sizes and the predefined registers."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any

from genxpy.genx import PREDEFINED_REGISTERS
from genxpy.interpreter.models.given import size_of
from genxpy.interpreter.models.model import GENX, Model, gives
from genxpy.interpreter.state.thread import Thread
from genxpy.ir import Call
from genxpy.runtime.errors import NoModel, require
from genxpy.runtime.grid import BUILTIN_OF, BUILTINS
from genxpy.runtime.values import Vector, as_bytes, fit, from_bytes, number, of_numbers
from genxpy.semantics.float_modes import ROUNDING_BITS
from genxpy.semantics.lanes import Lanes
from genxpy.semantics.moves import read as read_lanes

ASKED: dict[str, tuple[str, int | None]] = {
    **{f"__spirv_BuiltIn{name}": (name, None) for name in BUILTINS},
    **{name: (builtin, None) for name, builtin in BUILTIN_OF.items()},
    **{f"{GENX}group.id.{letter}": ("WorkgroupId", n) for n, letter in enumerate("xyz")},
    **{f"{GENX}local.id.{letter}": ("LocalInvocationId", n) for n, letter in enumerate("xyz")},
}
"""The built-in variable that a call gives, and its axis if the name has one."""


def _ask(name: str, axis: int | None, thread: Thread, op: Call, *index: Vector) -> Vector:
    require(len(index) <= 1)
    numbers = thread.position.builtin(name) or ()
    axis = number(index[0], "the dimension") if index else axis
    return fit(op.type, thread.layout, numbers if axis is None else numbers[axis : axis + 1])


def _first_value(thread: Thread, register: str) -> Vector:
    """A register's bytes before any write. What the launch doesn't fix is undefined."""
    x, y, z = thread.position.group
    dwords: dict[str, list[int | None]] = {
        "GROUP_ID_X": [x],
        "GROUP_ID_Y": [y],
        "GROUP_ID_Z": [z],
        "R0": [None, x, None, None, None, None, y, z],
        "HW_TID": [thread.position.rank],
        "TSC": [thread.steps, thread.steps >> 32],
    }
    return as_bytes(of_numbers(32, dwords.get(register, [None])))


def _first_bytes(data: Any, count: int) -> Any:
    return read_lanes(data, tuple(range(count)))


def _read_register(register: str, thread: Thread, op: Call, *_: Vector) -> Vector:
    data = thread.registers.get(register) or _first_value(thread, register)
    return from_bytes(_first_bytes(data, size_of(thread, op.type)), op.type, thread.layout)


def _register_name(index: Vector) -> str:
    require(number(index) < len(PREDEFINED_REGISTERS))
    return PREDEFINED_REGISTERS[number(index)]


def _read_numbered(thread: Thread, op: Call, index: Vector, _: Vector) -> Vector:
    return _read_register(_register_name(index), thread, op)


def _write_numbered(thread: Thread, op: Call, index: Vector, value: Vector) -> Vector:
    """IGC writes part of a register as a region of `undef`, so undef bytes change nothing."""
    register, new = _register_name(index), as_bytes(value)
    if register == "CR0" and (new.value & ~new.undef_bits()).array[0] & ROUNDING_BITS:
        raise NoModel("this sets a float mode, which has a model only as a function's attribute")
    old = thread.registers.get(register) or _first_value(thread, register)
    count = max(old.value.count, new.value.count)
    old, new = _first_bytes(old, count), _first_bytes(new, count)
    thread.registers[register] = Lanes(new.undef_bits().equals(255)).select(old, new)
    return _read_register(register, thread, op)


def models() -> Iterator[Model]:
    summary = "an id or a size of the launch"
    for name, question in ASKED.items():
        shape = gives(0) if name.startswith("llvm.") else "v:+"
        yield Model(name, summary, partial(_ask, *question), shape, is_external=True)
    summary = "a predefined register; undefined where neither the launch nor a write sets it"
    yield Model(GENX + "read.predef.reg", summary, _read_numbered, gives(2), is_external=True)
    yield Model(GENX + "write.predef.reg", summary, _write_numbered, gives(2), is_external=True)
    yield Model(GENX + "r0", summary, partial(_read_register, "R0"), gives(0), is_external=True)
    clocks = {GENX + "timestamp": 0, "llvm.readcyclecounter": 0, "__spirv_ReadClockKHR": 1}
    for name, arity in clocks.items():
        run = partial(_read_register, "TSC")
        yield Model(name, "a clock that counts the thread's steps", run, gives(arity), True)
