"""Parses operands: names, constants and constant expressions."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

from genxpy import ir
from genxpy.diagnostics import did_you_mean
from genxpy.formats.text.general.keywords import (
    ASM_FLAGS,
    CONSTANT_WORDS,
    EXPRESSION_OPCODES,
    FLAGS,
)
from genxpy.formats.text.general.lexer import Place
from genxpy.formats.text.general.scope import Scope
from genxpy.formats.text.general.types import TypeParser
from genxpy.formats.text.limits import MAX_INTEGER_BITS, MAX_SPLAT_LANES
from genxpy.ir.instructions.computations import CAST_OPCODES, PREDICATES
from genxpy.ir.instructions.type_rules import is_valid_cast, result_type
from genxpy.ir.values import numbers
from genxpy.ir.values.names import unquote_bytes
from genxpy.ir.values.types import LABEL, METADATA, TOKEN

_INTEGER = re.compile(r"-?[0-9]+|[us]0x[0-9a-fA-F]+")
_FLOAT = re.compile(r"[-+]?[0-9]+\.[0-9]*(?:[eE][-+]?[0-9]+)?|0x[KLMHR]?[0-9a-fA-F]{1,32}")
_FILLERS = {"undef": ir.Undef, "poison": ir.Poison, "zeroinitializer": ir.zero}
_CLOSERS = {"<": ">", "[": "]", "{": "}"}


class UndefinedGlobal(Exception):
    """Holds the name and place of a global that is not defined, or not yet."""


class ValueParser:
    def __init__(self, types: TypeParser, scope: Scope) -> None:
        self.lex, self.module, self.types, self.scope = types.lex, types.module, types, scope
        self._splats: dict[tuple[ir.Type, ir.Constant], ir.Constant] = {}
        self._splat_lanes = 0

    def typed_value(self) -> ir.Value:
        return self.value(self.types.value_type())

    def typed_constant(self) -> ir.Constant:
        return self.constant(self.types.value_type())

    def value(self, type: ir.Type) -> ir.Value:
        if self.lex.token[:1] != "%":
            return self.constant(type)
        place = self.lex.place
        return self.scope.local(self.lex.name("%", "a value"), type, place)

    def skip_value(self) -> None:
        """Pass over a value without reading it."""
        if self.lex.token == "asm":
            while self.lex.token and self.lex.advance() != ",":
                pass
        elif self.lex.token in EXPRESSION_OPCODES or self.lex.token in (
            "splat",
            "ptrauth",
            "blockaddress",
        ):
            while self.lex.token and self.lex.token != "(":
                if self.lex.advance() == "inrange":
                    self.lex.skip_group()
        elif self.lex.token in ("dso_local_equivalent", "no_cfi"):
            self.lex.advance()
        if self.lex.token == "(" or self.lex.token in _CLOSERS:
            self.lex.skip_group()
        else:
            self.lex.advance()

    def predicate(self, opcode: str) -> str | None:
        words = PREDICATES.get(opcode)
        return self.lex.one_of(words, f"a predicate of {opcode}") if words else None

    def result_of(
        self, opcode: str, operands: Sequence[ir.Value], detail: Any, place: Place
    ) -> ir.Type:
        type = result_type(opcode, operands, detail)
        if type is None:
            types = ", ".join(operand.type.text for operand in operands)
            raise self.lex.error(f"{opcode} cannot take these operands, of type {types}", place)
        return type

    def cast_target(self, opcode: str, source: ir.Value) -> ir.Type:
        self.lex.expect("to")
        place, type = self.lex.place, self.types.value_type()
        if not is_valid_cast(opcode, source.type, type):
            raise self.lex.error(f"{opcode} cannot turn {source.type} into {type}", place)
        return type

    def global_value(self) -> ir.GlobalValue:
        place, name = self.lex.place, self.lex.name("@", "a global")
        found = self.module._symbols.get(name)
        if found is None:
            raise UndefinedGlobal(name, place)
        return found

    def constant(self, type: ir.Type) -> ir.Constant:
        token, place = self.lex.token, self.lex.place
        found: ir.Constant | None = None
        if isinstance(type, ir.IntType) and _INTEGER.fullmatch(token):
            found = ir.ConstantInt(type, self._integer(token))
        elif isinstance(type, ir.FloatType) and _FLOAT.fullmatch(token):
            found = ir.ConstantFloat(type, self._float(token, type))
        elif token in _FILLERS and type is not LABEL and type is not METADATA:
            found = _FILLERS[token](type)
        elif token in ("true", "false") and type is ir.I1:
            found = ir.ConstantInt(ir.I1, token == "true")
        elif (token == "null" and isinstance(type, ir.PointerType)) or (
            token == "none" and (type is TOKEN or isinstance(type, ir.TargetType))
        ):
            found = ir.zero(type)
        if found is not None:
            self.lex.advance()
            return found
        self.lex.enter()
        found = self._compound(type)
        self.lex.leave()
        if found.type is not type:
            what = found.label if isinstance(found, ir.GlobalValue) else "this constant"
            self.types.agree(what, found.type, type, place)
        return found

    def _integer(self, token: str) -> int:
        if len(token) > MAX_INTEGER_BITS // 3:
            raise self.lex.error("this number is too long for any integer type")
        if token[0] not in "us":
            return numbers.parse_integer(token)
        value = int(token[3:], 16)
        return value - (1 << value.bit_length()) if token[0] == "s" and value else value

    def _float(self, token: str, type: ir.FloatType) -> int:
        prefix = token[:3] if token[2:3] in tuple("KLMHR") else None
        if prefix and prefix == numbers.HEX_PREFIXES.get(type):
            return int(token[3:], 16) & (1 << type.bits) - 1
        if not prefix and type.bits <= 64:
            hexadecimal = token.startswith("0x")
            double = int(token, 16) if hexadecimal else numbers.double_bits(float(token))
            if double < 1 << 64:
                bits = numbers.narrow(type, double)
                if numbers.widen(type, bits) == double:
                    return bits
                nearest = numbers.float_text(type, bits)
                raise self.lex.error(f"{token} is not exactly a {type}; the nearest is {nearest}")
        raise self.lex.error(f"{token} is not a constant of type {type}")

    def _compound(self, type: ir.Type) -> ir.Constant:
        token = self.lex.token
        if token[:1] == "@":
            return self.global_value()
        if token in _CLOSERS:
            return self._aggregate(type)
        if token[:2] == 'c"' and token[-1] == '"':
            return ir.ConstantString(unquote_bytes(self.lex.advance()[1:]))
        if token in EXPRESSION_OPCODES:
            return self.expression()
        if token == "splat" and isinstance(type, ir.VectorType):
            return self._splat(type)
        if isinstance(type, ir.PointerType):
            if self.lex.accept("asm"):
                flags, text = self.lex.any_of(ASM_FLAGS), self.lex.string()
                self.lex.expect(",")
                return ir.InlineAsm(type, text, self.lex.string(), flags)
            if token in ("dso_local_equivalent", "no_cfi"):
                return ir.ConstantExpr(self.lex.advance(), type, [self.global_value()])
            if self.lex.accept("ptrauth"):
                self.lex.expect("(")
                first = self.typed_constant()
                rest = (
                    [self.typed_constant() for _ in self.lex.items(")")]
                    if self.lex.accept(",")
                    else []
                )
                return ir.ConstantExpr("ptrauth", type, [first, *rest])
            if self.lex.accept("blockaddress"):
                return self._block_address(type)
        hint = did_you_mean(token, CONSTANT_WORDS - {token})
        if isinstance(type, ir.FloatType) and _INTEGER.fullmatch(token):
            hint = f"; write {token[:40]}.0"
        raise self.lex.unexpected(f"a value of type {type}", hint)

    def _aggregate(self, type: ir.Type) -> ir.Constant:
        place, opener = self.lex.place, self.lex.advance()
        packed = opener == "<" and isinstance(type, ir.StructType) and self.lex.accept("{")
        members = [
            self.typed_constant() for _ in self.lex.items("}" if packed else _CLOSERS[opener])
        ]
        if packed:
            self.lex.expect(">")
        types: Sequence[ir.Type]
        if isinstance(type, ir.StructType) and (packed or opener == "{") and packed == type.packed:
            types, count = type.fields, len(type.fields)
        elif isinstance(type, (ir.VectorType, ir.ArrayType)) and opener == type.text[0]:
            types, count = [type.element] * len(members), type.count
        else:
            raise self.lex.error(f"this is not a constant of type {type}", place)
        if len(members) != count:
            raise self.lex.error(f"a {type} has {count} members, not {len(members)}", place)
        for member, wanted in zip(members, types, strict=True):
            self.types.agree("a member", member.type, wanted, place)
        return ir.ConstantAggregate(type, members)

    def _splat(self, type: ir.VectorType) -> ir.Constant:
        place = self.lex.place
        self.lex.advance()
        lane = self.lex.bracketed(self.typed_constant)
        self.types.agree("the lane", lane.type, type.element, place)
        if type.scalable:
            return ir.ConstantExpr("splat", type, [lane])
        if (type, lane) not in self._splats:
            self._splat_lanes += type.count
            if self._splat_lanes > MAX_SPLAT_LANES:
                message = f"this file's splats have more than {MAX_SPLAT_LANES} lanes, the limit"
                raise self.lex.error(message, place)
            self._splats[type, lane] = ir.ConstantAggregate(type, (lane,) * type.count)
        return self._splats[type, lane]

    def _block_address(self, type: ir.Type) -> ir.Constant:
        self.lex.expect("(")
        place, function = self.lex.place, self.global_value()
        if not isinstance(function, ir.Function):
            raise self.lex.error(f"{function.label} is not a function", place)
        self.lex.expect(",")
        place, name = self.lex.place, self.lex.name("%", "a block")
        self.lex.expect(")")
        block = self.scope.block_of(function, name, place)
        block.address_taken = True
        return ir.ConstantExpr("blockaddress", type, [function], (), block)

    def expression(self) -> ir.Constant:
        place, opcode = self.lex.place, self.lex.advance()
        flags = self.lex.any_of(FLAGS)
        detail: Any = self.predicate(opcode)
        if opcode == "getelementptr" and self.lex.accept("inrange"):
            flags += (f"inrange({self.lex.skip_group()})",)
        self.lex.expect("(")
        if opcode in CAST_OPCODES:
            source = self.typed_constant()
            type = self.cast_target(opcode, source)
            self.lex.expect(")")
            return ir.ConstantExpr(opcode, type, [source], flags)
        if opcode == "getelementptr":
            detail = self.types.sized_type()
            self.lex.expect(",")
        operands: list[ir.Constant] = []
        for _ in self.lex.items(")"):
            if opcode == "getelementptr" and self.lex.accept("inrange"):
                flags += (f"inrange {len(operands)}",)
            if opcode in ("extractvalue", "insertvalue") and self.lex.token.isdigit():
                detail = (*(detail or ()), self.lex.number())
            else:
                operands.append(self.typed_constant())
        type = self.result_of(opcode, operands, detail or (), place)
        return ir.ConstantExpr(opcode, type, operands, flags, detail)
