"""The rule `region-split`."""

from __future__ import annotations

from functools import lru_cache

from genxpy.framework import Rule
from genxpy.genx import Region
from genxpy.ir import Function, RdRegion, RegionCall, WrRegion

_MOST_LANES = 4096


class RegionSplit(Rule):
    """A region needs several hardware moves."""

    name = "region-split"
    _grf_bytes = 0

    def visit_function(self, function: Function) -> None:
        self._grf_bytes = max(target.grf_bytes for target in self.targets)

    def visit_rd_region(self, op: RdRegion) -> None:
        self._check(op, write=False)

    def visit_wr_region(self, op: WrRegion) -> None:
        self._check(op, write=True)

    def _check(self, op: RegionCall, write: bool) -> None:
        region, grf_bytes = op.region, self._grf_bytes
        offset = (region.byte_offset or 0) % grf_bytes
        shape = (region.vstride, region.width, region.stride, region.count, offset)
        found = _split(shape, region.element_bytes, grf_bytes, write)
        if found is None or (region.byte_offset is None and op.is_multi_indirect):
            return
        if region.byte_offset == 0 and region.count == op.whole_type.lanes and region.is_identity:
            return  # it is the vector itself, and moves nothing
        self.report(op, found[0], "note", found[1:])


@lru_cache(maxsize=1 << 12)
def _split(
    shape: tuple[int, int, int, int, int], size: int, grf_bytes: int, write: bool
) -> tuple[str, ...] | None:
    """The message and its notes. The offset counts from the start of a register."""
    region = Region(*shape, size)
    if region.count > _MOST_LANES or region.count % region.width:
        return None
    if region.is_one_move(grf_bytes, write=write):
        return None
    moves = region.moves(grf_bytes, write=write)
    kind = "write" if write else "read"
    message = f"a {kind} of {region.count} lanes at {region} needs {len(moves)} moves"
    sizes = " + ".join([str(piece.count) for _, piece in moves[:4]] + ["..."] * (len(moves) > 4))
    return message, f"moves of {sizes} lanes; {_cause(region, grf_bytes, write)}"


def _cause(region: Region, grf_bytes: int, write: bool) -> str:
    most = min(32, 2 * grf_bytes // region.element_bytes)
    if region.width & region.width - 1 and region.width < region.count:
        return "a move's rows have a power of two of lanes; pad the rows to one"
    if region.count > most:
        return f"one move takes at most {most} such lanes; where only some are used, select those"
    if region.count & region.count - 1:
        return "one move takes a power of two of lanes; pad the region to one"
    if region.at(0).is_one_move(grf_bytes, write=write):
        return f"it lies in three {grf_bytes}-byte registers; start it at a multiple of {grf_bytes}"
    if region.is_one_move(1 << 20, write=write):
        return f"it spans more than two {grf_bytes}-byte registers; keep its lanes closer together"
    strides = "1, 2 or 4" if write else "0, 1, 2 or 4"
    return f"one move has a stride of {strides}, and a vstride of 0 or a power of two up to 32"
