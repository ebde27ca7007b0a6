"""Compiles what the table of operations says, by running its entries on lanes that emit code."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from typing import Any

from genxpy.ir import (
    Call,
    Cast,
    Constant,
    FloatType,
    GetElementPtr,
    Instruction,
    Select,
    Type,
)
from genxpy.ir.instructions.offsets import address_offset
from genxpy.native.code.bits import Code
from genxpy.native.code.statements import (
    VECTOR_BYTES,
    Variable,
    Word,
    in_pieces,
    parameter,
    parameters,
    specialized,
    when,
)
from genxpy.native.code.writer import write
from genxpy.native.log import begin_marks, marked_use
from genxpy.native.operations.non_finite import float_type, is_non_finite, originate
from genxpy.native.operations.step import Step
from genxpy.native.slots import Form, Forms, Vector, greatest, slots_at
from genxpy.native.state import Request, ask
from genxpy.runtime.errors import require
from genxpy.runtime.events import Use
from genxpy.runtime.values import leaves, members
from genxpy.semantics.entry import Meaning
from genxpy.semantics.lanes import Lanes

_MOST_AT_ONCE = 1024
"""LLVM takes too long over wider vectors."""
_changes_nothing: dict[Hashable, bool] = {}


def compute(op: Instruction, found: Meaning, forms: Forms, variant: Hashable = None) -> Step:
    """`variant` names a meaning that is not the table's own."""
    key = _key(op, found, forms), variant
    if len(found.operands) == 1 and _is_copy(op, found, forms, key):
        return Step(None, same_as=found.operands[0])
    overlaps = forms.planes == 1 and found.is_lanewise and not found.hazard
    routine = specialized("compute", key, lambda: _Computation(op, found, forms).describe())
    return Step(routine, found.operands, overlaps=overlaps and len(forms.of(op.type)) == 1)


def _key(op: Instruction, found: Meaning, forms: Forms) -> Hashable:
    given, used = op.arguments if isinstance(op, Call) else op.operands, found.operands
    shapes = forms.of(op.type), *[forms.read_only(value) for value in used]
    if isinstance(op, GetElementPtr):
        return address_offset(forms.layout, op.detail, given), shapes
    # A constant that the meaning does not take as an operand is a part of it.
    fixed = [
        v if isinstance(v, Constant) and given.count(v) > used.count(v) else None for v in given
    ]
    types = [getattr(value.type.scalar, "address_space", value.type) for value in (op, *given)]
    detail = None if isinstance(op, Call) else op.detail
    return op.operation, op.flags, detail, shapes, *fixed, *types


def _is_copy(op: Instruction, found: Meaning, forms: Forms, key: Hashable) -> bool:
    result, source = forms.of(op.type), forms.of(found.operands[0].type)
    if len(result) != 1 or len(source) != 1 or members(op.type, forms.layout):
        return False
    if op.opcode == "bitcast" and result[0].is_packed and source[0].is_packed:
        return True
    if result != source or not (isinstance(op, (Cast, GetElementPtr)) or op.has_trait("copy")):
        return False

    def describe() -> None:
        value, undef = (Code(result[0].width, result[0].lanes, name) for name in ("%a", "%b"))
        made = found.apply(Lanes(value, undef))
        _changes_nothing[key] = made.value is value and made.undef is undef and not made.poison

    if key not in _changes_nothing:
        write("trial", describe)
    return _changes_nothing[key]


def chosen_tags(condition: Code, tags: Code, if_set: Code, if_clear: Code) -> Code:
    """Of a `select`, whose condition has `tags` of its own."""
    return greatest([condition.spread(if_set.count).select(if_set, if_clear), tags], if_set)


