import re
import shutil

import pytest

from tests.support.cli import genxpy
from tests.support.ocloc import compile_kernel
from tests.support.places import SAMPLES, TARGETS, tool

KERNEL = SAMPLES / "kernels/prefix_sum.ll"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """An empty working folder, which is the temporary folder too."""
    tool("ocloc")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    return tmp_path


def figures(result):
    assert result.status == 0, result.err
    return [int(word) for word in result.out.splitlines()[2].split() if word.isdigit()]


def test_the_figures_are_ocloc_s_own_and_no_file_is_left(folder):
    instructions, spill, used, at_hand = figures(genxpy("compile", KERNEL))
    assert (instructions, spill, at_hand) == (compile_kernel(KERNEL).instructions, 0, 128)
    assert 4 <= used < 20
    assert not list(folder.iterdir())


def test_a_spill_is_shown_and_the_large_register_file_ends_it():
    heavy = SAMPLES / "mistakes/too_many_accumulators.ll"
    assert figures(genxpy("compile", heavy))[1] > 0
    assert figures(genxpy("compile", heavy, "--large-grf"))[1::2] == [0, 256]


def test_passes_and_pairs_are_shown_side_by_side(folder):
    with_passes = genxpy("compile", KERNEL, "-p", "lower-regions", "-o", "low.ll", "--dumps", "d")
    counts = [compile_kernel(path).instructions for path in (KERNEL, folder / "low.ll")]
    assert figures(with_passes)[:2] == counts
    assert figures(genxpy("compile", KERNEL, "low.ll", "-o", "k.bin"))[:2] == counts
    assert (folder / "k.bin").read_bytes()[:4] == b"\x7fELF"
    assert len(list(folder.glob("d/*/*_final.ll"))) == 2


@pytest.mark.parametrize("name", ["dpas_half.ll", "vector_add.bc", "vector_add_default.spv"])
def test_the_front_ends_output_compiles_on_a_device_that_can_run_it(name):
    result = genxpy("compile", SAMPLES / "esimd" / name)
    assert figures(result)[0] > 10
    assert ("on pvc" in result.out) is (name == "dpas_half.ll")


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ([KERNEL, "--device", "dg2-g1O"], 2, "did you mean 'dg2-g1"),
        ([KERNEL, "--device", ""], 2, "doesn't know the device ''"),
        ([KERNEL, "--device", "dg2-g10,pvc"], 2, "stands for several devices"),
        ([KERNEL, "--timeout", "0.01"], 1, "did not finish in 0.01 seconds"),
        ([SAMPLES / "mistakes/read_before_start.ll"], 1, r"(?s)ocloc .*\[region-out-of-bounds\]"),
        ([SAMPLES / "esimd/block_2d.spv", "--device", "dg2-g10"], 1, r"\[unsupported-on-target\]"),
        (["plain.ll"], 1, "found no kernel"),
        (["novel.ll"], 1, r"doesn't know llvm\.vc\.novel"),
    ],
)
def test_a_failure_is_explained_and_writes_nothing(arguments, status, words, folder):
    (folder / "plain.ll").write_text("define void @f() {\n  ret void\n}\n")
    novel = KERNEL.read_text().replace("  ret void", "  call void @llvm.vc.novel()\n  ret void")
    (folder / "novel.ll").write_text(novel + "declare void @llvm.vc.novel()\n")
    result = genxpy("compile", *arguments, "-o", "k.bin")
    assert result.status == status
    assert re.search(words, result.err), result.err
    assert sorted(path.name for path in folder.iterdir()) == ["novel.ll", "plain.ll"]


def test_without_ocloc_it_says_how_to_install_it(monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda _: None)
    result = genxpy("compile", KERNEL)
    assert (result.status, "apt install" in result.err) == (2, True)


def test_a_call_that_nothing_defines_gets_a_warning_on_its_line(folder):
    text = TABLE.replace("fadd float %x, 3.0", "call spir_func float @elsewhere(float %x)")
    (folder / "k.ll").write_text(text + 'declare spir_func float @elsewhere(float) "VCFunction"\n')
    result = genxpy("compile", "k.ll", "--device", "pvc")
    assert result.status == 0
    assert "k.ll:6:3: warning: ocloc left a call to elsewhere" in result.err
    assert "left a call" not in genxpy("compile", SAMPLES / "esimd/noinline_call.spv").err


def test_a_math_function_that_this_igc_lacks_gets_its_intrinsic():
    result = genxpy("compile", SAMPLES / "esimd/softmax.spv", "--device", "pvc")
    assert figures(result)[1] == 0
    assert "left a call" not in result.err


def test_a_2d_block_with_a_descriptor_builds(folder):
    text = (TARGETS / "desc2d.ll").read_text().replace("vc.internal", "genx")
    (folder / "k.ll").write_text(text)
    assert figures(genxpy("compile", "k.ll", "--device", "pvc"))[0] > 10


