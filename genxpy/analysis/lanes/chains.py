"""Composes the lane maps of a chain of moves and bitcasts."""

from __future__ import annotations

from collections.abc import Callable
from math import gcd
from typing import NamedTuple

from genxpy.analysis.lanes.lane_map import LaneMap, joined_runs
from genxpy.analysis.lanes.masks import ones, spans
from genxpy.analysis.lanes.moves import is_mappable, lane_map
from genxpy.ir import Instruction, Value

_MOST_STEPS = 1 << 16  # unreachable code may move a value into itself


class Chain(NamedTuple):
    """One move that gives the same bits. Poison may cover more of them after a bitcast."""

    operands: tuple[Value, ...]
    moves: LaneMap
    bits: int
    """The width of the map's lanes: the widest that every run consists of."""


def chain_of(last: Instruction, through: Callable[[Instruction], bool] = lambda _: True) -> Chain:
    """Where the bits of `last` come from. It passes each exact move or bitcast that is allowed."""
    layout = last.module.layout
    total = layout.bits(last.type)
    # For a value, and how far up its bits end in `last`: the bits that go that way.
    pending: dict[tuple[Value, int], int] = {(last, 0): ones(total)}
    places: dict[Value, int] = {}
    pieces, steps = [], 0
    while pending:
        (op, shift), wanted = pending.popitem()
        steps += 1
        if isinstance(op, Instruction) and steps < _MOST_STEPS and through(op):
            if op.opcode == "bitcast" and is_mappable(op.type) and not layout.big_endian:
                key = (op.operands[0], shift)
                pending[key] = pending.get(key, 0) | wanted
                continue
            if (moves := lane_map(op)) and moves.is_exact:
                size = layout.bits(op.type.scalar)
                for at, length, operand, start in moves.runs:
                    if part := wanted >> at * size & ones(length * size):
                        key = (op.operands[operand], shift + (at - start) * size)
                        pending[key] = pending.get(key, 0) | part << start * size
                continue
        place = places.setdefault(op, len(places))
        pieces += [(start + shift, end - start, place, start) for start, end in spans(wanted)]
    runs = joined_runs(pieces)
    unit = gcd(total, *[n for at, length, _, start in runs for n in (at, length, start)])
    runs = joined_runs([(at // unit, n // unit, i, start // unit) for at, n, i, start in runs])
    return Chain(tuple(places), LaneMap(total // unit, tuple(places.values()), runs), unit)
