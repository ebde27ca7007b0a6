"""Rewrites that need ranges, laps of a loop, or whole vectors: each is proved, and its twin is not."""

# ruff: noqa: E501  (IR reads best unwrapped)

import re

import pytest

import genxpy
from genxpy.checker.prover.terms.graph import Terms
from tests.checker.pairs import verdict
from tests.support.big_kernel import tiled_kernel

_REGION = re.compile(r"(RD|WR)\((.*?)\)")


def region(found):
    """`RD(lanes, of, vector, offset)`, `WR(lanes, of, vector, part, offset)`, on lanes of i32."""
    count, whole, vector, *part, offset = found[2].split(", ")
    name = f"@llvm.genx.{found[1].lower()}regioni.v{count}.v{whole}"
    operands = [f"<{whole} x i32> {vector}", *[f"<{count} x i32> {x}" for x in part]]
    operands += [
        "i32 0",
        f"i32 {count}",
        "i32 1",
        f"i16 {offset}",
        "i32 0",
        *["i1 true"] * len(part),
    ]
    return f"call <{whole if part else count} x i32> {name}({', '.join(operands)})"


def kernel(body):
    body = _REGION.sub(region, body)
    calls = re.findall(r"call (\S+(?: x \w+>)?) (@llvm[\w.]+)\((.*?)\)", body)
    declared = {
        name: f"declare {type} {name}({', '.join(a.rpartition(' ')[0] for a in given.split(', '))})"
        for type, name, given in calls
    }
    return (
        "@__spirv_BuiltInWorkgroupId = external constant <3 x i64>; @table = external constant <3 x i64>; "
        "define spir_kernel void @f(ptr %p, ptr %q, i32 %x, i32 %y, i64 %w, i1 %c, <64 x i32> %v, <8 x i32> %u) {; "
        f"entry:; {body}; ret void; }}; {'; '.join(declared.values())}; "
    )


def under(test, body):
    return f"%t = {test}; br i1 %t, label %then, label %end; then:; {body}; br label %end; end:"


def kept(type, *lines):
    return "; ".join(lines) + f"; store {type} %r, ptr %p"


def loop(body, bound="4", phi="", type="i32", test="slt", step="add nsw"):
    return (
        f"br label %l; l:; %i = phi {type} [0, %entry], [%n, %b]; {phi}%m = icmp {test} {type} %i, {bound}; "
        f"br i1 %m, label %b, label %e; b:; {body}; %n = {step} {type} %i, 1; br label %l; e:"
    )


def tile_loop(body, bound):
    body = f"%h = trunc i32 %i to i16; %o = shl i16 %h, 5; {body}"
    return (
        loop(body, bound, "%s = phi <64 x i32> [%v, %entry], [%z, %b]; ")
        + "; store <64 x i32> %s, ptr %p"
    )


def product(first, high):
    wide = f"{first}; %b = sext i32 %y to i64"
    narrow = f"%k = trunc i64 %a to i32; %r = call i64 @llvm.genx.{high}mul.i64.i32(i32 %k, i32 %y)"
    return kept("i64", wide, "%r = mul i64 %a, %b"), kept("i64", wide, narrow)


def both(wrap, pair):
    return tuple(map(wrap, pair))


