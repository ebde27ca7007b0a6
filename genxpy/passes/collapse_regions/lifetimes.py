"""Says how far back a read may reach without costing registers.

A write updates its vector in place only if nothing reads the old value later. So a read that skips
a write to a big vector can force a copy of all of it, and a read of the part that was written keeps
that part in registers twice. Both pay only if the big vector is then never built.
"""

from __future__ import annotations

from genxpy.analysis import footprint, reverse_postorder
from genxpy.ir import Cast, Instruction, RdRegion, Value, WrRegion
from genxpy.passes.collapse_regions.origins import Origins, Place
from genxpy.passes.region_shapes import element_bytes

SMALL_BYTES = 256
"""A vector up to this size costs little to keep: 8 of 128 registers at most."""


def affordable(trail: list[Place], origins: Origins) -> list[Place]:
    """The places on a read's trail that it may read instead."""
    allowance, writes, found = SMALL_BYTES, 0, []
    for index, place in enumerate(trail):
        value = place.value
        size = _size(value, origins)
        if size <= allowance or not writes:
            found.append(place)
        if type(value) is WrRegion and index + 1 < len(trail):
            writes += 1
            if size <= SMALL_BYTES:
                continue
            following = trail[index + 1].value
            if value in origins.survey(_dissolving):
                allowance = max(allowance, size)
                if type(following) is WrRegion and _stays(following, value, origins):
                    break
            elif writes > 1 or following is not value.new:
                break  # IGC itself forwards from the very last write, and from no other
    return found


def _stays(earlier: WrRegion, write: WrRegion, origins: Origins) -> bool:
    """Whether a skip from `write` lands in a part of its chain that has to be built anyway."""
    return earlier is not write.new and earlier not in origins.survey(_dissolving)


def _size(value: Value, origins: Origins) -> int:
    return value.type.lanes * (element_bytes(value.type, origins.module) or 0)


def _dissolving(origins: Origins) -> set[Value]:
    """The big writes, and bitcasts, that will be unused once each read goes to its origin."""
    found: set[Value] = set()

    def lets_go(user: Value, value: Instruction) -> bool:
        if type(user) is RdRegion:
            known = footprint(user)
            if known is None or not origins.is_free(user):
                return False
            end = origins.trail(Place(value, known.lanes, known.element_bytes))[-1].value
            return type(end) is not WrRegion or _size(end, origins) < _size(value, origins)
        return user in found and not (type(user) is WrRegion and user.new is value)

    for block in reversed(reverse_postorder(origins.function)):
        for op in reversed(block.instructions):
            moves = type(op) is WrRegion or (type(op) is Cast and op.opcode == "bitcast")
            if moves and _size(op, origins) > SMALL_BYTES:
                known = type(op) is not WrRegion or footprint(op)
                if known and all(lets_go(user, op) for user in op.users):
                    found.add(op)
    return found
