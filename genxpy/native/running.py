"""Runs a compiled kernel over a grid: its groups go to all cores, or to one if they are watched."""

from __future__ import annotations

import ctypes
import os
import threading
import time
from collections.abc import Callable
from math import prod
from typing import Any

import numpy as np

from genxpy.interpreter.strict.device import Device
from genxpy.ir import VOID
from genxpy.native.compiled import Compiled
from genxpy.native.constants import aligned, unpacked
from genxpy.native.extents import Extents, bytes_at
from genxpy.native.requests import Requests
from genxpy.native.rows import Rows
from genxpy.native.scheduler import Status
from genxpy.native.state import BARRIERS, CACHED, Extent, Group, Is, Request, Run, Thread, peek
from genxpy.runtime.engine import Launch
from genxpy.runtime.grid import Position

_WORD = ctypes.c_uint64
_HOST = ctypes.CFUNCTYPE(_WORD, _WORD, _WORD, _WORD)
_WORK = ctypes.CFUNCTYPE(_WORD, _WORD)
_TURN, _FIRST_SLICE, _SLICE = 1 << 17, 1 << 12, 1 << 20
"""In steps: of a thread; and of a core, until it looks up for the first time, and later."""
_RESIDENT_BYTES = 256 << 20
_SHUFFLED_GROUPS = 8
_PATIENCE = 64
_TICK_SECONDS = 0.1
NO_LIMIT = (1 << 64) - 1


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Running:
    def __init__(
        self,
        compiled: Compiled,
        device: Device,
        launch: Launch,
        arguments: Callable[[Position], list[Any]],
        most_steps: int = NO_LIMIT,
    ) -> None:
        program = self._program = compiled.program
        self._launch, self._work = launch, _WORK(compiled.work)
        self._memory = aligned(Run.BYTES)
        run = self._run = Run(self._memory.ctypes.data)
        extents = self._extents = Extents(program, device, run)
        extents.lay_out(launch, arguments)
        self._rows = Rows(program, run, launch, device.memory)
        self._requests = Requests(program, device, launch, run, extents, self._rows)
        device.watcher.log = self._rows.interpreter_log()
        self._local_bytes, self._host = device.allocations.local_bytes, _HOST(self._serve)
        self._lock, self._told = threading.Lock(), time.monotonic()
        self._failure: BaseException | None = None
        self._set_grid()
        run.entry, run.variants = compiled.entry, compiled.variants.ctypes.data
        run.host = ctypes.cast(self._host, ctypes.c_void_p).value or 0
        run.turn, run.slice, run.most_steps = min(_TURN, most_steps), _FIRST_SLICE, most_steps
        run.barriers = BARRIERS if compiled.names_barriers else 1
        run.tags_unwritten = device.watcher.goes_on
        bytes_at(run.origins, 256 * 8)[:] = 255
        run.result_offset = program.functions[program.kernel].result
        run.result_bytes = program.forms.total(program.kernel.return_type)
        self._results = np.zeros((run.total * run.threads, run.result_bytes), np.uint8)
        run.results = self._results.ctypes.data if run.result_bytes else 0
        is_alone = compiled.needs_one_core or extents.has_shared_stack or run.shuffles
        self._cores = 1 if is_alone else min(cores(), run.total)

    def _set_grid(self) -> None:
        run, grid, keep = self._run, self._launch.grid, self._extents.keep
        triples = (
            (run.groups, grid.groups),
            (run.local, grid.local),
            (run.offset, self._launch.offset),
        )
        for address, numbers in triples:
            bytes_at(address, 24).view(np.uint64)[:] = numbers
        run.total, run.threads = prod(grid.groups), prod(grid.local)
        run.thread_order = keep(np.arange(run.threads, dtype=np.int64))
        if (seed := self._launch.shuffle) is not None:
            random, run.shuffles = np.random.default_rng(seed), 1
            run.group_order = keep(random.permutation(run.total).astype(np.int64))
            run.thread_order = keep(random.permutation(run.threads).astype(np.int64))
        elif first := self._launch.first_group:
            run.group_order = keep(np.roll(np.arange(run.total, dtype=np.int64), -first))

    def run(self) -> list[Any]:
        """Gives each thread's result, unless there is none."""
        helpers: list[threading.Thread] = []

        def after_slice() -> None:
            self._run.slice = _SLICE
            while len(helpers) + 1 < self._cores and peek(self._run.next) < self._run.total:
                helpers.append(threading.Thread(target=self._core, args=(lambda: None,)))
                helpers[-1].start()
            self._tick()

        try:
            self._core(after_slice)
            while alive := [helper for helper in helpers if helper.is_alive()]:
                alive[0].join(_TICK_SECONDS)
                self._tick()
            if not self._failure:
                self._rows.flush()
        finally:
            self._run.stop = 1
            for helper in helpers:
                helper.join()
            self._rows.close()
            self._extents.copy_back()
            self._host = None  # type: ignore[assignment]
        if self._failure:
            raise self._failure
        type, forms = self._program.kernel.return_type, self._program.forms
        return [] if type is VOID else [unpacked(row, type, forms) for row in self._results]

    def _tick(self) -> None:
        if time.monotonic() - self._told > _TICK_SECONDS and not self._run.stop:
            self._told = time.monotonic()
            with self._lock:
                self._rows.flush()
                self._launch.progress(peek(self._run.done))

    def _serve(self, thread: int, request: int, site: int) -> int:
        """Nothing may be raised into generated code."""
        try:
            with self._lock:
                serve = self._requests.serve
                return not self._run.stop and serve(Thread(thread), Request(request), site)
        except BaseException as error:
            self._fail(error)
            return 0

    def _fail(self, error: BaseException) -> None:
        """The checks hear of all that came before, and may have something else to raise."""
        with self._lock:
            if not self._run.stop:
                self._run.stop, self._run.surface_count, self._failure = 1, 0, error
                try:
                    self._rows.flush()
                except BaseException as earlier:
                    self._failure = earlier

    def _core(self, after_slice: Callable[[], object]) -> None:
        try:
            self._take_groups(after_slice)
        except BaseException as error:
            self._fail(error)

    def _take_groups(self, after_slice: Callable[[], object]) -> None:
        """One at a time; but more while none ends, as they may wait for one yet to start."""
        run, stalled = self._run, 0
        resident: list[Group[int]] = []
        spare: list[Group[int]] = []
        most = max(_RESIDENT_BYTES // self._cores // sum(self._group_sizes()), 2)
        room = usual = min(_SHUFFLED_GROUPS, most) if run.shuffles else 1
        while not run.stop:
            for group in resident:
                group.may_take = 0
            for _ in range(min(room - len(resident), run.total - peek(run.next))):
                resident.append(spare.pop() if spare else self._new_group())
                resident[-1].may_take = 1
            if not resident:
                return
            if room == len(resident) == 1:
                resident[0].may_take = NO_LIMIT
            before = [(group.address, group.index) for group in resident]
            for group in list(resident):
                group.polls = 0
                if not self._is_busy_after_slice(group):
                    resident.remove(group)
                    spare.append(group)
                after_slice()
            if before != [(group.address, group.index) for group in resident]:
                room, stalled = usual, 0
            is_polling = not run.shuffles and any(group.polls for group in resident)
            if (stalled := stalled + (_PATIENCE // 4 if is_polling else 1)) > _PATIENCE:
                room, stalled = min(2 * len(resident), most), 0
            if run.shuffles:  # so that a thread runs between any two pauses of most others
                resident.reverse()

    def _is_busy_after_slice(self, group: Group[int]) -> bool:
        status = self._work(group.address)
        with self._lock:
            if status == Status.STUCK:
                raise self._requests.stuck(group)
            if status == Status.OUT_OF_STEPS:
                raise self._requests.out_of_steps(Thread(group.last))
        return bool(status == Status.BUSY)

    def _group_sizes(self) -> tuple[int, ...]:
        run, local = self._run, self._local_bytes * self._program.forms.planes
        return Group.BYTES, run.threads * run.thread_bytes, 8 * run.threads, 8 * run.threads, local

    def _new_group(self) -> Group[int]:
        address, *parts, data = [self._extents.keep(aligned(size)) for size in self._group_sizes()]
        group, size = Group(address), self._local_bytes
        group.run, (group.memory, group.blocks, group.ends) = self._run.address, parts
        bytes_at(group.cache, 8 * CACHED).view(np.uint64)[:] = self._run.nowhere
        local = Extent(group.local)
        local.size, local.flags, local.data = size, Is.WRITABLE | Is.LOCAL, data
        if self._program.forms.planes > 1:
            local.undef, local.tags, group.local_used = data + size, data + 2 * size, size
        return group
