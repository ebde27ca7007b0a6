"""What the parent width of a region promises about its offset."""

from __future__ import annotations

from typing import NamedTuple

from genxpy.checker.prover.terms.algebra import Algebra
from genxpy.semantics.lanes import signed_value


class Promise(NamedTuple):
    """That one row of a variable region crosses no multiple of the parent width."""

    parent_width: int
    unit: int
    first: int
    """The row's first lane, counted from `offset // unit`."""
    span: int
    """From that lane to its last."""

    def about(self, a: Algebra, offset: int) -> tuple[int, Promise]:
        """The offset and the promise, with a constant addend moved from the one to the other."""
        node, bits = a.operands(offset, "add"), a.terms.bits(offset)
        if node is None or node[0].flags or node[2] not in a.numbers:
            return offset, self
        lanes, rest = divmod(signed_value(a.numbers[node[2]], bits), self.unit)
        if rest or (abs(lanes) + 2 * abs(self.first) + 1) * self.unit >= 1 << bits - 1:
            return offset, self
        return node[1], self._replace(first=self.first + lanes)

    def holds(self, number: int) -> bool:
        first = number // self.unit + self.first
        return first // self.parent_width == (first + self.span) // self.parent_width
