"""A 64-bit product of 32-bit numbers: 5 instructions, where a full one takes 11."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from genxpy.analysis.cost.loops import unrolling
from genxpy.analysis.cost.operations import WIDE_PRODUCTS
from genxpy.genx import Target
from genxpy.ir import I32, I64, Builder, Constant, Function, Instruction, Undef, VectorType
from genxpy.passes.gen_code import Rewrite
from genxpy.passes.narrow_integers.bounds import SIGNED, UNSIGNED, bounds, low_half

_HALVES = VectorType(I32, 2)


def narrow_products(function: Function, _: Target) -> Iterator[Rewrite]:
    for op in function.instructions:
        if op.opcode != "mul" or op.type is not I64:
            continue
        # Intel's compiler does better with a constant, which it may turn into a shift.
        if any(isinstance(v, Constant) or v in unrolling(function).fixed for v in op.operands):
            continue
        signed = [bounds(function).fits(value, SIGNED, op) for value in op.operands]
        unsigned = [bounds(function).fits(value, UNSIGNED, op) for value in op.operands]
        if all(signed) or all(unsigned):
            yield Rewrite("narrow_product", op, partial(_narrow, op, all(signed)))
        elif all(s or u for s, u in zip(signed, unsigned, strict=True)):
            yield Rewrite("mixed_product", op, partial(_mixed, op, signed.index(True)))


def _narrow(op: Instruction, signed: bool) -> None:
    build = Builder.before(op)
    factors = [low_half(build, value) for value in op.operands]
    op.replace_with(build.intrinsic(WIDE_PRODUCTS[signed], factors, type=I64))


def _mixed(op: Instruction, signed: int) -> None:
    """Read as signed, an unsigned a of 2^31 or more is 2^32 too small: the high half lacks b."""
    build = Builder.before(op)
    a, b = low_half(build, op.operands[1 - signed]), low_half(build, op.operands[signed])
    high = build.intrinsic("llvm.genx.smulh", a, b, type=I32)
    halves = build.insert_element(Undef(_HALVES), build.mul(a, b), 0)
    halves = build.insert_element(halves, build.add(high, build.and_(build.ashr(a, 31), b)), 1)
    op.replace_with(build.bitcast(halves, I64))
