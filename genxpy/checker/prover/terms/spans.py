"""Spans of integers, and the span that an operation gives for operands in given ones."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import gcd
from typing import NamedTuple

from genxpy.checker.prover.terms.graph import Head


class Span(NamedTuple):
    """`low`, `low + step`, ... `high`. Each stands for its low bits, and no two for the same."""

    low: int
    high: int
    step: int = 1

    @staticmethod
    def of(low: int, high: int, step: int = 1) -> Span:
        return (
            Span(low, high - (high - low) % step, step)
            if step and low + step <= high
            else Span(low, low, 0)
        )

    @property
    def size(self) -> int:
        return (self.high - self.low) // (self.step or 1) + 1

    @property
    def numbers(self) -> range:
        return range(self.low, self.high + 1, self.step or 1)

    def view(self, bits: int, signed: bool) -> Span:
        """A span that holds the same bit patterns, as signed or as unsigned numbers."""
        least = -(signed << bits - 1)
        shift = self.low - least >> bits << bits
        if self.high - shift - least >> bits == 0:
            return Span(self.low - shift, self.high - shift, self.step)
        step = gcd(self.step, 1 << bits)
        return Span.of(least + (self.low - least) % step, least + (1 << bits) - 1, step)

    def clipped(self, low: int, high: int) -> Span:
        """What lies between two numbers. If nothing does, any answer is right."""
        first = max(self.low, low + (self.low - low) % (self.step or 1))
        return (
            Span.of(first, min(self.high, high), self.step)
            if first <= min(self.high, high)
            else self
        )

    def meet(self, low: int, high: int, bits: int) -> Span:
        """The bit patterns that it shares with the numbers from `low` to `high`, and maybe more."""
        other = Span.of(low, high)
        views = [(self.view(bits, signed), other.view(bits, signed)) for signed in (False, True)]
        return smallest(*[mine.clipped(*theirs[:2]) for mine, theirs in views], self)

    def within(self, low: int, high: int, bits: int) -> bool:
        found = self.view(bits, low < 0)
        return low <= found.low and found.high <= high

    def join(self, other: Span) -> Span:
        step = gcd(self.step, other.step, self.low - other.low)
        return Span.of(min(self.low, other.low), max(self.high, other.high), step)


def everything(bits: int) -> Span:
    return Span(0, (1 << bits) - 1)


def limits(bits: int, signed: bool) -> tuple[int, int]:
    return (-1 << bits - 1, (1 << bits - 1) - 1) if signed else (0, (1 << bits) - 1)


def smallest(*spans: Span) -> Span:
    return min(spans, key=lambda span: span.high - span.low)


def union(spans: Sequence[Span], bits: int) -> Span:
    found = [spans[0].view(bits, signed) for signed in (False, True)]
    for span in spans[1:]:
        found = [each.join(span.view(bits, bool(signed))) for signed, each in enumerate(found)]
    return smallest(*found)


def _sum(x: Span, y: Span) -> Span:
    return Span.of(x.low + y.low, x.high + y.high, gcd(x.step, y.step))


def _product(x: Span, y: Span) -> Span:
    corners = [a * b for a in x[:2] for b in y[:2]]
    step = gcd(x.step * y.step, x.step * y.low, y.step * x.low)
    return Span.of(min(corners), max(corners), step)


def _wrapping(exact: Callable[[Span, Span], Span], head: Head, x: Span, y: Span) -> Span:
    found, bits = [], head.bits
    for signed, flag in ((False, "nuw"), (True, "nsw")):
        span = exact(x.view(bits, signed), y.view(bits, signed))
        if flag in head.flags or "disjoint" in head.flags:
            span = span.clipped(*limits(bits, signed))
        found.append(span if span.high - span.low >> bits == 0 else span.view(bits, signed))
    return smallest(*found)


def low_zeros(span: Span, bits: int) -> int:
    """The greatest power of two that divides every number of it."""
    return gcd(span.low, span.step, 1 << bits)


def _unsigned(name: str, x: Span, y: Span, bits: int) -> Span | None:
    if name == "and":
        return Span.of(0, min(x.high, y.high), max(low_zeros(x, bits), low_zeros(y, bits)))
    if name in ("or", "xor"):
        if x.high < low_zeros(y, bits) or y.high < low_zeros(x, bits):
            return _sum(x, y)
        step = min(low_zeros(x, bits), low_zeros(y, bits))
        return Span.of(0, (1 << (x.high | y.high).bit_length()) - 1, step)
    if name == "shl" and y.high < bits:
        return _product(x, Span.of(1 << y.low, 1 << y.high, 1 << y.low))
    if name == "lshr":
        return Span.of(x.low >> min(y.high, bits), x.high >> min(y.low, bits))
    if name == "udiv":
        return Span.of(x.low // max(y.high, 1), x.high // max(y.low, 1))
    if name == "urem":
        return Span.of(0, min(x.high, max(y.high - 1, 0)))
    extreme = {"llvm.umin": min, "llvm.umax": max}.get(name)
    return extreme and Span.of(extreme(x.low, y.low), extreme(x.high, y.high))


def _signed(name: str, x: Span, y: Span, bits: int) -> Span | None:
    if name == "ashr":
        shifts = (y.low, y.high) if y.low >= 0 and y.high < bits else (0, bits - 1)
        ends = [end >> shift for end in x[:2] for shift in shifts]
        return Span.of(min(ends), max(ends))
    if name == "sdiv" and y.low > 0:
        ends = [abs(end) // by * (-1 if end < 0 else 1) for end in x[:2] for by in y[:2]]
        return Span.of(min(ends), max(ends))
    if name == "sdiv":
        most = max(-x.low, x.high)
        return Span.of(0 if x.low >= 0 <= y.low else -most, most)
    if name == "srem":
        most = max(-y.low, y.high, 1) - 1
        return Span.of(max(min(x.low, 0), -most), min(max(x.high, 0), most))
    extreme = {"llvm.smin": min, "llvm.smax": max}.get(name)
    return extreme and Span.of(extreme(x.low, y.low), extreme(x.high, y.high))


_WRAPPING: dict[str, Callable[[Span, Span], Span]] = {
    "add": _sum,
    "sub": lambda x, y: _sum(x, Span(-y.high, -y.low, y.step)),
    "mul": _product,
}


def cannot_wrap(head: Head, x: Span, y: Span, *, signed: bool) -> bool:
    """Whether the result is the exact sum, difference or product. An `or` must have no carry."""
    bits = head.bits
    if head.name == "or":
        x, y = x.view(bits, False), y.view(bits, False)
        return x.high < low_zeros(y, bits) or y.high < low_zeros(x, bits)
    low, high = limits(bits, signed)
    exact = _WRAPPING.get(head.name, _sum)(x.view(bits, signed), y.view(bits, signed))
    return low <= exact.low and exact.high <= high


BOUNDED = frozenset({
    *_WRAPPING, "and", "or", "xor", "shl", "lshr", "ashr", "udiv", "urem", "sdiv", "srem",
    "llvm.umin", "llvm.umax", "llvm.smin", "llvm.smax", "zext", "sext", "trunc", "slice",
})  # fmt: skip


def result_span(head: Head, operands: Sequence[Span], have: int) -> Span:
    """Holds each result that is not poison. The operands have `have` bits."""
    name, bits, x = head.name, head.bits, operands[0]
    if name in ("zext", "sext"):
        x = x.view(have, name == "sext")
        return x.clipped(0, limits(have, True)[1]) if "nneg" in head.flags else x
    if name in ("trunc", "slice"):
        if name == "slice" and head.detail:
            x = x.view(have, False)
            x = Span.of(x.low >> head.detail, x.high >> head.detail)
        for signed, flag in ((False, "nuw"), (True, "nsw")):
            if flag in head.flags:
                x = x.view(have, signed).clipped(*limits(bits, signed))
        return smallest(x.view(bits, False), x.view(bits, True))
    y = operands[1]
    if name in _WRAPPING or "disjoint" in head.flags:
        return _wrapping(_WRAPPING.get(name, _sum), head, x, y)
    found = _unsigned(name, x.view(bits, False), y.view(bits, False), bits)
    found = found or _signed(name, x.view(bits, True), y.view(bits, True), bits) or everything(bits)
    return found.view(bits, False) if found.high - found.low >> bits else found
