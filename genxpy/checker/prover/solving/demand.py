"""Which lanes of its operands a vector depends on, and which lanes AFTER needs at all."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from heapq import heapify, heappop, heappush

from genxpy.checker.prover.encoding.numbering import Numbering
from genxpy.checker.prover.terms.graph import Head, Kind, Node, Terms
from genxpy.checker.prover.terms.vectors import landing


def lanes_of(mask: int) -> list[int]:
    return [index for index, bit in enumerate(bin(mask)[:1:-1]) if bit == "1"]


def mask_of(lanes: Sequence[int]) -> int:
    return sum([1 << lane for lane in set(lanes) if lane >= 0])


def demands(terms: Terms, node: Node, lanes: int) -> Sequence[int]:
    """A mask for each operand of a whole vector. A scalar has one lane."""
    head = node[0]
    if head.scalar is not head:
        return [lanes if terms.nodes[x][0].count else 1 for x in node[1:]]
    if head.name == "lanes":
        return [lanes >> lane & 1 for lane in range(head.count)]
    counts = tuple(map(terms.count, node[1:]))
    return (
        _moved(head, lanes, counts) if head.kind is Kind.LANES else [(1 << n) - 1 for n in counts]
    )


@lru_cache(1 << 12)
def _moved(head: Head, lanes: int, counts: tuple[int, ...]) -> list[int]:
    whole, is_all = [(1 << count) - 1 for count in counts], lanes + 1 >> head.count
    if head.name == "place":
        landed = landing(head)
        covered = mask_of(list(landed))
        wanted = landed.values() if is_all else [landed[at] for at in lanes_of(lanes & covered)]
        return [lanes & ~covered, mask_of(list(wanted))]
    if head.name == "take":
        taken, found = (
            mask_of(head.detail if is_all else [head.detail[i] for i in lanes_of(lanes)]),
            [],
        )
        for count, mask in zip(counts, whole, strict=True):
            found.append(taken & mask)
            taken >>= count
        return found
    if head.name == "regroup" and not is_all:
        have, want = counts[0], head.count
        ends = [(i * have // want, -(-(i + 1) * have // want)) for i in lanes_of(lanes)]
        return [mask_of([part for end in ends for part in range(*end)])]
    if head.name == "put":
        whole[1] = lanes
    return whole


def needed_lanes(terms: Terms, side: Numbering) -> dict[int, int]:
    """For each vector, the lanes that reach an effect. One goal about them all then serves.

    No proof rests on this: it only adds to the lanes that a goal is about.
    """
    nodes, needed = terms.nodes, dict[int, int]()
    roots = [side.start, *side.body.hazards, *(side.end or ())]
    roots += [term for loop in side.flow.loops.values() for term in (loop.state, loop.next)]
    needed = {term: (1 << terms.count(term)) - 1 for term in roots}
    waiting = set(needed)
    pending = [-term for term in waiting]
    heapify(pending)
    while pending:
        waiting.remove(term := -heappop(pending))
        head, *operands = node = nodes[term]
        lanes = needed[term]
        masks: Sequence[int]
        if head.name == "phi":
            operands = head.detail[0].incoming[head.detail[1]]
            masks = [lanes] * len(operands)
        elif head.count:
            masks = demands(terms, node, lanes)
        elif head.name == "at":
            masks = [1 << head.detail]
        else:
            masks = [(1 << (nodes[x][0].count or 1)) - 1 for x in operands]
        for operand, mask in zip(operands, masks, strict=True):
            if mask & ~(had := needed.get(operand, 0)):
                needed[operand] = had | mask
                if operand not in waiting:
                    waiting.add(operand)
                    heappush(pending, -operand)
    return needed
