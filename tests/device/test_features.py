"""What SYCL programs get from the device. The right answers are worked out by hand."""

import json
import re
from pathlib import Path

import pytest

from tests.support.cli import genxpy, genxpy_process

RESULTS = {
    "usm_kinds": "114 115 116 117 118 119 120 121\n1 1 1",
    "copies": "7 0 0 7 5 6 7 5",
    "pointers": "12 15 18 21 4 5 6 7",
    "buffers": "29 9 9 -36 -37 -38 -39 36",
    "boxes": "0 0 0 0 0 0 1 2 0 0 3 4 0 0 0 0",
    "local_memory": "3 2 1 0 7 6 5 4",
    "collectives": "6 6 6 6 22 22 22 22\n0 0 1 3 0 4 9 15\n2 1 0 -1 -2 -3 -4 -5\n"
    "2 2 2 2 6 6 6 6\n2 2 2 2 1 1 1 1\n1 1 2 6 1 5 30 210",
    "group_copies": "0 2 4 6 8 10 6 7",
    "reductions": "120",
    "images": "40 41 42 43 4 5\n56 57 58 59 20 21",
    "constants": "15 8\n25 8",
    "libraries": "-5 20 256",
    "lanewise_math": "1 2 7 20 54 148 403 1096",
    "printing": "before\n-3 and 2.5\nstream 42",
    "events": "21 1",
    "threads": "0 1 2 3 104 105 106 107 208 209 210 211 312 313 314 315",
    "variables": "5 15",
    "describe": "devices=1 pvc=1 fp64=1 slm=131072",
}
SOURCE = Path(__file__).with_name("features.cpp")


def by_case(out):
    parts = re.split(r"(?m)^# (\w+)\n", out)[1:]
    return dict(zip(parts[::2], map(str.strip, parts[1::2]), strict=True))


def line_of(text):
    return next(n for n, line in enumerate(SOURCE.read_text().splitlines(), 1) if text in line)


@pytest.mark.parametrize(
    "options",
    [["-p", "default"], ["--engine", "native"], ["--engine=interpreter", "--sanitize=none"]],
    ids=" ".join,
)
def test_every_feature_gives_its_result(features, options):
    result = genxpy_process("exec", *options, features, *RESULTS)
    assert (result.err, by_case(result.out), result.status) == ("", RESULTS, 0)


def test_each_recorded_launch_runs_again_to_the_same_buffers(features):
    cases = [name for name in RESULTS if name != "threads"]
    assert genxpy_process("exec", "--record", "new/launches", features, *cases).status == 0
    launches = sorted(Path("new/launches").glob("*.json"))
    assert [int(path.name[:4]) for path in launches] == list(range(1, 21))
    for launch in launches:
        result = genxpy("run", launch.with_suffix(".ll"), "--launch", launch)
        assert result.status == 0 and "as expected" in result.err, result.err
    module = launches[0].with_suffix(".ll")
    Path("wrong.ll").write_text(module.read_text().replace("add <4 x i32>", "sub <4 x i32>"))
    assert "[0] is -6, not 14" in genxpy("run", "wrong.ll", "--launch", launches[0]).err


def test_processes_share_a_record_and_a_later_run_adds_to_it(features):
    Path("r").mkdir()
    Path("r/0007-old.json").write_text("mine")
    both = f"{features} wild & {features} pointers; wait"
    assert genxpy_process("exec", "--record", "r", "sh", "-c", both).status == 1
    new = sorted(Path("r").glob("*.json"))[1:]
    assert [int(path.name[:4]) for path in new] == [8, 9]
    assert Path("r/0007-old.json").read_text() == "mine" and not [*Path("r").glob(".*")]
    failed = next(path for path in new if "Add" in path.name)
    assert "after" not in json.loads(failed.read_text())
    assert "[out-of-bounds]" in genxpy("run", failed.with_suffix(".ll"), "--launch", failed).err


def test_the_target_decides_what_the_device_says(features):
    result = genxpy_process("exec", "--target", "tgllp", features, "describe")
    assert by_case(result.out) == {"describe": "devices=1 pvc=0 fp64=0 slm=65536"}


