"""What the page says of each line of IR: pressure, live values, divergence, lanes and cost."""

from __future__ import annotations

from typing import Any

from genxpy.analysis import gen_cost, register_pressure, uniformity
from genxpy.analysis.registers.pressure import live_changes
from genxpy.diagnostics import printable
from genxpy.genx import Target
from genxpy.ir import Function, Instruction, RegionCall, Value
from genxpy.view.grid import Picture, picture
from genxpy.view.page.sources import Sources
from genxpy.view.summary import register_bytes, register_count

BAR_STEPS = 20


class Facts:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self.classes: dict[int, str] = {}
        self._lines: dict[int, list[Any]] = {}
        """Live bytes; the numbers of a reason, a picture and a place, or null; Gen instructions."""
        self._reasons: dict[Value, tuple[int, str, Value | None, int | None]] = {}
        self._pictures: dict[Picture, int] = {}
        self._functions: list[dict[str, Any]] = []

    def add(self, function: Function, target: Target | None) -> None:
        facts, pressure = uniformity(function), register_pressure(function, target)
        size, ops, cost = register_bytes(target), function.instructions, gen_cost(function, target)
        span = {"first": function.line, "last": ops[-1].line, "registerBytes": size}
        self._functions.append(span | _live_values(function))
        full = max(pressure.peak, size * register_count(target))
        for value in (*function.arguments, *ops):
            if reason := facts.reason(value):
                line, number = getattr(value, "line", function.line), len(self._reasons)
                self._reasons[value] = (number, printable(reason.text), reason.cause, line)
        for op in ops:
            live = pressure.after.get(op, 0)
            drawn = picture(op, size) if isinstance(op, RegionCall) else None
            self._lines[op.line or 0] = [
                live,
                self._reasons[op][0] if op in self._reasons else None,
                drawn and self._pictures.setdefault(drawn, len(self._pictures)),
                self._sources.add(op, cost) if "dbg" in function.metadata else None,
                cost.of(op).instructions,
            ]
            words = [f"p{-(-live * BAR_STEPS // full)}", *["region"] * bool(drawn)]
            if op in self._reasons:
                words.append("differs" if facts.is_known_divergent(op) else "doubtful")
            self.classes[op.line or 0] = " ".join(words)

    def data(self) -> dict[str, Any]:
        numbers: dict[Value | None, int] = {value: row[0] for value, row in self._reasons.items()}
        reasons = [[t, line, numbers.get(cause)] for _, t, cause, line in self._reasons.values()]
        return {
            "functions": self._functions,
            "lines": self._lines,
            "reasons": reasons,
            "pictures": [_compact(drawn) for drawn in self._pictures],
        }


def _live_values(function: Function) -> dict[str, Any]:
    """A list for each line would be quadratic, so the script replays the changes up to a line.

    In `changes`, a negative number is a line, and a pair of others is a value and its live bytes.
    """
    numbers: dict[Value, int] = {}
    changes: list[int] = []
    for change in live_changes(function):
        if isinstance(change, Instruction):
            changes.append(-(change.line or 1))
        else:
            changes += (numbers.setdefault(change[0], len(numbers)), change[1])
    values = [
        [printable(value.label), getattr(value, "line", function.line), printable(str(value.type))]
        for value in numbers
    ]
    return {"values": values, "changes": changes}


def _compact(drawn: Picture) -> dict[str, Any]:
    rows = [
        [row.register, " ".join([f"{kind}{'' if n is None else n}" for kind, n in row.cells])]
        for row in drawn.rows
    ]
    return drawn._asdict() | {"rows": rows}
