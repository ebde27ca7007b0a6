"""A genxpy plugin that makes a kernel trap when a variable region offset leaves its vector."""

from __future__ import annotations

from genxpy import Builder, Pass
from genxpy.ir import (
    VOID,
    Constant,
    FunctionType,
    Module,
    RegionCall,
    Value,
    VectorType,
    WrRegion,
    constant,
    is_simd_control_flow,
)


class GuardOffsets(Pass):
    """Check at run time that each variable region offset is aligned and stays inside its vector."""

    name = "guard-offsets"
    lower: bool = True
    """Run lower-checks afterwards. Without it, the calls of genxpy.fail.if stay."""

    def run(self, module: Module) -> None:
        for function in module.definitions:
            # Intel's compiler allows no edge out of the blocks between a goto and its join.
            if any(map(is_simd_control_flow, function.instructions)):
                self.warn(function, f"{function.label} has SIMD control flow, and is not guarded")
            else:
                self.visit(function)
        if self.lower:
            self.run_pipeline(module, "lower-checks")

    def visit_rd_region(self, op: RegionCall) -> None:
        if isinstance(op.offset_operand, Constant) or not op.is_well_formed:
            return
        build = Builder.before(op)
        if not isinstance(op, WrRegion) or not op.is_masked:
            fault = _row_faults(build, op)
        elif op.mask.type.lanes == 1:
            fault = build.select(_scalar(build, op.mask), _row_faults(build, op), 0)
        else:
            fault = build.and_(_lane_faults(build, op), op.mask)
        suffix = f".v{fault.type.lanes}i1" if isinstance(fault.type, VectorType) else ""
        fail = op.module.declare(f"genxpy.fail.if{suffix}", FunctionType(VOID, [fault.type]))
        build.call(fail, [fault])
        self.count("guarded")

    visit_wr_region = visit_rd_region


def _row_faults(build: Builder, op: RegionCall) -> Value:
    """For each offset, whether any lane that starts from it is outside the vector."""
    steps = op.region.pattern[: op.region.width] if op.is_multi_indirect else op.region.pattern
    offset = op.offset_operand if op.is_multi_indirect else _scalar(build, op.offset_operand)
    count = offset.type.lanes
    return _faults(build, op, offset, [min(steps)] * count, [max(steps)] * count)


def _lane_faults(build: Builder, op: RegionCall) -> Value:
    """For each lane, whether it is outside the vector. One that the mask turns off may be."""
    region, offset = op.region, op.offset_operand
    if op.is_multi_indirect:
        rows = [lane // region.width for lane in range(region.count)]
        steps = list(region.pattern[: region.width]) * region.rows
    else:
        rows, steps = [0] * region.count, list(region.pattern)
    if not isinstance(offset.type, VectorType):
        offset = build.bitcast(offset, VectorType(offset.type, 1))
    return _faults(build, op, build.shuffle(offset, None, rows), steps, steps)


def _faults(
    build: Builder, op: RegionCall, offset: Value, first: list[int], last: list[int]
) -> Value:
    """Whether each offset is misaligned, or puts its lanes `first` to `last` outside the vector."""
    size, lanes = op.region.element_bytes, op.whole_type.lanes
    limit = 1 << op.module.layout.bits(offset.type.scalar) - 1

    def bound(numbers: list[int]) -> Constant:
        clamped = [max(-limit, min(number * size, limit - 1)) for number in numbers]
        return constant(offset.type, clamped if isinstance(offset.type, VectorType) else clamped[0])

    below = build.icmp("slt", offset, bound([-step for step in first]))
    above = build.icmp("sgt", offset, bound([lanes - 1 - step for step in last]))
    fault = build.or_(below, above)
    if size > 1:
        rest = build.srem(offset, size) if size & size - 1 else build.and_(offset, size - 1)
        fault = build.or_(fault, build.icmp("ne", rest, 0))
    return fault


def _scalar(build: Builder, value: Value) -> Value:
    return build.extract_element(value, 0) if isinstance(value.type, VectorType) else value
