"""Compiles 2D blocks: the rows go between memory and a plain array, whose elements are shuffled."""

from __future__ import annotations

from genxpy.analysis.memory.view import REGISTER_BYTES, Image, Shape
from genxpy.native.code.bits import Code
from genxpy.native.code.statements import leave, scratch, when, word
from genxpy.native.memory import GLOBAL, READ, WRITE, Place, move
from genxpy.native.operations.given import Given
from genxpy.native.operations.shuffling import UNDEFINED, ZERO, gather
from genxpy.native.slots import Form, Slot
from genxpy.runtime.allocations import round_up
from genxpy.runtime.errors import require
from genxpy.runtime.events import Use
from genxpy.semantics.integers import least, most

_MOST_ELEMENTS = 1 << 14


def prefetch(given: Given) -> None:
    given.start_result()
    with given.enabled():
        given.log_operands()


def move_block(given: Given) -> None:
    message, image, shape = given.message, given.plan.image, given.message.shape
    assert image is not None and shape is not None
    size, across, stores = shape.element, shape.blocks * shape.width, message.kind == "store"
    require(image.bounds and shape.blocks * shape.block_pitch <= _MOST_ELEMENTS * size)
    register = given.bytes_of(message.data)
    require(not register.form.size % size)
    register = register.regrouped(8 * size)
    lanes = register.form.lanes
    moved = min(shape.blocks * shape.block_pitch // size, lanes)
    positions = [UNDEFINED] * (across * shape.height) if stores else [ZERO] * moved
    padded = round_up(register.form.size, REGISTER_BYTES) // size
    for place, x, y in shape.places():
        if place < padded and stores:
            positions[y * across + x] = place if place < lanes else ZERO
        elif place < lanes:
            positions[place] = y * across + x
    form = Form(8 * size, across * shape.height, register.form.planes)
    is_plain = positions == list(range(form.lanes))
    rows = register if is_plain else Slot(form, scratch(form.total))
    if stores or moved < lanes:
        given.start_result()
    with given.enabled():
        given.log_operands()
        if stores and not is_plain:
            gather(rows, register, positions)
        _move_rows(given, image, shape, rows)
        if not stores and not is_plain:
            gather(register, rows, positions)
        leave()
    given.start_result()


def _move_rows(given: Given, image: Image, shape: Shape, rows: Slot) -> None:
    """Outside the image, a load gives 0 and a store does nothing."""
    assert image.bounds is not None
    size, across, stores = shape.element, shape.blocks * shape.width, given.message.kind == "store"
    base, *less = [given.number(field, Use.ADDRESS) for field in image.bounds]
    row_bytes, height, pitch = [(number & 0xFFFF_FFFF) + 1 for number in less]
    left, top = (
        word(sum([given.number(part, Use.ADDRESS) for part in parts], word(0)).resize(32), True)
        for parts in ((image.x, image.x_offset), (image.y, image.y_offset))
    )
    x, columns = _clipped(left, across, row_bytes // size)
    y, count = _clipped(top, shape.height, height)
    place, start = Place(GLOBAL, base + y * pitch + x * size), (y - top) * across + x - left
    if not stores:
        with when(columns.differs(across) | count.differs(shape.height)):
            rows.clear(count=across * shape.height)

    def moved(length: Code | int) -> None:
        access, apart = WRITE if stores else READ, (count, pitch, across * size)
        move(given.thread, given.site, access, place, rows, length, start * size, rows=apart)

    with (
        when(columns.above(0, True) & count.above(0, True)),
        when(columns.equals(across)) as branch,
    ):
        moved(across * size)
        branch.otherwise()
        moved(columns * size)


def _clipped(first: Code, count: int, limit: Code) -> tuple[Code, Code]:
    start = word(most(first, word(0), True))
    return start, word(least(first + count, limit, True)) - start
