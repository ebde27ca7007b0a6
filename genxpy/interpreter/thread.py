"""One thread: its frames, and the loop that steps through them."""

from __future__ import annotations

from collections.abc import Generator
from typing import TYPE_CHECKING, Any

from genxpy.interpreter import access
from genxpy.interpreter.errors import ExecutionError, Ids, NoModel, StepLimit, UndefinedBehavior
from genxpy.interpreter.group import Group, Phase
from genxpy.interpreter.memory import GLOBAL, Kind, Segment, Space
from genxpy.interpreter.program import Action, Step, program
from genxpy.interpreter.values import Vector, copied_type, leaves, number, scalar
from genxpy.ir import (
    VOID,
    Block,
    Branch,
    Constant,
    Function,
    Instruction,
    Return,
    Switch,
    Type,
    Unreachable,
    Value,
)
from genxpy.ir.values.types import LABEL, METADATA, same_but_for_pointees
from genxpy.semantics.lanes import Lanes

if TYPE_CHECKING:
    from genxpy.interpreter.machine import Machine

_DEEPEST = 100_000
_Activation = Generator[Any, Any, Any]
"""Yields a `Frame` to call it, and a `Phase` to wait for it."""


class Frame(dict[Value, Any]):
    """The values of one call of a function."""

    def __init__(self, machine: Machine, function: Function, arguments: list[Any]) -> None:
        super().__init__(zip(function.arguments, arguments, strict=False))
        self.machine, self.function, self.program = machine, function, program(function)
        self.allocations: list[Segment] = []
        self.op: Instruction | None = None

    def __missing__(self, value: Value) -> Any:
        if value.type in (METADATA, LABEL):
            return None
        if not isinstance(value, Constant):
            raise UndefinedBehavior(f"{value.label} is used before it is computed")
        known = self.machine.constants if value.globals else self.program.constants
        if value not in known:
            known[value] = self.machine.constant(value)
        self[value] = known[value]
        return known[value]


