"""Finds few moves that give a byte map, and makes them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from genxpy.analysis.cost.loops import unrolling
from genxpy.analysis.cost.moves import copy_cost, pieces
from genxpy.analysis.cost.operations import is_made_in_place
from genxpy.genx import Region, Target
from genxpy.ir import (
    I16,
    Builder,
    Constant,
    Instruction,
    IntType,
    Type,
    Undef,
    Value,
    VectorType,
    constant,
    zero,
)
from genxpy.passes.collapse_regions.arithmetic import wrapped
from genxpy.passes.narrow_integers.bounds import bounds
from genxpy.passes.region_shapes import lane_bytes, total_bytes
from genxpy.passes.regroup_moves.byte_maps import (
    ORIGIN,
    SPAN,
    UNDEFINED,
    ZERO,
    ByteMap,
    Source,
)

_WIDTHS = (4, 2, 1)  # the hardware moves qwords only where both sides line up
_STRIDES = (1, 2, 4)


class _Piece(NamedTuple):
    """The `lanes` of a source go to the lanes `to`."""

    source: Source
    lanes: tuple[int, ...]
    to: tuple[int, ...]


class Plan(NamedTuple):
    """Moves of lanes of `size` bytes into `base`. Then each lane may go into a wider one."""

    cost: int
    size: int
    lanes: int
    base: Value | int
    """A source, or what the lanes hold that no piece sets."""
    pieces: tuple[_Piece, ...]
    wide: int = 0
    shift: int = 0


class Planner:
    """Plans a value that is to be made before the instruction `at`.

    `joined` is the size of its lanes: poison in one of their bytes covers the others already.
    """

    def __init__(self, sources: list[Source], at: Instruction, joined: int, target: Target) -> None:
        self._sources, self._at, self._joined, self._target = sources, at, joined, target

    def cheapest(self, found: ByteMap) -> Plan | None:
        plans = [self._moves(found, size) for size in _WIDTHS]
        plans += [self._widened(found, wide) for wide in _WIDTHS[:2] if wide <= self._joined]
        return min(
            filter(None, plans), key=lambda p: (p.cost, abs(p.size - self._joined)), default=None
        )

    def _widened(self, found: ByteMap, wide: int) -> Plan | None:
        """Each lane is a narrower one between zeros: an extension, or a shift that extends."""
        held = [at for at, byte in enumerate(found[:wide]) if byte != ZERO]
        size, shift = len(held), min(held, default=0)
        if size not in range(1, wide // 2 + 1) or held[-1] != shift + size - 1 or len(found) % wide:
            return None
        if any(byte != ZERO for at, byte in enumerate(found) if at % wide not in held):
            return None
        plan = self._moves([byte for at, byte in enumerate(found) if at % wide in held], size)
        if plan is None or plan.base == ZERO:
            return None
        cost = plan.cost - _is_one_read(plan) * pieces(plan.lanes, size, self._target)
        cost = max(cost, 0) + pieces(plan.lanes, wide, self._target)
        return plan._replace(cost=cost, wide=wide, shift=shift)

    def _moves(self, found: ByteMap, size: int) -> Plan | None:
        lanes = _in_lanes(found, size)
        if lanes is None or not all(self._can_read(n, size) for n in {n // SPAN for n in lanes}):
            return None
        base: Value | int = ZERO if ZERO in lanes else UNDEFINED
        left = {at: lane for at, lane in enumerate(lanes) if lane >= 0}
        is_full = len(left) == len(lanes)  # or an undefined lane would get a base's poison
        for number, source in enumerate(self._sources if is_full else ()):
            # A vector that keeps most of its lanes is changed in place.
            if source.variable is None and total_bytes(source.value.type) == len(found):
                start = number * SPAN + ORIGIN
                moved = {at: lane for at, lane in left.items() if lane != start + at * size}
                if 2 * len(moved) <= len(lanes) and len(moved) < len(left):
                    base, left = source.value, moved
                    break
        plan = Plan(0, size, len(lanes), base, tuple(self._cover(left, size)))
        if any(
            (max(p.lanes) - p.lanes[0]) * size >= total_bytes(p.source.value.type)
            for p in plan.pieces
        ):
            return (
                None  # reads at variable offsets that lie further apart than their vector is long
            )
        costs = [self._cost(piece, size) for piece in plan.pieces]
        if self._starts_by_extending(plan):
            costs[0] = pieces(plan.lanes // 2, 2, self._target)
        return plan._replace(
            cost=sum(costs) + (base == ZERO) * pieces(len(lanes), size, self._target)
        )

    def _can_read(self, number: int, size: int) -> bool:
        if number < 0:
            return True
        value, _, scale = source = self._sources[number]
        if isinstance(value, Constant):  # what it takes to load one is not known
            return False
        if self._spreads_poison(source, size) and not self._at.module.dialect.poison:
            return False  # its LLVM may have no `freeze`
        return not total_bytes(value.type) % size and not scale % size

    def _spreads_poison(self, source: Source, size: int) -> bool:
        return size > max(self._joined, lane_bytes(source.value.type))

    def _cover(self, left: dict[int, int], size: int) -> Iterator[_Piece]:
        for at in list(left):
            if at in left:
                options = [self._longest(left, at, stride, size) for stride in _STRIDES]
                piece = min(options, key=lambda p: self._cost(p, size) / len(p.to))
                for lane in piece.to:
                    del left[lane]
                yield piece

    def _longest(self, left: dict[int, int], at: int, stride: int, size: int) -> _Piece:
        """The most lanes, `stride` apart from `at` on, that are one region of one source."""
        number, run = left[at] // SPAN, [left[at]]
        width = None
        while (lane := left.get(at + len(run) * stride, -1)) // SPAN == number:
            if width is None and len(run) > 1 and lane - run[-1] != run[1] - run[0]:
                width = len(run)
            if width and len(run) > width and lane - run[-width] != run[width] - run[0]:
                break
            if lane < run[0]:  # the hardware has no negative stride
                break
            run.append(lane)
        if len(run) > 1 and run[1] < run[0]:
            del run[1:]
        del run[len(run) - len(run) % (width or 1) :]
        lanes = tuple([(lane % SPAN - ORIGIN) // size for lane in run])
        return _Piece(
            self._sources[number], lanes, tuple(range(at, at + len(run) * stride, stride))
        )

    def _cost(self, piece: _Piece, size: int) -> int:
        source, lanes, to = piece
        if source.variable is None:
            is_all = size == lane_bytes(source.value.type) == 1 and lanes == tuple(
                range(source.value.type.lanes)
            )
            is_free = is_all and is_made_in_place(source.value, is_packed=False)
            return 0 if is_free else copy_cost(to, lanes, size, self._target)
        moves = copy_cost(to, tuple([lane - lanes[0] for lane in lanes]), size, self._target)
        is_fixed = source.variable in unrolling(self._at.function).fixed
        padding = pieces(total_bytes(source.value.type) // 4, 4, self._target)
        return moves * (2 - is_fixed) + 1 + padding * bool(self._padding(piece, size))

    def _padding(self, piece: _Piece, size: int) -> int:
        """The bytes to put before a vector, so that a read starts in it if any lane is in it."""
        (_, index, scale), lanes, _ = piece
        known = bounds(self._at.function).of(index, self._at.block) if index else None
        if known is not None:
            ends = [end * scale + lanes[0] * size for end in (known.low, known.high)]
            if min(ends) >= 0 and max(ends) < 1 << 15:
                return 0
        register = self._target.grf_bytes
        return -(-(max(lanes) - lanes[0]) * size // register) * register

    def _starts_by_extending(self, plan: Plan) -> bool:
        """Whether one piece sets the even bytes and the rest all odd ones. Words cost less."""
        if plan.size > 1 or plan.base != UNDEFINED or len(plan.pieces) < 2:
            return False
        first = plan.pieces[0]
        is_whole = sum(len(piece.to) for piece in plan.pieces) == plan.lanes
        is_plain = first.source.variable is None and first.lanes == tuple(range(plan.lanes // 2))
        return is_whole and is_plain and first.to == tuple(range(0, plan.lanes, 2))

    # Making it

    def make(self, plan: Plan, type: Type) -> Value:
        build = Builder.before(self._at)
        is_alike = lane_bytes(type) == plan.size and not plan.wide
        element = type.scalar if is_alike else IntType(8 * plan.size)
        whole, views = VectorType(element, plan.lanes), dict[Value, Value]()

        def view(source: Source) -> Value:
            if (value := source.value) not in views:
                frozen = build.freeze(value) if self._spreads_poison(source, plan.size) else value
                lanes = total_bytes(value.type) // plan.size
                views[value] = build.bitcast(frozen, VectorType(element, lanes))
            return views[value]

        if isinstance(plan.base, Value):
            result = view(Source(plan.base))
        else:
            result = zero(whole) if plan.base == ZERO else Undef(whole)
        for piece in plan.pieces:
            part = self._read(build, view(piece.source), piece, plan.size)
            if len(piece.to) == plan.lanes:
                result = part
            elif piece is plan.pieces[0] and self._starts_by_extending(plan):
                result = build.bitcast(build.zext(part, part.type.with_scalar(I16)), whole)
            else:
                result = build.wr_region(result, part, _region(piece.to, plan.size))
        if plan.wide:
            wide = whole.with_scalar(IntType(8 * plan.wide))
            if plan.shift:  # as an intrinsic, the shift does the extension too
                amount = constant(whole, 8 * plan.shift)
                result = build.intrinsic("llvm.genx.uushl", result, amount, type=wide)
            result = build.zext(result, wide)
        return build.bitcast(result, type)

    def _read(self, build: Builder, vector: Value, piece: _Piece, size: int) -> Value:
        (_, index, scale), lanes, _ = piece
        if index is None:
            is_all = lanes == tuple(range(vector.type.lanes))
            return vector if is_all else build.rd_region(vector, _region(lanes, size))
        if padding := self._padding(piece, size):
            count = vector.type.lanes
            padded = Undef(VectorType(vector.type.scalar, padding // size + count))
            vector = build.wr_region(padded, vector, Region(0, count, 1, count, padding, size))
        offset = build.mul(build.trunc(index, I16), wrapped(scale))  # with no flags: it may wrap
        offset = build.add(offset, wrapped(lanes[0] * size + padding))
        return build.rd_region(vector, _region(lanes, size), offset=offset)


def _in_lanes(found: ByteMap, size: int) -> list[int] | None:
    """The first byte of each lane, if each is an aligned lane of a source, zero or undefined."""
    lanes = found[::size]
    if len(found) % size or any(lane >= 0 and lane % size for lane in lanes):
        return None
    rest = [[lane + at * (lane >= 0) for lane in lanes] for at in range(1, size)]
    return lanes if all(found[at::size] == row for at, row in enumerate(rest, 1)) else None


def _is_one_read(plan: Plan) -> bool:
    return len(plan.pieces) == 1 and len(plan.pieces[0].to) == plan.lanes


def _region(lanes: tuple[int, ...], size: int) -> Region:
    region = Region.from_indices(lanes, size)
    assert region is not None
    return region
