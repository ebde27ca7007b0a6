"""`step-addresses`: in a loop that gets unrolled, each row's address follows from the one before.

Intel's compiler multiplies afresh for each copy of the loop's body: 7 instructions, where adding
the distance between rows takes one.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, TypeAlias

from genxpy.genx import Target
from genxpy.ir import (
    I64,
    Alloca,
    BinaryOp,
    Builder,
    Cast,
    ConstantInt,
    Function,
    GetElementPtr,
    Instruction,
    Phi,
    PointerType,
    Value,
    as_int,
    constant,
    strip_casts,
)
from genxpy.ir.instructions.decorations import is_decorated
from genxpy.passes import gen_code

if TYPE_CHECKING:
    from genxpy.analysis import Cycle

_Factor: TypeAlias = tuple[Value, str] | None
"""A value from outside the loop, and how it is extended to 64 bits. `None` counts iterations."""
_Sum: TypeAlias = dict[tuple[_Factor, ...], int]
"""Products, each with its coefficient."""
_NO_WRAP = {"sext": "nsw", "zext": "nuw"}
_LEAST_TRIPS, _MOST_DEPTH, _MOST_TERMS = 4, 8, 6


class StepAddresses(gen_code.GenPass):
    """In loops that get unrolled, step from row to row by an addition in place of a product."""

    name = "step-addresses"

    def steps(self) -> list[gen_code.Step]:
        return [_rows]


def _rows(function: Function, _: Target) -> Iterator[gen_code.Rewrite]:
    from genxpy.analysis.cfg.cycles import entering_blocks
    from genxpy.analysis.cost.loops import unrolling

    loops = unrolling(function)
    for cycle, trips in loops.trips.items():
        entering = entering_blocks(cycle)
        if trips < _LEAST_TRIPS or len(entering) > 1 or loops.is_near_limit(cycle.header):
            continue
        alike: dict[object, tuple[_Sum, list[GetElementPtr]]] = {}
        for op in [op for block in cycle.blocks for op in block.instructions]:
            if isinstance(op, GetElementPtr) and (index := _index(op, cycle)):
                key = (op.pointer, op.source_type, *index.items())
                alike.setdefault(key, (index, []))[1].append(op)
        for index, ops in alike.values():
            yield gen_code.Rewrite("step_address", ops[0], partial(_step, ops, index, cycle))


def _is_outside(value: Value, cycle: Cycle) -> bool:
    return not isinstance(value, Instruction) or value.block not in cycle


def _index(op: GetElementPtr, cycle: Cycle) -> _Sum | None:
    """The index of `&pointer[index]`, if it moves by the same variable amount in each iteration."""
    if len(op.indices) != 1 or op.indices[0].type is not I64 or type(op.type) is not PointerType:
        return None
    # A private array stays in registers only while no phi holds its address.
    if not _is_outside(op.pointer, cycle) or type(strip_casts(op, offsets=True)) is Alloca:
        return None
    found = _sum(op.indices[0], "", cycle, _MOST_DEPTH)
    moving = [term for term in found or () if None in term]
    is_linear = all(term.count(None) == 1 for term in moving)
    return found if is_linear and any(len(term) > 1 for term in moving) else None


def _sum(value: Value, extension: str, cycle: Cycle, depth: int) -> _Sum | None:
    """What `value` is once it is extended, unless it is poison."""
    if isinstance(value, ConstantInt):
        return {(): value.unsigned if extension == "zext" else value.signed}
    if _is_outside(value, cycle):
        return {((value, extension),): 1}
    if type(value) is Phi:
        return _counter(value, cycle)
    if not depth or not isinstance(value, (Cast, BinaryOp)) or is_decorated(value):
        return None
    if value.opcode in _NO_WRAP:
        inner = "sext" if "nneg" in value.flags else value.opcode
        fits = extension != "zext" or value.opcode == "zext"
        return _sum(value.operands[0], inner, cycle, depth - 1) if fits else None
    opcode = "add" if "disjoint" in value.flags else value.opcode
    wraps = extension and not {_NO_WRAP[extension], "disjoint"} & {*value.flags}
    if opcode not in ("add", "mul", "shl") or wraps:
        return None
    left, right = [_sum(operand, extension, cycle, depth - 1) for operand in value.operands]
    if opcode == "shl":
        amount = as_int(value.operands[1])
        right = {(): 1 << amount} if amount is not None and amount in range(64) else None
    if left is None or right is None:
        return None
    terms = [(a + b, m * n) for a, m in left.items() for b, n in right.items()]
    total = Counter[tuple[_Factor, ...]]()
    for term, coefficient in [*left.items(), *right.items()] if opcode == "add" else terms:
        total[term] += coefficient
    return dict(total) if len(total) <= _MOST_TERMS else None


def _counter(phi: Phi, cycle: Cycle) -> _Sum | None:
    from genxpy.analysis.integers.counters import counted_loop

    loop = counted_loop(phi.function, cycle)
    counter = loop.counters.get(phi) if loop else None
    if not (loop and counter) or not isinstance(start := counter.start, ConstantInt):
        return None
    ends = (start.signed, start.signed + loop.last * counter.step)
    is_exact = min(ends) >= 0 and max(ends) < 1 << start.type.bits - 1
    return {(): start.signed, (None,): counter.step} if is_exact else None


def _step(ops: list[GetElementPtr], index: _Sum, cycle: Cycle) -> None:
    from genxpy.analysis.cfg.cycles import entering_blocks

    first, header = ops[0], cycle.header
    (before,) = set(entering_blocks(cycle))
    build = Builder(before, before.terminator, first)
    start = _made(build, {term: n for term, n in index.items() if None not in term})
    step = _made(build, {term: n for term, n in index.items() if None in term})
    row = Builder(header, header.first, first).phi(first.type)
    values: dict[object, Value] = {before: build.gep(first.source_type, first.pointer, [start])}
    for latch in cycle.latches:
        values[latch] = Builder(latch, latch.terminator, first).gep(first.source_type, row, [step])
    row.set_incoming((values[block], block) for block in header.predecessors)
    for op in ops:
        op.replace_with(row)


def _made(build: Builder, terms: _Sum) -> Value:
    total: Value = constant(I64, 0)
    for term, coefficient in terms.items():
        product: Value = constant(I64, coefficient % (1 << 64))
        for value, extension in filter(None, term):
            product = build.mul(build.cast(extension, value, I64) if extension else value, product)
        total = build.add(product, total)
    return total
