"""The order in which blocks are visited, when some loops are run lap by lap as if unrolled."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence, Set

from genxpy.analysis import dominators, reverse_postorder
from genxpy.checker.prover.terms.graph import Unsupported
from genxpy.checker.prover.terms.places import Visit
from genxpy.ir import Block, Function

MOST_LAPS = 1024
_MOST_RUN = 400_000  # instructions, over all laps


class Schedule:
    def __init__(self, function: Function, run: Set[Block]) -> None:
        self._order = reverse_postorder(function)
        rank = {block: index for index, block in enumerate(self._order)}
        self.latches: dict[Block, list[Block]] = {}
        """For each header."""
        for block in self._order:
            for successor in block.successors:
                if rank[successor] <= rank[block]:
                    self.latches.setdefault(successor, []).append(block)
        dominates = dominators(function).dominates
        self.is_reducible = all(dominates(h, b) for h, bs in self.latches.items() for b in bs)
        self.run = run
        self._nests: dict[Block, tuple[Block, ...]] = {}  # the loops to run, from the outside in
        for header in sorted(run, key=rank.__getitem__):
            for block in self.body(header) & rank.keys():
                self._nests[block] = (*self._nests.get(block, ()), header)
        self._left = _MOST_RUN
        self._ended: set[Visit] = set()  # headers, each with the laps of the loops around it

    def body(self, header: Block) -> set[Block]:
        found, pending = {header}, list(self.latches[header])
        while pending:
            if (block := pending.pop()) not in found:
                found.add(block)
                pending += block.predecessors
        return found

    def has_one_exit(self, header: Block) -> bool:
        """Then a value that is used after the loop comes from its last lap."""
        body = self.body(header)
        return sum(not body.issuperset(block.successors) for block in body) == 1

    def leave(self, source: Visit, block: Block) -> bool:
        """Take that edge. Tells whether it ends a loop that is run."""
        nest, kept = self._nests.get(source.block, ()), self._nests.get(block, ())
        ended = {Visit(h, source.laps[:depth]) for depth, h in enumerate(nest) if h not in kept}
        self._ended |= ended
        return bool(ended)

    def following(self, source: Visit, block: Block) -> Visit:
        if not (nest := self._nests.get(block)):
            return Visit(block)
        laps = dict(zip(self._nests.get(source.block, ()), source.laps, strict=True))
        return Visit(block, tuple([laps.get(h, -1) + (h is block) for h in nest]))

    def visits(self, is_reached: Callable[[Visit], bool]) -> Iterator[Visit]:
        """Each after all that lead to it. `is_reached` is asked only in its turn."""
        return self._walk(self._order, (), is_reached)

    def _walk(
        self, blocks: Sequence[Block], laps: tuple[int, ...], is_reached: Callable[[Visit], bool]
    ) -> Iterator[Visit]:
        for block in blocks:
            nest = self._nests.get(block, ())
            if len(nest) == len(laps):
                if is_reached(visit := Visit(block, laps)):
                    self._left -= len(block.instructions) if laps else 0
                    yield visit
            elif nest[len(laps)] is block:
                body, lap = [b for b in blocks if block in self._nests.get(b, ())], 0
                while is_reached(Visit(block, (*laps, lap))):
                    if lap > MOST_LAPS or self._left < 0:
                        raise Unsupported(f"the loop at {block.label} is too long to run")
                    if Visit(block, laps) in self._ended:  # later laps would hide its values
                        raise Unsupported(f"the loop at {block.label} has no fixed count")
                    yield from self._walk(body, (*laps, lap), is_reached)
                    lap += 1
