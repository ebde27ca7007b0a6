"""Models of the messages before LSC: svm, oword, scaled and media access."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from genxpy.interpreter.models.model import GENX, Model, acts, gives
from genxpy.interpreter.models.pointers import load, store
from genxpy.interpreter.models.scattered import (
    Scattered,
    byte_count,
    channel_offsets,
    enabled_addresses,
    size_of,
    surface,
)
from genxpy.interpreter.state import access
from genxpy.interpreter.state.access import Request
from genxpy.interpreter.state.thread import Thread
from genxpy.ir import Call, Type, Value
from genxpy.runtime.errors import NoModel, require
from genxpy.runtime.memory import GLOBAL
from genxpy.runtime.values import Vector, as_bytes, from_bytes, number, scalar, width_of
from genxpy.semantics.moves import read as read_lanes

_Layout = Callable[..., Scattered]
"""From the register's bytes and its elements' bytes, then the operands that say where."""


def _element_bytes(thread: Thread, op: Call, type: Type) -> int:
    """An element's bytes in memory. IGC names a narrower type than the register's in metadata."""
    node = op.metadata.get("SVMBlockType")
    named = node.operands[0] if node and node.operands else None
    element = (named.type if isinstance(named, Value) else type).scalar
    return size_of(thread, element)


def _svm(total: int, element: int, mask: Vector, log2: Vector, addresses: Vector) -> Scattered:
    enabled, lanes = enabled_addresses(mask, addresses), addresses.value.count
    require(number(log2) <= 3)
    blocks = 1 << number(log2)
    if element < 4:
        # Blocks are bytes here. IGC moves two of them for a word, whether it is told one or two.
        require(element == 1 or blocks <= 2)
        return Scattered(GLOBAL, enabled, max(blocks, element), total // lanes)
    channels = range(0, blocks * element, element)
    return Scattered(GLOBAL, enabled, element, element, channels, lanes * element)


def _channels(total: int, space: str, addresses: dict[int, int], enabled: int) -> Scattered:
    """A set bit enables a channel, as IGC compiles it; Intel's description says the opposite."""
    channels = channel_offsets(enabled)
    return Scattered(space, addresses, 4, 4, channels, total // len(channels))


def _svm4(total: int, _: int, mask: Vector, *operands: Vector) -> Scattered:
    channels, scale, base, offsets = operands
    require(not number(scale))
    addresses = enabled_addresses(mask, offsets, number(base, "the address"))
    return _channels(total, GLOBAL, addresses, number(channels))


def _scaled(
    by_channels: bool, total: int, _: int, mask: Vector | None, *operands: Vector
) -> Scattered:
    form, scale, index, base, offsets = operands
    require(not number(scale) and (by_channels or number(form) <= 2))
    addresses = enabled_addresses(mask, offsets, number(base, "the offset"), bits=32)
    if by_channels:
        return _channels(total, surface(index), addresses, number(form))
    return Scattered(surface(index), addresses, 1 << number(form), total // offsets.value.count)


def _gather(layout: _Layout, thread: Thread, op: Call, *operands: Any) -> Vector:
    total = size_of(thread, op.type)
    return layout(total, _element_bytes(thread, op, op.type), *operands[:-1]).load(
        thread, op.type, operands[-1]
    )


def _gather2(layout: _Layout, thread: Thread, op: Call, *operands: Vector) -> Vector:
    """These have no old value, and their mask, if any, comes last."""
    return _gather(layout, thread, op, operands[5] if operands[5:] else None, *operands[:5], None)


def _scatter(layout: _Layout, thread: Thread, op: Call, *operands: Vector) -> None:
    data, element = operands[-1], _element_bytes(thread, op, op.arguments[-1].type)
    layout(byte_count(data), element, *operands[:-1]).store(thread, data)


def _block_load(thread: Thread, op: Call, address: Vector) -> Any:
    return load(thread, GLOBAL, number(address, "the address"), op.type)


def _block_store(thread: Thread, op: Call, address: Vector, data: Vector) -> None:
    store(thread, GLOBAL, number(address, "the address"), op.operands[1].type, data)


def _oword_load(unit: int, thread: Thread, op: Call, _: Vector, index: Vector, at: Vector) -> Any:
    return load(thread, surface(index), number(at, "the offset") * unit % (1 << 32), op.type)


def _oword_store(thread: Thread, op: Call, index: Vector, at: Vector, data: Vector) -> None:
    offset = number(at, "the offset") * 16 % (1 << 32)
    store(thread, surface(index), offset, op.operands[2].type, data)


def _media_block(
    thread: Thread, total: int, *operands: Vector
) -> tuple[str, tuple[int, int], list[tuple[int, int, int]]]:
    """The surface, its shape, and the register byte, column and row of each byte of the block."""
    modifiers, index, plane, width = operands[:4]
    x, y = (number(operand, "the position", signed=True) for operand in operands[4:])
    require(not number(modifiers) and not number(plane) and 0 < number(width) <= 64)
    image = thread.space(surface(index)).find(0)
    require(image)
    if image is None or image.shape is None:
        raise NoModel("a media block needs an image", notes=["pass an array of two dimensions"])
    columns = number(width)
    pitch = max(4, 1 << (columns - 1).bit_length())
    require(total >= pitch)
    block = [(r * pitch + c, x + c, y + r) for r in range(total // pitch) for c in range(columns)]
    return surface(index), image.shape, block


def _media_load(thread: Thread, op: Call, *operands: Vector) -> Vector:
    """Rows beyond the edge repeat it. Columns would repeat a pixel, whose size is not known."""
    total = size_of(thread, op.type)
    space, (rows, pitch), block = _media_block(thread, total, *operands)
    places = {at: min(max(y, 0), rows - 1) * pitch + x for at, x, y in block if 0 <= x < pitch}
    require(len(places) == len(block))
    data: Any = access.read(thread, Request(space, list(places.values()), 1))
    order = {at: position for position, at in enumerate(places)}
    result: Any = read_lanes(data, tuple([order.get(at, -1) for at in range(total)]))
    return from_bytes(result, op.type, thread.layout)


def _media_store(thread: Thread, _: Call, *operands: Vector) -> None:
    data = operands[-1]
    space, (rows, pitch), block = _media_block(thread, byte_count(data), *operands[:-1])
    places = {at: y * pitch + x for at, x, y in block if 0 <= x < pitch and 0 <= y < rows}
    if positions := tuple(places):
        request = Request(
            space, list(places.values()), 1, lambda b: 8 * positions[b] // data.value.width
        )
        access.write(thread, request, as_bytes(data).take(positions))


def _surface_index(thread: Thread, op: Call, handle: Any) -> Vector:
    require(handle is not None and not isinstance(handle, tuple) and op.type.lanes == 1)
    index = thread.machine.surface_at(number(handle, "the surface"))
    return scalar(width_of(op.type, thread.layout), index)


def models() -> Iterator[Model]:
    for name, unit in (("ld", 16), ("ld.unaligned", 1)):
        yield Model(f"{GENX}svm.block.{name}", "consecutive bytes", _block_load, gives(1))
        yield Model(
            f"{GENX}oword.{name}", "consecutive bytes", partial(_oword_load, unit), gives(3)
        )
    yield Model(GENX + "svm.block.st", "consecutive bytes", _block_store, acts(2))
    yield Model(GENX + "oword.st", "consecutive bytes", _oword_store, acts(3))
    summary = "access at one address for each enabled lane"
    layouts: dict[str, tuple[_Layout, int]] = {
        "svm.{}": (_svm, 4),
        "svm.{}4.scaled": (_svm4, 6),
        "{}.scaled": (partial(_scaled, False), 7),
        "{}4.scaled": (partial(_scaled, True), 7),
    }
    for name, (layout, arity) in layouts.items():
        yield Model(GENX + name.format("gather"), summary, partial(_gather, layout), gives(arity))
        yield Model(GENX + name.format("scatter"), summary, partial(_scatter, layout), acts(arity))
    for name in ("gather", "gather4"):
        run = partial(_gather2, partial(_scaled, name == "gather4"))
        yield Model(f"{GENX}{name}.scaled2", summary, run, gives(5))
        yield Model(f"{GENX}{name}.masked.scaled2", summary, run, gives(6))
    summary = "a block of an image; a read past its left or right edge has no model"
    yield Model(GENX + "media.ld", summary, _media_load, gives(6))
    yield Model(GENX + "media.st", summary, _media_store, acts(7))
    yield Model(
        GENX + "address.convert", "the index of a surface", _surface_index, is_external=True
    )
