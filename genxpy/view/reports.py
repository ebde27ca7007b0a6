"""Writes the findings of an audit as text or JSON, file by file, without keeping them."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from typing import Any, TextIO

from genxpy.diagnostics import Diagnostic, printable
from genxpy.view.terminal import show

JSON_VERSION = 1


class Report:
    """The text report, and the interface of the others."""

    def __init__(self, stream: TextIO, rules: Mapping[str, str]) -> None:
        """`rules` holds a one-line description of each rule that runs."""
        self.stream = stream
        self.rules = rules
        self._heading: tuple[str | None, str | None] = (None, None)

    def add(self, findings: Sequence[Diagnostic]) -> None:
        """The findings of one file."""
        for finding in findings:
            if finding.function and (finding.file, finding.function) != self._heading:
                show(printable(f"{finding.file}: in {finding.function}:"), self.stream)
            self._heading = (finding.file, finding.function)
            show(str(finding), self.stream)

    def finish(self, failures: Sequence[Diagnostic]) -> None:
        """`failures` are the files that could not be audited. Text has shown them on stderr."""


class JsonReport(Report):
    """One finding a line, in ASCII."""

    _started = False

    def add(self, findings: Sequence[Diagnostic]) -> None:
        for finding in findings:
            lead = ",\n" if self._started else self.opening() + "\n"
            self.stream.write(f"{lead}  {json.dumps(self.entry(finding))}")
            self._started = True

    def finish(self, failures: Sequence[Diagnostic]) -> None:
        self.stream.write(("\n" if self._started else self.opening()) + self.closing(failures))

    def opening(self) -> str:
        return f'{{"version": {JSON_VERSION}, "findings": ['

    def entry(self, finding: Diagnostic) -> dict[str, Any]:
        origin = finding.origin
        return {
            "rule": finding.rule,
            "severity": finding.severity,
            "file": finding.file,
            "line": finding.line,
            "column": finding.location.column,
            "function": finding.function,
            "message": finding.message,
            "notes": finding.notes,
            "count": finding.count,
            "source": origin
            and {"file": origin.file, "line": origin.line, "column": origin.column},
        }

    def closing(self, failures: Sequence[Diagnostic]) -> str:
        entries = [{"file": f.file, "line": f.line, "message": f.message} for f in failures]
        return f'], "failures": {json.dumps(entries)}}}\n'
