"""Reads the common instructions, other than calls, by splitting their text."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeAlias

from genxpy import ir
from genxpy.formats.text.general.instructions import LISTED
from genxpy.formats.text.general.keywords import BINARY_OPCODES, FLAGS
from genxpy.formats.text.quick.tables import Miss, Operands, split, type_of
from genxpy.ir.instructions.computations import CAST_OPCODES, PREDICATES
from genxpy.ir.instructions.type_rules import is_valid_cast, result_type
from genxpy.ir.values.types import LABEL, METADATA, TOKEN, FloatType, IntType

Parts: TypeAlias = tuple[type[ir.Instruction], ir.Type, tuple[ir.Value, ...], Any, tuple[str, ...]]
"""An instruction's class, type, operands, detail and flags."""

_FLAGS = re.compile(f"(?:(?:{'|'.join(sorted(FLAGS))}) )+")
_BRANCHES = ((LABEL,), (ir.I1, LABEL, LABEL))
_ACCESSES = {"": ir.Access()} | {str(1 << n): ir.Access(1 << n) for n in range(13)}


def take_flags(text: str) -> tuple[tuple[str, ...], str]:
    flags, end = _flags_of(text.partition("%")[0])
    return flags, text[end:]


@lru_cache(maxsize=1024)
def _flags_of(start: str) -> tuple[tuple[str, ...], int]:
    match = _FLAGS.match(start)
    return (tuple(match[0].split()), match.end()) if match else ((), 0)


class InstructionReader:
    def __init__(self, operands: Operands) -> None:
        self.operands, self.types = operands, operands.tables.types
        self.operand = operands.__getitem__
        self._results: dict[tuple[object, ...], ir.Type] = {}  # by what decides them

    def by_opcode(self) -> dict[str, Callable[[str, str], Parts]]:
        """Each takes the opcode and the rest of the line."""
        return {
            **dict.fromkeys(BINARY_OPCODES, self._binary),
            **dict.fromkeys(PREDICATES, self._compare),
            **dict.fromkeys(CAST_OPCODES, self._cast),
            **dict.fromkeys(LISTED, self._listed),
            **dict.fromkeys(["load", "store"], self._access),
            "phi": self._phi,
            "getelementptr": self._gep,
            "br": self._branch,
            "ret": self._return,
        }

    def _typed_list(self, text: str) -> tuple[ir.Value, ...]:
        return tuple(map(self.operand, split(text)))

    def _result(self, opcode: str, operands: tuple[ir.Value, ...]) -> ir.Type:
        mask = operands[2:] if opcode == "shufflevector" else None
        type = self._results.get(key := (opcode, mask, *map(type_of, operands)))
        if type is None:
            type = result_type(opcode, operands)
            if type is None or type is METADATA:
                raise Miss
            self._results[key] = type
        return type

    def _binary(self, opcode: str, text: str) -> Parts:
        flags, text = ((), text) if text[:1] in "<i" else take_flags(text)
        left, _, right = text.partition(", ")
        if "> <" in left:
            left, _, right = text.partition(">, ")
            left += ">"
        lhs = self.operand(left)
        type = lhs.type
        rhs = self.operand(f"{type.text} {right}")
        element = FloatType if opcode[0] == "f" else IntType
        if rhs.type is not type or type.scalar.__class__ is not element:
            raise Miss
        return ir.BinaryOp, type, (lhs, rhs), None, flags

    def _compare(self, opcode: str, text: str) -> Parts:
        flags, text = take_flags(text)
        predicate, _, text = text.partition(" ")
        left, *right = split(text) or [""]
        lhs = self.operands[left]
        operands = lhs, self.operands[f"{lhs.type.text} {', '.join(right)}"]
        if predicate not in PREDICATES[opcode]:
            raise Miss
        return ir.Compare, self._result(opcode, operands), operands, predicate, flags

    def _cast(self, opcode: str, text: str) -> Parts:
        flags, text = ((), text) if text[:1] in "<i" else take_flags(text)
        text, _, target = text.rpartition(" to ")
        source = self.operands[text]
        type = self._results.get(key := (opcode, source.type, target))
        if type is None:
            if source.type is METADATA or not is_valid_cast(
                opcode, source.type, self.types[target]
            ):
                raise Miss
            type = self._results[key] = self.types[target]
        return ir.Cast, type, (source,), None, flags

    def _listed(self, opcode: str, text: str) -> Parts:
        flags, text = ((), text) if text[:1] in "<i" else take_flags(text)
        operands = self._typed_list(text)
        return LISTED[opcode], self._result(opcode, operands), operands, None, flags

    def _phi(self, opcode: str, text: str) -> Parts:
        flags, text = ((), text) if text[:1] in "<i" else take_flags(text)
        spelt, _, text = text.partition(" [ ")
        type, table, values, blocks = self.types[spelt], self.operands, [], []
        for incoming in text[:-2].split(" ], [ "):
            value, _, block = incoming.rpartition(", %")
            values.append(table[f"{spelt} {value}"])
            blocks.append(table["label %" + block])
            if values[-1].type is not type or type is METADATA or text[-2:] != " ]":
                raise Miss
        return ir.Phi, type, tuple(values), tuple(blocks), flags

    def _points_to(self, pointer: ir.Value, pointee: ir.Type) -> None:
        fits = isinstance(pointer.type, ir.PointerType) and pointer.type.pointee in (None, pointee)
        if not fits or pointee in (LABEL, METADATA, TOKEN):
            raise Miss

    def _access(self, opcode: str, text: str) -> Parts:
        text, aligned, align = text.partition(", align ")
        pieces, access = split(text), _ACCESSES.get(align)
        if len(pieces) != 2 or access is None or (aligned and not align):
            raise Miss
        pointer = self.operands[pieces[1]]
        if opcode == "load":
            self._points_to(pointer, type := self.types[pieces[0]])
            return ir.Load, type, (pointer,), access, ()
        value = self.operands[pieces[0]]
        self._points_to(pointer, value.type)
        return ir.Store, ir.VOID, (value, pointer), access, ()

    def _gep(self, opcode: str, text: str) -> Parts:
        flags, text = take_flags(text)
        spelt, _, text = text.partition(", ")
        source, operands = self.types[spelt], self._typed_list(text)
        type = result_type(opcode, operands, source)
        if type is None:
            raise Miss
        self._points_to(operands[0], source)
        return ir.GetElementPtr, type, operands, source, flags

    def _branch(self, opcode: str, text: str) -> Parts:
        operands = tuple(map(self.operand, text.split(", ")))
        if tuple(map(type_of, operands)) not in _BRANCHES:
            raise Miss
        return ir.Branch, ir.VOID, operands, None, ()

    def _return(self, opcode: str, text: str) -> Parts:
        operands = () if text == "void" else (self.operands[text],)
        type, function = operands[0].type if operands else ir.VOID, self.operands.scope.function
        if function is None or type is not function.return_type or type is METADATA:
            raise Miss
        return ir.Return, ir.VOID, operands, None, ()
