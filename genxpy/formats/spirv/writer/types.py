"""Writes types. SPIR-V's pointers are typed, so an opaque one is a pointer to bytes."""

from __future__ import annotations

from genxpy.formats.spirv.equivalents import EVENT, STORAGE_CLASSES
from genxpy.formats.spirv.grammar import number
from genxpy.formats.spirv.surfaces import IMAGES, Surface, typed_surface
from genxpy.formats.spirv.words import number_words
from genxpy.formats.spirv.writer.assembly import Assembly, Unwritable, string
from genxpy.ir import (
    DOUBLE,
    FLOAT,
    HALF,
    I1,
    I8,
    I64,
    VOID,
    ArrayType,
    FunctionType,
    IntType,
    PointerType,
    StructType,
    Type,
    VectorType,
)

_CAPABILITIES = {
    "i8": "Int8", "i16": "Int16", "i32": "Kernel", "i64": "Int64",
    "half": "Float16", "float": "Kernel", "double": "Float64",
}  # fmt: skip


class Types:
    def __init__(self, out: Assembly) -> None:
        self._out = out
        self._ids: dict[Type, int] = {}
        # Each struct whose fields are being written, with the pointers to it that they hold.
        self._open: dict[Type, list[PointerType]] = {}

    def id(self, type: Type) -> int:
        found = self._ids.get(type)
        if found is None:
            found = self._ids[type] = self._write(type)
        return found

    def storage_class(self, space: int) -> int:
        if space not in STORAGE_CLASSES:
            raise Unwritable(f"SPIR-V has no storage class for address space {space}")
        return self._out.enum("StorageClass", STORAGE_CLASSES[space])

    def _write(self, type: Type) -> int:
        out = self._out
        if type is VOID or type is I1:
            return out.declare("TypeVoid" if type is VOID else "TypeBool")
        if isinstance(type, IntType):
            out.require(_CAPABILITIES.get(type.text, "ArbitraryPrecisionIntegersINTEL"))
            return out.declare("TypeInt", type.bits, 0)
        for known in (HALF, FLOAT, DOUBLE):
            if type is known:
                out.require(_CAPABILITIES[type.text])
                return out.declare("TypeFloat", known.bits)
        if isinstance(type, VectorType) and not type.scalable:
            if type.count in (8, 16):
                out.require("Vector16")
            return out.declare("TypeVector", self.id(type.element), type.count)
        if isinstance(type, ArrayType) and type.count:
            length = out.declare("Constant", *number_words(type.count, 64), type=self.id(I64))
            return out.declare("TypeArray", self.id(type.element), length)
        if surface := typed_surface(type):
            return self._surface(surface)
        if isinstance(type, PointerType) and getattr(type.pointee, "name", None) == EVENT:
            return out.declare("TypeEvent")
        if isinstance(type, PointerType):
            return self._pointer(type)
        if isinstance(type, StructType):
            return self._struct(type)
        if isinstance(type, FunctionType) and not type.variadic:
            return out.declare("TypeFunction", *map(self.id, (type.result, *type.parameters)))
        hint = "; hold its bits in an i16, as ESIMD does" if type.text == "bfloat" else ""
        raise Unwritable(f"SPIR-V 1.4 has no type {type}{hint}")

    def _pointer(self, type: PointerType) -> int:
        storage = self.storage_class(type.address_space)
        pointee = type.pointee or I8
        if pointee not in self._open:
            target = self.id(pointee)  # which may write this very pointer
            return self._ids.get(type) or self._out.declare("TypePointer", storage, target)
        id = self._out.new_id()
        self._out.add("globals", "TypeForwardPointer", id, storage)
        self._open[pointee].append(type)
        return id

    def _struct(self, type: StructType) -> int:
        out = self._out
        if type.is_opaque:
            return out.declare("TypeOpaque", *string(str(type.name)))
        if type in self._open:
            raise Unwritable(f"{type} holds a pointer to something that holds it")
        self._open[type] = []
        fields = [self.id(field) for field in type.fields]
        pointers = self._open.pop(type)
        if type.name is None and not type.packed:
            return out.declare("TypeStruct", *fields)
        id = out.new_id()
        out.add("globals", "TypeStruct", id, *fields)
        out.name(id, f"struct.{type.name}" if isinstance(type.name, int) else type.name)
        if type.packed:
            out.decorate(id, "CPacked")
        for pointer in pointers:
            storage = self.storage_class(pointer.address_space)
            out.add("globals", "TypePointer", self._ids[pointer], storage, id)
        return id

    def _surface(self, surface: Surface) -> int:
        out = self._out
        if surface.shape == "buffer":
            return out.declare("TypeBufferSurfaceINTEL", surface.access)
        out.require("ImageBasic")
        if surface.shape == "sampler":
            return out.declare("TypeSampler")
        if surface.access == number("AccessQualifier", "ReadWrite"):
            out.require("ImageReadWrite")
        dimension, arrayed = IMAGES[surface.shape]
        form = (out.enum("Dim", dimension), 0, arrayed, 0, 0, 0)
        return out.declare("TypeImage", self.id(VOID), *form, surface.access)
