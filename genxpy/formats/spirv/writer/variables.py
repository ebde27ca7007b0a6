"""Writes global variables, and the annotations that LLVM keeps in one."""

from __future__ import annotations

from collections.abc import Collection

from genxpy.formats.spirv.equivalents import GENERIC_SPACE, VARIABLE_DECORATIONS
from genxpy.formats.spirv.writer.assembly import Unwritable, literal, string
from genxpy.formats.spirv.writer.built_ins import built_in_name
from genxpy.formats.spirv.writer.decorations import (
    decorate_from,
    decorate_linkage,
    decorate_metadata,
    decorate_value,
)
from genxpy.formats.spirv.writer.scope import Result, Unit
from genxpy.ir import (
    Constant,
    ConstantAggregate,
    ConstantString,
    Function,
    GlobalAlias,
    GlobalVariable,
    Module,
    PointerType,
    Undef,
    Value,
    strip_casts,
)

ANNOTATIONS = "llvm.global.annotations"
_LISTS = (ANNOTATIONS, "llvm.used", "llvm.compiler.used")


def written_variables(module: Module) -> list[GlobalVariable]:
    """Each after those whose addresses its initializer holds, as far as no cycle prevents it."""
    order: list[GlobalVariable] = []
    seen: set[Value] = set()
    stack: list[tuple[Value, bool]] = [(v, False) for v in reversed(module.variables)]
    while stack:
        value, is_ready = stack.pop()
        if is_ready and isinstance(value, GlobalVariable) and _is_data(value):
            order.append(value)
        elif value not in seen and isinstance(value, (GlobalVariable, GlobalAlias)):
            seen.add(value)
            stack.append((value, True))
            for part in value.operands:
                if isinstance(part, Constant):
                    stack += [(inner, False) for inner in part.globals]
    return order


def _is_data(variable: GlobalVariable) -> bool:
    if variable.properties.get("section") == '"llvm.metadata"':
        return any(not isinstance(user, GlobalVariable) for user in variable.users)
    return variable.name not in _LISTS and not built_in_name(variable.name)


def write_variable(unit: Unit, variable: GlobalVariable) -> None:
    out, scope, initializer = unit.out, unit.constants, variable.initializer
    if variable.linkage == "appending":
        raise Unwritable("SPIR-V has no appending linkage")
    if "VCPredefinedVariable" in variable.attributes:
        raise Unwritable("it stands for a register; start from a dump of an earlier stage")
    if variable.address_space == GENERIC_SPACE:
        raise Unwritable("a SPIR-V variable cannot be generic; use address space 1")
    pointer = PointerType(variable.value_type, variable.address_space)
    type = scope.type_id(pointer)
    start = [scope.id(initializer)] if initializer and not isinstance(initializer, Undef) else []
    # Intel's tools give a private global the pointer type of a function's variables.
    storage = (
        unit.types.storage_class(variable.address_space)
        if variable.address_space
        else out.enum("StorageClass", "Private")
    )
    id = out.new_id()
    out.add("globals", "Variable", type, id, storage, *start)
    scope.results[variable] = Result(id, pointer)
    out.name(id, variable.name)
    decorate_linkage(scope, id, variable, initializer is not None)
    if not variable.address_space:  # IGC knows the Private class only on such a variable
        out.decorate(id, "VectorComputeVariableINTEL")
    if variable.is_constant:
        out.decorate(id, "Constant")
    if variable.align:
        out.decorate(id, "Alignment", literal(variable.align, "its alignment"))
    decorate_from(scope, id, variable.attributes, VARIABLE_DECORATIONS)
    decorate_value(scope, id, variable.attributes, pointer)
    decorate_metadata(scope, id, variable.metadata)


def write_annotations(unit: Unit, kernels: Collection[Value]) -> None:
    for name in _LISTS[1:]:
        if listing := unit.module.symbol(name):
            unit.omissions.add("host", listing.label, listing.line)
    table = unit.module.symbol(ANNOTATIONS)
    if not isinstance(table, GlobalVariable):
        return
    for row in _members(table.initializer):
        parts = [strip_casts(part, offsets=True) for part in _members(row)]
        target, note = parts[:2] if len(parts) > 1 else (table, table)
        data = note.initializer if isinstance(note, GlobalVariable) else None
        text = data.data.partition(b"\0")[0] if isinstance(data, ConstantString) else b""
        words = text.decode("utf-8", "surrogateescape")
        owner = unit.functions.get(target) if isinstance(target, Function) else None
        found = owner or unit.constants.results.get(target)
        if found and words and target not in kernels:  # IGC 1.0.12504 aborts on a kernel's
            unit.out.decorate(found.id, "UserSemantic", *string(words))
        elif words.startswith("num-thread-per-eu"):
            unit.omissions.add("registers", target.label, table.line)
        else:
            what = f'the annotation "{words}" of {target.label}'
            unit.omissions.add("unknown", what, table.line)


def _members(value: Constant | None) -> tuple[Constant, ...]:
    return value.operands if isinstance(value, ConstantAggregate) else ()
