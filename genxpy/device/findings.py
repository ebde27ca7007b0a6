"""The findings of one run of `exec`: each once, with a count, whichever process met it."""

from __future__ import annotations

import re
from collections.abc import Hashable
from dataclasses import replace

from genxpy.diagnostics import Diagnostic

_NUMBER = re.compile(r"0x[0-9a-f]+|-?\d+")
_PLACE = re.compile(r"(?: is at|called from) (.+?:\d+)")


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
        key = (finding.rule, finding.severity, finding.function, place, says, others)
        old = self._found.get(key)
        self._found[key] = replace(old, count=old.count + finding.count) if old else finding
        return old is None

    def all(self) -> list[Diagnostic]:
        return list(self._found.values())
