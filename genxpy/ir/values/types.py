"""LLVM's types. All but named structs are interned, so `is` and `==` agree."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Self

from genxpy.ir.values.interning import INTERNED
from genxpy.ir.values.names import quote, spell


class Type:
    """A type. `text`, which `str()` gives, is LLVM's spelling."""

    __slots__ = ("__weakref__", "depth", "lanes", "scalar", "text")
    text: str
    scalar: Type
    """A vector's element type; any other type is its own."""
    lanes: int
    """A vector's element count; 1 for any other type."""
    depth: int
    """How deeply other types nest inside this one."""

    @classmethod
    def _create(cls, key: object, text: str, parts: Iterable[Type] = (), **fields: Any) -> Self:
        self = object.__new__(cls)
        self.text, self.scalar, self.lanes = text, self, 1
        self.depth = max([part.depth + 1 for part in parts], default=0)
        for name, value in fields.items():
            setattr(self, name, value)
        if key is not None:
            INTERNED[key] = self
        return self

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"<type {self.text}>"

    def with_scalar(self, scalar: Type) -> Type:
        """The type of the same shape, vector or scalar, with another element type."""
        return scalar


class IntType(Type):
    """An integer of `bits` bits."""

    __slots__ = ("bits",)
    bits: int

    def __new__(cls, bits: int) -> Self:
        return INTERNED.get(text := f"i{bits}") or cls._create(text, text, bits=bits)


class FloatType(Type):
    """A floating-point type of `bits` bits, `fraction_bits` of which hold the fraction."""

    __slots__ = ("bits", "fraction_bits")
    bits: int
    fraction_bits: int


class PointerType(Type):
    """A pointer into `address_space`. `pointee` is `None` for an opaque one."""

    __slots__ = ("address_space", "pointee")
    pointee: Type | None
    address_space: int

    def __new__(cls, pointee: Type | None = None, address_space: int = 0) -> Self:
        key = (cls, id(pointee), address_space)
        found: Self | None = INTERNED.get(key)
        if found:
            return found
        space = f" addrspace({address_space})" if address_space else ""
        text, parts = (f"{pointee}{space}*", [pointee]) if pointee else (f"ptr{space}", [])
        return cls._create(key, text, parts, pointee=pointee, address_space=address_space)


class VectorType(Type):
    """`count` lanes of the type `element`, or a multiple of that if it is `scalable`."""

    __slots__ = ("count", "element", "scalable")
    element: Type
    count: int
    scalable: bool

    def __new__(cls, element: Type, count: int, scalable: bool = False) -> Self:
        key = (cls, id(element), count, scalable)
        return INTERNED.get(key) or cls._create(
            key,
            f"<{'vscale x ' * scalable}{count} x {element}>",
            [element],
            element=element,
            count=count,
            scalable=scalable,
            scalar=element,
            lanes=count,
        )

    def with_scalar(self, scalar: Type) -> Type:
        return VectorType(scalar, self.count, self.scalable)


class ArrayType(Type):
    """An array of `count` values of the type `element`."""

    __slots__ = ("count", "element")
    element: Type
    count: int

    def __new__(cls, element: Type, count: int) -> Self:
        key = (cls, id(element), count)
        return INTERNED.get(key) or cls._create(
            key, f"[{count} x {element}]", [element], element=element, count=count
        )


class StructType(Type):
    """A literal struct or, made by `named`, one of a module's own.

    `fields` are its members' types, with no padding if it is `packed`. `name` is `None` for a
    literal one. A named one `is_opaque` until `set_body` gives it fields.
    """

    __slots__ = ("fields", "is_opaque", "name", "packed")
    fields: tuple[Type, ...]
    packed: bool
    name: str | int | None
    is_opaque: bool

    def __new__(cls, fields: Iterable[Type], packed: bool = False) -> Self:
        fields = tuple(fields)
        key = (cls, packed, *map(id, fields))
        return INTERNED.get(key) or cls._create(
            key,
            struct_text(fields, packed),
            fields,
            fields=fields,
            packed=packed,
            name=None,
            is_opaque=False,
        )

    @classmethod
    def named(cls, name: str | int) -> Self:
        """A struct without a body yet, for a reader."""
        return cls._create(
            None, "%" + spell(name), fields=(), packed=False, name=name, is_opaque=True
        )

    def set_body(self, fields: Iterable[Type], packed: bool = False) -> None:
        self.fields, self.packed, self.is_opaque = tuple(fields), packed, False


