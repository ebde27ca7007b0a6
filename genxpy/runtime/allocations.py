"""Gives addresses to a launch's buffers and surfaces, and sizes its shared local memory."""

from __future__ import annotations

from genxpy.ir import Call, Function, GlobalValue, GlobalVariable, Instruction, Kernel, as_int
from genxpy.runtime.array_bits import Array
from genxpy.runtime.memory import LOCAL, Kind, Segment, Space, space_of

_LARGEST_SLM = 128 << 10
_ACCESSOR_GAP = 1024


def round_up(number: int, multiple: int) -> int:
    return -(-number // multiple) * multiple


def kernel_of(function: Function) -> Kernel | None:
    return next((k for k in function.module.kernels if k.function is function), None)


class Allocations:
    def __init__(self, function: Function) -> None:
        self.memory = Space()
        self.surfaces: dict[str, Space] = {}
        self.surface_bases: dict[str, int] = {}
        self._surface_at: dict[int, int] = {}
        # Far apart, so that an access outside one buffer does not land in the next.
        self._next = {False: 1 << 24, True: 1 << 40}
        kernel = kernel_of(function)
        self._local_bytes = max(kernel.slm_bytes if kernel else 0, _asked_for(function))
        self._is_sized = self._local_bytes > 0
        self._is_open = False
        """Whether the launch may add shared local memory of which it does not tell."""
        self.local_places: dict[GlobalValue, int] = {}
        for variable in function.module.variables:
            if space_of(variable) == LOCAL:
                size = function.module.layout.size(variable.value_type)
                self.local_places[variable] = self._add_local(size)
                self._is_sized |= _is_used_in(function, variable)
                self._is_open |= not size

    def reserve(self, size: int, pointer_bits: int) -> int:
        wide = pointer_bits > 40
        while True:
            address = self._next[wide]
            self._next[wide] += round_up(size + 1, 1 << 36 if wide else 1 << 12) + (1 << 12)
            near = self.memory.neighbours(address)  # a launch file may have placed one here
            if not any(s.end > address and s.base < self._next[wide] for s in near):
                return address

    def reserve_local(self, size: int | None) -> int:
        """An offset in shared local memory for an argument. `None` stands for all that is left."""
        self._is_sized = True
        self._is_open |= size is None
        return self._add_local(size or 0)

    def reserve_accessor(self, size: int) -> int:
        """With room after it, so that an access just past its end lands in no other."""
        return self.reserve_local(size + _ACCESSOR_GAP)

    def _add_local(self, size: int) -> int:
        offset = round_up(self._local_bytes, 64)
        self._local_bytes = offset + size
        return offset

    def add_buffer(self, name: str, data: Array, pointer_bits: int, at: int = 0) -> Segment:
        base = at or self.reserve(len(data), pointer_bits)
        return self.memory.add(Segment(name, Kind.BUFFER, base, data))

    def add_surface(self, buffer: Segment) -> int:
        """Surfaces are numbered from 0, in the order of the arguments, as IGC numbers them."""
        if buffer.base not in self._surface_at:
            index = self._surface_at[buffer.base] = len(self.surfaces)
            view = Segment(buffer.name, Kind.BUFFER, 0, buffer.data)
            view.writable, view.shape = buffer.writable, buffer.shape
            view.undef, self.surface_bases[f"surface {index}"] = buffer.undef, buffer.base
            self.surfaces[f"surface {index}"] = space = Space()
            space.add(view)
        return self._surface_at[buffer.base]

    @property
    def local_bytes(self) -> int:
        """The shared local memory of each work-group."""
        is_exact = self._is_sized and not self._is_open
        return self._local_bytes if is_exact else max(self._local_bytes, _LARGEST_SLM)


def declared_local_bytes(kernel: Kernel) -> int:
    """The shared local memory that it certainly needs, before any argument adds more."""
    function, layout = kernel.function, kernel.function.module.layout
    used = [
        v for v in function.module.variables if space_of(v) == LOCAL and _is_used_in(function, v)
    ]
    return max(kernel.slm_bytes, _asked_for(function)) + sum(
        layout.size(v.value_type) for v in used
    )


def _asked_for(function: Function) -> int:
    """The bytes of shared local memory in a call of `slm.init`."""
    init = function.module.symbol("llvm.genx.slm.init")
    calls = [op for op in (init.users if init else ()) if isinstance(op, Call)]
    sizes = [op.named_operands.get("bytes") for op in calls if op.function is function]
    return max([0, *[as_int(size) or 0 for size in sizes if size is not None]])


def _is_used_in(function: Function, variable: GlobalVariable) -> bool:
    return any(isinstance(op, Instruction) and op.function is function for op in variable.users)
