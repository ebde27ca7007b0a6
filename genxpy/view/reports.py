"""Writes findings as text or JSON, file by file, without keeping them; and reads the JSON back."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from typing import Any, TextIO

from genxpy.diagnostics import Diagnostic, GenxpyError, Location, printable
from genxpy.formats.json_files import JsonFile
from genxpy.view.terminal import show

JSON_VERSION = 1
_FIELDS: dict[str, Any] = {
    "severity": str, "message": str, "rule": str | None, "function": str | None, "notes": list,
    "count": int, "file": str | None, "line": int | None, "column": int | None,
}  # fmt: skip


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


def read_report(data: bytes, path: str) -> list[Diagnostic]:
    """The findings that `JsonReport` wrote."""
    file = JsonFile(data, path, "the report")
    content = file.content
    if not isinstance(content, dict) or not isinstance(content.get("findings"), list):
        way_out = "`genxpy exec --report FILE.json` and `genxpy audit --format json` write one"
        raise GenxpyError("this is no report in genxpy's JSON", Location(path), notes=[way_out])
    if (version := content.get("version")) != JSON_VERSION:
        message = f"this report has version {version!r}, and this genxpy reads {JSON_VERSION}"
        raise GenxpyError(message, file.place("version"))
    findings = []
    for index, entry in enumerate(content["findings"]):
        fields = entry if isinstance(entry, dict) else {}
        wrong = [key for key, kind in _FIELDS.items() if not isinstance(fields.get(key), kind)]
        wrong += ["severity"] * (fields.get("severity") not in ("error", "warning", "note"))
        if wrong:
            message = f"finding {index + 1} of the report has a missing or wrong '{wrong[0]}'"
            raise GenxpyError(message, file.place("findings", index, wrong[0]))
        findings.append(
            Diagnostic(
                **{
                    key: entry.get(key)
                    for key in ("message", "severity", "rule", "function", "count")
                },
                location=_location(entry) or Location(path),
                notes=tuple(map(str, entry["notes"])),
                origin=_location(entry.get("source")),
            )
        )
    return findings


def _location(entry: object) -> Location | None:
    match entry:
        case {"file": str(file), "line": int() | None as line, "column": int() | None as column}:
            return Location(file, line if line and line > 0 else None, column)
    return None
