"""A region's lanes on the grid of registers: the picture, and its drawing as text."""

from __future__ import annotations

from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from genxpy.analysis import ranges
from genxpy.analysis.lanes.descriptions import lane_list
from genxpy.analysis.lanes.footprints import enabled_positions
from genxpy.genx import Region
from genxpy.ir import RegionCall, WrRegion
from genxpy.view.terminal import counted

# What a cell is. Each has a mark for a terminal, and a class of the same name on the page.
MARKS = {
    "idle": "·",
    "blank": "",
    "used": "",
    "outside": "!",
    "again": "*",
    "off": "-",
    "maybe": "~",
}
_LEGEND = {
    "outside": "outside the vector",
    "again": "touched more than once",
    "off": "masked off",
    "maybe": "touched at another offset",
}
_MOST_LANES = 4096  # drawn; the largest register file holds 8,192 dwords
_MOST_ROWS = 128
_FEW_ROWS = 16  # a vector of so many registers is drawn whole


class Row(NamedTuple):
    register: int
    """Counted from the vector's first."""
    cells: tuple[tuple[str, int | None], ...]
    """Each one's kind, and its position in the region."""


class Picture(NamedTuple):
    """It names no value, so that equal regions share one."""

    title: str
    notes: tuple[str, ...]
    rows: tuple[Row, ...]
    """Registers that nothing touches may be left out."""
    registers: int
    legend: tuple[tuple[str, str], ...]


def picture(op: RegionCall, grf_bytes: int) -> Picture:
    region, write = op.region, isinstance(op, WrRegion)
    span, masked, enabled = None, False, None
    if region.byte_offset is None and region.row_offsets is None:
        found = ranges(op.function).of(op.offset_operand, op.block)
        span = (found.low, found.high, found.step) if found else (-0x8000, 0x7FFF, 1)
    if isinstance(op, WrRegion) and op.is_masked:
        positions = enabled_positions(op.mask, region.count)
        masked, enabled = positions is None, None if positions is None else frozenset(positions)
    whole = op.whole_type
    shape = _Shape(
        region, str(whole), whole.lanes, write, op.is_multi_indirect, span, masked, enabled
    )
    return _picture(shape, grf_bytes)


class _Shape(NamedTuple):
    region: Region
    type: str
    lanes: int
    write: bool
    by_rows: bool
    span: tuple[int, int, int] | None
    """The least and the greatest value of a variable offset, and the step between them."""
    has_variable_mask: bool
    enabled: frozenset[int] | None


@lru_cache(maxsize=4096)
def _picture(shape: _Shape, grf_bytes: int) -> Picture:
    region, size = shape.region, shape.region.element_bytes
    verb = "writes" if shape.write else "reads"
    notes, maybe = [], set[int]()
    if shape.span:
        low, high, _ = shape.span
        title = f"{verb} {counted(region.count, 'lane')} {region} of {shape.type}"
        start = max(low, 0) if max(low, 0) <= high else low
        lanes = () if shape.by_rows else region.at(start).indices or ()
        maybe = _possible(shape)
        known = f", within {low}..{high} bytes" if high - low < 0xFFFF else ""
        notes.append(
            f"each of {counted(region.rows, 'row')} has its own variable offset{known}"
            if shape.by_rows
            else f"the offset is variable{known}; drawn at byte {start}"
        )
    else:
        lanes = region.indices or ()
        offset = "its rows' own offsets" if region.row_offsets else f"byte {region.byte_offset}"
        title = f"{verb} {lane_list(lanes)} of {shape.type}: {region} at {offset}"
        if not region.is_aligned:
            notes.append(f"the offset is no multiple of {size} bytes, and rounds down")
    if lanes and not shape.by_rows and region.count <= _MOST_LANES:
        moves = len(region.moves(grf_bytes, write=shape.write))
        notes.append(f"takes {counted(moves, 'hardware move')} with registers of {grf_bytes} bytes")
    if shape.has_variable_mask:
        notes.append("a mask decides which of these lanes are written")
    cells: dict[int, tuple[str, int | None]] = dict.fromkeys(maybe, ("maybe", None))
    seen: dict[int, int] = {}
    for position, lane in enumerate(lanes[:_MOST_LANES]):
        if shape.enabled is not None and position not in shape.enabled:
            cells[lane] = cells[lane] if lane in seen else ("off", position)
            continue
        kind = "outside" if not 0 <= lane < shape.lanes else "again" if lane in seen else "used"
        # The last writer of a lane wins; of its readers, the first is as good as any.
        seen[lane] = position if shape.write else seen.get(lane, position)
        cells[lane] = (kind, seen[lane])
    width = max(1, grf_bytes // size)
    registers = -(-shape.lanes // width)
    shown = sorted(
        {lane // width for lane in cells}
        | set(range(registers)[: _FEW_ROWS if registers <= _FEW_ROWS else 0])
    )
    if len(shown) > _MOST_ROWS or len(lanes) > _MOST_LANES:
        notes.append("the rest is too large to draw")
    rows = tuple([_row(register, width, shape.lanes, cells) for register in shown[:_MOST_ROWS]])
    kinds = {kind for kind, _ in cells.values()}
    legend = tuple([pair for pair in _LEGEND.items() if pair[0] in kinds])
    return Picture(title, tuple(notes), rows, registers, legend)


def _possible(shape: _Shape) -> set[int]:
    """The lanes of the vector that some value of the offset touches."""
    assert shape.span
    region, (low, high, step) = shape.region, shape.span
    size, step, count = region.element_bytes, step or 1, min(shape.lanes, _MOST_LANES)
    pattern = region.pattern[: region.width if shape.by_rows else _MOST_LANES]
    mask = sum({1 << lane + count for lane in pattern if -count < lane < count})
    first = low if low >= 0 else low % step
    touched = 0
    for start in {byte // size for byte in range(first, min(high + 1, count * size), step)}:
        touched |= mask << start
    return {lane for lane in range(count) if touched >> lane + count & 1}


def _row(register: int, width: int, lanes: int, cells: dict[int, tuple[str, int | None]]) -> Row:
    span = range(register * width, (register + 1) * width)
    found = [cells.get(lane) or ("idle" if 0 <= lane < lanes else "blank", None) for lane in span]
    return Row(register, tuple(found))


def grid_text(picture: Picture) -> list[str]:
    rows = picture.rows
    texts = [
        [("" if position is None else str(position), MARKS[kind]) for kind, position in row.cells]
        for row in rows
    ]
    digits = max([len(number) for row in texts for number, _ in row] or [1]) or 1
    heads = [(f"r{row.register}", f"lane {row.register * len(row.cells)}") for row in rows]
    left, right = (max([len(head[side]) for head in heads] or [0]) for side in (0, 1))
    numbers = [-1, *[row.register for row in rows], picture.registers]
    gaps = [min(b, picture.registers) - max(a, -1) - 1 for a, b in pairwise(numbers)]
    lines = []
    for gap, head, row in zip(gaps, [*heads, None], [*texts, []], strict=True):
        lines += [f"({counted(gap, 'register')} untouched)"] * (gap > 0)
        if head:
            cells = [
                n.rjust(digits) + (mark or " ") if n else f"{mark:>{digits}} " for n, mark in row
            ]
            lines.append(f"{head[0]:<{left}}  {head[1]:<{right}} | {' '.join(cells)}".rstrip())
    keys = [f"{MARKS[kind]} {meaning}" for kind, meaning in picture.legend]
    return [*lines, "", "; ".join(["a number is a position in the region", *keys]), *picture.notes]
