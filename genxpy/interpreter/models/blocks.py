"""Runs 2D blocks: LSC's, and media blocks."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

import numpy as np

from genxpy.analysis.memory.view import REGISTER_BYTES, Image, Shape
from genxpy.interpreter.models.given import Given, size_of
from genxpy.interpreter.state import access
from genxpy.interpreter.state.access import Request
from genxpy.runtime.array_bits import Array, ArrayBits
from genxpy.runtime.errors import NoModel, require
from genxpy.runtime.values import Vector, as_bytes, of_bytes
from genxpy.semantics.lanes import Lanes, signed_value
from genxpy.semantics.moves import read as read_lanes
from genxpy.semantics.moves import write as write_lanes

_MOST_ELEMENTS = 1 << 16
_PIXEL = 4
"""A media read beyond an edge repeats the last pixel. Its bytes are taken to be those of RGBA8."""


@lru_cache(256)
def _places(shape: Shape) -> Array:
    require(shape.blocks * shape.block_pitch <= _MOST_ELEMENTS * shape.element)
    return np.array(list(shape.places())).T


def _bounds(given: Given, image: Image) -> tuple[int, int, int, int]:
    """The image's address, bytes a row, rows and pitch."""
    if image.bounds:
        base, *less = (given.number(field, "the image's address or size") for field in image.bounds)
        return base, less[0] + 1, less[1] + 1, less[2] + 1
    surface = given.thread.space(given.space).find(0)
    require(surface)
    if surface is None or surface.shape is None:
        raise NoModel("a media block needs an image", notes=["pass an array of two dimensions"])
    rows, pitch = surface.shape
    return 0, pitch, rows, pitch


def move_block(given: Given, image: Image) -> Vector | None:
    if not given.enabled():
        return given.result()
    shape, stores = given.message.shape, given.message.kind == "store"
    if image.sizes:
        shape = image.sizes[0].encoding(given.number(image.sizes[1], "the block's size"))
    assert shape is not None
    size, is_media = shape.element, not image.bounds
    register: Any = given.data() if stores else given.old()
    if stores and (rest := -register.value.count % REGISTER_BYTES):
        # It takes whole registers. `block-2d-shape` tells of a block that reaches into their rest.
        register = register.concat(of_bytes(bytes(rest)))
    require(register.value.count % size == 0)
    register = register.regroup(8 * size)
    base, row_bytes, rows, pitch = _bounds(given, image)
    left, top = (
        signed_value(sum(given.number(part, "the position") for part in parts) % (1 << 32), 32)
        for parts in ((image.x, image.x_offset), (image.y, image.y_offset))
    )
    places, x, y = _places(shape) + np.array([[0], [left], [top]])
    inside = (x >= 0) & ((x + 1) * size <= row_bytes)
    if is_media and not stores:
        require(inside.all() or not row_bytes % _PIXEL)
        x = np.where(
            inside, x, (x // _PIXEL).clip(0, row_bytes // _PIXEL - 1) * _PIXEL + x % _PIXEL
        )
        y, inside = y.clip(0, rows - 1), np.ones_like(inside)
    inside &= (y >= 0) & (y < rows) & (stores | (places < register.value.count))
    positions = tuple(places[inside].tolist())
    pairs = zip(x[inside].tolist(), y[inside].tolist(), strict=True)
    type = (given.message.data or given.op).type
    lanes, total = type.lanes, size_of(given.thread, type)
    request = Request(
        given.space,
        [base + row * pitch + column * size for column, row in pairs],
        size,
        lambda byte: positions[byte // size] * size * lanes // total,
    )
    if stores:
        if positions:  # what a vector that is too short lacks is undefined
            data: Any = read_lanes(register, positions)
            access.write(given.thread, request, as_bytes(data))
        return given.result()
    count = min(shape.blocks * shape.block_pitch // size, register.value.count)
    zeros: Any = Lanes(ArrayBits.filled(8 * size, count, 0))
    if not is_media:
        register = write_lanes(register, zeros, tuple(range(count)))
    if positions:
        loaded: Any = access.read(given.thread, request).regroup(8 * size)
        register = write_lanes(register, loaded, positions)
    return given.result(as_bytes(register))
