"""Emits the rows of events, and keeps the tags that say where a mark began."""

from __future__ import annotations

from genxpy.native.code.bits import Code
from genxpy.native.code.statements import (
    Word,
    leave,
    load,
    parameter,
    parameters,
    routine,
    store,
    when,
    word,
)
from genxpy.native.slots import Slot
from genxpy.native.state import Group, Request, Run, Thread, ask
from genxpy.runtime.events import ROW, Event, Mark, Use
from genxpy.semantics.bits import Bits

_GIVEN = ("kind", "site", "address", "size", "lane", "local", "rows", "pitch", "data")
TAG_RANGES = {
    Mark.INFINITY: range(1, 64),
    Mark.NAN: range(64, 128),
    Mark.UNWRITTEN: range(128, 256),
}
"""A greater mark has greater tags. The last of a range serves all further sites."""


def log(thread: Code, kind: Event, site: Word, **fields: Bits | int) -> None:
    given = {"kind": kind.value, "site": site, **fields}
    _add_row()(thread, *[given.pop(name, 0) for name in _GIVEN])
    assert not given


@routine
def _add_row() -> None:
    thread = Thread(parameter())
    fields = dict(zip(_GIVEN, parameters(len(_GIVEN)), strict=True))
    run = Run(thread.run)
    with when(run.row.equals(run.last_row), rarely=True):
        _flush(thread.address)
    row = run.row
    for name, value in {
        **fields,
        "group": Group(thread.group).index,
        "thread": thread.rank,
    }.items():
        store(row + ROW.fields[name][1], value.resize(8 * ROW[name].itemsize))  # type: ignore[index]
    run.row = row + ROW.itemsize


def _flush(thread: Code) -> None:
    """The buffers are empty afterwards even if Python was interrupted."""
    run = Run(Thread(thread).run)
    ask(thread, Request.FLUSH)
    run.row, run.data_used = run.first_row, 0


def reserve(thread: Code, size: Word) -> tuple[Code, Code]:
    """Room for the data of the next row: its index, and its address."""
    run = Run(Thread(thread).run)
    with when(run.row.equals(run.last_row) | (run.data_used + size).above(run.data_bytes), True):
        _flush(thread)
    index = run.data_used
    run.data_used = index + size
    return index, run.data + index


def origin_of(thread: Code, tag: Bits) -> Code:
    """The site at which a tag's mark began, or -1."""
    return load(Run(Thread(thread).run).origins + word(tag) * 8)


def mark_of(tag: Bits, is_undefined: Bits) -> Code:
    """Of a byte with this tag; 0 if it has none. A tag can outlast the marks of some bytes."""
    tag, unwritten = word(tag), ~tag.below(TAG_RANGES[Mark.UNWRITTEN].start)
    infinity = tag.differs(0).select(word(Mark.INFINITY), word(0))
    special = tag.below(TAG_RANGES[Mark.NAN].start).select(infinity, word(Mark.NAN))
    undefined = unwritten.select(word(Mark.UNWRITTEN), word(Mark.UNDEFINED))
    return word(is_undefined.select(undefined, unwritten.select(word(0), special)))


def known_tag(thread: Code, site: Code, mark: Mark) -> Code:
    """The address of a byte that is 0 until the site has begun such a mark."""
    return Run(Thread(thread).run).site_tags + site * (len(Mark) + 1) + mark.value


@routine
def tag_for(mark: Mark) -> None:
    thread, site = parameters(2)
    run, cell, tags = Run(Thread(thread).run), known_tag(thread, site, mark), TAG_RANGES[mark]
    with when(load(cell, 8).equals(0)):
        used = load(counter := run.used_tags + 8 * mark.value)
        with when(used.below(len(tags) - 1)):
            store(counter, used + 1)
            store(run.origins + (used + tags.start) * 8, site)
        store(cell, (used + tags.start).resize(8))
    leave(load(cell, 8))


def decided_by(
    thread: Code, site: Code, slot: Slot, use: Use, at: Word = 0, lane: Word = 0
) -> Code:
    """One lane of an operand that ought to be defined."""
    lanes = slot.read(at, 1)
    if lanes.undef:
        with when(lanes.undef, rarely=True):
            marked_use()(thread, site, slot.tags(at, 1).regroup(8).reduce("umax"), lane, use.value)
    return lanes.value


@routine
def marked_use() -> None:
    thread, site, tag, lane, use = parameters(5)
    mark = mark_of(tag, Code.filled(1, 1, 1))
    origin = origin_of(thread, mark.equals(Mark.UNWRITTEN).select(tag, word(0)))
    log(thread, Event.MARKED_USE, site, rows=mark, pitch=origin, lane=lane, size=use)
