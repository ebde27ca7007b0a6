"""A function's control-flow graph, and the order in which to walk it."""

from __future__ import annotations

from typing import NamedTuple

from genxpy.analysis.cfg.graph import Graph
from genxpy.ir import Block, Function, Terminator, analysis


class ControlFlow(NamedTuple):
    """Blocks are numbered by their place in the function."""

    blocks: list[Block]
    number: dict[Block, int]
    graph: Graph


@analysis("cfg")
def control_flow(function: Function) -> ControlFlow:
    blocks = function.blocks
    number = {block: index for index, block in enumerate(blocks)}
    # A declaration gets one node with no block, so that every analysis has an empty answer.
    successors = [[number[target] for target in _targets(block)] for block in blocks] or [[]]
    return ControlFlow(blocks, number, Graph(successors))


def _targets(block: Block) -> list[Block]:
    return block.last.targets if isinstance(block.last, Terminator) else []


def reverse_postorder(function: Function) -> list[Block]:
    """The reachable blocks, each before its successors, but for edges that close a cycle."""
    blocks, _, graph = control_flow(function)
    return [blocks[node] for node in graph.reverse_postorder] if blocks else []
