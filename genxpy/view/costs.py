"""The table of what kernels cost, alone or before and after."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from genxpy.analysis.source.demangle import demangle
from genxpy.diagnostics import printable

_HEADINGS = ("kernel", "instructions", "spill bytes", "registers")


def cost_table(title: str, sides: Sequence[Mapping[str, tuple[int, int, int, int]]]) -> str:
    """A side gives each kernel's instructions, spill bytes, and registers used and at hand."""
    names = list(dict.fromkeys(name for side in sides for name in side))
    if len(names) == len(sides) == 2 and all(len(side) == 1 for side in sides):
        rows = [_row(" -> ".join(map(demangle, names)), [next(iter(s.values())) for s in sides])]
    else:
        rows = [_row(demangle(name), [side.get(name) for side in sides]) for name in names]
    table = [_HEADINGS, *rows]
    widths = [max(len(row[column]) for row in table) for column in range(len(_HEADINGS))]
    lines = [
        "   ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in table
    ]
    return "\n".join(map(printable, [title, *("  " + line for line in lines)]))


def _row(name: str, costs: list[tuple[int, int, int, int] | None]) -> tuple[str, ...]:
    instructions, spill, registers = (
        " -> ".join("none" if cost is None else str(cost[column]) for cost in costs)
        for column in range(3)
    )
    before, after = costs[0], costs[-1]
    if before and after and before[0] and before[0] != after[0]:
        instructions += f" ({(after[0] - before[0]) / before[0]:+.1%})"
    return name, instructions, spill, f"{registers} of {max(cost[3] for cost in costs if cost)}"
