"""What a module's variables hold when a kernel starts, and which of them never change.

This shares no code with the passes that fold the same facts, so that it can judge them.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TypeAlias

from genxpy.diagnostics import GenxpyError
from genxpy.ir import (
    ArrayType,
    Cast,
    Constant,
    ConstantExpr,
    ConstantFloat,
    ConstantInt,
    ConstantString,
    DataLayout,
    Effect,
    Function,
    GetElementPtr,
    GlobalVariable,
    Instruction,
    Load,
    Module,
    Poison,
    Return,
    Store,
    StructType,
    Type,
    Undef,
    Value,
    VectorType,
    as_int,
    effect,
    is_debug_intrinsic,
    strip_casts,
)
from genxpy.semantics.casts import LOCAL_SPACE

CONSTRUCTORS = "llvm.global_ctors"
Byte: TypeAlias = int | tuple[Constant, int]
"""A number, or one byte of a scalar that is none: undef, poison or an address."""
Image: TypeAlias = dict[int, Byte]
"""By offset. A byte that is left out is 0."""

_MOST_BYTES = 1 << 22
_REPLACEABLE = ("weak", "linkonce", "common", "extern_weak", "appending")
_HARMLESS = ("VCGlobalVariable", "VCSingleElementVector")
_ADDRESSING = ("getelementptr", "bitcast", "addrspacecast")


class InitialGlobals:
    def __init__(self, module: Module) -> None:
        self._layout = module.layout
        self._images: dict[GlobalVariable, Image | None] = {}
        self._unchanging: dict[GlobalVariable, bool] = {}
        self.finished: dict[Function, None] = {}
        """The constructors whose stores are part of the images."""
        self.pending: list[Constant] = []
        """The entries of the other constructors, in the order in which they run."""
        self.constructed: dict[GlobalVariable, None] = {}
        """The variables that the finished constructors store to."""
        table = module.symbol(CONSTRUCTORS)
        listed = table.initializer if isinstance(table, GlobalVariable) else None
        if listed is not None and isinstance(listed.type, ArrayType) and not listed.is_zero:
            entries = filter(None, map(listed.member, range(listed.type.count)))
            for entry in sorted(entries, key=lambda e: (as_int(e.member(0) or e) or 0) % (1 << 32)):
                if self.pending or not self._construct(entry.member(1), entry.member(2)):
                    self.pending.append(entry)

    def image(self, variable: GlobalVariable) -> Image | None:
        """`None` if the module does not settle it."""
        if variable not in self._images:
            self._images[variable] = None
            value = variable.initializer
            if value is not None and _is_settled(variable):
                found = self._bytes(value, 0)
                self._images[variable] = found and {k: v for k, v in found.items() if v}
        return self._images[variable]

    def is_unchanging(self, variable: GlobalVariable) -> bool:
        if variable not in self._unchanging:
            private = variable.is_internal and _is_settled(variable)
            self._unchanging[variable] = not variable.is_volatile and (
                variable.is_constant or (private and self._is_only_loaded(variable))
            )
        return self._unchanging[variable]

    def _is_only_loaded(self, variable: GlobalVariable) -> bool:
        addresses: list[Value] = [variable]
        seen = set(addresses)
        for address in addresses:
            for use in address.uses:
                user = use.user
                if (
                    use.value is not address
                    and strip_casts(use.value, offsets=True) is not variable
                ):
                    return False
                if isinstance(user, (Cast, GetElementPtr)) and user.opcode in _ADDRESSING:
                    if user not in seen:
                        seen.add(user)
                        addresses.append(user)
                elif isinstance(user, Store) and use.index == 1:
                    once = user.function.is_internal and user.function.use_count == 1
                    if user.function not in self.finished or not once:
                        return False
                elif not (isinstance(user, Load) and user.is_simple):
                    return False
        return True

    def _construct(self, function: Constant | None, key: Constant | None) -> bool:
        if (
            not isinstance(function, Function)
            or function.is_declaration
            or (key and not key.is_zero)
        ):
            return False
        *body, last = function.entry.instructions
        stores = [self._store(op) for op in body if effect(op) and not is_debug_intrinsic(op)]
        if None in stores or not isinstance(last, Return) or function.linkage in _REPLACEABLE:
            return False
        for variable, image, data in filter(None, stores):
            self.constructed[variable] = None
            image.update(data)
            for offset in [offset for offset, byte in data.items() if not byte]:
                del image[offset]
        self.finished[function] = None
        return True

    def _store(self, op: Instruction) -> tuple[GlobalVariable, Image, Image] | None:
        if effect(op) is not Effect.WRITES or not isinstance(op, Store) or not op.is_simple:
            return None
        variable, offset = self._locate(op.pointer)
        if not isinstance(variable, GlobalVariable) or not isinstance(op.value, Constant):
            return None
        image, data = self.image(variable), self._bytes(op.value, offset)
        if image is None or data is None or variable.is_constant:
            return None
        end = offset + self._layout.store_size(op.value.type)
        if offset < 0 or end > min(self._layout.size(variable.value_type), _MOST_BYTES):
            return None
        return variable, image, {**dict.fromkeys(range(offset, end), 0), **data}

    def _locate(self, pointer: Value) -> tuple[Value | None, int]:
        offset = 0
        while isinstance(pointer := strip_casts(pointer), (GetElementPtr, ConstantExpr)):
            if pointer.opcode != "getelementptr":
                break
            for index, scale in address_steps(self._layout, pointer.detail, pointer.operands[1:]):
                if index is not None and not isinstance(index, ConstantInt):
                    return None, 0
                offset += scale * (1 if index is None else index.signed)
            pointer = pointer.operands[0]
        return pointer, offset

    def _bytes(self, whole: Constant, start: int) -> Image | None:
        layout, image, stack = self._layout, Image(), [(whole, start)]
        try:
            while stack:
                value, offset = stack.pop()
                if value.is_zero:
                    continue
                type, size = value.type, layout.store_size(value.type)
                if size > _MOST_BYTES or layout.big_endian:
                    return None
                if isinstance(value, ConstantString):
                    image.update(enumerate(value.data, offset))
                elif isinstance(value, Undef):
                    byte = (Poison if isinstance(value, Poison) else Undef)(
                        ConstantString(b"").type
                    )
                    image.update(dict.fromkeys(range(offset, offset + size), (byte, 0)))
                elif isinstance(type, (StructType, ArrayType, VectorType)):
                    offsets = member_offsets(layout, type)
                    members = [value.member(index) for index in range(len(offsets or ()))]
                    if offsets is None or None in members:
                        return None
                    stack += [(m, offset + at) for m, at in zip(members, offsets, strict=True) if m]
                elif isinstance(value, (ConstantInt, ConstantFloat)):
                    bits = value.unsigned if isinstance(value, ConstantInt) else value.bits
                    image.update(enumerate(bits.to_bytes(size, "little"), offset))
                else:
                    image.update({offset + i: (value, i) for i in range(size)})
        except GenxpyError:  # a type without a size
            return None
        return image


def _is_settled(variable: GlobalVariable) -> bool:
    """Whether it starts as its initializer says."""
    return (
        variable.initializer is not None
        and variable.linkage not in _REPLACEABLE
        and "externally_initialized" not in variable.qualifiers
        and variable.address_space != LOCAL_SPACE
        and all(attribute.name in _HARMLESS for attribute in variable.attributes)
        and not (variable.name or "").startswith(("llvm.", "__spirv_BuiltIn", "__imparg_"))
    )


def member_offsets(
    layout: DataLayout, type: StructType | ArrayType | VectorType
) -> range | tuple[int, ...] | None:
    """`None` for a vector whose lanes are not whole bytes."""
    if isinstance(type, StructType):
        return layout.offsets(type)
    pitch = layout.size(type.element)
    if not pitch or (isinstance(type, VectorType) and layout.bits(type.element) != 8 * pitch):
        return None
    return range(0, type.count * pitch, pitch)


def address_steps(
    layout: DataLayout, type: Type, indices: tuple[Value, ...]
) -> Iterator[tuple[Value | None, int]]:
    """What a `getelementptr` adds: an index and its scale, or `None` and a field's offset."""
    type = ArrayType(type, 0)
    for index in indices:
        if isinstance(type, StructType):
            field = as_int(index) or 0
            yield None, layout.offsets(type)[field]
            type = type.fields[field]
        elif isinstance(type, (ArrayType, VectorType)):
            type = type.element
            yield index, layout.size(type)
