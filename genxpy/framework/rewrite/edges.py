"""Mends a function when rewrites drop edges: phis lose entries, and unreachable blocks go."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Iterable
from typing import Any

from genxpy.analysis import reverse_postorder
from genxpy.ir import Block, Builder, Function, erase_all

# Mending a block costs as much as it has edges. One with more than this waits until the worklist
# is empty, so that it is mended once and not once an edge.
_MANY_EDGES = 64


class Edges:
    """Knows which blocks are reachable, in amortized constant time for each dropped edge.

    Each live block but the entry has a live predecessor of lower rank, so only a block that loses
    the last of those needs a search. The ranks start as reverse postorder.
    """

    def __init__(self, function: Function) -> None:
        self.order = list(reverse_postorder(function))
        self._rank: dict[Block, Any] = {block: rank for rank, block in enumerate(self.order)}
        self.dead = {block: None for block in function.blocks if block not in self._rank}
        """Unreachable blocks that are still in the function."""
        self.cut: dict[Block, None] = {}
        """Blocks that lost an edge, and are not mended yet."""
        self._waiting: dict[Block, None] = {}
        self._must_erase = False

    def mend(self) -> None:
        """Mend each cut block that has few edges."""
        while self.cut:
            block, _ = self.cut.popitem()
            if block.use_count > _MANY_EDGES:
                self._waiting[block] = None
            else:
                self._mend(block)

    def finish(self, *, erase: bool = False) -> None:
        """Mend the rest. Erase the unreachable blocks if a rewrite added one, or if told to."""
        if erase or self._must_erase:
            self._disconnect(list(self.dead))
        while self.cut or self._waiting:
            self.mend()
            waiting, self._waiting = self._waiting, {}
            for block in waiting:
                self._mend(block)
            if self._must_erase and not self.cut:
                self._disconnect(list(self.dead))
        if self._must_erase:
            self._erase_dead()

    def _mend(self, block: Block) -> None:
        if block.is_erased or block in self.dead:
            return
        if unreachable := self._cut_off_with(block):
            self._disconnect(unreachable)
        else:
            _drop_stale_entries(block)

    def _cut_off_with(self, block: Block) -> list[Block]:
        """`block` and all that reach it, or nothing if one of them has a lower rank."""
        ranks, last = self._rank, len(self.order)  # a block that a pattern made has no rank yet
        rank = ranks.get(block, last)
        onward: dict[Block, Block] = {block: block}
        queue = deque([block] if rank else [])
        while queue:
            target = queue.popleft()
            for source in target.predecessors:
                if source in onward or source in self.dead:
                    continue
                if (low := ranks.get(source, last)) < rank:
                    # An irreducible cycle lost an entry: the way from another now ranks before it.
                    while target is not block:
                        ranks[target] = low = _between(low, rank)
                        target = onward[target]
                    return []
                onward[source] = target
                queue.append(source)
        return list(onward) if rank else []

    def _disconnect(self, blocks: Iterable[Block]) -> None:
        """Their instructions stay for now: a phi that waits to be mended may still name them."""
        for block in blocks:
            self.dead[block] = None
            self._must_erase = True
            if not block.is_erased and (successors := block.successors):
                self.cut.update(dict.fromkeys(successors))
                block.terminator.set_operands(())

    def _erase_dead(self) -> None:
        blocks = [block for block in self.dead if not block.is_erased]
        # One that a `blockaddress` names has to stay, but needs no contents.
        erase_all(op for block in blocks if not _is_emptied(block) for op in block.instructions)
        self.dead = {}
        for block in blocks:
            if not block.address_taken:
                block.erase()
                continue
            self.dead[block] = None
            if block.first is None:
                Builder(block).unreachable()
        self._must_erase = False


def _between(low: Any, high: Any) -> Any:
    from fractions import Fraction

    # Unlike a mean's, its digits don't grow with the length of a path.
    return Fraction(low.numerator + high.numerator, low.denominator + high.denominator)


def _is_emptied(block: Block) -> bool:
    return block.address_taken and block.first is not None and block.first.opcode == "unreachable"


def _drop_stale_entries(block: Block) -> None:
    phis = block.phis
    if not phis:
        return
    sources = set(block.predecessors)
    edges = {
        source: 1 if entries == 1 else source.terminator.targets.count(block)
        for source, entries in Counter(phis[0].blocks).items()
        if source in sources
    }
    for phi in phis:
        left, kept = dict(edges), []
        for value, source in phi.incoming:
            if left.get(source):
                left[source] -= 1
                kept.append((value, source))
        phi.set_incoming(kept)
