"""Models of barriers, fences, traps and `printf`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

from genxpy.execution.interpreter import access
from genxpy.execution.interpreter.access import Request
from genxpy.execution.interpreter.errors import NoModel, Trap, UndefinedBehavior, require
from genxpy.execution.interpreter.group import Phase
from genxpy.execution.interpreter.models.model import GENX, Model, acts, gives, nothing
from genxpy.execution.interpreter.models.pointers import locate
from genxpy.execution.interpreter.values import Vector, defined, number, scalar, to_python, width_of
from genxpy.ir import VOID, Call, FloatType, PointerType, Type
from genxpy.semantics.floats import compare

if TYPE_CHECKING:
    from genxpy.execution.interpreter.thread import Thread

_WORK_GROUP = 2  # SPIR-V's scope; those above it lie within one thread
_PRODUCER, _CONSUMER = 1, 2
_CONVERSION = re.compile(r"%([-+ #0]*\d{0,3}(?:\.\d{0,3})?)(?:v\d+)?(?:hh|hl|h|ll|l|z)?([a-zA-Z%])")


def _barrier(thread: Thread, op: Call) -> Phase:
    phase = thread.group.arrive(thread)
    other, where = next(iter(phase.arrived.items()))
    if where is not op and where is not None:
        note = f"{other.label} waits at another, on line {where.line}"
        reason = "not all threads reach this barrier"
        raise UndefinedBehavior(reason, notes=[note], rule="divergent-barrier")
    return thread.signalled.pop(None)


def _wait(thread: Thread, barrier: int | None) -> Phase:
    if barrier not in thread.signalled:
        reason = "the thread waits at a barrier that it has not signalled"
        raise UndefinedBehavior(reason, rule="divergent-barrier")
    return thread.signalled.pop(barrier)


def _control_barrier(thread: Thread, op: Call, scope: Vector, *_: Vector) -> Phase | None:
    require(number(scope) >= _WORK_GROUP)
    return _barrier(thread, op) if number(scope) == _WORK_GROUP else None


def _signal(thread: Thread, *_: object) -> None:
    thread.group.arrive(thread)


def _split_barrier(thread: Thread, op: Call, signals: Vector) -> Phase | None:
    if not number(signals):
        return _wait(thread, None)
    thread.group.arrive(thread)
    return None


def _named_barrier(
    thread: Thread, _: Call, signals: Vector, id: Vector, count: Vector
) -> Phase | None:
    if not number(signals):
        return _wait(thread, number(id, "the barrier"))
    thread.group.arrive(thread, number(id, "the barrier"), (number(count),) * 2)
    return None


def _named_arrive(thread: Thread, _: Call, *operands: Vector) -> None:
    id, role, producers, consumers = map(number, operands)
    thread.group.arrive(thread, id, (producers, consumers), role != _CONSUMER, role != _PRODUCER)


def _trap(*_: object) -> None:
    raise Trap("a trap is reached")


def _check(must_equal: bool, thread: Thread, op: Call, *operands: Vector) -> Vector | None:
    """One of the checks that `lower-checks` turns into a trap. One operand is compared with 0."""
    require(op.type in (VOID, op.operands[0].type) and op.operands[0].type is op.arguments[-1].type)
    for operand in operands:
        defined(operand, "the checked value")
    a, type = operands[0].value, op.operands[0].type.scalar
    b = operands[1].value if operands[1:] else a.like(0)
    equal = compare("oeq", type, a, b) if isinstance(type, FloatType) else a.equals(b)
    failed = (equal ^ must_equal).known() or []
    if any(failed):
        raise Trap("the check fails", failed.index(1))
    return None if op.type is VOID else operands[0]


def _string(thread: Thread, type: Type, pointer: Vector) -> str:
    space, address = locate(type, pointer)
    text = bytearray()
    while byte := number(access.read(thread, Request(space, [address + len(text)], 1)), "the text"):
        text.append(byte)
    return text.decode(errors="replace")


def _printf(thread: Thread, op: Call, *operands: Vector) -> Vector:
    require(operands and isinstance(op.operands[0].type, PointerType))
    rest = zip(op.arguments[1:], operands[1:], strict=True)

    def convert(match: re.Match[str]) -> str:
        flags, letter = match.groups()
        if letter == "%":
            return "%"
        argument, lanes = next(rest, (None, None))
        if argument is None or lanes is None or letter not in "diouxXfFeEgGcsp":
            raise NoModel(f"`{match[0]}` in the format has no model, or no argument")
        if letter == "s":
            return f"%{flags}s" % _string(thread, argument.type, lanes)
        values: Any = to_python(lanes, argument.type)
        mask = (1 << (8 if letter == "c" else lanes.value.width)) - 1
        spec = "%#x" if letter == "p" else f"%{flags}{letter}"
        try:
            return ",".join(
                "undef" if x is None else spec % (x & mask if letter in "ouxXc" else x)
                for x in (values if isinstance(values, list) else [values])
            )
        except (TypeError, ValueError, OverflowError):
            raise UndefinedBehavior(f"`{match[0]}` cannot print a {argument.type}") from None

    thread.machine.print(
        _CONVERSION.sub(convert, _string(thread, op.operands[0].type, operands[0]))
    )
    return scalar(width_of(op.type, thread.layout), 0)


def _all_enabled(thread: Thread, op: Call) -> Vector:
    return scalar(width_of(op.type, thread.layout), -1)


def models() -> Iterator[Model]:
    whole, split = "waits for every thread of the work-group", "signal, or wait for the signals"
    rows: list[tuple[str, str, Any, str]] = [
        (GENX + "barrier", whole, _barrier, acts(0)),
        ("__spirv_ControlBarrier", whole, _control_barrier, acts(3)),
        (GENX + "sbarrier", split, _split_barrier, acts(1)),
        (GENX + "nbarrier", split, _named_barrier, acts(3)),
        (GENX + "nbarrier.arrive", split, _named_arrive, acts(4)),
        ("__spirv_ControlBarrierArriveINTEL", split, _signal, acts(3)),
        ("__spirv_ControlBarrierWaitINTEL", split, lambda thread, *_: _wait(thread, None), acts(3)),
        ("__spirv_ocl_printf", "prints to standard output", _printf, "v:v+"),
        (GENX + "unmask.begin", "nothing", _all_enabled, gives(0)),
        ("llvm.trap", "stops the run with an error", _trap, acts(0)),
    ]
    hints = ("fence", "lsc.fence", "cache.flush", "dummy.mov", "yield", "set.pause", "unmask.end")
    others = ("fence", "__spirv_MemoryBarrier", "asm fence_sw", "llvm.debugtrap")
    for name in (*[GENX + hint for hint in (*hints, "slm.init", "output", "output.1")], *others):
        rows.append((name, "nothing", nothing, "*"))
    for row in rows:
        yield Model(*row, is_external=row[0] not in ("fence", "llvm.trap", "llvm.debugtrap"))
    checks = {
        "check.eq": (True, 2),
        "check.ne": (False, 2),
        "check.nz": (False, 1),
        "fail.if": (True, 1),
    }
    for name, (must_equal, arity) in checks.items():
        run = partial(_check, must_equal)
        yield Model(
            f"genxpy.{name}", "a trap if the check fails in a lane", run, "?:" + "v" * arity
        )
