"""Writes the findings of an audit as SARIF 2.1.0, for code-scanning services and editors."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from genxpy import __version__
from genxpy.diagnostics import Diagnostic, Location
from genxpy.framework.auditing.findings import gist
from genxpy.view.reports import JsonReport

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)


class SarifReport(JsonReport):
    def opening(self) -> str:
        rules = [
            {"id": name, "shortDescription": {"text": summary or name}}
            for name, summary in self.rules.items()
        ]
        tool = {"driver": {"name": "genxpy", "version": __version__, "rules": rules}}
        return (
            f'{{"$schema": "{_SCHEMA}", "version": "2.1.0", "runs": [{{\n'
            f'"tool": {json.dumps(tool)},\n"columnKind": "unicodeCodePoints",\n"results": ['
        )

    def entry(self, finding: Diagnostic) -> dict[str, Any]:
        location = _location(finding.location, finding.excerpt)
        if finding.function:
            location["logicalLocations"] = [{"name": finding.function, "kind": "function"}]
        identity = json.dumps([finding.rule, finding.function, gist(finding.message)])
        result = {
            "ruleId": finding.rule,
            "level": finding.severity,
            "message": _message(finding),
            "locations": [location],
            "occurrenceCount": finding.count,
            "partialFingerprints": {"genxpy/v1": hashlib.sha256(identity.encode()).hexdigest()},
        }
        if finding.origin and finding.origin.file:
            source = {**_location(finding.origin), "message": {"text": "the kernel's own source"}}
            result["relatedLocations"] = [source]
        return result

    def closing(self, failures: Sequence[Diagnostic]) -> str:
        invocation = {
            "executionSuccessful": not failures,
            "toolExecutionNotifications": [
                {"level": "error", "message": _message(f), "locations": [_location(f.location)]}
                for f in failures
            ],
        }
        return f'],\n"invocations": [{json.dumps(invocation)}]\n}}]}}\n'


def _message(finding: Diagnostic) -> dict[str, str]:
    return {"text": "\n".join([finding.message, *finding.notes])}


def _location(place: Location, excerpt: str | None = None) -> dict[str, Any]:
    path = Path(place.file or "")
    uri = quote(path.as_posix(), errors="surrogateescape", safe="/:" if path.drive else "/")
    if path.is_absolute():
        uri = f"file:///{uri.lstrip('/')}"
    physical: dict[str, Any] = {"artifactLocation": {"uri": uri}}
    if place.line:
        physical["region"] = {"startLine": place.line}
        if place.column:
            physical["region"]["startColumn"] = place.column
        if excerpt:
            physical["region"]["snippet"] = {"text": excerpt.strip()[:500]}
    return {"physicalLocation": physical}
