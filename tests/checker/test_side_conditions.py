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
