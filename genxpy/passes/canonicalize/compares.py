"""Compares. The canonical orders are `x < y`, `x <= y` and, with a constant, `x < c`, `x > c`."""

from __future__ import annotations

from genxpy.framework import Rewriter, pattern
from genxpy.ir import (
    I1,
    Alloca,
    BinaryOp,
    Cast,
    Compare,
    Constant,
    ConstantExpr,
    GetElementPtr,
    GlobalAlias,
    GlobalValue,
    IntType,
    PointerType,
    Value,
    zero,
)
from genxpy.passes.canonicalize.operands import (
    bits,
    constancy,
    filled,
    from_numbers,
    inverse_of,
    is_cheap_to_bypass,
    numbers,
    ones,
    uniform,
)

_MOST_STEPS = 4  # from an address back to its object
_MIRRORED = {"lt": "gt", "gt": "lt", "le": "ge", "ge": "le"}
_OPPOSITE = {"lt": "ge", "ge": "lt", "gt": "le", "le": "gt", "eq": "ne", "ne": "eq"}
_OPPOSITE_WORDS = {"true": "false", "false": "true", "ord": "uno", "uno": "ord"}
# x against itself. A float may be a NaN, which settles only these.
_REFLEXIVE = {
    "icmp": dict.fromkeys(("eq", "ule", "uge", "sle", "sge"), 1)
    | dict.fromkeys(("ne", "ult", "ugt", "slt", "sgt"), 0),
    "fcmp": dict.fromkeys(("ueq", "ule", "uge"), 1) | dict.fromkeys(("one", "olt", "ogt"), 0),
}


def _opposite(op: Compare) -> str:
    predicate = op.predicate
    if predicate in _OPPOSITE_WORDS:
        return _OPPOSITE_WORDS[predicate]
    prefix = predicate[:-2] if op.opcode == "icmp" else {"o": "u", "u": "o"}[predicate[0]]
    return prefix + _OPPOSITE[predicate[-2:]]


