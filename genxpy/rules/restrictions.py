"""The rules that are nothing but rows of the table of restrictions."""

from __future__ import annotations

from genxpy.framework import Rule
from genxpy.ir import Function


def report_violations(rule: Rule, function: Function) -> None:
    """Report the rows that name this rule."""
    from genxpy.analysis.restrictions.checking import certain_violations

    for unit, found in certain_violations(function, rule.targets):
        if found.rule != rule.name:
            continue
        record = None if isinstance(unit, Function) else unit.operation
        name = record and (record.intrinsic.short_name if record.intrinsic else record.name)
        rule.report(
            unit, f"in {name or 'this kernel'}, {found.message}", found.severity, [found.advice]
        )


class Block2dShape(Rule):
    """A 2D block, or the surface that it lies in, has sizes that the hardware does not take."""

    name = "block-2d-shape"

    def visit_function(self, function: Function) -> None:
        report_violations(self, function)


class MessageShape(Rule):
    """A memory message has a size, an operation or cache hints that the hardware does not take."""

    name = "message-shape"

    def visit_function(self, function: Function) -> None:
        report_violations(self, function)


class MisalignedAccess(Rule):
    """An address is no multiple of what its message needs, or of its stated `align`."""

    name = "misaligned-access"

    def visit_function(self, function: Function) -> None:
        report_violations(self, function)


class NamedBarrier(Rule):
    """A named barrier has a number, a role or a count of threads that cannot work."""

    name = "named-barrier"

    def visit_function(self, function: Function) -> None:
        report_violations(self, function)


class InvalidOperand(Rule):
    """An intrinsic has an operand or a size that its description rules out."""

    name = "invalid-operand"

    def visit_function(self, function: Function) -> None:
        report_violations(self, function)
