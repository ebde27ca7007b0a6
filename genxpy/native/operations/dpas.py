"""Compiles DPAS. Floats are summed as in the interpreter: in doubles, and rounded at each dword."""

from __future__ import annotations

from typing import Any

from genxpy.analysis.matrices import Dpas, Precision
from genxpy.interpreter.models.dpas import accumulator_type, float_elements, is_modelled
from genxpy.ir import DOUBLE, FLOAT, Call, FloatType
from genxpy.native.code.bits import Code
from genxpy.native.code.statements import (
    Variable,
    Word,
    any_set,
    each,
    in_pieces,
    leave,
    load,
    parameter,
    parameters,
    routine,
    scratch,
    when,
    word,
)
from genxpy.native.operations.non_finite import is_non_finite, originate
from genxpy.native.operations.step import Step
from genxpy.native.slots import TAGS, UNDEF, Form, Forms, Slot, greatest, retagged
from genxpy.runtime.errors import require
from genxpy.semantics import floats
from genxpy.semantics.integers import most
from genxpy.semantics.lanes import Lanes

_MOST_COLUMNS, _MOST_ROWS = 32, 16


def multiply_add(op: Call, dpas: Dpas, forms: Forms) -> Step:
    operands = (dpas.a, dpas.b, *[dpas.accumulator] * bool(dpas.accumulator))
    result, a, b, *c = shapes = [forms.one(value) for value in (op, *operands)]  # type: ignore[arg-type]
    rows, columns, inner = dpas.rows, dpas.columns, dpas.inner
    require(is_modelled(dpas) and all(form.is_packed for form in shapes))
    require(dpas.depth and 0 < rows <= _MOST_ROWS and rows * columns == result.lanes)
    require(columns <= _MOST_COLUMNS and all(form.lanes == result.lanes for form in c))
    require(8 * a.size >= rows * inner * dpas.a_precision.bits and not (a.size | b.size) % 4)
    require(8 * b.size >= inner * columns * dpas.b_precision.bits)
    require(not any(inner * precision.bits % 32 for precision in dpas[3:5]))
    types = None
    if dpas.a_precision.is_integer:
        require(all(form.width == 32 for form in (result, *c)))
    else:
        given = dpas.accumulator or op
        types = accumulator_type(op.type, dpas), accumulator_type(given.type, dpas)
    outline: Any = dpas._replace(accumulator=None, a=None, b=None)  # type: ignore[arg-type]
    return Step(_dpas(outline, tuple(shapes), types), operands)  # type: ignore[arg-type]


def _element(dwords: Code, precision: Precision, index: int) -> Code:
    """One from each dword: an `i32`, or a double."""
    bits = precision.bits
    if precision.is_integer:
        return (dwords << 32 - bits * (index + 1)).shift_right(32 - bits, precision.name[0] == "s")
    type, numbers = float_elements(precision, (dwords >> bits * index).resize(bits))
    return numbers.convert(type, DOUBLE)


