"""The rule `region-misaligned`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from genxpy import analysis
from genxpy.framework import Rule
from genxpy.ir import Block, Function, RdRegion, RegionCall, Value, WrRegion

if TYPE_CHECKING:
    from genxpy.analysis import Range
    from genxpy.diagnostics import Severity


class RegionMisaligned(Rule):
    """A region's byte offset is no multiple of the size of its elements."""

    name = "region-misaligned"

    def visit_function(self, function: Function) -> None:
        self._noted: set[tuple[Value, int, Block]] = set()

    def visit_rd_region(self, op: RdRegion) -> None:
        self._check(op)

    def visit_wr_region(self, op: WrRegion) -> None:
        self._check(op)

    def _check(self, op: RegionCall) -> None:
        region = op.region
        size, constant = region.element_bytes, region.byte_offset
        if size == 1 or (constant is not None and not constant % size):
            return
        offset, block = op.offset_operand, op.block
        if (key := (offset, size, block)) in self._noted:
            return
        known = analysis.ranges(block.function)
        whole = known.of(offset)
        if whole is None or not (whole.low % size or whole.step % size):
            return
        offsets = known.lanes(offset, block if constant is None else None)
        if bad := _never_aligned(offsets, size):
            self._report(op, bad, "error", "")
            return
        for given in analysis.sure_cases(offset, block):
            then = known.lanes(offset, given=given)
            if bad := _never_aligned(then, size):
                self._report(op, bad, "warning", f" when {given}")
                return
        if any(each.step % size for each in offsets):
            self._noted.add(key)  # the note is about the offset, whichever regions use it
            message = f"the byte offset of {op.label} may be no multiple of {size}"
            note = f"nothing scales {offset.label}; if it counts lanes, multiply it by {size}"
            self.report(op, message, "note", [note])

    def _report(self, op: RegionCall, offset: Range, severity: Severity, when: str) -> None:
        if not op.is_well_formed:
            return
        size, whole = op.region.element_bytes, op.whole_type
        lane, into = divmod(offset.low, size)
        place = "a lane" if offset.step else f"lane {lane}"
        verb = "writes" if isinstance(op, WrRegion) else "reads"
        message = (
            f"{op.label} {verb} from {into} byte{'s' * (into > 1)} into {place} of {whole}{when}"
        )
        cause = f"the offset is {offset}, an element has {size} bytes, and the compiler rounds down"
        way_out = f"if it counts lanes, multiply it by {size}; else bitcast to bytes first"
        if not offset.step and not op.is_multi_indirect:
            touched = op.region.at(offset.low).indices or ()
            cause = f"{analysis.lane_strip(whole.lanes, touched)}   {cause}"
        self.report(op, message, severity, [cause, way_out])


def _never_aligned(offsets: tuple[Range, ...], size: int) -> Range | None:
    for offset in offsets:
        # Its remainders repeat after `size` steps at the latest.
        some = range(offset.low, offset.high + 1, offset.step or 1)[:size]
        if all(number % size for number in some):
            return offset
    return None
