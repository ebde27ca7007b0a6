"""The strict machine: only what the launch provides exists, and all else is an error."""

from __future__ import annotations

import sys

from genxpy.interpreter.state.group import Group
from genxpy.interpreter.state.machine import PrivateSpace
from genxpy.interpreter.stepping.executor import Executor
from genxpy.interpreter.strict.emulation import hardware_shifts, saturating_shifts
from genxpy.interpreter.strict.rounding import mode_dependent
from genxpy.ir import Function, GlobalValue, GlobalVariable, Value
from genxpy.runtime.allocations import Allocations, kernel_of, round_up
from genxpy.runtime.array_bits import ArrayBits
from genxpy.runtime.errors import NoModel, StepLimit, UndefinedBehavior
from genxpy.runtime.grid import Position
from genxpy.runtime.memory import GLOBAL, LOCAL, Kind, Segment, Space, space_of
from genxpy.runtime.values import of_bytes

_BUILTIN = "@__spirv_BuiltIn"


class Device(Executor):
    def __init__(self, function: Function, max_steps: int) -> None:
        super().__init__(function.module, max_steps)
        self.allocations = Allocations(function)
        self.memory = self.allocations.memory
        self._builtins: dict[Segment, GlobalVariable] = {}
        shifts = hardware_shifts(self.module) if kernel_of(function) else {}
        if special := shifts | saturating_shifts(self.module) | mode_dependent(self.module):
            self.overrides.append(special.get)

    def space(self, name: str, group: Group) -> Space:
        if name == GLOBAL:
            return self.memory
        if name == LOCAL:
            return group.local_memory()
        if name not in self.allocations.surfaces:
            note = "pass a NumPy array for a surface argument"
            raise UndefinedBehavior(f"{name} has no buffer", notes=[note], rule="out-of-bounds")
        return self.allocations.surfaces[name]

    def surface_at(self, address: int) -> int:
        if (buffer := self.memory.find(address)) is None:
            return address
        if start := address - buffer.base:  # a sub-buffer
            buffer = Segment(f"a part of {buffer.name}", buffer.kind, address, buffer.data[start:])
        return self.allocations.add_surface(buffer)

    def place(self, value: GlobalValue, size: int) -> int:
        if value in self.allocations.local_places:
            return self.allocations.local_places[value]
        bits = 32 if isinstance(value, Function) else self.layout.bits(value.type)
        return self.allocations.reserve(size, bits)

    def add_variable(self, variable: GlobalVariable, segment: Segment) -> None:
        if space_of(variable) == LOCAL:
            return
        if variable.initializer is None and variable.label.startswith(_BUILTIN):
            segment.kind, self._builtins[segment] = Kind.PER_THREAD, variable
        elif variable.is_volatile or not (variable.address_space or variable.is_constant):
            segment.kind = Kind.PER_THREAD
        self.memory.add(segment)

    def copy_for(self, position: Position, segment: Segment) -> Segment:
        if segment not in self._builtins:
            return super().copy_for(position, segment)
        variable = self._builtins[segment]
        numbers = position.builtin(variable.label.removeprefix(_BUILTIN))
        if numbers is None:
            raise NoModel(f"{variable.label} has no model")
        width = self.layout.bits(variable.value_type.scalar)
        data = ArrayBits.of(64, numbers).resize(width).regroup(8).array[: len(segment.data)]
        own = Segment.undefined(segment.name, Kind.VARIABLE, segment.base, len(segment.data))
        own.write(slice(len(data)), of_bytes(data.tobytes()))
        own.writable = False
        return own

    def stack_address(self, private: PrivateSpace, owner: Value, size: int, align: int) -> int:
        wide = self.layout.bits(owner.type) > 48
        offset = round_up(private.stack_bytes, max(align, 256))
        # Addresses are not reused until they run out, which shows up a use after return.
        private.stack_bytes = (offset + size + (1 << 16 if wide else 256)) % (
            1 << (46 if wide else 28)
        )
        return (1 << 47 if wide else 3 << 28) + offset

    def fill_external(self, variable: GlobalVariable, segment: Segment) -> None:
        if not variable.is_volatile:
            raise NoModel(f"the contents of {variable.label} are not in this module")

    def print(self, text: str) -> None:
        sys.stdout.write(text)

    def who(self, position: Position) -> str:
        return str(position)

    def step_limit(self) -> StepLimit:
        note = "if the loop does end, raise the limit with --max-steps or max_steps="
        return StepLimit(f"the step limit of {self.max_steps} is reached", notes=[note])
