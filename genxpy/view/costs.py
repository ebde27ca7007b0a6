"""The tables of what kernels cost: alone or before and after, and line by line."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from genxpy.analysis.source.demangle import demangle
from genxpy.diagnostics import Location, printable
from genxpy.toolchain.assembly import LineCost

_HEADINGS = ("kernel", "instructions", "spill bytes", "registers")
_LINE_HEADINGS = ("line", "instructions", "moves", "spills", "loop depth")
_WIDEST_TEXT = 60


def cost_table(title: str, sides: Sequence[Mapping[str, tuple[int, int, int, int]]]) -> str:
    """A side gives each kernel's instructions, spill bytes, and registers used and at hand."""
    names = list(dict.fromkeys(name for side in sides for name in side))
    if len(names) == len(sides) == 2 and all(len(side) == 1 for side in sides):
        rows = [_row(" -> ".join(map(demangle, names)), [next(iter(s.values())) for s in sides])]
    else:
        rows = [_row(demangle(name), [side.get(name) for side in sides]) for name in names]
    return "\n".join(map(printable, [title, *_aligned([_HEADINGS, *rows])]))


def line_table(
    title: str, costs: Mapping[Location, LineCost], text_of: Callable[[Location], str | None]
) -> str:
    """The dearest line first."""
    places = sorted(costs, key=lambda p: (-costs[p].instructions, p.file or "", p.line or 0))
    rows = [(str(place) or "(no line)", *map(str, costs[place])) for place in places]
    texts = ["", *(" ".join((text_of(place) or "").split()) for place in places)]
    lines = [
        f"{row}   {text[: _WIDEST_TEXT - 3] + '...' if len(text) > _WIDEST_TEXT else text}".rstrip()
        for row, text in zip(_aligned([_LINE_HEADINGS, *rows]), texts, strict=True)
    ]
    return "\n".join(map(printable, [title, *lines]))


def _aligned(table: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return [
        "  " + "   ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])])
        for row in table
    ]


def _row(name: str, costs: list[tuple[int, int, int, int] | None]) -> tuple[str, ...]:
    instructions, spill, registers = (
        " -> ".join("none" if cost is None else str(cost[column]) for cost in costs)
        for column in range(3)
    )
    before, after = costs[0], costs[-1]
    if before and after and before[0] and before[0] != after[0]:
        instructions += f" ({(after[0] - before[0]) / before[0]:+.1%})"
    return name, instructions, spill, f"{registers} of {max(cost[3] for cost in costs if cost)}"
