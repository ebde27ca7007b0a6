import pytest

import genxpy
from genxpy.files import tuning
from genxpy.files.building import build_module
from genxpy.toolchain import ocloc
from tests.support.cli import genxpy as command
from tests.support.places import SAMPLES, tool

WINDOW = SAMPLES / "costly" / "window_by_element.ll"


def built(instructions, spill_bytes=0, assembly="nop"):
    kernels = {"k": ocloc.Cost(instructions, spill_bytes, 1, 128)}
    return ocloc.Build(kernels, b"", {"k.asm": assembly.encode()}, (), None)


def tuned(monkeypatch, variant, seconds=60, plugins=()):
    monkeypatch.setattr(tuning, "build_module", lambda *_, **__: (variant, []))
    module = genxpy.load(WINDOW, plugins=plugins)
    found = tuning.tune(module, built(100), "pvc", "", seconds, 2)
    assert str(module) == WINDOW.read_text("utf-8")
    return found.module is not module, "\n".join(found.notes)


@pytest.mark.parametrize(
    "variant",
    [
        built(101),
        built(50, spill_bytes=64),
        built(50, assembly="LOOP:\n(W&f0.0) jmpi LOOP"),
        built(50)._replace(failure="it crashed"),
        built(50)._replace(kernels={}),
    ],
    ids=["longer", "spills", "loops", "fails", "lost a kernel"],
)
def test_a_variant_that_is_dearer_in_any_way_is_never_chosen(monkeypatch, variant):
    monkeypatch.setattr(tuning, "_CHANGES", ("regroup-moves",))
    assert not tuned(monkeypatch, variant)[0]


def test_a_cheap_variant_that_computes_something_else_is_passed_over(monkeypatch):
    class Wrong(genxpy.Pass):
        name, joins_default = "wrong", True

        def visit_store(self, op):
            op.erase()

    monkeypatch.setattr(tuning, "_CHANGES", ())
    assert tuned(monkeypatch, built(50))[0]
    is_changed, notes = tuned(monkeypatch, built(50), plugins=[Wrong])
    assert not is_changed and "pass 'wrong' changed what" in notes


def test_nothing_starts_after_the_time_limit(monkeypatch):
    is_changed, notes = tuned(monkeypatch, built(50), seconds=1e-9)
    assert not is_changed and "tried 0 pipelines" in notes and "time limit" in notes


def test_the_command_writes_the_variant_whose_cost_it_shows(tmp_path):
    tool("ocloc")
    best = tmp_path / "best.ll"
    done = command("compile", WINDOW, "--device", "pvc", "--tune", "-o", best)
    assert done.status == 0 and "checked: 1 proved" in done.out
    before, after = [
        sum(cost.instructions for cost in build.kernels.values())
        for build, _ in [build_module(genxpy.load(p), "pvc", "", 60) for p in (WINDOW, best)]
    ]
    assert f"{before} -> {after}" in done.out and after < 0.85 * before
