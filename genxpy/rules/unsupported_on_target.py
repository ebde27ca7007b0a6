"""The rule `unsupported-on-target`."""

from __future__ import annotations

from genxpy.framework import Rule
from genxpy.genx import Intrinsic
from genxpy.ir import (
    DOUBLE,
    BinaryOp,
    Call,
    Function,
    GenXIntrinsic,
    InternalIntrinsic,
    RdRegion,
    WrRegion,
)

_WAYS_OUT = {
    "dpas": "multiply and add with ordinary vector operations",
    "nbarrier": "use the work-group's barrier",
    "lsc.": "use a message that this target has, such as a block load or a gather",
}


class UnsupportedOnTarget(Rule):
    """An intrinsic, or arithmetic on doubles, needs hardware that the target lacks."""

    name = "unsupported-on-target"

    def visit_function(self, function: Function) -> None:
        self._fine: set[str] = set()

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

    def visit_binary_op(self, op: BinaryOp) -> None:
        if op.type.scalar is DOUBLE and self.target and not self.target.has("HasFP64"):
            way_out = "use float, or have the compiler emulate doubles"
            message = f"{self.target} has no arithmetic on doubles"
            self.report(op, message, "warning", [way_out])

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
