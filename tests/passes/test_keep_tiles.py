import random

import pytest

from tests.support.gen_code import VECTOR_CODE, compared, fired
from tests.support.shorthand import expand

TILE, ROW = "<128 x i32>", "<16 x i32>"


def swap(number, offset="shl i32 %b, 6", rest=""):
    """Overwrites one row of a tile, and on one side of a branch reads another of the old tile."""
    return f"""define {TILE} @f{number}({TILE} %x, {ROW} %y, i32 %a, i32 %b) {VECTOR_CODE} {{
entry:
  %tile = add {TILE} %x, %x
  %first = trunc i32 %a to i16
  %to = shl i16 %first, 6
  %new = wr ({TILE} %tile, {ROW} %y, <0;16,1>, %to)
  %skip = icmp eq i32 %b, 0
  br i1 %skip, label %done, label %read
read:
  %wide = {offset}
  %from = trunc i32 %wide to i16
  %row = rd {ROW} ({TILE} %tile, <0;16,1>, %from)
  %both = wr ({TILE} %new, {ROW} %row, <0;16,1>, 0)
  {rest}
  br label %done
done:
  %r = phi {TILE} [ %new, %entry ], [ %both, %read ]
  ret {TILE} %r
}}"""


def test_a_row_is_read_before_its_tile_changes():
    offsets = ["shl i32 %b, 6", "mul nsw i32 %a, 64", "and i32 %a, 4", "udiv i32 256, %b"]

    def inputs(rng: random.Random, number):
        lanes = [[rng.getrandbits(32) for _ in range(count)] for count in (128, 16)]
        return [*lanes, rng.randrange(8), rng.choice([0, 1, 2, 4])]

    functions = [swap(number, offset) for number, offset in enumerate(offsets)]
    assert compared(functions, "keep-tiles", inputs, runs=20)["read_early"] == 3


def test_nothing_moves_if_the_old_tile_is_needed_anyway():
    assert not fired(swap(0, rest=f"%sum = add {TILE} %tile, %new"), "keep-tiles")[0]


@pytest.mark.parametrize(
    "promise", [("%row = call", "%row = call noundef"), ("%from, i32 undef", "%from, i32 16")]
)
def test_a_promise_stays_behind_the_branch_that_may_make_it_true(promise):
    text = expand(swap(0))
    assert fired(text, "keep-tiles")[0] == {"read_early"}
    assert not fired(text.replace(*promise), "keep-tiles")[0]


@pytest.mark.parametrize("between", ["", "call void @may_end()"])
def test_a_promise_stays_behind_a_call_that_may_not_return(between):
    text = expand(swap(0)).replace("%row = call", "%row = call noundef")
    text = text.replace("br i1 %skip, label %done, label %read\nread:", between)
    text = text.replace("[ %new, %entry ], [ %both, %read ]", "[ %both, %entry ]")
    found, _ = fired(text + "\ndeclare void @may_end()", "keep-tiles")
    assert found == (set() if between else {"read_early"})


def test_a_field_of_a_header_is_counted_up_in_place():
    text = """define i32 @f(<16 x i32> %header, <1 x i32> %x) {
  %set = wr (<16 x i32> %header, <1 x i32> %x, <0;1,1>, 20)
  %field = rd <1 x i32> (<16 x i32> %set, <0;1,1>, 20)
  %scalar = extractelement <1 x i32> %field, i32 0
  ret i32 %scalar
}"""
    assert not fired(text, "collapse-regions")[0]
    assert fired(text.replace("16 x", "32 x"), "collapse-regions")[0] == {"read_from_origin"}


def test_float_arithmetic_stays_behind_a_change_of_the_rounding():
    offset = """add i32 0, 0
  call void asm sideeffect "or (M1_NM, 1) %cr0(0,0)<1> %cr0(0,0)<0;1,0> 0x30:ud", ""()
  %near = sitofp i32 %b to float
  %whole = fptosi float %near to i32"""
    assert not fired(swap(0, offset).replace("i32 %wide to", "i32 %whole to"), "keep-tiles")[0]
