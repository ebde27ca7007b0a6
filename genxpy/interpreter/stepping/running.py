"""The loop that steps a thread through its frames."""

from __future__ import annotations

from collections.abc import Generator, Mapping
from typing import Any

from genxpy.interpreter.state import access
from genxpy.interpreter.state.group import Exchange, Group, Phase
from genxpy.interpreter.state.thread import Frame, Thread
from genxpy.interpreter.stepping.executor import Executor
from genxpy.interpreter.stepping.program import Action, Program, Step, program
from genxpy.ir import (
    VOID,
    Block,
    Branch,
    Function,
    Instruction,
    Return,
    Switch,
    Type,
    Unreachable,
    Value,
)
from genxpy.ir.values.types import same_but_for_pointees
from genxpy.runtime.errors import ExecutionError, NoModel, StepLimit, UndefinedBehavior
from genxpy.runtime.events import Use
from genxpy.runtime.grid import Position
from genxpy.runtime.memory import GLOBAL
from genxpy.runtime.ordering.sites import POLLS, site_of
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

    @property
    def is_polling(self) -> bool:
        return bool(self.op and site_of(self.op).traits & POLLS)

    def run(self) -> None:
        """Go on until it returns, has to wait at a barrier, or has had its turn."""
        sent = None
        try:
            while self.can_run:
                if isinstance(self.waiting, Exchange):
                    sent, self.waiting = self.waiting.results[self.position.rank](), None
                elif self.waiting:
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
        plain, watcher, pauses = not machine.overrides, machine.watcher, machine.pauses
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
                op, action, target, operands, is_watched = step
                self.op = op
                is_watched = bool(watcher and (is_watched or watcher.is_tracking))
                if action is compute and not is_watched and (plain or not machine.override(op)):
                    result = target(*map(value_of, operands))
                else:
                    if is_watched and action is not Action.CALL:
                        result = watcher.step(self, frame, step)
                    else:
                        result = self.evaluate(frame, step)
                    if isinstance(result, (Frame, Phase)):
                        frame.op = op
                        result = yield result
                    elif pauses and action is Action.MODEL and pauses(op):
                        yield None
                frame[op] = result
                if computed:
                    computed(self.position, op, result)
            self.op = terminator
            if isinstance(terminator, Return):
                return frame[terminator.operands[0]] if terminator.operands else None
            block, previous = self._successor(frame, blocks, terminator), block

    def evaluate(self, values: Mapping[Value, Any], step: Step) -> Any:
        op, action, target, operands, _ = step
        machine = self.machine
        if machine.overrides and (override := machine.override(op)):
            if action is Action.COMPUTE:
                operands = getattr(op, "arguments", op.operands)
            return override(self, op, [values[operand] for operand in operands])
        arguments = [values[operand] for operand in operands]
        if action is Action.COMPUTE:
            return target(*arguments)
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
                if not (watcher := self.machine.watcher) or not watcher.goes_on:
                    raise UndefinedBehavior("branch on an undefined lane", 0, rule="undefined-use")
                watcher.used(self, [condition], Use.BRANCH, 0)
            value = condition.value.array[0]
            if isinstance(op, Branch):
                return operands[1 if value else 2]  # type: ignore[no-any-return]
            return blocks.cases(op).get(int(value), op.default)
        if isinstance(op, Unreachable):
            raise UndefinedBehavior("`unreachable` is reached")
        raise NoModel(f"`{op.opcode}` has no model")
