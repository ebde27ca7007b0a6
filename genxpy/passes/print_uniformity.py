"""The pass that prints which values differ between threads."""

from __future__ import annotations

from genxpy import analysis
from genxpy.diagnostics import printable
from genxpy.framework import Pass
from genxpy.ir import Function


class PrintUniformity(Pass):
    """Print whether each value and branch is uniform and, if it is not, why."""

    name = "print-uniformity"
    grid: bool = False
    """Compare all threads of the launch, not those of one work-group."""

    def visit_function(self, function: Function) -> None:
        text = str(analysis.uniformity(function, grid=self.grid))
        self.print("\n".join(map(printable, text.split("\n"))))
