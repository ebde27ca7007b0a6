"""Changes a region call where it stands, which takes a third of the time of making a new one."""

from __future__ import annotations

from functools import lru_cache

from genxpy.framework.rewrite.driver import Rewriter
from genxpy.genx import Region
from genxpy.ir import I16, I32, ConstantInt, RdRegion, RegionCall, Value, WrRegion
from genxpy.passes.collapse_regions.origins import Origins


def reread(op: RdRegion, source: Value, region: Region, rewrite: Rewriter) -> Value:
    """`op` as a read of `source` at a constant offset."""
    key = (op.type, source.type)
    like = Origins.of(rewrite).callees
    if key in like:
        return _call(op, (source, *_operands(region)), like[key])
    new = rewrite.rd_region(source, region, type=op.type)
    like[key] = new.callee, new.detail
    return new


def rewritten(
    op: WrRegion, old: Value, part: Value, region: Region | None, mask: Value, rewrite: Rewriter
) -> Value:
    """`op` with these operands. Without a region, it keeps its own and its offset."""
    shape = _operands(region or op.region)
    if region is None:
        shape = (*shape[:3], op.offset_operand, ConstantInt(I32, op.parent_width))
    key = (op.type, part.type, mask.type, shape[3].type)
    origins = Origins.of(rewrite)
    like = origins.callees
    if key in like:
        origins.forget(op)
        return _call(op, (old, part, *shape, mask), like[key])
    promise = 0 if region else op.parent_width
    new = rewrite.wr_region(
        old, part, region or op.region, mask, offset=shape[3], parent_width=promise
    )
    like[key] = new.callee, new.detail
    return new


def _call(op: RegionCall, arguments: tuple[Value, ...], like: tuple[Value, object]) -> Value:
    op.set_detail(like[1])
    op.set_operands((*arguments, like[0]))
    return op


@lru_cache(maxsize=1 << 12)
def _operands(region: Region) -> tuple[Value, ...]:
    strides = [ConstantInt(I32, n) for n in (region.vstride, region.width, region.stride)]
    return *strides, ConstantInt(I16, region.byte_offset or 0), ConstantInt(I32, 0)
