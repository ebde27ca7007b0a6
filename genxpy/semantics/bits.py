"""`Bits`: the domain interface. A reader of the table supplies one subclass."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Self

from genxpy.ir import FloatType


class Bits:
    """`count` lanes of `width` bits each, immutable. A float or a pointer is its bit pattern.

    It knows nothing of undef and poison: the table tracks those, in further `Bits`. A subclass
    implements the primitives; two operands always agree in width and count.
    """

    __slots__ = ("count", "width")
    width: int
    count: int

    # Primitives

    @classmethod
    def of(cls, width: int, values: Sequence[int]) -> Self:
        """Constant lanes, each in `range(2**width)`."""
        raise NotImplementedError

    def known(self) -> Sequence[int] | None:
        """Each lane as an unsigned number; `None` if some lane is symbolic."""
        raise NotImplementedError

    def binary(self, name: str, other: Self) -> Self:
        """`add sub mul udiv sdiv urem srem shl lshr ashr and or xor`, wrapping.

        A zero divisor or an over-wide shift may give anything, but must not raise.
        """
        raise NotImplementedError

    def compare(self, predicate: str, other: Self) -> Self:
        """`eq`, `ult` or `slt`, as lanes of one bit."""
        raise NotImplementedError

    def resize(self, width: int, signed: bool = False) -> Self:
        """Truncate or extend each lane. The width may be the present one."""
        raise NotImplementedError

    def select(self, if_set: Self, if_clear: Self) -> Self:
        """Choose lane by lane; these lanes have one bit."""
        raise NotImplementedError

    def take(self, indices: tuple[int, ...]) -> Self:
        """The lanes at `indices`, which are all in range."""
        raise NotImplementedError

    def concat(self, other: Self) -> Self:
        raise NotImplementedError

    def regroup(self, width: int) -> Self:
        """The same bits in lanes of another width; lane 0 holds the lowest."""
        raise NotImplementedError

    def floating(self, name: str, type: FloatType, *others: Self) -> Self:
        """A float function, rounded to nearest even, with denormals.

        IEEE 754 fixes `fadd fsub fmul fdiv frem fma sqrt floor ceil trunc round roundeven`. Any
        other name, such as `exp2`, is some fixed function of the operands.
        """
        raise NotImplementedError

    def convert(self, source: FloatType, target: FloatType) -> Self:
        """From one float type to another, rounded to nearest even."""
        raise NotImplementedError

    def to_float(self, type: FloatType, signed: bool) -> Self:
        raise NotImplementedError

    def to_int(self, type: FloatType, width: int, signed: bool) -> Self:
        """Rounded towards zero. What does not fit may give anything, but must not raise."""
        raise NotImplementedError

    # Derived; a subclass may override these for speed.

    @classmethod
    def filled(cls, width: int, count: int, value: int) -> Self:
        return cls.of(width, (value & (1 << width) - 1,) * count)

    def is_zero(self) -> bool:
        """Whether every lane is known to be 0."""
        known = self.known()
        return known is not None and not any(known)

    def like(self, value: Self | int) -> Self:
        """A number as lanes of this shape."""
        return self.filled(self.width, self.count, value) if isinstance(value, int) else value

    def __add__(self, other: Self | int) -> Self:
        return self.binary("add", self.like(other))

    def __sub__(self, other: Self | int) -> Self:
        return self.binary("sub", self.like(other))

    def __mul__(self, other: Self | int) -> Self:
        return self.binary("mul", self.like(other))

    def __and__(self, other: Self | int) -> Self:
        return self.binary("and", self.like(other))

    def __or__(self, other: Self | int) -> Self:
        return self.binary("or", self.like(other))

    def __xor__(self, other: Self | int) -> Self:
        return self.binary("xor", self.like(other))

    def __lshift__(self, other: Self | int) -> Self:
        return self.binary("shl", self.like(other))

    def __rshift__(self, other: Self | int) -> Self:
        return self.binary("lshr", self.like(other))

    def __invert__(self) -> Self:
        return self ^ -1

    def __neg__(self) -> Self:
        return self.like(0) - self

    def shift_right(self, other: Self | int, signed: bool) -> Self:
        return self.binary("ashr" if signed else "lshr", self.like(other))

    def equals(self, other: Self | int) -> Self:
        return self.compare("eq", self.like(other))

    def differs(self, other: Self | int) -> Self:
        return ~self.equals(other)

    def below(self, other: Self | int, signed: bool = False) -> Self:
        return self.compare("slt" if signed else "ult", self.like(other))

    def above(self, other: Self | int, signed: bool = False) -> Self:
        return self.like(other).below(self, signed)

    def is_negative(self) -> Self:
        return self.below(0, signed=True)

    def spread(self, count: int) -> Self:
        """One lane repeated; anything that has `count` lanes already stays as it is."""
        return self if self.count == count else self.take((0,) * count)

    def any(self) -> Self:
        """One lane of one bit: whether any bit of any lane is set."""
        return self.regroup(self.width * self.count).differs(0)
