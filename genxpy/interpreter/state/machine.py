"""What all threads of a run share: the memory, and the module's globals in it."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from genxpy.diagnostics import GenxpyError
from genxpy.interpreter.state.group import Group
from genxpy.ir import (
    ArrayType,
    Constant,
    ConstantString,
    Function,
    GlobalAlias,
    GlobalValue,
    GlobalVariable,
    Instruction,
    Module,
    StructType,
    Undef,
    Value,
    strip_casts,
)
from genxpy.runtime.array_bits import ArrayBits
from genxpy.runtime.errors import ExecutionError, NoModel, WrongOperands
from genxpy.runtime.grid import Position
from genxpy.runtime.memory import Kind, Segment, Space
from genxpy.runtime.values import as_bytes, of_bytes, scalar
from genxpy.semantics.lanes import Datum
from genxpy.semantics.literals import datum_of


class PrivateSpace(Space):
    """One thread's stack, and its copies of the globals that live in registers."""

    stack_bytes = 0


class Machine:
    """A subclass decides where things lie."""

    def __init__(self, module: Module) -> None:
        self.module, self.layout = module, module.layout
        self.memory = Space()
        self.constants: dict[Constant, Any] = {}
        self.functions: dict[int, Function] = {}
        self.is_starting = False
        """Whether the module's constructors are running."""
        self.stored: Callable[[Instruction, str, int, int], None] | None = None
        """Gets the space, address and size of each write that is not to the stack."""
        self.watcher: Any = None
        """Of a launch that sanitizers listen to. It is a `strict.watching.Watcher`."""
        self._addresses: dict[GlobalValue, int] = {}
        if self.layout.big_endian:
            raise NoModel("a big-endian module has no model")

    # Decided by a subclass

    def space(self, name: str, group: Group) -> Space:
        raise NotImplementedError

    def place(self, value: GlobalValue, size: int) -> int:
        """Choose the address of a function or a variable."""
        raise NotImplementedError

    def stack_address(self, private: PrivateSpace, owner: Value, size: int, align: int) -> int:
        raise NotImplementedError

    def fill_external(self, variable: GlobalVariable, segment: Segment) -> None:
        raise NotImplementedError

    def add_variable(self, variable: GlobalVariable, segment: Segment) -> None:
        self.memory.add(segment)

    def copy_for(self, position: Position, segment: Segment) -> Segment:
        return segment.ready().copy()

    def surface_at(self, address: int) -> int:
        """The index of the surface that a kernel's pointer argument stands for."""
        raise WrongOperands

    def print(self, text: str) -> None:
        raise WrongOperands

    def who(self, position: Position) -> str:
        return ""

    # The same for all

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
                data = of_bytes(text)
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
