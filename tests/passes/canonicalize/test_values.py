"""The forms that `canonicalize` gives to scalars and vectors. test_algebra.py judges the rules."""

import pytest

import genxpy
from tests.support.rewriting import body, define, rewritten

ARGUMENTS = "i32 %x, i32 %y, i1 %p, <2 x i8> %v, i129 %w, float %u, i8* %m, <16 x i1> %k"
DECLARATIONS = """
declare i32 @llvm.genx.absi.i32(i32)
declare i32 @llvm.genx.constanti.i32(i32)
declare i32 @unknown(i32)
@g = global i8 0
@weak = extern_weak global i8
@slm = addrspace(3) global i8 undef
"""


def canonical(statements):
    type = statements.rpartition("ret ")[2].rpartition(" ")[0]
    text = define(f"{type} @f({ARGUMENTS})", statements, DECLARATIONS)
    return body(rewritten(text, "canonicalize"))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("%a = mul i32 3, %x; %b = mul i32 %a, 5; ret i32 %b", "%b = mul i32 %x, 15; ret i32 %b"),
        (
            "%a = add nsw i32 %x, 1; %b = add nuw nsw i32 %a, 2; ret i32 %b",
            "%b = add nsw i32 %x, 3; ret i32 %b",
        ),
        (
            "%a = add <2 x i8> %v, <i8 1, i8 200>; %b = sub <2 x i8> %a, <i8 1, i8 -100>; "
            "ret <2 x i8> %b",
            "%b = add <2 x i8> %v, <i8 0, i8 44>; ret <2 x i8> %b",
        ),
        ("%a = and <2 x i8> %v, <i8 -1, i8 -1>; ret <2 x i8> %a", "ret <2 x i8> %v"),
        ("%a = xor i129 %w, -1; %b = xor i129 -1, %a; ret i129 %b", "ret i129 %w"),
        ("%a = shl i129 %w, 100; %b = shl i129 %a, 29; ret i129 %b", "ret i129 0"),
        ("%a = call i32 @llvm.genx.absi.i32(i32 -7); ret i32 %a", "ret i32 7"),
        ("%a = call i32 @llvm.genx.absi.i32(i32 %x); ret i32 %y", "ret i32 %y"),
        ("%a = fadd float 1.5, 2.0; %b = fptosi float %a to i32; ret i32 %b", "ret i32 3"),
        (
            "%a = bitcast i32 %x to <4 x i8>; %b = bitcast <4 x i8> %a to float; ret float %b",
            "%b = bitcast i32 %x to float; ret float %b",
        ),
        ("%a = inttoptr i32 %x to i8*; %b = ptrtoint i8* %a to i32; ret i32 %b", "ret i32 %x"),
        ("%a = icmp sge i32 %x, %y; ret i1 %a", "%a = icmp sle i32 %y, %x; ret i1 %a"),
        ("%a = icmp sge i32 5, %x; ret i1 %a", "%a = icmp slt i32 %x, 6; ret i1 %a"),
        ("%a = icmp ugt i32 %x, 0; ret i1 %a", "%a = icmp ne i32 %x, 0; ret i1 %a"),
        ("%a = icmp ule i8* %m, null; ret i1 %a", "%a = icmp eq i8* %m, null; ret i1 %a"),
        ("%a = icmp uge i8* %m, null; ret i1 %a", "ret i1 true"),
        ("%a = icmp eq i8* null, @g; ret i1 %a", "ret i1 false"),
        ("%a = alloca i8; %b = icmp ne i8* %a, null; ret i1 %b", "ret i1 true"),
        ("%a = icmp ult i8* null, @g; ret i1 %a", "ret i1 true"),
        (
            "%a = getelementptr inbounds i8, i8* @g, i32 %x; %b = icmp eq i8* %a, null; ret i1 %b",
            "ret i1 false",
        ),
        ("%a = mul i32 0, ptrtoint (i8* @g to i32); ret i32 %a", "ret i32 0"),
        ("%a = mul i32 %x, -1; %b = mul i32 %a, 3; ret i32 %b", "%b = mul i32 %x, -3; ret i32 %b"),
        (
            "%a = select <2 x i1> <i1 undef, i1 0>, <2 x i8> undef, <2 x i8> %v; ret <2 x i8> %a",
            "ret <2 x i8> %v",
        ),
        (
            "%a = select i1 %p, <2 x i8> zeroinitializer, <2 x i8> <i8 0, i8 0>; ret <2 x i8> %a",
            "ret <2 x i8> zeroinitializer",
        ),
        ("%a = fcmp ueq float %u, %u; ret i1 %a", "ret i1 true"),
        ("%a = fcmp false float %u, 1.0; ret i1 %a", "ret i1 false"),
        (
            "%a = insertelement <2 x i8> %v, i8 4, i32 %x; "
            "%b = extractelement <2 x i8> %a, i32 %x; ret i8 %b",
            "ret i8 4",
        ),
    ],
)
def test_canonical_form(before, after):
    assert canonical(before) == after


