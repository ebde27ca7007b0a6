"""Reads the common forms of instruction by splitting their text, without tokens.

A form that these don't match raises `Miss`. They accept nothing that the general parser refuses.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

from genxpy.ir import memory, operations, terminators
from genxpy.ir.calls import Call, Signature
from genxpy.ir.function import Function
from genxpy.ir.instruction import Instruction
from genxpy.ir.metadata import MetadataOperand
from genxpy.ir.module import Module
from genxpy.ir.types import I1, LABEL, METADATA, VOID, FloatType, IntType, PointerType, Type
from genxpy.ir.values import Value
from genxpy.reader.instructions import LISTED
from genxpy.reader.keywords import FLAGS
from genxpy.reader.module import ModuleParser
from genxpy.reader.rules import is_valid_cast, result_type
from genxpy.reader.tables import Constants, Miss, Operands, Table

Parts: TypeAlias = tuple[type[Instruction], Type, tuple[Value, ...], Any, tuple[str, ...]]
"""An instruction's class, type, operands, detail and flags."""

_PIECE = re.compile(r"(?:[^,<({]++|<[^<>]*+>|\([^()]*+\)|\{[^{}]*+\})++")
_INCOMING = re.compile(r"\[ ((?:[^,<\]]++|<[^<>]*+>)++), (%[-\w$.]+) \](?:, (?=\[)|$)", re.ASCII)
_CALL_HEAD = re.compile(
    r"(?:(spir_func) )?([^@]+) @([-a-zA-Z$._][-\w$.]*)(?: #(\d{1,9}))?", re.ASCII
)
_ACCESSES = {"": memory.Access()} | {str(1 << n): memory.Access(1 << n) for n in range(13)}

SHARED_TYPES: dict[str, Type] = {}
SHARED_CONSTANTS: dict[str, Value] = {}


class CallForm(NamedTuple):
    """All of a direct call but its arguments."""

    callee: Function
    signature: Signature
    flags: tuple[str, ...]
    parameters: list[Type]


def split(text: str) -> list[str]:
    """The items of a list. A wrong split gives a piece that no table holds."""
    if "> <" not in text and "(" not in text and "{" not in text:
        return text.split(", ")
    pieces = _PIECE.findall(text)
    if ",".join(pieces) != text:
        raise Miss
    return [piece.removeprefix(" ") for piece in pieces]


def take_flags(text: str) -> tuple[tuple[str, ...], str]:
    flags: tuple[str, ...] = ()
    while True:
        word, _, rest = text.partition(" ")
        if word not in FLAGS:
            return flags, text
        flags, text = (*flags, word), rest


