"""Passes that say where they run, and plugins that are named by their project's folder."""

import sys
from typing import ClassVar

import pytest

import genxpy
from tests.support.cli import genxpy as command
from tests.support.cli import genxpy_process
from tests.support.snippets import DEAD_ADD


class Trace:
    names: ClassVar = []

    @genxpy.hookimpl
    def genxpy_run_pass(self, run):
        self.names.append(run.active[-1])


def joiner(name, **attributes):
    return type("Joiner", (genxpy.Pass,), {"name": name, "joins_default": True, **attributes})


def order(*passes, pipeline="default"):
    Trace.names.clear()
    run = genxpy.run_passes(genxpy.parse(DEAD_ADD), pipeline, plugins=[Trace(), *passes])
    return list(Trace.names), [warning.message for warning in run.warnings]


def test_passes_join_default_once_and_where_they_ask():
    names, warnings = order(
        joiner("a-last", runs_after="z-late"),
        joiner("z-late"),
        joiner("first", runs_before="default"),
        joiner("middle", runs_after=["canonicalize", "not-installed"], runs_before=["cse"]),
        joiner("needed", runs_before=["middle"]),
        joiner("outside", joins_default=False, runs_before="cse"),
    )
    assert names[:2] == ["default", "first"] and names[-2:] == ["z-late", "a-last"]
    assert names[names.index("cse") - 2 :][:2] == ["needed", "middle"]
    assert names.count("middle") == 1 and "outside" not in names and not warnings


def test_default_cleans_up_after_a_pass_that_joins_its_end():
    def visit_return(self, op):
        genxpy.Builder.before(op).mul(op.operands[0], 3)

    module = genxpy.parse(DEAD_ADD)
    genxpy.run_passes(module, plugins=[joiner("litter", visit_return=visit_return)])
    assert ", 3" not in str(module)


def test_an_impossible_order_is_named():
    with pytest.raises(genxpy.GenxpyError, match="a before b before a"):
        order(joiner("a", runs_before="b"), joiner("b", runs_before="a"))


def test_a_pipeline_that_is_spelt_out_stands_with_a_warning():
    early = joiner("early", runs_before="cse,canonicalise")
    names, warnings = order(early, pipeline="cse,early")
    assert names == ["cse", "early"]
    assert "'early' before 'cse'" in warnings[0] and "did you mean 'canonicalize'" in warnings[1]
    assert len(order(early, pipeline="cse,early,cse")[1]) == 1


def test_a_project_is_a_plugin_before_it_is_installed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "f.ll").write_text(DEAD_ADD)
    assert command("new-plugin", "fresh").status == 0
    result = genxpy_process("run-pass", "f.ll", "--plugin", "fresh", "-p", "fresh")
    assert result.status == 0 and "f.ll: fresh:" in result.err
    (tmp_path / "fresh/pyproject.toml").write_text("[project]\nname = 'fresh'\n")
    assert "has no [project.entry-points.genxpy]" in command("list", "--plugin", "fresh").err
