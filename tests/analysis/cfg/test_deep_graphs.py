"""Graphs far deeper than Python's stack go through each analysis of control flow."""

import pytest

import genxpy
from genxpy.analysis import structure, structurize, uniformity

SIZE = 1500
HEAD = """declare i32 @llvm.genx.get.hwid()
declare void @llvm.genx.barrier()
define spir_kernel void @k() {
  %id = call i32 @llvm.genx.get.hwid()
  %c = icmp eq i32 %id, 0
  br label %b0
"""
# Each block's other target, besides the next block.
SHAPES = {
    "early exits": lambda n: SIZE + 1,
    "ladder": lambda n: n + 2,
    "nested loops": lambda n: min(SIZE - n, n + 1),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_deep_graphs_are_analysed_and_structured(shape):
    other = SHAPES[shape]
    body = "".join(f"b{n}:\n  br i1 %c, label %b{n + 1}, label %b{other(n)}\n" for n in range(SIZE))
    end = f"b{SIZE}:\n  call void @llvm.genx.barrier()\n  br label %b{SIZE + 1}\n"
    module = genxpy.parse(f"{HEAD}{body}{end}b{SIZE + 1}:\n  ret void\n}}\n")
    function = module.function("k")
    assert uniformity(function).has_divergent_terminator(function.blocks[-3])
    assert len(genxpy.audit(module, select="divergent-barrier")) == (shape != "nested loops")
    assert structurize(function) and structure(function).is_structured
    genxpy.verify(module)


def test_a_long_chain_of_calls_passes_divergence_down_and_up():
    calls = "".join(
        f"define internal i32 @f{n}(i32 %x) {{\n%y = call i32 @f{n + 1}(i32 %x)\nret i32 %y\n}}\n"
        for n in range(SIZE)
    )
    last = f"define internal i32 @f{SIZE}(i32 %x) {{\n  ret i32 %x\n}}\n"
    module = genxpy.parse(f"{HEAD}b0:\n  %r = call i32 @f0(i32 %id)\n  ret void\n}}\n{calls}{last}")
    kernel, leaf = module.function("k"), module.function(f"f{SIZE}")
    assert uniformity(kernel).is_known_divergent(kernel.blocks[1].first)
    assert len(uniformity(leaf).why(leaf.arguments[0])) == SIZE + 2
