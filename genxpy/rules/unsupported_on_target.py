"""The rule `unsupported-on-target`."""

from __future__ import annotations

from genxpy.framework import Rule
from genxpy.genx import Intrinsic
from genxpy.ir import Call, Function, GenXIntrinsic, InternalIntrinsic, RdRegion, WrRegion
from genxpy.rules.restrictions import report_violations

_WAYS_OUT = {
    "dp": "multiply and add with ordinary vector operations",
    "nbarrier": "use the work-group's barrier",
    "lsc.": "use a message that this target has, such as a block load or a gather",
}


class UnsupportedOnTarget(Rule):
    """An intrinsic, a type or the size of a work-group needs hardware that the target lacks."""

    name = "unsupported-on-target"

    def visit_function(self, function: Function) -> None:
        self._fine: set[str] = set()
        report_violations(self, function)

    def visit_rd_region(self, op: RdRegion) -> None:
        """Every target has regions."""

    def visit_wr_region(self, op: WrRegion) -> None:
        """Every target has regions."""

    def visit_genx_intrinsic(self, op: GenXIntrinsic) -> None:
        self._check(op, op.intrinsic)

    def visit_internal_intrinsic(self, op: InternalIntrinsic) -> None:
        self._check(op, op.intrinsic)

    def visit_call(self, op: Call) -> None:
        if intrinsic := op.intrinsic:  # a plugin's, under a prefix of its own
            self._check(op, intrinsic)

    def _check(self, op: Call, intrinsic: Intrinsic) -> None:
        if intrinsic.name in self._fine:
            return
        if any(intrinsic.runs_on(target) for target in self.targets):
            self._fine.add(intrinsic.name)
            return
        name = intrinsic.short_name
        able = [t.name for t in op.module.catalogue.targets.values() if intrinsic.runs_on(t)]
        way_out = next((way for start, way in _WAYS_OUT.items() if name.startswith(start)), "")
        note = f"it runs on {', '.join(able)}; compile for one of those" if able else "remove it"
        message = f"{name} does not run on {self.target or 'any known target'}"
        self.report(op, message, notes=[f"{note}, or {way_out}" if way_out else note])
