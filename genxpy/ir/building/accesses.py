"""The part of `Builder` that makes addresses and accesses to memory."""

from __future__ import annotations

from collections.abc import Iterable

from genxpy.diagnostics import GenxpyError
from genxpy.ir.building.cursor import Cursor, checked_type
from genxpy.ir.building.operands import Operand, pair, value_of
from genxpy.ir.instructions.computations import VAArg
from genxpy.ir.instructions.memory import (
    Access,
    Alloca,
    Allocation,
    AtomicRMW,
    CmpXchg,
    Fence,
    GetElementPtr,
    Load,
    Store,
    address_type,
)
from genxpy.ir.values.types import I1, VOID, PointerType, StructType, Type
from genxpy.ir.values.value import Value, check_operand

_ORDERINGS = ("unordered", "monotonic", "acquire", "release", "acq_rel", "seq_cst")


class AccessBuilder(Cursor):
    def alloca(
        self,
        type: Type,
        align: int | None = None,
        name: str | None = None,
        *,
        count: Operand | None = None,
        address_space: int | None = None,
    ) -> Alloca:
        """Room for one `type`, or `count`. As in LLVM, `align` is by default the preferred one."""
        layout = self.module.layout
        space = layout.default_space("A") if address_space is None else address_space
        detail = Allocation(type, align or layout.preferred_alignment(checked_type(type)))
        operands = [] if count is None else [value_of(count)]
        pointer = self.module.pointer_to(type, space)
        return self._make(Alloca, "alloca", pointer, operands, detail, name=name)

    def load(
        self,
        type: Type,
        pointer: Value,
        align: int | None = None,
        name: str | None = None,
        *,
        volatile: bool = False,
        ordering: str | None = None,
        scope: str | None = None,
    ) -> Load:
        """`align` is by default the type's own. With an `ordering`, the load is atomic."""
        _pointee(pointer)
        access = _access(align or self.module.layout.alignment(checked_type(type)), scope, ordering)
        flags = ["atomic"] * bool(ordering) + ["volatile"] * volatile
        return self._make(Load, "load", type, [pointer], access, flags, name)

    def store(
        self,
        value: Operand,
        pointer: Value,
        align: int | None = None,
        *,
        volatile: bool = False,
        ordering: str | None = None,
        scope: str | None = None,
    ) -> Store:
        """As `load`. A number takes the type that a typed pointer points to."""
        value = value_of(value, _pointee(pointer))
        access = _access(align or self.module.layout.alignment(value.type), scope, ordering)
        flags = ["atomic"] * bool(ordering) + ["volatile"] * volatile
        return self._make(Store, "store", VOID, [value, pointer], access, flags)

    def atomicrmw(
        self,
        operation: str,
        pointer: Value,
        value: Operand,
        ordering: str = "seq_cst",
        *,
        scope: str | None = None,
        align: int | None = None,
        volatile: bool = False,
        name: str | None = None,
    ) -> AtomicRMW:
        """Apply an operation such as `add` or `xchg` to memory, and give the old value."""
        value = value_of(value, _pointee(pointer))
        access = _access(align or self._natural(value), scope, ordering)
        access, flags = access._replace(operation=operation), ["volatile"] * volatile
        return self._make(AtomicRMW, "atomicrmw", value.type, [pointer, value], access, flags, name)

    def cmpxchg(
        self,
        pointer: Value,
        expected: Operand,
        new: Operand,
        success: str = "seq_cst",
        failure: str = "seq_cst",
        *,
        scope: str | None = None,
        align: int | None = None,
        flags: Iterable[str] = (),
        name: str | None = None,
    ) -> CmpXchg:
        """Gives the old value, and whether it was `expected`. Flags are `weak` and `volatile`."""
        if pointee := _pointee(pointer):
            expected = value_of(expected, pointee)
        values = pair("cmpxchg", expected, new)
        access = _access(align or self._natural(values[0]), scope, success, failure)
        type = StructType([values[0].type, I1])
        return self._make(CmpXchg, "cmpxchg", type, [pointer, *values], access, flags, name)

    def fence(self, ordering: str = "seq_cst", *, scope: str | None = None) -> Fence:
        """LLVM's own `fence`."""
        return self._make(Fence, "fence", VOID, (), _access(None, scope, ordering))

    def gep(
        self,
        source_type: Type,
        pointer: Value,
        indices: Iterable[Operand],
        flags: Iterable[str] = (),
        name: str | None = None,
    ) -> GetElementPtr:
        """A `getelementptr`."""
        operands = [pointer, *map(value_of, indices)]
        type = address_type(source_type, operands)
        if type is None:
            raise GenxpyError(f"these indices don't fit {source_type} at a {pointer.type}")
        return self._make(GetElementPtr, "getelementptr", type, operands, source_type, flags, name)

    def va_arg(self, source: Value, type: Type, name: str | None = None) -> VAArg:
        """The next argument of the list that `source` points to."""
        return self._make(VAArg, "va_arg", type, [source], name=name)

    def _natural(self, value: Value) -> int | None:
        """An atomic's alignment is its size. Before LLVM 13, that could not be spelt."""
        module = self.module
        return None if module.dialect.typed_pointers else module.layout.store_size(value.type)


def _pointee(pointer: Value) -> Type | None:
    check_operand(pointer)
    if not isinstance(pointer.type, PointerType):
        raise GenxpyError(f"expected a pointer, but {pointer.label} is {pointer.type}")
    return pointer.type.pointee


def _access(align: int | None, scope: str | None, *orderings: str | None) -> Access:
    given = tuple(filter(None, orderings))
    for ordering in given:
        if ordering not in _ORDERINGS:
            raise GenxpyError(f"'{ordering}' is no ordering; there are {', '.join(_ORDERINGS)}")
    return Access(align, given, scope)
