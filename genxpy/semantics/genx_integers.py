"""Entries for GenX's integer arithmetic.

In a prefix such as `su`, the first letter is the sign of the result, the second of the operands.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from genxpy.ir import IntType
from genxpy.semantics import integers
from genxpy.semantics.bits import Bits
from genxpy.semantics.entry import (
    Build,
    Entry,
    Exactness,
    Meaning,
    Site,
    fits,
    lanewise,
    only_if,
    paired,
    shaped,
)
from genxpy.semantics.integers import clamp, count_ones, funnel, leading_zeros, trailing_zeros
from genxpy.semantics.lanes import Lanes, marks
from genxpy.semantics.moves import read

_GENX = "llvm.genx."


def _dot4(signed: bool, total: Bits, a: Bits, b: Bits) -> Bits:
    def byte(x: Bits, index: int) -> Bits:
        return (x >> 8 * index).resize(8).resize(x.width, signed)

    for index in range(4):
        total += byte(a, index) * byte(b, index)
    return total


def _exactly(name: str, result_signed: bool, signed: bool, saturates: bool) -> Callable[..., Bits]:
    """Compute in lanes that are too wide to overflow, then truncate or saturate."""

    def formula(site: Site, *operands: Bits) -> Bits:
        width, size = site.width(), max(operand.width for operand in operands)
        room = {"mul": size, "mad": size, "shl": 64 if width == 64 else 32}.get(name, 0)
        wide = max(width, size + room) + 3 if saturates or name == "avg" else max(width, size, 8)
        a, *rest = [operand.resize(wide, signed) for operand in operands]
        match name:
            case "add" | "add3":
                exact = sum(rest, a)
            case "avg":
                exact = (a + rest[0] + 1).shift_right(1, True)
            case "mul":
                exact = a * rest[0]
            case "mad":  # the addend has the result's type
                exact = a * rest[0] + operands[2].resize(wide, result_signed)
            case "shl":
                amount = rest[0] & room - 1
                exact = amount.below(wide).select(a << amount, a.like(0))
            case "dp4a":
                exact = _dot4(signed, a, *rest)
            case _:
                exact = a
        return clamp(exact, width, result_signed) if saturates else exact.resize(width)

    return formula


def _product(signs: str, site: Site, a: Bits, b: Bits) -> Bits:
    """In a wrapping `mul` alone, the two letters are the signs of the two operands."""
    return a.resize(site.width(), signs[0] == "s") * b.resize(site.width(), signs[1] == "s")


def _narrows(site: Site) -> bool:
    """Whether the result is no wider than the operands, so that their signs don't matter."""
    return site.width() <= site.width(site.operands[0].type)


def _all_dwords(site: Site) -> bool:
    return site.width() == 32 and all(site.width(v.type) == 32 for v in site.operands)


def _signed_families() -> Iterator[Entry]:
    families = {
        "trunc": ("a:b", "a", False),
        "add": ("a:bb", "a + b", False),
        "add3": ("a:bbb", "a + b + c", False),
        "avg": ("a:bb", "(a + b + 1) >> 1", True),
        "mul": ("a:bb", "a * b", True),
        "mad": ("a:bba", "a * b + c", True),
        "shl": ("a:bb", "a << b, by the low 5 bits of b (6 for a 64-bit result)", True),
        "dp4a": ("a:aaa", "a plus the dot product of the bytes of b and c", True),
    }
    for name, (shape, summary, can_wrap) in families.items():
        for saturates in (False, True)[not can_wrap :]:
            for prefix in ("ss", "su", "us", "uu"):
                formula = _exactly(name, prefix[0] == "s", prefix[1] == "s", saturates)
                build = lanewise(shape, formula)
                if name == "dp4a":
                    build = only_if(_all_dwords, build)
                elif name == "mul" and not saturates:
                    build = lanewise(shape, partial(_product, prefix))
                elif name == "mad" and prefix in ("su", "us"):
                    # Intel's description and IGC disagree on the operands' signs.
                    if saturates:
                        continue
                    build = only_if(_narrows, build)
                full = f"{_GENX}{prefix}{name}{'.sat' * saturates}"
                yield Entry(full, summary + ", saturated" * saturates, build)


