"""Says how far back a read may reach without costing moves or registers.

A write updates its vector in place only if nothing reads the old value later, and arithmetic puts
its result straight into a vector only if the write is its one user. So a read that goes round a
write pays only if that write, or the read itself, then goes away.
"""

from __future__ import annotations

from typing import NamedTuple

from genxpy.analysis import footprint, reverse_postorder
from genxpy.ir import Cast, Constant, Instruction, RdRegion, Value, WrRegion
from genxpy.passes.collapse_regions.origins import Origins, Place
from genxpy.passes.region_shapes import element_bytes

_ALL = -1  # as a mask of lanes

SMALL_BYTES = 128
"""A vector up to this size costs little to keep: 4 of 128 registers at most."""


class _Fates(NamedTuple):
    """What would be left of the writes if each read went to the part that was written."""

    needed: dict[Value, int]
    """For each write and bitcast, the lanes that would still be read from it."""
    standing: dict[Value, Value]
    """For each write that would go, the last value before it in its chain that would stay."""


def within_reach(trail: list[Place], origins: Origins) -> tuple[list[Place], list[Place]]:
    """Of a read's trail, the places that may replace it whole, and those that it may read."""
    whole: list[Place] = []
    readable: list[Place] = []
    allowance, pays, skipped = SMALL_BYTES, True, False
    first = None  # the first write on the trail
    head: Value | None = None  # the write by which it came to the chain that it is in
    for place, following in zip(trail, [*trail[1:], None], strict=True):
        value = place.value
        size = _size(value, origins)
        if first is None or size <= allowance:
            whole.append(place)
            if pays and not skipped:
                readable.append(place)
        if type(value) is not WrRegion or following is None:
            skipped = False
            continue
        needed, standing = origins.survey(_fates)
        first, head = first or value, head if skipped else value
        skipped = following.value is not value.operands[1]
        if not skipped:
            pays = pays and value in standing
            if size > SMALL_BYTES:
                # The part would lie in registers twice, unless the vector is never built.
                if not needed.get(head or value, _ALL):
                    allowance = max(allowance, size)
                elif value is not first or not _is_read_once(value):
                    break
        elif following.value not in standing:
            if pays and value in standing:
                # The survey is only advice: the chain may have changed since it was made.
                nearest = place._replace(value=standing[value])
                if not getattr(nearest.value, "is_erased", False) and origins.holds(nearest, place):
                    readable.append(nearest)
            pays = False
    return whole, readable


def _is_read_once(write: WrRegion) -> bool:
    """If it has other reads, they come next to the write before it, and so on down the chain."""
    return write.use_count <= 4 and sum(type(user) is RdRegion for user in write.users) <= 1


def is_dissolving(op: WrRegion, origins: Origins) -> bool:
    """Whether it writes a big vector that will never be built, as each read goes to a part."""
    return _size(op, origins) > SMALL_BYTES and not origins.survey(_fates).needed.get(op, _ALL)


def _size(value: Value, origins: Origins) -> int:
    return value.type.lanes * (element_bytes(value.type, origins.module) or 0)


def _fates(origins: Origins) -> _Fates:
    needed: dict[Value, int] = {}
    writes: list[tuple[WrRegion, int]] = []
    for block in reversed(reverse_postorder(origins.function)):
        for op in reversed(block.instructions):
            if type(op) is WrRegion and (known := footprint(op)) and origins.is_free(op):
                lanes = _needed(op, needed, origins)
                # A big vector holds its registers for as long as any part of it is needed.
                big = op.type.lanes * known.element_bytes > SMALL_BYTES
                needed[op] = _ALL if big and lanes and op.use_count > 1 else lanes
                writes.append((op, known.touched))
            elif type(op) is Cast and op.opcode == "bitcast":
                needed[op] = _needed(op, needed, origins) and _ALL
    standing: dict[Value, Value] = {}
    for write, touched in reversed(writes):
        old = write.operands[0]
        if needed.get(old) == _ALL and type(old) is WrRegion and _size(old, origins) > SMALL_BYTES:
            needed[write] = _ALL  # a big chain goes as a whole, or not at all
        if not needed[write] & touched:
            standing[write] = standing.get(old, old)
    return _Fates(needed, standing)


def _needed(op: Instruction, needed: dict[Value, int], origins: Origins) -> int:
    lanes = 0
    for user in op.users:
        if type(user) is RdRegion and (known := footprint(user)) and origins.is_free(user):
            if type(op) is Cast:
                end = origins.trail(Place(op, known.lanes, known.element_bytes))[-1].value
                lanes |= _ALL if type(end) is WrRegion else 0
            elif not _has_one_origin(op, known.touched, origins):
                lanes |= known.touched
        elif user not in needed:
            return _ALL
        elif type(user) is not WrRegion:
            lanes |= needed[user]
        elif user.operands[1] is op or not (known := footprint(user)):
            return _ALL
        else:
            lanes |= needed[user] & ~known.touched if known.positions else needed[user]
    return lanes


def _has_one_origin(write: Instruction, wanted: int, origins: Origins) -> bool:
    """Whether a read of these lanes has no need of the chain that ends in `write`."""
    last = origins.last_writer(write, wanted)
    known = footprint(last) if type(last) is WrRegion and origins.is_free(last) else None
    if known is not None:
        return known.positions is not None and not wanted & ~known.touched
    # To read a big vector past writes to it would keep all of it, beside the parts that changed.
    return isinstance(last, Constant) or _size(write, origins) <= SMALL_BYTES
