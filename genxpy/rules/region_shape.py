"""The rule `region-shape`."""

from __future__ import annotations

from genxpy.framework import Rule
from genxpy.ir import I1, ConstantInt, GenXIntrinsic, IntType, RdRegion, RegionCall, WrRegion


class RegionShape(Rule):
    """A region's strides, width, offset, mask and types do not describe a set of lanes."""

    name = "region-shape"

    def visit_genx_intrinsic(self, op: GenXIntrinsic) -> None:
        """Region calls that come here have operands that make no region at all."""
        given = op.named_operands
        for role in ("vstride", "width", "stride") if "parent_width" in given else ():
            value = given[role]
            if not isinstance(value, ConstantInt):
                way_out = (
                    "only the offset may vary; for any order of lanes, give each its own offset"
                )
                message = f"the {role} of {op.label} is {value.label}, which is not a constant"
                self.report(op, message, notes=[way_out])
                return
            if role == "width" and value.value < 1:
                way_out = "a row has at least one lane; to repeat one lane, write <0;1,0>"
                self.report(op, f"{op.label} has rows of width {value.value}", notes=[way_out])
                return

    def visit_rd_region(self, op: RdRegion) -> None:
        self._check(op)

    def visit_wr_region(self, op: WrRegion) -> None:
        self._check(op)

    def _check(self, op: RegionCall) -> None:
        if not op.is_well_formed and (fault := _fault(op)):
            # One lane is the same lane whatever the width, so the compiler may let that pass.
            is_harmless = op.region.count == 1 < op.region.width
            self.report(op, fault[0], "warning" if is_harmless else "error", [fault[1]])


def _fault(op: RegionCall) -> tuple[str, str] | None:
    """The fact and the way out. A type that no call may have is left to `intrinsic-signature`."""
    region, part, whole, offset = op.region, op.part_type, op.whole_type, op.offset_operand.type
    count, width = region.count, region.width
    if count % width:
        fitting = [str(n) for n in range(1, min(count, 64) + 1) if not count % n]
        return (
            f"{op.label} has {count} lane{'s' * (count > 1)}, in rows of {width}",
            f"the width must divide the lanes: use {', '.join(fitting)}, or resize {part}",
        )
    if part.scalar is not whole.scalar and part.scalar.text[-1] + whole.scalar.text[-1] != "**":
        return (
            f"{op.label} takes {part.scalar} lanes for those of {whole}",
            "a region keeps the element type; bitcast or convert first",
        )
    if isinstance(offset.scalar, IntType) and offset.lanes not in (1, region.rows):
        return (
            f"{op.label} has {region.rows} rows of {width}, but {offset.lanes} offsets",
            "give one offset, or one for each row",
        )
    if (
        isinstance(op, WrRegion)
        and op.mask.type.scalar is I1
        and op.mask.type.lanes not in (1, count)
    ):
        return (
            f"{op.label} writes {count} lanes under a mask of {op.mask.type.lanes}",
            f"the mask has a bit for each lane written: pass <{count} x i1> or i1 true",
        )
    return None
