"""Compiles a message when it runs, if only then its descriptor or its block's size is known."""

from __future__ import annotations

from collections.abc import Mapping

from genxpy.analysis.memory.view import Field
from genxpy.ir import Call, Instruction
from genxpy.native.code.statements import (
    Routine,
    call_at,
    leave,
    load,
    parameters,
    repeat,
    routine,
    when,
)
from genxpy.native.operations.step import Step, Then
from genxpy.native.slots import Form, Forms, Slot
from genxpy.native.state import Request, Run, Thread, ask


def late_step(op: Instruction, forms: Forms) -> Step:
    assert isinstance(op, Call)
    return Step(
        _dispatch(len(op.arguments)), op.arguments, then=Then.POLL | Then.WAIT, names_barriers=True
    )


@routine
def _dispatch(arity: int) -> None:
    """It tries the site's last variant. Python may also run the instruction itself, and give 1."""
    thread, site, *values = parameters(3 + arity)
    run = Run(Thread(thread).run)
    with repeat():
        variant = load(run.variants + site * 8)
        with when(variant), when(answer := call_at(variant, thread, site, *values)):
            leave(answer - 1)
        with when(ask(thread, Request.SPECIALIZE, site) | run.stop):
            leave()


def guarded(op: Call, step: Step, forms: Forms, facts: Mapping[Field, int]) -> Routine:
    """A variant: if each field has its number, it gives 1 more than the step does. Else 0."""
    place = op.arguments.index
    guards = [
        (place(field.value), _form(field, forms), field.first, number)
        for field, number in facts.items()
    ]
    return _guarded(len(op.arguments), step.routine, tuple(map(place, step.operands)), *guards)


def _form(field: Field, forms: Forms) -> Form:
    return Form(field.bits, field.first + 1, 1) if field.bits else forms.one(field.value)


@routine
def _guarded(
    arity: int, inner: Routine | None, places: tuple[int, ...], *guards: tuple[int, Form, int, int]
) -> None:
    thread, site, result, *values = parameters(3 + arity)
    for place, form, lane, number in guards:
        with when(Slot(form, values[place]).bits(lane, 1).differs(number)):
            leave(0)
    leave(inner(thread, site, result, *[values[place] for place in places]) + 1 if inner else 1)
