"""Where each byte of a value comes from, through moves and through shifts and masks of bytes."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

from genxpy.analysis.lanes.moves import lane_map
from genxpy.ir import (
    I16,
    Block,
    Constant,
    Instruction,
    RdRegion,
    RegionCall,
    Select,
    Undef,
    Value,
)
from genxpy.ir.instructions.decorations import is_decorated
from genxpy.passes.canonicalize.operands import uniform
from genxpy.passes.collapse_regions.arithmetic import Offset, linear
from genxpy.passes.region_shapes import MOST_BYTES, lane_bytes, total_bytes

ByteMap: TypeAlias = list[int]
"""For each byte, `ZERO`, `UNDEFINED`, or `SPAN` times its source's number plus its place there."""
ZERO, UNDEFINED = -1, -2
SPAN = 1 << 20
ORIGIN = SPAN // 2
"""The place of a source's byte 0. A variable offset may count from before it."""
_MOST_DEPTH = 4


class Source(NamedTuple):
    """A vector. With a `variable`, its bytes count from `scale * variable` on."""

    value: Value
    variable: Value | None = None
    scale: int = 0


def variable_offset(op: RegionCall) -> Offset | None:
    """The offset of a region that runs forward from a variable place, which is aligned."""
    offset = op.offset_operand
    if offset.type is not I16 or isinstance(offset, Constant) or not op.is_well_formed:
        return None
    found, region = linear(offset), op.region
    is_tame = region.stride >= 0 and region.vstride >= 0 and abs(found.constant) < MOST_BYTES
    if op.parent_width and region.count > 1:  # without that promise, it may go lane by lane
        return None
    is_variable = found.base is not None and not isinstance(found.base, Constant)
    return found if is_tame and is_variable and found.is_multiple_of(region.element_bytes) else None


def inputs(op: Instruction) -> tuple[Value, ...] | None:
    """The operands whose bytes it passes on; `None` if it does more than that."""
    if not op.operands or not lane_bytes(op.type) or is_decorated(op) or type(op) is Select:
        return None
    if not lane_bytes(op.operands[0].type):
        return None
    if op.opcode == "bitcast":
        return op.operands
    if type(op) is RdRegion and variable_offset(op):
        return () if max(op.region.pattern) < op.source.type.lanes else None
    if (moves := lane_map(op)) is not None:
        sources = tuple([op.operands[place] for place in moves.sources])
        return sources if moves.is_exact and all(lane_bytes(v.type) for v in sources) else None
    if op.type.lanes == 1:
        return None
    if op.opcode == "or":
        zeros = _zeros(op.operands[0]) | _zeros(op.operands[1])
        return op.operands if len(zeros) == lane_bytes(op.type) else None
    return op.operands[:1] if _within_lane(op) else None


def _within_lane(op: Instruction) -> list[int] | None:
    """For each byte of a lane, which byte of the first operand's lane it is, or `ZERO`."""
    size = lane_bytes(op.type)
    if op.opcode in ("zext", "trunc"):
        return [at if at < lane_bytes(op.operands[0].type) else ZERO for at in range(size)]
    number = uniform(op.operands[1]) if op.opcode in ("and", "shl", "lshr") else None
    if number is None:
        return None
    if op.opcode == "and":
        mask = number.to_bytes(size, "little")
        kept = [at if byte else ZERO for at, byte in enumerate(mask)]
        return kept if set(mask) <= {0, 255} else None
    shift = number // 8 * (1 if op.opcode == "lshr" else -1)
    shifted = [at + shift if 0 <= at + shift < size else ZERO for at in range(size)]
    return shifted if not number % 8 and number < 8 * size else None


def _zeros(value: Value, depth: int = _MOST_DEPTH) -> set[int]:
    """The bytes that are zero in every lane."""
    if not isinstance(value, Instruction) or not depth or is_decorated(value):
        return set()
    if value.opcode == "or":
        return _zeros(value.operands[0], depth - 1) & _zeros(value.operands[1], depth - 1)
    picks = _within_lane(value) if value.operands and lane_bytes(value.operands[0].type) else None
    inner = _zeros(value.operands[0], depth - 1) if picks else set()
    return {at for at, pick in enumerate(picks or ()) if pick == ZERO or pick in inner}


def trees(block: Block) -> dict[Instruction, list[Instruction]]:
    """Each last step of a chain, the latest first, with the steps that only it needs, in order."""
    found: dict[Instruction, list[Instruction]] = {}
    passed_on: dict[object, tuple[Instruction, tuple[Value, ...]]] = {}
    for op in reversed(block.instructions):
        if op.use_count and (operands := inputs(op)) is not None:
            known = [passed_on.get(user) for user in op.users]
            roots = {pair[0] if pair and op in pair[1] else op for pair in known}
            root = roots.pop() if len(roots) == 1 else op
            passed_on[op] = root, operands
            found.setdefault(root, []).append(op)
    return {root: ops[::-1] for root, ops in found.items()}


class Tracer:
    """Follows bytes through some instructions. Any other value is one of its `sources`."""

    def __init__(self, ops: Iterable[Instruction]) -> None:
        self._numbers: dict[Source, int] = {}
        self._maps: dict[Value, ByteMap] = {}
        for op in ops:
            self._maps[op] = self._through(op)

    @property
    def sources(self) -> list[Source]:
        return list(self._numbers)

    def of(self, value: Value) -> ByteMap:
        if (known := self._maps.get(value)) is not None:
            return known
        count = total_bytes(value.type)
        if isinstance(value, Undef) or (isinstance(value, Constant) and value.is_zero):
            return [UNDEFINED if isinstance(value, Undef) else ZERO] * count
        start = self._origin(Source(value))
        self._maps[value] = found = list(range(start, start + count))
        return found

    def _origin(self, source: Source) -> int:
        return self._numbers.setdefault(source, len(self._numbers)) * SPAN + ORIGIN

    def _through(self, op: Instruction) -> ByteMap:
        size = lane_bytes(op.type)
        if type(op) is RdRegion and (offset := variable_offset(op)):
            start = self._origin(Source(op.source, offset.base, offset.scale)) + offset.constant
            return [start + lane * size + at for lane in op.region.pattern for at in range(size)]
        if (moves := lane_map(op)) is not None:
            found = [UNDEFINED] * total_bytes(op.type)
            for at, length, operand, start in moves.runs:
                part = self.of(op.operands[operand])[start * size : (start + length) * size]
                found[at * size : (at + length) * size] = part
            return found
        first = self.of(op.operands[0])
        if op.opcode == "bitcast":
            return first
        if op.opcode == "or":
            zeros, second = _zeros(op.operands[0]), self.of(op.operands[1])
            return [(second if at % size in zeros else first)[at] for at in range(len(first))]
        picks, step = _within_lane(op) or (), lane_bytes(op.operands[0].type)
        lanes = range(0, len(first), step)
        return [ZERO if pick == ZERO else first[lane + pick] for lane in lanes for pick in picks]
