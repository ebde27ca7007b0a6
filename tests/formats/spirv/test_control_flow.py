"""Control flow through SPIR-V, judged by `spirv-val`, Khronos's translator and the JIT."""

import random

import pytest

import genxpy
from genxpy.analysis import structure
from genxpy.formats.spirv import write_spirv
from tests.support.graphs import random_module
from tests.support.jit import Jit
from tests.support.spirv import call, round_trip, translated_back, validate_skeleton, written

LOOP = """
define void @f(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit, !llvm.loop !0
exit:
  ret void
}
!0 = distinct !{!0, !1}
!1 = !{HINT}
"""


def shape(function):
    return [(construct.kind, construct.depth) for construct in structure(function)]


def test_the_skeletons_of_500_random_graphs_pass_spirv_val():
    validate_skeleton(write_spirv(genxpy.parse(random_module(range(500)))))


def test_random_graphs_keep_their_results_and_trees(tmp_path):
    seeds, rng = range(120), random.Random(1)
    text = random_module(seeds)
    module = genxpy.parse(text)
    back = round_trip(module)
    translated = translated_back(write_spirv(module), tmp_path)
    jits = [Jit(version) for version in (text, str(back), translated)]
    for seed in seeds:
        assert shape(back.function(f"f{seed}")) == shape(module.function(f"f{seed}")), seed
        for _ in range(4):
            arguments = rng.getrandbits(32), rng.getrandbits(32)
            assert len({jit.call(f"f{seed}", *arguments) for jit in jits}) == 1, seed


def test_a_structured_function_comes_back_with_the_same_printed_tree():
    module = genxpy.parse(random_module(range(120)))
    genxpy.run_passes(module, "structurize")
    back = round_trip(module)
    for function in module.definitions:
        assert str(structure(back.function(function.name))) == str(structure(function))


def test_functions_without_intels_extensions_pass_spirv_val_in_full():
    data = write_spirv(genxpy.parse(random_module(range(60))))
    call("spirv-val", "-", stdin=data)


@pytest.mark.parametrize(
    ("hint", "control"),
    [
        ('!"llvm.loop.unroll.enable"', "Unroll"),
        ('!"llvm.loop.unroll.disable"', "DontUnroll"),
        ('!"llvm.loop.unroll.count", i32 4', "PartialCount 4"),
    ],
)
def test_an_unroll_hint_is_kept_both_ways(hint, control):
    text = LOOP.replace("HINT", hint)
    assert f"OpLoopMerge %exit %loop {control}\n" in written(text)
    back = round_trip(genxpy.parse(text))
    assert "llvm.loop" in back.function("f").blocks[1].terminator.metadata
    assert f"!{{{hint}}}" in str(back)


def test_a_loop_that_never_ends_gets_an_unreachable_merge_block():
    module = genxpy.parse("define void @f() {\n br label %l\nl:\n br label %l\n}")
    validate_skeleton(write_spirv(module))
    assert shape(round_trip(module).function("f")) == [("loop", 1)]


def test_a_long_chain_of_blocks_and_values_needs_no_recursion():
    count = 3000
    blocks = "".join(
        f"b{n}:\n  %v{n + 1} = add i32 %v{n}, 1\n  br label %b{n + 1}\n" for n in range(count)
    )
    text = f"define i32 @f(i32 %v0) {{\n{blocks}b{count}:\n  ret i32 %v{count}\n}}"
    assert genxpy.execute(round_trip(genxpy.parse(text)), "f", 5) == count + 5
