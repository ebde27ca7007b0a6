import pytest

import genxpy
from genxpy import GenxpyError, Rule, audit
from genxpy.framework import PassError
from tests.support.snippets import DEAD_ADD, read, with_lines


class Reads(Rule):
    name = "reads"
    above: int = -1

    def visit_rd_region(self, op):
        if op.region.byte_offset > self.above:
            self.report(op, f"{op.label} starts at {op.region.byte_offset}", severity="warning")


def found(*lines):
    return audit(genxpy.parse(with_lines(*lines)), select=[Reads])


def test_a_finding_has_its_rule_place_and_function():
    [finding] = found(read("a"))
    assert (finding.rule, finding.severity, finding.function) == ("reads", "warning", "f")
    assert (finding.line, finding.location.column, finding.excerpt) == (2, 3, read("a"))


def test_copies_of_one_fault_fold_and_different_faults_do_not():
    findings = found(read("a"), read("a.1"), read("b"), read("a.2"), read("a.3", offset=4))
    assert [(f.line, f.count) for f in findings] == [(2, 3), (4, 1), (6, 1)]
    assert findings[0].notes == ("again on lines 3, 5",)


@pytest.mark.parametrize(
    ("comment", "kept"),
    [
        ("; genxpy: ignore[reads]", False),
        ("; on purpose; genxpy: ignore[other, reads]", False),
        ("; genxpy: ignore", False),
        ("; genxpy: ignore[other]", True),
        ("; genxpy: ignore[reads", True),
        ("; genxpy: ignored", True),
        ("\n ; genxpy: ignore[reads]", True),
    ],
)
def test_a_comment_silences_the_rules_that_it_names_on_its_own_line(comment, kept):
    findings = found(f"{read('a')} {comment}", read("b"))
    assert [f.message[:2] for f in findings] == ["%a", "%b"][not kept :]


def test_the_comment_may_end_an_instruction_of_several_lines():
    assert not found(read("a").replace(", i16", ",\n   i16") + " ; genxpy: ignore[reads]")


def test_select_ignore_and_options():
    module = genxpy.parse(with_lines(read("a"), read("b", offset=8)), plugins=[Reads])
    assert [f.line for f in audit(module, select="reads", options={"reads": {"above": 4}})] == [3]
    assert "reads" in {f.rule for f in audit(module)}
    assert "reads" not in {f.rule for f in audit(module, ignore="reads")}
    with pytest.raises(GenxpyError, match="did you mean 'reads'"):
        audit(module, ignore=["raeds"])


def test_the_target_is_the_given_one_else_the_functions_else_every_one():
    class Targets(Rule):
        def visit_function(self, function):
            self.report(function, f"{self.target} {min(len(self.targets), 2)}", "note")

    text = "".join(
        f"define void @{name}() {attribute} {{\n ret void\n}}\n"
        for name, attribute in [
            ("a", '"target-cpu"="XeHPG"'),
            ("b", '"target-cpu"="Xe2"'),
            ("c", ""),
        ]
    )

    def targets(target):
        return [f.message for f in audit(genxpy.parse(text), target, select=Targets)]

    assert targets(None) == ["XeHPG 1", "Xe2 1", "None 2"]
    assert targets("pvc") == ["XeHPC 1"] * 3


def test_a_rule_may_take_its_own_walk_and_report_at_the_end():
    class Total(Rule):
        def run(self, module):
            self.seen = []
            self.visit(module)
            self.report(module, f"{len(self.seen)} instructions", "note")

        def visit_instruction(self, op):
            self.seen.append(op)

    [finding] = audit(genxpy.parse(DEAD_ADD), select=[Total, Reads])
    assert (finding.message, finding.line) == ("3 instructions", None)


def test_of_the_rules_that_share_a_walk_the_one_that_raised_is_named():
    class Raises(Rule):
        name = "raises"

        def visit_call(self, op):
            self.report(op, "x", severity="warn")

    with pytest.raises(PassError, match=r"rule 'raises' failed.*did you mean 'warning'"):
        audit(genxpy.parse(with_lines(read("a"))), select=[Reads, Raises])


def test_a_rule_may_not_change_the_module():
    class Erases(Rule):
        name = "erases"

        def visit_rd_region(self, op):
            op.erase()

    with pytest.raises(PassError, match="changed the module: erases"):
        audit(genxpy.parse(with_lines(read("a"))), plugins=[Erases])
