import subprocess
import sys

import pytest

import genxpy
from genxpy import GenxpyError, ir

TEXT = """
define void @f(<8 x i32> %x, float %y, ptr %p) {
  %dpas = call <8 x i32> @llvm.genx.dpas2.v8i32(<8 x i32> %x, <8 x i32> %x, <8 x i32> %x, i32 4, i32 5, i32 8, i32 1, i32 0, i32 0)
  %max = call <8 x i32> @llvm.smax.v8i32(<8 x i32> %x, <8 x i32> %dpas)
  %root = call float @_Z16__spirv_ocl_sqrtf(float %y)
  %short = call float @llvm.genx.pow.f32(float %y)
  %other = call float @llvm.sqrt.new.f32(float %y)
  %named = call float @fneg(float %y)
  %defined = call float @_Z15__spirv_ocl_expf(float %y)
  store float %y, ptr %p
  ret void
}
define float @_Z15__spirv_ocl_expf(float %y) {
  ret float %y
}
declare <8 x i32> @llvm.genx.dpas2.v8i32(<8 x i32>, <8 x i32>, <8 x i32>, i32, i32, i32, i32, i32, i32)
declare <8 x i32> @llvm.smax.v8i32(<8 x i32>, <8 x i32>)
declare float @_Z16__spirv_ocl_sqrtf(float)
declare float @llvm.genx.pow.f32(float)
declare float @llvm.sqrt.new.f32(float)
declare float @fneg(float)
"""  # noqa: E501


@pytest.fixture
def ops():
    return {op.name or op.opcode: op for op in genxpy.parse(TEXT).function("f").instructions}


def test_opcodes_and_known_declarations_have_records_and_nothing_else_does(ops):
    assert {key: op.operation.name for key, op in ops.items() if op.operation} == {
        "dpas": "llvm.genx.dpas2",
        "max": "llvm.smax",
        "root": "__spirv_ocl_sqrt",
        "short": "llvm.genx.pow",
        "store": "store",
        "ret": "ret",
    }
    assert [key for key, op in ops.items() if getattr(op, "intrinsic", None)] == ["dpas", "short"]
    assert [key for key, op in ops.items() if op.has_trait("lanewise")] == ["max", "root", "short"]


def test_the_record_follows_a_renamed_callee(ops):
    ops["max"].callee.name = "llvm.umin.v8i32"
    assert ops["max"].operation.name == "llvm.umin"


def test_operands_are_found_by_name(ops):
    assert ir.as_int(ops["dpas"].operand("depth")) == 8
    assert ops["max"].operand("b") is ops["dpas"]
    assert {k: v.name for k, v in ops["store"].named_operands.items()} == {
        "data": "y",
        "address": "p",
    }
    assert ops["short"].named_operands == ops["named"].named_operands == {}


def test_a_wrong_name_or_arity_is_an_error(ops):
    with pytest.raises(GenxpyError, match="has no operand 'dept'; did you mean 'depth'"):
        ops["dpas"].operand("dept")
    with pytest.raises(GenxpyError, match="takes 2 operands, not 1"):
        ops["short"].operand("a")
    with pytest.raises(GenxpyError, match="no named operands"):
        ops["named"].operand("a")
    with pytest.raises(GenxpyError, match="did you mean 'lanewise'"):
        ops["max"].has_trait("lane-wise")


def test_the_builder_takes_operands_by_name(ops):
    build, x = genxpy.Builder.before(ops["ret"]), ops["max"]
    made = build.intrinsic("bfi", x, source=ops["dpas"], offset=3, field=x)
    assert made.arguments == build.intrinsic("bfi", x, 3, x, ops["dpas"]).arguments
    assert build.intrinsic("llvm.ctlz", edge_is_poison=False, a=x).callee.name == "llvm.ctlz.v8i32"
    for operands, problem in [
        ({"a": x}, "got 'a' twice"),
        ({"b": x, "tabel": 1}, "has no operand 'tabel'; did you mean 'table'"),
        ({"b": x}, "needs c, table"),
    ]:
        with pytest.raises(GenxpyError, match=problem):
            build.intrinsic("bfn", x, **operands)


def test_asking_the_records_imports_no_meaning():
    script = (
        "import sys, genxpy; f = genxpy.parse(sys.stdin.read()).function('f');"
        "[op.has_trait('lanewise') for op in f.instructions];"
        "assert 'genxpy.semantics.table' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], input=TEXT, text=True, check=True)
