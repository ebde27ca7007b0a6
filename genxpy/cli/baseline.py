"""The baseline of `audit`: findings already known, named by what they say and not by their line."""

from __future__ import annotations

import json
import os
from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from genxpy import files
from genxpy.diagnostics import Diagnostic, GenxpyError, Location
from genxpy.framework.auditing.findings import gist

VERSION = 1


class _Key(NamedTuple):
    rule: str
    severity: str
    function: str
    message: str

    @classmethod
    def of(cls, finding: Diagnostic) -> _Key:
        function = finding.function or ""
        return cls(finding.rule or "", finding.severity, function, gist(finding.message))


class Baseline:
    """Its paths are relative to its own file, so that it works from any folder and checkout."""

    def __init__(self, path: str, *, must_exist: bool) -> None:
        self.path = path
        self._known: dict[str, Counter[_Key]] = {}
        if os.path.exists(path):
            self._read()
        elif must_exist:
            way_out = f"to make it, run the same audit with --write-baseline {path}"
            raise GenxpyError("there is no such baseline", Location(path), notes=[way_out])

    def _read(self) -> None:
        try:
            content = json.loads(Path(self.path).read_bytes())
            if (version := content["version"]) != VERSION:
                raise GenxpyError(
                    f"this baseline has version {version!r}, and this genxpy reads {VERSION}",
                    Location(self.path),
                )
            for entry in content["baseline"]:
                key = _Key(*(str(entry[field]) for field in _Key._fields))
                self._known.setdefault(str(entry["file"]), Counter())[key] += int(entry["count"])
        except (ValueError, KeyError, TypeError, OverflowError, RecursionError):
            raise GenxpyError(
                "this is not a baseline that genxpy wrote",
                Location(self.path),
                notes=["name another file, or remove this one and run --write-baseline"],
            ) from None

    def _name(self, file: str) -> str:
        if file == "-":
            return file
        home = os.path.realpath(os.path.dirname(self.path))
        file = os.path.join(os.path.realpath(os.path.dirname(file)), os.path.basename(file))
        return Path(os.path.relpath(file, home)).as_posix()

    def new_among(self, file: str, findings: Sequence[Diagnostic]) -> list[Diagnostic]:
        """The findings that it lacks, or that now repeat more often than it says."""
        left = self._known.get(self._name(file), Counter()).copy()
        new = []
        for finding in findings:
            key = _Key.of(finding)
            left[key] -= finding.count
            if left[key] < 0:
                new.append(finding)
        return new

    def record(self, file: str, findings: Sequence[Diagnostic], rules: Collection[str]) -> None:
        """Replace what it holds of this file and these rules, and keep all else."""
        name = self._name(file)
        old = self._known.pop(name, Counter())
        known = Counter({key: count for key, count in old.items() if key.rule not in rules})
        for finding in findings:
            known[_Key.of(finding)] += finding.count
        if known:
            self._known[name] = known

    def write(self) -> None:
        entries = [
            {"file": file, **key._asdict(), "count": count}
            for file, known in sorted(self._known.items())
            for key, count in sorted(known.items())
        ]
        text = json.dumps({"version": VERSION, "baseline": entries}, indent=2)
        files.write_atomically(self.path, text.encode() + b"\n")
