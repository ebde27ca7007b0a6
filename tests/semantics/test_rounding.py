"""Other roundings and flushed denormals, against exact arithmetic on fractions."""

import math
import operator
import random
from fractions import Fraction

import numpy as np
import pytest

from genxpy.interpreter import ArrayBits
from genxpy.semantics.float_modes import FloatMode
from genxpy.semantics.lanes import Lanes
from genxpy.semantics.rounding import in_mode
from genxpy.semantics.table import meaning
from tests.semantics.cases import Case, call, evaluate

DTYPES = {"half": "f2", "float": "f4", "double": "f8", "i32": "i4", "i64": "i8", "i8": "i1"}
LANES = 200


def vector(element):
    return f"<{LANES} x {element}>"


def numbers(rng, element):
    """Floats of all sizes that cancel often; doubles keep clear of underflow."""
    dtype = np.dtype(DTYPES[element])
    if element == "double":
        return np.array(
            [rng.choice([-1, 1, rng.gauss(0, 1)]) * 2.0 ** rng.randint(-3, 3) for _ in range(LANES)]
        )
    found = np.frombuffer(rng.randbytes(LANES * dtype.itemsize), dtype).copy()
    found[::4] = [rng.randint(-3, 3) for _ in found[::4]]
    return np.where(np.isfinite(found), found, 1).astype(dtype)


def bits(array):
    return ArrayBits(8 * array.itemsize, array.view(f"u{array.itemsize}"))


def rounded(exact, rounding, element):
    """By a search among the neighbours of the nearest float."""
    type = np.dtype(DTYPES[element]).type
    with np.errstate(all="ignore"):
        near = type(float(exact))
        around = [
            float(x)
            for x in (np.nextafter(near, type(-np.inf)), near, np.nextafter(near, type(np.inf)))
        ]
    below, above = max(x for x in around if x <= exact), min(x for x in around if x >= exact)
    return {"RTN": below, "RTP": above, "RTZ": below if exact >= 0 else above}[rounding]


def run_in(mode, case, arrays):
    op = case.op()
    result = in_mode(op, meaning(op), mode).apply(*[Lanes(bits(array)) for array in arrays])
    return result.value.array.view(DTYPES[op.type.scalar.text]).tolist()


def arithmetic():
    for element in ("half", "float", "double"):
        type = vector(element)
        for name in ("add", "sub", "mul", "div"):
            exact = getattr(operator, name.replace("div", "truediv"))
            yield Case(f"f{name} {type} %a, %b", type, (type, type)), [element] * 2, exact
        yield call("llvm.fma", type, *[type] * 3), [element] * 3, lambda a, b, c: a * b + c
        for source in ("i32", "i64"):
            case = Case(f"sitofp {vector(source)} %a to {type}", type, (vector(source),))
            yield case, [source], operator.pos
    half, single = vector("half"), vector("float")
    yield Case(f"fptrunc {single} %a to {half}", half, (single,)), ["float"], operator.pos


@pytest.mark.parametrize("rounding", ["RTZ", "RTP", "RTN"])
def test_each_rounding_gives_the_neighbour_on_its_side(rounding):
    rng = random.Random(1)
    for case, elements, exact in arithmetic():
        arrays = [numbers(rng, element) for element in elements]
        ours = run_in(FloatMode(rounding), case, arrays)
        for got, *row in zip(ours, *[array.tolist() for array in arrays], strict=True):
            if exact is not operator.truediv or row[1]:
                expected = rounded(exact(*map(Fraction, row)), rounding, case.op().type.scalar.text)
                assert got == expected, (str(case), row)


def one(rounding, instruction, *operands, flushed=()):
    case = Case(instruction, "float", ("float",) * len(operands))
    mode = FloatMode(rounding, frozenset(flushed))
    return run_in(mode, case, [np.float32([x]) for x in operands])[0]


def test_zeros_and_infinities_follow_ieee_754():
    assert repr(one("RTN", "fsub float %a, %b", 2, 2)) == "-0.0"
    assert repr(one("RTN", "fadd float %a, %b", 0, 0)) == "0.0"
    assert repr(one("RTP", "fsub float %a, %b", 2, 2)) == "0.0"
    assert one("RTZ", "fdiv float %a, %b", 1, 0) == math.inf
    assert one("RTZ", "fadd float %a, %b", math.inf, 1) == math.inf


def test_a_flushed_denormal_counts_as_zero_going_in_and_coming_out():
    assert one("RTE", "fmul float %a, %b", 1e-40, 1e20, flushed=[32]) == 0
    assert repr(one("RTE", "fmul float %a, %b", -1e-20, 1e-20, flushed=[32])) == "-0.0"
    assert one("RTE", "fmul float %a, %b", 1e-20, 1e-20, flushed=[16, 64]) > 0


@pytest.mark.parametrize("rounding", ["rtz", "rtp", "rtn"])
def test_spirv_conversions_round_as_their_names_say(rounding):
    rng, whole = (
        random.Random(2),
        {"rtz": math.trunc, "rtp": math.ceil, "rtn": math.floor}[rounding],
    )
    rows = [
        (f"FConvert_Rhalf{LANES}", "float", "half"),
        ("ConvertSToF_Rfloat", "i64", "float"),
        ("ConvertFToS_Rchar_sat", "half", "i8"),
    ]
    for name, source, target in rows:
        array = numbers(rng, source)
        op = call(f"__spirv_{name}_{rounding}", vector(target), vector(source)).op()
        ours = evaluate(op, [Lanes(bits(array))]).value.array.view(DTYPES[target]).tolist()
        assert ours == [
            min(max(whole(x), -128), 127)
            if target == "i8"
            else rounded(x, rounding.upper(), target)
            for x in array.tolist()
        ]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("SConvert_Rchar_sat", [128, 127, 5]),
        ("UConvert_Ruchar_sat", [255, 255, 5]),
        ("SatConvertSToU", [0, 255, 5]),
        ("SatConvertUToS", [127, 127, 5]),
    ],
)
def test_integers_saturate_by_both_signs(name, expected):
    op = call(f"__spirv_{name}", "<3 x i8>", "<3 x i32>").op()
    assert evaluate(op, [[2**32 - 300, 300, 5]]).value.known() == expected
