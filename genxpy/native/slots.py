"""How a value lies in memory: its lanes and, in a checked run, two more planes of that size.

The second plane has the bits that are undef or poison. The third has a *tag* for each byte, which
says where its mark began. So whatever moves bytes only has to move all three alike.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple, TypeAlias

from genxpy.ir import (
    VOID,
    Constant,
    ConstantFloat,
    ConstantInt,
    DataLayout,
    IntType,
    TargetType,
    Type,
    Value,
    Zero,
)
from genxpy.native.code.bits import Code
from genxpy.native.code.statements import VECTOR_BYTES, Word, copy, fill, load, store
from genxpy.runtime.errors import NoModel
from genxpy.runtime.values import members, width_of
from genxpy.semantics.bits import Bits
from genxpy.semantics.integers import most
from genxpy.semantics.lanes import Lanes, either

VALUE, UNDEF, TAGS = range(3)
Vector: TypeAlias = Lanes[Code]
_MOST_MEMBERS = 1024


class Form(NamedTuple):
    """A scalar or a vector."""

    width: int
    lanes: int
    planes: int

    @property
    def lane(self) -> int:
        """The bytes of one: a power of two."""
        return 1 << (-(-self.width // 8) - 1).bit_length()

    @property
    def size(self) -> int:
        """The bytes of one plane."""
        return self.lane * self.lanes

    @property
    def total(self) -> int:
        return self.size * self.planes

    @property
    def is_packed(self) -> bool:
        """Whether its plane of values is what a `store` would write."""
        return self.width == 8 * self.lane


class Slot(NamedTuple):
    form: Form
    address: Code

    def at(self, plane: Word, lane: Word = 0) -> Code:
        return self.address + plane * self.form.size + lane * self.form.lane

    def _load(self, plane: int, first: Word, count: int) -> Code:
        return load(self.at(plane, first), 8 * self.form.lane, count or self.form.lanes)

    def bits(self, first: Word = 0, count: int = 0) -> Code:
        return self._load(VALUE, first, count).resize(self.form.width)

    def read(self, first: Word = 0, count: int = 0) -> Vector:
        """So many lanes, or all."""
        if self.form.planes == 1:
            return Lanes(self.bits(first, count))
        undef = self._load(UNDEF, first, count).resize(self.form.width)
        return Lanes(self.bits(first, count), undef)

    def tags(self, first: Word = 0, count: int = 0) -> Code:
        if self.form.planes == 1:
            return Code.filled(8 * self.form.lane, count or self.form.lanes, 0)
        return self._load(TAGS, first, count)

    def write(self, lanes: Vector, tags: Bits | None = None, first: Word = 0) -> None:
        width = 8 * self.form.lane
        store(self.at(VALUE, first), value := lanes.value.resize(width))
        if self.form.planes > 1:
            undef = either(lanes.undef, lanes.poison and lanes.poison.resize(self.form.width, True))
            store(self.at(UNDEF, first), undef.resize(width) if undef else value.like(0))
            store(self.at(TAGS, first), tags or value.like(0))

    def clear(self, undefined: bool = False, first: Word = 0, count: int = 0) -> None:
        size = (count or self.form.lanes) * self.form.lane
        for plane in range(self.form.planes):
            fill(self.at(plane, first), 255 * (undefined and plane == UNDEF), size)

    def take(self, source: Slot, first: Word = 0, start: Word = 0, count: int = 0) -> None:
        """Copy lanes from `start` on in `source`, to those from `first` on. By default, all."""
        form = self.form
        if not count and not form.size % VECTOR_BYTES:
            copy(self.address, source.address, form.total)
            return
        for plane in range(form.planes):
            copy(self.at(plane, first), source.at(plane, start), (count or form.lanes) * form.lane)

    def regrouped(self, width: int) -> Slot:
        return Slot(Form(width, 8 * self.form.size // width, self.form.planes), self.address)


def slots_at(address: Code, forms: Iterable[Form]) -> Iterator[Slot]:
    """The members of a struct or an array follow each other, each with its own planes."""
    offset = 0
    for form in forms:
        yield Slot(form, address + offset)
        offset += form.total


def retagged(tags: Code, width: int) -> Code:
    """For lanes of another width, in which each byte gets the tag of the highest or the lowest."""
    if tags.width == width:
        return tags
    if tags.is_zero():
        return tags.resize(width)
    tag = most((tags >> tags.width - 8).resize(8), tags.resize(8), False)
    return tag.resize(width) * (((1 << width) - 1) // 255)  # type: ignore[return-value]


def greatest(tags: Iterable[Code], like: Code) -> Code:
    """Of several operands' tags, as lanes like these."""
    found: Bits = like.like(0)
    for each in tags:
        if not each.is_zero():
            each = retagged(each, like.width).spread(like.count)
            found = each if found.is_zero() else most(found, each, False)
    return found  # type: ignore[return-value]


class Forms:
    """The forms of one module's types."""

    def __init__(self, layout: DataLayout, is_checked: bool) -> None:
        self.layout, self.planes = layout, 3 if is_checked else 1
        self.of = cache(self._of)

    def _of(self, type: Type) -> tuple[Form, ...]:
        """One for each scalar or vector in it."""
        if type is VOID:
            return ()
        if (parts := members(type, self.layout)) is None:
            type = IntType(64) if isinstance(type, TargetType) else type
            return (Form(width_of(type, self.layout), type.lanes, self.planes),)
        found = tuple([form for member, _ in parts for form in self.of(member)])
        if len(found) > _MOST_MEMBERS:
            raise NoModel(f"a value of type {type} has too many members for the native engine")
        return found

    def one(self, value: Value) -> Form:
        return self.of(value.type)[0]

    def read_only(self, value: Value) -> tuple[Form, ...]:
        """A constant that is defined needs only its first plane."""
        forms = self.of(value.type)
        lanes = value.lanes if isinstance(value, Constant) and len(forms) == 1 else None
        if lanes and all(isinstance(lane, (ConstantInt, ConstantFloat, Zero)) for lane in lanes):
            return (forms[0]._replace(planes=1),)
        return forms

    def total(self, type: Type) -> int:
        return sum(form.total for form in self.of(type))
