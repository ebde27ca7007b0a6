"""Turns what rules reported into findings: ignored, placed in the source, folded and sorted."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterable
from dataclasses import replace
from functools import lru_cache
from operator import itemgetter

from genxpy.analysis.source.text import ignores
from genxpy.diagnostics import Diagnostic, Location
from genxpy.framework.auditing.rules import Report
from genxpy.framework.blame import diagnostic_at
from genxpy.ir import Argument, Block, Function, Instruction, Module

_VALUE = re.compile(r"%[-\w.$]+")
_COPY_SUFFIX = re.compile(r"\.i(?![a-z])|\.?\d+")  # what unrolling and inlining add to a name
_LINE = re.compile(r"\b(lines?) \d+(?:(?:, | and )\d+)*")
_NUMBER = re.compile(r"\d+")
_LISTED = 8
REPEAT_NOTE = "again on line"


def findings(module: Module, reports: Iterable[Report]) -> list[Diagnostic]:
    repeats: dict[Hashable, list[Report]] = {}
    last = object()
    for report in sorted(reports, key=itemgetter(0, 1)):
        if (unit := report.unit) is not last:
            last, function, origin = unit, _function_of(unit), _origin_of(unit)
            comments = _comments(module, report)
        if comments and any(ignores(text, ";", report.rule) for text in comments):
            continue
        # On one line of source, even the lanes may differ from one iteration to the next.
        text = gist(report.message)
        if origin:
            text = _NUMBER.sub("", _VALUE.sub("%", text))
        key = (report.rule, report.severity, function or unit, origin, text)
        repeats.setdefault(key, []).append(report)
    return [_folded(module, group) for group in repeats.values()]


def gist(text: str) -> str:
    """A message or a line of IR, without what differs between copies of one instruction."""
    text = _VALUE.sub(lambda name: _stem(name[0]), text) if "%" in text else text
    return _LINE.sub(r"\1", text) if "line" in text else text


@lru_cache(maxsize=256)
def _stem(name: str) -> str:
    return _COPY_SUFFIX.sub("", name)


def _comments(module: Module, report: Report) -> list[str]:
    """The lines of what was reported that may hold `genxpy: ignore`."""
    line, found = report.line, []
    following = report.unit.next if isinstance(report.unit, Instruction) else None
    end = min(max(line + 1, (following and following.line) or 0), line + 20)
    for number in range(line, end) if line else ():  # an instruction may take several lines
        text = module.source_line(number) or ""
        if text.lstrip()[:1] in ("", ";"):
            break
        if "genxpy:" in text:
            found.append(text)
    return found


def _function_of(unit: object) -> Function | None:
    if isinstance(unit, (Instruction, Block, Argument)):
        return unit.function
    unit = getattr(unit, "head", unit)
    return unit if isinstance(unit, Function) else None


def _origin_of(unit: object) -> Location | None:
    if not isinstance(unit, (Instruction, Function)) or "dbg" not in unit.metadata:
        return None
    from genxpy.analysis.source.location import source_location

    return source_location(unit)


@lru_cache(maxsize=256)
def _readable(name: str) -> str:
    if not name.startswith("_Z"):
        return name
    from genxpy.analysis.source.demangle import demangle

    return demangle(name)


def _folded(module: Module, group: list[Report]) -> Diagnostic:
    first, function = group[0], _function_of(group[0].unit)
    notes = [row for note in first.notes for row in str(note).split("\n")]
    if isinstance(first.unit, Instruction) and "dbg" in first.unit.metadata:
        from genxpy.analysis.source.location import call_notes

        notes += dict.fromkeys(
            n for r in group if isinstance(r.unit, Instruction) for n in call_notes(r.unit)
        )
    if lines := [line for line in dict.fromkeys([r.line for r in group]) if line != first.line]:
        listed = ", ".join(map(str, lines[:_LISTED]))
        more = f" and {len(lines) - _LISTED} more" if len(lines) > _LISTED else ""
        notes.append(f"{REPEAT_NOTE}{'s' * (len(lines) > 1)} {listed}{more}")
    return replace(
        diagnostic_at(first.unit, first.message, first.severity, module),
        rule=first.rule,
        function=_readable(function.name or function.label[1:]) if function else None,
        notes=tuple(notes),
        origin=_origin_of(first.unit),
        count=len(group),
        repeats=tuple(lines),
    )
