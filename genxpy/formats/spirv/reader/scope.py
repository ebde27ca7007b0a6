"""Spells each id as an LLVM operand, inside a function or outside any."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from genxpy.formats.spirv.reader.index import Index
from genxpy.formats.spirv.reader.listing import Listing, Names
from genxpy.formats.spirv.reader.stream import Corrupt, Op
from genxpy.formats.spirv.reader.types import Types
from genxpy.formats.spirv.words import words_number
from genxpy.ir import VOID, FunctionType, PointerType, Type
from genxpy.ir.containers.module import Host
from genxpy.ir.values.names import spell

_FORWARD = re.compile("\0(\\d+)\0")
_MAX_NAME = 250  # characters; LLVM cuts the names of locals at 1024 bytes


class Operand(NamedTuple):
    type: Type
    text: str

    def __str__(self) -> str:
        return f"{self.type} {self.text}"

    @property
    def pointee(self) -> Type:
        if not isinstance(self.type, PointerType) or self.type.pointee is None:
            raise Corrupt(f"it needs a pointer, not a {self.type}")
        return self.type.pointee

    @property
    def space(self) -> int:
        return self.type.address_space if isinstance(self.type, PointerType) else 0


class Parameter(NamedTuple):
    type: Type
    attributes: list[str]
    conversion: int = 0
    """The id that converts a kernel's surface or pointer to the type that the parameter takes."""


class Signature(NamedTuple):
    symbol: str
    linkage: str
    convention: str
    written: FunctionType
    """As SPIR-V has it."""
    type: FunctionType
    result_attributes: list[str]
    parameters: list[Parameter]
    attributes: list[str]
    metadata: str


class Unit:
    """What the whole module shares."""

    def __init__(self, index: Index, listing: Listing, host: Host) -> None:
        self.index = index
        self.listing = listing
        self.host = host
        self.types = Types(index, listing)
        self.values: dict[int, Operand] = {}
        self.signatures: dict[int, Signature] = {}
        self.alias_nodes: dict[int, str] = {}

    def value(self, id: int) -> Operand:
        found = self.values.get(id)
        if found is None:
            raise Corrupt(f"%{id}, an Op{self.index.defined(id).name}, is no value here")
        return found

    def number(self, id: int) -> int | None:
        words = self.index.literal(id)
        return None if words is None else words_number(words[:2])


class Body:
    """The lines of one function."""

    def __init__(self, unit: Unit) -> None:
        self.unit = unit
        self.types = unit.types
        self.listing = unit.listing
        self.values: dict[int, Operand] = {}
        self.location = ""
        """The `!dbg` of what is being read."""
        self._labels: dict[int, str] = {}
        self._lines: list[tuple[str, int]] = []
        self._names = Names()
        self._count = 0

    def fresh(self, id: int = 0) -> str:
        """The id's own name, or else the next number."""
        if name := self.unit.index.names.get(id):
            return spell(self._names.claim(name[:_MAX_NAME]))
        self._count += 1
        return str(self._count - 1)

    def value(self, id: int) -> Operand:
        found = self.values.get(id) or self.unit.values.get(id)
        if found is None:  # it may come later; `finish` finds out
            op = self.unit.index.defined(id)
            found = Operand(self.types[op.type], f"\0{id}\0") if op.type else self.unit.value(id)
        return found

    def typed(self, id: int, type: Type) -> Operand:
        found = self.value(id)
        if found.type is not type:
            raise Corrupt(f"%{id} is a {found.type}, where a {type} must be")
        return found

    def label(self, id: int) -> str:
        self.unit.index.defined(id, "Label")
        return self._labels.get(id) or f"\0{id}\0"

    def start_block(self, id: int) -> None:
        name = self.fresh(id)
        self._labels[id] = f"%{name}"
        if self._lines:
            self.line("")
        if self._lines or not name.isdigit():
            self.line(f"{name}:")

    def line(self, text: str) -> None:
        self.listing.spend(len(text))
        self._lines.append((text, self.listing.offset))

    def do(self, text: str) -> None:
        """An instruction without a result."""
        self.line(f"  {text}{self.location}")

    def temporary(self, type: Type, text: str, id: int = 0) -> Operand:
        if type is VOID:
            self.do(text)
            return Operand(type, "undef")
        name = self.fresh(id)
        self.line(f"  %{name} = {text}{self.location}")
        return Operand(type, f"%{name}")

    def define(self, op: Op, type: Type, text: str) -> None:
        """The instruction that gives `op` its result. `type` is the one that LLVM works out."""
        self.alias(op, self.temporary(type, text, op.id))

    def alias(self, op: Op, value: Operand) -> None:
        if op.type and self.types[op.type] is not value.type:
            raise Corrupt(f"its operands give a {value.type}, not a {self.types[op.type]}")
        self.values[op.id] = value

    def cast(self, value: Operand, type: Type) -> Operand:
        return value if value.type is type else self.temporary(type, f"bitcast {value} to {type}")

    def call_text(
        self,
        name: str,
        result: Type,
        arguments: Sequence[Operand],
        attributes: Iterable[str] = ("nounwind",),
        flags: str = "",
    ) -> str:
        """A call of a function that stands for an instruction."""
        parameters = self.listing.join(argument.type for argument in arguments)
        callee = self.listing.declare(name, result.text, parameters, attributes)
        convention = "" if name.startswith("llvm.") else "spir_func "
        return f"call {flags}{convention}{result} {callee}({self.listing.join(arguments)})"

    def finish(self) -> list[tuple[str, int]]:
        def resolve(match: re.Match[str]) -> str:
            id = int(match[1])
            text = self.values[id].text if id in self.values else self._labels.get(id)
            if text is None:
                raise Corrupt(f"%{id} is not defined in this function")
            self.listing.spend(len(text))
            return text

        for index, (text, offset) in enumerate(self._lines):
            if "\0" in text:
                self.listing.offset = offset
                self._lines[index] = _FORWARD.sub(resolve, text), offset
        return self._lines
