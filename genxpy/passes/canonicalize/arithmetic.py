"""Identities of integer arithmetic and logic.

Each result is the same or more defined. None uses a value more often than before, which an `undef`
would tell apart, and a flag is kept only where the rule says why.
"""

from __future__ import annotations

import operator
from collections.abc import Callable

from genxpy.framework import Rewriter, pattern
from genxpy.ir import BinaryOp, Constant, Value
from genxpy.passes.canonicalize.folding import DIVISIONS, has_zero_lane
from genxpy.passes.canonicalize.operands import (
    bits,
    constancy,
    filled,
    from_numbers,
    inverse_of,
    is_cheap_to_bypass,
    negation_of,
    numbers,
    ones,
    signed,
    uniform,
)

_SHIFTS = ("shl", "lshr", "ashr")
_ASSOCIATIVE: dict[str, Callable[[int, int], int]] = {
    "add": operator.add,
    "mul": operator.mul,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
}
_NEUTRAL = {"add": 0, "sub": 0, "or": 0, "xor": 0, "mul": 1, "udiv": 1, "sdiv": 1, "and": -1}
_NEUTRAL |= dict.fromkeys(_SHIFTS, 0)
# For each opcode, the right operands that settle the result, and that result.
_ABSORBING = {"mul": {0: 0}, "and": {0: 0}, "or": {-1: -1}, "urem": {1: 0}, "srem": {1: 0, -1: 0}}
_WITH_ITSELF = {"sub": 0, "xor": 0, "urem": 0, "srem": 0, "udiv": 1, "sdiv": 1}
_WITH_INVERSE = {"and": 0, "or": -1, "xor": -1, "add": -1}
# An operation, and the inner one that it undoes when that has the flag.
_UNDOES = {
    "udiv": (("mul", "nuw"),),
    "sdiv": (("mul", "nsw"),),
    "lshr": (("shl", "nuw"),),
    "ashr": (("shl", "nsw"),),
    "shl": (("lshr", "exact"), ("ashr", "exact")),
    "mul": (("udiv", "exact"), ("sdiv", "exact")),
}


@pattern(*_ASSOCIATIVE)
def constant_to_right(op: BinaryOp, rewrite: Rewriter) -> Value | None:
    """c + x -> x + c, and so for *, &, | and ^. The other patterns look only there."""
    lhs, rhs = op.operands
    if isinstance(lhs, Constant) and constancy(lhs) > constancy(rhs):
        op.set_operands((rhs, lhs))
        return op
    return None


@pattern(*_NEUTRAL)
def neutral_operand(op: BinaryOp, rewrite: Rewriter) -> Value | None:
    """x + 0, x - 0, x * 1, x / 1, x & -1, x | 0, x ^ 0, x << 0, x >> 0 -> x."""
    x, c = op.operands
    if isinstance(c, Constant) and uniform(c) == _NEUTRAL[op.opcode] & ones(op.type):
        return x
    return None


@pattern(*_ABSORBING)
def absorbing_operand(op: BinaryOp, rewrite: Rewriter) -> Value | None:
    """x * 0, x & 0, x % 1, x srem -1 -> 0; x | -1 -> -1."""
    c = op.operands[1]
    if isinstance(c, Constant) and (number := uniform(c)) is not None:
        for operand, result in _ABSORBING[op.opcode].items():
            if number == operand & ones(op.type):
                return filled(op.type, result)
    return None


@pattern(*_SHIFTS, *DIVISIONS)
def fixed_left_operand(op: BinaryOp, rewrite: Rewriter) -> Value | None:
    """0 << x, 0 >> x, 0 / x, 0 % x -> 0; -1 ashr x -> -1."""
    c, x = op.operands
    number = uniform(c)
    if number == 0 or (op.opcode == "ashr" and number == ones(op.type)):
        return None if op.opcode in DIVISIONS and has_zero_lane(x) else c
    return None


@pattern("and", "or", *_WITH_ITSELF)
def same_operands(op: BinaryOp, rewrite: Rewriter) -> Value | None:
    """x & x, x | x -> x; x - x, x ^ x, x % x -> 0; x / x -> 1."""
    x, y = op.operands
    if x is not y or constancy(x) == 2:
        return None
    return filled(op.type, _WITH_ITSELF[op.opcode]) if op.opcode in _WITH_ITSELF else x


