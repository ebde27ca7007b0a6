"""Spells attributes as LLVM does: in its order, and a function's as a numbered group."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cached_property
from itertools import count
from typing import TYPE_CHECKING

from genxpy.ir.values.attributes import KEYWORDS, Attribute, AttributeGroup, Attributes

if TYPE_CHECKING:
    from genxpy.ir.containers.module import Module

_RANKS = {name: rank for rank, name in enumerate(KEYWORDS)}
_REFERENCE = re.compile(r'"[^"]*"|;.*|#(\d{1,10})')


def in_order(attributes: Iterable[Attribute]) -> tuple[Attribute, ...]:
    def place(attribute: Attribute) -> tuple[bool, int, str]:
        rank = 0 if attribute.quoted else _RANKS.get(attribute.name, len(_RANKS))
        return attribute.quoted, rank, attribute.name

    return tuple(sorted(attributes, key=place))


def inline(attributes: Attributes) -> str:
    """Those of a parameter or a result."""
    return " ".join([attribute.text() for attribute in in_order(attributes)]) if attributes else ""


class Groups:
    """The module's attribute groups, and the `new` ones that one printing of it needs.

    With no module, all are new.
    """

    def __init__(self, module: Module | None) -> None:
        self._module = module
        self.new: list[AttributeGroup] = []

    def reference(self, attributes: Attributes) -> str:
        if self._module and all(isinstance(item, AttributeGroup) for item in attributes.items):
            return str(attributes)
        if not (members := in_order(attributes)):
            return ""
        if members not in self._numbers:
            group = AttributeGroup(next(n for n in count() if n not in self._taken))
            group.attributes, self._numbers[members] = members, group.number
            self._taken.add(group.number)
            self.new.append(group)
        return f"#{self._numbers[members]}"

    @cached_property
    def _numbers(self) -> dict[tuple[Attribute, ...], int]:
        statements = self._module._statements if self._module else ()
        groups = [item for item in statements if isinstance(item, AttributeGroup)]
        return {in_order(group.attributes): group.number for group in reversed(groups)}

    @cached_property
    def _taken(self) -> set[int]:
        """A file may use a group that it never defines, and that one must stay empty."""
        source = self._module._lines if self._module else ()
        lines = "\n".join([line for line in source if "#" in line])
        return {int(number) for number in _REFERENCE.findall(lines) if number}
