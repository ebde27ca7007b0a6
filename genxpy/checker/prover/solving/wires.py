"""Compares integers that are only put together from the bits of others.

Masks, shifts by constants, extensions and sums without a carry move bits and compute nothing. Two
such terms are equal if each bit comes from the same place.
"""

from __future__ import annotations

from typing import NamedTuple

from genxpy.checker.prover.solving.goals import Attempt, refined_by
from genxpy.checker.prover.solving.origins import Origins
from genxpy.checker.prover.terms.graph import MAY_BE_POISON, Head, Kind, Node, Terms

_ZERO, _ONE = -1, -2  # any other wire is a term and the number of its bit
_WIDEST = 128
_DEEPEST = 10
_WIRING = frozenset({"and", "or", "xor", "add", "mul", "lshr", "zext", "slice", "concat"})


class _Wiring(NamedTuple):
    wires: tuple[int, ...]
    """From the lowest bit up."""
    doubtful: frozenset[int]
    """What can make it poison: its sources, and steps whose flags the wires do not bear out."""
    repeated: frozenset[int] = frozenset()
    """Those of them that it uses more than once."""


class Wires:
    def __init__(self, terms: Terms, origins: Origins) -> None:
        self._terms, self._origins, self._known = terms, origins, dict[int, _Wiring]()

    def attempt(self, b: int, a: int) -> Attempt:
        terms, nodes = self._terms, self._terms.nodes
        if not _WIRING & {nodes[b][0].name, nodes[a][0].name} or terms.bits(b) > _WIDEST:
            return False
        mine, theirs = self._of(b, _DEEPEST), self._of(a, _DEEPEST)
        sources: dict[tuple[int, int], None] = {}
        for x, y in zip(mine.wires, theirs.wires, strict=True):
            if x != y and not (x >= 0 and nodes[x // _WIDEST][0].kind is Kind.UNDEF):
                if x < 0 or y < 0 or (x - y) % _WIDEST:
                    return False
                sources[x // _WIDEST, y // _WIDEST] = None
        if (b, a) in sources or any(map(self._origins.may_be_undef, theirs.repeated)):
            return False  # each use of an undef may see another value
        for pair in sources:
            if not (yield *pair, True):
                return False
        for term in theirs.doubtful - mine.doubtful - {y for _, y in sources}:
            others = [x for x in mine.doubtful if (x, term) != (b, a)]
            if (
                terms.doubts[term] & MAY_BE_POISON
                and (yield from refined_by(terms, others, term)) is None
            ):
                return False
        return True

    def _of(self, term: int, depth: int) -> _Wiring:
        if term not in self._known:
            node, number = self._terms.nodes[term], self._terms.numbers.get(term)
            bits, found = range(node[0].bits), None
            if number is not None:
                found = _Wiring(
                    tuple([_ONE if number >> i & 1 else _ZERO for i in bits]), frozenset()
                )
            elif depth and node[0].name in _WIRING:
                found = self._joined(term, node, depth - 1)
            own = tuple([term * _WIDEST + i for i in bits])
            self._known[term] = found or _Wiring(own, frozenset([term]))
        return self._known[term]

    def _joined(self, term: int, node: Node, depth: int) -> _Wiring | None:
        if any(self._terms.bits(x) > _WIDEST for x in node[1:]):
            return None
        parts = [self._of(x, depth) for x in node[1:]]
        found = _rewired(node[0], [part.wires for part in parts], self._terms.numbers.get(node[-1]))
        if found is None:
            return None
        wires, lost = found
        is_safe = not node[0].flags or (node[0].flags <= _CHECKED and set(lost) <= {_ZERO})
        doubtful = repeated = frozenset[int]()
        for part in parts:
            repeated |= part.repeated | doubtful & part.doubtful
            doubtful |= part.doubtful
        return _Wiring(wires, doubtful if is_safe else doubtful | {term}, repeated)


_CHECKED = frozenset({"nuw", "nsw", "exact", "disjoint", "nneg"})
_Wires = tuple[int, ...]


def _rewired(
    head: Head, operands: list[_Wires], number: int | None
) -> tuple[_Wires, _Wires] | None:
    """The wires of the result, and those that must be 0 for any flag to hold."""
    name, bits, x = head.name, head.bits, operands[0]
    if name == "slice":
        return x[head.detail : head.detail + bits], ()
    if name == "concat":
        return sum(operands, ()), ()
    if name == "zext":
        return x + (_ZERO,) * (bits - len(x)), x[-1:]
    if name == "lshr":
        is_fixed = number is not None and number < bits
        return (x[number:] + (_ZERO,) * (number or 0), x[:number]) if is_fixed else None
    if name == "mul":
        if number is None or number.bit_count() != 1:
            return None
        kept = bits - number.bit_length() + 1
        return (_ZERO,) * (bits - kept) + x[:kept], x[kept - ("nsw" in head.flags) :]
    pairs = list(zip(x, operands[1], strict=True))
    if name == "and":
        if not all(p < 0 or q < 0 for p, q in pairs):
            return None
        return tuple([_ZERO if _ZERO in (p, q) else q if p == _ONE else p for p, q in pairs]), ()
    if not all(_ZERO in pair for pair in pairs):
        return None
    return tuple([q if p == _ZERO else p for p, q in pairs]), ()
