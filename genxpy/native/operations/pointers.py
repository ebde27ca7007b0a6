"""Compiles LLVM's own operations on memory."""

from __future__ import annotations

from typing import Any

from genxpy.ir import Call, Instruction, Load, Store
from genxpy.native.code.statements import (
    each,
    fence,
    leave,
    parameter,
    parameters,
    routine,
    scratch,
    when,
    word,
)
from genxpy.native.log import decided_by
from genxpy.native.memory import (
    ATOMIC_READ,
    ATOMIC_WRITE,
    LOCAL,
    READ,
    WRITE,
    Access,
    alone,
    extent_at,
    move,
    pointed_at,
    polls,
    probe,
)
from genxpy.native.operations.step import Step, Then
from genxpy.native.slots import Form, Forms, Slot, greatest, slots_at
from genxpy.native.state import Extent, Is, Request, Run, Thread, ask
from genxpy.runtime.errors import require
from genxpy.runtime.events import Use
from genxpy.runtime.values import as_bytes, placed
from genxpy.semantics.casts import LOCAL_SPACE
from genxpy.semantics.integers import least
from genxpy.semantics.lanes import Lanes

_PIECE = 1 << 12


def plain(op: Instruction, forms: Forms, is_atomic: bool = False, data: Any = None) -> Step:
    """A load or, with `data`, a store, at the first operand that is not the data."""
    pointer = op.pointer if isinstance(op, (Load, Store)) else op.operand("address")
    type = (data or op).type
    require(forms.one(pointer).lanes == 1 and forms.one(pointer).width > 8)
    access = ((READ, ATOMIC_READ), (WRITE, ATOMIC_WRITE))[bool(data)][is_atomic]
    offsets = tuple([offset for _, offset in placed(type, forms.layout)])
    may_wait = is_atomic or ("volatile" in op.flags and not data)
    space = getattr(pointer.type, "address_space", 0)
    routine = _plain(access, space, forms.one(pointer), forms.of(type), offsets, may_wait)
    operands = (pointer, data) if data else (pointer,)
    return Step(routine, operands, then=Then.POLL if may_wait else Then.GO_ON)


@routine
def _plain(
    access: Access,
    space: int,
    pointer: Form,
    forms: tuple[Form, ...],
    offsets: tuple[int, ...],
    may_wait: bool,
) -> None:
    thread, site, register, address = parameters(4)
    register = parameter() if access.writes else register
    place = pointed_at(space, decided_by(thread, site, Slot(pointer, address), Use.ADDRESS))
    if may_wait:
        polls(thread)
    if access is ATOMIC_WRITE:
        probe(thread, site, place, offsets[-1] + -(-forms[-1].width * forms[-1].lanes // 8), True)
    with alone(thread, place.space, access is ATOMIC_WRITE):
        for slot, offset in zip(slots_at(register, forms), offsets, strict=True):
            form, packed = slot.form, slot
            size = -(-form.width * form.lanes // 8)
            if not form.is_packed:
                require(form.lanes <= 1024)
                packed = Slot(Form(8, size, form.planes), scratch(size * form.planes))
                if access.writes:
                    _convert(packed, as_bytes(slot.read()), slot)  # type: ignore[arg-type]
            lane_bytes = form.lane * form.is_packed
            move(thread, site, access, place.plus(offset), packed, size, lane_bytes=lane_bytes)
            if not form.is_packed and not access.writes:
                bits = form.width * form.lanes
                whole = packed.read().regroup(8 * size).move_bits(lambda x, n=bits: x.resize(n))  # type: ignore[misc]
                _convert(slot, whole.regroup(form.width), packed)
    if access is ATOMIC_READ:
        fence()


def _convert(target: Slot, lanes: Any, source: Slot) -> None:
    zero = lanes.value.like(0).resize(8 * target.form.lane)
    tags = greatest([source.tags().regroup(8).reduce("umax")], zero)
    target.write(lanes, lanes.undef and lanes.undef_lanes().select(tags, zero))


def copy_or_fill(op: Call, forms: Forms, padded: bool = False) -> Step:
    """`memcpy`, `memmove` or `memset`."""
    target, source, size = operands = op.arguments[:3]
    spaces = [getattr(value.type, "address_space", None) for value in (target, source)]
    require(spaces[0] is not None and (spaces[1] is not None or forms.one(source).width == 8))
    shapes = forms.one(target), forms.one(source), forms.one(size)
    return Step(copy_bytes(*shapes, spaces[0] or 0, spaces[1], padded), operands)


@routine
def copy_bytes(
    target: Form, source: Form, size: Form, to: int, start: int | None, padded: bool
) -> None:
    """`to` and `start` are address spaces. Without the latter, the source is one byte."""
    thread, site, _, *addresses = parameters(6)
    slots = [Slot(*pair) for pair in zip((target, source, size), addresses, strict=True)]
    count = word(decided_by(thread, site, slots[2], Use.OTHER))
    buffer = Slot(Form(8, _PIECE, target.planes), scratch(_PIECE * target.planes))
    with when(count):
        place = origin = pointed_at(to, decided_by(thread, site, slots[0], Use.ADDRESS))
        if start is None:
            with each(least(count, word(_PIECE), False)) as byte:  # type: ignore[arg-type]
                buffer.take(slots[1], byte, 0, 1)
        else:
            origin = pointed_at(start, decided_by(thread, site, slots[1], Use.ADDRESS))
        distance, pieces = place.address - origin.address, (count - 1) // _PIECE + 1
        with each(pieces) as index:
            at = (distance.differs(0) & distance.below(count)).select(pieces - 1 - index, index)
            part: Any = least(count - at * _PIECE, word(_PIECE), False)
            if start is not None:
                move(thread, site, READ, origin.plus(at * _PIECE), buffer, part)
            move(thread, site, WRITE._replace(padded=padded), place.plus(at * _PIECE), buffer, part)


@routine
def undefine(form: Form) -> None:
    """An `alloca` runs."""
    Slot(form, parameter()).clear(undefined=True)


@routine
def in_own_space(pointer: Form, space: int, result: Form, wanted: int) -> None:
    """A generic pointer in a named address space if it lies in that one, else null."""
    thread, site, target, source = parameters(4)
    place = pointed_at(space, decided_by(thread, site, Slot(pointer, source), Use.ADDRESS))
    extent = Extent(extent_at()(thread, place.address))
    is_private = (extent.flags & Is.PRIVATE).differs(0)
    is_private &= (place.address - extent.base).below(extent.size)
    actual = is_private.select(word(0), word(1))
    actual = word(place.space).equals(LOCAL).select(word(LOCAL_SPACE), actual)
    address = actual.equals(wanted).select(place.address, word(0))
    Slot(result, target).write(Lanes(address.resize(result.width)))


@routine
def surface_index(handle: Form, result: Form) -> None:
    """The interpreter makes a buffer a surface, the first time that it is asked."""
    thread, site, target, source = parameters(4)
    run, address = Run(Thread(thread).run), word(Slot(handle, source).bits())
    with each(run.surface_count) as index:
        with when(Extent(run.surfaces + index * Extent.BYTES).reported.equals(address)):
            Slot(result, target).write(Lanes(index.resize(result.width)))
            leave()
    ask(thread, Request.DELEGATE, site)
