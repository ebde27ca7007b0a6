"""GenX's and SPIR-V's arithmetic against plain formulas from Intel's and Khronos's descriptions."""

import math
import operator
import random
from functools import partial

import numpy as np
import pytest

from genxpy.interpreter import ArrayBits
from genxpy.semantics import opencl_functions, short_floats, spirv_conversions
from genxpy.semantics.entry import Exactness
from genxpy.semantics.python_bits import PythonBits
from genxpy.semantics.table import meaning, table
from tests.semantics.cases import call, evaluate, lanes_of, shape, signed, to_float, width

GENX, OCL = "llvm.genx.", "__spirv_ocl_"
B, W, D, Q, F, H, P = (f"<4 x {t}>" for t in ("i8", "i16", "i32", "i64", "float", "half", "i1"))


def clamp(x, bits, sign):
    low = -(2 ** (bits - 1)) if sign == "s" else 0
    return min(max(x, low), low + 2**bits - 1)


def read(x, bits, sign):
    return signed(x, bits) if sign == "s" else x


def digits(x, bits=32):
    return f"{x:0{bits}b}"


def run_length(text, digit):
    return len(text) - len(text.lstrip(digit))


def family(name, result_sign, sign, saturates, result, source, *operands):
    """Intel: the first letter is the sign of the result, and the second that of the operands."""
    a, b, c = [*(read(x, source, sign) for x in operands), 0, 0][:3]
    if name == "mul" and not saturates:  # but here they are the signs of the two operands
        a = read(operands[0], source, result_sign)
    if name == "mad":
        c = read(operands[2], result, result_sign)
    bytes_of = [[read(byte, 8, sign) for byte in (x % 2**32).to_bytes(4, "little")] for x in (b, c)]
    exact = {
        "trunc": a,
        "add": a + b,
        "add3": a + b + c,
        "avg": (a + b + 1) // 2,
        "mul": a * b,
        "mad": a * b + c,
        "shl": a * 2 ** (b % (64 if result == 64 else 32)),
        "dp4a": a + sum(map(operator.mul, *bytes_of)),
    }[name]
    return clamp(exact, result, result_sign) if saturates else exact


def families():
    arities = {"trunc": 1, "add": 2, "add3": 3, "avg": 2, "mul": 2, "mad": 2, "shl": 2, "dp4a": 3}
    for name, arity in arities.items():
        for signs in ("ss", "su", "us", "uu"):
            for suffix in (".sat", *[""] * (name not in ("trunc", "add", "add3"))):
                pairs = [(D, D), (B, W), (D, B), (Q, D), (W, Q), (Q, Q), (B, B)]
                if name == "mad" and signs[0] != signs[1]:
                    pairs = [(r, s) for r, s in pairs if width(r) <= width(s) and not suffix]
                for result, source in pairs[: 1 if name == "dp4a" else None]:
                    types = [source] * arity + [result] * (name == "mad")
                    formula = partial(family, name, *signs, suffix, width(result), width(source))
                    yield call(GENX + signs + name + suffix, result, *types), formula


def field(sign, size, offset, x):
    size, offset = size % 32, offset % 32
    bits = read(x, 32, sign) // 2**offset % 2**size
    return read(bits, size, sign) if size else 0


def insert(size, offset, x, base):
    bits = list(digits(base)[::-1])
    bits[offset % 32 : offset % 32 + size % 32] = digits(x)[::-1][: size % 32]
    return int("".join(bits[:32])[::-1], 2)


def truth_table(rows, a, b, c):
    return sum(
        (rows >> (a >> i & 1) + 2 * (b >> i & 1) + 4 * (c >> i & 1) & 1) << i for i in range(32)
    )


def rotate(bits, x, left):
    return int(digits(x, bits)[left % bits :] + digits(x, bits)[: left % bits], 2)


