"""Index arithmetic in 32 bits, where the hardware is good at it."""

from __future__ import annotations

from genxpy.passes import gen_code


class NarrowIntegers(gen_code.GenPass):
    """Do 64-bit counters, compares and divisions in 32 bits, where their values fit."""

    name = "narrow-integers"

    def steps(self) -> list[gen_code.Step]:
        from genxpy.passes.narrow_integers.webs import narrow_webs

        return [narrow_webs]


class ShortenArithmetic(gen_code.GenPass):
    """Multiply 32-bit factors as such, and shorten signed divisions by constants."""

    name = "shorten-arithmetic"

    def steps(self) -> list[gen_code.Step]:
        from genxpy.passes.narrow_integers.divisions import shorten_divisions
        from genxpy.passes.narrow_integers.products import narrow_products

        return [narrow_products, shorten_divisions]


class ShieldIndices(gen_code.GenPass):
    """Keep Intel's compiler from widening loop counters, and from multiplying constant vectors."""

    name = "shield-indices"

    def steps(self) -> list[gen_code.Step]:
        from genxpy.passes.narrow_integers.counters import keep_counters_narrow
        from genxpy.passes.narrow_integers.vector_constants import share_vector_constants

        return [keep_counters_narrow, share_vector_constants]
