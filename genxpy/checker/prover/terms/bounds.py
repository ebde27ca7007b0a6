"""The values that a term can have, as a range with a step."""

from __future__ import annotations

from functools import partial
from math import gcd

from genxpy.checker.prover.terms.graph import Node, Terms

_BOUNDED = frozenset({"add", "mul", "and", "urem", "lshr", "zext", "sext", "slice", "select"})


def values(terms: Terms, term: int) -> range:
    """Holds each unsigned value that `term` can have, unless it is poison."""
    return terms.fold(term, terms.bounds, partial(_combine, terms), lambda h: h.name in _BOUNDED)


def _combine(terms: Terms, term: int, node: Node) -> range:
    head, numbers = node[0], terms.numbers
    everything = range(1 << head.bits)
    if term in numbers:
        return range(numbers[term], numbers[term] + 1)
    if head.name not in _BOUNDED or (head.name == "slice" and head.detail):
        return everything
    x, y = terms.bounds[node[1]], terms.bounds[node[-1]]
    number = numbers.get(node[-1])
    if head.name == "select":
        x = terms.bounds[node[2]]
        low, high = min(x[0], y[0]), max(x[-1], y[-1])
        step = gcd(_step(x), _step(y), x[0] - y[0])
    elif head.name == "add":
        low, high, step = x[0] + y[0], x[-1] + y[-1], gcd(_step(x), _step(y))
    elif head.name in ("slice", "zext"):
        low, high, step = x[0], x[-1], _step(x)
    elif head.name == "sext" and x[-1] >> terms.bits(node[1]) - 1 == 0:
        return x
    elif not number or head.name == "sext":
        return everything
    elif head.name == "mul":
        low, high, step = x[0] * number, x[-1] * number, _step(x) * number
    elif head.name == "and":
        low, high = 0, min(x[-1], number)
        common = gcd(x[0], _step(x))
        step = max(number & -number, common & -common)
    elif head.name == "urem":
        low, high, step = 0, number - 1, 1
    else:
        low, high, step = 0, x[-1] >> min(number, head.bits), 1
    if high >= everything.stop:  # wrapping keeps the low bits
        step = gcd(step, everything.stop)
        return range(low % step, everything.stop, step)
    return range(low, high + 1, step or 1)


def _step(values: range) -> int:
    return values.step if values[0] != values[-1] else 0
