"""`Builder`: makes instructions and puts them in place."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Self, TypeAlias, TypeVar

from genxpy.diagnostics import GenxpyError
from genxpy.genx import Region
from genxpy.ir.block import Block
from genxpy.ir.calls import Call, RdRegion, Signature, WrRegion
from genxpy.ir.constants import TRUE, ConstantInt, Undef, constant
from genxpy.ir.function import Function
from genxpy.ir.instruction import Instruction
from genxpy.ir.intrinsics import declare_intrinsic, find_intrinsic, fixed_type, result_type
from genxpy.ir.memory import Access, Alloca, Allocation, GetElementPtr, Load, Store, address_type
from genxpy.ir.module import Module
from genxpy.ir.operations import (
    PREDICATES,
    BinaryOp,
    Cast,
    Compare,
    ExtractElement,
    ExtractValue,
    Freeze,
    InsertElement,
    InsertValue,
    Phi,
    Select,
    ShuffleVector,
    UnaryOp,
)
from genxpy.ir.terminators import Branch, Return, Switch, Unreachable
from genxpy.ir.types import (
    I1,
    I16,
    I32,
    VOID,
    FloatType,
    FunctionType,
    Type,
    VectorType,
    member_type,
    same_but_for_pointees,
)
from genxpy.ir.values import Value

_I = TypeVar("_I", bound=Instruction)
Operand: TypeAlias = Value | float
"""A value or, where its type is implied, a Python number."""


def _value(operand: Operand, type: Type) -> Value:
    return operand if isinstance(operand, Value) else constant(type, operand)


def _pair(what: str, lhs: Operand, rhs: Operand) -> tuple[Value, Value]:
    typed = lhs if isinstance(lhs, Value) else rhs
    if not isinstance(typed, Value):
        raise GenxpyError(f"{what} needs one operand that has a type")
    lhs, rhs = _value(lhs, typed.type), _value(rhs, typed.type)
    if not same_but_for_pointees(lhs.type, rhs.type):
        raise GenxpyError(f"the operands of {what} differ in type: {lhs.type} and {rhs.type}")
    return lhs, rhs


def _binary(opcode: str) -> Callable[..., BinaryOp]:
    def build(
        self: Builder,
        lhs: Operand,
        rhs: Operand,
        flags: Iterable[str] = (),
        name: str | None = None,
    ) -> BinaryOp:
        return self.binary(opcode, lhs, rhs, flags, name)

    return build


def _cast(opcode: str) -> Callable[..., Value]:
    def build(self: Builder, value: Value, type: Type, name: str | None = None) -> Value:
        return value if value.type is type else self.cast(opcode, value, type, name=name)

    return build


class Builder:
    """Each method makes one instruction, after the last that this builder made.

    It takes the line and `!dbg` of the instruction that the builder was placed by. Nothing folds.
    """

    def __init__(
        self, block: Block, before: Instruction | None = None, like: Instruction | None = None
    ) -> None:
        self.block = block
        self._before = before
        self._line = like.line if like else block.line
        self._location = like.metadata.get("dbg") if like and like._attachments else None

    @classmethod
    def before(cls, op: Instruction) -> Self:
        """Before `op` or, if that is a phi, after the phis of its block."""
        return cls(op.block, _past_phis(op), op)

    @classmethod
    def after(cls, op: Instruction) -> Self:
        """After `op` or, if that is a phi, after the phis of its block."""
        return cls(op.block, _past_phis(op.next), op)

    @classmethod
    def at_end(cls, block: Block) -> Self:
        """At the end of a block; before its terminator, if it has one."""
        last = block.last
        return cls(block, last if last and last.is_terminator else None, last)

    @property
    def module(self) -> Module:
        return self.block.function.module

    def insert(self, op: _I) -> _I:
        """Put in place an instruction that was made by its class, or by `clone`."""
        op.line = op.line or self._line
        if self._location and "dbg" not in op.metadata:
            op.set_metadata("dbg", self._location)
        self.block.insert(op, _past_phis(self.block.first) if type(op) is Phi else self._before)
        return op

    # Arithmetic

    def binary(
        self,
        opcode: str,
        lhs: Operand,
        rhs: Operand,
        flags: Iterable[str] = (),
        name: str | None = None,
    ) -> BinaryOp:
        operands = _pair(opcode, lhs, rhs)
        return self.insert(BinaryOp(opcode, operands[0].type, operands, None, flags, name))

    add, sub, mul = _binary("add"), _binary("sub"), _binary("mul")
    udiv, sdiv, urem, srem = _binary("udiv"), _binary("sdiv"), _binary("urem"), _binary("srem")
    shl, lshr, ashr = _binary("shl"), _binary("lshr"), _binary("ashr")
    and_, or_, xor = _binary("and"), _binary("or"), _binary("xor")
    fadd, fsub, fmul = _binary("fadd"), _binary("fsub"), _binary("fmul")
    fdiv, frem = _binary("fdiv"), _binary("frem")

    def not_(self, value: Value, name: str | None = None) -> BinaryOp:
        return self.binary("xor", value, -1, name=name)

    def fneg(self, value: Value, flags: Iterable[str] = (), name: str | None = None) -> UnaryOp:
        return self.insert(UnaryOp("fneg", value.type, [value], None, flags, name))

    def freeze(self, value: Value, name: str | None = None) -> Freeze:
        return self.insert(Freeze("freeze", value.type, [value], name=name))

    def compare(
        self,
        predicate: str,
        lhs: Operand,
        rhs: Operand,
        flags: Iterable[str] = (),
        name: str | None = None,
    ) -> Compare:
        """An `icmp` or an `fcmp`, by the operands' type."""
        operands = _pair("a compare", lhs, rhs)
        type = operands[0].type
        opcode = "fcmp" if isinstance(type.scalar, FloatType) else "icmp"
        if predicate not in PREDICATES[opcode]:
            raise GenxpyError(f"'{predicate}' is no predicate of {opcode}")
        return self.insert(Compare(opcode, type.with_scalar(I1), operands, predicate, flags, name))

    icmp = fcmp = compare

    def select(
        self, condition: Value, if_true: Operand, if_false: Operand, name: str | None = None
    ) -> Select:
        arms = _pair("select", if_true, if_false)
        return self.insert(Select("select", arms[0].type, [condition, *arms], name=name))

    def cast(
        self,
        opcode: str,
        value: Value,
        type: Type,
        flags: Iterable[str] = (),
        name: str | None = None,
    ) -> Cast:
        return self.insert(Cast(opcode, type, [value], None, flags, name))

    # These give the value itself if it already has the type.
    trunc, zext, sext, bitcast = _cast("trunc"), _cast("zext"), _cast("sext"), _cast("bitcast")

    # Vectors and aggregates

    def extract_element(
        self, vector: Value, index: Operand, name: str | None = None
    ) -> ExtractElement:
        operands = [vector, _value(index, I32)]
        return self.insert(
            ExtractElement("extractelement", vector.type.scalar, operands, name=name)
        )

    def insert_element(
        self, vector: Value, element: Operand, index: Operand, name: str | None = None
    ) -> InsertElement:
        operands = [vector, _value(element, vector.type.scalar), _value(index, I32)]
        return self.insert(InsertElement("insertelement", vector.type, operands, name=name))

    def shuffle(
        self, lhs: Value, rhs: Value | None, mask: Sequence[int | None], name: str | None = None
    ) -> ShuffleVector:
        """`None` is `undef`, as the second vector or in the mask."""
        operands = [lhs, rhs or Undef(lhs.type), constant(VectorType(I32, len(mask)), mask)]
        type = VectorType(lhs.type.scalar, len(mask))
        return self.insert(ShuffleVector("shufflevector", type, operands, name=name))

    def extract_value(
        self, aggregate: Value, *indices: int, name: str | None = None
    ) -> ExtractValue:
        type: Type | None = aggregate.type
        for index in indices:
            type = type and member_type(type, index)
        if type is None:
            raise GenxpyError(f"{aggregate.type} has no member {indices}")
        return self.insert(ExtractValue("extractvalue", type, [aggregate], indices, name=name))

    def insert_value(
        self, aggregate: Value, element: Value, *indices: int, name: str | None = None
    ) -> InsertValue:
        operands = [aggregate, element]
        return self.insert(InsertValue("insertvalue", aggregate.type, operands, indices, name=name))

    # Memory

    def alloca(self, type: Type, align: int | None = None, name: str | None = None) -> Alloca:
        pointer = self.module.pointer_to(type, self.module.layout.default_space("A"))
        return self.insert(Alloca("alloca", pointer, (), Allocation(type, align), name=name))

    def load(
        self, type: Type, pointer: Value, align: int | None = None, name: str | None = None
    ) -> Load:
        return self.insert(Load("load", type, [pointer], Access(align), name=name))

    def store(self, value: Value, pointer: Value, align: int | None = None) -> Store:
        return self.insert(Store("store", VOID, [value, pointer], Access(align)))

    def gep(
        self,
        source_type: Type,
        pointer: Value,
        indices: Iterable[Operand],
        flags: Iterable[str] = (),
        name: str | None = None,
    ) -> GetElementPtr:
        operands = [pointer, *[_value(index, I32) for index in indices]]
        type = address_type(source_type, operands)
        if type is None:
            raise GenxpyError(f"these indices don't fit {source_type} at a {pointer.type}")
        return self.insert(GetElementPtr("getelementptr", type, operands, source_type, flags, name))

    # Control flow

    def phi(
        self, type: Type, incoming: Iterable[tuple[Value, Block]] = (), name: str | None = None
    ) -> Phi:
        """It goes after the block's other phis, wherever the builder stands."""
        pairs = list(incoming)
        blocks = tuple([block for _, block in pairs])
        return self.insert(Phi("phi", type, [value for value, _ in pairs], blocks, name=name))

    def br(self, target: Block) -> Branch:
        return self.insert(Branch("br", VOID, [target]))

    def cond_br(self, condition: Value, if_true: Block, if_false: Block) -> Branch:
        return self.insert(Branch("br", VOID, [condition, if_true, if_false]))

    def switch(
        self, value: Value, default: Block, cases: Iterable[tuple[Operand, Block]]
    ) -> Switch:
        rest = [part for case, block in cases for part in (_value(case, value.type), block)]
        return self.insert(Switch("switch", VOID, [value, default, *rest]))

    def ret(self, value: Value | None = None) -> Return:
        return self.insert(Return("ret", VOID, [value] if value else []))

    def unreachable(self) -> Unreachable:
        return self.insert(Unreachable("unreachable", VOID))

    # Calls

    def call(
        self,
        callee: Value,
        arguments: Sequence[Operand] = (),
        type: FunctionType | None = None,
        name: str | None = None,
    ) -> Call:
        """`type` is needed only when the callee is not a `Function`."""
        convention = None
        if isinstance(callee, Function):
            type, convention = type or callee.value_type, callee.convention
        if type is None:
            raise GenxpyError("an indirect call needs type=")
        count = len(type.parameters)
        if len(arguments) < count or (len(arguments) > count and not type.variadic):
            raise GenxpyError(f"{callee.label} takes {count} arguments, not {len(arguments)}")
        types = (*type.parameters, *[I32] * (len(arguments) - count))
        operands = [*map(_value, arguments, types), callee]
        signature = Signature(type, None, convention)
        return self.insert(Call("call", type.result, operands, signature, name=name))

    def intrinsic(
        self, intrinsic: str, /, *arguments: Any, type: Type | None = None, name: str | None = None
    ) -> Call:
        """Call an intrinsic of the catalogue, such as `llvm.genx.absi`, and declare it if need be.

        The arguments may also come as one list. `type` is the result's, where they don't imply it.
        """
        if len(arguments) == 1 and isinstance(arguments[0], (list, tuple)):
            arguments = tuple(arguments[0])
        entry = find_intrinsic(self.module.catalogue, intrinsic)
        patterns = entry.arguments
        if len(arguments) != len(patterns) and "..." not in patterns:
            raise GenxpyError(f"{entry.name} takes {len(patterns)} arguments, not {len(arguments)}")
        given = [a.type if isinstance(a, Value) else None for a in arguments]
        result = type or result_type(entry, given)
        values = list(arguments)
        for index, argument in enumerate(arguments):
            if not isinstance(argument, Value):
                pattern = patterns[min(index, len(patterns) - 1)]
                implied = result if pattern == "$0" else fixed_type(pattern)
                if implied is None:
                    raise GenxpyError(f"argument {index + 1} of {entry.name} needs a typed value")
                values[index] = constant(implied, argument)
        callee = declare_intrinsic(self.module, entry, result, [value.type for value in values])
        return self.call(callee, values, name=name)

    def rd_region(
        self,
        value: Value,
        region: Region,
        *,
        type: Type | None = None,
        offset: Value | None = None,
        parent_width: int = 0,
        name: str | None = None,
    ) -> RdRegion:
        """Read a vector, of one lane too, unless `type` says otherwise.

        `offset` is the variable offset, in bytes; it stands in place of the region's own.
        """
        element = value.type.scalar
        type = type or VectorType(element, region.count)
        if type.lanes != region.count or type.scalar is not element:
            raise GenxpyError(f"{region.count} lanes of {value.type} don't make a {type}")
        operands = [value, *self._region_operands(region, element, offset, parent_width)]
        op = self._region_call("rdregion", type, operands, name)
        assert isinstance(op, RdRegion)
        return op

    def wr_region(
        self,
        old: Value,
        new: Value,
        region: Region,
        mask: Value | None = None,
        *,
        offset: Value | None = None,
        parent_width: int = 0,
        name: str | None = None,
    ) -> WrRegion:
        """`old`, with `new` in the region's lanes wherever `mask` is true."""
        element = old.type.scalar
        if new.type.lanes != region.count or new.type.scalar is not element:
            raise GenxpyError(f"a {new.type} doesn't fill {region.count} lanes of {old.type}")
        shape = self._region_operands(region, element, offset, parent_width)
        op = self._region_call("wrregion", old.type, [old, new, *shape, mask or TRUE], name)
        assert isinstance(op, WrRegion)
        return op

    def _region_call(self, stem: str, type: Type, operands: list[Value], name: str | None) -> Call:
        module = self.module
        domain = "f" if isinstance(type.scalar, FloatType) else "i"
        entry = module.catalogue.intrinsics[f"llvm.genx.{stem}{domain}"]
        callee = declare_intrinsic(module, entry, type, [value.type for value in operands])
        signature = Signature(callee.value_type, None, callee.convention)
        return self.insert(Call("call", type, [*operands, callee], signature, name=name))

    def _region_operands(
        self, region: Region, element: Type, offset: Value | None, parent_width: int
    ) -> list[Value]:
        size = self.module.layout.store_size(element)
        if offset is None:
            fixed = region.row_offsets if region.byte_offset is None else (region.byte_offset,)
            if fixed is None:
                raise GenxpyError("this region's offset is variable; pass it as offset=")
            if region.element_bytes != size and any(fixed):
                raise GenxpyError(
                    f"this region counts {region.element_bytes} bytes an element, "
                    f"but a {element} has {size}; pass element_bytes={size}"
                )
            if not all(-(1 << 15) <= byte < 1 << 15 for byte in fixed):
                raise GenxpyError(f"the offset {max(fixed, key=abs)} doesn't fit a region's i16")
            rows = region.byte_offset is None
            offset = (
                constant(VectorType(I16, len(fixed)), fixed) if rows else constant(I16, fixed[0])
            )
        numbers = (region.vstride, region.width, region.stride)
        return [*[ConstantInt(I32, n) for n in numbers], offset, ConstantInt(I32, parent_width)]


def _past_phis(op: Instruction | None) -> Instruction | None:
    while type(op) is Phi:
        op = op.next
    return op
