"""The base class of audit rules."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NamedTuple, get_args

from genxpy.diagnostics import GenxpyError, Severity, did_you_mean
from genxpy.framework.blame import diagnostic_at
from genxpy.framework.markers import hookimpl
from genxpy.framework.options import Configurable, name_of
from genxpy.framework.visitors.dispatch import walk
from genxpy.framework.visitors.visitor import Visitor
from genxpy.genx import Target
from genxpy.ir import Function, Instruction, Module, Value

if TYPE_CHECKING:
    from genxpy.analysis.cfg.groups import FunctionGroup
    from genxpy.ir.containers.walk import Unit

_SEVERITIES = get_args(Severity)


class Report(NamedTuple):
    """Light, since most are folded into another and never become a `Diagnostic`."""

    line: int
    rule: str
    unit: object
    message: str
    severity: Severity
    notes: tuple[str, ...]


class Audit:
    """What the rules of one audit share. It walks with them, to know which target holds."""

    def __init__(self, module: Module, target: Target | None) -> None:
        self.module = module
        self.reports: list[Report] = []
        self._given = target
        self._everywhere = target or module.target
        self._all = tuple(module.catalogue.targets.values())
        self.target = self._everywhere

    @property
    def targets(self) -> tuple[Target, ...]:
        return (self.target,) if self.target else self._all

    @hookimpl(tryfirst=True)
    def visit_module(self, module: Module) -> None:
        self.target = self._everywhere

    @hookimpl(tryfirst=True)
    def visit_function(self, function: Function) -> None:
        self.target = self._given or function.target or self._everywhere


class Rule(Configurable, Visitor):
    """A check that reads the IR and reports. Give it a `name`, and define `visit_*` hooks.

    The rules of an audit share one walk. Annotated class attributes are a rule's options.
    """

    _current_audit: Audit | None = None

    def run(self, module: Module) -> None:
        """Override it to take a walk of your own, as when you report after seeing everything."""
        self.visit(module)

    def visit(self, unit: Unit) -> Any:
        audit = self._current_audit
        return walk((audit, self) if audit else (self,), unit)

    @property
    def target(self) -> Target | None:
        """The target asked for, else that of the function being visited or of its module."""
        return self._audit_in_progress().target

    @property
    def targets(self) -> tuple[Target, ...]:
        """The targets that the code may run on: `target` alone if it is known, else all."""
        return self._audit_in_progress().targets

    def report(
        self,
        op: Value | Module | FunctionGroup,
        message: str,
        severity: Severity = "error",
        notes: Iterable[str] = (),
    ) -> None:
        """An error is certain when its line runs, a warning is likely, and a note is possible."""
        if severity not in _SEVERITIES:
            near = did_you_mean(str(severity), _SEVERITIES)
            raise GenxpyError(f"a severity is error, warning or note, not {severity!r}{near}")
        audit = self._audit_in_progress()
        line = (op if isinstance(op, Instruction) else diagnostic_at(op, "")).line or 0
        rows = (notes,) if isinstance(notes, str) else tuple(notes)
        audit.reports.append(Report(line, name_of(self), op, str(message), severity, rows))

    def _audit_in_progress(self) -> Audit:
        if self._current_audit is None:
            name = type(self).__name__
            raise GenxpyError(f"{name} is not in an audit; call audit(module, select=[{name}])")
        return self._current_audit
