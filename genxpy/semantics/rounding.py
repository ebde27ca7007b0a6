"""Meanings in the float modes that are not the default: other roundings, and flushed denormals.

The table gives the nearest float. Another rounding moves it by at most one step, and the sign of
its error says whether. For doubles that sign is lost where a product is below about 2^-969.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from genxpy.ir import DOUBLE, FloatType, Instruction
from genxpy.semantics.bits import Bits
from genxpy.semantics.entry import Exactness, Meaning
from genxpy.semantics.float_modes import FloatMode
from genxpy.semantics.floats import absolute, flushed, infinity, is_nan, negated, number
from genxpy.semantics.lanes import Lanes

_Error = Callable[..., Bits]
"""From a result and its operands, as doubles, to a double with the sign of exact - result."""

TO_WHOLE = {"RTE": "roundeven", "RTP": "ceil", "RTN": "floor", "RTZ": "trunc"}


def _add(a: Bits, b: Bits) -> Bits:
    return a.floating("fadd", DOUBLE, b)


def _sub(a: Bits, b: Bits) -> Bits:
    return a.floating("fsub", DOUBLE, b)


def _fma(a: Bits, b: Bits, c: Bits) -> Bits:
    return a.floating("fma", DOUBLE, b, c)


def two_sum(a: Bits, b: Bits) -> tuple[Bits, Bits]:
    """Knuth's: the rounded sum, and what it lacks."""
    total = _add(a, b)
    part = _sub(total, a)
    return total, _add(_sub(a, _sub(total, part)), _sub(b, part))


def _sum_error(result: Bits, a: Bits, b: Bits) -> Bits:
    total, rest = two_sum(a, b)
    return _add(_sub(total, result), rest)


def _fused_error(result: Bits, a: Bits, b: Bits, c: Bits) -> Bits:
    """After Boldo and Muller, "Exact and approximated error of the FMA"."""
    product = a.floating("fmul", DOUBLE, b)
    high, low = two_sum(c, _fma(a, b, negated(product)))
    return _add(_sum_error(result, product, high), low)


def _quotient_error(result: Bits, a: Bits, b: Bits) -> Bits:
    return _fma(negated(result), b, a) ^ b & 1 << 63


_SUMS: dict[str, _Error] = {
    "fadd": _sum_error,
    "fsub": lambda result, a, b: _sum_error(result, a, negated(b)),
    "llvm.fma": _fused_error,
    "llvm.fmuladd": _fused_error,
    "__spirv_ocl_fma": _fused_error,
}
_ERRORS: dict[str, _Error] = {
    **_SUMS,
    "fmul": lambda result, a, b: _fma(a, b, negated(result)),
    **dict.fromkeys(["fdiv", "llvm.genx.ieee.div"], _quotient_error),
    **dict.fromkeys(["llvm.sqrt", "llvm.genx.ieee.sqrt"], lambda r, a: _fma(negated(r), r, a)),
    "fptrunc": lambda result, a: _sub(a, result),
}
_NEVER_ROUND = ("frem", "__spirv_FRem", "__spirv_ocl_fmod", "llvm.genx.fmin", "llvm.genx.fmax")


def _stepped(rounding: str, type: FloatType, nearest: Bits, error: Bits, is_finite: Bits) -> Bits:
    """`is_finite` says where the exact result is. There, an infinity lies beyond it."""
    is_negative, overflows = nearest.is_negative(), absolute(nearest).equals(infinity(type))
    is_inexact = absolute(error).differs(0) & ~is_nan(DOUBLE, error) | overflows
    is_beyond = overflows | error.is_negative() ^ is_negative
    outwards = {"RTP": ~is_negative, "RTN": is_negative, "RTZ": is_negative.like(0)}[rounding]
    moves = is_finite & is_inexact & (outwards ^ is_beyond)
    return moves.select(outwards.select(nearest + 1, nearest - 1), nearest)


def _wide(type: FloatType, a: Bits) -> Bits:
    return a if type is DOUBLE else a.convert(type, DOUBLE)


