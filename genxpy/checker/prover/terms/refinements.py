"""Rules that may make a term more defined, such as x - x → 0. They are for BEFORE alone.

Each takes the algebra, a head and the operands, and gives another term or `None`.
"""

from __future__ import annotations

from collections.abc import Hashable

from genxpy.checker.prover.terms.algebra import Algebra, Rules
from genxpy.checker.prover.terms.equalities import ones, parts_within
from genxpy.checker.prover.terms.graph import Head, Kind, Node
from genxpy.checker.prover.terms.indirect import resolve
from genxpy.semantics.lanes import signed_value


def _is_undef(a: Algebra, *operands: int) -> bool:
    return any(a.nodes[x][0].kind is Kind.UNDEF for x in operands)


def _other(node: Node | None, operand: int) -> int | None:
    """What a commutative node holds beside `operand`."""
    if node is None or operand not in node[1:]:
        return None
    other: int = node[2] if node[1] == operand else node[1]
    return other


def _are_inverse(a: Algebra, x: int, y: int) -> bool:
    everything = a.terms.constant(a.terms.bits(x), -1)
    return everything in (_other(a.operands(x, "xor"), y), _other(a.operands(y, "xor"), x))


def _merge_constants(a: Algebra, head: Head, x: int, y: int) -> int | None:
    """(x ∘ c) ∘ d → x ∘ (c ∘ d), with the flags that both have and that c ∘ d keeps."""
    inner = a.operands(x, head.name)
    if inner is None or y not in a.numbers or inner[2] not in a.numbers:
        return None
    flags: list[Hashable] = [
        flag
        for flag in ("nsw", "nuw", "disjoint")
        if flag in head.flags & inner[0].flags
        and a.binary(head.name, inner[2], y, [flag]) in a.numbers
    ]
    return a.binary(head.name, inner[1], a.binary(head.name, inner[2], y), flags)


def _add(a: Algebra, head: Head, x: int, y: int) -> int | None:
    if _is_undef(a, x, y):
        return a.terms.undef(head.bits)
    for first, second in ((x, y), (y, x)):
        if (difference := a.operands(first, "sub")) and difference[2] == second:
            return int(difference[1])
        if _other(a.operands(first, "mul"), second) == a.terms.constant(head.bits, -1):
            return a.terms.constant(head.bits, 0)
    return _merge_constants(a, head, x, y)


def _subtract(a: Algebra, head: Head, x: int, y: int) -> int | None:
    if x == y or _is_undef(a, x, y):
        return a.terms.undef(head.bits) if _is_undef(a, x, y) else a.terms.constant(head.bits, 0)
    if (difference := a.operands(y, "sub")) and difference[1] == x:
        return int(difference[2])
    return _other(a.operands(x, "add"), y)


def _multiply(a: Algebra, head: Head, x: int, y: int) -> int | None:
    if a.numbers.get(y) == 0 or _is_undef(a, x, y):
        return a.terms.constant(head.bits, 0)
    return _merge_constants(a, head, x, y)


def _and_or(a: Algebra, head: Head, x: int, y: int) -> int | None:
    decisive = a.terms.constant(head.bits, -(head.name == "or"))
    if y == decisive or _is_undef(a, x, y) or _are_inverse(a, x, y):
        return decisive
    if x == y:
        return x
    dual = "and" if head.name == "or" else "or"
    for first, second in ((x, y), (y, x)):
        if _other(a.operands(first, dual), second) is not None:
            return second
        if _other(a.operands(first, head.name), second) is not None:
            return first
    return _merge_constants(a, head, x, y)


def _xor(a: Algebra, head: Head, x: int, y: int) -> int | None:
    if _is_undef(a, x, y):
        return a.terms.undef(head.bits)
    if x == y or _are_inverse(a, x, y):
        return a.terms.constant(head.bits, -(x != y))
    found = _other(a.operands(x, "xor"), y)
    return _other(a.operands(y, "xor"), x) if found is None else found


