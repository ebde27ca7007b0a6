"""Entries for the math, integer and geometric functions of OpenCL.std that plain SYCL calls."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial, reduce
from math import pi

from genxpy.ir import DOUBLE, FloatType
from genxpy.semantics import floats
from genxpy.semantics.bits import Bits
from genxpy.semantics.entry import Build, Entry, Exactness, Meaning, Site, fits, lanewise, only_if
from genxpy.semantics.floats import absolute, compare, extreme, infinity, is_nan, number
from genxpy.semantics.genx_integers import wide_product
from genxpy.semantics.integers import clamp, least, most
from genxpy.semantics.lanes import Lanes, marks

_OPENCL = "__spirv_ocl_"
_PRIMITIVES = {
    **dict.fromkeys(
        [
            "acosh",
            "asinh",
            "atanh",
            "cbrt",
            "erf",
            "erfc",
            "expm1",
            "log1p",
            "logb",
            "lgamma",
            "tgamma",
        ],
        1,
    ),
    **dict.fromkeys(("sinpi", "cospi", "tanpi"), 1),
    **dict.fromkeys(("hypot", "remainder"), 2),
}


def _doubles(name: str, a: Bits, *others: Bits | float) -> Bits:
    rest = [x if isinstance(x, Bits) else number(a, DOUBLE, x) for x in others]
    return a.floating(name, DOUBLE, *rest)


def _widened(site: Site, index: int, a: Bits) -> Bits:
    type = site.operands[index].type.scalar
    if not isinstance(type, FloatType):
        return a.to_float(DOUBLE, True)
    return a if type is DOUBLE else a.convert(type, DOUBLE)


def _narrowed(site: Site, a: Bits) -> Bits:
    return a if site.float_type() is DOUBLE else a.convert(DOUBLE, site.float_type())


def _in_doubles(shape: str, formula: Callable[..., Bits]) -> Build:
    def narrow(site: Site, *operands: Bits) -> Bits:
        return _narrowed(site, formula(*[_widened(site, *pair) for pair in enumerate(operands)]))

    return lanewise(shape, narrow)


def _clamped(a: Bits, low: Bits, high: Bits) -> Bits:
    return extreme(False, False, DOUBLE, extreme(True, False, DOUBLE, a, low), high)


def _smooth_step(low: Bits, high: Bits, a: Bits) -> Bits:
    part = _doubles("fdiv", _doubles("fsub", a, low), _doubles("fsub", high, low))
    t = _clamped(part, a.like(0), number(a, DOUBLE, 1.0))
    return _doubles("fmul", _doubles("fmul", t, t), _doubles("fma", t, -2.0, 3.0))


def _sign(a: Bits) -> Bits:
    one = number(a, DOUBLE, 1.0) | a & 1 << 63
    return is_nan(DOUBLE, a).select(a.like(0), absolute(a).equals(0).select(a, one))


def _by_magnitude(largest: bool, a: Bits, b: Bits) -> Bits:
    first, second = (
        compare("ogt" if largest else "olt", DOUBLE, absolute(x), absolute(y))
        for x, y in ((a, b), (b, a))
    )
    return first.select(a, second.select(b, extreme(largest, False, DOUBLE, a, b)))


def _next_after(site: Site, a: Bits, b: Bits) -> Bits:
    type = site.float_type()
    outwards = compare("olt", type, a, b) ^ a.is_negative()
    least_one = b & 1 << a.width - 1 | 1
    moved = absolute(a).equals(0).select(least_one, outwards.select(a + 1, a - 1))
    return is_nan(type, a).select(a, compare("ueq", type, a, b).select(b, moved))


def _exponent(site: Site, a: Bits) -> Bits:
    """`ilogb`, with the values that OpenCL gives for 0, infinity and NaN."""
    type, width = site.float_type(0), site.width()
    found = _doubles("logb", _widened(site, 0, a)).to_int(DOUBLE, width, True)
    least_int = found.like(1 << width - 1)
    finite = absolute(a).equals(0).select(least_int, found)
    return absolute(a).below(infinity(type)).select(finite, ~least_int)


def _float_functions() -> dict[str, Build]:
    def over_pi(name: str, *operands: Bits) -> Bits:
        return _doubles("fdiv", _doubles(name, *operands), pi)

    formulas: dict[str, tuple[str, Callable[..., Bits]]] = {
        **{f"{name}pi": ("A:A", partial(over_pi, name)) for name in ("acos", "asin", "atan")},
        "atan2pi": ("A:AA", partial(over_pi, "atan2")),
        "degrees": ("A:A", lambda a: _doubles("fmul", a, 180 / pi)),
        "radians": ("A:A", lambda a: _doubles("fmul", a, pi / 180)),
        "sign": ("A:A", _sign),
        "step": ("A:AA", lambda e, a: compare("uge", DOUBLE, a, e).to_float(DOUBLE, False)),
        "fdim": (
            "A:AA",
            lambda a, b: compare("ole", DOUBLE, a, b).select(a.like(0), _doubles("fsub", a, b)),
        ),
        "maxmag": ("A:AA", partial(_by_magnitude, True)),
        "minmag": ("A:AA", partial(_by_magnitude, False)),
        "fclamp": ("A:AAA", _clamped),
        "mix": ("A:AAA", lambda a, b, t: _doubles("fma", _doubles("fsub", b, a), t, a)),
        "smoothstep": ("A:AAA", _smooth_step),
        "pown": ("A:Ab", partial(_doubles, "pow")),
        "rootn": ("A:Ab", partial(_doubles, "rootn")),
        "ldexp": ("A:Ab", partial(_doubles, "ldexp")),
    }
    return {
        **{name: floats.function(name, arity) for name, arity in _PRIMITIVES.items()},
        **{name: _in_doubles(*row) for name, row in formulas.items()},
        "nextafter": lanewise("A:AA", _next_after),
        "ilogb": lanewise("a:B", _exponent),
        "nan": lanewise("A:b", lambda s, a: number(a, s.float_type(), float("nan"))),
    }


def _mean(signed: bool, carry: int, _: Site, a: Bits, b: Bits) -> Bits:
    x, y = (operand.resize(a.width + 2, signed) for operand in (a, b))
    return (x + y + carry >> 1).resize(a.width)


def _saturated_mad(signed: bool, _: Site, *operands: Bits) -> Bits:
    width = operands[0].width
    a, b, c = (operand.resize(2 * width + 2, signed) for operand in operands)
    return clamp(a * b + c, width, signed)


def _upsample(site: Site, high: Bits, low: Bits) -> Bits:
    return high.resize(site.width()) << low.width | low.resize(site.width())


def _signed_functions(signed: bool) -> dict[str, Build]:
    return {
        "abs_diff": lanewise("a:aa", lambda _, a, b: most(a, b, signed) - least(a, b, signed)),
        "hadd": lanewise("a:aa", partial(_mean, signed, 0)),
        "rhadd": lanewise("a:aa", partial(_mean, signed, 1)),
        "mul24": lanewise("a:aa", lambda _, a, b: a * b),  # undefined for wider operands
        "mad24": lanewise("a:aaa", lambda _, a, b, c: a * b + c),
        "mad_hi": lanewise("a:aaa", lambda _, a, b, c: wide_product(signed, a, b)[0] + c),
        "mad_sat": lanewise("a:aaa", partial(_saturated_mad, signed)),
        "upsample": only_if(
            lambda s: s.width() == 2 * s.width(s.operands[0].type), lanewise("a:bb", _upsample)
        ),
    }


def _select(site: Site) -> Meaning | None:
    """A scalar condition counts if it is not 0, a vector's lane if its top bit is set."""
    if not any(fits(shape, site.type, site.operands) for shape in ("a:aab", "A:AAb")):
        return None

    def apply(a: Lanes[Bits], b: Lanes[Bits], c: Lanes[Bits]) -> Lanes[Bits]:
        test = c.value.is_negative() if site.type is not site.type.scalar else c.value.differs(0)
        return Lanes(test).tainted(*marks((c,))).select(b, a)

    return Meaning(site.operands, apply)


