"""The rule `region-overlap`."""

from __future__ import annotations

from collections import Counter
from functools import lru_cache

from genxpy import analysis
from genxpy.diagnostics import Severity
from genxpy.framework import Rule
from genxpy.genx import Region
from genxpy.ir import WrRegion


@lru_cache(maxsize=1 << 12)
def _repeats(vstride: int, width: int, stride: int, count: int) -> bool:
    return Region(vstride, width, stride, count).repeats_lanes


class RegionOverlap(Rule):
    """A region write names one lane several times, so that values are lost."""

    name = "region-overlap"

    def visit_wr_region(self, op: WrRegion) -> None:
        region = op.region
        by_row = region.byte_offset is None and op.is_multi_indirect
        if not by_row and not _repeats(region.vstride, region.width, region.stride, region.count):
            return
        if not op.is_well_formed:
            return
        known, size, width = analysis.ranges(op.function), region.element_bytes, region.width
        offsets = [offset.constant for offset in known.lanes(op.offset_operand)]
        if not offsets:
            return
        # A lane is known relative to a variable offset, and absolutely where that is `None`.
        pattern, span = region.pattern, width if by_row else region.count
        places = [
            (None, start // size + pattern[i % span])
            if (start := offsets[i // span]) is not None
            else (i // span, pattern[i % span])
            for i in range(region.count)
        ]
        flags = known.lanes(op.mask)
        flags = flags * region.count if len(flags) == 1 else flags
        sure = Counter([p for p, flag in zip(places, flags, strict=False) if flag.high])
        maybe = Counter([p for p, flag in zip(places, flags, strict=False) if flag.low])
        is_sure = any(count > 1 for count in sure.values())
        counts = sure if is_sure else maybe
        repeated = [lane for (_, lane), count in counts.items() if count > 1]
        if not repeated:
            return
        lanes, lost = analysis.lane_list(repeated), counts.total() - len(counts)
        relative = ", counted from its offset," * (None in offsets)
        verb = "writes" if is_sure else "may write"
        picture = analysis.lane_strip(op.type.lanes, [lane for _, lane in counts], repeated)
        cause = f"the last writer wins, which loses {lost} of {region.count} values"
        severity: Severity = "error" if is_sure else "note" if op.mask.type.lanes > 1 else "warning"
        message = f"{op.label} {verb} {lanes}{relative} of {op.type} more than once"
        self.report(op, message, severity, [f"{picture}   {cause}", _way_out(region, by_row)])


def _way_out(region: Region, by_row: bool) -> str:
    if region.width > 1 and not region.stride:
        return "stride 0 repeats a lane, which only a read can do; write with stride 1"
    if by_row:
        return "give the rows offsets that keep them apart"
    apart = region.width * abs(region.stride or 1)
    return f"the rows of {region} overlap; a vstride of {apart} parts them"
