"""Skips pass-through blocks and merges chains of blocks.

These are sweeps and not patterns, so that each phi and each switch is rewritten once, however many
of its blocks go.
"""

from __future__ import annotations

from collections import Counter

from genxpy.analysis import reverse_postorder
from genxpy.framework import is_removable
from genxpy.ir import (
    Block,
    Branch,
    Function,
    Instruction,
    Switch,
    Value,
    is_debug_intrinsic,
)
from genxpy.passes.canonicalize.branches import has_simd_flow, is_simd_branch, make_jump


def simplify_blocks(function: Function) -> Counter[str]:
    """The function must have no unreachable blocks. Returns how often each change was made."""
    if function.entry.next is None:
        return Counter()
    tied = {block for block in function.blocks if block.address_taken or has_simd_flow(block)}
    for block in function.blocks:
        if is_simd_branch(block.last):
            tied.update((block, *block.successors))
    return +Counter(
        merge_blocks=_merge_chains(function, tied), skip_block=_Skipper(function, tied).run()
    )


def loop_latches(function: Function) -> dict[Block, set[Block]]:
    """Each block whose terminator has `!llvm.loop`, and the headers that it goes back to."""
    marked = [b for b in function.blocks if b.last and "llvm.loop" in b.last.metadata]
    if not marked:
        return {}
    rank = {block: rank for rank, block in enumerate(reverse_postorder(function))}
    return {b: {s for s in b.successors if rank[s] <= rank[b]} for b in marked if b in rank}


def drop_stale_loop_metadata(latches: dict[Block, set[Block]]) -> None:
    """Left on a branch that no longer closes its loop, it could pass for an outer loop's."""
    for block, headers in latches.items():
        if not block.is_erased and not headers.issubset(block.successors):
            block.terminator.set_metadata("llvm.loop", None)


def _jump_target(block: Block) -> Block | None:
    last = block.last
    return last.targets[0] if type(last) is Branch and len(last.operands) == 1 else None


def _merge_chains(function: Function, tied: set[Block]) -> int:
    merged_into: dict[Block, Block] = {}
    ends: dict[Block, None] = {}
    for head in [block for block in reverse_postorder(function) if block not in tied]:
        while not head.is_erased and (tail := _jump_target(head)):
            if tail.use_count > 1 or tail in tied or tail is head or tail.phis:
                break
            _append(head, tail)
            merged_into[tail] = head
            ends[head] = None
    for successor in {successor: None for head in ends for successor in head.successors}:
        for phi in successor.phis:
            phi.set_detail(tuple([merged_into.get(block, block) for block in phi.blocks]))
    return len(merged_into)


def _append(head: Block, tail: Block) -> None:
    """As `Block.absorb`, but the phis that name `tail` are left to the caller."""
    pending = head.terminator.records
    head.terminator.erase()
    for op in tail.instructions:
        records, op.records = pending + op.records, ()
        head.insert(op)
        op.records, pending = records, ()
    tail.erase()


class _Skipper:
    """Sends edges past blocks that only jump on."""

    def __init__(self, function: Function, tied: set[Block]) -> None:
        self._order = list(reverse_postorder(function))
        self._rank = {block: rank for rank, block in enumerate(self._order)}
        self._tied = tied
        # What each block's phis take from each predecessor. It is written back at the end.
        self._entries: dict[Block, dict[Block, tuple[Value, ...]]] = {}
        self._onward: dict[Block, Block] = {}

    def run(self) -> int:
        rank = self._rank
        headers = {s for b in self._order for s in b.successors if rank[s] <= rank[b]}
        skipped = 0
        # Successors come first, so a nest of empty branches falls in this one sweep.
        for block in reversed(self._order):
            if block in self._tied or type(block.last) not in (Branch, Switch):
                continue
            skipped += self._redirect(block)
            target = _jump_target(block)
            # Without its header a loop could fuse with an inner one, and their metadata with it.
            if target and target not in self._tied and block not in headers and _is_empty(block):
                self._onward[block] = target
        if skipped:
            self._finish()
        return skipped

    def _redirect(self, block: Block) -> int:
        op = block.terminator
        moves = {}
        for first in block.successors:
            target = first
            # Where a phi tells two edges apart, the last empty block on one of them has to stay.
            while (onward := self._onward.get(target)) and self._add_edge(block, target, onward):
                target = onward
            if target is not first:
                moves[first] = target
        if moves:
            op.set_operands([moves.get(v, v) for v in op.operands])  # type: ignore[call-overload]
            if len(op.operands) > 1 and len(targets := block.successors) == 1:
                condition = op.operands[0]
                make_jump(op, targets[0])
                self._erase_unused(condition)
        return len(moves)

    def _add_edge(self, block: Block, empty: Block, target: Block) -> bool:
        backwards = self._rank[target] <= self._rank[empty]
        if backwards and "llvm.loop" in block.terminator.metadata:
            return False
        if phis := target.phis:
            if target not in self._entries:
                columns = [dict(zip(p.blocks, p.operands, strict=True)) for p in phis]
                self._entries[target] = {b: tuple(c[b] for c in columns) for b in phis[0].blocks}
            entries = self._entries[target]
            if entries.setdefault(block, entries[empty]) != entries[empty]:
                return False
        return True

    def _erase_unused(self, condition: Value) -> None:
        """With the condition gone, its block may be empty in turn."""
        stack = [condition]
        while stack:
            op = stack.pop()
            if not isinstance(op, Instruction) or op.is_erased or op.use_count:
                continue
            tabled = op.opcode == "phi" and op.block in self._entries
            if not tabled and is_removable(op):
                stack += op.operands
                op.erase()

    def _finish(self) -> None:
        # In this order, a block's users are gone before it is looked at.
        for block in self._order[1:]:
            if block in self._onward and not block.use_count:
                block.terminator.erase()
                block.erase()
        edges: dict[Block, Counter[Block]] = {}
        for target, entries in self._entries.items():
            sources = target.predecessors
            for source in sources:
                if source not in edges:
                    edges[source] = Counter(source.terminator.targets)
            present = set(sources)
            order = [b for b in entries if b in present for _ in range(edges[b][target])]
            for column, phi in enumerate(target.phis):
                phi.set_incoming([(entries[block][column], block) for block in order])


def _is_empty(block: Block) -> bool:
    """Whether it has nothing but its terminator and debug intrinsics, and no loop's metadata."""
    op = block.first
    while op is not None and is_debug_intrinsic(op):
        op = op.next
    return op is block.terminator and "llvm.loop" not in op.metadata
