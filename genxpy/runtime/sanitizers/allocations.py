"""The sanitizers on allocations: `out-of-bounds`, `use-after-free` and `uninitialized-read`."""

from __future__ import annotations

from collections import deque
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from genxpy.analysis.lanes.origins import value_users
from genxpy.analysis.memory.messages import decode
from genxpy.analysis.source.location import place_of
from genxpy.ir import Instruction
from genxpy.runtime.array_bits import Array
from genxpy.runtime.errors import ExecutionError
from genxpy.runtime.events import MARK_ROW, Event, Mark
from genxpy.runtime.memory import Segment
from genxpy.runtime.ordering.conflicts import Conflicts
from genxpy.runtime.sanitizer import ACCESSES, Report, Sanitizer, Span, distinct
from genxpy.runtime.sanitizers.undefined import USES

_FREED_KEPT = 1 << 14
_UNWRITTEN = 255
_WRITES = (Event.WRITE, Event.ATOMIC_WRITE)


class OutOfBounds(Sanitizer):
    """An access, a copy or a fill leaves its allocation.

    The device ends a launch at any such access of which this does not get to hear.
    """

    name = "out-of-bounds"
    events = frozenset({Event.OUTSIDE, *ACCESSES})

    def on_events(self, rows: Array) -> None:
        is_outside = rows["kind"] == Event.OUTSIDE
        if accessors := self.launch._accessors:  # the engines know only local memory as a whole
            starts, sizes = np.array([accessor[:2] for accessor in accessors]).T
            index = starts.searchsorted(rows["address"], "right") - 1
            is_past = rows["address"] + rows["size"] > (starts + sizes)[index]
            is_outside |= (rows["local"] != 0) & (index >= 0) & is_past
        for row, count in distinct(rows[is_outside], "site"):
            address = int(row["address"])
            if row["local"]:
                base, size, name = self.launch._local_part(address)
            else:
                near = self.launch.memory.neighbours(address)
                segment = min(near, key=lambda each: max(each.base - address, address - each.end))
                base, size, name = segment.base, len(segment.data), self.launch.name_of(segment)
            start, size = address - base, size or row["pitch"]
            writes = row["rows"] if row["kind"] == Event.OUTSIDE else row["kind"] in _WRITES
            action, last = "write" if writes else "read", start + int(row["size"]) - 1
            what = f"{action} of bytes {start}..{last}"
            self.report(row, f"{what} of {name}, which has {size}", count=count)


class UseAfterFree(Sanitizer):
    """Memory is used after it was freed."""

    name = "use-after-free"

    def __init__(self) -> None:
        self._freed: deque[Segment] = deque(maxlen=_FREED_KEPT)

    def on_free(self, allocation: Segment) -> None:
        self._freed.appendleft(allocation)

    def on_fault(self, fault: ExecutionError) -> None:
        address = fault.address or 0
        if freed := next((a for a in self._freed if a.base <= address < a.end), None):
            reason = f"{fault.reason.split()[0]} of byte {address - freed.base} of "
            reason += f"{self.launch.name_of(freed)}, which was freed"
            message = fault.diagnostic.message.replace(fault.reason, reason)
            fault.reason, fault.rule = reason, self.name
            fault.diagnostic = replace(fault.diagnostic, message=message, rule=self.name)


class _Held(NamedTuple):
    """A finding that counts only if the host takes any of these bytes of an allocation."""

    report: Report
    start: int
    end: int


