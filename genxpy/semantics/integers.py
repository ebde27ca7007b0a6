"""Entries for LLVM's integer instructions and intrinsics."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import TypeAlias

from genxpy.semantics.bits import Bits
from genxpy.semantics.entry import (
    Build,
    Entry,
    Meaning,
    Site,
    fits,
    lanewise,
    only_if,
    paired,
    shaped,
    unless_undef,
)
from genxpy.semantics.lanes import Lanes, either, marks

_Lanes: TypeAlias = Lanes[Bits]


def overflows(name: str, signed: bool, a: Bits, b: Bits, result: Bits) -> Bits:
    """Whether an `add`, `sub`, `mul` or `shl` lost part of its exact result."""
    if name == "mul":
        wide = 2 * a.width
        exact = a.resize(wide, signed) * b.resize(wide, signed)
        return exact.differs(result.resize(wide, signed))
    if name == "shl":
        return result.shift_right(b, signed).differs(a)
    if name == "add":
        return result.below(a, True) ^ b.is_negative() if signed else result.below(a)
    return a.below(result, True) ^ b.is_negative() if signed else a.below(b)


def _broken_promise(name: str, flag: str) -> Callable[[Bits, Bits, Bits], Bits] | None:
    if flag in ("nsw", "nuw") and name in ("add", "sub", "mul", "shl"):
        return partial(overflows, name, flag == "nsw")
    if flag == "exact" and name in ("lshr", "ashr"):
        return lambda a, b, result: (result << b).differs(a)
    if flag == "exact" and name in ("udiv", "sdiv"):
        return lambda a, b, result: (result * b).differs(a)
    return (lambda a, b, _: (a & b).differs(0)) if (name, flag) == ("or", "disjoint") else None


def _upwards(bits: Bits) -> Bits:
    """Each bit from the lowest set one up: where a carry from it can reach."""
    return bits | -bits


def _undef_bits(name: str, a: _Lanes, b: _Lanes) -> Bits:
    """The bits of a binary operation's result that depend on undef bits."""
    x, y, ux, uy = a.value, b.value, a.undef_bits(), b.undef_bits()
    if name == "and":
        return (ux | uy) & (x | ux) & (y | uy)
    if name == "or":
        return (ux | uy) & (~x | ux) & (~y | uy)
    if name == "xor":
        return ux | uy
    if name in ("add", "sub"):
        return _upwards(ux | uy)
    if name == "mul":  # the other factor's trailing zeros shift the doubt up, or out
        return _upwards(ux * (y | uy)) | _upwards(uy * (x | ux))
    if name in ("shl", "lshr", "ashr"):
        return ux.binary(name, y) | uy.differs(0).resize(x.width, signed=True)
    unsure = (ux | uy).differs(0).resize(x.width, signed=True)
    if name in ("udiv", "urem"):  # by a power of two, these are a shift and a mask
        exact = uy.equals(0) & (y & (y - 1)).equals(0)
        return exact.select(ux.binary(name, y), unsure)
    return unsure


def _division_hazard(signed: bool, a: _Lanes, b: _Lanes) -> Bits:
    hazard = (b.value & ~b.undef if b.undef else b.value).equals(0)
    if signed:
        least = a.value.equals(1 << a.value.width - 1)
        hazard |= (least if a.is_defined else least & ~(a.undefined() or least)) & b.value.equals(
            -1
        )
    return hazard | b.poison if b.poison else hazard


def _binary(name: str) -> Build:
    shifts = name in ("shl", "lshr", "ashr")
    hazard = partial(_division_hazard, name[0] == "s") if name[1:] in ("div", "rem") else None
    carries = 2 if name in ("add", "sub", "xor") else 0

    def build(site: Site) -> Meaning | None:
        if not fits("a:aa", site.type, site.operands):
            return None
        promises = [p for flag in site.flags if (p := _broken_promise(name, flag))]

        def apply(a: _Lanes, b: _Lanes) -> _Lanes:
            x, y = a.value, b.value
            result = x.binary(name, y)
            poison = None
            for broken in promises:
                poison = either(poison, broken(x, y, result))
            poison = unless_undef(poison, (a, b))
            if shifts:
                poison = either(poison, unless_undef(y.above(x.width - 1), (b,)))
            undef = (a.undef or b.undef) and _undef_bits(name, a, b)
            return Lanes(result, undef, either(poison, either(a.poison, b.poison)))

        return Meaning(site.operands, apply, hazard, carries)

    return build


