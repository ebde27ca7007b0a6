"""What all threads of a run share: the module's globals, the memory, and the models."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from genxpy.diagnostics import GenxpyError
from genxpy.interpreter.access import Request
from genxpy.interpreter.array_bits import ArrayBits
from genxpy.interpreter.errors import (
    ExecutionError,
    Ids,
    NoModel,
    StepLimit,
    WrongOperands,
    require,
)
from genxpy.interpreter.group import Group
from genxpy.interpreter.memory import GLOBAL, LOCAL, Kind, Segment, Space
from genxpy.interpreter.models import Model
from genxpy.interpreter.models.plugins import PluginModels
from genxpy.interpreter.thread import Thread
from genxpy.interpreter.values import as_bytes, scalar
from genxpy.ir import (
    VOID,
    ArrayType,
    Block,
    Call,
    Constant,
    ConstantString,
    Function,
    GlobalAlias,
    GlobalValue,
    GlobalVariable,
    InlineAsm,
    Instruction,
    Module,
    StructType,
    Type,
    Undef,
    Value,
    as_int,
    strip_casts,
)
from genxpy.semantics.casts import LOCAL_SPACE
from genxpy.semantics.entry import has_lanes
from genxpy.semantics.lanes import Datum, Lanes
from genxpy.semantics.literals import datum_of

MAX_STEPS = 2_000_000


class Machine:
    """A subclass decides where things lie, and what happens to a call that has no model."""

    groups: Ids = (1, 1, 1)
    local: Ids = (1, 1, 1)

    def __init__(self, module: Module, max_steps: int) -> None:
        self.module, self.layout, self.max_steps = module, module.layout, max_steps
        self.memory = Space()
        self.constants: dict[Constant, Any] = {}
        self.functions: dict[int, Function] = {}
        self.is_starting = False
        """Whether the module's constructors are running."""
        self.plugins = PluginModels(module)
        self.diverts = bool(self.plugins)
        """Whether `takes` may say yes."""
        self.computed: Callable[[Thread, Instruction, Any], None] | None = None
        self.entered: Callable[[Block], None] | None = None
        self._addresses: dict[GlobalValue, int] = {}
        if self.layout.big_endian:
            raise NoModel("a big-endian module has no model")

    # Decided by a subclass

    def space(self, name: str, thread: Thread) -> Space:
        raise NotImplementedError

    def place(self, value: GlobalValue, size: int) -> int:
        """Choose the address of a function or a variable."""
        raise NotImplementedError

    def stack_address(self, thread: Thread, owner: Value, size: int, align: int) -> int:
        raise NotImplementedError

    def fill_external(self, variable: GlobalVariable, segment: Segment) -> None:
        raise NotImplementedError

    def unmodelled(self, op: Instruction, arguments: list[Any], error: ExecutionError) -> Any:
        raise error

    def add_variable(self, variable: GlobalVariable, segment: Segment) -> None:
        self.memory.add(segment)

    def copy_for(self, thread: Thread, segment: Segment) -> Segment:
        return segment.ready().copy()

    def stored(self, thread: Thread, request: Request) -> None:
        """Called after each write that is not to the stack."""

    def surface_at(self, address: int) -> int:
        """The index of the surface that a kernel's pointer argument stands for."""
        raise WrongOperands

    def print(self, text: str) -> None:
        raise WrongOperands

    def thread_label(self, thread: Thread) -> str:
        return "the thread"

    def who(self, thread: Thread) -> str:
        return ""

    def step_limit(self) -> StepLimit:
        return StepLimit(f"the thread has not returned after {self.max_steps} steps")

    def takes(self, op: Instruction) -> bool:
        """Whether `divert` handles it, instead of its own entry or model."""
        return self.plugins.find(op) is not None

    def divert(self, thread: Thread, op: Instruction, arguments: list[Any]) -> Any:
        return self.plugins.call(thread, op, arguments)

    def call_unknown(
        self, thread: Thread, op: Instruction, callee: Function | None, arguments: list[Any]
    ) -> Any:
        """An indirect call of anything but a definition. The last argument is the callee."""
        reason = f"{callee.label} has no model" if callee else "the callee is no known function"
        return self.unmodelled(op, arguments, NoModel(reason))

    # The same for all

    def perform(
        self, thread: Thread, op: Instruction, model: Model | None, arguments: list[Any]
    ) -> Any:
        if model is None:
            return self.unmodelled(op, arguments, _no_model(op, ""))
        try:
            result = model.run(thread, op, *arguments)
            require(not isinstance(op, Call) or self._has_type(result, op.type))
            return result
        except WrongOperands:
            return self.unmodelled(op, arguments, _no_model(op, " for these operands"))

    def _has_type(self, result: Any, type: Type) -> bool:
        if not isinstance(result, Lanes):
            return type is VOID or isinstance(result, tuple)
        shape = (result.value.width, result.value.count)
        return has_lanes(type) and shape == (self.layout.bits(type.scalar), type.lanes)

    def constant(self, value: Constant) -> Datum:
        try:
            datum = datum_of(value, ArrayBits, self.layout, self._address)
        except ExecutionError:
            raise
        except GenxpyError as error:
            raise NoModel(error.message) from None
        if datum is None:
            raise NoModel(f"the constant {str(value)[:80]} has no model")
        return datum

    def _address(self, value: Constant) -> Datum | None:
        aliases: set[Value] = set()
        while isinstance(value, GlobalAlias) and value not in aliases:
            aliases.add(value)
            target: Any = value.operands[0]
            if not isinstance(strip_casts(target, offsets=True), GlobalAlias):
                return self.constant(target)
            value = target
        if not isinstance(value, (Function, GlobalVariable)):
            return None
        if value not in self._addresses:
            self._addresses[value] = self._allocate(value)
        return scalar(self.layout.bits(value.type), self._addresses[value])

    def _allocate(self, value: Function | GlobalVariable) -> int:
        if isinstance(value, Function):
            self.functions[address := self.place(value, 1)] = value
            return address
        opaque = isinstance(value.value_type, StructType) and value.value_type.is_opaque
        size = 0 if opaque else self.layout.size(value.value_type)
        segment = Segment.undefined(value.label, Kind.VARIABLE, self.place(value, size), size)
        segment.writable = not value.is_constant
        segment.pending = partial(self._initialize, value)
        self.add_variable(value, segment)
        return segment.base

    def _initialize(self, variable: GlobalVariable, segment: Segment) -> None:
        if variable.initializer is None or "externally_initialized" in variable.qualifiers:
            self.fill_external(variable, segment)
            return
        work: list[tuple[Constant | None, int]] = [(variable.initializer, 0)]
        while work:
            value, at = work.pop()
            assert value is not None
            type = value.type
            if isinstance(value, Undef) and not type.lanes > 1:
                continue
            if value.is_zero or isinstance(value, ConstantString):
                text = getattr(value, "data", None) or bytes(self.layout.store_size(type))
                data = Lanes(ArrayBits(8, np.frombuffer(text, np.uint8)))
            elif isinstance(type, StructType):
                offsets = enumerate(self.layout.offsets(type))
                work += [(value.member(i), at + offset) for i, offset in offsets]
                continue
            elif isinstance(type, ArrayType):
                step = self.layout.size(type.element)
                work += [(value.member(i), at + i * step) for i in range(type.count)]
                continue
            else:
                lanes: Any = self.constant(value)
                data = as_bytes(lanes)
            segment.write(slice(at, at + data.value.count), data)

    def construct(self, group: Group) -> None:
        """Run the functions that `llvm.global_ctors` lists."""
        listed = self.module.symbol("llvm.global_ctors")
        if not isinstance(listed, GlobalVariable):
            return
        rows: list[Any] = [
            getattr(row, "operands", ()) for row in getattr(listed.initializer, "operands", ())
        ]
        self.is_starting = True
        for row in sorted((row for row in rows if len(row) > 1), key=lambda r: as_int(r[0]) or 0):
            function = strip_casts(row[1])
            if isinstance(function, Function) and not function.is_declaration:
                thread = Thread(self, group)
                thread.start(function, [])
                thread.run()
        self.is_starting = False


def space_of(variable: GlobalValue) -> str:
    return LOCAL if variable.address_space == LOCAL_SPACE else GLOBAL


def _no_model(op: Instruction, why: str) -> NoModel:
    if not isinstance(op, Call):
        return NoModel(f"`{op.opcode}` has no model{why}")
    callee = strip_casts(op.callee)
    if isinstance(callee, InlineAsm):
        return NoModel(f"inline assembly `{callee.text[:60]}` has no model")
    way_out = "a plugin can give it one with the hook genxpy_models"
    return NoModel(f"{callee.label} has no model{why}", notes=[way_out])
