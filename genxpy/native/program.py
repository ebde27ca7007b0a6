"""Plans a kernel: the functions that it reaches, a step for each instruction, and their places.

No function calls itself, so each has one frame, at a fixed place in the thread's memory.
"""

from __future__ import annotations

from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from genxpy.analysis.cfg.cycles import cycles
from genxpy.analysis.cfg.order import reverse_postorder
from genxpy.interpreter.state.machine import PrivateSpace
from genxpy.interpreter.strict.device import Device
from genxpy.ir import (
    VOID,
    Alloca,
    Branch,
    Call,
    CallSite,
    Constant,
    Function,
    GlobalVariable,
    InlineAsm,
    Instruction,
    Phi,
    Return,
    Switch,
    Unreachable,
    Value,
    as_int,
    is_debug_intrinsic,
    strip_casts,
)
from genxpy.ir.values.types import same_but_for_pointees
from genxpy.native.constants import Pool, packed
from genxpy.native.frames import Frame, Room
from genxpy.native.in_place import WIDE, keep_in_place, used_size
from genxpy.native.operations.choosing import step_of
from genxpy.native.operations.step import Step
from genxpy.native.slots import Form, Forms
from genxpy.native.state import Thread
from genxpy.runtime.errors import NoModel
from genxpy.runtime.grid import Position
from genxpy.runtime.memory import GLOBAL, Kind, space_of
from genxpy.runtime.values import copied_type, leaves, number, scalar

BUILT_IN = "@__spirv_BuiltIn"
_LARGEST = 1 << 26


class Owned(NamedTuple):
    """Private memory: an `alloca`, or the copy that a call makes of a `byval` argument."""

    base: int
    form: Form
    offset: int
    constant: int
    """The offset of its address among the constants."""


class Planned(NamedTuple):
    frame: Frame
    resume: int
    """The offset of the number of the place at which it goes on; 0 is its start."""
    caller: int
    """And of 1 more than the site that called it, or of 0 once it has returned."""
    result: int
    spare: int


