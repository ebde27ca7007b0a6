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
from genxpy.passes.region_shapes import (
    element_bytes,
    read_lanes,
    region_for,
    settle,
    unsettled_functions,
)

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
            again = True
            while again:
                # Each function keeps its own meaning, so that it can be run and checked alone.
                live, before = live_lanes(function, through_calls=False), function.version
                ops = self._erase_unread(function, live)
                erased = function.version
                for op in reversed(ops):
                    if type(op) is RdRegion and not op.is_erased and type(op.source) in _ARITHMETIC:
                        self._narrow(op)
                # Erasing what nothing reads changes no lane's fate, if that was exactly known.
                again = function.version != (before if live.gave_up else erased)
            settle(function, self.name)

    def _erase_unread(self, function: Function, live: LiveLanes) -> list[Instruction]:
        """Returns the reachable instructions that are left."""
        from genxpy.analysis import reverse_postorder
        from genxpy.framework.rewrite.driver import is_removable

        ops = [op for block in reverse_postorder(function) for op in block.instructions]
        mask = live.mask
        gone: dict[Instruction, Value] = {}  # each with what stands in for it
        for op in ops:
            lanes = mask(op)
            if not lanes:
                if is_removable(op):
                    gone[op] = Undef(op.type)
            elif (
                type(op) in _MERGES and op.type.scalar is not I1 and not self._is_needed(op, lanes)
            ):
                old = op.operands[0]
                gone[op] = gone.get(old, old) if isinstance(old, Instruction) else old
        for op, value in gone.items():
            if any(user not in gone for user in op.users):
                op.replace_uses_with(value)
        erase_all(gone)
        self.count("erased", len(gone))
        return [op for op in ops if op not in gone]

    def _is_needed(self, op: Instruction, live: int) -> bool:
        """Whether it sets a live lane. If so, an input that it needs no lane of becomes `undef`."""
        from genxpy.analysis import operand_demand

        needs = operand_demand(op, live)
        if (needs[0] and needs[1]) or op.is_pinned:
            return True
        if not needs[1] and type(op) is not ShuffleVector:
            return not can_use(op.operands[0])
        for index in (0, 1):
            value = op.operands[index]
            if not needs[index] and not isinstance(value, Undef):
                op.set_operand(index, Undef(value.type))
                self.count("unread_input")
        return True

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