def _shift(a: Algebra, head: Head, x: int, y: int) -> int | None:
    if a.numbers.get(x) == 0 or (head.name == "ashr" and a.numbers.get(x) == ones(head.bits)):
        return x
    inner = a.operands(x, head.name)
    if inner and y in a.numbers and inner[2] in a.numbers:
        total = a.numbers[y] + a.numbers[inner[2]]
        if total >= head.bits and head.name != "ashr":
            return a.terms.constant(head.bits, 0)
        flags = head.flags & inner[0].flags if total < head.bits else ()
        return a.with_number(head.name, inner[1], min(total, head.bits - 1), flags)
    return None


def _divide(a: Algebra, head: Head, x: int, y: int) -> int | None:
    divides = head.name.endswith("div")
    if a.numbers.get(y) == 0:
        return None
    if a.numbers.get(x) == 0 or x == y:
        return a.terms.constant(head.bits, divides and x == y)
    if head.name[0] == "s" and signed_value(a.numbers.get(y, 0), head.bits) in (1, -1):
        return a.binary("mul", x, y, ["nsw"]) if divides else a.terms.constant(head.bits, 0)
    return None


def _compare(a: Algebra, head: Head, x: int, y: int) -> int | None:
    if x == y:
        return a.terms.constant(1, head.name == "icmp eq")
    if head.name == "icmp eq":
        return None
    bits = a.terms.bits(x)
    least = (head.name == "icmp slt") << bits - 1
    never = a.numbers.get(y) == least or a.numbers.get(x) == least - 1 & ones(bits)
    return a.terms.false if never else None


def _select(a: Algebra, head: Head, condition: int, x: int, y: int) -> int | None:
    if x == y:
        return x
    if (test := a.operands(condition, "icmp eq")) and {x, y} == set(test[1:]):
        return y
    first, second = a.operands(x, "select"), a.operands(y, "select")
    if first and first[1] == condition:
        return a.make((head, condition, first[2], y))
    if second and second[1] == condition:
        return a.make((head, condition, x, second[3]))
    return None


def _slice(a: Algebra, head: Head, x: int) -> int | None:
    inner = a.nodes[x]
    if inner[0].name == "concat":
        return a.concat(parts_within(a, x, head.detail, head.bits)[0])
    if inner[0].name == "zext" and head.detail >= a.terms.bits(inner[1]):
        return a.terms.constant(head.bits, 0)
    if inner[0].flags and inner[0].name in ("zext", "sext", "trunc"):
        return a.make((head, a.make((inner[0].bare, inner[1]))))
    return None


def _extend(a: Algebra, head: Head, x: int) -> int | None:
    inner = a.nodes[x]
    if inner[0].flags and inner[0].name in ("zext", "sext"):
        return a.make((head.bare, a.make((inner[0].bare, inner[1]))))
    return a.terms.constant(head.bits, 0) if _is_undef(a, x) else None


def _negate(a: Algebra, head: Head, x: int) -> int | None:
    inner = a.operands(x, "fneg")
    return inner[1] if inner else x if _is_undef(a, x) else None


def _at_offset(a: Algebra, head: Head, x: int, y: int) -> int | None:
    """A pick or a put whose offset has become a constant, or that moves only equal lanes."""
    action = a.nodes[x] if head.name == "put" else (head, x, y)
    if action[1] in a.numbers:
        return resolve(a, (head, x, y), signed_value(a.numbers[action[1]], a.terms.bits(action[1])))
    lanes = {*a.nodes[action[2]][1:], *[y] * (head.name == "put")}
    return lanes.pop() if len(lanes) == 1 else None


REFINEMENTS: Rules = {
    "add": _add,
    "sub": _subtract,
    "mul": _multiply,
    "and": _and_or,
    "or": _and_or,
    "xor": _xor,
    **dict.fromkeys(("shl", "lshr", "ashr"), _shift),
    **dict.fromkeys(("udiv", "sdiv", "urem", "srem"), _divide),
    **dict.fromkeys(("icmp eq", "icmp ult", "icmp slt"), _compare),
    "fcmp true": lambda a, head, x, y: a.terms.true,
    "fcmp false": lambda a, head, x, y: a.terms.false,
    "select": _select,
    "slice": _slice,
    **dict.fromkeys(("zext", "sext"), _extend),
    "fneg": _negate,
    **dict.fromkeys(("pick", "put"), _at_offset),
    "flagged": lambda a, head, x: x,
}