class _Matrices:
    """The elements of A and B, unpacked."""

    def __init__(self, dpas: Dpas, a: Slot, b: Slot) -> None:
        self.dpas, width = dpas, 32 if dpas.a_precision.is_integer else 64
        self.per_a, per_b = 32 // dpas.a_precision.bits, 32 // dpas.b_precision.bits
        self.dwords = dpas.rows * dpas.inner // self.per_a
        columns, shapes = dpas.columns, (dpas.rows * dpas.inner, dpas.inner * dpas.columns)
        self._a, self._b = (Slot(Form(width, n, 1), scratch(n * width // 8)) for n in shapes)

        def unpack_a(first: Code, count: int) -> None:
            dwords = a.regrouped(32).bits(first, count)
            for index in range(self.per_a):
                element = _element(dwords, dpas.a_precision, index)
                self._a.write(Lanes(element), None, first + index * self.dwords)

        in_pieces(self.dwords, 16, unpack_a)
        with each(dpas.inner // per_b) as row:
            dwords = b.regrouped(32).bits(row * columns, columns)
            for index in range(per_b):
                element = _element(dwords, dpas.b_precision, index)
                self._b.write(Lanes(element), None, (row * per_b + index) * columns)

    def a(self, row: Word, k: Code) -> Code:
        dword = k // self.per_a + row * (self.dpas.inner // self.per_a)
        return self._a.bits(k % self.per_a * self.dwords + dword, 1)

    def b(self, k: Code) -> Code:
        return self._b.bits(k * self.dpas.columns, self.dpas.columns)


@routine
def _dpas(dpas: Dpas, forms: tuple[Form, ...], types: tuple[FloatType, FloatType] | None) -> None:
    thread, site = parameters(2)
    result, a, b, *c = [Slot(form, parameter()) for form in forms]
    matrices, columns, per_step = _Matrices(dpas, a, b), dpas.columns, dpas.inner // dpas.depth
    zero = Code.filled(64 if types else 32, columns, 0)
    starts = [c[0].bits(row * columns, columns) if c else zero for row in range(dpas.rows)]
    totals = [Variable(x.convert(types[1], DOUBLE) if types and c else x) for x in starts]
    with each(dpas.depth) as step:
        ks = [step * per_step + j for j in range(per_step)]
        rights = [matrices.b(k) for k in ks]
        for row, total in enumerate(totals):
            products = zero
            for k, right in zip(ks, rights, strict=True):
                left = matrices.a(row, k).spread(columns)
                # The product is exact, so it does not matter whether the host fuses the two.
                products = (
                    left.host_float("fmuladd", DOUBLE, right, products)
                    if types
                    else products + left * right
                )
            if types:
                exact = total.get().floating("fadd", DOUBLE, products)
                total.set(exact.convert(DOUBLE, FLOAT).convert(FLOAT, DOUBLE))
            else:
                total.set(total.get() + products)
    is_special = Code.filled(1, columns, 0)
    for row, total in enumerate(totals):
        value = total.get()
        if types:
            value = value.convert(DOUBLE, FLOAT).convert(FLOAT, types[0])
            is_special |= is_non_finite(types[0], value)
        result.write(Lanes(value), None, row * columns)
    if result.form.planes > 1:
        is_marked = is_special.any()
        for slot in (a, b, *c):
            is_marked |= any_set(slot.form.size, slot.at(UNDEF))
        with when(~is_marked):
            leave()
        _mark(thread, site, matrices, result, [a, b, *c], types)


def _mark(
    thread: Code,
    site: Code,
    matrices: _Matrices,
    result: Slot,
    operands: list[Slot],
    types: tuple[FloatType, FloatType] | None,
) -> None:
    """It counts as lanewise, on the worst element of each lane's row of A and column of B."""
    dpas, (a, b, *c) = matrices.dpas, operands
    columns, form = dpas.columns, Form(64, result.form.lanes, 1 + TAGS)
    across, down = Slot(form, scratch(form.total)), Slot(form, scratch(form.total))
    undef, tags = (Variable(Code.filled(8, 4 * columns, 0)) for _ in range(2))
    with each(dpas.inner * dpas.b_precision.bits // 32) as row:
        for plane, union in ((UNDEF, undef), (TAGS, tags)):
            union.set(
                most(union.get(), load(b.at(plane) + row * 4 * columns, 8, 4 * columns), False)
            )
    column = _worst(matrices.b, columns, dpas.inner, types)
    column_marks = undef.get().regroup(32).differs(0), retagged(tags.get().regroup(32), 64)
    row_bytes = dpas.inner * dpas.a_precision.bits // 8
    with each(dpas.rows) as row:
        first, zero = row * columns, Code.filled(result.form.width, columns, 0)
        row_undef, row_tag = (
            load(a.at(plane) + row * row_bytes, 8, row_bytes).reduce("umax")
            for plane in (UNDEF, TAGS)
        )
        worst = _worst(lambda k: matrices.a(row, k), 1, dpas.inner, types).spread(columns)
        across.write(Lanes(worst), retagged(row_tag, 64).spread(columns), first)
        down.write(Lanes(column), column_marks[1], first)
        undefined = column_marks[0] | row_undef.differs(0).spread(columns)
        for slot in c:
            undefined |= slot.read(first, columns).undef_bits().differs(0)
        value = result.bits(first, columns)
        keeps = undefined | is_non_finite(types[0], value) if types else undefined
        tag = greatest([slot.tags(first, columns) for slot in (across, down, *c)], zero)
        result.write(Lanes(value).tainted(undefined, None), keeps.select(tag, zero), first)
    if types:
        given = ((form, DOUBLE), (form, DOUBLE), *[(slot.form, types[1]) for slot in c])
        addresses = [slot.address for slot in (result, across, down, *c)]
        originate((result.form, types[0]), given)(thread, site, *addresses)


def _worst(element: Any, count: int, inner: int, types: object) -> Code:
    """The magnitudes' greatest bits: a NaN if there is one, else an infinity."""
    found = Variable(Code.filled(64, count, 0))
    if types:
        with each(inner) as k:
            found.set(most(found.get(), floats.absolute(element(word(k))), False))
    return found.get()