def _select_bits(site: Site) -> Meaning | None:
    if not any(fits(shape, site.type, site.operands) for shape in ("a:aaa", "A:AAA")):
        return None

    def apply(*operands: Lanes[Bits]) -> Lanes[Bits]:
        a, b, c = (operand.regroup(1) for operand in operands)
        return c.select(b, a).regroup(site.width())

    return Meaning(site.operands, apply)


def _dot_product(a: Bits, b: Bits) -> Bits:
    """Of doubles, as one lane."""
    products = _doubles("fmul", a, b)
    return reduce(partial(_doubles, "fadd"), [products.take((i,)) for i in range(a.count)])


def _length(a: Bits) -> Bits:
    lanes = [a.take((i,)) for i in range(a.count)]
    return reduce(partial(_doubles, "hypot"), lanes[1:], absolute(lanes[0]))


def _normalize(a: Bits) -> Bits:
    length = _length(a).spread(a.count)
    return length.equals(0).select(a, _doubles("fdiv", a, length))


def _cross(a: Bits, b: Bits) -> Bits:
    """A fourth lane is 0."""
    first, second = (1, 2, 0), (2, 0, 1)
    products = [
        _doubles("fmul", a.take(x), b.take(y)) for x, y in ((first, second), (second, first))
    ]
    return _doubles("fsub", *products).concat(a.like(0)).take(tuple(range(a.count)))


def _geometric(formula: Callable[..., Bits], arity: int, is_scalar: bool, fewest: int = 1) -> Build:
    def build(site: Site) -> Meaning | None:
        type = site.operands[0].type if site.operands else site.type
        if not fits("A:" + "A" * arity, type, site.operands) or not fewest <= type.lanes <= 16:
            return None

        def apply(*operands: Lanes[Bits]) -> Lanes[Bits]:
            result = formula(*[_widened(site, i, x.value) for i, x in enumerate(operands)])
            undef, poison = marks(operands)
            return Lanes(_narrowed(site, result)).tainted(
                undef and undef.any(), poison and poison.any()
            )

        return (
            Meaning(site.operands, apply)
            if site.type is (type.scalar if is_scalar else type)
            else None
        )

    return build


def entries() -> Iterator[Entry]:
    near = Exactness.APPROXIMATE
    for name, build in _float_functions().items():
        yield Entry(_OPENCL + name, "OpenCL float function", build, near)
    for sign in "su":
        for name, build in _signed_functions(sign == "s").items():
            yield Entry(f"{_OPENCL}{sign}_{name}", "OpenCL integer function", build)
    yield Entry(_OPENCL + "select", "OpenCL choice", _select)
    yield Entry(_OPENCL + "bitselect", "OpenCL choice", _select_bits)
    summary = "OpenCL geometric function"
    for prefix in (_OPENCL, _OPENCL + "fast_"):
        distance = _geometric(lambda a, b: _length(_doubles("fsub", a, b)), 2, True)
        yield Entry(prefix + "distance", summary, distance, near)
        yield Entry(prefix + "length", summary, _geometric(_length, 1, True), near)
        yield Entry(prefix + "normalize", summary, _geometric(_normalize, 1, False), near)
    yield Entry(_OPENCL + "cross", summary, _geometric(_cross, 2, False, fewest=3), near)
    yield Entry("__spirv_Dot", summary, _geometric(_dot_product, 2, True), near)
