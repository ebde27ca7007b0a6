"""Tells generated code where a launch's memory lies, and what each thread starts with."""

from __future__ import annotations

import ctypes
from collections.abc import Callable
from math import prod
from typing import Any, NamedTuple

import numpy as np

from genxpy.interpreter.state.machine import PrivateSpace
from genxpy.interpreter.strict.device import Device
from genxpy.native.code.statements import VECTOR_BYTES
from genxpy.native.constants import packed
from genxpy.native.frames import Room
from genxpy.native.program import Program, address_in
from genxpy.native.slots import Form
from genxpy.native.state import Extent, Is, Run, peek
from genxpy.runtime.allocations import round_up
from genxpy.runtime.array_bits import Array
from genxpy.runtime.engine import Launch
from genxpy.runtime.errors import NoModel
from genxpy.runtime.grid import Position
from genxpy.runtime.memory import Kind, Segment

_OWN = Is.PRIVATE | Is.KEEPS_MARKS | Is.SILENT


class _Own(NamedTuple):
    """Memory of which each thread has its own, at `offset` in its block."""

    name: str
    base: int
    size: int
    offset: int
    writable: bool
    owner: int = 0


def bytes_at(address: int, size: int) -> Array:
    return np.frombuffer(memoryview((ctypes.c_uint8 * size).from_address(address)), np.uint8)