def integer_rows():
    yield from families()
    for sign in "su":

        def on(formula, sign=sign):
            return lambda *operands: formula(*[read(x, 32, sign) for x in operands])

        for name, pick in (("min", min), ("max", max)):
            yield from ((call(GENX + sign + name, t, D, D), on(pick)) for t in (W, D, Q))
            yield call(f"{OCL}{sign}_{name}", D, D, D), on(pick)
        for name in (f"{GENX}{sign}mulh", f"{OCL}{sign}_mul_hi"):
            yield call(name, D, D, D), on(lambda a, b: a * b >> 32)
        yield (
            call(f"{GENX}{sign}imad", f"{{{D}, {D}}}", D, D, D),
            on(lambda a, b, c: divmod(a * b + c, 2**32)),
        )
        yield call(f"{GENX}{sign}bfe", D, D, D, D), partial(field, sign)
        yield call(f"{OCL}{sign}_abs", D, D), on(abs)
        yield (
            call(f"{OCL}{sign}_clamp", D, D, D, D),
            on(lambda x, low, high: min(max(x, low), high)),
        )
        yield (
            call(f"{OCL}{sign}_add_sat", D, D, D),
            on(lambda a, b, sign=sign: clamp(a + b, 32, sign)),
        )
        yield (
            call(f"{OCL}{sign}_sub_sat", D, D, D),
            on(lambda a, b, sign=sign: clamp(a - b, 32, sign)),
        )
    for t in (B, W, D, Q):
        bits = width(t)
        yield call(GENX + "absi", t, t), lambda a, bits=bits: abs(signed(a, bits))
        yield call(GENX + "cbit", D, t), int.bit_count
        yield call(GENX + "rol", t, t, t), partial(rotate, bits)
        yield call(GENX + "ror", t, t, t), lambda a, b, bits=bits: rotate(bits, a, -b)
        yield call(GENX + "add3", t, t, t, t), lambda a, b, c: a + b + c
    for rows in (0x00, 0xCA, 0x96, 0xE8, 0x1D):
        yield (
            call(GENX + "bfn", D, D, D, D, extra=[f"i8 {signed(rows, 8)}"]),
            partial(truth_table, rows),
        )
    one = {
        "llvm.genx.fbl": lambda a: digits(a)[::-1].find("1"),
        "llvm.genx.ufbh": lambda a: digits(a).find("1"),
        "llvm.genx.sfbh": lambda a: digits(a).find("0" if a >> 31 else "1"),
        **dict.fromkeys([GENX + "lzd", OCL + "clz"], lambda a: run_length(digits(a), "0")),
        **dict.fromkeys([GENX + "bfrev", "__spirv_BitReverse"], lambda a: int(digits(a)[::-1], 2)),
        OCL + "ctz": lambda a: run_length(digits(a)[::-1], "0"),
        OCL + "popcount": int.bit_count,
    }
    copies = ["constanti", "constantf", "constantpred", "convert", "simdcf.get.em"]
    for name in (
        *[GENX + n for n in copies],
        "llvm.vc.internal.optimization.fence",
        "llvm.ssa.copy",
    ):
        one[name] = lambda a: a
    yield from ((call(name, D, D), formula) for name, formula in one.items())
    yield call(OCL + "rotate", D, D, D), partial(rotate, 32)
    yield call(GENX + "bfi", D, D, D, D, D), insert
    yield call(GENX + "addc", f"{{{D}, {D}}}", D, D), lambda a, b: divmod(a + b, 2**32)
    yield call(GENX + "subb", f"{{{D}, {D}}}", D, D), lambda a, b: (a < b, a - b)
    yield call(GENX + "add3c", f"{{{P}, {D}}}", D, D, D), lambda *x: (sum(x) >= 2**32, sum(x))
    yield call(GENX + "add.addr", W, W, W), operator.add
    yield call(GENX + "convert.addr", "i16", "i16", "i16"), operator.add
    yield (
        call("llvm.vc.internal.add.uus.sat", D, D, D),
        lambda a, b: clamp(a + signed(b, 32), 32, "u"),
    )


def whole(rounding):
    return lambda x: math.copysign(rounding(x), x) if math.isfinite(x) else x


def extreme(pick):
    def formula(*operands):
        numbers = [x for x in operands if x == x] or operands
        return pick(numbers, key=lambda x: (x, math.copysign(1, x)))

    return formula


def to_integer(bits, sign, x):
    return 0 if math.isnan(x) else int(clamp(x, bits, sign))


def nearest_with(fraction_bits, x):
    """Rounded to so many bits of fraction, with the range of a float."""
    if not math.isfinite(x):
        return x
    unit = 2.0 ** (max(math.frexp(x)[1] - 1, -126) - fraction_bits)
    return math.copysign(round(x / unit) * unit, x)


def power_of_positive(x, y):
    """OpenCL's `powr`, with the edge cases of its specification."""
    undefined = (x in (0, math.inf) and y == 0) or (x == 1 and math.isinf(y))
    return math.nan if x < 0 or undefined or x != x or y != y else math.pow(abs(x), y)


