"""The loop that steps a thread through its frames, and the turns that threads take."""

from __future__ import annotations

from collections.abc import Generator
from typing import Any

from genxpy.interpreter.state import access
from genxpy.interpreter.state.group import Group, Phase
from genxpy.interpreter.state.thread import Frame, Thread
from genxpy.interpreter.stepping.executor import Executor
from genxpy.interpreter.stepping.program import Action, Program, Step, program
from genxpy.ir import (
    VOID,
    Block,
    Branch,
    Function,
    GlobalVariable,
    Instruction,
    Return,
    Switch,
    Type,
    Unreachable,
    Value,
    as_int,
    strip_casts,
)
from genxpy.ir.values.types import same_but_for_pointees
from genxpy.runtime.errors import ExecutionError, NoModel, StepLimit, UndefinedBehavior
from genxpy.runtime.grid import Grid, Position
from genxpy.runtime.memory import GLOBAL
from genxpy.runtime.values import Vector, copied_type, number, scalar
from genxpy.semantics.lanes import Lanes

_DEEPEST = 100_000
_Activation = Generator[Any, Any, Any]
"""Yields a `Frame` to call it, a `Phase` to wait for it, and `None` to end its turn."""


class RunningThread(Thread):
    machine: Executor

    def __init__(
        self, machine: Executor, group: Group, at: Position, entry: Function, arguments: list[Any]
    ) -> None:
        super().__init__(machine, group, at)
        self.result: Any = None
        self._last_step = machine.max_steps
        self._activations: list[_Activation] = []
        self._push(Frame(machine, entry, arguments))

    @property
    def can_run(self) -> bool:
        return bool(self.frames) and (self.waiting is None or self.waiting.is_open)

    def run(self) -> None:
        """Go on until it returns, has to wait at a barrier, or has had its turn."""
        sent = None
        try:
            while self.can_run:
                if self.waiting:
                    self.leave(self.waiting)
                try:
                    request, sent = self._activations[-1].send(sent), None
                except StopIteration as returned:
                    sent = self.result = returned.value
                    self._pop()
                    continue
                if request is None:
                    return
                if isinstance(request, Phase):
                    self.waiting = request
                else:
                    self._push(request)
        except ExecutionError as error:
            raise self.blame(error) from None

    def _push(self, frame: Frame) -> None:
        if len(self.frames) >= _DEEPEST:
            raise StepLimit(f"calls nest more than {_DEEPEST} deep")
        self.frames.append(frame)
        self._activations.append(self._activate(frame))

    def _pop(self) -> None:
        self._activations.pop()
        for segment in reversed(self.frames.pop().allocations):
            self.private.remove(segment)

    def _activate(self, frame: Frame) -> _Activation:
        machine, blocks, value_of = self.machine, program(frame.function), frame.__getitem__
        computed, entered, compute = machine.computed, machine.entered, Action.COMPUTE
        plain = not machine.overrides
        block, previous = frame.function.entry, None
        while True:
            phis, steps, terminator = blocks[block]
            self.steps += len(steps) + 1
            if self.steps > self._last_step:
                self.op = steps[0].op if steps else terminator
                self._last_step = self.steps + machine.more_steps()
                yield None
            if entered:
                entered(block)
            if previous is not None and previous in phis:
                arriving = [(phi, frame[value]) for phi, value in phis[previous]]
                frame.update(arriving)
                for phi, datum in arriving if computed else ():
                    computed(self.position, phi, datum)  # type: ignore[misc]
            for step in steps:
                op, action, target, operands = step
                self.op = op
                if action is compute and (plain or not machine.override(op)):
                    result = target(*map(value_of, operands))
                else:
                    result = self._perform(frame, step)
                    if isinstance(result, (Frame, Phase)):
                        frame.op = op
                        result = yield result
                frame[op] = result
                if computed:
                    computed(self.position, op, result)
            self.op = terminator
            if isinstance(terminator, Return):
                return frame[terminator.operands[0]] if terminator.operands else None
            block, previous = self._successor(frame, blocks, terminator), block

    def _perform(self, frame: Frame, step: Step) -> Any:
        op, action, target, operands = step
        if action is Action.COMPUTE:
            operands = getattr(op, "arguments", op.operands)
        arguments = [frame[operand] for operand in operands]
        machine = self.machine
        if machine.overrides and (override := machine.override(op)):
            return override(self, op, arguments)
        if action is Action.MODEL:
            return machine.perform(self, op, target, arguments)
        if target is None:
            target = machine.functions.get(number(arguments[-1], "the callee"))
            if target is None or target.is_declaration:
                why = "the callee is no known function"
                error = NoModel(f"{target.label} has no model" if target else why)
                return machine.unmodelled(op, arguments, error)
            arguments.pop()
        return self._call(op, target, arguments)

    def _call(self, op: Any, callee: Function, arguments: list[Any]) -> Frame:
        given, wanted = [value.type for value in op.arguments], callee.value_type.parameters
        fits = len(given) >= len(wanted) and all(map(same_but_for_pointees, given, wanted))
        if not fits or not (op.type is VOID or same_but_for_pointees(op.type, callee.return_type)):
            raise NoModel(f"the call does not have the type of {callee.label}")
        frame = Frame(self.machine, callee, arguments)
        for argument in callee.arguments:
            if (type := copied_type(argument)) and (size := self.layout.size(type)):
                frame[argument] = self._copy(argument, frame, type, size)
        return frame

    def _copy(self, argument: Value, frame: Frame, type: Type, size: int) -> Vector:
        source = frame[argument]
        data = access.read(self, access.Request(GLOBAL, [number(source, "an address")], size))
        address = self.allocate(argument, size, self.layout.alignment(type), frame)
        access.write(self, access.Request(GLOBAL, [address], size), data)
        return scalar(source.value.width, address)

    def _successor(self, frame: Frame, blocks: Program, op: Instruction) -> Block:
        operands: Any = op.operands
        if isinstance(op, (Branch, Switch)):
            if len(operands) == 1:
                return operands[0]  # type: ignore[no-any-return]
            condition: Lanes[Any] = frame[operands[0]]
            if not condition.is_defined:
                reason = "branch on an undefined lane"
                self.machine.found(self, UndefinedBehavior(reason, 0, rule="undefined-use"))
            value = condition.value.array[0]
            if isinstance(op, Branch):
                return operands[1 if value else 2]  # type: ignore[no-any-return]
            return blocks.cases(op).get(int(value), op.default)
        if isinstance(op, Unreachable):
            raise UndefinedBehavior("`unreachable` is reached")
        raise NoModel(f"`{op.opcode}` has no model")


