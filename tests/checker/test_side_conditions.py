"""Pairs that differ only on a rare path, or by undef or poison. None of them is proved."""

import pytest

from tests.checker.pairs import verdict


def outcome(before, after):
    return verdict(before, after, inputs=0).outcome


def function(body):
    parameters = "i32 noundef %x, i32 noundef %y, i1 noundef %c, <8 x i32> %v, i16 noundef %o"
    return f"define i32 @f({parameters}) {{; entry:; {body}; }}; declare void @llvm.assume(i1); "


@pytest.mark.parametrize(("choice", "expected"), [("7", "proved"), ("undef", "undecided")])
def test_two_uses_of_undef_do_not_cancel(choice, expected):
    before = "%r = add i32 %x, %y; ret i32 %r"
    after = (
        f"%u = select i1 %c, i32 {choice}, i32 %y; %a = add i32 %x, %u; %b = sub i32 %y, %u; "
        "%r = add i32 %a, %b; ret i32 %r"
    )
    assert outcome(function(before), function(after)) == expected


@pytest.mark.parametrize(("arm", "expected"), [("%x", "proved"), ("%back", "undecided")])
def test_an_arm_that_may_be_poison_does_not_stand_for_the_other(arm, expected):
    start = "%bit = shl i32 1, %y; %sum = add i32 %x, %bit; %back = sub i32 %sum, %bit; "
    before = start + "%r = select i1 %c, i32 %back, i32 %x; ret i32 %r"
    assert outcome(function(before), function(f"{start}ret i32 {arm}")) == expected


@pytest.mark.parametrize("result", [1, 2])
def test_a_loop_that_may_end_in_either_of_two_laps_has_no_one_result(result):
    before = (
        "br label %loop; loop:; %i = phi i32 [0, %entry], [%n, %latch]; "
        "%last = icmp eq i32 %i, 2; br i1 %last, label %test, label %maybe; "
        "maybe:; br i1 %c, label %test, label %latch; "
        "test:; %go = icmp uge i32 %i, 1; br i1 %go, label %done, label %latch; "
        "latch:; %ok = icmp ult i32 %i, 2; call void @llvm.assume(i1 %ok); %n = add i32 %i, 1; "
        "br label %loop; done:; ret i32 %i"
    )
    assert outcome(function(before), function(f"ret i32 {result}")) == "undecided"


def reads(first, second, third):
    """Reads before a branch and in its two arms, each with a parent width, or `None`."""

    def read(name, width):
        call = "call <4 x i32> @llvm.genx.rdregioni.a(<8 x i32> %v, i32 0, i32 4, i32 1, i16 %o"
        return "" if width is None else f"%{name} = {call}, i32 {width}); "

    def arm(name, width, lane):
        source = "early" if width is None else f"{name}.row"
        return (
            f"{name}:; {read(source, width)}"
            f"%{name}.lane = extractelement <4 x i32> %{source}, i32 {lane}; ret i32 %{name}.lane"
        )

    branch = "br i1 %c, label %then, label %else; "
    return function(
        f"{read('early', first)}{branch}{arm('then', second, 2)}; {arm('else', third, 3)}"
    )


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ((None, 4, 0), (0, None, None), "proved"),
        ((None, 4, 0), (0, 4, None), "proved"),
        ((4, None, None), (None, 4, 4), "proved"),
        ((None, 4, 0), (4, None, None), "undecided"),
        ((None, 4, 0), (None, 4, 4), "undecided"),
    ],
)
def test_a_parent_width_holds_only_where_before_gives_it(before, after, expected):
    assert outcome(reads(*before), reads(*after)) == expected


