"""The table's domain over z3: each lane is a bit-vector expression."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Self

import z3

from genxpy.ir import FloatType
from genxpy.semantics.bits import Bits
from genxpy.semantics.floats import infinity

_INTEGER: dict[str, Callable[[Any, Any], Any]] = {
    "add": operator.add, "sub": operator.sub, "mul": operator.mul,
    "and": operator.and_, "or": operator.or_, "xor": operator.xor,
    "udiv": z3.UDiv, "sdiv": operator.truediv, "urem": z3.URem, "srem": z3.SRem,
    "shl": operator.lshift, "lshr": z3.LShR, "ashr": operator.rshift,
}  # fmt: skip
_COMPARES: dict[str, Callable[[Any, Any], Any]] = {
    "eq": operator.eq, "ult": z3.ULT, "slt": operator.lt,
}  # fmt: skip
_ROUNDED = {
    "fadd": z3.fpAdd, "fsub": z3.fpSub, "fmul": z3.fpMul, "fdiv": z3.fpDiv, "fma": z3.fpFMA,
    "sqrt": z3.fpSqrt,
}  # fmt: skip
_TO_WHOLE = {
    "floor": z3.RTN, "ceil": z3.RTP, "trunc": z3.RTZ, "round": z3.RNA, "roundeven": z3.RNE,
}  # fmt: skip


def _sort(type: FloatType) -> Any:
    return z3.FPSort(type.bits - type.fraction_bits - 1, type.fraction_bits + 1)


def _bits_of(number: Any, type: FloatType) -> Any:
    """Every NaN that arithmetic gives is the same one here."""
    nan = z3.BitVecVal(infinity(type) | 1 << type.fraction_bits - 1, type.bits)
    return z3.If(z3.fpIsNaN(number), nan, z3.fpToIEEEBV(number))


class Z3Bits(Bits):
    __slots__ = ("lanes",)

    def __init__(self, width: int, lanes: Iterable[Any]) -> None:
        self.lanes = list(lanes)
        self.width, self.count = width, len(self.lanes)

    @classmethod
    def of(cls, width: int, values: Sequence[int]) -> Self:
        return cls(width, [z3.BitVecVal(value, width) for value in values])

    def _from(self, width: int, lanes: Iterable[Any], *others: Self) -> Self:
        """Constants stay constants, so that the table can skip work on them."""
        fixed = all(operand.known() is not None for operand in (self, *others))
        return type(self)(width, map(z3.simplify, lanes) if fixed else lanes)

    def _floats(self, type: FloatType) -> list[Any]:
        return [z3.fpBVToFP(lane, _sort(type)) for lane in self.lanes]

    def known(self) -> Sequence[int] | None:
        if all(isinstance(lane, z3.BitVecNumRef) for lane in self.lanes):
            return [lane.as_long() for lane in self.lanes]
        return None

    def binary(self, name: str, other: Self) -> Self:
        return self._from(self.width, map(_INTEGER[name], self.lanes, other.lanes), other)

    def compare(self, predicate: str, other: Self) -> Self:
        one, zero = z3.BitVecVal(1, 1), z3.BitVecVal(0, 1)
        tests = map(_COMPARES[predicate], self.lanes, other.lanes)
        return self._from(1, [z3.If(test, one, zero) for test in tests], other)

    def resize(self, width: int, signed: bool = False) -> Self:
        if width <= self.width:
            return self._from(width, [z3.Extract(width - 1, 0, lane) for lane in self.lanes])
        extend = z3.SignExt if signed else z3.ZeroExt
        return self._from(width, [extend(width - self.width, lane) for lane in self.lanes])

    def select(self, if_set: Self, if_clear: Self) -> Self:
        rows = zip(self.lanes, if_set.lanes, if_clear.lanes, strict=True)
        lanes = [a if a.eq(b) else z3.If(chosen == 1, a, b) for chosen, a, b in rows]
        return self._from(if_set.width, lanes, if_set, if_clear)

    def take(self, indices: tuple[int, ...]) -> Self:
        return type(self)(self.width, [self.lanes[index] for index in indices])

    def concat(self, other: Self) -> Self:
        return type(self)(self.width, self.lanes + other.lanes)

    def regroup(self, width: int) -> Self:
        whole = z3.Concat(*reversed(self.lanes)) if self.count > 1 else self.lanes[0]
        starts = range(0, self.width * self.count, width)
        return self._from(width, [z3.Extract(start + width - 1, start, whole) for start in starts])

    def floating(self, name: str, type: FloatType, *others: Self) -> Self:
        operands = (self, *others)
        rows = list(zip(*[operand._floats(type) for operand in operands], strict=True))
        if name in _ROUNDED:
            results = [_ROUNDED[name](z3.RNE(), *row) for row in rows]
        elif name in _TO_WHOLE:
            results = [z3.fpRoundToIntegral(_TO_WHOLE[name](), *row) for row in rows]
        else:
            function = z3.Function(f"{name}.{type}", *[_sort(type)] * (len(operands) + 1))
            results = [function(*row) for row in rows]
        return self._from(type.bits, [_bits_of(result, type) for result in results], *others)

    def convert(self, source: FloatType, target: FloatType) -> Self:
        results = [z3.fpFPToFP(z3.RNE(), x, _sort(target)) for x in self._floats(source)]
        return self._from(target.bits, [_bits_of(result, target) for result in results])

    def to_float(self, type: FloatType, signed: bool) -> Self:
        convert = z3.fpSignedToFP if signed else z3.fpUnsignedToFP
        results = [convert(z3.RNE(), lane, _sort(type)) for lane in self.lanes]
        return self._from(type.bits, map(z3.fpToIEEEBV, results))

    def to_int(self, type: FloatType, width: int, signed: bool) -> Self:
        convert, sort = z3.fpToSBV if signed else z3.fpToUBV, z3.BitVecSort(width)
        return self._from(width, [convert(z3.RTZ(), x, sort) for x in self._floats(type)])


def variable(name: str, width: int) -> Z3Bits:
    return Z3Bits(width, [z3.BitVec(name, width)])


def is_impossible(condition: Z3Bits, seconds: float) -> bool:
    """Whether z3 shows, in time, that this one bit is never set."""
    solver = z3.Solver()
    solver.set("timeout", max(int(seconds * 1000), 1))
    solver.add(condition.lanes[0] == 1)
    return bool(solver.check() == z3.unsat)