class UninitializedRead(Sanitizer):
    """Memory that nobody wrote reaches an output, an address or a branch.

    An allocation's `undef` marks those bytes, and the engines keep it up to date.
    """

    name = "uninitialized-read"
    events = frozenset({Event.ORIGIN, Event.MARKED_STORE, Event.MARKED_USE})

    def __init__(self) -> None:
        self._untouched: set[Segment] = set()
        """Those that need no marks yet. Most are soon filled whole, and never do."""
        self._held: dict[Segment, dict[object, _Held]] = {}
        """For each allocation that the host reaches only by copies and maps."""
        self._fresh: set[Segment] = set()
        """Those that the host writes to unseen, until a launch is given them."""

    def on_allocate(self, allocation: Segment, kind: str) -> None:
        if kind in ("shared", "host"):
            self._fresh.add(allocation)
        if kind in ("device", "buffer"):
            self._untouched.add(allocation)
            self._held[allocation] = {}

    def on_free(self, allocation: Segment) -> None:
        self._untouched.discard(allocation)
        self._fresh.discard(allocation)
        self._held.pop(allocation, None)
        allocation.undef = None

    def _marks(self, allocation: Segment) -> Array | None:
        if allocation in self._untouched:
            self._untouched.remove(allocation)
            allocation.undef = np.full(len(allocation.data), _UNWRITTEN, np.uint8)
        return allocation.undef

    def on_copy(self, target: Span | None, source: Span | None) -> None:
        """A copy of bytes to themselves stands for the host's writes to a mapped buffer."""
        marks = None
        if source and source != target and (whole := self._marks(source.allocation)) is not None:
            marks = whole[source.start :][: source.size]
            if marks.any():
                self._pass_on(target, source, marks)
            else:
                marks = None
        if target is None or target.allocation not in self._held:
            return
        allocation, start, size = target
        if marks is None and size == len(allocation.data):
            self._untouched.discard(allocation)
            self._held[allocation].clear()
            allocation.undef = np.zeros(size, np.uint8)  # a kernel may yet store such bytes there
        elif (own := self._marks(allocation)) is not None:
            own[start : start + size] = 0 if marks is None else marks

    def _pass_on(self, target: Span | None, source: Span, marks: Array) -> None:
        """The findings go with the bytes: to the user, or to another allocation of the device."""
        held = self._held.get(source.allocation, {})
        for key, (report, start, end) in list(held.items()):
            low, high = (min(max(at - source.start, 0), source.size) for at in (start, end))
            if not marks[low:high].any():
                continue
            if target and target.allocation in self._held:
                moved = _Held(report, target.start + low, target.start + high)
                self._hold(target.allocation, key, moved)
            else:
                self._tell(report)
                del held[key]

    def _hold(self, allocation: Segment, key: object, new: _Held) -> None:
        if old := self._held[allocation].get(key):
            report = old.report._replace(count=old.report.count + new.report.count)
            new = _Held(report, min(old.start, new.start), max(old.end, new.end))
        self._held[allocation][key] = new

    def on_launch(self) -> None:
        for allocation in list(self._untouched):
            self._marks(allocation)
        self._loads: dict[int, Any] = {}
        self._of_local_memory: list[Report] = []
        self._lent = set(filter(self.launch._is_given, self._fresh))
        """Their marks hold for this launch alone."""
        self._fresh -= self._lent
        for allocation in self._lent:
            if stretches := list(allocation.untouched()):
                allocation.undef = np.zeros(len(allocation.data), np.uint8)
                for stretch in stretches:
                    allocation.undef[stretch] = _UNWRITTEN

    def on_events(self, rows: Array) -> None:
        rows = rows.view(MARK_ROW)
        rows = rows[rows["mark"] == Mark.UNWRITTEN]
        for row, _ in distinct(rows[rows["kind"] == Event.ORIGIN], "site"):
            self._loads.setdefault(row["site"], row)
        for row, count in distinct(rows[rows["kind"] == Event.MARKED_USE], "site", "origin"):
            self._found(row, self._worded(row, f"decide {USES[row['size']]}", "use", count))
        stores = rows[(rows["kind"] == Event.MARKED_STORE) & (rows["local"] == 0)]
        while len(stores) and (to := self.launch.memory.find(int(stores[0]["address"]))):
            is_inside = (to.base <= stores["address"]) & (stores["address"] < to.end)
            self._stored(to, stores[is_inside])
            stores = stores[~is_inside]

    def _stored(self, allocation: Segment, stores: Array) -> None:
        for row, count in distinct(stores, "site", "origin"):
            if self._source(row) is allocation and _only_moves(self.launch.sites[row["origin"]]):
                continue  # it puts them back, as round a masked tail
            place = self.launch.bytes_at(False, int(row["address"]))
            report = self._worded(row, f"reach {place}", "store", count)
            if allocation in self._held:
                own = stores[(stores["site"] == row["site"]) & (stores["origin"] == row["origin"])]
                starts = own["address"] - allocation.base
                report = report._replace(message=f"{report.message}, and from there the host")
                held = _Held(report, int(starts.min()), int((starts + own["size"]).max()))
                self._hold(allocation, report.op, held)
            else:
                self._found(row, report)

    def _source(self, row: Any) -> Segment | None:
        load = self._loads.get(row["origin"])
        is_global = load is not None and not load["local"]
        return self.launch.memory.find(int(load["address"])) if is_global else None  # type: ignore[index]

    def _worded(self, row: Any, fate: str, noun: str, count: int) -> Report:
        launch, load = self.launch, self._loads.get(row["origin"])
        if load is None:  # native code tells only so many origins apart
            message = f"bytes that nobody wrote {fate}"
            return self._report(row, message, "error", (), count)
        place = launch.bytes_at(load["local"], int(load["address"]))
        message = f"read of {place}, which nobody wrote; such bytes {fate}"
        notes = launch.mention(f"the {noun}", launch.sites[row["site"]], launch.position(row))
        # A kernel may have left them there, with what an earlier one had not been given.
        for held in self._held.get(self._source(row), {}).values():  # type: ignore[arg-type]
            if place_of(held.report.op) != place_of(launch.sites[load["site"]]):
                notes += launch.mention("a read whose unwritten bytes went there", held.report.op)
        return self._report(load, message, "error", notes, count)

    def _found(self, row: Any, report: Report) -> None:
        if row["origin"] in self._loads and self._loads[row["origin"]]["local"]:
            self._of_local_memory.append(report)
        else:
            self._tell(report)

    def on_end(self) -> None:
        for allocation in self._lent:
            allocation.undef = None
        if self._of_local_memory:  # a read that only came too early is reported as a race
            conflicts = self.launch.shared(Conflicts).found
            racing = {party.op for each in conflicts for party in (each.earlier, each.later)}
            for report in self._of_local_memory:
                if report.op not in racing:
                    self._tell(report)


def _only_moves(load: Instruction) -> bool:
    """Whether nothing is computed from what it reads."""
    users = [use.user for use in value_users(load)]
    kinds = [isinstance(op, Instruction) and (m := decode(op)) and m.kind for op in (load, *users)]
    return kinds == ["load", *["store"] * len(users)]
