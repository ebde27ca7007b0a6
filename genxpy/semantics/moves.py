"""Reads and writes lanes by position, at places that may be symbolic."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from typing import TypeAlias

from genxpy.semantics.bits import Bits
from genxpy.semantics.lanes import Lanes, signed_value

_Lanes: TypeAlias = Lanes[Bits]
_Positions: TypeAlias = tuple[int, ...]


def read(source: _Lanes, positions: _Positions) -> _Lanes:
    """The lanes at `positions`; undef where one lies outside."""
    bits = source.value
    inside = _redirected(positions, bits.count)
    if inside is None:
        return source.take(positions)
    return source.concat(Lanes.all_undef(type(bits), bits.width, 1)).take(inside)


def write(old: _Lanes, new: _Lanes, positions: _Positions, mask: _Lanes | None = None) -> _Lanes:
    """`old` with `new` at `positions`. The last writer of a lane wins; one outside is dropped."""
    count = old.value.count
    if mask is None:
        return old.concat(new).take(_sources(positions, count))
    for layer, before in _layers(positions, count):
        old = old.concat(mask.select(new, old.take(before))).take(_sources(layer, count))
    return old


def at_index(index: Bits, signed: bool, cases: range, build: Callable[[int], _Lanes]) -> _Lanes:
    """`build(index)` for one lane. Every index outside `cases` must give the same result."""
    known = index.known()
    if known is not None:
        return build(signed_value(known[0], index.width) if signed else known[0])
    result = build(cases.stop)
    limit = 1 << index.width - signed
    for case in range(max(cases.start, -limit if signed else 0), min(cases.stop, limit)):
        result = Lanes(index.equals(case)).select(build(case), result)
    return result


@lru_cache(4096)
def _redirected(positions: _Positions, count: int) -> _Positions | None:
    if min(positions) >= 0 and max(positions) < count:
        return None
    return tuple([p if 0 <= p < count else count for p in positions])


@lru_cache(4096)
def _sources(positions: _Positions, count: int) -> _Positions:
    """For each lane after a write, its place in the old and the new lanes side by side."""
    sources = list(range(count))
    for lane, position in enumerate(positions):
        if 0 <= position < count:
            sources[position] = count + lane
    return tuple(sources)


@lru_cache(1024)
def _layers(positions: _Positions, count: int) -> list[tuple[_Positions, _Positions]]:
    """A masked write as writes that repeat no lane: the positions of each, and those made safe."""
    layers: list[list[int]] = []
    seen: dict[int, int] = {}
    for lane, position in enumerate(positions):
        if 0 <= position < count:
            depth = seen[position] = seen.get(position, -1) + 1
            if depth == len(layers):
                layers.append([-1] * len(positions))
            layers[depth][lane] = position
    return [(tuple(layer), tuple([max(p, 0) for p in layer])) for layer in layers]
