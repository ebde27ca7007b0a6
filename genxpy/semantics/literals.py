"""Turns the IR's constants into values of a domain."""

from __future__ import annotations

from collections.abc import Callable

from genxpy.ir import (
    ArrayType,
    Constant,
    ConstantExpr,
    ConstantFloat,
    ConstantInt,
    DataLayout,
    Poison,
    StructType,
    Undef,
    Zero,
)
from genxpy.semantics.bits import Bits
from genxpy.semantics.entry import has_lanes
from genxpy.semantics.lanes import Datum, Lanes
from genxpy.semantics.table import MOST_LANES, meaning


def datum_of(
    value: Constant,
    domain: type[Bits],
    layout: DataLayout,
    address_of: Callable[[Constant], Datum | None] = lambda _: None,
) -> Datum | None:
    """A constant's value; `None` if it has none here. `address_of` gives those of globals."""
    type = value.type
    if isinstance(value, ConstantInt):
        return Lanes(domain.of(value.type.bits, (value.unsigned,)))
    if isinstance(value, ConstantExpr):
        found = meaning(value, layout)
        parts = [datum_of(v, domain, layout, address_of) for v in found.operands] if found else []  # type: ignore[arg-type]
        if found is None or None in parts or (found.hazard and not found.hazard(*parts).is_zero()):
            return None
        result: Datum = found.apply(*parts)
        return result
    if isinstance(type, (ArrayType, StructType)):
        count = type.count if isinstance(type, ArrayType) else len(type.fields)
        if count > MOST_LANES:
            return None
        members = [value.member(index) for index in range(count)]
        data = [member and datum_of(member, domain, layout, address_of) for member in members]
        return None if None in data else tuple(data)  # type: ignore[arg-type]
    if not has_lanes(type) or not 0 < type.lanes <= MOST_LANES:
        return None
    width, count = layout.bits(type.scalar), type.lanes
    if isinstance(value, Undef):
        return (Lanes.all_poison if isinstance(value, Poison) else Lanes.all_undef)(
            domain, width, count
        )
    if isinstance(value, Zero):
        return Lanes(domain.filled(width, count, 0))
    lanes = value.lanes or ()
    if all(isinstance(lane, (ConstantInt, ConstantFloat, Undef, Zero)) for lane in lanes) and lanes:
        return _plain_lanes(lanes, domain, width)
    if type is type.scalar:
        return address_of(value)
    vector: Lanes[Bits] | None = None
    for lane in lanes:
        part = datum_of(lane, domain, layout, address_of)
        if not isinstance(part, Lanes):
            return None
        vector = vector.concat(part) if vector else part
    return vector


def _plain_lanes(lanes: tuple[Constant, ...], domain: type[Bits], width: int) -> Lanes[Bits]:
    numbers = [
        lane.unsigned if type(lane) is ConstantInt else getattr(lane, "bits", 0) for lane in lanes
    ]
    kinds = list(map(type, lanes))
    ones = (1 << width) - 1
    return Lanes(
        domain.of(width, numbers),
        domain.of(width, [ones * (kind is Undef) for kind in kinds]) if Undef in kinds else None,
        domain.of(1, [int(kind is Poison) for kind in kinds]) if Poison in kinds else None,
    )
