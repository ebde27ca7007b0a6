"""`LaneMap`: from which lane of which operand each lane of a result comes."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from genxpy.analysis.lanes.masks import ones
from genxpy.genx import Region


class Run(NamedTuple):
    """`length` lanes of the result from `at` on are those of an operand from `start` on."""

    at: int
    length: int
    operand: int
    start: int


@dataclass(eq=False)
class LaneMap:
    """It names operands by their place, so instructions of one shape share a map: never change one.

    Work on it grows with the runs, and not with the lanes: a row written into a tile is three runs.
    """

    count: int
    """The lanes of the result."""
    sources: tuple[int, ...]
    """The operands that give lanes. Of a write's two, the last is the part that is written."""
    runs: tuple[Run, ...]
    """In the order of the result's lanes."""
    index: int | None = None
    """The variable operand that places the last source. That source has no runs then: any of its
    lanes may go anywhere.
    """
    mask: int | None = None
    """The variable operand that switches lanes of the last source on. Runs overlap then, and a lane
    comes from any one that covers it.
    """
    strays: bool = False
    """Whether it is misaligned, or reaches outside its vector. No rewrite should trust it then."""
    region: Region | None = None

    @property
    def is_exact(self) -> bool:
        return self.index is None and self.mask is None and not self.strays

    @cached_property
    def gaps(self) -> int:
        """The lanes that come from nowhere, and so are undefined."""
        return ones(self.count) & ~self.forward(dict.fromkeys(self.sources, -1))

    def forward(self, masks: Sequence[int] | dict[int, int], size: int = 1) -> int:
        """Where the marked lanes of the operands may go. A mask has `size` bits a lane."""
        if self.index is not None and masks[self.sources[-1]]:
            return ones(self.count * size)
        found = 0
        for at, length, operand, start in self.runs:
            if mask := masks[operand]:
                found |= (mask >> start * size & (1 << length * size) - 1) << at * size
        return found

    def backward(self, lanes: int) -> dict[int, int]:
        """For each source, the lanes from which these of the result may come; -1 for all."""
        found = dict.fromkeys(self.sources, 0)
        for at, length, operand, start in self.runs:
            found[operand] |= (lanes >> at & (1 << length) - 1) << start
        if self.index is not None and lanes:
            found[self.sources[-1]] = -1
        return found

    def lanes(self, *operands: int) -> Iterator[tuple[int, int, int]]:
        """Each lane that comes from one of these operands, with that operand and its lane there."""
        for at, length, operand, start in self.runs:
            if operand in operands:
                yield from [(at + step, operand, start + step) for step in range(length)]


def joined_runs(pieces: Iterable[tuple[int, int, int, int]]) -> tuple[Run, ...]:
    """Runs in order, with those made one that continue each other."""
    runs: list[list[int]] = []
    for at, length, operand, start in sorted(pieces):
        last = runs[-1] if runs else None
        if last and last[2] == operand and at - last[0] == start - last[3] == last[1]:
            last[1] += length
        else:
            runs.append([at, length, operand, start])
    return tuple(map(Run._make, runs))
