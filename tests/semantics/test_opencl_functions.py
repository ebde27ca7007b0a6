"""OpenCL's library against the C library, and against the formulas of its specification."""

import ctypes
import ctypes.util
import math
import random

import numpy as np
import pytest

import genxpy
from genxpy.semantics import opencl_functions
from tests.semantics.cases import call, evaluate, signed

LIBM = ctypes.CDLL(ctypes.util.find_library("m"))
POINTS = [
    0.0,
    -0.0,
    0.3,
    -0.75,
    1.0,
    -1.0,
    2.5,
    -3.5,
    7.0,
    1e-9,
    1e20,
    math.inf,
    -math.inf,
    math.nan,
]


def c_function(name, result=ctypes.c_double, *parameters):
    function = getattr(LIBM, name)
    function.restype, function.argtypes = result, parameters or [ctypes.c_double] * 2
    return lambda *operands: function(*operands, *[0.0] * (len(function.argtypes) - len(operands)))


def run(name, result, *arrays):
    names = {"f8": "double", "f4": "float", "i4": "i32", "i2": "i16"}
    types = [f"<{len(array)} x {names[array.dtype.str[1:]]}>" for array in arrays]
    spelt = (
        names[result[0]] if isinstance(result, list) else f"<{len(arrays[0])} x {names[result]}>"
    )
    op = call(f"__spirv_{name}", spelt, *types).op()
    found = evaluate(op, [array.view(f"u{array.itemsize}") for array in arrays])
    return found.value.array.view(result[0] if isinstance(result, list) else result).tolist()


def near(expected):
    return pytest.approx(expected, rel=1e-13, abs=0, nan_ok=True)


IN_C = {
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
    **dict.fromkeys(["hypot", "remainder", "fdim", "nextafter"], 2),
}


@pytest.mark.parametrize("name", IN_C)
def test_a_function_of_the_c_library_agrees_with_it(name):
    rows = [(x, y)[: IN_C[name]] for x in POINTS for y in POINTS]
    ours = run(f"ocl_{name}", "f8", *map(np.array, zip(*rows, strict=True)))
    assert ours == near([c_function(name)(*row) for row in rows])


def smooth(low, high, x):
    t = min(max((x - low) / (high - low), 0), 1)
    return t * t * (3 - 2 * t)


FORMULAS = {
    **{f"{n}pi": lambda x, n=n: getattr(math, n)(x) / math.pi for n in ("acos", "asin", "atan")},
    **{f"{n}pi": lambda x, n=n: getattr(math, n)(x * math.pi) for n in ("sin", "cos", "tan")},
    "atan2pi": lambda x, y: math.atan2(x, y) / math.pi,
    "degrees": lambda x: x * 180 / math.pi,
    "radians": lambda x: x * math.pi / 180,
    "sign": lambda x: (x > 0) - (x < 0),
    "step": lambda edge, x: x >= edge,
    "maxmag": lambda x, y: max(x, y, key=abs),
    "minmag": lambda x, y: min(x, y, key=abs),
    "fclamp": lambda x, low, high: min(max(x, low), high),
    "mix": lambda x, y, a: x + (y - x) * a,
    "smoothstep": smooth,
}


@pytest.mark.parametrize("name", FORMULAS)
def test_a_float_function_follows_its_formula(name):
    formula = FORMULAS[name]
    arity = formula.__code__.co_argcount - len(formula.__defaults__ or ())
    arrays = np.random.default_rng(1).uniform(-1, 1, (arity, 50)).astype("f4")
    expected = [float(formula(*row)) for row in arrays.T.tolist()]
    assert run(f"ocl_{name}", "f4", *arrays) == pytest.approx(expected, rel=2e-7)


