"""USM and buffers: their allocation, copies, fills and maps."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from genxpy.device.heap import Allocation, Origin
from genxpy.device.opencl.objects import (
    Context,
    Device,
    Error,
    Failed,
    Gpu,
    Object,
    Queue,
    answer,
    implements,
    ints,
    words,
)
from genxpy.device.opencl.platform import BUFFER_ALIGNMENT
from genxpy.runtime.errors import UndefinedBehavior
from genxpy.runtime.memory import Kind, Segment

_USE_HOST_POINTER, _COPY_HOST_POINTER = 8, 32
_MAP_WRITES, _MAP_DISCARDS = 2, 4
_USM_TYPES = {None: 0x4196, "host": 0x4197, "device": 0x4198, "shared": 0x4199}


# USM


def _allocate(gpu: Gpu, origin: Origin, size: int, alignment: int) -> int:
    if not 0 < size <= gpu.heap.capacity:
        reason = f"it asks for {size} bytes, and the device has {gpu.heap.capacity}"
        raise Failed(Error.INVALID_BUFFER_SIZE, reason if size else "")
    if alignment & alignment - 1:
        raise Failed(Error.INVALID_VALUE, f"the alignment {alignment} is no power of two")
    return gpu.heap.allocate(origin, size, alignment).base


@implements("clHostMemAllocINTEL")
def _host(gpu: Gpu, _: Context, hints: int, size: int, alignment: int) -> int:
    return _allocate(gpu, "host", size, alignment)


@implements("clDeviceMemAllocINTEL")
def _device(gpu: Gpu, _: Context, device: Device, hints: int, size: int, alignment: int) -> int:
    return _allocate(gpu, "device", size, alignment)


@implements("clSharedMemAllocINTEL")
def _shared(gpu: Gpu, _: Context, device: Device, hints: int, size: int, alignment: int) -> int:
    return _allocate(gpu, "shared", size, alignment)


@implements("clMemFreeINTEL", "clMemBlockingFreeINTEL")
def _free(gpu: Gpu, _: Context, address: int) -> None:
    found = gpu.heap.find(address)
    if found and found.is_freed:
        raise UndefinedBehavior(f"{found.name} is freed twice", rule="use-after-free")
    if found and found.base == address and found.origin in _USM_TYPES:
        gpu.heap.free(found)
    elif address:
        raise UndefinedBehavior(f"free of {address:#x}, where no USM allocation starts")


@implements("clGetMemAllocInfoINTEL")
def _allocation_info(gpu: Gpu, _: Context, address: int, query: int) -> bytes:
    found = gpu.heap.find(address)
    if found and (found.is_freed or found.origin not in _USM_TYPES):
        found = None
    answers = {
        0x4195: words(0),  # flags
        0x419A: ints(_USM_TYPES[found.origin if found else None]),
        0x419B: words(found.base if found else 0),
        0x419C: words(len(found.data) if found else 0),
        0x419D: words(gpu.device.handle if found and found.origin != "host" else 0),
    }
    return answer(answers, query, "an allocation")


@implements("clEnqueueMemcpyINTEL", command=0x4205)
def _memcpy(gpu: Gpu, _: Queue, blocks: int, target: int, source: int, size: int) -> None:
    if not (target and source):
        raise Failed(Error.INVALID_VALUE, "a pointer is null")
    gpu.heap.copy(target, source, size)


@implements("clEnqueueMemFillINTEL", command=0x4204)
def _fill(gpu: Gpu, _: Queue, target: int, pattern: int, pattern_size: int, size: int) -> None:
    if not (target and pattern and pattern_size) or size % pattern_size:
        raise Failed(Error.INVALID_VALUE, "a pointer is null, or the pattern does not fit evenly")
    gpu.heap.fill(target, gpu.client.read(pattern, pattern_size), size)


@implements("clEnqueueMemsetINTEL", command=0x4204)
def _memset(gpu: Gpu, _: Queue, target: int, byte: int, size: int) -> None:
    gpu.heap.fill(target, bytes([byte & 255]), size)


@implements("clEnqueueMigrateMemINTEL", command=0x4206)
@implements("clEnqueueMemAdviseINTEL", command=0x4207)
@implements("clEnqueueMigrateMemObjects", command=0x1206)
def _hint(*_: object) -> None:
    pass


# Buffers


@dataclass(eq=False)
class Memory(Object):
    """A buffer, a part of one, or an image."""

    invalid = Error.INVALID_MEM_OBJECT
    context: Context
    flags: int
    segment: Segment
    host: int
    """The program's own copy, which a map brings up to date. 0 if it has none."""
    parent: Memory | None = None
    maps: list[tuple[int, int, int]] = field(default_factory=list)
    """The offset, size and flags of each."""

    def destroy(self, gpu: Gpu) -> None:
        if isinstance(self.segment, Allocation):
            gpu.heap.free(self.segment)
        if self.parent:
            gpu.release(self.parent)

    def address(self, offset: int, size: int) -> int:
        if offset + size > len(self.segment.data):
            whole = f"{self.segment.name}, which has {len(self.segment.data)}"
            reason = f"copy or fill of bytes {offset}..{offset + size - 1} of {whole}"
            raise UndefinedBehavior(reason, rule="out-of-bounds")
        return self.segment.base + offset


