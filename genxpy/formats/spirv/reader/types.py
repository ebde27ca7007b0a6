"""Reads types. Pointers stay typed, so the text is one that LLVM 14, and so IGC, reads."""

from __future__ import annotations

from collections.abc import Callable

from genxpy.formats.spirv.equivalents import EVENT, STORAGE_CLASSES, inverse
from genxpy.formats.spirv.grammar import GRAMMAR
from genxpy.formats.spirv.reader.index import Index
from genxpy.formats.spirv.reader.listing import Listing, Names
from genxpy.formats.spirv.reader.stream import Corrupt, Op
from genxpy.formats.spirv.surfaces import Surface, image_surface
from genxpy.formats.spirv.words import words_number
from genxpy.formats.text.limits import MAX_INTEGER_BITS, MAX_NESTING, MAX_VECTOR_LENGTH
from genxpy.ir import (
    BFLOAT,
    DOUBLE,
    FLOAT,
    HALF,
    I1,
    I8,
    VOID,
    ArrayType,
    FloatType,
    FunctionType,
    IntType,
    PointerType,
    StructType,
    Type,
    VectorType,
)
from genxpy.ir.values.types import struct_text

# Built-in variables go where Intel's front end has them.
_SPACES = inverse(STORAGE_CLASSES) | {"Input": 1, "Private": 0, "CodeSectionINTEL": 0}
_FLOATS: dict[tuple[int, ...], Type] = {(16,): HALF, (32,): FLOAT, (64,): DOUBLE, (16, 0): BFLOAT}


