"""Writes the findings of an audit as SARIF 2.1.0, for code-scanning services and editors."""

from __future__ import annotations

import hashlib
import json
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TextIO
from urllib.parse import quote

from genxpy import __version__
from genxpy.analysis.source.text import in_source, source_text
from genxpy.diagnostics import Diagnostic, Location
from genxpy.framework.auditing.findings import gist
from genxpy.view.reports import JsonReport

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
_LONGEST_DESCRIPTION = 1024  # GitHub's limit
_PLACE = re.compile(r" *(?:(.+?) is at|(called from)) (.+?):(\d+)")
_HELP = (
    "An error is certain when its line runs, a warning is likely, and a note is possible. "
    "The last lines of a result say how to mend it.\n\n"
    "To silence one result, put `genxpy: ignore[{name}]` in a comment on its line. "
    "To leave the rule out, pass `--ignore {name}`."
)


class SarifReport(JsonReport):
    """It has each property that GitHub's code scanning requires."""

    def __init__(self, stream: TextIO, rules: Mapping[str, str]) -> None:
        super().__init__(stream, rules)
        self._seen = Counter[tuple[str | None, str]]()

    def opening(self) -> str:
        rules = [_rule(name, summary or name) for name, summary in self.rules.items()]
        tool = {"driver": {"name": "genxpy", "version": __version__, "rules": rules}}
        return (
            f'{{"$schema": "{_SCHEMA}", "version": "2.1.0", "runs": [{{\n'
            f'"tool": {json.dumps(tool)},\n"columnKind": "unicodeCodePoints",\n"results": ['
        )

    def entry(self, finding: Diagnostic) -> dict[str, Any]:
        shown = in_source(finding)  # a service can only mark a file that exists
        location = _location(shown.location, shown.excerpt)
        if finding.function:
            location["logicalLocations"] = [{"name": finding.function, "kind": "function"}]
        identity = [finding.rule, finding.function, gist(finding.message)]
        # It stays the same when lines move, and a count tells equal lines of a file apart.
        line = _digest([*identity, gist(" ".join((shown.excerpt or "").split()))])[:16]
        self._seen[shown.file, line] += 1
        result = {
            "ruleId": finding.rule,
            "level": finding.severity,
            "message": _message(finding),
            "locations": [location],
            "occurrenceCount": finding.count,
            "partialFingerprints": {
                "genxpy/v1": _digest(identity),
                "primaryLocationLineHash": f"{line}:{self._seen[shown.file, line]}",
            },
        }
        if finding.origin and finding.origin.file:
            source = _location(finding.origin, source_text(finding.origin))
            result["relatedLocations"] = [
                {**source, "message": {"text": "the kernel's own source"}},
                *_further_places(finding),
            ]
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


def _rule(name: str, summary: str) -> dict[str, Any]:
    help = f"{summary}\n\n{_HELP.format(name=name)}"
    return {
        "id": name,
        "shortDescription": {"text": summary[:_LONGEST_DESCRIPTION]},
        "fullDescription": {"text": summary[:_LONGEST_DESCRIPTION]},
        "help": {"text": help, "markdown": help},
    }


def _digest(parts: list[str | None]) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def _further_places(finding: Diagnostic) -> list[dict[str, Any]]:
    """Those that its notes name, such as the other access of a race."""
    places = {
        (found[1] or found[2], Location(found[3], int(found[4]))): None
        for note in finding.notes
        if (found := _PLACE.match(note))
    }
    return [{**_location(place), "message": {"text": what}} for what, place in places]


def _message(finding: Diagnostic) -> dict[str, str]:
    return {"text": "\n".join([finding.message, *finding.notes])}


def _location(place: Location, excerpt: str | None = None) -> dict[str, Any]:
    path = Path(place.file or "")
    if path.is_relative_to(here := Path.cwd()):  # code scanning wants the path in the checkout
        path = path.relative_to(here)
    uri = quote(path.as_posix(), errors="surrogateescape", safe="/:" if path.drive else "/")
    if path.is_absolute():
        uri = f"file:///{uri.lstrip('/')}"
    # What has no line, such as a finding on a whole module, marks the first.
    line, column, text = place.line or 1, place.column or 1, (excerpt or "").rstrip()
    region: dict[str, Any] = {"startLine": line, "startColumn": column}
    region |= {"endLine": line, "endColumn": max(len(text), column) + 1}
    if text:
        region["snippet"] = {"text": text.lstrip()[:500]}
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}
