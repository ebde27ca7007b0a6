"""The turns that threads and work-groups take, and the error for a group that can go no further."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from random import Random
from typing import Any

from genxpy.analysis.source.location import whereabouts
from genxpy.interpreter.state.group import Group
from genxpy.interpreter.stepping.executor import Executor
from genxpy.interpreter.stepping.running import RunningThread
from genxpy.ir import Function, GlobalVariable, Instruction, as_int, strip_casts
from genxpy.runtime.errors import ExecutionError, UndefinedBehavior
from genxpy.runtime.grid import Grid, Position

Threads = list[RunningThread]
_RESIDENT = 8


def run_groups(
    groups: Iterator[Threads],
    ended: Callable[[Threads], object] = lambda threads: None,
    random: Random | None = None,
) -> None:
    """Threads take turns, each until it returns, has to wait or pauses.

    One group runs at a time, or several with `random`. More start while all threads only poll.
    """
    running: list[Threads] = []
    queue: Threads = []
    room = usual = _RESIDENT if random else 1
    while True:
        while len(running) < room and (threads := next(groups, None)):
            running.append(threads)
            for thread in threads:
                queue.insert(random.randint(0, len(queue)) if random else len(queue), thread)
        if not running:
            return
        for thread in queue:
            try:
                thread.run()
            except UndefinedBehavior as fault:
                _look_for_the_writer(thread, queue, fault)
                raise
        # Backwards, so that each thread runs between any two pauses of most others.
        queue = [thread for thread in queue if thread.frames][:: -1 if random else 1]
        if all(thread.is_polling for thread in queue if thread.can_run):
            room = 2 * len(running)
        for threads in list(running):
            if not any(thread.frames for thread in threads):
                running.remove(threads)
                room = usual
                ended(threads)
            elif not any(thread.can_run for thread in threads):
                raise deadlock(threads)


def _look_for_the_writer(failed: RunningThread, queue: Threads, fault: ExecutionError) -> None:
    """A lane may be undefined since it was read too early. Then the race is what to report."""
    if failed.group.has_read_unwritten and fault.rule in ("undefined-store", "undefined-use"):
        failed.machine.computed = None
        for other in queue:
            if other.group is failed.group and other is not failed:
                with suppress(ExecutionError):
                    other.run()


def construct(machine: Executor, group: Group, grid: Grid) -> None:
    """Run the functions that `llvm.global_ctors` lists."""
    listed = machine.module.symbol("llvm.global_ctors")
    if not isinstance(listed, GlobalVariable):
        return
    rows: list[Any] = [
        getattr(row, "operands", ()) for row in getattr(listed.initializer, "operands", ())
    ]
    machine.is_starting = True
    for row in sorted((row for row in rows if len(row) > 1), key=lambda r: as_int(r[0]) or 0):
        function = strip_casts(row[1])
        if isinstance(function, Function) and not function.is_declaration:
            run_groups(iter([[RunningThread(machine, group, Position(grid), function, [])]]))
    machine.is_starting = False


def deadlock(threads: Threads) -> ExecutionError:
    """The error for a group in which no thread can go on."""
    waiter = next(thread for thread in threads if thread.waiting)
    assert waiter.waiting is not None
    absent = [thread for thread in threads if thread.position.rank not in waiter.waiting.arrived]
    notes = [
        f"{other.position.label} {'waits' if other.waiting else 'returned'} {whereabouts(other.op)}"
        for other in absent[:4]
        if other.op
    ]
    if len(absent) > 4:
        notes.append(f"and {len(absent) - 4} more")
    reason = "not all threads reach this barrier"
    if absent and waiter.barriers[-1:] == [waiter.op]:
        skipped = _skipped(waiter.barriers, absent[0].barriers)
        if skipped is not waiter.op:
            place = whereabouts(waiter.barriers[-1])
            notes.append(f"{waiter.position.label} is left waiting {place}")
            waiter.op, waiter.frames = skipped, []
    return waiter.blame(UndefinedBehavior(reason, notes=notes, rule="divergent-barrier"))


def _skipped(longer: list[Instruction], shorter: list[Instruction]) -> Instruction:
    """The hardware only counts arrivals, so a thread that skips a barrier hangs a later one."""
    pairs = zip(reversed(longer), [*reversed(shorter), None], strict=False)
    return next((mine for mine, theirs in pairs if mine is not theirs), longer[-1])
