"""What Intel's compilers make of correct kernels has no fault, at any stage."""

import json
import re
from pathlib import Path

import pytest

import genxpy
from genxpy.framework import run_passes
from tests.support.attention import attention
from tests.support.ocloc import STAGES, compile_kernel
from tests.support.places import SAMPLES, tool

ESIMD = Path(__file__).parent / "esimd"
# ocloc aborts on how vector_add_default.spv loads an id.
CORRECT = [
    *sorted(SAMPLES.glob("kernels/*.ll")),
    *[path for path in sorted(SAMPLES.glob("esimd/*.spv")) if "default" not in path.name],
    *[ESIMD / f"{name}.spv" for name in ("operations", "shapes")],
]


def faults(module, target):
    return [found for found in genxpy.audit(module, target) if found.severity != "note"]


@pytest.mark.parametrize("target", [None, "XeHPC"])
def test_the_correct_samples_have_no_fault(target):
    paths = [*SAMPLES.glob("kernels/**/*.ll"), *SAMPLES.glob("esimd/*.ll")]
    correct = [path for path in sorted(paths) if not path.name.startswith("mistake")]
    assert len(correct) > 15
    assert [str(found) for path in correct for found in faults(genxpy.load(path), target)] == []


@pytest.mark.parametrize("path", CORRECT, ids=lambda path: path.name)
def test_no_dump_of_a_correct_kernel_has_a_fault(path):
    device = "pvc"
    if path.suffix == ".ll":
        device = json.loads(path.with_suffix(".json").read_text("utf-8"))["device"]
    dumps = compile_kernel(path, device).dumps
    assert tuple(dumps) == STAGES
    for stage, text in dumps.items():
        assert [str(found) for found in faults(genxpy.parse(text), device)] == [], stage


@pytest.mark.parametrize(("sums", "spills"), [(10, False), (11, True)])
def test_a_final_dump_has_a_pressure_warning_just_when_ocloc_spills(sums, spills):
    compiled = compile_kernel(attention(blocks=4, sums=sums), "pvc")
    assert bool(compiled.spill) == spills
    for stage, text in compiled.dumps.items():
        rules = [found.rule for found in faults(genxpy.parse(text), "pvc")]
        if stage == "final" or not spills:
            assert rules == ["register-pressure"] * spills, stage


def test_attention_needs_the_large_register_file_and_has_no_other_fault():
    large = {"register-pressure": {"registers": 256}}
    dumps = compile_kernel(ESIMD / "attention.spv", "pvc").dumps
    assert tuple(dumps) == STAGES
    for stage, text in dumps.items():
        module = genxpy.parse(text)
        (found,) = faults(module, "pvc")
        assert "the large register file (256 registers) would do" in str(found), stage
        assert {f.severity for f in genxpy.audit(module, "pvc", options=large)} == {"note"}, stage


def test_dead_lanes_that_the_default_pipeline_leaves_undefined_are_no_fault():
    for name in ("operations", "shapes"):
        module = genxpy.load(ESIMD / f"{name}.spv")
        run_passes(module, "default")
        assert [str(found) for found in faults(module, "pvc")] == []


def test_mistakes_in_cpp_are_found_at_their_lines():
    tool("icpx")
    path = ESIMD / "mistakes.cpp"
    lines = enumerate(path.read_text("utf-8").split("\n"), 1)
    marked = [(n, found[1]) for n, line in lines if (found := re.search("expect: (.*)", line))]
    found = faults(genxpy.load(path), None)
    assert sorted((fault.origin.line, fault.rule) for fault in found) == marked
