"""The model of DPAS, the matrix multiply-add."""

from __future__ import annotations

from collections.abc import Iterator
from typing import cast

import numpy as np

from genxpy.analysis.matrices import Dpas, Precision, decode_dpas
from genxpy.interpreter.models.model import GENX, Model, gives
from genxpy.interpreter.state.thread import Thread
from genxpy.ir import BFLOAT, FLOAT, HALF, Call, FloatType, Type
from genxpy.runtime.array_bits import Array, ArrayBits
from genxpy.runtime.errors import require
from genxpy.runtime.values import Vector, number, width_of
from genxpy.semantics.lanes import B, Lanes
from genxpy.semantics.short_floats import from_bf8, from_hf8

_FLOATS = {"bf16": BFLOAT, "half": HALF, "tf32": FLOAT}
"""The last is a float, of which the top 19 bits count."""
_AS_HALVES = {"bf8": from_bf8, "hf8": from_hf8}


def is_modelled(dpas: Dpas) -> bool:
    a, b = dpas.a_precision, dpas.b_precision
    if a.name in _FLOATS:
        return a == b
    return (a.is_integer and b.is_integer) or {a.name, b.name} <= _AS_HALVES.keys()


def float_elements(precision: Precision, packed: B) -> tuple[FloatType, B]:
    """The floats that lanes of this precision stand for, in either engine's domain."""
    if precision.name in _AS_HALVES:
        return HALF, cast(B, _AS_HALVES[precision.name](packed))
    return _FLOATS[precision.name], packed & ~0x1FFF if packed.width == 32 else packed


def _elements(operand: Vector, precision: Precision) -> tuple[Array, Array]:
    """The numbers packed in an operand, and which of them are undefined."""
    require(operand.value.width * operand.value.count % 32 == 0)
    packed = operand.regroup(precision.bits)
    value, undefined = packed.value, packed.undefined() or packed.poison_lanes()
    if not precision.is_integer:
        type, value = float_elements(precision, value)
        return value.doubles(type), undefined.array
    numbers = value.signed() if precision.name[0] == "s" else value.array
    return numbers.astype(np.int64), undefined.array


def accumulator_type(type: Type, dpas: Dpas) -> FloatType:
    """A 16-bit accumulator has the operands' format, whatever type it is spelt with."""
    operands = _FLOATS.get(dpas.a_precision.name, FLOAT)
    require(getattr(type.scalar, "bits", 0) == operands.bits == 16 or type.scalar is FLOAT)
    return FLOAT if type.scalar is FLOAT else operands


def _multiply_add(thread: Thread, op: Call, *operands: Vector) -> Vector:
    given = dict(zip(op.arguments, operands, strict=True))
    dpas = decode_dpas(op, lambda value: number(given[value]))
    assert dpas is not None
    c, b, a = given[dpas.accumulator] if dpas.accumulator else None, given[dpas.b], given[dpas.a]
    b_precision, a_precision, depth, rows, columns = dpas[3:8]
    require(is_modelled(dpas))
    require(depth and rows and not op.type.lanes % rows)
    require(c is None or c.value.count == op.type.lanes)
    inner, per_step, per_dword = dpas.inner, dpas.inner // depth, 32 // b_precision.bits
    left, left_undefined = _elements(a, a_precision)
    right, right_undefined = _elements(b, b_precision)
    require(len(left) >= rows * inner and len(right) >= inner * columns and not inner % per_dword)

    def matrix_a(flat: Array) -> Array:
        return flat[: rows * inner].reshape(rows, inner)

    def matrix_b(flat: Array) -> Array:
        """Each dword holds several rows of one column."""
        packed = flat[: inner * columns].reshape(-1, columns, per_dword)
        return packed.transpose(0, 2, 1).reshape(inner, columns)

    left, right = matrix_a(left), matrix_b(right)
    if not a_precision.is_integer:
        start = c.value.doubles(accumulator_type(op.operands[0].type, dpas)) if c else 0.0
        total = np.broadcast_to(start, op.type.lanes).reshape(rows, columns)
        with np.errstate(all="ignore"):
            for k in range(0, inner, per_step):
                step = (left[:, k : k + per_step, None] * right[k : k + per_step]).sum(axis=1)
                total = (total + step).astype(np.float32)
        doubles = total.ravel().astype(np.float64)
        value = ArrayBits.of_doubles(accumulator_type(op.type, dpas), doubles)
    else:
        require(width_of(op.type, thread.layout) == 32 and (c is None or c.value.width == 32))
        value = ArrayBits(32, (left @ right).ravel().astype(np.uint32)) + (c.value if c else 0)
    undefined_rows = matrix_a(left_undefined).any(axis=1, keepdims=True)
    undefined = undefined_rows | matrix_b(right_undefined).any(axis=0)
    result = Lanes(value).tainted(ArrayBits(1, undefined.ravel().view(np.uint8)), None)
    return result.tainted(c.undef_lanes(), c.poison) if c else result


def models() -> Iterator[Model]:
    summary = "C + A x B on 2-, 4- and 8-bit integers, half, bfloat, tf32, bf8 and hf8"
    for name, arity in (("dpas2", 9), ("dpas", 4), ("dpas.nosrc0", 3)):
        yield Model(GENX + name, summary, _multiply_add, gives(arity))