_MODULE = (
    "@local = addrspace(3) global i32 undef; @pair = constant [2 x i32] [i32 1, i32 2], align 8; "
    "@out = global i32 0; @index = global i64 0; "
    "declare i32 @llvm.ctpop.i32(i32); declare i32 @llvm.vector.reduce.and.v2i32(<2 x i32>); "
    "define i32 @mask(i32 %a) {; %r = and i32 %a, 0; ret i32 %r; }; "
    "!0 = !{i32 0, i32 2}; !1 = !{!2}; !2 = !{i32 4469}; "
)
_HALVES = "%a = and i32 %w, 1; %b = and i32 %w, 2; %r = or i32 %a, %b"
_SCALED = "%m = mul nsw i64 %i, 4; %g = getelementptr i8, ptr @out, i64 %m"
_CAST = (
    "%g = addrspacecast ptr addrspace(3) @local to ptr addrspace({0}); "
    "store i32 %x, ptr addrspace({0}) %g"
)
_INDEX = "%i = load i64, ptr @index; "
_LOAD = "; %r = load i32, ptr %g"

# A body, what stands for `$` in BEFORE, what rightly does in AFTER, and what wrongly does.
_CHANGES = {
    "range of a call": ("%r = call i32 @llvm.ctpop.i32(i32 %x)$", "", "", ", !range !0"),
    "range of a region": (
        "%q = READ(%v, 0)$; %r = extractelement <4 x i32> %q, i32 0", "", "", ", !range !0"
    ),
    "no wrap as a decoration": ("%r = add i32 %x, %y$", "", "", ", !spirv.Decorations !1"),
    "poison in a reduction": (
        "%w = insertelement <2 x i32> <i32 $, i32 0>, i32 %x, i32 1; "
        "%r = call i32 @llvm.vector.reduce.and.v2i32(<2 x i32> %w)",
        "undef", "7", "poison",
    ),
    "poison for a callee": ("%r = call i32 @mask(i32 $)", "undef", "7", "poison"),
    "alignment of a constant": (
        f"%g = getelementptr i32, ptr @pair, i32 1{_LOAD}, align $", "2", "4", "8"
    ),
    "local memory as global": (
        "$; %r = add i32 %x, 0",
        "store i32 %x, ptr addrspace(3) @local",
        _CAST.format(4),
        _CAST.format(1),
    ),
    "a constant index that wraps": (
        f"%g = getelementptr ${_LOAD}",
        "inbounds i32, ptr @out, i64 0",
        f"i32, ptr @out, i64 {1 << 62}",
        f"inbounds i32, ptr @out, i64 {1 << 62}",
    ),
}  # fmt: skip


def changed(body, old, new):
    sides = [function(f"{body.replace('$', part)}; ret i32 %r") + _MODULE for part in (old, new)]
    return outcome(*sides)


@pytest.mark.parametrize("name", _CHANGES)
def test_after_may_not_be_less_defined(name):
    body, old, right, wrong = _CHANGES[name]
    assert changed(body, old, right) == "proved"
    assert changed(body, old, wrong) == "undecided"


@pytest.mark.parametrize(("flag", "expected"), [("inbounds", "proved"), ("nuw", "undecided")])
def test_an_unsigned_address_says_nothing_of_signed_wrap(flag, expected):
    before = f"%g = getelementptr {flag} i32, ptr @out, i64 %i"
    assert changed(f"{_INDEX}${_LOAD}", before, _SCALED) == expected


@pytest.mark.parametrize(("choice", "expected"), [("-1", "proved"), ("undef", "undecided")])
def test_bits_of_undef_are_not_taken_one_by_one(choice, expected):
    body = f"%u = select i1 %c, i32 {choice}, i32 0; %w = ashr i32 %u, 31; $"
    assert changed(body, "%r = and i32 %w, 3", _HALVES) == expected


@pytest.mark.parametrize(("place", "expected"), [("@out", "proved"), ("%a", "undecided")])
def test_unset_private_memory_is_not_used_twice(place, expected):
    body = f"%a = alloca i32; %u = load i32, ptr {place}; %r = $"
    assert changed(body, "mul i32 %u, 2", "add i32 %u, %u") == expected


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [("%square", "%size", "proved"), ("%size", "%square", "undecided")],
)
def test_a_nan_may_have_either_sign(old, new, expected):
    body = (
        "define half @f(half noundef %h) {{; %square = fmul half %h, %h; "
        "%size = call half @llvm.fabs.f16(half %square); ret half {}; }}; "
        "declare half @llvm.fabs.f16(half); "
    )
    assert outcome(body.format(old), body.format(new)) == expected
