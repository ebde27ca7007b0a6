"""Runs an outside program under a time limit, and leaves none of its processes behind."""

from __future__ import annotations

import os
import signal
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from typing import NamedTuple

from genxpy.diagnostics import GenxpyError
from genxpy.toolchain.signals import signals_deferred

DEFAULT_SECONDS = 600.0


class Finished(NamedTuple):
    status: int
    """Negative for a signal."""
    output: bytes
    errors: str


def run(
    command: Sequence[str],
    *,
    stdin: bytes = b"",
    folder: str | None = None,
    environment: Mapping[str, str] | None = None,
    seconds: float = DEFAULT_SECONDS,
) -> Finished:
    """`environment` adds to this process's own."""
    name = os.path.basename(command[0])
    with ExitStack() as stack:
        try:
            with signals_deferred():
                process = subprocess.Popen(
                    command,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.PIPE,
                    cwd=folder,
                    env={**os.environ, **(environment or {})},
                    start_new_session=True,
                )
                stack.callback(_end, stack.enter_context(process))
        except OSError as error:
            raise GenxpyError(f"cannot run {name}: {error.strerror}") from None
        try:
            output, errors = process.communicate(stdin, timeout=seconds)
        except subprocess.TimeoutExpired:
            raise TimeoutError(f"{name} did not finish in {seconds:g} seconds") from None
    return Finished(process.returncode, output, errors.decode("utf-8", "replace"))


def _end(process: subprocess.Popen[bytes]) -> None:
    """A compiler driver has children of its own, which are in its group."""
    if process.returncode is not None:
        return
    with suppress(OSError):
        if hasattr(os, "killpg"):
            os.killpg(process.pid, signal.SIGKILL)
        process.kill()
    process.wait()