def wide_product(signed: bool, a: Bits, b: Bits, c: Bits | None = None) -> tuple[Bits, Bits]:
    """The high and the low half of a * b + c."""
    width = a.width
    exact = a.resize(2 * width, signed) * b.resize(2 * width, signed)
    if c is not None:
        exact += c.resize(2 * width, signed)
    return (exact >> width).resize(width), exact.resize(width)


def high_product(signed: bool) -> Build:
    return lanewise("a:aa", lambda _, a, b: wide_product(signed, a, b)[0])


def _halves_apart(signed: bool, site: Site) -> Meaning | None:
    """`madw`: the low halves, then from the middle the high ones. Each fills whole registers."""
    type, half = site.operands[0].type if site.operands else site.type, site.type.lanes // 2
    if not fits("a:aaa", type, site.operands) or type.scalar is not site.type.scalar:
        return None
    count = type.lanes
    if half < count or site.type.lanes % 2:
        return None
    order = tuple([i + at if i < count else -1 for at in (0, count) for i in range(half)])

    def apply(*operands: Lanes[Bits]) -> Lanes[Bits]:
        halves = wide_product(signed, *[operand.value for operand in operands])
        high, low = [Lanes(value).tainted(*marks(operands)) for value in halves]
        return read(low.concat(high), order)

    return Meaning(site.operands, apply)


def add_with_carry(*addends: Bits) -> tuple[Bits, Bits]:
    width = addends[0].width
    first, *rest = [addend.resize(width + 2) for addend in addends]
    exact = sum(rest, first)
    carry = exact >> width
    return carry.resize(width) if len(rest) == 1 else carry.differs(0), exact.resize(width)


def subtract_with_borrow(a: Bits, b: Bits) -> tuple[Bits, Bits]:
    return a.below(b).resize(a.width), a - b


def _field_mask(width: Bits) -> Bits:
    return (width.like(1) << (width & 31)) - 1


def _extract_field(signed: bool, _: Site, width: Bits, offset: Bits, source: Bits) -> Bits:
    mask = _field_mask(width)
    field = source.shift_right(offset & 31, signed) & mask
    sign = mask ^ mask >> 1
    return (field ^ sign) - sign if signed else field


def _insert_field(_: Site, width: Bits, offset: Bits, field: Bits, base: Bits) -> Bits:
    mask = _field_mask(width) << (offset & 31)
    return field << (offset & 31) & mask | base & ~mask


def _rotate(left: bool, site: Site, a: Bits, b: Bits) -> Bits:
    return funnel(a, a, b, left=left).resize(site.width())


def _or_all_ones(count: Callable[[Bits], Bits], a: Bits) -> Bits:
    return a.equals(0).select(a.like(-1), count(a))


def _truth_table(site: Site) -> Callable[..., Lanes[Bits]]:
    def choose(table: int, operands: tuple[Lanes[Bits], ...], like: Bits) -> tuple[Bits, Bits]:
        """The value and the undef bits, by cases of the last operand."""
        if not operands:
            return like.like(-(table & 1)), like.like(0)
        *rest, last = operands
        clear, clear_undef = choose(table, tuple(rest), like)
        set_, set_undef = choose(table >> (1 << len(rest)), tuple(rest), like)
        bit, unsure = last.value, (clear ^ set_) | clear_undef | set_undef
        undef = bit & set_undef | ~bit & clear_undef | last.undef_bits() & unsure
        return bit & set_ | ~bit & clear, undef

    def apply(*operands: Lanes[Bits]) -> Lanes[Bits]:
        return Lanes(*choose(site.immediate(3), operands, operands[0].value), marks(operands)[1])

    return apply


def _add_signed_to_unsigned(_: Site, a: Bits, b: Bits) -> Bits:
    return clamp(a.resize(a.width + 2) + b.resize(a.width + 2, True), a.width, False)


