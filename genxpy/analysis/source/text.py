"""Reads the lines of a kernel's own source, and the comments in them that silence a rule."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from genxpy.diagnostics import Diagnostic, Location

_IGNORE = re.compile(r"\bgenxpy:\s*ignore(?:\s*\[([^\]]*)\]|(?![\w\[-]))")
_STRING = re.compile(r'"[^"]*"')
# Debug info may name any file, and a report must not quote one that is no source.
_SOURCE = re.compile(r"\.([ch](c|h|pp|xx|\+\+|u|uh|l|m)?|sycl|in[cl]|[it]pp|tcc)$", re.IGNORECASE)


def source_text(place: Location | None) -> str | None:
    """The line at `place`, if its file is here."""
    lines = source_lines(place.file) if place and place.file else ()
    return lines[place.line - 1] if place and place.line and place.line <= len(lines) else None


def source_lines(file: str) -> Sequence[str]:
    """Empty if the file is not here."""
    if _SOURCE.search(file):
        with suppress(OSError, ValueError):
            if os.path.isfile(file):
                return _lines(os.path.abspath(file), os.stat(file).st_mtime_ns)
    return ()


def in_source(finding: Diagnostic) -> Diagnostic:
    """At the C++ line, if its own place is in IR that the author never saw."""
    if not finding.origin or not (finding.file or "").endswith("[IR]"):
        return finding
    excerpt = source_text(finding.origin)
    return replace(finding, location=finding.origin, excerpt=excerpt, origin=None)


@lru_cache(16)
def _lines(path: str, version: int) -> list[str]:
    text = Path(path).read_bytes().decode("utf-8-sig", "replace")
    return [line.rstrip() for line in text.split("\n")]


def ignores(line: str, comment_mark: str, rule: str | None) -> bool:
    """Whether the line's comment says `genxpy: ignore`, or `genxpy: ignore[...]` with this rule."""
    comment = _STRING.sub("", line).partition(comment_mark)[2] if "genxpy:" in line else ""
    return any(
        found[1] is None or rule in found[1].replace(",", " ").split()
        for found in _IGNORE.finditer(comment)
    )
