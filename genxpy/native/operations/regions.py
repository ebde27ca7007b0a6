"""Compiles regions, and LLVM's other moves of lanes and members. A write works in place."""

from __future__ import annotations

from typing import NamedTuple

from genxpy.genx import Region
from genxpy.ir import (
    ExtractElement,
    ExtractValue,
    InsertElement,
    InsertValue,
    Instruction,
    RdRegion,
    RegionCall,
    ShuffleVector,
    Type,
    Undef,
    Value,
    WrRegion,
    as_int,
)
from genxpy.native.code.bits import Code
from genxpy.native.code.statements import (
    VECTOR_BYTES,
    Variable,
    Word,
    each,
    in_pieces,
    leave,
    parameter,
    parameters,
    routine,
    scratch,
    store,
    when,
    word,
)
from genxpy.native.log import begin_marks, log
from genxpy.native.operations.computing import chosen_tags
from genxpy.native.operations.shuffling import UNDEFINED, gather
from genxpy.native.operations.step import Step
from genxpy.native.slots import TAGS, Form, Forms, Slot, retagged, slots_at
from genxpy.runtime.events import Event
from genxpy.runtime.values import members
from genxpy.semantics.entry import has_lanes
from genxpy.semantics.lanes import Lanes
from genxpy.semantics.python_bits import PythonBits
from genxpy.semantics.table import meaning

_ONE_LANE = Region(0, 1, 1, 1)


class _Move(NamedTuple):
    """All that a routine for a region depends on."""

    region: Region
    part: Form
    whole: Form
    writes: bool
    mask: Form | None
    offset: Form | None = None
    """`None` if the start is a number, from which all lanes lie inside."""
    is_region: bool = True
    """If not, the offset is an element's index."""
    parent_width: int = 0


def move_lanes(op: Instruction, forms: Forms) -> Step | None:
    """`None` for an instruction of another kind."""
    if isinstance(op, (RdRegion, WrRegion)):
        is_sound = op.is_well_formed and has_lanes(op.type) and forms.one(op).is_packed
        return _region(op, forms) if is_sound else None
    if isinstance(op, (ExtractElement, InsertElement)):
        whole, *new, index = op.operands
        number = as_int(index)
        start = number if number is not None and 0 <= number < whole.type.lanes else None
        move = _Move(_ONE_LANE, forms.one((new or [op])[0]), forms.one(whole), bool(new), None)
        return _step(move._replace(is_region=False), whole, new, start, index, forms)
    if isinstance(op, ShuffleVector):
        return _shuffle(op, forms)
    if isinstance(op, ExtractValue):
        offset = _member_offset(op.operands[0].type, op.detail, forms)
        return Step(copy_members(forms.of(op.type), 0, offset), op.operands)
    if isinstance(op, InsertValue):
        offset, (old, member) = _member_offset(op.type, op.detail, forms), op.operands
        return Step(copy_members(forms.of(member.type), offset, 0), (member,), updates=old)
    return None


def _region(op: RegionCall, forms: Forms) -> Step:
    region, whole, writes = op.region, op.operands[0], isinstance(op, WrRegion)
    mask = [op.mask] if isinstance(op, WrRegion) and op.is_masked else []
    part, shape = forms.of(op.part_type)[0], region.at(0)
    move = _Move(shape, part, forms.one(whole), writes, forms.one(*mask) if mask else None)
    start = None
    if region.byte_offset is not None:
        start = region.byte_offset // region.element_bytes
        low, high = _reach(shape)
        start = start if start + low >= 0 and start + high < whole.type.lanes else None
    elif region.row_offsets is None and forms.planes > 1:
        move = move._replace(parent_width=max(op.parent_width, 0))
    return _step(move, whole, [*op.operands[1:2] * writes, *mask], start, op.offset_operand, forms)


def _reach(region: Region) -> tuple[int, int]:
    """The lowest and the highest lane, from the start."""
    spans = (region.rows - 1) * region.vstride, (region.width - 1) * region.stride
    return sum(min(span, 0) for span in spans), sum(max(span, 0) for span in spans)


def _step(
    move: _Move, whole: Value, given: list[Value], start: int | None, offset: Value, forms: Forms
) -> Step:
    is_all = start == 0 and not move.mask and move.part == move.whole
    if is_all and move.region.is_identity:
        return Step(None, same_as=given[0] if move.writes else whole)
    operands, updates = (given, whole) if move.writes else ([whole], None)
    if start is not None:
        return Step(_move(move), tuple(operands), (start,), updates)
    return Step(_move(move._replace(offset=forms.one(offset))), (*operands, offset), (), updates)


@routine
def _move(move: _Move) -> None:
    thread, site, result, operand = parameters(4)
    part = Slot(move.part, operand if move.writes else result)
    whole = Slot(move.whole, result if move.writes else operand)
    mover = _Mover(move, part, whole, move.mask and Slot(move.mask, parameter()))
    if move.offset is None:
        mover.inside(parameter())
        return
    offsets = Slot(move.offset, parameter())
    (low, high), region, parent = _reach(move.region), move.region, move.parent_width
    if move.offset.lanes == 1 and high - low < move.whole.lanes:
        offset = offsets.read()
        start = mover.start(offset.value)
        fits = (start + low).below(move.whole.lanes - high + low) & offset.undef_bits().equals(0)
        if parent:
            is_periodic = region.rows == 1 or not region.vstride % parent
            fits &= ~mover.crosses(start) & is_periodic
        with when(fits):
            mover.inside(start)
            leave()
    mover.lane_by_lane(thread, site, offsets)