def _extremes(op: Compare) -> tuple[int, int]:
    """The least and the greatest operand in the predicate's order, both as unsigned numbers."""
    most = ones(op.lhs.type)
    return (most // 2 + 1, most // 2) if op.predicate[0] == "s" else (0, most)


@pattern(Compare)
def compare_with_itself(op: Compare, rewrite: Rewriter) -> Value | None:
    """x == x, x <= x -> true; x != x, x < x -> false."""
    x, y = op.operands
    answer = _REFLEXIVE[op.opcode].get(op.predicate) if x is y else None
    return None if answer is None else filled(op.type, answer)


@pattern("fcmp")
def constant_predicate(op: Compare, rewrite: Rewriter) -> Value | None:
    """fcmp true -> true; fcmp false -> false."""
    return filled(op.type, op.predicate == "true") if op.predicate in ("true", "false") else None


@pattern(Compare)
def order_operands(op: Compare, rewrite: Rewriter) -> Value | None:
    """c < x -> x > c. For scalars, x > y -> y < x and x >= y -> y <= x."""
    x, y = op.operands
    relation = op.predicate[-2:]
    left, right = constancy(x), constancy(y)
    # To share one wide predicate between `x > y` and `y < x` would spill the few flag registers.
    if left <= right and (right or relation not in ("gt", "ge") or op.type.lanes > 1):
        return None
    op.set_operands((y, x))
    op.set_detail(op.predicate[:-2] + _MIRRORED.get(relation, relation))
    return op


@pattern("icmp")
def compare_with_extreme(op: Compare, rewrite: Rewriter) -> Value | None:
    """x < least -> false; x >= least -> true; x > least -> x != least; x <= least -> x == least.

    Likewise for the greatest number. Unsigned, the least is 0 or `null`.
    """
    x, c = op.operands
    relation = op.predicate[-2:]
    if relation in ("eq", "ne") or not isinstance(c, Constant):
        return None
    if isinstance(x.type.scalar, PointerType):
        if not c.is_zero or op.predicate[0] != "u":
            return None
    elif (number := uniform(c)) not in _extremes(op):
        return None
    elif number == _extremes(op)[1]:
        relation = _MIRRORED[relation]
    if relation in ("lt", "ge"):
        return filled(op.type, relation == "ge")
    return rewrite.icmp("ne" if relation == "gt" else "eq", x, c)


@pattern("icmp")
def make_strict(op: Compare, rewrite: Rewriter) -> Value | None:
    """x <= c -> x < c + 1; x >= c -> x > c - 1."""
    x, c = op.operands
    relation = op.predicate[-2:]
    lanes = numbers(c) if relation in ("le", "ge") else None
    if not lanes or _extremes(op)[relation == "le"] in lanes:
        return None
    step = 1 if relation == "le" else -1
    return rewrite.icmp(op.predicate[:2] + "t", x, from_numbers(c.type, [n + step for n in lanes]))


@pattern("icmp")
def compare_next_to_extreme(op: Compare, rewrite: Rewriter) -> Value | None:
    """x < least + 1 -> x == least, so x < 1 -> x == 0; x > greatest - 1 -> x == greatest."""
    x, c = op.operands
    relation = op.predicate[-2:]
    number = uniform(c) if relation in ("lt", "gt") else None
    if number is None:
        return None
    extreme = _extremes(op)[relation == "gt"]
    neighbour = (number + (1 if relation == "gt" else -1)) & ones(c.type)
    return rewrite.icmp("eq", x, extreme) if neighbour == extreme else None


@pattern("icmp")
def compare_of_bit(op: Compare, rewrite: Rewriter) -> Value | None:
    """For an i1: x != false, x == true -> x; x == false, x != true -> ~x."""
    x, c = op.operands
    if x.type.scalar is not I1 or op.predicate not in ("eq", "ne") or (bit := uniform(c)) is None:
        return None
    return x if bit == (op.predicate == "eq") else rewrite.not_(x)


@pattern("icmp")
def difference_is_zero(op: Compare, rewrite: Rewriter) -> Value | None:
    """x - y == 0, x ^ y == 0 -> x == y, and so for !=."""
    inner, c = op.operands
    if type(inner) is not BinaryOp or inner.opcode not in ("sub", "xor") or inner.use_count > 1:
        return None
    if op.predicate in ("eq", "ne") and uniform(c) == 0:
        return rewrite.icmp(op.predicate, inner.lhs, inner.rhs)
    return None


@pattern("icmp")
def equality_of_extension(op: Compare, rewrite: Rewriter) -> Value | None:
    """ext(x) == 0 -> x == 0; ext(bit) == c -> bit == true, or false; and so for !=."""
    inner, c = op.operands
    if type(inner) is not Cast or inner.opcode not in ("zext", "sext"):
        return None
    x, number = inner.source, uniform(c)
    if number is None or op.predicate not in ("eq", "ne") or not is_cheap_to_bypass(inner):
        return None
    if number == 0:
        return rewrite.icmp(op.predicate, x, zero(x.type))
    if bits(x.type) > 1:
        return None
    if number == (1 if inner.opcode == "zext" else ones(c.type)):
        return rewrite.icmp(op.predicate, x, 1)
    return filled(op.type, op.predicate == "ne")


@pattern("icmp")
def object_is_not_null(op: Compare, rewrite: Rewriter) -> Value | None:
    """alloca == null, @global == null -> false. Outside address space 0, an object may lie at 0."""
    x, c = op.operands
    if op.predicate not in ("eq", "ne") or not isinstance(c, Constant) or not c.is_zero:
        return None
    if not isinstance(x.type, PointerType) or x.type.address_space:
        return None
    for _ in range(_MOST_STEPS):
        if isinstance(x, (Cast, GetElementPtr, ConstantExpr)) and (
            x.opcode == "bitcast" or "inbounds" in x.flags
        ):
            x = x.operands[0]
    if not isinstance(x, (Alloca, GlobalValue)):
        return None
    if isinstance(x, GlobalValue) and (x.linkage == "extern_weak" or isinstance(x, GlobalAlias)):
        return None
    attributes = op.function.attributes
    if "null_pointer_is_valid" in attributes or "null-pointer-is-valid" in attributes:
        return None
    return filled(op.type, op.predicate == "ne")


@pattern("xor")
def inverted_compare(op: BinaryOp, rewrite: Rewriter) -> Value | None:
    """~(x < y) -> x >= y, and so for each predicate."""
    inner = op.operands[0]
    if type(inner) is not Compare or inverse_of(op) is None:
        return None
    # A second compare of vectors costs more than the `not` of a flag, and so does one of 64 bits.
    operand = inner.lhs.type
    wide = operand.lanes > 1 or (isinstance(operand, IntType) and operand.bits > 32)
    if wide and inner.use_count > 1:
        return None
    return rewrite.compare(_opposite(inner), inner.lhs, inner.rhs, inner.flags)


PATTERNS = (
    compare_with_itself,
    constant_predicate,
    order_operands,
    compare_with_extreme,
    make_strict,
    compare_next_to_extreme,
    compare_of_bit,
    difference_is_zero,
    equality_of_extension,
    object_is_not_null,
    inverted_compare,
)
