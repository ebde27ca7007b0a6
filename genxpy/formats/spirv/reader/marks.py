"""Turns decorations and execution modes into attributes and metadata."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from genxpy.formats.spirv.equivalents import (
    FUNCTION_DECORATIONS,
    KERNEL_METADATA,
    KERNEL_MODES,
    PARAMETER_ATTRIBUTES,
    PARAMETER_DECORATIONS,
    SINGLE_ELEMENT,
    VARIABLE_DECORATIONS,
    WRAP_FLAGS,
    inverse,
)
from genxpy.formats.spirv.float_control import ALL_FLOAT_MODES, MODE_NAMES
from genxpy.formats.spirv.grammar import GRAMMAR, number
from genxpy.formats.spirv.reader.index import Index, Mark
from genxpy.formats.spirv.reader.scope import Unit
from genxpy.formats.spirv.reader.stream import Corrupt
from genxpy.ir import IntType, PointerType, Type
from genxpy.semantics.float_modes import ATTRIBUTES

_PARAMETER_ATTRIBUTES = inverse(PARAMETER_ATTRIBUTES)
_ALIAS_DECORATIONS = {"AliasScopeINTEL": "alias.scope", "NoAliasINTEL": "noalias"}
READ_MODES = {**KERNEL_MODES, "FastCompositeKernelINTEL": ("VCFCEntry",)}
"""The last is not written: Khronos never published it, so `spirv-dis` refuses it."""
_KNOWN = frozenset({
    *FUNCTION_DECORATIONS, *PARAMETER_DECORATIONS, *VARIABLE_DECORATIONS, *WRAP_FLAGS.values(),
    *READ_MODES, *KERNEL_METADATA, *_ALIAS_DECORATIONS,
    *(name for mode in ALL_FLOAT_MODES for name in (mode.mode, mode.decoration)),
    "Alignment", "BuiltIn", "CPacked", "Constant", "ContractionOff", "FPFastMathMode",
    "FPRoundingMode", "FuncParamAttr", "LinkageAttributes", "MaxByteOffset", "SaturatedConversion",
    "SideEffectsINTEL", "SingleElementVectorINTEL", "VectorComputeFunctionINTEL",
})  # fmt: skip


def note_unknown_marks(unit: Unit, annotated: Iterable[int]) -> None:
    annotated = set(annotated)
    for id, marks in unit.index.marks.items():
        for name, op in marks:
            if name == "SpecId":
                what = "the ids of specialization constants, which take their defaults"
                unit.listing.leave_out(what, op.offset)
            elif name not in _KNOWN and not (name == "UserSemantic" and id in annotated):
                unit.listing.leave_out(f"the decoration {name}", op.offset)


def list_execution_modes(unit: Unit, kernels: Iterable[int]) -> None:
    """Those that no attribute stands for go into `!spirv.ExecutionMode`."""
    nodes = []
    for id in kernels:
        floats = () if has_float_control(unit.index, id) else MODE_NAMES
        for name, op in unit.index.modes.get(id, ()):
            if name not in _KNOWN or name in floats:
                entry = GRAMMAR["ExecutionMode"].get(name)
                words = (entry.number if entry else int(name), *op.operands)
                items = [str(unit.value(id)), *(f"i32 {word}" for word in words)]
                nodes.append(unit.listing.node(f"!{{{', '.join(items)}}}"))
    if nodes:
        unit.listing.add("named", f"!spirv.ExecutionMode = !{{{', '.join(nodes)}}}")


def has_float_control(index: Index, kernel: int) -> bool:
    """Whether its modes mean a `"VCFloatControl"`, which flushes what it does not preserve."""
    roundings = {name for name, _ in index.modes.get(kernel, ()) if name.startswith("RoundingMode")}
    return len(roundings) < 2 and index.mark(kernel, "VectorComputeFunctionINTEL") is not None


def table_attributes(marks: Iterable[Mark], table: Mapping[str, tuple[str, ...]]) -> list[str]:
    found = {name: op.operands for name, op in marks if name in table}
    return [
        f'"{table[name][0]}"' + (f'="{operands[0]}"' if operands else "")
        for name, operands in found.items()
    ]


def float_control(marks: Iterable[Mark]) -> list[str]:
    control = None
    for name, op in marks:
        for mode in ALL_FLOAT_MODES if name in _KNOWN else ():
            as_decoration = (mode.decoration, mode.width, number(mode.kind, mode.enumerant))
            if (name, *op.operands) in ((mode.mode, mode.width), as_decoration):
                control = (control or 0) | mode.bits
    return [] if control is None else [f'"{ATTRIBUTES[0]}"="{control}"']


def checked_alignment(align: int) -> int:
    if align & align - 1 or align > 1 << 29:
        raise Corrupt(f"the alignment {align} is no power of two below 2^30")
    return align


def alignment(index: Index, id: int) -> int:
    mark = index.mark(id, "Alignment")
    return checked_alignment(mark.operands[0]) if mark else 0


def single_element(index: Index, id: int) -> list[str]:
    mark = index.mark(id, "SingleElementVectorINTEL")
    return [f'"{SINGLE_ELEMENT}"="{[*mark.operands, 0][0]}"'] if mark else []


def value_attributes(index: Index, id: int, type: Type, *, is_result: bool = False) -> list[str]:
    """Those of a parameter or a result. One that LLVM would refuse on this type means nothing."""
    found = []
    is_pointer = isinstance(type, PointerType)
    for name, op in index.marks.get(id, ()):
        if name == "FuncParamAttr":
            kind = GRAMMAR["FunctionParameterAttribute"].name_of(op.operands[0])
            word = _PARAMETER_ATTRIBUTES.get(kind, "")
            if word.endswith("ext"):
                found += [word] if isinstance(type, IntType) else []
            elif word and isinstance(type, PointerType) and (word == "noalias" or not is_result):
                found.append(f"{word}({type.pointee})" if word in ("byval", "sret") else word)
        elif name == "MaxByteOffset" and is_pointer and op.operands[0]:
            found.append(f"dereferenceable({op.operands[0]})")
    if is_pointer and not is_result and (align := alignment(index, id)):
        found.append(f"align {align}")
    return list(dict.fromkeys(found))


def alias_list(unit: Unit, id: int, name: str = "AliasScopeListDeclINTEL") -> str:
    """A list holds scopes, and a scope names its domain."""
    op = unit.index.defined(id, name)
    if id not in unit.alias_nodes:
        if name == "AliasScopeListDeclINTEL":
            scopes = [alias_list(unit, scope, "AliasScopeDeclINTEL") for scope in op.operands]
            text = f"!{{{', '.join(scopes)}}}"
        elif name == "AliasScopeDeclINTEL":
            text = f"distinct !{{{{self}}, {alias_list(unit, op.operands[0], _DOMAIN)}}}"
        else:
            text = "distinct !{{self}}"
        unit.alias_nodes[id] = unit.listing.node(text)
    return unit.alias_nodes[id]


_DOMAIN = "AliasDomainDeclINTEL"


def alias_metadata(unit: Unit, id: int) -> str:
    lists = {
        _ALIAS_DECORATIONS[name]: alias_list(unit, op.operands[0])
        for name, op in unit.index.marks.get(id, ())
        if name in _ALIAS_DECORATIONS
    }
    return "".join(f", !{kind} {node}" for kind, node in lists.items())
