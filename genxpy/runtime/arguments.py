"""Binds Python values to a function's parameters: numbers, buffers and implicit arguments."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from math import prod
from typing import Any

import numpy as np

from genxpy.diagnostics import GenxpyError
from genxpy.ir import I32, Argument, Function, Instruction, IntType, PointerType, TargetType, Type
from genxpy.runtime.allocations import Allocations, kernel_of
from genxpy.runtime.array_bits import Array
from genxpy.runtime.errors import NoModel
from genxpy.runtime.grid import BUILTIN_OF, Grid, Position
from genxpy.runtime.memory import Kind, Segment
from genxpy.runtime.names import named
from genxpy.runtime.values import (
    Vector,
    as_bytes,
    copied_type,
    fit,
    from_bytes,
    from_python,
    leaves,
    of_bytes,
    placed,
    scalar,
)
from genxpy.semantics.casts import LOCAL_SPACE
from genxpy.semantics.table import operation_name

_SURFACE_KIND = 2
_STACK_BYTES = 64 << 10
_PRIVATE_BASE, _OTHER = "private", "other"
_SCALAR = "__arg_lin_"
# The arguments that IGC appends to a kernel: by their kind in `!genx.kernels`, and by their name.
_IMPLICIT_KINDS = {
    1: "WorkgroupSize",
    2: "NumWorkgroups",
    3: "LocalInvocationId",
    12: _PRIVATE_BASE,
}
_IMPLICIT_NAMES = {**BUILTIN_OF, "llvm.genx.private.base": _PRIVATE_BASE}


def _implicit_arguments(function: Function) -> dict[Argument, str]:
    """Those that the runtime passes, not the user, with what each stands for."""
    kernel = kernel_of(function)
    kinds = {a.value: (a.kind or 0) >> 3 for a in kernel.arguments} if kernel else {}
    found = {}
    for argument in function.arguments:
        name = argument.name or ""
        if name.startswith(("impl.arg.", "__arg_llvm.", _SCALAR)):
            short = name.removeprefix("impl.arg.").removeprefix("__arg_")
            found[argument] = _IMPLICIT_NAMES.get(short) or _IMPLICIT_NAMES.get(
                f"llvm.genx.{short}", _OTHER
            )
        elif kinds.get(argument) and not copied_type(argument):
            found[argument] = _IMPLICIT_KINDS.get(kinds[argument], _OTHER)
    return found


def explicit_parameters(function: Function, given: int) -> list[Argument]:
    """Those that so many arguments stand for: the implicit ones may be given too, all or none."""
    implicit = _implicit_arguments(function) if given != len(function.arguments) else {}
    return [parameter for parameter in function.arguments if parameter not in implicit]


class Arguments:
    """The arguments of one launch."""

    def __init__(
        self,
        allocations: Allocations,
        function: Function,
        given: Sequence[Any],
        grid: Grid,
        memory: Sequence[tuple[int, Array]] = (),
    ) -> None:
        """`memory` has the buffers whose addresses are fixed, whether or not they are `given`."""
        self._allocations, self._function, self._grid = allocations, function, grid
        self._layout = function.module.layout
        self._buffers: dict[int, Segment] = {}
        self._placed = {
            id(array): allocations.add_buffer(f"the buffer at {at:#x}", _bytes_of(array), 64, at)
            for at, array in memory
        }
        for _, array in memory:
            self._placed[id(array)].shape = _shape_of(array)
        self._fields: list[tuple[Segment, int]] = []
        """Where each scalar of the `byval` arguments lies."""
        parameters = function.arguments
        implicit = _implicit_arguments(function)
        explicit = explicit_parameters(function, len(given))
        if len(given) != len(explicit):
            listed = ", ".join(f"{p.type} {named(p)}" for p in explicit)
            raise GenxpyError(
                f"{function.label} takes {len(explicit)} argument{'s' * (len(explicit) != 1)}, "
                f"not {len(given)}",
                function.location,
                notes=[f"its parameters: {listed}"] if listed else [],
            )
        bound = dict(zip(explicit, map(self._bind, explicit, given), strict=True))
        # IGC passes each scalar of a struct again, in an argument of its own.
        scalars = [p for p in parameters if p not in bound and (p.name or "").startswith(_SCALAR)]
        if len(scalars) == len(self._fields):
            bound.update(zip(scalars, map(self._field, scalars, self._fields), strict=True))
        self._sources: list[Any] = [
            bound[p] if p in bound else self._implicit(p, implicit[p]) for p in parameters
        ]

    def of(self, position: Position) -> list[Any]:
        return [source(position) if callable(source) else source for source in self._sources]

    def _bind(self, parameter: Argument, value: Any) -> Any:
        type = IntType(64) if isinstance(parameter.type, TargetType) else parameter.type
        if _is_local(type) and not isinstance(value, np.ndarray):
            self._allocations.reserve_local(None)
        try:
            if copied := copied_type(parameter):
                return self._struct(parameter, copied, value)
            return from_python(value, type, self._layout, partial(self._buffer, parameter))
        except ValueError as error:
            raise GenxpyError(
                f"argument {parameter.index + 1} of {self._function.label} "
                f"({parameter.type} {named(parameter)}): {error}",
                self._function.location,
            ) from None

    def _struct(self, parameter: Argument, type: Type, value: Any) -> Vector:
        """The address of a `byval` argument, which is given as its members or as its bytes."""
        allocations, layout = self._allocations, self._layout
        size, bits = layout.size(type), layout.bits(parameter.type)
        base = allocations.reserve(size, bits)
        own = Segment.undefined(f"the argument {parameter.label}", Kind.PER_THREAD, base, size)
        places = list(placed(type, layout))
        is_pointer = len(places) == 1 and isinstance(places[0][0], PointerType)
        if isinstance(value, np.ndarray) and not is_pointer:
            if value.nbytes < size or value.dtype.hasobject:
                raise ValueError(f"it takes the members of {type}, or an array of its {size} bytes")
            own.write(slice(None), of_bytes(value.tobytes()[:size]))
        else:
            datum = from_python(value, type, layout, partial(self._buffer, parameter))
            for (_, at), member in zip(places, map(as_bytes, leaves(datum)), strict=True):
                own.write(slice(at, at + member.value.count), member)
        self._fields += [(own, at) for _, at in places]
        return scalar(bits, allocations.memory.add(own).base)

    def _field(self, parameter: Argument, place: tuple[Segment, int]) -> Vector:
        (struct, at), layout = place, self._layout
        size = layout.store_size(parameter.type)
        if at + size > len(struct.data):
            raise NoModel(f"{parameter.label} is no member of {struct.name}")
        return from_bytes(struct.read(slice(at, at + size)), parameter.type, layout)

    def _buffer(self, parameter: Argument, array: Array, type: Type) -> int:
        """The address of an array or, for an `i32`, the index of a surface."""
        allocations = self._allocations
        bits = self._layout.bits(type)
        if array.dtype.hasobject or array.dtype.byteorder == ">":
            raise ValueError(f"a buffer holds little-endian numbers, not {array.dtype}")
        if bits < 32:
            raise ValueError("it is too narrow for the address of a buffer")
        if _is_local(type):
            return allocations.reserve_local(array.nbytes)
        if id(array) not in self._buffers:
            name = f"the buffer {named(parameter)}"
            if copied_type(parameter):
                name = f"buffer {len(self._buffers) + 1} of the launch, in {named(parameter)}"
            placed = self._placed.get(id(array))
            buffer = placed or allocations.add_buffer(name, _bytes_of(array), bits)
            buffer.name, buffer.writable, buffer.shape = (
                name,
                array.flags.writeable,
                _shape_of(array),
            )
            self._buffers[id(array)] = buffer
        buffer = self._buffers[id(array)]
        is_index = (isinstance(type, IntType) and bits == 32) or _is_cast_to_index(parameter)
        return allocations.add_surface(buffer) if is_index else buffer.base

    def _implicit(self, parameter: Argument, role: str) -> Any:
        allocations, type = self._allocations, parameter.type
        if role == _OTHER:
            if parameter.use_count:
                error = NoModel(f"the implicit argument {parameter.label} has no model")
                error.locate(next(u for u in parameter.users if isinstance(u, Instruction)))
                raise error
            return from_python(None, type, self._layout)
        if role == _PRIVATE_BASE:
            size = _STACK_BYTES * prod(self._grid.local)
            base = allocations.reserve(size, self._layout.bits(type))
            allocations.memory.add(Segment.undefined("private memory", Kind.STACK, base, size))
            return from_python(base, type, self._layout)
        return lambda position: fit(type, self._layout, position.builtin(role) or ())


def _is_cast_to_index(parameter: Argument) -> bool:
    """Whether it is an image or a stateful accessor, whose index the front end gets by a cast."""
    kernel, type = kernel_of(parameter.function), parameter.type
    is_marked = kernel is not None and kernel.arguments[parameter.index].kind == _SURFACE_KIND
    is_handle = isinstance(type, TargetType) or getattr(
        getattr(type, "pointee", None), "is_opaque", False
    )
    return (is_marked or is_handle) and any(
        isinstance(user, Instruction)
        and user.type is I32
        and operation_name(user) in ("ptrtoint", "__spirv_ConvertPtrToU")
        for user in parameter.users
    )


def _bytes_of(array: Array) -> Any:
    """Its bytes in row-major order. They are never a copy, since arguments may overlap."""
    view = np.asarray(array)[..., None].view(np.uint8)
    return view.reshape(-1) if array.flags.c_contiguous else view.flat


def _shape_of(array: Array) -> tuple[int, int] | None:
    return (len(array), array.nbytes // len(array)) if array.ndim > 1 and array.size else None


def _is_local(type: Type) -> bool:
    return isinstance(type, PointerType) and type.address_space == LOCAL_SPACE
