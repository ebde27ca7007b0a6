"""Tables from a piece of a line, such as `<8 x i32> %x`, to what it spells."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial
from operator import attrgetter
from typing import Any, TypeVar

from genxpy import ir
from genxpy.diagnostics import GenxpyError
from genxpy.formats.text.general.module import ModuleParser
from genxpy.formats.text.general.values import UndefinedGlobal
from genxpy.formats.text.limits import MAX_NESTING
from genxpy.ir.values.metadata import Attachments, Metadata
from genxpy.ir.values.names import unquote
from genxpy.ir.values.types import LABEL, METADATA

_T = TypeVar("_T")
NAME = re.compile(r"[-\w$.]+", re.ASCII)
_NUMBER = re.compile(r"-?[0-9]{1,20}")
_PIECE = re.compile(
    r'(?:[^,<({"]++|<[^<>]*+>|\((?:[^()]++|\([^()]*+\))*+\)|\{[^{}]*+\}|"[^"]*+")++'
)
_VECTOR = re.compile(r"<([1-9][0-9]{0,3}) x (i[0-9]+|half|float|double)>")
_FUNCTION_POINTER = re.compile(r"([^()]+) \((.*)\)\*")
_ATTACHMENT = re.compile(r"([a-zA-Z_][-\w.]*) !(\d{1,9})", re.ASCII)
_UNPORTABLE = re.compile(r'addrspace\("|<\d{4,} x [^<>]*> splat')
_SHARED_SIZE, _SHARED_LENGTH = 1 << 13, 5000
type_of = attrgetter("type")
_shared: dict[tuple[str, bool], dict[str, Any]] = {}


class Miss(Exception):
    """This line is not of a common form; the general reader must read it."""


def split(text: str) -> list[str]:
    """The items of a list. A wrong split gives a piece that no table holds."""
    if "(" in text or "{" in text or '"' in text:
        pieces = _PIECE.findall(text)
        if ",".join(pieces) != text:
            raise Miss
        return [piece.removeprefix(" ") for piece in pieces]
    if "> <" not in text:
        return text.split(", ") if text else []
    first, *vectors = text.split("> <")
    pieces = first.split(", ")
    for vector in vectors:
        lanes, closer, rest = vector.partition(">")
        end, *more = rest.split(", ")
        pieces[-1:] = (f"{pieces[-1]}> <{lanes}{closer}{end}", *more)
    return pieces


def _is_portable(text: str) -> bool:
    """Whether a piece means the same in any module, and is small enough to keep."""
    if "%" in text or "@" in text or "#" in text or len(text) > _SHARED_LENGTH:
        return False
    if "(" in text and _UNPORTABLE.search(text):
        return False
    return text.count("!") == text.count("!DIExpression")


class Table(dict[str, _T]):
    """Reads each distinct piece once. One that means the same in any module is kept for all."""

    def __init__(self, module: ir.Module, kind: str, read: Callable[[str], _T]) -> None:
        self.read, self.conflicts = read, module._conflicts
        self.shared: dict[str, _T] = _shared.setdefault((kind, module._typed_pointers), {})

    def __missing__(self, text: str) -> _T:
        found = self.shared.get(text)
        if found is None:
            found = self.read(text)
            if _is_portable(text) and not self.conflicts:
                if len(self.shared) >= _SHARED_SIZE:
                    self.shared.clear()
                self.shared[text] = found
        self[text] = found
        return found


class Tables:
    """Those of one module. Each builds the commonest pieces itself, and has the rest parsed."""

    def __init__(self, parser: ModuleParser) -> None:
        self.parser, module = parser, parser.module
        self.types = Table(module, "types", self._type)
        self.parameters = Table(module, "parameters", self._parameter)
        self.prototypes = Table(module, "prototypes", self._prototype)
        self.constants = Table(module, "constants", self._constant)
        self.constant_lists = Table(module, "constant lists", self._constant_list)
        self.attributes = Table(module, "attributes", partial(self.parse, parser.attributes.read))
        self.nodes = Table(module, "nodes", partial(self.parse, parser.metadata.operand))
        self.attachments = Table(module, "attachments", self._attachments)

    def parse(self, parse: Callable[[], _T], text: str) -> _T:
        if ";" in text or "/*" in text:  # a comment may hide the rest of the line
            raise Miss
        try:
            return self.parser.lex.parse_apart(text, parse)
        except (GenxpyError, UndefinedGlobal):
            raise Miss from None

    def _type(self, text: str) -> ir.Type:
        if match := _VECTOR.fullmatch(text):
            return ir.VectorType(self.types[match[2]], int(match[1]))
        match = _FUNCTION_POINTER.fullmatch(text)
        if match and "..." not in text and " (" not in match[2]:
            _, type, attributes = self.prototypes[f"{match[1]}\n{match[2]}"]
            if type.depth < MAX_NESTING and not attributes:
                return type
        return self.parse(self.parser.types.value_type, text)

    def _parameter(self, text: str) -> tuple[ir.Type, ir.Attributes]:
        if text in self.types or text[-1:] in ">*" or text.isalnum():
            return self.types[text], ir.NO_ATTRIBUTES
        return self.parse(
            lambda: (self.parser.types.value_type(), self.parser.attributes.read()), text
        )

    def _prototype(
        self, text: str
    ) -> tuple[ir.FunctionType, ir.PointerType, tuple[ir.Attributes, ...]]:
        """From a result type, a newline and unnamed parameters: the function's type, a pointer to
        it, and the parameters' attributes if any has one."""
        result, _, listed = text.partition("\n")
        parameters = [*map(self.parameters.__getitem__, split(listed))]
        types, attributes = zip(*parameters, strict=True) if parameters else ((), ())
        type = ir.FunctionType(ir.VOID if result == "void" else self.types[result], types)
        return type, self.parser.types.pointer_to(type), attributes if any(attributes) else ()

    def _constant(self, text: str) -> ir.Constant:
        spelt, _, word = text.rpartition(" ")
        if word[-1:] == ">":
            spelt, _, lanes = text.partition("> <")
            type = self.types[spelt + ">"] if lanes and "<" not in lanes else None
            if isinstance(type, ir.VectorType) and not type.scalable:
                members, types = self._constant_list(lanes[:-1])
                if types == (type.element,) * type.count:
                    return ir.ConstantAggregate(type, members)
        elif word == "undef":
            if (type := self.types[spelt]) not in (LABEL, METADATA):
                return ir.Undef(type)
        elif word[:1] == "@":
            found = None if word[1:].isdigit() else self.parser.module._symbols.get(word[1:])
            if found and NAME.fullmatch(word, 1) and spelt == found.type.text:
                return found
        elif _NUMBER.fullmatch(word) and isinstance(type := self.types[spelt], ir.IntType):
            return ir.ConstantInt(type, int(word))
        return self.parse(self.parser.values.typed_constant, text)

    def _constant_list(self, text: str) -> tuple[tuple[ir.Constant, ...], tuple[ir.Type, ...]]:
        members = tuple(map(self.constants.__getitem__, split(text)))
        return members, tuple(map(type_of, members))

    def _attachments(self, text: str) -> Attachments:
        found: Attachments = ()
        for piece in text.split(", !"):
            if not (match := _ATTACHMENT.fullmatch(piece)):
                raise Miss
            found += ((match[1], self.node(match[2])),)
        return found

    def node(self, number: str) -> ir.MDNode:
        return self.parser.metadata.numbered_node(int(number), (0, 0))


