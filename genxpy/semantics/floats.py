"""Entries for LLVM's float instructions and intrinsics. Fast-math flags change no result."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from genxpy.ir import FloatType, IntType, constant
from genxpy.semantics.bits import Bits
from genxpy.semantics.entry import Build, Entry, Exactness, Meaning, Site, fits, lanewise, shaped
from genxpy.semantics.lanes import Lanes, either

APPROXIMATED = {
    **dict.fromkeys(["exp", "exp2", "exp10", "log", "log2", "log10", "sin", "cos", "tan"], 1),
    **dict.fromkeys(["asin", "acos", "atan", "sinh", "cosh", "tanh"], 1),
    **dict.fromkeys(["pow", "atan2"], 2),
}
"""The functions that IEEE 754 does not fix, with their number of operands."""


def infinity(type: FloatType) -> int:
    return (1 << type.bits - 1) - (1 << type.fraction_bits)


def number(like: Bits, type: FloatType, value: float) -> Bits:
    """The float nearest to `value`, in each lane."""
    return like.filled(type.bits, like.count, constant(type, value).bits)  # type: ignore[attr-defined]


def absolute(a: Bits) -> Bits:
    return a & (1 << a.width - 1) - 1


def negated(a: Bits) -> Bits:
    return a ^ 1 << a.width - 1


def flushed(type: FloatType, a: Bits) -> Bits:
    """With each denormal as a zero of its sign."""
    return absolute(a).below(1 << type.fraction_bits).select(a ^ absolute(a), a)


def is_nan(type: FloatType, a: Bits) -> Bits:
    return absolute(a).above(infinity(type))


def _rank(a: Bits) -> Bits:
    """Signed integers in the order of the floats, with both zeros equal."""
    return a.is_negative().select(-absolute(a), a)


def is_less(a: Bits, b: Bits) -> Bits:
    """The order of floats that are not NaN, with -0 before +0."""
    return (a ^ a.shift_right(a.width - 1, True) >> 1).below(
        b ^ b.shift_right(b.width - 1, True) >> 1, signed=True
    )


def compare(predicate: str, type: FloatType, a: Bits, b: Bits) -> Bits:
    if predicate in ("true", "false"):
        return a.filled(1, a.count, predicate == "true")
    unordered = is_nan(type, a) | is_nan(type, b)
    if predicate in ("ord", "uno"):
        return unordered if predicate == "uno" else ~unordered
    relation, x, y = predicate[1:], _rank(a), _rank(b)
    if relation in ("gt", "le"):
        x, y = y, x
    holds = x.equals(y) if relation in ("eq", "ne") else x.below(y, signed=True)
    if relation in ("ne", "ge", "le"):
        holds = ~holds
    return holds | unordered if predicate[0] == "u" else holds & ~unordered


def extreme(largest: bool, keeps_nan: bool, type: FloatType, a: Bits, b: Bits) -> Bits:
    picked = is_less(a, b).select(*((b, a) if largest else (a, b)))
    if keeps_nan:
        quiet = 1 << type.fraction_bits - 1
        return is_nan(type, a).select(a | quiet, is_nan(type, b).select(b | quiet, picked))
    return is_nan(type, a).select(b, is_nan(type, b).select(a, picked))


def extremum(largest: bool, keeps_nan: bool = False) -> Build:
    return lanewise("A:AA", lambda s, a, b: extreme(largest, keeps_nan, s.float_type(), a, b))


def in_class(classes: int, type: FloatType, a: Bits) -> Bits:
    """Whether each lane is in one of the classes that `llvm.is.fpclass` numbers."""
    size, top, normal = absolute(a), infinity(type), 1 << type.fraction_bits
    quiet, negative = top + normal // 2, a.is_negative()
    ranges = [(top, top), (normal, top - 1), (1, normal - 1), (0, 0)]
    tests = [(top + 1, quiet - 1, None), (quiet, top + normal - 1, None)]
    found = negative.like(0)
    for bit, (low, high, sign) in enumerate(
        [*tests, *[(*r, negative) for r in ranges], *[(*r, ~negative) for r in ranges[::-1]]]
    ):
        if classes >> bit & 1:
            inside = ~(size - low).above(high - low)
            found |= inside if sign is None else inside & sign
    return found


def function(name: str, arity: int = 1) -> Build:
    """A float primitive of the domain."""
    return lanewise("A:" + "A" * arity, lambda s, a, *rest: a.floating(name, s.float_type(), *rest))


def _negate(a: Lanes[Bits]) -> Lanes[Bits]:
    return Lanes(negated(a.value), a.undef, a.poison)


def _copy_sign(a: Lanes[Bits], b: Lanes[Bits]) -> Lanes[Bits]:
    def mix(size: Bits, sign: Bits) -> Bits:
        return absolute(size) | sign & 1 << sign.width - 1

    undef = (a.undef or b.undef) and mix(a.undef_bits(), b.undef_bits())
    return Lanes(mix(a.value, b.value), undef, either(a.poison, b.poison))


def _power_of_integer(site: Site) -> Meaning | None:
    if len(site.operands) != 2 or not fits("A:A", site.type, site.operands[:1]):
        return None
    if not isinstance(site.operands[1].type, IntType):
        return None

    def apply(a: Lanes[Bits], power: Lanes[Bits]) -> Lanes[Bits]:
        type, power = site.float_type(), power.spread(a.value.count)
        # As a float, a large power would no longer be odd.
        size = absolute(a.value).floating("pow", type, power.value.to_float(type, True))
        result = Lanes((a.value.is_negative() & power.value.resize(1)).select(negated(size), size))
        return result.tainted(a.undef_lanes(), a.poison).tainted(power.undef_lanes(), power.poison)

    return Meaning(site.operands, apply)


ABSOLUTE = shaped("A:A", lambda _: partial(Lanes.move_bits, move=absolute))
COPY_SIGN = shaped("A:AA", lambda _: _copy_sign)


def entries() -> Iterator[Entry]:
    rounded, denormals = Exactness.ROUNDED, Exactness.DENORMALS
    for name in ("fadd", "fsub", "fmul", "fdiv", "frem"):
        yield Entry(name, "IEEE 754 arithmetic", function(name, 2), rounded)
    yield Entry("llvm.sqrt", "IEEE 754 arithmetic", function("sqrt"), rounded)
    for name in ("fma", "fmuladd"):
        yield Entry(f"llvm.{name}", "a*b + c, rounded once", function("fma", 3), rounded)
    yield Entry("fneg", "a change of the sign bit", shaped("A:A", lambda _: _negate, carries=1))
    yield Entry("llvm.fabs", "a change of the sign bit", ABSOLUTE)
    yield Entry("llvm.copysign", "a change of the sign bit", COPY_SIGN)
    build = lanewise("1:AA", lambda s, a, b: compare(s.detail, s.float_type(0), a, b))
    yield Entry("fcmp", "float compare", build, denormals)
    build = lanewise("1:A#", lambda s, a: in_class(s.immediate(1), s.float_type(0), a))
    yield Entry("llvm.is.fpclass", "test of a float's class", build)
    for name in ("floor", "ceil", "trunc", "round", "roundeven"):
        yield Entry(f"llvm.{name}", "rounding to a whole number", function(name), denormals)
    for name in ("rint", "nearbyint"):
        yield Entry(f"llvm.{name}", "rounding to a whole number", function("roundeven"), rounded)
    for name, largest in (("min", False), ("max", True)):
        for suffix in ("num", "imumnum"):
            summary = "minimum or maximum that ignores a NaN; -0 < +0"
            yield Entry(f"llvm.{name}{suffix}", summary, extremum(largest), denormals)
        summary = "minimum or maximum that keeps a NaN; -0 < +0"
        yield Entry(f"llvm.{name}imum", summary, extremum(largest, keeps_nan=True), denormals)
    for name, arity in APPROXIMATED.items():
        yield Entry(f"llvm.{name}", "math function", function(name, arity), Exactness.APPROXIMATE)
    yield Entry("llvm.powi", "math function", _power_of_integer, Exactness.APPROXIMATE)
