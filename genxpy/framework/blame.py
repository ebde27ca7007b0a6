"""Ties a failure inside a plugin to the pass or rule, and to the line of IR that it was at."""

from __future__ import annotations

import os
from dataclasses import replace
from types import TracebackType
from typing import NamedTuple

from genxpy.diagnostics import Diagnostic, GenxpyError, Location, Severity
from genxpy.ir import Argument, Block, GlobalValue, Instruction, Module

_PACKAGE = os.path.dirname(os.path.dirname(__file__))


class PassError(GenxpyError):
    """A pass, a rule or a check of a pass's work failed. The input was not at fault."""

    status = 1
    """The exit status of the command."""


class Reproducer(NamedTuple):
    """What repeats a failure: one pass with its options, and the IR that it got."""

    step: str
    text: str


def attach(error: Exception, reproducer: Reproducer) -> None:
    """The first one stays, which is that of the innermost pass."""
    vars(error).setdefault("_genxpy_reproducer", reproducer)


def reproducer_of(error: Exception) -> Reproducer | None:
    return vars(error).get("_genxpy_reproducer")


class _Blame(NamedTuple):
    culprit: object
    place: Diagnostic


def diagnostic_at(
    unit: object, message: str, severity: Severity = "error", module: Module | None = None
) -> Diagnostic:
    """A message at the line of an instruction, block, argument, global or function group."""
    unit = getattr(unit, "head", unit)
    if isinstance(unit, Block):
        module, line = unit.function.module, unit.line or (unit.first.line if unit.first else None)
    elif isinstance(unit, Argument):
        module, line = unit.function.module, unit.function.line
    elif isinstance(unit, Instruction):
        module, line = module if unit.is_erased else unit.module, unit.line
    elif isinstance(unit, GlobalValue):
        module, line = unit.module, unit.line
    else:
        module, line = unit if isinstance(unit, Module) else module, None
    excerpt = module.source_line(line) if module else None
    column = len(excerpt) - len(excerpt.lstrip()) + 1 if excerpt else None
    location = Location(module.path if module else None, line, column)
    return Diagnostic(message=message, severity=severity, location=location, excerpt=excerpt)


def blame(error: Exception, culprit: object, unit: object, module: Module | None) -> None:
    """Remember where a walk was when `error` was raised. The innermost walk knows best."""
    if not hasattr(error, "_genxpy_blame"):
        vars(error)["_genxpy_blame"] = _Blame(culprit, diagnostic_at(unit, "", module=module))


def culprit_of(error: Exception) -> object:
    found = vars(error).get("_genxpy_blame")
    return found.culprit if found else None


def explanation_of(error: Exception) -> Diagnostic | None:
    """For a plugin's own exception: which pass or rule raised it, at which line of IR."""
    return vars(error).get("_genxpy_explanation")


def explained(error: Exception, who: str, module: Module | None) -> Exception:
    """What to raise for an error in `who`: a `PassError`, or the plugin's own with a note."""
    if isinstance(error, PassError) or explanation_of(error):
        return error
    found = vars(error).pop("_genxpy_blame", None)
    place = found.place if found else _innermost_instruction(error.__traceback__, module)
    if not isinstance(error, GenxpyError):
        explanation = replace(place, message=f"{who} raised {type(error).__name__}: {error}")
        vars(error)["_genxpy_explanation"] = explanation
        error.add_note(str(explanation))
        return error
    own = error.diagnostic
    place = own if own.line else place
    notes = [*own.notes, *getattr(error, "__notes__", ()), *plugin_frames(error.__traceback__)]
    failure = PassError(f"{who} failed: {own.message}", place.location, place.excerpt, notes)
    failure.__cause__ = error
    return failure


def _innermost_instruction(traceback: TracebackType | None, module: Module | None) -> Diagnostic:
    """For a pass with a loop of its own: the instruction that its deepest frame holds."""
    unit: object = module
    while traceback is not None:
        names = traceback.tb_frame.f_locals
        held = [names.get("op"), *names.values()]
        unit = next((v for v in held if isinstance(v, Instruction) and _has_line(v)), unit)
        traceback = traceback.tb_next
    return diagnostic_at(unit, "", module=module)


def _has_line(op: Instruction) -> bool:
    return bool(getattr(op, "line", None))  # its constructor may be what failed


def is_own_frame(filename: str) -> bool:
    """Whether a frame is the machinery's, of no interest to a plugin's author."""
    inside = (
        os.path.join(_PACKAGE, name, "") for name in ("framework", "instruments", "batch", "cli")
    )
    pluggy = f"{os.sep}pluggy{os.sep}" in filename
    return pluggy or filename.startswith(("<frozen", *inside))


def plugin_frames(traceback: TracebackType | None) -> list[str]:
    """The innermost line of a traceback that is outside genxpy, as a note."""
    notes = []
    while traceback is not None:
        code = traceback.tb_frame.f_code
        if not is_own_frame(code.co_filename) and not code.co_filename.startswith(
            _PACKAGE + os.sep
        ):
            notes = [f"in {code.co_name}, at {code.co_filename}:{traceback.tb_lineno}"]
        traceback = traceback.tb_next
    return notes


def traceback_text(error: BaseException) -> str:
    """The traceback of a plugin's own exception, without the frames that only called it."""
    import traceback

    summary = traceback.TracebackException.from_exception(error)
    theirs = [frame for frame in summary.stack if not is_own_frame(frame.filename)]
    if theirs:
        summary.stack[:] = theirs
    return "".join(summary.format()).rstrip("\n")
