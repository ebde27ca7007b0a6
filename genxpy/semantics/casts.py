"""Entries for conversions and address arithmetic."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from genxpy.ir import FloatType, PointerType
from genxpy.ir.instructions.offsets import address_offset
from genxpy.semantics.bits import Bits
from genxpy.semantics.entry import (
    Build,
    Entry,
    Exactness,
    Meaning,
    Site,
    has_lanes,
    lanewise,
    shaped,
    unless_undef,
)
from genxpy.semantics.floats import absolute, compare, infinity, is_nan, number
from genxpy.semantics.lanes import Lanes, either, marks

LOCAL_SPACE = 3
"""The address space of shared local memory."""


def local_window(pointer_bits: int) -> int:
    """Where shared local memory starts among generic addresses."""
    return 1 << pointer_bits - 2


def _resize(signed: bool, site: Site) -> Callable[[Lanes[Bits]], Lanes[Bits]]:
    width, flags = site.width(), site.flags

    def apply(a: Lanes[Bits]) -> Lanes[Bits]:
        result, x = a.move_bits(lambda bits: bits.resize(width, signed)), a.value
        poison = x.is_negative() if "nneg" in flags else None
        for flag in flags:
            if flag in ("nsw", "nuw"):
                poison = either(poison, result.value.resize(x.width, flag == "nsw").differs(x))
        return result.tainted(None, unless_undef(poison, (a,)))

    return apply


def _bitcast(site: Site) -> Meaning | None:
    source, width = site.operands[0].type, site.layout.bits
    if not (has_lanes(source) and has_lanes(site.type)) or width(source) != width(site.type):
        return None
    if site.layout.big_endian and source.lanes != site.type.lanes:
        return None
    return Meaning(site.operands, partial(Lanes.regroup, width=site.width()), carries=1)


def _change_space(site: Site) -> Callable[[Lanes[Bits]], Lanes[Bits]] | None:
    source, target, width = site.operands[0].type.scalar, site.type.scalar, site.width()
    if not isinstance(source, PointerType) or not isinstance(target, PointerType):
        return None

    def apply(a: Lanes[Bits]) -> Lanes[Bits]:
        if target.address_space == LOCAL_SPACE:
            a = a.move_bits(lambda bits: bits & local_window(bits.width) - 1)
        a = a.move_bits(lambda bits: bits.resize(width))
        if source.address_space == LOCAL_SPACE:
            return Lanes(a.value | local_window(width), a.undef, a.poison)
        return a

    return apply


def _address(site: Site) -> Meaning | None:
    offset = address_offset(site.layout, site.detail, site.operands)
    if offset is None or not has_lanes(site.type):
        return None
    width, count, fixed = site.width(), site.type.lanes, offset.fixed
    operands = [site.operands[0], *[site.operands[place] for place, _ in offset.scaled]]

    def apply(*values: Lanes[Bits]) -> Lanes[Bits]:
        base, *indices = spread = [value.spread(count) for value in values]
        address = base.value + fixed if fixed else base.value
        for index, (_, scale) in zip(indices, offset.scaled, strict=True):
            address += index.value.resize(width, signed=True) * scale
        return Lanes(address).tainted(*marks(spread))

    return Meaning(tuple(operands), apply)


def _outside(type: FloatType, a: Bits, width: int, signed: bool) -> tuple[Bits, Bits]:
    """Whether each float is too small for an integer, and whether it is too large."""
    whole, limit = a.floating("trunc", type), 2.0 ** min(width - signed, 1023)
    limit *= 2 if width - signed > 1023 else 1
    endless = absolute(a).equals(infinity(type))
    small = compare("olt", type, whole, number(a, type, -limit if signed else 0.0))
    large = compare("oge", type, whole, number(a, type, limit))
    return small | endless & a.is_negative(), large


def _to_int(signed: bool, site: Site) -> Callable[[Lanes[Bits]], Lanes[Bits]]:
    type, width = site.float_type(0), site.width()

    def apply(a: Lanes[Bits]) -> Lanes[Bits]:
        small, large = _outside(type, a.value, width, signed)
        poison = unless_undef(small | large | is_nan(type, a.value), (a,))
        return Lanes(a.value.to_int(type, width, signed), None, poison).tainted(*marks((a,)))

    return apply


def saturated(type: FloatType, a: Bits, width: int, signed: bool) -> Bits:
    small, large = _outside(type, a, width, signed)
    result = a.to_int(type, width, signed)
    top = result.like((1 << width - signed) - 1)
    return is_nan(type, a).select(top.like(0), small.select(~top, large.select(top, result)))


def saturated_int(signed: bool) -> Build:
    return lanewise("a:B", lambda site, a: saturated(site.float_type(0), a, site.width(), signed))


def _to_float(signed: bool, site: Site) -> Callable[[Lanes[Bits]], Lanes[Bits]]:
    def apply(a: Lanes[Bits]) -> Lanes[Bits]:
        poison = unless_undef(a.value.is_negative(), (a,)) if "nneg" in site.flags else None
        result = a.value.to_float(site.float_type(), signed)
        return Lanes(result, None, poison).tainted(*marks((a,)))

    return apply


def entries() -> Iterator[Entry]:
    summary = "a change of width; poison if `nsw`, `nuw` or `nneg` does not hold"
    yield Entry("trunc", summary, shaped("a:b", partial(_resize, False), carries=1))
    yield Entry("zext", summary, shaped("a:b", partial(_resize, False)))
    yield Entry("sext", summary, shaped("a:b", partial(_resize, True)))
    yield Entry("bitcast", "the same bits; lane 0 holds the lowest", _bitcast)
    for name in ("ptrtoint", "ptrtoaddr", "inttoptr"):
        yield Entry(name, "a pointer is its address", shaped("a:b", partial(_resize, False)))
    summary = "the same address; shared local memory gets a window among generic ones"
    yield Entry("addrspacecast", summary, shaped("a:b", _change_space), Exactness.PINNED)
    yield Entry("getelementptr", "wrapping address arithmetic; flags are ignored", _address)
    convert = lanewise("A:B", lambda site, a: a.convert(site.float_type(0), site.float_type()))
    yield Entry("fptrunc", "float conversion", convert, Exactness.ROUNDED)
    yield Entry("fpext", "float conversion", convert, Exactness.DENORMALS)
    for sign, signed in (("s", True), ("u", False)):
        build = shaped("a:B", partial(_to_int, signed))
        yield Entry(f"fpto{sign}i", "towards zero; poison if it does not fit", build)
        yield Entry(f"llvm.fpto{sign}i.sat", "saturating; NaN gives 0", saturated_int(signed))
        build = shaped("A:b", partial(_to_float, signed))
        yield Entry(f"{sign}itofp", "the nearest float", build, Exactness.ROUNDED)
