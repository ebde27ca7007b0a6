"""Writes reads of the built-in variables: ids, sizes and counts.

IGC 1.0.12504 aborts on a load of part of such a variable, so each becomes a load of the whole
vector, and an extract.
"""

from __future__ import annotations

from typing import NamedTuple

from genxpy.formats.spirv.grammar import GRAMMAR
from genxpy.formats.spirv.writer.assembly import Unwritable, string
from genxpy.formats.spirv.writer.scope import Body, Result, Unit
from genxpy.genx.catalogue import BUILT_IN
from genxpy.ir import (
    I64,
    Call,
    ConstantExpr,
    GlobalVariable,
    Instruction,
    IntType,
    PointerType,
    Type,
    Value,
    VectorType,
    as_int,
)
from genxpy.ir.instructions.offsets import address_offset

_INPUT = 7
_STEPS = ("bitcast", "addrspacecast", "getelementptr")


class Place(NamedTuple):
    """An address inside a built-in variable."""

    variable: GlobalVariable
    offset: int = 0
    scaled: tuple[tuple[Value, int], ...] = ()
    """Each variable index, with the bytes that one step of it moves."""


def built_in_name(name: str | None) -> str | None:
    short = (name or "").removeprefix(BUILT_IN)
    return short if short != name and short in GRAMMAR["BuiltIn"] else None


class BuiltInReads:
    """The addresses into built-in variables that one function computes. None is written."""

    def __init__(self, body: Body) -> None:
        self._body = body
        self._places: dict[Value, Place] = {}

    def place(self, value: Value) -> Place | None:
        if isinstance(value, GlobalVariable):
            return Place(value) if built_in_name(value.name) else None
        return self._step(value) if isinstance(value, ConstantExpr) else self._places.get(value)

    def absorb(self, op: Instruction) -> bool:
        """Whether `op` only computes such an address."""
        place = self._step(op)
        if place:
            if any(user.opcode not in (*_STEPS, "load") for user in op.users):  # type: ignore[attr-defined]
                raise Unwritable(f"the address of {place.variable.label} can only be loaded from")
            self._places[op] = place
        return place is not None

    def _step(self, op: Instruction | ConstantExpr) -> Place | None:
        place = self.place(op.operands[0]) if op.opcode in _STEPS else None
        if place is None or op.opcode != "getelementptr":
            return place
        offset = address_offset(self._body.unit.module.layout, op.detail, op.operands)
        if offset is None:
            raise Unwritable(f"{place.variable.label} is no {op.detail}")
        scaled = [(op.operands[index], size) for index, size in offset.scaled]
        return Place(place.variable, place.offset + offset.fixed, (*place.scaled, *scaled))

    def load(self, place: Place, type: Type) -> Result:
        body, layout = self._body, self._body.unit.module.layout
        whole = _load(body, built_in_name(place.variable.name) or "", place.variable.value_type)
        total, size = layout.store_size(whole.type), layout.store_size(type.scalar)
        first, odd = divmod(place.offset, size)
        inside = 0 <= first <= total // size - type.lanes
        aligned = not (odd or total % size or any(step % size for _, step in place.scaled))
        if not (aligned and isinstance(type.scalar, IntType)) or not (inside or place.scaled):
            raise Unwritable(f"this {type} is not made of whole lanes of {place.variable.label}")
        if total == layout.store_size(type):
            return body.convert(whole, type)
        lanes = body.convert(whole, VectorType(type.scalar, total // size)).id
        if not place.scaled:
            if isinstance(type, VectorType):
                picks = range(first, first + type.count)
                return body.emit("VectorShuffle", type, lanes, lanes, *picks)
            return body.emit("CompositeExtract", type, lanes, first)
        if isinstance(type, VectorType):
            raise Unwritable(f"several lanes of {place.variable.label} need a constant offset")
        lane = body.number(first, I64)
        for index, step in place.scaled:
            term = body.id(index)
            term = term if index.type is I64 else body.emit("SConvert", I64, term).id
            term = body.emit("IMul", I64, term, body.number(step // size, I64)).id
            lane = body.emit("IAdd", I64, lane, term).id
        return body.emit("VectorExtractDynamic", type, lanes, lane)


def call_built_in(body: Body, name: str, call: Call) -> Result:
    """The form that IGC's dumps have: `__spirv_BuiltInWorkgroupId(i32 dimension)`."""
    if not call.arguments:
        return _load(body, name, call.type)
    whole, lane = _load(body, name, VectorType(call.type, 3)), as_int(call.arguments[0])
    if lane in (0, 1, 2):
        return body.emit("CompositeExtract", call.type, whole.id, lane or 0)
    return body.emit("VectorExtractDynamic", call.type, whole.id, body.id(call.arguments[0]))


def _load(body: Body, name: str, type: Type) -> Result:
    variable = _variable(body.unit, name, type)
    if variable.type is not type:
        raise Unwritable(f"{BUILT_IN}{name} is read both as {variable.type} and as {type}")
    body.built_ins[variable.id] = None
    return body.emit("Load", type, variable.id)


def _variable(unit: Unit, name: str, type: Type) -> Result:
    if name not in unit.built_ins:
        out, pointer = unit.out, unit.types.id(PointerType(type, _INPUT))
        id = out.new_id()
        out.add("globals", "Variable", pointer, id, unit.types.storage_class(_INPUT))
        out.name(id, BUILT_IN + name)
        out.decorate(id, "BuiltIn", out.enum("BuiltIn", name))
        out.decorate(id, "Constant")
        linkage = out.enum("LinkageType", "Import")
        out.decorate(id, "LinkageAttributes", *string(BUILT_IN + name), linkage)
        unit.built_ins[name] = Result(id, type)
    return unit.built_ins[name]
