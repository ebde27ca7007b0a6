"""Signed divisions by constants. Intel's compiler takes 4 instructions even for a power of two."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from genxpy.analysis.cost.loops import unrolling
from genxpy.genx import Target
from genxpy.ir import I32, Builder, Constant, Function, Instruction, as_int, constant
from genxpy.passes.gen_code import Rewrite
from genxpy.passes.narrow_integers.bounds import bounds

_MOST_FACTOR = 1 << 15  # a mad takes a constant of 16 bits


def shorten_divisions(function: Function, _: Target) -> Iterator[Rewrite]:
    for op in function.instructions:
        if op.opcode not in ("sdiv", "srem") or op.type is not I32 or "exact" in op.flags:
            continue
        x, divisor = op.operands[0], as_int(op.operands[1]) or 0
        if divisor < 2 or op in unrolling(function).fixed:
            continue
        known = bounds(function).of(x, op.block)
        if known is not None and known.low >= 0:
            yield Rewrite("unsigned_division", op, partial(_unsigned, op))
        elif divisor.bit_count() == 1 and 2 < divisor <= _MOST_FACTOR and _stands_alone(op):
            yield Rewrite("biased_shift", op, partial(_biased_shift, op, divisor))


def _stands_alone(op: Instruction) -> bool:
    """Several divisions of one number share the instruction that takes its sign."""
    x = op.operands[0]
    users = () if isinstance(x, Constant) else x.users
    return [user for user in users if getattr(user, "opcode", "") == "sdiv"] == [op]


def _unsigned(op: Instruction) -> None:
    """x / c -> x /u c, and x % c -> x %u c, when neither is negative."""
    op.replace_with(Builder.before(op).binary("u" + op.opcode[1:], op.operands[0], op.operands[1]))


def _biased_shift(op: Instruction, divisor: int) -> None:
    """x / 2^k -> ((x < 0) * (2^k - 1) + x) >> k."""
    build, x = Builder.before(op), op.operands[0]
    bias = constant(I32, divisor - 1)
    biased = build.intrinsic("llvm.genx.ssmad", build.lshr(x, 31), bias, x, type=I32)
    op.replace_with(build.ashr(biased, divisor.bit_length() - 1))
