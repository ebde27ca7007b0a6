"""What an engine tells the checks about a launch: batches of rows, in the order of events."""

from __future__ import annotations

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from genxpy.analysis.memory.view import Field, Message, plan_of
from genxpy.ir import Instruction
from genxpy.runtime.array_bits import Array
from genxpy.runtime.memory import Space


class Event(IntEnum):
    """The `kind` of a row. The page on the sanitizer says what its fields hold for each.

    Memory gives `READ`, `WRITE`, `ATOMIC_READ` and `ATOMIC_WRITE`, or `OUTSIDE` for an access that
    misses it. `FENCE`, `SIGNAL`, `WAIT` and `GROUP_END` order them. `OPERANDS` has those of a 2D
    block or a named barrier, and `REGION` tells of one that leaves its vector. A NaN, an infinity
    or an unwritten byte has an `ORIGIN`, and may come to a `MARKED_STORE` or a `MARKED_USE`.
    """

    READ = 0
    WRITE = 1
    ATOMIC_READ = 2
    ATOMIC_WRITE = 3
    FENCE = 4
    SIGNAL = 5
    WAIT = 6
    GROUP_END = 7
    OPERANDS = 8
    REGION = 9
    ORIGIN = 10
    MARKED_STORE = 11
    MARKED_USE = 12
    OUTSIDE = 13


class Mark(IntEnum):
    """What is wrong with a value. Where two meet, the greater stays."""

    INFINITY = 1
    NAN = 2
    UNDEFINED = 3
    UNWRITTEN = 4


class Use(IntEnum):
    """What a marked lane decides: the `size` of a `MARKED_USE` row."""

    BRANCH = 0
    ADDRESS = 1
    OTHER = 2


ROW = np.dtype(
    [
        ("kind", "u1"),
        ("local", "u1"),
        ("lane", "<u2"),
        ("site", "<i4"),
        ("group", "<i4"),
        ("thread", "<i4"),
        ("size", "<i4"),
        ("rows", "<i4"),
        ("pitch", "<i4"),
        ("data", "<i4"),
        ("address", "<i8"),
    ]
)
MARK_ROW = np.dtype(
    [({"rows": "mark", "pitch": "origin"}.get(name, name), ROW[name]) for name in ROW.names or ()]
)
"""The same bytes, with the names that they have from `ORIGIN` on."""
BARRIER_ROW = np.dtype(
    [
        (
            {
                "lane": "role",
                "size": "producers",
                "rows": "consumers",
                "data": "round",
                "address": "barrier",
            }.get(name, name),
            ROW[name],
        )
        for name in ROW.names or ()
    ]
)
"""And for `SIGNAL` and `WAIT`."""
GROUP_BARRIER = -1
"""The id of the work-group's own barrier."""


class Batch(NamedTuple):
    """Consecutive events. The engine may reuse the arrays once the listener has returned."""

    rows: Array
    data: Array
    """Bytes, to which a row's `data` points."""
    sites: Sequence[Instruction]
    """What a row's `site` stands for. It only grows during a launch."""
    memory: Space
    """The allocations and the module's variables."""


def watched(message: Message) -> tuple[Field, ...]:
    """The operands that an `OPERANDS` row gives: those of a 2D block or of a named barrier."""
    image, barrier = plan_of(message).image, message.barrier
    fields: tuple[Field | None, ...] = ()
    if image and image.bounds:
        sizes = image.sizes and image.sizes[1]
        fields = (*image.bounds, image.x, image.x_offset, image.y, image.y_offset, sizes)
    elif barrier and barrier.id:
        fields = (barrier.id, barrier.role, barrier.producers, barrier.consumers)
    return tuple(dict.fromkeys(filter(None, fields)))
