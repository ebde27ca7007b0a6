"""The rule `dpas-shape`."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from genxpy.framework import Rule
from genxpy.ir import (
    FloatType,
    GenXIntrinsic,
    IntType,
    RdRegion,
    Type,
    WrRegion,
    as_int,
)

if TYPE_CHECKING:
    from genxpy.diagnostics import Severity

# Each precision's name and bits.
_PRECISIONS = {
    3: ("u2", 2), 4: ("s2", 2), 5: ("u4", 4), 6: ("s4", 4), 7: ("u8", 8), 8: ("s8", 8),
    9: ("bf16", 16), 10: ("half", 16), 11: ("bf8", 8), 12: ("tf32", 32), 14: ("hf8", 8),
    15: ("e2m1", 4),
}  # fmt: skip
_LAST_INTEGER = 8
_DEPTH = 8
_MOST_ROWS = 8
_FORMS = ("dpas2", "dpas", "dpasw", "dpas.nosrc0", "dpasw.nosrc0")


class _Dpas(NamedTuple):
    matrices: dict[str, Type]
    b_precision: int
    a_precision: int
    depth: int
    rows: int
    shares_a: bool
    """Two threads each hold half of A."""


class _Fault(NamedTuple):
    message: str
    way_out: str
    severity: Severity = "error"


class DpasShape(Rule):
    """The matrices of a DPAS do not have the sizes that its parameters and the target set."""

    name = "dpas-shape"

    def visit_rd_region(self, op: RdRegion) -> None:
        """A region is no DPAS."""

    def visit_wr_region(self, op: WrRegion) -> None:
        """A region is no DPAS."""

    def visit_genx_intrinsic(self, op: GenXIntrinsic) -> None:
        intrinsic = op.intrinsic
        if intrinsic.short_name not in _FORMS or len(op.arguments) != len(intrinsic.arguments):
            return
        dpas = _decode(op)
        if dpas is None:
            message = f"the precisions, depth and rows of {op.label} are not constants"
            self.report(op, message, notes=["they are part of the instruction; pass constants"])
            return
        fault = _parameter_fault(dpas)
        # A target without DPAS is the business of unsupported-on-target.
        able = {t.grf_bytes // 4: t for t in reversed(self.targets) if intrinsic.runs_on(t)}
        if fault is None and able:
            # Without a target, the columns that suit the result give the likeliest reading.
            tried = sorted(able, key=lambda columns: columns * dpas.rows != op.type.lanes)
            faults = [_size_fault(dpas, n, str(self.target or f"{n}-wide targets")) for n in tried]
            if all(faults):
                fault = next((f for f in faults if f and f.severity != "error"), faults[0])
        if fault:
            self.report(op, f"{op.label} {fault.message}", fault.severity, [fault.way_out])


def _decode(op: GenXIntrinsic) -> _Dpas | None:
    name, arguments = op.intrinsic.short_name, op.arguments
    roles = ("B", "A") if name.endswith("nosrc0") else ("C", "B", "A")
    numbers = [as_int(argument) for argument in arguments[len(roles) :][:4]]
    known = [number for number in numbers if number is not None]
    if len(known) < len(numbers):
        return None
    if name != "dpas2":  # one byte each
        known = [known[0] >> shift & 255 for shift in (0, 8, 16, 24)]
    matrices = {
        "the result": op.type,
        **{r: a.type for r, a in zip(roles, arguments, strict=False)},
    }
    return _Dpas(matrices, known[0], known[1], known[2], known[3], name.startswith("dpasw"))


def _parameter_fault(dpas: _Dpas) -> _Fault | None:
    b, a = dpas.b_precision, dpas.a_precision
    if b not in _PRECISIONS or a not in _PRECISIONS:
        known = ", ".join([f"{number} {name}" for number, (name, _) in _PRECISIONS.items()])
        unknown = a if b in _PRECISIONS else b
        return _Fault(f"has the unknown precision {unknown}", f"use {known}", "warning")
    if not 1 <= dpas.rows <= _MOST_ROWS:
        return _Fault(
            f"has {dpas.rows} rows", f"M is 1 to {_MOST_ROWS}; use several calls for more"
        )
    if dpas.depth != _DEPTH:
        return _Fault(
            f"has depth {dpas.depth}", f"the systolic array is {_DEPTH} deep; pass {_DEPTH}"
        )
    (b_name, b_bits), (a_name, a_bits) = _PRECISIONS[b], _PRECISIONS[a]
    integers = max(a, b) <= _LAST_INTEGER
    if not integers and a != b and not (min(a, b) > _LAST_INTEGER and a_bits == b_bits == 8):
        return _Fault(f"multiplies {a_name} by {b_name}", "convert one matrix to the other's type")
    result = dpas.matrices["the result"].scalar
    if integers and isinstance(result, FloatType):
        return _Fault(f"sums {a_name} products as {result}", "use i32, or pass a float precision")
    if not integers and isinstance(result, IntType) and result.bits == 32:
        return _Fault(
            f"sums {a_name} products as i32", "use float, or an integer precision", "warning"
        )
    return None


def _size_fault(dpas: _Dpas, columns: int, target: str) -> _Fault | None:
    b_bits, a_bits = _PRECISIONS[dpas.b_precision][1], _PRECISIONS[dpas.a_precision][1]
    inner = _DEPTH * min(32 // max(a_bits, b_bits), 8)
    a_rows = dpas.rows / 2 if dpas.shares_a else dpas.rows
    shapes = {"B": (inner, columns, b_bits), "A": (a_rows, inner, a_bits)}
    faults = []
    for role, type in dpas.matrices.items():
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
