"""Dominators and post-dominators."""

from __future__ import annotations

from genxpy.analysis.cfg.cycles import cycles
from genxpy.analysis.cfg.graph import NONE, Graph
from genxpy.analysis.cfg.order import ControlFlow, control_flow
from genxpy.ir import Block, Function, Instruction, analysis


class Dominators:
    """A tree of blocks. Of post-dominators, read "from the entry" as "to an exit"."""

    def __init__(self, flow: ControlFlow, graph: Graph, *, backward: bool) -> None:
        self._blocks, self._number = flow.blocks, flow.number
        self._tree = graph.dominator_tree()
        self._backward = backward

    def is_reachable(self, block: Block) -> bool:
        """Whether a path from the entry gets to it."""
        return self._tree.first[self._number[block]] != NONE

    def idom(self, block: Block) -> Block | None:
        """The nearest other block on every path from the entry, if there is one."""
        node = self._tree.parent[self._number[block]]
        return self._blocks[node] if 0 <= node < len(self._blocks) else None

    def children(self, block: Block) -> list[Block]:
        """The blocks whose `idom` it is, in reverse post-order."""
        return [self._blocks[node] for node in self._tree.successors[self._number[block]]]

    def dominates(self, a: Block | Instruction, b: Block | Instruction) -> bool:
        """Whether every path from the entry to `b` passes `a`, in constant time.

        Everything dominates itself, and all that is unreachable. Beside an instruction, a block
        stands for all of its own.
        """
        above = a if isinstance(a, Block) else a.block
        below = b if isinstance(b, Block) else b.block
        tree, node = self._tree, self._number[below]
        if tree.first[node] == NONE:
            return True
        if above is not below:
            return tree.is_ancestor(self._number[above], node)
        if a is b or isinstance(a, Block) or isinstance(b, Block):
            return True
        return a.comes_before(b) != self._backward


@analysis("cfg")
def dominators(function: Function) -> Dominators:
    """The function's dominator tree."""
    flow = control_flow(function)
    return Dominators(flow, flow.graph, backward=False)


@analysis("cfg")
def post_dominators(function: Function) -> Dominators:
    """An exit is a block with no successor, or the last block of a cycle that nothing leaves."""
    flow = control_flow(function)
    exits = [node for node, targets in enumerate(flow.graph.successors) if not targets]
    exits += [flow.number[c.blocks[-1]] for c in cycles(function).top_level if not c.exits]
    sources: list[list[int]] = [[] for _ in flow.graph.successors]
    for node, targets in enumerate(flow.graph.successors):
        for target in targets:
            sources[target].append(node)
    return Dominators(flow, Graph([*sources, exits], root=len(sources)), backward=True)
