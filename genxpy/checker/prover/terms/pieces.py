"""The normal form of a `concat`, which takes any number of parts and so fits no rule's notation."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from genxpy.checker.prover.terms.graph import Head, Kind, Terms

Slicer = Callable[[int, int, int], int]
"""From a term, its first bit and a number of bits."""


def parts_within(
    terms: Terms, slice: Slicer, whole: int, first: int, bits: int
) -> tuple[list[int], list[int]]:
    """The pieces of a `concat` that lie in a range of its bits, and the parts wholly outside."""
    inside, outside, start = [], [], 0
    for part in terms.nodes[whole][1:]:
        end = start + terms.bits(part)
        low, high = max(start, first), min(end, first + bits)
        if low < high:
            inside.append(slice(part, low - start, high - low))
        else:
            outside.append(part)
        start = end
    return inside, outside


def _adjoin(terms: Terms, slice: Slicer, low: int, high: int) -> int | None:
    """One part that stands for two neighbours."""
    below, above = terms.nodes[low], terms.nodes[high]
    first, second = below[0], above[0]
    if first.kind is not second.kind:
        return None
    bits = first.bits + second.bits
    if first.kind is Kind.CONSTANT:
        return terms.constant(bits, terms.numbers[low] | terms.numbers[high] << first.bits)
    if first.kind is Kind.UNDEF:
        return terms.undef(bits)
    if first.name == second.name == "slice" and below[1] == above[1]:
        touching = first.detail + first.bits == second.detail
        return slice(below[1], first.detail, bits) if touching else None
    return None


def joined(terms: Terms, slice: Slicer, head: Head, given: Sequence[int]) -> int:
    parts: list[int] = []
    for whole in given:
        node = terms.nodes[whole]
        if node[0].kind is Kind.POISON:
            return terms.poison(head.bits)
        for part in node[1:] if node[0].name == "concat" else (whole,):
            both = _adjoin(terms, slice, parts[-1], part) if parts else None
            if both is None:
                parts.append(part)
            else:
                parts[-1] = both
    return parts[0] if len(parts) == 1 else terms.term((head, *parts))
