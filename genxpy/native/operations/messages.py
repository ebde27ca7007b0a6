"""Compiles a decoded message with an address for each lane, however it is spelt."""

from __future__ import annotations

from typing import Any

from genxpy.interpreter.models.atomics import atomic_formula
from genxpy.ir import FloatType
from genxpy.native.code.bits import Code
from genxpy.native.code.statements import each, scratch
from genxpy.native.memory import (
    ATOMIC_READ,
    ATOMIC_WRITE,
    READ,
    WRITE,
    Place,
    alone,
    move,
    polls,
    probe,
)
from genxpy.native.operations.given import Given
from genxpy.native.slots import Form, Slot, greatest, slots_at
from genxpy.runtime.errors import require
from genxpy.semantics.lanes import Lanes, marks


def move_lanes(given: Given) -> None:
    message, layout = given.message, given.plan.layout
    assert layout is not None
    register, count = given.bytes_of(message.data), message.lanes
    pieces, total = len(layout.offsets), register.form.size
    require(layout.slots(count - 1)[-1] + layout.slot <= total)
    is_padded = layout.size < layout.slot
    if message.mask or message.data or pieces * count * layout.slot != total:
        given.start_result()
    # A block has one lane, so a report names a lane of its vector.
    vector = given[message.data].form if message.data else given.results[0]
    lane_bytes, access = vector.lane * (count == 1), WRITE if message.data else READ
    step = layout.offsets[1] - layout.offsets[0] if pieces > 1 else 0
    is_even = all(at == layout.offsets[0] + j * step for j, at in enumerate(layout.offsets))
    with each(count) as lane, given.enabled(lane):
        place = given.place(lane)
        for first in range(1 if is_even else pieces):
            with each(pieces if is_even else 1) as later:
                at = (later + first) * layout.pitch + lane * layout.slot
                if is_padded and not message.data:
                    register.clear(not layout.pads_with_zero, at, layout.slot)
                move(
                    given.thread, given.site, access,
                    place.plus(later * step + layout.offsets[first]), register, layout.size,
                    at + layout.shift, lane + (at // lane_bytes if lane_bytes else 0), lane_bytes,
                )  # fmt: skip


def update_lanes(given: Given) -> None:
    """The lanes take turns, the lowest first."""
    layout, count = given.plan.layout, given.message.lanes
    require(layout and len(layout.offsets) == 1 and not layout.shift)
    assert layout is not None
    width = 8 * layout.slot
    fields = [field._replace(bits=width) for field in given.plan.sources]
    sources = [(given.lanes(field, count), field.first) for field in fields]
    # LLVM's `cmpxchg` has a second result.
    results = list(slots_at(given.target, given.results))
    result, swapped = results[0] if results else None, results[1:]
    if result:
        require(result.form.is_packed and result.form.size >= count * layout.slot)
        result = result.regrouped(width)
        given.start_result()
    types = [field.value.type for field in fields if isinstance(field.value.type, FloatType)]
    formula = atomic_formula(given.message.atomic or "", 8 * layout.size, *types[:1])
    form = Form(8 * layout.size, 1, given.forms.planes)
    require(form.is_packed)
    old, new = Slot(form, scratch(form.total)), Slot(form, scratch(form.total))
    polls(given.thread)
    with each(count) as lane, given.enabled(lane):  # no lane may be updated twice
        probe(
            given.thread, given.site, given.place(lane), layout.size, given.message.atomic != "load"
        )
    given.is_quiet = True
    with alone(given.thread, given.space()), each(count) as lane, given.enabled(lane):
        parts = [(slot.read(lane + at, 1), slot.tags(lane + at, 1)) for slot, at in sources]
        operands = [lanes.move_bits(lambda bits: bits.resize(form.width)) for lanes, _ in parts]
        _update(
            given, given.place(lane), lane, formula, (old, new), operands, [t for _, t in parts]
        )
        before = old.read()
        if result:
            wide = before.move_bits(lambda bits: bits.resize(width))
            result.write(wide, old.tags().resize(width), lane)
        for flag in swapped:
            equal = Lanes(before.value.equals(operands[0].value))
            flag.write(equal.tainted(*marks((before, operands[0]))))


def _update(
    given: Given,
    place: Place,
    lane: Code,
    formula: Any,
    slots: tuple[Slot, Slot],
    operands: list[Lanes[Code]],
    tags: list[Code],
) -> None:
    name, (old, new), size = given.message.atomic, slots, slots[0].form.size
    reading = ATOMIC_READ if name == "load" else READ._replace(event=None)
    old.clear()
    move(given.thread, given.site, reading, place, old, size, lane=lane)
    if name == "load":
        return
    before = old.read()
    if name != "xchg":
        tags = [*tags, old.tags()]
    made = Lanes(formula(before.value, *[operand.value for operand in operands]))
    made = made.tainted(*marks(operands if name == "xchg" else [before, *operands]))
    tag = greatest(tags, made.value)
    if not (name or "").startswith(("fadd", "fsub", "xchg")):  # others may drop what is not finite
        tag = (made.undef_lanes() or made.poison_lanes()).select(tag, tag.like(0))
    new.write(made, tag)
    move(given.thread, given.site, ATOMIC_WRITE, place, new, size, lane=lane)
