"""Moves lanes to places that are known in advance, with few instructions however many there are."""

from __future__ import annotations

from collections.abc import Sequence

from genxpy.native.code.bits import Code
from genxpy.native.code.statements import VECTOR_BYTES, Word, each, load, look_up, store, word
from genxpy.native.slots import UNDEF, Slot

UNDEFINED, ZERO = -1, -2
"""In the place of a position."""
_MOST_PATTERNS = 6


def gather(target: Slot, source: Slot, positions: Sequence[int], start: Word = 0) -> None:
    """Lane i of `target` becomes lane `start + positions[i]` of `source`."""
    lane, count, first = target.form.lane, len(positions), positions[0]
    if first >= 0 and list(positions) == list(range(first, first + count)):
        target.take(source, 0, word(start) + first, count)
        return
    step = max(VECTOR_BYTES // lane, 1)
    alike: dict[tuple[int, ...], list[tuple[int, int]]] = {}
    for at in range(0, count, step):
        piece = positions[at : at + step]
        base = min([position for position in piece if position >= 0], default=0)
        pattern = tuple([p - base if p >= 0 else p for p in piece])
        alike.setdefault(pattern, []).append((at, base))
    with each(target.form.planes) as plane:
        to, given = target.at(plane), source.at(plane, start)
        undefined = plane.equals(UNDEF).resize(8 * lane, signed=True)
        if len(alike) > _MOST_PATTERNS:
            with each(count) as index:
                position = look_up(positions, index)
                is_filler = position.is_negative()
                found = load(given + is_filler.select(word(0), position) * lane, 8 * lane)
                filler = position.equals(UNDEFINED).select(undefined, undefined.like(0))
                store(to + index * lane, is_filler.select(filler, found))
            return
        for pattern, pieces in alike.items():
            with each(len(pieces)) as index:
                to_lane, from_lane = (_nth(column, index) for column in zip(*pieces, strict=True))
                store(to + to_lane * lane, _piece(given + from_lane * lane, pattern, undefined))


def _nth(numbers: Sequence[int], index: Code) -> Code:
    step = numbers[1] - numbers[0] if numbers[1:] else 0
    if all(number == numbers[0] + i * step for i, number in enumerate(numbers)):
        return index * step + numbers[0]
    return look_up(numbers, index)


def _piece(source: Code, pattern: tuple[int, ...], undefined: Code) -> Code:
    """One vector, from as few loads as reach all of its lanes."""
    width, count = undefined.width, len(pattern)
    reach = max(8 * VECTOR_BYTES // width, 1)
    is_undefined = Code.of(1, [position == UNDEFINED for position in pattern])
    result = is_undefined.select(undefined.spread(count), Code.filled(width, count, 0))
    left = sorted({position for position in pattern if position >= 0})
    while left:
        low, near = left[0], [position for position in left if position < left[0] + reach]
        window = load(source + low * width // 8, width, 1 << (near[-1] - low).bit_length())
        placed = window.take(tuple([p - low if p in near else 0 for p in pattern]))
        result = Code.of(1, [position in near for position in pattern]).select(placed, result)
        left = left[len(near) :]
    return result
