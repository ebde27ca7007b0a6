"""Finds the first thing that one run of AFTER does and the same run of BEFORE does not allow."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from genxpy.checker.trials.comparing import (
    lane_text,
    lost_lanes,
    value_text,
    within_spread,
    wrong_lanes,
)
from genxpy.checker.trials.duties import allowed_uses
from genxpy.checker.trials.elements import element_of, moved_type
from genxpy.checker.trials.places import buffers, place_of
from genxpy.checker.trials.runs import Event, Run
from genxpy.checker.trials.worlds import is_stack
from genxpy.interpreter import StepLimit, Trap, UndefinedBehavior
from genxpy.interpreter.state.pages import PAGE, READ, WRITTEN, Access, lanes_of, signed
from genxpy.ir import I8, FloatType, Instruction, IntType, Store, Type, VectorType, strip_casts
from genxpy.runtime.memory import GLOBAL
from genxpy.runtime.values import Vector, members

_WIDEST_BUFFER = 1 << 19
_DIES = ("byval", "dead_on_return")
_PRIVATE_BASE = "private.base"


class Side(NamedTuple):
    op: Instruction | None
    does: str


class Difference(NamedTuple):
    summary: str
    before: Side
    after: Side
    lane: int | None = None
    is_of_values: bool = False
    """Whether lanes differ, and not what the two sides do."""


class Comparison(NamedTuple):
    """BEFORE must have returned or trapped."""

    before: Run
    after: Run
    ulps: int = 0
    added: frozenset[int] = frozenset()
    """The parameters that only AFTER had. What it does through them is its own affair."""
    others: Sequence[Run] = ()
    """Further runs of BEFORE, each with other results where those are open."""
    only_undefined: bool = False

    def first(self) -> Difference | None:
        before, after = self.before, self.after
        for index in range(min(len(before.events), len(after.events)) + 1):
            if index == len(after.events) and isinstance(after.stop, UndefinedBehavior):
                return self._undefined(Side(after.last, after.stop.reason), after.stop.lane)
            if index == len(after.events) and isinstance(after.stop, StepLimit):
                return self._of_promises() or self._of_footprints()
            if found := self._of_events(index) or self._of_memory(index):
                return found
        if isinstance(before.stop, Trap) != isinstance(after.stop, Trap):
            ends = [Side(run.last, "traps" if run.stop else "returns") for run in (before, after)]
            return Difference("only one side traps", ends[0], ends[1])
        if not before.stop and before.result is not None:
            ops, type = (before.last, after.last), before.function.return_type
            if found := self._of_values("the result", "returns", ops, type, lambda r: r.result):
                return found
        return self._of_promises() or self._of_footprints()

    def _undefined(self, side: Side, lane: int | None = None) -> Difference:
        fine = Side(self.before.last, "has none")
        return Difference("AFTER has undefined behaviour", fine, side, lane)

    def _wrong(self, element: Type, get: Callable[[Run], Any]) -> tuple[Vector, Vector, Any]:
        x, y = get(self.before), get(self.after)
        if self.only_undefined:
            return x, y, lost_lanes(x, y).array
        wrong = wrong_lanes(x, y, element, self.ulps).array != 0
        if self.others and wrong.any():
            loose = within_spread(x, y, list(map(get, self.others)), element)
            wrong &= ~loose | (lost_lanes(x, y).array != 0)
        return x, y, wrong

    def _of_events(self, index: int) -> Difference | None:
        runs = self.before, self.after
        old, new = events = [_event(run, index) for run in runs]
        if old is None and new is None:
            return None
        if old is None or new is None or old.signature != new.signature:
            sides = [
                Side(event.op, f"goes on with {event.name}") if event else Side(run.last, "ends")
                for run, event in zip(runs, events, strict=True)
            ]
            return Difference("the side effects differ", sides[0], sides[1])
        for at, (x, y) in enumerate(zip(old.arguments, new.arguments, strict=False)):
            what, type = f"operand {at} of {old.name}", old.op.operands[at].type
            if at == len(getattr(old.op, "arguments", ())):
                type = old.op.operands[-1].type

            def operand(run: Run, at: int = at) -> Any:
                return run.events[index].arguments[at]

            if x is y or x is None or y is None:
                continue
            if found := self._of_values(what, "passes", (old.op, new.op), type, operand):
                return found
        return None

    def _of_values(
        self, what: str, verb: str, ops: tuple[Any, Any], type: Type, get: Callable[[Run], Any]
    ) -> Difference | None:
        for path, part in _parts(type, self.before.function.module.layout):

            def member(run: Run, path: tuple[int, ...] = path) -> Any:
                found = get(run)
                for index in path:
                    found = found[index]
                return found

            x, y, wrong = self._wrong(part.scalar, member)
            for lane in np.flatnonzero(wrong)[:1].tolist():
                old, new = [lane_text(v, part.scalar, lane) for v in (x, y)]
                where = f"lane {lane} of " * isinstance(part, VectorType)
                where += "".join(f"member {index} of " for index in reversed(path))
                mine, theirs = [f"{verb} {value_text(v, part, lane)}" for v in (x, y)]
                summary = f"{where}{what} is {new}, and was {old}"
                return Difference(summary, Side(ops[0], mine), Side(ops[1], theirs), lane, True)
        return None

    # Memory

    def _spaces(self) -> list[str]:
        return sorted({*self.before.memory, *self.after.memory})

    def _of_memory(self, stretch: int) -> Difference | None:
        for space in self._spaces():
            sides = self.before.pages(space), self.after.pages(space)
            suspects: set[tuple[int, int]] = set()
            for page in set().union(*[side.dirty.get(stretch, ()) for side in sides]):
                x, y = cells = [side.page_at(page, stretch) for side in sides]
                wrong = (x["value"] != y["value"]) | (y["undef"] | y["poison"] != 0)
                if not wrong.any() or self._is_unseen(space, page * PAGE % (1 << 64), stretch):
                    continue
                for at, each in enumerate(cells):
                    writes = np.unique(each["write"][wrong & (each["use"] & WRITTEN != 0)])
                    suspects |= {(write, at) for write in writes.tolist()}
            for write, at in sorted(suspects):
                if found := self._of_store(space, sides[at].writes[write], write, at):
                    return found
        return None

    def _of_store(self, space: str, store: Access, number: int, side: int) -> Difference | None:
        runs, addresses = (self.before, self.after), store.addresses
        element, layout = _element(store), store.op.module.layout
        size = layout.size(element)
        cells = [run.pages(space).bytes_at(addresses, store.stretch) for run in runs]

        def contents(run: Run) -> Vector:
            return lanes_of(run.pages(space).bytes_at(addresses, store.stretch)).regroup(8 * size)

        x, y, wrong = self._wrong(element, contents)
        is_own = (cells[side]["write"] == number) & (cells[side]["use"] & WRITTEN != 0)
        for lane in np.flatnonzero(wrong & is_own.reshape(-1, size).any(axis=1)).tolist():
            writers = [
                run.pages(space).writes[cell["write"]] if cell["use"] & WRITTEN else None
                for run, cell in zip(runs, [each[lane * size] for each in cells], strict=True)
            ]
            other = writers[1 - side]
            floats = [isinstance(_element(each), FloatType) for each in (store, other or store)]
            if floats == [False, True]:  # the other's turn comes, and it knows of NaNs
                continue
            type = VectorType(element, x.value.count)
            mine, theirs = [
                Side(
                    writer.op if writer else run.last,
                    f"{'stores' if writer else 'leaves'} {value_text(lanes, type, lane)}",
                )
                for writer, run, lanes in zip(writers, runs, (x, y), strict=True)
            ]
            old, new = [lane_text(v, element, lane) for v in (x, y)]
            is_run = addresses[lane * size] - addresses[0] == lane * size
            place = place_of(self.before, space, int(addresses[0 if is_run else lane * size]))
            summary = f"lane {lane} of the store at {place} is {new}, and was {old}"
            return Difference(summary, mine, theirs, lane, True)
        return None

    def _is_unseen(self, space: str, address: int, stretch: int | None) -> bool:
        """Whether nobody else can see a page at the end of a stretch; with `None`, ever."""
        before, after = self.before, self.after
        is_last = stretch == len(before.events)
        variable = before.variable_at(space, address)
        if variable is None:
            if after.variable_at(space, address) or is_stack(address):
                return True
            return any(
                abs(address - start) < _WIDEST_BUFFER
                and (
                    argument.index in self.added
                    or (argument.name or "").endswith(_PRIVATE_BASE)
                    or any(word in argument.attributes for word in _DIES)
                )
                for argument, start in buffers(before)
                if space == GLOBAL
            )
        # Only the module's own code sees an internal variable: later, or never if nothing reads it.
        if not variable.is_internal:
            return False
        twin = after.function.module.symbol(variable.name or "")
        if twin is None or not (is_last or before.is_shared(variable)):
            return True
        only_stored = all(
            isinstance(use.user, Store)
            and use.index == 1
            and strip_casts(use.value, offsets=True) is variable
            for use in variable.uses
        )
        return only_stored and not variable.is_volatile and not twin.use_count

    # Undefined behaviour that a run survives

    def _of_promises(self) -> Difference | None:
        sides = self.before.function, self.after.function
        lists = [[f.attributes, *[a.attributes for a in f.arguments]] for f in sides]
        for run in (self.before, self.after) if lists[0] != lists[1] else ():
            note_forbidden_uses(run)
        for kind, (op, what) in self.after.duties.broken.items():
            if kind not in self.before.duties.broken:
                return self._undefined(Side(op, what))
        return None

    def _of_footprints(self) -> Difference | None:
        """A buffer may end where BEFORE stops. What that does not write may be another's."""
        for space in self._spaces():
            old, new = self.before.pages(space), self.after.pages(space)
            writes = new.footprint(WRITTEN)
            extra = np.setdiff1d(writes, old.footprint(WRITTEN), assume_unique=True)
            address = self._first_seen(space, extra)
            owner = address is not None and self.before.argument_at(space, address)
            if address is not None and not (owner and "writable" in owner.attributes):
                store = next(each for each in new.writes if address in each.addresses)
                place = place_of(self.before, space, address)
                return Difference(
                    f"AFTER stores at {place}, which may be read-only or another thread's",
                    Side(self.before.last, "does not"),
                    Side(store.op, "does"),
                )
        wanted = np.concatenate([self.after.pages(GLOBAL).footprint(READ), *_vouched(self.after)])
        valid = np.concatenate(
            [self.before.pages(GLOBAL).footprint(READ | WRITTEN), *_vouched(self.before)]
        )
        if np.array_equal(wanted, valid) or not len(wanted := np.setdiff1d(wanted, valid)):
            return None
        # What lies between two bytes of a buffer is there too. So is its start.
        starts = [signed(start) - 1 for _, start in buffers(self.before)]
        lows = np.unique(np.concatenate([valid, np.array([-1 << 62, *starts], np.int64)]))
        highs = np.unique(np.append(valid, 1 << 62))
        above = highs[np.searchsorted(highs, wanted).clip(max=len(highs) - 1)]
        gaps = above - lows[(np.searchsorted(lows, wanted) - 1).clip(0)]
        outside = wanted[(gaps > _WIDEST_BUFFER) | (gaps < 0)]
        for address in [a for a in [self._first_seen(GLOBAL, outside)] if a is not None]:
            if self.before.inputs.is_real or self.before.variable_at(GLOBAL, address % (1 << 64)):
                continue
            reads = (
                each.op for each in self.after.pages(GLOBAL).reads if address in each.addresses
            )
            place, op = place_of(self.before, GLOBAL, address), next(reads, None)
            does = "reads" if op else "says that it may read"
            return Difference(
                f"AFTER has undefined behaviour if the buffer ends before {place}",
                Side(self.before.last, "never uses memory that far"),
                Side(op, f"{does} {place}"),
            )
        return None

    def _first_seen(self, space: str, addresses: Any) -> int | None:
        _, firsts = np.unique(addresses >> 8, return_index=True)
        found = (int(addresses[at]) for at in firsts)
        return next((a for a in found if not self._is_unseen(space, a % (1 << 64), None)), None)


