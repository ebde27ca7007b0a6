"""Names and declares intrinsics for the types that a call gives them."""

from __future__ import annotations

from collections.abc import Sequence

from genxpy.diagnostics import GenxpyError, did_you_mean
from genxpy.genx import Catalogue, Intrinsic
from genxpy.genx.catalogue import OVERLOADED
from genxpy.ir.attributes import Attribute, Attributes
from genxpy.ir.function import Function
from genxpy.ir.module import Module
from genxpy.ir.types import (
    BFLOAT,
    KEYWORD_TYPES,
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


def mangle(type: Type) -> str:
    """A type as it stands in an intrinsic's name: `v8i32`, `f16`, `p1i8`."""
    if isinstance(type, FloatType):
        return "bf16" if type is BFLOAT else f"f{type.bits}"
    if isinstance(type, VectorType):
        return f"v{type.count}{mangle(type.element)}"
    if isinstance(type, ArrayType):
        return f"a{type.count}{mangle(type.element)}"
    if isinstance(type, PointerType):
        return f"p{type.address_space}{mangle(type.pointee) if type.pointee else ''}"
    if isinstance(type, StructType):
        if type.name is not None:
            return f"s_{type.name}s"
        return f"sl_{''.join(map(mangle, type.fields))}s"
    if isinstance(type, FunctionType):
        return f"f_{''.join(map(mangle, (type.result, *type.parameters)))}f"
    return "isVoid" if type is VOID else type.text


def fixed_type(pattern: str) -> Type | None:
    """The one type that a pattern of the catalogue allows (`i32`, `v4:float`), if it is one."""
    if ":" in pattern:
        count, element = pattern[1:].split(":")
        return VectorType(fixed_type(element) or VOID, int(count))
    if pattern[0] == "i" and pattern[1:].isdigit():
        return IntType(int(pattern[1:]))
    return KEYWORD_TYPES.get(pattern)


def find_intrinsic(catalogue: Catalogue, name: str) -> Intrinsic:
    """The entry for a full, mangled or short name, such as `llvm.genx.absi` or `absi`."""
    for prefix in ("", "llvm.genx.", "llvm.", "llvm.vc.internal."):
        if found := catalogue.lookup(prefix + name):
            return found
    full = name if name.startswith("llvm.") else f"llvm.genx.{name}"
    raise GenxpyError(f"unknown intrinsic '{name}'{did_you_mean(full, catalogue.intrinsics)}")


def result_type(intrinsic: Intrinsic, arguments: Sequence[Type | None]) -> Type:
    """The result type, where the catalogue fixes it or an argument repeats it."""
    given = {p: t for p, t in zip(intrinsic.arguments, arguments, strict=False) if t}
    types, overloads = [], 0
    for pattern in intrinsic.results:
        if pattern in OVERLOADED:
            pattern, overloads = f"${overloads}", overloads + 1
        found = fixed_type(pattern) or (given.get(pattern) if pattern[0] == "$" else None)
        if found is None:
            raise GenxpyError(f"the arguments of {intrinsic.name} don't fix its result; pass type=")
        types.append(found)
    return StructType(types) if len(types) > 1 else types[0] if types else VOID


def declare_intrinsic(
    module: Module, intrinsic: Intrinsic, result: Type, arguments: Sequence[Type]
) -> Function:
    several = len(intrinsic.results) > 1 and isinstance(result, StructType)
    results = result.fields if several and isinstance(result, StructType) else (result,)
    pairs = [
        *zip(intrinsic.results, results, strict=False),
        *zip(intrinsic.arguments, arguments, strict=False),
    ]
    name = ".".join([intrinsic.name, *[mangle(t) for pattern, t in pairs if pattern in OVERLOADED]])
    variadic = intrinsic.arguments[-1:] == ("...",)
    fixed = arguments[: len(intrinsic.arguments) - 1] if variadic else arguments
    type = FunctionType(result, fixed, variadic)
    found = module.symbol(name)
    if isinstance(found, Function) and found.value_type is type:
        return found
    return module.declare(name, type, _attributes(module, intrinsic))


def _attributes(module: Module, intrinsic: Intrinsic) -> Attributes:
    attributes = [Attribute("convergent")] if "convergent" in intrinsic.flags else []
    attributes.append(Attribute("nounwind"))
    old_spelling = {"none": "readnone", "read": "readonly"}.get(intrinsic.memory)
    if old_spelling and "side-effects" not in intrinsic.flags:
        modern = module.dialect.memory_attribute
        attributes.append(
            Attribute("memory", intrinsic.memory) if modern else Attribute(old_spelling)
        )
    return Attributes(attributes)
