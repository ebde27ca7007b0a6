"""What made-up inputs, one thread and one rounding could hide, or wrongly show."""

# ruff: noqa: E501  (IR reads best unwrapped)

import re

import pytest

from tests.checker.pairs import verdict
from tests.checker.test_witnesses import BARRIER, floats, function, kernel, tried

G, V = "ptr addrspace(1)", "<64 x float>"
RARE = "%s = mul i32 %n, %n; %rare = icmp eq i32 %s, 1522756"
IF_RARE = "br i1 %rare, label %t, label %e; t:; {}; br label %e; e:"
TBAA = '!0 = !{!"root"}; !1 = !{!"int", !0, i64 0}; !2 = !{!"float", !0, i64 0}; !3 = !{!1, !1, i64 0}; !4 = !{!2, !2, i64 0}'
TABLE = f"@t = internal addrspace(2) constant [1000 x i32] [{'i32 0, ' * 999}i32 «1¦2»]"
FMULADD = f"declare {V} @llvm.fmuladd.v64f32({V}, {V}, {V})"
SINK = "call void @sink(i32 %v)"


def sides(text):
    """`«old¦new»` marks what changes."""
    return [re.sub("«(.*?)¦(.*?)»", side, text) for side in (r"\1", r"\2")]


def swapped(first, second):
    return f"«{first}; {second}¦{second}; {first}»"


def copy(source, align):
    return (
        f"%v = load <16 x i32>, {G} {source}, align {align}; store <16 x i32> %v, {G} %q, align 4"
    )


def at_offset(address):
    return kernel(f"%a = ptrtoint {G} %p to i64; %z = and i32 %n, 1008; {address}; %r = inttoptr i64 %m to {G}; %v = load i32, {G} %r; {SINK}")  # fmt: skip


def tagged(tag):
    return kernel(swapped(f"store i32 1, {G} %q, !tbaa !3", f"%v = load i32, {G} %p, !tbaa {tag}") + f"; {SINK}", rest=TBAA)  # fmt: skip


HIDDEN = {
    "a store to an alloca": kernel(f"%a = alloca i32; store i32 «1¦2», ptr %a; {RARE}; " + IF_RARE.format(f"%v = load i32, ptr %a; {SINK}")),
    "a callee's argument": kernel(f"{RARE}; call void @g(i1 %rare, i32 «1¦2»)", rest=f"define internal void @g(i1 %rare, i32 %v) {{; {IF_RARE.format(SINK)}; ret void; }}"),
    "a branch's target": kernel(f"{RARE}; br i1 %rare, label «%t¦%e», label %u; u:; %odd = trunc i32 %n to i1; br i1 %odd, label %t, label %e; t:; {BARRIER}; br label %e; e:"),
    "an entry of a table": kernel(f"%k = urem i32 %n, 1000; %a = getelementptr i32, ptr addrspace(2) @t, i32 %k; %v = load i32, ptr addrspace(2) %a; {SINK}", rest=TABLE),
    "an atomic made plain": kernel(f"«%v = atomicrmw add {G} %p, i32 1 monotonic¦%v = load i32, {G} %p; %w = add i32 %v, 1; store i32 %w, {G} %p»"),
    "a message made plain": kernel(f"«%v = call i32 @__spirv_AtomicIAdd({G} %p, i32 1, i32 0, i32 1)¦%v = load i32, {G} %p, align 1; %w = add i32 %v, 1; store i32 %w, {G} %p, align 1»", rest=f"declare i32 @__spirv_AtomicIAdd({G}, i32, i32, i32)"),
    "an ordering": kernel(f"%v = load atomic i32, {G} %p «acquire¦monotonic», align 4; {SINK}"),
    "a scope": kernel(f'%v = atomicrmw add {G} %p, i32 1 «¦syncscope("singlethread")» seq_cst'),
    "a fence": kernel(f"store i32 1, {G} %p; fence «release¦acquire»; store i32 1, {G} %q"),
    "a store past a release": kernel(swapped(f"store i32 1, {G} %p", f"%v = atomicrmw add {G} %q, i32 1 release"), f"{G} noalias %p, {G} %q"),
    "a number's alignment": kernel(f"%p = inttoptr i64 %a to {G}; {copy('%p', '«4¦64»')}", f"i64 %a, {G} %q"),
    "a variable's alignment": kernel(copy("@v", "«4¦64»"), rest="@v = external addrspace(1) global [16 x i32], align 4"),
    "noalias": kernel(copy("%p", 4), f"{G} «¦noalias» %p, {G} %q"),
    "another type's tag": kernel(f"store i32 1, {G} %q, !tbaa !3; %v = load i32, {G} %p, !tbaa «!3¦!4»; {SINK}", rest=TBAA),
    "a fast-math flag": floats("%r = fdiv «¦arcp» float %a, %b"),
    "an approximate function": floats("%r = call float @llvm.«¦genx.»sqrt.f32(float %a)") + "declare float @llvm.sqrt.f32(float); declare float @llvm.genx.sqrt.f32(float); ",
}  # fmt: skip