@pytest.mark.parametrize(
    "statements",
    [
        "%a = fadd fast float %u, 0.0; ret float %a",
        "%a = fcmp oeq float %u, %u; ret i1 %a",
        "%a = fcmp oeq float %u, 0.0; %b = select i1 %a, float %u, float 0.0; ret float %b",
        "%a = shl i32 %x, 32; ret i32 %a",
        "%a = and <2 x i8> %v, <i8 -1, i8 0>; ret <2 x i8> %a",
        "%a = icmp sle <2 x i8> %v, <i8 127, i8 0>; ret <2 x i1> %a",
        "%a = icmp eq i8* @weak, null; ret i1 %a",
        "%a = getelementptr i8, i8* @g, i32 %x; %b = icmp eq i8* %a, null; ret i1 %b",
        "%a = select i1 %p, float 0.0, float -0.0; ret float %a",
        "%a = icmp eq i8 addrspace(3)* @slm, null; ret i1 %a",
        "%a = call i32 @llvm.genx.constanti.i32(i32 7); ret i32 %a",
        "%a = call i32 @unknown(i32 7); ret i32 %x",
        "%a = ptrtoint i8* %m to i64; %b = inttoptr i64 %a to i8*; ret i8* %b",
        "%a = inttoptr i129 %w to i8*; %b = ptrtoint i8* %a to i129; ret i129 %b",
        "%a = bitcast <16 x i1> %k to i16; %b = bitcast i16 %a to <2 x i8>; ret <2 x i8> %b",
    ],
)
def test_near_miss_is_left_alone(statements):
    assert canonical(statements) == statements


@pytest.mark.parametrize("predicate", ["oeq", "one", "olt", "ole", "ugt", "uge", "ord", "une"])
def test_inverted_float_compare_holds_for_nan(predicate):
    from tests.support.jit import Jit

    statements = f"%a = fcmp {predicate} float %x, %y; %b = xor i1 %a, true; ret i1 %b"
    text = define("i1 @f(float %x, float %y)", statements)
    after = rewritten(text, "canonicalize")
    assert "xor" not in after
    old, new, numbers = Jit(text), Jit(after), (1.0, 2.0, float("nan"))
    assert all(old.call("f", x, y) == new.call("f", x, y) for x in numbers for y in numbers)


@pytest.mark.parametrize(
    "division",
    [
        "sdiv i8 %x, 0",
        "udiv i8 0, 0",
        "srem i8 7, 0",
        "urem <2 x i8> zeroinitializer, <i8 1, i8 0>",
    ],
)
def test_division_by_zero_stays_and_is_warned_of_once(division):
    type = "<2 x i8>" if "<" in division else "i8"
    text = define(f"{type} @f(i8 %x)", f"%a = {division}; ret {type} %a")
    module = genxpy.parse(text)
    (warning,) = genxpy.run_passes(module, "canonicalize,canonicalize").warnings
    assert "%a divides by zero" in warning.message
    assert warning.line == 2
    assert str(module) == text


def test_a_big_vector_is_not_kept_alive_to_save_nothing():
    splat = "<" + ", ".join(["i32 1"] * 64) + ">"
    text = define(
        "<64 x i32> @f(<64 x i32> %x)",
        f"%a = add <64 x i32> %x, {splat}; %b = add <64 x i32> %a, {splat}; "
        "%c = mul <64 x i32> %a, %b; ret <64 x i32> %c",
    )
    assert rewritten(text, "canonicalize") == text


def test_only_the_changed_lines_differ():
    text = """; a comment
define i32 @f(i32 %x) {
  %a   = mul i32 %x,%x     ; odd spacing
  %b = add i32 %a, 1
  %c = add i32 %b, 2
  ret   i32 %c
}
"""
    expected = text.replace("  %b = add i32 %a, 1\n", "").replace("%b, 2", "%a, 3")
    assert rewritten(text, "canonicalize") == expected


def test_a_volatile_register_gets_no_new_user():
    text = define(
        "<2 x i8> @f(<2 x i8> %v)",
        "%old = load volatile <2 x i8>, <2 x i8>* @r; %copy = add <2 x i8> %old, zeroinitializer; "
        "store volatile <2 x i8> %v, <2 x i8>* @r; %same = sub <2 x i8> %copy, %v; "
        "%a = sub <2 x i8> %old, %v; %b = add <2 x i8> %a, %v; "
        "%c = mul <2 x i8> %b, %same; ret <2 x i8> %c",
        '@r = internal global <2 x i8> zeroinitializer #0\nattributes #0 = { "genx_volatile" }',
    )
    assert rewritten(text, "canonicalize") == text


def test_only_a_compare_of_scalars_is_turned_round():
    assert canonical("%a = icmp ugt i32 %x, %y; ret i1 %a") == "%a = icmp ult i32 %y, %x; ret i1 %a"
    lanes = "%a = mul <2 x i8> %v, %v; %b = icmp ugt <2 x i8> %a, %v; ret <2 x i1> %b"
    assert canonical(lanes) == lanes
