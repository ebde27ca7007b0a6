"""Finds the first thing that one run of AFTER does and the same run of BEFORE does not allow."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import zip_longest
from typing import Any, NamedTuple

import numpy as np

from genxpy.checker.trials.comparing import first_wrong, lane_text, value_text, wrong_lanes
from genxpy.checker.trials.runs import Event, Run, Span, Stretch
from genxpy.interpreter import Trap, UndefinedBehavior
from genxpy.ir import (
    I8,
    FloatType,
    Instruction,
    Store,
    Type,
    VectorType,
    strip_casts,
)
from genxpy.runtime.values import Vector, members


class Side(NamedTuple):
    op: Instruction | None
    does: str


class Difference(NamedTuple):
    summary: str
    before: Side
    after: Side
    lane: int | None = None


def first_difference(before: Run, after: Run, arguments: list[Any], ulps: int) -> Difference | None:
    """BEFORE must have returned or trapped."""
    for index, (mine, theirs) in enumerate(zip(before.stretches, after.stretches, strict=False)):
        is_last = index == len(before.events)
        if index == len(after.events) and isinstance(after.stop, UndefinedBehavior):
            fine = Side(before.last, "has none")
            return Difference(
                "AFTER has undefined behaviour",
                fine,
                Side(after.last, after.stop.reason),
                after.stop.lane,
            )
        old, new = _event(before, index), _event(after, index)
        if found := _of_events(before, after, old, new, ulps):
            return found
        if found := _of_memory(before, after, (mine, theirs), arguments, ulps, is_last):
            return found
    if isinstance(before.stop, Trap) != isinstance(after.stop, Trap):
        ends = [Side(run.last, "traps" if run.stop else "returns") for run in (before, after)]
        return Difference("only one side traps", ends[0], ends[1])
    if before.stop or before.result is None:
        return None
    ops, type = (before.last, after.last), before.function.return_type
    return _of_values("the result", "returns", ops, (before.result, after.result), type, ulps)


def _event(run: Run, index: int) -> Event | None:
    return run.events[index] if index < len(run.events) else None


def _of_events(
    before: Run, after: Run, old: Event | None, new: Event | None, ulps: int
) -> Difference | None:
    if old is None or new is None or old.signature != new.signature:
        if old is None and new is None:
            return None
        sides = [
            Side(event.op, f"goes on with {event.name}") if event else Side(run.last, "ends")
            for run, event in ((before, old), (after, new))
        ]
        return Difference("the side effects differ", sides[0], sides[1])
    values = getattr(old.op, "arguments", ())
    for index, (value, x, y) in enumerate(zip_longest(values, old.arguments, new.arguments)):
        what, type = f"operand {index} of {old.name}", (value or old.op.operands[-1]).type
        if x is not None and y is not None:
            found = _of_values(what, "passes", (old.op, new.op), (x, y), type, ulps)
            if found:
                return found
    return None


def _parts(
    x: Any, y: Any, type: Type, op: Instruction
) -> Iterator[tuple[str, Vector, Vector, Type]]:
    inner = members(type, op.module.layout)
    if inner is None:
        yield "", x, y, type
    for index, (member, _) in enumerate(inner or ()):
        for path, *rest in _parts(x[index], y[index], member, op):
            yield (f"{path}member {index} of ", *rest)  # type: ignore[misc]


def _of_values(
    what: str, verb: str, ops: tuple[Any, Any], values: tuple[Any, Any], type: Type, ulps: int
) -> Difference | None:
    for path, x, y, part in _parts(*values, type, ops[0]):
        lane = first_wrong(x, y, part.scalar, ulps)
        if lane is not None:
            old, new = [lane_text(v, part.scalar, lane) for v in (x, y)]
            where = f"lane {lane} of " * isinstance(part, VectorType)
            sides = [
                Side(op, f"{verb} {value_text(v, part, lane)}")
                for op, v in zip(ops, (x, y), strict=True)
            ]
            return Difference(
                f"{where}{path}{what} is {new}, and was {old}", sides[0], sides[1], lane
            )
    return None


# Memory


def _of_memory(
    before: Run,
    after: Run,
    stretches: tuple[Stretch, Stretch],
    arguments: list[Any],
    ulps: int,
    is_last: bool,
) -> Difference | None:
    mine, theirs = stretches
    for span, old in mine.memory.items():
        new = theirs.memory[span]
        if old.is_defined and new.is_defined and np.array_equal(old.value.array, new.value.array):
            continue
        space, start, _ = span
        for offset in np.flatnonzero(wrong_lanes(old, new, None)).tolist():
            if _is_private(before, after, start + offset, is_last) or _is_copy(
                before, arguments, start + offset
            ):
                break
            writers = [_writer(stretch, space, start + offset) for stretch in stretches]
            found = [writer for writer in writers if writer]
            floats = [w for w in found if isinstance(_element(w[0], w[1][2]), FloatType)]
            op, stored = (floats or found)[0]
            element = _element(op, stored[2])
            size = op.module.layout.size(element)
            x, y = [stretch.memory[stored].regroup(8 * size) for stretch in stretches]
            lane = (start + offset - stored[1]) // size
            if not wrong_lanes(x, y, element, ulps)[lane]:
                continue
            # A scatter stores each of its lanes on its own.
            earlier = _stores_just_before(
                mine if (op, stored) == writers[0] else theirs, op, stored
            )
            number, type = lane + earlier * x.value.count, VectorType(element, x.value.count)
            place = _place(before, arguments, space, stored[1])
            sides = [
                Side(
                    w[0] if w else run.last,
                    f"{'stores' if w else 'leaves'} {value_text(v, type, lane)}",
                )
                for w, run, v in zip(writers, (before, after), (x, y), strict=True)
            ]
            texts = [lane_text(v, element, lane) for v in (x, y)]
            summary = f"lane {number} of the store at {place} is {texts[1]}, and was {texts[0]}"
            return Difference(summary, sides[0], sides[1], number)
    return None


def _writer(stretch: Stretch, space: str, address: int) -> tuple[Instruction, Span] | None:
    stores = reversed(stretch.stores)
    return next(((op, s) for op, s in stores if s[0] == space and 0 <= address - s[1] < s[2]), None)


def _stores_just_before(stretch: Stretch, op: Instruction, span: Span) -> int:
    lanes = max(value.type.lanes for value in op.operands)
    if isinstance(op, Store) or span[2] >= op.module.layout.store_size(_data(op)):
        return 0
    return [s for other, s in stretch.stores if other is op].index(span) % lanes


def _data(op: Instruction) -> Type:
    """The type of what `op` stores. In a message, that is the last vector of numbers."""
    if isinstance(op, Store):
        return op.value.type
    values = getattr(op, "arguments", op.operands)
    vectors = [
        v.type for v in values if isinstance(v.type, VectorType) and v.type.scalar.text != "i1"
    ]
    return vectors[-1] if vectors else values[-1].type


def _element(op: Instruction, size: int) -> Type:
    element, layout = _data(op).scalar, op.module.layout
    if members(element, layout) is not None or layout.bits(element) != 8 * layout.size(element):
        return I8
    return I8 if size % layout.size(element) else element


def _is_private(before: Run, after: Run, address: int, is_last: bool) -> bool:
    """Only the module's own code sees an internal variable: later, or never if nothing reads it."""
    layout = before.function.module.layout
    for variable, start in before.variables.items():
        if variable.is_internal and start <= address < start + (1 << 14):
            if address >= start + layout.size(variable.value_type):
                continue
            only_stored = all(
                isinstance(use.user, Store)
                and use.index == 1
                and strip_casts(use.value, offsets=True) is variable
                for use in variable.uses
            )
            kept = any(other.label == variable.label for other in after.variables)
            return (
                not is_last
                or not kept
                or (
                    only_stored
                    and not variable.is_volatile
                    and not _is_stored(after, variable.label)
                )
            )
    return False


