"""Real kernels through the writer and the reader, judged by ocloc and by their known results."""

import re

import pytest

import genxpy
from benchmarks import spirv_cost
from genxpy.analysis import structure
from genxpy.analysis.source.location import source_location
from genxpy.formats.spirv import write_spirv
from tests.support.attention import attention
from tests.support.ocloc import compile_kernel
from tests.support.places import SAMPLES, accepted, corpus_files, tool
from tests.support.spirv import (
    DATA,
    assemble,
    assert_gives_expected_output,
    call,
    read,
    round_trip,
    swapped,
    validate_skeleton,
)

CASES = sorted([*SAMPLES.glob("kernels/*.json"), *SAMPLES.glob("esimd/*.json")])
FRONT_END = sorted(SAMPLES.glob("esimd/*.spv"))


def stem(path):
    return path.stem


def trees(module):
    return {
        function.name: [(c.kind, c.depth, len(c.blocks)) for c in structure(function)]
        for function in module.definitions
    }


def faults(module):
    return [finding for finding in genxpy.audit(module) if finding.severity != "note"]


def cost(source, device="pvc"):
    compiled = compile_kernel(source, device)
    assert compiled.ok, compiled.log
    return compiled.instructions


@pytest.mark.parametrize("case", CASES, ids=stem)
def test_a_kernel_keeps_its_result_and_its_structure(case):
    module = genxpy.load(case.with_suffix(".ll"))
    text = str(module)
    back = round_trip(module)
    assert str(module) == text
    assert trees(back) == trees(module)
    assert not faults(back)
    assert_gives_expected_output(back, case)
    validate_skeleton(write_spirv(module))


@pytest.mark.parametrize("path", FRONT_END, ids=stem)
def test_the_front_ends_spirv_loads_audits_clean_and_runs_in_either_byte_order(path, tmp_path):
    module = genxpy.load(path)
    genxpy.verify(module)
    assert (module.warnings, faults(module), len(module.kernels)) == ([], [], 1)
    (tmp_path / "big.spv").write_bytes(swapped(path.read_bytes()))
    assert str(genxpy.load(tmp_path / "big.spv")) == str(module)
    call("llvm-as-14", "-o", "-", stdin=str(module).encode())
    case = path.with_name(path.stem.removesuffix("_default") + ".json")
    if case.exists():
        assert_gives_expected_output(module, case)


@pytest.mark.parametrize("case", sorted(SAMPLES.glob("kernels/*.json")), ids=stem)
def test_the_output_of_khronos_translator_loads_and_runs(case):
    text = case.with_suffix(".ll").read_text().replace("genx64", "spir64")
    bitcode = call("llvm-as-14", "-o", "-", stdin=text.replace("CMGenxMain", "VCFunction").encode())
    flags = ("--spirv-ext=+SPV_INTEL_vector_compute", "--spirv-allow-unknown-intrinsics=llvm.genx")
    data = call("llvm-spirv-14", *flags, "-o", "-", stdin=bitcode)
    module = read(data)
    assert str(read(swapped(data))) == str(module)
    assert not faults(module)
    assert_gives_expected_output(module, case)


def test_a_kernel_in_spirv_assembly_loads_with_its_structure():
    module = read(assemble((SAMPLES / "spirv" / "kernel.spvasm").read_text()))
    assert trees(module) == trees(genxpy.load(SAMPLES / "spirv" / "kernel.ll"))
    assert_gives_expected_output(module, SAMPLES / "spirv" / "kernel.json")


@pytest.mark.parametrize("name", ["kernels", "esimd", "corpus"])
def test_ocloc_compiles_what_we_write_at_the_originals_cost(name):
    tool("spirv-dis")
    if name == "corpus":
        corpus_files()
    results = [spirv_cost.measure(*case) for case in spirv_cost.SETS[name]()]
    counts = [result for result in results if isinstance(result, tuple)]
    assert "spirv-dis cannot read it" not in results
    assert len(counts) >= (0.9 if name == "corpus" else 1) * len(results), results
    before, after = (sum(pair[side] for pair in counts) for side in (0, 1))
    assert after == pytest.approx(before, rel=0.05)


