"""What is proved, and above all what is not."""

# ruff: noqa: E501  (IR reads best unwrapped)

import pytest

import genxpy
from genxpy.checker import check
from genxpy.testing.generate import random_program
from tests.checker.pairs import verdict
from tests.support.places import SAMPLES, accepted, corpus_files, sample_files

LOOP = (
    "br label %l; l:; %i = phi i32 [0, %entry], [%n, %l]; %s = phi i32 [{start}, %entry], [%t, %l]; "
    "%t = {step}; %n = add i32 %i, 1; %m = icmp {test}; br i1 %m, {targets}; e:; ret i32 %t"
)


def loop(start="%x", step="add i32 %s, %i", test="ult i32 %n, 5", targets="label %l, label %e"):
    return LOOP.format(start=start, step=step, test=test, targets=targets)


def diamond(then="", other="", phi="[%x, %a], [%y, %b]", branch="i1 %c, label %a, label %b"):
    return f"br {branch}; a:; {then}br label %j; b:; {other}br label %j; j:; %r = phi i32 {phi}; ret i32 %r"


def result(*lines):
    return "; ".join(lines) + "; ret i32 %r"


SINK = "call void @sink(i32 %x); "
LANE = "%r = extractelement <4 x i32> %q, i32 1"
RIGHT = {
    "dropped flag": (result("%r = add nsw i32 %x, %y"), result("%r = add i32 %y, %x")),
    "cancelled": (result("%a = add i32 %x, %y", "%r = sub i32 %a, %y"), "ret i32 %x"),
    "undef defined": (diamond(phi="[%x, %a], [undef, %b]"), "ret i32 %x"),
    "branch to select": (diamond(), result("%r = select i1 %c, i32 %x, i32 %y")),
    "inverted branch": (
        "%n = xor i1 %c, true; " + diamond(SINK, branch="i1 %n, label %a, label %b"),
        diamond(SINK, branch="i1 %c, label %b, label %a"),
    ),
    "inverted loop": (loop(), loop(test="ugt i32 %n, 4", targets="label %e, label %l")),
    "invariant phi": (loop(step="add i32 %s, 0"), loop(step="or i32 %x, 0")),
    "dead division": ("%d = udiv i32 %x, %y; ret i32 %x", "ret i32 %x"),
    "merged freezes": (
        result("%a = freeze i32 %x", "%b = freeze i32 %y", "%r = add i32 %a, %b"),
        result("%b = freeze i32 %y", "%a = freeze i32 %x", "%r = add i32 %a, %b"),
    ),
    "read of variable write": (
        result("%h = READ(%v, 0)", "%w = WRITE(%v, %h, %o)", "%q = READ(%w, %o)", LANE),
        result("%r = extractelement <8 x i32> %v, i32 1"),
    ),
    "irreducible": (
        "br i1 %c, label %a, label %b; a:; %s = phi i32 [%x, %entry], [%u, %b]; %t = mul i32 %s, 1; "
        "br label %b; b:; %u = phi i32 [%y, %entry], [%t, %a]; call void @sink(i32 %u); br label %a",
        "br i1 %c, label %a, label %b; a:; %s = phi i32 [%x, %entry], [%u, %b]; "
        "br label %b; b:; %u = phi i32 [%y, %entry], [%s, %a]; call void @sink(i32 %u); br label %a",
    ),
}
RIGHT_WITH_Z3 = {
    "distributed": (
        result("%a = and i32 %x, %y", "%b = or i32 %x, %y", "%r = add i32 %a, %b"),
        result("%r = add i32 %x, %y"),
    ),
    "in a loop": (
        loop(step="xor i32 %s, %i"),
        loop(step="sub i32 %d, %b").replace(
            "%t = ", "%d = or i32 %s, %i; %b = and i32 %s, %i; %t = "
        ),
    ),
    "float identity": (
        result("%g = fmul float %f, 2.0", "%r = fptosi float %g to i32"),
        result("%g = fadd float %f, %f", "%r = fptosi float %g to i32"),
    ),
    "variable read as extract": (
        result("%k = and i16 %o, 12", "%q = READ(%v, %k)", LANE),
        result("%k = lshr i16 %o, 2", "%j = and i16 %k, 3", "%i = add i16 %j, 1").replace(
            "ret", "%r = extractelement <8 x i32> %v, i16 %i; ret"
        ),
    ),
}
REGISTER = (
    '@g = global <8 x i32> zeroinitializer "genx_volatile"; define <4 x i32> @f(<8 x i32> %v) {; '
)
VLOAD = "%l = call <8 x i32> @llvm.genx.vload.a(ptr @g); "
VSTORE = "call void @llvm.genx.vstore.a(<8 x i32> %v, ptr @g); "
CALLER = "define i32 @f(i32 %x) {; %r = call i32 @h(i32 %x); ret i32 %r; }; "
TABLE = (
    "@g = internal {} [2 x i32] [i32 1, i32 {}]; define i32 @f(i1 %c) {{; %i = zext i1 %c to i32; "
)
LOOKUP = "%a = getelementptr i32, ptr @g, i32 %i; %r = load i32, ptr %a; ret i32 %r; }"
KERNEL = 'define dllexport void @f() {} {{; ret void; }}; !genx.kernels = !{{!0}}; !0 = !{{ptr @f, !"f", i32 {}}}'
# Each with the verdicts that it may get.
WRONG = {
    "poison from a shift by undef": (
        "ret i32 0",
        result("%s = shl i32 1, undef", "%r = and i32 %s, 0"),
        "undecided differs",
    ),
    "poison from a flag and undef": (
        "ret i32 -1",
        result("%s = add nsw i32 1, undef", "%r = or i32 %s, -1"),
        "undecided differs",
    ),
    "poison from a conversion of undef": (
        "ret i32 0",
        result("%s = fptosi float undef to i32", "%r = and i32 %s, 0"),
        "undecided differs",
    ),
    "added flag": (result("%r = add i32 %x, %y"), result("%r = add nsw i32 %x, %y"), "differs"),
    "flag kept by reassociation": (
        result("%a = add nsw i32 %x, 2147483647", "%r = add nsw i32 %a, 2"),
        result("%r = add nsw i32 %x, -2147483647"),
        "differs",
    ),
    "added fast-math": (
        result("%g = fadd float %f, 1.0", "%r = bitcast float %g to i32"),
        result("%g = fadd nnan float %f, 1.0", "%r = bitcast float %g to i32"),
        "tested",
    ),
    "lane made undef": ("ret i32 %x", diamond(phi="[%x, %a], [undef, %b]"), "differs"),
    "undef made poison in an operation": (
        result("%r = and i32 undef, 1"), result("%r = and i32 poison, 1"), "differs",
    ),
    "poison let in": ("ret i32 0", result("%a = shl i32 %x, %y", "%r = mul i32 %a, 0"), "differs"),
    "undef used twice": (
        result("%u = select i1 %c, i32 undef, i32 %x", "%r = mul i32 %u, 2"),
        result("%u = select i1 %c, i32 undef, i32 %x", "%r = add i32 %u, %u"),
        "differs",
    ),
    "select made logic": (
        result("%a = add nsw i32 %x, 1", "%t = icmp sgt i32 %a, 0", "%b = select i1 %c, i1 %t, i1 false", "%r = zext i1 %b to i32"),
        result("%a = add nsw i32 %x, 1", "%t = icmp sgt i32 %a, 0", "%b = and i1 %c, %t", "%r = zext i1 %b to i32"),
        "differs tested",
    ),
    "freeze dropped": (result("%r = freeze i32 %x"), "ret i32 %x", "differs"),
    "freeze split": (
        result("%a = freeze i32 %x", "%r = udiv i32 %a, 7", "call void @sink(i32 %a)"),
        result("%a = freeze i32 %x", "%b = freeze i32 %x", "%r = udiv i32 %b, 7", "call void @sink(i32 %a)"),
        "tested",
    ),
    "division made unconditional": (
        diamond("%d = udiv i32 %x, %y; ", phi="[%d, %a], [0, %b]"),
        "%d = udiv i32 %x, %y; " + diamond(phi="[%d, %a], [0, %b]"),
        "differs",
    ),
    "load made unconditional": (
        diamond("%d = load i32, ptr %p; ", phi="[%d, %a], [0, %b]"),
        "%d = load i32, ptr %p; " + diamond(phi="[%d, %a], [0, %b]"),
        "differs",
    ),
    "load moved past a store": (
        result("%r = load i32, ptr %p", "store i32 %x, ptr %p"),
        result("store i32 %x, ptr %p", "%r = load i32, ptr %p"),
        "differs",
    ),
    "store moved past a barrier": (
        "store i32 %x, ptr %p; call void @llvm.genx.barrier(); ret i32 0",
        "call void @llvm.genx.barrier(); store i32 %x, ptr %p; ret i32 0",
        "differs",
    ),
    "volatile store dropped": (
        "store volatile i32 1, ptr %p; store volatile i32 %x, ptr %p; ret i32 0",
        "store volatile i32 %x, ptr %p; ret i32 0",
        "differs",
    ),
    "alignment raised": (
        result("%r = load i32, ptr %p, align 1"), result("%r = load i32, ptr %p, align 4"), "differs",
    ),
    "allocas merged": (
        result("%a = alloca i32", "%b = alloca i32", "store i32 1, ptr %a", "store i32 2, ptr %b", "%r = load i32, ptr %a"),
        result("%a = alloca i32", "store i32 1, ptr %a", "store i32 2, ptr %a", "%r = load i32, ptr %a"),
        "differs",
    ),
    "other callee": (SINK + "ret i32 0", "call void @other(i32 %x); ret i32 0", "differs"),
    "other trip count": (loop(), loop(test="ult i32 %n, 6"), "differs"),
    "other start": (loop(), loop(start="%y"), "differs"),
    "phi taken for its start": (loop(), loop(step="add i32 %x, %i"), "differs"),
    "loop made endless": (loop(), loop(test="ne i32 %n, %i"), "undecided"),
    "rare input": (
        "ret i32 0", result("%t = icmp eq i32 %x, 123456789", "%r = zext i1 %t to i32"), "differs",
    ),
    "other variable offset": (
        result("%q = READ(%v, %o)", LANE), result("%k = add i16 %o, 4", "%q = READ(%v, %k)", LANE), "differs",
    ),
    "parent width invented": (
        result("%q = READ(%v, %o)", LANE),
        result("%q = call <4 x i32> @llvm.genx.rdregioni.a(<8 x i32> %v, i32 0, i32 4, i32 1, i16 %o, i32 4)", LANE),
        "differs",
    ),
    "register read after its store": (
        REGISTER + VLOAD + "%q = READ(%l, 0); " + VSTORE + "ret <4 x i32> %q; }",
        REGISTER + VLOAD + VSTORE + "%q = READ(%l, 0); ret <4 x i32> %q; }",
        "differs",
    ),
    "changed callee body": (
        CALLER + "define internal i32 @h(i32 %x) {; ret i32 %x; }",
        CALLER + "define internal i32 @h(i32 %x) {; ret i32 0; }",
        "differs",
    ),
    "changed initializer": (
        TABLE.format("constant", 2) + LOOKUP, TABLE.format("constant", 3) + LOOKUP, "differs",
    ),
    "written global folded": (
        "@g = internal global i32 1; define void @w() {; store i32 2, ptr @g; ret void; }; define i32 @f() {; %r = load i32, ptr @g; ret i32 %r; }",
        "@g = internal global i32 1; define void @w() {; store i32 2, ptr @g; ret void; }; define i32 @f() {; ret i32 1; }",
        "tested undecided",
    ),
    "changed kernel metadata": (KERNEL.format("", 0), KERNEL.format("", 64), "undecided"),
    "changed attribute": (KERNEL.format('"VCSLMSize"="64"', 0), KERNEL.format("", 0), "undecided"),
    "new promise": ("define i32 @f(i32 %x) {; ret i32 %x; }", "define i32 @f(i32 noundef %x) {; ret i32 %x; }", "differs"),
    "missing kernel": (KERNEL.format("", 0), "define void @g() {; ret void; }", "undecided"),
}  # fmt: skip


