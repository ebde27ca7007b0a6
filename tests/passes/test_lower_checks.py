"""`lower-checks`."""

import pytest

import genxpy
from tests.support.jit import Jit
from tests.support.rewriting import body, define, rewritten

NAN = float("nan")
ANY = """define i1 @any(<2 x i1> %v) {
  %bits = bitcast <2 x i1> %v to i2
  %any = icmp ne i2 %bits, 0
  ret i1 %any
}"""


def checked(name, type, count):
    parameters = ", ".join(f"{type} %{p}" for p in "ab"[:count])
    declaration = f"declare void @{name}({', '.join([type] * count)})"
    return define(
        f"i1 @f({parameters})", f"call void @{name}({parameters}); ret i1 true", declaration
    )


def holds(text, *arguments):
    """Runs the lowered text, with a return in place of the trap, which would end the tests."""
    text = text.replace("call void @llvm.trap()\n  unreachable", "ret i1 false")
    text = text.replace("call i1 @llvm.genx.any.v2i1", "call i1 @any")
    return Jit(f"{text}\n{ANY}").call("f", *arguments)


@pytest.mark.parametrize(
    ("name", "type", "good", "bad"),
    [
        ("genxpy.check.eq", "i32", (3, 3), (3, 4)),
        ("genxpy.check.ne.i8", "i8", (3, 4), (3, 3)),
        ("genxpy.check.nz", "i64", (1 << 40,), (0,)),
        ("genxpy.check.nz", "i8*", (8,), (0,)),
        ("genxpy.check.nz", "i1", (1,), (0,)),
        ("genxpy.fail.if", "i1", (0,), (1,)),
        ("genxpy.fail.if", "<1 x i1>", ([0],), ([1],)),
        ("genxpy.fail.if", "<2 x i1>", ([0, 0],), ([0, 1],)),
        ("genxpy.check.eq", "<2 x i32>", ([1, 2], [1, 2]), ([1, 2], [1, 3])),
        ("genxpy.check.ne", "<2 x i32>", ([1, 2], [2, 1]), ([1, 2], [1, 3])),
        ("genxpy.check.eq", "float", (0.0, -0.0), (NAN, NAN)),
        ("genxpy.check.ne", "float", (NAN, NAN), (0.0, -0.0)),
    ],
)
def test_a_check_traps_exactly_when_it_fails(name, type, good, bad):
    after = rewritten(checked(name, type, len(good)), "lower-checks")
    assert "genxpy." not in after
    assert (holds(after, *good), holds(after, *bad)) == (1, 0)


def test_splitting_keeps_phis_right_and_allocas_in_the_entry():
    text = define(
        "i32 @f(i1 %c, i32 %x)",
        "e:; call void @genxpy.fail.if(i1 %c); %m = alloca i32; "
        "%y = call i32 @genxpy.check.nz(i32 %x); br label %z; "
        "z:; %r = phi i32 [%y, %e]; ret i32 %r",
        "declare void @genxpy.fail.if(i1)\ndeclare i32 @genxpy.check.nz(i32)",
    )
    after = body(rewritten(text, "lower-checks"))
    assert after.startswith("e:; %m = alloca i32; br i1 %c, label %trap, label %checked; checked:")
    assert "%r = phi i32 [ %x, %checked1 ]" in after
    assert after.count("@llvm.trap") == 1


@pytest.mark.parametrize(
    ("name", "type", "count", "message"),
    [
        ("genxpy.check.eqq", "i32", 2, "did you mean 'genxpy.check.eq'"),
        ("genxpy.check.eq", "i32", 1, "takes two arguments of one type"),
        ("genxpy.check.nz", "i32", 0, "takes one argument"),
        ("genxpy.check.nz", "{ i32 }", 1, "compares integers, floats or pointers"),
    ],
)
def test_a_malformed_check_is_an_error_at_its_line(name, type, count, message):
    with pytest.raises(genxpy.GenxpyError, match=message) as caught:
        genxpy.run_passes(genxpy.parse(checked(name, type, count)), "lower-checks")
    assert caught.value.line == 2


def test_a_check_called_through_a_cast_is_lowered_too():
    text = define(
        "void @f(i8* %p)",
        "call void bitcast (void (i32*)* @genxpy.check.nz to void (i8*)*)(i8* %p); ret void",
        "declare void @genxpy.check.nz(i32*)",
    )
    after = rewritten(text, "lower-checks")
    assert "icmp eq i8* %p, null" in after
    assert "genxpy." not in after
