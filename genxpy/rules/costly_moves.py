"""The rule `costly-moves`."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from genxpy import analysis
from genxpy.framework import Rule
from genxpy.genx import Region, Target
from genxpy.ir import (
    I64,
    Alloca,
    BinaryOp,
    Compare,
    Function,
    GetElementPtr,
    Instruction,
    Load,
    RdRegion,
    RegionCall,
    Store,
    WrRegion,
    as_int,
    strip_casts,
)

_FEW_BYTES = 8  # a move can take 128


class _Habit(NamedTuple):
    fact: str
    least: int
    """The instructions that it must take on one line, to be worth a note."""
    advice: str


_BY_ELEMENT = _Habit(
    "a vector is copied one element at a time",
    8,
    "copy neighbours together, as in `to.select<N, 1>(i) = from.select<N, 1>(base)`; "
    "for scattered elements, use one `iselect`",
)
_BYTES = _Habit(
    "bytes are written at a stride, which the hardware does in ever smaller parts",
    0,
    "widen them to `uint16_t` or `uint32_t`, join them with shifts and `|`, "
    "and take the bytes by `bit_cast_view`",
)
_HALVES = _Habit(
    "16-bit lanes are rearranged a few at a time",
    16,
    "move pairs as dwords, through `bit_cast_view<uint32_t>()`; "
    "or let `load_2d` transpose the tile or pack it for DPAS",
)
_FAR_APART = _Habit(
    "lanes that lie far apart are gathered a few at a time",
    16,
    "lay the tile out so that they are neighbours, or let `load_2d` transpose it",
)
_ARRAY = _Habit(
    "a vector in a private array is moved lane by lane, since its index varies",
    16,
    "keep the array in one `simd` and use `select<N, 1>(index * N)`, or unroll the loop",
)
_WIDE_COMPARE = _Habit(
    "64-bit integers are compared in a loop or lane by lane, at 6 instructions each",
    6,
    "if they fit, make them `int` or `uint32_t`, whose compare is one instruction",
)


class CostlyMoves(Rule):
    """A line takes many instructions to move or compare lanes, and there is a cheaper way."""

    name = "costly-moves"

    def visit_function(self, function: Function) -> None:
        self._costed = self.target or function.module.catalogue.target("XeHPC")
        if found := {op: habit for op in function.instructions if (habit := self._habit(op))}:
            self._report(function, found)

    def _habit(self, op: Instruction) -> _Habit | None:
        if type(op) is BinaryOp:  # most are
            return None
        if isinstance(op, RegionCall):
            return self._region_habit(op)
        if isinstance(op, Compare):
            is_order = op.operands[0].type.scalar is I64 and op.detail not in ("eq", "ne")
            return _WIDE_COMPARE if is_order else None
        place = strip_casts(op.pointer) if isinstance(op, (Load, Store)) else None
        if isinstance(place, GetElementPtr):
            is_private = isinstance(strip_casts(place, offsets=True), Alloca)
            return _ARRAY if is_private and None in map(as_int, place.indices) else None
        return None

    def _region_habit(self, op: RegionCall) -> _Habit | None:
        if not isinstance(op, (RdRegion, WrRegion)) or not op.is_well_formed:
            return None
        region, is_write = op.region, isinstance(op, WrRegion)
        source = op.new if isinstance(op, WrRegion) and isinstance(op.new, RdRegion) else None
        if region.count == 1:
            return _BY_ELEMENT if source else None
        if is_write and region.element_bytes == 1 and region.stride > 1 and region.count >= 32:
            return _BYTES
        read = source.region if source and source.is_well_formed else None
        if region.stride <= 1 and (read is None or read.stride <= 1):
            return None
        return _rearrangement(region, is_write, read, self._costed)

    def _report(self, function: Function, found: dict[Instruction, _Habit]) -> None:
        cost = analysis.GenCost(function, self._costed, only=found)
        lines: dict[tuple[object, _Habit], list[Instruction]] = {}
        for op, habit in found.items():
            if habit is not _WIDE_COMPARE or op.type.lanes > 1 or cost.depth(op.block):
                place = analysis.source_location(op)
                key = (place.file, place.line) if place else op.block
                lines.setdefault((key, habit), []).append(op)
        for (_, habit), ops in lines.items():
            total = sum(cost.of(op).instructions for op in ops)
            if total >= habit.least:
                figure = f": about {total:,} Gen instructions" if total >= _BY_ELEMENT.least else ""
                dearest = max(ops, key=lambda op: cost.of(op).instructions)
                self.report(dearest, habit.fact + figure, "note", [habit.advice])


@lru_cache(maxsize=1 << 12)
def _rearrangement(
    region: Region, is_write: bool, read: Region | None, target: Target
) -> _Habit | None:
    """`read` is the region that a write takes its lanes from."""
    moves = analysis.region_cost(region, target, write=is_write)
    moves = max(moves, analysis.region_cost(read, target) if read else 0)
    if region.count * region.element_bytes > _FEW_BYTES * moves:
        return None
    return _HALVES if region.element_bytes == 2 else _FAR_APART
