"""`genxpy reduce` keeps the fault, and little else."""

import re
import shlex
from pathlib import Path

import pytest

import genxpy
from genxpy.reducer.search import Reduction
from tests.support.cli import genxpy as command

SAMPLES = Path(__file__).parents[2] / "samples"
KERNEL = SAMPLES / "esimd/transpose.ll"
PLUGIN = """\
import genxpy

class Crash(genxpy.Pass):
    name = "crash"

    def visit_rd_region(self, op):
        if isinstance(op.source, genxpy.RdRegion):
            raise KeyError(op.label)

    def visit_return(self, op):
        if len(op.function.instructions) < 3:
            raise KeyError("another fault, which only a smaller input has")

class Swap(genxpy.Pass):
    name = "swap"

    def visit_binary_op(self, op):
        if op.opcode == "sub":
            op.set_operands(op.operands[::-1])

class Sink(genxpy.Pass):
    name = "sink"

    def visit_binary_op(self, op):
        if op.opcode == "mul" and op.use_count:
            op.move_before(op.block.terminator)

class Spin(genxpy.Pass):
    name = "spin"

    def visit_function(self, function):
        while not any(op.opcode == "xor" for op in function.instructions):
            pass
        raise KeyError
"""
LOOP = """\
define internal i32 @twice(i32 %x) {
  %y = shl i32 %x, 1
  ret i32 %y
}

define i32 @f(i32 %x, i32 %n) {
entry:
  %t = call i32 @twice(i32 %x)
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ %t, %entry ], [ %more, %loop ]
  %square = mul i32 %i, %i
  %less = sub i32 %sum, %square
  %more = xor i32 %less, 5
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, 4
  br i1 %again, label %loop, label %done
done:
  %r = add i32 %more, %n
  ret i32 %r
}
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    Path("faulty.py").write_text(PLUGIN)
    Path("loop.ll").write_text(LOOP)


def opcodes(path):
    module = genxpy.load(path)
    genxpy.verify(module)
    return [op.opcode for function in module.definitions for op in function.instructions]


def test_a_crash_is_cut_down_to_its_calls_and_no_other_crash_takes_its_place():
    done = command("reduce", KERNEL, "--plugin", "faulty.py", "-p", "crash", "-o", "small.ll")
    assert done.status == 0 and "26 -> 3 instructions" in done.err
    assert opcodes("small.ll") == ["call", "call", "ret"]
    assert not re.search(r"attributes|^!|^%", Path("small.ll").read_text(), re.MULTILINE)
    assert [f for f in genxpy.audit(genxpy.load("small.ll")) if f.severity == "error"] == []
    again = command("run-pass", "small.ll", "--plugin", "faulty.py", "-p", "crash")
    assert "raised KeyError: '%" in again.err


def test_a_wrong_result_is_kept_by_the_command_that_a_failed_check_prints():
    failed = command("run-pass", "loop.ll", "--plugin", "faulty.py", "-p", "swap", "--check")
    words = shlex.split(re.search(r"to shrink it: genxpy (.*)", failed.err)[1])
    assert command(*words).status == 0
    assert opcodes("reduced.ll") == ["sub", "ret"]


def test_invalid_output_is_a_fault():
    assert (
        command("reduce", "loop.ll", "--plugin=faulty.py", "-p", "sink", "-o", "s.ll").status == 0
    )
    found = opcodes("s.ll")
    assert len(found) == 3 and found[0] == "mul"


def test_a_try_that_never_ends_is_passed_over():
    words = ["loop.ll", "--plugin=faulty.py", "-p", "spin", "--timeout", "0.5", "-o", "s.ll"]
    Path("loop.ll").write_text("define void @f() {\n  %a = xor i8 1, 2\n  ret void\n}\n")
    assert command("reduce", *words).status == 0
    assert opcodes("s.ll") == ["xor", "ret"]


@pytest.mark.parametrize("test", ["grep -q xor", 'cat "$1" | grep -q xor'])
def test_a_command_gets_the_file_last_or_as_its_first_parameter(test):
    Path("it's $(here).ll").write_text(LOOP)
    done = command("reduce", "it's $(here).ll", "--test", test)
    Path("out.ll").write_text(done.out)
    assert opcodes("out.ll") == ["xor", "ret"]


def test_no_edit_takes_a_region_out_of_its_vector():
    text = """\
declare <4 x i32> @llvm.genx.rdregioni.v4i32.v4i32.i16(<4 x i32>, i32, i32, i32, i16, i32)
define <4 x i32> @f(<4 x i32> %v, i16 %at) {
  %end = add i16 12, %at
  %r = call <4 x i32> @llvm.genx.rdregioni.v4i32.v4i32.i16(<4 x i32> %v, i32 0, i32 4, i32 1, i16 %end, i32 undef)
  ret <4 x i32> %r
}
"""  # noqa: E501
    tried = []
    reduction = Reduction(genxpy.parse(text), lambda text: tried.append(text))
    reduction.run(lambda: None)
    assert len(tried) > 3 and not any("i16 12, i32" in text for text in tried)


def test_an_interrupt_keeps_the_best_so_far(monkeypatch):
    def interrupt(self, note):
        if note != "14 instructions":
            raise KeyboardInterrupt

    monkeypatch.setattr("genxpy.view.progress.Progress.advance", interrupt)
    assert command("reduce", "loop.ll", "--test", "grep -q xor", "-o", "s.ll").status == 130
    assert "xor" in opcodes("s.ll") and 2 < len(opcodes("s.ll")) < 14


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["-p", "dce"], "'dce' does not fail on this file"),
        (["--test", "false"], "must exit with 0 on the input, and exits with 1"),
        (["--test", "true", "-p", "dce"], "give one or the other"),
        (["--test", "true", "-o", "loop.ll"], "this file is an input"),
    ],
)
def test_it_refuses_to_start_without_a_fault_to_keep(words, message):
    done = command("reduce", "loop.ll", "-o", "s.ll", *words)
    assert done.status == 2 and message in done.err
    assert not Path("s.ll").exists() and Path("loop.ll").read_text() == LOOP
