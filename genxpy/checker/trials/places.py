"""Puts a trial's addresses and inputs into words."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from genxpy.checker.trials.comparing import (
    value_text,
)
from genxpy.checker.trials.runs import Run
from genxpy.runtime.memory import GLOBAL


def buffers(run: Run) -> Iterator[tuple[Any, int]]:
    """The arguments that seem to be addresses."""
    for argument, value in zip(run.function.arguments, run.arguments, strict=True):
        if not isinstance(value, tuple) and value.value.width >= 32 and value.value.array[0] >> 20:
            yield argument, int(value.value.array[0])


def place_of(run: Run, space: str, address: int) -> str:
    """An address, from the nearest argument or variable below it."""
    address %= 1 << 64
    bases = [(start, variable.label) for variable, start in run.variables.items()]
    bases += [(start, argument.label) for argument, start in buffers(run)]
    near = [(address - start, name) for start, name in bases if 0 <= address - start < 1 << 20]
    if near:
        offset, name = min(near)
        return f"{name} + {offset}" if offset else name
    return f"{address:#x}" if space == GLOBAL else f"byte {address} of {space} memory"


def describe_input(run: Run) -> tuple[str, ...]:
    """The arguments, the thread, and then the start of the first pages that the run read."""
    rows = [
        f"{argument.label} = {value_text(value, argument.type)}"
        for argument, value in zip(run.function.arguments, run.arguments, strict=True)
    ]
    if run.inputs.is_real:
        rows.append(f"{run.position} of the launch")
    asked = [
        call
        for signature in run.pure
        if signature in run.ids
        for call in run.pure[signature].values()
    ]
    for call in asked[:9]:
        operands = ", ".join(map(value_text, call.arguments, [v.type for v in call.op.operands]))
        name = call.op.operation.name if call.op.operation else call.name
        rows.append(f"{name}({operands}) = {value_text(call.result, call.op.type)}")
    for (space, address), data in run.read_pages.items():
        words = " ".join(data[at : at + 4][::-1].hex() for at in range(0, min(len(data), 32), 4))
        rows.append(f"dwords at {place_of(run, space, address)}: {words} ...")
    return tuple(rows)
