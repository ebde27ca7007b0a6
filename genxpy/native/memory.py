"""Emits accesses to memory. Each finds its extent first, so that none can go astray."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from genxpy.native.code.bits import Code
from genxpy.native.code.statements import (
    Variable,
    Word,
    any_set,
    copy,
    each,
    fence,
    fill,
    jump,
    leave,
    load,
    over_bytes,
    parameter,
    parameters,
    repeat,
    routine,
    store,
    swap_if,
    when,
    word,
)
from genxpy.native.log import is_untagged, known_tag, log, mark_of, origin_of, reserve, tag_new
from genxpy.native.slots import TAGS, UNDEF, Slot
from genxpy.native.state import CACHED, Extent, Group, Is, Request, Run, Thread, ask
from genxpy.runtime.errors import require
from genxpy.runtime.events import Event, Mark
from genxpy.semantics.casts import LOCAL_SPACE, local_window
from genxpy.semantics.integers import most

GLOBAL, LOCAL = -1, -2
"""Any other space is the index of a surface."""
_GENERIC_SPACE = 4
_LARGEST = 1 << 20
"""The bytes of one access. What a write changes must fit the log."""
_POLL_STEPS = 1 << 10


class Place(NamedTuple):
    space: Word
    address: Code

    def plus(self, offset: Word) -> Place:
        return Place(self.space, self.address + offset)


def pointed_at(space: int, pointer: Code) -> Place:
    """`space` is the pointer's address space."""
    address = word(pointer)
    if space != _GENERIC_SPACE:
        return Place(LOCAL if space == LOCAL_SPACE else GLOBAL, address)
    window = local_window(pointer.width)
    is_local = (address - window).below(window)
    return Place(
        is_local.select(word(LOCAL), word(GLOBAL)), is_local.select(address - window, address)
    )


class Access(NamedTuple):
    """What is known of an access before it runs."""

    writes: bool
    event: Event | None
    padded: bool = False
    """Whether undefined bytes may be a struct's padding."""


READ, WRITE = Access(False, Event.READ), Access(True, Event.WRITE)
ATOMIC_READ, ATOMIC_WRITE = Access(False, Event.ATOMIC_READ), Access(True, Event.ATOMIC_WRITE)


def move(
    thread: Code,
    site: Code,
    access: Access,
    place: Place,
    register: Slot,
    size: Word,
    offset: Word = 0,
    lane: Word = 0,
    lane_bytes: int = 0,
    rows: tuple[Word, Word, Word] | None = None,
) -> None:
    """Between memory and `size` bytes of a register, from its byte `offset` on.

    With `lane_bytes`, a report counts lanes from `lane` on. `rows` repeats the access: so many
    times, so far apart in memory, and so far apart in the register.

    After a fault it leaves the routine, since the interpreter has then run the whole instruction.
    """
    known, form = size if isinstance(size, int) else None, register.form
    require(form.size <= _LARGEST)
    arguments: list[Word] = [thread, site, *place, register.address + offset]
    if form.planes > 1:
        arguments += [form.size, word(lane) + (lane_bytes << 16)]
    if known is None:
        arguments.append(size)
    routine = _move(access, known, form.planes > 1, rows is not None)
    with when(routine(*arguments, *rows or ()), rarely=True):
        leave()


def probe(thread: Code, site: Code, place: Place, size: int, writes: bool) -> None:
    """Has the fault that `move` would have, and does nothing else."""
    with when(_probe(writes)(thread, site, *place, size), rarely=True):
        leave()


@routine
def _probe(writes: bool) -> None:
    thread, site, space, address, size = parameters(5)
    _find(thread, site, space, address, size, writes)