@pattern(*_WITH_INVERSE)
def inverse_operands(op: BinaryOp, rewrite: Rewriter) -> Value | None:
    """x & ~x -> 0; x | ~x, x ^ ~x, x + ~x -> -1."""
    x, y = op.operands
    if type(y) is BinaryOp and y.operands[0] is x:
        x, y = y, x
    if type(x) is BinaryOp and x.operands[0] is y and inverse_of(x) is y:
        return filled(op.type, _WITH_INVERSE[op.opcode])
    return None


@pattern("mul", "sdiv")
def by_minus_one(op: BinaryOp, rewrite: Rewriter) -> Value | None:
    """x * -1, x / -1 -> 0 - x."""
    x, c = op.operands
    return rewrite.sub(0, x) if isinstance(c, Constant) and uniform(c) == ones(op.type) else None


@pattern("mul")
def scaled_negation(op: BinaryOp, rewrite: Rewriter) -> Value | None:
    """(0 - x) * c -> x * -c, which finishes (x * -1) * c."""
    inner, c = op.operands
    if not isinstance(c, Constant) or not (x := negation_of(inner)) or not (lanes := numbers(c)):
        return None
    assert isinstance(inner, BinaryOp)
    negated = from_numbers(op.type, [-lane for lane in lanes])
    return rewrite.mul(x, negated) if is_cheap_to_bypass(inner) else None


@pattern(*_ASSOCIATIVE)
def combine_constants(op: BinaryOp, rewrite: Rewriter) -> Value | None:
    """(x + c1) + c2 -> x + (c1 + c2), and so for *, &, | and ^; thus ~~x -> x.

    If neither step wraps and the constants don't, the one step gives the same exact number.
    """
    (inner, c), opcode = op.operands, op.opcode
    if not isinstance(c, Constant) or type(inner) is not BinaryOp or inner.opcode != opcode:
        return None
    second = numbers(c)
    first = second and numbers(inner.rhs)
    if not first or not second:
        return None
    combine, width = _ASSOCIATIVE[opcode], bits(op.type)
    exact = list(map(combine, first, second))
    both = from_numbers(op.type, exact)
    if uniform(both) == _NEUTRAL[opcode] & ones(op.type):
        return inner.lhs
    if not is_cheap_to_bypass(inner):
        return None
    flags = []
    if "nuw" in op.flags and "nuw" in inner.flags and not max(exact) >> width:
        flags.append("nuw")
    if "nsw" in op.flags and "nsw" in inner.flags:
        pairs, half = zip(first, second, strict=True), 1 << width - 1
        if all(-half <= combine(signed(a, width), signed(b, width)) < half for a, b in pairs):
            flags.append("nsw")
    return rewrite.binary(opcode, inner.lhs, both, flags)


def _as_offset(op: BinaryOp) -> tuple[int, Value, list[int]] | None:
    """`op` as sign * x + c."""
    lhs, rhs = op.operands
    if c := numbers(rhs):
        return 1, lhs, c if op.opcode == "add" else [-lane for lane in c]
    if op.opcode == "sub" and (c := numbers(lhs)):
        return -1, rhs, c
    return None


@pattern("add", "sub")
def combine_offsets(op: BinaryOp, rewrite: Rewriter) -> Value | None:
    """(x + c1) - c2 -> x + (c1 - c2), c2 - (x + c1) -> (c2 - c1) - x, and the other signs."""
    lhs, rhs = op.operands
    inner = rhs if isinstance(lhs, Constant) else lhs if isinstance(rhs, Constant) else None
    if type(inner) is not BinaryOp or inner.opcode not in ("add", "sub"):
        return None
    outer = _as_offset(op)
    within = outer and _as_offset(inner)
    if not outer or not within:
        return None
    (outer_sign, _, second), (sign, x, first) = outer, within
    c = from_numbers(op.type, [outer_sign * a + b for a, b in zip(first, second, strict=True)])
    if sign == outer_sign and c.is_zero:
        return x
    if not is_cheap_to_bypass(inner):
        return None
    return rewrite.add(x, c) if sign == outer_sign else rewrite.sub(c, x)


@pattern(*_SHIFTS)
def combine_shifts(op: BinaryOp, rewrite: Rewriter) -> Value | None:
    """(x << c1) << c2 -> x << (c1 + c2), and so for >>. Past the width, all bits are gone."""
    inner = op.operands[0]
    if type(inner) is not BinaryOp or inner.opcode != op.opcode:
        return None
    first, second, width = numbers(inner.rhs), numbers(op.rhs), bits(op.type)
    if not first or not second or max(first + second) >= width:
        return None
    total = list(map(operator.add, first, second))
    flags = [flag for flag in op.flags if flag in inner.flags]
    if max(total) >= width:
        if op.opcode != "ashr":
            return filled(op.type, 0) if min(total) >= width else None
        total, flags = [min(lane, width - 1) for lane in total], []
    if not is_cheap_to_bypass(inner):
        return None
    return rewrite.binary(op.opcode, inner.lhs, from_numbers(op.type, total), flags)


