"""The table of restrictions, and its use with the values of one run."""

import random

import pytest

import genxpy
from genxpy.analysis.memory.view import Shape
from genxpy.analysis.restrictions.checking import limits, violations
from genxpy.analysis.restrictions.readings import Reading
from genxpy.genx import builtin_catalogue
from genxpy.genx.restrictions import Allowed, by_subject

PVC = builtin_catalogue().target("pvc")
BLOCK = """
define <32 x i16> @f(i64 %base, i32 %width, i32 %height, i32 %pitch, i32 %x) {
  %r = call <32 x i16> @llvm.genx.lsc.load2d.stateless.v32i16.i1.i64(i1 true, i8 0, i8 0, i8 2,
    i8 1, i8 1, i16 16, i16 2, i8 0, i64 %base, i32 %width, i32 %height, i32 %pitch, i32 %x, i32 0)
  ret <32 x i16> %r
}
declare <32 x i16> @llvm.genx.lsc.load2d.stateless.v32i16.i1.i64(i1, i8, i8, i8, i8, i8, i16, i16,
  i8, i64, i32, i32, i32, i32, i32)
"""
RIGHT = {"base": 4096, "width": 127, "height": 9, "pitch": 127, "x": 2**32 - 2}


def first_call(text):
    return genxpy.parse(text).function("f").entry.first


@pytest.mark.parametrize(
    ("text", "known", "may_hold"),
    [
        ("1..8", 8, True),
        ("1..8", range(9, 20), False),
        ("1..8", range(8, 20), True),
        ("%4", range(2, 99, 4), False),
        ("%4", range(2, 99, 2), True),
        ("..64|256", 256, True),
        ("!d8|d16", "d8", False),
        ("!16", range(16, 33, 16), True),
        ("-3..3", -4, False),
        ("other..", 9, False),
        ("unknown..", 9, True),
    ],
)
def test_a_quantity_is_only_ruled_out_if_no_value_of_it_fits(text, known, may_hold):
    assert Allowed.parse(text).may_hold(known, {"other": range(10, 20)}.get) is may_hold


def test_each_subject_names_an_operation():
    records = [*builtin_catalogue().operations.values(), *genxpy.genx.catalogue.opcodes().values()]
    held = {id(restriction) for record in records for restriction in record.restrictions}
    assert [s for s, rows in by_subject().items() if id(rows[0]) not in held] == ["kernel"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"base": 4100}, "the surface's address is 0x1004, but must be a multiple of 64"),
        ({"width": 39}, "the surface width is 40, but should be at least 64"),
        ({"pitch": 63}, "the surface pitch is 64, but should be at least 128"),
        ({"pitch": 135}, "the surface pitch is 136, but should be a multiple of 16"),
        ({"x": 2**32 - 1}, "x is -1, but must be a multiple of 2"),
    ],
)
def test_the_values_of_a_run_break_a_restriction(change, message):
    op = first_call(BLOCK)
    assert violations(op, PVC, lambda field: RIGHT.get(field.value.name, 0)) == []
    (found,) = violations(op, PVC, lambda field: (RIGHT | change).get(field.value.name, 0))
    assert (found.rule, found.message) == ("block-2d-shape", message)


def test_the_limits_for_compiled_code_agree_with_the_restrictions():
    op, rng, outcomes = first_call(BLOCK), random.Random(1), set()
    quick = limits(op, PVC)
    for _ in range(300):
        name = rng.choice(list(RIGHT))
        values = RIGHT | {name: (RIGHT[name] + rng.choice([1, 2, 8, 64, -64, 2**24])) % 2**32}

        def read(field, values=values):
            return values.get(field.value.name, 0)

        def number(end, default=None):
            return end.value(read) if isinstance(end, Reading) else default if end is None else end

        passes = all(
            number(low, -(2**64)) <= number(x) <= number(high, 2**64) and not number(x) % multiple
            for x, low, high, multiple in quick
        )
        assert passes == (not violations(op, PVC, read))
        outcomes.add(passes)
    assert outcomes == {True, False}


def test_a_barrier_counts_no_more_threads_than_the_group_has():
    op = first_call("""
define void @f(i8 %n) {
  call void @llvm.genx.nbarrier.arrive(i8 1, i8 0, i8 %n, i8 2)
  ret void
}
declare void @llvm.genx.nbarrier.arrive(i8, i8, i8, i8)""")

    def read(field):
        return 3 if field.value.name else field.value.unsigned

    assert violations(op, PVC, read, group_threads=4) == []
    (found,) = violations(op, PVC, read, group_threads=2)
    assert found.message == "the number of producers is 3, but must be 1 to 2"


def test_a_block_extends_to_its_last_element():
    rng = random.Random(2)
    for _ in range(200):
        sizes = rng.choice([1, 2, 4, 8]), rng.randint(1, 9), rng.randint(1, 9), rng.randint(1, 3)
        shape = Shape(*sizes, rng.random() < 0.3, rng.random() < 0.3)
        assert shape.extent == (max(at for at, _, _ in shape.places()) + 1) * shape.element


def test_the_large_register_file_halves_a_work_group():
    assert (PVC.group_threads(), PVC.group_threads(256)) == (64, 32)
