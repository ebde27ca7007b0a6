import json
from pathlib import Path

import numpy as np
import pytest

from tests.support.cli import genxpy

MODULE = """
define void @halve(ptr %in, ptr %out) {
  %x = load <4 x float>, ptr %in
  %y = fmul <4 x float> %x, <float 0.5, float 0.5, float 0.5, float 0.5>
  store <4 x float> %y, ptr %out
  ret void
}
define void @follow(ptr byval({i8, ptr}) %s) {
  %at = getelementptr i8, ptr %s, i32 8
  %table = load ptr, ptr %at
  %target = load ptr, ptr %table
  %id = call i64 @_Z33__spirv_BuiltInGlobalInvocationIdi(i32 0)
  store i64 %id, ptr %target
  ret void
}
declare i64 @_Z33__spirv_BuiltInGlobalInvocationIdi(i32)
"""
ZEROS = {"dtype": "float32", "shape": [4]}


def floats(*values):
    return {"dtype": "float32", "values": list(values)}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("k.ll").write_text(MODULE)


def run(*options, path="l.json", **fields):
    given = {"version": 2, "kernel": "halve", "args": [floats(2, 4, 6, 8), ZEROS]}
    Path(path).write_text(json.dumps(given | fields, indent=1))
    return genxpy("run", "k.ll", "--launch", path, *options)


def test_files_are_found_beside_the_launch_file():
    Path("data").mkdir()
    np.save("data/in.npy", np.float32([2, 4, 6, 8]))
    np.save("data/out.npy", np.float64([1, 2, 3, 4]))
    result = run(path="data/l.json", args=["in.npy", ZEROS], after=[None, {"file": "out.npy"}])
    assert result[:2] == (0, "%out = [1.0, 2.0, 3.0, 4.0]\n") and "as expected" in result.err


@pytest.mark.parametrize(
    ("fields", "own", "status"),
    [
        ({}, {}, 1),
        ({"atol": 0.011}, {}, 0),
        ({"atol": 0.009}, {}, 1),
        ({"rtol": 0.003}, {}, 0),
        ({"rtol": 0.002}, {}, 1),
        ({"atol": 1}, {"atol": 0}, 1),
        ({}, {"atol": 0.006, "rtol": 0.0015}, 0),
    ],
)
def test_a_tolerance_allows_just_so_much(fields, own, status):
    result = run(after=[None, {"values": [1, 2, 3, 4.01], **own}], **fields)
    assert result.status == status
    assert ("%out[3] is 4.0, not 4.01 (1 of 4 differ)" in result.err) == bool(status)


def test_a_nan_is_named_before_a_rounding_difference_and_no_tolerance_hides_it():
    arguments = [floats(2, 4, "nan", "nan"), ZEROS]
    after = [[2.001, 4, "nan", "nan"], [1.001, 2, "nan", 4]]
    assert "%out[3] is nan, not 4.0 (2 of 4" in run(args=arguments, after=after).err
    assert "%out[3] is nan, not 4.0 (1 of 4" in run(args=arguments, after=after, atol=1e30).err


def test_buffers_at_fixed_addresses_are_reached_through_pointers_in_memory():
    table = {"dtype": "uint64", "values": [2**40 + 8]}  # where the first buffer would else lie
    target = {"dtype": "int64", "shape": [2], "address": "0x10000000000", "after": [0, 7]}
    fields = {"args": [[1, table]], "after": [[None, [2**40 + 8]]], "memory": [target]}
    assert run(kernel="follow", offset=[7], **fields)[:2] == (0, "memory.0 = [0, 7]\n")
    assert "memory.0[1] is 0, not 7" in run(kernel="follow", **fields).err


