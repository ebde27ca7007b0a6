"""Models of LSC loads, stores and atomics, in the public and in IGC's internal spelling."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from genxpy.interpreter.models.atomics import LSC_OPERATIONS, update_lanes
from genxpy.interpreter.models.model import GENX, INTERNAL, Model, acts, gives, nothing
from genxpy.interpreter.models.scattered import (
    Scattered,
    byte_count,
    channel_offsets,
    enabled_addresses,
    size_of,
    surface,
)
from genxpy.interpreter.state.thread import Thread
from genxpy.ir import Call
from genxpy.runtime.errors import require
from genxpy.runtime.memory import GLOBAL, LOCAL
from genxpy.runtime.values import Vector, number

DATA_SIZES = {1: (1, 1), 2: (2, 2), 3: (4, 4), 4: (8, 8), 5: (1, 4), 6: (2, 4)}
"""For each code, an element's bytes in memory and in the register."""
_COUNTS = {1: 1, 2: 2, 3: 3, 4: 4, 5: 8, 6: 16, 7: 32, 8: 64}
_TRANSPOSED, _ADDRESS_64 = 2, 3
_LOAD_QUAD, _STORE_QUAD = 2, 6


def _message(
    space: str, addresses: dict[int, int], total: int, size: Vector, shape: int, form: str
) -> Scattered:
    """`shape` is a mask of channels for the form `quad`, and else the code of a count."""
    require(number(size) in DATA_SIZES and (form == "quad" or shape in _COUNTS))
    stored, slot = DATA_SIZES[number(size)]
    if form == "quad":
        channels = channel_offsets(shape, stored)
    else:
        channels = list(range(0, _COUNTS[shape] * stored, stored))
    if form == "block" and stored == slot:
        whole = stored * len(channels)
        return Scattered(space, addresses, whole, whole, element=slot)
    return Scattered(space, addresses, stored, slot, channels, total // len(channels), True)


def _public(
    kind: str, total: int, mask: Vector, operands: tuple[Vector, ...], index: Vector
) -> Scattered:
    opcode, _, _, scale, offset, size, count, order, channels, offsets = operands
    space = surface(index) if kind == "bti" else LOCAL if kind == "slm" else GLOBAL
    bits = 64 if kind == "stateless" else 32
    addresses = enabled_addresses(mask, offsets, number(offset, signed=True), number(scale), bits)
    if number(opcode) in (_LOAD_QUAD, _STORE_QUAD):
        return _message(space, addresses, total, size, number(channels), "quad")
    form = "block" if number(order) == _TRANSPOSED else "gather"
    return _message(space, addresses, total, size, number(count), form)


def _public_load(kind: str, thread: Thread, op: Call, mask: Vector, *operands: Vector) -> Vector:
    message = _public(kind, size_of(thread, op.type), mask, operands[:10], operands[10])
    return message.load(thread, op.type, operands[11] if operands[11:] else None)


def _public_store(kind: str, thread: Thread, _: Call, mask: Vector, *operands: Vector) -> None:
    data, index = operands[10:]
    _public(kind, byte_count(data), mask, operands[:10], index).store(thread, data)


def _public_atomic(kind: str, thread: Thread, op: Call, mask: Vector, *operands: Vector) -> Vector:
    first, second, index, old = operands[10:]
    message = _public(kind, size_of(thread, op.type), mask, operands[:10], index)
    return _atomic(thread, op, message, operands[0], (first, second), old)


def _atomic(
    thread: Thread,
    op: Call,
    message: Scattered,
    opcode: Vector,
    sources: tuple[Vector, ...],
    old: Vector,
) -> Vector:
    require(number(opcode) in LSC_OPERATIONS and len(message.channels) == 1)
    return update_lanes(thread, op, message, LSC_OPERATIONS[number(opcode)], sources, old)


def _internal_places(
    kind: str, mask: Vector, address_size: Vector, operands: tuple[Vector, ...]
) -> tuple[str, dict[int, int]]:
    base, offsets, scale, offset = operands
    space = surface(base) if kind == "bti" else LOCAL if kind == "slm" else GLOBAL
    start = number(offset, signed=True) + (0 if kind == "bti" else number(base, "the address"))
    # Other codes say how 32-bit offsets extend, which Intel's public description leaves out.
    require(number(address_size) <= _ADDRESS_64)
    return space, enabled_addresses(
        mask, offsets, start, number(scale), 64 if kind == "ugm" else 32
    )


def _internal(kind: str, quad: bool, total: int, operands: tuple[Vector, ...]) -> Scattered:
    mask, address_size, size, shape = operands[:4]
    space, addresses = _internal_places(kind, mask, address_size, operands[5:9])
    form = "quad" if quad else "block" if operands[6].value.count == 1 else "gather"
    return _message(space, addresses, total, size, number(shape), form)


def _internal_load(kind: str, quad: bool, thread: Thread, op: Call, *operands: Vector) -> Vector:
    return _internal(kind, quad, size_of(thread, op.type), operands).load(
        thread, op.type, operands[9]
    )


def _internal_store(kind: str, quad: bool, thread: Thread, _: Call, *operands: Vector) -> None:
    _internal(kind, quad, byte_count(operands[9]), operands).store(thread, operands[9])


def _internal_atomic(kind: str, thread: Thread, op: Call, *operands: Vector) -> Vector:
    mask, opcode, address_size, size = operands[:4]
    space, addresses = _internal_places(kind, mask, address_size, operands[5:9])
    message = _message(space, addresses, size_of(thread, op.type), size, 1, "gather")
    return _atomic(thread, op, message, opcode, operands[9:11], operands[11])


def models() -> Iterator[Model]:
    moves, atomic = "LSC gather, scatter or block", "LSC atomic, one lane after another"
    for kind in ("stateless", "slm", "bti"):
        for quad in ("", ".quad"):
            run = partial(_public_load, kind)
            yield Model(f"{GENX}lsc.load{quad}.{kind}", moves, run, gives(12))
            yield Model(f"{GENX}lsc.load.merge{quad}.{kind}", moves, run, gives(13))
            yield Model(
                f"{GENX}lsc.store{quad}.{kind}", moves, partial(_public_store, kind), acts(13)
            )
        yield Model(f"{GENX}lsc.xatomic.{kind}", atomic, partial(_public_atomic, kind), gives(15))
        yield Model(f"{GENX}lsc.prefetch.{kind}", "nothing", nothing, acts(12), is_external=True)
    for kind in ("ugm", "slm", "bti"):
        for quad in ("", ".quad"):
            prefix, form = INTERNAL + "lsc.", (kind, bool(quad))
            yield Model(
                f"{prefix}load{quad}.{kind}", moves, partial(_internal_load, *form), gives(10)
            )
            yield Model(
                f"{prefix}store{quad}.{kind}", moves, partial(_internal_store, *form), acts(10)
            )
            if kind != "slm":
                yield Model(f"{prefix}prefetch{quad}.{kind}", "nothing", nothing, acts(9), True)
        yield Model(
            f"{INTERNAL}lsc.atomic.{kind}", atomic, partial(_internal_atomic, kind), gives(12)
        )
