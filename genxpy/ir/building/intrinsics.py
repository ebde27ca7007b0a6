"""Names and declares intrinsics for the types that a call gives them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import count

from genxpy.diagnostics import GenxpyError, did_you_mean
from genxpy.genx import Catalogue, Intrinsic
from genxpy.genx.operation import OVERLOADED
from genxpy.ir.containers.function import Function
from genxpy.ir.containers.module import Module
from genxpy.ir.values.attributes import Attribute, Attributes
from genxpy.ir.values.types import (
    BFLOAT,
    I1,
    I16,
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
from genxpy.ir.values.value import Value

_FLOATS = {"bf16": "bfloat", "f16": "half", "f32": "float", "f64": "double"}
_MANGLED = re.compile(r"[vapif]\d|bf16|sl?_")
_CHANGES_TYPE = re.compile(r"madw|cvt|trunc|sad2")

# LLVM's own arithmetic, by the patterns of its result and arguments.
_LLVM_NAMES = {
    "anyint $0": "bitreverse bswap ctpop",
    "anyint $0 i1": "abs ctlz cttz",
    "anyint $0 $0": "smax smin umax umin sadd.sat ssub.sat uadd.sat usub.sat",
    "anyint $0 $0 $0": "fshl fshr",
    "anyfloat $0": "ceil cos exp exp2 fabs floor log log2 rint round sin sqrt trunc",
    "anyfloat $0 $0": "copysign maximum maxnum minimum minnum pow",
    "anyfloat $0 $0 $0": "fma fmuladd",
}
_LLVM = Catalogue(
    [
        Intrinsic("llvm.trap"),
        *[
            Intrinsic(f"llvm.{name}", (patterns.split()[0],), tuple(patterns.split()[1:]), "none")
            for patterns, names in _LLVM_NAMES.items()
            for name in names.split()
        ],
    ],
    (),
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


def intrinsic_for(
    module: Module, name: str, arguments: Sequence[object], result: Type | None
) -> Function:
    """The declaration that takes these values and Python numbers."""
    declared = module.symbol(name)
    if isinstance(declared, Function) and _takes(declared.value_type, arguments, result):
        return declared  # the file knows best: its compiler may be older than the catalogue
    entry, suffix = _find(module.catalogue, name)
    if len(arguments) != len(entry.arguments) and "..." not in entry.arguments:
        wanted = len(entry.arguments)
        raise GenxpyError(f"{entry.name} takes {wanted} arguments, not {len(arguments)}")
    slots = _slots(entry)
    results, parameters = slots[: len(entry.results)], slots[len(entry.results) :]
    given = [
        (slot, argument.type if isinstance(argument, Value) else None)
        for slot, argument in zip(parameters, arguments, strict=False)
        if slot != "..."
    ]
    # An overloaded type comes from the result, else from the first value with it, else the name.
    bound = {f"${n}": t for n, part in enumerate(suffix.split(".")[1:]) if (t := _demangle(part))}
    bound |= {slot: type for slot, type in reversed(given) if type and slot[0] == "$"}
    if result is not None:
        bound.update(zip(results, _members(entry, result), strict=False))
    elif "$0" not in bound and "$1" in bound and _keeps_type(entry):
        bound["$0"] = bound["$1"]
    types = []
    for number, (slot, type) in enumerate(given, 1):
        implied = bound.get(slot) or fixed_type(slot) or type
        if implied is None and entry.short_name.startswith(("rdregion", "wrregion")):
            implied = I1 if number == 8 else I16  # the mask, or the offset
        if implied is None:
            raise GenxpyError(f"argument {number} of {entry.name} needs a typed value")
        if type not in (None, implied):
            raise GenxpyError(f"argument {number} of {entry.name} must be {implied}, not {type}")
        types.append(implied)
    if result is None:
        members = [t for slot in results if (t := bound.get(slot) or fixed_type(slot))]
        if len(members) < len(results):
            raise GenxpyError(f"the arguments of {entry.name} don't fix its result; pass type=")
        result = StructType(members) if len(members) > 1 else members[0] if members else VOID
    return declare_intrinsic(module, entry, result, types)


def _takes(type: FunctionType, arguments: Sequence[object], result: Type | None) -> bool:
    if result not in (None, type.result) or len(arguments) != len(type.parameters):
        return False
    pairs = zip(arguments, type.parameters, strict=True)
    return all(not isinstance(a, Value) or a.type is wanted for a, wanted in pairs)


def _find(catalogue: Catalogue, name: str) -> tuple[Intrinsic, str]:
    """The entry for a full, mangled or short name, and the mangled types that follow."""
    for full in (name, f"llvm.genx.{name}", f"llvm.{name}", f"llvm.vc.internal.{name}"):
        found = catalogue.lookup(full) or _LLVM.lookup(full)
        suffix = full.removeprefix(found.name) if found else ""
        # Without this, a misspelt `ssmul.sta` would call `ssmul`.
        if found and all(_MANGLED.match(part) for part in suffix.split(".")[1:2]):
            return found, suffix
    full = name if name.startswith("llvm.") else f"llvm.genx.{name}"
    near = did_you_mean(full, [*catalogue.intrinsics, *_LLVM.intrinsics])
    raise GenxpyError(f"unknown intrinsic '{name}'{near}", notes=["module.declare takes any name"])


def _slots(intrinsic: Intrinsic) -> list[str]:
    """The patterns of the results and arguments, with `$N` for the Nth overloaded one too."""
    numbers = count()
    patterns = (*intrinsic.results, *intrinsic.arguments)
    return [f"${next(numbers)}" if pattern in OVERLOADED else pattern for pattern in patterns]


def _members(intrinsic: Intrinsic, result: Type) -> Sequence[Type]:
    several = len(intrinsic.results) > 1
    return result.fields if several and isinstance(result, StructType) else (result,)


def _demangle(text: str) -> Type | None:
    """A number or a vector of numbers, as `mangle` spells it."""
    found = re.fullmatch(r"(?:v([1-9]\d*))?(i[1-9]\d*|bf16|f16|f32|f64)", text)
    element = found and fixed_type(_FLOATS.get(found[2], found[2]))
    return VectorType(element, int(found[1])) if found and element and found[1] else element


def _keeps_type(intrinsic: Intrinsic) -> bool:
    """Whether it is arithmetic, such as `smax`, whose result is by default as its operands are."""
    alike = {*intrinsic.results, *intrinsic.arguments} - {"$1"} in ({"anyint"}, {"anyfloat"})
    return alike and intrinsic.memory == "none" and not _CHANGES_TYPE.search(intrinsic.name)


def declare_intrinsic(
    module: Module, intrinsic: Intrinsic, result: Type, arguments: Sequence[Type]
) -> Function:
    pairs = [
        *zip(intrinsic.results, _members(intrinsic, result), strict=False),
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
