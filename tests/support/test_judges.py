"""The judges give the answers that are known without them."""

import json

import numpy as np
import pytest

from tests.support.jit import Jit, run
from tests.support.ocloc import STAGES, compile_kernel
from tests.support.places import SAMPLES


@pytest.mark.parametrize("name", ["prefix_sum", "transpose8x8", "tree_reduce"])
def test_the_jit_gives_a_kernels_known_result(name):
    case = json.loads((SAMPLES / "kernels" / f"{name}.json").read_text())
    args = [a if isinstance(a, int) else np.array(a["values"], a["dtype"]) for a in case["args"]]
    run((SAMPLES / "kernels" / f"{name}.ll").read_text(), "k", *args)
    assert [None if isinstance(a, int) else a.tolist() for a in args] == case["after"]


def test_the_jit_passes_odd_widths_and_small_floats():
    jit = Jit("""
define <3 x i5> @add(<3 x i5> %a, <3 x i5> %b) {
  %r = add <3 x i5> %a, %b
  ret <3 x i5> %r
}
define bfloat @narrow(half %a) {
  %w = fpext half %a to float
  %r = fptrunc float %w to bfloat
  ret bfloat %r
}""")
    assert jit.call("add", [1, 31, -2], [2, 2, 1]) == [3, 1, 31]
    assert jit.call("narrow", 1.5) == 1.5
    assert jit.call("narrow", 0x3E00, bits=True) == 0x3FC0


def test_the_jit_fills_what_is_undefined():
    text = """
declare <4 x i8> @llvm.genx.rdregioni.v4i8.v4i8.i16(<4 x i8>, i32, i32, i32, i16, i32)
define <4 x i8> @f(i8 %x, i16 %at) {
  %v = insertelement <4 x i8> undef, i8 %x, i32 2
  %r = call <4 x i8> @llvm.genx.rdregioni.v4i8.v4i8.i16(<4 x i8> %v, i32 0, i32 4, i32 1, i16 %at, i32 undef)
  ret <4 x i8> %r
}"""  # noqa: E501
    assert run(text, "f", 7, 1, fill=9) == [9, 7, 9, 9]
    assert run(text, "f", 7, -1, fill=9) == [9, 9, 9, 9]


def test_ocloc_gives_the_cost_and_the_dumps():
    compiled = compile_kernel(SAMPLES / "kernels" / "prefix_sum.ll")
    assert compiled.ok and compiled.instructions > 10 and compiled.spill == 0
    assert tuple(compiled.dumps) == STAGES
    assert not compile_kernel("define void @f() {\n  ret void\n}\n").ok
