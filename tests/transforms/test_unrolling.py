"""Trip counts and unrolled loops, judged by LLVM's JIT."""

import random

import pytest

import genxpy
from genxpy import GenxpyError
from genxpy.analysis import cycles, trip_count
from genxpy.transforms import unroll_loop
from tests.support.rewriting import body, define
from tests.transforms.programs import counted_loop, keeps_results, random_functions, results, valid

SUM = """a:; br label %b; b:; %i = phi i32 [ 0, %a ], [ %j, %b ];
%s = phi i32 [ %x, %a ], [ %t, %b ]; %t = mul i32 %s, %i; %j = add i32 %i, 1;
%c = icmp ult i32 %j, BOUND; br i1 %c, label %b, label %d; d:; ret i32 %t"""


def only_loop(function):
    (loop,) = cycles(function)
    return loop


def summing(bound):
    return genxpy.parse(define("i32 @f(i32 %x, i32 %y)", SUM.replace("BOUND", bound)))


@pytest.fixture(scope="module")
def bounded():
    """The random loops that have a bound, by name: the text, the exact count and the bound."""
    found = {}
    for text in map(counted_loop, range(250)):
        loop = only_loop(function := genxpy.parse(text).definitions[0])
        if most := trip_count(loop, at_most=True):
            found[function.name] = text, trip_count(loop), most
    return found


def test_the_trip_count_is_how_often_the_header_runs(bounded):
    ran = results("".join(text for text, _, _ in bounded.values()), list(bounded))
    for name, (text, exact, most) in bounded.items():
        runs = {result & 0xFFF for result in ran[name]}
        assert max(runs) <= most and (exact is None) == ("br i1 %rare" in text), text
        assert exact is None or runs == {exact}, text
    assert sum(most > 2 for _, _, most in bounded.values()) > 50


@pytest.mark.parametrize("times", [None, 2, 3])
def test_unrolling_keeps_what_counted_loops_compute(bounded, times):
    def unroll(module):
        for function in module.definitions:
            unroll_loop(only_loop(function), times)
            assert times or not list(cycles(function))

    keeps_results("".join(text for text, _, most in bounded.values() if 1 < most < 20), unroll)


def test_any_reducible_loop_can_be_repeated():
    def unroll(module):
        rng, done = random.Random(0), 0
        for function in module.definitions * 2:
            if loops := [loop for loop in cycles(function) if loop.is_reducible]:
                unroll_loop(rng.choice(loops), rng.choice([2, 3]))
                done += 1
        assert done > 20

    keeps_results(random_functions(range(40)), unroll)


def test_a_whole_loop_becomes_one_block_with_constant_counters():
    module = summing("3")
    unroll_loop(only_loop(module.function("f")))
    genxpy.run_passes(module, "dce")
    assert body(valid(module)) == (
        "a:; %t = mul i32 %x, 0; %t.1 = mul i32 %t, 1; %t.2 = mul i32 %t.1, 2; ret i32 %t.2"
    )


def test_a_repeated_body_keeps_only_the_test_that_can_leave():
    module = summing("8")
    unroll_loop(only_loop(function := module.function("f")), 4)
    assert valid(module).count("br i1") == 1 and trip_count(only_loop(function)) == 2


def test_what_cannot_be_unrolled_is_refused():
    with pytest.raises(GenxpyError, match="trip count is not a constant; pass times="):
        unroll_loop(only_loop(summing("%y").function("f")))
    with pytest.raises(GenxpyError, match="over 1,000,000 instructions"):
        unroll_loop(only_loop(summing("100000000").function("f")))
    unroll_loop(loop := only_loop(summing("8").function("f")), 2)
    with pytest.raises(GenxpyError, match="has changed since this loop was found"):
        unroll_loop(loop, 2)


@pytest.mark.parametrize("count", [1, 7, 8])
def test_a_count_is_only_a_bound_however_many_other_tests_are_joined_to_it(count):
    joins = "".join(f"%c{n + 1} = and i1 %c{n}, %p; " for n in range(count))
    text = SUM.replace("%c =", "%c0 =").replace("BOUND; ", f"4; {joins}")
    text = text.replace("br i1 %c", f"br i1 %c{count}")
    function = genxpy.parse(define("i32 @f(i32 %x, i1 %p)", text)).definitions[0]
    assert trip_count(only_loop(function)) is None


@pytest.mark.parametrize("start", ["undef", "poison"])
def test_a_counter_that_starts_at_any_number_gives_no_trip_count(start):
    text = SUM.replace("a:;", f"a:; %any = freeze i32 {start};").replace(
        "[ 0, %a ]", "[ %any, %a ]"
    )
    module = genxpy.parse(define("i32 @f(i32 %x)", text.replace("BOUND", "3")))
    assert trip_count(only_loop(module.function("f")), at_most=True) is None