def starts_from_host(flags: int) -> bool:
    return bool(flags & (_USE_HOST_POINTER | _COPY_HOST_POINTER))


@implements("clCreateBuffer")
def _create_buffer(gpu: Gpu, context: Context, flags: int, size: int, host: int) -> Memory:
    if starts_from_host(flags) != bool(host):
        raise Failed(Error.INVALID_VALUE, "the flags and the host pointer do not agree")
    allocation = gpu.heap.live[_allocate(gpu, "buffer", size, 0)]
    if host:
        gpu.heap.copy(allocation.base, host, size)
    return Memory(context, flags, allocation, host if flags & _USE_HOST_POINTER else 0)


@implements("clCreateBufferWithProperties", "clCreateBufferWithPropertiesINTEL")
def _create_buffer_with_hints(gpu: Gpu, context: Context, hints: int, *rest: int) -> Memory:
    return _create_buffer(gpu, context, *rest)


@implements("clCreateSubBuffer")
def _create_part(gpu: Gpu, whole: Memory, flags: int, _: int, region: int) -> Memory:
    offset, size = gpu.client.words(region, 2)
    if offset % BUFFER_ALIGNMENT:
        reason = f"the offset {offset} is no multiple of {BUFFER_ALIGNMENT}"
        raise Failed(Error.MISALIGNED_SUB_BUFFER_OFFSET, reason)
    data, name = whole.segment.data[offset : offset + size], f"a part of {whole.segment.name}"
    part = Segment(name, Kind.BUFFER, whole.address(offset, size), data)
    # Writes to a part as a surface would not reach the marks of the whole, so it counts as written.
    gpu.heap.copy(part.base, part.base, size)
    whole.references += 1
    return Memory(whole.context, flags, part, whole.host and whole.host + offset, whole)


@implements("clGetMemObjectInfo")
def _memory_info(gpu: Gpu, memory: Memory, query: int) -> bytes:
    answers = {
        0x1100: ints(0x10F1 if memory.segment.shape else 0x10F0),  # an image, or a buffer
        0x1101: words(memory.flags),
        0x1102: words(len(memory.segment.data)),
        0x1103: words(memory.host),
        0x1104: ints(len(memory.maps)),
        0x1105: ints(memory.references),
        0x1106: words(memory.context.handle),
        0x1107: words(memory.parent.handle if memory.parent else 0),
        0x1108: words(memory.segment.base - (memory.parent or memory).segment.base),
    }
    return answer(answers, query, "a buffer")


@implements("clEnqueueReadBuffer", command=0x11F3)
def _read(gpu: Gpu, _: Queue, source: Memory, blocks: int, at: int, size: int, host: int) -> None:
    gpu.heap.copy(host, source.address(at, size), size)


