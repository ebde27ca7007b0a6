"""Gives a term to each lane of a constant, and of an instruction that only computes."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from itertools import repeat
from typing import Any, TypeAlias

from genxpy.checker.initial_globals import address_steps
from genxpy.checker.prover.terms import indirect
from genxpy.checker.prover.terms.algebra import Algebra
from genxpy.checker.prover.terms.graph import MAY_BE_POISON, Kind, Row, Unsupported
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

_OPAQUE_BITS = 64  # for a token, or a type of the target's own
_NO_CONTRACTION = 42  # a decoration of SPIR-V
_NO_FLAGS: frozenset[Hashable] = frozenset()


class ComputationTerms:
    def __init__(self, algebra: Algebra, spelling: Spelling) -> None:
        self.algebra, self.terms, self.spelling = algebra, algebra.terms, spelling
        self.rows: dict[Value, Row] = {}
        self.promises: list[tuple[int, indirect.Promise]] = []
        """Each parent width, with the offset that it is about."""
        self._widths: dict[Type, tuple[int, ...]] = {}
        self._rules: dict[str, Callable[[Any, Sequence[Row]], Row | None]] = {
            "select": self._select,
            "bitcast": self._bitcast,
            "shufflevector": self._shuffle,
            "extractelement": self._element,
            "insertelement": self._element,
            "extractvalue": self._member,
            "insertvalue": self._member,
            "getelementptr": self._address,
            "ptrtoint": self._as_number,
            "inttoptr": self._as_number,
            "addrspacecast": self._change_space,
            "llvm.genx.rdpredregion": self._predicate_region,
            "llvm.genx.wrpredregion": self._predicate_region,
        }

    def widths(self, type: Type) -> tuple[int, ...]:
        """The bits of each lane."""
        found = self._widths.get(type)
        if found is None:
            if isinstance(type, StructType):
                found = tuple([bits for field in type.fields for bits in self.widths(field)])
            elif isinstance(type, (ArrayType, VectorType)):
                element = self.widths(type.element)
                if getattr(type, "scalable", False) or type.count * len(element) > MOST_LANES:
                    raise Unsupported(f"it has a value of type {type}")
                found = element * type.count
            elif isinstance(type, (IntType, FloatType, PointerType)):
                found = (self.terms.layout.bits(type),)
            else:
                found = () if type is VOID else (_OPAQUE_BITS,)
            self._widths[type] = found
        return found

    def row(self, value: Value) -> Row:
        found = self.rows.get(value)
        if found is None:
            found = self.rows[value] = self._constant(value)
        return found

    def _constant(self, value: Value) -> Row:
        terms, widths = self.terms, self.widths(value.type)
        if isinstance(value, (ConstantInt, ConstantFloat)):
            number = value.unsigned if isinstance(value, ConstantInt) else value.bits
            return (terms.constant(widths[0], number),)
        if isinstance(value, Undef):
            fill = terms.poison if isinstance(value, Poison) else terms.undef
            return tuple(map(fill, widths))
        if isinstance(value, Instruction):
            raise Unsupported(f"{value.label} is used before it is defined")
        if isinstance(value, GlobalValue):
            return (terms.input("global", widths[0], value.label),)
        if isinstance(value, ConstantExpr):
            operands = [self.row(operand) for operand in value.operands]
            if (record := operation_of(value)) and "division" in record.traits:
                raise Unsupported("it has a division in a constant expression")
            if (found := self.compute(value, operands)) is not None:
                return found
        elif isinstance(value, Constant) and value.is_zero:
            return tuple([terms.constant(bits, 0) for bits in widths])
        elif isinstance(value, Constant) and isinstance(
            type := value.type, (StructType, ArrayType, VectorType)
        ):
            count = len(type.fields) if isinstance(type, StructType) else type.count
            members = filter(None, map(value.member, range(count)))
            return tuple([lane for member in members for lane in self.row(member)])
        key = self.spelling.key(value)
        return tuple(
            [terms.input("spelt", w, (key, i), MAY_BE_POISON) for i, w in enumerate(widths)]
        )

    def compute(self, op: Computation, operands: Sequence[Row]) -> Row | None:
        """`None` unless `op` moves lanes, or is an operation of the table on each lane."""
        if isinstance(op, RegionCall):
            return self._region(op, operands)
        if isinstance(op, Instruction) and is_restricted(op):
            return None
        name = operation_name(op)
        rule = self._rules.get(name)
        return rule(op, operands) if rule else self._lanewise(op, name, operands)

    def flags(self, op: Computation) -> frozenset[Hashable]:
        """What `op` promises, in words, attributes or metadata."""
        found = frozenset[Hashable](op.flags) if op.flags else _NO_FLAGS
        if isinstance(op, Call):
            lists = (op.detail.result_attributes, *op.detail.argument_attributes)
            for index, attributes in enumerate(lists):
                found |= {(index, key) for key in self.spelling.attributes(attributes)}
        return found

    def _lanewise(self, op: Computation, name: str, operands: Sequence[Row]) -> Row | None:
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
        head = self.terms.operation(name, tuple(types), flags, values[count:], record, mode)
        return tuple(map(self.algebra.make, zip(repeat(head), *operands[:count])))

    # Moves

    def _select(self, op: Computation, operands: Sequence[Row]) -> Row:
        conditions, xs, ys = operands
        flags, make, head = self.flags(op), self.algebra.make, self.terms.head
        heads = {w: head(Kind.MOVE, "select", w, None, flags) for w in set(self.widths(op.type))}
        rows = (self.widths(op.type), _spread(conditions, len(xs)), xs, ys)
        return tuple([make((heads[w], c, x, y)) for w, c, x, y in zip(*rows, strict=True)])

    def _bitcast(self, op: Computation, operands: Sequence[Row]) -> Row | None:
        return None if self.terms.layout.big_endian else self.regroup(operands[0], op.type)

    def regroup(self, row: Row, type: Type) -> Row:
        """The same bits as the lanes of a scalar or a vector."""
        a, have, want = self.algebra, self.terms.bits(row[0]), self.widths(type)[0]
        if have == want:
            return row
        lanes = []
        for start in range(0, have * len(row), want):
            parts = []
            for index in range(start // have, (start + want - 1) // have + 1):
                low, high = max(start - index * have, 0), min(start + want - index * have, have)
                whole = high - low == have
                parts.append(row[index] if whole else a.slice(row[index], low, high - low))
            lanes.append(parts[0] if len(parts) == 1 else a.concat(parts))
        return tuple(lanes)

    def _take(self, row: Row, positions: Sequence[int]) -> Row:
        if min(positions) >= 0 and max(positions) < len(row):
            return tuple([row[at] for at in positions])
        outside = self.terms.undef(self.terms.bits(row[0]))
        return tuple([row[at] if 0 <= at < len(row) else outside for at in positions])

    def _place(self, old: Row, new: Row, mask: Row, positions: Sequence[int]) -> Row:
        lanes, true, select = list(old), self.terms.true, self.algebra.select
        for at, lane, enabled in zip(positions, new, mask, strict=True):
            if 0 <= at < len(lanes):
                lanes[at] = lane if enabled == true else select(enabled, lane, lanes[at])
        return tuple(lanes)

    def _shuffle(self, op: Computation, operands: Sequence[Row]) -> Row | None:
        terms, both = self.terms, operands[0] + operands[1]
        kinds = [terms.nodes[lane][0].kind for lane in operands[2]]
        if max(kinds) > Kind.POISON:
            return None
        taken = self._take(both, [terms.numbers.get(lane, -1) for lane in operands[2]])
        poison = terms.poison(terms.bits(both[0]))
        return tuple([poison if k is Kind.POISON else x for k, x in zip(kinds, taken, strict=True)])

    def _element(self, op: Computation, operands: Sequence[Row]) -> Row:
        a, vector, (index,) = self.algebra, operands[0], operands[-1]
        at = a.numbers.get(index, len(vector))
        if at < len(vector):
            inserts = len(operands) == 3
            return vector[:at] + operands[1] + vector[at + 1 :] if inserts else (vector[at],)
        if len(vector) >> self.terms.bits(index) - 1:  # the index is unsigned, an offset signed
            index = a.resize(index, 32)
        place = indirect.Place(1, (0,), len(vector), strict=True)
        if len(operands) == 2:
            return tuple(indirect.read(a, vector, index, place, from_start=False))
        return indirect.write(a, vector, operands[1], (self.terms.true,), index, place)

    def _member(self, op: Computation, operands: Sequence[Row]) -> Row:
        type, first, whole = op.operands[0].type, 0, operands[0]
        for index in op.detail:
            if isinstance(type, StructType):
                first += sum([len(self.widths(field)) for field in type.fields[:index]])
                type = type.fields[index]
            elif isinstance(type, ArrayType):
                type = type.element
                first += index * len(self.widths(type))
        end = first + len(self.widths(type))
        return whole[first:end] if len(operands) == 1 else whole[:first] + operands[1] + whole[end:]

    def _region(self, op: RegionCall, operands: Sequence[Row]) -> Row | None:
        region, rows = op.region, _by_name(op, operands)
        unit, reads = region.element_bytes, isinstance(op, RdRegion)
        if not op.is_well_formed or unit & unit - 1 or self.flags(op) or op.has_trait("pinned"):
            return None
        whole, offsets, positions = (
            rows["source" if reads else "old"],
            rows["offset"],
            region.indices,
        )
        mask = () if reads else _spread(rows["mask"], region.count)
        if positions is not None and not reads:
            return self._place(whole, rows["new"], mask, positions)
        if positions is not None:
            started = len(offsets) > 1 or 0 <= positions[0] < len(whole)
            return self._take(whole, positions if started else [-1] * region.count)
        width = region.count // len(offsets)
        place = indirect.Place(unit, region.pattern[:width], len(whole), strict=False)
        span = (region.width - 1) * region.stride
        if op.parent_width > 0 and span:
            for offset in offsets:
                for first in place.steps[:: region.width]:
                    row = indirect.Promise(op.parent_width, unit, first, span)
                    self.promises.append(row.about(self.algebra, offset))
        lanes: list[int] = []
        for index, offset in enumerate(offsets):
            if reads:
                one = len(offsets) == 1
                lanes += indirect.read(self.algebra, whole, offset, place, from_start=one)
            else:
                part = slice(index * width, (index + 1) * width)
                new = rows["new"][part]
                whole = indirect.write(self.algebra, whole, new, mask[part], offset, place)
        return tuple(lanes) if reads else whole

    def _predicate_region(self, op: Call, operands: Sequence[Row]) -> Row | None:
        if meaning(op) is None:
            return None
        rows, start = _by_name(op, operands), as_int(op.operand("offset")) or 0
        if "source" in rows:
            return self._take(rows["source"], range(start, start + op.type.lanes))
        old, new = rows["old"], rows["new"]
        return self._place(old, new, (self.terms.true,) * len(new), range(start, start + len(new)))

    # Addresses

    def _as_number(self, op: Computation, operands: Sequence[Row]) -> Row:
        bits = self.widths(op.type)[0]
        return tuple([self.algebra.resize(lane, bits) for lane in operands[0]])

    def _change_space(self, op: Computation, operands: Sequence[Row]) -> Row:
        spaces = [getattr(v.type.scalar, "address_space", 0) for v in (op.operands[0], op)]
        head = self.terms.head(Kind.CALL, "space", self.widths(op.type)[0], tuple(spaces))
        return tuple([self.terms.term((head, lane)) for lane in operands[0]])

    def _address(self, op: Computation, operands: Sequence[Row]) -> Row:
        a, terms, count = self.algebra, self.terms, op.type.lanes
        bits, lanes = self.widths(op.type)[0], _spread(operands[0], count)
        head = terms.head(Kind.MOVE, "advance", bits, None, frozenset(op.flags))
        steps = address_steps(terms.layout, op.detail, op.operands[1:])
        for (index, scale), row in zip(steps, operands[1:], strict=True):
            offsets: Sequence[int] = [terms.constant(bits, scale)] * count
            if index is not None:
                wide = [a.resize(lane, bits, signed=True) for lane in _spread(row, count)]
                # With a flag, the product must not wrap; a constant one never does in practice.
                flags = ["nsw"] if op.flags else []
                offsets = [
                    a.with_number("mul", x, scale, () if x in a.numbers else flags) for x in wide
                ]
            lanes = tuple(map(a.make, zip(repeat(head), lanes, offsets)))
        return lanes


def is_restricted(op: Instruction) -> bool:
    """Whether a decoration makes it round or saturate in its own way, or forbids fusing it."""
    return is_decorated(op) or decoration(op, _NO_CONTRACTION) is not None


def _by_name(op: Call, operands: Sequence[Row]) -> dict[str, Row]:
    return dict(zip(op.operation.operands if op.operation else (), operands, strict=False))


def _spread(row: Row, count: int) -> Row:
    return row if len(row) == count else row * count
