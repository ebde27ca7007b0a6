"""The model of DPAS, the matrix multiply-add."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from genxpy.interpreter.models.model import GENX, Model, gives
from genxpy.interpreter.state.thread import Thread
from genxpy.ir import BFLOAT, FLOAT, HALF, Call, FloatType, Type
from genxpy.runtime.array_bits import Array, ArrayBits
from genxpy.runtime.errors import require
from genxpy.runtime.values import Vector, number, width_of
from genxpy.semantics.lanes import Lanes

_INTEGERS = {3: (2, False), 4: (2, True), 5: (4, False), 6: (4, True), 7: (8, False), 8: (8, True)}
"""For each precision, its bits and whether it is signed."""
_FLOATS = {9: BFLOAT, 10: HALF, 12: FLOAT}
"""The last is tf32: a float, of which the top 19 bits count."""


def _bits(precision: int) -> int:
    return _FLOATS[precision].bits if precision in _FLOATS else _INTEGERS[precision][0]


def _elements(operand: Vector, precision: int) -> tuple[Array, Array]:
    """The numbers packed in an operand, and which of them are undefined."""
    require(operand.value.width * operand.value.count % 32 == 0)
    packed = operand.regroup(_bits(precision))
    value, undefined = packed.value, packed.undefined() or packed.poison_lanes()
    if precision in _FLOATS:
        value = value & ~0x1FFF if value.width == 32 else value
        return value.doubles(_FLOATS[precision]), undefined.array
    numbers = value.signed() if _INTEGERS[precision][1] else value.array
    return numbers.astype(np.int64), undefined.array


def _float_type(type: Type, operands: FloatType) -> FloatType:
    """A 16-bit accumulator has the operands' format, whatever type it is spelt with."""
    require(getattr(type.scalar, "bits", 0) == operands.bits == 16 or type.scalar is FLOAT)
    return FLOAT if type.scalar is FLOAT else operands


def _multiply_add(
    thread: Thread, op: Call, c: Vector | None, b: Vector, a: Vector, *modes: int
) -> Vector:
    b_precision, a_precision, depth, rows = modes
    is_float = a_precision in _FLOATS
    require(b_precision == a_precision if is_float else {a_precision, b_precision} <= {*_INTEGERS})
    require(depth and rows and not op.type.lanes % rows)
    require(c is None or c.value.count == op.type.lanes)
    columns = op.type.lanes // rows
    a_bits, b_bits = _bits(a_precision), _bits(b_precision)
    per_step = min(32 // max(a_bits, b_bits), 8)
    inner, per_dword = depth * per_step, 32 // b_bits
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
    if is_float:
        format = _FLOATS[a_precision]
        start = c.value.doubles(_float_type(op.operands[0].type, format)) if c else 0.0
        total = np.broadcast_to(start, op.type.lanes).reshape(rows, columns)
        with np.errstate(all="ignore"):
            for k in range(0, inner, per_step):
                step = (left[:, k : k + per_step, None] * right[k : k + per_step]).sum(axis=1)
                total = (total + step).astype(np.float32)
        value = ArrayBits.of_doubles(_float_type(op.type, format), total.ravel().astype(np.float64))
    else:
        require(width_of(op.type, thread.layout) == 32 and (c is None or c.value.width == 32))
        value = ArrayBits(32, (left @ right).ravel().astype(np.uint32)) + (c.value if c else 0)
    undefined_rows = matrix_a(left_undefined).any(axis=1, keepdims=True)
    undefined = undefined_rows | matrix_b(right_undefined).any(axis=0)
    result = Lanes(value).tainted(ArrayBits(1, undefined.ravel().view(np.uint8)), None)
    return result.tainted(c.undef_lanes(), c.poison) if c else result


def _spelt_out(thread: Thread, op: Call, c: Vector, b: Vector, a: Vector, *modes: Vector) -> Vector:
    return _multiply_add(thread, op, c, b, a, *map(number, modes[:4]))


def _packed(thread: Thread, op: Call, *operands: Vector) -> Vector:
    *c, b, a, modes = operands
    return _multiply_add(
        thread, op, c[0] if c else None, b, a, *(number(modes) % 2**32).to_bytes(4, "little")
    )


def models() -> Iterator[Model]:
    summary = "C + A x B on 2-, 4- and 8-bit integers, half, bfloat and tf32"
    yield Model(GENX + "dpas2", summary, _spelt_out, gives(9))
    yield Model(GENX + "dpas", summary, _packed, gives(4))
    yield Model(GENX + "dpas.nosrc0", summary, _packed, gives(3))
