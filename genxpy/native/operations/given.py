"""A message's operands, inside the routine that all such messages share."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager

from genxpy.analysis.memory.view import SPECIAL_SURFACES, Field, Message, plan_of
from genxpy.ir import Instruction, Undef, Value, as_int
from genxpy.native.code.bits import Code
from genxpy.native.code.statements import (
    Word,
    parameter,
    parameters,
    specialized,
    store,
    when,
    word,
)
from genxpy.native.log import begin_marks, decided_by, log, reserve
from genxpy.native.memory import GLOBAL, LOCAL, Place, pointed_at
from genxpy.native.operations.step import Step
from genxpy.native.slots import Forms, Slot
from genxpy.native.state import Run, Thread
from genxpy.runtime.errors import require
from genxpy.runtime.events import Event, Use, watched


def message_step(
    op: Instruction, message: Message, forms: Forms, describe: Callable[[Given], None]
) -> Step:
    """Messages are alike if they differ only in which values their operands are."""
    numbers: dict[Value, int] = {}

    def outline(fact: object) -> Hashable:
        if isinstance(fact, Value):
            space = getattr(fact.type.scalar, "address_space", fact.type.scalar)
            return numbers.setdefault(fact, len(numbers)), forms.of(fact.type), space
        return tuple(map(outline, fact)) if isinstance(fact, tuple) else fact

    plan = plan_of(message)
    if (mask := message.mask) and as_int(mask) and mask.type.lanes in (1, message.lanes):
        message = message._replace(mask=None)
    if isinstance(plan.old, Undef) and plan.old.type is op.type:
        plan = plan._replace(old=None)
    message = message._replace(address=None, spans=())._with(_plan=plan, cache=())
    key = (describe, forms.planes, forms.of(op.type), outline((*message, *vars(message).items())))
    operands = tuple(numbers)
    routine = specialized("message", key, lambda: describe(Given(op, message, forms, operands)))
    return Step(routine, operands)


class Given:
    def __init__(
        self, op: Instruction, message: Message, forms: Forms, operands: tuple[Value, ...]
    ) -> None:
        self.message, self.plan, self.forms = message, plan_of(message), forms
        self.thread, self.site, self.target = parameters(3)
        self.results = forms.of(op.type)
        self.is_quiet = False
        """Whether its undefined operands have been told of already."""
        self._slots = {value: Slot(forms.one(value), parameter()) for value in operands}

    def __getitem__(self, value: Value) -> Slot:
        return self._slots[value]

    def bytes_of(self, value: Value | None = None) -> Slot:
        """Of an operand, or of the result."""
        slot = self[value] if value else Slot(self.results[0], self.target)
        require(slot.form.is_packed)
        return slot.regrouped(8)

    def lanes(self, field: Field, count: int = 1) -> Slot:
        """The operand, in the field's lanes."""
        slot = self[field.value]
        if field.bits:
            require(slot.form.is_packed and not 8 * slot.form.size % field.bits)
            slot = slot.regrouped(field.bits)
        require(field.first + count <= slot.form.lanes)
        return slot

    def _decided_by(self, slot: Slot, use: Use, at: Word, lane: Word = 0) -> Code:
        if self.is_quiet:
            return slot.bits(at, 1)
        return decided_by(self.thread, self.site, slot, use, at, lane)

    def number(self, field: Field | None, use: Use | None = Use.OTHER) -> Code:
        if field is None:
            return word(0)
        if 0 < field.bits < 8:
            byte, shift = divmod(field.first * field.bits, 8)
            return self.number(Field(field.value, byte, 8), use) >> shift & (1 << field.bits) - 1
        slot = self.lanes(field)
        if use is None:
            return word(slot.bits(field.first, 1))
        return word(self._decided_by(slot, use, field.first))

    @contextmanager
    def enabled(self, lane: Word = 0) -> Iterator[None]:
        if self.message.mask is None:
            yield
            return
        mask = self[self.message.mask]
        is_shared = mask.form.lanes == 1
        require(mask.form.width == 1 and (is_shared or mask.form.lanes >= self.message.lanes))
        with when(self._decided_by(mask, Use.OTHER, lane * (not is_shared), lane)):
            yield

    def space(self) -> Word:
        if self.message.space != "surface":
            return LOCAL if self.message.space == "local" else GLOBAL
        space = index = self.number(self.plan.surface, Use.ADDRESS) & 0xFFFF_FFFF
        for special, name in SPECIAL_SURFACES.items():
            space = index.equals(special).select(word(LOCAL if name == "local" else GLOBAL), space)
        return space

    def place(self, lane: Code) -> Place:
        message, plan, field = self.message, self.plan, self.plan.addresses
        assert field is not None and plan.layout is not None
        step = plan.layout.step
        offsets = self.lanes(field, 1 if step else message.lanes)
        at = (word(0) if step else lane) + field.first
        offset = self._decided_by(offsets, Use.ADDRESS, at, lane)
        if message.space == "generic":
            return pointed_at(getattr(field.value.type.scalar, "address_space", 0), offset).plus(
                lane * step
            )
        base = (
            self.number(Field(message.base) if message.base else None, Use.ADDRESS) + message.offset
        )
        address = base + word(offset) * message.scale + lane * step
        return Place(self.space(), address & (1 << plan.address_bits) - 1)

    def start_result(self) -> None:
        """With what it holds where the message writes nothing."""
        if self.results and self.plan.old:
            old, result = self.bytes_of(self.plan.old), self.bytes_of()
            require(old.form == result.form)
            result.take(old)
        elif self.results:
            Slot(self.results[0], self.target).clear(undefined=True)
            if self.message.mask:
                begin_marks(self.thread, self.site, Slot(self.results[0], self.target))

    @contextmanager
    def logging(self) -> Iterator[None]:
        with when(Run(Thread(self.thread).run).logs):
            yield

    def log_operands(self) -> None:
        if self.forms.planes > 1 and (fields := watched(self.message)):
            with self.logging():
                index, data = reserve(self.thread, 8 * len(fields))
                for place, field in enumerate(fields):
                    store(data + 8 * place, self.number(field, None))
                log(self.thread, Event.OPERANDS, self.site, data=index)
