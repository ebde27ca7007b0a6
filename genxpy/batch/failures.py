"""What the user is told of an exception, and the exit status that goes with it."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from genxpy.diagnostics import Diagnostic, GenxpyError, Location

if TYPE_CHECKING:
    from genxpy.framework.blame import Reproducer


class Failure(NamedTuple):
    """An exception as plain data, which any process can send to another."""

    status: int
    diagnostic: Diagnostic
    text: str
    reproducer: Reproducer | None = None


def failure_of(error: Exception, path: str | None = None) -> Failure:
    """`path` is the file that was being worked on, for an error that names none."""
    from genxpy.framework.blame import explanation_of, reproducer_of, traceback_text

    place, reproducer = Location(path), reproducer_of(error)
    if isinstance(error, GenxpyError):
        found = error.diagnostic if error.file else replace(error.diagnostic, location=place)
        found = error.diagnostic if error.line else found
        return Failure(getattr(error, "status", 2), found, found.format(caret=True), reproducer)
    if explanation := explanation_of(error):
        return Failure(1, explanation, traceback_text(error), reproducer)
    if isinstance(error, MemoryError):
        return failure_of(GenxpyError("out of memory"), path)
    if isinstance(error, OSError) and error.strerror:
        return failure_of(GenxpyError(error.strerror, Location(error.filename or path)))
    found = Diagnostic(
        message=f"unexpected {type(error).__name__}: {error}",
        location=place,
        notes=("this is a bug, in genxpy or in a plugin that the traceback names",),
    )
    return Failure(2, found, f"{traceback_text(error)}\n{found}")
