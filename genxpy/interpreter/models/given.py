"""The values that a thread passes to a message, and the message that they make."""

from __future__ import annotations

from collections.abc import Sequence

from genxpy.analysis.memory.messages import decode
from genxpy.analysis.memory.view import SPECIAL_SURFACES, Field, Message, plan_of
from genxpy.interpreter.state.thread import Thread
from genxpy.ir import VOID, Function, Instruction, Type, Value, analysis
from genxpy.runtime.errors import UndefinedBehavior, WrongOperands, require
from genxpy.runtime.memory import GLOBAL, LOCAL
from genxpy.runtime.values import (
    Vector,
    as_bytes,
    defined,
    from_bytes,
    number,
    undefined_bytes,
    width_of,
)


@analysis("function")
def _constant_forms(function: Function) -> dict[Instruction, Message | None]:
    return {}


def size_of(thread: Thread, type: Type) -> int:
    width = width_of(type, thread.layout)
    require(width % 8 == 0)
    return width // 8 * type.lanes


class Given(dict[Value, Vector]):
    """One execution of a message: its operands' values."""

    def __init__(self, thread: Thread, op: Instruction, operands: Sequence[Vector]) -> None:
        super().__init__(zip(op.operands, operands, strict=False))
        self.thread, self.op = thread, op
        known = _constant_forms(op.function)
        if op not in known:
            known[op] = decode(op)
        message = known[op] or decode(op, lambda value: number(self[value]))
        if message is None:
            raise WrongOperands
        self.message, self.plan = message, plan_of(message)

    def lanes(self, field: Field, count: int) -> Vector:
        lanes = self[field.value]
        if field.bits:
            require(lanes.value.width * lanes.value.count % field.bits == 0)
            lanes = lanes.regroup(field.bits)
        require(field.first + count <= lanes.value.count)
        is_all = count == lanes.value.count
        return lanes if is_all else lanes.take(tuple(range(field.first, field.first + count)))

    def number(self, field: Field | None, role: str, signed: bool = False) -> int:
        return number(self.lanes(field, 1), role, signed) if field else 0

    def enabled(self) -> list[int]:
        """The lanes that the mask leaves on."""
        count = self.message.lanes
        if self.message.mask is None:
            return list(range(count))
        mask = self[self.message.mask]
        require(mask.value.width == 1)
        is_shared = mask.value.count == 1
        mask = mask.spread(count) if is_shared else self.lanes(Field(self.message.mask), count)
        return [lane for lane, flag in enumerate(defined(mask, "the mask")) if flag]

    def addresses(self) -> dict[int, int]:
        """The address of each enabled lane."""
        message, plan = self.message, self.plan
        assert plan.addresses is not None
        offsets, enabled = self.lanes(plan.addresses, message.lanes), self.enabled()
        if undefined := offsets.undefined():
            for lane in enabled:
                if undefined.array[lane]:
                    raise UndefinedBehavior("the address is undefined", lane, rule="undefined-use")
        base = message.offset + (number(self[message.base], "the address") if message.base else 0)
        numbers, wrap = offsets.value.known(), (1 << plan.address_bits) - 1
        return {lane: base + message.scale * numbers[lane] & wrap for lane in enabled}

    @property
    def space(self) -> str:
        """The name of the memory that it goes to."""
        space = self.message.space
        if space == "surface":
            index = self.number(self.plan.surface, "the surface")
            if index not in SPECIAL_SURFACES:
                return f"surface {index}"
            space = SPECIAL_SURFACES[index]
        return LOCAL if space == "local" else GLOBAL

    def data(self) -> Vector:
        """The bytes of the register that it stores from."""
        assert self.message.data is not None
        return as_bytes(self[self.message.data])

    def old(self) -> Vector:
        """The bytes of the result before the message writes any."""
        total = size_of(self.thread, self.op.type)
        old = as_bytes(self[self.plan.old]) if self.plan.old else undefined_bytes(total)
        require(old.value.count == total)
        return old

    def result(self, data: Vector | None = None) -> Vector | None:
        """The call's result from its bytes; by default, from those that it had before."""
        if self.op.type is VOID:
            return None
        return from_bytes(data or self.old(), self.op.type, self.thread.layout)
