"""A thread's reads and writes of memory, each within its allocation."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from genxpy.interpreter.state.thread import Thread
from genxpy.runtime.errors import UndefinedBehavior
from genxpy.runtime.memory import GLOBAL, Index, Kind, Segment, Space
from genxpy.runtime.values import Vector, first_undefined
from genxpy.semantics.lanes import Lanes

_NEAR = 1 << 32


class Request(NamedTuple):
    """`size` bytes at each of `addresses`. Its data is those bytes, one address after another."""

    space: str
    addresses: Sequence[int]
    size: int
    lane_of: Callable[[int], int] = lambda _: 0
    """For a message: the lane that a byte of the data belongs to."""
    atomic: bool = False


class Piece(NamedTuple):
    segment: Segment
    at: Index
    first: int
    """Its bytes in the request's data."""
    last: int

    def is_shared(self, thread: Thread) -> bool:
        """Whether another thread could change it."""
        segment = self.segment
        if segment.kind is Kind.VARIABLE:
            return segment.writable and thread.private.find(segment.base) is not segment
        return segment.kind in (Kind.BUFFER, Kind.SHARED)


def read(thread: Thread, request: Request) -> Vector:
    if (watcher := thread.machine.watcher) and watcher.is_replaying:
        return watcher.replayed_read()  # type: ignore[no-any-return]
    pieces = list(_pieces(thread, request, "read"))
    data = reduce(Lanes.concat, [piece.segment.read(piece.at) for piece in pieces])
    if watcher:
        watcher.read(thread, request, pieces, data)
    return data


def write(thread: Thread, request: Request, data: Vector, *, padded: bool = False) -> None:
    """`padded` says that undefined bytes may be a struct's padding."""
    pieces, watcher = list(_pieces(thread, request, "write")), thread.machine.watcher
    if watcher and watcher.is_replaying:
        watcher.replayed_write(thread, request, pieces, data)
        return
    for piece in pieces:
        if not piece.segment.writable:
            lane = request.lane_of(piece.first)
            raise UndefinedBehavior(f"write to {piece.segment.name}, which is read-only", lane)
    if watcher:
        data = watcher.write(thread, request, pieces, data, padded)
    for piece in pieces:
        segment = piece.segment
        part = data if len(pieces) == 1 else data.take(tuple(range(piece.first, piece.last)))
        if not part.is_defined and segment.kind in (Kind.BUFFER, Kind.SHARED) and not padded:
            lane = request.lane_of(piece.first + (first_undefined(part) or 0))
            reason = f"store of an undefined lane to {segment.name}"
            raise UndefinedBehavior(reason, lane, rule="undefined-store")
        segment.write(piece.at, part)
    stored, op = thread.machine.stored, thread.op
    if stored and op and not thread.machine.is_starting:
        for address in request.addresses:
            if request.space != GLOBAL or not thread.private.find(address):
                stored(op, request.space, address, request.size)


def _find(thread: Thread, name: str, space: Space, address: int) -> Segment | None:
    if name == GLOBAL and (own := thread.private.find(address)):
        return own
    segment = space.find(address)
    if segment and segment.kind is Kind.PER_THREAD and not thread.machine.is_starting:
        return thread.private.add(thread.machine.copy_for(thread.position, segment))
    return segment and segment.ready()


def _pieces(thread: Thread, request: Request, action: str) -> Iterator[Piece]:
    name, addresses, size = request[:3]
    space = thread.space(name)
    low, high = min(addresses), max(addresses) + size
    segment = _find(thread, name, space, low)
    if segment and high <= segment.end:
        if len(addresses) == 1:
            yield Piece(segment, slice(low - segment.base, high - segment.base), 0, size)
        else:
            starts = np.array([address - segment.base for address in addresses])
            index = (starts[:, None] + np.arange(size)).ravel()
            yield Piece(segment, index, 0, len(index))
        return
    for position, address in enumerate(addresses):
        done = 0
        while done < size:
            at = address + done
            segment = _find(thread, name, space, at)
            if segment is None or done:
                segment = space.page(at)
            if segment is None or (segment.name and address + size > segment.end):
                outside = segment.end - address if segment else done
                lane = request.lane_of(position * size + outside)
                near = [*space.neighbours(at), *(thread.private.neighbours(at) * (name == GLOBAL))]
                segment, watcher = _nearest(name, address, near), thread.machine.watcher
                if not (
                    segment
                    and watcher
                    and watcher.survives(thread, request, position, segment, lane)
                ):
                    raise _outside(action, name, address, size, segment, lane)
                yield from _clipped(segment, wrapped(name, address), size, position * size)
                break
            count = min(size - done, segment.end - at)
            first, start = position * size + done, at - segment.base
            yield Piece(segment, slice(start, start + count), first, first + count)
            done += count


def _clipped(segment: Segment, address: int, size: int, first: int) -> Iterator[Piece]:
    """What lies outside reads as 0, and keeps nothing."""
    low, high = (min(max(edge - address, 0), size) for edge in (segment.base, segment.end))
    nowhere = Segment("", Kind.STACK, 0, np.zeros(size, np.uint8))
    parts = (
        (nowhere, 0, low, 0),
        (segment, low, high, address - segment.base),
        (nowhere, high, size, 0),
    )
    for owner, start, end, shift in parts:
        if start < end:
            yield Piece(owner, slice(start + shift, end + shift), first + start, first + end)


def wrapped(space: str, address: int) -> int:
    """An offset that wrapped round is negative."""
    return address - (1 << 32) if space != GLOBAL and address >> 31 == 1 else address


def _nearest(space: str, address: int, near: list[Segment]) -> Segment | None:
    def distance(segment: Segment) -> int:
        return max(segment.base - address, address - segment.end, 0)

    segment = min(near, key=distance, default=None)
    is_near = segment and (space != GLOBAL or distance(segment) < min(_NEAR, segment.base // 2))
    return segment if is_near else None


def _outside(
    action: str, space: str, address: int, size: int, segment: Segment | None, lane: int
) -> UndefinedBehavior:
    if segment:
        start = wrapped(space, address) - segment.base
        reason = (
            f"{action} of bytes {start}..{start + size - 1} of {segment.name}, "
            f"which has {len(segment.data)}"
        )
    else:
        reason = f"{action} of {size} bytes at address {address:#x}, which is in no buffer"
    error = UndefinedBehavior(reason, lane, rule="out-of-bounds")
    error.address = address if space == GLOBAL else None
    return error
