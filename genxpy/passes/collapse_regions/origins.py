"""Follows lanes back through reads, writes and bitcasts, to the values that hold them too."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property, lru_cache
from math import gcd
from typing import Any, NamedTuple, TypeAlias, TypeVar, cast
from weakref import WeakKeyDictionary

from genxpy.analysis import Footprint, footprint, lane_mask
from genxpy.framework.rewrite.driver import Rewriter
from genxpy.ir import Cast, Function, Poison, RdRegion, Undef, Value, WrRegion
from genxpy.passes.region_shapes import element_bytes

# Operands are collapsed before their users, so a trail is short unless it can't be shortened.
_LONGEST_TRAIL = 16
_MOST_JUMPS = 256
_T = TypeVar("_T")
LaneNumbers: TypeAlias = tuple[int, ...]


class Place(NamedTuple):
    """Some of the bytes of a value: `lanes` counts in units of `unit` bytes.

    The unit divides the size of the value's elements. It only ever shrinks along a trail.
    """

    value: Value
    lanes: LaneNumbers
    unit: int

    def in_units(self, unit: int) -> LaneNumbers | None:
        """The same bytes in another unit; `None` if they don't make whole ones."""
        if unit == self.unit:
            return self.lanes
        common = gcd(unit, self.unit)
        return coarsen(refine(self.lanes, self.unit // common), unit // common)


@lru_cache(maxsize=1 << 12)
def refine(lanes: LaneNumbers, parts: int) -> LaneNumbers:
    """The lanes that these become when each is split into `parts`."""
    return tuple([lane * parts + part for lane in lanes for part in range(parts)])


@lru_cache(maxsize=1 << 12)
def coarsen(lanes: LaneNumbers, parts: int) -> LaneNumbers | None:
    whole = tuple([lane // parts for lane in lanes[::parts]])
    return whole if refine(whole, parts) == lanes else None


@lru_cache(maxsize=1 << 14)
def compose(outer: LaneNumbers, inner: LaneNumbers) -> LaneNumbers:
    return tuple([outer[lane] for lane in inner])


@lru_cache(maxsize=1 << 12)
def _covering(lanes: LaneNumbers, parts: int) -> int:
    return lane_mask(tuple([lane // parts for lane in lanes]))


class _Link(NamedTuple):
    """A write's place in its chain. `jump` makes a search of the chain take logarithmic time.

    The jumps have the lengths of a skew-binary number's digits (Myers, 1983).
    """

    known: Footprint
    depth: int
    jump: Value
    """An earlier value of the chain, which differs from this write in `jumped` lanes at most."""
    jumped: int


class Origins:
    """For one run of the driver. What it remembers survives the replacement of a value."""

    def __init__(self, function: Function) -> None:
        self.function = function
        self.module = function.module
        self.reads: dict[tuple[object, ...], RdRegion] = {}
        self.callees: dict[tuple[object, ...], tuple[Value, object]] = {}
        self._links: dict[Value, _Link] = {}
        self._surveys: dict[object, Any] = {}

    @staticmethod
    def of(rewrite: Rewriter) -> Origins:
        found = _RUNS.get(rewrite)
        if found is None:
            found = _RUNS[rewrite] = Origins(rewrite.block.function)
        return found

    @cached_property
    def _pinning(self) -> bool:
        """Whether any instruction of the module may be pinned, which is slow to ask of each."""
        return self.module.has_registers_or_simd_flow or any(
            f.operation and "pinned" in f.operation.traits for f in self.module.functions
        )

    def survey(self, find: Callable[[Origins], _T]) -> _T:
        """What `find` found in the whole function, when it was first asked for in this run."""
        if find not in self._surveys:
            self._surveys[find] = find(self)
        return cast("_T", self._surveys[find])

    def is_free(self, op: RdRegion | WrRegion | Cast) -> bool:
        """Whether a rewrite may look through it."""
        return not (self._pinning and op.is_pinned)

    def trail(self, place: Place) -> list[Place]:
        """`place`, and then each earlier place that holds all the same bytes."""
        trail = [place]
        while len(trail) < _LONGEST_TRAIL and (earlier := self._step(*trail[-1])):
            trail.append(earlier)
        return trail

    def holds(self, kept: Place, other: Place) -> bool:
        """Whether `kept` is known to hold the bytes of `other`, and so can stand in for it."""
        mine, theirs = self.trail(kept), self.trail(other)
        end, origin = mine[-1], theirs[-1]
        if type(origin.value) is Poison:
            return True
        same = end.value is origin.value and origin.in_units(end.unit) == end.lanes
        if not (same or type(end.value) is type(origin.value) is Undef):
            return False
        shared = [place.value for place in theirs]
        return not any(
            place.value not in shared and self._may_spread_poison(place, kept.unit)
            for place in mine[:-1]
        )

    def _may_spread_poison(self, place: Place, unit: int) -> bool:
        """Whether a bitcast to wider lanes may bring poison into a `unit` from outside it."""
        cast = place.value
        if type(cast) is not Cast or cast.type.lanes >= cast.source.type.lanes:
            return False
        size = element_bytes(cast.type, self.module)
        return not size or unit % size != 0 or place.in_units(size) is None

    def _step(self, value: Value, lanes: LaneNumbers, unit: int) -> Place | None:
        if type(value) is WrRegion:
            return self._step_write(value, lanes, unit)
        if type(value) is RdRegion:
            known = footprint(value)
            if known is None or not self.is_free(value):
                return None
            parts = known.element_bytes // unit
            outer = known.lanes if parts == 1 else refine(known.lanes, parts)
            return Place(value.operands[0], compose(outer, lanes), unit)
        if type(value) is Cast and value.opcode == "bitcast" and self.is_free(value):
            source = value.operands[0]
            if size := element_bytes(source.type, self.module):
                common = gcd(size, unit)
                return Place(source, refine(lanes, unit // common), common)
        return None

    def _step_write(self, write: WrRegion, lanes: LaneNumbers, unit: int) -> Place | None:
        link = self._link(write)
        if link is None:
            return None
        known = link.known
        parts = known.element_bytes // unit
        wanted = lane_mask(lanes) if parts == 1 else _covering(lanes, parts)
        if not wanted & known.touched:
            return Place(self.last_writer(write, wanted), lanes, unit)
        positions = known.positions
        if positions is None or wanted & ~known.touched:
            return None
        inside = [positions[lane // parts] * parts + lane % parts for lane in lanes]
        return Place(write.operands[1], tuple(inside), unit)

    def last_writer(self, value: Value, wanted: int) -> Value:
        """The last write up to `value` that may set a `wanted` lane, or else the chain's start."""
        for _ in range(_MOST_JUMPS):
            link = self._link(value) if type(value) is WrRegion else None
            if link is None or link.known.touched & wanted:
                break
            if link.jumped & wanted or getattr(link.jump, "is_erased", False):
                value = value.operands[0]  # type: ignore[attr-defined]
            else:
                value = link.jump
        return value

    def _link(self, write: WrRegion) -> _Link | None:
        links = self._links
        if found := links.get(write):
            return found
        pending: list[tuple[WrRegion, Footprint]] = []
        value: Value = write
        while type(value) is WrRegion and value not in links:
            known = footprint(value)
            if known is None or not self.is_free(value):
                break
            pending.append((value, known))
            value = value.operands[0]
        for op, known in reversed(pending):
            old = op.operands[0]
            near = links.get(old)
            far = near and links.get(near.jump)
            depth = near.depth + 1 if near else 1
            if near and far and near.depth - far.depth == far.depth - self._depth(far.jump):
                links[op] = _Link(known, depth, far.jump, known.touched | near.jumped | far.jumped)
            else:
                links[op] = _Link(known, depth, old, known.touched)
        return links.get(write)

    def forget(self, write: WrRegion) -> None:
        """For a write that is about to give the same value from other operands."""
        self._links.pop(write, None)

    def _depth(self, value: Value) -> int:
        return self._links[value].depth if value in self._links else 0


_RUNS: WeakKeyDictionary[Rewriter, Origins] = WeakKeyDictionary()