@routine
def _move(access: Access, known: int | None, is_checked: bool, has_rows: bool) -> None:
    thread, site, space, address, register = parameters(5)
    plane, lanes = parameters(2) if is_checked else (word(0), word(0))
    size = parameter() if known is None else known
    rows, pitch, step = parameters(3) if has_rows else (1, 0, 0)
    extent = _find(thread, site, space, address, (word(rows) - 1) * pitch + size, access.writes)
    flags, offset = extent.flags, address - extent.base
    is_private, local, keeps, is_silent = (
        (flags & flag).differs(0) for flag in (Is.PRIVATE, Is.LOCAL, Is.KEEPS_MARKS, Is.SILENT)
    )
    at = offset + is_private.select(thread, word(0))
    data, undef = extent.data + at, extent.undef
    if is_checked and access.event is not None:
        with when(Run(Thread(thread).run).logs.differs(0) & ~is_silent):
            index = word(0)
            if access.event is Event.WRITE:
                index, changes = reserve(thread, word(rows) * size)
                with each(rows) as row:
                    old_marks = undef.equals(0).select(undef, undef + at + row * pitch)
                    new = register + row * step
                    _compare(changes + row * size, new, data + row * pitch, old_marks, size)
            log(
                thread, access.event, site, address=extent.reported + offset, size=size,
                lane=lanes, local=local, rows=rows, pitch=pitch, data=index,
            )  # fmt: skip
    with each(rows) as row:
        ours, theirs = register + row * step, at + row * pitch
        pair = (data + row * pitch, ours)
        copy(*(pair if access.writes else pair[::-1]), size)
        if is_checked:
            slow = (thread, site, extent.address, offset + row * pitch, ours, plane, size, lanes)
            if access.writes:
                _write_marks(access, extent, theirs, ours, plane, size, keeps, slow)
            else:
                _read_marks(extent, theirs, ours, plane, size, slow)


def _compare(changes: Code, new: Code, old: Code, old_marks: Code, size: Word) -> None:
    def bytes_at(first: Code, count: int, *places: Code) -> list[Code]:
        return [load(place + first, 8, count) for place in places]

    def differences(first: Code, count: int) -> None:
        store(changes + first, Code.__xor__(*bytes_at(first, count, new, old)))

    def with_marks(first: Code, count: int) -> None:
        store(changes + first, Code.__or__(*bytes_at(first, count, changes, old_marks)))

    over_bytes(size, differences)
    with when(old_marks):
        over_bytes(size, with_marks)


def _read_marks(
    extent: Extent[Code],
    theirs: Code,
    ours: Code,
    plane: Code,
    size: Word,
    slow: tuple[Word, ...],
) -> None:
    for number, marks in ((TAGS, extent.tags), (UNDEF, extent.undef)):
        with when(marks) as branch:
            copy(ours + plane * number, marks + theirs, size)
            if number == UNDEF:
                with when(any_set(size, marks + theirs), rarely=True):
                    _marked_load()(*slow)
            branch.otherwise()
            fill(ours + plane * number, 0, size)


def _write_marks(
    access: Access,
    extent: Extent[Code],
    theirs: Code,
    ours: Code,
    plane: Code,
    size: Word,
    keeps: Code,
    slow: tuple[Word, ...],
) -> None:
    with when(keeps) as branch:
        copy(extent.undef + theirs, ours + plane * UNDEF, size)
        copy(extent.tags + theirs, ours + plane * TAGS, size)
        branch.otherwise()
        for marks in (extent.undef, extent.tags):
            with when(marks):
                fill(marks + theirs, 0, size)
        with when(any_set(size, ours + plane * UNDEF, ours + plane * TAGS), rarely=True):
            _marked_store(access.padded)(*slow)


