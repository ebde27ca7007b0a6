"""Entries for 8-bit floats, and for stochastic rounding.

bf8 is E5M2, the high byte of a half. hf8 is E4M3, which has no infinity: as in the OCP's
specification, what is too large for it becomes NaN.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from genxpy.ir import FLOAT, HALF
from genxpy.semantics.bits import Bits
from genxpy.semantics.entry import Build, Entry, Exactness, Site, first_of, lanewise, only_if
from genxpy.semantics.floats import absolute, infinity, is_nan, number
from genxpy.semantics.rounding import converted

_GENX, _INTERNAL = "llvm.genx.", "llvm.vc.internal."
_HF8_NAN, _HALF_QUIET = 0x7F, 0x200
# As halves: the least normal hf8, and the greatest that does not round to its NaN.
_HF8_NORMAL, _HF8_LARGEST = 0x2400, 0x5F40
_BEYOND_HALF = 0x47800000  # 65536 as a float


def from_bf8(a: Bits) -> Bits:
    return a.resize(16) << 8


def from_hf8(a: Bits) -> Bits:
    size = absolute(a).resize(16)
    half = (size << 7).floating("fmul", HALF, number(size, HALF, 256.0))  # the biases differ by 8
    nan = size.like(infinity(HALF) | _HALF_QUIET)
    return size.equals(_HF8_NAN).select(nan, half) | from_bf8(a) & 0x8000


def _high_byte(a: Bits, carry: Bits) -> Bits:
    special = is_nan(HALF, a).select(a | _HALF_QUIET, a)
    return (absolute(a).below(infinity(HALF)).select(a + carry, special) >> 8).resize(8)


def _to_bf8(a: Bits) -> Bits:
    return _high_byte(a, (a >> 8 & 1) + 0x7F)


def _to_hf8(a: Bits) -> Bits:
    size = absolute(a)
    normal = (size + 0x3F + (size >> 7 & 1) >> 7) - (8 << 3)
    # The last bit of 2 is worth the least hf8, so the sum rounds to a multiple of that.
    denormal = size.floating("fadd", HALF, number(size, HALF, 2.0)) & 0xF
    finite = size.below(_HF8_NORMAL).select(denormal, normal)
    return (size.above(_HF8_LARGEST).select(size.like(_HF8_NAN), finite) | a >> 8 & 0x80).resize(8)


def _randomly_to_half(a: Bits, random: Bits) -> Bits:
    is_finite = absolute(a).below(infinity(FLOAT))
    raised = is_finite.select(a + (random.resize(32) & 0x1FFF), a)
    is_large = is_finite & ~absolute(raised).below(_BEYOND_HALF)
    raised = is_large.select(a & 1 << 31 | infinity(FLOAT), raised)
    return converted("RTZ", FLOAT, HALF, raised)


def _randomly_to_bf8(a: Bits, random: Bits) -> Bits:
    return _high_byte(a, random.resize(16) & 0xFF)


def _between(source: str, target: str, formula: Callable[..., Bits], *shapes: str) -> Build:
    def has_types(site: Site) -> bool:
        return (site.operands[0].type.scalar.text, site.type.scalar.text) == (source, target)

    builds = [lanewise(shape, lambda _, *operands: formula(*operands)) for shape in shapes]
    return only_if(has_types, first_of(*builds))


def entries() -> Iterator[Entry]:
    entry = partial(Entry, exactness=Exactness.DENORMALS)
    for name, form, widen, narrow in (
        ("qf.cvt", "bf8 (E5M2)", from_bf8, _to_bf8),
        ("hf8.cvt", "hf8 (E4M3); what is too large becomes NaN", from_hf8, _to_hf8),
    ):
        both = first_of(_between("i8", "half", widen, "A:b"), _between("half", "i8", narrow, "a:B"))
        yield entry(_GENX + name, f"between half and the bits of {form}", both)
    summary = "float to half, or half to bf8: adds 13 or 8 bits of b, and cuts the rest off"
    to_half = _between("float", "half", _randomly_to_half, "A:Bc", "A:BC")
    to_bf8 = _between("half", "i8", _randomly_to_bf8, "a:Bc", "a:BC")
    yield entry(_GENX + "srnd", summary, first_of(to_half, to_bf8))
    yield entry(_INTERNAL + "stochastic.round.to.f16", summary, to_half)
    for name in (_INTERNAL + "stochastic.round.to.bf8", _GENX + "biased.rounding.bf8"):
        yield entry(name, summary, to_bf8)
