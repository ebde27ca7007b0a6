"""The rounds of plans that take a function to structured form, and what stands in their way."""

from __future__ import annotations

from typing import NamedTuple

from genxpy.analysis.cfg.order import control_flow
from genxpy.analysis.cfg.structure.loops import single_entries, single_latches, single_merges
from genxpy.analysis.cfg.structure.plan import Plan, Sketch
from genxpy.analysis.cfg.structure.selections import nest_selections
from genxpy.ir import Block, Call, Function, Instruction, is_simd_control_flow

_STEPS = (single_entries, single_latches, single_merges, nest_selections)
_PLAIN_TERMINATORS = ("br", "switch", "ret", "unreachable")
# A round can bring out work for an earlier step, such as a latch that became a merge. That work
# never brings out as much again: no graph in the tests takes half as many rounds as this.
_MOST_ROUNDS = 32


class Rounds(NamedTuple):
    plans: list[Plan]
    """Each is of the graph that the one before leaves. The last adds nothing, and has the tree."""
    obstacle: str | None = None


def plan_rounds(function: Function) -> Rounds:
    blocks, _, graph = control_flow(function)
    for node in graph.preorder if blocks else ():
        opcode = blocks[node].terminator.opcode
        if opcode not in _PLAIN_TERMINATORS:
            return Rounds([], f"{blocks[node].label} ends in {opcode}, whose edges cannot be moved")
    if graph.predecessors[0]:
        return Rounds([], "a branch goes to the entry block")
    sketch = Sketch(
        [list(dict.fromkeys(targets)) for targets in graph.successors],
        frozenset(n for n, block in enumerate(blocks) if block.terminator.opcode == "switch"),
    )
    simd = _SimdEdges(function, blocks)
    plans = []
    for _ in range(_MOST_ROUNDS):
        plans.append(plan := Plan(sketch))
        for step in _STEPS:
            step(plan)
            if plan.junctions:
                break
        else:
            return Rounds(plans)
        sketch = plan.finish()
        if block := simd.broken_by(plan):
            why = "a SIMD goto or join must branch straight to its join"
            return Rounds([], f"an edge at {block.label} would need a guard, and {why}")
    return Rounds([], f"no structure was found in {_MOST_ROUNDS} rounds; please report this")


def junction_name(anchor: Block, purpose: str) -> str:
    return f"{anchor.name}.{purpose}" if anchor.name else purpose


class _SimdEdges:
    """Follows the edges of SIMD control flow. An empty block may stand on one, but no guard."""

    def __init__(self, function: Function, blocks: list[Block]) -> None:
        self.branches: dict[int, Block] = {}
        self.joins: dict[int, Block] = {}
        if function.module.has_registers_or_simd_flow:
            for node, block in enumerate(blocks):
                if any(map(is_simd_control_flow, block.terminator.operands)):
                    self.branches[node] = block
                if any(map(_is_join, block.instructions)):
                    self.joins[node] = block

    def broken_by(self, plan: Plan) -> Block | None:
        if not self.branches and not self.joins:
            return None
        for edges in plan.edges[: plan.size]:
            for edge in edges:
                branch, join = self.branches.get(edge.source), self.joins.get(edge.goal)
                node = edge.target
                while (branch or join) and node in plan.junctions:
                    if plan.junctions[node].test:
                        return branch or join
                    if branch:
                        self.branches[node] = branch
                    if join:
                        self.joins[node] = join
                    node = plan.edges[node][0].target
        return None


def _is_join(op: Instruction) -> bool:
    return isinstance(op, Call) and op.callee_name.startswith("llvm.genx.simdcf.join")
