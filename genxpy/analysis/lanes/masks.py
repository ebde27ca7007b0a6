"""Sets of a value's lanes as bit masks: bit i stands for lane i."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache

ALL = -1
"""Every lane, however many there are."""


def ones(count: int) -> int:
    return (1 << count) - 1


def bit_mask(lanes: Iterable[int], size: int = 1) -> int:
    """These lanes, with `size` bits for each."""
    mask, bits = 0, ones(size)
    for lane in lanes:
        mask |= bits << lane * size
    return mask


@lru_cache(maxsize=1 << 14)
def lane_mask(lanes: tuple[int, ...]) -> int:
    """The number that has bit i set for each lane i given."""
    return bit_mask(lanes)


def lanes_of(mask: int, size: int = 1) -> tuple[int, ...]:
    """The lanes that have a bit in `mask`, from the lowest."""
    bits = bin(mask)[:1:-1]
    return tuple([at // size for at in range(0, len(bits), size) if "1" in bits[at : at + size]])


def spans(mask: int) -> list[tuple[int, int]]:
    """The start and the end of each run of set bits."""
    return [run.span() for run in re.finditer("1+", bin(mask)[:1:-1])]


@lru_cache(maxsize=1 << 12)
def rescaled(mask: int, have: int, want: int) -> int:
    """The lanes that share a bit with these, when a vector of `have` lanes is seen as `want`."""
    if have == want or mask == ALL:
        return mask
    found = 0
    for start, end in spans(mask & ones(have)):
        found |= (1 << -(-end * want // have)) - (1 << start * want // have)
    return found
