"""Finds the files that a command line names, folders included."""

from __future__ import annotations

import os
import shlex
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from genxpy.diagnostics import Diagnostic, GenxpyError, Location
from genxpy.formats.registry import Formats
from genxpy.view.terminal import counted


class Source(NamedTuple):
    path: str
    relative: str
    """Its path inside the folder that it was found in; for a file named itself, its name."""
    is_compiled: bool = False
    """Then a compiler must find the file under its label."""

    @property
    def label(self) -> str:
        """Its name in messages, which is the same in every locale."""
        name = os.fsencode(self.path).decode("utf-8", "surrogateescape")
        return "<stdin>" if self.path == "-" else self.path if self.is_compiled else name


def find_sources(
    paths: Iterable[str],
    formats: Formats,
    *,
    leave_out: str | None = None,
    tell: Callable[[Diagnostic], object] = lambda note: None,
) -> list[Source]:
    """Each file once, in the order given; a folder's in the order of their names.

    `tell` hears of the files in a folder that one might expect among them.
    """
    paths, skipped = list(paths), leave_out and os.path.realpath(leave_out)
    named = {os.path.abspath(path) for path in paths}
    found: dict[str, Source] = {}
    for path in paths:
        if path != "-" and os.path.isdir(path):
            modules, notes = _sift(path, _walk(path, skipped), formats, named)
            if not modules:
                message = f"this folder holds no IR file ({', '.join(formats.folder_suffixes)})"
                raise GenxpyError(message, Location(path), notes=notes)
            for note in notes:
                tell(Diagnostic(severity="note", location=Location(path), message=note))
            sources = [Source(file, os.path.relpath(file, path)) for file in modules]
        else:
            name = "stdin" if path == "-" else os.path.basename(path)
            sources = [Source(path, name, formats.reader_of(b"", path).is_source)]
        for source in sources:
            found.setdefault(os.path.abspath(source.path), source)
    return list(found.values())


def _sift(
    folder: str, inside: Iterable[str], formats: Formats, named: set[str]
) -> tuple[list[str], list[str]]:
    """The modules among a folder's files, and what to say of the others."""
    modules, notes, compiled = [], [], []
    for path in inside:
        format = formats.named_by(path)
        if os.path.isdir(path):  # it cannot be listed, so it fails as a file would; the rest go on
            modules.append(path)
        elif format is None or format.read is None:
            continue
        elif format.is_source:
            compiled += [path] * (os.path.abspath(path) not in named)
        elif os.path.isfile(path):
            modules.append(path)
        else:  # to read a pipe would wait for ever
            what = "no regular file" if os.path.exists(path) else "a link to nothing"
            notes.append(f"left out {os.path.relpath(path, folder)}, which is {what}")
    if compiled:
        folder, suffix = os.path.split(compiled[0])[0], os.path.splitext(compiled[0])[1]
        example = f"{shlex.quote(os.path.join(folder, ''))}*{suffix}"
        notes.append(
            f"left out {counted(len(compiled), 'source file')}, since each needs a compiler; "
            f"to take them, name them, as in {example}"
        )
    return modules, notes


def _walk(top: str, skipped: str | None) -> Iterator[str]:
    unreadable: list[str] = []
    for folder, folders, names in os.walk(top, onerror=lambda e: unreadable.append(e.filename)):
        folders[:] = [
            name
            for name in sorted(folders, key=os.fsencode)
            if name[0] != "." and os.path.realpath(os.path.join(folder, name)) != skipped
        ]
        for name in sorted(names, key=os.fsencode):
            if name[0] != ".":
                yield os.path.join(folder, name)
    yield from unreadable
