"""Rules that keep a term's meaning exactly: its value, and when it is undef or poison.

Each takes the algebra, a head and the operands, and gives another term or `None`. A constant
operand of a commutative operation is already on the right.
"""

from __future__ import annotations

from functools import partial

from genxpy.checker.prover.terms.algebra import Algebra, Rules
from genxpy.checker.prover.terms.graph import MAY_BE_POISON, Head, Kind
from genxpy.semantics.lanes import signed_value


def ones(bits: int) -> int:
    return (1 << bits) - 1


def _logarithm(number: int | None) -> int | None:
    return number.bit_length() - 1 if number and not number & number - 1 else None


def _associative(unit: int, a: Algebra, head: Head, x: int, y: int) -> int | None:
    """x ∘ unit = x, and (x ∘ c) ∘ d = x ∘ (c ∘ d)."""
    if y not in a.numbers:
        return None
    if a.numbers[y] == unit & ones(head.bits):
        return x
    inner = a.nodes[x]
    if inner[0] is head and not head.flags and inner[2] in a.numbers:
        return a.make((head, inner[1], a.make((head, inner[2], y))))
    if head.bits == 1 and head.name == "add" and not head.flags:
        return a.invert(x)
    return None


def _subtract(a: Algebra, head: Head, x: int, y: int) -> int | None:
    """x - c = x + -c, and 0 - y = y * -1."""
    number = a.numbers.get(y)
    if number == 0:
        return x
    negation = a.operands(y, "mul")
    plain = negation and not (head.flags or negation[0].flags)
    if negation and plain and a.numbers.get(negation[2]) == ones(head.bits):
        return a.binary("add", x, negation[1])
    if not head.flags <= {"nsw"} or head.bits == 1:
        return None
    if number is not None and (number != 1 << head.bits - 1 or not head.flags):
        return a.with_number("add", x, -number, head.flags)
    return a.with_number("mul", y, -1, head.flags) if a.numbers.get(x) == 0 else None


def _shift(a: Algebra, head: Head, x: int, y: int) -> int | None:
    """x << c = x * 2**c, and (x >> c) >> d = x >> (c + d)."""
    amount = a.numbers.get(y)
    if amount is None:
        return None
    if amount == 0 or amount >= head.bits:
        return a.terms.poison(head.bits) if amount else x
    if head.name == "shl":
        same = "nsw" not in head.flags or amount < head.bits - 1
        return a.with_number("mul", x, 1 << amount, head.flags) if same else None
    inner = a.nodes[x]
    if inner[0] is head and (total := a.numbers.get(inner[2], head.bits) + amount) < head.bits:
        return a.with_number(head.name, inner[1], total, head.flags)
    return None


def _divide(a: Algebra, head: Head, x: int, y: int) -> int | None:
    """Unsigned, by 2**c: a shift or a mask."""
    power = _logarithm(a.numbers.get(y))
    if power is None or head.bits == 1:
        return None
    if head.name == "urem":
        return a.with_number("and", x, ones(power))
    if head.name == "udiv":
        return a.with_number("lshr", x, power, head.flags)
    return None if power else x


# Every compare becomes `eq`, `ult` or `slt`: whether to swap the operands, and whether to invert.
_COMPARES = {
    "icmp ne": ("icmp eq", False, True),
    **{f"icmp {s}gt": (f"icmp {s}lt", True, False) for s in "su"},
    **{f"icmp {s}ge": (f"icmp {s}lt", False, True) for s in "su"},
    **{f"icmp {s}le": (f"icmp {s}lt", True, True) for s in "su"},
    **{f"fcmp o{r}": (f"fcmp o{m}", True, False) for r, m in (("gt", "lt"), ("ge", "le"))},
    **{
        f"fcmp u{relation}": (f"fcmp o{inverse}", False, True)
        for relation, inverse in zip(
            ("eq", "ne", "lt", "le", "gt", "ge", "no"),
            ("ne", "eq", "ge", "gt", "le", "lt", "rd"),
            strict=True,
        )
    },
}


def _compare(a: Algebra, head: Head, x: int, y: int) -> int:
    name, swap, invert = _COMPARES[head.name]
    other = a.terms.operation(name, head.types, head.flags, mode=head.detail[2])
    found = a.make((other, *((y, x) if swap else (x, y))))
    return a.invert(found) if invert else found


def _less(a: Algebra, head: Head, x: int, y: int) -> int | None:
    """c < y = not y < c + 1; a bound next to an end is a test for that end."""
    bits = a.terms.bits(x)
    least = (head.name == "icmp slt") << bits - 1
    most = least - 1 & ones(bits)
    if head.flags:
        return None
    if x in a.numbers and a.numbers[x] != most:
        return a.invert(a.with_number(head.name, y, a.numbers[x] + 1))
    bound = a.numbers.get(y)
    if bound == least + 1 & ones(bits):
        return a.with_number("icmp eq", x, least)
    if bound == most:
        return a.invert(a.with_number("icmp eq", x, most))
    if bound == 1 << bits - 1 and not least:
        return a.invert(a.with_number("icmp slt", x, 0))
    return None


def _equal(a: Algebra, head: Head, x: int, y: int) -> int | None:
    """A constant moves through what can be undone: x + c = d is x = d - c."""
    number, inner = a.numbers.get(y), a.nodes[x]
    if number is None or head.flags:
        return None
    if inner[0].bits == 1:
        return x if number else a.invert(x)
    name = "" if inner[0].flags else inner[0].name
    if name in ("add", "xor") and inner[2] in a.numbers:
        other = a.numbers[inner[2]]
        return a.with_number(
            "icmp eq", inner[1], number - other if name == "add" else number ^ other
        )
    if name in ("sub", "xor") and number == 0:
        return a.binary("icmp eq", inner[1], inner[2])
    if name in ("zext", "sext"):
        bits = a.terms.bits(inner[1])
        narrow = number & ones(bits)
        widened = signed_value(narrow, bits) if name == "sext" else narrow
        if widened & ones(inner[0].bits) == number:
            return a.with_number("icmp eq", inner[1], narrow)
    return None


