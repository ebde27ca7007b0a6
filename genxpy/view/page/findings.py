"""Places the findings on the page: in a list, and under their lines of IR or of source."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from genxpy.analysis.source.location import source_location
from genxpy.analysis.source.text import source_text
from genxpy.diagnostics import Diagnostic, Location
from genxpy.ir import Module
from genxpy.view.page import markup
from genxpy.view.page.sources import Place, Sources
from genxpy.view.summary import title
from genxpy.view.terminal import counted

_MENTION = re.compile(r"\b(?:at|from) (?P<file>\S.*?):(?P<row>\d{1,9})\b|\bline (?P<line>\d{1,9})")


class Findings:
    def __init__(self, module: Module, findings: Sequence[Diagnostic], sources: Sources) -> None:
        self._path, self._sources, self._has_ir = module.path, sources, bool(module.globals)
        self.by_line: dict[int, str] = defaultdict(str)
        self.by_place: dict[str, str] = defaultdict(str)
        self.data: list[dict[str, Any]] = []
        self._links: dict[bool, list[str]] = {False: [], True: []}
        for found in findings:
            self._add(found)

    def _add(self, found: Diagnostic) -> None:
        number, place = len(self.data), self._sources.place(found.origin or self._own_source(found))
        if found.file == self._path and self._has_ir:
            lines = [found.line or 1, *found.repeats]
        else:
            lines = _lines_of(found, place) if place else []
        message = markup.text(found.message + f" ({found.count:,} times)" * (found.count > 1))
        rule = markup.text(found.rule or "")
        rows = [*found.notes, *[f"from {found.origin}"] * bool(found.origin and lines)]
        body = "\n".join([f"{message} [{rule}]", *(self._linked(row, found) for row in rows)])
        kind = found.severity
        aside = f'<aside id="F{number}" class="{kind}"><b>{kind}:</b> {body}</aside>'
        anchors = [f"L{line}" for line in lines] or ([place.anchor] if place else [])
        if lines:
            self.by_line[lines[0]] += aside
        elif place:
            self.by_place[place.anchor] += aside
        where = f"line {lines[0]}" if lines else f"line {place.line}" if place else ""
        content = f"<b>{rule} <i>{where}</i></b>{message if anchors else body}"
        target = f' href="#{anchors[0]}"' if anchors else ""
        link = f'<a id="N{number}" class="{found.severity}"{target}>{content}</a>'
        self._links[found.severity == "note"].append(link)
        self.data.append({"rule": found.rule, "severity": found.severity, "anchors": anchors})

    def _own_source(self, found: Diagnostic) -> Location:
        """An audit of C++ puts its findings on the C++ lines."""
        is_source = found.file != self._path and source_text(found.location) is not None
        return found.location if is_source else Location()

    def _linked(self, note: str, found: Diagnostic) -> str:
        """With a link for each line of the module, or of a source, that it names."""
        parts, done = [], 0
        for match in _MENTION.finditer(note):
            start, anchor = match.start(), f"L{match['line']}" * (found.file == self._path)
            if match["file"]:
                location = Location(match["file"], int(match["row"]))
                place = None if source_text(location) is None else self._sources.place(location)
                start, anchor = match.start("file"), place.anchor if place else ""
            if anchor:
                link = f'<a href="#{anchor}">{markup.text(note[start : match.end()])}</a>'
                parts += [markup.text(note[done:start]), link]
                done = match.end()
        return "".join([*parts, markup.text(note[done:])])

    def list_html(self) -> str:
        serious, notes = self._links[False], self._links[True]
        heading = f"<summary>{counted(len(notes), 'note')}</summary>"
        folded = f'<details id="notes">{heading}{"".join(notes)}</details>' * bool(notes)
        return ("".join(serious) or "<p>No error or warning.</p>") + folded


def _lines_of(found: Diagnostic, place: Place) -> list[int]:
    """A program's IR is not this module's, so take the likeliest instruction of its source line."""
    likeliest = max(
        reversed(place.ops),
        key=lambda op: (
            title(op.function) == found.function,
            source_location(op) == found.origin,
            not op.is_terminator and (op.operation is None or op.operation.memory != "none"),
        ),
        default=None,
    )
    return [likeliest.line] if likeliest and likeliest.line else []
