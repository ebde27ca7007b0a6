"""Gives the `LaneMap` of each operation that only moves lanes."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import TypeAlias

from genxpy.analysis.lanes.lane_map import LaneMap, Run, joined_runs
from genxpy.genx import Region
from genxpy.ir import (
    I1,
    TRUE,
    Call,
    Constant,
    ConstantExpr,
    ConstantInt,
    Instruction,
    IntType,
    PointerType,
    RdRegion,
    RegionCall,
    Type,
    Value,
    VectorType,
    WrRegion,
)

Flags: TypeAlias = tuple[bool | None, ...]
"""For each lane of a mask, or once for all, whether it is on; `None` if that is not known."""

_MOST_LANES = 1 << 20
_CACHE_SIZE = 1 << 14
_by_shape: dict[tuple[object, ...], LaneMap | None] = {}


def lane_map(
    op: Instruction | ConstantExpr, index: int | None = None, flags: Flags | None = None
) -> LaneMap | None:
    """`None` unless `op` is a well-formed move. A bitcast is none: it leaves every bit in place.

    `index` and `flags` are what the caller knows of the map's variable `index` and `mask`.
    """
    if type(op) is RdRegion or type(op) is WrRegion:
        return region_map(op) if index is None and flags is None else _region(op, index, flags)
    operands, opcode = op.operands, op.opcode
    if not operands or not is_mappable(op.type) or not is_mappable(operands[0].type):
        return None
    total = operands[0].type.lanes
    if opcode == "extractelement":
        return _read(_element(operands[1], index), 1, total, 1)
    if opcode == "insertelement":
        return _write(_element(operands[2], index), total, index=2)
    if opcode == "select":
        count = op.type.lanes
        return _write(range(count), count, flags or flags_of(operands[0]), (2, 1), mask=0)
    if opcode == "shufflevector" and isinstance(order := operands[2], Constant):
        return _shuffle(order, total)
    if isinstance(op, Call) and op.intrinsic and op.intrinsic.short_name.endswith("predregion"):
        return _predicate(op)
    return None


def region_map(op: RegionCall) -> LaneMap | None:
    """`lane_map` for a region call. The passes ask this of each several times, so it is cached."""
    operands = op.operands
    part: object = None
    switch: object = None
    if len(operands) == 7:
        old, vstride, width, stride, offset, _, _ = operands
    else:
        old, new, vstride, width, stride, offset, _, mask, _ = operands
        part, switch = new.type, mask is TRUE or _shape(mask)
    place = offset if type(offset) is ConstantInt else _shape(offset)
    key = (op.type, old.type, vstride, width, stride, place, part, switch)
    if found := _by_shape.get(key):
        return found
    found = _region(op, None, None)
    if not isinstance(old.type.scalar, PointerType):  # whose size differs between modules
        if len(_by_shape) >= _CACHE_SIZE:
            _by_shape.clear()
        _by_shape[key] = found
    return found


def _shape(value: Value) -> object:
    """What a map depends on. The cache outlives modules, so it must hold nothing of theirs."""
    return value if isinstance(value, Constant) and not value.globals else value.type


def is_mappable(type: Type) -> bool:
    """Whether the number of its lanes is fixed, and small enough to spend a bit on each."""
    return not isinstance(type, VectorType) or (not type.scalable and type.count <= _MOST_LANES)


def flags_of(mask: Value) -> Flags:
    bits = mask.lanes if isinstance(mask, Constant) else None
    if bits is None or not all(type(bit) is ConstantInt for bit in bits):
        return (None,)
    return tuple([not bit.is_zero for bit in bits])


def _element(operand: Value, index: int | None) -> tuple[int] | None:
    if isinstance(operand, ConstantInt):
        return (operand.unsigned,)
    assert isinstance(operand.type, IntType)
    return None if index is None else (index % (1 << operand.type.bits),)


def _region(op: RegionCall, offset: int | None, flags: Flags | None) -> LaneMap | None:
    if not (op.is_well_formed and is_mappable(op.whole_type) and is_mappable(op.part_type)):
        return None
    region, total = op.region, op.whole_type.lanes
    if offset is not None and region.indices is None and not op.is_multi_indirect:
        region = region.at(offset)
    if isinstance(op, WrRegion):
        return _write(region.indices, total, flags or flags_of(op.mask), (0, 1), 5, 7, region)
    return _read(region.indices, region.count, total, 4, region)


def _predicate(op: Call) -> LaneMap | None:
    """A predicate's region is consecutive, and its offset counts lanes."""
    match op.arguments:
        case (whole, ConstantInt(value=start)) if whole.type.scalar is op.type.scalar is I1:
            return _read(range(start, start + op.type.lanes), op.type.lanes, whole.type.lanes, 1)
        case (old, new, ConstantInt(value=start)) if old.type is op.type:
            if new.type.scalar is op.type.scalar is I1 and is_mappable(new.type):
                return _write(range(start, start + new.type.lanes), op.type.lanes)
    return None