class Types:
    def __init__(self, index: Index, listing: Listing) -> None:
        self._index = index
        self._listing = listing
        self._types: dict[int, Type] = {}
        self._depths: dict[int, int] = {}
        self._forward: dict[int, StructType] = {}
        self._surfaces: dict[Surface, Type] = {}
        self._names = Names()
        self._depth = 0

    def __getitem__(self, id: int) -> Type:
        found = self._types.get(id)
        if found is None:
            op = self._index.defined(id)
            why = "is used before its definition" if op.name.startswith("Type") else "is no type"
            raise Corrupt(f"%{id} {why}")
        return found

    def read(self, op: Op) -> None:
        if op.name not in _READERS:
            raise Corrupt(f"genxpy has no form for an Op{op.name}")
        self._depth = 0
        type = _READERS[op.name](self, op)
        id = op.id or op.operands[0]
        if self._types.setdefault(id, type) is not type:
            raise Corrupt(f"%{id} is not the pointer that was announced")
        self._depths[id] = self._depth
        self._listing.spend(len(type.text))

    def _part(self, id: int, *, sized: bool = True) -> Type:
        type = self[id]
        self._depth = max(self._depth, self._depths[id] + 1)
        if self._depth > MAX_NESTING:
            raise Corrupt(f"types nest more than {MAX_NESTING} deep, the limit")
        if sized and not is_sized(type):
            raise Corrupt(f"a {type} cannot be part of another type")
        self._listing.spend(len(type.text))
        return type

    def _int(self, op: Op) -> Type:
        if not 0 < op.operands[0] <= MAX_INTEGER_BITS:
            raise Corrupt(f"an integer has 1 to {MAX_INTEGER_BITS} bits, not {op.operands[0]}")
        return IntType(op.operands[0])

    def _float(self, op: Op) -> Type:
        if tuple(op.operands) not in _FLOATS:
            raise Corrupt(f"no floating-point type of {op.operands[0]} bits has this encoding")
        return _FLOATS[tuple(op.operands)]

    def _vector(self, op: Op) -> Type:
        element, count = self._part(op.operands[0]), op.operands[1]
        if not isinstance(element, (IntType, FloatType, PointerType)):
            raise Corrupt(f"a vector cannot hold {element}")
        if not 0 < count <= MAX_VECTOR_LENGTH:
            raise Corrupt(f"a vector has 1 to {MAX_VECTOR_LENGTH} lanes, not {count}")
        return VectorType(element, count)

    def _array(self, op: Op) -> Type:
        length = self._index.literal(op.operands[1]) if op.name == "TypeArray" else (0,)
        if length is None or len(length) > 2:
            raise Corrupt("an array's length must be a plain constant")
        return ArrayType(self._part(op.operands[0]), words_number(length))

    def _pointer(self, op: Op) -> Type:
        pointee = self._forward.get(op.operands[1]) or self._part(op.operands[1], sized=False)
        return PointerType(I8 if pointee is VOID else pointee, _space(op.operands[0]))

    def _forward_pointer(self, op: Op) -> Type:
        pointer = self._index.defined(op.operands[0], "TypePointer")
        target = self._index.defined(pointer.operands[1])
        if target.id not in self._types and target.id not in self._forward:
            self._index.defined(target.id, "TypeStruct")
            self._forward[target.id] = self._named(self._index.names.get(target.id))
        return self._pointer(pointer)

    def _named(self, name: str | None) -> StructType:
        return StructType.named(self._names.claim(name or "struct"))

    def _struct(self, op: Op) -> Type:
        fields = tuple([self._part(field) for field in op.operands])
        packed, name = self._index.mark(op.id, "CPacked") is not None, self._index.names.get(op.id)
        if not name and op.id not in self._forward:
            return StructType(fields, packed)
        struct = self._forward.get(op.id) or self._named(name)
        struct.set_body(fields, packed)
        self._listing.add("types", f"{struct} = type {struct_text(fields, packed)}")
        return struct

    def _opaque(self, name: str) -> Type:
        struct = self._named(name)
        self._listing.add("types", f"{struct} = type opaque")
        return struct

    def _function(self, op: Op) -> Type:
        result = self._part(op.operands[0], sized=self[op.operands[0]] is not VOID)
        return FunctionType(result, [self._part(id) for id in op.operands[1:]])

    def _surface(self, op: Op) -> Type:
        surface: Surface | None = Surface("sampler")
        if op.name == "TypeImage":
            _, dimension, _, arrayed, _, _, _, access, *_ = *op.operands, 0
            surface = image_surface(GRAMMAR["Dim"].name_of(dimension), arrayed, access)
        elif op.name != "TypeSampler":
            surface = Surface("buffer", op.operands[0]) if op.operands[0] < 3 else None
        if surface is None:
            raise Corrupt("GenX has no such surface")
        if surface not in self._surfaces:
            struct = self._opaque(surface.struct_name)
            self._surfaces[surface] = PointerType(struct, surface.address_space)
        return self._surfaces[surface]


def is_sized(type: Type) -> bool:
    is_opaque = isinstance(type, StructType) and type.is_opaque
    return not (type is VOID or is_opaque or isinstance(type, FunctionType))


def _space(storage_class: int) -> int:
    name = GRAMMAR["StorageClass"].name_of(storage_class)
    if name not in _SPACES:
        raise Corrupt(f"a kernel has no storage class {name}")
    return _SPACES[name]


_READERS: dict[str, Callable[[Types, Op], Type]] = {
    "TypeVoid": lambda types, op: VOID,
    "TypeBool": lambda types, op: I1,
    "TypeInt": Types._int,
    "TypeFloat": Types._float,
    "TypeVector": Types._vector,
    "TypeArray": Types._array,
    "TypeRuntimeArray": Types._array,
    "TypePointer": Types._pointer,
    "TypeForwardPointer": Types._forward_pointer,
    "TypeStruct": Types._struct,
    "TypeOpaque": lambda types, op: types._opaque(op.string()[0]),
    "TypeEvent": lambda types, op: PointerType(types._opaque(EVENT)),
    "TypeFunction": Types._function,
    "TypeImage": Types._surface,
    "TypeSampler": Types._surface,
    "TypeBufferSurfaceINTEL": Types._surface,
}