DIVIDED = kept("i32", "%r = sdiv i32 %x, 8"), kept("i32", "%r = lshr i32 %x, 3")
COUNTED = kept("i32", "%r = sdiv i32 %i, 8"), kept("i32", "%r = lshr i32 %i, 3")
NESTED = (
    "%a = RD(32, 64, %s, 0); %d = WR(8, 32, %a, %u, %o); %z = WR(32, 64, %s, %d, 0)",
    "%z = WR(8, 64, %s, %u, %o)",
)
ROW = "%g = getelementptr i32, ptr %p, i32 {0}; store i32 {0}, ptr %g"
ROWS = [ROW.format(n).replace("%g", f"%g{n}") for n in range(4)]
WIDE_LOOP = loop("store i64 %i, ptr %p", "%bound", type="i64", step="add")
NARROW_LOOP = loop("%j = sext i32 %i to i64; store i64 %j, ptr %p", "%x")
AS_PAIRS = "%a = bitcast <64 x i32> {} to <32 x i64>; %b = shufflevector <32 x i64> %a, <32 x i64> poison, <2 x i32> <i32 {}, i32 1>; %r = bitcast <2 x i64> %b to <4 x i32>"
SINGLY = (
    "%r = shufflevector <64 x i32> {}, <64 x i32> poison, <4 x i32> <i32 6, i32 7, i32 2, i32 3>"
)
ONE_POISON = "%l = load <64 x i32>, ptr %q; "
BIASED = "%s = lshr i32 %x, 31; %b = call i32 @llvm.genx.ssmad.i32.i32(i32 %s, i32 {}, i32 %x); %r = ashr i32 %b, 3"
ELEMENTS = "%o = trunc i32 %x to i16; %o4 = add i16 %o, 4; %a = RD(1, 64, %v, %o); %b = RD(1, 64, %v, %o4); %r = shufflevector <1 x i32> %a, <1 x i32> %b, <2 x i32> <i32 0, i32 1>"
ELEMENTS = "%k = and i32 %x, 60; " + ELEMENTS.replace("%x", "%k")
DEAD = "%a = WR(8, 64, {}, %u, 0); %b = mul <64 x i32> %a, %v; %r = RD(8, 64, %b, {})"
BYTE = "%a = lshr i32 %x, 16; %b = and i32 %a, 255; %r = shl nuw i32 %b, 8"
AS_BYTES = "%a = bitcast i32 %x to <4 x i8>; %b = extractelement <4 x i8> %a, i32 {}; %r = call i32 @llvm.genx.uushl.i32.i8(i8 %b, i8 8)"
ROW_OF = "%m0 = add {} i32 %x, %i; %m1 = sext i32 %m0 to i64; %at = mul i64 %m1, %w; %g = getelementptr inbounds i8, ptr %p, i64 %at; store i8 0, ptr %g"
STEPPED = (
    "%x0 = sext i32 %x to i64; %at = mul i64 %x0, %w; %first = getelementptr i8, ptr %p, i64 %at; "
    + loop(
        "store i8 0, ptr %g; %next = getelementptr {} i8, ptr %g, i64 {}",
        phi="%g = phi ptr [%first, %entry], [%next, %b]; ",
    )
)
ARRAY = (
    "%a = alloca [8 x <8 x i32>]; store <64 x i32> %v, ptr %a; {}%g = getelementptr <8 x i32>, ptr %a, i32 %x; "
    "store <8 x i32> %u, ptr %g; call void @sink(i32 0); "
    + kept("<64 x i32>", "%r = load <64 x i32>, ptr %a")
)
IN_A_VALUE = "{}%h = trunc i32 %x to i16; %o = shl i16 %h, {}; call void @sink(i32 0); " + kept(
    "<64 x i32>", "%r = WR(8, 64, %v, %u, %o)"
)


def ids(variable):
    return product(f"%id = load i64, ptr @{variable}; %a = lshr i64 %id, 1", "ss")


def fitted(cast):
    return both(
        lambda body: f"%f = {cast} i64 %w to i32; " + under("icmp ne i32 %f, 5", body),
        product("%a = freeze i64 %w", "ss"),
    )


