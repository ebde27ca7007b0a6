"""The base class of checks at run time, and what they know of a launch."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import Any, ClassVar, NamedTuple, TypeVar

import numpy as np

from genxpy.analysis.source.location import call_notes, place_of, source_location
from genxpy.analysis.source.text import source_text
from genxpy.diagnostics import Severity
from genxpy.genx import Target
from genxpy.ir import Function, Instruction, PointerType
from genxpy.runtime.allocations import Allocations
from genxpy.runtime.array_bits import Array
from genxpy.runtime.engine import LocalBytes
from genxpy.runtime.errors import ExecutionError
from genxpy.runtime.events import BARRIER_ROW, Event
from genxpy.runtime.grid import Grid, Position
from genxpy.runtime.memory import Segment, Space
from genxpy.runtime.names import source_name

_T = TypeVar("_T")
ACCESSES = frozenset({Event.READ, Event.WRITE, Event.ATOMIC_READ, Event.ATOMIC_WRITE})
_HOOKS = {
    "on_access": ACCESSES,
    "on_barrier": frozenset({Event.SIGNAL, Event.WAIT}),
    "on_fence": frozenset({Event.FENCE}),
}


class Launched:
    """A launch in progress: `kernel` runs in `grid` on `target`.

    `sites` holds the instruction for a row's `site`, and `data` the bytes for its `data`.
    `memory.find(address)` gives an allocation. `checks` names the sanitizers that are on.
    """

    def __init__(self, kernel: Function, grid: Grid, target: Target, checks: frozenset[str]):
        self.kernel, self.grid, self.target, self.checks = kernel, grid, target, checks
        self.sites: Sequence[Instruction] = ()
        self.data: Array = np.zeros(0, np.uint8)
        self.memory = Space()
        self.parameters: dict[int, str] = {}
        """The C++ names of the pointers that the kernel was given, by their value."""
        self._shared: dict[object, Any] = {}
        self._words: set[int] = set()
        self._accessors: list[tuple[int, int, str]] = []

    def _take(self, arguments: Sequence[object]) -> None:
        layout = Allocations(self.kernel)
        for parameter, given in zip(self.kernel.arguments, arguments, strict=False):
            name = source_name(parameter) if isinstance(parameter.type, PointerType) else None
            if isinstance(given, LocalBytes):
                noun = f"local accessor {len(self._accessors) + 1}" + f" ({name})" * bool(name)
                self._accessors.append((layout.reserve_accessor(given.size), given.size, noun))
            elif isinstance(given, bytes):
                self._words.update(np.frombuffer(given, np.uint64, len(given) // 8).tolist())
                if name:
                    self.parameters[int.from_bytes(given, "little")] = name
            elif isinstance(given, Segment) and name:
                self.parameters[given.base] = name

    def _is_given(self, allocation: Segment) -> bool:
        """Whether an argument, or a field of one, points into it."""
        return any(allocation.base <= word < allocation.end for word in self._words)

    def _local_part(self, address: int) -> tuple[int, int, str]:
        """The start, size and name of what an offset in shared local memory lies in, or after."""
        before = [accessor for accessor in self._accessors if accessor[0] <= address]
        return before[-1] if before else (0, 0, "shared local memory")

    def shared(self, make: Callable[[Launched], _T]) -> _T:
        """`make(launch)`, made once for all the sanitizers that ask."""
        if make not in self._shared:
            self._shared[make] = make(self)
        return self._shared[make]  # type: ignore[no-any-return]

    def position(self, row: Any) -> Position:
        """The thread of a row. As a string, it is `thread 1 of group 0`."""
        return self.grid.position(int(row["group"]), int(row["thread"]))

    def bytes_at(self, is_local: bool, address: int, size: int = 1) -> str:
        """As in `bytes 8..11 of the buffer %out`."""
        segment = None if is_local else self.memory.find(address)
        if segment:
            start, name = address - segment.base, self.name_of(segment)
        elif is_local:
            base, _, name = self._local_part(address)
            start = address - base
        else:
            return f"address {address:#x}"
        span = f"bytes {start}..{start + size - 1}" if size > 1 else f"byte {start}"
        return f"{span} of {name}"

    def name_of(self, allocation: Segment) -> str:
        """With the C++ names of the parameters that point into it."""
        names = [
            name for at, name in self.parameters.items() if allocation.base <= at < allocation.end
        ]
        return allocation.name + f" ({', '.join(names)})" * bool(names)

    def mention(self, what: str, op: Instruction, who: object = None) -> list[str]:
        """Notes for a further place: `WHAT is at FILE:LINE`, its text, and the calls to it."""
        note = f"{what} is at {place_of(op)}" + f", in {who}" * bool(who)
        text = source_text(source_location(op))
        return [f"{note}: {text.strip()}" if text else note, *[f"  {n}" for n in call_notes(op)]]


class Span(NamedTuple):
    """Some bytes of an allocation."""

    allocation: Segment
    start: int
    size: int


class Report(NamedTuple):
    rule: str
    message: str
    severity: Severity
    notes: tuple[str, ...]
    op: Instruction
    others: tuple[Instruction, ...]
    kernel: Function
    position: Position
    lane: int | None
    count: int  # type: ignore[assignment]
    key: Hashable


class Sanitizer:
    """A check that listens to the device. Give it a `name`, and define some of its `on_*` hooks.

    Events come in their order, thousands at once, as a NumPy array with one row for each. One
    object hears all the launches of a process, and `launch` is the present one.
    """

    name: ClassVar[str]
    events: ClassVar[frozenset[Event]] = frozenset()
    """The kinds of rows that `on_events` gets. By default, those of the hooks that it defines."""
    launch: Launched
    _tell: Callable[[Report], None]

    def __init_subclass__(cls) -> None:
        if "events" not in vars(cls):
            cls.events = cls.events.union(*[_HOOKS[hook] for hook in _HOOKS if hook in vars(cls)])
        cls.events = frozenset(cls.events)

    def on_launch(self) -> None:
        """A launch is about to start."""

    def on_events(self, rows: Array) -> None:
        """Override it to see several kinds in one order. It calls the next three."""
        for hook, kinds in _HOOKS.items():
            if kinds <= self.events and len(own := rows_of(rows, kinds)):
                getattr(self, hook)(own.view(BARRIER_ROW) if hook == "on_barrier" else own)

    def on_access(self, rows: Array) -> None:
        """Reads and writes of global and shared local memory."""

    def on_barrier(self, rows: Array) -> None:
        """Threads signal barriers, and leave them."""

    def on_fence(self, rows: Array) -> None:
        """Threads run fences."""

    def on_fault(self, fault: ExecutionError) -> None:
        """This ends the launch. A sanitizer that knows more of it may change it."""

    def on_end(self) -> None:
        """The launch has ended, for whatever reason."""

    def on_allocate(self, allocation: Segment, kind: str) -> None:
        """The host has a new allocation: `device`, `shared`, `host`, `buffer` or `image`."""

    def on_free(self, allocation: Segment) -> None:
        """The host has freed it."""

    def on_copy(self, target: Span | None, source: Span | None) -> None:
        """The host copies or fills bytes. `None` is its own memory, or a fill's pattern."""

    def report(
        self,
        row: Any,
        message: str,
        severity: Severity = "error",
        notes: Iterable[str] = (),
        *,
        count: int = 1,
    ) -> None:
        """A finding at a row's instruction and thread. Further ones on its line only count."""
        self._tell(self._report(row, message, severity, notes, count))

    def _report(
        self, row: Any, message: str, severity: Severity, notes: Iterable[str], count: int
    ) -> Report:
        op, position = self.launch.sites[row["site"]], self.launch.position(row)
        has_lane = "lane" in row.dtype.names and row["kind"] not in (Event.FENCE, Event.OPERANDS)
        lane = int(row["lane"]) if has_lane else None
        notes = (notes,) if isinstance(notes, str) else tuple(notes)
        return Report(
            self.name,
            message,
            severity,
            notes,
            op,
            (),
            self.launch.kernel,
            position,
            lane,
            count,
            None,
        )


def rows_of(rows: Array, kinds: Iterable[Event]) -> Array:
    wanted = np.zeros(256, np.bool_)
    wanted[list(kinds)] = True
    chosen = wanted.take(rows["kind"])
    return rows if chosen.all() else rows.compress(chosen)


def distinct(rows: Array, *fields: str) -> Iterator[tuple[Any, int]]:
    """The first row with each combination of these fields, and how many have it."""
    if not len(rows):
        return
    keys = np.stack([rows[field] for field in fields], axis=1)
    _, first, counts = np.unique(keys, return_index=True, return_counts=True, axis=0)
    for index, count in sorted(zip(first.tolist(), counts.tolist(), strict=True)):
        yield rows[index].copy(), count