@lru_cache(maxsize=1 << 10)
def _shuffle(order: Constant, total: int) -> LaneMap | None:
    if (picks := order.lanes) is None:
        return None
    pieces = [
        (at, 1, *divmod(pick.unsigned, total))
        for at, pick in enumerate(picks)
        if isinstance(pick, ConstantInt) and pick.unsigned < 2 * total
    ]
    return LaneMap(len(picks), (0, 1), joined_runs(pieces))


@lru_cache(maxsize=_CACHE_SIZE)
def _read(
    lanes: Sequence[int] | None, count: int, total: int, index: int, region: Region | None = None
) -> LaneMap:
    """A read of these lanes of `total`; without `lanes`, of those that operand `index` chooses."""
    if lanes is None:
        return LaneMap(count, (0,), (), index, region=region)
    if _is_one_row(lanes, total, region):
        return LaneMap(count, (0,), (Run(0, count, 0, lanes[0]),), region=region)
    runs = joined_runs([(at, 1, 0, lane) for at, lane in enumerate(lanes) if 0 <= lane < total])
    return LaneMap(count, (0,), runs, strays=_strays(lanes, total, region), region=region)


@lru_cache(maxsize=_CACHE_SIZE)
def _write(
    lanes: Sequence[int] | None,
    total: int,
    flags: Flags = (True,),
    sources: tuple[int, int] = (0, 1),
    index: int | None = None,
    mask: int | None = None,
    region: Region | None = None,
) -> LaneMap:
    """As `_read`. Of the positions that set one lane, the last wins."""
    old, new = sources
    mask = mask if None in flags else None
    if lanes is None:
        return LaneMap(total, sources, (Run(0, total, old, 0),), index, mask, region=region)
    if flags == (True,) and _is_one_row(lanes, total, region):
        start, end = lanes[0], lanes[-1] + 1
        three = (
            Run(0, start, old, 0),
            Run(start, end - start, new, 0),
            Run(end, total - end, old, end),
        )
        return LaneMap(total, sources, tuple([run for run in three if run.length]), region=region)
    each = flags * len(lanes) if len(flags) == 1 else flags
    inside = [(at, lane) for at, lane in enumerate(lanes) if 0 <= lane < total]
    last = {lane: at for at, lane in inside if each[at]}
    pieces = [(lane, 1, new, at) for lane, at in last.items()]
    if mask is not None:
        unsure = [(at, lane) for at, lane in inside if each[at] is None]
        pieces += [(lane, 1, new, at) for at, lane in unsure if at > last.get(lane, -1)]
    ends = pairwise([-1, *sorted(last), total])
    kept = [Run(a + 1, b - a - 1, old, a + 1) for a, b in ends if b > a + 1]
    runs = tuple(sorted([*joined_runs(pieces), *kept]))
    return LaneMap(total, sources, runs, None, mask, _strays(lanes, total, region), region)


def _is_one_row(lanes: Sequence[int], total: int, region: Region | None) -> bool:
    """The usual region: consecutive lanes inside the vector. Its map needs no look at each lane."""
    if region is None or region.byte_offset != lanes[0] * region.element_bytes:
        return False
    in_order = region.count == 1 or (region.stride == 1 and region.width >= region.count)
    return in_order and lanes[0] >= 0 and lanes[-1] < total


def _strays(lanes: Sequence[int], total: int, region: Region | None) -> bool:
    return min(lanes) < 0 or max(lanes) >= total or not (region is None or region.is_aligned)
