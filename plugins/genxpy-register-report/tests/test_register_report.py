import json
from pathlib import Path

from genxpy_register_report import RegisterReport

import genxpy

SAMPLE = Path(__file__).with_name("groups.ll")


def test_json_has_a_line_a_group_and_the_module_is_untouched(capsys):
    module = genxpy.load(SAMPLE)
    genxpy.run_passes(module, RegisterReport(format="json"))
    groups = [json.loads(line) for line in capsys.readouterr().err.splitlines()]
    assert [group["group"] for group in groups] == ["@kernel", "@stack_call", "@plain"]
    assert groups[0]["registers"] == {"FE_SP": {"reads": 1, "writes": 2}}
    assert groups[0]["intrinsics"] == {"cast.to.bf16": 1}
    assert str(module) == SAMPLE.read_text()
