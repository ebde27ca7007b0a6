"""The form that all gathers and scatters share: which bytes of a register go to which address."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from genxpy.interpreter.state import access
from genxpy.interpreter.state.access import Request
from genxpy.interpreter.state.thread import Thread
from genxpy.ir import Type
from genxpy.runtime.array_bits import ArrayBits
from genxpy.runtime.errors import UndefinedBehavior, require
from genxpy.runtime.memory import GLOBAL, LOCAL
from genxpy.runtime.values import (
    Vector,
    as_bytes,
    defined,
    from_bytes,
    number,
    undefined_bytes,
    width_of,
)
from genxpy.semantics.lanes import Lanes
from genxpy.semantics.moves import write as write_lanes

_SPECIAL_SURFACES = {254: LOCAL, 255: GLOBAL}


def surface(index: Vector) -> str:
    value = number(index, "the surface")
    return _SPECIAL_SURFACES.get(value) or f"surface {value}"


def enabled_addresses(
    mask: Vector | None, offsets: Vector, base: int = 0, scale: int = 1, bits: int = 64
) -> dict[int, int]:
    """The address of each lane that the mask enables."""
    count = offsets.value.count
    require(mask is None or (mask.value.width == 1 and mask.value.count in (1, count)))
    enabled = defined(mask.spread(count), "the mask") if mask else [1] * count
    if undefined := offsets.undefined():
        for lane in range(count):
            if enabled[lane] and undefined.array[lane]:
                raise UndefinedBehavior("the address is undefined", lane, rule="undefined-use")
    numbers, wrap = offsets.value.known(), (1 << bits) - 1
    return {lane: base + scale * numbers[lane] & wrap for lane in range(count) if enabled[lane]}


def size_of(thread: Thread, type: Type) -> int:
    width = width_of(type, thread.layout)
    require(width % 8 == 0)
    return width // 8 * type.lanes


def byte_count(lanes: Vector) -> int:
    require(lanes.value.width % 8 == 0)
    return lanes.value.width // 8 * lanes.value.count


class Scattered(NamedTuple):
    """Each lane moves `size` bytes at each of `channels`, which count from its address.

    In the register, channel j of lane i starts at byte `j * pitch + i * slot`.
    """

    space: str
    addresses: dict[int, int]
    size: int
    slot: int
    channels: Sequence[int] = (0,)
    pitch: int = 0
    pads_with_zero: bool = False
    """Whether a load clears the rest of a slot, or leaves it undefined."""
    element: int = 0
    """Of a block, whose one address serves a whole vector: the bytes that count as a lane."""

    def _request(self) -> Request:
        lanes, each = list(self.addresses), self.size * len(self.channels)
        if self.element:
            lanes, each = list(range(each * len(lanes))), self.element
        addresses = [base + step for base in self.addresses.values() for step in self.channels]
        return Request(self.space, addresses, self.size, lambda byte: lanes[byte // each])

    def _positions(self, total: int, part: range) -> tuple[int, ...]:
        rows = range(len(self.channels))
        starts = [j * self.pitch + lane * self.slot for lane in self.addresses for j in rows]
        require(0 < self.size <= self.slot and max(starts) + self.slot <= total)
        return tuple([start + byte for start in starts for byte in part])

    def load(self, thread: Thread, type: Type, old: Vector | None) -> Vector:
        total = size_of(thread, type)
        result: Any = as_bytes(old) if old else undefined_bytes(total)
        require(result.value.count == total)
        if self.addresses and self.channels:
            positions = self._positions(total, range(self.size))
            data: Any = access.read(thread, self._request())
            result = write_lanes(result, data, positions)
            if rest := self._positions(total, range(self.size, self.slot)):
                zeros = Lanes(ArrayBits.filled(8, len(rest), 0))
                padding: Any = zeros if self.pads_with_zero else undefined_bytes(len(rest))
                result = write_lanes(result, padding, rest)
        return from_bytes(result, type, thread.layout)

    def store(self, thread: Thread, data: Vector) -> None:
        if self.addresses and self.channels:
            positions = self._positions(byte_count(data), range(self.size))
            access.write(thread, self._request(), as_bytes(data).take(positions))


def channel_offsets(enabled: int, size: int = 4) -> list[int]:
    offsets = [channel * size for channel in range(4) if enabled >> channel & 1]
    require(offsets)
    return offsets
