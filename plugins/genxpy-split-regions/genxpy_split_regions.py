"""The pass `split-regions`: each region becomes moves that the hardware has."""

from __future__ import annotations

from collections.abc import Iterator

import genxpy
from genxpy import Builder, GenxpyError, RdRegion, Region, Target, Value, WrRegion
from genxpy.ir import Constant, RegionCall, Undef, VectorType, aggregate

_STRIDES = (0, 1, 2, 4)
_POWERS = (1, 2, 4, 8, 16, 32)


class SplitRegions(genxpy.Pass):
    """Split each region that is more than one hardware move."""

    name = "split-regions"
    target: Target | None = None
    """By default, the function's or the module's own."""

    def visit_function(self, function: genxpy.Function) -> None:
        self._target = self.target or function.target or self._modules_target

    def visit_module(self, module: genxpy.Module) -> None:
        self._modules_target = module.target

    def visit_rd_region(self, op: RdRegion) -> None:
        self._split(op)

    def visit_wr_region(self, op: WrRegion) -> None:
        self._split(op)

    def _split(self, op: RdRegion | WrRegion) -> None:
        if self._target is None:
            raise GenxpyError(
                "split-regions needs a target, and this function names none",
                op.location,
                notes=["give one, as in -p 'split-regions{target=pvc}'"],
            )
        region, grf_bytes = op.region, self._target.grf_bytes
        if op.is_pinned:
            return
        inside = region.indices is None or region.fits(op.whole_type.lanes)
        if not (op.is_well_formed and inside) or op in op.operands:
            self.warn(op, "this region is malformed or leaves its vector, so it is not split")
            return
        if _is_legal(op, grf_bytes):
            return
        build = Builder.before(op)
        result: Value = op.old if isinstance(op, WrRegion) else Undef(op.type)
        for offset, there, here in _moves(build, op, grf_bytes):
            whole = here.count == region.count
            if isinstance(op, WrRegion):
                part = op.new if whole else build.rd_region(op.new, here)
                result = build.wr_region(result, part, there, _mask(build, op, here), offset=offset)
            else:
                part = build.rd_region(
                    op.source, there, offset=offset, type=op.type if whole else None
                )
                result = part if whole else build.wr_region(result, part, here)
            self.count("moves")
        self.count("regions")
        op.replace_with(result)


def _is_legal(op: RegionCall, grf_bytes: int) -> bool:
    region, write = op.region, isinstance(op, WrRegion)
    if region.count == 1:
        return True
    spelt = (
        region.count in _POWERS
        and region.width in _POWERS[:-1]
        and (region.stride in _STRIDES or region.width == 1)
        and (region.vstride in (0, *_POWERS) or region.rows == 1 or op.is_multi_indirect)
    )
    if op.is_multi_indirect:
        return spelt and not write and region.count * region.element_bytes <= 2 * grf_bytes
    return spelt and region.is_one_move(grf_bytes, write=write)


def _moves(
    build: Builder, op: RegionCall, grf_bytes: int
) -> Iterator[tuple[Value | None, Region, Region]]:
    """Each move in order: its variable offset, its lanes in the whole, and those in the part."""
    region, size, write = op.region, op.region.element_bytes, isinstance(op, WrRegion)
    rows: list[tuple[Value | None, int, Region]] = [(None, 0, region)]
    if region.indices is None and op.is_multi_indirect:
        row = Region(0, region.width, region.stride, region.width, None, size)
        offsets = [build.extract_element(op.offset_operand, i) for i in range(region.rows)]
        rows = [(offset, i * region.width, row) for i, offset in enumerate(offsets)]
    elif region.indices is None:
        rows = [(op.offset_operand, 0, region)]
    for base, position, row in rows:
        for there, here in _pieces(row, position, grf_bytes, write):
            shift = there.byte_offset
            yield build.add(base, shift) if base and shift else base, _spelt(there), _spelt(here)


def _pieces(
    region: Region, at: int, grf_bytes: int, write: bool
) -> Iterator[tuple[Region, Region]]:
    """`Region.moves`, halved until the consecutive lanes on the other side are one move too."""
    size = region.element_bytes
    for first, piece in region.moves(grf_bytes, write=write):
        pending = [(at + first, piece.indices or ())]
        while pending:
            start, lanes = pending.pop()
            there = Region.from_indices(lanes, size)
            here = Region(0, len(lanes), 1, len(lanes), start * size, size)
            if there and there.is_one_move(grf_bytes, write=write) and here.is_one_move(grf_bytes):
                yield there, here
            else:
                half = len(lanes) // 2
                pending += [(start + half, lanes[half:]), (start, lanes[:half])]


def _spelt(move: Region) -> Region:
    """The same lanes, with a width and a stride that an instruction can encode."""
    if move.rows > 1 or (move.width <= 16 and move.stride in _STRIDES):
        return move
    width, stride = min(16, 32 // (move.stride or 1)), move.stride
    shape = (width * stride, width, stride) if stride in _STRIDES else (stride, 1, 0)
    return Region(*shape, move.count, move.byte_offset, move.element_bytes)


def _mask(build: Builder, op: WrRegion, here: Region) -> Value | None:
    mask, positions = op.mask, here.indices or ()
    if not op.is_masked:
        return None
    if mask.type.lanes in (1, here.count):
        return mask
    if isinstance(mask, Constant) and (bits := mask.lanes):
        return aggregate(VectorType(mask.type.scalar, here.count), [bits[i] for i in positions])
    return build.shuffle(mask, None, positions)
