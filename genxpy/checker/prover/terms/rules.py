"""The notation of the algebra's rules: how one is read, matched against a term, and built.

    Rule("shl[F] x C", "mul[F] x (shl 1 C)", when=lambda C, W: C < W - 1)

| spelling | stands for |
|---|---|
| `x`, `C`, `-1`, `MIN`, `undef` | any term; any constant; that constant |
| `add`, `icmp_eq` | that operation without flags |
| `add[nsw]`, `add[*]`, `add[F]` | with just that flag; with any; with any, which are then `F` |
| `x:N`, `zext:N` | a width. The root has `W`; an operand, that of the one before or of its user |
| `slice@A` | the bits from `A` up |

A keyword in capitals computes a constant or flags, and gives `None` to decline. One that names a
term, or is `result`, gives the least and the greatest value that the term may have. Each of these
functions, and `when`, takes the constants, widths and flags that it names.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import product
from typing import Any, NamedTuple, TypeAlias

from genxpy.checker.prover.terms.graph import Head, Kind, Node, Terms
from genxpy.genx.catalogue import builtin_catalogue, opcodes
from genxpy.ir import IntType

Bindings: TypeAlias = dict[str, Any]

_WORD = re.compile(r"([-\w.]+)(?:\[(.*)\])?(?:@(\w+))?(?::(\w+))?")
_MOVES = ("select", "slice", "concat", "advance", "flagged")
_LITERALS = ("undef", "poison")


class Pattern(NamedTuple):
    name: str
    width: str
    flags: str = ""
    first: str = ""
    operands: tuple[Pattern, ...] = ()

    @property
    def is_variable(self) -> bool:
        return len(self.name) == 1 and self.name.islower()

    @property
    def head_name(self) -> str | None:
        """The name that the head of a matching term has; `None` if any will do."""
        if self.operands or self.name in _LITERALS:
            return self.name
        return None if self.is_variable else "constant"

    def walk(self) -> Iterator[Pattern]:
        yield self
        for operand in self.operands:
            yield from operand.walk()


def _parse(words: list[str], width: str) -> Pattern:
    """Takes one word from the end of `words`, or all up to a closing bracket."""
    word = words.pop()
    is_operation = word == "("
    found = _WORD.fullmatch(words.pop() if is_operation else word)
    assert found
    name, flags, first, own = found.groups("")
    operands: list[Pattern] = []
    width = inherited = own or width
    while is_operation and words[-1] != ")":
        is_condition = name == "select" and not operands
        operands.append(_parse(words, "1" if is_condition else inherited))
        inherited = inherited if is_condition else operands[-1].width
    if is_operation:
        words.pop()
    return Pattern(name.replace("_", " "), width, flags, first, tuple(operands))


def parse(text: str) -> Pattern:
    text = f"({text})" if " " in text else text
    return _parse(re.findall(r"[()]|[^\s()]+", text)[::-1], "W")


def _orders(pattern: Pattern) -> list[Pattern]:
    """The pattern, with the operands of each commutative operation in either order."""
    found = [pattern._replace(operands=each) for each in product(*map(_orders, pattern.operands))]
    record = opcodes().get(pattern.name) or builtin_catalogue().operation(pattern.name)
    commutes = pattern.name == "icmp eq" or (record and "commutative" in record.traits)
    if commutes and pattern.operands[1].head_name != "constant":  # which is kept on the right
        found += [each._replace(operands=each.operands[::-1]) for each in found]
    return list(dict.fromkeys(found))


def number_of(word: str, bits: int, known: Bindings) -> int:
    """A literal, or what a name is bound to."""
    least = 1 << bits - 1
    number = {"MIN": least, "MAX": least - 1}.get(word, known.get(word))
    return (int(word) if number is None else int(number)) & (1 << bits) - 1


def _call(function: Callable[..., Any], known: Bindings) -> Any:
    code = function.__code__
    return function(*[known[name] for name in code.co_varnames[: code.co_argcount]])


class Rule:
    def __init__(self, old: str, new: str, **functions: Callable[..., Any]) -> None:
        self.text, self.functions = f"{old} -> {new}", functions
        self.old, self.new = parse(old), parse(new)

    def __repr__(self) -> str:
        return self.text

    def admits(self, known: Bindings) -> bool:
        """Whether `when` holds. Adds the computed constants to `known`."""
        if "when" in self.functions and not _call(self.functions["when"], known):
            return False
        for name, function in self.functions.items():
            if name.isupper():
                known[name] = _call(function, known)
                if known[name] is None:
                    return False
        return True

    def limits(self, known: Bindings) -> dict[str, tuple[int, int]]:
        functions = self.functions.items()
        return {n: _call(f, known) for n, f in functions if n.islower() and n != "when"}

    def repeated(self) -> list[str]:
        """The terms that the old form uses more than once."""
        names = [part.name for part in self.old.walk() if part.is_variable]
        return [name for name in dict.fromkeys(names) if names.count(name) > 1]


class Rules:
    """Rules in the order in which they are tried."""

    def __init__(self, rules: Iterable[Rule]) -> None:
        self.rules = list(rules)
        self._offers: dict[tuple[str, ...], list[tuple[Rule, Pattern]]] = {}

    def matches(self, terms: Terms, node: Node) -> Iterator[tuple[Rule, Bindings]]:
        nodes = terms.nodes
        names = (node[0].name, *[nodes[x][0].name for x in node[1:]])
        offers = self._offers.get(names)
        if offers is None:
            offers = self._offers[names] = [
                (rule, order)
                for rule in self.rules
                if rule.old.name == names[0] and len(rule.old.operands) == len(names) - 1
                for order in _orders(rule.old)
                if all(
                    x.head_name in (None, n) for x, n in zip(order.operands, names[1:], strict=True)
                )
            ]
        for rule, pattern in offers:
            known: Bindings = {"1": 1, "0": 0}
            if _match_node(terms, pattern, node, known) and rule.admits(known):
                yield rule, known


def _match_node(terms: Terms, pattern: Pattern, node: Node, known: Bindings) -> bool:
    head, (name, width, flags, first, operands) = node[0], pattern
    if head.name != name or len(node) != len(operands) + 1:
        return False
    if flags.isupper():
        if known.setdefault(flags, head.flags) != head.flags:
            return False
    elif flags != "*" and head.flags != frozenset(flags.split()):
        return False
    if first and known.setdefault(first, head.detail) != head.detail:
        return False
    return known.setdefault(width, head.bits) == head.bits and all(
        _match(terms, part, x, known) for part, x in zip(operands, node[1:], strict=True)
    )


def _match(terms: Terms, pattern: Pattern, term: int, known: Bindings) -> bool:
    node, name = terms.nodes[term], pattern.name
    if pattern.operands or name in _LITERALS:
        return _match_node(terms, pattern, node, known)
    if known.setdefault(pattern.width, bits := node[0].bits) != bits:
        return False
    if pattern.is_variable:
        return bool(known.setdefault(name, term) == term)
    number = terms.numbers.get(term)
    if number is not None and len(name) == 1 and name.isupper():
        return bool(known.setdefault(name, number) == number)
    return number is not None and number == number_of(name, bits, known)


def build(
    terms: Terms, pattern: Pattern, known: Bindings, make: Callable[[Node], int], root: Head
) -> int:
    """The term for a pattern. An operation on floats takes its types and mode from `root`."""
    name, bits = pattern.name, known[pattern.width]
    if not pattern.operands:
        if pattern.is_variable:
            return int(known[name])
        if name in _LITERALS:
            return terms.undef(bits) if name == "undef" else terms.poison(bits)
        return terms.constant(bits, number_of(name, bits, known))
    operands = [build(terms, part, known, make, root) for part in pattern.operands]
    flags = frozenset(known.get(pattern.flags, pattern.flags.split()))
    if name in _MOVES:
        head = terms.head(Kind.MOVE, name, bits, known.get(pattern.first), flags)
    elif name.startswith(("fcmp", "fneg")):
        head = terms.operation(name, root.types, flags, mode=root.detail[2])
    else:
        types = tuple([IntType(n) for n in (bits, *map(terms.bits, operands))])
        head = terms.operation(name, types, flags, record=builtin_catalogue().operation(name))
    return make((head, *operands))
