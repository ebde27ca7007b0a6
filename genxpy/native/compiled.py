"""A kernel as machine code, which is kept for as long as its module does not change."""

from __future__ import annotations

import numpy as np

from genxpy import libllvm
from genxpy.analysis.cfg.cycles import cycles
from genxpy.ir import Function, Module, analysis
from genxpy.ir.containers.collector import paused
from genxpy.native.code.loading import address_of
from genxpy.native.code.writer import LOCK
from genxpy.native.functions import entry_of
from genxpy.native.program import Program
from genxpy.native.scheduler import work
from genxpy.runtime.errors import NoModel

_MOST_INLINED = 3000
"""Instructions. Inlining takes LLVM a second for so many, and gains a third in a tight loop."""


class Compiled:
    def __init__(self, kernel: Function, is_checked: bool) -> None:
        program = self.program = Program(kernel, is_checked)
        has_loops = any(any(cycles(function)) for function in program.functions)
        inlines = has_loops and not is_checked and len(program.sites) <= _MOST_INLINED
        try:
            self.work = address_of(work(is_checked))
            self.entry = address_of(entry_of(program), inlines)
        except libllvm.Refusal as refusal:
            reason = f"LLVM cannot compile {kernel.label} for this CPU: {refusal.message}"
            raise NoModel(reason, notes=refusal.diagnostic.notes) from None
        steps = program.steps.values()
        self.needs_one_core = is_checked or any(step.needs_one_core for step in steps)
        self.names_barriers = any(step.names_barriers for step in steps)
        self.variants = np.zeros(len(program.sites), np.uint64)
        """For each site that is compiled as it runs, the routine that it took last."""


def compiled(kernel: Function, is_checked: bool) -> Compiled:
    """Raises `NoModel` for what only the interpreter can run."""
    with LOCK, paused():
        known = _known(kernel.module)
        if (kernel, is_checked) not in known:
            known[kernel, is_checked] = Compiled(kernel, is_checked)
        return known[kernel, is_checked]


@analysis("module")
def _known(module: Module) -> dict[tuple[Function, bool], Compiled]:
    return {}
