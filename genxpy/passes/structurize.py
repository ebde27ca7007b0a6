"""The passes that show and impose structured control flow."""

from __future__ import annotations

from genxpy import analysis
from genxpy.diagnostics import printable
from genxpy.framework import Pass
from genxpy.ir import Function


class Structurize(Pass):
    """Nest all control flow in loops and selections that each have one merge block."""

    name = "structurize"

    def visit_function(self, function: Function) -> None:
        before = set(function.blocks)
        if analysis.structurize(function):
            self.count("functions changed")
            self.count("blocks added", sum(block not in before for block in function.blocks))
        elif obstacle := analysis.structure(function).obstacle:
            self.warn(function.entry.terminator, f"{function.label} is left as it is: {obstacle}")


class PrintStructure(Pass):
    """Print each function's tree of loops and selections, with the role of each block."""

    name = "print-structure"

    def visit_function(self, function: Function) -> None:
        self.print("\n".join(map(printable, str(analysis.structure(function)).split("\n"))))
