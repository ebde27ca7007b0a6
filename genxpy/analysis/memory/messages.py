"""One description for every way to touch memory: plain loads and stores, and GenX messages."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from genxpy.analysis.lanes.byte_masks import extent, ones
from genxpy.diagnostics import GenxpyError
from genxpy.ir import (
    Call,
    Instruction,
    Load,
    MemoryAccess,
    PointerType,
    Store,
    Value,
    as_int,
    strip_casts,
)

_SLM_SURFACE = 254
_SLM_SPACE = 3
# For each LSC data size: the bytes that an element takes in memory, and in its register.
_LSC_SIZES = {1: (1, 1), 2: (2, 2), 3: (4, 4), 4: (8, 8), 5: (1, 4), 6: (2, 4)}
_ATOMICS_WITHOUT_DATA = (8, 9, 10)  # increment, decrement and load
_LSC_COUNTS = dict(enumerate((1, 2, 3, 4, 8, 16, 32, 64), 1))

_SHAPE_ROLES = (
    "size",
    "count",
    "channels",
    "blocks",
    "bytes",
    "rgba",
    "width",
    "height",
    "row_bytes",
)
_LSC = "mask _ _ _ scale offset size count _ channels address"
_SPACES = ("slm", "stateless", "bti", "bindless")
_INTERNAL = "mask _ size count _ base address scale offset"
# The roles of each intrinsic's leading arguments. A name that ends in a dot is a family.
_ROLES = {
    "svm.block.st": "address data",
    "svm.block.ld": "address",
    "svm.block.ld.unaligned": "address",
    "svm.scatter": "mask blocks address data",
    "svm.gather": "mask blocks address old",
    "svm.scatter4.scaled": "mask rgba _ base address data",
    "svm.gather4.scaled": "mask rgba _ base address",
    "svm.atomic.inc": "mask address",
    "svm.atomic.dec": "mask address",
    "svm.atomic.": "mask address data",
    "scatter.scaled": "mask bytes _ surface base address data",
    "gather.scaled": "mask bytes _ surface base address old",
    "gather.scaled2": "bytes _ surface base address",
    "gather.masked.scaled2": "bytes _ surface base address mask",
    "scatter4.scaled": "mask rgba _ surface base address data",
    "gather4.scaled": "mask rgba _ surface base address",
    "gather4.scaled2": "rgba _ surface base address",
    "gather4.masked.scaled2": "rgba _ surface base address mask",
    "scatter4.typed": "rgba mask _ _ _ _ data",
    "oword.st": "surface owords data",
    "oword.ld": "_ surface owords",
    "oword.ld.unaligned": "_ surface address",
    **{
        f"dword.{family}.{operation}": "mask surface address" + " data" * (not operation)
        for family in ("atomic", "atomic2")
        for operation in ("inc", "dec", "")
    },
    "media.st": "_ _ _ row_bytes _ _ data",
    "lsc.store2d.stateless": "mask _ _ size _ _ width height _ _ _ _ _ _ _ data",
    "lsc.store.2d.ugm.desc": "mask _ _ width height _ _ _ data",
    "lsc.store.block.2d.ugm": "mask size _ _ width height _ _ _ _ _ _ _ _ data",
    **{
        f"lsc.{verb}.{space}": _LSC + " data" * verb.startswith("store")
        for verb in ("load", "load.quad", "load.merge.quad", "store", "store.quad")
        for space in _SPACES
    },
    **{f"lsc.load.merge.{space}": _LSC + " _ old" for space in _SPACES},
    "lsc.xatomic.": _LSC.replace("_", "operation", 1) + " data",
    "llvm.masked.store": "data address _ mask",
    "llvm.masked.scatter": "data address _ mask",
}
_INTERNAL_ROLES = {
    **{
        f"lsc.{verb}{quad}.{space}": _INTERNAL.replace("count", "channels" if quad else "count")
        + (" data" if verb == "store" else " old")
        for verb in ("load", "store")
        for quad in ("", ".quad")
        for space in ("slm", "ugm", "bti", "bss")
    },
    **{
        f"lsc.atomic.{space}": "mask operation _ size _ base address scale offset data"
        for space in ("slm", "ugm", "bti", "bss")
    },
}


class Message(NamedTuple):
    """Channel i, if its `mask` bit is on, touches `size` bytes at
    `base + scale * address[i] + offset`. A block access has one channel.
    """

    address: Value | None
    size: int
    is_local: bool
    """Whether it goes to shared local memory."""
    mask: Value | None = None
    data: Value | None = None
    """What it stores."""
    spans: tuple[tuple[int, int, int], ...] = ()
    """The bytes of `data` that are stored, without padding: a channel, a first byte, a count."""
    base: Value | None = None
    scale: int = 1
    offset: int = 0
    clips: bool = False
    """Whether it drops what falls outside an image."""


class Merge(NamedTuple):
    """A load that keeps `old` in the spans of channels that are off, and in its padding bytes."""

    old: Value
    mask: Value
    spans: Sequence[tuple[int, int, int]]
    padding: int


def memory_message(op: Instruction) -> Message | None:
    """How an instruction touches memory. `None` if it doesn't, or in a way that is not known."""
    try:
        if isinstance(op, MemoryAccess):
            return _plain(op)
        return _decoded(op, given) if isinstance(op, Call) and (given := _given(op)) else None
    except GenxpyError:  # a type without a size
        return None


