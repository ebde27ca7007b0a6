"""`cse`."""

import pytest

import genxpy
from tests.support.rewriting import body, define, rewritten

BIG = "<128 x i32>"
REST = f"""
declare void @use(...)
declare i32 @llvm.genx.absi.i32(i32)
declare i32 @llvm.genx.constanti.i32(i32)
declare i16 @llvm.genx.convert.addr.i16(i16, i16)
declare i32 @vote(i32) readnone nounwind convergent
declare i32 @llvm.genx.write.predef.reg.i32.i32(i32, i32)
declare {BIG} @llvm.genx.rdregioni.v128i32.v4i32.i16(<4 x i32>, i32, i32, i32, i16, i32)
"""
SPREAD = f"call {BIG} @llvm.genx.rdregioni.v128i32.v4i32.i16(<4 x i32> %v, i32 0, i32 4, i32 1, i16 0, i32 0)"  # noqa: E501


def after_cse(statements):
    signature = "void @f(i32 %x, i32 %y, i32* %p, i1 %c, float %u, <4 x i32> %v)"
    return body(rewritten(define(signature, f"{statements}; ret void", REST), "cse"))


def twice(first, second=None, between="", type="i32"):
    return (
        f"%a = {first}; {between}%b = {second or first}; call void (...) @use({type} %a, {type} %b)"
    )


@pytest.mark.parametrize(
    ("first", "second", "kept"),
    [
        ("mul i32 %x, %y", "mul i32 %y, %x", "mul i32 %x, %y"),
        ("add nuw nsw i32 %x, 1", "add nsw i32 %x, 1", "add nsw i32 %x, 1"),
        ("call i32 @llvm.genx.absi.i32(i32 %x)", None, None),
        ("load i32, i32* %p", None, None),
    ],
)
def test_equal_instructions_merge(first, second, kept):
    expected = f"%a = {kept or first}; call void (...) @use(i32 %a, i32 %a); ret void"
    assert after_cse(twice(first, second)) == expected


@pytest.mark.parametrize(
    "statements",
    [
        twice("sub i32 %x, %y", "sub i32 %y, %x"),
        twice("icmp slt i32 %x, %y", "icmp ult i32 %x, %y", type="i1"),
        twice("load i32, i32* %p", between="store i32 0, i32* %p; "),
        twice("load volatile i32, i32* %p"),
        twice("alloca i32", type="i32*"),
        twice("call i32 @vote(i32 %x)"),
        twice("call i32 @llvm.genx.constanti.i32(i32 1)"),
        twice("call i16 @llvm.genx.convert.addr.i16(i16 4, i16 0)", type="i16"),
        twice("fdiv float %u, 3.0, !fpmath !{float 2.5}", "fdiv float %u, 3.0", type="float"),
        twice(
            "fdiv float %u, 3.0",
            between="%w = call i32 @llvm.genx.write.predef.reg.i32.i32(i32 14, i32 %x); ",
            type="float",
        ),
        "e:; br i1 %c, label %t, label %z; t:; %a = add i32 %x, 1; br label %z; "
        "z:; %b = add i32 %x, 1",
        "e:; %a = load i32, i32* %p; br label %l; l:; %b = load i32, i32* %p; "
        "store i32 0, i32* %p; br i1 %c, label %l, label %z; z:",
        f"%a = {SPREAD}; call void (...) @use({BIG} %a); %b = {SPREAD}; "
        f"call void (...) @use({BIG} %b)",
    ],
)
def test_instructions_that_may_differ_or_cost_registers_stay(statements):
    assert after_cse(statements) == f"{statements}; ret void"


def test_a_big_vector_that_is_alive_anyway_merges():
    assert after_cse(twice(SPREAD, type=BIG)).count("rdregion") == 1


def test_the_users_of_a_kept_duplicate_still_merge():
    after = after_cse(
        f"%a = {SPREAD}; %s = extractelement {BIG} %a, i32 %x; "
        f"%b = {SPREAD}; %t = extractelement {BIG} %b, i32 %x; call void (...) @use(i32 %s, i32 %t)"
    )
    assert "@use(i32 %s, i32 %s)" in after


def test_a_kept_duplicate_does_not_lend_its_users_a_flag():
    after = after_cse(
        "%w = bitcast <4 x i32> %v to <128 x i1>; "
        f"%a = zext nneg <128 x i1> %w to {BIG}; %s = extractelement {BIG} %a, i32 %x; "
        f"%b = zext <128 x i1> %w to {BIG}; %t = extractelement {BIG} %b, i32 %x; "
        "call void (...) @use(i32 %s, i32 %t)"
    )
    assert "@use(i32 %s, i32 %t)" in after


def test_an_unlike_instruction_between_two_equal_ones_is_no_obstacle():
    odd = "%o = fdiv float %u, 3.0, !fpmath !{float 2.5}; "
    assert "(float %a, float %a)" in after_cse(twice("fdiv float %u, 3.0", None, odd, "float"))


def test_phis_merge_whatever_the_order_of_their_entries():
    phis = twice("phi i32 [%x, %e], [%y, %t]", "phi i32 [%y, %t], [%x, %e]")
    after = after_cse(f"e:; br i1 %c, label %t, label %z; t:; br label %z; z:; {phis}")
    assert "@use(i32 %a, i32 %a)" in after


def test_phis_merge_once_their_values_from_the_back_edge_have():
    after = after_cse(
        "e:; br label %l; l:; %i = phi i32 [0, %e], [%a, %l]; %j = phi i32 [0, %e], [%b, %l]; "
        "%a = add i32 %x, 1; %b = add i32 %x, 1; br i1 %c, label %l, label %z; "
        "z:; call void (...) @use(i32 %i, i32 %j)"
    )
    assert "@use(i32 %i, i32 %i)" in after


def test_a_debug_intrinsic_is_no_write():
    label = "call void @llvm.dbg.label(metadata !{}); "
    statements = twice("load i32, i32* %p", between=label) + "; ret void"
    rest = REST + "declare void @llvm.dbg.label(metadata)"
    module = genxpy.parse(define("void @f(i32* %p)", statements, rest))
    assert genxpy.run_passes(module, "cse").counts == {"cse": {"merged": 1}}
