"""Turns what rules reported into findings: ignored, placed in the source, folded and sorted."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterable
from dataclasses import replace
from functools import lru_cache

from genxpy.diagnostics import Diagnostic
from genxpy.framework.rules import Report
from genxpy.ir import Argument, Block, Function, Instruction, Module

_IGNORE = re.compile(r"\bgenxpy:\s*ignore(?:\s*\[([^\]]*)\]|(?![\w\[-]))")
_STRING = re.compile(r'"[^"]*"')
_VALUE = re.compile(r"%[-\w.$]+")
_COPY_SUFFIX = re.compile(r"\.i(?![a-z])|\.?\d+")  # what unrolling and inlining add to a name
_LINE = re.compile(r"\b(lines?) \d+(?:(?:, | and )\d+)*")
_NUMBER = re.compile(r"\d+")
_LISTED = 8
REPEAT_NOTE = "again on line"


def findings(module: Module, reports: Iterable[Report]) -> list[Diagnostic]:
    kept = [report for report in reports if not _is_ignored(module, report)]
    kept.sort(key=lambda report: (report.diagnostic.line or 0, report.diagnostic.rule))
    repeats: dict[Hashable, list[Diagnostic]] = {}
    for unit, reported in kept:
        function = _function_of(unit)
        finding = _placed(reported, unit, function)
        # On one line of source, even the lanes may differ from one iteration to the next.
        text = gist(finding.message)
        if finding.origin:
            text = _NUMBER.sub("", _VALUE.sub("%", text))
        key = (finding.rule, finding.severity, function or unit, finding.origin, text)
        repeats.setdefault(key, []).append(finding)
    return [_folded(group) for group in repeats.values()]


def gist(text: str) -> str:
    """A message or a line of IR, without what differs between copies of one instruction."""
    return _LINE.sub(r"\1", _VALUE.sub(lambda name: _COPY_SUFFIX.sub("", name[0]), text))


def _is_ignored(module: Module, report: Report) -> bool:
    line = report.diagnostic.line
    if not line:
        return False
    following = report.unit.next if isinstance(report.unit, Instruction) else None
    end = min(max(line + 1, (following and following.line) or 0), line + 20)
    for number in range(line, end):  # an instruction may take several lines
        text = module.source_line(number) or ""
        if text.lstrip()[:1] in ("", ";"):
            break
        if ignores(text, ";", report.diagnostic.rule):
            return True
    return False


def ignores(line: str, comment_mark: str, rule: str | None) -> bool:
    """Whether the line's comment says `genxpy: ignore`, or `genxpy: ignore[...]` with this rule."""
    comment = _STRING.sub("", line).partition(comment_mark)[2] if "genxpy:" in line else ""
    return any(
        found[1] is None or rule in found[1].replace(",", " ").split()
        for found in _IGNORE.finditer(comment)
    )


def _function_of(unit: object) -> Function | None:
    if isinstance(unit, (Instruction, Block, Argument)):
        return unit.function
    unit = getattr(unit, "head", unit)
    return unit if isinstance(unit, Function) else None


def _placed(finding: Diagnostic, unit: object, function: Function | None) -> Diagnostic:
    origin = None
    if isinstance(unit, (Instruction, Function)) and "dbg" in unit.metadata:
        from genxpy.analysis.source_location import source_location

        origin = source_location(unit)
    name = _readable(function.name or function.label[1:]) if function else None
    return replace(finding, function=name, origin=origin)


@lru_cache(maxsize=256)
def _readable(name: str) -> str:
    if not name.startswith("_Z"):
        return name
    from genxpy.analysis.demangle import demangle

    return demangle(name)


def _folded(group: list[Diagnostic]) -> Diagnostic:
    first = group[0]
    lines = [line for line in dict.fromkeys(f.line for f in group) if line != first.line]
    if not lines:
        return replace(first, count=len(group))
    listed = ", ".join(map(str, lines[:_LISTED]))
    more = f" and {len(lines) - _LISTED} more" if len(lines) > _LISTED else ""
    note = f"{REPEAT_NOTE}{'s' * (len(lines) > 1)} {listed}{more}"
    return replace(first, count=len(group), notes=(*first.notes, note))