def _lane_of(lanes: Code, byte: Code) -> Code:
    lane_bytes = lanes >> 16
    return (lanes & 0xFFFF) + lane_bytes.equals(0).select(word(0), byte // lane_bytes)


@routine
def _marked_load() -> None:
    """Undefined bytes that have no origin yet get this load. An `ORIGIN` row tells of the first."""
    thread, site, address, offset, register, plane, size, lanes = parameters(8)
    extent, undef, tags = Extent(address), register + plane * UNDEF, register + plane * TAGS
    is_plain = Run(Thread(thread).run).tags_unwritten.equals(0)
    with when(is_plain | (extent.flags & Is.KEEPS_MARKS).differs(0)):
        leave(tag_new(Mark.UNDEFINED)(thread, site, undef, tags, size))
    with when(load(known_tag(thread, site, Mark.UNWRITTEN), 8)):
        leave(tag_new(Mark.UNWRITTEN)(thread, site, undef, tags, size))
    with each(size) as byte:
        with when(load(undef + byte, 8).differs(0) & is_untagged(load(tags + byte, 8))):
            log(
                thread, Event.ORIGIN, site, rows=Mark.UNWRITTEN, pitch=-1,
                lane=_lane_of(lanes, byte), address=extent.reported + offset + byte,
                local=(extent.flags & Is.LOCAL).differs(0),
            )  # fmt: skip
            leave(tag_new(Mark.UNWRITTEN)(thread, site, undef, tags, size))


@routine
def _marked_store(padded: bool) -> None:
    """One row for each stretch of bytes with one origin. Memory keeps only some of the marks."""
    thread, site, address, offset, register, plane, size, lanes = parameters(8)
    extent = Extent(address)
    local = (extent.flags & Is.LOCAL).differs(0)
    kind, first, last = (Variable(word(0)) for _ in range(3))

    def tell() -> None:
        with when(kind.get()):
            log(
                thread, Event.MARKED_STORE, site, rows=kind.get() >> 8, local=local,
                pitch=origin_of(thread, kind.get() & 255), lane=_lane_of(lanes, first.get()),
                address=extent.reported + offset + first.get(), size=last.get() - first.get() + 1,
            )  # fmt: skip

    with each(size) as byte:
        undef, tag = (load(register + plane * number + byte, 8) for number in (UNDEF, TAGS))
        mark, own_tag = mark_of(tag, undef.differs(0))
        is_undefined = mark.equals(Mark.UNDEFINED)
        with when(mark):
            with when(mark.equals(Mark.UNWRITTEN) & extent.undef.differs(0)):
                store(extent.undef + offset + byte, local.select(undef, undef.like(255)))
            with when(local & ~is_undefined):
                store(extent.tags + offset + byte, tag)
            is_told = is_undefined.select(local.like(not padded), ~local)
            this = mark << 8 | own_tag
            with when(is_told):
                with when(this.differs(kind.get())):
                    tell()
                    kind.set(this)
                    first.set(byte)
                last.set(byte)
    tell()


def _holds(thread: Code, extent: Extent[Code], address: Code, size: Code, writes: Word) -> Code:
    offset, room = address - extent.base, extent.size
    allowed = (~extent.flags & writes & Is.WRITABLE).equals(0)
    allowed &= load(thread + extent.owner).differs(0)
    return offset.below(room) & ~size.above(room - offset) & allowed


def _find(
    thread: Code, site: Code, space: Code, address: Code, size: Code, writes: bool
) -> Extent[Code]:
    """If there is none, the routine gives 1."""
    group, run = Group(Thread(thread).group), Run(Thread(thread).run)
    found = Variable(load(group.cache + (site & CACHED - 1) * 8))
    with when(space.differs(GLOBAL)):
        surface = space.below(run.surface_count).select(
            run.surfaces + space * Extent.BYTES, run.nowhere
        )
        found.set(space.equals(LOCAL).select(group.local, surface))
    with when(~_holds(thread, Extent(found.get()), address, size, int(writes)), rarely=True):
        found.set(_search()(thread, site, space, address, size, int(writes)))
        with when(found.get().equals(0)):
            leave(1)
    if writes:
        with when(space.equals(LOCAL)):
            group.local_used = most(group.local_used, address + size, False)
    return Extent(found.get())


@routine
def extent_at() -> None:
    """The last that starts at or before an address."""
    thread, address = parameters(2)
    run = Run(Thread(thread).run)
    first, count = Variable(run.extents), Variable(run.extent_count)
    with repeat():
        with when(count.get().below(2)):
            leave(first.get())
        half = count.get() >> 1
        middle = first.get() + half * Extent.BYTES
        first.set(address.below(Extent(middle).base).select(first.get(), middle))
        count.set(count.get() - half)


@routine
def _search() -> None:
    thread, site, space, address, size, writes = parameters(6)
    with when(space.equals(GLOBAL) & Run(Thread(thread).run).stop.equals(0)):
        found = extent_at()(thread, address)
        with when(_holds(thread, Extent(found), address, size, writes)):
            store(Group(Thread(thread).group).cache + (site & CACHED - 1) * 8, found)
            leave(found)
    ask(thread, Request.FAULT, site)


def polls(address: Code) -> None:
    """The thread may be waiting for another, so its turn gets shorter."""
    thread = Thread(address)
    is_over = thread.limit.below(_POLL_STEPS) | Run(thread.run).shuffles.differs(0)
    thread.limit = is_over.select(word(0), thread.limit - _POLL_STEPS)
    Group(thread.group).polls = 1


@contextmanager
def alone(thread: Code, space: Word, is_needed: bool = True) -> Iterator[None]:
    """No other core does the same meanwhile. Nothing inside may fault, unless the launch stops."""
    if not is_needed:
        yield
        return
    run = Run(Thread(thread).run)
    lock, is_shared = run.lock, word(space).differs(LOCAL)  # a group has one core
    with when(is_shared), repeat() as taken:
        with when(swap_if(lock, word(0), word(1)) | run.stop.differs(0)):
            jump(taken)
    yield
    with when(is_shared):
        fence()
        store(lock, 0)