def float_rows():
    """Each formula takes and gives numbers."""
    formulas = {
        "G.absf O.fabs": abs,
        "G.sat": lambda x: min(x, 1.0) if x > 0 else 0.0,
        "G.rndd O.floor": whole(math.floor),
        "G.rndu O.ceil": whole(math.ceil),
        "G.rndz O.trunc": whole(math.trunc),
        "G.rnde O.rint": whole(round),
        "O.round": whole(lambda x: math.floor(abs(x) + 0.5)),
        "G.ieee.sqrt G.sqrt O.sqrt N.sqrt": math.sqrt,
        "G.rsqrt O.rsqrt N.rsqrt": lambda x: 1 / math.sqrt(x),
        "G.inv N.recip": lambda x: 1 / x,
        "G.frc": lambda x: x - math.floor(x) + 0.0,
        "G.exp O.exp2 N.exp2": lambda x: 2**x,
        "O.exp10 N.exp10": lambda x: 10**x,
        "G.log O.log2 N.log2": math.log2,
        "I.sigmoid S.FSigmoidINTEL": lambda x: 1 / (1 + math.exp(-x)),
        "I.tanh": math.tanh,
        "G.sin": math.sin,
        "G.cos": math.cos,
        **{f"O.{n} N.{n}": getattr(math, n) for n in ("exp", "log", "log10", "sin", "cos", "tan")},
        **{f"O.{n}": getattr(math, n) for n in ("asin", "acos", "atan", "sinh", "cosh", "tanh")},
        "G.fmin O.fmin O.fmin_common 2": extreme(min),
        "G.fmax O.fmax O.fmax_common 2": extreme(max),
        "G.ieee.div N.divide 2": operator.truediv,
        "G.pow O.pow 2": math.pow,
        "O.powr N.powr 2": power_of_positive,
        **{f"O.{n} 2": getattr(math, n) for n in ("atan2", "fmod", "copysign")},
        "S.FRem 2": math.fmod,
        "O.fma O.mad 3": lambda a, b, c: a * b + c,
    }
    prefixes = {"G": [GENX], "O": [OCL], "N": [OCL + "native_", OCL + "half_"]}
    prefixes |= {"I": ["llvm.vc.internal."], "S": ["__spirv_"]}
    for key, formula in formulas.items():
        names = key.split()
        arity = int(names.pop()) if names[-1].isdigit() else 1
        for name in (prefix + short[2:] for short in names for prefix in prefixes[short[0]]):
            yield from ((call(name, t, *[t] * arity), formula) for t in (F, H))
    yield call(GENX + "fmax", H, F, F), extreme(max)
    for sign in "su":
        for t in (B, D, Q):
            yield call(f"{GENX}fpto{sign}i.sat", t, F), partial(to_integer, width(t), sign)
    tests = {
        "IsNan": math.isnan,
        "IsInf": math.isinf,
        "IsFinite": math.isfinite,
        "IsNormal": lambda x: 2.0**-126 <= abs(x) < math.inf,
        "SignBitSet": lambda x: math.copysign(1, x) < 0,
    }
    yield from ((call(f"__spirv_{name}", P, F), test) for name, test in tests.items())
    yield call("__spirv_Ordered", P, F, F), lambda a, b: a == a and b == b
    yield call("__spirv_Unordered", P, F, F), lambda a, b: a != a or b != b


def domains_for(op):
    return (
        [ArrayBits] if meaning(op).exactness == Exactness.APPROXIMATE else [ArrayBits, PythonBits]
    )


def test_integer_entries_follow_their_formulas():
    rng = random.Random(5)
    for case, formula in integer_rows():
        op = case.op()
        types = getattr(op.type, "fields", [op.type])
        for inputs in (case.inputs(rng) for _ in range(12)):
            exact = [formula(*lanes) for lanes in zip(*inputs, strict=True)]
            columns = zip(*exact, strict=True) if len(types) > 1 else [exact]
            expected = [
                [x % 2**t.scalar.bits for x in c] for c, t in zip(columns, types, strict=True)
            ]
            for domain in domains_for(op):
                ours = lanes_of(evaluate(op, inputs, domain))
                assert (list(ours) if len(types) > 1 else [ours]) == expected, (str(case), inputs)


def test_float_entries_follow_their_formulas():
    rng = random.Random(6)
    for case, formula in float_rows():
        op, size, compared = case.op(), width(case.result), 0
        is_float = shape(case.result)[1] in ("float", "half")
        for inputs in (case.inputs(rng) for _ in range(20)):
            results = [lanes_of(evaluate(op, inputs, domain)) for domain in domains_for(op)]
            for lane, row in enumerate(zip(*inputs, strict=True)):
                try:
                    exact = formula(*[to_float(x, width(case.parameters[0])) for x in row])
                except (ValueError, ArithmeticError):  # Python refuses what gives NaN or infinity
                    continue
                with np.errstate(all="ignore"):
                    expected = (
                        float(np.array(exact, f"f{size // 8}")) if is_float else exact % 2**size
                    )
                for ours in results:
                    got = to_float(ours[lane], size) if is_float else ours[lane]
                    assert repr(got) == repr(expected), (str(case), row)
                compared += 1
        assert compared > 10, str(case)


