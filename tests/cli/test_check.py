"""`genxpy check` and `run-pass --check`, as a user runs them."""

import json

import pytest

from genxpy.cli import main
from tests.support.places import SAMPLES

BEFORE, AFTER = (
    str(SAMPLES / f"kernels/miscompile/absi_{side}.ll") for side in ("before", "after")
)
CHAINS = str(SAMPLES / "kernels/chains/region_chains.ll")
PLUGIN = '''
import genxpy

class Swap(genxpy.Pass):
    """Turns each add of vectors into a sub."""
    name = "swap"
    def visit_instruction(self, op):
        if op.opcode == "add" and op.type.lanes > 1:
            op.replace_with(genxpy.Builder.before(op).sub(*op.operands))

class Outer(genxpy.Pass):
    """Runs others."""
    name = "outer"
    def run(self, module):
        self.run_pipeline(module, "dce,swap")

class Retarget(genxpy.Pass):
    """Drops an attribute that only the compiler reads."""
    name = "retarget"
    def visit_function(self, function):
        function.attributes = function.attributes.without("oclrt")
'''


@pytest.fixture
def plugin(tmp_path):
    (tmp_path / "wrong.py").write_text(PLUGIN)
    return ["--plugin", str(tmp_path / "wrong.py")]


def test_the_status_tells_the_verdict(tmp_path, capsys):
    (tmp_path / "other.ll").write_text("define void @g() {\n  ret void\n}\n")
    assert main(["check", BEFORE, BEFORE]) == 0
    assert main(["check", BEFORE, AFTER]) == 1
    assert main(["check", BEFORE, str(tmp_path / "other.ll")]) == 3
    assert main(["check", BEFORE, str(tmp_path / "missing.ll")]) == 2
    assert main(["check", BEFORE, AFTER, "--ulps", "-1"]) == 2
    lines = [line for line in capsys.readouterr().out.split("\n") if line.startswith("@k: ")]
    assert [line.split(": ")[1] for line in lines] == ["proved", "differs", "undecided"]


def test_json_has_the_lane_and_both_lines(capsys):
    main(["check", BEFORE, AFTER, "--format", "json"])
    (found,) = json.loads(capsys.readouterr().out)["verdicts"]
    assert (found["function"], found["verdict"], found["lane"]) == ("k", "differs", 0)
    assert [(place["file"], place["line"]) for place in found["places"]] == [
        (BEFORE, 8),
        (AFTER, 7),
    ]


def test_the_summary_of_a_checked_run_counts_the_proofs(tmp_path, capsys):
    assert main(["run-pass", CHAINS, "--check", "-o", str(tmp_path / "out.ll")]) == 0
    assert "checked: 1 proved" in capsys.readouterr().err


def test_a_difference_names_the_innermost_pass_and_writes_nothing(tmp_path, plugin, capsys):
    out = tmp_path / "out.ll"
    assert main(["run-pass", CHAINS, "-p", "cse,outer", "--check", "-o", str(out), *plugin]) == 1
    assert "pass 'swap' changed what @k computes: lane " in capsys.readouterr().err
    assert not out.exists()


def test_an_undecided_pass_warns_and_writes(tmp_path, plugin, capsys):
    out = tmp_path / "out.ll"
    assert main(["run-pass", BEFORE, "-p", "retarget", "--check", "-o", str(out), *plugin]) == 0
    assert "warning: pass 'retarget' on @k is undecided" in capsys.readouterr().err
    assert "oclrt" not in out.read_text().split("attributes #0")[0]
