"""`raise-regions` finds the regions in plain vector instructions."""

import pytest

import genxpy
from tests.support.region_cases import after, expand, summary
from tests.support.region_programs import Batch

X = "<4 x i32>"


def shuffle(*picks):
    mask = ", ".join(f"i32 {'undef' if pick is None else pick}" for pick in picks)
    type = f"<{len(picks)} x i32>"
    return type, f"shufflevector {X} %x, {X} %y, {type} <{mask}>"


@pytest.mark.parametrize(
    ("case", "expected"),
    [
        (shuffle(5, 7), ["rd %y <0;2,2> 4"]),
        (shuffle(0, 2, 1, 3), ["rd %x <1;2,2> 0"]),
        (shuffle(None, 2, 2, None), ["rd %x <0;4,0> 8"]),
        (shuffle(0, 4, 2, 5), ["rd %y <0;2,1> 0", "wr %x %<new> <0;2,2> 4"]),
        (shuffle(*range(8)), ["wr undef %x <0;4,1> 0", "wr %<new> %y <0;4,1> 16"]),
        (shuffle(0, 1, 2, 3, None, None), ["wr undef %x <0;4,1> 0"]),
        (("i32", f"extractelement {X} %x, i64 3"), ["rd %x <0;1,1> 12"]),
        ((X, f"insertelement {X} %x, i32 9, i16 %i"), ["mul %i 4", "wr %x 9 <0;1,1> %<new>"]),
        (shuffle(0, 1, 3), None),
        (shuffle(3, 2, 1, 0), None),
        (("i1", "extractelement <4 x i1> %m, i32 1"), None),
    ],
)
def test_it_raises_exactly_what_is_a_region(case, expected):
    type, code = case
    text = (
        f"define {type} @f({X} %x, {X} %y, i16 %i, <4 x i1> %m) {{\n%r = {code}\nret {type} %r\n}}"
    )
    module = after("raise-regions", text)
    assert summary(module)[:-1] == expected if expected else str(module) == expand(text)


def test_an_undef_lane_does_not_become_poison():
    picks = f"{X} <i32 0, i32 1, i32 4, i32 5>"
    text = f"define {X} @f() {{\n%r = shufflevector {X} poison, {X} undef, {picks}\nret {X} %r\n}}"
    assert summary(after("raise-regions", text))[0] == "wr poison undef <0;2,1> 8"


def test_it_makes_no_write_that_simd_control_flow_would_mask_in_another_way():
    text = f"""define {X} @f({X} %x, <4 x i1> %m) {{
  %any = call i1 @llvm.genx.simdcf.any(<4 x i1> %m)
  %r = insertelement {X} %x, i32 1, i32 0
  ret {X} %r
}}"""
    assert str(after("raise-regions", text)) == expand(text)


@pytest.mark.parametrize("pipeline", ["raise-regions", "lower-regions,raise-regions,default"])
def test_random_programs_keep_their_result(pipeline):
    batch = Batch(range(40), shuffles=True)
    module = genxpy.parse(batch.text)
    counts = genxpy.run_passes(module, pipeline).counts["raise-regions"]
    assert min(counts[kind] for kind in ("shufflevector", "extractelement", "insertelement")) > 20
    assert batch.differences(str(module)) == []