def construct(machine: Executor, group: Group, grid: Grid) -> None:
    """Run the functions that `llvm.global_ctors` lists."""
    listed = machine.module.symbol("llvm.global_ctors")
    if not isinstance(listed, GlobalVariable):
        return
    rows: list[Any] = [
        getattr(row, "operands", ()) for row in getattr(listed.initializer, "operands", ())
    ]
    machine.is_starting = True
    for row in sorted((row for row in rows if len(row) > 1), key=lambda r: as_int(r[0]) or 0):
        function = strip_casts(row[1])
        if isinstance(function, Function) and not function.is_declaration:
            run_group([RunningThread(machine, group, Position(grid), function, [])])
    machine.is_starting = False


def run_group(threads: list[RunningThread]) -> None:
    """Threads take turns, each until it returns or has to wait."""
    while any(thread.frames for thread in threads):
        if not any(thread.can_run for thread in threads):
            raise _deadlock(threads)
        for thread in threads:
            thread.run()


def _deadlock(threads: list[RunningThread]) -> ExecutionError:
    """The error for a group in which no thread can go on."""
    waiter = next(thread for thread in threads if thread.waiting)
    assert waiter.waiting is not None
    absent = [thread for thread in threads if thread.position.rank not in waiter.waiting.arrived]
    notes = [
        f"{other.position.label} {'waits' if other.waiting else 'returned'} on line {other.op.line}"
        for other in absent[:4]
        if other.op
    ]
    if len(absent) > 4:
        notes.append(f"and {len(absent) - 4} more")
    reason = "not all threads reach this barrier"
    if absent and waiter.barriers[-1:] == [waiter.op]:
        skipped = _skipped(waiter.barriers, absent[0].barriers)
        if skipped is not waiter.op:
            line = waiter.barriers[-1].line
            notes.append(f"{waiter.position.label} is left waiting on line {line}")
            waiter.op, waiter.frames = skipped, []
    return waiter.blame(UndefinedBehavior(reason, notes=notes, rule="divergent-barrier"))


def _skipped(longer: list[Instruction], shorter: list[Instruction]) -> Instruction:
    """The hardware only counts arrivals, so a thread that skips a barrier hangs a later one."""
    pairs = zip(reversed(longer), [*reversed(shorter), None], strict=False)
    return next((mine for mine, theirs in pairs if mine is not theirs), longer[-1])
