import json
import os
import shutil
import sys
from pathlib import Path

import jsonschema
import pytest

from genxpy.batch.auditing import _in_source
from genxpy.diagnostics import Diagnostic, Location
from genxpy.view.sarif import SarifReport
from tests.support.cli import genxpy
from tests.support.places import ROOT, SAMPLES
from tests.support.snippets import read, with_lines, write, write_plugin

BOUNDS = "region-out-of-bounds"
RULE = """
    class Offsets(genxpy.Rule):
        name = "offsets"
        severity: str = "note"
        def visit_rd_region(self, op):
            print("chatter")
            self.report(op, "a read", self.severity)
"""


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "k" / "bad.ll", with_lines(read("a", offset=24)))
    write(tmp_path / "k" / "good.ll", with_lines(read("a")))
    write_plugin(tmp_path / "rule.py", RULE)


def findings(*arguments):
    return json.loads(genxpy("audit", *arguments, "--format", "json").out)["findings"]


def test_the_status_is_0_for_clean_1_for_a_finding_and_2_for_a_bad_file(tmp_path):
    assert genxpy("audit", "k/good.ll") == (0, "", "no findings in 1 file\n")
    status, out, err = genxpy("audit", "k")
    assert (status, err) == (1, "1 error in 2 files\n")
    assert "k/bad.ll:2:3: error: " in out and f"[{BOUNDS}]" in out
    write(tmp_path / "k" / "a.ll", "nonsense")
    status, report, err = genxpy("audit", "k", "--format", "json")
    assert status == 2 and err.startswith("k/a.ll:1:1: error")
    assert [f["file"] for key in ("findings", "failures") for f in json.loads(report)[key]] == [
        "k/bad.ll",
        "k/a.ll",
    ]


def test_json_has_the_promised_fields():
    [finding] = findings("k")
    promised = {"rule": BOUNDS, "severity": "error", "file": "k/bad.ll", "line": 2, "function": "f"}
    assert finding.items() >= promised.items() and "%a" in finding["message"]


def test_notes_are_hidden_until_asked_for_and_never_fail_the_audit():
    arguments = ("k/good.ll", "--plugin", "rule.py", "--select", "offsets")
    status, out, err = genxpy("audit", *arguments)
    assert (status, out) == (0, "") and "1 note hidden" in err
    assert genxpy("audit", *arguments, "--notes").status == 0
    assert [f["severity"] for f in findings(*arguments, "--notes")] == ["note"]


@pytest.mark.parametrize("flag", ["--select", "--ignore", "--target"])
def test_an_unknown_name_is_reported_once(flag):
    status, out, err = genxpy("audit", "k", flag, "region-overlapp")
    assert (status, out, err.count("error:")) == (2, "", 1)


def test_a_finding_gives_the_source_line_and_the_demangled_kernel():
    path = SAMPLES / "esimd" / "mistake_barrier_in_branch.ll"
    lines = path.with_suffix(".cpp").read_text().splitlines()
    [finding] = findings(path, "--select", "divergent-barrier")
    assert "barrier()" in lines[finding["source"]["line"] - 1]
    assert finding["function"].endswith("BarrierInBranch")


def test_a_finding_in_a_cxx_input_moves_to_its_line_where_a_comment_can_silence_it():
    source = b"int a;\nbarrier();\nbarrier(); // genxpy: ignore[r]\n"
    reported = [Diagnostic(message="m", rule="r", origin=Location("k.cpp", n, 1)) for n in (2, 3)]
    [finding] = _in_source(reported, source, "src/k.cpp")
    assert (finding.file, finding.line, finding.excerpt) == ("src/k.cpp", 2, "barrier();")


def test_pyproject_configures_and_the_command_line_wins(tmp_path, monkeypatch):
    write(
        tmp_path / "pyproject.toml",
        f'[tool.genxpy]\nversion = 1\nignore = ["{BOUNDS}"]\nplugins = ["rule.py"]\n'
        '[tool.genxpy.rules.offsets]\nseverity = "warning"\n',
    )
    monkeypatch.chdir("k")
    assert [(f["rule"], f["severity"]) for f in findings("bad.ll")] == [("offsets", "warning")]
    assert [f["rule"] for f in findings("bad.ll", "--select", BOUNDS)] == [BOUNDS]
    assert [f["rule"] for f in findings("bad.ll", "--no-config")] == [BOUNDS]


def test_a_pyproject_among_the_inputs_applies_but_may_not_run_code(tmp_path):
    config = write(tmp_path / "k" / "pyproject.toml", f'[tool.genxpy]\nignore = ["{BOUNDS}"]\n')
    assert genxpy("audit", "k").status == 0
    write(config, '[tool.genxpy]\nplugins = ["../rule.py"]\n')
    status, _, err = genxpy("audit", "k")
    assert status == 2 and "chatter" not in err
    assert "chatter" in genxpy("audit", "k", "--config", config).err


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("selct = []", "did you mean 'select'"),
        ("select = 'x'", "takes a list of names"),
        ("version = 2", "reads version 1"),
        ("ignore = ['region-overlp']", "did you mean 'region-overlap'"),
        ("target = 'pcv'", "unknown target"),
        ("rules.region-overlap.x = 1", "has no option 'x'"),
        ("select = [", "not valid TOML"),
    ],
)
def test_a_mistake_in_pyproject_names_the_file(tmp_path, table, message):
    write(tmp_path / "pyproject.toml", f"[tool.genxpy]\n{table}\n")
    status, _, err = genxpy("audit", "k")
    assert status == 2 and err.startswith("pyproject.toml: error") and message in err


