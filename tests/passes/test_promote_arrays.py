import random

import pytest

from tests.support.gen_code import VECTOR_CODE, compared, edge_number, fired

ROW, ARRAY = "<8 x i32>", "[4 x <8 x i32>]"


def accesses(seed):
    """Fills an array, then loads and stores rows and lanes of it in a loop, at random indices."""
    rng = random.Random(seed)
    lines = [f"%array = alloca {ARRAY}"]
    for row in range(4):
        lines.append(f"%row{row} = getelementptr {ARRAY}, ptr %array, i32 0, i32 {row}")
        lines.append(f"store {ROW} splat (i32 {row + 1}), ptr %row{row}")
    lines.append("br label %loop\nloop:\n%i = phi i32 [ %a, %entry ], [ %next, %loop ]")
    lines.append(f"%v0 = phi {ROW} [ %x, %entry ], [ %v5, %loop ]")
    for k in range(5):
        index = rng.choice(["i8", "i32", "i64"])
        cast = {"i8": "trunc", "i32": "bitcast", "i64": "zext"}[index]
        lines.append(f"%low{k} = and i32 {rng.choice(['%i', '%b'])}, 3")
        lines.append(f"%index{k} = {cast} i32 %low{k} to {index}")
        row = f"{index} {rng.choice([f'%index{k}'] * 3 + [rng.randrange(4)])}"
        kind = rng.randrange(3) if k else 0
        lane = f", i32 {rng.choice(['%low0', 7])}" * (kind == 2)
        lines.append(f"%at{k} = getelementptr {ARRAY}, ptr %array, i32 0, {row}{lane}")
        if kind == 2:
            lines.append(f"store i32 %i, ptr %at{k}")
        elif kind:
            lines.append(f"store {ROW} %v{k}, ptr %at{k}")
        lines.append(f"%old{k} = load {ROW}, ptr %{f'row{k % 4}' if kind else f'at{k}'}")
        lines.append(f"%v{k + 1} = {rng.choice(['add', 'xor'])} {ROW} %old{k}, %v{k}")
    lines.append("%next = add i32 %i, 1\n%done = sub i32 %next, %a\n%more = icmp ult i32 %done, 5")
    lines.append(f"br i1 %more, label %loop, label %end\nend:\nret {ROW} %v5")
    head = f"define {ROW} @f{seed}({ROW} %x, i32 %a, i32 %b) {VECTOR_CODE}"
    return "\n".join([f"{head} {{\nentry:", *lines, "}"])


def test_random_accesses_keep_their_result():
    def inputs(rng, _):
        return [list(rng.randbytes(8)), edge_number(rng, 32), edge_number(rng, 32)]

    functions = [accesses(seed) for seed in range(30)]
    assert compared(functions, "promote-arrays", inputs)["promote_array"] > 20


ONE = f"""define {ROW} @f({ROW} %x, i32 %a, ptr %out) {VECTOR_CODE} {{
  %array = alloca {ARRAY}
  call void @llvm.lifetime.start.p0(ptr %array)
  %at = getelementptr {ROW}, ptr %array, i32 %a
  store {ROW} %x, ptr %at
  %r = load {ROW}, ptr %array
  ret {ROW} %r
}}"""


@pytest.mark.parametrize(
    "change",
    [
        ("  ret", "  store ptr %at, ptr %out\n  ret"),
        ("  ret", "  store float 1.0, ptr %array\n  ret"),
        ("= load", "= load volatile"),
        (f"getelementptr {ROW}", "getelementptr i8"),
        ("ptr %array, i32 %a", "ptr %array, i32 1"),
        ("[4 x", "[400 x"),
    ],
    ids=["escapes", "two types", "volatile", "misaligned", "constant index", "large"],
)
def test_other_arrays_stay(change):
    assert "alloca" not in fired(ONE, "promote-arrays")[1]
    assert not fired(ONE.replace(*change), "promote-arrays")[0]


def test_an_index_may_come_from_the_array_itself():
    text = f"""define {ROW} @f0(<32 x i32> %x) {VECTOR_CODE} {{
  %array = alloca {ARRAY}
  store <32 x i32> %x, ptr %array
  %index = load i32, ptr %array
  %at = getelementptr {ROW}, ptr %array, i32 %index
  %r = load {ROW}, ptr %at
  ret {ROW} %r
}}"""

    def inputs(rng, _):
        return [[rng.randrange(4), *rng.randbytes(31)]]

    assert compared([text], "promote-arrays", inputs)["promote_array"] == 1


def test_an_array_that_an_unreachable_loop_updates():
    loop = f"never:\n%z = load {ROW}, ptr %array\nstore {ROW} %z, ptr %at\nbr label %never\n}}"
    found, text = fired(ONE.removesuffix("}") + loop, "promote-arrays")
    assert found == {"promote_array"} and "alloca" not in text