def _other(value: Value, opcode: str, operand: Value) -> Value | None:
    """y, if `value` is `operand` and y under a commutative opcode."""
    if type(value) is BinaryOp and value.opcode == opcode:
        lhs, rhs = value.operands
        return lhs if rhs is operand else rhs if lhs is operand else None
    return None


@pattern("add")
def add_cancels_sub(op: BinaryOp, rewrite: Rewriter) -> Value | None:
    """(x - y) + y, y + (x - y) -> x."""
    a, b = op.operands
    if type(a) is BinaryOp and a.opcode == "sub" and a.operands[1] is b:
        return a.lhs
    if type(b) is BinaryOp and b.opcode == "sub" and b.operands[1] is a:
        return b.lhs
    return None


@pattern("sub")
def sub_cancels(op: BinaryOp, rewrite: Rewriter) -> Value | None:
    """(x + y) - y, y - (y - x) -> x; y - (x + y), (y - x) - y -> 0 - x."""
    a, b = op.operands
    if x := _other(a, "add", b):
        return x
    if type(b) is BinaryOp and b.opcode == "sub" and b.lhs is a:
        return b.rhs
    if x := _other(b, "add", a):
        return rewrite.sub(0, x)
    if type(a) is BinaryOp and a.opcode == "sub" and a.lhs is b:
        return rewrite.sub(0, a.rhs)
    return None


@pattern("add", "sub")
def negated_operand(op: BinaryOp, rewrite: Rewriter) -> Value | None:
    """x + (0 - y), (0 - y) + x -> x - y; x - (0 - y) -> x + y."""
    a, b = op.operands
    if y := negation_of(b):
        return rewrite.sub(a, y) if op.opcode == "add" else rewrite.add(a, y)
    if op.opcode == "add" and (y := negation_of(a)):
        return rewrite.sub(b, y)
    return None


@pattern("xor")
def xor_cancels(op: BinaryOp, rewrite: Rewriter) -> Value | None:
    """(x ^ y) ^ y -> x."""
    a, b = op.operands
    return _other(a, "xor", b) or _other(b, "xor", a)


@pattern("and", "or")
def absorption(op: BinaryOp, rewrite: Rewriter) -> Value | None:
    """x & (x | y) -> x; x & (x & y) -> x & y; and so with & and | exchanged."""
    dual = "or" if op.opcode == "and" else "and"
    for x, inner in (op.operands, op.operands[::-1]):
        if type(inner) is BinaryOp and x in inner.operands:
            if inner.opcode == dual:
                return x
            if inner.opcode == op.opcode:
                return inner
    return None


@pattern(*_UNDOES)
def exact_round_trip(op: BinaryOp, rewrite: Rewriter) -> Value | None:
    """(x * y) / y, (x << y) >> y, (x / y) * y, (x >> y) << y -> x, if flagged as lossless."""
    inner, y = op.operands
    if type(inner) is not BinaryOp or not inner.flags or y not in inner.operands:
        return None
    if op.opcode in DIVISIONS and has_zero_lane(y):
        return None
    for opcode, flag in _UNDOES[op.opcode]:
        if inner.opcode == opcode and flag in inner.flags:
            return _other(inner, "mul", y) or (inner.lhs if inner.rhs is y else None)
    return None


@pattern("urem", "srem")
def repeated_remainder(op: BinaryOp, rewrite: Rewriter) -> Value | None:
    """(x % y) % y -> x % y."""
    inner, y = op.operands
    again = type(inner) is BinaryOp and inner.opcode == op.opcode and inner.rhs is y
    return inner if again and not has_zero_lane(y) else None


PATTERNS = (
    constant_to_right,
    neutral_operand,
    absorbing_operand,
    fixed_left_operand,
    same_operands,
    inverse_operands,
    add_cancels_sub,
    sub_cancels,
    xor_cancels,
    absorption,
    exact_round_trip,
    repeated_remainder,
    combine_constants,
    combine_offsets,
    combine_shifts,
    scaled_negation,
    by_minus_one,
    negated_operand,
)
