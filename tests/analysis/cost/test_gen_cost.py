from statistics import median

import pytest

import genxpy
from genxpy.analysis import gen_cost, region_cost
from genxpy.files.saving import to_bytes
from tests.support.ocloc import compile_kernel
from tests.support.places import SAMPLES
from tests.support.shorthand import expand

LOOP = """
  %v = ld <64 x float>
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi <64 x float> [ %v, %entry ], [ %more, %loop ]
  %more = fadd <64 x float> %sum, %v
  %next = add i32 %i, 1
  %again = icmp slt i32 %next, BOUND
  br i1 %again, label %loop, label %done, !llvm.loop !0
done:
  st <64 x float> %more
"""


def loop(bound, hint="llvm.loop.mustprogress"):
    text = expand(LOOP.replace("BOUND", str(bound)))
    kernel = genxpy.parse(f'{text}!0 = distinct !{{!0, !1}}\n!1 = !{{!"{hint}"}}\n').function("k")
    return kernel, {op.name: op for op in kernel.instructions}


@pytest.mark.parametrize(
    ("bound", "hint", "copies", "depth"),
    [
        ("%n", "llvm.loop.unroll.enable", 1, 1),
        (5, "llvm.loop.mustprogress", 5, 0),
        (5, "llvm.loop.unroll.disable", 1, 1),
        (500, "llvm.loop.mustprogress", 1, 1),
        (500, "llvm.loop.unroll.enable", 500, 0),
        (10_000, "llvm.loop.unroll.enable", 5000, 1),
    ],
)
def test_a_loop_counts_as_the_compiler_unrolls_it(bound, hint, copies, depth):
    kernel, ops = loop(bound, hint)
    cost = gen_cost(kernel)
    assert cost.of(ops["more"]) == (2 * copies, 0)
    assert cost.depth(ops["more"].block) == depth
    assert bool(cost.of(ops["next"]).instructions) == bool(depth)
    assert (cost.weighted > cost.instructions) == bool(depth)


def test_narrower_registers_take_more_instructions():
    kernel, ops = loop("%n")
    narrow = gen_cost(kernel, kernel.module.catalogue.target("XeHPG"))
    assert gen_cost(kernel).target.name == "XeHPC"
    assert narrow.of(ops["more"]).instructions == 4


@pytest.mark.parametrize(
    ("text", "count", "size", "moves"),
    [
        ("<1>", 64, 4, 2),
        ("<2>", 32, 4, 2),
        ("<8>", 16, 4, 4),
        ("<16>", 16, 4, 8),
        ("<0>", 32, 4, 1),
    ],
)
def test_a_region_takes_a_move_for_each_pair_of_registers(text, count, size, moves):
    target = loop(1)[0].module.catalogue.target("XeHPC")
    assert region_cost(genxpy.Region.parse(text, count, 0, size), target) == moves


def test_the_estimate_is_near_what_ocloc_makes():
    errors = []
    for path in sorted(SAMPLES.glob("kernels/*.ll")):
        module = genxpy.load(path)
        real = compile_kernel(to_bytes(module, ".spv"), "pvc").instructions
        errors.append(abs(gen_cost(module.kernels[0].function).instructions / real - 1))
    assert median(errors) < 0.2
