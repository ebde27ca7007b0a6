"""Builds terms in a normal form.

Two kinds of rule apply. An *equality* keeps a term's meaning, undef and poison included, and serves
both sides. A *refinement* may make a term more defined, so it is only ever applied to BEFORE.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable

from genxpy.checker.prover.terms.graph import MAY_BE_POISON, Head, Kind, Node, Terms
from genxpy.checker.prover.terms.identities import EQUALITIES, REFINEMENTS
from genxpy.checker.prover.terms.pieces import joined, parts_within
from genxpy.checker.prover.terms.rules import build
from genxpy.ir import BFLOAT, FloatType, Type
from genxpy.semantics.floats import in_class
from genxpy.semantics.lanes import Lanes
from genxpy.semantics.python_bits import PythonBits

_MOST_REFINEMENTS = 4  # of one term, in a row
_UNUSUAL = 0x297  # classes of `llvm.is.fpclass`


class Algebra:
    """Applies the equalities."""

    def __init__(self, terms: Terms) -> None:
        self.terms, self.nodes, self.numbers = terms, terms.nodes, terms.numbers
        self.made: dict[Node, int] = {}
        self._simplest: dict[int, int] = {}

    def make(self, node: Node) -> int:
        """A lanewise operation. Its operands may be whole vectors, and then so is the result."""
        found = self.made.get(node)
        if found is None:
            found = self.made[node] = self._build(node)
        return found

    def _build(self, node: Node) -> int:
        terms, nodes = self.terms, self.nodes
        count = node[0].count or max([nodes[x][0].count for x in node[1:]])
        if not count:
            return self._normal(node)
        head, operands = node[0].scalar, [terms.unspread(x) for x in node[1:]]
        if not any(nodes[x][0].count for x in operands):
            return terms.spread(self.make((head, *operands)), count)
        if terms.are_literal(operands):
            rows = [nodes[terms.spread(x, count)][1:] for x in operands]
            return terms.lanes([self.make((head, *lane)) for lane in zip(*rows, strict=True)])
        return terms.spread(self._normal((terms.each(head, count), *operands)), count)

    def _normal(self, node: Node) -> int:
        head, numbers, terms = node[0], self.numbers, self.terms
        if head.kind is Kind.OPERATION:
            if node[1] in numbers:
                if (folded := self._fold(node)) is not None:
                    return folded
                if head.commutes and node[2] not in numbers:
                    node = (head, node[2], node[1])
            for operand in node[1:]:
                if self.nodes[operand][0].kind is Kind.POISON and head.meaning:
                    return terms.poison(head.bits)
        elif head.name == "concat":
            return joined(terms, self.slice, head, node[1:])
        elif (parts := self._sliced_concat(node)) and not any(
            terms.doubts[part] & MAY_BE_POISON for part in parts[1]
        ):  # one poison part would spoil the others
            return self.concat(parts[0])
        for rule, known in EQUALITIES.matches(terms, node):
            return build(terms, rule.new, known, self.make, head)
        return terms.term(node)

    def _sliced_concat(self, node: Node) -> tuple[list[int], list[int]] | None:
        head = node[0]
        if head.name != "slice" or self.nodes[node[1]][0].name != "concat":
            return None
        return parts_within(self.terms, self.slice, node[1], head.detail, head.bits)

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
        terms, node = self.terms, self.nodes[term]
        head = node[0]
        if "copy" in head.traits and "hint" in head.traits:
            return terms.spread(node[1], head.count)
        if parts := self._sliced_concat(node):
            return self.concat(parts[0])
        if _computes(head):
            for rule, known in REFINEMENTS.matches(terms, node):
                return terms.spread(build(terms, rule.new, known, self.make, head), head.count)
        if head.flags and head.kind is Kind.OPERATION:
            plain = self.make((head.bare, *node[1:]))
            return None if self.nodes[plain][0] is head.bare else plain
        return None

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

    def select(self, condition: int, if_true: int, if_false: int) -> int:
        return self.move("select", self.terms.bits(if_true), None, condition, if_true, if_false)

    def slice(self, x: int, first: int, bits: int) -> int:
        return x if bits == self.terms.bits(x) else self.move("slice", bits, first, x)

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

    def __init__(self, exact: Algebra) -> None:
        """So far, the terms of `exact` are those of AFTER."""
        super().__init__(exact.terms)
        self._exact, self.has_refined = exact, False
        self._kept = set(self.terms.shapes)
        # A change further up alters a term's shape, so what AFTER could still simplify is known
        # by its outline.
        self._outlines = {
            self._outline(node)
            for node in self.nodes
            if _computes(node[0]) and any(REFINEMENTS.matches(self.terms, node))
        }

    def _outline(self, node: Node) -> tuple[int, ...]:
        return node[0].code, *[self.nodes[operand][0].code for operand in node[1:]]

    def _build(self, node: Node) -> int:
        term, shapes = self._exact.make(node), self.terms.shapes
        for _ in range(_MOST_REFINEMENTS):
            if shapes[term] in self._kept or self._outline(self.nodes[term]) in self._outlines:
                break
            simpler = self._exact.refined(term)
            if simpler is None:
                break
            term, self.has_refined = simpler, True
        return term
