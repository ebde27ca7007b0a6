"""The rule `dpas-shape`."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from genxpy.analysis.matrices import PRECISIONS, Dpas, is_dpas
from genxpy.analysis.matrices import dpas as decoded
from genxpy.framework import Rule
from genxpy.ir import (
    FloatType,
    Function,
    GenXIntrinsic,
    IntType,
    RdRegion,
    Type,
    WrRegion,
)
from genxpy.rules.restrictions import report_violations

if TYPE_CHECKING:
    from genxpy.diagnostics import Severity

_DEPTH = 8
_MOST_ROWS = 8


class _Fault(NamedTuple):
    message: str
    way_out: str
    severity: Severity = "error"


class DpasShape(Rule):
    """The matrices of a DPAS do not have the sizes that its parameters and the target set."""

    name = "dpas-shape"

    def visit_function(self, function: Function) -> None:
        report_violations(self, function)

    def visit_rd_region(self, op: RdRegion) -> None:
        """A region is no DPAS."""

    def visit_wr_region(self, op: WrRegion) -> None:
        """A region is no DPAS."""

    def visit_genx_intrinsic(self, op: GenXIntrinsic) -> None:
        if not is_dpas(op):
            return
        dpas, intrinsic = decoded(op), op.intrinsic
        if dpas is None:
            message = f"the precisions, depth and rows of {op.label} are not constants"
            self.report(op, message, notes=["they are part of the instruction; pass constants"])
            return
        fault = _parameter_fault(dpas, op.type)
        # A target without DPAS is the business of unsupported-on-target.
        able = {t.grf_bytes // 4: t for t in reversed(self.targets) if intrinsic.runs_on(t)}
        if fault is None and able:
            # Without a target, the columns that suit the result give the likeliest reading.
            tried = sorted(able, key=lambda columns: columns * dpas.rows != op.type.lanes)
            faults = [
                _size_fault(dpas, op.type, n, str(self.target or f"{n}-wide targets"))
                for n in tried
            ]
            if all(faults):
                fault = next((f for f in faults if f and f.severity != "error"), faults[0])
        if fault:
            self.report(op, f"{op.label} {fault.message}", fault.severity, [fault.way_out])


def _parameter_fault(dpas: Dpas, type: Type) -> _Fault | None:
    b, a, result = dpas.b_precision, dpas.a_precision, type.scalar
    if not b.bits or not a.bits:
        known = ", ".join([f"{code} {name}" for code, (name, _) in PRECISIONS.items()])
        unknown = a if b.bits else b
        return _Fault(f"has the unknown precision {unknown.name}", f"use {known}", "warning")
    if not 1 <= dpas.rows <= _MOST_ROWS:
        return _Fault(
            f"has {dpas.rows} rows", f"M is 1 to {_MOST_ROWS}; use several calls for more"
        )
    if dpas.depth != _DEPTH:
        return _Fault(
            f"has depth {dpas.depth}", f"the systolic array is {_DEPTH} deep; pass {_DEPTH}"
        )
    integers = a.is_integer and b.is_integer
    both_float8 = not a.is_integer and not b.is_integer and a.bits == b.bits == 8
    if not integers and a != b and not both_float8:
        return _Fault(f"multiplies {a.name} by {b.name}", "convert one matrix to the other's type")
    if integers and isinstance(result, FloatType):
        return _Fault(f"sums {a.name} products as {result}", "use i32, or pass a float precision")
    if not integers and isinstance(result, IntType) and result.bits == 32:
        return _Fault(
            f"sums {a.name} products as i32", "use float, or an integer precision", "warning"
        )
    return None


def _size_fault(dpas: Dpas, result: Type, columns: int, target: str) -> _Fault | None:
    b_bits, a_bits, inner = dpas.b_precision.bits, dpas.a_precision.bits, dpas.inner
    given = {"C": dpas.accumulator, "B": dpas.b, "A": dpas.a}
    matrices = {"the result": result} | {role: v.type for role, v in given.items() if v}
    a_rows = dpas.rows / 2 if dpas.shares_a else dpas.rows
    shapes = {"B": (inner, columns, b_bits), "A": (a_rows, inner, a_bits)}
    faults = []
    for role, type in matrices.items():
        if not isinstance(type.scalar, (IntType, FloatType)):
            continue
        rows, width, bits = shapes.get(role, (dpas.rows, columns, type.scalar.bits))
        needed = -int(-rows * width * bits // type.scalar.bits)
        if type.lanes != needed:
            message = (
                f"has {type} for {role}, but {rows:g} x {width} takes {needed} lanes on {target}"
            )
            way_out = (
                f"M = {dpas.rows}, K = {inner} and N = {columns}; B comes before A; retile to fit"
            )
            spare = type.lanes > needed and role in shapes  # the rest is ignored
            faults.append(_Fault(message, way_out, "warning" if spare else "error"))
    return min(faults, key=lambda fault: fault.severity, default=None)
