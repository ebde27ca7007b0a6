"""Where things lie in a trial, what memory holds at first, and what other threads do to it."""

from __future__ import annotations

from typing import Any, NamedTuple
from zlib import crc32

from genxpy.checker.spelling import Spelling
from genxpy.checker.trials.inputs import Inputs, is_unshared
from genxpy.interpreter import Surroundings
from genxpy.ir import (
    Alloca,
    Function,
    GlobalValue,
    GlobalVariable,
    IntType,
    PointerType,
    Undef,
    Value,
)
from genxpy.runtime.grid import BUILTIN_OF
from genxpy.runtime.memory import GLOBAL, LOCAL, space_of
from genxpy.runtime.values import (
    as_bytes,
    of_numbers,
)

IDS = frozenset({"local-id", "global-id", "group-id", "thread-id", "uniform"})
"""The traits of what asks for an id or a size. Those get small values."""
_WIDE_STACK = 1 << 57  # where allocas lie, if pointers have 64 bits
_NEAR = 1 << 19  # bytes from an argument that count as its buffer


def is_stack(address: int) -> bool:
    return address >> 56 == _WIDE_STACK >> 56


class Setting(NamedTuple):
    """What is the same for all runs of a pair of functions."""

    spelling: Spelling
    shared: frozenset[str]
    """The variables that other threads or modules may write."""
    has_registers: bool
    """Whether the value of a `vload` follows later stores, as on the hardware."""
    shifts_as_hardware: bool
    runs_sends: bool = True
    """If not, each raw send is an event with a made-up result."""


class World(Surroundings):
    def __init__(
        self,
        function: Function,
        inputs: Inputs,
        setting: Setting,
        before: World | None,
        is_shaken: bool,
    ) -> None:
        super().__init__(inputs.seed)
        self.function, self.inputs, self._setting = function, inputs, setting
        self.guide, self._is_shaken = before, is_shaken
        self.position, self.shifts_as_hardware = inputs.position, setting.shifts_as_hardware
        self.variables: dict[GlobalVariable, int] = {}
        self.read_pages: dict[tuple[str, int], bytes] = {}
        self.has_stack = False
        self._functions: dict[int, Function] = {}
        self._stack: dict[Value, int] = {}
        self.arguments: list[Any] = inputs.arguments(self.address_of)

    def variable_at(self, space: str, address: int) -> GlobalVariable | None:
        if address < 1 << 29 or 1 << 30 <= address < 1 << 56:  # where `address_of` puts none
            return None
        for variable, start in self.variables.items():
            if start <= address and space_of(variable) == space:
                size = (
                    self.function.module.layout.size(variable.value_type) if start < address else 1
                )
                if address < start + size:
                    return variable
        return None

    def is_shared(self, variable: GlobalVariable) -> bool:
        return variable.label in self._setting.shared

    def argument_at(self, space: str, address: int) -> Any:
        """The pointer argument whose buffer holds an address, if there is just one."""
        found = [
            argument
            for argument, value in zip(self.function.arguments, self.arguments, strict=True)
            if isinstance(argument.type, PointerType)
            and space == (LOCAL if argument.type.address_space == 3 else GLOBAL)
            and abs(address - int(value.value.array[0])) < _NEAR
        ]
        return found[0] if len(found) == 1 else None

    def fill(self, space: str, address: int, size: int) -> bytes:
        variable = self.variable_at(space, address)
        if variable and (ids := self._ids_in(variable)):
            width = self.function.module.layout.bits(variable.value_type.scalar)
            data = as_bytes(of_numbers(width, ids)).value.array.tobytes().ljust(size, b"\0")
            return self.inputs.patched(space, address, data)
        data = self.inputs.page(space, address, size, 0, op := self.clock.op())
        if op and len(self.read_pages) < 4:
            self.read_pages[space, address] = data
        return data

    def _ids_in(self, variable: GlobalVariable) -> Any:
        name = (variable.name or "").removeprefix("__imparg_")
        if not isinstance(variable.value_type.scalar, IntType):
            return None
        if ids := self.position.builtin(
            BUILTIN_OF.get(name) or name.removeprefix("__spirv_BuiltIn")
        ):
            return ids
        record = self.function.module.catalogue.operation(name)
        return [1, 2, 3] if record and record.traits & IDS else None

    def holds_ids(self, space: str, address: int) -> bool:
        return bool((variable := self.variable_at(space, address)) and self._ids_in(variable))

    def refill(self, space: str, address: int, size: int, epoch: int) -> bytes | None:
        if variable := self.variable_at(space, address):
            is_shared = self.is_shared(variable) and not variable.is_constant
        elif space != LOCAL and self.inputs.is_real:
            is_shared = False
        else:
            argument = self.argument_at(space, address)
            is_shared = not (argument and is_unshared(argument))
        return self.inputs.page(space, address, size, epoch, self.clock.op()) if is_shared else None

    def keeps_initializer(self, variable: GlobalVariable) -> bool:
        first = variable.initializer
        if first is None or "externally_initialized" in variable.qualifiers:
            return False
        if space_of(variable) == LOCAL and isinstance(first, Undef):
            return False
        is_open = self.is_shared(variable) and not variable.is_internal
        return not is_open or self.inputs.is_real or self.inputs.seed % 3 != 2

    def address_of(self, value: Value) -> int:
        if isinstance(value, GlobalValue):
            address = super().address_of(value)
            if isinstance(value, GlobalVariable):
                self.variables[value] = address
            elif isinstance(value, Function):
                self._functions[address] = value
            return address
        # By size and order, since a pass may rename an alloca. `shaken` shows what depends on it.
        function: Function = value.function  # type: ignore[attr-defined]
        self.has_stack = True
        if value not in self._stack:
            layout, counts = function.module.layout, dict[int, int]()
            self._stack[value] = 0
            for op in function.instructions:
                if isinstance(op, Alloca) and op.use_count:
                    size = layout.size(op.allocated_type)
                    counts[size] = counts.get(size, 0) + 1
                    self._stack[op] = crc32(ascii((size, counts[size])).encode())
        shake = 77 * self._is_shaken
        slot = self._stack[value] + crc32(ascii(function.label).encode()) + shake
        if function.module.layout.bits(value.type) > 32:
            return _WIDE_STACK + (slot % (1 << 30) << 24)
        return (1 << 30) + (slot % (1 << 15) << 14)
