"""Compiles barriers and fences."""

from __future__ import annotations

from genxpy.native.code.bits import Code
from genxpy.native.code.statements import fence, leave, load, store, when, word
from genxpy.native.log import log
from genxpy.native.operations.given import Given
from genxpy.native.state import BARRIERS, HISTORY, Gate, Group, Request, Run, Thread, ask
from genxpy.runtime.events import Event

_PRODUCER, _CONSUMER = 1, 2


def gate_of(group: Code, index: Code) -> Gate[Code]:
    return Gate(Group(group).barriers + index * Gate.BYTES)


def _between_cores(given: Given) -> None:
    if given.message.fence and set(given.message.fence.spaces) - {"local"}:
        fence()


def order(given: Given) -> None:
    given.start_result()
    with given.enabled():
        _between_cores(given)
        if given.forms.planes > 1:
            with given.logging():
                log(given.thread, Event.FENCE, given.site)


def meet(given: Given) -> None:
    """Gives 1 if the thread has to wait."""
    barrier, thread = given.message.barrier, Thread(given.thread)
    assert barrier is not None
    given.start_result()
    with given.enabled():
        given.log_operands()
        _between_cores(given)
        index = given.number(barrier.id) % (BARRIERS - 1) + 1 if barrier.id else word(0)
        gate, signalled = gate_of(thread.group, index), thread.signalled + index * 8
        if barrier.signals:
            _signal(given, gate, index, signalled)
        if not barrier.waits:
            leave()
        with when((round := load(signalled)).equals(0), rarely=True):
            ask(given.thread, Request.NOT_SIGNALLED, given.site)
            leave(1)
        store(signalled, 0)
        thread.waiting, thread.awaited, thread.site = index + 1, round, given.site
        with when(gate.round.below(round)):
            leave(1)
        go_on(thread, given.forms.planes > 1)


def _signal(given: Given, gate: Gate[Code], index: Code, signalled: Code) -> None:
    barrier, thread = given.message.barrier, Thread(given.thread)
    assert barrier is not None
    role, *counts = map(given.number, (barrier.role, barrier.producers, barrier.consumers))
    if not barrier.id:
        counts = [Run(thread.run).threads] * 2
        store(thread.history + thread.passed % HISTORY * 8, given.site)
        thread.passed += 1

    def is_open() -> Code:
        return gate.producers.below(1, signed=True) & gate.consumers.below(1, signed=True)

    with when(is_open()):
        gate.producers, gate.consumers = counts
    gate.producers -= word(role.differs(_CONSUMER))
    gate.consumers -= word(role.differs(_PRODUCER))
    with when(role.differs(_PRODUCER)):
        store(signalled, gate.round + 1)
    if given.forms.planes > 1:
        with given.logging():
            log(
                given.thread, Event.SIGNAL, given.site, address=index - 1, data=gate.round,
                lane=role, size=counts[0], rows=counts[1],
            )  # fmt: skip
    gate.round += word(is_open())


def go_on(thread: Thread[Code], is_checked: bool) -> None:
    """The barrier at which it waited has opened."""
    if is_checked:
        with when(Run(thread.run).logs):
            round = thread.awaited - 1
            log(thread.address, Event.WAIT, thread.site, address=thread.waiting - 2, data=round)
    thread.waiting = 0
