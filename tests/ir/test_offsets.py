"""The offset of a `getelementptr`."""

import pytest

import genxpy
from genxpy.ir.instructions.offsets import address_offset


@pytest.mark.parametrize(
    ("indexed", "expected"),
    [
        ("i32, ptr %p, i64 -3", (-12, ())),
        ("i32, ptr %p, i1 true", (-4, ())),
        ("{i8, [4 x i16]}, ptr %p, i64 1, i32 1, i64 %i", (12, ((3, 2),))),
        ("<{i8, i32}>, ptr %p, i64 %i, i32 1", (1, ((1, 5),))),
        ("i16, ptr %p, <2 x i64> <i64 3, i64 3>", (6, ())),
        ("i16, ptr %p, <2 x i64> <i64 3, i64 4>", (0, ((1, 2),))),
        ("<4 x i24>, ptr %p, i64 0, i64 1", None),
        ("<vscale x 4 x i32>, ptr %p, i64 1", None),
    ],
)
def test_constant_indices_are_summed_and_the_others_get_a_scale(indexed, expected):
    text = f"define void @f(ptr %p, i64 %i) {{\n%a = getelementptr {indexed}\nret void\n}}"
    module = genxpy.parse(text)
    op = module.function("f").instructions[0]
    assert address_offset(module.layout, op.source_type, op.operands) == expected
