"""Compares and shows the interpreter's values, lane by lane."""

from __future__ import annotations

from hashlib import blake2b
from typing import Any

import numpy as np

from genxpy.ir import FloatType, IntType, PointerType, Type, VectorType
from genxpy.runtime.values import Vector, leaves, to_python
from genxpy.semantics.floats import absolute, is_nan
from genxpy.semantics.lanes import Lanes

_SHOWN = 16  # lanes of one value
_REACH = 4


def first_wrong(before: Vector, after: Vector, element: Type | None) -> int | None:
    """The first lane that is defined in `before`, and is something else in `after`."""
    wrong = np.flatnonzero(wrong_lanes(before, after, element).array)
    return int(wrong[0]) if len(wrong) else None


def wrong_lanes(before: Lanes[Any], after: Lanes[Any], element: Type | None, ulps: int = 0) -> Any:
    """One bit a lane, in the domain of the operands."""
    x, y = before.value, after.value
    changed = ((x ^ y) & ~before.undef_bits()).differs(0)
    if isinstance(element, FloatType):
        changed &= ~(is_nan(element, x) & is_nan(element, y))
        if ulps:
            a, b = [v.is_negative().select(-absolute(v), v).resize(66, True) for v in (x, y)]
            near = ~(a - b + ulps).above(2 * ulps) & ~is_nan(element, x) & ~is_nan(element, y)
            changed &= ~near
    return changed & ~before.poison_lanes() | lost_lanes(before, after)


def lost_lanes(before: Lanes[Any], after: Lanes[Any]) -> Any:
    """Those that are less defined in `after`."""
    fixed = ~before.undef_bits()
    lost = (after.undef_bits() & fixed).differs(0) | after.poison_lanes() & fixed.differs(0)
    return lost & ~before.poison_lanes()


def within_spread(before: Vector, after: Vector, others: list[Vector], element: Type) -> Any:
    """The lanes of `after` that are about as near to `before` as one of `others` is."""

    def rank(lanes: Vector) -> Any:
        x: Any = lanes.value
        if isinstance(element, FloatType):
            x = x.is_negative().select(~absolute(x), x)
        return x.signed().astype(object)

    base, loose = rank(before), np.zeros(before.value.count, bool)
    for other in others:
        near = (abs(rank(after) - base) <= _REACH * abs(rank(other) - base)).astype(bool)
        if isinstance(element, FloatType):  # all NaNs are one
            both: Any = is_nan(element, before.value) & is_nan(element, other.value)
            near &= both.array == 0
        loose |= near
        loose |= lost_lanes(before, other).array != 0
    return loose


def refines(before: Any, after: Any) -> bool:
    pairs = zip(leaves(before), leaves(after), strict=True)
    return all(first_wrong(x, y, None) is None for x, y in pairs)


def digest(datum: Any) -> bytes:
    """Equal for values with the same defined bits, and the same undefined ones."""
    hashed = blake2b(digest_size=12)
    for lanes in leaves(datum):
        open_bits = lanes.tainted(lanes.poison, None).undef_bits()
        for array in ((lanes.value & ~open_bits).array, open_bits.array):
            hashed.update(
                repr(array.tolist()).encode() if array.dtype == object else array.tobytes()
            )
    return hashed.digest()


def count_undefined(datum: Any) -> int:
    marks = filter(None, [lanes.undefined() for lanes in leaves(datum)])
    return sum(int(lanes.array.sum()) for lanes in marks)


def lane_text(lanes: Vector, element: Type, lane: int) -> str:
    one = lanes.take((lane,))
    if one.poison:
        return "poison"
    if one.undef:
        return "undef" if (~one.undef).is_zero() else "partly undef"
    value = to_python(one, element)
    large = isinstance(element, IntType) and element.bits == 64 and value >= 1 << 32
    return f"{value:#x}" if isinstance(element, PointerType) or large else str(value)


def value_text(datum: Any, type: Type, around: int = 0) -> str:
    """A long vector is cut to the lanes near `around`."""
    if isinstance(datum, tuple):
        types = getattr(type, "fields", None) or [type.element] * len(datum)  # type: ignore[attr-defined]
        shown = ", ".join(map(value_text, datum[:_SHOWN], types))
        return "{" + shown + ", ..." * (len(datum) > _SHOWN) + "}"
    count, first = datum.value.count, around // _SHOWN * _SHOWN
    texts = [lane_text(datum, type.scalar, i) for i in range(first, min(first + _SHOWN, count))]
    if not isinstance(type, VectorType):
        return texts[0]
    return "<" + ", ".join(["..."] * bool(first) + texts + ["..."] * (first + _SHOWN < count)) + ">"