# Each is a right pair, and then a wrong one that is as like it as can be.
TWINS = {
    "a branch on the way bounds a dividend": (
        both(lambda b: under("icmp sgt i32 %x, -1", b), DIVIDED),
        both(lambda b: under("icmp sgt i32 %x, -2", b), DIVIDED),
    ),
    "a branch says nothing after its join": (
        both(lambda b: under("icmp ult i32 %x, 100", b), DIVIDED),
        both(lambda b: under("icmp ult i32 %x, 100", b) + "; " + b.replace("%r", "%r2"), DIVIDED),
    ),
    "a branch says nothing of its other arm": (
        both(lambda b: under("icmp sge i32 %x, 0", b), DIVIDED),
        both(lambda b: under("icmp slt i32 %x, 0", b), DIVIDED),
    ),
    "a counter that cannot wrap stays positive": (
        both(lambda b: loop(b, "%x", test="ne"), COUNTED),
        both(lambda b: loop(b, "%x", test="ne", step="add"), COUNTED),
    ),
    "a truncation that decides a branch must fit": (fitted("trunc nsw"), fitted("trunc")),
    "a truncation with both flags fits both ways": (fitted("trunc nuw nsw"), fitted("trunc nuw")),
    "a group's id has 32 bits": (ids("__spirv_BuiltInWorkgroupId"), ids("table")),
    "the signs of a narrow product": (product("%a = sext i32 %x to i64", "ss"), product("%a = sext i32 %x to i64", "uu")),
    "a biased shift divides": tuple((DIVIDED[0], kept("i32", BIASED.format(bias))) for bias in (7, 6)),
    "a counter in 32 bits": tuple((f"%bound = {cast} i32 %x to i64; {WIDE_LOOP}", NARROW_LOOP) for cast in ("sext", "zext")),
    "a write stays inside its window": tuple(both(lambda b, n=n: tile_loop(b, n), NESTED) for n in ("4", "5")),
    "a loop is unrolled": tuple((loop(ROW.format("%i")), "; ".join(rows)) for rows in (ROWS, ROWS[:3])),
    "a loop is unrolled in order": tuple((loop(ROW.format("%i")), "; ".join(rows)) for rows in (ROWS, ROWS[::-1])),
    "lanes move in pairs": tuple((kept("<4 x i32>", SINGLY.format("%v")), kept("<4 x i32>", AS_PAIRS.format("%v", n))) for n in (3, 2)),
    "pairs spread poison unless it is frozen": tuple(
        (ONE_POISON + kept("<4 x i32>", SINGLY.format("%l")), ONE_POISON + kept("<4 x i32>", "%f = freeze <64 x i32> %l", AS_PAIRS.format(source, 3)))
        for source in ("%f", "%l")
    ),
    "reads of neighbours are one read": tuple(
        (kept("<2 x i32>", ELEMENTS), kept("<2 x i32>", "%k = and i32 %x, 60; %o = trunc i32 %k to i16; %o4 = add i16 %o, 4", f"%r = RD(2, 64, %v, {offset})"))
        for offset in ("%o", "%o4")
    ),
    "masks and shifts move bytes": tuple((kept("i32", BYTE), kept("i32", AS_BYTES.format(n))) for n in (2, 1)),
    "a mask does not hide poison": tuple(
        (f"%l = load i32, ptr %q; {kept('i32', '%r = and i32 %x, 255')}", kept("i32", f"%l = load i32, ptr %q; %a = and i32 %x, 255; %b = shl i32 {other}, 16; %d = and i32 %b, 65280; %r = or i32 %a, %d"))
        for other in ("%y", "%l")
    ),
    "an address steps from row to row": tuple((loop(ROW_OF.format("nsw")), STEPPED.format("", step)) for step in ("%w", "%x0")),
    "an index that may wrap does not step": tuple((loop(ROW_OF.format(flag)), STEPPED.format("", "%w")) for flag in ("nsw", "nuw")),
    "a step promises nothing": tuple((loop(ROW_OF.format("nsw")), STEPPED.format(flag, "%w")) for flag in ("", "inbounds")),
    "a private array becomes a value": tuple((ARRAY.format(""), IN_A_VALUE.format("", n)) for n in (5, 4)),
    "an array that escapes does not": (
        (ARRAY.format("store ptr %p, ptr %q; "), IN_A_VALUE.format("store ptr %p, ptr %q; ", 5)),
        (ARRAY.format("store ptr %a, ptr %q; "), IN_A_VALUE.format("%a = alloca [8 x <8 x i32>]; store ptr %a, ptr %q; ", 5)),
    ),
    "a store that is sure to follow vouches for an alignment": tuple(
        tuple(f"%r = load i64, ptr %p, align {align}; {between}store i64 %r, ptr %p, align 8" for align in (4, 8))
        for between in ("", "call void @sink(i32 0); ")
    ),
    "a branch bounds what goes from its arm to a phi": tuple(
        tuple(under(f"icmp sgt i32 %x, {least}", f"%d = {op}") + "; " + kept("i32", "%r = phi i32 [%d, %then], [%y, %entry]") for op in ("sdiv i32 %x, 8", "lshr i32 %x, 3"))
        for least in (-1, -2)
    ),
    "a read of a write is what was computed for it": tuple(
        tuple("%k = and i32 %x, 32; %o = trunc i32 %k to i16; %a = RD(8, 64, %v, %o); " + kept("<8 x i32>", rest) for rest in (
            "%b = add nsw <8 x i32> %a, %u; %d = WR(8, 64, %v, %b, %o); %r = RD(8, 64, %d, %o)", f"%r = {op} <8 x i32> %a, %u"))
        for op in ("add", "sub")
    ),
    "lanes that nothing reads may change": tuple((kept("<8 x i32>", DEAD.format("%v", n)), kept("<8 x i32>", DEAD.format("undef", n))) for n in (0, 4)),
}  # fmt: skip


