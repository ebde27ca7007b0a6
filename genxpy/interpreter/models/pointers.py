"""Models of LLVM's own operations on memory."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from genxpy.genx.catalogue import builtin_catalogue
from genxpy.interpreter.models.model import GENX, INTERNAL, Model, acts, gives, nothing
from genxpy.interpreter.state import access
from genxpy.interpreter.state.access import Request
from genxpy.interpreter.state.thread import Thread
from genxpy.ir import (
    Alloca,
    ArrayType,
    Call,
    DataLayout,
    Instruction,
    PointerType,
    Type,
    Value,
    strip_casts,
)
from genxpy.runtime.errors import require
from genxpy.runtime.memory import GLOBAL, LOCAL
from genxpy.runtime.values import (
    Vector,
    as_bytes,
    build,
    defined,
    from_bytes,
    leaves,
    number,
    placed,
    scalar,
    width_of,
)
from genxpy.semantics.casts import LOCAL_SPACE, local_window
from genxpy.semantics.lanes import Datum, Lanes
from genxpy.semantics.moves import write as write_lanes

_GENERIC_SPACE = 4
_LARGEST_COPY = 1 << 26


def locate(type: Type, pointer: Vector) -> tuple[str, int]:
    """The space that a pointer points into, and its address there."""
    require(pointer.value.count == 1 and pointer.value.width > 8)
    address, space = number(pointer, "the address"), getattr(type.scalar, "address_space", 0)
    window = local_window(pointer.value.width)
    if space == _GENERIC_SPACE and address // window == 1:
        return LOCAL, address - window
    return LOCAL if space == LOCAL_SPACE else GLOBAL, address


def _request(thread: Thread, space: str, address: int, type: Type, atomic: bool) -> Request:
    width = width_of(type, thread.layout)
    size = -(-width * type.lanes // 8)
    return Request(space, [address], size, lambda byte: 8 * byte // width, atomic)


def load(thread: Thread, space: str, address: int, type: Type, atomic: bool = False) -> Any:
    layout, offsets = thread.layout, placed(type, thread.layout)

    def leaf(part: Type, _: int) -> Vector:
        request = _request(thread, space, address + next(offsets)[1], part, atomic)
        return from_bytes(access.read(thread, request), part, layout)

    return build(type, layout, leaf)


def store(
    thread: Thread, space: str, address: int, type: Type, datum: Datum, atomic: bool = False
) -> None:
    for (part, offset), lanes in zip(placed(type, thread.layout), leaves(datum), strict=True):
        request = _request(thread, space, address + offset, part, atomic)
        access.write(thread, request, as_bytes(lanes))


def _load(thread: Thread, op: Instruction, pointer: Vector) -> Any:
    return load(thread, *locate(op.operands[0].type, pointer), op.type, "atomic" in op.flags)


def _store(thread: Thread, op: Instruction, datum: Datum, pointer: Vector) -> None:
    place = locate(op.operands[1].type, pointer)
    store(thread, *place, op.operands[0].type, datum, "atomic" in op.flags)


def _allocate(thread: Thread, op: Alloca, count: Vector | None = None) -> Vector:
    size = thread.layout.size(op.allocated_type) * (number(count, "the size") if count else 1)
    return scalar(thread.layout.bits(op.type), thread.allocate(op, size, op.align or 1))


def _length(size: Vector) -> int:
    length = number(size, "the size")
    require(length <= _LARGEST_COPY)
    return length


def may_be_padded(layout: DataLayout, pointer: Value) -> bool:
    origin = strip_casts(pointer, offsets=True)
    if not isinstance(origin, Alloca):
        return True
    type = origin.allocated_type
    while isinstance(type, ArrayType):
        type = type.element
    return sum(layout.store_size(part) for part, _ in placed(type, layout)) < layout.size(type)


def copy_bytes(
    thread: Thread, op: Call, target: Vector, source: Vector, size: Vector, _: Vector
) -> None:
    if length := _length(size):
        to, at = locate(op.operand("address").type, target)
        space, address = locate(op.operand("source").type, source)
        data = access.read(thread, Request(space, [address], length))
        access.write(
            thread,
            Request(to, [at], length),
            data,
            padded=may_be_padded(thread.layout, op.operand("source")),
        )


def fill_bytes(
    thread: Thread, op: Call, target: Vector, byte: Vector, size: Vector, _: Vector
) -> None:
    require(byte.value.width == 8)
    if length := _length(size):
        space, address = locate(op.operand("address").type, target)
        value = byte.value
        data = Lanes(value.filled(8, length, value.known()[0]))
        access.write(
            thread, Request(space, [address], length), data.tainted(byte.undefined(), None)
        )


def _enabled_places(
    thread: Thread, type: Type, pointers: Vector, mask: Vector, element: Type
) -> Iterator[tuple[int, Request]]:
    """For `llvm.masked.*`, whose pointer is one for each lane, or one for all."""
    size = thread.layout.store_size(element)
    require(mask.value.width == 1 and 8 * size == width_of(element, thread.layout))
    for lane, enabled in enumerate(defined(mask, "the mask")):
        if enabled:
            own = pointers.value.count == mask.value.count
            space, address = locate(type, pointers.take((lane * own,)))
            yield lane, Request(space, [address + lane * size * (not own)], size, _always(lane))


def _always(lane: int) -> Any:
    return lambda _: lane


def _masked_load(thread: Thread, op: Call, pointers: Vector, *rest: Vector) -> Any:
    """Before LLVM 22, an alignment comes before the mask."""
    require(op.arguments[-1].type is op.type and rest[-2].value.count == op.type.lanes)
    result: Any = rest[-1]
    for lane, request in _enabled_places(
        thread, op.operands[0].type, pointers, rest[-2], op.type.scalar
    ):
        element: Any = access.read(thread, request).regroup(result.value.width)
        result = write_lanes(result, element, (lane,))
    return result


def _masked_store(thread: Thread, op: Call, data: Vector, pointers: Vector, *rest: Vector) -> None:
    require(rest[-1].value.count == data.value.count)
    element = op.operands[0].type.scalar
    for lane, request in _enabled_places(thread, op.operands[1].type, pointers, rest[-1], element):
        access.write(thread, request, as_bytes(data.take((lane,))))


def _address_as_number(thread: Thread, op: Call, pointer: Vector) -> Vector:
    require(isinstance(pointer, Lanes) and op.type.lanes == pointer.value.count)
    return pointer.move_bits(lambda bits: bits.resize(width_of(op.type, thread.layout)))


def cast_generic(thread: Thread, op: Call, pointer: Vector, *_: Vector) -> Vector:
    """The pointer in a named address space if it lies in that one, else null."""
    require(isinstance(op.type, PointerType) and pointer.value.count == 1)
    space, address = locate(op.operands[0].type, pointer)
    actual = LOCAL_SPACE if space == LOCAL else 0 if thread.private.find(address) else 1
    wanted = getattr(op.type, "address_space", None)
    return scalar(width_of(op.type, thread.layout), address * (actual == wanted))


def _null(thread: Thread, op: Call) -> Vector:
    return scalar(width_of(op.type, thread.layout), 0)


def models() -> Iterator[Model]:
    yield Model("load", "plain access; an atomic one cannot race", _load)
    yield Model("store", "plain access; an atomic one cannot race", _store)
    yield Model("alloca", "undefined memory, until the function returns", _allocate)
    yield Model(GENX + "vload", "a load or a store", _load, gives(1))
    yield Model(GENX + "vstore", "a load or a store", _store, acts(2))
    for name in ("memcpy", "memcpy.inline", "memmove"):
        yield Model(f"llvm.{name}", "a copy or a fill of bytes", copy_bytes, acts(4))
    yield Model("llvm.memset", "a copy or a fill of bytes", fill_bytes, acts(4))
    for name in ("load", "gather"):
        yield Model(f"llvm.masked.{name}", "access by the enabled lanes", _masked_load, "v:vvv+")
    for name in ("store", "scatter"):
        yield Model(f"llvm.masked.{name}", "access by the enabled lanes", _masked_store, "-:vvv+")
    for name in ("gaddr", "faddr"):
        yield Model(GENX + name, "an address as a number", _address_as_number, gives(1))
    yield Model("__spirv_ConvertPtrToU", "an address as a number", _address_as_number, "v:?")
    summary = "a generic pointer in its own address space, or null"
    yield Model(INTERNAL + "cast.to.ptr.explicit", summary, cast_generic, gives(1))
    for name in ("", "_ToGlobal", "_ToLocal", "_ToPrivate"):
        yield Model(f"__spirv_GenericCastToPtrExplicit{name}", summary, cast_generic, gives(2))
    for record in builtin_catalogue().operations.values():
        if not record.intrinsic and not record.results and record.traits & {"hint", "lifetime"}:
            yield Model(record.name, "nothing", nothing)
    yield Model("llvm.stackrestore", "nothing", nothing)
    yield Model("llvm.stacksave", "nothing", _null, gives(0))
