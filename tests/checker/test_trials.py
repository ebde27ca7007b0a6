"""The verdicts that come from running both sides."""

# ruff: noqa: E501  (IR reads best unwrapped)

from collections import Counter

import pytest

import genxpy
from genxpy.checker import check
from genxpy.testing.generate import random_program
from tests.checker.pairs import verdict
from tests.support import mutants
from tests.support.big_kernel import big_kernel, tiled_kernel
from tests.support.places import SAMPLES

FLOAT = "define float @f(float %a, float %b) {{; {}; ret float %r; }}"
# No generated input has this square.
GUARDED = (
    "%s = mul i32 %x, %x; %t = icmp eq i32 %s, 1522756; br i1 %t, label %a, label %b; "
    "a:; call void @sink(i32 {rare}); br label %b; b:; {common}; ret i32 %r"
)
SUM, SAME_SUM = (
    "%r = add i32 %x, %y",
    "%n = xor i32 %y, -1; %m = sub i32 %x, %n; %r = add i32 %m, -1",
)


def test_the_miscompile_differs_with_its_lane_lines_and_input():
    folder = SAMPLES / "kernels" / "miscompile"
    (found,) = check(*[genxpy.load(folder / f"absi_{side}.ll") for side in ("before", "after")])
    assert (found.outcome, found.lane) == ("differs", 0)
    assert found.reason == "lane 0 of the store at %out is -1, and was 1"
    assert [place.line for place in found.places] == [8, 7]
    assert found.input[0].startswith("%out = 0x")


def test_mutants_that_the_jit_tells_apart_differ():
    found = Counter(verdict.outcome for _, verdict, _, _ in mutants.verdicts(120))
    assert found["proved"] == 0
    assert found["differs"] >= 0.99 * found.total()


def test_the_provers_alone_accept_no_mutant():
    pairs = [pair for seed in range(8) for _, *pair in mutants.mutants(seed)]
    verdicts = [check(*map(genxpy.parse, pair), inputs=0, seconds=0.2)[0] for pair in pairs]
    assert {v.outcome for v in verdicts} == {"undecided"}


@pytest.mark.parametrize("pipeline", ["llvm{level=2}", "lower-regions", "raise-regions"])
def test_a_correct_pass_never_differs(pipeline):
    for seed in range(8):
        before, after = (genxpy.parse(random_program(seed, size=16)) for _ in range(2))
        genxpy.run_passes(after, pipeline)
        assert check(before, after, inputs=12, seconds=0)[0].outcome != "differs", seed


@pytest.mark.parametrize(
    "text", [big_kernel(5, size=100), tiled_kernel(4)], ids=["random", "tiled"]
)
def test_a_kernel_of_raw_sends_and_asm_is_proved_and_its_mutant_differs(text):
    after = genxpy.parse(text)
    genxpy.run_passes(after, "default")
    assert check(genxpy.parse(text), after)[0].outcome == "proved"
    (found,) = check(genxpy.parse(text), genxpy.parse(str(after).replace("i16 1536", "i16 1024")))
    assert found.outcome == "differs"
    assert "of llvm.genx.raw.sends2.noresult" in found.reason


def test_z3_gives_up_on_a_wrong_tile_when_its_time_is_over():
    pytest.importorskip("z3")
    text = tiled_kernel(1)
    pair = genxpy.parse(text), genxpy.parse(text.replace("i16 1024, 512", "i16 512, 512"))
    assert check(*pair, inputs=0, seconds=0.3)[0].outcome == "undecided"


def test_tested_says_how_many_inputs_and_blocks():
    before, after = (GUARDED.format(rare="%y", common=body) for body in (SUM, SAME_SUM))
    found = verdict(before, after, seconds=0)
    assert found.outcome == "tested"
    assert found.reason.startswith("equal on 64 inputs, which reach 2 of 3 blocks (66%)")


def test_a_change_that_no_input_reaches_is_undecided():
    found = verdict(*[GUARDED.format(rare=rare, common=SUM) for rare in ("%y", "%x")], seconds=0)
    assert found.outcome == "undecided"
    assert "@sink(i32 %x)" in found.places[0].excerpt


def test_removing_an_unmodelled_pure_call_is_undecided_but_another_operand_differs():
    call = "%r = call i32 @opaque(i32 {}); ret i32 %r"
    found = verdict(call.format("%x"), "ret i32 %x")
    assert found.outcome == "undecided"
    assert "opaque, which has no model, was removed or reshaped" in found.reason
    assert verdict(call.format("%x"), call.format("%y")).outcome == "differs"


def test_a_difference_beside_a_removed_pure_call_still_differs():
    assert verdict("%d = call i32 @opaque(i32 %x); ret i32 %x", "ret i32 %y").outcome == "differs"


def test_floats_are_compared_bit_for_bit_unless_ulps_allows_more():
    before = FLOAT.format("%r = fdiv fast float %a, 3.0")
    after = FLOAT.format("%r = fmul fast float %a, 0x3FD5555560000000")
    assert verdict(before, after, seconds=0).outcome == "undecided"
    assert verdict(before.replace("fast", ""), after.replace("fast", "")).outcome == "differs"
    assert verdict(before, after, ulps=1, seconds=0).outcome == "tested"


def test_any_nan_stands_for_any_other():
    before, after = (
        FLOAT.format(f"%r = fadd float 0x{bits}, 1.0")
        for bits in ("7FF8" + "0" * 12, "FFFC" + "0" * 12)
    )
    assert verdict(before, after, seconds=0).outcome == "tested"


def test_an_internal_function_that_was_fitted_to_its_callers_does_not_differ():
    text = "define i32 @f() {{; %r = call i32 @h(i32 4); ret i32 %r; }}; define internal i32 @h(i32 %x) {{; ret i32 {}; }}"
    assert verdict(text.format("%x"), text.format(4), "h").outcome == "undecided"


def test_where_an_alloca_lies_makes_no_difference():
    body = "{}%a = alloca i32; %n = ptrtoint ptr %a to i32; ret i32 %n"
    before = body.format("%b = alloca i32; store i32 0, ptr %b; ")
    assert verdict(before, body.format("")).outcome != "differs"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("define void @f(ptr byval(i32) %s) {; store i32 1, ptr %s; ret void; }", "define void @f(ptr byval(i32) %s) {; ret void; }"),
        ("%a = alloca ptr; store ptr @sink, ptr %a; %g = load ptr, ptr %a; call void %g(i32 %x); ret i32 0", "call void @sink(i32 %x); ret i32 0"),
        ("call spir_func void @sink(i32 %x); ret i32 0", "unreachable"),
        ("%b = load i1, ptr %p; store i1 %b, ptr %p; ret i32 0", "ret i32 0"),
        ("%r = freeze i32 undef; %s = add i32 %r, 1; ret i32 %s", "ret i32 42"),
    ],
    ids=["byval", "indirect call", "convention", "part of a byte", "freeze"],
)  # fmt: skip
def test_what_llvm_may_do_never_differs(before, after):
    assert verdict(before, after, seconds=0).outcome != "differs"


def test_an_input_on_which_before_is_undefined_shows_nothing():
    found = verdict("%r = udiv i32 %x, 0; ret i32 %r", "call void @sink(i32 0); ret i32 1")
    assert found.outcome == "undecided"
    assert "no input could be tried" in found.reason
