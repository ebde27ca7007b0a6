"""A barrier that some threads of a group reach and others don't."""

from __future__ import annotations

from genxpy import analysis
from genxpy.framework import Rule
from genxpy.ir import Instruction, Module, Value

_LONGEST_CHAIN = 6


class DivergentBarrier(Rule):
    """Every thread of a work-group must pass each barrier, or the group hangs."""

    name = "divergent-barrier"

    def visit_module(self, module: Module) -> None:
        chains: dict[Instruction, list[str]] = {}
        for barrier, branch, call, in_loop, is_likely in analysis.barrier_hazards(module):
            if branch not in chains:
                chains[branch] = _chain(branch)
            verb = "" if is_likely else "may "
            if in_loop:
                message = f"threads of a group {verb}pass this barrier a different number of times"
                way_out = "give every thread the same trip count, and guard the work instead"
            else:
                message = f"{verb and 'perhaps '}only some threads of a group reach this barrier"
                way_out = "move the barrier to where all threads pass, or branch on a uniform value"
            notes = [*chains[branch], f"the group hangs if they differ; {way_out}"]
            if call:
                where = f"{call.function.label} gets here by calling {call.callee.label}"
                notes.insert(0, _at(call, where))
            self.report(barrier, message, "warning" if is_likely else "note", notes)


def _chain(branch: Instruction) -> list[str]:
    rows = [_at(value, text) for value, text, _ in analysis.uniformity(branch.function).why(branch)]
    if len(rows) > _LONGEST_CHAIN:
        rows[3:-2] = [f"... {len(rows) - 5} more steps"]
    return rows


def _at(value: Value, text: str) -> str:
    return f"line {value.line}: {text}" if isinstance(value, Instruction) and value.line else text
