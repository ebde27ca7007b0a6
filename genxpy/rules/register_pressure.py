"""The rule `register-pressure`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from genxpy import analysis
from genxpy.analysis.restrictions.kernels import LARGE_FILE, registers_asked
from genxpy.framework import Rule
from genxpy.ir import Alloca, Function, Instruction, Module, strip_casts

if TYPE_CHECKING:
    from genxpy.analysis import RegisterPressure
    from genxpy.genx import Target

_LISTED = 6
_NEARLY_FULL = 0.9
# How far the estimate may exceed the file before a spill is near certain, unless the compiler has
# done all that it can. It saves most by splitting wide operations, and little on what a loop keeps.
_SLACK, _SLACK_BETWEEN_BLOCKS = 1.25, 1.05


class RegisterPressureRule(Rule):
    """More values are live at once than the register file holds, so the kernel spills."""

    name = "register-pressure"
    registers: int | None = None
    """The registers that a thread has, where a compiler option sets that."""

    def visit_module(self, module: Module) -> None:
        # A subroutine's values count at its calls.
        groups = analysis.function_groups(module)
        self._subroutines = {f for group in groups for f in group.functions if f is not group.head}

    def visit_function(self, function: Function) -> None:
        from genxpy.analysis.registers.arrays import private_arrays

        if function in self._subroutines:
            return
        target = self.target or _roomiest(self.targets, registers_asked(function))
        pressure, available = (
            analysis.register_pressure(function, target),
            self._at_hand(function, target),
        )
        room, needed = available * target.grf_bytes, pressure.registers
        for array in private_arrays(function):
            if not array.is_in_registers:
                message = f"{array.alloca.label} has {array.size} bytes and an index that varies, "
                way_out = "unroll the loops over it, if its size lets registers hold it"
                self.report(
                    _declaration(array.alloca), message + "so it lies in memory", "note", way_out
                )
        if needed <= _NEARLY_FULL * available:
            return
        name = analysis.demangle(function.name or function.label[1:])
        message = (
            f"{name} needs {needed} registers ({pressure.peak} bytes) at once, and "
            f"{self.target or 'a thread'} has {'at most ' * (not self.target)}{available} "
            f"of {target.grf_bytes} bytes"
        )
        spills, largest = _spills(function, pressure, room), pressure.live[0][0]
        notes = [_peak(pressure), *_ways_out(pressure, available, target, spills)]
        place = _declaration(largest) if isinstance(largest, Alloca) else function
        self.report(place, message, "warning" if spills else "note", notes)

    def _at_hand(self, function: Function, target: Target) -> int:
        """A compiler option rounds up to a size that exists; a kernel's own request does not."""
        sizes, asked = list(target.register_files), registers_asked(function)
        if self.registers:
            return next((size for size in sizes if size >= self.registers), self.registers)
        if asked in sizes:
            return asked
        if asked and self.target:
            message = f"the kernel asks for {asked} registers, so {target} keeps {target.registers}"
            self.report(function, message, "warning", [f"it has {', '.join(map(str, sizes))}"])
        is_open = asked == 0 or not self.target
        return min(target.max_registers, LARGE_FILE) if is_open else target.registers


def _roomiest(targets: tuple[Target, ...], asked: int | None) -> Target:
    """A file beyond the large one needs a mode of its own, so it counts only on request."""
    return max(targets, key=lambda t: (t.grf_bytes, asked in t.register_files, -t.max_registers))


def _spills(function: Function, pressure: RegisterPressure, room: int) -> bool:
    from genxpy.analysis.cost.loops import unrolling

    if pressure.is_final or pressure.peak > room * _SLACK or pressure.peak <= room:
        return pressure.peak > room
    loops = unrolling(function)
    return any(
        size > room * _SLACK_BETWEEN_BLOCKS
        for op, size in pressure.after.items()
        if op.is_terminator and not any(c in loops.trips for c in loops.around(op.block)[:1])
    )


def _declaration(alloca: Alloca) -> Instruction:
    """Debug info puts an array's line on the start of its lifetime."""
    markers = (op for op in alloca.function.instructions if op.has_trait("lifetime"))
    starts = (
        op for op in markers if strip_casts(op.operands[-2]) is alloca and "dbg" in op.metadata
    )
    return next(starts, alloca)


def _ways_out(
    pressure: RegisterPressure, available: int, target: Target, spills: bool
) -> list[str]:
    needed = pressure.registers
    if not spills:
        return ["the compiler saves some and message payloads take more, so it may spill"]
    slack = 1 if pressure.is_final else _SLACK
    larger = [size for size in target.register_files if size > available and size >= LARGE_FILE]
    if enough := next((size for size in larger if needed <= size * slack), None):
        verdict = "would do; or use smaller tiles" if needed <= enough else "may just do"
        return [
            f"the large register file ({enough} registers) {verdict}",
            f"if a flag such as -doubleGRF gives it that already, put `registers = {enough}` "
            "under [tool.genxpy.rules.register-pressure]",
        ]
    if (most := target.max_registers) > target.registers:
        return [f"the large register file ({most} registers) would not do; use smaller tiles"]
    return [f"{target} has no large register file; use smaller tiles"]


def _peak(pressure: RegisterPressure) -> str:
    largest = ", ".join([f"{value.label} ({size})" for value, size in pressure.live[:_LISTED]])
    rest = pressure.live[_LISTED:]
    more = f" and {len(rest)} more ({sum(size for _, size in rest)})" if rest else ""
    place = f"after line {pressure.at.line}" if pressure.at and pressure.at.line else "at the peak"
    return f"live {place}, in bytes: {largest}{more}"