def _extend(a: Algebra, head: Head, x: int) -> int | None:
    inner = a.nodes[x]
    if head.flags or inner[0].flags:
        return None
    if inner[0].name in ("zext", head.name):
        return a.resize(inner[1], head.bits, signed=inner[0].name == "sext")
    narrowed = inner[0].name == "slice" and inner[0].detail == 0
    if head.name == "zext" and narrowed and a.terms.bits(inner[1]) == head.bits:
        return a.with_number("and", inner[1], ones(inner[0].bits))
    return None


def _truncate(a: Algebra, head: Head, x: int) -> int | None:
    return None if head.flags else a.slice(x, 0, head.bits)


def _select(a: Algebra, head: Head, condition: int, x: int, y: int) -> int | None:
    if condition in a.numbers:
        return x if a.numbers[condition] else y
    test = a.nodes[condition]
    if test[0].name == "xor" and not test[0].flags and test[2] in a.numbers:
        return a.make((head, test[1], y, x))
    if head.bits == 1 and x != y and x in a.numbers and y in a.numbers and not head.flags:
        return condition if a.numbers[x] else a.invert(condition)
    return None


def parts_within(a: Algebra, whole: int, first: int, bits: int) -> tuple[list[int], list[int]]:
    """The pieces of a `concat` that lie in a range of its bits, and the parts wholly outside."""
    inside, outside, start = [], [], 0
    for part in a.nodes[whole][1:]:
        end = start + a.terms.bits(part)
        low, high = max(start, first), min(end, first + bits)
        if low < high:
            inside.append(a.slice(part, low - start, high - low))
        else:
            outside.append(part)
        start = end
    return inside, outside


def _slice(a: Algebra, head: Head, x: int) -> int | None:
    terms, inner, first, bits = a.terms, a.nodes[x], head.detail, head.bits
    source = inner[0]
    if source.bits == bits:
        return x
    if x in a.numbers:
        return terms.constant(bits, a.numbers[x] >> first)
    if source.kind is Kind.UNDEF or source.kind is Kind.POISON:
        return terms.undef(bits) if source.kind is Kind.UNDEF else terms.poison(bits)
    if source.name == "slice":
        return a.slice(inner[1], source.detail + first, bits)
    if source.name == "concat":  # one poison part would spoil the others
        inside, outside = parts_within(a, x, first, bits)
        if not any(terms.doubts[part] & MAY_BE_POISON for part in outside):
            return a.concat(inside)
    elif source.name in ("zext", "sext") and not source.flags:
        if first + bits <= terms.bits(inner[1]):
            return a.slice(inner[1], first, bits)
        if first == 0:
            return a.resize(inner[1], bits, signed=source.name == "sext")
    return None


def _adjoin(a: Algebra, low: int, high: int) -> int | None:
    """One part that stands for two neighbours."""
    terms, below, above = a.terms, a.nodes[low], a.nodes[high]
    first, second = below[0], above[0]
    if first.kind is not second.kind:
        return None
    bits = first.bits + second.bits
    if first.kind is Kind.CONSTANT:
        return terms.constant(bits, a.numbers[low] | a.numbers[high] << first.bits)
    if first.kind is Kind.UNDEF:
        return terms.undef(bits)
    if first.name == second.name == "slice" and below[1] == above[1]:
        touching = first.detail + first.bits == second.detail
        return a.slice(below[1], first.detail, bits) if touching else None
    return None


def _concat(a: Algebra, head: Head, *given: int) -> int | None:
    parts: list[int] = []
    for whole in given:
        node = a.nodes[whole]
        if node[0].kind is Kind.POISON:
            return a.terms.poison(head.bits)
        for part in node[1:] if node[0].name == "concat" else (whole,):
            joined = _adjoin(a, parts[-1], part) if parts else None
            if joined is None:
                parts.append(part)
            else:
                parts[-1] = joined
    return parts[0] if len(parts) == 1 else a.terms.term((head, *parts))


def _advance(a: Algebra, head: Head, pointer: int, offset: int) -> int | None:
    """Constant steps add up; under `inbounds`, only those in one direction."""
    number, inner = a.numbers.get(offset), a.nodes[pointer]
    if number == 0:
        return pointer
    if number is not None and inner[0] is head and inner[2] in a.numbers:
        total = number + a.numbers[inner[2]]
        if not head.flags or total < 1 << head.bits - 1:
            return a.make((head, inner[1], a.terms.constant(head.bits, total)))
    return None


EQUALITIES: Rules = {
    **{name: partial(_associative, 0) for name in ("add", "or", "xor")},
    "mul": partial(_associative, 1),
    "and": partial(_associative, -1),
    "sub": _subtract,
    **dict.fromkeys(("shl", "lshr", "ashr"), _shift),
    **dict.fromkeys(("udiv", "urem", "sdiv"), _divide),
    **dict.fromkeys(_COMPARES, _compare),
    **dict.fromkeys(("icmp ult", "icmp slt"), _less),
    "icmp eq": _equal,
    **dict.fromkeys(("zext", "sext"), _extend),
    "trunc": _truncate,
    "select": _select,
    "slice": _slice,
    "concat": _concat,
    "advance": _advance,
}
