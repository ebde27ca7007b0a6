"""Parses types."""

from __future__ import annotations

import re

from genxpy.diagnostics import did_you_mean
from genxpy.formats.text.lexer import Lexer, Place
from genxpy.formats.text.limits import MAX_INTEGER_BITS, MAX_NESTING, MAX_VECTOR_LENGTH
from genxpy.ir.containers.module import Module
from genxpy.ir.values.types import (
    KEYWORD_TYPES,
    LABEL,
    METADATA,
    TOKEN,
    VOID,
    ArrayType,
    FloatType,
    FunctionType,
    IntType,
    PointerType,
    StructType,
    TargetType,
    Type,
    VectorType,
)

_INTEGER = re.compile(r"i[0-9]+")
_OPENERS = frozenset({"<", "[", "{", "ptr", "target", *KEYWORD_TYPES})


def starts_type(token: str) -> bool:
    return token in _OPENERS or token[:1] == "%" or bool(_INTEGER.fullmatch(token))


class TypeParser(Lexer):
    def __init__(self, module: Module) -> None:
        super().__init__(module._lines, module.path)
        self.module = module
        self.typed_pointers = module._typed_pointers
        self.undefined_types: dict[str | int, Place] = {}
        self._type_words = dict(KEYWORD_TYPES)

    def pointer_to(self, pointee: Type, address_space: int = 0) -> PointerType:
        """In a file that has `ptr`, `T*` is an old spelling of it."""
        return PointerType(pointee if self.typed_pointers else None, address_space)

    def type(self) -> Type:
        start = self.place
        type = self._type_words.get(self.token)
        if type is None:
            type = self._simple_type()
        else:
            self.advance()
        while type.depth <= MAX_NESTING:
            if self.token == "(":
                type = self._function_type(type)
            elif self.token == "*" or (self.token == "addrspace" and self._pointer_follows()):
                space = self.address_space() or 0
                if type in (VOID, LABEL):
                    raise self.error(f"there is no pointer to {type}; use i8* or ptr", start)
                self.expect("*")
                type = self.pointer_to(type, space)
            else:
                return type
        raise self.error(f"this type is nested more than {MAX_NESTING} deep, the limit", start)

    def value_type(self) -> Type:
        """A type that a value can have."""
        start, type = self.place, self.type()
        if type is VOID or isinstance(type, FunctionType):
            raise self.error(f"no value has the type {type}", start)
        return type

    def sized_type(self) -> Type:
        """A type that can be in memory."""
        start, type = self.place, self.value_type()
        if type in (LABEL, METADATA, TOKEN):
            raise self.error(f"the type {type} has no size", start)
        return type

    def address_space(self) -> int | None:
        if not self.accept("addrspace"):
            return None
        self.expect("(")
        named = self.token.startswith('"')
        space = self.module.layout.default_space(self.string()) if named else self.number()
        self.expect(")")
        return space

    def _pointer_follows(self) -> bool:
        start, before = self.place, self.previous_end
        self.address_space()
        found = self.token == "*"
        self.seek(*start)
        self.previous_end = before
        return found

    def _simple_type(self) -> Type:
        token, start = self.token, self.place
        if _INTEGER.fullmatch(token):
            if len(token) > 9 or not 1 <= int(token[1:]) <= MAX_INTEGER_BITS:
                raise self.error(
                    f"an integer's width must be 1 to {MAX_INTEGER_BITS} bits, the limit"
                )
            self._type_words[self.advance()] = found = IntType(int(token[1:]))
            return found
        if self.accept("ptr"):
            return PointerType(None, self.address_space() or 0)
        if token[:1] == "%":
            name = self.name("%", "a type")
            if name not in self.module._types:
                self.module._types[name] = StructType.named(name)
                self.undefined_types[name] = start
            return self.module._types[name]
        if token not in _OPENERS:
            raise self.unexpected("a type", did_you_mean(token, [*KEYWORD_TYPES, "ptr"]))
        self.enter()
        self.advance()
        type: Type
        if token == "target":
            type = self._target_type()
        elif token == "{" or (token == "<" and self.accept("{")):
            type = StructType(self.fields(packed=token == "<"), token == "<")
        else:
            type = self._sequence_type(token == "<", start)
        self.leave()
        return type

    def fields(self, *, packed: bool) -> list[Type]:
        """The fields of a struct whose opener has been consumed."""
        fields = [self.sized_type() for _ in self.items("}")]
        if packed:
            self.expect(">")
        return fields

    def _sequence_type(self, vector: bool, start: Place) -> Type:
        scalable = vector and self.accept("vscale")
        if scalable:
            self.expect("x")
        count = self.number()
        self.expect("x")
        element = self.sized_type()
        self.expect(">" if vector else "]")
        if not vector:
            return ArrayType(element, count)
        if not 1 <= count <= MAX_VECTOR_LENGTH:
            raise self.error(f"a vector must have 1 to {MAX_VECTOR_LENGTH} lanes, the limit", start)
        if not isinstance(element, (IntType, FloatType, PointerType, TargetType)):
            raise self.error(f"a vector cannot hold {element}", start)
        return VectorType(element, count, scalable)

    def _target_type(self) -> Type:
        self.expect("(")
        name, parameters = self.string(), list[Type | int]()
        while self.accept(","):
            parameters.append(self.type() if starts_type(self.token) else self.number())
        self.expect(")")
        return TargetType(name, parameters)

    def _function_type(self, result: Type) -> Type:
        self.enter()
        self.expect("(")
        parameters, variadic = [], False
        for _ in self.items(")"):
            if variadic:
                raise self.unexpected("')' after '...'")
            if not (variadic := self.accept("...")):
                parameters.append(self.value_type())
        self.leave()
        return FunctionType(result, parameters, variadic)