class Operands(dict[str, ir.Value]):
    """The typed operands of the function that is being read.

    Each definition enters itself as `<8 x i32> %x`, so one lookup finds it and checks its type.
    """

    def __init__(self, tables: Tables) -> None:
        self.tables, self.scope = tables, tables.parser.scope

    def __missing__(self, text: str) -> ir.Value:
        if text[:9] == "metadata ":
            return ir.MetadataOperand(self.metadata(text[9:]))
        spelt, local, name = text.rpartition(" %")
        if not local or not NAME.fullmatch(name):
            return self.setdefault(text, self.tables.constants[text])
        if len(name) > 10 and name.isdigit():
            raise Miss
        type = self.tables.types[spelt]
        found = self.scope.local(int(name) if name.isdigit() else name, type, (0, 0))
        if type is LABEL:  # a block needs no stand-in until it is defined
            self[text] = found
        return found

    def metadata(self, text: str) -> Metadata:
        if text[:1] != "!":
            if text[:9] == "metadata ":
                raise Miss
            return None if text == "null" else self[text]
        if text[1:2] == '"' and text.count('"') == 2 and text[-1] == '"':
            return unquote(text[1:])
        if text[1:].isdigit() and text.isascii() and len(text) < 11:
            return self.tables.node(text[1:])
        return self.tables.nodes.read(text) if "%" in text else self.tables.nodes[text]
