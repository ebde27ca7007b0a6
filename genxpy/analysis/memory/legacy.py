"""Decodes the messages before LSC: svm, oword, scaled and media access, and their atomics."""

from __future__ import annotations

from genxpy.analysis.memory.operands import Operands, channel_offsets, expect, space_of, whole
from genxpy.analysis.memory.view import Field, Image, Layout, Message, Plan, Shape, Space
from genxpy.ir import Value

_ATOMICS = {
    "min": "umin", "max": "umax", "imin": "smin", "imax": "smax", "cmpxchg": "cas", "fcmpwr": "fcas"
}  # fmt: skip
_OWORD = 16


def _place(given: Operands, address: str, layout: Layout) -> tuple[Space, Plan]:
    at = given.field(address)
    if "surface" in given:
        space = given.surface_space if at else "typed"
        return space, Plan(at, 32, Field(given["surface"]), layout)
    return "local" if space_of(given[address]) == "local" else "global", Plan(at, layout=layout)


def block(given: Operands) -> Message:
    in_owords = "owords" in given
    space, plan = _place(given, "owords" if in_owords else "address", whole(given.size()))
    alignment = 4 if "unaligned" in given.words else _OWORD
    scale = _OWORD if in_owords else 1
    return given.by_lanes(given.kind, space, 1, plan, scale=scale, alignment=alignment)


def scattered(given: Operands) -> Message:
    lanes = (given.get("address") or given["mask"]).type.lanes
    runs, total = "address" in given and not given.number("scale"), given.size()
    if "channels" in given:
        # A set bit enables a channel, as IGC compiles it; Intel's description says the opposite.
        enabled = given.number("channels") & 15
        if not 0 < enabled.bit_count() * lanes * 4 <= total:
            enabled, runs = ~enabled, False
        offsets = channel_offsets(enabled, 4)
        layout = Layout(4, 4, offsets, total // len(offsets))
    elif "log2_bytes" in given:
        expect(given.number("log2_bytes") <= 3)
        layout = Layout(1 << given.number("log2_bytes"), total // lanes)
    else:
        layout = _svm_layout(given, lanes)
    space, plan = _place(given, "address", layout)
    # The blocks of `svm.gather` are bytes if they are smaller than a dword.
    alignment = 1 if "log2_blocks" in given and given.lane_size == 1 else layout.size
    return given.by_lanes(given.kind, space, lanes, plan, runs, alignment=alignment)


def _svm_layout(given: Operands, lanes: int) -> Layout:
    expect(given.number("log2_blocks") <= 3)
    blocks, element = 1 << given.number("log2_blocks"), given.lane_size
    # IGC names a narrower type than the register's in metadata.
    node = given.op.metadata.get("SVMBlockType")
    if node and node.operands and isinstance(named := node.operands[0], Value):
        element = given.size(named) // named.type.lanes
    if element >= 4:
        return Layout(element, element, tuple(range(0, blocks * element, element)), lanes * element)
    # Blocks are bytes here. IGC moves two of them for a word, whether it is told one or two.
    expect(element == 1 or blocks <= 2)
    return Layout(max(blocks, element), given.size() // lanes)


def atomic(given: Operands) -> Message:
    name = _ATOMICS.get(given.words[-1], given.words[-1])
    sources = [Field(given[source]) for source in ("data", "data2") if source in given]
    if name == "cas":  # the new value comes first here, unlike in `fcmpwr` and in LSC
        sources.reverse()
    space, plan = _place(given, "address", whole(given.lane_size))
    plan = plan._replace(sources=tuple(sources))
    return given.by_lanes("atomic", space, given["address"].type.lanes, plan, atomic=name)


def media(given: Operands) -> Message:
    row = Shape(1, given.number("row_bytes"), 1)
    expect(0 < row.width <= 64 and given.size() >= row.row_pitch)
    is_plain = not given.number("modifiers") and not given.number("plane")
    image = Image(Field(given["x"]), Field(given["y"])) if is_plain else None
    shape = row._replace(height=given.size() // row.row_pitch)
    plan = Plan(surface=Field(given["surface"]), image=image)
    return given.by_rows(given.kind, "surface", shape, plan)
