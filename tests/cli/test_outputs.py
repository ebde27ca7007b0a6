"""No command loses a file of the user's, and each treats files as Unix programs do."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

from genxpy import files
from genxpy.cli.baseline import Baseline
from genxpy.diagnostics import Diagnostic
from tests.support.cli import COMMAND, genxpy

SUM = "define i32 @f(i32 %x) {\n  %a = add i32 %x, 0\n  ret i32 %a\n}\n"
MISTAKE = Path(__file__).parents[2] / "samples/mistakes/read_past_end.ll"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("x.ll", "y.ll"):
        Path(name).write_text(SUM)
    for name in ("k.cpp", "other.sycl", "k.h"):
        Path(name).write_text("// mine\n")


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "line",
    [
        "audit k.cpp -o k.cpp",
        "audit x.ll -o x.ll",
        "audit x.ll -o ./link",
        "audit x.ll -o hard",
        "audit . -o y.ll",
        "audit x.ll --write-baseline b.json -o b.json",
        "audit x.ll --baseline known.json -o known.json",
        "run-pass k.cpp -o k.cpp",
        "run-pass x.ll -o other.sycl",
        "run-pass x.ll -o k.h",
        "show --dot x.ll y.ll",
        "show x.ll --html x.ll",
        "show x.ll --html out --dot out",
        "compile k.cpp -o k.cpp",
    ],
)
def test_an_output_that_would_destroy_a_file_is_refused(line):
    os.symlink("x.ll", "link")
    os.link("x.ll", "hard")
    Path("known.json").write_text('{"version": 1, "baseline": []}')
    before = contents()
    done = genxpy(*line.split())
    assert done.status == 2 and "would be overwritten" in done.err
    assert contents() == before


def test_a_module_may_replace_itself_and_keeps_its_other_names():
    os.link("x.ll", "hard")
    assert genxpy("run-pass", "x.ll", "-o", "x.ll").status == 0
    assert "add" not in Path("hard").read_text() and os.path.samefile("x.ll", "hard")


@pytest.mark.parametrize("size", [3, 300])
def test_another_owners_file_stays_theirs(size, monkeypatch):
    inode = os.stat("x.ll").st_ino
    monkeypatch.setattr(os, "geteuid", lambda: os.stat("x.ll").st_uid + 1)
    files.write_atomically("x.ll", b"n" * size)
    assert Path("x.ll").read_bytes() == b"n" * size and os.stat("x.ll").st_ino == inode


def test_a_replaced_file_keeps_its_owner_and_group():
    if os.geteuid() == 0:
        os.chown("x.ll", 1234, 4321)
    before = os.stat("x.ll")
    files.write_atomically("x.ll", b"new")
    after = os.stat("x.ll")
    assert (after.st_uid, after.st_gid) == (before.st_uid, before.st_gid)


def test_a_name_that_ends_in_a_slash_makes_no_file():
    done = genxpy("run-pass", "x.ll", "-o", "new/")
    assert done.status == 2 and "names a folder" in done.err and not Path("new").exists()


@pytest.mark.parametrize("line", ["run-pass", "audit --notes", "show", "check x.ll"])
def test_two_dashes_end_the_options(line):
    Path("-name.ll").write_text(SUM)
    assert genxpy(*line.split(), "--", "-name.ll").status == 0


def test_a_folder_says_what_it_leaves_out():
    os.mkfifo("pipe.ll")
    os.symlink("gone.ll", "dangling.ll")
    done = genxpy("audit", ".")
    assert done.status == 0 and "no findings in 2 files" in done.err
    assert "left out pipe.ll, which is no regular file" in done.err
    assert "left out dangling.ll, which is a link to nothing" in done.err
    assert "left out 2 source files" in done.err and "as in ./*.cpp" in done.err
    assert "a link to gone.ll, which does not exist" in genxpy("audit", "dangling.ll").err


def test_two_audits_that_write_one_baseline_keep_both_sets_of_entries():
    first, second = (Baseline("b.json", must_exist=False) for _ in range(2))
    for baseline, name in ((first, "x.ll"), (second, "y.ll")):
        baseline.record(name, [Diagnostic(message="m", rule="r")], ["r"])
        baseline.write()
    entries = json.loads(Path("b.json").read_text())["baseline"]
    assert [entry["file"] for entry in entries] == ["x.ll", "y.ll"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("    {", "<<<<<<< HEAD\n    {", "b.json:4:1: error: the baseline has a merge conflict"),
        ('"count": 1', '"count": 1,', "b.json:11:5: error: the baseline is no JSON"),
        ('"count": 1', '"count": "one"', "entry 1 of the baseline has a 'count' that is no number"),
        ('"rule"', '"rules"', "b.json:4:5: error: entry 1 of the baseline has no 'rule'"),
    ],
)
def test_a_damaged_baseline_is_told_with_its_place(old, new, message):
    genxpy("audit", MISTAKE, "--write-baseline", "b.json")
    Path("b.json").write_text(Path("b.json").read_text().replace(old, new))
    done = genxpy("audit", MISTAKE, "--baseline", "b.json")
    assert done.status == 2 and message in done.err and "remove" not in done.err


def test_a_report_replaces_a_report_but_no_baseline_or_launch_file():
    Path("b.json").touch()
    Path("l.json").write_text('{"args": []}')
    for _ in range(2):
        assert genxpy("audit", MISTAKE, "--write-baseline", "b.json").status == 0
        assert genxpy("audit", MISTAKE, "--format", "json", "-o", "r.json").status == 1
    before = contents()
    for path, what in ("b.json", "a baseline"), ("l.json", "a launch file"):
        assert f"is {what}, and would" in genxpy("audit", MISTAKE, "-o", path).err
    assert contents() == before


@pytest.mark.parametrize(
    ("line", "ending"),
    [
        ("show k.cpp", signal.SIGTERM),
        ("compile k.cpp", signal.SIGHUP),
        ("audit k.cpp other.sycl", signal.SIGTERM),
        ("audit other.sycl --timeout 2", None),
    ],
)
def test_an_end_while_a_compiler_runs_leaves_no_process_or_file(line, ending, tmp_path):
    for name in ("bin", "temporary"):
        Path(name).mkdir()
    for tool in (Path("bin/icpx"), Path("bin/ocloc")):
        tool.write_text("#!/bin/sh\nsleep 100 &\necho $! > pid.new\nmv pid.new pid\nwait\n")
        tool.chmod(0o755)
    added = {"PATH": f"{tmp_path}/bin:{os.environ['PATH']}", "TMPDIR": f"{tmp_path}/temporary"}
    with subprocess.Popen([*COMMAND, *line.split()], env=os.environ | added) as process:
        while not Path("pid").exists():
            assert process.poll() is None
            time.sleep(0.02)
        if ending:
            process.send_signal(ending)
    assert process.returncode == (128 + ending if ending else 2)
    assert os.listdir("temporary") == []
    state = Path("/proc", Path("pid").read_text().strip(), "stat")
    assert not state.exists() or " Z " in state.read_text()