class _Mover(NamedTuple):
    move: _Move
    part: Slot
    whole: Slot
    mask: Slot | None

    def start(self, offset: Code) -> Code:
        """A misaligned offset rounds down."""
        if not self.move.is_region:
            return word(offset)
        return word(offset, signed=True).shift_right(self.part.form.lane.bit_length() - 1, True)

    def crosses(self, start: Code) -> Code:
        region, parent = self.move.region, self.move.parent_width
        return (start // parent).differs((start + (region.width - 1) * region.stride) // parent)

    def inside(self, start: Code) -> None:
        region = self.move.region
        if not self.move.writes:
            low = _reach(region)[0]
            gather(self.part, self.whole, [lane - low for lane in region.pattern], start + low)
            return
        step = 1 if region.stride != 1 else region.width
        if self.mask:
            step = min(step, max(VECTOR_BYTES // self.part.form.lane, 1))
        with each(region.rows) as row:
            first, lane = start + row * region.vstride, row * region.width
            in_pieces(
                region.width, step, lambda at, n: self.put(first + at * region.stride, lane + at, n)
            )

    def put(self, position: Code, lane: Code, count: int) -> None:
        part, whole, mask = self.part, self.whole, self.mask
        if mask is None:
            whole.take(part, position, lane, count)
            return
        span: tuple[Word, int] = (lane, count) if mask.form.lanes > 1 else (0, 1)
        on, new, old = mask.read(*span), (lane, count), (position, count)
        tags = chosen_tags(on.value, mask.tags(*span), part.tags(*new), whole.tags(*old))
        whole.write(on.select(part.read(*new), whole.read(*old)), tags, position)

    def lane_by_lane(self, thread: Code, site: Code, offsets: Slot) -> None:
        """Lanes outside are undefined or dropped, as is all that hangs on an undefined offset."""
        move, part, whole, mask = self
        region, count, has_one = move.region, whole.form.lanes, offsets.form.lanes == 1
        is_told, doubt = Variable(Code.filled(1, 1, 0)), Variable(word(-1))
        with each(region.rows) as row, each(region.width) as column:
            lane, offset = row * region.width + column, offsets.read(0 if has_one else row, 1)
            start, is_defined = self.start(offset.value), offset.undef_bits().equals(0)
            first = start + row * region.vstride * has_one
            position = first + column * region.stride
            is_inside = position.below(count)
            is_on = mask.bits(lane * (mask.form.lanes > 1), 1) if mask else is_inside.like(1)
            tag = offsets.tags(0 if has_one else row, 1)
            if move.writes:
                with when(is_inside):
                    self.put(position, lane, 1)
                with when(is_on & ~(is_defined & (is_inside | move.is_region))):
                    doubt.set(word(retagged(tag, 8)))
            else:
                with when(is_inside & is_defined & (start.below(count) | (not has_one))) as branch:
                    part.take(whole, lane, position, 1)
                    branch.otherwise()
                    part.clear(True, lane, 1)
                    if part.form.planes > 1:
                        store(part.at(TAGS, lane), retagged(tag, 8 * part.form.lane))
            if part.form.planes > 1 and move.is_region:
                is_bad = ~is_inside | (self.crosses(first) if move.parent_width else 0)
                with when(is_bad & is_on & is_defined & ~is_told.get()):
                    is_told.set(1)
                    address = word(offset.value, signed=True)
                    log(thread, Event.REGION, site, lane=lane, address=address, size=is_inside)
        if not move.writes and part.form.planes > 1:
            with when(is_told.get()):
                begin_marks(thread, site, part)
        if move.writes and whole.form.planes > 1:
            with when(doubt.get().differs(-1)), each(count) as lane:
                value, tags = whole.bits(lane, 1), doubt.get().resize(8)
                whole.write(Lanes(value, ~value.like(0)), retagged(tags, 8 * part.form.lane), lane)


def _shuffle(op: ShuffleVector, forms: Forms) -> Step | None:
    """The table tells where each lane comes from, when it is given their numbers."""
    if (found := meaning(op)) is None:
        return None
    count = found.operands[0].type.lanes
    moved = found.apply(*[
        Lanes.all_undef(PythonBits, 32, count)
        if isinstance(value, Undef)
        else Lanes(PythonBits(32, range(side * count, (side + 1) * count)))
        for side, value in enumerate(found.operands)
    ])  # fmt: skip
    gone = (moved.undefined() or moved.poison_lanes()).known()
    positions = [UNDEFINED if x else at for at, x in zip(moved.value.known(), gone, strict=True)]
    operands = found.operands[: 1 + (max(positions) >= count)]
    form = forms.one(operands[0])
    return Step(_shuffled(forms.one(op), form, len(operands), tuple(positions)), operands)


@routine
def _shuffled(result: Form, form: Form, arity: int, positions: tuple[int, ...]) -> None:
    target = Slot(result, parameters(3)[2])
    source, *others = [Slot(form, address) for address in parameters(arity)]
    if others:
        both = Slot(form._replace(lanes=2 * form.lanes), scratch(2 * form.total))
        for side, half in enumerate((source, *others)):
            both.take(half, side * form.lanes, 0, form.lanes)
        source = both
    gather(target, source, positions)


def _member_offset(type: Type, indices: tuple[int, ...], forms: Forms) -> int:
    offset = 0
    for index in indices:
        types = [member for member, _ in members(type, forms.layout) or ()]
        offset, type = offset + sum(map(forms.total, types[:index])), types[index]
    return offset


@routine
def copy_members(forms: tuple[Form, ...], to: int = 0, start: int = 0) -> None:
    _, _, result, operand = parameters(4)
    pairs = zip(slots_at(result + to, forms), slots_at(operand + start, forms), strict=True)
    for target, source in pairs:
        target.take(source)
