"""Each built-in rule has a page, whose wrong example it finds and whose right one it passes."""

import re

import pytest

import genxpy
from genxpy.framework.plugins.registry import registry_for
from tests.support.places import ROOT

RULES = sorted(
    name
    for name, rule in registry_for(genxpy.parse(""), ()).rules.items()
    if rule.__module__.startswith("genxpy.")
)


@pytest.mark.parametrize("rule", RULES)
def test_a_page_has_a_wrong_and_a_right_example(rule):
    assert f"(rules/{rule}.md)" in (ROOT / "docs" / "rules.md").read_text("utf-8")
    page = (ROOT / "docs" / "rules" / f"{rule}.md").read_text("utf-8")
    examples = dict(re.findall(r'```llvm title="(\w+)\.ll"\n(.*?)```', page, re.S))
    wrong, right = genxpy.parse(examples["wrong"]), genxpy.parse(examples["right"])
    genxpy.verify(wrong)
    genxpy.verify(right)
    (found,) = genxpy.audit(wrong, select=rule)
    assert found.excerpt.endswith(f"; expect: {rule}")
    assert [f for f in genxpy.audit(right) if f.severity != "note" or f.rule == rule] == []