def test_a_plugins_pass_changes_what_the_program_computes(features):
    Path("wrong.py").write_text(
        "import genxpy\n"
        "class Subtract(genxpy.Pass):\n"
        "    name = 'subtract'\n"
        "    def visit_binary_op(self, op):\n"
        "        if op.opcode == 'add' and op.type.lanes == 4:\n"
        "            print('changed one')\n"
        "            op.replace_with(genxpy.Builder.before(op).sub(*op.operands))\n"
    )
    result = genxpy_process("exec", "--plugin", "wrong.py", "-p", "subtract", features, "usm_kinds")
    assert "changed one" in result.out and "-106 -105 -104" in result.out


def test_a_pass_that_crashes_fails_the_build_and_is_named(features):
    Path("crash.py").write_text(
        "import genxpy\n"
        "class Crash(genxpy.Pass):\n"
        "    name = 'crash'\n"
        "    def run(self, module):\n"
        "        raise KeyError('oops')\n"
    )
    result = genxpy_process("exec", "--plugin", "crash.py", "-p", "crash", features, "pointers")
    assert (result.status, by_case(result.out)) == (1, {"pointers": "exception"})
    assert "pass 'crash'" in result.err and "KeyError: 'oops'" in result.err


def test_a_finding_is_shown_once_with_its_source_line_and_counted_across_processes(features):
    twice = f"{features} overrun; {features} overrun"
    result = genxpy_process("exec", "--report", "r.json", "--", "sh", "-c", twice)
    assert result.status == 1 and result.err.count("[out-of-bounds]") == 1
    (finding,) = json.loads(Path("r.json").read_text())["findings"]
    assert (finding["rule"], finding["count"]) == ("out-of-bounds", 12)  # reads and writes
    assert finding["source"]["line"] == line_of("+ amount).copy_to")
    assert Path(finding["source"]["file"]).samefile(SOURCE)
    assert result.err.endswith("genxpy exec: 1 error\n")


def test_a_finding_without_a_source_line_says_how_to_get_one(features):
    result = genxpy_process("exec", "-p", "strip-debug", features, "overrun")
    assert result.err.endswith("errors; build with -g -O2 to see the C++ lines\n")


@pytest.mark.parametrize("engine", ["native", "interpreter"])
def test_with_the_checks_off_only_an_access_beyond_its_pages_is_reported(features, engine):
    result = genxpy_process(
        "exec", "--sanitize=none", "--engine", engine, features, "overrun", "wild"
    )
    assert result.status == 1 and result.err.count("[out-of-bounds]") == 1
    assert f"{0x10000000:#x}" in result.err


def test_a_failed_assertion_aborts_the_program_and_reaches_the_sarif_report(features):
    result = genxpy_process("exec", "--report", "r.sarif", features, "assertion", "copies")
    assert result.status == 134 and "copies" not in result.out
    assert f"features.cpp:{line_of('assert(data')}: " in result.err
    assert "global id: [2,0,0], local id: [2,0,0] Assertion `data[i] != 2` failed." in result.err
    (finding,) = json.loads(Path("r.sarif").read_text())["runs"][0]["results"]
    assert finding["ruleId"] == "trap" and "data[i] != 2" in finding["message"]["text"]


def test_what_the_device_lacks_is_an_error_even_if_the_program_catches_it(features):
    result = genxpy_process("exec", features, "sub_groups", "wide_group")
    assert by_case(result.out) == {"sub_groups": "exception", "wide_group": "exception"}
    assert result.status == 1 and "error: genxpy's GPU does not support sub-groups" in result.err
    assert "1 to 64 work-items, not 128" in result.err


def test_the_sanitizers_hear_of_the_host_s_fills_copies_and_frees(features):
    result = genxpy_process("exec", features, "lifetimes")
    assert (result.status, by_case(result.out)) == (1, {"lifetimes": "1 1 1 1"})
    assert result.err.startswith("so far, so good")
    unwritten, freed = re.findall(r"error: (.*)", result.err)
    assert "read of byte 16 of device allocation 1, which nobody wrote" in unwritten
    assert "of device allocation 1, which was freed" in freed
