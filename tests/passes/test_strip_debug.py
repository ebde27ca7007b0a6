"""`strip-debug`."""

import re
import subprocess

import pytest

from tests.support.places import SAMPLES, llvm_parse, tool
from tests.support.rewriting import rewritten

SOURCE = """
int total = 1;
void sum(int *p, int n) {
  __builtin_debugtrap();
#pragma clang loop unroll(disable)
  for (int i = 0; i < n; i++) { int square = p[i] * p[i]; p[i] = square + total; }
}
"""


def code(text):
    """The instructions as llvmlite prints them, without the numbers of nodes and attributes."""
    lines = str(llvm_parse(text)).splitlines()
    return [re.sub(r"[!#]\d+", "", line) for line in lines if line.startswith("  ")]


@pytest.mark.parametrize("clang", ["clang-14", "clang-22"])
def test_the_result_is_what_clang_gives_without_debug_info(clang):
    def compiled(source, *flags):
        command = [tool(clang), "-O1", *flags, "-S", "-emit-llvm", "-o", "-", "-x", "c", "-"]
        return subprocess.check_output(command, input=source, text=True)

    after = rewritten(compiled(SOURCE, "-g"), "strip-debug")
    assert not re.search(r"dbg|!DI|debugtrap|Dwarf|Debug Info", after)
    assert "llvm.loop.unroll.disable" in after
    assert code(after) == code(compiled(SOURCE.replace("__builtin_debugtrap();", "")))


def test_an_esimd_kernel_loses_its_debug_info():
    before = (SAMPLES / "esimd/vector_add_g.ll").read_text("utf-8")
    after = rewritten(before, "strip-debug")
    assert not re.search(r"dbg|!DI", after)
    assert len(after) < len(before) / 10


def test_a_file_without_debug_info_stays_as_it_is():
    text = (SAMPLES / "kernels/stencil3.ll").read_text("utf-8") + "!99 = !{}\n"
    assert rewritten(text, "strip-debug") == text


def test_every_latch_loses_a_loop_node_that_held_only_locations():
    command = [tool("clang-14"), "-std=c99", "-g", "-S", "-emit-llvm", "-o", "-", "-x", "c", "-"]
    source = "void f(int n) { while (n--) { if (n & 1) continue; f(n); } }"
    before = subprocess.check_output(command, input=source, text=True)
    assert before.count("!llvm.loop") == 2
    assert "!llvm.loop" not in rewritten(before, "strip-debug")
