"""The strict machine: only what the launch provides exists, and all else is an error."""

from __future__ import annotations

import sys
from math import prod
from typing import Any

import numpy as np

from genxpy.interpreter.array_bits import Array, ArrayBits
from genxpy.interpreter.emulation import hardware_shifts, shift
from genxpy.interpreter.errors import Ids, NoModel, StepLimit, UndefinedBehavior
from genxpy.interpreter.group import Group
from genxpy.interpreter.machine import Machine, space_of
from genxpy.interpreter.memory import GLOBAL, LOCAL, Kind, Segment, Space
from genxpy.interpreter.models.ids import builtin
from genxpy.interpreter.races import Races
from genxpy.interpreter.rounding import mode_dependent, rounded
from genxpy.interpreter.thread import Thread
from genxpy.ir import Call, Function, GlobalValue, GlobalVariable, Instruction, Value, as_int
from genxpy.semantics.lanes import Lanes

_LARGEST_SLM = 128 << 10
_BUILTIN = "@__spirv_BuiltIn"


def _round_up(number: int, multiple: int) -> int:
    return -(-number // multiple) * multiple


class Device(Machine):
    def __init__(self, function: Function, groups: Ids, local: Ids, max_steps: int) -> None:
        super().__init__(function.module, max_steps)
        self.groups, self.local = groups, local
        self._surfaces: dict[str, Space] = {}
        self._surface_at: dict[int, int] = {}
        self._builtins: dict[Segment, GlobalVariable] = {}
        # Far apart, so that an access outside one buffer does not land in the next.
        self._next = {False: 1 << 24, True: 1 << 40}
        kernel = next((k for k in self.module.kernels if k.function is function), None)
        self._local_bytes = max(kernel.slm_bytes if kernel else 0, _asked_for(function))
        self._is_sized = self._local_bytes > 0
        self._is_open = False
        """Whether the launch may add shared local memory of which it does not tell."""
        self._local_places: dict[GlobalValue, int] = {}
        for variable in self.module.variables:
            if space_of(variable) == LOCAL:
                size = self.layout.size(variable.value_type)
                self._local_places[variable] = self._add_local(size)
                self._is_sized |= _is_used_in(function, variable)
                self._is_open |= not size
        self._shifts = hardware_shifts(self.module) if kernel else {}
        self._rounding = mode_dependent(self.module)
        self.diverts |= bool(self._shifts or self._rounding)

    def takes(self, op: Instruction) -> bool:
        return op in self._shifts or op in self._rounding or super().takes(op)

    def divert(self, thread: Thread, op: Instruction, arguments: list[Any]) -> Any:
        if super().takes(op):
            return super().divert(thread, op, arguments)
        if op in self._shifts:
            return shift(op, *arguments)
        return rounded(thread, op, self._rounding[op], arguments)

    def reserve(self, size: int, pointer_bits: int) -> int:
        wide = pointer_bits > 40
        address = self._next[wide]
        self._next[wide] += _round_up(size + 1, 1 << 36 if wide else 1 << 12) + (1 << 12)
        return address

    def reserve_local(self, size: int | None) -> int:
        """An offset in shared local memory for an argument. `None` stands for all that is left."""
        self._is_sized = True
        self._is_open |= size is None
        return self._add_local(size or 0)

    def _add_local(self, size: int) -> int:
        offset = _round_up(self._local_bytes, 64)
        self._local_bytes = offset + size
        return offset

    def add_buffer(self, name: str, data: Array, pointer_bits: int) -> Segment:
        base = self.reserve(len(data), pointer_bits)
        return self.memory.add(Segment(name, Kind.BUFFER, base, data))

    def add_surface(self, buffer: Segment) -> int:
        """Surfaces are numbered from 0, in the order of the arguments, as IGC numbers them."""
        if buffer.base not in self._surface_at:
            index = self._surface_at[buffer.base] = len(self._surfaces)
            view = Segment(buffer.name, Kind.BUFFER, 0, buffer.data)
            view.writable, view.shape = buffer.writable, buffer.shape
            self._surfaces[f"surface {index}"] = space = Space()
            space.add(view)
        return self._surface_at[buffer.base]

    def new_group(self, ids: Ids) -> Group:
        is_exact = self._is_sized and not self._is_open
        size = self._local_bytes if is_exact else max(self._local_bytes, _LARGEST_SLM)
        return _LazyGroup(ids, prod(self.local), size)

    def space(self, name: str, thread: Thread) -> Space:
        if name == GLOBAL:
            return self.memory
        if name == LOCAL:
            assert isinstance(thread.group, _LazyGroup)
            return thread.group.allocated()
        if name not in self._surfaces:
            note = "pass a NumPy array for a surface argument"
            raise UndefinedBehavior(f"{name} has no buffer", notes=[note], rule="out-of-bounds")
        return self._surfaces[name]

    def surface_at(self, address: int) -> int:
        buffer = self.memory.find(address)
        return self.add_surface(buffer) if buffer and buffer.base == address else address

    def place(self, value: GlobalValue, size: int) -> int:
        if value in self._local_places:
            return self._local_places[value]
        return self.reserve(
            size, 32 if isinstance(value, Function) else self.layout.bits(value.type)
        )

    def add_variable(self, variable: GlobalVariable, segment: Segment) -> None:
        if space_of(variable) == LOCAL:
            return
        if variable.initializer is None and variable.label.startswith(_BUILTIN):
            segment.kind, self._builtins[segment] = Kind.PER_THREAD, variable
        elif variable.is_volatile or not (variable.address_space or variable.is_constant):
            segment.kind = Kind.PER_THREAD
        self.memory.add(segment)

    def copy_for(self, thread: Thread, segment: Segment) -> Segment:
        if segment not in self._builtins:
            return super().copy_for(thread, segment)
        variable = self._builtins[segment]
        numbers = builtin(thread, variable.label.removeprefix(_BUILTIN))
        if numbers is None:
            raise NoModel(f"{variable.label} has no model")
        width = self.layout.bits(variable.value_type.scalar)
        data = ArrayBits.of(64, numbers).resize(width).regroup(8).array[: len(segment.data)]
        own = Segment.undefined(segment.name, Kind.VARIABLE, segment.base, len(segment.data))
        own.write(slice(len(data)), Lanes(ArrayBits(8, np.array(data))))
        own.writable = False
        return own

    def stack_address(self, thread: Thread, owner: Value, size: int, align: int) -> int:
        wide = self.layout.bits(owner.type) > 48
        offset = _round_up(thread.stack_bytes, max(align, 256))
        # Addresses are not reused until they run out, which shows up a use after return.
        thread.stack_bytes = (offset + size + (1 << 16 if wide else 256)) % (
            1 << (46 if wide else 28)
        )
        return (1 << 47 if wide else 3 << 28) + offset

    def fill_external(self, variable: GlobalVariable, segment: Segment) -> None:
        if not variable.is_volatile:
            raise NoModel(f"the contents of {variable.label} are not in this module")

    def print(self, text: str) -> None:
        sys.stdout.write(text)

    def thread_label(self, thread: Thread) -> str:
        return f"thread {_spell(thread.ids, self.local)}"

    def who(self, thread: Thread) -> str:
        return f"{thread.label} of group {_spell(thread.group.ids, self.groups)}"

    def step_limit(self) -> StepLimit:
        note = "if the loop does end, raise the limit with --max-steps or max_steps="
        return StepLimit(f"the step limit of {self.max_steps} is reached", notes=[note])


class _LazyGroup(Group):
    """Most kernels use no shared local memory, and should not pay for it."""

    def __init__(self, ids: Ids, threads: int, local_bytes: int) -> None:
        super().__init__(ids, threads, Space(), None)
        self._local_bytes: int | None = local_bytes

    def allocated(self) -> Space:
        if self._local_bytes is not None:
            size, self._local_bytes = self._local_bytes, None
            self.memory.add(Segment.undefined("shared local memory", Kind.SHARED, 0, size))
            self.races = Races(self.size) if self.size > 1 else None
        return self.memory


def _asked_for(function: Function) -> int:
    """The bytes of shared local memory in a call of `slm.init`."""
    init = function.module.symbol("llvm.genx.slm.init")
    calls = [op for op in (init.users if init else ()) if isinstance(op, Call) and op.arguments]
    return max([0, *[as_int(op.arguments[0]) or 0 for op in calls if op.function is function]])


def _is_used_in(function: Function, variable: GlobalVariable) -> bool:
    return any(isinstance(op, Instruction) and op.function is function for op in variable.users)


def _spell(ids: Ids, sizes: Ids) -> str:
    used = max([1, *[axis + 1 for axis in range(3) if sizes[axis] > 1]])
    return str(ids[0]) if used == 1 else str(ids[:used])
