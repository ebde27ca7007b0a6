"""What a reduced module must still do: fail a pipeline in the same way, or satisfy a command."""

from __future__ import annotations

import io
import re
import signal
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory

from genxpy.batch.failures import failure_of
from genxpy.batch.transforming import Transform
from genxpy.diagnostics import GenxpyError, Location
from genxpy.framework import PassError
from genxpy.framework.blame import explanation_of, plugin_frames
from genxpy.framework.plugins.registry import Registry
from genxpy.toolchain import process

# Names, numbers and types change as the module shrinks, and so does the witness of a difference.
_PARTICULARS = re.compile(r"(?<=computes):.*|[%@!]\S+|<.*>|\d+")


class _OutOfTime(BaseException):
    """No `except Exception` in a pass can swallow it."""


class PipelineFault:
    """The way in which a pipeline fails on `text`. `summary` tells it."""

    def __init__(self, task: Transform, text: str, path: str, plugins: Registry, seconds: float):
        self._task, self._path, self._plugins, self._seconds = task, path, plugins, seconds
        try:
            error = self._error(text)
        except _OutOfTime:
            message = f"the pipeline did not finish in {seconds:g} seconds; --timeout allows more"
            raise GenxpyError(message, Location(path)) from None
        if error is None:
            hint = [] if task.settings["check"] else ["--check also looks for a wrong result"]
            message = f"'{task.pipeline}' does not fail on this file, so there is nothing to keep"
            raise GenxpyError(message, Location(path), notes=hint)
        if not isinstance(error, PassError) and not explanation_of(error):
            raise error  # the input's fault, not a pass's
        self.summary, self._kind = failure_of(error).diagnostic.message, _kind(error)

    def shows_in(self, text: str) -> bool:
        try:
            error = self._error(text)
        except _OutOfTime:
            return False
        return error is not None and _kind(error) == self._kind

    def _error(self, text: str) -> Exception | None:
        try:
            with (
                redirect_stdout(io.StringIO()),
                redirect_stderr(io.StringIO()),
                _limit(self._seconds),
            ):
                self._task(text.encode("utf-8", "surrogateescape"), self._path, self._plugins)
        except Exception as error:
            return error
        return None


def _kind(error: Exception) -> tuple[object, ...]:
    """An exception is told by the line that raised it, and a failed check by its words."""
    if isinstance(error, GenxpyError):
        cause = error.__cause__ or error
        return _PARTICULARS.sub("", error.message), plugin_frames(cause.__traceback__)
    *_, (frame, line) = traceback.walk_tb(error.__traceback__)
    return type(error), frame.f_code.co_filename, line, plugin_frames(error.__traceback__)


@contextmanager
def _limit(seconds: float) -> Iterator[None]:
    def expire(*_: object) -> None:
        raise _OutOfTime

    previous = signal.signal(signal.SIGALRM, expire)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)


class CommandFault:
    """A shell command that exits with 0 on `text`. The file is its `$1`, or else its last word."""

    def __init__(self, command: str, text: str, path: str, seconds: float) -> None:
        self._script = command if re.search(r"\$\{?[1@*]", command) else f'{command} "$1"'
        self._name, self._seconds = Path(path).stem + ".ll", seconds
        self.summary = f"`{command}` exits with 0"
        try:
            finished = self._run(text)
        except TimeoutError:
            message = f"the test did not finish in {seconds:g} seconds; --timeout allows more"
            raise GenxpyError(message, Location(path)) from None
        if finished.status:
            message = f"the test must exit with 0 on the input, and exits with {finished.status}"
            notes = [f"it ran as: {self._script}", *finished.errors.splitlines()[-10:]]
            raise GenxpyError(message, Location(path), notes=notes)

    def shows_in(self, text: str) -> bool:
        try:
            return self._run(text).status == 0
        except TimeoutError:
            return False

    def _run(self, text: str) -> process.Finished:
        with TemporaryDirectory(prefix="genxpy-") as folder:
            (file := Path(folder, self._name)).write_text(text, "utf-8", "surrogateescape")
            return process.run(["sh", "-c", self._script, "sh", str(file)], seconds=self._seconds)