@implements("clEnqueueWriteBuffer", command=0x11F4)
def _write(gpu: Gpu, _: Queue, target: Memory, blocks: int, at: int, size: int, host: int) -> None:
    gpu.heap.copy(target.address(at, size), host, size)


@implements("clEnqueueCopyBuffer", command=0x11F5)
def _copy(gpu: Gpu, _: Queue, source: Memory, target: Memory, at: int, to: int, size: int) -> None:
    gpu.heap.copy(target.address(to, size), source.address(at, size), size)


@implements("clEnqueueFillBuffer", command=0x1207)
def _fill_buffer(
    gpu: Gpu, queue: Queue, target: Memory, pattern: int, pattern_size: int, at: int, size: int
) -> None:
    _fill(gpu, queue, target.address(at, size), pattern, pattern_size, size)


@implements("clEnqueueMapBuffer", command=0x11FB)
def _map(gpu: Gpu, _: Queue, memory: Memory, blocks: int, flags: int, at: int, size: int) -> int:
    address = memory.address(at, size)
    if memory.host and not flags & _MAP_DISCARDS:
        gpu.heap.copy(memory.host + at, address, size)
    elif not flags & _MAP_DISCARDS:
        gpu.heap.show(address, size)
    memory.maps.append((at, size, flags))
    return memory.host + at if memory.host else address


@implements("clEnqueueUnmapMemObject", command=0x11FD)
def _unmap(gpu: Gpu, _: Queue, memory: Memory, address: int) -> None:
    at = address - (memory.host or memory.segment.base)
    if (found := next((map for map in memory.maps if map[0] == at), None)) is None:
        raise Failed(Error.INVALID_VALUE, f"{address:#x} is not mapped")
    memory.maps.remove(found)
    if found[2] & (_MAP_WRITES | _MAP_DISCARDS):
        gpu.heap.copy(memory.segment.base + at, address, found[1])


# Boxes of rows


@dataclass
class Side:
    """One side of the copy of a box. A pitch of 0 means that there are no gaps."""

    memory: Memory | int
    origin: Sequence[int]
    row_pitch: int = 0
    slice_pitch: int = 0

    def rows(self, width: int, height: int, depth: int) -> Iterator[int]:
        x, y, z = self.origin
        row_pitch = self.row_pitch or width
        slice_pitch = self.slice_pitch or height * row_pitch
        for layer in range(z, z + depth):
            for row in range(y, y + height):
                at = layer * slice_pitch + row * row_pitch + x
                memory = self.memory
                yield memory + at if isinstance(memory, int) else memory.address(at, width)


def copy_box(gpu: Gpu, target: Side, source: Side, box: Sequence[int]) -> None:
    """All rows are checked before one is copied."""
    for to, given in list(zip(target.rows(*box), source.rows(*box), strict=True)):
        gpu.heap.copy(to, given, box[0])


def _sides(
    gpu: Gpu, first: Memory, second: Memory | int, given: Sequence[int]
) -> tuple[Side, Side, Sequence[int]]:
    """From the addresses of two origins and the box, and two pitches a side."""
    one, other, box = (gpu.client.words(address, 3) for address in given[:3])
    return Side(first, one, *given[3:5]), Side(second, other, *given[5:7]), box


@implements("clEnqueueReadBufferRect", command=0x1201)
def _read_box(gpu: Gpu, _: Queue, memory: Memory, blocks: int, *given: int) -> None:
    buffer, host, box = _sides(gpu, memory, given[-1], given)
    copy_box(gpu, host, buffer, box)


@implements("clEnqueueWriteBufferRect", command=0x1202)
def _write_box(gpu: Gpu, _: Queue, memory: Memory, blocks: int, *given: int) -> None:
    copy_box(gpu, *_sides(gpu, memory, given[-1], given))


@implements("clEnqueueCopyBufferRect", command=0x1203)
def _copy_box(gpu: Gpu, _: Queue, source: Memory, target: Memory, *given: int) -> None:
    source_side, target_side, box = _sides(gpu, source, target, given)
    copy_box(gpu, target_side, source_side, box)
