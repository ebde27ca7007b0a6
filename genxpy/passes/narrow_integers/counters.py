"""Keeps a loop's 32-bit counter from being widened.

When a counter is extended to index an array, LLVM's induction variable pass makes the counter
itself 64 bits wide. On Gen the extension was free, and the loop's test now takes 7 instructions.
An opaque copy hides the counter's step from that pass.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from genxpy.analysis import cycles
from genxpy.analysis.cost.loops import extended_counters, may_be_unrolled
from genxpy.genx import Target
from genxpy.ir import Builder, Function, Instruction
from genxpy.passes.gen_code import Rewrite, opaque_copy


def keep_counters_narrow(function: Function, _: Target) -> Iterator[Rewrite]:
    for cycle in cycles(function):
        if cycle.is_reducible and not may_be_unrolled(cycle):
            for step in extended_counters(cycle):
                yield Rewrite("keep_counter_narrow", step, partial(hide, step))


def hide(op: Instruction) -> None:
    uses = list(op.uses)
    hidden = opaque_copy(Builder.after(op), op)
    for use in uses:
        use.set(hidden)