def test_a_baseline_survives_moved_lines_and_folders_and_hides_nothing_new(tmp_path, monkeypatch):
    assert genxpy("audit", "k", "--write-baseline", "k/known.json").status == 0
    shutil.move("k", "moved")
    monkeypatch.chdir("moved")

    def new_lines(*lines):
        write(Path("bad.ll"), with_lines(*lines))
        return [f["line"] for f in findings(".", "--baseline", "known.json")]

    assert new_lines("", read("ok"), read("a.7", offset=24)) == []
    assert new_lines(read("a", offset=24), read("b", offset=28)) == [3]
    assert new_lines(read("a", offset=24), read("a.1", offset=24)) == [2]


def test_writing_a_baseline_keeps_what_the_audit_did_not_cover():
    genxpy("audit", "k", "--write-baseline", "known.json")
    genxpy("audit", "k/good.ll", "--write-baseline", "known.json")
    genxpy("audit", "k", "--select", "region-overlap", "--write-baseline", "known.json")
    assert genxpy("audit", "k", "--baseline", "known.json").status == 0


@pytest.mark.parametrize("text", ['{"version": 2}', "[]", "nonsense", '{"version": 1}'])
def test_a_file_that_is_no_baseline_is_neither_used_nor_overwritten(tmp_path, text):
    path = write(tmp_path / "known.json", text)
    for flag in ("--baseline", "--write-baseline"):
        status, _, err = genxpy("audit", "k", flag, path)
        assert status == 2 and "baseline" in err and path.read_text() == text


@pytest.mark.parametrize(
    "inputs", [["k/good.ll"], ["k", SAMPLES / "mistakes"]], ids=["clean", "all"]
)
def test_sarif_validates_against_its_schema(tmp_path, inputs):
    place = Path(os.environ.get("GENXPY_SARIF_SCHEMA", ROOT / ".cache/sarif-schema-2.1.0.json"))
    if not place.is_file():
        pytest.skip(f"the SARIF 2.1.0 schema is not at {place}; set GENXPY_SARIF_SCHEMA")
    write(tmp_path / "k" / "not ir.ll", "nonsense")
    shutil.copy(SAMPLES / "esimd" / "mistake_window_past_end.ll", "k")
    genxpy("audit", *inputs, "--notes", "--format", "sarif", "-o", "out.sarif")
    log = json.loads(Path("out.sarif").read_text())
    jsonschema.validate(log, json.loads(place.read_text(encoding="utf-8-sig")))
    [run] = log["runs"]
    assert len(run["results"]) == len(findings(*inputs, "--notes"))
    assert {r["ruleId"] for r in run["results"]} <= {
        r["id"] for r in run["tool"]["driver"]["rules"]
    }
    if len(inputs) > 1:
        assert "k/not%20ir.ll" in json.dumps(run["invocations"])
        assert any("relatedLocations" in result for result in run["results"])


def sarif(*arguments):
    return json.loads(genxpy("audit", *arguments, "--format", "sarif").out)["runs"][0]


def test_sarif_has_what_code_scanning_requires():
    run = sarif(SAMPLES / "mistakes", "--notes")
    for rule in run["tool"]["driver"]["rules"]:
        assert rule["shortDescription"]["text"] and rule["fullDescription"]["text"]
        assert f"ignore[{rule['id']}]" in rule["help"]["text"]
    places = set()
    for result in run["results"]:
        file, region = result["locations"][0]["physicalLocation"].values()
        assert region["startLine"] == region["endLine"]
        assert 0 < region["startColumn"] < region["endColumn"]
        places.add((file["uri"], result["partialFingerprints"]["primaryLocationLineHash"]))
    assert len(places) == len(run["results"]) > 30


def test_a_sarif_fingerprint_survives_lines_that_move():
    text = (SAMPLES / "mistakes" / "read_before_start.ll").read_text()
    results = []
    for before in ("", "; a new line\n"):
        Path("moved.ll").write_text(before + text)
        results += sarif("moved.ll")["results"]
    first, second = results
    assert first["locations"] != second["locations"]
    assert first["partialFingerprints"] == second["partialFingerprints"]


def test_a_sarif_result_for_cpp_is_on_the_cpp_line():
    write(Path("k.cpp"), "// one\n  v.select<8, 1>(28) = 0;\n")
    places = {"location": Location("k.cpp[IR]", 9, 3), "origin": Location("k.cpp", 2, 3)}
    entry = SarifReport(sys.stdout, {}).entry(Diagnostic(message="wrong", rule="r", **places))
    file, region = entry["locations"][0]["physicalLocation"].values()
    assert (file["uri"], region["startLine"], region["endColumn"]) == ("k.cpp", 2, 26)


def test_a_configuration_that_is_no_table_is_not_passed_over(tmp_path):
    write(tmp_path / "pyproject.toml", '[[tool.genxpy]]\ntarget = "pvc"\n')
    result = genxpy("audit", write(tmp_path / "empty.ll", ""))
    assert result.status == 2 and "must be one table" in result.err


@pytest.mark.parametrize("line", ['baseline = "a\\u0000b"', 'plugins = ["a\\u0000b.py"]'])
def test_a_configured_path_with_a_nul_is_refused(tmp_path, line):
    write(tmp_path / "pyproject.toml", f"[tool.genxpy]\n{line}\n")
    result = genxpy("audit", write(tmp_path / "empty.ll", ""))
    assert result.status == 2 and "pyproject.toml: error:" in result.err
