import re
import subprocess
import sys

import pytest

from genxpy.testing.run_lines import Missing, ScriptError, run_script
from tests.support.snippets import DEAD_ADD, write

DCE = "; RUN: genxpy run-pass %s -p dce | FileCheck %s\n"


@pytest.fixture
def script(tmp_path):
    return lambda head, body=DEAD_ADD: run_script(write(tmp_path / "a b" / "t.ll", head + body))


@pytest.mark.parametrize(
    "head",
    [
        DCE + "; the add is dead\n; CHECK-NOT: add\n; CHECK: mul\n",
        "; RUN: genxpy run-pass - < %s \\\n; RUN: | FileCheck %s --check-prefix=A\n; A: mul\n",
        "; RUN: genxpy run-pass %s -p none -o %t && genxpy run-pass %t 2> %t.err > /dev/null\n"
        "; RUN: FileCheck %s < %t.err\n; CHECK: 3 -> 2 instructions\n",
        "; RUN: not genxpy run-pass %s -p 'dce{a=1}' 2>&1 | FileCheck %s\n; CHECK: no option 'a'\n",
        "; RUN: genxpy run-pass %s 2>&1 >/dev/null | FileCheck %s\n"
        "; CHECK-NOT: mul\n; CHECK: 3 ->\n",
        "; RUN: genxpy run-pass %s | python -c 'print(len(input()))' | FileCheck %s\n; CHECK: 97\n",
    ],
)
def test_a_true_script_passes_and_fails_once_a_false_check_is_added(script, head):
    head = head.replace("CHECK: 97", f"CHECK: {len(head.splitlines()[0])}")
    script(head)
    with pytest.raises(ScriptError, match="FileCheck exited"):
        script(head + "; CHECK: absent\n; A: absent\n")


def test_a_check_at_the_end_of_a_line_does_not_match_itself(script):
    with pytest.raises(ScriptError, match="its input was"):
        script(DCE, DEAD_ADD.replace("%live\n", "%live ; CHECK: absent\n"))


def test_split_input_is_checked_piece_by_piece(script):
    head = DCE.replace(" -p", " --split-input-file -p")
    piece = "; CHECK-LABEL: define i32 @f\n; CHECK-NEXT: mul\n" + DEAD_ADD
    script(head, f"{piece}; -----\n{piece}")
    with pytest.raises(ScriptError):
        script(head.replace("dce", "none"), f"{piece}; -----\n{piece}")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("genxpy run-pass %s -p nope | FileCheck %s", "unknown pass 'nope'"),
        ("not genxpy run-pass %s", "expects it to fail"),
        ("genxpy run-pass %s | FileCheck %s", "No check strings"),
        ("genxpy run-pass %s || true", "'||' cannot stand here"),
        ("genxpy run-pass %s |", "is missing"),
        ("genxpy run-pass 'x", "quote is not closed"),
        ("genxpy run-pass %s \\", "nothing follows"),
    ],
)
def test_a_failure_gives_the_line_and_the_cause(script, line, message):
    with pytest.raises(ScriptError, match=rf"(?s)t\.ll:2: .*{re.escape(message)}"):
        script(f"\n; RUN: {line}\n")


def test_without_filecheck_the_test_is_skipped_with_a_reason(script, monkeypatch):
    monkeypatch.setitem(sys.modules, "filecheck.matcher", None)
    with pytest.raises(Missing, match="pip install filecheck"):
        script(DCE + "; CHECK: mul\n")


def test_pytest_collects_only_files_whose_run_lines_call_genxpy(tmp_path):
    files = {
        "passes": DCE + "; CHECK: mul\n",
        "fails": DCE + "; CHECK: add\n",
        "known": DCE + "; XFAIL: *\n; CHECK: add\n",
        "skips": "; REQUIRES: no-such-program\n" + DCE,
        "foreign": "; RUN: opt %s | FileCheck %s\n",
        "data": "",
    }
    for name, head in files.items():
        write(tmp_path / f"{name}.ll", head + DEAD_ADD)
    write(tmp_path / "test_fixture.py", "def test_it(check_pass): assert callable(check_pass)")
    command = [sys.executable, "-m", "pytest", "-q", "-rs", "-p", "no:hypothesispytest"]
    out = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    assert "1 failed, 2 passed, 1 skipped, 1 xfailed" in out
    assert "fails.ll:1: RUN:" in out and "no-such-program is not on the PATH" in out


def test_loading_the_plugin_imports_none_of_the_compiler():
    script = "import sys, genxpy.testing.plugin; print('genxpy.ir' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"
