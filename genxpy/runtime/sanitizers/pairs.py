"""The sanitizer `dpas-shape`."""

from __future__ import annotations

from math import prod

from genxpy.analysis.cfg.groups import function_groups
from genxpy.analysis.matrices import dpas
from genxpy.ir import Instruction
from genxpy.runtime.sanitizer import Report, Sanitizer


class UnpairedDpas(Sanitizer):
    """A kernel with `dpasw` is launched in groups whose last thread has no partner."""

    name = "dpas-shape"

    def on_launch(self) -> None:
        kernel, threads = self.launch.kernel, prod(self.launch.grid.local)
        module = kernel.module
        callees = [f for f in module.functions if f.operation and "dpas" in f.operation.traits]
        calls = [
            op for f in callees * (threads % 2) for op in f.users if isinstance(op, Instruction)
        ]
        for op in [op for op in calls if (found := dpas(op)) and found.shares_a]:
            if any(
                g.head is kernel and op.function in g.functions for g in function_groups(module)
            ):
                message = f"threads share A in pairs, but a group has {threads}"
                notes = ("the missing half of A is taken to be 0; launch an even number",)
                last = self.launch.grid.position(0, threads - 1)
                self._tell(
                    Report(self.name, message, "error", notes, op, (), kernel, last, None, 1, op)
                )
