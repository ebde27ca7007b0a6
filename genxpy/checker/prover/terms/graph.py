"""Terms: what a lane or a whole vector holds, as a node of a graph that both functions share."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from copy import copy
from enum import IntEnum
from typing import Any, TypeAlias, TypeVar

from genxpy.genx import Operation
from genxpy.genx.catalogue import opcodes
from genxpy.ir import DataLayout, FloatType, IntType, PointerType, Type, Undef, Value
from genxpy.semantics.entry import Exactness, Meaning, Site
from genxpy.semantics.float_modes import DEFAULT, FloatMode
from genxpy.semantics.table import entry_of

Node: TypeAlias = tuple[Any, ...]
"""A `Head`, then the number of each operand."""
Row: TypeAlias = tuple[int, ...]
"""The terms of a value: one for a scalar or a vector, and those of its members for a struct."""

_T = TypeVar("_T")

TOKEN_BITS = 32
"""The nominal width of what is no number: a state of memory, a place in the code."""
_SYMMETRIC = ("eq", "oeq", "one", "ord")  # predicates; the equalities turn the others into these
MAY_BE_UNDEF, MAY_BE_POISON = 1, 2
_TRANSPARENT = (
    "pure",
    "lane",
    "space",
    "at",
    "group",
)  # calls that pass on the undef and poison they get
_CHOOSING = ("select", "flagged")


class Unsupported(Exception):
    """The prover gives up. The text says why."""


class Kind(IntEnum):
    CONSTANT = 0
    UNDEF = 1
    POISON = 2
    INPUT = 3
    """The same on both sides: a lane of an argument, a global's address, the first memory."""
    LOOP = 4
    """Belongs to a loop of one side: a lane of a phi, being in the loop, or an edge to it."""
    FRESH = 5
    """A `freeze` or an `alloca`: no two are the same, and each has one counterpart at most."""
    OPERATION = 6
    """One lane of an operation of the table."""
    MOVE = 7
    """Chooses among its operands, or regroups their bits."""
    LANES = 8
    """Moves the lanes of whole vectors."""
    CALL = 9
    """Some function of its operands, or a part of the result of one."""


class Head:
    """What a term does with its operands. Interned, so `is` compares."""

    __slots__ = (
        "bare", "bits", "code", "commutes", "count", "detail", "doubt", "flags", "flushes",
        "is_lazy", "kind", "meaning", "name", "scalar", "traits", "types",
    )  # fmt: skip
    kind: Kind
    name: str
    bits: int
    """Of one lane."""
    count: int
    """The lanes of a whole vector; 0 for anything else."""
    scalar: Head
    """If it does the same to each lane, the head for one. A scalar operand serves every lane."""
    is_lazy: bool
    """Whether a lane of it is left as `at`, until a proof needs more."""
    detail: Any
    flags: frozenset[Hashable]
    """Promises. To drop one is always right."""
    bare: Head
    """The same without flags."""
    code: int
    """Equal for heads that could stand for each other on the two sides."""
    commutes: bool
    doubt: int
    """Whether it can itself be the source of undef or poison."""
    meaning: Meaning | None
    flushes: bool
    """Whether denormals and infinities may be treated otherwise than `meaning` says."""
    traits: frozenset[str]
    types: tuple[Type, ...]
    """Of an operation: the scalar type of its result, then of each operand."""


