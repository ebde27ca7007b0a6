"""The sanitizer `non-finite`."""

from __future__ import annotations

from collections import Counter
from typing import Any

from genxpy.analysis.source.location import place_of
from genxpy.runtime.array_bits import Array
from genxpy.runtime.events import MARK_ROW, Event, Mark
from genxpy.runtime.sanitizer import Sanitizer, distinct

_NOUNS = {Mark.INFINITY: "an infinity", Mark.NAN: "a NaN"}


class NonFinite(Sanitizer):
    """An operation makes a NaN or an infinity that reaches a buffer."""

    name = "non-finite"
    events = frozenset({Event.ORIGIN, Event.MARKED_STORE})

    def on_launch(self) -> None:
        self._first: dict[tuple[int, int], Any] = {}
        self._counts: Counter[tuple[int, int]] = Counter()
        self._blamed: set[str] = set()
        self._reaching: set[int] = set()
        """The marks for which a line is to blame."""

    def on_events(self, rows: Array) -> None:
        rows = rows.view(MARK_ROW)
        for row, count in distinct(
            rows[rows["mark"] <= Mark.NAN], "kind", "site", "mark", "origin"
        ):
            if row["kind"] == Event.ORIGIN:
                self._first.setdefault(key := (row["site"], row["mark"]), row)
                self._counts[key] += count
            elif row["origin"] < 0:  # native code tells only so many origins apart
                place = self.launch.bytes_at(row["local"], int(row["address"]))
                message = f"{_NOUNS[row['mark']]} that the kernel made reaches {place}"
                notes = ["it began at one of the lines that --notes shows"]
                if row["mark"] not in self._reaching:
                    self.report(row, message, "warning", notes, count=count)
            elif (made := self._first.get((row["origin"], row["mark"]))) is not None:
                self._reached(made, row, count)

    def _reached(self, made: Any, store: Any, count: int) -> None:
        launch = self.launch
        place = launch.bytes_at(store["local"], int(store["address"]))
        notes = launch.mention("the store", launch.sites[store["site"]], launch.position(store))
        self._blamed.add(place_of(launch.sites[made["site"]]))
        if made["origin"] >= 0:
            parent = launch.sites[made["origin"]]
            notes += launch.mention("the operation that made its infinite operand", parent)
            self._blamed.add(place_of(parent))
        self._reaching.add(made["mark"])
        message = f"this makes {_NOUNS[made['mark']]}, which reaches {place}"
        self._tell(self._report(made, message, "warning", notes, count)._replace(key=made["mark"]))

    def on_end(self) -> None:
        for key, row in self._first.items():
            if place_of(self.launch.sites[row["site"]]) not in self._blamed:
                message = f"this makes {_NOUNS[row['mark']]}, which reaches no buffer"
                notes = ["later operations absorb it, and may turn it into a plausible number"]
                self.report(row, message, "note", notes, count=self._counts[key])
