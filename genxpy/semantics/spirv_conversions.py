"""Entries for SPIR-V's conversions that round or saturate, which LLVM's casts cannot."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from genxpy.semantics.bits import Bits
from genxpy.semantics.casts import saturated
from genxpy.semantics.entry import Entry, Exactness, Site, lanewise, only_if
from genxpy.semantics.integers import clamp
from genxpy.semantics.rounding import TO_WHOLE, converted, from_integer


def _to_integer(signed: bool, rounding: str, site: Site, a: Bits) -> Bits:
    """What does not fit is undefined without `_sat`, and the GPU saturates it all the same."""
    type = site.float_type(0)
    return saturated(type, a.floating(TO_WHOLE[rounding], type), site.width(), signed)


def _to_float(signed: bool, rounding: str, site: Site, a: Bits) -> Bits:
    return from_integer(rounding, site.float_type(), signed, a)


def _between_floats(rounding: str, site: Site, a: Bits) -> Bits:
    return converted(rounding, site.float_type(0), site.float_type(), a)


def _between_integers(signed: bool, result_signed: bool, site: Site, a: Bits) -> Bits:
    return clamp(a.resize(max(a.width, site.width()) + 2, signed), site.width(), result_signed)


def _is_narrow(site: Site) -> bool:
    return site.width(site.operands[0].type) <= 64


def entries() -> Iterator[Entry]:
    summary, exactness = (
        "a conversion with the rounding or saturation in its name",
        Exactness.DENORMALS,
    )
    for rounding in TO_WHOLE:
        suffix = f"_{rounding.lower()}"
        build = lanewise("A:B", partial(_between_floats, rounding))
        yield Entry(f"__spirv_FConvert{suffix}", summary, build, exactness)
        for letter, signed in (("S", True), ("U", False)):
            build = only_if(_is_narrow, lanewise("A:b", partial(_to_float, signed, rounding)))
            yield Entry(f"__spirv_Convert{letter}ToF{suffix}", summary, build)
            build = lanewise("a:B", partial(_to_integer, signed, rounding))
            for ending in (suffix, f"_sat{suffix}", *["_sat"] * (rounding == "RTZ")):
                yield Entry(f"__spirv_ConvertFTo{letter}{ending}", summary, build, exactness)
    signs = {
        "SConvert_sat": "ss",
        "UConvert_sat": "uu",
        "SatConvertSToU": "su",
        "SatConvertUToS": "us",
    }
    for name, letters in signs.items():
        build = lanewise("a:b", partial(_between_integers, letters[0] == "s", letters[1] == "s"))
        yield Entry(f"__spirv_{name}", summary, build)
