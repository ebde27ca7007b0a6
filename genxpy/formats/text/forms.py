"""Reads the common forms of instruction by splitting their text, without tokens.

A form that these don't match raises `Miss`. They accept nothing that the general parser refuses.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import lru_cache
from operator import attrgetter
from typing import Any, TypeAlias

from genxpy.formats.text.instructions import LISTED
from genxpy.formats.text.keywords import FLAGS
from genxpy.formats.text.module import ModuleParser
from genxpy.formats.text.tables import Constants, Miss, Operands, Table, Types, split
from genxpy.formats.text.type_rules import is_valid_cast, result_type
from genxpy.ir.containers.function import Function
from genxpy.ir.containers.module import Module
from genxpy.ir.instructions import computations as operations
from genxpy.ir.instructions import memory, terminators
from genxpy.ir.instructions.calls import Call, GenXIntrinsic, RegionCall, Signature, callee_class
from genxpy.ir.instructions.instruction import Instruction
from genxpy.ir.values.constants import ConstantInt
from genxpy.ir.values.metadata import MetadataOperand
from genxpy.ir.values.names import unquote
from genxpy.ir.values.types import I1, LABEL, METADATA, VOID, FloatType, IntType, PointerType, Type
from genxpy.ir.values.value import Value

Parts: TypeAlias = tuple[type[Instruction], Type, tuple[Value, ...], Any, tuple[str, ...]]
"""An instruction's class, type, operands, detail and flags."""

_FLAGS = re.compile(f"(?:(?:{'|'.join(sorted(FLAGS))}) )+")
_INCOMING = re.compile(r"\[ ((?:[^,<\]]++|<[^<>]*+>)++), (%[-\w$.]+) \](?:, (?=\[)|$)", re.ASCII)
_CALL_HEAD = re.compile(
    r"(?:(spir_func) )?([^@]+) @([-a-zA-Z$._][-\w$.]*)(?: #(\d{1,9}))?", re.ASCII
)
_type_of = attrgetter("type")
_ACCESSES = {"": memory.Access()} | {str(1 << n): memory.Access(1 << n) for n in range(13)}


CallForm: TypeAlias = tuple[Function, Signature, Type, tuple[str, ...], list[Type], type[Call], int]
"""All of a direct call but its arguments: callee, detail, result, flags, parameters, its class if
its strides are constant, and where those start among the arguments (0 unless it is a region)."""


def take_flags(text: str) -> tuple[tuple[str, ...], str]:
    match = _FLAGS.match(text)
    return (_flag_words(match[0]), text[match.end() :]) if match else ((), text)


@lru_cache(maxsize=256)
def _flag_words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


@lru_cache(maxsize=4096)
def _call_head(text: str) -> tuple[Any, ...] | None:
    """The tail marker, flags, convention, result type, callee and attribute group of a call."""
    tail = "tail" if text.startswith("tail call ") else None
    flags, text = take_flags(text.removeprefix("tail call " if tail else "call "))
    match = _CALL_HEAD.fullmatch(text)
    return (tail, flags, *match.groups()) if match else None


class FormParser(ModuleParser):
    def __init__(self, module: Module) -> None:
        super().__init__(module)
        self.types = Types(self)
        self.constants = Constants(self, self.types)
        self.start_operands()
        self.nodes = Table(self, "metadata", self.metadata)
        self.call_forms: dict[str, CallForm] = {}
        self._casts: dict[tuple[str, Type, str], Type] = {}

    def start_operands(self) -> None:
        self.operands = Operands(self, self.constants)
        self.operand = self.operands.__getitem__

    def _typed_list(self, text: str) -> tuple[Value, ...]:
        return tuple(map(self.operand, split(text)))

    def _two(self, text: str) -> tuple[Value, Value]:
        left, *right = split(text)
        lhs = self.operands[left]
        return lhs, self.operands[f"{lhs.type.text} {', '.join(right)}"]

    def binary_form(self, opcode: str, text: str) -> Parts:
        flags: tuple[str, ...] = ()
        if text[:1] not in "<i":
            flags, text = take_flags(text)
        left, _, right = text.partition(", ")
        if "%" in left:
            lhs = self.operands[left]
            rhs = self.operands[f"{lhs.type.text} {right}"]
        else:
            lhs, rhs = self._two(text)
        type = lhs.type
        if type.scalar.__class__ is not (FloatType if opcode[0] == "f" else IntType):
            raise Miss
        return operations.BinaryOp, type, (lhs, rhs), None, flags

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
        """`opcode` is `call`, or `tail`."""
        head, _, listed = text.partition("(")
        while "@" not in head and listed:  # the bracket was part of the result's type
            more, _, listed = listed.partition("(")
            head += "(" + more
        listed, closer, suffix = listed.rpartition(")")
        key = f"{opcode} {head}{suffix}"
        form = self.call_forms.get(key) or self._call_form(key)
        if not closer or suffix[:1] not in " ":
            raise Miss
        callee, signature, result, flags, parameters, kind, strides = form
        pieces = listed.split(", ")
        if len(pieces) != len(parameters):
            pieces = split(listed) if listed else []
        if listed[:1] == "m":
            arguments = [*map(self._metadata_argument, pieces)]
        else:
            arguments = [*map(self.operand, pieces)]
        if [*map(_type_of, arguments)] != parameters:
            raise Miss
        if strides:
            width = arguments[strides + 1]
            if not (
                type(width) is ConstantInt
                and type(arguments[strides]) is type(arguments[strides + 2]) is ConstantInt
                and width.value > 0
            ):
                kind = GenXIntrinsic
        arguments.append(callee)
        return kind, result, tuple(arguments), signature, flags

    def _metadata_argument(self, text: str) -> Value:
        if text[:9] != "metadata ":
            raise Miss
        return MetadataOperand(self.metadata_piece(text[9:]))

    def metadata_piece(self, text: str) -> Any:
        if text[:1] != "!":
            return self.operands[text]
        if text[1:2] == '"' and text.count('"') == 2 and text[-1] == '"':
            return unquote(text[1:])
        if text[1:].isdigit() and text.isascii() and len(text) < 11:
            return self.numbered_node(int(text[1:]), self.place)
        return self.nodes.read(text) if "%" in text else self.nodes[text]

    def _call_form(self, key: str) -> CallForm:
        tail, flags, convention, result, name, group = _call_head(key) or (None,) * 6
        callee = self.module._symbols.get(name)
        if not isinstance(callee, Function) or callee.type.address_space:
            raise Miss
        type = callee.value_type
        if type.variadic or type.result.text != result or self.module.layout.default_space("P"):
            raise Miss
        signature = Signature(type, tail, convention, attributes=self.group_attributes(group))
        kind = callee_class(callee.intrinsic, type)
        strides = kind._first_stride if issubclass(kind, RegionCall) else 0
        form = (callee, signature, type.result, flags or (), [*type.parameters], kind, strides)
        self.call_forms[key] = form
        return form


_P = FormParser
_FORMS: dict[str, Callable[[Any, str, str], Parts]] = {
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
FORMS = {word: (form, "call" if word == "tail" else word) for word, form in _FORMS.items()}
"""By an instruction's first word: what reads it, and its opcode."""