def _add_address(site: Site) -> Meaning | None:
    if len(site.operands) != 2 or not isinstance(site.type.scalar, IntType):
        return None
    types = [operand.type for operand in site.operands]
    if any(t.scalar is not site.type.scalar or t.lanes not in (1, site.type.lanes) for t in types):
        return None

    def apply(*operands: Lanes[Bits]) -> Lanes[Bits]:
        a, b = spread = [operand.spread(site.type.lanes) for operand in operands]
        return Lanes(a.value + b.value).tainted(*marks(spread))

    return Meaning(site.operands, apply)


def _copy(site: Site) -> Meaning | None:
    same = [operand.type for operand in site.operands] == [site.type]
    return Meaning(site.operands, lambda a: a, carries=1) if same else None


def entries() -> Iterator[Entry]:
    yield from _signed_families()
    rows: list[tuple[str, str, Build]] = []
    for sign, signed in (("s", True), ("u", False)):
        field = only_if(_all_dwords, lanewise("a:aaa", partial(_extract_field, signed)))
        both = paired(("a:aaa", "a:aaa"), partial(wide_product, signed))
        rows += [
            (sign + "min", "minimum or maximum", integers.extreme(integers.least, signed)),
            (sign + "max", "minimum or maximum", integers.extreme(integers.most, signed)),
            (sign + "mulh", "the high half of a * b", high_product(signed)),
            (sign + "imad", "the high and the low half of a * b + c", both),
            (
                sign + "madw",
                "the low halves of a * b + c, then the high",
                partial(_halves_apart, signed),
            ),
            (sign + "bfe", "the field of a bits at bit b of c", field),
        ]
    searches: dict[str, Callable[[Site, Bits], Bits]] = {
        "fbl": lambda _, a: _or_all_ones(trailing_zeros, a),
        "ufbh": lambda _, a: _or_all_ones(leading_zeros, a),
        "sfbh": lambda _, a: _or_all_ones(leading_zeros, a ^ a.shift_right(31, True)),
    }
    for name, search in searches.items():
        build = only_if(_all_dwords, lanewise("a:a", search))
        rows.append((name, "the distance to the first telling bit; -1 if there is none", build))
    borrow = paired(("a:aa", "a:aa"), subtract_with_borrow)
    rows += [
        ("addc", "the carry or borrow, and the result", paired(("a:aa", "a:aa"), add_with_carry)),
        (
            "add3c",
            "the carry or borrow, and the result",
            paired(("1:aaa", "a:aaa"), add_with_carry),
        ),
        ("subb", "the carry or borrow, and the result", borrow),
        (
            "bfi",
            "d with the low a bits of c at bit b",
            only_if(_all_dwords, lanewise("a:aaaa", _insert_field)),
        ),
        ("bfn", "the bitwise function with truth table d", shaped("a:aaa#", _truth_table)),
        ("bfrev", "reversal of bits", only_if(_all_dwords, integers.reversal(1))),
        ("cbit", "bit count", lanewise("a:b", lambda s, a: count_ones(a).resize(s.width()))),
        ("lzd", "bit count", only_if(_all_dwords, lanewise("a:a", lambda _, a: leading_zeros(a)))),
        ("rol", "rotation in the width of a", lanewise("a:bb", partial(_rotate, True))),
        ("ror", "rotation in the width of a", lanewise("a:bb", partial(_rotate, False))),
    ]
    for name, summary, build in rows:
        yield Entry(_GENX + name, summary, build)
    summary = "unsigned a plus signed b, saturated"
    yield Entry("llvm.vc.internal.add.uus.sat", summary, lanewise("a:aa", _add_signed_to_unsigned))
    for name in ("constanti", "constantf", "constantpred", "convert", "simdcf.get.em"):
        yield Entry(_GENX + name, "its operand", _copy, Exactness.PINNED)
    yield Entry("llvm.vc.internal.optimization.fence", "its operand", _copy, Exactness.PINNED)
    yield Entry("llvm.ssa.copy", "its operand", _copy, Exactness.PINNED)
    for name in ("convert.addr", "add.addr"):
        yield Entry(_GENX + name, "a + b, as a region's offset", _add_address, Exactness.PINNED)
