"""Attributes of functions, parameters, calls and globals."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from genxpy.ir.values.names import quote
from genxpy.ir.values.types import Type

# LLVM's own attributes, in the order in which it prints them.
KEYWORDS = tuple("""
    allocalign allocptr alwaysinline argmemonly builtin cold convergent dead_on_return
    dead_on_unwind disable_sanitizer_instrumentation hot immarg inreg inaccessiblememonly
    inaccessiblemem_or_argmemonly inlinehint jumptable minsize mustprogress naked nest noalias
    nobuiltin nocallback nocapture nocf_check nocreateundeforpoison nodivergencesource noduplicate
    noext nofree noimplicitfloat noinline nomerge noprofile norecurse noredzone noreturn nosync
    noundef nounwind nonlazybind nonnull null_pointer_is_valid optdebug optforfuzzing optsize
    optnone readnone readonly returned returns_twice signext safestack sanitize_address
    sanitize_hwaddress sanitize_memtag sanitize_memory sanitize_thread shadowcallstack speculatable
    speculative_load_hardening ssp sspreq sspstrong strictfp swiftasync swifterror swiftself
    willreturn writable writeonly zeroext byref byval elementtype inalloca preallocated sret align
    allockind allocsize captures dereferenceable dereferenceable_or_null memory nofpclass alignstack
    uwtable vscale_range range initializes
""".split())  # fmt: skip  # noqa: SIM905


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


class HasAttributes:
    """A function, a variable, a parameter or a call."""

    __slots__ = ()

    @property
    def attributes(self) -> Attributes:
        raise NotImplementedError

    @attributes.setter
    def attributes(self, attributes: Attributes) -> None:
        raise NotImplementedError

    def set_attribute(self, name: str, value: str | int | Type | None = None) -> None:
        """Add an attribute, or change its value. A name that is not LLVM's own gets quotes."""
        new = Attribute(name, str(value) if isinstance(value, int) else value, name not in KEYWORDS)
        if new not in tuple(self.attributes):
            self.attributes = self.attributes.plus(new)

    def remove_attribute(self, name: str) -> None:
        """Remove an attribute, if it is there."""
        if name in self.attributes:
            self.attributes = self.attributes.without(name)
