"""The executor that uses worker processes on this machine, and outlives any of them."""

from __future__ import annotations

import gc
import multiprocessing
import os
import signal
import sys
import time
from collections.abc import Generator, Iterable
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from typing import Any

from genxpy.batch.sources import Source
from genxpy.batch.tasks import Outcome, Task, attempt_quietly, lost, read, timed_out
from genxpy.framework.plugins.registry import Registry, registry
from genxpy.toolchain.signals import unwinding_on_signals

# How far work may run ahead of a slow file, whose outcome the later ones must wait for.
_AHEAD = 32
_GRACE_SECONDS = 2.0
_COLLECT_AFTER = 1 << 20  # bytes of input


class Processes:
    def __init__(self, plugins: Registry, count: int, timeout: float | None) -> None:
        self._plugins = plugins
        self._count = count
        self._timeout = timeout

    def map(self, task: Task, sources: Iterable[Source]) -> Generator[Outcome, None, None]:
        waiting = iter(sources)
        workers: list[_Worker] = []
        done: dict[int, Outcome] = {}
        started = given = 0
        try:
            while True:
                while started - given < _AHEAD * self._count and self._has_room(workers):
                    if (source := next(waiting, None)) is None:
                        break
                    if isinstance(data := read(source), Outcome):
                        done[started] = data
                    else:
                        self._idle_worker(workers, task).start(started, data, source.label)
                    started += 1
                if given in done:
                    yield done.pop(given)
                    given += 1
                elif given == started:
                    return
                else:
                    self._collect(workers, done)
        finally:
            for worker in workers:
                worker.stop()

    def _has_room(self, workers: list[_Worker]) -> bool:
        return sum(worker.index is not None for worker in workers) < self._count

    def _idle_worker(self, workers: list[_Worker], task: Task) -> _Worker:
        for worker in [worker for worker in workers if worker.index is None]:
            if worker.process.is_alive():
                return worker
            workers.remove(worker)
            worker.stop()
        workers.append(_Worker(task, self._plugins, self._timeout, workers))
        return workers[-1]

    def _collect(self, workers: list[_Worker], done: dict[int, Outcome]) -> None:
        """Wait until some file is finished, has killed its worker, or is out of time."""
        busy = {worker.index: worker for worker in workers if worker.index is not None}
        limit = self._timeout or float("inf")
        left = min(worker.since for worker in busy.values()) + limit - time.monotonic()
        watched = [w.pipe for w in busy.values()] + [w.process.sentinel for w in busy.values()]
        wait(watched, min(max(left, 0), 3600))
        for index, worker in busy.items():
            if outcome := worker.outcome(limit):
                done[index], worker.index = outcome, None


class _Worker:
    def __init__(
        self, task: Task, plugins: Registry, timeout: float | None, others: list[_Worker]
    ) -> None:
        # A fork starts with everything imported. Elsewhere than Linux it is not safe.
        forks = sys.platform == "linux"
        context: Any = multiprocessing.get_context("fork" if forks else "spawn")
        self.pipe, theirs = context.Pipe()
        inherited = [self.pipe, *(other.pipe for other in others)] if forks else []
        arguments = (theirs, inherited, task, plugins if forks else plugins.sources, timeout)
        self.process = context.Process(target=_serve, args=arguments)
        self.process.start()
        theirs.close()
        self.index: int | None = None
        self.label = ""
        self.since = 0.0

    def start(self, index: int, data: bytes, label: str) -> None:
        self.index, self.label, self.since = index, label, time.monotonic()
        with suppress(OSError):  # it has died, which `outcome` will find
            self.pipe.send((data, label))

    def outcome(self, limit: float) -> Outcome | None:
        alive = self.process.is_alive()
        try:
            if self.pipe.poll():
                return self.pipe.recv()  # type: ignore[no-any-return]
        except (EOFError, OSError):
            alive = False
            self.process.join(5)
        late = time.monotonic() - self.since >= limit
        if alive and not late:
            return None
        self.stop()
        return timed_out(self.label, limit) if late else lost(self.label, self.process.exitcode)

    def stop(self) -> None:
        self.process.terminate()  # it ends the compiler that it waits for, and removes its files
        self.process.join(_GRACE_SECONDS)
        if hasattr(os, "killpg") and not self.pipe.closed:
            with suppress(OSError):  # with the verifier that it may be waiting for
                os.killpg(self.process.pid, signal.SIGKILL)
        self.process.kill()
        self.process.join()
        self.pipe.close()


def _serve(
    pipe: Connection, inherited: list[Connection], task: Task, plugins: Any, timeout: float | None
) -> None:
    if hasattr(os, "setpgid"):
        os.setpgid(0, 0)
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is for the parent to act on
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    for other in inherited:
        other.close()  # or this worker would never see its parent go
    server = Server(task, registry(plugins), timeout)
    with unwinding_on_signals(), suppress(EOFError, OSError):
        while True:
            pipe.send(server.work(*pipe.recv()))


class Server:
    """A worker's side: does one file after another, in memory that does not grow."""

    def __init__(self, task: Task, plugins: Registry, timeout: float | None) -> None:
        self._task, self._plugins, self._timeout = task, plugins, timeout
        self._uncollected = 0
        gc.freeze()

    def work(self, data: bytes, label: str) -> Outcome:
        # IR is full of cycles, and Python's own collector lets dead modules pile up.
        if self._uncollected > _COLLECT_AFTER:
            self._uncollected = 0
            gc.collect()
        self._uncollected += len(data) + 4096
        self._set_alarm(self._timeout and min(self._timeout + 5, 1e8))
        outcome = attempt_quietly(self._task, data, label, self._plugins)
        self._set_alarm(None)
        return outcome

    @staticmethod
    def _set_alarm(seconds: float | None) -> None:
        """So that a hung worker ends even when its parent was killed first."""
        if hasattr(signal, "setitimer"):
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.setitimer(signal.ITIMER_REAL, seconds or 0)
