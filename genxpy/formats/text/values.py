"""Parses operands: names, constants and constant expressions."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

from genxpy.diagnostics import GenxpyError, did_you_mean
from genxpy.formats.text.attributes import AttributeParser
from genxpy.formats.text.keywords import ASM_FLAGS, CONSTANT_WORDS, EXPRESSION_OPCODES, FLAGS
from genxpy.formats.text.lexer import Place
from genxpy.formats.text.limits import MAX_INTEGER_BITS, MAX_SPLAT_LANES
from genxpy.formats.text.type_rules import is_valid_cast, result_type
from genxpy.ir.containers.block import Block
from genxpy.ir.containers.function import Function
from genxpy.ir.containers.globals import GlobalValue
from genxpy.ir.containers.module import Module
from genxpy.ir.instructions.computations import CAST_OPCODES, PREDICATES
from genxpy.ir.values import numbers
from genxpy.ir.values.constants import (
    Constant,
    ConstantAggregate,
    ConstantExpr,
    ConstantFloat,
    ConstantInt,
    ConstantString,
    InlineAsm,
    Poison,
    Undef,
    zero,
)
from genxpy.ir.values.names import spell, unquote_bytes
from genxpy.ir.values.types import (
    I1,
    LABEL,
    METADATA,
    TOKEN,
    ArrayType,
    FloatType,
    IntType,
    PointerType,
    StructType,
    TargetType,
    Type,
    VectorType,
    same_but_for_pointees,
)
from genxpy.ir.values.value import Value

_INTEGER = re.compile(r"-?[0-9]+|[us]0x[0-9a-fA-F]+")
_FLOAT = re.compile(r"[-+]?[0-9]+\.[0-9]*(?:[eE][-+]?[0-9]+)?|0x[KLMHR]?[0-9a-fA-F]{1,32}")
_FILLERS = {"undef": Undef, "poison": Poison, "zeroinitializer": zero}
_CLOSERS = {"<": ">", "[": "]", "{": "}"}


class UndefinedGlobal(GenxpyError):
    """A global that is not defined, or not yet."""


class ValueParser(AttributeParser):
    def __init__(self, module: Module) -> None:
        super().__init__(module)
        self.wanted_blocks: dict[Function, dict[str | int, tuple[Block, Place]]] = {}
        self._splats: dict[tuple[Type, Constant], Constant] = {}
        self._splat_lanes = 0

    def local(self, name: str | int, type: Type, place: Place) -> Value:
        raise self.error(f"%{spell(name)} cannot be named outside a function", place)

    def typed_value(self) -> Value:
        return self.value(self.value_type())

    def typed_constant(self) -> Constant:
        return self.constant(self.value_type())

    def value(self, type: Type) -> Value:
        if self.token[:1] != "%":
            return self.constant(type)
        place = self.place
        return self.local(self.name("%", "a value"), type, place)

    def skip_value(self) -> None:
        """Pass over a value without reading it."""
        if self.token == "asm":
            while self.token and self.advance() != ",":
                pass
        elif self.token in EXPRESSION_OPCODES or self.token in ("splat", "ptrauth", "blockaddress"):
            while self.token and self.token != "(":
                if self.advance() == "inrange":
                    self.skip_group()
        elif self.token in ("dso_local_equivalent", "no_cfi"):
            self.advance()
        if self.token == "(" or self.token in _CLOSERS:
            self.skip_group()
        else:
            self.advance()

    def agree(self, what: str, actual: Type, wanted: Type, place: Place) -> None:
        """Hold `actual` to `wanted`. LLVM 22 sees no pointees, so those are left to `verify`."""
        if actual is not wanted:
            error = self.error(f"{what} has type {actual}, but {wanted} is needed here", place)
            if not same_but_for_pointees(actual, wanted):
                raise error
            self.module._conflicts.append(error)

    def flags(self) -> tuple[str, ...]:
        found: tuple[str, ...] = ()
        while self.token in FLAGS:
            found += (self.advance(),)
        return found

    def predicate(self, opcode: str) -> str:
        if self.token not in PREDICATES[opcode]:
            raise self.unexpected(
                f"a predicate of {opcode}", did_you_mean(self.token, PREDICATES[opcode])
            )
        return self.advance()

    def result_of(self, opcode: str, operands: Sequence[Value], detail: Any, place: Place) -> Type:
        type = result_type(opcode, operands, detail)
        if type is None:
            types = ", ".join(operand.type.text for operand in operands)
            raise self.error(f"{opcode} cannot take these operands, of type {types}", place)
        return type

    def cast_target(self, opcode: str, source: Value) -> Type:
        self.expect("to")
        place, type = self.place, self.value_type()
        if not is_valid_cast(opcode, source.type, type):
            raise self.error(f"{opcode} cannot turn {source.type} into {type}", place)
        return type

    def global_value(self) -> GlobalValue:
        place, name = self.place, self.name("@", "a global")
        found = self.module._symbols.get(name)
        if found is None:
            error = self.error(f"@{spell(name)} is not defined", place)
            raise UndefinedGlobal(
                error.message, error.diagnostic.location, error.diagnostic.excerpt
            )
        return found

    def constant(self, type: Type) -> Constant:
        token, place = self.token, self.place
        found: Constant | None = None
        if isinstance(type, IntType) and _INTEGER.fullmatch(token):
            found = ConstantInt(type, self._integer(token))
        elif isinstance(type, FloatType) and _FLOAT.fullmatch(token):
            found = ConstantFloat(type, self._float(token, type))
        elif token in _FILLERS and type is not LABEL and type is not METADATA:
            found = _FILLERS[token](type)
        elif token in ("true", "false") and type is I1:
            found = ConstantInt(I1, token == "true")
        elif (token == "null" and isinstance(type, PointerType)) or (
            token == "none" and (type is TOKEN or isinstance(type, TargetType))
        ):
            found = zero(type)
        if found is not None:
            self.advance()
            return found
        self.enter()
        found = self._compound(type)
        self.leave()
        if found.type is not type:
            what = found.label if isinstance(found, GlobalValue) else "this constant"
            self.agree(what, found.type, type, place)
        return found

    def _integer(self, token: str) -> int:
        if len(token) > MAX_INTEGER_BITS // 3:
            raise self.error("this number is too long for any integer type")
        if token[0] not in "us":
            return numbers.parse_integer(token)
        value = int(token[3:], 16)
        return value - (1 << value.bit_length()) if token[0] == "s" and value else value

    def _float(self, token: str, type: FloatType) -> int:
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
                raise self.error(f"{token} is not exactly a {type}; the nearest is {nearest}")
        raise self.error(f"{token} is not a constant of type {type}")

    def _compound(self, type: Type) -> Constant:
        token = self.token
        if token[:1] == "@":
            return self.global_value()
        if token in _CLOSERS:
            return self._aggregate(type)
        if token[:2] == 'c"' and token[-1] == '"':
            return ConstantString(unquote_bytes(self.advance()[1:]))
        if token in EXPRESSION_OPCODES:
            return self.expression()
        if token == "splat" and isinstance(type, VectorType):
            return self._splat(type)
        if isinstance(type, PointerType):
            if self.accept("asm"):
                flags: tuple[str, ...] = ()
                while self.token in ASM_FLAGS:
                    flags += (self.advance(),)
                text = self.string()
                self.expect(",")
                return InlineAsm(type, text, self.string(), flags)
            if token in ("dso_local_equivalent", "no_cfi"):
                return ConstantExpr(self.advance(), type, [self.global_value()])
            if self.accept("ptrauth"):
                self.expect("(")
                first = self.typed_constant()
                rest = [self.typed_constant() for _ in self.items(")")] if self.accept(",") else []
                return ConstantExpr("ptrauth", type, [first, *rest])
            if self.accept("blockaddress"):
                return self._block_address(type)
        hint = did_you_mean(token, CONSTANT_WORDS - {token})
        if isinstance(type, FloatType) and _INTEGER.fullmatch(token):
            hint = f"; write {token[:40]}.0"
        raise self.unexpected(f"a value of type {type}", hint)

    def _aggregate(self, type: Type) -> Constant:
        place, opener = self.place, self.advance()
        packed = opener == "<" and isinstance(type, StructType) and self.accept("{")
        members = [self.typed_constant() for _ in self.items("}" if packed else _CLOSERS[opener])]
        if packed:
            self.expect(">")
        types: Sequence[Type]
        if isinstance(type, StructType) and (packed or opener == "{") and packed == type.packed:
            types, count = type.fields, len(type.fields)
        elif isinstance(type, (VectorType, ArrayType)) and opener == type.text[0]:
            types, count = [type.element] * len(members), type.count
        else:
            raise self.error(f"this is not a constant of type {type}", place)
        if len(members) != count:
            raise self.error(f"a {type} has {count} members, not {len(members)}", place)
        for member, wanted in zip(members, types, strict=True):
            self.agree("a member", member.type, wanted, place)
        return ConstantAggregate(type, members)

    def _splat(self, type: VectorType) -> Constant:
        place = self.place
        self.advance()
        self.expect("(")
        lane = self.typed_constant()
        self.expect(")")
        self.agree("the lane", lane.type, type.element, place)
        if type.scalable:
            return ConstantExpr("splat", type, [lane])
        if (type, lane) not in self._splats:
            self._splat_lanes += type.count
            if self._splat_lanes > MAX_SPLAT_LANES:
                message = f"this file's splats have more than {MAX_SPLAT_LANES} lanes, the limit"
                raise self.error(message, place)
            self._splats[type, lane] = ConstantAggregate(type, (lane,) * type.count)
        return self._splats[type, lane]

    def _block_address(self, type: Type) -> Constant:
        self.expect("(")
        place, function = self.place, self.global_value()
        if not isinstance(function, Function):
            raise self.error(f"{function.label} is not a function", place)
        self.expect(",")
        place, name = self.place, self.name("%", "a block")
        self.expect(")")
        block = self.block_of(function, name, place)
        block.address_taken = True
        return ConstantExpr("blockaddress", type, [function], (), block)

    def block_of(self, function: Function, name: str | int, place: Place) -> Block:
        """A block of another function, whose body may not have been read yet."""
        for block in function.blocks:
            if block._name == name:
                return block
        wanted = self.wanted_blocks.setdefault(function, {})
        return wanted.setdefault(name, (Block(function, name), place))[0]

    def expression(self) -> Constant:
        place, opcode = self.place, self.advance()
        flags = self.flags()
        detail: Any = None
        if opcode in PREDICATES:
            detail = self.predicate(opcode)
        if opcode == "getelementptr" and self.accept("inrange"):
            flags += (f"inrange({self.skip_group()})",)
        self.expect("(")
        if opcode in CAST_OPCODES:
            source = self.typed_constant()
            type = self.cast_target(opcode, source)
            self.expect(")")
            return ConstantExpr(opcode, type, [source], flags)
        if opcode == "getelementptr":
            detail = self.sized_type()
            self.expect(",")
        operands: list[Constant] = []
        for _ in self.items(")"):
            if opcode == "getelementptr" and self.accept("inrange"):
                flags += (f"inrange {len(operands)}",)
            if opcode in ("extractvalue", "insertvalue") and self.token.isdigit():
                detail = (*(detail or ()), self.number())
            else:
                operands.append(self.typed_constant())
        type = self.result_of(opcode, operands, detail or (), place)
        return ConstantExpr(opcode, type, operands, flags, detail)
