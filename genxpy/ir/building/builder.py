"""`Builder`: makes instructions and puts them in place."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias

from genxpy.diagnostics import GenxpyError
from genxpy.genx import Region
from genxpy.ir.building.cursor import Cursor, checked_type
from genxpy.ir.building.intrinsics import declare_intrinsic, in_order, intrinsic_for
from genxpy.ir.containers.block import Block
from genxpy.ir.containers.function import Function
from genxpy.ir.instructions.calls import Call, RdRegion, Signature, WrRegion
from genxpy.ir.instructions.computations import (
    FLOAT_OPCODES,
    INTEGER_OPCODES,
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
from genxpy.ir.instructions.memory import (
    Access,
    Alloca,
    Allocation,
    GetElementPtr,
    Load,
    Store,
    address_type,
)
from genxpy.ir.instructions.regions import encode_region
from genxpy.ir.instructions.terminators import Branch, Return, Switch, Unreachable
from genxpy.ir.values.constants import TRUE, Undef, constant
from genxpy.ir.values.types import (
    I1,
    I32,
    VOID,
    FloatType,
    FunctionType,
    IntType,
    Type,
    VectorType,
    member_type,
    same_but_for_pointees,
)
from genxpy.ir.values.value import Value, check_operand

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


class Builder(Cursor):
    """Each method makes one instruction, after the last that this builder made.

    It takes the line and `!dbg` of the instruction that the builder was placed by. Nothing folds.

    `add`, `sub`, `mul`, `sdiv`, `udiv`, `srem`, `urem`, `shl`, `lshr`, `ashr`, `and_`, `or_`,
    `xor`, `fadd`, `fsub`, `fmul`, `fdiv` and `frem` make that operation of two values or Python
    numbers. `zext`, `sext`, `trunc` and `bitcast` convert a value to a type. `binary` and `cast`
    take the opcode too. `not_` inverts every bit. `fneg`, `freeze`, `select`,
    `extract_element`, `insert_element`, `extract_value`, `insert_value`, `alloca`, `load` and
    `store` make the instruction of that name. `gep` makes a `getelementptr`. `br`, `cond_br`,
    `switch`, `ret` and `unreachable` end a block. `module` is the module that is being built.
    """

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
        type = operands[0].type
        fitting = {IntType: INTEGER_OPCODES, FloatType: FLOAT_OPCODES}.get(
            type.scalar.__class__, ()
        )
        if opcode not in fitting:
            raise GenxpyError(f"there is no {opcode} of {type}")
        return self._make(BinaryOp, opcode, type, operands, None, flags, name)

    add, sub, mul = _binary("add"), _binary("sub"), _binary("mul")
    udiv, sdiv, urem, srem = _binary("udiv"), _binary("sdiv"), _binary("urem"), _binary("srem")
    shl, lshr, ashr = _binary("shl"), _binary("lshr"), _binary("ashr")
    and_, or_, xor = _binary("and"), _binary("or"), _binary("xor")
    fadd, fsub, fmul = _binary("fadd"), _binary("fsub"), _binary("fmul")
    fdiv, frem = _binary("fdiv"), _binary("frem")

    def not_(self, value: Value, name: str | None = None) -> BinaryOp:
        return self.binary("xor", value, -1, name=name)

    def fneg(self, value: Value, flags: Iterable[str] = (), name: str | None = None) -> UnaryOp:
        return self._make(UnaryOp, "fneg", value.type, [value], None, flags, name)

    def freeze(self, value: Value, name: str | None = None) -> Freeze:
        return self._make(Freeze, "freeze", value.type, [value], name=name)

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
        return self._make(Compare, opcode, type.with_scalar(I1), operands, predicate, flags, name)

    icmp = fcmp = compare

    def select(
        self, condition: Operand, if_true: Operand, if_false: Operand, name: str | None = None
    ) -> Select:
        arms = _pair("select", if_true, if_false)
        return self._make(Select, "select", arms[0].type, [_value(condition, I1), *arms], name=name)

    def cast(
        self,
        opcode: str,
        value: Value,
        type: Type,
        flags: Iterable[str] = (),
        name: str | None = None,
    ) -> Cast:
        return self._make(Cast, opcode, type, [value], None, flags, name)

    # These give the value itself if it already has the type.
    trunc, zext, sext, bitcast = _cast("trunc"), _cast("zext"), _cast("sext"), _cast("bitcast")

    # Vectors and aggregates

    def extract_element(
        self, vector: Value, index: Operand, name: str | None = None
    ) -> ExtractElement:
        operands = [vector, _value(index, I32)]
        return self._make(ExtractElement, "extractelement", vector.type.scalar, operands, name=name)

    def insert_element(
        self, vector: Value, element: Operand, index: Operand, name: str | None = None
    ) -> InsertElement:
        operands = [vector, _value(element, vector.type.scalar), _value(index, I32)]
        return self._make(InsertElement, "insertelement", vector.type, operands, name=name)

    def shuffle(
        self, lhs: Value, rhs: Value | None, mask: Sequence[int | None], name: str | None = None
    ) -> ShuffleVector:
        """`None` is `undef`, as the second vector or in the mask."""
        operands = [lhs, rhs or Undef(lhs.type), constant(VectorType(I32, len(mask)), mask)]
        type = VectorType(lhs.type.scalar, len(mask))
        return self._make(ShuffleVector, "shufflevector", type, operands, name=name)

    def extract_value(
        self, aggregate: Value, *indices: int, name: str | None = None
    ) -> ExtractValue:
        type: Type | None = aggregate.type
        for index in indices:
            type = type and member_type(type, index)
        if type is None:
            raise GenxpyError(f"{aggregate.type} has no member {indices}")
        return self._make(ExtractValue, "extractvalue", type, [aggregate], indices, name=name)

    def insert_value(
        self, aggregate: Value, element: Value, *indices: int, name: str | None = None
    ) -> InsertValue:
        operands = [aggregate, element]
        return self._make(InsertValue, "insertvalue", aggregate.type, operands, indices, name=name)

    # Memory

    def alloca(self, type: Type, align: int | None = None, name: str | None = None) -> Alloca:
        pointer = self.module.pointer_to(type, self.module.layout.default_space("A"))
        return self._make(Alloca, "alloca", pointer, (), Allocation(type, align), name=name)

    def load(
        self, type: Type, pointer: Value, align: int | None = None, name: str | None = None
    ) -> Load:
        return self._make(Load, "load", type, [pointer], Access(align), name=name)

    def store(self, value: Value, pointer: Value, align: int | None = None) -> Store:
        return self._make(Store, "store", VOID, [value, pointer], Access(align))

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
        return self._make(GetElementPtr, "getelementptr", type, operands, source_type, flags, name)

    # Control flow

    def phi(
        self, type: Type, incoming: Iterable[tuple[Value, Block]] = (), name: str | None = None
    ) -> Phi:
        """It goes after the block's other phis, wherever the builder stands."""
        pairs = list(incoming)
        blocks = tuple([block for _, block in pairs])
        return self._make(Phi, "phi", type, [value for value, _ in pairs], blocks, name=name)

    def br(self, target: Block) -> Branch:
        return self._make(Branch, "br", VOID, [target])

    def cond_br(self, condition: Value, if_true: Block, if_false: Block) -> Branch:
        return self._make(Branch, "br", VOID, [condition, if_true, if_false])

    def switch(
        self, value: Value, default: Block, cases: Iterable[tuple[Operand, Block]]
    ) -> Switch:
        rest = [part for case, block in cases for part in (_value(case, value.type), block)]
        return self._make(Switch, "switch", VOID, [value, default, *rest])

    def ret(self, value: Value | None = None) -> Return:
        return self._make(Return, "ret", VOID, [value] if value else [])

    def unreachable(self) -> Unreachable:
        return self._make(Unreachable, "unreachable", VOID)

    # Calls

    def call(
        self,
        callee: Value,
        arguments: Sequence[Operand] = (),
        type: FunctionType | None = None,
        name: str | None = None,
    ) -> Call:
        """`type` is needed only when the callee is not a `Function`."""
        check_operand(callee)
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
        return self._make(Call, "call", type.result, operands, signature, name=name)

    def intrinsic(
        self,
        intrinsic: str,
        /,
        *arguments: Any,
        type: Type | None = None,
        name: str | None = None,
        **operands: Any,
    ) -> Call:
        """Call an intrinsic, such as `llvm.genx.absi` or `llvm.smax`, and declare it if need be.

        The arguments may also come as one list, or by the names that `genxpy list intrinsics NAME`
        shows. `type` is the result's, where neither they nor a mangled name imply it.
        """
        if types := [argument for argument in arguments if isinstance(argument, Type)]:
            type, arguments = types[0], tuple([a for a in arguments if a is not types[0]])
        if len(arguments) == 1 and isinstance(arguments[0], (list, tuple)):
            arguments = tuple(arguments[0])
        if operands:
            arguments = in_order(self.module.catalogue, intrinsic, arguments, operands)
        callee = intrinsic_for(self.module, intrinsic, arguments, type and checked_type(type))
        return self.call(callee, arguments, name=name)

    def rd_region(
        self,
        value: Value,
        region: Region,
        *,
        type: Type | None = None,
        offset: Value | int | None = None,
        parent_width: int = 0,
        name: str | None = None,
    ) -> RdRegion:
        """Read a vector, of one lane too, unless `type` says otherwise.

        `offset`, in bytes and perhaps variable, stands in place of the region's own.
        """
        element = value.type.scalar
        shape = encode_region(region, element, self.module.layout, offset, parent_width)
        type = checked_type(type or VectorType(element, region.count))
        if type.lanes != region.count or type.scalar is not element:
            raise GenxpyError(f"{region.count} lanes of {value.type} don't make a {type}")
        op = self._region_call("rdregion", type, [value, *shape], name)
        assert isinstance(op, RdRegion)
        return op

    def wr_region(
        self,
        old: Value,
        new: Operand,
        region: Region,
        mask: Value | bool | Sequence[int] | None = None,
        *,
        offset: Value | int | None = None,
        parent_width: int = 0,
        name: str | None = None,
    ) -> WrRegion:
        """`old`, with `new` in the region's lanes wherever `mask` is true."""
        element = old.type.scalar
        shape = encode_region(region, element, self.module.layout, offset, parent_width)
        new = _value(new, VectorType(element, region.count))
        if new.type.lanes != region.count or new.type.scalar is not element:
            raise GenxpyError(f"a {new.type} doesn't fill {region.count} lanes of {old.type}")
        if isinstance(mask, Sequence):
            mask = constant(VectorType(I1, len(mask)), mask)
        mask = TRUE if mask is None else _value(mask, I1)
        if mask.type.scalar is not I1 or mask.type.lanes not in (1, region.count):
            raise GenxpyError(
                f"a mask is one i1, or one for each of {region.count} lanes, not {mask.type}"
            )
        op = self._region_call("wrregion", old.type, [old, new, *shape, mask], name)
        assert isinstance(op, WrRegion)
        return op

    def _region_call(self, stem: str, type: Type, operands: list[Value], name: str | None) -> Call:
        module = self.module
        domain = "f" if isinstance(type.scalar, FloatType) else "i"
        entry = module.catalogue.operations[f"llvm.genx.{stem}{domain}"]
        callee = declare_intrinsic(module, entry, type, [value.type for value in operands])
        signature = Signature(callee.value_type, None, callee.convention)
        return self._make(Call, "call", type, [*operands, callee], signature, name=name)
