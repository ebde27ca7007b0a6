"""Which lanes of a result differ between threads, given which lanes of the operands do.

A set of lanes is a bit mask. A struct's lanes are its fields. One vector often holds both an id and
a size, so an answer for the whole of it would condemn the size.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from genxpy.ir import (
    BinaryOp,
    Cast,
    Compare,
    ExtractElement,
    ExtractValue,
    Freeze,
    InsertElement,
    InsertValue,
    Instruction,
    Phi,
    RdRegion,
    Return,
    Select,
    ShuffleVector,
    UnaryOp,
    Value,
    VectorType,
    WrRegion,
    as_int,
)

ALL = -1
_MOST_LANES = 4096  # an index past this is not worth a mask of its size


def rescaled(lanes: int, old: int, new: int) -> int:
    """The same bits of a value, as `new` lanes in place of `old`."""
    if old == new or lanes in (0, ALL):
        return lanes
    found = 0
    for lane in range(new):
        first, end = lane * old // new, -(-(lane + 1) * old // new)
        found |= bool(lanes >> first & (1 << end - first) - 1) << lane
    return found


def result_lanes(op: Instruction, known: Mapping[Value, int]) -> int:
    given = [known.get(value, 0) for value in op.operands]
    if not any(given):
        return 0
    transfer = _TRANSFERS.get(type(op))
    lanes = transfer(op, given) if transfer else ALL
    count = op.type.lanes
    if isinstance(op.type, VectorType) and count <= _MOST_LANES and lanes != ALL:
        whole = (1 << count) - 1
        return ALL if lanes & whole == whole else lanes & whole
    return lanes


def _picked(lanes: int, indices: Sequence[int | None]) -> int:
    if lanes == ALL:
        return ALL
    found = [i is not None and i >= 0 and lanes >> i & 1 for i in indices]
    return ALL if all(found) else sum([bit << lane for lane, bit in enumerate(found)])


def _replaced(whole: int, index: int | None, part: int) -> int:
    if index is None or not 0 <= index < _MOST_LANES:
        return ALL
    return whole | 1 << index if part else whole & ~(1 << index)


def _lane_by_lane(op: Instruction, given: list[int]) -> int:
    lanes = 0
    for mask in given:
        lanes |= mask
    return lanes


def _cast(op: Cast, given: list[int]) -> int:
    lanes = rescaled(given[0], op.source.type.lanes, op.type.lanes)
    return ALL if op.type.lanes == 1 and lanes else lanes


def _extract_element(op: ExtractElement, given: list[int]) -> int:
    index = as_int(op.index)
    return ALL if index is None else _picked(given[0], [index])


def _insert_element(op: InsertElement, given: list[int]) -> int:
    return _replaced(given[0], as_int(op.index), given[1])


def _extract_value(op: ExtractValue, given: list[int]) -> int:
    return _picked(given[0], op.indices[:1])


def _insert_value(op: InsertValue, given: list[int]) -> int:
    rest = len(op.indices) > 1 and given[0] >> op.indices[0] & 1
    return _replaced(given[0], op.indices[0], given[1] or rest)


def _shuffle(op: ShuffleVector, given: list[int]) -> int:
    count = op.lhs.type.lanes
    return _picked(given[0] & (1 << count) - 1 | given[1] << count, op.mask)


def _read(op: RdRegion, given: list[int]) -> int:
    if given[0] == ALL or any(given[1:]):
        return ALL
    indices = op.region.indices
    return ALL if indices is None else _picked(given[0], indices)


def _write(op: WrRegion, given: list[int]) -> int:
    lanes, new, mask = given[0], given[1], given[7]
    indices = None if any(given[2:7]) else op.region.indices
    if indices is None or op.type.lanes == 1:
        return ALL
    overwrites, count = not op.is_masked, op.type.lanes
    for position, lane in enumerate(indices):
        if 0 <= lane < count:
            if (new | mask) >> position & 1:
                lanes |= 1 << lane
            elif overwrites:
                lanes &= ~(1 << lane)
    return lanes


_TRANSFERS: dict[type, Callable[[Any, list[int]], int]] = {
    **dict.fromkeys((BinaryOp, UnaryOp, Compare, Select, Freeze, Phi, Return), _lane_by_lane),
    Cast: _cast,
    ExtractElement: _extract_element,
    InsertElement: _insert_element,
    ExtractValue: _extract_value,
    InsertValue: _insert_value,
    ShuffleVector: _shuffle,
    RdRegion: _read,
    WrRegion: _write,
}
