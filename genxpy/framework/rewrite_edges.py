"""Mends a function when rewrites drop edges: phis lose entries, and unreachable blocks go."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from genxpy.analysis import reverse_postorder
from genxpy.ir import Block, Builder, Function, erase_all

# Mending a block costs as much as it has edges. One with more than this waits until the worklist
# is empty, so that it is mended once and not once an edge.
_MANY_EDGES = 64


class Edges:
    """Knows which blocks are reachable, in amortized constant time for each dropped edge.

    A block with a live predecessor earlier in reverse postorder is itself reachable, so only a
    block that loses the last of those needs a search.
    """

    def __init__(self, function: Function) -> None:
        self._function = function
        self.order = list(reverse_postorder(function))
        self._rank = {block: rank for rank, block in enumerate(self.order)}
        self.dead = {block: None for block in function.blocks if block not in self._rank}
        """Unreachable blocks that are still in the function."""
        self.cut: dict[Block, None] = {}
        """Blocks that lost an edge, and are not mended yet."""
        self._waiting: dict[Block, None] = {}
        self._must_erase = self._must_reorder = False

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
            if self._must_reorder:
                self._reorder()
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
        sources = dict.fromkeys(block.predecessors)
        rank = self._rank.get(block, -1)
        earlier = (self._rank.get(p, rank) < rank and p not in self.dead for p in sources)
        if not rank or any(earlier):
            _drop_stale_entries(block, sources)
        elif unreachable := self._cut_off_with(block, rank):
            self._disconnect(unreachable)
        else:
            # An irreducible cycle lost one of its entries, and only a new order can tell the rest.
            self._waiting[block] = None
            self._must_reorder = True

    def _cut_off_with(self, block: Block, rank: int) -> list[Block]:
        """`block` and all that reach it, or nothing if one of them is earlier in the order."""
        found, stack = {block: None}, [block]
        while stack:
            for source in stack.pop().predecessors:
                if source not in found and source not in self.dead:
                    if self._rank.get(source, rank) < rank or source is self._function.entry:
                        return []
                    found[source] = None
                    stack.append(source)
        return list(found)

    def _reorder(self) -> None:
        self._rank = {block: rank for rank, block in enumerate(reverse_postorder(self._function))}
        self._disconnect([block for block in self._function.blocks if block not in self._rank])
        self._must_reorder = False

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


def _is_emptied(block: Block) -> bool:
    return block.address_taken and block.first is not None and block.first.opcode == "unreachable"


def _drop_stale_entries(block: Block, sources: dict[Block, None]) -> None:
    phis = block.phis
    if not phis:
        return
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
