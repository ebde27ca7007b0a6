"""Finds the entry points in the group `genxpy`."""

from __future__ import annotations

import importlib
import os
import re
import sys
from collections.abc import Iterator
from functools import reduce
from importlib.machinery import PathFinder
from typing import NamedTuple

from genxpy.framework.hookspecs import PROJECT


class Installed(NamedTuple):
    distribution: str
    name: str
    target: str
    """`module`, or `module:attribute`."""

    @property
    def module(self) -> str:
        return self.target.partition(":")[0]

    def load(self) -> object:
        attributes = filter(None, self.target.partition(":")[2].split("."))
        return reduce(getattr, attributes, importlib.import_module(self.module))


def installed_plugins() -> list[Installed]:
    """Our own first, then the others by name, whatever order the file system lists them in."""
    found = from_folders() if _folders_tell_all() else from_importlib()
    return sorted(found, key=lambda entry: (entry.distribution != PROJECT, entry))


def _folders_tell_all() -> bool:
    finders = [finder for finder in sys.meta_path if hasattr(finder, "find_distributions")]
    archives = any(os.path.isfile(path) or path.endswith(".egg") for path in map(str, sys.path))
    return finders == [PathFinder] and not archives and "importlib.metadata" not in sys.modules


def from_importlib() -> Iterator[Installed]:
    from importlib.metadata import entry_points

    for entry in entry_points(group=PROJECT):
        yield _entry(entry.dist.name if entry.dist else entry.name, entry.name, entry.value)


def from_folders() -> Iterator[Installed]:
    """The same without importing importlib.metadata, which is a seventh of a short run."""
    seen = set()
    for folder in sys.path:
        try:
            names = os.listdir(folder or ".")
        except OSError:
            continue
        for name in names:
            stem, suffix = os.path.splitext(name)
            if suffix not in (".dist-info", ".egg-info"):
                continue
            if (distribution := _normalized(stem.partition("-")[0])) not in seen:
                seen.add(distribution)
                yield from _read(os.path.join(folder, name, "entry_points.txt"), distribution)


def _read(path: str, distribution: str) -> Iterator[Installed]:
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            rows = [row.strip() for row in file]
    except OSError:
        return
    section = None
    for row in rows:
        if row.startswith("["):
            section = row.strip("[]")
        elif section == PROJECT and "=" in row and not row.startswith("#"):
            yield _entry(distribution, *row.split("=", 1))


def _entry(distribution: str, name: str, value: str) -> Installed:
    target = "".join(value.partition("[")[0].split())  # without its extras
    return Installed(_normalized(distribution), name.strip(), target)


def _normalized(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()