@pytest.mark.parametrize("name", HIDDEN)
def test_what_no_trial_could_show_is_not_tested(name):
    assert tried(*sides(HIDDEN[name]), inputs=16).outcome == "undecided"


def test_ulps_accept_a_loss_of_precision():
    assert tried(*sides(HIDDEN["an approximate function"]), ulps=4).outcome == "tested"


def test_an_alignment_that_a_variable_has_may_be_claimed():
    text = HIDDEN["a variable's alignment"].replace("], align 4", "], align 64")
    assert tried(*sides(text)).outcome in ("proved", "tested")


WRONG = {
    "a pointer's alignment": kernel(copy("%p", "«16¦64»")),
    "an or for an add": at_offset("%o = zext i32 %z to i64; %m = «add¦or» i64 %a, %o"),
    "a lost carry": at_offset("«%o = zext i32 %z to i64; %m = add i64 %a, %o¦%l = trunc i64 %a to i32; %s = add i32 %l, %z; %h = and i64 %a, -4294967296; %o = zext i32 %s to i64; %m = or i64 %h, %o»"),
    "aliases beside a noalias": kernel(swapped(f"%v = load i32, {G} %p", f"store i32 1, {G} %q") + f"; {SINK}", f"{G} noalias %r, {G} %p, {G} %q"),
    "aliases of one type": tagged("!3"),
    "an early end of life": kernel(f"%a = alloca i32; store i32 %n, ptr %a; «¦call void @llvm.lifetime.end.p0(ptr %a)»; %v = load i32, ptr %a; {SINK}", rest="declare void @llvm.lifetime.end.p0(ptr)"),
    "undef in a sum": function("i32 %x", "%r = add i32 %x, «0¦undef»; ret i32 %r"),
}  # fmt: skip


@pytest.mark.parametrize("name", WRONG)
def test_some_input_shows_the_mistake(name):
    assert tried(*sides(WRONG[name]), inputs=64).outcome == "differs"


RIGHT = {
    "constant memory": kernel(swapped(BARRIER, "%v = load i32, ptr addrspace(2) %p") + f"; {SINK}", "ptr addrspace(2) %p"),
    "an invariant load": kernel(swapped(BARRIER, f"%v = load i32, {G} %p, !invariant.load !0") + f"; {SINK}", rest="!0 = !{}"),
    "aliases of two types": tagged("!4"),
    "a store past a relaxed one": kernel(swapped(f"store i32 1, {G} %p", f"store atomic i32 1, {G} %q monotonic, align 4"), f"{G} noalias %p, {G} %q"),
    "bits that undef cannot reach": function("", "«ret i32 0¦%u = call i32 @llvm.ctpop.i32(i32 undef); %r = lshr i32 %u, 6; ret i32 %r»", rest="declare i32 @llvm.ctpop.i32(i32)"),
    "addends that cancel": floats(f"«%s = fadd fast {V} %b, %c; %r = fmul fast {V} %a, %s¦%s = fmul fast {V} %a, %b; %t = fmul fast {V} %a, %c; %r = fadd fast {V} %s, %t»", V),
    "one fmuladd of two": floats(f"%u = call {V} @llvm.fmuladd.v64f32({V} %c, {V} %b, {V} %a); store {V} %u, ptr @u; «%r = call {V} @llvm.fmuladd.v64f32({V} %a, {V} %b, {V} %c)¦%m = fmul {V} %a, %b; %r = fadd {V} %m, %c»", V) + f"{FMULADD}; @u = external global {V}; ",
    "a huge constant": floats("%k = fcmp olt float %a, 0x47EFFFFFE0000000; %v = zext i1 %k to i32; call void @sink(i32 %v); «%s = fsub fast float %a, %b; %r = fadd fast float %s, %c¦%s = fadd fast float %a, %c; %r = fsub fast float %s, %b»"),
    "nsz on a phi": floats("br label %e; e:; %r = phi nsz float [«-0.0¦0.0», %entry]"),
    "!fpmath": floats("«%r = fdiv float %a, 3.0, !fpmath !0¦%r = fmul float %a, 0x3FD5555560000000»") + "!0 = !{float 2.5}; ",
    "a large odd power": function("i32 %n", "«%r = call float @llvm.powi.f32.i32(float -1.0, i32 %n)¦%o = trunc i32 %n to i1; %r = select i1 %o, float -1.0, float 1.0»; ret float %r", "float", "declare float @llvm.powi.f32.i32(float, i32)"),
}  # fmt: skip


@pytest.mark.parametrize("name", RIGHT)
def test_a_right_rewrite_does_not_differ(name):
    assert tried(*sides(RIGHT[name]), inputs=64).outcome != "differs"


def test_z3_does_not_take_a_large_bfloat_for_the_nan_of_a_half():
    body = "%s = call half @llvm.genx.bf.cvt.a(float %a); «ret half %s¦%n = fcmp uno half %s, %s; %r = select i1 %n, half 0xH7E00, half %s; ret half %r»"
    text = function("float %a", body, "half", "declare half @llvm.genx.bf.cvt.a(float)")
    assert verdict(*sides(text), inputs=0).outcome == "undecided"
