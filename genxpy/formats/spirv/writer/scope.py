"""Gives each LLVM value its id, inside a function or outside any."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from genxpy.formats.spirv.grammar import OPS
from genxpy.formats.spirv.words import MAX_WORDS, number_words
from genxpy.formats.spirv.writer.assembly import Assembly, Unwritable
from genxpy.formats.spirv.writer.line_numbers import LineNumbers
from genxpy.formats.spirv.writer.omissions import Kind, Omissions
from genxpy.formats.spirv.writer.types import Types
from genxpy.ir import (
    I1,
    I32,
    Constant,
    ConstantAggregate,
    ConstantExpr,
    ConstantFloat,
    ConstantInt,
    ConstantString,
    Function,
    FunctionType,
    GlobalAlias,
    GlobalVariable,
    Instruction,
    IntType,
    Module,
    PointerType,
    Type,
    Undef,
    Value,
    Zero,
    constant,
)

Operation: TypeAlias = Instruction | ConstantExpr


class Result(NamedTuple):
    """An id, and its type in SPIR-V, which for an opaque pointer says more than LLVM's."""

    id: int
    type: Type


class Callee(NamedTuple):
    id: int
    type: FunctionType


class Unit:
    """What the whole module shares."""

    def __init__(self, module: Module, translate: Callable[[Scope, Operation], Result]) -> None:
        self.module = module
        self.translate = translate
        self.out = Assembly()
        self.types = Types(self.out)
        self.omissions = Omissions(module.path)
        self.functions: dict[Function, Callee] = {}
        self.imports: dict[tuple[str, FunctionType], int] = {}
        self.specializations: dict[tuple[int, Type], int] = {}
        self.built_ins: dict[str, Result] = {}
        self.built_ins_read: dict[Value, list[int]] = {}
        self.alias_nodes: dict[object, int] = {}
        self.line_numbers: LineNumbers | None = None
        self.constants = Scope(self)
        self.size_type = IntType(module.layout.pointer_bits())


class Scope:
    """Outside any function, where an operation makes a constant."""

    def __init__(self, unit: Unit) -> None:
        self.unit = unit
        self.out = unit.out
        self.type_id = unit.types.id
        self.results: dict[Value, Result] = {}
        self.line: int | None = None

    def emit(self, name: str, type: Type, *operands: int) -> Result:
        opcode = OPS[name].number
        id = self.out.declare("SpecConstantOp", opcode, *operands, type=self.type_id(type))
        return Result(id, type)

    def decorate(self, result: Result, name: str, *operands: int) -> None:
        """Constants are shared, so they take no flags."""

    def omit(self, what: str, kind: Kind = "hint") -> None:
        self.unit.omissions.add(kind, what, self.line)

    def get(self, value: Value) -> Result:
        """The value, under whichever pointee type it has."""
        found = self.results.get(value)
        if found is None:
            found = self.results[value] = self._constant(value)
        return found

    def id(self, value: Value, type: Type | None = None) -> int:
        """The value as `type`, or else as its own LLVM type."""
        found = self.get(value)
        type = type or value.type
        return found.id if found.type is type else self.convert(found, type).id

    def convert(self, result: Result, type: Type) -> Result:
        if self.type_id(result.type) == self.type_id(type):
            return Result(result.id, type)
        return self.emit("Bitcast", type, result.id)

    def number(self, value: int, type: Type = I32) -> int:
        return self.id(constant(type, value))

    def _constant(self, value: Value) -> Result:
        type = value.type
        if isinstance(value, ConstantExpr):
            return self.unit.translate(self, value)
        if isinstance(value, GlobalAlias):
            return self.get(value.operands[0])
        if isinstance(value, Function):
            callee = self.unit.functions[value]
            pointer = PointerType(callee.type, value.address_space)
            return self._declare("ConstantFunctionPointerINTEL", pointer, callee.id)
        if isinstance(value, ConstantInt) and type is I1:
            return self._declare("ConstantTrue" if value.unsigned else "ConstantFalse", type)
        if isinstance(value, (ConstantInt, ConstantFloat)):
            bits = value.unsigned if isinstance(value, ConstantInt) else value.bits
            return self._declare("Constant", type, *number_words(bits, value.type.bits))
        if isinstance(value, (Undef, Zero)):
            return self._declare("Undef" if isinstance(value, Undef) else "ConstantNull", type)
        if isinstance(value, ConstantString):
            return self._composite(type, [value.member(at) for at in range(len(value.data))])
        if isinstance(value, ConstantAggregate):
            return self._composite(type, list(value.operands))
        if isinstance(value, GlobalVariable):
            raise Unwritable(f"the address of {value.label} cannot be used here")
        raise Unwritable(f"SPIR-V has no form for the operand {value.label}")

    def _declare(self, name: str, type: Type, *operands: int) -> Result:
        return Result(self.out.declare(name, *operands, type=self.type_id(type)), type)

    def _composite(self, type: Type, members: list[Constant | None]) -> Result:
        ids = [self.id(member) for member in members if member]
        name = "SpecConstantComposite" if any(map(_is_computed, members)) else "ConstantComposite"
        room = MAX_WORDS - 3
        if len(ids) <= room:
            return self._declare(name, type, *ids)
        type_id, id = self.type_id(type), self.out.new_id()
        self.out.add("globals", name, type_id, id, *ids[:room])
        for start in range(room, len(ids), room):
            self.out.add("globals", f"{name}ContinuedINTEL", *ids[start : start + room])
        return Result(id, type)


def _is_computed(value: Constant | None) -> bool:
    if isinstance(value, ConstantAggregate):
        return any(map(_is_computed, value.operands))
    return isinstance(value, ConstantExpr) or bool(value and value.globals)


class Body(Scope):
    """Inside a function, where an operation is an instruction."""

    def __init__(self, unit: Unit) -> None:
        super().__init__(unit)
        self.words: list[int] = []
        self.variables: list[int] = []
        """What goes first in the entry block."""
        self.built_ins: dict[int, None] = {}
        self._shared = unit.constants

    def emit(self, name: str, type: Type, *operands: int) -> Result:
        type_id, id = self.type_id(type), self.out.new_id()
        self.out.append(self.words, name, type_id, id, *operands)
        return Result(id, type)

    def do(self, name: str, *operands: int) -> None:
        """An instruction without a result."""
        self.out.append(self.words, name, *operands)

    def decorate(self, result: Result, name: str, *operands: int) -> None:
        self.out.decorate(result.id, name, *operands)

    def get(self, value: Value) -> Result:
        found = self.results.get(value)
        if found is not None:
            return found
        if isinstance(value, ConstantExpr):  # anew each time: no earlier one need dominate this use
            return self.unit.translate(self, value)
        if isinstance(value, Instruction):
            raise Unwritable(f"{value.label} is used where it is not defined")
        found = self.results[value] = self._shared.get(value)
        return found

    def id(self, value: Value, type: Type | None = None) -> int:
        if type and type is not value.type and isinstance(value, (Undef, Zero)):
            value = value.__class__(type)
        return super().id(value, type)