@pytest.mark.parametrize("name", RIGHT)
def test_a_right_rewrite_is_proved_without_z3(name):
    assert verdict(*RIGHT[name], seconds=0).reason == "by lane numbering"


@pytest.mark.parametrize("name", RIGHT_WITH_Z3)
def test_z3_proves_what_is_otherwise_only_tested(name):
    pytest.importorskip("z3")
    assert verdict(*RIGHT_WITH_Z3[name], seconds=0).outcome == "tested"
    assert verdict(*RIGHT_WITH_Z3[name], seconds=60).reason == "with z3"


@pytest.mark.parametrize("name", WRONG)
def test_a_wrong_rewrite_is_never_proved(name):
    before, after, allowed = WRONG[name]
    # With no inputs, no trial can stop the provers before they have had their say.
    assert verdict(before, after, inputs=0).outcome == "undecided"
    assert verdict(before, after).outcome in allowed.split()


def default_verdicts(text, **limits):
    after = genxpy.parse(text)
    genxpy.run_passes(after, "default")
    return [v for v in check(genxpy.parse(text), genxpy.parse(str(after)), **limits) if v.changed]


def test_the_default_pipeline_is_proved_on_every_sample_without_z3():
    found = {
        (path.name, v.name): v.outcome
        for path in accepted(sample_files())
        for v in default_verdicts(path.read_text(encoding="utf-8"), seconds=0)
    }
    assert ("region_chains.ll", "k") in found
    assert set(found.values()) == {"proved"}


