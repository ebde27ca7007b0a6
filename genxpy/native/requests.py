"""Does for a running thread what its code cannot, mostly by handing it to the interpreter.

So the two engines word a fault alike, and any operation that has a model can run.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np

from genxpy.analysis.memory.view import Field
from genxpy.interpreter.state import group as groups
from genxpy.interpreter.state import thread as threads
from genxpy.interpreter.state.machine import PrivateSpace
from genxpy.interpreter.stepping.program import Action, program
from genxpy.interpreter.stepping.running import RunningThread
from genxpy.interpreter.stepping.turns import deadlock
from genxpy.interpreter.strict.device import Device
from genxpy.ir import VOID, Call, Constant, Instruction, Value, as_int
from genxpy.native.code.loading import address_of
from genxpy.native.constants import packed, unpacked
from genxpy.native.extents import Extents, bytes_at
from genxpy.native.operations.choosing import decoded_step, inputs_of
from genxpy.native.operations.late import guarded
from genxpy.native.program import Program
from genxpy.native.rows import Rows
from genxpy.native.state import HISTORY, Extent, Group, Request, Run, Thread, peek
from genxpy.runtime.engine import Launch
from genxpy.runtime.errors import ExecutionError, NoModel, UndefinedBehavior, WrongOperands
from genxpy.runtime.memory import Kind, Segment, Space
from genxpy.runtime.values import Vector

_FAULTS = {
    Request.UNREACHABLE: ("`unreachable` is reached", None),
    Request.NOT_SIGNALLED: (
        "the thread waits at a barrier that it has not signalled",
        "divergent-barrier",
    ),
    Request.FAULT: ("an access does not lie within one buffer", "out-of-bounds"),
}


class _Group(groups.Group):
    def __init__(self, native: Group[int]) -> None:
        super().__init__(Run(native.run).threads, 0, native.index)
        self._native = native

    def local_memory(self) -> Space:
        local, space = Extent(self._native.local), Space()
        name, data = "shared local memory", bytes_at(local.data, local.size)
        segment = space.add(Segment(name, Kind.SHARED, 0, data))
        segment.undef = bytes_at(local.undef, local.size) if local.undef else None
        self._native.local_used = local.size
        return space


class Requests:
    def __init__(
        self,
        program: Program,
        device: Device,
        launch: Launch,
        run: Run[int],
        extents: Extents,
        rows: Rows,
    ) -> None:
        self._program, self._device, self._launch = program, device, launch
        self._run, self._extents, self._rows = run, extents, rows
        self._spaces: dict[object, PrivateSpace] = {}
        self._registers: dict[tuple[int, int], dict[str, Vector]] = {}
        self._steps: dict[Instruction, Any] = {}

    def serve(self, thread: Thread[int], request: Request, site: int) -> bool:
        """Gives whether the interpreter ran the instruction."""
        if request is Request.FLUSH:
            self._rows.pass_on()
            return False
        op = self._rows.sites[site]
        if request is Request.SPECIALIZE and self._specialize(thread, op, site):
            return False
        twin, survived = self._twin(thread, op), self._device.watcher.survived
        try:
            if request in (Request.DELEGATE, Request.SPECIALIZE, Request.FAULT):
                self._delegate(thread, twin, op)
            if request is Request.BAD_CALLEE:
                raise NoModel("the callee is no known function")
            if request in _FAULTS and self._device.watcher.survived == survived:
                raise UndefinedBehavior(_FAULTS[request][0], rule=_FAULTS[request][1])
        except ExecutionError as error:
            raise twin.blame(error) from None
        return True

    def _bytes(self, thread: Thread[int], op: Instruction, value: Value) -> Any:
        frame = self._program.functions[op.function].frame
        size = self._program.forms.total(value.type)
        if isinstance(root := frame.root(value), Constant):
            return np.frombuffer(
                packed(self._device.constant(root), self._program.forms.of(root.type)), np.uint8
            )
        return bytes_at(thread.address + frame.offsets[root], size)

    def _value(self, thread: Thread[int], op: Instruction, value: Value) -> Any:
        return unpacked(self._bytes(thread, op, value), value.type, self._program.forms)

    def _twin(self, thread: Thread[int], op: Instruction) -> RunningThread:
        """The interpreter's thread in the same state, as far as one instruction needs it."""
        group, launch, device = Group(thread.group), self._launch, self._device
        position = launch.grid.position(group.index, thread.rank, launch.offset)
        twin = RunningThread(device, _Group(group), position, op.function, [])
        twin.op, twin.steps, function = op, thread.steps, op.function
        while function is not self._program.kernel:
            call = self._rows.sites[
                peek(thread.address + self._program.functions[function].caller) - 1
            ]
            twin.frames.insert(0, threads.Frame(device, function := call.function, []))
            twin.frames[0].op = call
        if (
            key := (thread.address, *[frame.function for frame in twin.frames])
        ) not in self._spaces:
            self._spaces[key] = self._extents.private_space(thread.address)
        twin.private = self._spaces[key]
        twin.registers = self._registers.get((group.index, thread.rank), {})
        return twin

    def _delegate(self, thread: Thread[int], twin: RunningThread, op: Instruction) -> None:
        if op not in self._steps:
            self._steps.update({step.op: step for step in program(op.function)[op.block].steps})
        step, frame, watcher = self._steps[op], twin.frames[-1], self._device.watcher
        for value in inputs_of(op):
            if not isinstance(value, Constant):
                frame[value] = self._value(thread, op, value)
        try:
            if step.action is Action.CALL:  # it copies an argument
                twin.evaluate(frame, step)
                return
            result = watcher.step(twin, frame, step)
        finally:
            watcher.is_tracking = False
            watcher.log.flush()
        if isinstance(result, groups.Phase):
            raise NoModel("the native engine cannot make a thread wait here")
        if op.type is not VOID:
            data = packed(result, self._program.forms.of(op.type))
            self._bytes(thread, op, op)[:] = np.frombuffer(data, np.uint8)
        if twin.registers:
            self._registers[twin.group.number, thread.rank] = twin.registers
        self._extents.list_surfaces()

    def _specialize(self, thread: Thread[int], op: Instruction, site: int) -> bool:
        """Compile a variant for the numbers that decide the instruction's form this time."""
        assert isinstance(op, Call)
        facts: dict[Field, int] = {}

        def read(field: Field) -> int:
            lanes = self._value(thread, op, field.value).value
            facts[field] = lanes.regroup(field.bits or lanes.width).known()[field.first]
            return facts[field]

        def known(value: Value) -> int | None:
            number = as_int(value)
            return read(Field(value)) if number is None else number

        forms = self._program.forms
        try:
            if (step := decoded_step(op, forms, known, read)) is None:
                return False
        except WrongOperands:
            return False
        cell = bytes_at(self._run.variants + 8 * site, 8).view(np.uint64)
        cell[:] = address_of(guarded(op, step, forms, facts))
        return True

    def out_of_steps(self, thread: Thread[int]) -> ExecutionError:
        return self._twin(thread, self._rows.sites[thread.site]).blame(self._device.step_limit())

    def stuck(self, group: Group[int]) -> ExecutionError:
        """The error for a group in which no thread can go on."""
        launch, twins = self._launch, []
        phases: dict[int, groups.Phase] = {}
        for rank in range(self._run.threads):
            block, end = (peek(array + 8 * rank) for array in (group.blocks, group.ends))
            if end:
                position = launch.grid.position(group.index, rank, launch.offset)
                twin = RunningThread(
                    self._device, _Group(group), position, self._program.kernel, []
                )
                twin.op = self._rows.sites[end - 1]
            else:
                thread = Thread(block)
                twin = self._twin(thread, self._rows.sites[thread.site])
                twin.waiting = phases.setdefault(thread.waiting, groups.Phase(None, 0, 1, 1))
                twin.waiting.arrived.add(rank)
            twin.barriers = list(self._history(Thread(block))) if block else []
            twins.append(twin)
        return deadlock(twins)

    def _history(self, thread: Thread[int]) -> Iterable[Instruction]:
        for number in range(max(thread.passed - HISTORY, 0), thread.passed):
            yield self._rows.sites[peek(thread.history + number % HISTORY * 8)]
