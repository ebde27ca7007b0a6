"""Runs a decoded message, however it is spelt."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from genxpy.analysis.memory import legacy, lsc, pointers, sends
from genxpy.analysis.memory.messages import decoder_of
from genxpy.analysis.memory.view import Layout
from genxpy.genx import Operation, builtin_catalogue
from genxpy.interpreter.models.atomics import update_at_pointer, update_lanes
from genxpy.interpreter.models.barriers import meet
from genxpy.interpreter.models.blocks import move_block
from genxpy.interpreter.models.given import Given, size_of
from genxpy.interpreter.models.model import GENX, Model, acts, gives, nothing
from genxpy.interpreter.state import access
from genxpy.interpreter.state.access import Request
from genxpy.interpreter.state.thread import Thread
from genxpy.ir import Call, Instruction
from genxpy.runtime.array_bits import ArrayBits
from genxpy.runtime.errors import require
from genxpy.runtime.values import Vector, number, scalar, undefined_bytes, width_of
from genxpy.semantics.lanes import Lanes
from genxpy.semantics.moves import write as write_lanes

_SUMMARIES: dict[Any, str] = {
    legacy.block: "consecutive bytes",
    legacy.scattered: "access at one address for each enabled lane",
    legacy.atomic: "atomic, one lane after another",
    legacy.media: "a block of an image; a read past an edge repeats the last row or dword",
    lsc.by_lanes: "LSC gather, scatter, block or atomic",
    lsc.block_2d: "2D block; outside the image a load gives 0 and a store does nothing",
    sends.send: "the LSC message, 2D block, fence or barrier signal that its descriptor names",
    pointers.atomic: "atomic update of one element",
}
_NO_SUCH_MEMORY = (".bindless", ".bss", ".typed")


def _send(thread: Thread, op: Instruction, *operands: Vector) -> Any:
    given = Given(thread, op, operands)
    message, layout = given.message, given.plan.layout
    if message.barrier and given.enabled():
        return meet(given) or given.result()
    if message.kind in ("prefetch", "fence", "barrier"):
        return given.result()
    if given.plan.image:
        return move_block(given, given.plan.image)
    require(layout)
    assert layout is not None
    return update_lanes(given, layout) if message.atomic else _move_lanes(given, layout)


@lru_cache(1024)
def _positions(layout: Layout, lanes: tuple[int, ...]) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """The register's bytes that these lanes move, and those that pad their slots."""
    used = range(layout.shift, layout.shift + layout.size)
    rest = [byte for byte in range(layout.slot) if byte not in used]
    starts = [start for lane in lanes for start in layout.slots(lane)]
    return tuple([s + b for s in starts for b in used]), tuple(
        [s + b for s in starts for b in rest]
    )


def _move_lanes(given: Given, layout: Layout) -> Vector | None:
    thread, message, addresses = given.thread, given.message, given.addresses()
    if not addresses:
        return given.result()
    type, lanes = (message.data or given.op).type, tuple(addresses)
    total = size_of(thread, type)
    request = Request(
        given.space,
        [address + offset for address in addresses.values() for offset in layout.offsets],
        layout.size,
        # A block has one lane, so an error names a lane of its vector.
        lambda at: lanes[at // message.size] if message.lanes > 1 else at * type.lanes // total,
    )
    positions = padding = None
    if not total == layout.size * len(lanes) == layout.slot * message.lanes or layout.offsets[1:]:
        positions, padding = _positions(layout, lanes)
        require(max(positions + padding) < total)
    if message.data:
        access.write(thread, request, given.data().take(positions) if positions else given.data())
        return given.result()
    loaded: Any = access.read(thread, request)
    if not positions:  # it fills the register, in the order of memory
        return given.result(loaded)
    register: Any = given.old()
    register = write_lanes(register, loaded, positions)
    if padding:
        zeros = Lanes(ArrayBits.filled(8, len(padding), 0))
        filler: Any = zeros if layout.pads_with_zero else undefined_bytes(len(padding))
        register = write_lanes(register, filler, padding)
    return given.result(register)


def _surface_index(thread: Thread, op: Call, handle: Any) -> Vector:
    require(handle is not None and not isinstance(handle, tuple) and op.type.lanes == 1)
    index = thread.machine.surface_at(number(handle, "the surface"))
    return scalar(width_of(op.type, thread.layout), index)


def _model(record: Operation) -> Model | None:
    decoder, name, arity = decoder_of(record), record.name, len(record.operands)
    if decoder is None or decoder is pointers.masked or name.endswith(_NO_SUCH_MEMORY):
        return None
    shape = gives(arity) if record.results and "Store" not in name else acts(arity)
    if decoder is pointers.atomic:
        return Model(name, _SUMMARIES[decoder], update_at_pointer, shape)
    if decoder in _SUMMARIES and "prefetch" not in name:
        # A raw send may be a barrier, so a thread that runs alone cannot know what it does.
        return Model(name, _SUMMARIES[decoder], _send, shape, is_external=decoder is sends.send)
    if "prefetch" in name or "fence" in name or "Memory" in name:
        return Model(name, "nothing", nothing, is_external=True)
    return Model(name, "signals a barrier, waits at it, or both", _send, shape, is_external=True)


def models() -> Iterator[Model]:
    yield from filter(None, map(_model, builtin_catalogue().operations.values()))
    yield Model("fence", "nothing", nothing)
    for name in ("atomicrmw", "cmpxchg"):
        yield Model(name, _SUMMARIES[pointers.atomic], update_at_pointer)
    yield Model(
        GENX + "address.convert", "the index of a surface", _surface_index, is_external=True
    )
