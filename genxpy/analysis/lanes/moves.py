"""Gives the `LaneMap` of each operation that only moves lanes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache, wraps
from itertools import pairwise
from typing import TypeAlias, TypeVar

from genxpy.analysis.lanes.lane_map import LaneMap, Run, joined_runs
from genxpy.genx import Region
from genxpy.ir import (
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
_T = TypeVar("_T")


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
    return _consecutive(op) if isinstance(op, Call) and op.has_trait("moves-lanes") else None


def cached_by_shape(
    compute: Callable[[RegionCall], _T | None],
) -> Callable[[RegionCall], _T | None]:
    """Passes ask about each region call several times, and many calls have one shape."""
    known: dict[tuple[object, ...], _T | None] = {}

    @wraps(compute)
    def cached(op: RegionCall) -> _T | None:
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
        if (found := known.get(key)) or key in known:
            return found
        found = compute(op)
        if not isinstance(old.type.scalar, PointerType):  # whose size differs between modules
            if len(known) >= _CACHE_SIZE:
                known.clear()
            known[key] = found
        return found

    return cached


@cached_by_shape
def region_map(op: RegionCall) -> LaneMap | None:
    return _region(op, None, None)


def _shape(value: Value) -> object:
    """What a map depends on. The cache outlives modules, so it must hold nothing of theirs."""
    return value if isinstance(value, Constant) and not value.globals else value.type


def is_mappable(type: Type) -> bool:
    """Whether the number of its lanes is fixed, and small enough to spend a bit on each."""
    return not isinstance(type, VectorType) or (not type.scalable and type.count <= _MOST_LANES)


def flags_of(mask: Value) -> Flags:
    if mask is TRUE:
        return (True,)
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


def _consecutive(op: Call) -> LaneMap | None:
    """A predicate's region, or LLVM's part of a vector. Its offset counts lanes."""
    named, count = op.named_operands, op.type.lanes
    offset = named.pop("offset", None) or named.pop("index", None)
    fits = all(v.type.scalar is op.type.scalar and is_mappable(v.type) for v in named.values())
    if not fits or not isinstance(offset, ConstantInt):
        return None
    start = offset.value
    if list(named) == ["source"]:
        return _read(range(start, start + count), count, named["source"].type.lanes, 1)
    if list(named) == ["old", "new"] and named["old"].type is op.type:
        return _write(range(start, start + named["new"].type.lanes), count)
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
    return LaneMap(count, (0,), runs, strays=strays(lanes, total, region), region=region)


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
    """A write to these lanes of `total`; without `lanes`, to those that `index` chooses."""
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
    last = {lane: at for lane, at in last_writers(lanes, flags).items() if 0 <= lane < total}
    pieces = [(lane, 1, new, at) for lane, at in last.items()]
    for at, lane in enumerate(lanes if mask is not None else ()):
        if flags[at % len(flags)] is None and 0 <= lane < total and at > last.get(lane, -1):
            pieces.append((lane, 1, new, at))
    ends = pairwise([-1, *sorted(last), total])
    kept = [Run(a + 1, b - a - 1, old, a + 1) for a, b in ends if b > a + 1]
    runs = tuple(sorted([*joined_runs(pieces), *kept]))
    return LaneMap(total, sources, runs, None, mask, strays(lanes, total, region), region)


def last_writers(lanes: Sequence[int], flags: Flags) -> dict[int, int]:
    """For each lane that a write is sure to set, the last position that sets it."""
    each = flags * len(lanes) if len(flags) == 1 else flags
    return {lane: at for at, lane in enumerate(lanes) if each[at]}


def _is_one_row(lanes: Sequence[int], total: int, region: Region | None) -> bool:
    """The usual region: consecutive lanes inside the vector. Its map needs no look at each lane."""
    if region is None or region.byte_offset != lanes[0] * region.element_bytes:
        return False
    in_order = region.count == 1 or (region.stride == 1 and region.width >= region.count)
    return in_order and lanes[0] >= 0 and lanes[-1] < total


def strays(lanes: Sequence[int], total: int, region: Region | None) -> bool:
    return min(lanes) < 0 or max(lanes) >= total or not (region is None or region.is_aligned)
