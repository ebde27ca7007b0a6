"""Gives terms to the instructions of a block, those with effects included.

Memory is a term too: each side effect makes a new state from the one before, and whatever reads
memory takes the state as an operand. Equal states therefore mean equal effects, in equal order.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from itertools import repeat

from genxpy.checker.initial_globals import InitialGlobals
from genxpy.checker.promises import claims, is_cooperative
from genxpy.checker.prover.encoding.arrays import Array, Arrays
from genxpy.checker.prover.encoding.computations import ComputationTerms, is_restricted
from genxpy.checker.prover.encoding.loads import Loads
from genxpy.checker.prover.terms.algebra import Algebra
from genxpy.checker.prover.terms.graph import (
    MAY_BE_POISON,
    MAY_BE_UNDEF,
    TOKEN_BITS,
    Kind,
    Node,
    Row,
    is_exact,
)
from genxpy.checker.prover.terms.places import Fact
from genxpy.checker.spelling import PROMISES, Spelling
from genxpy.genx import Operation
from genxpy.ir import (
    I64,
    Alloca,
    ArrayType,
    Call,
    Effect,
    Function,
    Instruction,
    Load,
    RegionCall,
    Store,
    StructType,
    Value,
    WrRegion,
    effect,
    is_debug_intrinsic,
    names_register,
)
from genxpy.ir.instructions.pinning import has_implicit_masks
from genxpy.semantics.entry import Meaning
from genxpy.semantics.float_modes import DEFAULT, depends_on_mode, mode_of, mode_varies
from genxpy.semantics.lanes import Lanes
from genxpy.semantics.python_bits import PythonBits
from genxpy.semantics.table import meaning, operation_name

# The widths of the fields in which a thread gets its ids.
_ID_BITS = {"group-id": 32, "local-id": 16}


class InstructionTerms:
    """`state`, `guard` and `place` say where it is: after which effects, on what conditions."""

    def __init__(
        self,
        function: Function,
        algebra: Algebra,
        spelling: Spelling,
        initial: InitialGlobals,
        arrays: Sequence[Array],
    ) -> None:
        self._terms, self._spelling = algebra.terms, spelling
        self.lanes = ComputationTerms(algebra, spelling)
        self.arrays = Arrays(self.lanes, arrays)
        self._loads = Loads(self.lanes, function.module, initial)
        self.hazards: dict[int, Instruction] = {}
        """Terms (what, guard, state) for each place where behaviour may be undefined."""
        self._tied = function.module.has_registers_or_simd_flow
        self.cooperative: set[tuple[str, int]] = set()
        """The callee and guard of each call that has no effect but works with other threads."""
        self._masked = has_implicit_masks(function.module)
        self._claims: dict[Hashable, frozenset[str]] = {}
        self._mode_varies = mode_varies(function.module)
        self.state = self._terms.input("memory", TOKEN_BITS)
        self.guard = self._terms.true
        self.origin = self.place = Fact()
        self.premise = self.origin
        """What is known where the guard starts: at the entry, or at the header of a loop."""
        self.facts: list[Fact] = []
        self.laps: tuple[int, ...] = ()
        self.anchors: dict[int, Fact] = {}
        """For each effect, call and hazard, what is known wherever it happens."""
        self.places: dict[int, Fact] = {}
        """Where other terms are first computed. It only guides the search."""
        self.id_bits: dict[int, int] = {}
        """How many bits of each id can be set."""

    def fact(self, parent: Fact, term: int, truth: bool | None) -> Fact:
        self.facts.append(Fact(parent, term, truth))
        return self.facts[-1]

    def _anchored(self, node: Node) -> int:
        term = self._terms.term(node)
        known = self.anchors.setdefault(term, self.place)
        if known is not self.place:
            self.anchors[term] = known.common(self.place)
        return term

    def _reached(self) -> int:
        """The guard, for what must run just as often as in BEFORE. Its own facts are no excuse."""
        term = self._terms.term((self._terms.head(Kind.CALL, "reached", 1), self.guard))
        self.anchors[term] = self.anchors.get(term, self.premise).common(self.premise)
        return term

    def read(self, value: Value) -> Row:
        """A value that names a register is read where it is used, not where it was loaded."""
        row = self.lanes.row(value)
        if self._tied and isinstance(value, Instruction) and names_register(value):
            return self._in_state(row, self.state)
        return row

    def _in_state(self, row: Row, state: int) -> Row:
        terms = self._terms
        heads = [terms.head(Kind.CALL, "in state", terms.bits(x), doubt=MAY_BE_POISON) for x in row]
        return tuple(map(self.lanes.algebra.make, zip(heads, row, repeat(state))))

    def hazard(self, op: Instruction, name: str, what: int) -> None:
        head = self._terms.head(Kind.CALL, "hazard", TOKEN_BITS, name)
        self.hazards.setdefault(self._anchored((head, what, self.guard, self.state)), op)

    def leave(self, op: Instruction) -> None:
        """A branch on `simdcf.any` itself masks lanes, where one on an equal value does not."""
        if self._masked and any(_has_trait(value, "simd-branch") for value in op.operands):
            self._note("masking")

    def _note(self, what: Hashable) -> None:
        head = self._terms.head(Kind.CALL, "note", TOKEN_BITS, what)
        self.state = self._terms.term((head, self.state, self._reached()))

    def _claimed(self, op: Call) -> frozenset[str]:
        key = op.callee, op.detail.attributes
        if key not in self._claims:
            self._claims[key] = claims(op)
        return self._claims[key]

    def run(self, op: Instruction, operands: list[Row]) -> Row:
        terms = self._terms
        if op in self.arrays.members:
            return self.arrays.run(op, operands)
        does = Effect.NONE if isinstance(op, RegionCall) else effect(op)
        if does is not Effect.WRITES and isinstance(op, Call):
            cooperates = not isinstance(op, RegionCall) and is_cooperative(op)
            if cooperates and op.use_count:
                self.cooperative.add((op.callee.label, self.guard))
            if cooperates or (self._masked and (type(op) is WrRegion or not op.operation)):
                call = self._call(op, "effect", (self.state, self._reached()), operands)
                self.hazard(op, "access", call)
                return self._result(op, call)
            if does is Effect.NONE and self._claimed(op):
                self.hazard(op, "claim", self._call(op, "pure", (), operands))
        if does is Effect.NONE:
            return self._pure(op, operands)
        if self._masked and does is Effect.WRITES and not is_debug_intrinsic(op):
            self._note(self._spelling.key(_way_of_writing(op)))
        if isinstance(op, Alloca):
            bytes_each = terms.layout.size(op.allocated_type)
            size = bytes_each, op.align, op.flags, self._spelling.key(op.type)
            return (self._fresh(op, 0, self.lanes.bits(op.type), size, *sum(operands, ())),)
        if isinstance(op, Call):
            if is_debug_intrinsic(op) or op.callee_name == "llvm.debugtrap":
                return ()
            if op.callee_name == "llvm.assume" and not op.detail.bundles:
                if operands[0] != (terms.true,):
                    self.hazard(op, "assumption", operands[0][0])
                    self.place = self.fact(self.place, operands[0][0], True)
                return ()
        if isinstance(op, (Load, Store)) and op.is_simple:
            return self._access(op, operands)
        together = isinstance(op, Call) and is_cooperative(op)
        where = (self.state, self._reached()) if together else (self.state,)
        call = self._call(op, "effect", where, operands)
        if does is Effect.WRITES:
            self.state = call
        else:
            self.hazard(op, "access", call)
        return self._result(op, call)

    def _access(self, op: Load | Store, operands: list[Row]) -> Row:
        terms, loads = self._terms, self._loads
        pointer, space = loads.direct(operands[-1][0], getattr(op.pointer.type, "address_space", 0))
        type = op.value.type if isinstance(op, Store) else op.type
        promises, demands = self._attachments(op)
        align = loads.alignment(op)
        promises |= {("align", 1 << power) for power in range(1, align.bit_length())}
        nested = isinstance(type, (StructType, ArrayType))
        shape = self._spelling.key(type) if nested else self.lanes.parts(type)
        head = terms.head(
            Kind.CALL, "access", TOKEN_BITS, (op.opcode, space, shape, demands), promises
        )
        if isinstance(op, Store):
            self.state = self._anchored((head, self.state, pointer, terms.group(operands[0])))
            self._accessed(pointer)
            return ()
        known = loads.constant(pointer, type)
        known = None if op.metadata.keys() & _NARROWING else known
        if known is not None and loads.is_aligned(pointer, align):
            return known
        state = terms.input("memory", TOKEN_BITS) if loads.is_unchanging(pointer) else self.state
        load = self._anchored((head, state, pointer))
        self.hazard(op, "access", load)
        self._accessed(pointer)
        return known or self._result(op, load, loads.built_in(pointer))

    def _accessed(self, pointer: int) -> None:
        if self._terms.doubts[pointer] & MAY_BE_POISON:
            self.place = self.fact(self.place, pointer, None)

    def _pure(self, op: Instruction, operands: list[Row]) -> Row:
        terms = self._terms
        if op.opcode == "freeze":
            return tuple([self._frozen(op, part, x) for part, x in enumerate(operands[0])])
        row = self.lanes.compute(op, operands)
        if row is None:
            row = self._whole(op, operands)
        elif op.has_trait("division"):
            self._divide(op, operands[0][0], operands[1][0])
        if op.opcode == "call" and (op.detail.argument_attributes or op.detail.result_attributes):
            lists = (op.detail.result_attributes, *op.detail.argument_attributes)
            for attributes, lanes in zip(lists, (row, *operands), strict=False):
                if "noundef" in attributes:
                    self.hazard(op, "undefined", terms.group(lanes))
        if self._mode_varies and depends_on_mode(op):
            return self._in_state(row, self.state)
        return row

    def _frozen(self, op: Instruction, part: int, term: int) -> int:
        terms = self._terms
        if not terms.doubts[term]:
            return term
        return terms.lanes([
            self._fresh(op, (part, lane), terms.bits(x), None, x) if terms.doubts[x] else x
            for lane, x in enumerate(self.lanes.vectors.all(term))
        ])  # fmt: skip

    def _divide(self, op: Instruction, dividend: int, divisor: int) -> None:
        terms, vectors = self._terms, self.lanes.vectors
        for lane, y in enumerate(vectors.all(divisor)):
            signed, number = op.opcode[0] != "u", terms.numbers.get(y)
            if not number:
                self.hazard(op, "divisor", y)
            if signed and number in (None, (1 << terms.bits(y)) - 1):
                self.hazard(op, "overflow", terms.group((vectors.lane(dividend, lane), y)))

    def _whole(self, op: Instruction, operands: list[Row]) -> Row:
        """A pure operation that is not taken lane by lane."""
        terms, found = self._terms, meaning(op)
        mode = mode_of(op) if found and found.exactness else DEFAULT
        plain = mode == DEFAULT and not self.lanes.flags(op) and not is_restricted(op)
        if found and plain and is_exact(found.exactness, mode):
            simple = all(value.type.scalar.depth == 0 for value in found.operands)
            wholes = [term for value in found.operands for term in self.lanes.row(value)]
            if simple and not found.hazard and terms.are_literal(wholes):
                rows = [self.lanes.vectors.all(term) for term in wholes]
                if (folded := self._fold(found, rows)) is not None:
                    return folded
        call = self._call(op, "pure", (), operands)
        if isinstance(op, Call) and not (op.intrinsic or found):
            self.hazard(op, "access", call)
        return self._result(op, call)

    def _fold(self, found: Meaning, rows: list[list[int]]) -> Row | None:
        terms = self._terms
        if not all(x in terms.numbers for row in rows for x in row):
            return None
        given = [PythonBits(terms.bits(r[0]), [terms.numbers[x] for x in r]) for r in rows]
        result = found.apply(*map(Lanes, given))
        parts = result if isinstance(result, tuple) else (result,)
        if not all(part.is_defined for part in parts):
            return None
        values = [part.value for part in parts]
        return tuple([terms.lanes([terms.constant(v.width, n) for n in v.values]) for v in values])

    def _call(self, op: Instruction, name: str, state: Row, operands: Sequence[Row]) -> int:
        terms, key = self._terms, self._spelling.key
        promises, demands = self._attachments(op)
        values, detail = op.operands, op.detail
        if isinstance(op, Call):
            *values, _ = values  # type: ignore[assignment]
            lists = (detail.attributes, detail.result_attributes, *detail.argument_attributes)
            for index, attributes in enumerate(lists):
                for attribute in attributes if index or not op.intrinsic else ():
                    said = {(index, key(tuple(attribute)))}
                    if attribute.name in PROMISES:
                        promises |= said
                    else:
                        demands |= said
            promises |= {*op.flags, *filter(None, [detail.tail]), *self._claimed(op)}
            demands |= {"strictfp"} if "strictfp" in detail.attributes else set()
            if name == "effect" and not getattr(op.callee, "is_declaration", True):
                name = "subroutine"
            known = operation_name(op) if op.intrinsic else None
            operands = operands[:-1] if known else operands
            detail = (known, detail.convention, detail.bundles, detail.tail == "musttail")
        else:
            detail = (op.flags, key(detail))
        types = tuple([key(value.type) for value in (op, *values)])
        head = terms.head(
            Kind.CALL, name, TOKEN_BITS, (op.opcode, detail, types, demands), promises
        )
        return self._anchored((head, *state, *map(terms.group, operands)))

    def _attachments(self, op: Instruction) -> tuple[frozenset[Hashable], frozenset[Hashable]]:
        """The metadata that may be dropped, and the rest."""
        found = self._spelling.attachments(op)
        promises = frozenset([pair for pair in found if pair[0] in PROMISES])
        return promises, found - promises

    def _result(self, op: Instruction, call: int, variable: Operation | None = None) -> Row:
        """A message may leave lanes undefined. A load or a function can hand on poison too."""
        terms = self._terms
        clean = isinstance(op, Call) and op.intrinsic and not names_register(op)
        doubt, pure = MAY_BE_UNDEF if clean else MAY_BE_POISON, terms.nodes[call][0].name == "pure"
        name = "lane" if pure else "result"
        row = tuple([
            terms.term((terms.head(Kind.CALL, name, bits, part, doubt=doubt, count=count), call))
            for part, (bits, count) in enumerate(self.lanes.parts(op.type))
        ])  # fmt: skip
        if (record := variable or op.operation) and op.type.scalar is I64:
            for trait in record.traits & _ID_BITS.keys():
                self.id_bits[row[0]] = _ID_BITS[trait]
        return row

    def _fresh(
        self, op: Instruction, lane: object, bits: int, what: Hashable, *operands: int
    ) -> int:
        """The guard is an operand so that counterparts run equally often."""
        head = self._terms.head(Kind.FRESH, op.opcode, bits, (what, op, lane, self.laps))
        return self._terms.term((head, self.guard, *operands))


def _has_trait(value: Value, trait: str) -> bool:
    return isinstance(value, Call) and value.has_trait(trait)


def _way_of_writing(op: Instruction) -> tuple[Hashable, ...]:
    """The bitcasts, region writes and messages behind a stored value, where IGC puts a mask."""
    found: list[Hashable] = []
    value = op.operands[0] if isinstance(op, Store) or _has_trait(op, "register") else None
    while isinstance(value, Instruction):
        if type(value) is not WrRegion and value.opcode != "bitcast":
            found.append(effect(value) if isinstance(value, (Call, Load)) else Effect.NONE)
            break
        found.append((value.opcode, value.type))
        value = value.new if type(value) is WrRegion else value.operands[0]
    return tuple([step for step in found if step is not Effect.NONE])


_NARROWING = frozenset({"range", "nonnull", "noundef", "align", "dereferenceable"})
