"""The work on one file, as a value that can be sent to another process or machine."""

from __future__ import annotations

import io
from collections.abc import Generator, Iterable
from contextlib import redirect_stderr, redirect_stdout
from typing import Any, NamedTuple, Protocol

from genxpy import files
from genxpy.batch.failures import Failure, failure_of
from genxpy.batch.sources import Source
from genxpy.diagnostics import GenxpyError, Location
from genxpy.framework.plugins.registry import Registry


class Task(Protocol):
    """It must pickle, and so must what it returns."""

    def __call__(self, data: bytes, path: str, plugins: Registry) -> Any: ...


class Outcome(NamedTuple):
    value: Any = None
    failure: Failure | None = None
    stdout: str = ""
    stderr: str = ""
    """What the task printed, held back so that files speak in order."""


class Executor(Protocol):
    def map(self, task: Task, sources: Iterable[Source]) -> Generator[Outcome, None, None]:
        """One outcome a source, in order. Closing the iterator ends the work."""
        ...


class InProcess:
    """The executor for one file: nothing to start, and a debugger works."""

    def __init__(self, plugins: Registry) -> None:
        self._plugins = plugins

    def map(self, task: Task, sources: Iterable[Source]) -> Generator[Outcome, None, None]:
        for source in sources:
            if isinstance(data := read(source), Outcome):
                yield data
            else:
                yield attempt(task, data, source.label, self._plugins)


def read(source: Source) -> bytes | Outcome:
    try:
        return files.read_bytes(source.path)
    except (GenxpyError, OSError, MemoryError) as error:
        return Outcome(failure=failure_of(error, source.label))


def attempt(task: Task, data: bytes, label: str, plugins: Registry) -> Outcome:
    try:
        return Outcome(task(data, label, plugins))
    except BrokenPipeError:
        raise
    except Exception as error:
        return Outcome(failure=failure_of(error, label))


def attempt_quietly(task: Task, data: bytes, label: str, plugins: Registry) -> Outcome:
    with redirect_stdout(io.StringIO()) as stdout, redirect_stderr(io.StringIO()) as stderr:
        outcome = attempt(task, data, label, plugins)
    return outcome._replace(stdout=stdout.getvalue(), stderr=stderr.getvalue())


def lost(label: str, code: int | None) -> Outcome:
    """The outcome of a file whose worker ended with this code."""
    import signal

    names = {-number: number.name for number in signal.Signals}
    how = f"was killed by {names[code]}" if code in names else f"exited with status {code}"
    note = "run this file alone to see why; the other files were not affected"
    return failed(GenxpyError(f"its worker {how}", Location(label), notes=[note]))


def timed_out(label: str, seconds: float) -> Outcome:
    message = f"timed out: not done after {seconds:g} s, so its worker was stopped"
    return failed(GenxpyError(message, Location(label), notes=["--timeout allows more time"]))


def failed(error: GenxpyError) -> Outcome:
    return Outcome(failure=failure_of(error))
