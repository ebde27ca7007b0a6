"""Attributes of functions, parameters, calls and globals."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from genxpy.ir.values.names import quote
from genxpy.ir.values.types import Type


class Attribute(NamedTuple):
    """`nounwind`, `align 4`, `byval(i32)`, `memory(read)` or, `quoted`, `"key"="value"`.

    `name` is its key, and `value` its argument or `None`. `text` gives its spelling.
    """

    name: str
    value: str | Type | None = None
    quoted: bool = False

    def text(self, in_group: bool = False) -> str:
        name, value = self.name, self.value
        if self.quoted:
            return quote(name) if value is None else f"{quote(name)}={quote(str(value))}"
        if value is None:
            return name
        if in_group and name in ("align", "alignstack"):
            return f"{name}={value}"
        return f"align {value}" if name == "align" else f"{name}({value})"


class AttributeGroup:
    """`attributes #N = { ... }`."""

    __slots__ = ("_text", "attributes", "number")

    def __init__(self, number: int) -> None:
        self.number = number
        self.attributes: tuple[Attribute, ...] = ()
        self._text: str | None = None


class Attributes:
    """An immutable list of attributes. Look-ups see through `#N` groups.

    `items` holds them as written, groups included. `without` gives a copy that lacks one name.
    """

    __slots__ = ("items",)

    def __init__(self, items: Iterable[Attribute | AttributeGroup] = ()) -> None:
        self.items = tuple(items)

    def __iter__(self) -> Iterator[Attribute]:
        for item in self.items:
            if isinstance(item, AttributeGroup):
                yield from item.attributes
            else:
                yield item

    def __bool__(self) -> bool:
        return bool(self.items)

    def __contains__(self, name: object) -> bool:
        return any(attribute.name == name for attribute in self)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Attributes) and self.items == other.items

    def __hash__(self) -> int:
        return hash(self.items)

    def __str__(self) -> str:
        return " ".join(
            [f"#{i.number}" if isinstance(i, AttributeGroup) else i.text() for i in self.items]
        )

    def __repr__(self) -> str:
        return f"<Attributes {self}>"

    def get(self, name: str) -> str | None:
        """An attribute's value as text: empty if it has none, `None` if it is absent."""
        return next((str(a.value or "") for a in self if a.name == name), None)

    def type_of(self, name: str) -> Type | None:
        """The type that an attribute such as `byval` carries."""
        return next((a.value for a in self if a.name == name and isinstance(a.value, Type)), None)

    def without(self, name: str) -> Attributes:
        return Attributes(a for a in self if a.name != name) if name in self else self

    def plus(self, attribute: Attribute) -> Attributes:
        """These and one more, which replaces any of the same name."""
        return Attributes((*self.without(attribute.name).items, attribute))


NO_ATTRIBUTES = Attributes()
"""The empty list of attributes."""
