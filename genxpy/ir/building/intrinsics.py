"""Names and declares intrinsics for the types that a call gives them."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from itertools import count

from genxpy.diagnostics import GenxpyError, did_you_mean
from genxpy.genx import Catalogue, Operation
from genxpy.genx.catalogue import MANGLED_TYPE
from genxpy.genx.operation import OVERLOADED
from genxpy.ir.building.mangling import mangled_name
from genxpy.ir.building.operands import type_of
from genxpy.ir.containers.function import Function
from genxpy.ir.containers.module import Module
from genxpy.ir.values.attributes import Attribute, Attributes
from genxpy.ir.values.types import (
    BFLOAT,
    I1,
    I8,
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
# The records of these hints leave their operands unstated. LLVM puts the types of some in the name.
_MANGLED_OPERANDS = {
    "llvm.prefetch": (0,), "llvm.invariant.end": (2,), "llvm.experimental.noalias.scope.decl": (),
    "llvm.var.annotation": (), "llvm.annotation": (0,), "llvm.ptr.annotation": (0,),
    **{f"llvm.dbg.{kind}": () for kind in ("declare", "value", "addr", "assign", "label")},
}  # fmt: skip
_SCALARS: dict[str, type[Type]] = {"anyint": IntType, "anyfloat": FloatType, "anyptr": PointerType}
_TESTS = ("is.fpclass", "IsNan", "IsInf", "IsFinite", "IsNormal", "rdered", "SignBitSet")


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


def in_order(
    catalogue: Catalogue, name: str, leading: Sequence[object], named: Mapping[str, object]
) -> tuple[object, ...]:
    """The arguments of a call that gives its last ones by their names."""
    record, _ = _find(catalogue, name)
    rest = record.operands[len(leading) :]
    problems = [
        f"got '{key}' twice"
        if key in record.operands
        else f"has no operand '{key}'{did_you_mean(key, record.operands)}"
        for key in named
        if key not in rest
    ]
    if missing := [key for key in rest if key not in named]:
        problems.append(f"needs {', '.join(missing)}")
    if problems:
        raise GenxpyError(f"{record.name} {problems[0]}", notes=[f"it is {record}"])
    return (*leading, *[named[key] for key in rest])


def intrinsic_for(
    module: Module, name: str, arguments: Sequence[object], result: Type | None
) -> Function:
    """The declaration that takes these values and Python numbers."""
    declared = module.symbol(name)
    if isinstance(declared, Function) and _takes(declared.value_type, arguments, result):
        return declared  # the file knows best: its compiler may be older than the catalogue
    if name.startswith("genxpy.") and not module.catalogue.operation(name):  # see `lower-checks`
        tested = type_of(*arguments)
        check = FunctionType(VOID, [tested] * len(arguments))
        return module.declare(f"{name}.{mangle(tested)}", check)
    entry, suffix = _find(module.catalogue, name)
    if not entry.takes(len(arguments)):
        wanted = len(entry.operands)
        raise GenxpyError(f"{entry.name} takes {wanted} arguments, not {len(arguments)}")
    slots = _slots(entry)
    results, parameters = slots[: len(entry.results)], slots[len(entry.results) :]
    given = [
        (slot, argument.type if isinstance(argument, Value) else None)
        for slot, argument in zip(parameters, arguments, strict=False)
        if slot != "..."
    ]
    further = [type_of(argument) for argument in arguments[len(given) :]]
    # An overloaded type comes from the result, else from the first value with it, else the name.
    bound: dict[str, Type | None] = {
        f"${n}": t for n, part in enumerate(suffix.split(".")[1:]) if (t := _demangle(part))
    }
    bound |= {slot: type for slot, type in reversed(given) if type and slot[0] == "$"}
    if result is not None:
        bound.update(zip(results, _members(entry, result), strict=False))
    elif "$0" not in bound and "$1" in bound and _keeps_type(entry):
        bound["$0"] = bound["$1"]
    bound.pop("?", None)  # an unstated type is like no other
    types = []
    for number, (slot, type) in enumerate(given, 1):
        implied = bound.get(slot) or fixed_type(slot) or type
        if implied is None and "vstride" in entry.operands:
            implied = I1 if entry.operands[number - 1] == "mask" else I16  # or the offset
        if implied is None:
            implied = _number_type(
                entry, slot, arguments[number - 1], [t for _, t in given], result
            )
            bound |= {slot: implied} if slot[0] == "$" else {}
        if type not in (None, implied):
            raise GenxpyError(f"argument {number} of {entry.name} must be {implied}, not {type}")
        types.append(implied)
    if result is None:
        if "$0" not in bound and "$1" in bound and _keeps_type(entry):
            bound["$0"] = bound["$1"]
        bound["?"] = _unstated_result(module, entry, types + further)
        members = [t for slot in results if (t := bound.get(slot) or fixed_type(slot))]
        if len(members) < len(results):
            raise GenxpyError(f"the arguments of {entry.name} don't fix its result; pass type=")
        result = StructType(members) if len(members) > 1 else members[0] if members else VOID
    return declare_intrinsic(module, entry, result, types + further)


def _number_type(
    record: Operation, slot: str, number: object, given: Sequence[Type | None], result: Type | None
) -> Type:
    """For a number whose place implies no type. In arithmetic, it is as the other operands are."""
    own = type_of(number)
    alike = [type for type in (*given, result) if type and type.scalar.__class__ is own.__class__]
    if slot == "?" and alike and record.traits & {"lanewise", "reduction"}:
        return alike[0].scalar if "reduction" in record.traits else alike[0]
    return own


def _unstated_result(module: Module, record: Operation, types: Sequence[Type]) -> Type | None:
    """What a `?` among a record's results stands for, where the operands say so."""
    if record.name == "llvm.stacksave":
        return module.pointer_to(I8, module.layout.default_space("A"))
    if "reduction" in record.traits:
        return types[-1].scalar
    if "lanewise" not in record.traits or "hides-bfloat" in record.traits or not types:
        return None
    is_test = record.name.endswith(_TESTS) or len(record.results) > 1
    return types[0].with_scalar(I1) if is_test else types[0]


