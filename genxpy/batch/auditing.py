"""The task of `audit`: load a file and run the rules."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import redirect_stdout, suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from genxpy import files
from genxpy.analysis.source.text import ignores
from genxpy.diagnostics import Diagnostic, GenxpyError
from genxpy.framework import audit
from genxpy.framework.auditing.findings import REPEAT_NOTE
from genxpy.framework.plugins.registry import Registry
from genxpy.view.terminal import show


class Inspect(NamedTuple):
    rules: tuple[str, ...]
    """All of them by name, so that a worker that lacks one fails and does not find less."""
    target: str | None = None
    options: Mapping[str, Mapping[str, object]] | None = None
    cxxflags: tuple[str, ...] = ()

    def __call__(self, data: bytes, path: str, plugins: Registry) -> list[Diagnostic]:
        module = files.load_bytes(data, path, plugins=plugins, cxxflags=self.cxxflags)
        for warning in module.warnings:
            show(str(warning), sys.stderr)
        try:
            with redirect_stdout(sys.stderr):  # a rule's own print must not spoil the report
                findings = audit(module, self.target, select=self.rules, options=self.options)
        except (GenxpyError, LookupError, AttributeError, TypeError, ValueError, AssertionError):
            files.verify(module)  # a rule that trips on invalid IR is not the one to blame
            raise
        is_source = plugins.formats.reader_of(data, path).is_source
        return list(_in_source(findings, data, path)) if is_source else findings


def _in_source(findings: list[Diagnostic], data: bytes, path: str) -> Iterator[Diagnostic]:
    """The author of a C++ file never saw the IR, so the finding moves to the C++ line."""
    for finding in findings:
        origin = finding.origin
        if not (origin and origin.file and origin.line):
            yield finding
            continue
        # The compiler may have been given a copy, so the name says more than the folder.
        if os.path.basename(origin.file) == os.path.basename(path):
            origin, text = replace(origin, file=path), data
        else:
            text = b""
            with suppress(OSError):
                text = Path(origin.file or "").read_bytes()
        lines = text.split(b"\n")[(origin.line or 1) - 1 :]
        excerpt = lines[0].decode("utf-8", "replace").rstrip() if lines else ""
        if not ignores(excerpt, "//", finding.rule):
            notes = tuple(note for note in finding.notes if not note.startswith(REPEAT_NOTE))
            yield replace(finding, location=origin, excerpt=excerpt, origin=None, notes=notes)
