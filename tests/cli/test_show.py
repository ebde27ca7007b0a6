import re

import pytest

from tests.support.cli import genxpy
from tests.support.places import SAMPLES, accepted, corpus_files

REGIONS = """declare <4 x i32> @llvm.genx.rdregioni.v4i32.v16i32.i16(<16 x i32>, i32, i32, i32, i16, i32)
declare <16 x i32> @llvm.genx.wrregioni.v16i32.v4i32.i16.v4i1(<16 x i32>, <4 x i32>, i32, i32, i32, i16, i32, <4 x i1>)
define void @f(<16 x i32> %v, <4 x i32> %w, i16 %n) {{
  %at = and i16 %n, 32
  {}
  ret void
}}
"""  # noqa: E501
READ = "%r = call <4 x i32> @llvm.genx.rdregioni.v4i32.v16i32.i16(<16 x i32> %v, {}, i32 0)"
WRITE = (
    "%r = call <16 x i32> @llvm.genx.wrregioni.v16i32.v4i32.i16.v4i1"
    "(<16 x i32> %v, <4 x i32> %w, {}, i32 0, <4 x i1> <i1 1, i1 0, i1 1, i1 1>)"
)


def grid(tmp_path, call, vstride, width, stride, offset, *options):
    path = tmp_path / "r.ll"
    shape = f"i32 {vstride}, i32 {width}, i32 {stride}, i16 {offset}"
    path.write_text(REGIONS.format(call.format(shape)))
    result = genxpy("show", path, "--line", 5, *options)
    return [" ".join(row.split()) for row in re.findall(r"lane -?\d+ *\|(.*)", result.out)], result


@pytest.mark.parametrize(
    ("call", "shape", "rows"),
    [
        (READ, (8, 2, 2, 4), ["· 0 · 1 · · · ·", "· 2 · 3 · · · ·"]),
        (READ, (0, 4, 1, 56), ["· · · · · · · ·", "· · · · · · 0 1", "2! 3!"]),
        (READ, (0, 4, 1, -4), ["0!", "1 2 3 · · · · ·", "· · · · · · · ·"]),
        (READ, (0, 4, 1, "%at"), ["0 1 2 3 · · · ·", "~ ~ ~ ~ · · · ·"]),
        (WRITE, (0, 4, 1, 0), ["0 1- 2 3 · · · ·", "· · · · · · · ·"]),
        (WRITE, (0, 2, 1, 0), ["2* 3 · · · · · ·", "· · · · · · · ·"]),
    ],
)
def test_a_line_is_drawn_by_the_lane_formula(tmp_path, call, shape, rows):
    assert grid(tmp_path, call, *shape)[0] == rows


def test_the_target_sets_the_width_of_the_grid(tmp_path):
    rows, _ = grid(tmp_path, READ, 0, 4, 4, 0, "--target", "pvc")
    assert rows == ["0 · · · 1 · · · 2 · · · 3 · · ·"]


def test_a_huge_stride_draws_only_the_registers_touched(tmp_path):
    assert len(grid(tmp_path, READ, 0, 4, 2_000_000_000, 0)[0]) == 5


def test_a_region_without_lanes_is_refused(tmp_path):
    _, result = grid(tmp_path, READ, 0, 0, 1, 0)
    assert result.status == 2 and "genxpy audit" in result.err


@pytest.mark.parametrize("line", [-1, 0, 3, 10**6])
def test_a_line_without_a_region_names_the_nearest(line):
    result = genxpy("show", SAMPLES / "kernels" / "transpose8x8.ll", f"--line={line}")
    assert result.status == 2 and "the nearest are on lines" in result.err


@pytest.mark.parametrize("suffix", [".ll", ".spv"])
def test_the_summary_has_kernels_groups_pressure_and_intrinsics(suffix):
    out = genxpy("show", SAMPLES / "esimd" / f"noinline_call{suffix}", "--target", "pvc").out
    assert "kernel noinline_call::NoinlineCall" in out
    assert re.search("subroutines .*clip", out)
    assert re.search(r"pressure +\d+ of 128 registers of 64 bytes", out)
    assert re.search(r"llvm.genx.wrregioni +2\n", out)


def test_dot_colours_blocks_by_divergence():
    path = SAMPLES / "mistakes" / "barrier_under_local_id.ll"
    out = genxpy("show", "--dot", path).out
    assert out == genxpy("show", path, "--dot").out
    assert re.findall(r'label="(%\w+)\\n.*\\n(.*?)"', out) == [
        ("%entry", "divergent branch"),
        ("%publish", "only some threads"),
        ("%done", "all threads together"),
    ]
    assert out.count("->") == 3


def test_names_stay_text_in_dot_and_in_the_terminal(tmp_path):
    path = tmp_path / "odd.ll"
    path.write_text('define void @"\\1B[2J" () {\n"a\\22];\\5CN&lt;":\n  ret void\n}\n')
    for options in ((), ("--dot",)):
        assert "\x1b" not in genxpy("show", path, *options).out
    (label,) = re.findall(r'\[label="((?:[^"\\]|\\.)*)", fill', genxpy("show", path, "--dot").out)
    assert "&amp;lt;" in label


def test_an_unknown_function_gets_a_near_name():
    result = genxpy("show", SAMPLES / "esimd" / "noinline_call.ll", "--function", "clap")
    assert result.status == 2 and "did you mean 'clip'" in result.err


def test_the_input_is_never_overwritten(tmp_path):
    (path := tmp_path / "k.ll").write_text("; empty\n")
    assert genxpy("show", path, "--html", path).status == 2
    assert path.read_text() == "; empty\n"
    assert genxpy("show", path, "--html", tmp_path / "k.html").status == 0


def test_odd_files_are_all_shown():
    for path in accepted(corpus_files()[::12]):
        assert genxpy("show", path).status == 0, path
        assert genxpy("show", path, "--html", "-", "--dot").status == 0, path