def test_id_loads_on_which_igc_aborts_are_widened():
    path = SAMPLES / "esimd" / "vector_add_default.spv"
    assert not compile_kernel(path, "pvc").ok
    assert cost(write_spirv(genxpy.load(path))) == cost(SAMPLES / "esimd" / "vector_add.spv")


@pytest.mark.parametrize(
    "name", ["kernels/stencil3.ll", "esimd/slm_reduce.spv", "esimd/softmax.spv"]
)
def test_oclocs_first_two_dumps_compile_again_at_the_same_cost(name):
    first = compile_kernel(SAMPLES / name, "pvc")
    for stage in ("after_spirv_reader", "after_ir_adaptors"):
        assert cost(write_spirv(genxpy.parse(first.dumps[stage]))) == first.instructions


@pytest.mark.parametrize("pipeline", ["default", "lower-regions"])
@pytest.mark.parametrize("name", ["kernels/sort_step", "kernels/table_lookup", "esimd/transpose"])
def test_the_output_of_a_pipeline_compiles_and_keeps_its_result(name, pipeline):
    module = genxpy.load(SAMPLES / f"{name}.ll")
    genxpy.run_passes(module, pipeline)
    assert cost(write_spirv(module)) > 0
    assert_gives_expected_output(round_trip(module), SAMPLES / f"{name}.json")


def test_each_feature_of_esimd_compiles_from_its_ir_as_from_its_spirv():
    costs = []
    for path in (DATA / "features.ll", DATA / "features.spv"):
        module = genxpy.load(path)
        genxpy.verify(module)
        assert len(module.kernels) == 11
        # IGC fails on this wrapper beside the kernel that it wraps, whoever wrote the SPIR-V.
        [wrapper] = [k for k in module.kernels if "pf_kernel_wrapper" in k.name]
        wrapper.function.erase()
        costs.append(cost(write_spirv(module)))
        round_trip(module)
    assert costs[0] == pytest.approx(costs[1], rel=0.01)


def test_source_lines_survive_the_round_trip():
    module = genxpy.load(SAMPLES / "esimd" / "mistake_window_past_end.ll")
    [before], [after] = faults(module), faults(round_trip(module))
    assert after.origin == before.origin
    assert before.origin.line == 12
    assert "debug info other than lines" in "".join(warning.message for warning in module.warnings)
    assert cost(write_spirv(module)) > 0


@pytest.mark.parametrize("path", sorted(DATA.glob("window-*.spv")), ids=stem)
def test_inlined_code_in_the_front_ends_debug_info_gets_the_authors_line(path):
    module = read(path.read_bytes())
    [finding] = faults(module)
    assert (finding.origin.file, finding.origin.line) == ("./w.cpp", 12)
    assert source_location(module.kernels[0].function).file == "./w.cpp"
    assert "debug info other than source lines" in module.warnings[0].message


def test_a_kernel_shaped_like_a_production_dump_keeps_its_regions():
    module = genxpy.parse(attention(rolled=True))

    def regions(module):
        return sorted(re.findall(r"call .*(@llvm\.genx\.[\w.]+)", str(module)))

    back = round_trip(module)
    assert (regions(back), trees(back)) == (regions(module), trees(module))


def test_each_valid_corpus_file_is_written_and_read_back_or_refused_at_a_line():
    written = 0
    for path in accepted(corpus_files())[::4]:
        module = genxpy.load(path)
        try:
            data = write_spirv(module)
        except genxpy.GenxpyError as error:
            assert error.line, error
            continue
        back = read(data)
        assert len(back.kernels) == len(module.kernels), path
        assert len(back.definitions) == len(module.definitions), path
        written += 1
    assert written > 100
