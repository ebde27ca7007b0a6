"""How one variable offset follows from another, read from their arithmetic."""

from __future__ import annotations

from collections.abc import Generator
from typing import NamedTuple

from genxpy.checker.prover.solving.goals import Goal, refined_by
from genxpy.checker.prover.solving.ranges import Ranges
from genxpy.checker.prover.terms.algebra import Algebra
from genxpy.checker.prover.terms.places import Fact
from genxpy.checker.prover.terms.spans import low_zeros

_MOST_TERMS = 16  # of one offset's arithmetic


class Sum(NamedTuple):
    """An offset as a constant plus multiples of other terms, in its own number of bits."""

    factors: dict[int, int]
    constant: int
    flagged: frozenset[int]
    """The steps that can make it poison, beside those terms."""


class Link(NamedTuple):
    """An offset as `scale * chosen + constant`, plus the term `rest` if there is one."""

    scale: int
    constant: int
    rest: int | None = None
    shares_poison: bool = True
    """Whether it is poison whenever the chosen offset is."""

    @property
    def is_shift(self) -> bool:
        return self.scale == 1 and self.rest is None


class Links:
    def __init__(self, algebra: Algebra, ranges: Ranges, origin: Fact) -> None:
        self._algebra, self._terms, self._nodes = algebra, algebra.terms, algebra.nodes
        self._ranges, self._origin = ranges, origin
        self._sums: dict[int, Sum] = {}

    def sum(self, offset: int) -> Sum:
        if offset in self._sums:
            return self._sums[offset]
        terms, bits = self._terms, self._terms.bits(offset)
        factors, constant, flagged = dict[int, int](), 0, set[int]()
        pending = [(offset, 1)]
        for term, factor in pending:
            if term in terms.numbers:
                constant += factor * terms.numbers[term]
            elif len(pending) < _MOST_TERMS and (parts := self._summands(term, bits)):
                pending += [(part, factor * scale) for part, scale in parts]
                flagged |= {term} if self._nodes[term][0].flags else set()
            else:
                factors[term] = (factors.get(term, 0) + factor) % (1 << bits)
        self._sums[offset] = found = Sum(factors, constant, frozenset(flagged))
        return found

    def _summands(self, term: int, bits: int) -> list[tuple[int, int]] | None:
        """Terms and factors whose sum has the same low `bits`."""
        terms, (head, *operands) = self._terms, self._nodes[term]
        number = terms.numbers.get(operands[-1]) if operands else None
        if head.name in ("zext", "sext", "trunc") or (head.name == "slice" and not head.detail):
            return [(operands[0], 1)] if terms.bits(operands[0]) >= bits else None
        if head.name == "mul" and number is not None:
            return [(operands[0], number)]
        if head.name == "or" and number and "disjoint" not in head.flags:
            apart = number < low_zeros(self._ranges.of(operands[0], self._origin), head.bits)
            return [(x, 1) for x in operands] if apart else None
        if head.name in ("add", "sub") or "disjoint" in head.flags:
            return [(operands[0], 1), (operands[1], -1 if head.name == "sub" else 1)]
        return None

    def between(
        self, chosen: int, offset: int, *, exact: bool
    ) -> Generator[Goal, bool, Link | None]:
        """How `offset` follows from `chosen`. With `exact`, both are of BEFORE."""
        if link := (yield from self._multiple(chosen, offset, exact=exact)):
            return link
        a, constant = self._algebra, 0
        node = self._nodes[offset]
        if node[0].name == "add" and not node[0].flags and node[2] in a.numbers:
            node, constant = self._nodes[node[1]], a.numbers[node[2]]
        if node[0].name == "add" and not node[0].flags:
            for part, rest in (node[1:], node[:0:-1]):
                if link := (yield from self._multiple(chosen, part, exact=exact)):
                    return link._replace(constant=link.constant + constant, rest=rest)
        return None

    def _multiple(
        self, chosen: int, offset: int, *, exact: bool
    ) -> Generator[Goal, bool, Link | None]:
        terms, mine, theirs = self._terms, self.sum(chosen), self.sum(offset)
        bits, scale = terms.bits(offset), 1
        if len(mine.factors) != len(theirs.factors) or bits > terms.bits(chosen):
            return None
        if bits < terms.bits(chosen):  # an element's index, and an offset in bytes
            if exact or 1 not in mine.factors.values():
                return None
            scale = min(theirs.factors.values())
        constant = theirs.constant - scale * mine.constant
        if exact:
            same = mine.factors == theirs.factors
            return Link(1, constant, None, mine.flagged <= theirs.flagged) if same else None
        left = dict(mine.factors)
        for term, factor in theirs.factors.items():
            alike = [x for x, k in left.items() if (k * scale - factor) % (1 << bits) == 0]
            if (other := (yield from refined_by(terms, alike, term))) is None:
                return None
            del left[other]
        for term in theirs.flagged:
            if (yield from refined_by(terms, list(mine.flagged), term)) is None:
                return None
        return Link(scale, constant)
