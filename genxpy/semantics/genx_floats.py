"""Entries for GenX's float arithmetic and conversions."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial, reduce
from itertools import chain

from genxpy.ir import BFLOAT, FLOAT
from genxpy.semantics import floats
from genxpy.semantics.bits import Bits
from genxpy.semantics.casts import saturated_int
from genxpy.semantics.entry import (
    Build,
    Entry,
    Exactness,
    Meaning,
    Site,
    first_of,
    fits,
    lanewise,
    only_if,
)
from genxpy.semantics.floats import compare, function, number
from genxpy.semantics.lanes import Lanes, marks

_GENX, _INTERNAL = "llvm.genx.", "llvm.vc.internal."


def _saturate(site: Site, a: Bits) -> Bits:
    type = site.float_type()
    one = number(a, type, 1.0)
    return compare("ogt", type, a, a.like(0)).select(a.below(one).select(a, one), a.like(0))


def _extreme(largest: bool, site: Site, a: Bits, b: Bits) -> Bits:
    source, target = site.float_type(0), site.float_type()
    picked = floats.extreme(largest, False, source, a, b)
    return picked if source is target else picked.convert(source, target)


def _reciprocal(site: Site, a: Bits) -> Bits:
    return number(a, site.float_type(), 1.0).floating("fdiv", site.float_type(), a)


def _fraction(site: Site, a: Bits) -> Bits:
    type = site.float_type()
    return a.floating("fsub", type, a.floating("floor", type))


def _round_to_tf32(_: Site, a: Bits) -> Bits:
    a = floats.flushed(FLOAT, a)
    rounded = (a + 0xFFF + (a >> 13 & 1)) & ~0x1FFF
    return floats.is_nan(FLOAT, a).select((a | 1 << 22) & ~0x1FFF, rounded)


def _dot_in_fours(products: int, adds_last: bool, site: Site) -> Meaning | None:
    """Each group of four lanes gets the sum of its first products, and perhaps b's fourth lane."""
    if not fits("A:AA", site.type, site.operands) or site.type.lanes % 4:
        return None
    type, lanes = site.float_type(), range(site.type.lanes)
    columns = [tuple([lane - lane % 4 + column for lane in lanes]) for column in range(4)]

    def apply(a: Lanes[Bits], b: Lanes[Bits]) -> Lanes[Bits]:
        pairs = [(a.take(column), b.take(column)) for column in columns[:products]]
        last = [b.take(columns[3])] * adds_last
        terms = [x.value.floating("fmul", type, y.value) for x, y in pairs]
        total = reduce(lambda x, y: x.floating("fadd", type, y), terms + [x.value for x in last])
        return Lanes(total).tainted(*marks(chain(last, *pairs)))

    return Meaning(site.operands, apply)


def _between(source: int, target: int, build: Build) -> Build:
    """For a conversion that is defined for just these widths."""
    return only_if(lambda s: (s.width(s.operands[0].type), s.width()) == (source, target), build)


def to_bfloat(shape: str) -> Build:
    return _between(32, 16, lanewise(shape, lambda _, a: a.convert(FLOAT, BFLOAT)))


def from_bfloat(shape: str) -> Build:
    return _between(16, 32, lanewise(shape, lambda _, a: a.resize(32) << 16))


RECIPROCAL = lanewise("A:A", _reciprocal)
TO_TF32 = _between(32, 32, first_of(*[lanewise(s, _round_to_tf32) for s in ("a:B", "A:A")]))


def entries() -> Iterator[Entry]:
    rounded, denormals, near = Exactness.ROUNDED, Exactness.DENORMALS, Exactness.APPROXIMATE
    yield Entry(_GENX + "absf", "absolute value", floats.ABSOLUTE)
    summary = "clamped to 0 to 1; NaN gives 0"
    yield Entry(_GENX + "sat", summary, lanewise("A:A", _saturate), denormals)
    for name, largest in (("fmin", False), ("fmax", True)):
        build = lanewise("A:BB", partial(_extreme, largest))
        yield Entry(_GENX + name, "minimum or maximum that ignores a NaN; -0 < +0", build, rounded)
    for name, signed in (("fptosi.sat", True), ("fptoui.sat", False)):
        yield Entry(_GENX + name, "saturating; NaN gives 0", saturated_int(signed))
    ways = {"rndd": "floor", "rndu": "ceil", "rndz": "trunc", "rnde": "roundeven"}
    for name, way in ways.items():
        yield Entry(_GENX + name, "rounding to a whole number", function(way), denormals)
    yield Entry(_GENX + "ieee.div", "IEEE 754 arithmetic", function("fdiv", 2), rounded)
    yield Entry(_GENX + "ieee.sqrt", "IEEE 754 arithmetic", function("sqrt"), rounded)
    summary = "math function; `exp` and `log` have base 2"
    for name in ("exp", "log", "sin", "cos", "sqrt", "rsqrt", "pow"):
        build = function(name + "2" * (name in ("exp", "log")), 1 + (name == "pow"))
        yield Entry(_GENX + name, summary, build, near)
    yield Entry(_GENX + "inv", summary, RECIPROCAL, near)
    yield Entry(_GENX + "frc", summary, lanewise("A:A", _fraction), near)
    for name, products in (("dp2", 2), ("dp3", 3), ("dp4", 4), ("dph", 3)):
        build = partial(_dot_in_fours, products, name == "dph")
        yield Entry(_GENX + name, "a dot product for each four lanes", build, near)
    for name in ("tanh", "sigmoid"):
        yield Entry(_INTERNAL + name, "math function", function(name), near)
    summary = "between float and the bits of a bfloat"
    yield Entry(_GENX + "bf.cvt", summary, first_of(to_bfloat("A:B"), from_bfloat("A:B")), rounded)
    yield Entry(_INTERNAL + "cast.to.bf16", summary, to_bfloat("a:B"), rounded)
    yield Entry(_INTERNAL + "cast.from.bf16", summary, from_bfloat("A:b"), denormals)
    for name in (_GENX + "tf32.cvt", _INTERNAL + "round.to.tf32"):
        yield Entry(name, "rounded to 10 bits of fraction; a denormal becomes 0", TO_TF32, rounded)
