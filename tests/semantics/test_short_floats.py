"""8-bit floats against a list of all their values, and stochastic rounding against its mean."""

import math

import numpy as np
import pytest

import genxpy
from genxpy.semantics.python_bits import PythonBits
from tests.semantics.cases import call, evaluate
from tests.support.shorthand import expand

FORMATS = {"qf": (2, 15), "hf8": (3, 7)}


def value(code, fraction_bits, bias):
    """By the OCP's 8-bit floating point specification, but without its special codes."""
    exponent, fraction = divmod(code & 127, 1 << fraction_bits)
    size = (fraction / 2**fraction_bits + (exponent > 0)) * 2.0 ** (max(exponent, 1) - bias)
    return -size if code >> 7 else size


def convert(name, result, source, lanes, *more, domain=()):
    types = [f"<{len(lanes)} x {type}>" for type in (result, source, *["i16"] * len(more))]
    op = call(f"llvm.genx.{name}", *types).op()
    return np.array(evaluate(op, [lanes, *more], *domain).value.known())


@pytest.mark.parametrize("name", FORMATS)
def test_each_code_widens_to_its_value(name):
    codes = list(range(256))
    special = {124: math.inf, 125: math.nan, 126: math.nan} if name == "qf" else {}
    special[127] = math.nan
    expected = [
        math.copysign(special.get(code & 127, value(code, *FORMATS[name])), 127.5 - code)
        for code in codes
    ]
    for domain in ((), (PythonBits,)):
        ours = convert(f"{name}.cvt", "half", "i8", codes, domain=domain)
        assert repr(ours.astype("u2").view("f2").tolist()) == repr(expected)


@pytest.mark.parametrize(("name", "beyond"), [("qf", 124), ("hf8", 127)])
def test_each_half_narrows_to_the_nearest_even_code(name, beyond):
    halves = np.arange(0x7C01, dtype="u2")
    values = np.array([value(code, *FORMATS[name]) for code in range(beyond + 1)])
    distances = abs(np.minimum(halves.view("f2").astype(float), values[-1])[:, None] - values)
    expected = (distances + 1e-9 * (np.arange(beyond + 1) % 2)).argmin(axis=1)
    assert (convert(f"{name}.cvt", "i8", "half", halves) == expected).all()
    assert (convert(f"{name}.cvt", "i8", "half", halves | 0x8000) == expected | 128).all()
    assert convert(f"{name}.cvt", "i8", "half", [0x7C01])[0] > 124


@pytest.mark.parametrize("x", [1.2345678, -1000.123, 2.0, 65500.0])
def test_stochastic_rounding_to_half_is_right_on_average(x):
    lanes = np.full(8192, x, "f4")
    ours = convert("srnd", "half", "float", lanes.view("u4"), np.arange(8192, 16384))
    halves = ours.astype("u2").view("f2").astype(float)
    assert halves.mean() == lanes[0] and len(set(halves)) <= 2


def test_stochastic_rounding_to_bf8_is_right_on_average_and_keeps_what_is_not_finite():
    lanes = np.full(256, 1.2345, "f2")
    ours = convert("srnd", "i8", "half", lanes.view("u2"), np.arange(256))
    assert np.mean([value(code, 2, 15) for code in ours.tolist()]) == lanes[0]
    special = np.float32([math.inf, math.nan, 1e10]).view("u4")
    halves = convert("srnd", "half", "float", special, [8191] * 3).astype("u2").view("f2")
    assert repr(halves.tolist()) == "[inf, nan, inf]"


@pytest.mark.parametrize(("a_format", "b_format"), [("qf", "qf"), ("hf8", "hf8"), ("qf", "hf8")])
def test_a_dpas_multiplies_8_bit_floats(a_format, b_format):
    rng, codes = np.random.default_rng(3), {"qf": 11, "hf8": 14}
    a, b = (
        rng.integers(48, 72, shape) | rng.integers(0, 2, shape) << 7
        for shape in [(2, 32), (32, 16)]
    )
    modes = f"i32 {codes[b_format]}, i32 {codes[a_format]}, i32 8, i32 2, i32 1, i32 1"
    text = f"""define <32 x float> @f(<128 x i32> %b, <16 x i32> %a) {{
  %r = call <32 x float> @llvm.genx.dpas2(<32 x float> zeroinitializer, <128 x i32> %b, <16 x i32> %a, {modes})
  ret <32 x float> %r
}}"""  # noqa: E501
    packed = [
        x.astype("u1").ravel().view("i4").tolist()
        for x in (b.reshape(8, 4, 16).transpose(0, 2, 1), a)
    ]
    ours = genxpy.execute(genxpy.parse(expand(text)), "f", *packed)
    left, right = (
        np.vectorize(value)(x, *FORMATS[name]) for x, name in ((a, a_format), (b, b_format))
    )
    assert ours == (left @ right).ravel().tolist()
