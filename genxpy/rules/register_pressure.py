"""The rule `register-pressure`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from genxpy import analysis
from genxpy.framework import Rule
from genxpy.ir import Function, MDNode, Module, Value, as_int

if TYPE_CHECKING:
    from genxpy.analysis import RegisterPressure

_LISTED = 6
_NEARLY_FULL = 0.9
# Until it has split wide operations, the compiler can still save about this share of the peak.
_SLACK = 1.125
_LEGALISED = ("llvm.genx.constanti", "llvm.genx.convert.addr", "llvm.genx.wrconstregion")
_LARGE_FILE = 256


class RegisterPressureRule(Rule):
    """More values are live at once than the register file holds, so the kernel spills."""

    name = "register-pressure"
    registers: int | None = None
    """The registers that a thread has, where a compiler option sets that."""

    def visit_module(self, module: Module) -> None:
        # A subroutine's values count at its calls.
        groups = analysis.function_groups(module)
        names = [function.intrinsic.name for function in module.functions if function.intrinsic]
        self._slack = 1 if any(name in _LEGALISED for name in names) else _SLACK
        self._subroutines = {f for group in groups for f in group.functions if f is not group.head}

    def visit_function(self, function: Function) -> None:
        if function in self._subroutines:
            return
        target = self.target or max(self.targets, key=lambda t: t.max_registers * t.grf_bytes)
        pressure = analysis.register_pressure(function, target)
        available = self.registers or _asked_for(function, target.max_registers) or target.registers
        needed = pressure.registers
        if needed <= _NEARLY_FULL * available:
            return
        if needed <= available:
            way_out = "alignment and message payloads take more, so it may spill"
        elif needed <= target.max_registers:
            most = min(_LARGE_FILE if needed <= _LARGE_FILE else needed * 2, target.max_registers)
            way_out = f"the large register file ({most} registers) would do; or use smaller tiles"
        elif target.max_registers > target.registers:
            way_out = (
                f"the large register file ({target.max_registers}) would not do; use smaller tiles"
            )
        else:
            way_out = f"{target} has no large register file; use smaller tiles"
        # Without a target, some register file may still hold it.
        room = available if self.target or self.registers else target.max_registers
        between_blocks = max(size for op, size in pressure.after.items() if op.is_terminator)
        spills = needed > room * self._slack or between_blocks > room * target.grf_bytes
        name = analysis.demangle(function.name or function.label[1:])
        message = (
            f"{name} needs {needed} registers ({pressure.peak} bytes) at once, "
            f"and {self.target or 'a thread'} has {available} of {target.grf_bytes} bytes"
        )
        self.report(function, message, "warning" if spills else "note", [_peak(pressure), way_out])


def _peak(pressure: RegisterPressure) -> str:
    largest = ", ".join([f"{value.label} ({size})" for value, size in pressure.live[:_LISTED]])
    rest = pressure.live[_LISTED:]
    more = f" and {len(rest)} more ({sum(size for _, size in rest)})" if rest else ""
    place = f"after line {pressure.at.line}" if pressure.at and pressure.at.line else "at the peak"
    return f"live {place}, in bytes: {largest}{more}"


def _asked_for(function: Function, most: int) -> int | None:
    """The size of register file that a kernel's attributes or metadata choose."""
    for name in ("sycl-grf-size", "NumGRF"):
        if (text := function.attributes.get(name)) and text.isascii() and text.isdigit():
            return min(int(text[:6]), most) or most  # 0 leaves it to the compiler
    node = function.metadata.get("RegisterAllocMode")
    if isinstance(node, MDNode) and node.operands:
        mode = node.operands[0]
        return None if isinstance(mode, Value) and as_int(mode) == 1 else min(_LARGE_FILE, most)
    return None
