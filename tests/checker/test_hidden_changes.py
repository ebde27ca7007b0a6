"""Changes that leave every value as the table computes it, and still break a kernel."""

# ruff: noqa: E501  (IR reads best unwrapped)

import pytest

import genxpy
from genxpy.checker import check
from tests.checker.pairs import module, verdict

DENORMAL, ULP = "0x36A0000000000000", "0x3E78000000000000"
ROUNDS_UP = "0x3FF0000020000000"  # 1 + ULP, to nearest
SET_MODE = 'call void asm sideeffect "or (M1_NM, 1) %cr0(0,0)<1> %cr0(0,0)<0;1,0> 0x30:ud", ""()'
DPASW = "call <8 x i32> @llvm.genx.dpasw.a(<8 x i32> %v, <8 x i32> %v, <8 x i32> %v, i32 17302280)"
DPAS = "call <8 x float> @llvm.genx.dpas.nosrc0.a(<8 x i32> %v, <8 x i32> %v, i32 17304073)"
STORE = "call void @llvm.genx.svm.block.st.a(i64 8, <8 x i32> %v)"
BARRIER = "call void @llvm.genx.barrier()"
ANY = "%m = icmp sgt <8 x i32> %v, zeroinitializer; %any = call i1 @llvm.genx.simdcf.any.a(<8 x i1> %m)"
DECLARATIONS = {
    "dpasw": "<8 x i32> @llvm.genx.dpasw.a(<8 x i32>, <8 x i32>, <8 x i32>, i32)",
    "dpas.": "<8 x float> @llvm.genx.dpas.nosrc0.a(<8 x i32>, <8 x i32>, i32)",
    "svm.block": "void @llvm.genx.svm.block.st.a(i64, <8 x i32>)",
    "simdcf": "i1 @llvm.genx.simdcf.any.a(<8 x i1>)",
    "@ballot": "i32 @ballot(i32) nounwind readnone convergent",
    "llvm.fma.": "float @llvm.fma.f32(float, float, float)",
    "llvm.fmuladd": "float @llvm.fmuladd.f32(float, float, float)",
    "llvm.fabs": "float @llvm.fabs.f32(float)",
    "llvm.sqrt": "float @llvm.sqrt.f32(float)",
    "llvm.ctpop": "<8 x i32> @llvm.ctpop.v8i32(<8 x i32>)",
    "genx.fence": "void @llvm.genx.fence(i8)",
    "MemoryBarrier": "void @__spirv_MemoryBarrier(i32, i32) nounwind readonly",
    "AtomicLoad": "i32 @__spirv_AtomicLoad(ptr, i32, i32) nounwind readonly",
}


def kernel(body, attributes="", after="", declared=""):
    declarations = [f"declare {d} {declared}" for name, d in DECLARATIONS.items() if name in body]
    return (
        f"define spir_kernel void @f(ptr %p, ptr %q, float %f, <8 x i32> %v, i1 %c, i32 %x) {attributes} {{; "
        f"entry:; {body}; ret void; }}; {after}; {'; '.join(declarations)}; "
    )


def pair(first, second, **both):
    return kernel(first, **both), kernel(second, **both)


def stored(type, value, before=""):
    return f"{before}%r = {value}; store {type} %r, ptr %p"


def branch(then, condition="%c"):
    return f"br i1 {condition}, label %then, label %end; then:; {then}; br label %end; end:"


def execution_mode(number):
    return f"!spirv.ExecutionMode = !{{!0}}; !0 = !{{ptr @f, i32 {number}, i32 32}}"


def decoration(fields):
    return f"!0 = !{{!1}}; !1 = !{{{fields}}}"


DECORATED = ", !spirv.Decorations !0"
TOWARDS_ZERO, SATURATED = decoration("i32 39, i32 1"), decoration("i32 28")
SUM = stored("float", f"fadd float 1.0, {ULP}")
FOLDED = f"store float {ROUNDS_UP}, ptr %p"
SEVENS = "WRITE(zeroinitializer, <i32 7, i32 7, i32 7, i32 7>, 0)".replace("7, i32", "7 ,i32")
MASKED = f"{ANY}; " + branch(stored("<8 x i32>", SEVENS), "%any")


def twice(type, value, between):
    return (
        f"%a = {value}; store {type} %a, ptr %q; {between}; %b = {value}; store {type} %b, ptr %p"
    )


def once(type, value, between):
    return f"%a = {value}; store {type} %a, ptr %q; {between}; store {type} %a, ptr %p"


def merged(type, value, between):
    return pair(twice(type, value, between), once(type, value, between))


