"""How `exec` starts a program, and how it ends."""

import json
import os
import pty
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

from tests.support.cli import COMMAND, genxpy, genxpy_process
from tests.support.places import tool


def survivors():
    """The processes that work in this test's folder."""
    found = []
    for name in filter(str.isdigit, os.listdir("/proc")):
        with suppress(OSError):
            if int(name) != os.getpid() and os.readlink(f"/proc/{name}/cwd") == os.getcwd():
                found.append(int(name))
    return found


def rules_in(report):
    return [finding["rule"] for finding in json.loads(Path(report).read_text())["findings"]]


def start(*arguments):
    """It returns when the program has printed `launching`."""
    command = [*COMMAND, "exec", *map(str, arguments)]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    assert b"launching\n" in iter(process.stdout.readline, b"")
    return process


def test_streams_arguments_and_the_status_pass_through():
    script = 'cat; echo "$@"; echo said >&2; exit 7'
    result = genxpy_process("exec", "sh", "-c", script, "sh", "--help", "--", "-p", stdin=b"\xff\n")
    assert result == (7, "\udcff\n--help -- -p\n", "said\n")


def test_a_signal_reaches_the_program():
    script = "trap 'exit 9' USR1; echo launching; while :; do sleep 0.05; done"
    with start("sh", "-c", script) as process:
        process.send_signal(signal.SIGUSR1)
        assert process.wait(60) == 9


def test_a_crash_ends_the_children_and_keeps_the_findings(features):
    script = f"sleep 100 & exec {features} overrun crash"
    result = genxpy_process("exec", "--report", "r.json", "sh", "-c", script)
    assert result.status == 139 and "malloc_device" in result.err
    assert (rules_in("r.json"), survivors(), os.listdir("tmp")) == (["out-of-bounds"], [], [])


def test_a_kernel_that_never_ends_meets_the_timeout(features):
    options = ["--timeout", "0.5", "--report", "r.json"]
    result = genxpy_process("exec", *options, features, "overrun", "forever", "copies")
    assert result.status == 1 and "copies" not in result.out
    assert (rules_in("r.json"), survivors()) == (["out-of-bounds", "timeout"], [])


def test_kill_ends_a_grandchild_in_its_launch_and_keeps_the_findings(features):
    with start("--report", "r.json", "sh", "-c", f"{features} overrun forever; true") as process:
        process.terminate()
        assert process.wait(60) == 143
    assert (rules_in("r.json"), survivors()) == (["out-of-bounds"], [])


def test_a_second_ctrl_c_ends_a_launch_whose_program_ignores_the_first(features):
    with start("sh", "-c", f"trap '' INT; exec {features} forever") as process:
        for _ in range(200):
            process.send_signal(signal.SIGINT)
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.3)
                break
        process.kill()
    assert (process.returncode, survivors()) == (137, [])


def test_no_process_outlives_a_killed_exec(features):
    with start(features, "forever") as process:
        process.kill()
    deadline = time.monotonic() + 60
    while survivors() and time.monotonic() < deadline:
        time.sleep(0.05)
    assert survivors() == []


def test_a_terminal_shows_progress_and_its_ctrl_c_ends_all(features):
    ours, theirs = pty.openpty()
    command = [tool("setsid"), "--ctty", *COMMAND, "exec", "--report", "r.json", features]
    streams = dict.fromkeys(["stdin", "stdout", "stderr"], theirs)
    with subprocess.Popen([*command, "overrun", "forever"], **streams) as process:
        os.close(theirs)
        shown = b""
        while b"work-groups in" not in shown:
            shown += os.read(ours, 4096)
        os.write(ours, b"\x03")
        assert process.wait(60) == 130
    os.close(ours)
    assert (rules_in("r.json"), survivors()) == (["out-of-bounds"], [])


def test_a_source_is_built_in_a_folder_that_goes_away():
    tool("icpx")
    Path("-a b.cpp").write_text("int main(int count, char **) { return count + EXTRA; }")
    result = genxpy_process("exec", "--cxxflags", "-DEXTRA=40", "--", "-a b.cpp", "one")
    assert (result, os.listdir("tmp")) == ((42, "", ""), [])
    failed = genxpy_process("exec", "--", "-a b.cpp")
    assert failed.status == 2 and "'EXTRA'" in failed.err and os.listdir("tmp") == []


def test_a_program_finds_the_runtime_of_the_icpx_on_the_path():
    runtime = Path(tool("icpx")).resolve().parents[1] / "lib"
    result = genxpy_process("exec", "printenv", "LD_LIBRARY_PATH", LD_LIBRARY_PATH="/mine")
    assert result.out == f"/mine:{runtime}\n"


def test_a_run_that_should_judge_a_pass_says_if_no_kernel_ran():
    assert (
        genxpy_process("exec", "-p", "dce", "true").err == "genxpy exec: no kernel was launched\n"
    )


CLIENT = """
import ctypes as c, os
cl, status, platform = c.CDLL("libOpenCL.so.1"), c.c_int(), c.c_void_p()
cl.clCreateContextFromType.restype = cl.clCreateProgramWithIL.restype = c.c_void_p
cl.clGetPlatformIDs(1, c.byref(platform), None)
context = c.c_void_p(cl.clCreateContextFromType(None, c.c_uint64(4), None, None, None))
cl.clCreateProgramWithSource(context, 1, (c.c_char_p * 1)(b""), None, c.byref(status))
print(status.value)
program = c.c_void_p(cl.clCreateProgramWithIL(context, b"junk", c.c_size_t(4), None))
print(cl.clBuildProgram(program, 0, None, None, None, None))
print(cl.clGetContextInfo(program, 0x1080, c.c_size_t(0), None, None), flush=True)
if not os.fork():
    print(cl.clRetainContext(context), flush=True)
    os._exit(0)
os.wait()
print(cl.clRetainContext(context))
"""


def test_each_bad_opencl_call_gets_its_error_and_a_line():
    tool("ocloc")  # which comes with OpenCL's loader
    result = genxpy_process("exec", sys.executable, "-c", CLIENT)
    assert (result.status, result.out.split()) == (1, ["-59", "-11", "-34", "-59", "0"])
    for fact in ("(OpenCL C; give it SPIR-V)", "SPIR-V at word", "is no context", "was forked"):
        assert fact in result.err


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "name a program"),
        (["--target", "pcv", "true"], "pcv"),
        (["-p", "dcee", "true"], "did you mean 'dce'"),
        (["--timeout", "0", "true"], "no positive number"),
        (["--reprot", "r.json", "true"], "did you mean '--report'"),
        (["--report", "mine", "./mine"], "would be overwritten"),
        (["--report", "no/r.json", "true"], "no/r.json"),
        (["--record", "mine", "true"], "cannot record here"),
        (["--cxxflags", "-O1", "true"], "goes with a C++ source"),
        (["gone.cpp"], "gone.cpp: error"),
        (["mine"], "say ./mine"),
    ],
)
def test_bad_usage_exits_2_with_the_reason(words, message):
    Path("mine").write_text("kept")
    result = genxpy("exec", *words)
    assert result.status == 2 and message in result.err
    assert Path("mine").read_text() == "kept"


def test_a_missing_compiler_is_named_with_the_way_out(monkeypatch, tmp_path):
    monkeypatch.delenv("CC", raising=False)
    monkeypatch.setenv("PATH", "")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "empty"))
    assert "needs a C compiler" in genxpy("exec", "/bin/true").err
