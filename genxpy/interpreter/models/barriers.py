"""Models of barriers, and of the fences and hints that threads which take turns can ignore."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from genxpy.interpreter.models.model import GENX, Model, acts, gives, nothing
from genxpy.interpreter.state.group import Phase
from genxpy.interpreter.state.thread import Thread
from genxpy.ir import Call
from genxpy.runtime.errors import UndefinedBehavior, require
from genxpy.runtime.values import Vector, number, scalar, width_of

_WORK_GROUP = 2  # SPIR-V's scope; those above it lie within one thread
_PRODUCER, _CONSUMER = 1, 2


def _barrier(thread: Thread, _: Call) -> Phase:
    thread.arrive()
    return _wait(thread, None)


def _wait(thread: Thread, barrier: int | None) -> Phase:
    if barrier not in thread.signalled:
        reason = "the thread waits at a barrier that it has not signalled"
        raise UndefinedBehavior(reason, rule="divergent-barrier")
    return thread.signalled.pop(barrier)


def _control_barrier(thread: Thread, op: Call, scope: Vector, *_: Vector) -> Phase | None:
    require(number(scope) >= _WORK_GROUP)
    return _barrier(thread, op) if number(scope) == _WORK_GROUP else None


def _signal(thread: Thread, *_: object) -> None:
    thread.arrive()


def _split_barrier(thread: Thread, op: Call, signals: Vector) -> Phase | None:
    if not number(signals):
        return _wait(thread, None)
    thread.arrive()
    return None


def _named_barrier(
    thread: Thread, _: Call, signals: Vector, id: Vector, count: Vector
) -> Phase | None:
    if not number(signals):
        return _wait(thread, number(id, "the barrier"))
    thread.arrive(number(id, "the barrier"), (number(count),) * 2)
    return None


def _named_arrive(thread: Thread, _: Call, *operands: Vector) -> None:
    id, role, producers, consumers = map(number, operands)
    thread.arrive(id, (producers, consumers), role != _CONSUMER, role != _PRODUCER)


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
        (GENX + "unmask.begin", "nothing", _all_enabled, gives(0)),
    ]
    hints = ("fence", "lsc.fence", "cache.flush", "dummy.mov", "yield", "set.pause", "unmask.end")
    names = [GENX + hint for hint in (*hints, "slm.init", "output", "output.1")]
    for name in (*names, "__spirv_MemoryBarrier", "asm fence_sw"):
        rows.append((name, "nothing", nothing, "*"))
    for row in rows:
        yield Model(*row, is_external=True)
    yield Model("fence", "nothing", nothing)
