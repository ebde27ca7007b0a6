"""The sanitizers `undefined-store` and `undefined-use`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from genxpy.analysis.memory.messages import decode
from genxpy.ir import Instruction
from genxpy.runtime.array_bits import Array
from genxpy.runtime.events import MARK_ROW, Event, Mark
from genxpy.runtime.names import source_name
from genxpy.runtime.sanitizer import Sanitizer, distinct

USES = ("a branch", "an address", "a mask, a divisor or an offset")
"""By the `size` of a row."""


class _OnUndefined(Sanitizer):
    def _undefined(self, rows: Array) -> Iterator[tuple[Any, list[str], int]]:
        """Lanes of memory that nobody wrote count too, unless their own rule is on."""
        rows = rows.view(MARK_ROW)
        last = Mark.UNDEFINED if "uninitialized-read" in self.launch.checks else Mark.UNWRITTEN
        rows = rows[(rows["mark"] >= Mark.UNDEFINED) & (rows["mark"] <= last)]
        for row, count in distinct(rows, "site"):
            notes = []
            if row["origin"] >= 0:
                origin = self.launch.sites[row["origin"]]
                name = source_name(origin)
                what = "the first value with undefined lanes" + f", {name}," * bool(name)
                notes = self.launch.mention(what, origin)
            yield row, notes, count


class UndefinedStore(_OnUndefined):
    """A thread stores a lane that has no defined value."""

    name = "undefined-store"
    events = frozenset({Event.MARKED_STORE})

    def on_events(self, rows: Array) -> None:
        for row, notes, count in self._undefined(rows):
            lane = "an undefined lane" + _of_data(self.launch.sites[row["site"]])
            place = self.launch.bytes_at(row["local"], int(row["address"]))
            self.report(row, f"store of {lane} to {place}", "note", notes, count=count)


class UndefinedUse(_OnUndefined):
    """An undefined lane decides a branch or an address."""

    name = "undefined-use"
    events = frozenset({Event.MARKED_USE})

    def on_events(self, rows: Array) -> None:
        for row, notes, count in self._undefined(rows):
            self.report(
                row, f"an undefined lane decides {USES[row['size']]}", notes=notes, count=count
            )


def _of_data(op: Instruction) -> str:
    message = decode(op)
    name = message and message.data and source_name(message.data)
    return f" of {name}" if name else ""
