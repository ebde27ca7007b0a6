import pytest

from tests.support.gen_code import VECTOR_CODE, fired

UPDATE = f"""define void @f(ptr %p, ptr %q) {VECTOR_CODE} {{
  %v = load <128 x float>, ptr %p, align 4
  %w = fadd <128 x float> %v, %v
  store <128 x float> %w, ptr %p, align 16
  ret void
}}
declare void @may_end()"""


@pytest.mark.parametrize(
    "change",
    [
        ("%w, ptr %p", "%w, ptr %q"),
        ("align 16", "align 4"),
        ("  store", "  call void @may_end()\n  store"),
        ("  store", "  br label %next\nnext:\n  store"),
    ],
)
def test_a_load_takes_its_alignment_only_from_a_store_that_must_follow(change):
    assert "ptr %p, align 8" in fired(UPDATE, "align-loads")[1]
    assert not fired(UPDATE.replace(*change), "align-loads")[0]
