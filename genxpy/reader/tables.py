"""Tables from a piece of a line, such as `<8 x i32> %x`, to what it spells."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from genxpy.diagnostics import GenxpyError
from genxpy.ir.constants import ConstantInt
from genxpy.ir.types import IntType, Type
from genxpy.ir.values import Value

if TYPE_CHECKING:
    from genxpy.reader.bodies import BodyParser

_T = TypeVar("_T")
_NAME = re.compile(r"[-\w$.]+", re.ASCII)
_NUMBER = re.compile(r"-?[0-9]{1,20}")
_OWN = re.compile(r'[%@!*;"]|addrspace')  # what makes a piece mean something in one module only
_SHARED_SIZE, _SHARED_LENGTH = 1 << 14, 600


class Miss(Exception):
    """This line is not of a common form; the general parser must read it."""


class Table(dict[str, _T]):
    """Parses each distinct piece once. Those that mean the same in any module go in `shared`."""

    def __init__(self, parser: BodyParser, parse: Callable[[], _T], shared: dict[str, _T]) -> None:
        self.parser, self.parse, self.shared = parser, parse, shared

    def __missing__(self, text: str) -> _T:
        found = self.shared.get(text)
        if found is None:
            found = self.read(text)
            if len(text) < _SHARED_LENGTH and not _OWN.search(text):
                if len(self.shared) >= _SHARED_SIZE:
                    self.shared.clear()
                self.shared[text] = found
        self[text] = found
        return found

    def read(self, text: str) -> _T:
        if ";" in text or "/" in text:  # a comment, which may hide the rest of the line
            raise Miss
        try:
            return self.parser.parse_apart(text, self.parse)
        except GenxpyError:
            raise Miss from None


class Constants(Table[Value]):
    """Typed constants."""

    def __init__(self, parser: BodyParser, types: Table[Type], shared: dict[str, Value]) -> None:
        super().__init__(parser, parser.typed_constant, shared)
        self.types = types

    def read(self, text: str) -> Value:
        spelt, _, number = text.partition(" ")
        if spelt[:1] == "i" and _NUMBER.fullmatch(number):
            type = self.types[spelt]
            if isinstance(type, IntType):
                return ConstantInt(type, int(number))
        return super().read(text)


class Operands(dict[str, Value]):
    """Typed operands within one function. Each definition enters itself, as `type %name`.

    So a hit has checked the type as well.
    """

    def __init__(self, parser: BodyParser, constants: Constants) -> None:
        self.parser, self.constants = parser, constants

    def __missing__(self, text: str) -> Value:
        spelt, local, name = text.rpartition(" %")
        if not local or not _NAME.fullmatch(name):
            found = self[text] = self.constants[text]
            return found
        if len(name) > 10 and name.isdigit():
            raise Miss
        type = self.constants.types[spelt]
        return self.parser.local(int(name) if name.isdigit() else name, type, self.parser.place)
