"""Sizes, alignments and field offsets, by a module's `target datalayout`."""

from __future__ import annotations

import re
from functools import lru_cache
from weakref import WeakKeyDictionary

from genxpy.diagnostics import GenxpyError
from genxpy.ir.values.types import (
    ArrayType,
    FloatType,
    IntType,
    PointerType,
    StructType,
    Type,
    VectorType,
)

_SPEC = re.compile(r"([pifvaPAG])(\d{0,9})(?::(\d{1,9}))?(?::(\d{1,9}))?(?::(\d{1,9}))?")


class DataLayout:
    """Sizes and alignments. What the layout string leaves out takes LLVM's default.

    `alignment` gives a type's in bytes. `pointer_bits` gives the width of an address space.
    """

    def __init__(self, text: str = "") -> None:
        self.text = text
        self.big_endian = "E" in text.split("-")
        self._pointers = {0: (64, 8)}
        self._alignments = {("i", 1): 1, ("i", 8): 1, ("i", 16): 2, ("i", 32): 4, ("i", 64): 4}
        self._preferred = {("i", 64): 8, ("a", 0): 8}
        self._spaces: dict[str, int] = {}
        self._structs = WeakKeyDictionary[StructType, tuple[tuple[int, ...], int, int]]()
        for match in filter(None, map(_SPEC.match, text.split("-"))):
            kind = match[1]
            number, first, second, third = (int(group or 0) for group in match.groups()[1:])
            self._preferred[kind, number] = (third if kind == "p" else second) // 8
            if kind == "p" and first:
                self._pointers[number] = (first, max((second or first) // 8, 1))
            elif kind in "PAG":
                self._spaces[kind] = number
            elif first:
                self._alignments[kind, number] = max(first // 8, 1)

    def default_space(self, kind: str) -> int:
        """The address space of programs (`P`), allocas (`A`) or globals (`G`)."""
        return self._spaces.get(kind, 0)

    def pointer_bits(self, address_space: int = 0) -> int:
        return self._pointers.get(address_space, self._pointers[0])[0]

    def bits(self, type: Type) -> int:
        """The bits in a value of this type."""
        if isinstance(type, (IntType, FloatType)):
            return type.bits
        if isinstance(type, VectorType):
            return type.count * self.bits(type.element)
        if isinstance(type, PointerType):
            return self.pointer_bits(type.address_space)
        if isinstance(type, ArrayType):
            return 8 * type.count * self.size(type.element)
        if isinstance(type, StructType) and not type.is_opaque:
            return 8 * self._struct(type)[1]
        raise GenxpyError(f"type {type} has no size")

    def store_size(self, type: Type) -> int:
        """The bytes that a load or store of this type touches."""
        return -(-self.bits(type) // 8)

    def size(self, type: Type) -> int:
        """The bytes from one element of this type to the next in an array."""
        return _round_up(self.store_size(type), self.alignment(type))

    def alignment(self, type: Type) -> int:
        if isinstance(type, PointerType):
            return self._pointers.get(type.address_space, self._pointers[0])[1]
        if isinstance(type, ArrayType):
            return self.alignment(type.element)
        if isinstance(type, StructType):
            return self._struct(type)[2]
        bits = self.bits(type)
        if isinstance(type, IntType):
            return self._alignments["i", self._integer_width(bits)]
        natural = 1 << (max(self.store_size(type), 1) - 1).bit_length()
        return self._alignments.get(("v" if isinstance(type, VectorType) else "f", bits), natural)

    def preferred_alignment(self, type: Type) -> int:
        """What LLVM gives an `alloca` of this type. It may be more than `alignment`."""
        if isinstance(type, ArrayType):
            return self.preferred_alignment(type.element)
        if isinstance(type, PointerType):
            key = "p", type.address_space if type.address_space in self._pointers else 0
        elif isinstance(type, StructType):
            key = "a", 0
        elif isinstance(type, IntType):
            key = "i", self._integer_width(type.bits)
        else:
            key = "v" if isinstance(type, VectorType) else "f", self.bits(type)
        return max(self.alignment(type), self._preferred.get(key, 1))

    def _integer_width(self, bits: int) -> int:
        """The width whose alignment an integer takes."""
        widths = sorted(width for kind, width in self._alignments if kind == "i")
        return next((width for width in widths if width >= bits), widths[-1])

    def offsets(self, struct: StructType) -> tuple[int, ...]:
        """The byte offset of each field."""
        return self._struct(struct)[0]

    def _struct(self, struct: StructType) -> tuple[tuple[int, ...], int, int]:
        if struct not in self._structs:
            offsets, end, alignment = [], 0, 1
            for field in struct.fields:
                step = 1 if struct.packed else self.alignment(field)
                offsets.append(_round_up(end, step))
                end, alignment = offsets[-1] + self.size(field), max(alignment, step)
            self._structs[struct] = (tuple(offsets), _round_up(end, alignment), alignment)
        return self._structs[struct]


@lru_cache(maxsize=32)
def data_layout(text: str) -> DataLayout:
    return DataLayout(text)


def _round_up(number: int, multiple: int) -> int:
    return -(-number // multiple) * multiple
