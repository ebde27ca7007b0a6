"""Split regions are legal moves, and give what the lane formula gives."""

import re
from random import Random

import pytest

import genxpy

PLUGIN = "genxpy_split_regions"
LANES = 128
CALL = re.compile(
    r"call <(\d+) x i(\d+)> @llvm.genx.(rd|wr)region\S+\(<.*?> \S+, (?:<(\d+) x i\d+> \S+, )?"
    r"i32 (-?\d+), i32 (\d+), i32 (-?\d+), i16 (\S+),"
)


def program(bits, count, strides, offset, write):
    whole, part = f"<{LANES} x i{bits}>", f"<{count} x i{bits}>"
    mask, offset_type = f"<{count} x i1>", offset.rpartition(" ")[0]
    shape = "i32 {}, i32 {}, i32 {}".format(*strides) + f", {offset}, i32 0"
    if write:
        result, name, arguments = whole, "wrregioni", f"{whole} %x, {part} %y, {shape}, {mask} %m"
        types = f"{whole}, {part}, i32, i32, i32, {offset_type}, i32, {mask}"
    else:
        result, name, arguments = part, "rdregioni", f"{whole} %x, {shape}"
        types = f"{whole}, i32, i32, i32, {offset_type}, i32"
    return f"""declare {result} @llvm.genx.{name}.any({types})
define {result} @f({whole} %x, {part} %y, {mask} %m, {offset_type} %at) {{
  %r = call {result} @llvm.genx.{name}.any({arguments})
  ret {result} %r
}}
"""


def split(text, target="XeHPG"):
    module = genxpy.parse(text)
    genxpy.run_passes(module, f"split-regions{{target={target}}}", plugins=[PLUGIN])
    genxpy.verify(module)
    return module


def assert_legal(text, grf_bytes):
    calls = CALL.findall(text)
    assert len(calls) == text.count("= call")
    for result, bits, kind, new, *numbers, offset in calls:
        count, size, (vstride, width, stride) = (
            int(new or result),
            int(bits) // 8,
            map(int, numbers),
        )
        assert count in (1, 2, 4, 8, 16, 32) and width in (1, 2, 4, 8, 16)
        assert width == 1 or stride in ((1, 2, 4) if kind == "wr" else (0, 1, 2, 4))
        assert width == count or vstride in (0, 1, 2, 4, 8, 16, 32)
        start = 0 if offset.startswith("%") else int(offset)
        lanes = [i // width * vstride + i % width * stride for i in range(count)]
        registers = [(start + lane * size) // grf_bytes for lane in lanes]
        assert max(registers) - min(registers) <= 1


@pytest.mark.parametrize(("target", "grf_bytes"), [("XeHPG", 32), ("pvc", 64)])
def test_random_regions_become_legal_and_keep_their_result(target, grf_bytes):
    random, tried = Random(grf_bytes), 0
    while tried < 25:
        bits, write = random.choice([8, 16, 32, 64]), random.random() < 0.5
        width, rows = random.choice([1, 2, 3, 4, 8, 32]), random.choice([1, 2, 3, 4, 8])
        vstride, stride = random.choice([0, 1, 5, 8, 16, -8]), random.choice([0, 1, 1, 2, 3, 8, -1])
        start, count = random.randrange(LANES), width * rows
        lanes = [start + i // width * vstride + i % width * stride for i in range(count)]
        if min(lanes) < 0 or max(lanes) >= LANES:
            continue
        tried += 1
        at, variable = start * bits // 8, random.random() < 0.3
        text = program(
            bits, count, (vstride, width, stride), f"i16 {'%at' if variable else at}", write
        )
        module = split(text, target)
        assert_legal(str(module), grf_bytes)
        x, y = list(range(LANES)), [random.randrange(100) for _ in lanes]
        mask, expected = [random.randrange(2) for _ in lanes], list(x)
        for lane, value, on in zip(lanes, y, mask, strict=True):
            expected[lane] = value if on else expected[lane]
        assert genxpy.execute(module, "f", x, y, mask, at) == (expected if write else lanes)


def test_a_multi_indirect_write_becomes_a_write_a_row():
    module = split(program(32, 4, (0, 2, 1), "<2 x i16> %at", write=True))
    assert_legal(str(module), 32)
    result = genxpy.execute(module, "f", [0] * LANES, [1, 2, 3, 4], [1, 1, 0, 1], [16, 0])
    assert result[:6] == [0, 4, 0, 0, 1, 2]


def test_the_size_of_a_register_decides():
    text = program(32, 16, (0, 16, 2), "i16 0", write=False)
    assert str(split(text, "pvc")) == text
    assert str(split(text, "dg2-g10")).count("= call <8 x i32> @llvm.genx.rdregion") == 2


def test_a_region_outside_its_vector_stays_with_a_warning():
    text = program(32, 64, (0, 64, 1), "i16 400", write=False)
    module = split(text)
    assert str(module) == text
    assert "leaves its vector" in module.warnings[0].message


def test_without_a_target_it_says_how_to_give_one():
    module = genxpy.parse(program(32, 64, (0, 64, 1), "i16 0", write=False))
    with pytest.raises(genxpy.GenxpyError, match="target=pvc"):
        genxpy.run_passes(module, "split-regions", plugins=[PLUGIN])
