"""The sanitizers `block-2d-shape` and `named-barrier`, which hold operands to the restrictions."""

from __future__ import annotations

from collections.abc import Iterator
from math import prod
from typing import Any

import numpy as np

from genxpy.analysis.memory.messages import decode
from genxpy.analysis.memory.view import Field, plan_of
from genxpy.analysis.restrictions.checking import limits, violations
from genxpy.analysis.restrictions.readings import Reading
from genxpy.ir import Instruction
from genxpy.runtime.array_bits import Array
from genxpy.runtime.events import BARRIER_ROW, GROUP_BARRIER, Event, watched
from genxpy.runtime.ordering.sites import POLLS, kernel_traits
from genxpy.runtime.sanitizer import Sanitizer, rows_of


class _Restricted(Sanitizer):
    """Array operations sort the executions of a site, and one of each sort is looked at closely."""

    events = frozenset({Event.OPERANDS})

    def on_launch(self) -> None:
        self._verdicts: dict[tuple[int, bytes], list[Any]] = {}
        self._threads = prod(self.launch.grid.local)
        self._facts: dict[int, Any] = {}

    def on_events(self, rows: Array) -> None:
        for site in np.unique(rows["site"]).tolist():
            if site not in self._facts:
                self._facts[site] = self._facts_of(self.launch.sites[site])
            if self._facts[site]:
                self._check(site, rows[rows["site"] == site])

    def _facts_of(self, op: Instruction) -> Any:
        message = decode(op)
        if not message or bool(message.barrier) != (self.name == "named-barrier"):
            return None
        image = plan_of(message).image
        sizes = image.sizes[1] if image and image.sizes else None
        return watched(message), limits(op, self.launch.target), sizes

    def _check(self, site: int, rows: Array) -> None:
        (fields, bounds, sizes), op = self._facts[site], self.launch.sites[site]
        cells = rows["data"][:, None] + np.arange(8 * len(fields))
        table = dict(zip(fields, self.launch.data[cells].view("<i8").T, strict=True))

        def column(end: int | Reading | str) -> Any:
            if not isinstance(end, Reading):
                return self._threads if isinstance(end, str) else end
            numbers = table.get(end.field, 0)
            sign = 1 << (end.field.bits or op.module.layout.bits(end.field.value.type.scalar)) - 1
            return ((numbers ^ sign) - sign if end.signed else numbers) + end.plus

        sorts = np.zeros(len(rows), np.int64) + (table[sizes] << 32 if sizes else 0)
        for bit, (reading, low, high, multiple) in enumerate(bounds):
            number = column(reading)
            is_broken = number % multiple != 0
            is_broken |= low is not None and number < column(low)
            is_broken |= high is not None and number > column(high)
            sorts |= is_broken << bit
        for sort, first, count in zip(*np.unique(sorts, True, False, True), strict=True):
            if (key := (site, sort.tobytes())) not in self._verdicts:
                given = {field: int(numbers[first]) % 2**64 for field, numbers in table.items()}
                self._verdicts[key] = self._violations(op, given)
            for rule, severity, message, advice in self._verdicts[key]:
                if rule == self.name:
                    report = self._report(rows[first], message, severity, [advice], int(count))
                    self._tell(report._replace(key=message.partition(" is ")[0]))

    def _violations(self, op: Instruction, given: dict[Field, int]) -> list[Any]:
        return violations(op, self.launch.target, given.get, group_threads=self._threads)


class Block2DShape(_Restricted):
    """A 2D block or its surface has a shape or an address that the hardware does not take."""

    name = "block-2d-shape"