def _is_finite(a: Bits) -> Bits:
    return absolute(a).below(infinity(DOUBLE))


def converted(rounding: str, source: FloatType, target: FloatType, a: Bits) -> Bits:
    nearest = a if source is target else a.convert(source, target)
    if rounding == "RTE":
        return nearest
    wide = _wide(source, a)
    return _stepped(rounding, target, nearest, _sub(wide, _wide(target, nearest)), _is_finite(wide))


def from_integer(rounding: str, type: FloatType, signed: bool, a: Bits) -> Bits:
    nearest = a.to_float(type, signed)
    if rounding == "RTE":
        return nearest
    whole = a.resize(64, signed)
    high, low = (part.to_float(DOUBLE, signed) for part in (whole & -(1 << 32), whole & 2**32 - 1))
    error = _sum_error(_wide(type, nearest), high, low)
    return _stepped(rounding, type, nearest, error, nearest.equals(nearest))


def _arithmetic(rounding: str, op: Instruction, name: str, nearest: Bits, *given: Bits) -> Bits:
    type: Any = op.type.scalar
    types: Any = [value.type.scalar for value in op.operands]
    operands = list(map(_wide, types, given))
    is_finite = ~is_nan(type, nearest)
    for operand in operands:
        is_finite &= _is_finite(operand)
    if _ERRORS[name] is _quotient_error:
        is_finite &= absolute(operands[1]).differs(0)
    error = _ERRORS[name](_wide(type, nearest), *operands)
    result = _stepped(rounding, type, nearest, error, is_finite)
    if rounding != "RTN" or name not in _SUMS:
        return result
    # Addends of unlike signs that cancel give -0 here.
    *first, last = operands
    unlike = (first[0] ^ last ^ (first[1] if first[1:] else 0)).is_negative() ^ int(name == "fsub")
    cancels = result.equals(0) & absolute(error).equals(0) & unlike
    return cancels.select(number(result, type, -0.0), result)


def _corrector(op: Instruction, rounding: str) -> Callable[..., Bits] | None:
    """From the nearest result and the operands to the result in this rounding."""
    name, type = op.operation.name if op.operation else "", op.type.scalar
    source = op.operands[0].type.scalar
    if not isinstance(type, FloatType):
        return None
    if name in _ERRORS:
        return partial(_arithmetic, rounding, op, name)
    if name in ("sitofp", "uitofp") and op.module.layout.bits(source) <= 64:
        return lambda _, a: from_integer(rounding, type, name == "sitofp", a)
    if name in ("llvm.rint", "llvm.nearbyint"):
        return lambda _, a: a.floating(TO_WHOLE[rounding], type)
    return (lambda nearest, *_: nearest) if name in _NEVER_ROUND and source is type else None


def in_mode(op: Instruction, found: Meaning, mode: FloatMode) -> Meaning | None:
    """`found` itself if the mode changes nothing; `None` if the result in it is not known."""
    if found.exactness in (Exactness.EXACT, Exactness.PINNED) or op.has_trait("own-mode"):
        return found
    rounds = found.exactness is Exactness.ROUNDED and not mode.rounds_to_nearest
    correct = _corrector(op, mode.rounding or "") if rounds and mode.alternative is False else None
    if mode.flushed is None or (rounds and not (correct and mode.rounding)):
        return None
    widths = frozenset() if op.has_trait("hides-bfloat") else mode.flushed
    types = [value.type.scalar for value in (*found.operands, op)]
    flushes = [t if isinstance(t, FloatType) and t.bits in widths else None for t in types]
    if not correct and not any(flushes):
        return found

    def flush(type: FloatType | None, a: Lanes[Bits]) -> Lanes[Bits]:
        return Lanes(flushed(type, a.value), a.undef, a.poison) if type else a

    def apply(*given: Lanes[Bits]) -> Lanes[Bits]:
        operands = list(map(flush, flushes, given))
        result = found.apply(*operands)
        if correct:
            value = correct(result.value, *[operand.value for operand in operands])
            result = Lanes(value, result.undef, result.poison)
        return flush(flushes[-1], result)

    return found._replace(apply=apply)