class _Computation:
    def __init__(self, op: Instruction, found: Meaning, forms: Forms) -> None:
        self.op, self.found, self.forms = op, found, forms
        self.thread, self.site, target = parameters(3)
        self.results = list(slots_at(target, forms.of(op.type)))
        self.sources = [
            slot
            for value in found.operands
            for slot in slots_at(parameter(), forms.read_only(value))
        ]
        self.count = self.results[0].form.lanes if self.results else 0
        self.is_lanewise = (
            op.has_trait("lanewise") or isinstance(op, GetElementPtr)
        ) and self._have_the_lanes()
        self.type = float_type(op, op.type)
        self.is_special = Variable(Code.filled(1, 1, 0))
        self.is_poison, self.makes_poison = Variable(Code.filled(1, 1, 0)), False

    def _have_the_lanes(self) -> bool:
        """A scalar operand serves all lanes."""
        if any(slot.form.lanes != self.count for slot in self.results):
            return False
        return all(slot.form.lanes in (1, self.count) for slot in self.sources)

    def describe(self) -> None:
        every: list[Form] = [slot.form for slot in (*self.results, *self.sources)]
        if not self.is_lanewise:
            require(all(form.lanes <= _MOST_AT_ONCE for form in every))
            self._piece(0, 0)
            return
        in_pieces(self.count, max(VECTOR_BYTES // max(form.lane for form in every), 1), self._piece)
        if self.makes_poison:
            with when(self.is_poison.get(), rarely=True):
                begin_marks(self.thread, self.site, self.results[0])
        if self.forms.planes > 1 and self.type and not isinstance(self.op, Select):
            types = [float_type(self.op, value.type) for value in self.found.operands]
            given = [(s, type) for s, type in zip(self.sources, types, strict=False) if type]
            routine = originate(
                (self.results[0].form, self.type), tuple([(s.form, type) for s, type in given])
            )
            with when(self.is_special.get(), rarely=True):
                addresses = [slot.address for slot, _ in given]
                routine(self.thread, self.site, self.results[0].address, *addresses)

    def _piece(self, first: Word, count: int) -> None:
        spans = [(first, count) if slot.form.lanes > 1 else (0, 1) for slot in self.sources]
        parts = [slot.read(*span) for slot, span in zip(self.sources, spans, strict=True)]
        tags = [slot.tags(*span) for slot, span in zip(self.sources, spans, strict=True)]
        rest = iter(parts)
        operands = [self._nested(value.type, rest) for value in self.found.operands]
        # Unchecked, an undefined lane is 0, and a vector may well have some that nobody reads.
        if self.found.hazard and (self.forms.planes > 1 or self.count == 1):
            self._check_divisor(self.found.hazard(*operands), parts[1], tags[1], first)
        for slot, made in zip(self.results, leaves(self.found.apply(*operands)), strict=True):
            lanes: Any = made
            require(
                (lanes.value.width, lanes.value.count)
                == (slot.form.width, count or slot.form.lanes)
            )
            slot.write(lanes, self._tags(slot.form, lanes, parts, tags), first)
            if lanes.poison and self.forms.planes > 1:
                self.is_poison.set(self.is_poison.get() | lanes.poison.any())
                self.makes_poison = True

    def _nested(self, type: Type, parts: Iterator[Vector]) -> Any:
        inside = members(type, self.forms.layout)
        return next(parts) if inside is None else tuple([self._nested(t, parts) for t, _ in inside])

    def _check_divisor(self, hazard: Any, divisor: Vector, tags: Code, first: Word) -> None:
        if undefined := divisor.undefined():
            with when((hazard & undefined).any(), rarely=True):
                lanes = Code.of(16, range(hazard.count, 0, -1))
                distance = (hazard & undefined).select(lanes, lanes.like(0)).reduce("umax")
                tag = tags.regroup(8).reduce("umax")
                at = -distance.resize(64) + hazard.count + first
                marked_use()(self.thread, self.site, tag, at, Use.OTHER.value)
            hazard &= ~undefined
        with when(hazard.any(), rarely=True):
            ask(self.thread, Request.FAULT, self.site)

    def _tags(self, form: Form, made: Vector, parts: list[Vector], tags: list[Code]) -> Code | None:
        """A lane keeps its operands' tags for as long as it is undefined or not finite."""
        if form.planes == 1:
            return None
        zero = Code.filled(8 * form.lane, made.value.count, 0)
        if isinstance(self.op, Select) and len(parts) == 3:
            return chosen_tags(parts[2].value, tags[2], tags[0], tags[1])
        keeps: Any = made.undefined() or made.poison_lanes()
        if isinstance(self.type, FloatType):
            special = is_non_finite(self.type, made.value)
            self.is_special.set(self.is_special.get() | special.any())
            keeps |= special
        elif self.op.opcode in ("trunc", "zext") and form.is_packed:
            return tags[0].resize(form.width)  # as a message widens a half
        if not self.is_lanewise:
            tags = [each.regroup(8).reduce("umax") for each in tags]
        return keeps.select(greatest(tags, zero), zero)  # type: ignore[no-any-return]
