"""The baseline of `audit`: findings already known, named by what they say and not by their line."""

from __future__ import annotations

import json
import os
import sys
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from genxpy import files
from genxpy.diagnostics import Diagnostic, GenxpyError, Location
from genxpy.formats.json_files import JsonFile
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
        self.path, self._must_exist = path, must_exist
        self._known: dict[str, Counter[_Key]] = {}
        self._recorded: list[tuple[str, Collection[str], Counter[_Key]]] = []
        if os.path.exists(path):
            self._read()
        elif must_exist:
            way_out = f"to make it, run the same audit with --write-baseline {path}"
            raise GenxpyError("there is no such baseline", Location(path), notes=[way_out])

    def _read(self) -> None:
        data = files.read_bytes(self.path)
        if not data and not self._must_exist:  # as from mktemp
            return
        try:
            file = JsonFile(data, self.path, "the baseline")
        except GenxpyError:
            if data and b"baseline" not in data:
                raise self._foreign() from None
            raise
        content = file.content
        if not isinstance(content, dict) or "version" not in content:
            raise self._foreign()
        if (version := content["version"]) != VERSION:
            message = f"this baseline has version {version!r}, and this genxpy reads {VERSION}"
            raise GenxpyError(message, file.place("version"))
        if not isinstance(entries := content.get("baseline"), list):
            raise self._foreign()
        self._known = {}
        for number, entry in enumerate(entries, 1):
            if problem := _problem_of(entry):
                place = file.place("baseline", number - 1)
                raise GenxpyError(f"entry {number} of the baseline {problem}", place)
            key = _Key(*(str(entry[field]) for field in _Key._fields))
            self._known.setdefault(str(entry["file"]), Counter())[key] += int(entry["count"])

    def _foreign(self) -> GenxpyError:
        message = "this is not a baseline that genxpy wrote"
        return GenxpyError(message, Location(self.path), notes=["name another file"])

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
        counts: Counter[_Key] = Counter()
        for finding in findings:
            counts[_Key.of(finding)] += finding.count
        self._recorded.append((self._name(file), rules, counts))
        self._replace(*self._recorded[-1])

    def _replace(self, name: str, rules: Collection[str], counts: Counter[_Key]) -> None:
        old = self._known.get(name, Counter())
        self._known[name] = Counter({k: n for k, n in old.items() if k.rule not in rules}) + counts

    def write(self) -> None:
        """What another audit has written since this one started stays."""
        with _locked(os.path.dirname(os.path.realpath(self.path))):
            if os.path.isfile(self.path):
                self._read()
                for recorded in self._recorded:
                    self._replace(*recorded)
            entries = [
                {"file": file, **key._asdict(), "count": count}
                for file, known in sorted(self._known.items())
                for key, count in sorted(known.items())
            ]
            text = json.dumps({"version": VERSION, "baseline": entries}, indent=2)
            files.write_atomically(self.path, text.encode() + b"\n")


def _problem_of(entry: Any) -> str | None:
    if not isinstance(entry, dict):
        return "is no object"
    if missing := [field for field in ("file", *_Key._fields, "count") if field not in entry]:
        return f"has no '{missing[0]}'"
    try:
        int(entry["count"])
    except (ValueError, TypeError, OverflowError):
        return f"has a 'count' that is no number: {json.dumps(entry['count'])[:40]}"
    return None


@contextmanager
def _locked(folder: str) -> Iterator[None]:
    """The file is replaced as it is written, so the lock is on its folder."""
    if sys.platform == "win32":
        yield
        return
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY)
    try:
        with suppress(OSError):  # NFS locks only what is open for writing
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)
