"""The rule `register-pressure`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from genxpy import analysis
from genxpy.framework import Rule
from genxpy.ir import Function, MDNode, Module, Value, as_int

if TYPE_CHECKING:
    from genxpy.analysis import RegisterPressure
    from genxpy.genx import Target

_LISTED = 6
_NEARLY_FULL = 0.9
# Until it has split wide operations, the compiler can still save about this share of the peak.
_SLACK = 1.125
_LARGE_FILE = 256
# SPIR-V's execution modes MaximumRegistersINTEL, its form with an id, and its form with a name.
_REGISTER_MODES = (6461, 6462, 6463)


class RegisterPressureRule(Rule):
    """More values are live at once than the register file holds, so the kernel spills."""

    name = "register-pressure"
    registers: int | None = None
    """The registers that a thread has, where a compiler option sets that."""

    def visit_module(self, module: Module) -> None:
        # A subroutine's values count at its calls.
        groups = analysis.function_groups(module)
        self._asked = _execution_modes(module)
        self._subroutines = {f for group in groups for f in group.functions if f is not group.head}

    def visit_function(self, function: Function) -> None:
        if function in self._subroutines:
            return
        target = self.target or max(self.targets, key=lambda t: t.max_registers * t.grf_bytes)
        pressure = analysis.register_pressure(function, target)
        most = target.max_registers
        asked = self._asked.get(function, _asked_for(function))
        if asked is None:  # without a target, some register file may still hold it
            asked = target.registers if self.target else most
        available = self.registers or min(asked or most, most)
        needed = pressure.registers
        if needed <= _NEARLY_FULL * available:
            return
        between_blocks = max(size for op, size in pressure.after.items() if op.is_terminator)
        slack = 1 if pressure.is_final else _SLACK
        spills = needed > available * slack or between_blocks > available * target.grf_bytes
        name = analysis.demangle(function.name or function.label[1:])
        message = (
            f"{name} needs {needed} registers ({pressure.peak} bytes) at once, and "
            f"{self.target or 'a thread'} has {'at most ' * (not self.target)}{available} "
            f"of {target.grf_bytes} bytes"
        )
        notes = [_peak(pressure), *_ways_out(needed, available, target)]
        self.report(function, message, "warning" if spills else "note", notes)


def _ways_out(needed: int, available: int, target: Target) -> list[str]:
    most = target.max_registers
    if needed <= available:
        return ["alignment and message payloads take more, so it may spill"]
    if needed <= most:
        enough = min(_LARGE_FILE, most) if needed <= _LARGE_FILE else most
        return [
            f"the large register file ({enough} registers) would do; or use smaller tiles",
            f"if a flag such as -doubleGRF gives it that already, put `registers = {enough}` "
            "under [tool.genxpy.rules.register-pressure]",
        ]
    if most > target.registers:
        return [f"the large register file ({most} registers) would not do; use smaller tiles"]
    return [f"{target} has no large register file; use smaller tiles"]


def _peak(pressure: RegisterPressure) -> str:
    largest = ", ".join([f"{value.label} ({size})" for value, size in pressure.live[:_LISTED]])
    rest = pressure.live[_LISTED:]
    more = f" and {len(rest)} more ({sum(size for _, size in rest)})" if rest else ""
    place = f"after line {pressure.at.line}" if pressure.at and pressure.at.line else "at the peak"
    return f"live {place}, in bytes: {largest}{more}"


def _asked_for(function: Function) -> int | None:
    """The registers that SYCL's `grf_size` property asks for; 0 leaves it to the compiler."""
    if (text := function.attributes.get("sycl-grf-size")) and text.isascii() and text.isdigit():
        return int(text[:6])
    if node := function.metadata.get("RegisterAllocMode"):
        count = _number(node)  # older front ends write 1 for small and 2 for large
        return {1: _LARGE_FILE // 2, 2: _LARGE_FILE}.get(count, count)
    return None


def _execution_modes(module: Module) -> dict[object, int]:
    """The same for each kernel of a module that was read from SPIR-V."""
    modes = [node.operands for node in module.named_metadata.get("spirv.ExecutionMode", ())]
    return {m[0]: _number(m[2]) for m in modes if len(m) == 3 and _number(m[1]) in _REGISTER_MODES}


def _number(item: object) -> int:
    """An integer, perhaps in a node of its own; 0 for anything else, such as "AutoINTEL"."""
    item = item.operands[0] if isinstance(item, MDNode) and item.operands else item
    return max(as_int(item) or 0, 0) if isinstance(item, Value) else 0
