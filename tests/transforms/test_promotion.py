"""Allocas that become values, judged by LLVM's JIT."""

import random
import re

import pytest

import genxpy
from genxpy import GenxpyError
from genxpy.transforms import promote_allocas
from tests.support.graphs import random_function
from tests.support.rewriting import body, define
from tests.transforms.programs import DEBUG_FORMS, keeps_results, valid

SLOTS = """  %m = alloca [3 x i32]
  %p0 = bitcast [3 x i32]* %m to i32*
  %p1 = getelementptr [3 x i32], [3 x i32]* %m, i32 0, i32 1
  %p2 = getelementptr i32, i32* %p1, i32 1
  %v2 = bitcast i32* %p2 to <2 x i16>*
  store i32 1, i32* %p0
  store i32 %x, i32* %p1
  store <2 x i16> <i16 3, i16 4>, <2 x i16>* %v2
"""


def with_memory(seed):
    """A random function in which blocks also load, store and copy three slots of one alloca."""
    rng = random.Random(seed)

    def through_memory(match):
        n, p, q = match[1], rng.randrange(3), rng.randrange(3)
        stored = rng.choice([f"%l{n}", f"%m{n}", None, None])
        lines = [f"%l{n} = load i32, i32* %p{p}", f"%sum{n} = add i32 {match[2]}"]
        lines += [f"store i32 {stored}, i32* %p{q}"] if stored else []
        return "\n  ".join([*lines, f"%h{n} = xor i32 %sum{n}, %l{n}"])

    text = re.sub(r"%h(\d+) = add i32 (.*)", through_memory, random_function(seed, f"f{seed}"))
    return text.replace("b0:\n", "b0:\n" + SLOTS)


def test_promotion_keeps_what_random_functions_compute():
    def promote(module):
        assert [promote_allocas(function) for function in module.definitions] == [1] * 40

    after = str(keeps_results("".join(map(with_memory, range(40))), promote))
    assert not re.search("alloca|load|store", after)


def test_a_value_that_no_loop_changes_gets_no_phi():
    statements = """a:; %p = alloca i32; %pp = alloca i32*; store i32* %p, i32** %pp;
    %q = load i32*, i32** %pp; store i32 %x, i32* %q; br label %b;
    b:; %v = load i32, i32* %p; store i32 %v, i32* %p; br i1 %c, label %b, label %d;
    d:; ret i32 %v"""
    module = genxpy.parse(define("i32 @f(i32 %x, i1 %c)", statements))
    assert promote_allocas(module.function("f")) == 2
    assert (
        body(valid(module)) == "a:; br label %b; b:; br i1 %c, label %b, label %d; d:; ret i32 %x"
    )


@pytest.mark.parametrize("form", DEBUG_FORMS.values(), ids=DEBUG_FORMS)
def test_the_variable_of_an_alloca_follows_its_values(form):
    module = genxpy.parse(form())
    promote_allocas(module.function("twice"))
    after = body(valid(module), "twice")
    assert "declare" not in after and re.search(r"dbg.value\((metadata )?i32 %y,", after)


@pytest.mark.parametrize(
    ("use", "reason"),
    [
        ("call void @g(ptr %p)", "is no plain load or store"),
        ("store volatile i64 0, ptr %p", "is no plain load or store"),
        ("store ptr %p, ptr %p", "is no plain load or store"),
        ("store i64 0, ptr %p; store i32 0, ptr %p", "both as i64 and as i32"),
        ("%q = getelementptr i8, ptr %p, i32 4; store i64 0, ptr %q", "lie outside"),
        (
            "%q = getelementptr i8, ptr %p, i32 4; store i8 0, ptr %q; store i64 0, ptr %p",
            "overlap",
        ),
    ],
)
def test_other_allocas_stay_or_are_refused(use, reason):
    text = define("void @f()", f"%p = alloca i64; {use}; ret void", "declare void @g(ptr)")
    function = genxpy.parse(text).function("f")
    assert promote_allocas(function) == 0
    with pytest.raises(GenxpyError, match=reason):
        promote_allocas(function, [function.entry.first])
    assert str(function.module) == text


def test_only_an_alloca_can_be_promoted():
    (function,) = genxpy.parse("define ptr @f() { %p = freeze ptr null\n ret ptr %p }").definitions
    with pytest.raises(TypeError, match="expected an alloca"):
        promote_allocas(function, [function.entry.first])
