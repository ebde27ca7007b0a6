"""Finds the files that a command line names, folders included."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from genxpy.diagnostics import GenxpyError, Location
from genxpy.formats.registry import Formats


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
    paths: Iterable[str], formats: Formats, *, leave_out: str | None = None
) -> list[Source]:
    """Each file once, in the order given; a folder's in the order of their names."""
    skipped = leave_out and os.path.realpath(leave_out)
    found: dict[str, Source] = {}
    for path in paths:
        if path != "-" and os.path.isdir(path):
            inside = _walk(path, formats.folder_suffixes, skipped)
            sources = [Source(file, os.path.relpath(file, path)) for file in inside]
            if not sources:
                kinds = ", ".join(formats.folder_suffixes)
                raise GenxpyError(f"this folder holds no IR file ({kinds})", Location(path))
        else:
            name = "stdin" if path == "-" else os.path.basename(path)
            sources = [Source(path, name, formats.reader_of(b"", path).is_source)]
        for source in sources:
            found.setdefault(os.path.abspath(source.path), source)
    return list(found.values())


def _walk(top: str, suffixes: tuple[str, ...], skipped: str | None) -> Iterator[str]:
    def refuse(error: OSError) -> None:
        unreadable.append(error.filename)

    unreadable: list[str] = []
    for folder, folders, names in os.walk(top, onerror=refuse):
        folders[:] = [
            name
            for name in sorted(folders, key=os.fsencode)
            if name[0] != "." and os.path.realpath(os.path.join(folder, name)) != skipped
        ]
        for name in sorted(names, key=os.fsencode):
            if name.lower().endswith(suffixes) and name[0] != ".":
                yield os.path.join(folder, name)
    yield from unreadable  # each then fails like a file that cannot be read, and the rest go on
