"""What runs on a Dask worker.

Each of its threads keeps a child process that does the files. A file that crashes or hangs then
costs the cluster nothing, and no plugin stays loaded in a worker that others share.
"""

from __future__ import annotations

import os
import pickle
import subprocess
import sys
import tempfile
import threading
from collections import deque
from contextlib import suppress
from dataclasses import dataclass

from genxpy import __version__
from genxpy.batch.failures import failure_of
from genxpy.batch.processes import Server
from genxpy.batch.tasks import Outcome, lost, timed_out
from genxpy.diagnostics import GenxpyError

_IDLE_SECONDS = 300  # after which a child ends, in case its client could not say goodbye


@dataclass(frozen=True)
class Job:
    token: str
    version: str
    payload: bytes
    """The task and the plugins' bundle, pickled: only the child opens them."""
    timeout: float | None


@dataclass(frozen=True)
class Item:
    """A class, because Dask would look for its own keys in a bare string or tuple."""

    data: bytes
    label: str


_children: dict[tuple[str, int], _Child] = {}
_finished: deque[str] = deque(maxlen=1024)


def identity(job: Job) -> Job:
    return job


def work(job: Job, item: Item) -> bytes:
    """The pickled outcome of one file."""
    key = (job.token, threading.get_ident())
    child = _children.get(key)
    if child is None or not child.claim():
        if job.version != __version__:
            raise GenxpyError(f"a Dask worker has genxpy {__version__}, and this is {job.version}")
        child = _children[key] = _Child(job)
    if job.token in _finished:  # a file that was queued here when its client was interrupted
        finish(job.token)
        return b""
    return child.work(item)


def finish(token: str) -> None:
    _finished.append(token)
    for key in list(_children):
        if key[0] == token and (child := _children.pop(key, None)):
            child.stop()


class _Child:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._folder = tempfile.TemporaryDirectory(prefix="genxpy-")
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, self._folder.name],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        assert self._process.stdin and self._process.stdout
        self._requests, self._replies = self._process.stdin, self._process.stdout
        self._timer = threading.Timer(0, self.stop)
        self._expired = False
        with suppress(OSError):
            pickle.dump((job.payload, job.timeout), self._requests)
            self._requests.flush()
        try:
            problem = pickle.load(self._replies)
        except (EOFError, pickle.UnpicklingError):
            problem = "its process died"
        if problem:
            self.stop()
            raise GenxpyError("a Dask worker cannot load the plugins", notes=problem.splitlines())

    def claim(self) -> bool:
        """Whether it can take another file."""
        self._timer.cancel()
        if self._timer.is_alive():
            self._timer.join()
        if self._process.poll() is None:
            return True
        self.stop()
        return False

    def work(self, item: Item) -> bytes:
        limit = self._job.timeout
        if limit:
            self._stop_after(limit)
        try:
            pickle.dump((item.data, item.label), self._requests)
            self._requests.flush()
            outcome: bytes = pickle.load(self._replies)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            code = self._process.wait()
            late = limit and self._expired and timed_out(item.label, limit)
            outcome = pickle.dumps(late or lost(item.label, code))
        self._stop_after(_IDLE_SECONDS)
        return outcome

    def _stop_after(self, seconds: float) -> None:
        self._timer.cancel()
        self._timer = threading.Timer(min(seconds, threading.TIMEOUT_MAX), self._expire)
        self._timer.daemon = True
        self._timer.start()

    def _expire(self) -> None:
        self._expired = True
        self.stop()

    def stop(self) -> None:
        self._timer.cancel()
        self._process.kill()
        self._process.wait()
        for pipe in (self._requests, self._replies):
            with suppress(OSError):
                pipe.close()
        self._folder.cleanup()


def _serve(folder: str) -> None:
    """The child: pickles come on stdin, and go out on what was stdout."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)

    def reply(value: object) -> None:
        pickle.dump(value, replies)
        replies.flush()

    payload, timeout = pickle.load(requests)
    try:
        task, bundle = pickle.loads(payload)
        server = Server(task, bundle.unpack(folder), timeout)
    except Exception as error:
        reply(failure_of(error).text)
        return
    reply(None)
    while True:
        outcome: Outcome = server.work(*pickle.load(requests))
        reply(pickle.dumps(outcome))


if __name__ == "__main__":
    import shutil

    with suppress(EOFError, OSError, KeyboardInterrupt):  # its worker has gone
        _serve(sys.argv[1])
    shutil.rmtree(sys.argv[1], ignore_errors=True)
    os._exit(0)  # with nobody left to flush a reply to