class Thread:
    def __init__(
        self, machine: Machine, group: Group, ids: Ids = (0, 0, 0), index: int = 0
    ) -> None:
        self.machine, self.layout, self.group = machine, machine.layout, group
        self.ids, self.index = ids, index
        self.private = Space()
        self.stack_bytes = 0
        self.registers: dict[str, Vector] = {}
        self.signalled: dict[int | None, Phase] = {}
        self.barriers: list[Instruction] = []
        """Where it has signalled the work-group's barrier."""
        self.waiting: Phase | None = None
        self.op: Instruction | None = None
        self.steps = 0
        self.result: Any = None
        self.frames: list[Frame] = []
        self._activations: list[_Activation] = []

    @property
    def label(self) -> str:
        return self.machine.thread_label(self)

    @property
    def can_run(self) -> bool:
        return bool(self.frames) and (self.waiting is None or self.waiting.is_open)

    def start(self, function: Function, arguments: list[Any]) -> None:
        self._push(Frame(self.machine, function, arguments))

    def run(self) -> None:
        """Go on until it returns, or has to wait at a barrier."""
        sent = None
        try:
            while self.can_run:
                if self.waiting:
                    self.group.leave(self, self.waiting)
                    self.waiting = None
                try:
                    request, sent = self._activations[-1].send(sent), None
                except StopIteration as returned:
                    sent = self.result = returned.value
                    self._pop()
                    continue
                if isinstance(request, Phase):
                    self.waiting = request
                else:
                    self._push(request)
        except ExecutionError as error:
            raise self.blame(error) from None

    def blame(self, error: ExecutionError) -> ExecutionError:
        """Give an error this thread's place."""
        if error.op is None and self.op is not None:
            calls = [frame.op for frame in self.frames[-2:-6:-1] if frame.op]
            notes = [f"called from {call.function.label} on line {call.line}" for call in calls]
            if error.rule in ("undefined-store", "undefined-use"):
                notes[:0] = self._origin_of_undefined(self.op)
            error.group, error.thread = self.group.ids, self.ids
            error.locate(self.op, self.machine.who(self), notes)
        return error

    def _origin_of_undefined(self, op: Instruction) -> list[str]:
        """Follow the undefined operand back, for as long as there is just one."""
        frame, seen = self.frames[-1], {op}
        while True:
            undefined = [
                value
                for value in dict.fromkeys(op.operands)
                if not all(lanes.is_defined for lanes in leaves(frame.get(value)))
            ]
            if not undefined and len(seen) > 1:
                return [f"{op.label} on line {op.line} has the first undefined lanes"]
            if len(undefined) != 1 or not isinstance(undefined[0], Instruction):
                return []
            if (op := undefined[0]) in seen or op.opcode == "phi":
                return []
            seen.add(op)

    def allocate(self, owner: Value, size: int, align: int, frame: Frame | None = None) -> int:
        """Stack memory, which lasts until the frame returns."""
        base = self.machine.stack_address(self, owner, size, align)
        segment = Segment.undefined(owner.label, Kind.STACK, base, size)
        (self.frames[-1] if frame is None else frame).allocations.append(self.private.add(segment))
        return base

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
        machine, blocks, value_of = self.machine, frame.program, frame.__getitem__
        computed, entered, compute = machine.computed, machine.entered, Action.COMPUTE
        plain = not machine.diverts
        block, previous = frame.function.entry, None
        while True:
            phis, steps, terminator = blocks[block]
            self.steps += len(steps) + 1
            if self.steps > machine.max_steps:
                self.op = steps[0].op if steps else terminator
                raise machine.step_limit()
            if entered:
                entered(block)
            if previous is not None and previous in phis:
                arriving = [(phi, frame[value]) for phi, value in phis[previous]]
                frame.update(arriving)
                for phi, datum in arriving if computed else ():
                    computed(self, phi, datum)  # type: ignore[misc]
            for step in steps:
                op, action, target, operands = step
                self.op = op
                if action is compute and (plain or not machine.takes(op)):
                    result = target(*map(value_of, operands))
                else:
                    result = self._perform(frame, step)
                    if isinstance(result, (Frame, Phase)):
                        frame.op = op
                        result = yield result
                frame[op] = result
                if computed:
                    computed(self, op, result)
            self.op = terminator
            if isinstance(terminator, Return):
                return frame[terminator.operands[0]] if terminator.operands else None
            block, previous = self._successor(frame, terminator), block

    def _perform(self, frame: Frame, step: Step) -> Any:
        op, action, target, operands = step
        if action is Action.COMPUTE:
            operands = getattr(op, "arguments", op.operands)
        arguments = [frame[operand] for operand in operands]
        machine = self.machine
        if machine.diverts and machine.takes(op):
            return machine.divert(self, op, arguments)
        if action is Action.MODEL:
            return machine.perform(self, op, target, arguments)
        if target is None:
            target = machine.functions.get(number(arguments[-1], "the callee"))
            if target is None or target.is_declaration:
                return machine.call_unknown(self, op, target, arguments)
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

    def _successor(self, frame: Frame, op: Instruction) -> Block:
        operands: Any = op.operands
        if isinstance(op, (Branch, Switch)):
            if len(operands) == 1:
                return operands[0]  # type: ignore[no-any-return]
            condition: Lanes[Any] = frame[operands[0]]
            if not condition.is_defined:
                raise UndefinedBehavior("branch on an undefined lane", 0, rule="undefined-use")
            value = condition.value.array[0]
            if isinstance(op, Branch):
                return operands[1 if value else 2]  # type: ignore[no-any-return]
            return frame.program.cases(op).get(int(value), op.default)
        if isinstance(op, Unreachable):
            raise UndefinedBehavior("`unreachable` is reached")
        raise NoModel(f"`{op.opcode}` has no model")
