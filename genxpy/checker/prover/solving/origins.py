"""Where each lane of a vector was computed, seen through moves and bitcasts.

A whole row of origins is made by copying, so it costs far less than a term for each lane. An origin
is one number. From the top it holds the term, the first bit in that term, and how many bytes below
and above would spoil the lane if they were poison, as they were once in a wider lane with it.
"""

from __future__ import annotations

from collections.abc import Sequence

from genxpy.checker.prover.terms.graph import Head, Kind, Node, Terms
from genxpy.checker.prover.terms.vectors import POISON, UNDEF, landing

_TERM, _FIRST, _BELOW = 48, 16, 8
_MOST_LANES = 4_000_000  # that are remembered
_MOST_BYTES = 64  # of a lane that is seen through


def unpack(origin: int) -> tuple[int, int, int, int]:
    """The term, the first bit, and the bytes below and above."""
    return origin >> _TERM, origin >> _FIRST & 0xFFFFFFFF, origin >> _BELOW & 0xFF, origin & 0xFF


def is_move(head: Head) -> bool:
    return head.kind is Kind.LANES and head.name not in ("pick", "put")


class Origins:
    def __init__(self, terms: Terms) -> None:
        self._terms, self._rows, self._size = terms, dict[int, Sequence[int]](), 0
        self._defined: set[int] = set()

    def of(self, term: int) -> Sequence[int]:
        if self._size > _MOST_LANES:
            self._rows, self._size = {}, 0
        return self._terms.fold(term, self._rows, self._row, is_move)

    def _own(self, term: int, head: Head) -> Sequence[int]:
        first, step = term << _TERM, head.bits << _FIRST
        return range(first, first + (head.count or 1) * step, step)

    def _row(self, term: int, node: Node) -> Sequence[int]:
        head, rows = node[0], self._rows
        if head.name == "at" and head.detail >= 0:
            return [node[1] << _TERM | head.detail * head.bits << _FIRST]
        if not is_move(head):
            return self._own(term, head)
        self._size += head.count
        if head.name == "regroup":
            return self._regrouped(term, head, self._terms.bits(node[1]), rows[node[1]])
        if head.name == "place":
            found, new = list(rows[node[1]]), rows[node[2]]
            for at, index in landing(head).items():
                found[at] = new[index]
            return found
        every = rows[node[1]] if len(node) == 2 else [x for part in node[1:] for x in rows[part]]
        if head.name == "lanes":
            return every
        if not head.doubt:
            return [every[at] for at in head.detail]
        missing = {UNDEF: self._terms.undef(head.bits), POISON: self._terms.poison(head.bits)}
        return [every[at] if at >= 0 else missing[at] << _TERM for at in head.detail]

    def _regrouped(self, term: int, head: Head, have: int, row: Sequence[int]) -> Sequence[int]:
        narrow, wide = sorted((have, head.bits))
        own, parts, size = self._own(term, head), wide // narrow, narrow // 8
        if wide % narrow or narrow % 8 or wide > 8 * _MOST_BYTES:
            return own
        steps = [
            part * narrow << _FIRST | part * size << _BELOW | (parts - 1 - part) * size
            for part in range(parts)
        ]
        if have == wide:
            if any(origin & 0x8080 for origin in row):  # the counts of bytes must not overflow
                return own
            return [origin + step for origin in row for step in steps]
        return [
            self._joined(row[i * parts : (i + 1) * parts], narrow, head) or whole
            for i, whole in enumerate(own)
        ]

    def _joined(self, parts: Sequence[int], bits: int, head: Head) -> int | None:
        """The origin of a wide lane, if its parts lie side by side in one term."""
        first, below, above, size = parts[0] >> _FIRST, 0, 0, bits // 8
        if all(self._terms.nodes[part >> _TERM][0].kind is Kind.UNDEF for part in parts):
            return self._terms.undef(head.bits) << _TERM
        for index, part in enumerate(parts):
            if part >> _FIRST != first + index * bits:
                return None
            below = max(below, (part >> _BELOW & 0xFF) - index * size)
            above = max(above, (part & 0xFF) - (len(parts) - 1 - index) * size)
        return first << _FIRST | below << _BELOW | above

    def _loads_private(self, term: int) -> bool:
        """Whether it is loaded from an address that may have been computed from an `alloca`."""
        nodes = self._terms.nodes
        if nodes[term][0].name != "result" or (load := nodes[nodes[term][1]])[0].name != "access":
            return False
        pending, seen = [load[2]], {load[2]}
        for each in pending:
            head, *operands = nodes[each]
            if head.name == "alloca":
                return True
            if head.name == "phi":
                operands = head.detail[0].incoming[head.detail[1]]
            elif head.name in ("advance", "select"):
                operands = operands[:1] if head.name == "advance" else operands[1:]
            elif head.name == "result":
                continue
            fresh = [x for x in operands if x not in seen]
            seen.update(fresh)
            pending += fresh
        return False

    def may_be_undef(self, term: int) -> bool:
        """Whether an `undef`, a read outside a vector or unset private memory can get to it."""
        pending, seen = [term], {term}
        for each in pending:
            head, *operands = self._terms.nodes[each]
            if head.kind is Kind.UNDEF or head.name == "pick" or self._loads_private(each):
                return True
            if head.name == "phi":
                operands = head.detail[0].incoming[head.detail[1]]
            elif head.kind is Kind.FRESH or head.name == "result":
                continue
            elif is_move(head):
                sources = {origin >> _TERM for origin in self.of(each)}
                operands = [*sources, *operands] if each in sources else list(sources)
            fresh = [x for x in operands if x not in seen and x not in self._defined]
            seen.update(fresh)
            pending += fresh
        self._defined |= seen
        return False
