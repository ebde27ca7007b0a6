"""What `exec` needs of Linux to pass signals on, and to leave no process behind."""

from __future__ import annotations

import ctypes
import os
import signal
import struct
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

PASSED_ON = frozenset({
    signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM, signal.SIGUSR1, signal.SIGUSR2,
    signal.SIGALRM, signal.SIGWINCH,
})  # fmt: skip
_SET_PARENT_DEATH_SIGNAL, _SET_CHILD_SUBREAPER = 1, 36
_FROM_KERNEL = 0x80
_SIGNAL = struct.Struct("Iii116x")
_libc = ctypes.CDLL(None, use_errno=True)


class Signals:
    """Signals as a file to wait on. Unlike a handler, it tells who sent each."""

    def __init__(self) -> None:
        numbers = {*PASSED_ON, signal.SIGCHLD}
        self._mask = signal.pthread_sigmask(signal.SIG_BLOCK, numbers)
        bits = (ctypes.c_uint64 * 16)(sum(1 << number - 1 for number in numbers))
        self._file: int = _libc.signalfd(-1, bits, os.O_CLOEXEC | os.O_NONBLOCK)

    def fileno(self) -> int:
        return self._file

    def received(self) -> list[tuple[int, bool]]:
        """Each, and whether the terminal sent it, which means that the program has it too."""
        with suppress(BlockingIOError):
            records = _SIGNAL.iter_unpack(os.read(self._file, 64 * _SIGNAL.size))
            return [(number, code == _FROM_KERNEL) for number, _, code in records]
        return []

    def close(self) -> None:
        os.close(self._file)
        signal.pthread_sigmask(signal.SIG_SETMASK, self._mask)


def die_with_parent() -> None:
    """Even if that is killed."""
    _libc.prctl(_SET_PARENT_DEATH_SIGNAL, signal.SIGKILL, 0, 0, 0)


@contextmanager
def adopting_orphans() -> Iterator[None]:
    """A descendant whose parent ends becomes our child, where `end_children` finds it."""
    _libc.prctl(_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    try:
        yield
    finally:
        _libc.prctl(_SET_CHILD_SUBREAPER, 0, 0, 0, 0)


def children() -> set[int]:
    found = set()
    for name in filter(str.isdigit, os.listdir("/proc")):
        with suppress(OSError):  # it has just ended
            fields = Path("/proc", name, "stat").read_bytes().rpartition(b")")[2].split()
            if fields and int(fields[1]) == os.getpid():
                found.add(int(name))
    return found


def end(pid: int) -> int:
    """Kill a child, unless it has ended, and give its exit status or its signal, negated."""
    os.kill(pid, signal.SIGKILL)
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def end_children(spared: Collection[int]) -> None:
    """And theirs, which become ours as they go."""
    skipped = set(spared)
    while left := children() - skipped:
        for pid in left:
            try:
                end(pid)
            except PermissionError:  # it runs as another user
                skipped.add(pid)