def test_an_intrinsic_that_this_igc_aborts_on_is_named_with_its_line(folder):
    call = "call float @llvm.genx.novel.f32(float %x)"
    text = TABLE.replace("fadd float %x, 3.0", call) + "declare float @llvm.genx.novel.f32(float)\n"
    (folder / "k.ll").write_text(text)
    result = genxpy("compile", "k.ll")
    assert result.status == 1
    assert "k.ll:6:3: error: this IGC does not know llvm.genx.novel" in result.err


def test_an_intrinsic_that_this_igc_has_no_instruction_for_is_named_with_its_line(folder):
    call = "call i32 @llvm.genx.lane.id()"
    text = TABLE.replace("fadd float %x, 3.0", "bitcast i32 %lane to float")
    text = (
        text.replace("  %x =", f"  %lane = {call}\n  %x =") + "declare i32 @llvm.genx.lane.id()\n"
    )
    (folder / "k.ll").write_text(text)
    assert (
        "k.ll:5:3: error: this IGC does not know llvm.genx.lane.id" in genxpy("compile", "k.ll").err
    )


def test_spirv_that_ocloc_rejects_for_its_debug_info_builds(folder):
    words = (SAMPLES / "esimd/vector_add.spv").read_bytes()
    start = 20
    while words[start : start + 2] == b"\x11\0":  # past each OpCapability
        start += 8
    extension = b"\x0a\0\x08\0SPV_KHR_non_semantic_info\0\0\0"
    (folder / "k.spv").write_bytes(words[:start] + extension + words[start:])
    assert not compile_kernel(folder / "k.spv", "pvc").ok
    result = genxpy("compile", "k.spv", "--device", "pvc")
    assert figures(result)[0] == compile_kernel(words, "pvc").instructions


@pytest.mark.parametrize(("name", "device"), [("add3sat", "tgllp"), ("dpas_tf32_dg2", "dg2-g10")])
def test_an_invalid_binary_is_a_failure(name, device, folder):
    result = genxpy("compile", TARGETS / f"{name}.ll", "--device", device, "-o", "k.bin")
    assert (result.status, list(folder.iterdir())) == (1, [])
    assert "the binary has an instruction that the device lacks" in result.err
    assert re.search(rf"{name}.ll:\d+:3: error", result.err)


@pytest.mark.parametrize("name", ["vector_add.spv", "slm_reduce.spv", "slm_reduce.ll"])
def test_the_front_ends_output_costs_the_same_after_no_pass(name):
    original = compile_kernel((SAMPLES / "esimd" / name).with_suffix(".spv"), "pvc").instructions
    result = genxpy("compile", SAMPLES / "esimd" / name, "--device", "XeHPC", "-p", "none")
    assert figures(result)[:2] == [original, original]


TABLE = """target triple = "spir64-unknown-unknown"
@table = internal addrspace(1) constant [2 x float] [float 1.0, float 2.0]
define spir_kernel void @k(ptr addrspace(1) %out, i32 %n) "VCFunction" {
  %at = getelementptr float, ptr addrspace(1) @table, i32 %n
  %x = load float, ptr addrspace(1) %at
  %y = fadd float %x, 3.0
  store float %y, ptr addrspace(1) %out
  ret void
}
"""


def test_the_address_of_a_table_is_not_taken_for_a_call(folder):
    (folder / "k.ll").write_text(TABLE)
    result = genxpy("compile", "k.ll")
    assert (result.status, result.err) == (0, "")


def test_a_crash_names_the_instruction_that_the_gpu_lacks(folder):
    (folder / "k.ll").write_text(TABLE.replace("fadd", "frem"))
    result = genxpy("compile", "k.ll")
    assert result.status == 1
    assert "k.ll:6: note: a likely cause: the GPU has no frem" in result.err


def test_what_spirv_leaves_out_is_said_once():
    result = genxpy("compile", SAMPLES / "esimd/histogram.ll", "-p", "default", "-o", "k.spv")
    assert [row.split(": ")[1] for row in result.err.splitlines()] == ["note"]


def test_what_only_the_output_file_leaves_out_is_said_too(folder):
    text = KERNEL.read_text().replace("  ret void", "  ret void, !mine !{}")
    (folder / "k.ll").write_text(text)
    assert genxpy("compile", "k.ll").err == ""
    assert "leaves out !mine" in genxpy("compile", "k.ll", "-o", "k.spv").err


def test_a_pair_is_built_for_a_device_that_can_run_both():
    result = genxpy("compile", SAMPLES / "esimd/vector_add.spv", SAMPLES / "esimd/dpas_half.spv")
    assert (result.status, "on pvc" in result.out) == (0, True)


def test_a_silent_crash_is_not_blamed_on_a_missing_list_of_kernels(folder, monkeypatch):
    (folder / "k.ll").write_text(TABLE.replace("  %at =", "  %s = trunc i32 %n to i2\n  %at ="))
    (folder / "ocloc").write_text("#!/bin/sh\nkill -SEGV $$\n")
    (folder / "ocloc").chmod(0o755)
    monkeypatch.setenv("PATH", str(folder))
    result = genxpy("compile", "k.ll")
    assert "ocloc crashed (SIGSEGV)\nk.ll:4: note: a likely cause: the GPU has no i2" in result.err
