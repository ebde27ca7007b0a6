"""Finds the loops that fill a vector element by element, and gives each iteration a lane.

The arithmetic of all iterations is done before the loop. The loop then only moves lanes, and is
unrolled, so that the passes for moves can join them.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import TypeAlias

from genxpy.analysis import Cycle, cycles
from genxpy.analysis.cfg.cycles import entering_blocks
from genxpy.analysis.cost.loops import unrolling
from genxpy.analysis.cost.moves import pieces
from genxpy.analysis.integers.trips import numbers_by_iteration
from genxpy.analysis.lanes.moves import lane_map
from genxpy.genx import Target
from genxpy.ir import (
    I1,
    I32,
    BinaryOp,
    Block,
    Builder,
    Cast,
    Compare,
    Constant,
    ConstantInt,
    Effect,
    Function,
    GetElementPtr,
    Instruction,
    IntType,
    Load,
    RdRegion,
    Select,
    UnaryOp,
    Value,
    VectorType,
    aggregate,
    as_int,
    effect,
)
from genxpy.ir.instructions.offsets import address_offset
from genxpy.passes.canonicalize.addresses import known_address, read_constant
from genxpy.passes.canonicalize.variables import unchanging_variables
from genxpy.passes.gen_code import Rewrite
from genxpy.passes.region_shapes import lane_bytes
from genxpy.passes.regroup_moves.loops import gets_unrolled
from genxpy.transforms import unroll_loop

_Recipe: TypeAlias = Callable[[Builder], Value]
"""Makes the vector that has a scalar's value in each iteration."""
_TRIPS = range(4, 65)
_LEAST_GAIN = 2


def filling_loops(function: Function, target: Target) -> Iterator[Rewrite]:
    for cycle, trips in unrolling(function).trips.items():
        fits = trips in _TRIPS and _is_plain(cycle) and gets_unrolled(cycle)
        if fits and _Loop(cycle, trips).is_gain(target):
            apply = partial(_vectorize, cycle.header, trips)
            yield Rewrite("vectorize_loop", cycle.header.terminator, apply)


def _vectorize(header: Block, trips: int) -> None:
    """Looks at the loop afresh, since unrolling an earlier one replaces values that it uses."""
    cycle = cycles(header.function).innermost(header)
    assert cycle is not None
    _Loop(cycle, trips).vectorize()
    unroll_loop(cycle)


def _is_plain(cycle: Cycle) -> bool:
    """Whether it is one straight body, in which nothing can change how floats are rounded."""
    entering = entering_blocks(cycle)
    if len(cycle.blocks) > 2 or len(entering) != 1 or len(cycle.latches) != 1 or cycle.children:
        return False
    ops = [op for block in cycle.blocks for op in block.instructions if not op.is_terminator]
    return all(effect(op) is not Effect.WRITES for op in ops)


def _is_scalar(value: Value) -> bool:
    return type(value.type) is not VectorType and (value.type is I1 or bool(lane_bytes(value.type)))


def _is_arithmetic(op: Value) -> bool:
    """Whether it can be done early, and on vectors. Metadata may say how it rounds or fuses."""
    if not isinstance(op, (BinaryOp, UnaryOp, Cast, Compare, Select)) or op.has_trait("division"):
        return False
    return op.metadata.keys() <= {"dbg"} and all(map(_is_scalar, (op, *op.operands)))


def _entrance(op: Instruction) -> Instruction | None:
    """If `op` writes at a variable place: the instruction whose second operand is the new part."""
    moves = lane_map(op)
    if moves is None or moves.index is None or len(moves.sources) != 2:
        return None
    new = op.operands[1]
    if isinstance(new, Instruction) and new.opcode == "insertelement" and new.type.lanes == 1:
        return new if new.block is op.block else None
    return op


