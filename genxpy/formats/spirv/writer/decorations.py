"""Turns attributes, linkage and metadata into decorations, and notes those that have none."""

from __future__ import annotations

from collections.abc import Collection, Mapping

from genxpy.formats.spirv import float_control
from genxpy.formats.spirv.equivalents import (
    FUNCTION_CONTROLS,
    FUNCTION_DECORATIONS,
    KERNEL_MODES,
    PARAMETER_ATTRIBUTES,
    PARAMETER_DECORATIONS,
    SINGLE_ELEMENT,
    VARIABLE_DECORATIONS,
)
from genxpy.formats.spirv.grammar import GRAMMAR
from genxpy.formats.spirv.writer.assembly import allows, literal, string
from genxpy.formats.spirv.writer.omissions import attribute_kind, metadata_kind
from genxpy.formats.spirv.writer.scope import Scope
from genxpy.ir import (
    Attributes,
    ConstantInt,
    Function,
    GlobalValue,
    MDNode,
    PointerType,
    Type,
)
from genxpy.semantics.float_modes import ATTRIBUTES

_TABLES = (FUNCTION_DECORATIONS, KERNEL_MODES, PARAMETER_DECORATIONS, VARIABLE_DECORATIONS)
_WRITTEN_ATTRIBUTES = frozenset({
    *(name for table in _TABLES for names in table.values() for name in names),
    *ATTRIBUTES, SINGLE_ELEMENT, "CMGenxMain", "VCFunction", "VCArgumentKind",
    "VCArgumentDesc", "oclrt", *FUNCTION_CONTROLS, *PARAMETER_ATTRIBUTES, "align",
    "captures", "dereferenceable", "nounwind",
})  # fmt: skip
# A dump repeats these in `!spirv.Decorations`, where a pass may have left them stale.
_DERIVED = frozenset({
    *FUNCTION_DECORATIONS, *PARAMETER_DECORATIONS, *VARIABLE_DECORATIONS,
    *(mode.decoration for mode in float_control.ALL_FLOAT_MODES),
    "Alignment", "BuiltIn", "Constant", "FPFastMathMode", "FuncParamAttr", "LinkageAttributes",
    "MaxByteOffset", "NoSignedWrap", "NoUnsignedWrap", "SingleElementVectorINTEL", "UserSemantic",
    "VectorComputeFunctionINTEL", "SideEffectsINTEL",
})  # fmt: skip
# These only repeat what the IR says, or where it came from.
_REDUNDANT_METADATA = frozenset({
    "dbg", "genx_intrinsic_id", "internal_intrinsic_id", "spirv.ParameterDecorations", "srcloc",
    "FuncArgSize", "FuncRetSize",
})  # fmt: skip


def found_in(
    attributes: Attributes, table: Mapping[str, tuple[str, ...]], kind: str
) -> dict[str, list[int]]:
    """The operands of each decoration or mode of `table` that the attributes ask for."""
    found = {}
    for name, spellings in table.items() if attributes else ():
        for spelling in spellings:
            if (value := attributes.get(spelling)) is not None:
                has_operand = GRAMMAR[kind][name].shape
                found[name] = [literal(value, f'"{spelling}"')] if has_operand else []
    return found


def decorate_from(
    scope: Scope, id: int, attributes: Attributes, table: Mapping[str, tuple[str, ...]]
) -> None:
    for name, operands in found_in(attributes, table, "Decoration").items():
        scope.out.decorate(id, name, *operands)
    note_unwritten(scope, attributes)


def note_unwritten(scope: Scope, attributes: Attributes) -> None:
    for attribute in attributes:
        if attribute.name not in _WRITTEN_ATTRIBUTES:
            name = f'"{attribute.name}"' if attribute.quoted else attribute.name
            scope.omit(name, attribute_kind(attribute))


def decorate_value(scope: Scope, id: int, attributes: Attributes, type: Type) -> None:
    """For a parameter, a function's result or a variable."""
    out = scope.out
    for attribute in attributes:
        name, value = attribute.name, attribute.value
        if name == "captures" and value == "none":
            name = "nocapture"
        if name in PARAMETER_ATTRIBUTES and not attribute.quoted:
            number = out.enum("FunctionParameterAttribute", PARAMETER_ATTRIBUTES[name])
            out.decorate(id, "FuncParamAttr", number)
        elif name == "align" and isinstance(type, PointerType):
            out.decorate(id, "Alignment", literal(str(value), "an alignment"))
        elif name == "dereferenceable":
            out.decorate(id, "MaxByteOffset", min(int(str(value)), 0xFFFFFFFF))
        elif name == SINGLE_ELEMENT:
            # The operand is Intel's own, and no disassembler reads it, so 0 is left unsaid.
            depth = literal(str(value or 0), f'"{name}"')
            out.decorate(id, "SingleElementVectorINTEL", *([depth] if depth else []))


def decorate_linkage(scope: Scope, id: int, value: GlobalValue, is_defined: bool) -> None:
    out = scope.out
    if not value.is_internal:
        name = value.name or f"unnamed.{id}"
        linkage = out.enum("LinkageType", "Export" if is_defined else "Import")
        out.decorate(id, "LinkageAttributes", *string(name), linkage)
    if "section" in value.properties:
        scope.omit("section", "unknown")
    if any(word.startswith("thread_local") for word in value.qualifiers):
        scope.omit("thread_local", "unknown")


def decorate_metadata(
    scope: Scope, id: int, metadata: dict[str, MDNode], written: Collection[str] = ()
) -> None:
    for kind, node in metadata.items():
        if kind == "spirv.Decorations" and id:
            for item in node.operands:
                _listed_decoration(scope, id, item.operands if isinstance(item, MDNode) else ())
        elif kind not in written and kind not in _REDUNDANT_METADATA:
            scope.omit(f"!{kind}", metadata_kind(kind))


def _listed_decoration(scope: Scope, id: int, parts: tuple[object, ...]) -> None:
    numbers = [part.unsigned & 0xFFFFFFFF for part in parts if isinstance(part, ConstantInt)]
    entry = GRAMMAR["Decoration"].by_number.get(numbers[0]) if numbers else None
    if entry and entry.name in _DERIVED:
        return
    is_plain = entry and len(numbers) == len(parts) and entry.shape == "l" * (len(numbers) - 1)
    if entry and is_plain and allows(entry):
        scope.out.decorate(id, entry.name, *numbers[1:])
    else:
        what = f"the decoration {entry.name if entry else numbers[0]}" if numbers else None
        scope.omit(what or "!spirv.Decorations", "unknown")


def function_control(scope: Scope, function: Function) -> int:
    names = [name for word, name in FUNCTION_CONTROLS.items() if word in function.attributes]
    return sum(scope.out.enum("FunctionControl", name) for name in names)


def float_modes(function: Function) -> list[float_control.FloatMode]:
    for name in ATTRIBUTES:
        if (control := function.attributes.get(name)) is not None:
            return list(float_control.float_modes(literal(control, f'"{name}"')))
    return []
