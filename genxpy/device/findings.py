"""The findings of one run of `exec`: each once, with a count, whichever process met it."""

from __future__ import annotations

import re
from collections.abc import Hashable
from dataclasses import replace

from genxpy.diagnostics import Diagnostic, Location

_NUMBER = re.compile(r"0x[0-9a-f]+|-?\d+")
_PLACE = re.compile(r"(?: is at|called from) (.+?:\d+)")
_OTHER = re.compile(r"the other [a-z ]+ is at (.+?):(\d+)")


def sides(finding: Diagnostic) -> set[Location]:
    """Its line, and that of the other party to a race. Another order may swap the two."""
    place = finding.origin or finding.location
    others = [found for note in finding.notes if (found := _OTHER.match(note))]
    return {Location(place.file, place.line), *[Location(it[1], int(it[2])) for it in others]}


class Findings:
    def __init__(self) -> None:
        self._found: dict[Hashable, Diagnostic] = {}

    def add(self, finding: Diagnostic) -> bool:
        """Whether it is new. From one line, it is the same for any thread, lane and address."""
        place = finding.origin or finding.location
        says = (
            finding.message if finding.rule == "unsupported" else _NUMBER.sub("", finding.message)
        )
        others = frozenset(found for note in finding.notes for found in _PLACE.findall(note))
        if len(lines := sides(finding)) > 1:
            what: Hashable = others | {f"{line.file}:{line.line}" for line in lines}
        else:
            what = (place, says, others)
        key = (finding.rule, finding.severity, finding.function, what)
        old = self._found.get(key)
        self._found[key] = replace(old, count=old.count + finding.count) if old else finding
        return old is None

    def all(self) -> list[Diagnostic]:
        return list(self._found.values())