def test_the_default_pipeline_is_proved_on_nearly_all_of_the_corpus():
    texts = [path.read_text(encoding="utf-8") for path in accepted(corpus_files())]
    outcomes = [v.outcome for text in texts for v in default_verdicts(text, seconds=0)]
    assert "differs" not in outcomes
    assert outcomes.count("proved") > max(0.97 * len(outcomes), 400)


def test_the_default_pipeline_is_proved_on_nearly_all_random_programs():
    programs = map(random_program, range(60))
    outcomes = [v.outcome for text in programs for v in default_verdicts(text, seconds=0)]
    assert "differs" not in outcomes
    assert outcomes.count("proved") >= 56


def test_modules_in_different_pointer_dialects_are_matched_by_name():
    before = (
        "%T = type { i32, i32 }; @g = global %T zeroinitializer; define i32 @f() {; "
        "%a = getelementptr %T, %T* @g, i32 0, i32 1; %r = load i32, i32* %a; ret i32 %r; }"
    )
    after = (
        "%U = type { i32, i32 }; @g = global %U zeroinitializer; define i32 @f() {; "
        "%r = load i32, ptr getelementptr (i8, ptr @g, i64 4); ret i32 %r; }"
    )
    modules = [genxpy.parse(text.replace("; ", "\n")) for text in (before, after)]
    assert [v.outcome for v in check(*modules)] == ["proved"]


