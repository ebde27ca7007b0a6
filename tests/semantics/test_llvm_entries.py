"""LLVM's entries against llvmlite's JIT, and their poison against the Language Reference."""

import math
import random
from fractions import Fraction
from itertools import product

import pytest

from genxpy.interpreter import ArrayBits
from genxpy.ir import BFLOAT, HALF
from genxpy.semantics.python_bits import PythonBits
from genxpy.semantics.table import operation_name, table
from tests.semantics import llvm_cases
from tests.semantics.cases import (
    FLOATS,
    Case,
    call,
    evaluate,
    is_nan,
    lanes_of,
    random_lane,
    shape,
    signed,
    to_float,
    width,
)
from tests.support.jit import Jit

DOMAINS = [ArrayBits, PythonBits]


def compiled(cases, texts=None):
    texts = texts or [case.text(f"f{i}") for i, case in enumerate(cases)]
    jit = Jit("".join([*texts, *dict.fromkeys(case.declaration for case in cases)]))

    def run(index, inputs):
        given = [
            x if "<" in t else x[0] for x, t in zip(inputs, cases[index].parameters, strict=True)
        ]
        result = jit.call(f"f{index}", *given, bits=True)
        return result if isinstance(result, list) else [result]

    return run


def agree(case, ours, theirs):
    element = shape(case.result)[1]
    if ours == "poison" or ours == theirs:
        return True
    moves_bits = case.instruction.startswith(("fneg", "bitcast")) or "fabs" in case.instruction
    if element not in FLOATS or moves_bits:
        return False
    zeros = not (ours | theirs) << 1 & (1 << width(element)) - 1
    either_zero = any(n in case.instruction for n in ("minnum", "maxnum", "fmin.", "fmax."))
    return (is_nan(ours, element) and is_nan(theirs, element)) or (zeros and either_zero)


@pytest.mark.parametrize("family", llvm_cases.EXACT)
def test_each_entry_gives_the_bits_that_the_jit_gives(family):
    cases, rng = list(llvm_cases.EXACT[family]()), random.Random(1)
    run = compiled(cases)
    for index, case in enumerate(cases):
        op, compared = case.op(), 0
        for _ in range(200):
            inputs = case.inputs(rng)
            results = [evaluate(op, inputs, domain) for domain in DOMAINS]
            if results[0] is None:
                assert results[1] is None
                continue
            theirs = run(index, inputs)
            for ours in map(lanes_of, results):
                assert len(ours) == len(theirs)
                assert all(map(agree, [case] * len(ours), ours, theirs)), (
                    str(case),
                    inputs,
                    ours,
                    theirs,
                )
            compared += min(sum(lane != "poison" for lane in ours), 3)
            if compared >= 40:
                break
        assert compared, str(case)


def test_arithmetic_with_overflow_gives_both_fields_that_the_jit_gives():
    rows, rng = list(llvm_cases.overflow_cases()), random.Random(2)
    texts = [
        Case(f"{c.instruction}\n  %s = extractvalue {c.result} %r, {field}", result, c.parameters)
        .text(f"f{i}")
        .replace(f"ret {result} %r", f"ret {result} %s")
        for i, (c, field, result) in enumerate(rows)
    ]
    run = compiled([case for case, _, _ in rows], texts)
    for index, (case, field, _) in enumerate(rows):
        op = case.op()
        for inputs in (case.inputs(rng) for _ in range(25)):
            for domain in DOMAINS:
                assert lanes_of(evaluate(op, inputs, domain))[field] == run(index, inputs), str(
                    case
                )


def test_math_functions_come_near_what_the_jit_gives():
    cases, rng = list(llvm_cases.approximate_cases()), random.Random(3)
    run = compiled(cases)
    for index, case in enumerate(cases):
        op, size = case.op(), width(case.result)
        for inputs in (case.inputs(rng) for _ in range(20)):
            ours, theirs = (
                to_float(x[0], size) for x in (lanes_of(evaluate(op, inputs)), run(index, inputs))
            )
            close = math.isclose(ours, theirs, rel_tol=1e-6 if size == 32 else 1e-13, abs_tol=1e-37)
            assert close or (math.isnan(ours) and math.isnan(theirs)), (str(case), inputs)


def test_every_llvm_entry_has_a_case():
    families = [*llvm_cases.EXACT.values(), llvm_cases.approximate_cases]
    cases = [case for family in families for case in family()]
    cases += [case for case, _, _ in llvm_cases.overflow_cases()]
    kinds = {case.instruction.split("@")[-1].split("(")[0].split(" ")[0]: case for case in cases}
    tested = {operation_name(case.op()) for case in kinds.values()}
    names = {n for n in table() if not n.startswith(("llvm.genx.", "llvm.vc.", "__spirv_"))}
    # These run in the tests of the interpreter, since the JIT passes no struct or address space.
    assert names - tested == {"extractvalue", "insertvalue", "addrspacecast", "llvm.ssa.copy"}


def _exact(bits, type):
    return Fraction(to_float(bits, 16) if type is HALF else to_float(bits << 16))


