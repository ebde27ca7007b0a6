"""`Lanes`: a scalar or vector value with its undef bits and poison lanes, in any domain."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, Generic, TypeAlias, TypeVar

from genxpy.semantics.bits import Bits

B = TypeVar("B", bound=Bits)


class Lanes(Generic[B]):
    """`undef` has the shape of `value`, and marks single bits; `poison` has one bit a lane.

    Either is `None` where nothing is marked. `undef` is exact for moves and logic, and may mark
    too much after arithmetic. Under it, `value` holds one of the results that are allowed.
    """

    __slots__ = ("poison", "undef", "value")

    def __init__(self, value: B, undef: B | None = None, poison: B | None = None) -> None:
        self.value = value
        self.undef = None if undef is None or undef.is_zero() else undef
        self.poison = None if poison is None or poison.is_zero() else poison

    @staticmethod
    def all_undef(domain: type[B], width: int, count: int) -> Lanes[B]:
        return Lanes(domain.filled(width, count, 0), domain.filled(width, count, -1))

    @staticmethod
    def all_poison(domain: type[B], width: int, count: int) -> Lanes[B]:
        return Lanes(domain.filled(width, count, 0), None, domain.filled(1, count, 1))

    @property
    def is_defined(self) -> bool:
        return self.undef is None and self.poison is None

    def undefined(self) -> B | None:
        """One bit a lane: whether it is poison or has an undef bit."""
        return either(self.undef_lanes(), self.poison)

    def undef_lanes(self) -> B | None:
        return None if self.undef is None else self.undef.differs(0)

    def undef_bits(self) -> B:
        return self.value.like(0) if self.undef is None else self.undef

    def poison_lanes(self) -> B:
        return self.value.filled(1, self.value.count, 0) if self.poison is None else self.poison

    def move_bits(self, move: Callable[[B], B]) -> Lanes[B]:
        """Apply a function that only moves, copies or clears bits within each lane."""
        return Lanes(move(self.value), self.undef and move(self.undef), self.poison)

    def take(self, indices: tuple[int, ...]) -> Lanes[B]:
        undef, poison = self.undef, self.poison
        return Lanes(
            self.value.take(indices), undef and undef.take(indices), poison and poison.take(indices)
        )

    def spread(self, count: int) -> Lanes[B]:
        return self if self.value.count == count else self.take((0,) * count)

    def concat(self, other: Lanes[B]) -> Lanes[B]:
        undef = (self.undef or other.undef) and self.undef_bits().concat(other.undef_bits())
        poison = (self.poison or other.poison) and self.poison_lanes().concat(other.poison_lanes())
        return Lanes(self.value.concat(other.value), undef, poison)

    def regroup(self, width: int) -> Lanes[B]:
        """A bitcast. One poison part makes a whole lane poison."""
        value, undef, poison = self.value, self.undef, self.poison
        if width == value.width:
            return self
        if poison:
            poison = poison.resize(value.width, signed=True).regroup(width).differs(0)
        return Lanes(value.regroup(width), undef and undef.regroup(width), poison)

    def select(self, if_set: Lanes[B], if_clear: Lanes[B]) -> Lanes[B]:
        """LLVM's `select`, with these lanes as the condition."""
        chosen = self.spread(if_set.value.count)
        pick, a, b = chosen.value.select, if_set, if_clear
        undef = (a.undef or b.undef) and pick(a.undef_bits(), b.undef_bits())
        if chosen.undef:
            unsure = (a.value ^ b.value) | a.undef_bits() | b.undef_bits()
            undef = either(undef, chosen.undef.select(unsure, unsure.like(0)))
        poison = (a.poison or b.poison) and pick(a.poison_lanes(), b.poison_lanes())
        return Lanes(pick(a.value, b.value), undef, either(poison, chosen.poison))

    def tainted(self, undef: B | None, poison: B | None) -> Lanes[B]:
        """These lanes with more of them undefined. A mark has one bit for each lane, or for all."""
        if undef is None and poison is None:
            return self
        value = self.value
        undef = undef and undef.spread(value.count).resize(value.width, signed=True)
        poison = poison and poison.spread(value.count)
        return Lanes(value, either(self.undef, undef), either(self.poison, poison))


Datum: TypeAlias = "Lanes[Any] | tuple[Datum, ...]"
"""A value of any type. A struct or an array is a tuple of its members."""


def either(a: B | None, b: B | None) -> B | None:
    """The union of two marks."""
    return b if a is None else a if b is None else a | b


def marks(operands: Iterable[Lanes[B]]) -> tuple[B | None, B | None]:
    """The lanes where some operand has an undef bit, and those where one is poison."""
    undef = poison = None
    for operand in operands:
        if operand.undef or operand.poison:
            undef, poison = either(undef, operand.undef_lanes()), either(poison, operand.poison)
    return undef, poison


def signed_value(number: int, width: int) -> int:
    return number - (number >> width - 1 << width)
