"""The default pipeline keeps results, settles, and costs Intel's compiler nothing."""

import os
import re

import pytest

import genxpy
from tests.support.attention import VARIANTS, attention
from tests.support.ocloc import compile_kernel
from tests.support.places import SAMPLES, accepted, corpus_files, llvm_parse
from tests.support.region_programs import Batch

CHAINS = SAMPLES / "kernels" / "chains" / "region_chains.ll"
ROUNDS = int(os.environ.get("GENXPY_RANDOM_ROUNDS", 1))
KINDS = {
    "plain": (1000, {"steps": 2}),
    "long": (60, {"steps": 12}),
    "big": (40, {"size": 256}),
    "undefined lanes": (150, {"steps": 4, "wild": True}),
    "shuffles": (60, {"shuffles": True}),
}


def optimized(text, pipeline="default"):
    module = genxpy.parse(text)
    genxpy.run_passes(module, pipeline)
    return str(module)


def regions(text):
    return len(re.findall(r"call .*@llvm\.genx\.(rd|wr)region", text))


@pytest.mark.parametrize("round", range(ROUNDS))
@pytest.mark.parametrize("kind", KINDS)
def test_random_programs_keep_their_result_and_settle(kind, round):
    count, options = KINDS[kind]
    batch = Batch(range(round * count, (round + 1) * count), **options)
    text = optimized(batch.text)
    assert regions(text) < 0.6 * regions(batch.text)
    assert batch.differences(text) == []
    assert optimized(text) == text


@pytest.mark.parametrize("round", range(ROUNDS))
def test_each_pass_on_regions_keeps_results_on_its_own(round):
    batch = Batch(range(-100 * round - 100, -100 * round))
    for name in "collapse-regions", "dead-lanes":
        text = optimized(batch.text, name)
        assert regions(text) < regions(batch.text)
        assert batch.differences(text) == []
        assert optimized(text, name) == text


def test_it_leaves_fewer_regions_and_instructions_than_intels_compiler():
    text = optimized(CHAINS.read_text())
    assert regions(text) <= 293  # IGC leaves 316
    assert 0 < compile_kernel(text).instructions < compile_kernel(CHAINS).instructions


@pytest.mark.parametrize("variant", [name for name in VARIANTS if "at the limit" in name])
def test_a_kernel_at_the_register_limit_costs_no_more(variant):
    text = attention(**VARIANTS[variant])
    before, after = compile_kernel(text, "pvc"), compile_kernel(optimized(text), "pvc")
    assert before.ok and after.ok
    assert before.spill == after.spill == 0
    assert after.instructions <= before.instructions


@pytest.mark.parametrize("pipeline", ["default", "lower-regions,raise-regions"])
def test_intels_tests_verify_afterwards(pipeline):
    paths = corpus_files()
    if pipeline != "default":
        paths = [path for path in paths if b"region" in path.read_bytes()]
    for path in accepted(paths):
        module = genxpy.load(path)
        genxpy.run_passes(module, pipeline)
        llvm_parse(str(module)).verify()


def test_passes_that_undo_each_other_end_with_a_warning(tmp_path):
    (plugin := tmp_path / "restless.py").write_text("""import genxpy

@genxpy.pattern("ret")
def wrap(op, rewrite):
    value = op.operands[0]
    if not isinstance(value, genxpy.RdRegion):
        op.set_operand(0, rewrite.rd_region(value, genxpy.Region(0, 2, 1, 2)))
        return op

@genxpy.hookimpl
def genxpy_patterns():
    return [wrap]
""")
    module = genxpy.parse("define <2 x i32> @f(<2 x i32> %x) {\n  ret <2 x i32> %x\n}\n")
    [warning] = genxpy.run_passes(module, "default", plugins=[plugin]).warnings
    assert "still changed" in warning.message
