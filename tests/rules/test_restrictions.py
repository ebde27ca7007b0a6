"""Each restriction is found on its line, and only where it holds."""

import re
from pathlib import Path

import pytest

import genxpy
from genxpy.genx.restrictions import Restriction, by_subject
from tests.support.calls import kernel
from tests.support.cli import genxpy as command
from tests.support.places import TARGETS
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


def kernels():
    text = (Path(__file__).parent / "restricted_kernels.txt").read_text("utf-8")
    for section in text.split("=== ")[1:]:
        heading, _, rest = section.partition("\n")
        target, severity, rule, *attributes = heading.split()
        body, _, outside = rest.partition("---")
        head = f"define spir_kernel void @k(i64 %in, i64 %out) {' '.join(attributes)}"
        both = f"{outside}\n{head} {{\n{body}  ret void\n}}"
        wrong, right = (
            expand(re.sub(r"\[\[(.*?)\|(.*?)]]", side, both)) for side in (r"\1", r"\2")
        )
        yield target, severity, rule, wrong, right


KERNELS = list(kernels())


@pytest.mark.parametrize("case", KERNELS, ids=lambda case: " ".join(case[:3]))
def test_a_kernel_as_a_whole_is_held_to_its_target(case):
    target, severity, rule, wrong, right = case
    assert {found.severity for found in found_in(wrong, target, rule)} == {severity}
    assert found_in(right, target, rule) == []


def test_some_case_breaks_each_restriction(monkeypatch):
    broken, is_broken = set(), Restriction.is_broken

    def noting(self, lookup):
        return is_broken(self, lookup) and not broken.add(self)

    monkeypatch.setattr(Restriction, "is_broken", noting)
    for rule, name, target, _, _, given in CASES:
        found_in(kernel(name, **given), target, rule)
    for target, _, rule, wrong, _ in KERNELS:
        found_in(wrong, target, rule)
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
    found = genxpy.audit(genxpy.load(TARGETS / f"{name}.ll"), target)
    assert {(f.line, f.rule) for f in found if f.severity == "error"} == {(line, rule)}


def test_a_target_with_64_bit_addressing_also_runs_code_without_it():
    result = command("audit", TARGETS / "bti_xe3p.ll", "--target", "Xe3P")
    assert result.status == 0, result.out
