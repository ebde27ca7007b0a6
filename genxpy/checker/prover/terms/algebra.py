"""Builds terms in a normal form.

Two kinds of rule apply. An *equality* keeps a term's meaning, undef and poison included, and serves
both sides. A *refinement* may make a term more defined, so it is only ever applied to BEFORE.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Set

from genxpy.checker.prover.terms.graph import Head, Kind, Node, Terms
from genxpy.ir import BFLOAT, FloatType, Type
from genxpy.semantics.floats import in_class
from genxpy.semantics.lanes import Lanes
from genxpy.semantics.python_bits import PythonBits

Rules = dict[str, Callable[..., "int | None"]]
"""By the name of a head. A rule takes the algebra, the head and the operands."""

_MOST_REFINEMENTS = 4  # of one term, in a row
_UNUSUAL = 0x297  # classes of `llvm.is.fpclass`


class Algebra:
    """Applies the equalities."""

    def __init__(self, terms: Terms, equalities: Rules, refinements: Rules) -> None:
        self.terms, self._equalities, self._refinements = terms, equalities, refinements
        self.nodes, self.numbers = terms.nodes, terms.numbers
        self.made: dict[Node, int] = {}
        self._simplest: dict[int, int] = {}

    def make(self, node: Node) -> int:
        found = self.made.get(node)
        if found is None:
            found = self.made[node] = self._build(node)
        return found

    def _build(self, node: Node) -> int:
        head, numbers = node[0], self.numbers
        if head.kind is Kind.OPERATION:
            if node[1] in numbers:
                if (folded := self._fold(node)) is not None:
                    return folded
                if head.commutes and node[2] not in numbers:
                    node = (head, node[2], node[1])
            for operand in node[1:]:
                if self.nodes[operand][0].kind is Kind.POISON and head.meaning:
                    return self.terms.poison(head.bits)
        rule = self._equalities.get(head.name)
        found = rule(self, *node) if rule else None
        return self.terms.term(node) if found is None else found

    def _fold(self, node: Node) -> int | None:
        head, terms = node[0], self.terms
        if head.meaning is None or not all(x in self.numbers for x in node[1:]):
            return None
        if not head.flags <= TABLE_FLAGS:  # `nnan` and its kin could make it poison
            return None
        operands = [Lanes(PythonBits(terms.bits(x), (self.numbers[x],))) for x in node[1:]]
        if head.meaning.hazard and not head.meaning.hazard(*operands).is_zero():
            return None
        result = head.meaning.apply(*operands)
        if head.flushes and any(map(_is_unusual, head.types, (result, *operands))):
            return None
        if result.poison:
            return terms.poison(head.bits)
        return None if result.undef else terms.constant(head.bits, result.value.values[0])

    def refined(self, term: int) -> int | None:
        """A simpler term that refines `term`, if a rule finds one."""
        node = self.nodes[term]
        head = node[0]
        if "copy" in head.traits and "hint" in head.traits:
            return int(node[1])
        rule = self._refinements.get(head.name)
        found = rule(self, *node) if rule else None
        if found is None and head.flags and head.kind is Kind.OPERATION:
            plain = self.make((head.bare, *node[1:]))
            return None if self.nodes[plain][0] is head.bare else plain
        return found

    def simplest(self, term: int) -> int:
        """What is left of `term` after every refinement, of it and of its operands."""
        return self.terms.fold(term, self._simplest, self._simplify, _computes)

    def _simplify(self, term: int, node: Node) -> int:
        if not _computes(node[0]):
            return term
        term = self.make((node[0], *[self._simplest[operand] for operand in node[1:]]))
        for _ in range(_MOST_REFINEMENTS):
            simpler = self.refined(term)
            if simpler is None:
                break
            term = simpler
        return term

    # Shorthands

    def operands(self, term: int, name: str) -> Node | None:
        """The node of `term`, if its head has this name."""
        node = self.nodes[term]
        return node if node[0].name == name else None

    def binary(self, name: str, x: int, y: int, flags: Iterable[Hashable] = ()) -> int:
        return self.make((self.terms.integer(name, self.terms.bits(x), flags), x, y))

    def with_number(self, name: str, x: int, number: int, flags: Iterable[Hashable] = ()) -> int:
        return self.binary(name, x, self.terms.constant(self.terms.bits(x), number), flags)

    def invert(self, x: int) -> int:
        return self.with_number("xor", x, -1)

    def move(self, name: str, bits: int, detail: Hashable, *operands: int) -> int:
        return self.make((self.terms.head(Kind.MOVE, name, bits, detail), *operands))

    def select_head(self, bits: int) -> Head:
        return self.terms.head(Kind.MOVE, "select", bits)

    def select(self, condition: int, if_true: int, if_false: int) -> int:
        return self.make((self.select_head(self.terms.bits(if_true)), condition, if_true, if_false))

    def slice(self, x: int, first: int, bits: int) -> int:
        return self.move("slice", bits, first, x)

    def concat(self, parts: list[int]) -> int:
        """The first part gives the lowest bits."""
        return self.move("concat", sum(map(self.terms.bits, parts)), None, *parts)

    def resize(self, x: int, bits: int, *, signed: bool = False) -> int:
        have = self.terms.bits(x)
        if bits <= have:
            return self.slice(x, 0, bits)
        types = (self.terms.integer("add", bits).types[0], self.terms.integer("add", have).types[0])
        return self.make((self.terms.operation("sext" if signed else "zext", types), x))


def _is_unusual(type: Type, lanes: Lanes[PythonBits]) -> bool:
    """Whether it may be a denormal, an infinity or a NaN. An integer may hide a bfloat."""
    if isinstance(type, FloatType) and not in_class(_UNUSUAL, type, lanes.value).is_zero():
        return True
    return lanes.value.width == 16 and not in_class(_UNUSUAL, BFLOAT, lanes.value).is_zero()


def _computes(head: Head) -> bool:
    return head.kind is Kind.OPERATION or head.kind is Kind.MOVE


TABLE_FLAGS = frozenset({"nsw", "nuw", "exact", "disjoint", "nneg", "samesign"})
"""The flags whose poison the table computes."""


class Refining(Algebra):
    """Builds the terms of BEFORE, and simplifies those that AFTER seems not to have kept."""

    def __init__(self, exact: Algebra, kept: Set[int]) -> None:
        super().__init__(exact.terms, exact._equalities, exact._refinements)
        self._exact = exact
        self._kept = kept

    def _build(self, node: Node) -> int:
        term, shapes = self._exact.make(node), self.terms.shapes
        for _ in range(_MOST_REFINEMENTS):
            simpler = None if shapes[term] in self._kept else self._exact.refined(term)
            if simpler is None:
                break
            term = simpler
        return term
