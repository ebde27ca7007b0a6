"""The C++ pane of the page: each file of the author's, and what each of its lines costs."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from genxpy.analysis import GenCost
from genxpy.analysis.source.location import is_header, nearest_line
from genxpy.analysis.source.text import source_lines
from genxpy.diagnostics import Location, printable
from genxpy.ir import Instruction
from genxpy.view.page import markup
from genxpy.view.terminal import counted


@dataclass
class Place:
    """One line of source."""

    number: int
    file: int
    line: int
    ops: list[Instruction] = field(default_factory=list)
    instructions: int = 0
    moves: int = 0
    depth: int = 0

    @property
    def anchor(self) -> str:
        return f"S{self.file}.{self.line}"


class Sources:
    def __init__(self) -> None:
        self.files: dict[str, int] = {}
        self._spellings: dict[str, int] = {}
        self._real: dict[str, int] = {}
        self._places: dict[tuple[int, int], Place] = {}

    def add(self, op: Instruction, cost: GenCost) -> int | None:
        """Count it for its line of source, and give the number of that place."""
        found = nearest_line(op)
        if found is None or is_header(found.file) or (place := self.place(found)) is None:
            return None
        place.ops.append(op)
        if (own := cost.of(op)).instructions:
            place.instructions += own.instructions
            place.moves += own.moves
            place.depth = max(place.depth, cost.depth(op.block))
        return place.number

    def place(self, location: Location) -> Place | None:
        if not (location.file and location.line):
            return None
        key = (self._file(location.file), location.line)
        if key not in self._places:
            self._places[key] = Place(len(self._places), *key)
        return self._places[key]

    def _file(self, name: str) -> int:
        """A report and a module may spell one file's path in two ways."""
        if name not in self._spellings:
            real = name if "\0" in name else os.path.realpath(name)
            if real not in self._real:
                self._real[real] = self.files[name] = len(self.files)
            self._spellings[name] = self._real[real]
        return self._spellings[name]

    def data(self) -> dict[str, Any]:
        places = [[p.file, p.line, [op.line for op in p.ops]] for p in self._places.values()]
        return {"files": [printable(name) for name in self.files], "places": places}

    def options_html(self) -> str:
        totals = [0] * len(self.files)
        for place in self._places.values():
            totals[place.file] += place.instructions
        return "".join(
            f'<option title="{markup.text(name)}">{markup.text(os.path.basename(name))}'
            f"{f' ({total:,})' * bool(total)}</option>"
            for name, total in zip(self.files, totals, strict=True)
        )

    def panels_html(self, remarks: Mapping[str, str]) -> Iterator[str]:
        """`remarks` go under the lines with those anchors."""
        dearest = max([1, *(place.instructions for place in self._places.values())])
        by_file: list[dict[int, Place]] = [{} for _ in self.files]
        for place in self._places.values():
            by_file[place.file][place.line] = place
        for file, (name, places) in enumerate(zip(self.files, by_file, strict=True)):
            texts = dict(enumerate(source_lines(name), 1))
            rows = [
                f'<div id="S{file}.{line}"{_cost(places.get(line), dearest)}<i>{line}</i>'
                f"<code>{markup.text(texts.get(line, ''))}</code></div>"
                f"{remarks.get(f'S{file}.{line}', '')}\n"
                for line in sorted({*texts, *places})
            ]
            missing = f"<p>{markup.text(name)} was not found, so its text is missing.</p>"
            yield missing * (not texts) + markup.chunks(rows)


def _cost(place: Place | None, dearest: int) -> str:
    """The rest of a row's opening tag, and its first cell."""
    if place is None or not place.ops:
        return "><u></u>"
    loops = f", in {counted(place.depth, 'loop')}" * bool(place.depth)
    tip = f"about {counted(place.instructions, 'Gen instruction')}, {counted(place.moves, 'move')}"
    bar = f"--bar:{100 * place.instructions // dearest}%"
    figure = f"{'↻' * min(place.depth, 3)}{place.instructions:,}" * bool(place.instructions)
    return f' class="linked"><u title="{tip}{loops}" style="{bar}">{figure}</u>'