EXAMPLES = [
    ("ocl_sinpi", "f4", [[1.0, -3.0, 1e9, 0.5]], [0, 0, 0, 1]),
    ("ocl_pown", "f4", [[-2.0, 4.0], [3, -1]], [-8, 0.25]),
    ("ocl_rootn", "f4", [[-8.0, 16.0, -4.0], [3, -4, 2]], [-2, 0.5, math.nan]),
    ("ocl_ldexp", "f4", [[3.0, 1.0, 1.0], [4, 2**30, -149]], [48, math.inf, 2.0**-149]),
    ("ocl_ilogb", "i4", [[9.0, 1e-45, 0.0, math.nan]], [3, -149, -(2**31), 2**31 - 1]),
    ("ocl_nan", "f4", [[0, 5]], [math.nan] * 2),
    ("ocl_select", "f4", [[1.0, 2.0], [3.0, 4.0], [1, -1]], [1, 4]),
    ("ocl_bitselect", "i4", [[0b1100], [0b1010], [0b0110]], [0b1010]),
    ("ocl_cross", "f4", [[1.0, 2.0, 3.0, 9.0], [4.0, 5.0, 6.0, 9.0]], [-3, 6, -3, 0]),
    ("Dot", ["f4"], [[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]], [32]),
    *[(f"ocl_{fast}length", ["f4"], [[2.0, -3.0, 6.0]], [7]) for fast in ("", "fast_")],
    *[(f"ocl_{fast}distance", ["f4"], [[1.0, 1.0], [4.0, 5.0]], [5]) for fast in ("", "fast_")],
    *[(f"ocl_{fast}normalize", "f4", [[0.0, -2.0]], [0, -1]) for fast in ("", "fast_")],
]


@pytest.mark.parametrize(("name", "result", "operands", "expected"), EXAMPLES)
def test_an_example_has_its_result(name, result, operands, expected):
    arrays = [np.array(lanes, "i4" if isinstance(lanes[0], int) else "f4") for lanes in operands]
    assert run(name, result, *arrays) == near(expected)


INTEGERS = {
    "abs_diff": lambda a, b: abs(a - b),
    "hadd": lambda a, b: a + b >> 1,
    "rhadd": lambda a, b: a + b + 1 >> 1,
    "mul24": lambda a, b: a * b,
    "mad24": lambda a, b, c: a * b + c,
    "mad_hi": lambda a, b, c: (a * b >> 16) + c,
    "mad_sat": lambda a, b, c: a * b + c,
    "upsample": lambda a, b: a << 16 | b % 2**16,
}


@pytest.mark.parametrize("sign", "su")
@pytest.mark.parametrize("name", INTEGERS)
def test_an_integer_function_follows_its_formula(name, sign):
    formula, rng, size = INTEGERS[name], random.Random(2), 4 if name == "upsample" else 2
    arity, low = formula.__code__.co_argcount, -(2**15) * (sign == "s")
    rows = [[rng.choice([rng.randrange(2**16) + low, 3]) for _ in range(arity)] for _ in range(99)]
    exact = [formula(*row) for row in rows]
    exact = [min(max(x, low), low + 2**16 - 1) for x in exact] if name == "mad_sat" else exact
    ours = run(f"ocl_{sign}_{name}", f"i{size}", *np.array(rows).T.astype("i2", order="C"))
    assert ours == [signed(x % 256**size, 8 * size) for x in exact]


def test_each_entry_is_tested():
    tested = {f"ocl_{n}" for n in (*IN_C, *FORMULAS)} | {row[0] for row in EXAMPLES}
    tested |= {f"ocl_{sign}_{name}" for sign in "su" for name in INTEGERS}
    assert {entry.name.removeprefix("__spirv_") for entry in opencl_functions.entries()} == tested


@pytest.mark.parametrize(
    ("name", "operands", "result", "stored"),
    [
        ("frexp", [24.0], 0.75, 5),
        ("modf", [-2.25], -0.25, -2.0),
        ("fract", [-2.25], 0.75, -3.0),
        ("fract", [-1e-20], 1 - 2.0**-24, -1.0),
        ("sincos", [0.0], 0.0, 1.0),
        ("lgamma_r", [-0.5], float(np.float32(math.lgamma(-0.5))), -1),
        ("remquo", [-391.5, 3.0], -1.5, -2),
    ],
)
def test_a_second_result_is_stored(name, operands, result, stored):
    arguments = ", ".join([*[f"float %x{i}" for i in range(len(operands))], "ptr addrspace(1) %p"])
    module = genxpy.parse(f"""define float @f({arguments}) {{
  %r = call float @__spirv_ocl_{name}({arguments})
  ret float %r
}}
declare float @__spirv_ocl_{name}({arguments})""")
    second = np.zeros(1, "i4" if isinstance(stored, int) else "f4")
    assert (genxpy.execute(module, "f", *operands, second), second[0]) == (result, stored)