def test_a_constructor_may_become_initial_values():
    text = (
        "@g = internal global i32 0; @llvm.global_ctors = appending global [1 x {i32, ptr, ptr}] "
        "[{i32, ptr, ptr} {i32 1, ptr @init, ptr null}]; define internal void @init() {; "
        "store i32 7, ptr @g; ret void; }; define i32 @f() {; %r = load i32, ptr @g; ret i32 %r; }"
    )
    assert verdict(text, "define i32 @f() {; ret i32 7; }").outcome == "proved"
    assert verdict(text, "define i32 @f() {; ret i32 0; }").outcome == "differs"


def test_an_unchanged_module_is_proved_whatever_it_holds():
    path = SAMPLES / "esimd" / "noinline_call.ll"
    verdicts = check(genxpy.load(path), genxpy.load(path), inputs=0, seconds=0)
    assert {(v.outcome, v.changed) for v in verdicts} == {("proved", False)}


def test_long_chains_and_many_blocks_need_no_recursion():
    def text(flag):
        lines = ["%v0 = add i32 %x, 1; br label %b0"]
        for i in range(1500):
            lines.append(
                f"b{i}:; %t{i} = icmp slt i32 %v{i}, %y; br i1 %t{i}, label %a{i}, label %j{i}; "
                f"a{i}:; %w{i} = mul {flag} i32 %v{i}, %x; br label %j{i}; "
                f"j{i}:; %v{i + 1} = phi i32 [%w{i}, %a{i}], [%v{i}, %b{i}]; br label %b{i + 1}"
            )
        return "; ".join(lines) + "; b1500:; ret i32 %v1500"

    assert verdict(text("nsw"), text(""), seconds=0).outcome == "proved"


def nested_reads(mask=12, stride=1, merged=False, skew=0):
    """Four lanes at `%j` of a window of eight at `%i`; or, `merged`, at their sum."""
    read = "call <{} x i32> @llvm.genx.rdregioni.{}(<{} x i32> {}, i32 0, i32 {}, i32 {}, i16 {}, i32 0)"
    if merged:
        reads = f"%s = add i16 %i, %j; %t = add i16 %s, {skew}; %r = "
        reads += read.format(4, "d", 32, "%w", 4, stride, "%t")
    else:
        reads = "%a = " + read.format(8, "b", 32, "%w", 8, stride, "%i")
        reads += "; %r = " + read.format(4, "a", 8, "%a", 4, 1, "%j")
    return (
        "declare <8 x i32> @llvm.genx.rdregioni.b(<32 x i32>, i32, i32, i32, i16, i32); "
        "declare <4 x i32> @llvm.genx.rdregioni.d(<32 x i32>, i32, i32, i32, i16, i32); "
        "define <4 x i32> @f(<32 x i32> %w, i16 %m, i16 %n) {; "
        f"%i = and i16 %m, 28; %j = and i16 %n, {mask}; {reads}; ret <4 x i32> %r; }}"
    )


def test_two_variable_reads_are_proved_to_be_one_only_where_they_are():
    def outcome(before, after):
        return verdict(nested_reads(**before), nested_reads(**after), seconds=0).outcome

    assert outcome({}, {"merged": True}) == "proved"
    assert outcome({}, {"merged": True, "skew": 4}) == "differs"
    assert outcome({"stride": 2}, {"merged": True, "stride": 2}) == "differs"
    # The window's lanes past its end are undefined, where the whole vector's are not.
    assert outcome({"merged": True, "mask": 28}, {"mask": 28}) == "differs"
