"""Tables from a piece of a line, such as `<8 x i32> %x`, to what it spells."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar, cast

from genxpy.diagnostics import GenxpyError
from genxpy.formats.text.limits import MAX_NESTING
from genxpy.ir.values.attributes import Attributes
from genxpy.ir.values.constants import Constant, ConstantAggregate, ConstantInt, Undef
from genxpy.ir.values.types import (
    LABEL,
    METADATA,
    VOID,
    FunctionType,
    IntType,
    PointerType,
    Type,
    VectorType,
)
from genxpy.ir.values.value import Value

if TYPE_CHECKING:
    from genxpy.formats.text.bodies import BodyParser

_T = TypeVar("_T")
_NAME = re.compile(r"[-\w$.]+", re.ASCII)
_NUMBER = re.compile(r"-?[0-9]{1,20}")
_PIECE = re.compile(
    r'(?:[^,<({"]++|<[^<>]*+>|\((?:[^()]++|\([^()]*+\))*+\)|\{[^{}]*+\}|"[^"]*+")++'
)
_FUNCTION_POINTER = re.compile(r"([^()]+) \((.*)\)\*")
_OWN = re.compile(
    r'[%@#]|!(?!DIExpression)|addrspace\("'
)  # what makes a piece mean something in one module only
_SHARED_SIZE, _SHARED_LENGTH = 1 << 13, 2000
_shared: dict[tuple[str, bool], dict[str, Any]] = {}


class Miss(Exception):
    """This line is not of a common form; the general parser must read it."""


def split(text: str) -> list[str]:
    """The items of a list. A wrong split gives a piece that no table holds."""
    if "> <" not in text and "(" not in text and "{" not in text and '"' not in text:
        return text.split(", ")
    pieces = _PIECE.findall(text)
    if ",".join(pieces) != text:
        raise Miss
    return [piece.removeprefix(" ") for piece in pieces]


class Table(dict[str, _T]):
    """Parses each distinct piece once. One that means the same in any module is kept for all."""

    def __init__(
        self, parser: BodyParser, kind: str, parse: Callable[[], _T] | None = None
    ) -> None:
        self.parser, self.parse = parser, parse
        self.shared: dict[str, _T] = _shared.setdefault((kind, parser.typed_pointers), {})

    def __missing__(self, text: str) -> _T:
        found = self.shared.get(text)
        if found is None:
            found = self.read(text)
            plain = not self.parser.module._conflicts and not _OWN.search(text)
            if plain and len(text) < _SHARED_LENGTH and self.is_small(found):
                if len(self.shared) >= _SHARED_SIZE:
                    self.shared.clear()
                self.shared[text] = found
        self[text] = found
        return found

    def is_small(self, found: _T) -> bool:
        return True

    def read(self, text: str) -> _T:
        # A comment may hide the rest of the line.
        if self.parse is None or ";" in text or "/*" in text:
            raise Miss
        try:
            return self.parser.parse_apart(text, self.parse)
        except GenxpyError:
            raise Miss from None


class Types(Table[Type]):
    def __init__(self, parser: BodyParser) -> None:
        super().__init__(parser, "types", parser.value_type)

    def read(self, text: str) -> Type:
        match = _FUNCTION_POINTER.fullmatch(text)
        if match and "..." not in text and " (" not in match[2]:
            type = self.parser.pointer_to(self.function(match[1], match[2]))
            if type.depth < MAX_NESTING:
                return type
        return super().read(text)

    def function(self, result: str, parameters: str) -> FunctionType:
        types = map(self.__getitem__, split(parameters) if parameters else ())
        return FunctionType(VOID if result == "void" else self[result], types)


class Prototypes(Table[tuple[FunctionType, PointerType, tuple[Attributes, ...]]]):
    """From a result type, a newline and unnamed parameters: the function's type and its own type,
    and the parameters' attributes if any has one."""

    def __init__(self, parser: BodyParser, types: Types) -> None:
        super().__init__(parser, "prototypes")
        self.types, self.parameters = types, Table(parser, "parameters", self.parameter)

    def parameter(self) -> tuple[Type, Attributes]:
        return self.parser.value_type(), self.parser.attributes()

    def read(self, text: str) -> tuple[FunctionType, PointerType, tuple[Attributes, ...]]:
        result, _, listed = text.partition("\n")
        parameters = [*map(self.parameters.__getitem__, split(listed))] if listed else []
        attributes = tuple([given for _, given in parameters])
        types = [type for type, _ in parameters]
        type = FunctionType(VOID if result == "void" else self.types[result], types)
        return type, self.parser.pointer_to(type), attributes if any(attributes) else ()


class Constants(Table[Value]):
    """Typed constants."""

    def __init__(self, parser: BodyParser, types: Types) -> None:
        super().__init__(parser, "constants", parser.typed_constant)
        self.types = types

    def is_small(self, found: Value) -> bool:
        return found.type.lanes <= 512 or not isinstance(found, ConstantAggregate)

    def read(self, text: str) -> Value:
        spelt, _, word = text.rpartition(" ")
        if word[-1:] == ">":
            spelt, _, lanes = text.partition("> <")
            type = self.types[spelt + ">"] if lanes and "<" not in lanes else None
            if isinstance(type, VectorType) and not type.scalable:
                members = [*map(self.__getitem__, split(lanes[:-1]))]
                if [member.type for member in members] == [type.element] * type.count:
                    return ConstantAggregate(type, cast("list[Constant]", members))
        elif word == "undef":
            if (type := self.types[spelt]) not in (LABEL, METADATA):
                return Undef(type)
        elif word[:1] == "@":
            found = None if word[1:].isdigit() else self.parser.module._symbols.get(word[1:])
            if found and _NAME.fullmatch(word, 1) and spelt == found.type.text:
                return found
        elif _NUMBER.fullmatch(word) and isinstance(type := self.types[spelt], IntType):
            return ConstantInt(type, int(word))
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
