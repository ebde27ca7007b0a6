"""Whether a 64-bit integer fits in 32 bits."""

from __future__ import annotations

from collections.abc import Sequence

from genxpy.analysis import Range, Ranges, dominators
from genxpy.analysis.integers.range_transfer import LaneRanges
from genxpy.ir import (
    I32,
    I64,
    BinaryOp,
    Branch,
    Builder,
    Cast,
    Compare,
    Constant,
    Freeze,
    Function,
    GetElementPtr,
    GlobalVariable,
    Instruction,
    Load,
    MemoryAccess,
    Value,
    analysis,
    strip_casts,
)
from genxpy.ir.instructions.decorations import is_decorated
from genxpy.passes.canonicalize.operands import bits, from_numbers, numbers

SIGNED = (-(1 << 31), (1 << 31) - 1)
UNSIGNED = (0, (1 << 32) - 1)
# The hardware gives a thread its ids in fields of these widths.
_ID_BITS = {"group-id": 32, "local-id": 16}
_MOST_USERS = 64


class Bounds(Ranges):
    """Ranges that a rewrite can rely on, and that know how wide the ids are."""

    def fits(self, value: Value, limits: tuple[int, int], at: Instruction) -> bool:
        """Whether `value` lies within the limits, or is poison, whenever `at` runs."""
        found = self.of(value, at.block)
        if found is not None and limits[0] <= found.low and found.high <= limits[1]:
            return True
        return limits == SIGNED and _was_truncated(value, at)

    def _inputs(self, value: Value) -> Sequence[Value]:
        # What was poison may be frozen to a number outside the range.
        is_opaque = isinstance(value, Instruction) and (
            type(value) is Freeze or is_decorated(value)
        )
        return () if is_opaque else super()._inputs(value)

    def _leaf(self, value: Value, bits: int) -> LaneRanges:
        width = _id_bits(value)
        return (Range(0, (1 << width) - 1, 1, bits),) if width else super()._leaf(value, bits)


@analysis("function")
def bounds(function: Function) -> Bounds:
    return Bounds(function)


def _id_bits(value: Value) -> int:
    if not isinstance(value, Instruction) or value.type.scalar is not I64:
        return 0
    record = value.operation
    if type(value) is Load:
        variable = strip_casts(value.pointer, offsets=True)
        is_named = isinstance(variable, GlobalVariable) and (value.align or 8) >= 8
        record = value.module.catalogue.operation(variable.name or "") if is_named else None
    return next((n for trait, n in _ID_BITS.items() if record and trait in record.traits), 0)


def _was_truncated(value: Value, at: Instruction) -> bool:
    """Whether a `trunc nsw` of it decides a branch or an address on each way to `at`.

    If the value did not fit, that would have been poison, and the program undefined by now.
    """
    if isinstance(value, Constant):
        return False
    tainted: list[Value] = [
        user
        for user in value.users
        if type(user) is Cast and user.type is I32 and "nsw" in user.flags
        if not is_decorated(user)
    ]
    dominates = dominators(at.function).dominates
    for poison in tainted:
        for user in poison.users:
            if isinstance(user, (BinaryOp, Cast, Compare, GetElementPtr)):
                tainted += [user] * (len(tainted) < _MOST_USERS)
            elif isinstance(user, Branch) or (
                isinstance(user, MemoryAccess) and user.pointer is poison
            ):
                here = user.block is at.block
                if user.comes_before(at) if here else dominates(user.block, at.block):
                    return True
    return False


def low_half(build: Builder, value: Value) -> Value:
    """The low 32 bits of each lane, taken from before an extension where there is one."""
    type = value.type.with_scalar(I32)
    if (lanes := numbers(value)) is not None:
        return from_numbers(type, [lane & UNSIGNED[1] for lane in lanes])
    if isinstance(value, Cast) and value.opcode in ("sext", "zext") and not is_decorated(value):
        if bits(value.source.type) == 32:
            return value.source
        if bits(value.source.type) < 32:
            return build.cast(value.opcode, value.source, type)
    return build.trunc(value, type)