class _Loop:
    def __init__(self, cycle: Cycle, trips: int) -> None:
        self.cycle, self.trips, self.body = cycle, trips, cycle.latches[0]
        self.recipes: dict[Value, _Recipe] = {}
        self.computed: set[Value] = set()
        """Those whose recipe is their own operation, on vectors."""
        self.made: dict[Value, Value] = {}
        entrances = dict.fromkeys(filter(None, map(_entrance, self.body.instructions)))
        blocks = dict.fromkeys((cycle.header, self.body) if entrances else ())
        scalars = [op for block in blocks for op in block.instructions if _is_scalar(op)]
        for op in scalars:
            if recipe := self._recipe(op):
                self.recipes[op] = recipe
        self.writes = [op for op in entrances if op.operands[1] in self.computed]
        needed = {op.operands[1] for op in self.writes}
        for op in reversed(scalars):
            if op in needed and op in self.computed:
                needed.update(op.operands)
        self.needed = [op for op in scalars if op in needed]

    def _is_outside(self, value: Value) -> bool:
        return not isinstance(value, Instruction) or value.block not in self.cycle

    def _numbers(self, value: Value) -> list[ConstantInt] | None:
        type = value.type
        if not isinstance(type, IntType):
            return None
        found = [*islice(numbers_by_iteration(self.cycle, value), self.trips)]
        return [ConstantInt(type, n) for n in found] if len(found) == self.trips else None

    def _recipe(self, op: Instruction) -> _Recipe | None:
        if lanes := self._numbers(op) or self._table(op):
            return lambda _: aggregate(VectorType(op.type, self.trips), lanes)
        if not _is_arithmetic(op):
            return self._read(op)
        others = [value for value in op.operands if value not in self.recipes]
        if not all(self._is_outside(value) and value.type is not I1 for value in others):
            return None
        self.computed.add(op)
        return partial(self._on_vectors, op)

    def _table(self, op: Instruction) -> list[Constant] | None:
        """What a load from a constant array finds."""
        if type(op) is not Load or not isinstance(place := op.pointer, GetElementPtr):
            return None
        layout, base = op.module.layout, known_address(place.pointer)
        offset = address_offset(layout, place.detail, place.operands)
        if not (base and offset and len(offset.scaled) == 1 and (whole := base[0].initializer)):
            return None
        ((operand, scale),) = offset.scaled
        starts = [n.signed * scale for n in self._numbers(place.operands[operand]) or ()]
        found = [read_constant(layout, whole, base[1] + offset.fixed + n, op.type) for n in starts]
        lanes = [lane for lane in found if lane is not None]
        is_sure = len(lanes) == self.trips and base[0] in unchanging_variables(op.module)
        return lanes if is_sure else None

    def _read(self, op: Instruction) -> _Recipe | None:
        """For an element of a vector that the loop does not change."""
        if op.opcode == "extractelement" and as_int(op.operands[1]) == 0:
            source = op.operands[0]
            op = source if isinstance(source, RdRegion) and source.type.lanes == 1 else op
        moves = lane_map(op)
        if not moves or moves.index is None or moves.sources != (0,):
            return None
        vector, indices = op.operands[0], self._numbers(op.operands[moves.index]) or ()
        maps = [lane_map(op, index.signed) for index in indices]
        lanes = [each.runs[0].start for each in maps if each and each.is_exact and each.runs]
        if len(lanes) < self.trips or not self._is_outside(vector) or vector.type.lanes == 1:
            return None
        return lambda build: build.shuffle(vector, None, lanes)

    def _on_vectors(self, op: Instruction, build: Builder) -> Value:
        values = [self.made.get(v) or build.splat(v, self.trips) for v in op.operands]
        if type(op) is BinaryOp:
            return build.binary(op.opcode, values[0], values[1], op.flags)
        if type(op) is Compare:
            return build.compare(op.detail, values[0], values[1], op.flags)
        if type(op) is Cast:
            return build.cast(op.opcode, values[0], VectorType(op.type, self.trips), op.flags)
        if type(op) is Select:
            return build.select(values[0], values[1], values[2], flags=op.flags)
        return build.fneg(values[0], op.flags)

    def is_gain(self, target: Target) -> bool:
        """Only the scalar code that nothing else uses goes. Constants and reads need moves."""
        gone: set[Value] = set(self.writes)
        for value in reversed(self.needed):
            if value in self.computed and all(user in gone for user in value.users):
                gone.add(value)
        saved = self.trips * len(gone.difference(self.writes))
        sizes = [max(lane_bytes(value.type), 4) for value in self.needed]
        return saved > _LEAST_GAIN * sum(pieces(self.trips, size, target) for size in sizes)

    def vectorize(self) -> None:
        header = self.cycle.header
        (before,) = entering_blocks(self.cycle)
        for op in self.needed:
            self.made[op] = self.recipes[op](Builder(before, before.terminator, op))
        lane = Builder(header, header.first).phi(I32)
        following = Builder.at_end(self.body).add(lane, 1)
        lane.set_incoming([(ConstantInt(I32, 0), before), (following, self.body)])
        for op in self.writes:
            op.set_operand(1, Builder.before(op).extract_element(self.made[op.operands[1]], lane))