class Program:
    def __init__(self, kernel: Function, is_checked: bool) -> None:
        self.kernel, self.forms = kernel, Forms(kernel.module.layout, is_checked)
        self._device, self._stack = Device(kernel, 1), PrivateSpace()
        self.pool = Pool(self.forms, self._device.constant)
        self.room = Room(Thread.BYTES)
        self.sites: dict[Instruction, int] = {}
        self.steps: dict[Instruction, Step] = {}
        self.callees: dict[Instruction, list[Function]] = {}
        self.owned: dict[Value, Owned] = {}
        self.built_ins: dict[GlobalVariable, tuple[Form, int]] = {}
        self.variables: dict[GlobalVariable, Owned] = {}
        """The wide ones of which each thread has a copy. `constant` is their first contents."""
        self._seen: set[GlobalVariable] = set()
        self._places: dict[Value, tuple[Form, int]] = {}
        self.functions: dict[Function, Planned] = {}
        """Each comes before those that call it."""
        for function in self._reached():
            self.functions[function] = self._plan(function)
        self.image = self.room.take(0)
        """The offset of what a launch gives each thread. It starts with the arguments."""

    def _reached(self) -> Iterator[Function]:
        calls: dict[Function, list[Function]] = {}
        work = [self.kernel]
        while work:
            if (function := work.pop()) not in calls:
                calls[function] = []
                for op in function.instructions:
                    if isinstance(op, Call) and (callees := self._callees(op)) is not None:
                        self.callees[op] = callees
                        calls[function] += callees
                work += calls[function]
        try:
            return iter(list(TopologicalSorter(calls).static_order()))
        except CycleError as cycle:
            function = cycle.args[1][0]
            call = next(op for op, to in self.callees.items() if function in to)
            raise _refusal(call, f"{function.label}, which is recursive") from None

    def _callees(self, op: Call) -> list[Function] | None:
        """`None` for a call of an intrinsic."""
        callee = strip_casts(op.callee)
        if isinstance(callee, InlineAsm) or getattr(callee, "is_declaration", False):
            return None
        if not isinstance(callee, Function):
            return [f for f in op.module.definitions if _escapes(f) and _fits(op, f)]
        if not _fits(op, callee):
            raise _refusal(op, f"a call that does not have the type of {callee.label}")
        return [callee]

    def _plan(self, function: Function) -> Planned:
        room, total, widest = self.room, self.forms.total, 0
        for argument in function.arguments if function is not self.kernel else ():
            if type := copied_type(argument):
                layout = self.forms.layout
                self._own(argument, layout.size(type), layout.alignment(type))
        for block in reverse_postorder(function):
            for op in block:
                if is_debug_intrinsic(op):
                    self.steps[op] = Step(None)
                    continue
                self.sites[op] = len(self.sites)
                try:
                    self._plan_one(op)
                    widest = max(widest, total(op.type) * isinstance(op, Phi))
                except NoModel as error:
                    if error.op is None:
                        error.locate(op)
                    raise
        pinned: dict[Value, int] = {}
        for block in reverse_postorder(function):
            pinned |= keep_in_place(block, self.steps, self.forms, self._places)
        frame = Frame(function, self.steps, self.forms, room, pinned)
        sizes = (8, 8, total(function.return_type), widest)
        return Planned(frame, *map(room.take, sizes))

    def _plan_one(self, op: Instruction) -> None:
        for value in op.operands:
            for variable in value.globals if isinstance(value, Constant) else ():
                if isinstance(variable, GlobalVariable) and variable not in self._seen:
                    self._seen.add(variable)
                    self._see(variable)
        if isinstance(op, Alloca):
            count = as_int(op.operands[0]) if op.operands else 1
            function = op.function
            if count is None or (
                op.block is not function.entry and cycles(function).innermost(op.block)
            ):
                raise _refusal(op, "an `alloca` of a variable size, or in a loop")
            self._own(op, self.forms.layout.size(op.allocated_type) * count, op.align or 1)
            self.steps[op] = Step(None)
        elif op.is_terminator and not isinstance(op, (Branch, Switch, Return, Unreachable)):
            raise _refusal(op, f"`{op.opcode}`")
        elif not (op.is_terminator or isinstance(op, Phi) or op in self.callees):
            self.steps[op] = step_of(op, self.forms, self._device)

    def _see(self, variable: GlobalVariable) -> None:
        if variable.initializer is None and variable.label.startswith(BUILT_IN):
            if Position().builtin(variable.label.removeprefix(BUILT_IN)) is None:
                raise NoModel(f"{variable.label} has no model")
            form = self.forms.of(variable.value_type)[0]
            size = self.forms.layout.size(variable.value_type)
            form = form._replace(lanes=size // form.lane)
            self.built_ins[variable] = form, self.room.take(form.total)
            return
        base = address_in(self._device, variable)
        segment = self._device.memory.find(base) if space_of(variable) == GLOBAL else None
        if segment and segment.kind is Kind.PER_THREAD and len(segment.data) >= WIDE:
            size = used_size(variable, len(segment.data), self.forms.layout)
            form = Form(8, size, self.forms.planes)
            if segment.writable and (variable.initializer or variable.is_volatile):
                first = self.pool.add((variable,), bytes(form.total))
                owned = self.variables[variable] = Owned(0, form, self.room.take(form.total), first)
                self._places[variable] = form, owned.offset

    def _own(self, owner: Value, size: int, align: int) -> None:
        if not 0 <= size <= _LARGEST:
            raise NoModel(f"{owner.label} is too large for the native engine")
        base = self._device.stack_address(self._stack, owner, size, align)
        size = used_size(owner, size, self.forms.layout) if isinstance(owner, Alloca) else size
        form = Form(8, size, self.forms.planes)
        pointer = packed(scalar(self.forms.one(owner).width, base), self.forms.of(owner.type))
        self.owned[owner] = Owned(
            base, form, self.room.take(form.total), self.pool.add(owner, pointer)
        )
        self._places[owner] = form, self.owned[owner].offset


def address_in(device: Device, variable: GlobalVariable) -> int:
    return number(next(leaves(device.constant(variable))))


def _refusal(op: Instruction, what: str) -> NoModel:
    error = NoModel(
        f"the native engine cannot compile {what}", notes=["the interpreter can run it"]
    )
    error.locate(op)
    return error


def _escapes(function: Function) -> bool:
    return any(
        not isinstance(user, CallSite) or function in user.arguments for user in function.users
    )


def _fits(op: Call, callee: Function) -> bool:
    given, wanted = [value.type for value in op.arguments], callee.value_type.parameters
    fits = len(given) >= len(wanted) and all(map(same_but_for_pointees, given, wanted))
    return fits and (op.type is VOID or same_but_for_pointees(op.type, callee.return_type))