class Extents:
    """It holds on to every array whose address it gives out."""

    def __init__(self, program: Program, device: Device, run: Run[int]) -> None:
        self._program, self._device, self._run = program, device, run
        self._planes = program.forms.planes
        self._kept: list[Array] = []
        self._copies: dict[int, tuple[Any, Array]] = {}
        self._own: list[_Own] = []
        self.has_shared_stack = False

    def lay_out(self, launch: Launch, arguments: Callable[[Position], list[Any]]) -> None:
        program, device, run = self._program, self._device, self._run
        run.constants = self.keep(constants := program.pool.filled(device.constant))
        forms = [program.forms.of(parameter.type) for parameter in program.kernel.arguments]
        ranks = range(prod(launch.grid.local))
        given = [arguments(launch.grid.position(0, rank, launch.offset)) for rank in ranks[:2]]
        if any(a is not b for a, b in zip(given[0], given[-1], strict=True)):  # a local id
            given = [arguments(launch.grid.position(0, rank, launch.offset)) for rank in ranks]
        else:
            del given[1:]
        heads = [b"".join(map(packed, values, forms)) for values in given]
        for owner, owned in program.owned.items():
            function, size = owner.function, owned.form.size  # type: ignore[attr-defined]
            alive = 0 if function is program.kernel else program.functions[function].caller
            self._own.append(_Own(owner.label, owned.base, size, owned.offset, True, alive))
        for variable, (form, offset) in program.built_ins.items():
            base = address_in(device, variable)
            self._own.append(_Own(variable.label, base, form.size, offset, False))
        for variable, owned in program.variables.items():
            segment = device.memory.find(base := address_in(device, variable))
            assert segment is not None
            first = packed(segment.ready().read(slice(owned.form.size)), (owned.form,))
            constants[owned.constant :][: len(first)] = np.frombuffer(first, np.uint8)
            self._own.append(_Own(variable.label, base, owned.form.size, owned.offset, True))
        room, tail, rows = Room(program.image + len(heads[0])), bytearray(), []
        taken = {own.base for own in self._own}
        for segment in self._segments(taken):
            if segment.kind is not Kind.PER_THREAD:
                rows.append(self._row(segment, segment.base))
                continue
            form = Form(8, len(segment.data), self._planes)
            offset = room.take(form.total)
            tail += bytes(offset - program.image - len(heads[0]) - len(tail))
            tail += packed(segment.read(slice(None)), (form,)) if form.size else b""
            self._own.append(_Own(segment.name, segment.base, form.size, offset, segment.writable))
        for _, base, size, offset, writable, alive in self._own:
            planes = [offset + plane * size for plane in range(3)]
            rows.append((base, size, _OWN | Is.WRITABLE * writable, *planes, base, alive))
        run.extents, run.extent_count = self._table(sorted(rows)), len(rows)
        run.image = self.keep(np.frombuffer(b"".join([head + tail for head in heads]), np.uint8))
        run.image_offset, run.image_bytes = program.image, len(heads[0]) + len(tail)
        run.image_step = run.image_bytes * (len(heads) > 1)
        run.thread_bytes = round_up(room.used, VECTOR_BYTES)
        self.list_surfaces()

    def _segments(self, skipped: set[int]) -> list[Segment]:
        """A variable's contents may name others. One without a model faults when it is used."""
        seen: dict[Segment, bool] = {}
        while new := [segment for segment in self._device.memory if segment not in seen]:
            for segment in new:
                pending, seen[segment] = segment.pending, segment.base not in skipped
                try:
                    seen[segment] = seen[segment] and bool(segment.ready())
                except NoModel:
                    segment.pending, seen[segment] = pending, False
        return [segment for segment, is_usable in seen.items() if is_usable]

    def _row(self, segment: Segment, reported: int) -> tuple[int, ...]:
        if not isinstance(segment.data, np.ndarray):  # an array whose elements are not adjacent
            if id(segment.data) not in self._copies:
                self._refuse_overlap(segment)
                self._copies[id(segment.data)] = segment.data, np.array(segment.data[:])
            segment.data = self._copies[id(segment.data)][1]
        size, flags, undef, tags = len(segment.data), Is.WRITABLE * segment.writable, 0, 0
        self.has_shared_stack |= segment.kind is Kind.STACK
        if segment.kind is not Kind.BUFFER:
            flags |= Is.KEEPS_MARKS
            flags |= Is.SILENT * (segment.kind is Kind.STACK or not segment.writable)
            if self._planes == 1:
                segment.undef = None
            else:
                segment.undef = np.zeros(size, np.uint8) if segment.undef is None else segment.undef
                tags = self.keep(np.zeros(size, np.uint8))
        if segment.undef is not None and self._planes > 1:
            undef = self.keep(segment.undef)
        return segment.base, size, flags, self.keep(segment.data), undef, tags, reported, 0

    def _refuse_overlap(self, strided: Segment) -> None:
        others = [other.data for other in self._device.memory if other is not strided]
        for data in (*others, *[original for original, _ in self._copies.values()]):
            array = data if isinstance(data, np.ndarray) else data.base
            if np.shares_memory(strided.data.base, array):
                raise NoModel(
                    f"the native engine has to copy {strided.name}, which overlaps another"
                )

    def list_surfaces(self) -> None:
        """Again, if there are more. Other threads may still read the old list."""
        allocations = self._device.allocations
        if len(allocations.surfaces) != self._run.surface_count:
            rows = [
                self._row(segment, allocations.surface_bases[name])
                for name, space in allocations.surfaces.items()
                for segment in space
            ]
            self._run.surfaces = self._table(rows)
            self._run.surface_count = len(rows)

    def _table(self, rows: list[tuple[int, ...]]) -> int:
        return self.keep(np.array([*rows, (0,) * (Extent.BYTES // 8)], np.uint64))

    def keep(self, array: Array) -> int:
        self._kept.append(array)
        return array.ctypes.data

    def private_space(self, thread: int) -> PrivateSpace:
        """A thread's own memory, as the interpreter sees it."""
        space = PrivateSpace()
        for name, base, size, offset, writable, alive in self._own:
            if not peek(thread + alive):
                continue
            segment = space.add(Segment(name, Kind.STACK, base, bytes_at(thread + offset, size)))
            segment.writable = writable
            segment.undef = bytes_at(thread + offset + size, size) if self._planes > 1 else None
        return space

    def copy_back(self) -> None:
        for original, copy in self._copies.values():
            if original.base.flags.writeable:
                original[:] = copy
