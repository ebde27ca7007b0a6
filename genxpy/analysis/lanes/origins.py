"""Where a value comes from and where it ends up, past the instructions that only hand it on."""

from __future__ import annotations

from collections.abc import Iterable

from genxpy.analysis.lanes.masks import lane_mask, lanes_of, ones, rescaled
from genxpy.analysis.lanes.moves import lane_map
from genxpy.diagnostics import GenxpyError
from genxpy.ir import ConstantExpr, Instruction, Use, Value
from genxpy.ir.instructions.computations import CAST_OPCODES
from genxpy.ir.values.value import check_operand


def value_sources(value: Value, lanes: Iterable[int] | None = None) -> dict[Value, tuple[int, ...]]:
    """The values that `value`, or these of its lanes, may come from, each with the lanes it gives.

    It looks through regions and other moves of lanes, casts, selects and phis. A source is what is
    left: an argument, a constant, `undef`, or an instruction that computes or loads.
    """
    found: dict[Value, int] = {}
    walk = _Walk(value, lanes)
    while walk.pending:
        value, mask = walk.pending.pop()
        steps = {}
        if isinstance(value, (Instruction, ConstantExpr)):
            moved = lane_map(value)
            steps = moved.backward(mask) if moved else dict.fromkeys(_handed_on(value), mask)
            for index, taken in steps.items():
                source = value.operands[index]
                walk.add(source, taken if moved else _as_lanes_of(source, value, taken))
        if not steps:
            found[value] = found.get(value, 0) | mask
    return {source: lanes_of(mask) for source, mask in found.items()}


def value_users(value: Value, lanes: Iterable[int] | None = None) -> dict[Use, tuple[int, ...]]:
    """The uses that `value`, or these of its lanes, may reach, each with the lanes that hold it.

    It looks through what `value_sources` does. To be a region's offset or mask is a use.
    """
    found: dict[Use, int] = {}
    walk = _Walk(value, lanes)
    while walk.pending:
        value, mask = walk.pending.pop()
        for use in value.uses:
            op = use.user
            # Inside a constant, a global may be in any lane.
            held = mask if use.value is value else ones(use.value.type.lanes)
            moved = lane_map(op) if isinstance(op, Instruction) else None
            if moved and use.index in moved.sources:
                walk.add(op, moved.forward(dict.fromkeys(moved.sources, 0) | {use.index: held}))
            elif not moved and isinstance(op, Instruction) and use.index in _handed_on(op):
                walk.add(op, _as_lanes_of(op, use.value, held))
            else:
                found[use] = found.get(use, 0) | held
    return {use: lanes_of(mask) for use, mask in found.items()}


class _Walk:
    """Visits each lane of each value once."""

    def __init__(self, start: Value, lanes: Iterable[int] | None) -> None:
        check_operand(start)
        chosen = None if lanes is None else tuple(lanes)
        for lane in chosen or ():
            if not 0 <= lane < start.type.lanes:
                raise GenxpyError(f"{start.label} is a {start.type}, which has no lane {lane}")
        self._seen: dict[Value, int] = {}
        self.pending: list[tuple[Value, int]] = []
        self.add(start, -1 if chosen is None else lane_mask(chosen))

    def add(self, value: Value, mask: int) -> None:
        seen = self._seen.get(value, 0)
        if new := mask & ones(value.type.lanes) & ~seen:
            self._seen[value] = seen | new
            self.pending.append((value, new))


def _handed_on(op: Instruction | ConstantExpr) -> range:
    """The operands that become its result, with every lane left in its place."""
    if op.opcode == "phi":
        return range(len(op.operands))
    if op.opcode == "select":
        return range(1, 3)
    copies = op.opcode == "freeze" or (isinstance(op, Instruction) and op.has_trait("copy"))
    return range(op.opcode in CAST_OPCODES or copies)


def _as_lanes_of(value: Value, other: Value, mask: int) -> int:
    return rescaled(mask, other.type.lanes, value.type.lanes)
