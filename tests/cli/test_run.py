"""`genxpy run`."""

import json

import numpy as np
import pytest

from tests.support.cli import genxpy
from tests.support.places import SAMPLES

TEXT = """define <2 x i32> @twice(<2 x i32> %x) {
  %r = add <2 x i32> %x, %x
  ret <2 x i32> %r
}
define spir_kernel void @bump(ptr %p, i32 %by) {
  %x = load i32, ptr %p
  %y = add i32 %x, %by
  store i32 %y, ptr %p
  ret void
}
"""


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "k.ll").write_text(TEXT)
    return "k.ll"


@pytest.mark.parametrize(
    "words",
    [["-k", "twice", "[3,undef]"], ["twice", "3,undef"], ["[0x3, undef]", "--kernel", "twi"]],
)
def test_a_result_is_printed(file, words):
    assert genxpy("run", file, *words)[:2] == (0, "[6, undef]\n")


def test_the_only_kernel_runs_in_a_grid_and_changed_buffers_are_printed(file):
    result = genxpy("run", file, "int32:[10,1]", "-2", "--groups", "2,2", "--local", "2")
    assert result[:2] == (0, "%p = [-6, 1]\n")
    assert "k.ll:6:3: warning: race on byte 0 of the buffer %p" in result[2]
    assert result[2].endswith("\nran @bump; 1 of 1 buffer changed\n")


def test_an_npy_file_is_left_alone_and_the_output_saved(file):
    np.save("in.npy", np.array([[1, 2]], ">i4"))
    assert genxpy("run", file, "in.npy", "5", "-o", "out").status == 0
    assert (np.load("in.npy").tolist(), np.load("out/arg0.npy").tolist()) == ([[1, 2]], [[6, 2]])


def test_a_trace_shows_each_line_with_its_lanes(file):
    assert (
        "thread 0 of group 0:\n    2 | %r = add [2, 4]\n"
        in genxpy("run", file, "twice", "1,2", "--trace").err
    )


def test_a_fault_exits_1_and_saves_nothing(file, tmp_path):
    result = genxpy("run", file, "int8:2", "1", "-o", "out")
    assert (result.status, result.out) == (1, "")
    assert result.err.startswith(
        "k.ll:6:3: error: read of bytes 0..3 of the buffer %p, which has 2"
    )
    assert not (tmp_path / "out").exists()
    assert "step limit of 2" in genxpy("run", file, "int32:1", "1", "--max-steps", "2").err


def test_a_launch_file_is_held_to_its_expected_buffers():
    folder = SAMPLES / "kernels/miscompile"
    right, wrong = (
        genxpy("run", folder / f"absi_{when}.ll", "--launch", folder / "absi_before.json")
        for when in ("before", "after")
    )
    assert (right.status, wrong.status) == (0, 1)
    assert "as expected" in right.err and "differ" in wrong.err


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "takes 2 arguments, not 0"),
        (["-k", "bumps"], "did you mean '@bump'"),
        (["what", "1"], "'what' is no number"),
        (["[1", "1"], "brackets"),
        (["]1[", "1"], "brackets"),
        (["int33:4", "1"], "no NumPy number type"),
        (["int8:[300]", "1"], "does not fit in int8"),
        (["int8:[1.5]", "1"], "not every value"),
        (["int8:99999999x99999", "1"], "too large"),
        (["missing.npy", "1"], "missing.npy: error: cannot read it"),
        (["junk.npy", "1"], "holds no array"),
        (["--groups", "0"], "no positive number"),
        (["--launch", "junk.npy"], "junk.npy:1:1"),
        (["--launch", "short.json"], "wrong length"),
        (["1", "--launch", "short.json"], "not both"),
    ],
)
def test_bad_usage_exits_2_with_the_reason(file, tmp_path, words, message):
    (tmp_path / "junk.npy").write_text("junk")
    launch = {"args": [{"dtype": "int32", "values": [1]}, 1], "after": [[1, 2], None]}
    (tmp_path / "short.json").write_text(json.dumps(launch))
    result = genxpy("run", file, *words)
    assert result.status == 2
    assert message in result.err and "Traceback" not in result.err


def test_a_struct_argument_may_hold_buffers(file, tmp_path):
    (tmp_path / "s.ll").write_text(
        "define void @f(ptr byval({i8, ptr}) %s) {\n%at = getelementptr i8, ptr %s, i32 8\n"
        "%p = load ptr, ptr %at\n%x = load i8, ptr %s\nstore i8 %x, ptr %p\nret void\n}"
    )
    assert genxpy("run", "s.ll", "{7,int8:2}", "-o", "out")[:2] == (0, "%s.1 = [7, 0]\n")
    assert np.load("out/arg0.1.npy").tolist() == [7, 0]
    launch = {"args": [[7, {"dtype": "int8", "values": [1, 2]}]]}
    (tmp_path / "s.json").write_text(json.dumps(launch))
    assert genxpy("run", "s.ll", "--launch", "s.json")[:2] == (0, "%s.1 = [7, 2]\n")
