"""Kernels: their arguments, their limits and their launches."""

from __future__ import annotations

from dataclasses import dataclass, field
from math import prod
from typing import Any

from genxpy.analysis.restrictions.kernels import LARGE_FILE, registers_asked
from genxpy.device.lowering import MOST_WORK_ITEMS
from genxpy.device.modules import is_explicit_simd, sub_group_use
from genxpy.device.opencl import platform
from genxpy.device.opencl.memory import Memory
from genxpy.device.opencl.objects import (
    Device,
    Error,
    Failed,
    Gpu,
    Object,
    Queue,
    Unsupported,
    answer,
    implements,
    ints,
    text,
    words,
)
from genxpy.device.opencl.programs import Program
from genxpy.formats.spirv.surfaces import typed_surface
from genxpy.ir import Argument, Function, PointerType, as_int
from genxpy.ir import Kernel as Entry
from genxpy.runtime.allocations import declared_local_bytes
from genxpy.runtime.engine import Launch, LocalBytes
from genxpy.runtime.grid import Grid, Ids
from genxpy.runtime.values import copied_type
from genxpy.semantics.casts import LOCAL_SPACE

_CHOSEN_ITEMS, _CHOSEN_THREADS = 256, 16
_LARGE_FILE_OPTIONS = frozenset(
    {"-doubleGRF", "-ze-opt-large-register-file", "-cl-intel-256-GRF-per-thread"}
)


@dataclass(eq=False)
class Kernel(Object):
    invalid = Error.INVALID_KERNEL
    program: Program
    entry: Entry
    arguments: dict[int, bytes | LocalBytes | Memory] = field(default_factory=dict)

    def local_bytes(self) -> int:
        given = [a.size for a in self.arguments.values() if isinstance(a, LocalBytes)]
        return declared_local_bytes(self.entry) + sum(given)


@implements("clCreateKernel")
def _create(gpu: Gpu, program: Program, name: int) -> Kernel:
    if (entry := program.executable().kernels.get(gpu.client.text(name))) is None:
        raise Failed(Error.INVALID_KERNEL_NAME)  # the runtime tries one program after another
    return Kernel(program, entry)


@implements("clCloneKernel")
def _clone(gpu: Gpu, kernel: Kernel) -> Kernel:
    return Kernel(kernel.program, kernel.entry, dict(kernel.arguments))


@implements("clSetKernelExecInfo")
def _allow_indirect_access(*_: object) -> None:
    """A kernel can always reach every allocation."""


def _parameter(kernel: Kernel, index: int) -> Argument:
    if index >= len(kernel.entry.arguments):
        raise Failed(Error.INVALID_ARG_INDEX, f"{kernel.entry.name} has no argument {index}")
    return kernel.entry.arguments[index].value


@implements("clSetKernelArgMemPointerINTEL")
def _set_pointer(gpu: Gpu, kernel: Kernel, index: int, address: int) -> None:
    _parameter(kernel, index)
    kernel.arguments[index] = words(address)


@implements("clSetKernelArg")
def _set_argument(gpu: Gpu, kernel: Kernel, index: int, size: int, address: int) -> None:
    parameter, described = _parameter(kernel, index), kernel.entry.arguments[index]
    type, copied = parameter.type, copied_type(parameter)
    is_pointer = isinstance(type, PointerType) and not copied
    if is_pointer and getattr(type, "address_space", 0) == LOCAL_SPACE:
        kernel.arguments[index] = LocalBytes(size)
    elif is_pointer or typed_surface(type) or described.kind or described.description == "svmptr_t":
        handle = address and gpu.client.words(address, 1)[0]
        kernel.arguments[index] = gpu.get(Memory, handle) if handle else words(0)
    else:
        layout = kernel.entry.function.module.layout
        if size < (needed := layout.store_size(copied or type)) or not address:
            reason = f"argument {index} of {kernel.entry.name} is a {copied or type}"
            raise Failed(Error.INVALID_ARG_SIZE, reason)
        kernel.arguments[index] = gpu.client.read(address, needed)


@implements("clGetKernelInfo")
def _kernel_info(gpu: Gpu, kernel: Kernel, query: int) -> bytes:
    answers = {
        0x1190: text(kernel.entry.name),
        0x1191: ints(len(kernel.entry.arguments)),
        0x1192: ints(kernel.references),
        0x1193: words(kernel.program.context.handle),
        0x1194: words(kernel.program.handle),
        0x1195: text(""),  # attributes
    }
    return answer(answers, query, "a kernel")


def _largest_group(gpu: Gpu, kernel: Kernel) -> int:
    if not is_explicit_simd(function := kernel.entry.function):
        return MOST_WORK_ITEMS
    is_large = not _LARGE_FILE_OPTIONS.isdisjoint(kernel.program.options.split())
    registers = LARGE_FILE if is_large else registers_asked(function) or 0
    return platform.most_threads(gpu.settings.target, registers)


