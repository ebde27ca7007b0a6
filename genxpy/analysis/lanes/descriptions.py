"""Lanes in words and as a one-line picture, for messages."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import pairwise

_WIDEST = 64
_MOST_RUNS = 4


def lane_list(lanes: Iterable[int]) -> str:
    """`lane 3`, `lanes 12..19`, `lanes 1, 3, ... 15` or `lanes 0..3, 8..11`."""
    ordered = sorted(set(lanes))
    if len(ordered) < 2:
        return f"lane {ordered[0]}" if ordered else "no lane"
    gaps = [(a, b) for a, b in pairwise(ordered) if b > a + 1]
    starts, ends = [ordered[0], *(b for _, b in gaps)], [*(a for a, _ in gaps), ordered[-1]]
    runs = [f"{a}..{b}" if a < b else str(a) for a, b in zip(starts, ends, strict=True)]
    return "lanes " + ", ".join([*runs[:2], f"... {runs[-1]}"] if len(runs) > _MOST_RUNS else runs)


def lane_strip(count: int, good: Iterable[int] = (), bad: Iterable[int] = ()) -> str:
    """A vector of `count` lanes: `█` for a good lane, `░` for a bad one, `·` for the others.

    A good lane outside the vector is drawn as bad, and `…` stands for those far outside. In a long
    vector a cell stands for several lanes, and shows the worst of them.
    """
    scale = -(-count // _WIDEST) or 1
    inside = -(-count // scale)

    def cell(lane: int) -> int:
        return lane // scale if lane < count else inside + (lane - count) // scale

    marks = {cell(lane): "█" if 0 <= lane < count else "░" for lane in good}
    marks.update({cell(lane): "░" for lane in bad})
    first, last = min(0, min(marks, default=0)), max(inside - 1, max(marks, default=0))
    margin = _WIDEST // 4
    cells = range(max(first, -margin), min(last, inside - 1 + margin) + 1)
    row = "".join([marks.get(c, "·" if 0 <= c < inside else " ") for c in cells])
    row = "…" * (first < cells.start) + row + "…" * (last >= cells.stop)
    return f"lanes  {row}" + f" ({scale} a cell)" * (scale > 1)
