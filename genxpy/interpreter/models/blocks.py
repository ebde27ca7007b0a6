"""Models of LSC's 2D block loads and stores."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

from genxpy.interpreter.models.lsc import DATA_SIZES
from genxpy.interpreter.models.model import GENX, INTERNAL, Model, acts, gives, nothing
from genxpy.interpreter.models.scattered import byte_count, size_of
from genxpy.interpreter.state import access
from genxpy.interpreter.state.access import Request
from genxpy.interpreter.state.thread import Thread
from genxpy.ir import VOID, Call
from genxpy.runtime.array_bits import ArrayBits
from genxpy.runtime.errors import require
from genxpy.runtime.memory import GLOBAL
from genxpy.runtime.values import Vector, as_bytes, defined, from_bytes, number, undefined_bytes
from genxpy.semantics.lanes import Lanes, signed_value
from genxpy.semantics.moves import write as write_lanes


class _Tile(NamedTuple):
    size: int
    """An element's bytes."""
    blocks: int
    width: int
    height: int
    transposed: bool
    vnni: bool

    def places(self, total: int) -> list[tuple[int, int, int]]:
        """For each element: its place in a register of `total`, its column and its row."""
        require(self.blocks and self.width and self.height)
        across, down = (self.height, self.width) if self.transposed else (self.width, self.height)
        pitch, packed = 1 << (across - 1).bit_length(), max(4 // self.size, 1) if self.vnni else 1
        # Each block starts a register, so the vector's length tells how far apart they are.
        apart = total // self.blocks
        require((down - 1) // packed * packed * pitch + across * packed <= apart)
        found = []
        for block in range(self.blocks):
            for v in range(down):
                start = block * apart + (v - v % packed) * pitch + v % packed
                for u in range(across):
                    x, y = (v, u) if self.transposed else (u, v)
                    found.append((start + u * packed, block * self.width + x, y))
        return found


def _move(
    thread: Thread, op: Call, enabled: Vector, tile: _Tile, image: list[int], data: Vector | None
) -> Vector | None:
    """`image` is the base, the bytes a row - 1, the rows - 1, the pitch - 1, and the x and y."""
    stores, size = op.type is VOID, tile.size
    total = byte_count(data) if stores and data else size_of(thread, op.type)
    require(not total % size and (data is None or byte_count(data) == total))
    if not number(enabled, "the mask"):
        return (
            None if stores else data or from_bytes(undefined_bytes(total), op.type, thread.layout)
        )
    base, last_byte, last_row, pitch = image[:4]
    left, top = (signed_value(position % (1 << 32), 32) for position in image[4:])
    inside = {
        place: base + (top + y) * (pitch + 1) + (left + x) * size
        for place, x, y in tile.places(total // size)
        if 0 <= top + y <= last_row and 0 <= (left + x) * size <= last_byte + 1 - size
    }
    positions = tuple(inside)
    request = Request(GLOBAL, list(inside.values()), size, lambda byte: positions[byte // size])
    if stores:
        if data and inside:
            access.write(thread, request, as_bytes(data.regroup(8 * size).take(positions)))
        return None
    result: Any = Lanes(ArrayBits.filled(8 * size, total // size, 0))
    if inside:
        loaded: Any = access.read(thread, request).regroup(8 * size)
        result = write_lanes(result, loaded, positions)
    return from_bytes(as_bytes(result), op.type, thread.layout)


def _element_bytes(code: Vector) -> int:
    require(1 <= number(code) <= 4)
    return DATA_SIZES[number(code)][0]


def _image(operands: tuple[Vector, ...]) -> list[int]:
    return [number(operand, "the image's address, size or position") for operand in operands]


def _stateless(thread: Thread, op: Call, mask: Vector, *operands: Vector) -> Vector | None:
    order, blocks, width, height, vnni = map(number, operands[3:8])
    tile = _Tile(_element_bytes(operands[2]), blocks, width, height, order == 2, bool(vnni))
    return _move(
        thread, op, mask, tile, _image(operands[8:14]), operands[14] if operands[14:] else None
    )


def _internal(
    form: str, thread: Thread, op: Call, mask: Vector, *operands: Vector
) -> Vector | None:
    blocks, width, height = map(number, operands[2:5])
    tile = _Tile(
        _element_bytes(operands[0]), blocks, width, height, "transpose" in form, "vnni" in form
    )
    *image, x, y, right, down = _image(operands[5:13])
    return _move(thread, op, mask, tile, [*image, x + right, y + down], operands[13])


def _described(
    form: str, thread: Thread, op: Call, mask: Vector, *operands: Vector
) -> Vector | None:
    descriptor, right, down, data = operands[4:]
    require(descriptor.value.count == 16 and data.value.width in (8, 16, 32, 64))
    blocks, width, height = map(number, operands[1:4])
    tile = _Tile(data.value.width // 8, blocks, width, height, "transpose" in form, "vnni" in form)
    low, high, *sizes, x, y = defined(descriptor.take(tuple(range(7))), "the descriptor")
    image = [high << 32 | low, *sizes, x + number(right), y + number(down)]
    return _move(thread, op, mask, tile, image, data)


def models() -> Iterator[Model]:
    summary = "2D block; outside the image a load gives 0 and a store does nothing"
    yield Model(GENX + "lsc.load2d.stateless", summary, _stateless, gives(15))
    yield Model(GENX + "lsc.store2d.stateless", summary, _stateless, acts(16))
    for form in ("", ".transposed", ".vnni"):
        name = f"{INTERNAL}lsc.load.block.2d.ugm{form}"
        yield Model(name, summary, partial(_internal, form), gives(15))
    yield Model(INTERNAL + "lsc.store.block.2d.ugm", summary, partial(_internal, ""), acts(15))
    prefetches = [GENX + "lsc.prefetch2d.stateless", INTERNAL + "lsc.prefetch.block.2d.ugm"]
    for prefix in (GENX, INTERNAL):
        for form in ("", ".transpose", ".vnni"):
            name = f"{prefix}lsc.load.2d.ugm.desc{form}"
            yield Model(name, summary, partial(_described, form), gives(9))
        yield Model(prefix + "lsc.store.2d.ugm.desc", summary, partial(_described, ""), acts(9))
        prefetches.append(prefix + "lsc.prefetch.2d.ugm.desc")
    for name in prefetches:
        yield Model(name, "nothing", nothing, is_external=True)