def loaded_over(op: Call) -> Merge | None:
    given = _given(op)
    if "old" not in given or given["old"].type is not op.type:
        return None
    total, mask = extent(op.type, op.module.layout), given["mask"]
    layout = _layout(given, mask.type.lanes, total, max(total // op.type.lanes, 1))
    if layout is None:
        return None
    written = sum({ones(count) << first for _, first, count in layout[1]})
    return Merge(given["old"], mask, layout[1], ones(total) & ~written if "blocks" in given else 0)


def _given(op: Call) -> dict[str, Value]:
    """The arguments by their roles; none for a call that is no known message."""
    if intrinsic := op.intrinsic:
        roles, count = _roles(intrinsic.short_name, intrinsic.is_internal), len(intrinsic.arguments)
    elif op.callee_name.startswith("llvm.masked."):
        roles, count = _roles(".".join(op.callee_name.split(".")[:3]), False), 4
    else:
        return {}
    if not roles or len(op.arguments) != count:
        return {}
    given = dict(zip(roles, op.arguments, strict=False))
    if "operation" in given and as_int(given["operation"]) in (*_ATOMICS_WITHOUT_DATA, None):
        del given["data"]
    return given


@cache
def _roles(name: str, is_internal: bool) -> tuple[str, ...]:
    own = _INTERNAL_ROLES.get(name) if is_internal else None
    return tuple((own or _ROLES.get(name) or _ROLES.get(name.rpartition(".")[0] + ".", "")).split())


def _points_to_slm(pointer: Value | None) -> bool:
    type = pointer.type.scalar if pointer else None
    return isinstance(type, PointerType) and type.address_space == _SLM_SPACE


def _plain(op: MemoryAccess) -> Message:
    pointer = op.pointer
    if not _points_to_slm(pointer) and _points_to_slm(source := strip_casts(pointer)):
        pointer = source
    data = op.value if isinstance(op, Store) else None
    size = op.module.layout.store_size((data or (op if type(op) is Load else op.operands[1])).type)
    return Message(pointer, size, _points_to_slm(pointer), None, data, ((0, 0, size),) * bool(data))


def _decoded(op: Call, given: dict[str, Value]) -> Message | None:
    number = {role: as_int(value) for role, value in given.items() if value.type.lanes == 1}
    address, mask, data = (
        given.get("address", given.get("owords")),
        given.get("mask"),
        given.get("data"),
    )
    moved = (data or op).type
    total = op.module.layout.store_size(moved)
    channels = max(address.type.lanes if address else 1, mask.type.lanes if mask else 1)
    layout = _layout(given, channels, total, max(total // moved.lanes, 1))
    scale, offset = number.get("scale", 16 if "owords" in given else 1), number.get("offset", 0)
    if layout is None or scale is None or offset is None:
        return None
    size, spans = layout
    is_block = address is not None and address.type.lanes < channels  # a masked store
    is_local = number.get("surface") == _SLM_SURFACE or op.callee_name.count(".slm") > 0
    return Message(
        None if is_block else address,
        size,
        is_local or _points_to_slm(address),
        mask,
        data,
        tuple(spans) if data else (),
        given.get("base"),
        scale,
        offset,
        clips="height" in given or "row_bytes" in given,
    )


def _layout(
    given: dict[str, Value], channels: int, total: int, element: int
) -> tuple[int, list[tuple[int, int, int]]] | None:
    """The bytes that a channel touches in memory, and where they are in the data."""

    def planes(count: int, pitch: int, slot: int, used: int) -> list[tuple[int, int, int]]:
        return [(i, j * pitch + i * slot, used) for j in range(count) for i in range(channels)]

    shape = {role: as_int(given[role]) for role in _SHAPE_ROLES if role in given}
    if None in shape.values() or total < channels:
        return None
    get = {role: value for role, value in shape.items() if value is not None}.get
    if "height" in given or "row_bytes" in given:  # rows are padded to a power of two
        element = _LSC_SIZES.get(get("size", 0), (element,))[0]
        used = max(get("row_bytes", 0) or get("width", 0) * element, 1)
        pitch = max(1 << (used - 1).bit_length(), 4)
        return used, [
            (0, row * pitch, used) for row in range(min(get("height", total), total // pitch))
        ]
    if "size" in given:
        used, slot = _LSC_SIZES.get(get("size", 0), (0, 0))
        count = (get("channels", 0) & 15).bit_count() or _LSC_COUNTS.get(get("count", 1), 0)
        if not used or not count:
            return None
        # One channel is a block, unless it is a gather of one lane: that pads each element.
        if channels == 1 and not get("channels") and total < count * 32:
            return used * count, [(0, 0, slot * (count - 1) + used)]
        return used * count, planes(count, total // count, slot, used)
    if "blocks" in given:
        count = 1 << min(max(get("blocks", 0), 0), 3)
        if element >= 4:
            return count * element, planes(count, channels * element, element, element)
        return count, planes(1, 0, total // channels, count)
    if "bytes" in given:
        used = 1 << min(max(get("bytes", 0), 0), 3)
        return used, planes(1, 0, total // channels, used)
    if "rgba" in given:  # intrinsics differ in whether a set bit switches a colour on or off
        count, on = total // (channels * 4), (get("rgba", 0) & 15).bit_count()
        count = count if count in (on, 4 - on) else 1
        return count * 4, planes(count, channels * 4, 4, 4)
    return total // channels, planes(1, 0, total // channels, total // channels)
