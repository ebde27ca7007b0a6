"""`--check`: shows that each pass keeps what the module computes, and names one that does not."""

from __future__ import annotations

import gc
from collections.abc import Generator
from contextlib import suppress
from typing import TYPE_CHECKING

from genxpy.diagnostics import Diagnostic, GenxpyError, Location
from genxpy.framework import Pass, PassError, Run, hookimpl
from genxpy.ir import Module

if TYPE_CHECKING:
    from genxpy.checker.verdicts import Outcome

_LARGE = 2 << 20  # characters


class _Progress:
    def __init__(self) -> None:
        self.copy: Module | None = None
        """The module as it was when last checked."""
        self.text, self.version = "", -1
        self.passes: list[Pass] = []
        """The running pass, last, and those that enclose it."""
        self.declared: tuple[str, ...] = ()
        """What the running pass, and each that encloses it, changes on purpose."""
        self.outcomes: dict[str, Outcome] = {}
        """The worst so far for each function that a pass changed."""


@hookimpl(wrapper=True)
def genxpy_run_pass(pass_: Pass, module: Module, run: Run) -> Generator[None, object, object]:
    own = pass_.changes_on_purpose
    if own := [own] if isinstance(own, str) else list(own):
        run.state.setdefault("on purpose", []).extend(own)  # for a check of the whole run
    if not run.settings.get("check"):
        return (yield)
    progress = run.state.setdefault("check", _Progress())
    if len(run.active) > 1:  # what the enclosing pass did itself, before it ran this one
        _settle(progress, module, run, run.active[-2])
    else:
        _remember(progress, module, str(module))
    outer = progress.declared
    progress.passes.append(pass_)
    progress.declared = (*outer, *own)
    try:
        result = yield
        _settle(progress, module, run, run.active[-1], is_last=len(run.active) == 1)
    finally:
        progress.declared = outer
        progress.passes.pop()
    return result


@hookimpl
def genxpy_finish_run(run: Run) -> None:
    if run.settings.get("check"):
        from genxpy.checker.verdicts import tally

        outcomes = list(run.state.get("check", _Progress()).outcomes.values())
        run.remarks.append(f"checked: {tally(outcomes) if outcomes else 'nothing changed'}")


def _remember(progress: _Progress, module: Module, text: str) -> None:
    from genxpy.formats.text import copy_module

    progress.version = module.version
    if text != progress.text:
        progress.copy, progress.text = copy_module(module), text


def _changed_text(progress: _Progress, module: Module, *, is_last: bool) -> str | None:
    """The text tells of every change, where `module.version` misses those inside a metadata node.

    Printing is slow, and our own passes edit no node. The outermost one is still held to that.
    """
    is_ours = type(progress.passes[-1]).__module__.startswith("genxpy.passes.")
    if is_ours and module.version == progress.version and not is_last:
        return None
    text = str(module)
    return None if text == progress.text else text


def _settle(
    progress: _Progress, module: Module, run: Run, culprit: str, *, is_last: bool = False
) -> None:
    """Check all that happened since the last copy, and take a new one."""
    from genxpy.checker import check
    from genxpy.checker.verdicts import OUTCOMES, about_callers, reports

    before = progress.copy
    if before is None or (text := _changed_text(progress, module, is_last=is_last)) is None:
        return
    if error := _invalidity(before, module, culprit):
        raise error
    ulps = run.settings.get("ulps") or 0
    verdicts = check(before, module, ulps=ulps, changes_on_purpose=progress.declared)
    shown = {verdict.name: about_callers(callers) for verdict, callers in reports(verdicts)}
    for verdict in sorted(verdicts, key=lambda v: (v.outcome != "differs", v.name not in shown)):
        name, outcome = verdict.name, verdict.outcome
        known = before.symbol(name)
        line = next((place.line for place in verdict.places), known.line if known else None)
        location = Location(module.path, line)
        if outcome == "differs":
            message = f"pass '{culprit}' changed what @{name} computes: {verdict.reason}"
            raise PassError(message, location, notes=verdict.details)
        if outcome == "undecided" and name in shown:
            message = f"pass '{culprit}' on @{name} is undecided: {verdict.reason}"
            notes = (*verdict.details, *shown[name])
            run.warn(
                Diagnostic(
                    message=message,
                    severity="warning",
                    location=location,
                    function=name,
                    notes=notes,
                )
            )
        if verdict.changed:
            progress.outcomes[name] = max(
                outcome, progress.outcomes.get(name, outcome), key=OUTCOMES.index
            )
    if len(text) > _LARGE:  # a module is full of cycles, and several old copies would pile up
        before = known = progress.copy = None
        gc.collect()
    _remember(progress, module, text)


def _invalidity(before: Module, module: Module, culprit: str) -> PassError | None:
    """Invalid IR computes nothing, so there would be nothing to compare."""
    from genxpy import verify

    try:
        verify(module)
    except GenxpyError as error:
        with suppress(GenxpyError):  # under --no-verify, the input may have been invalid already
            verify(before)
            found = error.diagnostic
            message = f"pass '{culprit}' left the module invalid: {found.message}"
            return PassError(message, found.location, found.excerpt, found.notes)
    return None
