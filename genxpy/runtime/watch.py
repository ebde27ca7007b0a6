"""Runs the chosen sanitizers: hands them the device's events, and gathers what they find."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import get_args

import numpy as np

from genxpy.analysis.source.location import own_lines
from genxpy.analysis.source.text import ignores, source_text
from genxpy.diagnostics import GenxpyError, Severity, did_you_mean
from genxpy.genx import Target
from genxpy.ir import Function, Instruction
from genxpy.ir.containers.module import Host
from genxpy.runtime.array_bits import Array
from genxpy.runtime.errors import ExecutionError, UndefinedBehavior
from genxpy.runtime.events import Batch, Event
from genxpy.runtime.grid import Grid
from genxpy.runtime.sanitizer import Launched, Report, Sanitizer, Span, rows_of
from genxpy.runtime.sanitizers import BUILT_IN

Known = Mapping[str, type[Sanitizer]]


def known_sanitizers(host: Host) -> Known:
    """By name. A plugin's replaces a built-in one of the same name."""
    known = {cls.name: cls for cls in BUILT_IN}
    for implementation in reversed(host.implementations("genxpy_sanitizers")):
        given = implementation() or ()
        for cls in given if isinstance(given, Iterable) else [given]:
            is_class = isinstance(cls, type) and issubclass(cls, Sanitizer)
            if not is_class or not isinstance(getattr(cls, "name", None), str):
                raise GenxpyError(f"genxpy_sanitizers gave {cls!r}, not a Sanitizer with a name")
            known[cls.name] = cls
    return known


def chosen_sanitizers(listed: str | Iterable[str], known: Known) -> frozenset[str]:
    """From what a user gives: names, `all` or `none`, with commas between."""
    sets = {"all": [*known], "none": [], **{name: [name] for name in known}}
    words = listed if isinstance(listed, str) else ",".join(map(str, listed))
    for name in (names := [name.strip() for name in words.split(",") if words]):
        if name not in sets:
            message = f"--sanitize has no check '{name}'{did_you_mean(name, sets)}"
            raise GenxpyError(message, notes=[f"it takes: {', '.join(sets)}"])
    return frozenset(check for name in names for check in sets[name])


class Watch:
    """`found` gets each finding at once, and again at the launch's end if it has repeats."""

    def __init__(
        self, classes: Iterable[type[Sanitizer]], found: Callable[[ExecutionError], object]
    ) -> None:
        self.sanitizers, self._found = [cls() for cls in classes], found
        for sanitizer in self.sanitizers:
            sanitizer._tell = self._report
        self.events = frozenset[Event]().union(*[each.events for each in self.sanitizers])
        self._first: dict[Hashable, ExecutionError | None] = {}
        self._repeats: Counter[Hashable] = Counter()

    @contextmanager
    def launch(
        self, kernel: Function, grid: Grid, target: Target, arguments: Sequence[object] = ()
    ) -> Iterator[Launched]:
        """Inside it, the engine gives its `events` to `listen`."""
        names = frozenset(sanitizer.name for sanitizer in self.sanitizers)
        launched = self._launched = Launched(kernel, grid, target, names)
        launched._take(arguments if self.sanitizers else ())
        for sanitizer in self.sanitizers:
            sanitizer.launch = launched
            sanitizer.on_launch()
        try:
            yield launched
        except ExecutionError as fault:
            for sanitizer in self.sanitizers:
                sanitizer.on_fault(fault)
            raise
        finally:
            for sanitizer in self.sanitizers:
                sanitizer.on_end()
            launched._shared.clear()
            self._settle()

    def listen(self, batch: Batch) -> None:
        launched = self._launched
        launched.data, launched.sites, launched.memory = batch[1:]
        present = frozenset(map(Event, np.flatnonzero(np.bincount(batch.rows["kind"])).tolist()))
        selections: dict[frozenset[Event], Array] = {present: batch.rows}
        for sanitizer in self.sanitizers:
            if kinds := sanitizer.events & present:
                if kinds not in selections:
                    selections[kinds] = rows_of(batch.rows, kinds)
                sanitizer.on_events(selections[kinds])

    def copy(self, target: Span | None, source: Span | None) -> None:
        for sanitizer in self.sanitizers:
            sanitizer.on_copy(target, source)
        self._settle()

    def _settle(self) -> None:
        """Tells of the repeats so far."""
        first, repeats = self._first, self._repeats
        self._first, self._repeats = {}, Counter()
        for key, count in repeats.items():
            if error := first[key]:
                error.diagnostic = replace(error.diagnostic, count=count)
                self._found(error)

    def _report(self, report: Report) -> None:
        if report.severity not in get_args(Severity):
            raise GenxpyError(f"a severity is error, warning or note, not {report.severity!r}")
        ops = (report.op, *report.others)
        key = (
            report.rule,
            report.severity,
            frozenset([own_lines(op) or op for op in ops]),
            report.key,
        )
        if key in self._first:
            self._repeats[key] += report.count
            return
        self._first[key] = None
        if not any(_is_ignored(op, report.rule) for op in ops):
            error = self._first[key] = UndefinedBehavior(
                report.message, report.lane, (), report.rule
            )
            error.group, error.thread = report.position.group, report.position.ids
            error.kernel = report.kernel
            error.locate(report.op, str(report.position), report.notes)
            error.diagnostic = replace(
                error.diagnostic, severity=report.severity, count=report.count
            )
            self._found(error)


def _is_ignored(op: Instruction, rule: str) -> bool:
    in_source = (ignores(source_text(line) or "", "//", rule) for line in own_lines(op))
    return ignores(op.module.source_line(op.line) or "", ";", rule) or any(in_source)