class FunctionType(Type):
    """A function from `parameters` to `result`. A `variadic` one takes further arguments."""

    __slots__ = ("parameters", "result", "variadic")
    result: Type
    parameters: tuple[Type, ...]
    variadic: bool

    def __new__(cls, result: Type, parameters: Iterable[Type], variadic: bool = False) -> Self:
        parameters = tuple(parameters)
        key = (cls, id(result), variadic, *map(id, parameters))
        return INTERNED.get(key) or cls._create(
            key,
            f"{result} ({', '.join([p.text for p in parameters] + ['...'] * variadic)})",
            (result, *parameters),
            result=result,
            parameters=parameters,
            variadic=variadic,
        )


class TargetType(Type):
    """`target("name", ...)`: an opaque type with a `name`, and type and integer `parameters`."""

    __slots__ = ("name", "parameters")
    name: str
    parameters: tuple[Type | int, ...]

    def __new__(cls, name: str, parameters: Iterable[Type | int] = ()) -> Self:
        parameters = tuple(parameters)
        types = [p for p in parameters if isinstance(p, Type)]
        text = f"target({', '.join([quote(name), *map(str, parameters)])})"
        key = (cls, text, *map(id, types))
        return INTERNED.get(key) or cls._create(key, text, types, name=name, parameters=parameters)


def struct_text(fields: tuple[Type, ...], packed: bool) -> str:
    text = "{ " + ", ".join([field.text for field in fields]) + " }" if fields else "{}"
    return f"<{text}>" if packed else text


def member_type(aggregate: Type, index: int) -> Type | None:
    """The type of one member of a struct, array or vector; `None` if it has no such member."""
    if isinstance(aggregate, StructType):
        return aggregate.fields[index] if 0 <= index < len(aggregate.fields) else None
    if isinstance(aggregate, (ArrayType, VectorType)) and 0 <= index < aggregate.count:
        return aggregate.element
    return None


def same_but_for_pointees(a: Type, b: Type) -> bool:
    """Whether the two are one type once pointers are opaque, as they are from LLVM 17 on."""
    if a is b:
        return True
    if isinstance(a, PointerType) and isinstance(b, PointerType):
        return a.address_space == b.address_space
    if isinstance(a, (VectorType, ArrayType)) and isinstance(b, type(a)):
        return a.count == b.count and same_but_for_pointees(a.element, b.element)
    if isinstance(a, StructType) and isinstance(b, StructType):
        literal = a.name is None and b.name is None and a.packed == b.packed
        return literal and _all_same(a.fields, b.fields)
    if isinstance(a, FunctionType) and isinstance(b, FunctionType):
        same = _all_same((a.result, *a.parameters), (b.result, *b.parameters))
        return same and a.variadic == b.variadic
    return False


def _all_same(a: tuple[Type, ...], b: tuple[Type, ...]) -> bool:
    return len(a) == len(b) and all(map(same_but_for_pointees, a, b))


def _float(name: str, bits: int, fraction_bits: int) -> FloatType:
    return FloatType._create(None, name, bits=bits, fraction_bits=fraction_bits)


VOID, LABEL, METADATA, TOKEN, X86_MMX, X86_AMX = (
    Type._create(None, name)
    for name in ("void", "label", "metadata", "token", "x86_mmx", "x86_amx")
)
HALF = _float("half", 16, 10)
BFLOAT = _float("bfloat", 16, 7)
FLOAT = _float("float", 32, 23)
DOUBLE = _float("double", 64, 52)
X86_FP80 = _float("x86_fp80", 80, 64)
FP128 = _float("fp128", 128, 112)
PPC_FP128 = _float("ppc_fp128", 128, 104)
I1, I8, I16, I32, I64 = map(IntType, (1, 8, 16, 32, 64))

KEYWORD_TYPES: dict[str, Type] = {
    type.text: type
    for type in (
        *(VOID, LABEL, METADATA, TOKEN, X86_MMX, X86_AMX),
        *(HALF, BFLOAT, FLOAT, DOUBLE, X86_FP80, FP128, PPC_FP128),
    )
}
