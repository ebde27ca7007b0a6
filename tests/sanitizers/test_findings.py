"""Which checks `exec` runs, and which findings it shows: ignores, baselines and configuration."""

import argparse
import io
import json
from pathlib import Path

import pytest

from genxpy import Diagnostic, GenxpyError, Location
from genxpy.cli import exec as command
from genxpy.cli.configuration import configuration_of
from genxpy.cli.run_findings import RunFindings
from genxpy.view.sarif import SarifReport
from tests.support import cli


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("k.cpp").write_text("a = b;\nc = d;\ne = f; // genxpy: ignore[out-of-bounds]\n")


def findings(*words):
    command.add_arguments(parser := argparse.ArgumentParser())
    args, _ = command.parse(parser, [*words, "./program"])
    return RunFindings(args, configuration_of(args, args.command))


def finding(line, rule="global-race", thread=0, notes=()):
    return Diagnostic(
        message=f"wrong (thread {thread})",
        rule=rule,
        location=Location("program[IR]", 100 + line),
        origin=Location("k.cpp", line, 1),
        notes=notes,
    )


def names(found):
    return {sanitizer.name for sanitizer in found.sanitizers}


def test_a_finding_is_shown_once_at_its_cpp_line_and_counted(capsys):
    found = findings()
    for each in (finding(1), finding(1, thread=5), finding(3, "out-of-bounds"), finding(3)):
        found.add(each)
    assert [(f.origin.line, f.count) for f in found.reported()] == [(1, 2), (3, 1)]
    said = capsys.readouterr().err
    assert said.startswith("k.cpp:1:1: error: wrong (thread 0) [global-race]\n    1 | a = b;\n")
    assert found.finish() == {"error": 2}


def test_races_of_one_line_with_two_others_are_two_findings():
    found = findings()
    for line in (2, 3, 2):
        found.add(finding(1, notes=(f"the other read is at k.cpp:{line}, in thread 0",)))
    assert [f.count for f in found.reported()] == [2, 1]


def test_a_baseline_knows_a_finding_by_its_line_s_text_and_not_by_its_place_or_thread():
    first = findings("--write-baseline", "known.json")
    first.add(finding(1))
    assert first.finish() == {"known": 1}
    assert json.loads(Path("known.json").read_text())["baseline"][0]["file"] == "k.cpp"
    Path("k.cpp").write_text("x = y;\n\n\na = b;\n")
    later = findings("--baseline", "known.json")
    for each in (finding(1), finding(4, thread=7), finding(4, thread=8)):
        later.add(each)
    assert [f.origin.line for f in later.reported()] == [1]
    assert later.finish() == {"error": 1, "known": 1}


def test_a_race_is_the_same_whichever_of_its_accesses_comes_first():
    one = finding(1, notes=("the other read is at k.cpp:2, in thread 0",))
    other = finding(2, notes=("the other write is at k.cpp:1, in thread 1",))
    first = findings("--write-baseline", "known.json")
    first.add(one)
    first.add(other)
    assert first.finish() == {"known": 1}
    later = findings("--baseline", "known.json")
    later.add(other)
    later.add(finding(2))
    assert later.finish() == {"error": 1, "known": 1}


def test_sarif_has_the_further_places_of_a_finding():
    notes = ("the other read is at k.cpp:2, in thread 0: c = d;", "  called from k.cpp:3", "no")
    entry = SarifReport(io.StringIO(), {}).entry(finding(1, notes=notes))
    assert [
        (place["message"]["text"], place["physicalLocation"]["region"]["startLine"])
        for place in entry["relatedLocations"][1:]
    ] == [("the other read", 2), ("called from", 3)]


def test_the_project_s_table_serves_exec_and_the_audit_alike():
    table = '[tool.genxpy]\nselect = ["region-overlap"]\nignore = ["non-finite", "trap"]\n'
    Path("pyproject.toml").write_text(table)
    assert {"global-race", "slm-race"} < names(findings()) < names(findings("--no-config"))
    assert "non-finite" not in names(findings())
    assert names(findings("--sanitize", "non-finite,slm-race", "--ignore", "slm-race")) == {
        "non-finite"
    }
    (found := findings()).add(finding(1, "trap"))
    assert not found.reported()
    Path("k.ll").write_text("define void @f() {\nret void\n}\n")
    assert cli.genxpy("audit", "k.ll").status == 0
    Path("pyproject.toml").write_text('[tool.genxpy]\nselect = ["global-race"]\n')
    assert names(findings()) == {"global-race"}
    assert cli.genxpy("audit", "k.ll").status == 0


def test_a_misspelt_name_is_refused_with_its_place():
    with pytest.raises(GenxpyError, match="did you mean 'non-finite'"):
        findings("--ignore", "nonfinite")
    Path("pyproject.toml").write_text('[tool.genxpy]\nignore = ["global-races"]\n')
    with pytest.raises(GenxpyError, match=r"pyproject\.toml: error: unknown rule 'global-races'"):
        findings()
    assert cli.genxpy("audit", "k.cpp").status == 2