class Terms:
    """A term's operands have smaller numbers than it has."""

    def __init__(self, layout: DataLayout) -> None:
        self.layout = layout
        self.nodes: list[Node] = []
        self.shapes: list[int] = []
        """A hash of each term that ignores flags and sides. It only guides the search."""
        self.doubts: list[int] = []
        self.numbers: dict[int, int] = {}
        """The bits of each term that is a constant."""
        self.splats: dict[int, int] = {}
        """The lane of each vector whose lanes are all the same."""
        self._literals: set[int] = set()
        self._spreads: dict[tuple[int, int], int] = {}
        self._terms: dict[Node, int] = {}
        self._heads: dict[Hashable, Head] = {}
        self._constants: dict[tuple[int, int], int] = {}
        self.false, self.true = self.constant(1, 0), self.constant(1, 1)

    def head(
        self,
        kind: Kind,
        name: str,
        bits: int,
        detail: Hashable = None,
        flags: frozenset[Hashable] = frozenset(),
        doubt: int = 0,
        count: int = 0,
    ) -> Head:
        key = (kind, name, bits, detail, flags, doubt, count)
        head = self._heads.get(key)
        if head is None:
            head = self._heads[key] = Head()
            head.kind, head.name, head.bits, head.detail = kind, name, bits, detail
            head.flags, head.commutes, head.flushes = flags, False, False
            head.doubt = doubt | MAY_BE_POISON * bool(flags)
            head.meaning, head.types, head.traits = None, (), frozenset()
            head.count, head.scalar, head.is_lazy = count, head, name != "regroup"
            head.bare = head
            if flags:
                head.bare = self.head(kind, name, bits, detail, doubt=doubt, count=count)
            if kind is Kind.LOOP or kind is Kind.FRESH:
                head.code = -bits - (count << 24)
            else:
                head.code = head.bare.code if flags else len(self._heads)
        return head

    def each(self, scalar: Head, count: int) -> Head:
        """The head that applies `scalar` to each of so many lanes."""
        head = self._heads.get((scalar, count))
        if head is None:
            head = self._heads[scalar, count] = copy(scalar)
            head.count, head.code = count, len(self._heads)
            head.bare = self.each(scalar.bare, count) if scalar.flags else head
            head.code = head.bare.code
            # Integer arithmetic has a normal form, which is worth having at once.
            floats = any(isinstance(type, FloatType) for type in scalar.types)
            head.is_lazy = floats or scalar.kind is Kind.CALL or scalar.name in _CHOOSING
        return head

    def operation(
        self,
        name: str,
        types: tuple[Type, ...],
        flags: frozenset[Hashable] = frozenset(),
        immediates: tuple[Value, ...] = (),
        record: Operation | None = None,
        mode: FloatMode = DEFAULT,
    ) -> Head:
        """The head for one lane of an opcode or a `record`. A compare's name has its predicate.

        The table knows the default float mode alone, so in another the head may have no meaning.
        """
        opcode, _, predicate = name.partition(" ")
        record, types = record or opcodes()[opcode], tuple([_without_pointee(t) for t in types])
        bits, doubt = self.layout.bits(types[0]), MAY_BE_POISON * ("makes-poison" in record.traits)
        head = self.head(Kind.OPERATION, name, bits, (types, immediates, mode), flags, doubt)
        if not head.types:
            head.types, head.traits = types, record.traits
            head.flushes = mode._replace(rounding="RTE") != DEFAULT
            commutes = "commutative" in record.traits or predicate in _SYMMETRIC
            head.commutes = commutes and len(types) == 3 and types[1] is types[2]
            operands = (*map(Undef, types[1:]), *immediates)
            words = tuple(sorted(flag for flag in flags if isinstance(flag, str)))
            if (entry := entry_of(record)) and is_exact(entry.exactness, mode):
                head.meaning = entry.build(Site(types[0], operands, words, predicate, self.layout))
            if flags:
                self.operation(name, types, immediates=immediates, record=record, mode=mode)
        return head

    def integer(self, name: str, bits: int, flags: Iterable[Hashable] = ()) -> Head:
        """The head of a binary operation on integers, or of a compare."""
        key = (name, bits, frozenset(flags))
        if key not in self._heads:
            type = IntType(bits)
            result = IntType(1) if name.startswith("icmp") else type
            self._heads[key] = self.operation(name, (result, type, type), key[2])
        return self._heads[key]

    def term(self, node: Node) -> int:
        """The number of this very node. `Algebra.make` simplifies it first."""
        found = self._terms.get(node)
        if found is not None:
            return found
        head, shapes, doubts = node[0], self.shapes, self.doubts
        if head.commutes:
            _, x, y = node
            found = self._terms.get((head, y, x))
            if found is not None:
                return found
            shape, doubt = hash((head.code, shapes[x] + shapes[y])), doubts[x] | doubts[y]
        else:
            shape, doubt = hash((head.code, *[shapes[x] for x in node[1:]])), 0
            if Kind.OPERATION <= head.kind <= Kind.LANES or head.name in _TRANSPARENT:
                for operand in node[1:]:
                    doubt |= doubts[operand]
        found = self._terms[node] = len(shapes)
        if head.kind <= Kind.POISON:
            self._literals.add(found)
        self.nodes.append(node)
        shapes.append(shape)
        doubts.append(doubt | head.doubt)
        return found

    def constant(self, bits: int, number: int) -> int:
        key = (bits, number & (1 << bits) - 1)
        found = self._constants.get(key)
        if found is None:
            found = self._constants[key] = self.term((self.head(Kind.CONSTANT, "constant", *key),))
            self.numbers[found] = key[1]
        return found

    def undef(self, bits: int) -> int:
        return self.term((self.head(Kind.UNDEF, "undef", bits, doubt=MAY_BE_UNDEF),))

    def poison(self, bits: int) -> int:
        return self.term((self.head(Kind.POISON, "poison", bits, doubt=MAY_BE_POISON),))

    def input(
        self, name: str, bits: int, detail: Hashable = None, doubt: int = 0, count: int = 0
    ) -> int:
        return self.term((self.head(Kind.INPUT, name, bits, detail, doubt=doubt, count=count),))

    def group(self, parts: Sequence[int]) -> int:
        """Many terms as one operand."""
        if len(parts) == 1:
            return parts[0]
        return self.term((self.head(Kind.CALL, "group", TOKEN_BITS, len(parts)), *parts))

    def lanes(self, lanes: Sequence[int]) -> int:
        """The vector of these scalars."""
        if len(lanes) == 1:
            return lanes[0]
        head = self.head(Kind.LANES, "lanes", self.bits(lanes[0]), count=len(lanes))
        found, distinct = self.term((head, *lanes)), set(lanes)
        if len(distinct) == 1:
            self.splats[found] = lanes[0]
        if self.are_literal(distinct):
            self._literals.add(found)
        return found

    def spread(self, term: int, count: int) -> int:
        """A scalar in each of so many lanes. A vector stays as it is."""
        if count <= 1 or self.nodes[term][0].count:
            return term
        if (term, count) not in self._spreads:
            self._spreads[term, count] = self.lanes([term] * count)
        return self._spreads[term, count]

    def unspread(self, term: int) -> int:
        """The scalar that each lane holds, or else the term itself."""
        return self.splats.get(term, term)

    def are_literal(self, terms: Iterable[int]) -> bool:
        """Whether each lane of each is a constant, undef or poison."""
        return all(map(self._literals.__contains__, terms))

    def count(self, term: int) -> int:
        count: int = self.nodes[term][0].count
        return count or 1

    def bits(self, term: int) -> int:
        bits: int = self.nodes[term][0].bits
        return bits

    def fold(
        self,
        term: int,
        known: dict[int, _T],
        combine: Callable[[int, Node], _T],
        enters: Callable[[Head], bool] = lambda _: True,
    ) -> _T:
        """Fill `known` from the leaves up to `term`, so that `combine` finds its operands there."""
        nodes, stack = self.nodes, [term]
        while stack:
            top = stack[-1]
            if top not in known:
                node = nodes[top]
                if enters(node[0]) and (missing := [x for x in node[1:] if x not in known]):
                    stack += missing
                    continue
                known[top] = combine(top, node)
            stack.pop()
        return known[term]


def is_exact(exactness: Exactness, mode: FloatMode) -> bool:
    """Whether a GPU in this mode gives the table's result, if no denormal is involved."""
    return exactness < Exactness.ROUNDED + mode.rounds_to_nearest


def _without_pointee(type: Type) -> Type:
    return PointerType(None, type.address_space) if isinstance(type, PointerType) else type