def _takes(type: FunctionType, arguments: Sequence[object], result: Type | None) -> bool:
    if result not in (None, type.result) or len(arguments) != len(type.parameters):
        return False
    pairs = zip(arguments, type.parameters, strict=True)
    return all(not isinstance(a, Value) or a.type is wanted for a, wanted in pairs)


def _find(catalogue: Catalogue, name: str) -> tuple[Operation, str]:
    """The entry for a full, mangled or short name, and the mangled types that follow."""
    for prefix in ("llvm.genx.", "llvm.vc.internal.", "", "llvm."):  # OpenCL has a `barrier` too
        found = catalogue.operation(full := prefix + name)
        if found is None:
            continue
        if _is_spirv(found):
            return found, ""
        suffix = full.removeprefix(found.name)
        # Without this, a misspelt `ssmul.sta` would call `ssmul`.
        if all(MANGLED_TYPE.match(part) for part in suffix.split(".")[1:2]):
            return found, suffix
    full = name if name.startswith("llvm.") else f"llvm.genx.{name}"
    near = did_you_mean(full, catalogue.operations)
    raise GenxpyError(f"unknown intrinsic '{name}'{near}", notes=["module.declare takes any name"])


def _is_spirv(record: Operation) -> bool:
    """Whether it is one of SPIR-V's or OpenCL's functions, which have C++'s mangling."""
    return not record.intrinsic and not record.name.startswith("llvm.")


def _slots(record: Operation) -> list[str]:
    """The patterns of the results and arguments, with `$N` for the Nth overloaded one too."""
    numbers = count()
    patterns = (*record.results, *record.arguments)
    return [f"${next(numbers)}" if pattern in OVERLOADED else pattern for pattern in patterns]


def _members(record: Operation, result: Type) -> Sequence[Type]:
    several = len(record.results) > 1
    return result.fields if several and isinstance(result, StructType) else (result,)


def _demangle(text: str) -> Type | None:
    """A number or a vector of numbers, as `mangle` spells it."""
    found = re.fullmatch(r"(?:v([1-9]\d*))?(i[1-9]\d*|bf16|f16|f32|f64)", text)
    element = found and fixed_type(_FLOATS.get(found[2], found[2]))
    return VectorType(element, int(found[1])) if found and element and found[1] else element


def _keeps_type(record: Operation) -> bool:
    """Whether it is arithmetic, such as `smax`, whose result is by default as its operands are."""
    alike = {*record.results, *record.arguments} - {"$1"} in ({"anyint"}, {"anyfloat"})
    return alike and record.memory == "none" and "converts" not in record.traits


def declare_intrinsic(
    module: Module, record: Operation, result: Type, arguments: Sequence[Type]
) -> Function:
    pairs = [
        *zip(record.results, _members(record, result), strict=False),
        *zip(record.arguments, arguments, strict=False),
    ]
    overloads = [type for pattern, type in pairs if pattern in OVERLOADED]
    for pattern, type in () if record.intrinsic or _is_spirv(record) else pairs:
        if not isinstance(type.scalar, _SCALARS.get(pattern, Type)):  # LLVM checks only its own
            raise GenxpyError(f"{record.name} does not fit {type}", notes=[f"it is {record}"])
    variadic = record.arguments[-1:] == ("...",)
    if (positions := _MANGLED_OPERANDS.get(record.name)) is not None:
        variadic, overloads = False, [arguments[n] for n in positions if n < len(arguments)]
    elif _is_spirv(record):
        variadic = record.name.endswith("printf")
    elif variadic and overloads and record.intrinsic:  # IGC names the further operands too
        overloads += arguments[len(record.operands) :]
    fixed = arguments[: len(record.arguments) - 1] if variadic else arguments
    type = FunctionType(result, fixed, variadic)
    if _is_spirv(record):
        name = mangled_name(record.name, fixed) + "z" * variadic
    else:
        name = ".".join([record.name, *map(mangle, overloads)])
    found = module.symbol(name)
    if isinstance(found, Function) and found.value_type is type:
        return found
    function = module.declare(name, type, _attributes(module, record))
    if _is_spirv(record) and not function.use_count:
        function.qualifiers = ["spir_func"]
    return function


def _attributes(module: Module, record: Operation) -> Attributes:
    attributes = [Attribute("convergent")] if "convergent" in record.traits else []
    attributes.append(Attribute("nounwind"))
    if "may-not-return" not in record.traits and (record.intrinsic or record.memory == "none"):
        attributes.append(Attribute("willreturn"))
    old_spelling = {"none": "readnone", "read": "readonly"}.get(record.memory)
    if old_spelling and "side-effects" not in record.traits:
        modern = module.dialect.memory_attribute
        attributes.append(Attribute("memory", record.memory) if modern else Attribute(old_spelling))
    return Attributes(attributes)