def _lanes(gpu: Gpu, function: Function) -> int:
    return 1 if is_explicit_simd(function) else gpu.settings.target.grf_bytes // 4


def _sizes(function: Function, kind: str = "reqd_work_group_size") -> tuple[int, ...]:
    """Those that the kernel requires. It is empty if any will do."""
    sizes: Any = getattr(function.metadata.get(kind), "operands", ())
    return tuple([as_int(size) or 1 for size in sizes])


@implements("clGetKernelWorkGroupInfo")
def _group_info(gpu: Gpu, kernel: Kernel, _: Device, query: int) -> bytes:
    function = kernel.entry.function
    answers = {
        0x11B0: words(_largest_group(gpu, kernel)),
        0x11B1: words(*_sizes(function) or (0, 0, 0)),
        0x11B2: words(kernel.local_bytes()),
        0x11B3: words(_lanes(gpu, function)),
        0x11B4: words(0),  # private memory
    }
    return answer(answers, query, "a kernel's work-groups")


@implements("clGetKernelSubGroupInfo", "clGetKernelSubGroupInfoKHR")
def _sub_group_info(
    gpu: Gpu, kernel: Kernel, _: Device, query: int, size: int, local: int
) -> bytes:
    """A program may shape its launch by these, even if it uses no sub-group."""
    function = kernel.entry.function
    asked = [*_sizes(function, "intel_reqd_sub_group_size"), 0][0]
    lanes = asked or _lanes(gpu, function)
    items = prod(gpu.client.words(local, min(size // 8, 3))) if local else 1
    answers = {
        0x2033: words(lanes),
        0x2034: words(-(-items // lanes)),  # their number in a work-group of this size
        0x11B9: words(_largest_group(gpu, kernel) // lanes),
        0x11BA: words(0),  # the number that the kernel requires
        0x410A: words(asked),
    }
    return answer(answers, query, "a kernel's sub-groups")


def _three(gpu: Gpu, address: int, dimensions: int, rest: int) -> Ids:
    x, y, z = (*(gpu.client.words(address, dimensions) if address else ()), rest, rest, rest)[:3]
    return x, y, z


def _chosen_group(size: Ids, room: int) -> Ids:
    """The largest that divides the launch evenly."""
    local = []
    for extent in size:
        local.append(next(n for n in range(min(extent, room), 0, -1) if extent % n == 0))
        room //= local[-1]
    return local[0], local[1], local[2]


def _grid(gpu: Gpu, kernel: Kernel, size: Ids, given: Ids | None) -> Grid:
    function = kernel.entry.function
    required, most = _sizes(function), _largest_group(gpu, kernel)
    room = _CHOSEN_THREADS if is_explicit_simd(function) else _CHOSEN_ITEMS
    local = given or required or _chosen_group(size, room)
    if required and local != required:
        reason = f"the kernel requires work-groups of {required}, not {local}"
    elif not 0 < prod(local) <= most:
        reason = f"a work-group of this kernel has 1 to {most} work-items, not {prod(local)}"
    elif any(extent % part for extent, part in zip(size, local, strict=True)):
        reason = f"work-groups of {local} do not divide {size}"
    else:
        return Grid.of([extent // part for extent, part in zip(size, local, strict=True)], local)
    raise Failed(Error.INVALID_WORK_GROUP_SIZE, reason)


@implements("clEnqueueNDRangeKernel", command=0x11F0)
def _launch(
    gpu: Gpu, _: Queue, kernel: Kernel, dimensions: int, offset: int, size: int, local: int
) -> None:
    function, target = kernel.entry.function, gpu.settings.target
    if not 1 <= dimensions <= 3:
        raise Failed(Error.INVALID_WORK_DIMENSION, f"a launch cannot have {dimensions} dimensions")
    given = [kernel.arguments.get(index) for index in range(len(function.arguments))]
    if None in given:
        raise Failed(Error.INVALID_KERNEL_ARGS, f"argument {given.index(None)} is not set")
    if (needed := kernel.local_bytes()) > (most := platform.local_bytes(target)):
        reason = f"the kernel needs {needed} bytes of shared local memory, and {target} has {most}"
        raise Failed(Error.OUT_OF_RESOURCES, reason)
    if not is_explicit_simd(function) and (use := sub_group_use(function)):
        raise Unsupported(f"sub-groups in plain SYCL kernels ({use} in {kernel.entry.name})")
    if not size or not prod(extent := _three(gpu, size, dimensions, 1)):
        return
    launch = Launch(
        [a.segment if isinstance(a, Memory) else a for a in given if a is not None],
        _grid(gpu, kernel, extent, _three(gpu, local, dimensions, 1) if local else None),
        list(gpu.heap.live.values()),
        _three(gpu, offset, dimensions, 0),
    )
    gpu.runner.launch(kernel.program.executable(), function, launch)
