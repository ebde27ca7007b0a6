"""Live lanes, on cases worked out from the lane formula."""

import pytest

import genxpy
from genxpy.analysis import live_lanes
from tests.support.region_cases import expand

X, Z = "<8 x i32>", "<4 x i32>"
ALL = tuple(range(8))


def lanes(text, name="x", function="f", **options):
    found = genxpy.parse(expand(text)).function(function)
    [value] = [v for v in (*found.arguments, *found.instructions) if v.name == name]
    return live_lanes(found, **options).lanes(value)


def returning_lanes_1_and_2(body, more=""):
    head = f"define <2 x i32> @f({X} %x, {X} %y, {Z} %z, <4 x i1> %m, i1 %c, i16 %at) {{\nentry:"
    return f"{head}\n{body}\n%r = rd <2 x i32> ({X} %v, <0;2,1>, 4)\nret <2 x i32> %r\n}}\n{more}"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (f"%v = add {X} %x, %y", (1, 2)),
        (f"%v = add {X} %y, %y", ()),
        (f"%v = udiv {X} %y, %x", ALL),
        (f"%v = rd {X} ({X} %x, <1;2,4>, 0)", (1, 4)),
        (f"%v = rd {X} ({X} %x, <0;8,0>, %at)", ALL),
        (f"%v = wr ({X} %x, {Z} %z, <0;4,2>, 0)", (1,)),
        (f"%v = wr ({X} %x, {Z} %z, <0;4,2>, 0, <4 x i1> %m)", (1, 2)),
        (f"%v = wr ({X} %x, {Z} %z, <0;4,2>, %at)", (1, 2)),
        (f"%v = wr ({X} %y, {X} %x, <0;4,1>, 0)", (5, 6)),  # the last writer of a lane wins
        (f"%v = insertelement {X} %x, i32 0, i32 2", (1,)),
        (f"%v = select <8 x i1> <i1 1, i1 0, i1 1, i1 1, i1 1, i1 1, i1 1, i1 1>, {X} %x, {X} %y", (2,)),  # noqa: E501
        (f"%v = shufflevector {X} %y, {X} %x, {X} <i32 8, i32 15, i32 0, i32 9, i32 9, i32 9, i32 9, i32 9>", (7,)),  # noqa: E501
        (f"%w = bitcast {X} %x to <4 x i64>\n%s = add <4 x i64> %w, %w\n%v = bitcast <4 x i64> %s to {X}", (0, 1, 2, 3)),  # noqa: E501
    ],
)  # fmt: skip
def test_lanes_go_back_through(body, expected):
    assert lanes(returning_lanes_1_and_2(body)) == expected


def test_a_loop_that_moves_lanes_makes_more_of_them_live():
    body = f"""br label %loop
loop:
%v = phi {X} [%x, %entry], [%w, %loop]
%a = rd {Z} ({X} %v, <0;4,1>, 12)
%w = wr ({X} %v, {Z} %a, <0;4,1>, 0)
br i1 %c, label %loop, label %done
done:"""
    assert lanes(returning_lanes_1_and_2(body)) == (1, 2, 4, 5)


@pytest.mark.parametrize(
    ("linkage", "attribute", "expected"),
    [("internal", "", (1, 2)), ("", "", ALL), ("weak", "", ALL), ("internal", "noundef", ALL)],
)
def test_lanes_go_through_a_call_whose_callers_and_body_are_known(linkage, attribute, expected):
    callee = f"define {linkage} {X} @g({X} {attribute} %a) {{\n%b = add {X} %a, %a\nret {X} %b\n}}"
    text = returning_lanes_1_and_2(f"%v = call {X} @g({X} %x)", callee)
    assert lanes(text) == expected
    assert lanes(text, through_calls=False) == ALL


def test_lanewise_intrinsics_pass_lanes_on_and_others_need_all():
    for name, expected in ("genx.absi", (1, 2)), ("genx.mxfp.reduce.32x32", ALL):
        callee = f"{X} @llvm.{name}.v8i32"
        text = returning_lanes_1_and_2(f"%v = call {callee}({X} %x)", f"declare {callee}({X})")
        assert lanes(text) == expected


def test_the_result_is_cached_until_the_function_changes():
    function = genxpy.parse(expand(returning_lanes_1_and_2(f"%v = add {X} %x, %y"))).function("f")
    x, y = function.arguments[:2]
    assert live_lanes(function) is live_lanes(function)
    function.instructions[0].set_operand(0, y)
    assert live_lanes(function).lanes(x) == ()