@pytest.mark.parametrize(
    ("fields", "message", "text"),
    [
        ({"afer": []}, "afer: unknown key; did you mean 'after'?", "[]"),
        ({"version": 3}, "version: only versions 1 and 2", "3"),
        ({"args": [ZEROS, floats(1, "x")]}, "args[1].values[1]: not every value", '"x"'),
        ({"args": [{"dtype": "int8", "values": [[1, 2], [3, 300]]}]}, "values[1][1]: 300", "300"),
        ({"args": [{"dtype": "int9", "values": []}]}, "args[0].dtype: 'int9' is no", '"int9"'),
        ({"args": [{"dtyp": "int8"}]}, "did you mean 'dtype'", '"int8"'),
        ({"args": [[1, "seven"]]}, "args[0][1]: 'seven' is no number", '"seven"'),
        ({"args": ["gone.npy"]}, "gone.npy: cannot read it", '"gone.npy"'),
        ({"args": [ZEROS, 5], "after": [None, [6]]}, "after[1]: the argument has no buffer", "["),
        ({"after": [None, [1, 2]]}, "after[1]: it has the wrong length: 2, not 4", "["),
        ({"atol": -1}, "atol: it must be a number", "-1"),
        ({"local": [0]}, "local: ", "["),
        ({"memory": [ZEROS | {"address": 2**33 + n} for n in (0, 8)]}, "overlaps", str(2**33 + 8)),
    ],
)
def test_an_error_points_at_its_value(fields, message, text):
    result = run(**fields)
    assert result.status == 2 and message in result.err
    file, line, column, _ = result.err.split(":", 3)
    assert Path(file).read_text().splitlines()[int(line) - 1][int(column) - 1 :].startswith(text)


def test_the_first_version_still_passes_over_what_it_does_not_know():
    arguments = [floats(2, 4, 6, 8) | {"name": "in"}, floats(0, 0, 0, 0)]
    old = {"version": 1, "args": arguments, "device": "pvc", "names": ["in", "out"], "atol": 9}
    assert run(**old, after=[None, {"dtype": "int8", "values": [1, 2, 3, 4]}]).status == 0
    assert run(**old, after=[None, [1, 2, 3, 5]]).status == 1
    refused = run(**old)
    assert refused.status == 2 and "names: unknown key" in refused.err and "'after'" in refused.err


def test_outputs_never_replace_an_input():
    np.save("arg1.npy", given := np.float32([2, 4, 6, 8]))
    for result in (
        run("-o", ".", args=["arg1.npy", ZEROS]),
        genxpy("run", "k.ll", "-k", "halve", "arg1.npy", "float32:4", "-o", "."),
    ):
        assert result.status == 2 and "is an input" in result.err
    assert np.array_equal(np.load("arg1.npy"), given) and not Path("arg0.npy").exists()


def test_a_negative_size_is_refused():
    assert "negative size" in genxpy("run", "k.ll", "-k", "halve", "int32:-4", "int32:4").err


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "l.json: error: the launch file is empty"),
        ('{"args": [],\n}', "l.json:2:1: error: the launch file is no JSON"),
        (
            '{"version": 2, "args": [],\n"after": [], "after": []}',
            "2:10: error: after: it is given",
        ),
        ('{"args": [{"values": [1]}]}', "args[0].dtype: the buffer has none"),
        ('{"version": 2, "args": [{"dtype": "float", "shape": 1}]}', "float32 or float64"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_mistyped_file_is_told_with_its_place(text, message, encoding):
    Path("l.json").write_text(text, encoding)
    result = genxpy("run", "k.ll", "--launch", "l.json")
    assert result.status == 2 and message in result.err


@pytest.mark.parametrize(("old", "new"), [(b"\n", b"\r\n"), (b"}", b"("), (b"(4,)", b"(2,)")])
def test_a_damaged_array_is_refused(old, new):
    np.save("in.npy", np.float32([2, 4, 6, 8]))
    Path("in.npy").write_bytes(Path("in.npy").read_bytes().replace(old, new))
    for result in (
        run(args=["in.npy", ZEROS]),
        genxpy("run", "k.ll", "halve", "in.npy", "float32:4"),
    ):
        assert result.status == 2 and "it holds no array of numbers" in result.err


def test_an_output_folder_that_is_a_file_is_refused_before_the_run():
    result = run("-o", "k.ll")
    assert result[:2] == (2, "") and "takes a folder" in result.err


@pytest.mark.parametrize("word", ["float:2", "bytes.npy"])
def test_the_command_line_takes_numpys_own_names_and_types(word):
    np.save("bytes.npy", np.zeros(16, "S1"))
    assert genxpy("run", "k.ll", "halve", word, "float32:4").status == 0