def _is_copy(run: Run, arguments: list[Any], address: int) -> bool:
    """Whether it lies in a `byval` argument, which the caller never sees again."""
    for argument, value in zip(run.function.arguments, arguments, strict=True):
        type = argument.attributes.type_of("byval") or getattr(argument.type, "pointee", None)
        if "byval" in argument.attributes and type:
            offset = address - int(value.value.array[0])
            if 0 <= offset < run.function.module.layout.size(type):
                return True
    return False


def _is_stored(run: Run, label: str) -> bool:
    return any(variable.label == label and variable.use_count for variable in run.variables)


def _place(run: Run, arguments: list[Any], space: str, address: int) -> str:
    """An address, from the nearest argument or variable below it."""
    bases = [(start, variable.label) for variable, start in run.variables.items()]
    for argument, value in zip(run.function.arguments, arguments, strict=True):
        if not isinstance(value, tuple) and value.value.width >= 32 and value.value.array[0] >> 20:
            bases.append((int(value.value.array[0]), argument.label))
    near = [(address - start, name) for start, name in bases if 0 <= address - start < 1 << 20]
    if near:
        offset, name = min(near)
        return f"{name} + {offset}" if offset else name
    return f"{address:#x}" if space == "global" else f"byte {address} of {space} memory"


def describe_input(run: Run, arguments: list[Any]) -> tuple[str, ...]:
    """The arguments, then the start of each page that the run read or wrote."""
    rows = [
        f"{argument.label} = {value_text(value, argument.type)}"
        for argument, value in zip(run.function.arguments, arguments, strict=True)
    ]
    for (space, address), data in list(run.read_pages.items())[:4]:
        words = " ".join(data[at : at + 4][::-1].hex() for at in range(0, min(len(data), 32), 4))
        rows.append(f"dwords at {_place(run, arguments, space, address)}: {words} ...")
    return tuple(rows)
