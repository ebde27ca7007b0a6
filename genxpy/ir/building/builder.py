"""`Builder`: makes instructions and puts them in place."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

from genxpy.diagnostics import GenxpyError
from genxpy.genx import Region
from genxpy.ir.building.accesses import AccessBuilder
from genxpy.ir.building.calls import CallBuilder
from genxpy.ir.building.cursor import checked_type
from genxpy.ir.building.flow import FlowBuilder
from genxpy.ir.building.intrinsics import declare_intrinsic
from genxpy.ir.building.operands import Operand, pair, value_of
from genxpy.ir.instructions.calls import Call, RdRegion, Signature, WrRegion
from genxpy.ir.instructions.computations import (
    CAST_OPCODES,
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
    Select,
    ShuffleVector,
    UnaryOp,
)
from genxpy.ir.instructions.instruction import Instruction
from genxpy.ir.instructions.regions import encode_region
from genxpy.ir.instructions.type_rules import is_valid_cast, result_type
from genxpy.ir.values.constants import TRUE, Constant, Poison, Undef, constant
from genxpy.ir.values.types import (
    I1,
    I32,
    FloatType,
    IntType,
    Type,
    VectorType,
    member_type,
)
from genxpy.ir.values.value import Value

_I = TypeVar("_I", bound=Instruction)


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
    def build(self: Builder, value: Operand, type: Type, name: str | None = None) -> Value:
        value = value_of(value)
        return value if value.type is type else self.cast(opcode, value, type, name=name)

    return build


class Builder(AccessBuilder, CallBuilder, FlowBuilder):
    """Each method makes one instruction, after the last that this builder made.

    It takes the line and `!dbg` of the instruction that the builder was placed by. Nothing folds.
    A Python number, or a list for a vector, may stand for any value. It takes the type that its
    place implies, or else `i1`, `i32` or `float`. Operands that don't fit are refused.

    `add`, `sub`, `mul`, `sdiv`, `udiv`, `srem`, `urem`, `shl`, `lshr`, `ashr`, `and_`, `or_`,
    `xor`, `fadd`, `fsub`, `fmul`, `fdiv` and `frem` make that operation of two values. `zext`,
    `sext`, `trunc`, `bitcast`, `fpext`, `fptrunc`, `fptosi`, `fptoui`, `sitofp`, `uitofp`,
    `ptrtoint`, `inttoptr` and `addrspacecast` convert a value to a type. `binary` and `cast` take
    the opcode too. `not_` inverts every bit. `fneg`, `freeze`, `select`, `extract_element`,
    `insert_element`, `extract_value` and `insert_value` make the instruction of that name.
    `module` is the module that is being built.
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
        operands = pair(opcode, lhs, rhs)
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

    def not_(self, value: Operand, name: str | None = None) -> BinaryOp:
        return self.binary("xor", value_of(value), -1, name=name)

    def fneg(self, value: Operand, flags: Iterable[str] = (), name: str | None = None) -> UnaryOp:
        return self._computed(UnaryOp, "fneg", [value_of(value)], None, flags, name)

    def freeze(self, value: Operand, name: str | None = None) -> Freeze:
        return self._computed(Freeze, "freeze", [value_of(value)], name=name)

    def compare(
        self,
        predicate: str,
        lhs: Operand,
        rhs: Operand,
        flags: Iterable[str] = (),
        name: str | None = None,
    ) -> Compare:
        """An `icmp` or an `fcmp`, by the operands' type."""
        operands = pair("a compare", lhs, rhs)
        type = operands[0].type
        opcode = "fcmp" if isinstance(type.scalar, FloatType) else "icmp"
        if predicate not in PREDICATES[opcode]:
            raise GenxpyError(f"'{predicate}' is no predicate of {opcode}")
        return self._make(Compare, opcode, type.with_scalar(I1), operands, predicate, flags, name)

    icmp = fcmp = compare

    def select(
        self,
        condition: Operand,
        if_true: Operand,
        if_false: Operand,
        name: str | None = None,
        *,
        flags: Iterable[str] = (),
    ) -> Select:
        lanes = VectorType(I1, len(condition)) if isinstance(condition, Sequence) else I1
        condition = value_of(condition, lanes)
        if_true, if_false = arms = pair("select", if_true, if_false)
        if isinstance(condition.type, VectorType) and not isinstance(arms[0].type, VectorType):
            count = condition.type.count
            if_true, if_false = [
                self.splat(v, count) if isinstance(v, Constant) else v for v in arms
            ]
        return self._computed(Select, "select", [condition, if_true, if_false], None, flags, name)

    def cast(
        self,
        opcode: str,
        value: Operand,
        type: Type,
        flags: Iterable[str] = (),
        name: str | None = None,
    ) -> Cast:
        value = value_of(value)
        if opcode not in CAST_OPCODES or not is_valid_cast(opcode, value.type, checked_type(type)):
            raise GenxpyError(f"there is no {opcode} from {value.type} to {type}")
        return self._make(Cast, opcode, type, [value], None, flags, name)

    # These give the value itself if it already has the type.
    trunc, zext, sext, bitcast = _cast("trunc"), _cast("zext"), _cast("sext"), _cast("bitcast")
    fpext, fptrunc, addrspacecast = _cast("fpext"), _cast("fptrunc"), _cast("addrspacecast")
    fptosi, fptoui, ptrtoint = _cast("fptosi"), _cast("fptoui"), _cast("ptrtoint")
    sitofp, uitofp, inttoptr = _cast("sitofp"), _cast("uitofp"), _cast("inttoptr")

    # Vectors and aggregates

    def extract_element(
        self, vector: Operand, index: Operand, name: str | None = None
    ) -> ExtractElement:
        operands = [value_of(vector), value_of(index)]
        return self._computed(ExtractElement, "extractelement", operands, name=name)

    def insert_element(
        self, vector: Operand, element: Operand, index: Operand, name: str | None = None
    ) -> InsertElement:
        vector = value_of(vector)
        operands = [vector, value_of(element, vector.type.scalar), value_of(index)]
        return self._computed(InsertElement, "insertelement", operands, name=name)

    def shuffle(
        self, lhs: Operand, rhs: Operand | None, mask: Sequence[int | None], name: str | None = None
    ) -> ShuffleVector:
        """`None` is `undef`, as the second vector or in the mask."""
        sides = pair("shufflevector", lhs, Undef(value_of(lhs).type) if rhs is None else rhs)
        operands = [*sides, constant(VectorType(I32, len(mask)), mask)]
        return self._computed(ShuffleVector, "shufflevector", operands, name=name)

    def splat(self, value: Operand, count: int, name: str | None = None) -> Value:
        """A vector with `value` in each lane: a constant, or LLVM's insert and shuffle."""
        value = value_of(value)
        if isinstance(value.type, VectorType) or count < 1:
            raise GenxpyError(f"cannot splat a {value.type} to {count} lanes")
        type = VectorType(value.type, count)
        if isinstance(value, Constant):
            return constant(type, value)
        first = self.insert_element(Poison(type), value, 0, f"{name or ''}.splatinsert")
        return self.shuffle(first, Poison(type), [0] * count, f"{name or ''}.splat")

    def extract_value(
        self, aggregate: Value, *indices: int, name: str | None = None
    ) -> ExtractValue:
        _member(aggregate, indices)
        return self._computed(ExtractValue, "extractvalue", [aggregate], indices, name=name)

    def insert_value(
        self, aggregate: Value, element: Operand, *indices: int, name: str | None = None
    ) -> InsertValue:
        operands = [aggregate, value_of(element, _member(aggregate, indices))]
        return self._computed(InsertValue, "insertvalue", operands, indices, name=name)

    def _computed(
        self,
        kind: type[_I],
        opcode: str,
        operands: list[Value],
        detail: Any = None,
        flags: Iterable[str] = (),
        name: str | None = None,
    ) -> _I:
        """An instruction whose type follows from its operands."""
        type = result_type(opcode, operands, detail)
        if type is None:
            listed = ", ".join(value.type.text for value in operands)
            raise GenxpyError(f"these operands don't fit {opcode}: {listed}")
        return self._make(kind, opcode, type, operands, detail, flags, name)

    # Regions

    def rd_region(
        self,
        value: Operand,
        region: Region,
        *,
        type: Type | None = None,
        offset: Value | int | None = None,
        parent_width: int | None = 0,
        name: str | None = None,
    ) -> RdRegion:
        """Read a vector, of one lane too, unless `type` says otherwise.

        `offset`, in bytes and perhaps variable, stands in place of the region's own. A
        `parent_width` of `None` is `undef`, which promises nothing, as 0 does.
        """
        value = value_of(value)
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
        old: Operand,
        new: Operand,
        region: Region,
        mask: Value | bool | Sequence[int] | None = None,
        *,
        offset: Value | int | None = None,
        parent_width: int | None = 0,
        name: str | None = None,
    ) -> WrRegion:
        """`old`, with `new` in the region's lanes wherever `mask` is true."""
        old = value_of(old)
        element = old.type.scalar
        shape = encode_region(region, element, self.module.layout, offset, parent_width)
        new = value_of(new, VectorType(element, region.count))
        if new.type.lanes != region.count or new.type.scalar is not element:
            raise GenxpyError(f"a {new.type} doesn't fill {region.count} lanes of {old.type}")
        if isinstance(mask, Sequence):
            mask = constant(VectorType(I1, len(mask)), mask)
        mask = TRUE if mask is None else value_of(mask, I1)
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


def _member(aggregate: Value, indices: Sequence[int]) -> Type:
    type: Type | None = aggregate.type
    for index in indices:
        type = type and member_type(type, index)
    if type is None:
        raise GenxpyError(f"{aggregate.type} has no member {indices}")
    return type