def outcome(pair):
    return verdict(*map(kernel, pair), inputs=0, seconds=0).outcome


@pytest.mark.parametrize("name", TWINS)
def test_a_right_rewrite_is_proved_without_z3_and_its_wrong_twin_is_not(name):
    assert [outcome(pair) for pair in TWINS[name]] == ["proved", "undecided"]


def test_one_lemma_serves_every_lane():
    pytest.importorskip("z3")

    def pair(last):
        before = "%a = and <64 x i32> %v, %l; %b = or <64 x i32> %v, %l; %r = add <64 x i32> %a, %b"
        return [
            kernel(ONE_POISON + kept("<64 x i32>", b))
            for b in (before, f"%r = {last} <64 x i32> %v, %l")
        ]

    assert verdict(*pair("add"), inputs=0).reason == "with z3"
    assert verdict(*pair("or"), inputs=0).outcome == "undecided"


def test_the_search_gives_up_when_its_time_is_over(monkeypatch):
    def chain(last):
        lines = [f"%v{n + 1} = xor i32 %v{n}, %y" for n in range(99)]
        return kernel(kept("i32", f"%v0 = {last} i32 %x, %y", *lines, "%r = mul i32 %v99, %x"))

    assert verdict(chain("add nsw"), chain("add"), inputs=0, seconds=0).outcome == "proved"
    monkeypatch.setattr("genxpy.checker.prover.solving.goals._SECONDS", -9.0)
    assert "too unlike" in verdict(chain("add nsw"), chain("add"), inputs=0, seconds=0).reason


def test_wide_vectors_that_do_not_change_take_no_term_for_each_lane(monkeypatch):
    made, term = [], Terms.term
    monkeypatch.setattr(Terms, "term", lambda self, node: made.append(node) or term(self, node))

    def terms_for(lanes):
        type = f"<{lanes} x float>"
        body = f"%a = load {type}, ptr %q; %z = fadd {type} %s, %a; store {type} %z, ptr %p"
        phi = f"%s = phi {type} [zeroinitializer, %entry], [%z, %b]; "
        made.clear()
        assert (
            outcome([loop(body, "%x", phi, step=step) for step in ("add nsw", "add")]) == "proved"
        )
        return len(made)

    assert terms_for(512) == terms_for(4)


def test_the_default_pipeline_is_proved_on_loops_round_tiles_with_raw_sends():
    run = genxpy.run_passes(genxpy.parse(tiled_kernel(2)), "default", settings={"check": True})
    assert run.remarks == ["checked: 1 proved"]