def _compare(site: Site) -> Callable[[_Lanes, _Lanes], _Lanes]:
    predicate: str = site.detail
    signed, ordered = predicate[0] == "s", predicate not in ("eq", "ne")
    swap, negate = predicate[1:] in ("gt", "le"), predicate[-2:] in ("ne", "ge", "le")

    def ends(operand: _Lanes) -> tuple[Bits, Bits]:
        """The least and the most that it can be, in unsigned order."""
        value, undef = operand.value ^ (signed << operand.value.width - 1), operand.undef_bits()
        return value & ~undef, value | undef

    def apply(a: _Lanes, b: _Lanes) -> _Lanes:
        if swap:
            a, b = b, a
        x, y = a.value, b.value
        result = x.below(y, signed) if ordered else x.equals(y)
        undef = poison = None
        if (a.undef or b.undef) and ordered:
            (a_least, a_most), (b_least, b_most) = ends(a), ends(b)
            undef = a_least.below(b_most) ^ a_most.below(b_least)
        elif a.undef or b.undef:
            unsure = a.undef_bits() | b.undef_bits()
            undef = unsure.differs(0) & ((x ^ y) & ~unsure).equals(0)
        if "samesign" in site.flags:
            poison = unless_undef((x ^ y).is_negative(), (a, b))
        return Lanes(
            ~result if negate else result, undef, either(poison, either(a.poison, b.poison))
        )

    return apply


def least(a: Bits, b: Bits, signed: bool) -> Bits:
    return a.below(b, signed).select(a, b)


def most(a: Bits, b: Bits, signed: bool) -> Bits:
    return a.below(b, signed).select(b, a)


def magnitude(a: Bits) -> Bits:
    return a.is_negative().select(-a, a)


def clamp(exact: Bits, width: int, signed: bool) -> Bits:
    """Saturate a signed number, which is wider than `width`."""
    low, high = (-1 << width - 1, (1 << width - 1) - 1) if signed else (0, (1 << width) - 1)
    return least(most(exact, exact.like(low), True), exact.like(high), True).resize(width)


