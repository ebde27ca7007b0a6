"""Each restriction is found on its line, and only where it holds."""

from pathlib import Path

import pytest

import genxpy
from genxpy.genx.restrictions import Restriction, by_subject
from tests.support.calls import kernel
from tests.support.cli import genxpy as command
from tests.support.places import SAMPLES
from tests.support.shorthand import expand


def operands(words):
    pairs = [word.split("=") for word in words]
    return {name: int(text) if text.lstrip("-").isdigit() else text for name, text in pairs}


def cases():
    text = (Path(__file__).parent / "restrictions.txt").read_text("utf-8")
    for section in text.split("=== ")[1:]:
        heading, *rows = section.splitlines()
        rule, name, *words = heading.split()
        yield rule, name, "any", "fine", "", operands(words)
        for row in rows:
            target, severity, said, changes = map(str.strip, row.split("|"))
            yield rule, name, target, severity, said, operands([*words, *changes.split()])


CASES = list(cases())


def found_in(text, target, rule):
    return genxpy.audit(genxpy.parse(text), None if target == "any" else target, select=rule)


@pytest.mark.parametrize("case", CASES, ids=lambda case: " ".join(case[1:5]))
def test_a_call_gets_what_its_row_says(case):
    rule, name, target, severity, said, given = case
    found = found_in(kernel(name, **given), target, rule)
    if severity == "fine":
        assert list(map(str, found)) == []
    else:
        matching = [f.severity for f in found if said in f.message and f.excerpt.endswith("; here")]
        assert matching == [severity], list(map(str, found))


def kernel_with(body, attributes="", top=""):
    return expand(
        f"{top}\ndefine spir_kernel void @k(i64 %in, i64 %out) {attributes} {{\n{body}\n  ret void\n}}"
    )


_SLM_LOAD = (
    "  %v = load <8 x i32>, ptr addrspace(3) inttoptr (i32 {} to ptr addrspace(3)), align 16"
)
_WIDENED = "  %v = ld <8 x float>\n  %d = fpext <8 x float> %v to <8 x double>\n  %p = fmul <8 x double> %d, %d\n"
_BFLOAT = "  %v = ld <8 x bfloat>\n  %w = fadd <8 x bfloat> %v, %v\n  st <8 x bfloat> %w"
_DPASW = "  %r = call <64 x i32> @llvm.genx.dpasw.nosrc0(<64 x i32> undef, <32 x i32> undef, i32 134744072)"
_BARRIER = "  call void @llvm.genx.barrier()"
_THREADS = "!reqd_work_group_size !{{i32 {}, i32 1, i32 1}}"
_TILE = "@t = {} addrspace(3) global [{} x i8] undef"
_TOUCH = "  store i8 0, ptr addrspace(3) @t"
_HELPER = "define void @f() {\n  call void @llvm.genx.slm.init(i32 64)\n  ret void\n}"
KERNELS = [
    ("pvc", "note misaligned-access", (_SLM_LOAD.format(8),), (_SLM_LOAD.format(16),)),
    ("pvc", "warning misaligned-access", (_SLM_LOAD.format(4),), (_SLM_LOAD.format(32),)),
    ("dg2", "warning unsupported-on-target", (_WIDENED + "  %f = fptrunc <8 x double> %p to <8 x float>",), ("",)),
    ("dg2", "error unsupported-on-target", (_WIDENED + "  st <8 x double> %p\n  %q = fadd <8 x double> %p, %p\n  st <8 x double> %q",), ("",)),
    ("mtl", "warning unsupported-on-target", (_BFLOAT,), ("",)),
    ("dg2", "error dpas-shape", (_DPASW, _THREADS.format(3)), (_DPASW, _THREADS.format(4))),
    ("pvc", "warning named-barrier", (_BARRIER, '"VCNamedBarrierCount"="32"'), ("", '"VCNamedBarrierCount"="32"')),
    ("pvc", "error unsupported-on-target", ("", _THREADS.format(65)), ("", _THREADS.format(64))),
    ("pvc", "error unsupported-on-target", ("", '"sycl-grf-size"="256" ' + _THREADS.format(64)), ("", '"sycl-grf-size"="256" ' + _THREADS.format(32))),
    ("pvc", "error slm-out-of-bounds", (_TOUCH, '"VCSLMSize"="65537"', _TILE.format("internal", 65536)), (_TOUCH, '"VCSLMSize"="65536"', _TILE.format("internal", 65536))),
    ("pvc", "error slm-out-of-bounds", (_TOUCH, "", _TILE.format("", 64)), (_TOUCH, "", _TILE.format("internal", 64))),
    ("pvc", "error slm-out-of-bounds", (_SLM_LOAD.format(0), "!sycl_explicit_simd !{}"), (_SLM_LOAD.format(0), '"VCSLMSize"="32" !sycl_explicit_simd !{}')),
    ("pvc", "warning slm-out-of-bounds", ("  call void @f()", "", _HELPER), ("  call void @llvm.genx.slm.init(i32 64)",)),
]  # fmt: skip


@pytest.mark.parametrize(("target", "expected", "wrong", "right"), KERNELS)
def test_a_kernel_as_a_whole_is_held_to_its_target(target, expected, wrong, right):
    severity, rule = expected.split()
    found = found_in(kernel_with(*wrong), target, rule)
    assert min([f.severity for f in found], key=["error", "warning", "note"].index) == severity
    assert found_in(kernel_with(*right), target, rule) == []


def test_some_case_breaks_each_restriction(monkeypatch):
    broken, is_broken = set(), Restriction.is_broken

    def noting(self, lookup):
        return is_broken(self, lookup) and not broken.add(self)

    monkeypatch.setattr(Restriction, "is_broken", noting)
    for rule, name, target, _, _, given in CASES:
        found_in(kernel(name, **given), target, rule)
    for target, expected, wrong, _ in KERNELS:
        found_in(kernel_with(*wrong), target, expected.split()[1])
    assert [r.text for rows in by_subject().values() for r in rows if r not in broken] == []


@pytest.mark.parametrize(
    ("name", "target", "line", "rule"),
    [
        ("fp64_convert", "dg2", 7, "unsupported-on-target"),
        ("desc2d", "dg2", 7, "unsupported-on-target"),
        ("dpas_tf32_dg2", "ats-m150", 11, "dpas-shape"),
        ("slm_init", "dg2", 5, "slm-out-of-bounds"),
        ("add3sat", "tgllp", 7, "unsupported-on-target"),
        ("dp4", "pvc-sdv", 7, "unsupported-on-target"),
        ("dpas_i8_acc", "pvc", 11, "dpas-shape"),
        ("block2d_wide", "pvc", 5, "block-2d-shape"),
        ("slm_quad", "pvc", 5, "slm-out-of-bounds"),
        ("write_hwtid", None, 5, "predefined-register"),
    ],
)
def test_what_a_target_cannot_run_is_an_error_on_its_line(name, target, line, rule):
    found = genxpy.audit(genxpy.load(SAMPLES / "targets" / f"{name}.ll"), target)
    assert {(f.line, f.rule) for f in found if f.severity == "error"} == {(line, rule)}


def test_a_target_with_64_bit_addressing_also_runs_code_without_it():
    result = command("audit", SAMPLES / "targets/bti_xe3p.ll", "--target", "Xe3P")
    assert result.status == 0, result.out
