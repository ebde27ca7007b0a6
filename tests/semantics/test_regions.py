"""Regions, predicates and SIMD masks against the lane formula, with known and symbolic offsets."""

import random
from itertools import product

import pytest

from genxpy.interpreter import ArrayBits
from genxpy.semantics.lanes import Lanes
from genxpy.semantics.python_bits import PythonBits
from tests.semantics.cases import Case, call, evaluate, lanes_of, signed


class Symbolic(PythonBits):
    """Hides its offsets and indices, as a prover's terms do."""

    def known(self):
        return None if self.width in (3, 16, 20) else self.values


def region_case(name, whole, part, strides, offset, mask):
    listed = ", ".join(f"i32 {n}" for n in strides)
    offset_type, *constant = offset.split("=")
    spelt = f"{offset_type} {constant[0] if constant else '%b'}"
    if name == "rdregioni":
        parameters, result, arguments = (
            (whole, offset_type),
            part,
            f"{whole} %a, {listed}, {spelt}, i32 0",
        )
        types = f"{whole}, i32, i32, i32, {offset_type}, i32"
    else:
        parameters, result = (whole, offset_type, part, mask), whole
        arguments = f"{whole} %a, {part} %c, {listed}, {spelt}, i32 0, {mask} %d"
        types = f"{whole}, {part}, i32, i32, i32, {offset_type}, i32, {mask}"
    callee = f"{result} @llvm.genx.{name}.x"
    return Case(f"call {callee}({arguments})", result, parameters, f"declare {callee}({types})")


@pytest.mark.parametrize("name", ["rdregioni", "wrregioni", "wrconstregion"])
def test_a_region_touches_the_lanes_of_the_formula(name):
    rng = random.Random(name)
    for _ in range(150):
        size, count = rng.choice([1, 4, 8]), rng.choice([1, 6, 12])
        rows, width = rng.randint(1, 3), rng.randint(1, 3)
        vstride, stride, lanes = rng.randint(-2, 4), rng.randint(-1, 2), rows * width
        offsets = [rng.randint(-2 * size, (count + 1) * size) for _ in range(rng.choice([1, rows]))]
        offset = "i16" if len(offsets) == 1 else f"<{rows} x i16>"
        if rng.random() < 0.4:
            listed = ", ".join(f"i16 {n}" for n in offsets)
            offset += f"={offsets[0]}" if len(offsets) == 1 else f"=<{listed}>"
        whole, part = (f"<{n} x i{8 * size}>" for n in (count, lanes))
        mask = rng.choice(["i1", f"<{lanes} x i1>"])
        case = region_case(name, whole, part, (vstride, width, stride), offset, mask)
        inputs = case.inputs(rng)
        inputs[1] = [n % 2**16 for n in offsets]
        starts = [
            offsets[r] // size if offsets[1:] else offsets[0] // size + r * vstride
            for r in range(rows)
        ]
        places = [starts[i // width] + i % width * stride for i in range(lanes)]
        if name == "rdregioni":
            usable = offsets[1:] or 0 <= starts[0] < count
            expected = [inputs[0][p] if usable and 0 <= p < count else "undef" for p in places]
        else:
            expected = list(inputs[0])
            for i, place in enumerate(places):
                if 0 <= place < count and inputs[3][i % len(inputs[3])]:
                    expected[place] = inputs[2][i]
        op = case.op()
        for domain in (ArrayBits, PythonBits, Symbolic):
            assert lanes_of(evaluate(op, inputs, domain)) == expected, (str(case), inputs)


def test_an_undefined_offset_spoils_its_row_and_only_an_enabled_write():
    offsets = Lanes(ArrayBits.of(16, [0, 0]), ArrayBits.of(16, [0, 4]))
    types = ("<4 x i8>", "<2 x i8>", (0, 1, 1), "<2 x i16>", "<2 x i1>")
    read, write = (region_case(name, *types).op() for name in ("rdregioni", "wrregioni"))
    assert lanes_of(evaluate(read, [[1, 2, 3, 4], offsets])) == [1, "undef"]
    assert lanes_of(evaluate(write, [[1, 2, 3, 4], offsets, [8, 9], [1, 0]])) == [8, 2, 3, 4]
    assert lanes_of(evaluate(write, [[1, 2, 3, 4], offsets, [8, 9], [1, 1]])) == ["undef"] * 4


def test_a_symbolic_index_picks_what_a_known_one_does():
    t = "<5 x i8>"
    extract = Case(f"extractelement {t} %a, i3 %b", "i8", (t, "i3")).op()
    insert = Case(f"insertelement {t} %a, i8 9, i3 %b", t, (t, "i3")).op()
    for op, index in product((extract, insert), range(8)):
        known, hidden = (
            lanes_of(evaluate(op, [[1, 2, 3, 4, 5], [index]], d)) for d in (PythonBits, Symbolic)
        )
        assert known == hidden
        assert ("poison" in known) == (index > 4)


def test_predicates_follow_their_formulas():
    rng, part, whole = random.Random(9), "<4 x i1>", "<16 x i1>"

    def run(name, result, *parameters, extra=()):
        case = call(f"llvm.genx.{name}", result, *parameters, extra=extra)
        inputs = case.inputs(rng)
        return lanes_of(evaluate(case.op(), inputs)), *inputs

    masked = "llvm.genx.wrpredpredregion.v16i1.v4i1"
    masked = Case(
        f"call {whole} @{masked}({whole} %a, {part} %b, i32 8, {whole} %c)",
        whole,
        (whole, part, whole),
        f"declare {whole} @{masked}({whole}, {part}, i32, {whole})",
    )
    for _ in range(40):
        ours, a = run("any", "i1", "<2 x i1>")
        assert ours == [any(a)]
        ours, a = run("all", "i1", "<2 x i1>")
        assert ours == [all(a)]
        ours, a = run("rdpredregion", part, whole, extra=["i32 4"])
        assert ours == a[4:8]
        ours, a, b = run("wrpredregion", whole, whole, part, extra=["i32 8"])
        assert ours == a[:8] + b + a[12:]
        a, b, mask = masked.inputs(rng)
        expected = [b[i - 8] if 8 <= i < 12 and mask[i] else a[i] for i in range(16)]
        assert lanes_of(evaluate(masked.op(), [a, b, mask])) == expected

        ours, enabled, resume, stay = run(
            "simdcf.goto", f"{{{whole}, {part}, i1}}", whole, part, part
        )
        after = [e & s for e, s in zip(enabled, stay + [1] * 12, strict=True)]
        waiting = [r | e & ~s for r, e, s in zip(resume, enabled, stay, strict=False)]
        assert ours == (after, waiting, [not any(after[:4])])
        ours, enabled, resume = run("simdcf.join", f"{{{whole}, i1}}", whole, part)
        after = [e | r for e, r in zip(enabled, resume + [0] * 12, strict=True)]
        assert ours == (after, [not any(after[:4])])

        (saved,), enabled = run("simdcf.savemask", "i32", "<32 x i1>")
        assert saved == sum(bit << i for i, bit in enumerate(enabled))
        ours, _ = run("simdcf.remask", "<32 x i1>", "<32 x i1>", extra=[f"i32 {signed(saved, 32)}"])
        assert ours == enabled
        assert run("simdcf.unmask", "<32 x i1>", "i32", extra=["i32 -1"])[0] == [1] * 32
