"""The model of DPAS, the matrix multiply-add."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, cast

import numpy as np

from genxpy.analysis.matrices import Dpas, Precision, decode_dpas
from genxpy.interpreter.models.model import GENX, Model, gives
from genxpy.interpreter.state.group import Exchange
from genxpy.interpreter.state.thread import Thread
from genxpy.ir import BFLOAT, FLOAT, HALF, Call, FloatType, Type, Value
from genxpy.runtime.array_bits import Array, ArrayBits
from genxpy.runtime.errors import require
from genxpy.runtime.values import Vector, as_bytes, number, width_of
from genxpy.semantics.lanes import B, Lanes
from genxpy.semantics.moves import read as read_lanes
from genxpy.semantics.short_floats import from_bf8, from_hf8

_FLOATS = {"bf16": BFLOAT, "half": HALF, "tf32": FLOAT}
"""The last is a float, of which the top 19 bits count."""
_AS_HALVES = {"bf8": from_bf8, "hf8": from_hf8}
_PAIRED_REGISTER = 32
"""The bytes of a register on the targets that have `dpasw`."""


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


def _decoded(op: Call, operands: Sequence[Vector]) -> tuple[Dpas, dict[Value, Vector]]:
    given = dict(zip(op.arguments, operands, strict=True))
    dpas = decode_dpas(op, lambda value: number(given[value]))
    assert dpas is not None
    return dpas, given


def _multiply_add(thread: Thread, op: Call, *operands: Vector) -> Vector:
    dpas, given = _decoded(op, operands)
    return _product(thread, op, dpas, given, given[dpas.a])


def _in_pairs(thread: Thread, op: Call, *operands: Vector) -> Vector | Exchange:
    """`dpasw`: the even thread has the first registers of A, and the odd one the others."""
    (dpas, given), rank = _decoded(op, operands), thread.position.rank
    size = dpas.rows * dpas.inner * dpas.a_precision.bits // 8
    first = -(-size // (2 * _PAIRED_REGISTER)) * _PAIRED_REGISTER
    require(0 < size <= 1 << 12)
    own: Any = as_bytes(given[dpas.a])
    own = read_lanes(own, tuple(range(first)))
    # This refuses wrong operands before the thread waits.
    alone = _product(thread, op, dpas, given, own.concat(Lanes(own.value.like(0))))
    if rank ^ 1 == thread.group.size:  # the sanitizer `dpas-shape` tells of that
        return alone
    meeting = thread.group.exchange(rank)
    halves = meeting.halves
    halves[rank % 2] = own
    meeting.results[rank] = lambda: _product(thread, op, dpas, given, halves[0].concat(halves[1]))
    return meeting


def _product(thread: Thread, op: Call, dpas: Dpas, given: dict[Value, Vector], a: Vector) -> Vector:
    c, b = given[dpas.accumulator] if dpas.accumulator else None, given[dpas.b]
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
    summary = "a DPAS in which two neighbouring threads each hold half of A"
    for name, arity in (("dpasw", 4), ("dpasw.nosrc0", 3)):
        yield Model(GENX + name, summary, _in_pairs, gives(arity), is_external=True)
