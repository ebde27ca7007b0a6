"""Emits the rows of events, and keeps the tags that say where a mark began."""

from __future__ import annotations

from genxpy.native.code.bits import Code
from genxpy.native.code.statements import (
    Word,
    leave,
    load,
    over_bytes,
    parameter,
    parameters,
    routine,
    store,
    when,
    word,
)
from genxpy.native.slots import TAGS, UNDEF, Slot
from genxpy.native.state import Group, Request, Run, Thread, ask
from genxpy.runtime.events import ROW, Event, Mark, Use
from genxpy.semantics.bits import Bits

_GIVEN = ("kind", "site", "address", "size", "lane", "local", "rows", "pitch", "data")
TAG_RANGES = {
    Mark.INFINITY: range(1, 48),
    Mark.NAN: range(48, 96),
    Mark.UNDEFINED: range(96, 176),
    Mark.UNWRITTEN: range(176, 256),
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


def mark_of(tag: Code, is_undefined: Code) -> tuple[Code, Code]:
    """A byte's mark or 0, and its tag if that is of the same kind: one can outlast its mark."""
    tagged = word(0)
    for mark, tags in TAG_RANGES.items():
        tagged = tag.below(tags.start).select(tagged, word(mark))
    fits = ~(is_undefined ^ ~tagged.below(Mark.UNDEFINED))
    plain = is_undefined.select(word(Mark.UNDEFINED), word(0))
    return fits.select(tagged, plain), fits.select(word(tag), word(0))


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


def begin_marks(thread: Code, site: Code, slot: Slot) -> None:
    """Its undefined bytes that have no origin yet begin here."""
    if slot.form.planes > 1:
        tag_new(Mark.UNDEFINED)(thread, site, slot.at(UNDEF), slot.at(TAGS), slot.form.size)


@routine
def tag_new(mark: Mark) -> None:
    thread, site, undef, tags, size = parameters(5)
    tag = tag_for(mark)(thread, site).resize(8)

    def piece(first: Code, count: int) -> None:
        old = load(tags + first, 8, count)
        is_new = load(undef + first, 8, count).differs(0) & is_untagged(old)
        store(tags + first, is_new.select(tag.spread(count), old))

    over_bytes(size, piece)


def is_untagged(tags: Code) -> Code:
    """Of undefined bytes."""
    return tags.below(TAG_RANGES[Mark.UNDEFINED].start)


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
    mark, tag = mark_of(tag, Code.filled(1, 1, 1))
    origin = origin_of(thread, tag)
    log(thread, Event.MARKED_USE, site, rows=mark, pitch=origin, lane=lane, size=use)
