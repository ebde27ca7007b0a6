"""A message's operands by name, and the two forms into which every access is decoded."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from genxpy.analysis.memory.view import (
    SPECIAL_SURFACES,
    Field,
    Image,
    Kind,
    Layout,
    Message,
    Plan,
    Shape,
    Space,
)
from genxpy.ir import VOID, Instruction, PointerType, Value
from genxpy.semantics.entry import has_lanes

Numbers = Callable[[Value], int | None]
"""Gives an operand's number, if that is known."""

_ADDRESS_SPACES: dict[int, Space] = {0: "private", 3: "local", 4: "generic"}


class Undecodable(Exception):
    """An operand that sets the form of the message is not known, or makes no sense."""


def expect(condition: object) -> None:
    if not condition:
        raise Undecodable


def space_of(pointer: Value) -> Space:
    type = pointer.type.scalar
    known = _ADDRESS_SPACES.get(type.address_space) if isinstance(type, PointerType) else None
    return known or "global"


class Operands(dict[str, Value]):
    def __init__(self, op: Instruction, name: str, named: dict[str, Value], known: Numbers) -> None:
        super().__init__(named)
        self.op, self.known = op, known
        self.words = name.split(".")

    def number(self, name: str, default: int = 0) -> int:
        """An operand as an unsigned number; `default` if this spelling has none of that name."""
        if name not in self:
            return default
        if (number := self.known(self[name])) is None:
            raise Undecodable
        return number % (1 << self.op.module.layout.bits(self[name].type.scalar))

    def field(self, name: str) -> Field | None:
        return Field(self[name]) if name in self else None

    def size(self, value: Value | None = None) -> int:
        """The bytes of a value; by default, of the data or else the result."""
        type = (value or self.get("data") or self.op).type
        expect(type is VOID or has_lanes(type))
        return 0 if type is VOID else self.op.module.layout.store_size(type)

    @property
    def lane_size(self) -> int:
        """The bytes of one lane of the data or the result."""
        return max(self.size() // self.get("data", self.op).type.lanes, 1)

    @property
    def kind(self) -> Kind:
        return "load" if self.op.type is not VOID else "store" if "data" in self else "prefetch"

    @property
    def surface_space(self) -> Space:
        return SPECIAL_SURFACES.get(self.known(self["surface"]) or 0, "surface")

    def by_lanes(
        self, kind: Kind, space: Space, lanes: int, plan: Plan, runs: bool = True, **facts: Any
    ) -> Message:
        """An access with an address a lane. Without `runs`, the plan's addresses are not exact."""
        layout, mask = plan.layout, self.get("mask")
        assert layout is not None
        size = layout.size * len(layout.offsets)
        facts = {"kind": kind, "space": space, "lanes": lanes, "bytes": lanes * size} | facts
        facts.setdefault("alignment", layout.size)
        base, scale, offset = self.get("base"), facts.pop("scale", 1), facts.pop("offset", 0)
        plan = plan._replace(old=self.get("old"), layout=layout if runs else None)
        if kind == "prefetch":
            return Message(None, 0, False, mask, None, (), base, scale, offset)._with(
                _plan=plan, **facts
            )
        expect(0 < layout.size <= layout.slot)
        data = None if facts.get("atomic") in WITHOUT_DATA else self.get("data")
        spans = layout.spans(lanes) if data else ()
        at = plan.addresses
        address = at.value if at and not at.bits and at.value.type.lanes == lanes else None
        found = Message(address, size, space == "local", mask, data, spans, base, scale, offset)
        return found._with(_plan=plan, **facts)

    def by_rows(
        self, kind: Kind, space: Space, shape: Shape | None, plan: Plan, **facts: Any
    ) -> Message:
        """A 2D block. If its shape is not known, it is taken to fill its registers."""
        total, row = self.size(), shape.width * shape.element if shape else 0
        moved = row * shape.height * shape.blocks if shape else total
        data, pitch = self.get("data"), shape.row_pitch if shape else 1
        rows = min(shape.height, total // pitch) if data and shape else 0
        spans = tuple([(0, y * pitch, row) for y in range(rows)])
        size = row * (kind != "prefetch")
        found = Message(None, size, False, self.get("mask"), data, spans, clips=True)
        plan = plan._replace(old=self.get("old"))
        return found._with(kind=kind, space=space, bytes=moved, shape=shape, _plan=plan, **facts)


WITHOUT_DATA = ("inc", "dec", "load")
"""The atomic operations that have no operand."""


def whole(size: int) -> Layout:
    """The layout of a block: one address serves the whole register."""
    return Layout(size, size)


def channel_offsets(enabled: int, size: int) -> tuple[int, ...]:
    """Each set bit switches on one of four neighbouring elements."""
    expect(enabled & 15)
    return tuple([channel * size for channel in range(4) if enabled >> channel & 1])


def described_image(header: Value, **more: Any) -> Image:
    """The first seven dwords of a 2D block's header."""
    width, height, pitch, x, y = (Field(header, dword, 32) for dword in range(2, 7))
    return Image(x, y, (Field(header, 0, 64), width, height, pitch), **more)