def count_ones(a: Bits) -> Bits:
    step = 1
    while step < a.width:
        span = -(-a.width // (2 * step)) * 2 * step
        mask = ((1 << span) - 1) // ((1 << step) + 1)  # `step` ones, `step` zeros, and so on
        a = (a & mask) + (a >> step & mask)
        step *= 2
    return a


def leading_zeros(a: Bits) -> Bits:
    step = 1
    while step < a.width:
        a |= a >> step
        step *= 2
    return count_ones(~a)


def trailing_zeros(a: Bits) -> Bits:
    return count_ones(~a & (a - 1))


def funnel(high: Bits, low: Bits, amount: Bits, left: bool) -> Bits:
    amount = amount.binary("urem", amount.like(high.width)) if high.width > 1 else amount.like(0)
    rest = amount.like(high.width) - amount
    mixed = high << amount | low >> rest if left else high << rest | low >> amount
    return amount.equals(0).select(high if left else low, mixed)


def reversal(piece: int) -> Build:
    """Reverse the order of each lane's pieces of so many bits."""

    def reverse(a: Bits) -> Bits:
        size = a.width // piece
        order = tuple([i + size - 1 - 2 * (i % size) for i in range(size * a.count)])
        return a.regroup(piece).take(order).regroup(a.width)

    return shaped("a:a", lambda s: None if s.width() % piece else lambda a: a.move_bits(reverse))


def _poison_on_request(formula: Callable[[Bits], Bits], edge: Callable[[Bits], Bits]) -> Build:
    """For intrinsics whose last argument says that one edge value gives poison."""

    def make(site: Site) -> Callable[[_Lanes], _Lanes]:
        def apply(a: _Lanes) -> _Lanes:
            poison = unless_undef(edge(a.value), (a,)) if site.immediate(1) else None
            return Lanes(formula(a.value), None, poison).tainted(*marks((a,)))

        return apply

    return shaped("a:a#", make)


def saturating(name: str, signed: bool, _: Site, a: Bits, b: Bits) -> Bits:
    wide = a.width + 2
    return clamp(a.resize(wide, signed).binary(name, b.resize(wide, signed)), a.width, signed)


def _saturating_shift(signed: bool, a: _Lanes, b: _Lanes) -> _Lanes:
    x, y = a.value, b.value
    top = x.like((1 << x.width - signed) - 1)
    limit = x.is_negative().select(~top, top) if signed else top
    result = overflows("shl", signed, x, y, x << y).select(limit, x << y)
    return Lanes(result, None, unless_undef(y.above(x.width - 1), (b,))).tainted(*marks((a, b)))


def _with_overflow(name: str, signed: bool, a: Bits, b: Bits) -> tuple[Bits, Bits]:
    result = a.binary(name, b)
    return result, overflows(name, signed, a, b, result)


def _three_way(signed: bool, site: Site, a: Bits, b: Bits) -> Bits:
    return a.above(b, signed).resize(site.width()) - a.below(b, signed).resize(site.width())


def extreme(pick: Callable[[Bits, Bits, bool], Bits], signed: bool) -> Build:
    return lanewise("a:bb", lambda site, a, b: pick(a, b, signed).resize(site.width(), signed))


def _constantly(apply: Callable[..., _Lanes]) -> Callable[[Site], Callable[..., _Lanes]]:
    return lambda _: apply


def entries() -> Iterator[Entry]:
    for summary, names in {
        "wrapping arithmetic; poison if `nsw` or `nuw` does not hold": "add sub mul",
        "division; undefined behaviour by zero or on overflow": "udiv sdiv urem srem",
        "shift; poison by the width or more, or if a flag does not hold": "shl lshr ashr",
        "bitwise logic; poison if `disjoint` does not hold": "and or xor",
    }.items():
        for name in names.split():
            yield Entry(name, summary, _binary(name))
    yield Entry("icmp", "integer or pointer compare, with `samesign`", shaped("1:aa", _compare))
    for sign, signed in (("s", True), ("u", False)):
        for name, pick in (("min", least), ("max", most)):
            yield Entry(f"llvm.{sign}{name}", "minimum or maximum", extreme(pick, signed))
        for name in ("add", "sub"):
            build = lanewise("a:aa", partial(saturating, name, signed))
            yield Entry(f"llvm.{sign}{name}.sat", "saturating arithmetic", build)
        build = shaped("a:aa", _constantly(partial(_saturating_shift, signed)))
        yield Entry(f"llvm.{sign}shl.sat", "saturating arithmetic", build)
        for name in ("add", "sub", "mul"):
            build = paired(("a:aa", "1:aa"), partial(_with_overflow, name, signed))
            yield Entry(f"llvm.{sign}{name}.with.overflow", "result and overflow bit", build)
        build = only_if(lambda s: s.width() > 1, lanewise("a:bb", partial(_three_way, signed)))
        yield Entry(f"llvm.{sign}cmp", "-1, 0 or 1", build)
    build = _poison_on_request(magnitude, lambda a: a.equals(1 << a.width - 1))
    yield Entry("llvm.abs", "absolute value", build)
    yield Entry("llvm.ctpop", "bit count", lanewise("a:a", lambda _, a: count_ones(a)))
    yield Entry("llvm.ctlz", "bit count", _poison_on_request(leading_zeros, lambda a: a.equals(0)))
    yield Entry("llvm.cttz", "bit count", _poison_on_request(trailing_zeros, lambda a: a.equals(0)))
    yield Entry("llvm.bswap", "reversal of bytes or bits", reversal(8))
    yield Entry("llvm.bitreverse", "reversal of bytes or bits", reversal(1))
    yield Entry(
        "llvm.fshl", "funnel shift", lanewise("a:aaa", lambda _, a, b, c: funnel(a, b, c, True))
    )
    yield Entry(
        "llvm.fshr", "funnel shift", lanewise("a:aaa", lambda _, a, b, c: funnel(a, b, c, False))
    )
    yield Entry("llvm.expect", "its first operand", shaped("a:aa", _constantly(lambda a, _: a), 1))
