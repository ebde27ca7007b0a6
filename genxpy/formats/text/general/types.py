"""Parses types."""

from __future__ import annotations

import re
from collections.abc import Callable

from genxpy import ir
from genxpy.diagnostics import did_you_mean
from genxpy.formats.text.general.lexer import Lexer, Place
from genxpy.formats.text.limits import MAX_INTEGER_BITS, MAX_NESTING, MAX_VECTOR_LENGTH
from genxpy.ir.values.types import KEYWORD_TYPES, LABEL, METADATA, TOKEN, same_but_for_pointees

_INTEGER = re.compile(r"i[0-9]+")
_OPENERS = frozenset({"<", "[", "{", "ptr", "target", *KEYWORD_TYPES})


def starts_type(token: str) -> bool:
    return token in _OPENERS or token[:1] == "%" or bool(_INTEGER.fullmatch(token))


class TypeParser:
    def __init__(self, lex: Lexer, module: ir.Module) -> None:
        self.lex, self.module = lex, module
        self.undefined: dict[str | int, Place] = {}
        self.struct_places: dict[ir.StructType, Place] = {}
        self._type_words = dict(KEYWORD_TYPES)

    def pointer_to(self, pointee: ir.Type, address_space: int = 0) -> ir.PointerType:
        """In a file that has `ptr`, `T*` is an old spelling of it."""
        return ir.PointerType(pointee if self.module._typed_pointers else None, address_space)

    def function_pointer(self, type: ir.FunctionType, space: int | None = None) -> ir.PointerType:
        """Functions live in the data layout's program address space, unless they name another."""
        space = self.module.layout.default_space("P") if space is None else space
        return self.pointer_to(type, space)

    def type(self) -> ir.Type:
        start = self.lex.place
        type = self._type_words.get(self.lex.token)
        if type is None:
            type = self._simple_type()
        else:
            self.lex.advance()
        while type.depth <= MAX_NESTING:
            if self.lex.token == "(":
                self.lex.enter()
                type = self.parameters(self.value_type, type)
                self.lex.leave()
            elif self.lex.token == "*" or (
                self.lex.token == "addrspace" and self._pointer_follows()
            ):
                space = self.address_space() or 0
                if type in (ir.VOID, LABEL):
                    raise self.lex.error(f"there is no pointer to {type}; use i8* or ptr", start)
                self.lex.expect("*")
                type = self.pointer_to(type, space)
            else:
                return type
        raise self.lex.error(f"this type is nested more than {MAX_NESTING} deep, the limit", start)

    def value_type(self) -> ir.Type:
        """A type that a value can have."""
        start, type = self.lex.place, self.type()
        if type is ir.VOID or isinstance(type, ir.FunctionType):
            raise self.lex.error(f"no value has the type {type}", start)
        return type

    def sized_type(self) -> ir.Type:
        """A type that can be in memory."""
        start, type = self.lex.place, self.value_type()
        if type in (LABEL, METADATA, TOKEN):
            raise self.lex.error(f"the type {type} has no size", start)
        return type

    def agree(self, what: str, actual: ir.Type, wanted: ir.Type, place: Place) -> None:
        """Hold `actual` to `wanted`. LLVM 22 sees no pointees, so those are left to `verify`."""
        if actual is not wanted:
            error = self.lex.error(f"{what} has type {actual}, but {wanted} is needed here", place)
            if not same_but_for_pointees(actual, wanted):
                raise error
            self.module._conflicts.append(error)

    def address_space(self) -> int | None:
        if not self.lex.accept("addrspace"):
            return None
        self.lex.expect("(")
        named = self.lex.token.startswith('"')
        space = self.module.layout.default_space(self.lex.string()) if named else self.lex.number()
        self.lex.expect(")")
        return space

    def _pointer_follows(self) -> bool:
        start, before = self.lex.place, self.lex.previous_end
        self.address_space()
        found = self.lex.token == "*"
        self.lex.rewind(start, before)
        return found

    def _simple_type(self) -> ir.Type:
        token, start = self.lex.token, self.lex.place
        if _INTEGER.fullmatch(token):
            if len(token) > 9 or not 1 <= int(token[1:]) <= MAX_INTEGER_BITS:
                raise self.lex.error(
                    f"an integer's width must be 1 to {MAX_INTEGER_BITS} bits, the limit"
                )
            self._type_words[self.lex.advance()] = found = ir.IntType(int(token[1:]))
            return found
        if self.lex.accept("ptr"):
            return ir.PointerType(None, self.address_space() or 0)
        if token[:1] == "%":
            name = self.lex.name("%", "a type")
            if name not in self.module._types:
                self.module._types[name] = ir.StructType.named(name)
                self.undefined[name] = start
            return self.module._types[name]
        if token not in _OPENERS:
            raise self.lex.unexpected("a type", did_you_mean(token, [*KEYWORD_TYPES, "ptr"]))
        self.lex.enter()
        self.lex.advance()
        type: ir.Type
        if token == "target":
            type = self._target_type()
        elif token == "{" or (token == "<" and self.lex.accept("{")):
            type = ir.StructType(self.fields(packed=token == "<"), token == "<")
        else:
            type = self._sequence_type(token == "<", start)
        self.lex.leave()
        return type

    def fields(self, *, packed: bool) -> list[ir.Type]:
        """The fields of a struct whose opener has been consumed."""
        fields = [self.sized_type() for _ in self.lex.items("}")]
        if packed:
            self.lex.expect(">")
        return fields

    def _sequence_type(self, vector: bool, start: Place) -> ir.Type:
        scalable = vector and self.lex.accept("vscale")
        if scalable:
            self.lex.expect("x")
        count = self.lex.number()
        self.lex.expect("x")
        element = self.sized_type()
        self.lex.expect(">" if vector else "]")
        if not vector:
            return ir.ArrayType(element, count)
        if not 1 <= count <= MAX_VECTOR_LENGTH:
            raise self.lex.error(
                f"a vector must have 1 to {MAX_VECTOR_LENGTH} lanes, the limit", start
            )
        if not isinstance(element, (ir.IntType, ir.FloatType, ir.PointerType, ir.TargetType)):
            raise self.lex.error(f"a vector cannot hold {element}", start)
        return ir.VectorType(element, count, scalable)

    def _target_type(self) -> ir.Type:
        self.lex.expect("(")
        name, parameters = self.lex.string(), list[ir.Type | int]()
        while self.lex.accept(","):
            parameters.append(self.type() if starts_type(self.lex.token) else self.lex.number())
        self.lex.expect(")")
        return ir.TargetType(name, parameters)

    def parameters(self, parameter: Callable[[], ir.Type], result: ir.Type) -> ir.FunctionType:
        self.lex.expect("(")
        types, variadic = [], False
        for _ in self.lex.items(")"):
            if variadic:
                raise self.lex.unexpected("')' after '...'")
            if not (variadic := self.lex.accept("...")):
                types.append(parameter())
        return ir.FunctionType(result, types, variadic)

    def check_nesting(self) -> None:
        """Hold named structs to the limit on nesting, which also finds one that contains itself."""
        depths: dict[ir.Type, int] = {}

        def depth(type: ir.Type, above: int, place: Place) -> int:
            if type not in depths and above <= MAX_NESTING:
                parts = type.fields if isinstance(type, ir.StructType) else ()
                parts = (type.element,) if isinstance(type, ir.ArrayType) else parts
                depths[type] = max([depth(part, above + 1, place) + 1 for part in parts], default=0)
            if above + depths.get(type, 0) > MAX_NESTING:
                message = f"this type contains itself, or nests over {MAX_NESTING} deep, the limit"
                raise self.lex.error(message, place)
            return depths[type]

        for struct, place in self.struct_places.items():
            depth(struct, 0, place)
