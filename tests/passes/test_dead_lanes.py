"""What `dead-lanes` removes, and what it must not."""

import pytest

from tests.support.region_cases import after, expand, summary

X, Z = "<8 x i32>", "<4 x i32>"


def function(body, more=""):
    last = f"%r = rd {Z} ({X} %v, <0;4,1>, 0)\nret {Z} %r"
    head = f"define {Z} @f({X} %x, {X} %y, {Z} %z, i1 %c, i16 %at)"
    return f"{head} {{\nentry:\n{body}\n{last}\n}}\n{more}"


def test_a_write_goes_with_the_work_that_fed_it():
    body = f"""%s = mul {Z} %z, %z
%w = wr ({X} %x, {Z} %s, <0;4,1>, 16)
%v = select i1 %c, {X} %w, {X} %y"""
    assert summary(after("dead-lanes", function(body)))[0] == "select %c %x %y"


def test_a_write_in_a_loop_goes_though_it_feeds_itself():
    body = f"""br label %loop
loop:
%p = phi {X} [%x, %entry], [%v, %loop]
%a = rd {Z} ({X} %p, <0;4,1>, 16)
%s = add {Z} %a, %z
%v = wr ({X} %p, {Z} %s, <0;4,1>, 16)
br i1 %c, label %loop, label %done
done:"""
    lines = summary(after("dead-lanes", function(body)))
    assert [line.split()[0] for line in lines] == ["br", "phi", "br", "rd", "ret"]


def test_an_old_value_that_never_shows_becomes_undef():
    body = f"%s = add {X} %x, %y\n%v = wr ({X} %s, {Z} %z, <0;4,1>, 0)"
    assert summary(after("dead-lanes", function(body)))[0] == "wr undef %z <0;4,1> 0"


def test_arithmetic_narrows_to_the_lanes_that_are_read():
    body = f"%a = xor {X} %x, splat (i32 5)\n%v = mul nsw {X} %a, %a"
    module = after("dead-lanes", function(body))
    ops = module.function("f").instructions
    assert [(op.opcode, str(op.type)) for op in ops[:3]] == [("call", Z), ("xor", Z), ("mul", Z)]
    assert ops[2].flags == ("nsw",)


@pytest.mark.parametrize(
    ("body", "more"),
    [
        (f"%v = add {X} %x, %y", ""),  # narrowing would take one more region, and save little
        (f"%v = wr ({X} %x, {Z} %z, <0;4,1>, %at)", ""),
        (f"%w = wr ({X} undef, {Z} %z, <0;4,1>, 16)\n%v = udiv {X} %x, %w", ""),
        (
            f"%w = wr ({X} %x, {Z} %z, <0;4,1>, 16)\n%v = call {X} @g({X} %w)",
            f"define internal {X} @g({X} %a) {{\nret {X} %a\n}}",
        ),
    ],
)
def test_it_leaves_what_may_matter(body, more):
    text = function(body, more)
    assert str(after("dead-lanes", text)) == expand(text)
