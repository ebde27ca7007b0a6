"""The tools for a pass that fails: dumps, bisection and reproducers."""

import re
import shlex
import tempfile
from pathlib import Path

import pytest

import genxpy
from genxpy.testing import random_program
from tests.support.cli import genxpy as command

SUMS = """\
define i32 @f(i32 %x) {
  %a = add i32 %x, 0
  %b = add i32 %a, %x
  %c = add nsw i32 %b, 7
  %d = add i32 %c, %a
  ret i32 %d
}
"""
PLUGIN = """\
import genxpy

class Commute(genxpy.Pass):
    name = "commute"

    def visit_binary_op(self, op):
        lhs, rhs = op.operands
        op.replace_with(genxpy.Builder.before(op).binary("sub" if op.flags else "add", rhs, lhs))

class Crash(genxpy.Pass):
    name = "crash"
    why: str = ""

    def visit_return(self, op):
        raise KeyError(self.why)

class Outer(genxpy.Pass):
    name = "outer"
    spoil: bool = False

    def run(self, module):
        if self.spoil:
            module.function("f").instructions[0].set_operand(1, genxpy.constant(genxpy.ir.I32, 5))
        self.run_pipeline(module, "canonicalize,crash")
"""


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    Path("f.ll").write_text(SUMS)
    Path("my plugin.py").write_text(PLUGIN)


def run(*arguments):
    return command("run-pass", "f.ll", "--plugin", "my plugin.py", *arguments)


def repeating(result):
    return shlex.split(re.search("to repeat this: genxpy (.*)", result.err)[1])


def test_the_module_is_printed_round_the_named_passes_only():
    result = run("-p", "cse,canonicalize", "--print-before=canonicalize", "--print-after-all")
    heads = re.findall(r"IR Dump (.*) \*\*\*", result.err)
    assert heads == ["After cse", "Before canonicalize", "After canonicalize"]
    assert f"Before canonicalize ***\n{SUMS}" in result.err
    assert f"After canonicalize ***\n{result.out}" in result.err
    assert "did you mean 'cse'?" in run("--print-after", "cs").err


def test_a_limit_stops_a_visitor_between_two_rewrites():
    listed = run("-p", "commute,dce", "--bisect-limit=-1").err
    assert "BISECT: running rewrite (4) commute on %c in @f, line 4" in listed
    statuses = [run("-p", "commute", "--check", "--bisect-limit", n).status for n in range(6)]
    assert statuses == [0, 0, 0, 0, 1, 1]
    assert "NOT running pass (4) dce" in run("-p", "commute,dce", "--bisect-limit", 3).err


def test_each_limit_runs_a_prefix_of_the_steps_and_leaves_valid_ir(capsys):
    def bisect(limit):
        module = genxpy.parse(random_program(3, size=8))
        genxpy.run_passes(module, settings={"bisect_limit": limit})
        genxpy.verify(module)
        return re.findall("BISECT: running .*", capsys.readouterr().err), str(module)

    steps, result = bisect(-1)
    assert sum("rewrite" in step for step in steps) > 5
    for limit in range(0, len(steps), 3):
        assert bisect(limit)[0] == steps[:limit]
    assert bisect(len(steps))[1] == result
    assert bisect(None) == ([], result)


@pytest.mark.parametrize(
    ("pipeline", "flags", "step", "is_simplified"),
    [
        ("""canonicalize,crash{why="it's, so"}""", [], """crash{why="it's, so"}""", True),
        ("outer", [], "crash", True),
        ("outer{spoil}", ["--check"], "outer{spoil}", False),
        ("canonicalize,commute", ["--check"], "commute", True),
    ],
)
def test_a_failure_saves_what_the_pass_got_and_its_command_fails_alike(
    pipeline, flags, step, is_simplified
):
    result = run("-p", pipeline, *flags)
    again = repeating(result)
    assert result.status == 1 and again[2:4] == ["-p", step]
    assert (Path(again[1]).read_text() != SUMS) == is_simplified
    repeated = command(*again)
    fault = re.search(r"error: (pass '.*' (raised.*|changed what))", result.err)[1]
    assert repeated.status == 1 and fault in repeated.err