class FormParser(ModuleParser):
    def __init__(self, module: Module) -> None:
        super().__init__(module)
        self.types = Table(self, self.value_type, SHARED_TYPES)
        self.constants = Constants(self, self.types, SHARED_CONSTANTS)
        self.operands = Operands(self, self.constants)
        self.nodes = Table(self, self.metadata, {})
        self.call_forms: dict[str, CallForm | None] = {}
        self._casts: dict[tuple[str, Type, str], Type] = {}

    def _typed_list(self, text: str) -> tuple[Value, ...]:
        return tuple(map(self.operands.__getitem__, split(text)))

    def _two(self, text: str) -> tuple[Value, Value]:
        pieces = (
            split(text) if ">," in text or ")" in text or text[-1:] == ">" else text.split(", ")
        )
        if len(pieces) != 2:
            raise Miss
        lhs = self.operands[pieces[0]]
        return lhs, self.operands[f"{lhs.type.text} {pieces[1]}"]

    def binary_form(self, opcode: str, text: str) -> Parts:
        flags, text = ((), text) if text[:1] in "<i" else take_flags(text)
        operands = self._two(text)
        type = operands[0].type
        if not isinstance(type.scalar, FloatType if opcode[0] == "f" else IntType):
            raise Miss
        return operations.BinaryOp, type, operands, None, flags

    def compare_form(self, opcode: str, text: str) -> Parts:
        flags, text = take_flags(text)
        predicate, _, text = text.partition(" ")
        operands = self._two(text)
        type = result_type(opcode, operands)
        if type is None or predicate not in operations.PREDICATES[opcode]:
            raise Miss
        return operations.Compare, type, operands, predicate, flags

    def cast_form(self, opcode: str, text: str) -> Parts:
        flags, text = ((), text) if text[:1] in "<i" else take_flags(text)
        text, _, target = text.rpartition(" to ")
        source = self.operands[text]
        type = self._casts.get(key := (opcode, source.type, target))
        if type is None:
            if not is_valid_cast(opcode, source.type, self.types[target]):
                raise Miss
            type = self._casts[key] = self.types[target]
        return operations.Cast, type, (source,), None, flags

    def listed_form(self, opcode: str, text: str) -> Parts:
        flags, text = take_flags(text)
        operands = self._typed_list(text)
        type = result_type(opcode, operands)
        if type is None:
            raise Miss
        return LISTED[opcode], type, operands, None, flags

    def phi_form(self, opcode: str, text: str) -> Parts:
        flags, text = take_flags(text)
        spelt, _, text = text.partition(" [")
        type, table = self.types[spelt], self.operands
        values, blocks, position, text = [], [], 0, "[" + text
        while position < len(text):
            match = _INCOMING.match(text, position)
            if match is None:
                raise Miss
            values.append(table[f"{spelt} {match[1]}"])
            blocks.append(table["label " + match[2]])
            position = match.end()
        return operations.Phi, type, tuple(values), tuple(blocks), flags

    def _points_to(self, pointer: Value, pointee: Type) -> None:
        type = pointer.type
        if not isinstance(type, PointerType) or type.pointee not in (None, pointee):
            raise Miss
        if pointee is LABEL or pointee is METADATA or pointee.text == "token":
            raise Miss

    def access_form(self, opcode: str, text: str) -> Parts:
        text, aligned, align = text.partition(", align ")
        pieces, access = split(text), _ACCESSES.get(align)
        if len(pieces) != 2 or access is None or (aligned and not align):
            raise Miss
        pointer = self.operands[pieces[1]]
        if opcode == "load":
            self._points_to(pointer, type := self.types[pieces[0]])
            return memory.Load, type, (pointer,), access, ()
        value = self.operands[pieces[0]]
        self._points_to(pointer, value.type)
        return memory.Store, VOID, (value, pointer), access, ()

    def gep_form(self, opcode: str, text: str) -> Parts:
        flags, text = take_flags(text)
        spelt, _, text = text.partition(", ")
        source, operands = self.types[spelt], self._typed_list(text)
        self._points_to(operands[0], source)
        type = result_type(opcode, operands, source)
        if type is None:
            raise Miss
        return memory.GetElementPtr, type, operands, source, flags

    def branch_form(self, opcode: str, text: str) -> Parts:
        operands = self._typed_list(text)
        if [value.type for value in operands] not in ([LABEL], [I1, LABEL, LABEL]):
            raise Miss
        return terminators.Branch, VOID, operands, None, ()

    def return_form(self, opcode: str, text: str) -> Parts:
        operands = () if text == "void" else (self.operands[text],)
        if (operands[0].type if operands else VOID) is not self.return_type:
            raise Miss
        return terminators.Return, VOID, operands, None, ()

    def call_parts(self, opcode: str, text: str) -> Parts:
        """`opcode` is `call`, or `tail`. The class is left for the caller to narrow."""
        start = text.find("(", text.find("@"))
        listed, closer, suffix = text[start + 1 :].rpartition(")")
        key = f"{opcode} {text[:start]}{suffix}"
        try:
            form = self.call_forms[key]
        except KeyError:
            form = self.call_forms[key] = self._call_form(key)
        if form is None or start < 0 or not closer or suffix[:1] not in " ":
            raise Miss
        if listed[:9] == "metadata ":
            arguments: list[Value] = [*map(self._metadata_argument, split(listed))]
        else:
            arguments = [*map(self.operands.__getitem__, split(listed))] if listed else []
        if [value.type for value in arguments] != form.parameters:
            raise Miss
        signature = form.signature
        return Call, signature.type.result, (*arguments, form.callee), signature, form.flags

    def _metadata_argument(self, text: str) -> Value:
        if text[:9] != "metadata ":
            raise Miss
        return MetadataOperand(self.metadata_piece(text[9:]))

    def metadata_piece(self, text: str) -> Any:
        if text[:1] != "!":
            return self.operands[text]
        if text[1:].isdigit() and text.isascii() and len(text) < 11:
            return self.numbered_node(int(text[1:]), self.place)
        return self.nodes.read(text) if "%" in text else self.nodes[text]

    def _call_form(self, key: str) -> CallForm | None:
        tail = "tail" if key.startswith("tail call ") else None
        flags, text = take_flags(key.removeprefix("tail call " if tail else "call "))
        match = _CALL_HEAD.fullmatch(text)
        callee = self.module._symbols.get(match[3]) if match else None
        if not match or not isinstance(callee, Function) or callee.address_space:
            return None
        type = callee.value_type
        if type.variadic or type.result.text != match[2] or self.module.layout.default_space("P"):
            return None
        attributes = self.group_attributes(match[4])
        signature = Signature(type, tail, match[1], attributes=attributes)
        return CallForm(callee, signature, flags, list(type.parameters))


_P = FormParser
FORMS: dict[str, Callable[[Any, str, str], Parts]] = {
    **dict.fromkeys([*operations.INTEGER_OPCODES, *operations.FLOAT_OPCODES], _P.binary_form),
    **dict.fromkeys(operations.PREDICATES, _P.compare_form),
    **dict.fromkeys(operations.CAST_OPCODES, _P.cast_form),
    **dict.fromkeys(LISTED, _P.listed_form),
    **dict.fromkeys(["load", "store"], _P.access_form),
    **dict.fromkeys(["call", "tail"], _P.call_parts),
    "phi": _P.phi_form,
    "getelementptr": _P.gep_form,
    "br": _P.branch_form,
    "ret": _P.return_form,
}
