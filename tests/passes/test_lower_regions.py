"""`lower-regions` agrees with the lane formula, as the JIT judge spells it."""

import subprocess

import pytest

import genxpy
from tests.support.jit import run
from tests.support.places import SAMPLES, tool
from tests.support.region_cases import after, expand
from tests.support.region_programs import Batch

X, Z = "<8 x i32>", "<4 x i32>"


@pytest.mark.parametrize("wild", [False, True])
def test_random_regions_keep_their_result(wild):
    batch = Batch(range(40), steps=4, wild=wild)
    module = genxpy.parse(batch.text)
    genxpy.run_passes(module, "lower-regions")
    assert "llvm.genx" not in str(module)
    assert batch.differences(str(module)) == []


@pytest.mark.parametrize(
    ("region", "expected"),
    [
        ("<0;4,1>, 24", [6, 7, 99, 99]),
        ("<0;4,-1>, 32", [99, 7, 6, 5]),
        ("<0;4,-1>, 4", [1, 0, 99, 99]),
        ("<0;4,1>, 7", [1, 2, 3, 4]),
        ("<0;2,1>, <2 x i16> <i16 -4, i16 28>", [99, 0, 7, 99]),
        ("<0;4,1>, %at", [6, 7, 99, 99]),
    ],
)
def test_a_lane_outside_is_undef_and_a_misaligned_offset_rounds_down(region, expected):
    body = f"%r = rd {Z} ({X} %x, {region})\nret {Z} %r"
    text = str(after("lower-regions", f"define {Z} @f({X} %x, i16 %at) {{\n{body}\n}}"))
    assert [lane & 0xFF for lane in run(text, "f", range(8), 27, fill=99)] == expected


def test_the_last_enabled_writer_of_a_lane_wins():
    body = f"%r = wr ({X} %x, {Z} %z, <0;4,0>, 4, <4 x i1> %m)\nret {X} %r"
    text = str(after("lower-regions", f"define {X} @f({X} %x, {Z} %z, <4 x i1> %m) {{\n{body}\n}}"))
    assert run(text, "f", [0] * 8, [1, 2, 3, 4], [1, 0, 1, 0])[:3] == [0, 3, 0]


@pytest.mark.parametrize("offset", ["-8", "%at"])
def test_a_write_that_starts_outside_keeps_the_old_lanes_and_sets_those_inside(offset):
    body = f"%r = wr ({X} %x, {Z} %z, <0;4,1>, {offset})\nret {X} %r"
    text = str(after("lower-regions", f"define {X} @f({X} %x, {Z} %z, i16 %at) {{\n{body}\n}}"))
    assert run(text, "f", [9] * 8, [1, 2, 3, 4], -8, fill=0) == [3, 4, *[9] * 6]


def test_the_size_of_a_pointer_comes_from_the_datalayout():
    text = """target datalayout = "e-p:32:32"
define ptr @f(<4 x ptr> %x) {
  %r = rd ptr (<4 x ptr> %x, <0;1,1>, 8)
  ret ptr %r
}"""
    assert "%r = extractelement <4 x ptr> %x, i32 2" in str(after("lower-regions", text))


def test_a_scalar_stands_for_a_vector_of_one():
    text = """define <4 x float> @f(float %x, float %y, i1 %on) {
  %w = wr (float %x, float %y, <0;1,1>, 0, i1 %on)
  %r = rd <4 x float> (float %w, <0;4,0>, 0)
  ret <4 x float> %r
}"""
    lowered = str(after("lower-regions", text))
    assert [run(lowered, "f", 1.0, 2.0, on) for on in (0, 1)] == [[1.0] * 4, [2.0] * 4]


def test_a_pinned_region_stays_unless_it_is_asked_for():
    text = f"""declare {X} @llvm.genx.read.predef.reg(i32, {X})
define {Z} @f() {{
  %v = call {X} @llvm.genx.read.predef.reg(i32 8, {X} undef)
  %r = rd {Z} ({X} %v, <0;4,1>, 0)
  ret {Z} %r
}}"""
    module = after("lower-regions", text)
    assert str(module) == expand(text) and "pinned" in module.warnings[0].message
    assert "rdregion" not in str(after("lower-regions{pinned}", text))


@pytest.mark.parametrize("path", sorted((SAMPLES / "kernels").glob("*.ll")), ids=lambda p: p.stem)
def test_llvm_14_reads_the_result(path):
    module = genxpy.load(path)
    genxpy.run_passes(module, "lower-regions")
    command = [tool("llvm-as-14"), "--disable-output"]
    assert subprocess.run(command, input=str(module), text=True).returncode == 0
