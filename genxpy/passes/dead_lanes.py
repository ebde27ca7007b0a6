"""`dead-lanes`: removes work on lanes that nothing reads."""

from __future__ import annotations

from typing import TYPE_CHECKING

from genxpy.framework import Pass
from genxpy.ir import (
    I1,
    BinaryOp,
    Builder,
    Cast,
    Constant,
    Function,
    InsertElement,
    Instruction,
    Module,
    RdRegion,
    ShuffleVector,
    UnaryOp,
    Undef,
    Value,
    VectorType,
    WrRegion,
    can_use,
    erase_all,
)
from genxpy.passes.region_shapes import element_bytes, read_lanes, unsettled_functions

if TYPE_CHECKING:
    from genxpy.analysis import LiveLanes

_MERGES = (WrRegion, InsertElement, ShuffleVector)
_ARITHMETIC = (BinaryOp, UnaryOp, Cast)
# Narrowing that needs one more region call has to save this much work: four registers' worth.
_WORTH_A_READ = 128


class DeadLanes(Pass):
    """Drop writes to lanes that nothing reads, and narrow arithmetic to the lanes that are read."""

    name = "dead-lanes"

    def run(self, module: Module) -> None:
        from genxpy.analysis import live_lanes

        for function in unsettled_functions(module, self.name):
            version = None
            while version != function.version:
                version = function.version
                # Each function keeps its own meaning, so that it can be run and checked alone.
                self._sweep(function, live_lanes(function, through_calls=False))

    def _sweep(self, function: Function, live: LiveLanes) -> None:
        from genxpy.analysis import reverse_postorder
        from genxpy.framework.rewrite import is_removable

        ops = [op for block in reverse_postorder(function) for op in block.instructions]
        mask = live.mask
        dead = {op: None for op in ops if not mask(op) and is_removable(op)}
        for op in ops:
            if type(op) in _MERGES and op not in dead and not op.is_pinned:
                self._drop_dead_input(op, mask(op))
        for op in dead:
            if any(user not in dead for user in op.users):
                op.replace_uses_with(Undef(op.type))
        erase_all(dead)
        self.count("unread_instruction", len(dead))
        for op in reversed(ops):
            if type(op) is RdRegion and not op.is_erased and type(op.operands[0]) in _ARITHMETIC:
                self._narrow(op)

    def _drop_dead_input(self, op: Instruction, live: int) -> None:
        from genxpy.analysis.lane_demand import operand_demand

        old = op.operands[0]
        if not live or op.type.scalar is I1:  # a predicate's lanes share one flag register
            return
        needs = operand_demand(op, live)
        if not needs[1] and type(op) is not ShuffleVector:
            op.replace_with(old)
            self.count("unread_write")
            return
        for index in (0, 1):
            value = op.operands[index]
            if not needs[index] and not isinstance(value, Undef):
                op.set_operand(index, Undef(value.type))
                self.count("unread_input")

    def _narrow(self, read: RdRegion) -> None:
        """read(f(x, y), a) -> f(read(x, a), read(y, a)), and on through what made x and y."""
        pending = [read]
        while pending:
            read = pending.pop()
            op = read.source
            if not isinstance(op, _ARITHMETIC) or not _is_worth_narrowing(op, read):
                continue
            from genxpy.analysis import footprint

            known, build = footprint(read), Builder.before(op)
            assert known is not None
            parts: dict[Value, Value] = {}
            for value in dict.fromkeys(op.operands):
                size = element_bytes(value.type, op.module)
                part = read_lanes(
                    build, value, known.lanes, size or 1, read.type.with_scalar(value.type.scalar)
                )
                assert part is not None
                parts[value] = part
            operands = [parts[value] for value in op.operands]
            narrow = build.insert(type(op)(op.opcode, read.type, operands, op.detail, op.flags))
            for kind, node in op.metadata.items():
                narrow.set_metadata(kind, node)
            read.replace_with(narrow)
            op.erase()
            self.count("narrowed")
            pending += [part for part in parts.values() if isinstance(part, RdRegion)]


def _is_worth_narrowing(op: Instruction, read: RdRegion) -> bool:
    from genxpy.analysis import footprint
    from genxpy.passes.region_shapes import region_for

    known = footprint(read) if op.use_count == 1 else None
    if known is None or len(known.lanes) >= op.type.lanes or op.is_pinned or read.is_pinned:
        return False
    calls = -1
    for value in dict.fromkeys(op.operands):
        size = element_bytes(value.type, op.module)
        if not (size and isinstance(value.type, VectorType) and value.type.lanes == op.type.lanes):
            return False
        if isinstance(value, Constant) and value.lanes:
            continue
        if not region_for(known.lanes, size) or not can_use(value):
            return False
        outer = footprint(value) if type(value) is RdRegion and value.use_count == 1 else None
        merges = outer and region_for(tuple([outer.lanes[lane] for lane in known.lanes]), size)
        calls += not merges
    saved = (op.type.lanes - len(known.lanes)) * known.element_bytes
    return calls <= 0 or saved >= _WORTH_A_READ