def note_forbidden_uses(run: Run) -> None:
    """Hold the run to `readonly`, `memory(...)` and their like."""
    function = run.function
    anywhere = allowed_uses(function, None)
    for address, uses in run.pages(GLOBAL).uses():
        argument, variable = run.argument_at(GLOBAL, address), run.variable_at(GLOBAL, address)
        if variable:
            allowed = {"read"} if variable.is_constant else anywhere
        elif argument:
            allowed = allowed_uses(function, argument.attributes)
        else:
            allowed = anywhere.union(
                *[allowed_uses(function, a.attributes) for a in function.arguments]
            )
        for use, word in ((READ, "read"), (WRITTEN, "write")):
            if uses & use and word not in allowed:
                place = place_of(run, GLOBAL, address).partition(" + ")[0]
                what = f"{word}s at {place}, which its attributes forbid"
                run.duties.breach(f"{word} {argument and argument.index}", None, what)


def _vouched(run: Run) -> Iterator[Any]:
    for address, size in dict.fromkeys(run.duties.vouched):
        yield np.array([signed(address), signed(address + size - 1)][: 2 * (size > 0)], np.int64)


def _event(run: Run, index: int) -> Event | None:
    return run.events[index] if index < len(run.events) else None


def _parts(type: Type, layout: Any) -> Iterator[tuple[tuple[int, ...], Type]]:
    inner = members(type, layout)
    if inner is None:
        yield (), type
    for index, (member, _) in enumerate(inner or ()):
        for path, part in _parts(member, layout):
            yield (index, *path), part


def _element(store: Access) -> Type:
    element, layout = element_of(store.op), store.op.module.layout
    stated = moved_type(store.op).scalar
    if isinstance(stated, (IntType, FloatType)) and not isinstance(element, FloatType):
        element = stated if layout.bits(stated) == 8 * layout.size(stated) else I8
    return I8 if len(store.addresses) % layout.size(element) else element
