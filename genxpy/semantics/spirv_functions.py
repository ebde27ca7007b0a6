"""Entries for the pure `__spirv_*` functions that front ends call."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from genxpy.semantics import floats, genx_floats, integers
from genxpy.semantics.bits import Bits
from genxpy.semantics.entry import Build, Entry, Exactness, Site, lanewise
from genxpy.semantics.floats import function
from genxpy.semantics.genx_integers import high_product

_OPENCL = "__spirv_ocl_"
# Each is a mask of `llvm.is.fpclass`.
_CLASSES = {"IsNan": 0x3, "IsInf": 0x204, "IsFinite": 0x1F8, "IsNormal": 0x108}


def _in_class(classes: int, site: Site, a: Bits) -> Bits:
    return floats.in_class(classes, site.float_type(0), a)


def _related(predicate: str, site: Site, a: Bits, b: Bits) -> Bits:
    return floats.compare(predicate, site.float_type(0), a, b)


def _clamp(signed: bool, _: Site, a: Bits, low: Bits, high: Bits) -> Bits:
    return integers.least(integers.most(a, low, signed), high, signed)


def _power(site: Site, a: Bits, b: Bits) -> Bits:
    """`powr` is exp2(b * log2(a)), and so is NaN wherever that is."""
    type = site.float_type()
    exponent = b.floating("fmul", type, a.floating("log2", type))
    return floats.is_nan(type, exponent).select(
        exponent, floats.absolute(a).floating("pow", type, b)
    )


def _integer_functions() -> dict[str, Build]:
    found = {
        "popcount": lanewise("a:a", lambda _, a: integers.count_ones(a)),
        "clz": lanewise("a:a", lambda _, a: integers.leading_zeros(a)),
        "ctz": lanewise("a:a", lambda _, a: integers.trailing_zeros(a)),
        "rotate": lanewise("a:aa", lambda _, a, b: integers.funnel(a, a, b, left=True)),
        "s_abs": lanewise("a:a", lambda _, a: integers.magnitude(a)),
        "u_abs": lanewise("a:a", lambda _, a: a),
    }
    for sign, signed in (("s", True), ("u", False)):
        found[f"{sign}_min"] = integers.extreme(integers.least, signed)
        found[f"{sign}_max"] = integers.extreme(integers.most, signed)
        found[f"{sign}_clamp"] = lanewise("a:aaa", partial(_clamp, signed))
        found[f"{sign}_mul_hi"] = high_product(signed)
        for name in ("add", "sub"):
            found[f"{sign}_{name}_sat"] = lanewise(
                "a:aa", partial(integers.saturating, name, signed)
            )
    return found


def entries() -> Iterator[Entry]:
    rounded, denormals, near = Exactness.ROUNDED, Exactness.DENORMALS, Exactness.APPROXIMATE
    for name, build in _integer_functions().items():
        yield Entry(_OPENCL + name, "OpenCL integer function", build)
    summary = "OpenCL float function"
    yield Entry(_OPENCL + "fabs", summary, floats.ABSOLUTE)
    yield Entry(_OPENCL + "copysign", summary, floats.COPY_SIGN)
    for name in ("fmin", "fmax", "fmin_common", "fmax_common"):
        yield Entry(_OPENCL + name, summary, floats.extremum("max" in name), denormals)
    for name in ("floor", "ceil", "trunc", "round", "rint"):
        yield Entry(_OPENCL + name, summary, function(name.replace("rint", "roundeven")), denormals)
    yield Entry(_OPENCL + "fma", summary, function("fma", 3), rounded)
    yield Entry(_OPENCL + "fmod", summary, function("frem", 2), rounded)
    math = {name: function(name, arity) for name, arity in floats.APPROXIMATED.items()}
    math |= {"sqrt": function("sqrt"), "rsqrt": function("rsqrt"), "powr": lanewise("A:AA", _power)}
    for name, build in {**math, "mad": function("fma", 3)}.items():
        yield Entry(_OPENCL + name, summary, build, near)
    native = {"recip": genx_floats.RECIPROCAL, "divide": function("fdiv", 2)}
    shared = ("cos", "sin", "tan", "exp", "exp2", "exp10", "log", "log2", "log10", "powr", "sqrt")
    for name in (*shared, "rsqrt", *native):
        for prefix in ("native_", "half_"):
            yield Entry(_OPENCL + prefix + name, summary, native.get(name) or math[name], near)
    yield Entry("__spirv_FRem", "IEEE 754 arithmetic", function("frem", 2), rounded)
    summary = "test of floats"
    for name, classes in _CLASSES.items():
        yield Entry(f"__spirv_{name}", summary, lanewise("1:A", partial(_in_class, classes)))
    for name, predicate in (("Ordered", "ord"), ("Unordered", "uno")):
        yield Entry(f"__spirv_{name}", summary, lanewise("1:AA", partial(_related, predicate)))
    yield Entry("__spirv_SignBitSet", summary, lanewise("1:A", lambda _, a: a.is_negative()))
    yield Entry("__spirv_BitReverse", "reversal of bits", integers.reversal(1))
    summary = "between float and the bits of a bfloat"
    yield Entry("__spirv_ConvertFToBF16INTEL", summary, genx_floats.to_bfloat("a:B"), rounded)
    yield Entry("__spirv_ConvertBF16ToFINTEL", summary, genx_floats.from_bfloat("A:b"), denormals)
    summary = "rounded to 10 bits of fraction; a denormal becomes 0"
    yield Entry("__spirv_RoundFToTF32INTEL", summary, genx_floats.TO_TF32, rounded)
    yield Entry("__spirv_FSigmoidINTEL", "math function", function("sigmoid"), near)
