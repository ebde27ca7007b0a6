"""Redoes connected 64-bit arithmetic in 32 bits, where every value of it fits."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from genxpy.analysis.cost.loops import unrolling
from genxpy.analysis.cost.moves import pieces
from genxpy.analysis.cost.operations import CostModel
from genxpy.analysis.integers.ranges import program_order
from genxpy.genx import Target
from genxpy.ir import (
    I32,
    I64,
    Builder,
    Call,
    Compare,
    Constant,
    Function,
    InsertElement,
    Instruction,
    Phi,
    Undef,
    Value,
    erase_all,
)
from genxpy.passes.canonicalize.operands import uniform
from genxpy.passes.gen_code import Rewrite
from genxpy.passes.narrow_integers.bounds import SIGNED, Bounds, bounds, low_half

# Sign extension keeps the order of signed numbers and of unsigned ones, so all predicates stay.
_SAME = ("add", "sub", "mul", "and", "or", "xor", "icmp", "phi", "select")
_MOVES = ("insertelement", "extractelement", "shufflevector")
_EXTREMES = ("llvm.smin", "llvm.smax", "llvm.umin", "llvm.umax")
_SHIFTS = ("shl", "ashr", "lshr")
_DIVISIONS = ("sdiv", "srem", "udiv", "urem")
_NOT_NEGATIVE = (0, SIGNED[1])


def narrow_webs(function: Function, target: Target) -> Iterator[Rewrite]:
    seeds = [op for op in function.instructions if _gains(op) and _wide_operands(op)]
    if not seeds:
        return
    known, order, fixed = bounds(function), program_order(function), unrolling(function).fixed
    model, seen = CostModel(function, target), set[Value]()
    for seed in seeds:
        if seed in order and seed not in seen and seed not in fixed:
            web = sorted(_web(seed, known, seen, order), key=order.__getitem__)
            if web and _saving(web, model) > 0:
                yield Rewrite("narrow_web", seed, partial(_narrow, web))


def _gains(op: Instruction) -> bool:
    if op.opcode == "icmp":
        return op.type.lanes > 1 or op.detail not in ("eq", "ne")
    return op.opcode in _DIVISIONS or _is_extreme(op)


def _is_extreme(op: Instruction) -> bool:
    return type(op) is Call and op.operation is not None and op.operation.name in _EXTREMES


def _wide_operands(op: Instruction) -> dict[int, Value]:
    """By their place, the operands that hold 64-bit data; an element's index is none."""
    count = {"insertelement": 2, "extractelement": 1}.get(op.opcode, len(op.operands))
    return {i: v for i, v in enumerate(op.operands[:count]) if v.type.scalar is I64}


def _can_narrow(op: Instruction, known: Bounds) -> bool:
    opcode, operands = op.opcode, list(_wide_operands(op).values())
    if opcode in _MOVES or opcode == "phi":
        return _lanes_fit(op, known)
    if not operands or not (opcode in (*_SAME, *_SHIFTS, *_DIVISIONS) or _is_extreme(op)):
        return False
    if opcode in _SHIFTS and uniform(operands[1]) not in range(32):
        return False
    limits = _NOT_NEGATIVE if opcode in ("lshr", "udiv", "urem") else SIGNED
    if opcode in ("sdiv", "srem"):  # -2^31 / -1 is undefined in 32 bits
        limits = (SIGNED[0] + 1, SIGNED[1])
    if not all(_fits(value, limits, op, known) for value in operands):
        return False
    return opcode == "icmp" or _fits(op, SIGNED, op, known)


def _lanes_fit(op: Instruction, known: Bounds) -> bool:
    return op.type.scalar is I64 and _fits(op, SIGNED, op, known)


def _fits(value: Value, limits: tuple[int, int], at: Instruction, known: Bounds) -> bool:
    if type(value) is InsertElement and isinstance(value.source, Undef):
        value = value.element  # an undefined lane may be given any value that fits
    return known.fits(value, limits, at)


def _web(
    seed: Instruction, known: Bounds, seen: set[Value], order: dict[Value, int]
) -> list[Instruction]:
    web, pending = [], [seed]
    while pending:
        op = pending.pop()
        if op in seen or op not in order:
            continue
        seen.add(op)
        if _can_narrow(op, known):
            web.append(op)
            near = [*_wide_operands(op).values(), *(op.users if op.type.scalar is I64 else ())]
            pending += [value for value in near if isinstance(value, Instruction)]
    return web


def _saving(web: list[Instruction], model: CostModel) -> int:
    """A scalar changes width for nothing. A vector takes moves, on its way in and out."""
    inside, saving = set[object](web), 0
    for op in web:
        lanes = max(value.type.lanes for value in (op, *_wide_operands(op).values()))
        narrow, cost = pieces(lanes, 4, model.target), model.cost(op).instructions
        saving += max(cost - narrow, 0) + (op.opcode in _DIVISIONS or _is_extreme(op))
        if lanes > 1:
            outside = [v for v in _wide_operands(op).values() if v not in inside]
            moved = sum(not _is_free_to_narrow(value) for value in outside)
            leaves = op.type.scalar is I64 and not inside.issuperset(op.users)
            saving -= (moved + 2 * leaves) * pieces(lanes, 8, model.target)
    return saving


def _is_free_to_narrow(value: Value) -> bool:
    is_extension = getattr(value, "opcode", "") in ("sext", "zext")
    return is_extension or isinstance(value, Constant) or value.type.lanes == 1


def _narrow(web: list[Instruction]) -> None:
    twins: dict[Value, Value] = {}

    def narrowed(build: Builder, value: Value) -> Value:
        if isinstance(value, Undef):
            return type(value)(value.type.with_scalar(I32))
        return twins.get(value) or low_half(build, value)

    for op in web:
        build = Builder.before(op)
        if isinstance(op, Phi):
            twins[op] = build.phi(op.type.with_scalar(I32))
            continue
        wide = _wide_operands(op)
        operands = [narrowed(build, v) if i in wide else v for i, v in enumerate(op.operands)]
        twins[op] = _twin(build, op, operands)
    for op in web:
        if isinstance(op, Phi):
            twin = twins[op]
            assert isinstance(twin, Phi)
            by_block = {block: value for value, block in op.incoming}
            ends = {b: narrowed(Builder.at_end(b), v) for b, v in by_block.items()}
            for _, block in op.incoming:
                twin.add_incoming(ends[block], block)
    for op in web:
        if any(user not in twins for user in op.users):
            op.replace_uses_with(Builder.before(op).sext(twins[op], op.type))
    erase_all(web)


def _twin(build: Builder, op: Instruction, operands: list[Value]) -> Value:
    if isinstance(op, Compare):
        return build.compare(op.predicate, operands[0], operands[1])
    narrow = op.type.with_scalar(I32)
    if isinstance(op, Call) and op.operation:
        return build.intrinsic(op.operation.name, operands[:-1], type=narrow)
    # The result fits, so it does not overflow as a signed number.
    flags = ["nsw"] if op.opcode in ("add", "sub", "mul", "shl") else []
    flags += [flag for flag in op.flags if flag in ("disjoint", "exact")]
    return build.insert(type(op)(op.opcode, narrow, operands, op.detail, flags, None))