def _is_nearest(bits, exact, type):
    errors = [abs(_exact(bits + step, type) - exact) for step in (-1, 0, 1)]
    return errors[1] <= min(errors) and (errors.count(errors[1]) == 1 or bits % 2 == 0)


@pytest.mark.parametrize("domain", DOMAINS)
@pytest.mark.parametrize("type", [HALF, BFLOAT])
def test_what_the_host_rounds_twice_is_rounded_once(domain, type):
    rng, top, checked = random.Random(4), (1 << 15) - (1 << type.fraction_bits), 0
    for _ in range(1500):
        a, b, c = operands = [random_lane(rng, type.text) for _ in range(3)]
        if all(x & 0x7FFF < top for x in operands):
            x, y, z = (domain.of(16, [lane]) for lane in operands)
            result = x.floating("fma", type, y, z).known()[0]
            if 0 < result & 0x7FFF < top - 1:
                assert _is_nearest(
                    result, _exact(a, type) * _exact(b, type) + _exact(c, type), type
                )
                checked += 1
    assert checked > 300
    just_above_a_tie = (1 << 40) + (1 << 32) + 1
    for bits in (48, 64):
        result = domain.of(bits, [just_above_a_tie]).to_float(BFLOAT, True).known()[0]
        assert _exact(result, BFLOAT) == (1 << 40) + (1 << 33)


def _fits(number, is_signed):
    return -8 <= number < 8 if is_signed else 0 <= number < 16


def s(x):
    return signed(x, 4)


POISON = {
    "add nsw": lambda a, b: not _fits(s(a) + s(b), True),
    "add nuw": lambda a, b: not _fits(a + b, False),
    "sub nsw": lambda a, b: not _fits(s(a) - s(b), True),
    "sub nuw": lambda a, b: a < b,
    "mul nsw": lambda a, b: not _fits(s(a) * s(b), True),
    "mul nuw nsw": lambda a, b: not _fits(a * b, False) or not _fits(s(a) * s(b), True),
    "shl": lambda a, b: b > 3,
    "shl nsw": lambda a, b: b > 3 or not _fits(s(a) << b, True),
    "shl nuw": lambda a, b: b > 3 or not _fits(a << b, False),
    "lshr exact": lambda a, b: b > 3 or a % (1 << b) != 0,
    "ashr exact": lambda a, b: b > 3 or a % (1 << b) != 0,
    "udiv exact": lambda a, b: None if b == 0 else a % b != 0,
    "urem": lambda a, b: None if b == 0 else False,
    "sdiv exact": lambda a, b: None if b == 0 or (a, b) == (8, 15) else s(a) % s(b) != 0,
    "srem": lambda a, b: None if b == 0 or (a, b) == (8, 15) else False,
    "or disjoint": lambda a, b: a & b != 0,
    "icmp samesign ult": lambda a, b: (s(a) < 0) != (s(b) < 0),
}


@pytest.mark.parametrize("name", POISON)
def test_poison_and_undefined_behaviour_arise_exactly_where_llvm_says(name):
    op = Case(f"{name} i4 %a, %b", "i1" if "icmp" in name else "i4", ("i4", "i4")).op()
    for a, b, domain in product(range(16), range(16), DOMAINS):
        result = evaluate(op, [[a], [b]], domain)
        assert (result and lanes_of(result) == ["poison"]) == POISON[name](a, b), (a, b)


@pytest.mark.parametrize(
    ("instruction", "is_poison"),
    [
        ("trunc nuw i4 %a to i2", lambda a: a > 3),
        ("trunc nsw i4 %a to i2", lambda a: not -2 <= s(a) < 2),
        ("zext nneg i4 %a to i8", lambda a: a > 7),
        ("uitofp nneg i4 %a to half", lambda a: a > 7),
    ],
)
def test_a_cast_is_poison_where_its_flag_does_not_hold(instruction, is_poison):
    op = Case(instruction, instruction.split()[-1], ("i4",)).op()
    assert [lanes_of(evaluate(op, [[a]])) == ["poison"] for a in range(16)] == list(
        map(is_poison, range(16))
    )


@pytest.mark.parametrize(("name", "bits"), [*product(["fptosi", "fptoui"], [1, 8, 16, 32])])
def test_a_half_converts_to_an_integer_exactly_when_it_fits(name, bits):
    halves = list(range(0, 1 << 16, 8))
    t = f"<{len(halves)} x"
    op = Case(f"{name} {t} half> %a to {t} i{bits}>", f"{t} i{bits}>", (f"{t} half>",)).op()
    low = -1 << bits - 1 if name == "fptosi" else 0
    expected = [
        int(x) % (1 << bits) if math.isfinite(x) and 0 <= int(x) - low < 1 << bits else "poison"
        for x in (to_float(half, 16) for half in halves)
    ]
    assert lanes_of(evaluate(op, [halves])) == expected


def test_edge_values_are_poison_only_on_request():
    for name, edge in (("abs", 8), ("ctlz", 0), ("cttz", 0)):
        for flag in ("true", "false"):
            op = call(f"llvm.{name}", "i4", "i4", extra=[f"i1 {flag}"]).op()
            poison = [a for a in range(16) if lanes_of(evaluate(op, [[a]])) == ["poison"]]
            assert poison == [edge] * (flag == "true")
