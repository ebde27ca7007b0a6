"""What an entry of the table is, and the forms that most entries take."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from enum import IntEnum
from typing import Any, NamedTuple, TypeAlias

from genxpy.ir import I1, ConstantInt, DataLayout, FloatType, IntType, PointerType, Type, Value
from genxpy.semantics.bits import Bits
from genxpy.semantics.lanes import Lanes, marks


class Exactness(IntEnum):
    """How far a GPU is bound to give the table's result."""

    EXACT = 0
    DENORMALS = 1
    """Unless an operand or the result is denormal or NaN."""
    ROUNDED = 2
    """As `DENORMALS`, and only when it rounds to nearest even."""
    APPROXIMATE = 3
    """The hardware only comes near it."""
    PINNED = 4
    """Exactly, but the operation is there for the code generator, and must stay."""


class Site(NamedTuple):
    """One use of an operation: all that is known of it before it runs."""

    type: Type
    operands: tuple[Value, ...]
    """Of a call, its arguments."""
    flags: tuple[str, ...]
    detail: Any
    """As on the instruction; for a region call, the call itself."""
    layout: DataLayout

    def width(self, type: Type | None = None) -> int:
        """The bits in a lane of `type`, or of the result."""
        return self.layout.bits((type or self.type).scalar)

    def immediate(self, index: int) -> int:
        operand = self.operands[index]
        assert isinstance(operand, ConstantInt)
        return operand.value

    def float_type(self, index: int | None = None) -> FloatType:
        """The element type of an operand, or of the result."""
        type = (self.type if index is None else self.operands[index].type).scalar
        assert isinstance(type, FloatType)
        return type


class Meaning(NamedTuple):
    """What one instruction computes, in whichever domain its operands are given."""

    operands: tuple[Value, ...]
    """Those to evaluate. Constants that only configure it, such as strides, are left out."""
    apply: Callable[..., Any]
    """From one `Datum` for each of `operands` to the result."""
    hazard: Callable[..., Bits] | None = None
    """From the same to one bit a lane: whether that lane is undefined behaviour."""
    carries: int = 0
    """If just the first so many operands hold undef, a wholly undef result lane can be anything."""
    exactness: Exactness = Exactness.EXACT
    is_lanewise: bool = False
    """Whether its record says `lanewise`, and each of `operands` has the result's lanes."""


Build: TypeAlias = Callable[[Site], Meaning | None]
Formula: TypeAlias = Callable[..., Bits]


class Entry(NamedTuple):
    name: str
    """An opcode, an intrinsic without its mangled types, or a `__spirv_` function."""
    summary: str
    build: Build
    """Gives `None` for types that the operation does not take."""
    exactness: Exactness = Exactness.EXACT


def has_lanes(type: Type) -> bool:
    """Whether it is a scalar or a vector that the table can hold."""
    scalar = type.scalar
    if isinstance(scalar, FloatType):
        return scalar.bits <= 64
    return isinstance(scalar, (IntType, PointerType))


def fits(shape: str, result: Type, operands: Sequence[Value]) -> bool:
    """Whether types fit a shape such as `a:bb#`: the result, a colon, and the operands.

    A small letter is an integer or pointer type, a capital a float type, and `1` is `i1`; all
    have the result's lanes. `#` is a constant integer.
    """
    letters = shape.replace(":", "")
    if len(letters) != len(operands) + 1:
        return False
    bound: dict[str, Type] = {"1": I1}
    for letter, value in zip(letters, (None, *operands), strict=True):
        type = result if value is None else value.type
        if letter == "#":
            if not isinstance(value, ConstantInt):
                return False
        elif (
            type.lanes != result.lanes
            or not has_lanes(type)
            or isinstance(type.scalar, FloatType) != letter.isupper()
            or bound.setdefault(letter, type.scalar) is not type.scalar
        ):
            return False
    return True


def shaped(
    shape: str, make: Callable[[Site], Callable[..., Any] | None], carries: int = 0
) -> Build:
    """An operation on whole `Lanes`, whose types must fit `shape`."""
    count = len(shape.partition(":")[2].rstrip("#"))

    def build(site: Site) -> Meaning | None:
        apply = make(site) if fits(shape, site.type, site.operands) else None
        return apply and Meaning(site.operands[:count], apply, None, carries)

    return build


def lanewise(shape: str, formula: Formula) -> Build:
    """`formula(site, *bits)`, where an undefined operand lane leaves its result lane undefined."""

    def make(site: Site) -> Callable[..., Lanes[Bits]]:
        def apply(*operands: Lanes[Bits]) -> Lanes[Bits]:
            value = formula(site, *[operand.value for operand in operands])
            return Lanes(value).tainted(*marks(operands))

        return apply

    return shaped(shape, make)


def paired(shapes: tuple[str, str], formula: Callable[..., tuple[Bits, Bits]]) -> Build:
    """As `lanewise`, for a result that is a struct of two."""

    def build(site: Site) -> Meaning | None:
        fields = getattr(site.type, "fields", ())
        if len(fields) != 2 or not all(map(fits, shapes, fields, (site.operands,) * 2)):
            return None

        def apply(*operands: Lanes[Bits]) -> tuple[Lanes[Bits], ...]:
            undefined = marks(operands)
            values = formula(*[operand.value for operand in operands])
            return tuple([Lanes(value).tainted(*undefined) for value in values])

        return Meaning(site.operands, apply)

    return build


def only_if(condition: Callable[[Site], bool], build: Build) -> Build:
    """`build`, for those of the sites that it takes which also meet `condition`."""

    def checked(site: Site) -> Meaning | None:
        found = build(site)
        return found if found and condition(site) else None

    return checked


def first_of(*builds: Build) -> Build:
    return lambda site: next(filter(None, (build(site) for build in builds)), None)


def unless_undef(poison: Bits | None, operands: Sequence[Lanes[Bits]]) -> Bits | None:
    """Poison that an operation itself makes, but not from the stand-in value of an undef bit."""
    if poison is None or poison.is_zero():
        return None
    undef, _ = marks(operands)
    return poison if undef is None else poison & ~undef
