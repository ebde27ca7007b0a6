"""Runs barriers. Threads take turns, so they can ignore fences and hints."""

from __future__ import annotations

from collections.abc import Iterator

from genxpy.interpreter.models.given import Given
from genxpy.interpreter.models.model import GENX, Model, gives, nothing
from genxpy.interpreter.state.group import Phase
from genxpy.interpreter.state.thread import Thread
from genxpy.ir import Call
from genxpy.runtime.errors import UndefinedBehavior
from genxpy.runtime.values import Vector, scalar, width_of

_PRODUCER, _CONSUMER = 1, 2


def meet(given: Given) -> Phase | None:
    """Signal the barrier. If the thread also waits, give what it waits for."""
    thread, barrier = given.thread, given.message.barrier
    assert barrier is not None
    id = given.number(barrier.id, "the barrier") if barrier.id else None
    if barrier.signals:
        role, producers, consumers = (
            given.number(field, "an operand")
            for field in (barrier.role, barrier.producers, barrier.consumers)
        )
        counts = (producers, consumers) if barrier.id else None
        thread.arrive(id, counts, role != _CONSUMER, role != _PRODUCER)
    if barrier.waits and id not in thread.signalled:
        reason = "the thread waits at a barrier that it has not signalled"
        raise UndefinedBehavior(reason, rule="divergent-barrier")
    return thread.signalled.pop(id) if barrier.waits else None


def _all_enabled(thread: Thread, op: Call) -> Vector:
    return scalar(width_of(op.type, thread.layout), -1)


def models() -> Iterator[Model]:
    yield Model(GENX + "unmask.begin", "nothing", _all_enabled, gives(0), is_external=True)
    hints = "cache.flush dummy.mov yield set.pause unmask.end slm.init output output.1"
    for name in (*[GENX + hint for hint in hints.split()], "asm fence_sw"):
        yield Model(name, "nothing", nothing, is_external=True)
