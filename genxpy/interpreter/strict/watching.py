"""Turns what threads do into the rows that sanitizers hear."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, partial
from typing import Any

import numpy as np

from genxpy.analysis.memory.messages import decode
from genxpy.analysis.memory.view import plan_of
from genxpy.interpreter.models.given import Given
from genxpy.interpreter.state.access import Piece, Request, wrapped
from genxpy.interpreter.state.log import Log
from genxpy.interpreter.state.thread import Frame, Thread
from genxpy.interpreter.stepping.program import Action, Step, is_float_arithmetic
from genxpy.interpreter.stepping.running import RunningThread
from genxpy.interpreter.strict import origins
from genxpy.interpreter.strict.origins import Masks, Origin, Restated, masks_of
from genxpy.ir import Instruction, RegionCall, Value, WrRegion
from genxpy.runtime.allocations import Allocations
from genxpy.runtime.array_bits import Array, ArrayBits
from genxpy.runtime.engine import Launch
from genxpy.runtime.errors import ExecutionError, UndefinedBehavior, WrongOperands, require
from genxpy.runtime.events import Event, Mark, Use, watched
from genxpy.runtime.memory import LOCAL, Kind, Segment
from genxpy.runtime.values import Vector, first_undefined
from genxpy.semantics.lanes import Lanes

_ACCESSES = ((Event.READ, Event.WRITE), (Event.ATOMIC_READ, Event.ATOMIC_WRITE))
_BATCH = 4096
_MARGIN = 1 << 14
_MOST_SURVIVED = 20_000
"""A loop that reads until it finds something would never end among zeros."""
_OUTSIDE = (Kind.BUFFER, Kind.SHARED)
"""Memory that holds no undefined lane."""


class Watcher:
    """With `goes_on`, the use or the store of an undefined lane is a row, and no fault."""

    def __init__(self, allocations: Allocations, launch: Launch, goes_on: bool) -> None:
        log = self.log = Log(launch.events, launch.listen, allocations.memory)
        self._surfaces, self.goes_on = allocations.surface_bases, goes_on
        self.is_tracking = False
        """Whether any lane has an origin yet."""
        self.is_replaying = False
        self.survived = 0
        self._follows = Event.ORIGIN in log.wanted or Event.MARKED_STORE in log.wanted
        self._computes_floats = cache(is_float_arithmetic)
        self._is_announced: dict[Instruction, bool] = {}
        self._is_block: dict[Instruction | None, bool] = {None: False}
        # Of the step at hand
        self._loads: list[tuple[ArrayBits, Masks]] = []
        self._has_written = False
        self._undefined_store: Any = None
        self._origin: Origin | None = None
        self._replayed: Iterator[tuple[ArrayBits, Masks]] = iter(())

    def step(self, thread: RunningThread, frame: Frame, step: Step) -> Any:
        op = step.op
        self._loads, self._has_written, self._undefined_store = [], False, None
        if step.action is Action.MODEL:
            self.log.flush(_BATCH)
            self._announce(thread, frame, step)
        elif step.is_watched and isinstance(op, RegionCall):
            self._region(thread, frame, op)
        try:
            result = thread.evaluate(frame, step)
        except UndefinedBehavior as fault:
            if fault.rule != "undefined-use" or not self.goes_on:
                raise
            stored = (message := decode(op)) and message.data
            deciding = [frame[value] for value in step.operands if value is not stored]
            use = Use.ADDRESS if "address" in fault.reason else Use.OTHER
            self.used(thread, deciding, use, fault.lane)
            self._loads = []
            result = thread.evaluate(Restated(frame, lambda *_: None), step)
        if self.is_tracking:
            result = self._follow(thread, frame, step, result)
        if self._undefined_store:
            self._undefined_store()
        if self._follows and step.is_watched and self._computes_floats(op):
            result = self._start_origins(thread, frame, step, result)
        return result

    def used(self, thread: Thread, data: Sequence[object], use: Use, lane: int | None) -> None:
        origin = origins.unwritten_among(data)
        mark, op = origin or (Mark.UNDEFINED, thread.first_undefined())
        self.log.add(thread, Event.MARKED_USE, 0, use, mark, self.log.site(op), lane=lane)

    # Fences, restricted operands and regions

    def _announce(self, thread: Thread, frame: Frame, step: Step) -> None:
        if (op := step.op) not in self._is_announced:
            message = decode(op)
            is_wanted = bool(message and (message.kind == "fence" or watched(message)))
            self._is_announced[op] = is_wanted if message else op.has_trait("raw-send")
        if not self._is_announced[op] or not self.log.wanted:
            return
        with suppress(WrongOperands, UndefinedBehavior):  # the model says what is wrong
            operands = [frame[value] for value in step.operands]
            require(all(isinstance(operand, Lanes) for operand in operands))
            given = Given(thread, op, operands)
            if not given.enabled():
                return
            if given.message.kind == "fence":
                self.log.add(thread, Event.FENCE)
            elif fields := watched(given.message):
                numbers = [given.lanes(field, 1).value.known()[0] for field in fields]
                self.log.add(thread, Event.OPERANDS, data=self.log.keep(np.array(numbers, "<u8")))

    def _region(self, thread: Thread, frame: Frame, op: RegionCall) -> None:
        region, offsets = op.region, frame[op.offset_operand]
        starts, rows = offsets.value.signed().astype(np.int64), region.rows
        pattern = np.array(region.pattern).reshape(rows, -1)
        lanes = starts[:, None] // region.element_bytes + (
            pattern[0] if len(starts) > 1 else pattern
        )
        is_on = np.ones(lanes.shape, np.bool_)
        if undefined := offsets.undefined():
            is_on &= undefined.array[:, None] == 0
        if isinstance(op, WrRegion) and op.is_masked:
            is_on &= frame[op.mask].spread(region.count).value.array.reshape(rows, -1) != 0
        wrong, crosses = is_on & ((lanes < 0) | (lanes >= op.whole_type.lanes)), False
        if not wrong.any() and region.indices is None and (width := op.parent_width) > 0:
            wrong, crosses = is_on & (lanes // width != lanes[:, :1] // width), True
        if wrong.any():
            lane = int(wrong.argmax())
            offset = int(starts[lane // region.width % len(starts)])
            self.log.add(thread, Event.REGION, offset, crosses, lane=lane)

    # Memory

    def survives(
        self, thread: Thread, request: Request, index: int, segment: Segment, lane: int
    ) -> bool:
        """Whether a load or a store goes on, though one of its addresses just misses `segment`."""
        message = thread.op and decode(thread.op)
        if not (self.goes_on and Event.OUTSIDE in self.log.wanted and message):
            return False
        if request.atomic or plan_of(message).image or segment.kind not in _OUTSIDE:
            return False
        address = wrapped(request.space, request.addresses[index])
        if not segment.base - _MARGIN < address < segment.end + _MARGIN:
            return False
        if base := self._surfaces.get(request.space, 0):
            whole = thread.machine.memory.find(base)
            if not whole or len(whole.data) != len(segment.data):
                return False
        if not self.is_replaying:
            self.survived += 1
            is_local, writes = request.space == LOCAL, message.kind == "store"
            facts = (base + address, request.size, writes, len(segment.data) * is_local)
            self.log.add(thread, Event.OUTSIDE, *facts, local=is_local, lane=lane)
        return self.survived < _MOST_SURVIVED

    def read(self, thread: Thread, request: Request, pieces: list[Piece], data: Vector) -> None:
        masks: dict[Origin, Array] = {}
        for piece in pieces:
            for origin, mask in self._marks_in(thread, request, piece):
                if origin not in masks:
                    masks[origin] = np.zeros(data.value.count, np.uint8)
                masks[origin][piece.first : piece.last] |= mask
        self._loads.append((data.value, {o: ArrayBits(8, mask) for o, mask in masks.items()}))
        self._add_rows(thread, request, pieces, None)  # last, as an update's write replaces it

    def _marks_in(
        self, thread: Thread, request: Request, piece: Piece
    ) -> Iterator[tuple[Origin, Array]]:
        segment = piece.segment
        fresh = segment.undef[piece.at] if segment.undef is not None else None
        for origin, plane in (segment.origins or {}).items():
            if (mask := plane[piece.at]).any():
                fresh = fresh if fresh is None else fresh & ~mask
                yield origin, mask
        if segment.kind in _OUTSIDE and fresh is not None and fresh.any():
            thread.group.has_read_unwritten |= segment.kind is Kind.SHARED
            if self.goes_on and self._follows and thread.op:
                self.is_tracking = True
                self._add_marked(thread, Event.ORIGIN, request, piece, fresh, Mark.UNWRITTEN, None)
                yield Origin(Mark.UNWRITTEN, thread.op), fresh

    def write(
        self, thread: Thread, request: Request, pieces: list[Piece], data: Vector, padded: bool
    ) -> Vector:
        """Gives what is to be stored."""
        self._has_written = True
        changed = np.empty(data.value.count, np.uint8)
        for segment, at, first, last in pieces:
            changed[first:last] = segment.data[at] ^ data.value.array[first:last]
            if segment.undef is not None:
                changed[first:last] |= segment.undef[at]
            for plane in (segment.origins or {}).values():
                plane[at] = 0
        self._add_rows(thread, request, pieces, changed)
        piece = pieces[0]
        if not self.goes_on or not any(each.segment.kind in _OUTSIDE for each in pieces):
            return data
        if (undefined := data.undefined()) and not padded:
            whole = piece._replace(last=len(changed))
            facts = (request, whole, undefined.array, Mark.UNDEFINED, thread.first_undefined())
            self._undefined_store = partial(self._add_marked, thread, Event.MARKED_STORE, *facts)
        return Lanes(data.value)

    def _add_rows(
        self, thread: Thread, request: Request, pieces: list[Piece], changed: Array | None
    ) -> None:
        log, size, is_local = self.log, request.size, request.space == LOCAL
        kind = _ACCESSES[request.atomic][changed is not None]
        if kind not in log.wanted:
            return
        visible = [piece for piece in pieces if piece.is_shared(thread)]
        if not visible:
            return
        base = self._surfaces.get(request.space, 0)
        if (
            kind is Event.ATOMIC_WRITE
            and self._loads
            and log.rows
            and Event.ATOMIC_READ in log.wanted
        ):
            log.rows.pop()  # the read of the same update
        if self._is_block_at(thread.op):
            self._add_block(thread, kind, request, base, changed)
            return
        data = 0 if changed is None else log.keep(changed)
        for piece in visible:
            for at in range(piece.first, piece.last, size):
                address = base + wrapped(request.space, request.addresses[at // size]) + at % size
                count, lane = min(size, piece.last - at), request.lane_of(at)
                log.add(thread, kind, address, count, 1, 0, data + at, local=is_local, lane=lane)

    def _is_block_at(self, op: Instruction | None) -> bool:
        if op and op not in self._is_block:
            self._is_block[op] = bool((message := decode(op)) and plan_of(message).image)
        return self._is_block[op]

    def _add_block(
        self, thread: Thread, kind: Event, request: Request, base: int, changed: Array | None
    ) -> None:
        """Its elements come in the register's order, and go out as rows of memory."""
        addresses, order = np.unique(np.array(request.addresses, np.int64), return_index=True)
        data = 0 if changed is None else self.log.keep(changed.reshape(-1, request.size)[order])
        firsts = np.flatnonzero(np.diff(addresses, prepend=0) != request.size)
        starts = (base + addresses[firsts]).tolist() or [base + int(addresses[0])]
        sizes = (np.diff(firsts, append=len(addresses)) * request.size).tolist()
        if len(set(sizes)) == 1 == len(pitches := set(np.diff(starts).tolist())):
            self.log.add(thread, kind, starts[0], sizes[0], len(starts), pitches.pop(), data)
            return
        for start, size in zip(starts, sizes, strict=True):
            self.log.add(thread, kind, start, size, 1, 0, data)
            data += size

    def _add_marked(
        self,
        thread: Thread,
        kind: Event,
        request: Request,
        piece: Piece,
        mask: Array,
        mark: Mark,
        origin: Instruction | None,
    ) -> None:
        at = piece.first + np.flatnonzero(mask)
        places = np.array(request.addresses, np.int64)[at // request.size] + at % request.size
        low, lane = int(places.min()), request.lane_of(int(at[places.argmin()]))
        size = min(int(places.max()) - low + 1, 2**31 - 1)
        address, is_local = low + self._surfaces.get(request.space, 0), request.space == LOCAL
        site = self.log.site(origin)
        self.log.add(thread, kind, address, size, mark, site, local=is_local, lane=lane)

    # Origins

    def replayed_read(self) -> Vector:
        value, masks = next(self._replayed)
        return Lanes(value, masks.get(self._origin) if self._origin else None)

    def replayed_write(
        self, thread: Thread, request: Request, pieces: list[Piece], data: Vector
    ) -> None:
        if (origin := self._origin) is None or data.undef is None:
            return
        for piece in pieces:
            segment, at = piece.segment, piece.at
            if not (mask := data.undef.array[piece.first : piece.last]).any():
                continue
            if origin.mark is Mark.UNWRITTEN and segment.kind in _OUTSIDE:
                self._undefined_store = None
                if segment.undef is not None:
                    segment.undef[at] |= mask
            if segment.kind is Kind.BUFFER:
                self._add_marked(thread, Event.MARKED_STORE, request, piece, mask, *origin)
            else:
                planes = segment.origins = segment.origins or {}
                planes.setdefault(origin, np.zeros(len(segment.data), np.uint8))[at] = mask

    def _replay(
        self, thread: RunningThread, step: Step, origin: Origin | None, values: Mapping[Value, Any]
    ) -> ArrayBits | None:
        self.is_replaying, self._origin, self._replayed = True, origin, iter(self._loads)
        try:
            result = thread.evaluate(values, step)
        except (ExecutionError, StopIteration):  # a marked lane is an address or a divisor
            return None
        finally:
            self.is_replaying = False
        return origins.undefined_bits(result) if isinstance(result, Lanes) else None

    def _follow(self, thread: RunningThread, frame: Frame, step: Step, result: Any) -> Any:
        found = [origin for value in step.operands for origin in masks_of(frame[value])]
        found += [origin for _, masks in self._loads for origin in masks]
        if not found or not self._can_replay(thread, step):
            return result
        if any(isinstance(frame[value], tuple) for value in step.operands):
            return result  # the members of a struct move as they are
        own = self._replay(thread, step, None, Restated(frame, lambda *_: None))
        masks = {}
        for origin in dict.fromkeys(found):
            restated = Restated(frame, lambda _, lanes, o=origin: masks_of(lanes).get(o))  # type: ignore[misc]
            if mask := self._replay(thread, step, origin, restated):
                masks[origin] = origins.surviving(
                    step.op, origin, mask & ~own if own else mask, result
                )
        return origins.marked(result, masks) if isinstance(result, Lanes) else result

    def _can_replay(self, thread: RunningThread, step: Step) -> bool:
        """Whether it does nothing but compute and touch memory."""
        if step.action is Action.COMPUTE:
            return True
        if step.op.has_trait("dpas"):
            return not (step.target and step.target.is_external)
        is_own = step.target and not thread.machine.override(step.op)
        is_message = is_own and (not step.target.is_external or step.op.has_trait("raw-send"))
        return bool(is_message and (self._loads or self._has_written))

    def _start_origins(self, thread: RunningThread, frame: Frame, step: Step, result: Any) -> Any:
        if not origins.has_non_finite(result.value, step.op.type.scalar):  # type: ignore[arg-type]
            return result
        made = origins.newly_made(step, frame, result, partial(self._replay, thread, step, None))
        for origin, mask in made.items():
            lane = first_undefined(Lanes(result.value, mask)) or 0
            parent = _infinity_in([frame[value] for value in step.operands], lane)
            self.log.add(thread, Event.ORIGIN, 0, 0, origin.mark, self.log.site(parent), lane=lane)
            self.is_tracking = True
        return origins.marked(result, masks_of(result) | made) if made else result


def _infinity_in(operands: list[Any], lane: int) -> Instruction | None:
    masks = [item for operand in operands for item in masks_of(operand).items()]
    found = (o for o, mask in masks if o.mark is Mark.INFINITY and mask.array[lane % mask.count])
    return next((origin.op for origin in found), None)
