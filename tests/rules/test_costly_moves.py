"""Each costly sample gets the advice that its cheaper twin follows."""

import pytest

import genxpy
from tests.support.places import SAMPLES


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("int4_unpack_by_bytes", "join them with shifts"),
        ("vnni_pack_by_fours", "move pairs as dwords"),
        ("window_by_element", "copy neighbours together"),
        ("window_sum_in_64_bits", "make them `int`"),
    ],
)
def test_a_costly_kernel_gets_a_note_and_its_twin_none(name, advice):
    costly, twin = (
        genxpy.audit(genxpy.load(SAMPLES / "costly" / f"{name}{end}.ll"), select="costly-moves")
        for end in ("", "_by_hand")
    )
    assert costly and all(f.severity == "note" and advice in f.notes[0] for f in costly)
    assert twin == []


@pytest.mark.parametrize(("index", "count"), [("%i", 1), ("1", 0)])
def test_a_private_array_is_costly_only_at_a_variable_index(index, count):
    module = genxpy.parse(f"""define <64 x float> @f(i32 %i) {{
      %rows = alloca [2 x <64 x float>]
      %at = getelementptr [2 x <64 x float>], ptr %rows, i32 0, i32 {index}
      %row = load <64 x float>, ptr %at
      ret <64 x float> %row
    }}""")
    assert [f.line for f in genxpy.audit(module, select="costly-moves")] == [4] * count
