"""The loop in which one core starts work-groups, and lets their threads take turns."""

from __future__ import annotations

from enum import IntEnum

from genxpy.native.code.bits import Code
from genxpy.native.code.statements import (
    Variable,
    add_atomically,
    call_at,
    copy,
    fill,
    leave,
    load,
    parameter,
    repeat,
    routine,
    store,
    when,
    word,
)
from genxpy.native.log import log
from genxpy.native.operations.barriers import gate_of, go_on
from genxpy.native.state import Extent, Gate, Group, Run, Thread
from genxpy.runtime.events import Event


class Status(IntEnum):
    IDLE = 0
    """It has no group, and may take none."""
    BUSY = 1
    STUCK = 2
    """No thread of its group can go on."""
    OUT_OF_STEPS = 3
    """The thread that ran last has used all that it may."""


@routine
def work(is_checked: bool) -> None:
    """It comes back after a slice of steps, so that Python can tell of progress, or cancel."""
    group = Group(parameter())
    run, spent = Run(group.run), Variable(word(0))
    with repeat():
        with when(run.stop):
            leave(Status.IDLE)
        with when(group.alive.equals(0)):
            _start_group(group, run)
        place = group.backwards.equals(0).select(group.cursor, run.threads - 1 - group.cursor)
        rank = load(run.thread_order + (place + group.index * run.shuffles) % run.threads * 8)
        group.cursor += 1
        with when(load(group.ends + rank * 8).equals(0)):
            _give_turn(group, run, rank, spent, is_checked)
        with when(group.alive.differs(0) & group.cursor.equals(run.threads)):
            with when(group.moved.equals(0)):
                leave(Status.STUCK)
            group.cursor, group.moved, group.backwards = 0, 0, group.backwards ^ run.shuffles
            with when(run.shuffles):
                leave(Status.BUSY)
        with when(spent.get().above(run.slice)):
            leave(Status.BUSY)


def _spell(number: Code, sizes: Code, ids: Code) -> None:
    """As x, y and z, where x counts fastest."""
    for axis in range(3):
        size = load(sizes + 8 * axis)
        store(ids + 8 * axis, number % size)
        number //= size


def _start_group(group: Group[Code], run: Run[Code]) -> None:
    with when(group.may_take.equals(0)):
        leave(Status.IDLE)
    with when(~(number := add_atomically(run.next, 1)).below(run.total)):
        leave(Status.IDLE)
    group.may_take, group.index = group.may_take - 1, number
    with when(run.group_order):
        group.index = load(run.group_order + number * 8)
    _spell(group.index, run.groups, group.ids)
    group.alive, group.free = run.threads, group.memory
    group.cursor, group.moved, group.backwards = 0, 0, 0
    for array in (group.blocks, group.ends):
        fill(array, 0, run.threads * 8)
    fill(group.barriers, 0, run.barriers * Gate.BYTES)
    local = Extent(group.local)
    with when(group.local_used):
        for plane, byte in ((local.data, 0), (local.undef, 255), (local.tags, 0)):
            with when(plane):
                fill(plane, byte, group.local_used)
    group.local_used = 0


def _start_thread(group: Group[Code], run: Run[Code], rank: Code) -> None:
    thread = Thread(group.free)
    store(group.blocks + rank * 8, thread.address)
    group.free += run.thread_bytes
    thread.group, thread.run, thread.rank = group.address, run.address, rank
    thread.steps, thread.waiting, thread.passed = 0, 0, 0
    _spell(rank, run.local, thread.ids)
    fill(thread.signalled, 0, run.barriers * 8)
    copy(thread.address + run.image_offset, run.image + rank * run.image_step, run.image_bytes)


def _give_turn(
    group: Group[Code], run: Run[Code], rank: Code, spent: Variable, is_checked: bool
) -> None:
    with when(is_new := load(group.blocks + rank * 8).equals(0)):
        _start_thread(group, run, rank)
    thread = Thread(load(group.blocks + rank * 8))
    with (
        when(thread.waiting),
        when(~gate_of(group.address, thread.waiting - 1).round.below(thread.awaited)),
    ):
        go_on(thread, is_checked)
    with when(thread.waiting.equals(0)):
        before, group.moved, group.last = thread.steps, 1, thread.address
        thread.limit = before + run.turn
        with when(call_at(run.entry, thread.address, is_new)) as branch:
            spent.set(
                spent.get() + thread.waiting.equals(0).select(run.turn, thread.steps - before)
            )
            with when(thread.steps.above(run.most_steps) & run.stop.equals(0)):
                leave(Status.OUT_OF_STEPS)
            branch.otherwise()
            spent.set(spent.get() + thread.steps - before)
            _end_thread(group, run, thread, is_new, is_checked)


def _end_thread(
    group: Group[Code], run: Run[Code], thread: Thread[Code], is_new: Code, is_checked: bool
) -> None:
    store(group.ends + thread.rank * 8, thread.site + 1)
    with when(run.results):
        place = run.results + (group.index * run.threads + thread.rank) * run.result_bytes
        copy(place, thread.address + run.result_offset, run.result_bytes)
    with when(is_new & thread.passed.equals(0)):  # the next thread finds its memory in the cache
        store(group.blocks + thread.rank * 8, 0)
        group.free = thread.address
    group.alive -= 1
    with when(group.alive.equals(0)):
        add_atomically(run.done, 1)
        if is_checked:
            with when(run.logs):
                log(thread.address, Event.GROUP_END, thread.site)