class NamedBarrier(_Restricted):
    """A named barrier has an id, a role or counts that cannot work, or its threads disagree."""

    name = "named-barrier"
    events = frozenset({Event.OPERANDS, Event.SIGNAL, Event.WAIT, Event.GROUP_END})

    def on_launch(self) -> None:
        super().on_launch()
        self._latest = self._unanswered = np.zeros(0, BARRIER_ROW)
        """Of running groups: each barrier's last signal, and each thread's since its last wait."""

    def on_events(self, rows: Array) -> None:
        super().on_events(rows_of(rows, [Event.OPERANDS]))
        rows = rows.view(BARRIER_ROW)
        is_named = (rows["kind"] == Event.SIGNAL) & (rows["barrier"] != GROUP_BARRIER)
        if is_named.any() or len(self._latest):
            self._agree(np.concatenate([self._latest, rows[is_named]]))
            self._reuse(
                np.concatenate([self._unanswered, rows[is_named | (rows["kind"] == Event.WAIT)]])
            )
            ended = rows["group"][rows["kind"] == Event.GROUP_END]
            self._latest = self._latest[~np.isin(self._latest["group"], ended)]
            self._unanswered = self._unanswered[~np.isin(self._unanswered["group"], ended)]

    def _agree(self, rows: Array) -> None:
        rows = rows[np.lexsort((rows["barrier"], rows["group"]))]
        is_same = _as_the_next(rows, "group", "barrier")
        self._latest = rows[~is_same]
        is_wrong = (
            is_same & _as_the_next(rows, "round") & ~_as_the_next(rows, "producers", "consumers")
        )
        for row, other, count in _pairs(rows, is_wrong):
            message = f"barrier {row['barrier']} gets {_counts(row)} here"
            message += f", but {_counts(other)} in the same phase"
            self._both(
                row, other, message, "all threads of a phase must give the same counts", count
            )

    def _reuse(self, rows: Array) -> None:
        rows = rows[np.lexsort((rows["thread"], rows["group"]))]
        is_wait, is_last = rows["kind"] == Event.WAIT, ~_as_the_next(rows, "group", "thread")
        # `pitch` now tells apart the stretches between a thread's waits.
        rows["pitch"] = np.cumsum(is_wait | np.roll(is_last, 1))
        self._unanswered = rows[~is_wait & np.isin(rows["pitch"], rows["pitch"][is_last])]
        rows = rows[~is_wait]
        rows = rows[np.lexsort((rows["barrier"], rows["pitch"]))]
        is_again = _as_the_next(rows, "pitch", "barrier")
        self._unanswered = _last_of_each(self._unanswered)
        if not any(traits & POLLS for traits in kernel_traits(self.launch.kernel)):
            for row, other, count in _pairs(rows, is_again):
                message = f"the thread signals barrier {row['barrier']} again, and has not waited"
                advice = "an id is free only once its phase is over; wait for the consumers first"
                self._both(row, other, f"{message} for anything since", advice, count)

    def _both(self, row: Any, other: Any, message: str, advice: str, count: int) -> None:
        op = self.launch.sites[other["site"]]
        notes = [*self.launch.mention("the other signal", op, self.launch.position(other)), advice]
        self._tell(self._report(row, message, "error", notes, count)._replace(key=advice))


def _as_the_next(rows: Array, *fields: str) -> Array:
    """For each row, whether the next has the same in these fields."""
    same = np.zeros(len(rows), np.bool_)
    same[:-1] = np.all([rows[field][:-1] == rows[field][1:] for field in fields], axis=0)
    return same


def _last_of_each(rows: Array) -> Array:
    rows = rows[np.lexsort((rows["barrier"], rows["pitch"]))]
    return rows[~_as_the_next(rows, "pitch", "barrier")]


def _pairs(rows: Array, chosen: Array) -> Iterator[tuple[Any, Any, int]]:
    """For each site: the first row that follows a chosen one, that one, and how many there are."""
    before = np.flatnonzero(chosen)
    _, first, counts = np.unique(rows["site"][before + 1], return_index=True, return_counts=True)
    return zip(rows[before[first] + 1], rows[before[first]], counts.tolist(), strict=True)


def _counts(row: Any) -> str:
    return " and ".join(
        f"{row[role + 's']} {role}{'s' * int(row[role + 's'] != 1)}"
        for role in ("producer", "consumer")
    )
