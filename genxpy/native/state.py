"""The records that generated code and Python share: a launch, its groups and their threads."""

from __future__ import annotations

import ctypes
from enum import IntEnum, IntFlag
from typing import Any, ClassVar, Generic, TypeVar

from genxpy.native.code.bits import Code
from genxpy.native.code.statements import (
    Word,
    call_at,
    each,
    leave,
    load,
    parameters,
    routine,
    store,
    when,
)
from genxpy.semantics.bits import Bits

W = TypeVar("W", int, Code)
BARRIERS = 257
"""The group's own, and then the named ones."""
HISTORY = 32
CACHED = 256


class Record(Generic[W]):
    """At an `int`, its fields are read and written now. At a `Code`, that code is emitted."""

    BYTES: ClassVar[int] = 0

    def __init__(self, address: W) -> None:
        self.address: W = address


def peek(address: W) -> W:
    if isinstance(address, int):
        return ctypes.c_uint64.from_address(address).value
    return load(address)


class Words:
    """A field that is an array. Its value is the array's address."""

    def __init__(self, count: int = 1) -> None:
        self.size = 8 * count

    def __set_name__(self, owner: type[Record[Any]], name: str) -> None:
        self.offset = owner.BYTES
        owner.BYTES += self.size

    def __get__(self, record: Record[W], owner: object = None) -> W:
        return record.address + self.offset


class One(Words):
    def __get__(self, record: Record[W], owner: object = None) -> W:
        return peek(record.address + self.offset)

    def __set__(self, record: Record[Any], value: Bits | int) -> None:
        if isinstance(address := record.address + self.offset, int):
            ctypes.c_uint64.from_address(address).value = value  # type: ignore[assignment]
        else:
            store(address, value if isinstance(value, int) else value.resize(64))


class Is(IntFlag):
    WRITABLE = 1
    LOCAL = 2
    PRIVATE = 4
    KEEPS_MARKS = 8
    """All planes are stored as they are, and nothing is reported."""
    SILENT = 16
    """An access is no event."""


class Extent(Record[W]):
    """`size` bytes that the kernel sees at `base`."""

    base, size, flags = One(), One(), One()
    data, undef, tags = One(), One(), One()
    """Where each plane lies, or 0. If it is private, they count from the thread's record."""
    reported = One()
    """What events call its first byte."""
    owner = One()
    """The offset in a thread of a word that is not 0 while it exists. The first always is."""


class Run(Record[W]):
    """One launch."""

    groups, local, offset = Words(3), Words(3), Words(3)
    threads, total = One(), One()
    """Of a group; and the number of groups."""
    group_order, thread_order, shuffles = One(), One(), One()
    entry, constants, variants, host = One(), One(), One(), One()
    extents, extent_count, surfaces, surface_count = One(), One(), One(), One()
    nowhere = Words(Extent.BYTES // 8)
    thread_bytes, barriers, turn, slice, most_steps = One(), One(), One(), One(), One()
    image, image_offset, image_bytes, image_step = One(), One(), One(), One()
    """What each thread's memory starts with: the arguments, and its copies of variables."""
    results, result_offset, result_bytes = One(), One(), One()
    logs, row, first_row, last_row = One(), One(), One(), One()
    data, data_used, data_bytes = One(), One(), One()
    site_tags, origins, used_tags, tags_unwritten = One(), Words(256), Words(8), One()
    stop = One()
    _apart = Words(8)  # what follows is written by all cores
    next, done, lock = Words(), Words(), Words()


class Group(Record[W]):
    """The room for one work-group at a time."""

    run, index, ids, may_take = One(), One(), Words(3), One()
    alive, cursor, moved, backwards, polls, last = One(), One(), One(), One(), One(), One()
    memory, free = One(), One()
    """The threads' blocks, and the first that is not in use."""
    blocks, ends = One(), One()
    """For each rank: its block, and 1 more than the site at which it returned. Both start as 0."""
    local, local_used = Words(Extent.BYTES // 8), One()
    cache = Words(CACHED)
    """The extent that each site touched last."""
    barriers = Words(3 * BARRIERS)


class Gate(Record[W]):
    """A barrier: how many have still to arrive, and how often it has opened."""

    producers, consumers, round = One(), One(), One()


class Thread(Record[W]):
    """A thread. Its block goes on with the values of all functions."""

    group, run, rank, ids = One(), One(), One(), Words(3)
    limit, site = One(), One()
    steps, waiting, awaited, passed = One(), One(), One(), One()
    signalled = Words(BARRIERS)
    """For each barrier, 1 more than the round in which it arrived."""
    history = Words(HISTORY)
    """Where it last signalled the group's barrier."""


class Request(IntEnum):
    """What a thread can ask of Python."""

    FLUSH = 0
    DELEGATE = 1
    """Let the interpreter run the instruction."""
    FAULT = 2
    """The same, to word the fault that it has."""
    SPECIALIZE = 3
    UNREACHABLE = 4
    NOT_SIGNALLED = 5
    BAD_CALLEE = 6


def ask(thread: Code, request: Request, site: Word = 0) -> Code:
    return _ask()(thread, request.value, site)


@routine
def _ask() -> None:
    """After a fault, the thread runs on to the end of its turn, and can touch no buffer."""
    address, request, site = parameters(3)
    thread = Thread(address)
    run = Run(thread.run)
    answer = call_at(run.host, address, request, site)
    with when(run.stop.equals(0)):
        leave(answer)
    thread.limit = 0
    with each(CACHED) as index:
        store(Group(thread.group).cache + index * 8, run.nowhere)
