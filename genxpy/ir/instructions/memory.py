"""Instructions on memory and addresses."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from genxpy.ir.instructions.computations import Cast
from genxpy.ir.instructions.instruction import Instruction
from genxpy.ir.values.constants import ConstantExpr, as_int
from genxpy.ir.values.types import ArrayType, PointerType, StructType, Type, VectorType, member_type
from genxpy.ir.values.value import Value


class Access(NamedTuple):
    """The `detail` of a memory access. `volatile`, `atomic` and `weak` are flags.

    `align` is in bytes, or `None`. `orderings` and `scope` are those of an atomic access.
    """

    align: int | None = None
    orderings: tuple[str, ...] = ()
    scope: str | None = None
    operation: str | None = None
    """Of an `atomicrmw`."""


class Allocation(NamedTuple):
    """The `detail` of an alloca: the `type` that it reserves, and its `align` in bytes."""

    type: Type
    align: int | None = None


class Alloca(Instruction):
    """Reserves private memory for `allocated_type`, at a multiple of `align` bytes.

    Its one operand, if it has one, is the number of elements.
    """

    __slots__ = ()
    detail: Allocation

    @property
    def allocated_type(self) -> Type:
        return self.detail.type

    @property
    def align(self) -> int | None:
        return self.detail.align


class MemoryAccess(Instruction):
    """A load, a store or an atomic operation through `pointer`.

    `align` is in bytes, or `None`. `is_volatile` says whether it has the flag `volatile`.
    """

    __slots__ = ()
    detail: Access

    @property
    def pointer(self) -> Value:
        return self.operands[0]

    @property
    def align(self) -> int | None:
        return self.detail.align

    @property
    def is_volatile(self) -> bool:
        return "volatile" in self._flags

    @property
    def is_simple(self) -> bool:
        """Whether it is neither volatile nor atomic."""
        return not self._flags and not self.detail.orderings


class Load(MemoryAccess):
    """Reads memory through a pointer."""

    __slots__ = ()


class Store(MemoryAccess):
    """Writes `value` to memory. Operands: that value, then the pointer."""

    __slots__ = ()

    @property
    def value(self) -> Value:
        return self.operands[0]

    @property
    def pointer(self) -> Value:
        return self.operands[1]


class AtomicRMW(MemoryAccess):
    """Operands: the pointer and the value."""

    __slots__ = ()


class CmpXchg(MemoryAccess):
    """Operands: the pointer, the expected value and the new one."""

    __slots__ = ()


class Fence(Instruction):
    """LLVM's `fence`, which orders atomic accesses."""

    __slots__ = ()
    detail: Access


class GetElementPtr(Instruction):
    """Computes an address. Operands: the `pointer`, then the `indices`.

    `source_type`, which is its `detail`, is the type that they index.
    """

    __slots__ = ()
    detail: Type

    @property
    def source_type(self) -> Type:
        return self.detail

    @property
    def pointer(self) -> Value:
        return self.operands[0]

    @property
    def indices(self) -> tuple[Value, ...]:
        return self.operands[1:]


def address_type(source_type: Type, operands: Sequence[Value]) -> Type | None:
    """The result type of a `getelementptr`; `None` if the operands don't fit."""
    pointer = operands[0].type.scalar
    if not isinstance(pointer, PointerType):
        return None
    reached: Type | None = source_type
    for index in operands[2:]:
        if isinstance(reached, (ArrayType, VectorType)):
            reached = reached.element
        elif isinstance(reached, StructType) and (field := as_int(index)) is not None:
            reached = member_type(reached, field)
        else:
            return None
    if reached is None:
        return None
    if pointer.pointee is not None:
        pointer = PointerType(reached, pointer.address_space)
    shape = next((v.type for v in operands if isinstance(v.type, VectorType)), pointer)
    return shape.with_scalar(pointer)


def strip_casts(pointer: Value, *, offsets: bool = False) -> Value:
    """The pointer before any `bitcast` or `addrspacecast` and, with `offsets`, `getelementptr`."""
    skipped = ("bitcast", "addrspacecast", "getelementptr")[: 2 + offsets]
    seen = set()  # unreachable code may hold a cast of itself
    while (
        isinstance(pointer, (Cast, GetElementPtr, ConstantExpr))
        and pointer.opcode in skipped
        and pointer not in seen
    ):
        seen.add(pointer)
        pointer = pointer.operands[0]
    return pointer
