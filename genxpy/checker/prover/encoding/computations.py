"""Gives terms to a constant, and to an instruction that only computes."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeAlias

from genxpy.checker.initial_globals import address_steps
from genxpy.checker.prover.terms.algebra import Algebra
from genxpy.checker.prover.terms.graph import MAY_BE_POISON, Head, Kind, Row, Unsupported
from genxpy.checker.prover.terms.vectors import POISON, UNDEF, Vectors, Window
from genxpy.checker.prover.terms.widths import Promise
from genxpy.checker.spelling import Spelling
from genxpy.ir import (
    ArrayType,
    Call,
    Constant,
    ConstantExpr,
    ConstantFloat,
    ConstantInt,
    FloatType,
    GlobalValue,
    Instruction,
    IntType,
    Poison,
    RdRegion,
    RegionCall,
    StructType,
    Type,
    Undef,
    Value,
    VectorType,
    as_int,
)
from genxpy.ir.instructions.decorations import decoration, is_decorated
from genxpy.ir.values.types import VOID, PointerType
from genxpy.semantics.entry import Exactness
from genxpy.semantics.float_modes import DEFAULT, mode_of
from genxpy.semantics.table import MOST_LANES, meaning, operation_name, operation_of

Computation: TypeAlias = Instruction | ConstantExpr
Part: TypeAlias = tuple[int, int]
"""The bits of a lane, and the lanes of a vector or else 0."""

_OPAQUE_BITS = 64  # for a token, or a type of the target's own
_NO_CONTRACTION = 42  # a decoration of SPIR-V
_NO_WRAP = {"nsw": 4469, "nuw": 4470}  # two more, which say what these flags do
_NO_FLAGS: frozenset[Hashable] = frozenset()


class ComputationTerms:
    def __init__(self, algebra: Algebra, spelling: Spelling) -> None:
        self.algebra, self.terms, self.spelling = algebra, algebra.terms, spelling
        self.rows: dict[Value, Row] = {}
        self.promises: list[tuple[int, Promise]] = []
        """Each parent width, with the offset that it is about."""
        self.vectors = Vectors(algebra)
        self._parts: dict[Type, tuple[Part, ...]] = {}
        self._heads: dict[Hashable, Head | None] = {}

    def parts(self, type: Type) -> tuple[Part, ...]:
        """One for each term of a value. A vector of one lane is a scalar."""
        found = self._parts.get(type)
        if found is None:
            if isinstance(type, StructType):
                found = tuple([part for field in type.fields for part in self.parts(field)])
            elif isinstance(type, (ArrayType, VectorType)):
                element = self.parts(type.element)
                if getattr(type, "scalable", False) or type.count * len(element) > MOST_LANES:
                    raise Unsupported(f"it has a value of type {type}")
                is_whole = isinstance(type, VectorType) and type.count > 1
                found = ((element[0][0], type.count),) if is_whole else element * type.count
            elif isinstance(type, (IntType, FloatType, PointerType)):
                found = ((self.terms.layout.bits(type), 0),)
            else:
                found = () if type is VOID else ((_OPAQUE_BITS, 0),)
            self._parts[type] = found
        return found

    def bits(self, type: Type) -> int:
        return self.parts(type)[0][0]

    def poison(self, part: Part) -> int:
        return self.terms.spread(self.terms.poison(part[0]), part[1])

    def row(self, value: Value) -> Row:
        found = self.rows.get(value)
        if found is None:
            found = self.rows[value] = self._constant(value)
        return found

    def _constant(self, value: Value) -> Row:
        terms, parts = self.terms, self.parts(value.type)
        if isinstance(value, (ConstantInt, ConstantFloat)):
            number = value.unsigned if isinstance(value, ConstantInt) else value.bits
            return (terms.constant(parts[0][0], number),)
        if isinstance(value, Undef):
            fill = terms.poison if isinstance(value, Poison) else terms.undef
            return tuple([terms.spread(fill(bits), count) for bits, count in parts])
        if isinstance(value, Instruction):
            raise Unsupported(f"{value.label} is used before it is defined")
        if isinstance(value, GlobalValue):
            return (terms.input("global", parts[0][0], value.label),)
        if isinstance(value, ConstantExpr):
            operands = [self.row(operand) for operand in value.operands]
            if (record := operation_of(value)) and "division" in record.traits:
                raise Unsupported("it has a division in a constant expression")
            if (found := self.compute(value, operands)) is not None:
                return found
        elif isinstance(value, Constant) and value.is_zero:
            return tuple([terms.spread(terms.constant(bits, 0), count) for bits, count in parts])
        elif isinstance(value, Constant) and isinstance(
            type := value.type, (StructType, ArrayType, VectorType)
        ):
            count = len(type.fields) if isinstance(type, StructType) else type.count
            members = filter(None, map(value.member, range(count)))
            row = tuple([term for member in members for term in self.row(member)])
            return (terms.lanes(row),) if isinstance(type, VectorType) else row
        key = self.spelling.key(value)
        return tuple([
            terms.input("spelt", bits, (key, index), MAY_BE_POISON, count)
            for index, (bits, count) in enumerate(parts)
        ])  # fmt: skip

    def compute(self, op: Computation, operands: Sequence[Row]) -> Row | None:
        """`None` unless `op` moves lanes, or is an operation of the table on each lane."""
        if isinstance(op, RegionCall):
            return self._region(op, operands)
        if isinstance(op, Instruction) and is_restricted(op):
            return None
        name = operation_name(op)
        rule = _MOVES.get(name)
        return rule(self, op, operands) if rule else self._lanewise(op, name, operands)

    def flags(self, op: Computation) -> frozenset[Hashable]:
        """What `op` promises, in words, attributes or metadata."""
        found = frozenset[Hashable](op.flags) if op.flags else _NO_FLAGS
        if isinstance(op, Call) and (op.detail.result_attributes or op.detail.argument_attributes):
            lists = (op.detail.result_attributes, *op.detail.argument_attributes)
            for index, attributes in enumerate(lists):
                found |= {(index, key) for key in self.spelling.attributes(attributes)}
        if isinstance(op, Call) and op._attachments:
            found |= {pair for pair in self.spelling.attachments(op) if pair[0] == "range"}
        elif isinstance(op, Instruction) and op._attachments:
            found |= {flag for flag, n in _NO_WRAP.items() if decoration(op, n) is not None}
        return found

    def _lanewise(self, op: Computation, name: str, operands: Sequence[Row]) -> Row | None:
        key: Hashable = op
        if isinstance(op, Instruction) and op.opcode != "call":  # those have immediates
            notes = tuple([pair for pair in op._attachments if pair[0] != "dbg"])
            key = name, op.type, op.operands[0].type, op.flags, op.detail, notes
        if key not in self._heads:
            self._heads[key] = self._head(op, name)
        head = self._heads[key]
        if head is None:
            return None
        return (self.algebra.make((head, *[row[0] for row in operands[: len(head.types) - 1]])),)

    def _head(self, op: Computation, name: str) -> Head | None:
        found = meaning(op, self.terms.layout)
        if not found or not found.is_lanewise or isinstance(op.type, StructType):
            return None
        if found.exactness is Exactness.PINNED:
            return None
        values = op.arguments if isinstance(op, Call) else op.operands
        count, flags = len(found.operands), self.flags(op)
        types = [op.type.scalar, *[value.type.scalar for value in values[:count]]]
        if name in ("icmp", "fcmp"):
            name = f"{name} {op.detail}"
            if isinstance(types[1], PointerType):
                types[1:] = [IntType(self.terms.layout.bits(types[1]))] * 2
        record, mode = operation_of(op), DEFAULT
        if isinstance(op, Instruction) and found.exactness:
            mode = mode_of(op)
            flags |= self.spelling.attachments(op)
        if isinstance(op, Call) and name == "llvm.fmuladd":  # an `fma` that may round twice
            name, flags = "llvm.fma", flags | {"unfused"}
            record = op.module.host.catalogue.operation(name)
        return self.terms.operation(name, tuple(types), flags, values[count:], record, mode)

    # Moves

    def _select(self, op: Computation, operands: Sequence[Row]) -> Row:
        (condition,), xs, ys = operands
        terms, flags = self.terms, self.flags(op)
        heads = [terms.head(Kind.MOVE, "select", terms.bits(x), None, flags) for x in xs]
        rows = zip(heads, xs, ys, strict=True)
        return tuple([self.algebra.make((head, condition, x, y)) for head, x, y in rows])

    def _bitcast(self, op: Computation, operands: Sequence[Row]) -> Row | None:
        if self.terms.layout.big_endian:
            return None
        return (self.vectors.regroup(operands[0][0], self.bits(op.type), op.type.lanes),)

    def _shuffle(self, op: Computation, operands: Sequence[Row]) -> Row | None:
        terms, ((first,), (second,), (mask,)) = self.terms, operands
        if not terms.are_literal([mask]):
            return None
        lanes, poison = terms.nodes[mask][1:] or (mask,), terms.poison(terms.bits(mask))
        positions = [POISON if x == poison else terms.numbers.get(x, UNDEF) for x in lanes]
        if max(positions) >= 2 * terms.count(first):
            return None
        return (self.vectors.take((first, second), tuple(positions)),)

    def _element(self, op: Computation, operands: Sequence[Row]) -> Row:
        a, (vector,), (index,) = self.algebra, operands[0], operands[-1]
        count = self.terms.count(vector)
        if count >> self.terms.bits(index) - 1:  # the index is unsigned, an offset signed
            index = a.resize(index, 32)
        window = Window(1, (0,), count, strict=True)
        if len(operands) == 2:
            return (self.vectors.pick(index, vector, window),)
        return (self.vectors.put(index, vector, operands[1][0], self.terms.true, window),)

    def _member(self, op: Computation, operands: Sequence[Row]) -> Row:
        type, first, whole = op.operands[0].type, 0, operands[0]
        for index in op.detail:
            if isinstance(type, StructType):
                first += sum([len(self.parts(field)) for field in type.fields[:index]])
                type = type.fields[index]
            elif isinstance(type, ArrayType):
                type = type.element
                first += index * len(self.parts(type))
        end = first + len(self.parts(type))
        return whole[first:end] if len(operands) == 1 else whole[:first] + operands[1] + whole[end:]

    def _region(self, op: RegionCall, operands: Sequence[Row]) -> Row | None:
        region, vectors, reads = op.region, self.vectors, isinstance(op, RdRegion)
        unit, positions = region.element_bytes, region.indices
        if not op.is_well_formed or unit & unit - 1 or self.flags(op) or op.has_trait("pinned"):
            return None
        whole, one = operands[0][0], op.offset_operand.type.lanes == 1
        if positions is not None and reads:
            return (vectors.read(whole, positions, from_start=one),)
        named = _by_name(op, operands)
        if positions is not None:
            return (vectors.write(whole, named["new"], named["mask"], positions),)
        offsets = vectors.all(named["offset"])
        width = region.count // len(offsets)
        window = Window(unit, region.pattern[:width], self.terms.count(whole), False, reads and one)
        span = (region.width - 1) * region.stride
        if op.parent_width > 0 and span:
            for offset in offsets:
                for first in window.steps[:: region.width]:
                    row = Promise(op.parent_width, unit, first, span)
                    self.promises.append(row.about(self.algebra, offset))
        if reads:
            rows = [vectors.pick(offset, whole, window) for offset in offsets]
            return (rows[0] if one else vectors.take(rows, tuple(range(region.count))),)
        mask = self.terms.spread(named["mask"], region.count)
        for index, offset in enumerate(offsets):
            part = range(index * width, (index + 1) * width)
            new, enabled = vectors.read(named["new"], part), vectors.read(mask, part)
            whole = vectors.put(offset, whole, new, enabled, window)
        return (whole,)

    def _predicate_region(self, op: Call, operands: Sequence[Row]) -> Row | None:
        if meaning(op) is None or self.flags(op):
            return None
        named, start = _by_name(op, operands), as_int(op.operand("offset")) or 0
        if "source" in named:
            return (self.vectors.read(named["source"], range(start, start + op.type.lanes)),)
        positions = range(start, start + self.terms.count(named["new"]))
        return (self.vectors.write(named["old"], named["new"], self.terms.true, positions),)

    # Addresses

    def _as_number(self, op: Computation, operands: Sequence[Row]) -> Row:
        return (self.algebra.resize(operands[0][0], self.bits(op.type)),)

    def _change_space(self, op: Computation, operands: Sequence[Row]) -> Row:
        spaces = [getattr(v.type.scalar, "address_space", 0) for v in (op.operands[0], op)]
        head = self.terms.head(Kind.CALL, "space", self.bits(op.type), tuple(spaces))
        return (self.algebra.make((head, operands[0][0])),)

    def _address(self, op: Computation, operands: Sequence[Row]) -> Row:
        a, terms, bits, (address,) = self.algebra, self.terms, self.bits(op.type), operands[0]
        head = terms.head(Kind.MOVE, "advance", bits, None, frozenset(op.flags))
        steps = address_steps(terms.layout, op.detail, op.operands[1:])
        # With a flag, the products must not wrap either.
        flags = ["nsw"] if set(op.flags) - {"nuw"} else op.flags
        for (index, scale), (term,) in zip(steps, operands[1:], strict=True):
            offset = terms.constant(bits, scale)
            if index is not None:
                wide = a.resize(term, bits, signed=True)
                offset = a.with_number("mul", wide, scale, flags)
            address = a.make((head, address, offset))
        return (terms.spread(address, op.type.lanes),)


_MOVES: dict[str, Callable[[ComputationTerms, Any, Sequence[Row]], Row | None]] = {
    "select": ComputationTerms._select,
    "bitcast": ComputationTerms._bitcast,
    "shufflevector": ComputationTerms._shuffle,
    "extractelement": ComputationTerms._element,
    "insertelement": ComputationTerms._element,
    "extractvalue": ComputationTerms._member,
    "insertvalue": ComputationTerms._member,
    "getelementptr": ComputationTerms._address,
    "ptrtoint": ComputationTerms._as_number,
    "inttoptr": ComputationTerms._as_number,
    "addrspacecast": ComputationTerms._change_space,
    "llvm.genx.rdpredregion": ComputationTerms._predicate_region,
    "llvm.genx.wrpredregion": ComputationTerms._predicate_region,
}


def is_restricted(op: Instruction) -> bool:
    """Whether a decoration makes it round or saturate in its own way, or forbids fusing it."""
    return is_decorated(op) or decoration(op, _NO_CONTRACTION) is not None


def _by_name(op: Call, operands: Sequence[Row]) -> dict[str, int]:
    names = op.operation.operands if op.operation else ()
    return {name: row[0] for name, row in zip(names, operands, strict=False)}