# The default pipeline must not turn the first of a pair into the second, and neither is proved.
WRONG = {
    "folded under an execution mode": pair(SUM, FOLDED, after=execution_mode(4463)),
    "folded under VCFloatControl": pair(SUM, FOLDED, attributes='"VCFloatControl"="1264"'),
    "folded under strictfp": pair(SUM, FOLDED, attributes="strictfp"),
    "folded after a write to CR0": pair(f"{SET_MODE}; {SUM}", f"{SET_MODE}; {FOLDED}"),
    "strictfp call folded": pair(stored("float", "call float @llvm.sqrt.f32(float 5.0) strictfp"), "store float 0x4001E377A0000000, ptr %p"),
    "decorated conversion folded": pair(stored("half", "fptrunc float 0x3FF0030000000000 to half" + DECORATED), "store half 0xH3C01, ptr %p", after=TOWARDS_ZERO),
    "rounding decoration dropped": pair(stored("half", "fptrunc float %f to half" + DECORATED), stored("half", "fptrunc float %f to half"), after=TOWARDS_ZERO),
    "saturation dropped": pair(stored("i8", "fptosi float %f to i8" + DECORATED), stored("i8", "fptosi float %f to i8"), after=SATURATED),
    "saturating truncation merged": pair(stored("i8", "trunc i16 %h to i8", f"%h = trunc i32 %x to i16{DECORATED}; "), stored("i8", "trunc i32 %x to i8"), after=SATURATED),
    "NoContraction dropped": pair(stored("float", "fmul float %f, %f" + DECORATED), stored("float", "fmul float %f, %f"), after=decoration("i32 42")),
    "denormal folded where it is flushed": pair(stored("float", f"fadd float {DENORMAL}, 0.0"), f"store float {DENORMAL}, ptr %p", after=execution_mode(4460)),
    "denormal compared where it is flushed": pair(stored("i1", f"fcmp oeq float {DENORMAL}, 0.0"), "store i1 false, ptr %p", attributes='"VCFloatControl"="0"'),
    "flushing product dropped": pair(stored("float", "fmul float %f, 1.0"), "store float %f, ptr %p", attributes='"VCFloatControl"="0"'),
    "fma made free to round twice": pair(stored("float", "call float @llvm.fma.f32(float %f, float %f, float 1.0)"), stored("float", "call float @llvm.fmuladd.f32(float %f, float %f, float 1.0)")),
    "sums merged across a write to CR0": merged("float", "fadd float %f, 3.0", SET_MODE),
    "dpas merged across a write to CR0": merged("<8 x float>", DPAS, SET_MODE),
    "loads merged across a barrier": merged("i32", "load i32, ptr addrspace(3) null", "call void @llvm.genx.barrier()"),
    "loads merged across a fence": merged("i32", "load i32, ptr addrspace(3) null", "fence acquire"),
    "load moved across a GenX fence": pair(stored("i32", "load i32, ptr %q", "call void @llvm.genx.fence(i8 1); "), "%r = load i32, ptr %q; call void @llvm.genx.fence(i8 1); store i32 %r, ptr %p"),
    "barrier copied into both arms": pair(BARRIER, f"br i1 %c, label %a, label %b; a:; {BARRIER}; br label %end; b:; {BARRIER}; br label %end; end:"),
    "fence dropped that is declared readonly": pair("call void @__spirv_MemoryBarrier(i32 1, i32 512); store i32 0, ptr %p", "store i32 0, ptr %p"),
    "atomic load dropped that is declared readonly": pair("%a = call i32 @__spirv_AtomicLoad(ptr %q, i32 1, i32 2); store i32 0, ptr %p", "store i32 0, ptr %p"),
    "poison let in by a promise on an equal region": pair(
        "%a = call range(i32 0, 2) <4 x i32> @llvm.genx.rdregioni.a(<8 x i32> %v, i32 0, i32 4, i32 1, i16 0, i32 0); %b = READ(%v, 0); store <4 x i32> %a, ptr %q; store <4 x i32> %b, ptr %p",
        "%a = call range(i32 0, 2) <4 x i32> @llvm.genx.rdregioni.a(<8 x i32> %v, i32 0, i32 4, i32 1, i16 0, i32 0); store <4 x i32> %a, ptr %q; store <4 x i32> %a, ptr %p",
    ),
    "unread lanes of a noundef operand made undef": pair(
        "%h = READ(%v, 16); %w = WRITE(%v, %h, 0); %n = call <8 x i32> @llvm.ctpop.v8i32(<8 x i32> noundef %w); %r = READ(%n, 0); store <4 x i32> %r, ptr %p",
        "%h = READ(%v, 16); %w = WRITE(undef, %h, 0); %n = call <8 x i32> @llvm.ctpop.v8i32(<8 x i32> noundef %w); %r = READ(%n, 0); store <4 x i32> %r, ptr %p",
    ),
}  # fmt: skip
WRONG["the same, with noundef on the declaration"] = tuple(
    text.replace("noundef ", "").replace("llvm.ctpop.v8i32(<8 x i32>)", "llvm.ctpop.v8i32(<8 x i32> noundef)").replace("llvm.ctpop.v8i32", "llvm.genx.cbit.a")
    for text in WRONG["unread lanes of a noundef operand made undef"]
)  # fmt: skip
# No run shows these either, so they must not come out as tested.
UNSEEN = {
    "masked write folded": pair(MASKED, f"{ANY}; " + branch("store <8 x i32> <i32 7, i32 7, i32 7, i32 7, i32 0, i32 0, i32 0, i32 0>, ptr %p", "%any")),
    "masked write reshaped": pair(MASKED, MASKED.replace(SEVENS, "call <8 x i32> @llvm.genx.wrregioni.a(<8 x i32> zeroinitializer, <4 x i32> <i32 7, i32 7, i32 7, i32 7>, i32 1, i32 2, i32 2, i16 0, i32 0, i1 true)")),
    "masked write laid bare": pair(MASKED.replace("%r = ", "%w = ").replace("; store", "; %r = add <8 x i32> %w, zeroinitializer; store"), MASKED),
    "branch put on simdcf.any itself": pair(f"{ANY}; %n = xor i1 %any, false; " + branch("store i32 0, ptr %p", "%n"), f"{ANY}; " + branch("store i32 0, ptr %p", "%any")),
    "dpasw moved under a branch": pair(f"%r = {DPASW}; " + branch("store <8 x i32> %r, ptr %p"), branch(stored("<8 x i32>", DPASW))),
    "dpasw hoisted": pair(branch(stored("<8 x i32>", DPASW)), f"%r = {DPASW}; " + branch("store <8 x i32> %r, ptr %p")),
    "convergent calls merged": pair("%a = call i32 @ballot(i32 %x); " + branch(stored("i32", "call i32 @ballot(i32 %x)")), "%a = call i32 @ballot(i32 %x); " + branch("store i32 %a, ptr %p")),
    "store marked readnone at the call": pair(STORE, STORE + " nounwind readnone willreturn"),
    "one of two stores marked readonly": pair(f"{STORE} readonly; {STORE}", f"{STORE} readonly; {STORE} readonly"),
    "store declared readnone": (kernel(STORE), kernel(STORE, declared="memory(none)")),
    "store marked noreturn": pair(STORE, STORE + " noreturn"),
    "arithmetic marked noreturn": pair(stored("float", "call float @llvm.fabs.f32(float %f)"), stored("float", "call float @llvm.fabs.f32(float %f) noreturn")),
    "region marked noreturn": pair(stored("<4 x i32>", "READ(%v, 0)"), stored("<4 x i32>", "READ(%v, 0) noreturn")),
    "unknown call marked readonly": pair("call void @sink(i32 %x)", "call void @sink(i32 %x) readonly"),
    "dpasw declared speculatable": (kernel(stored("<8 x i32>", DPASW)), kernel(stored("<8 x i32>", DPASW), declared="speculatable")),
    "result declared noundef": (kernel(stored("<8 x float>", DPAS)), kernel(stored("<8 x float>", DPAS)).replace("declare ", "declare noundef ")),
    "another triple": tuple(f'target triple = "{triple}"; {kernel(STORE)}' for triple in ("spir64", "spir")),
    "execution mode dropped": (kernel(SUM, after=execution_mode(4463)), kernel(SUM)),
    "visible constant made writable": tuple(kernel(stored("i32", "load i32, ptr @g"), after=f"@g = {kind} i32 0") for kind in ("constant", "global")),
    "fusing allowed": (kernel(SUM), kernel(SUM, after="!opencl.enable.FP_CONTRACT = !{}")),
}  # fmt: skip
RIGHT = {
    "exact sum in a mode that flushes": pair(SUM, FOLDED, after=execution_mode(4460)),
    "fmuladd fused": pair(stored("float", "call float @llvm.fmuladd.f32(float %f, float %f, float 1.0)"), stored("float", "call float @llvm.fma.f32(float %f, float %f, float 1.0)")),
    "claim dropped": pair(STORE + " readnone", STORE),
    "true claim added": pair(stored("<8 x float>", DPAS), stored("<8 x float>", DPAS + " nounwind readnone")),
    "triple spelt out": tuple(f'target triple = "{triple}"; {kernel(STORE)}' for triple in ("spir64", "spir64-unknown-unknown")),
    "dead code beside a masked write": pair("%d = add i32 %x, 1; " + MASKED, MASKED),
    "dead code beside dpasw": pair("%d = add i32 %x, 1; " + branch(stored("<8 x i32>", DPASW)), branch(stored("<8 x i32>", DPASW))),
}  # fmt: skip


@pytest.mark.parametrize("name", [*WRONG, *UNSEEN])
def test_a_hidden_change_is_not_proved(name):
    assert verdict(*(WRONG | UNSEEN)[name], inputs=0).outcome == "undecided"


@pytest.mark.parametrize("name", UNSEEN)
def test_a_change_that_no_run_can_show_is_not_called_tested(name):
    assert verdict(*UNSEEN[name], inputs=4, seconds=0).outcome in ("undecided", "differs")


@pytest.mark.parametrize("name", RIGHT)
def test_its_harmless_twin_is_proved(name):
    assert verdict(*RIGHT[name], inputs=0, seconds=0).outcome == "proved"


@pytest.mark.parametrize("name", [*WRONG, *UNSEEN])
def test_the_default_pipeline_makes_no_hidden_change(name):
    before = (WRONG | UNSEEN)[name][0]
    after = module(before)
    genxpy.run_passes(after, "default")
    verdicts = check(module(before), after, inputs=0, seconds=0)
    assert [v.outcome for v in verdicts] == ["proved"]