SHORT_FLOATS = [
    (call(GENX + "bf.cvt", H, F), 7),
    (call("llvm.vc.internal.cast.to.bf16", W, F), 7),
    (call("__spirv_ConvertFToBF16INTEL", W, F), 7),
    (call(GENX + "tf32.cvt", D, F), 10),
    (call("llvm.vc.internal.round.to.tf32", D, F), 10),
    (call("__spirv_RoundFToTF32INTEL", F, F), 10),
    (call(GENX + "bf.cvt", F, H), 23),
    (call("llvm.vc.internal.cast.from.bf16", F, W), 23),
    (call("__spirv_ConvertBF16ToFINTEL", F, W), 23),
]


@pytest.mark.parametrize(("case", "fraction_bits"), SHORT_FLOATS, ids=str)
def test_bfloat_and_tf32_are_the_top_bits_of_the_nearest_float(case, fraction_bits):
    op, rng = case.op(), random.Random(7)
    for (lanes,) in (case.inputs(rng) for _ in range(100)):
        given = [to_float(x << 32 - width(case.parameters[0])) for x in lanes]
        if fraction_bits == 10:
            given = [x * 0 if abs(x) < 2.0**-126 else x for x in given]
        with np.errstate(all="ignore"):
            expected = np.array([nearest_with(fraction_bits, x) for x in given], "f4").tolist()
        for domain in (ArrayBits, PythonBits):
            ours = [
                to_float(x << 32 - width(case.result))
                for x in lanes_of(evaluate(op, [lanes], domain))
            ]
            assert repr(ours) == repr(expected)


@pytest.mark.parametrize("sign", "su")
def test_madw_puts_the_high_halves_a_register_after_the_low_ones(sign):
    case, rng = call(f"{GENX}{sign}madw", "<16 x i32>", D, D, D), random.Random(8)
    for inputs in (case.inputs(rng) for _ in range(30)):
        exact = [
            a * b + c
            for a, b, c in zip(*[[read(x, 32, sign) for x in v] for v in inputs], strict=True)
        ]
        low, high = [x % 2**32 for x in exact], [(x >> 32) % 2**32 for x in exact]
        assert lanes_of(evaluate(case.op(), inputs)) == [
            *low,
            *["undef"] * 4,
            *high,
            *["undef"] * 4,
        ]


@pytest.mark.parametrize(("name", "sums"), [("dp2", 17), ("dp3", 38), ("dp4", 70), ("dph", 46)])
def test_a_dot_product_fills_each_four_lanes(name, sums):
    wide = "<8 x float>"
    a, b = np.float32([1, 2, 3, 4, 0, 0, 0, 0]), np.float32([5, 6, 7, 8, 1, 1, 1, 0])
    result = evaluate(call(GENX + name, wide, wide, wide).op(), [x.view("u4") for x in (a, b)])
    assert list(map(to_float, lanes_of(result))) == [sums] * 4 + [0] * 4


def test_a_widening_rotation_turns_in_the_width_of_its_operand():
    inputs = [[0xF123] * 4, [4, 16, 20, 0]]
    assert lanes_of(evaluate(call(GENX + "rol", D, W, W).op(), inputs)) == [0x123F, 0xF123] * 2


def test_forms_that_intel_leaves_unclear_have_no_meaning():
    assert meaning(call(GENX + "sumad", D, W, W, D).op()) is None
    assert meaning(call(GENX + "usmad.sat", D, D, D, D).op()) is None
    assert meaning(call(GENX + "add3", D, W, W, W).op()) is None
    assert meaning(call(GENX + "absi", D, D, D).op()) is None
    assert meaning(call(GENX + "absi", F, F).op()) is None


def test_every_arithmetic_entry_has_a_formula():
    rows = [*integer_rows(), *float_rows(), *SHORT_FLOATS]
    symbols = {case.instruction.split("@")[1].split("(")[0] for case, _ in rows}
    tested = {symbol.rpartition(".")[0] or symbol for symbol in symbols}
    names = {n for n in table() if n.startswith(("llvm.genx.", "llvm.vc.", "__spirv_"))}
    elsewhere = ("region", "simdcf", "madw", ".any", ".all", ".dp")
    for part in (opencl_functions, short_floats, spirv_conversions):  # each has its own tests
        names -= {entry.name for entry in part.entries()}
    assert not [n for n in names - tested if not any(word in n for word in elsewhere)]
