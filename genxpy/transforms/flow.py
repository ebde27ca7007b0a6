"""Small edits of control flow that keep the phis right."""

from __future__ import annotations

from collections.abc import Iterable

from genxpy.analysis.cfg.order import reverse_postorder
from genxpy.ir import Block, Branch, Builder, Function, Undef


def always_go(block: Block, target: Block) -> None:
    """Make a block's terminator a plain branch to one of its successors."""
    old = block.terminator
    for successor in block.successors:
        successor.remove_predecessor(block, keep=successor is target)
    branch = Builder.before(old).br(target)
    branch.set_metadata("llvm.loop", old.metadata.get("llvm.loop"))
    branch.records, old.records = old.records, ()
    old.erase()


def erase_unreachable(function: Function) -> None:
    reached = set(reverse_postorder(function))
    function.erase_blocks([block for block in function.blocks if block not in reached])


def merge_straight_lines(blocks: Iterable[Block]) -> None:
    """Append each of these to its one predecessor, if that goes nowhere else."""
    for block in blocks:
        if block.is_erased or block.use_count != 1 or block.address_taken:
            continue
        (source,) = block.predecessors
        if source is not block and type(source.last) is Branch and source.last.condition is None:
            for phi in block.phis:
                phi.replace_with(Undef(phi.type) if phi.operands[0] is phi else phi.operands[0])
            source.absorb(block)
