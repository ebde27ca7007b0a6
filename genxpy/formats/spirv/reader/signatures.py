"""Works out each function's name, type and attributes, and which functions are kernels."""

from __future__ import annotations

from collections import Counter

from genxpy.formats.spirv.equivalents import (
    ADDRESS_CAST,
    FUNCTION_CONTROLS,
    FUNCTION_DECORATIONS,
    KERNEL_METADATA,
    PARAMETER_DECORATIONS,
)
from genxpy.formats.spirv.grammar import number
from genxpy.formats.spirv.reader.index import EntryPoint, FunctionOps, Index, Mark
from genxpy.formats.spirv.reader.marks import (
    READ_MODES,
    float_control,
    has_float_control,
    single_element,
    table_attributes,
    value_attributes,
)
from genxpy.formats.spirv.reader.scope import Operand, Parameter, Signature, Unit
from genxpy.formats.spirv.reader.stream import Corrupt, Op
from genxpy.formats.spirv.surfaces import CONVERT, typed_surface
from genxpy.ir import FloatType, FunctionType, IntType, PointerType, Type, VectorType
from genxpy.ir.values.names import quote, spell

_LINKAGES = {None: "internal ", "LinkOnceODR": "linkonce_odr "}
_NO_CODE = ("Label", "Line", "NoLine", "Nop")


def find_kernels(index: Index) -> dict[int, EntryPoint]:
    """Each kernel's function. Khronos's translator makes the entry point a wrapper that calls it.

    The wrapper is removed from the index, and its modes and decorations go to the kernel.
    """
    kernels: dict[int, EntryPoint] = {}
    for entry in index.entry_points:
        function = index.functions.get(entry.function)
        if function is None or not function.body or entry.function in kernels:
            raise Corrupt(f"%{entry.function} is not the body of one kernel", entry.offset)
        inner = _wrapped(index, function, entry.name)
        if inner and inner not in kernels:
            del index.functions[entry.function]
            index.modes[inner] = index.modes.pop(entry.function, [])
            marks = index.marks.pop(entry.function, [])
            index.marks.setdefault(inner, []).extend(marks)
        kernels[inner if inner and inner not in kernels else entry.function] = entry
    return kernels


def _wrapped(index: Index, function: FunctionOps, name: str) -> int:
    code = [
        op
        for op in function.body
        if op.name not in _NO_CODE and not (op.name == "ExtInst" and is_debug_info(index, op))
    ]
    if [op.name for op in code] != ["FunctionCall", "Return"]:
        return 0
    callee, *arguments = code[0].operands
    inner = index.functions.get(callee)
    is_named_alike = name in (index.linkage(callee)[0], index.names.get(callee))
    passes_all = arguments == [parameter.id for parameter in function.parameters]
    return (
        callee
        if inner and inner.body and inner is not function and is_named_alike and passes_all
        else 0
    )


def is_debug_info(index: Index, op: Op) -> bool:
    imported = index.definitions.get(op.operands[0])
    return bool(imported and imported.name == "ExtInstImport" and "debug" in _set_name(imported))


def _set_name(imported: Op) -> str:
    return imported.string()[0].lower()


def read_signature(unit: Unit, function: FunctionOps, entry: EntryPoint | None) -> None:
    index, header, listing = unit.index, function.header, unit.listing
    written = unit.types[index.defined(header.operands[1], "TypeFunction").id]
    listed = FunctionType(
        unit.types[header.type], [unit.types[p.type] for p in function.parameters]
    )
    if listed is not written:
        raise Corrupt(f"its result and parameters are not those of its type, {written}")
    linked, linkage = index.linkage(header.id)
    name = (entry.name if entry else linked or index.names.get(header.id)) or f"f{header.id}"
    is_intrinsic = name.startswith("llvm.")
    if is_intrinsic and function.body:
        raise Corrupt(f"the intrinsic {name} cannot have a body")

    # An intrinsic gets its vectors of one lane back, which the rules and the interpreter expect.
    values = [(op.id, unit.types[op.type]) for op in (header, *function.parameters)]
    marked = [type for id, type in values if single_element(index, id)]
    restores = is_intrinsic and all(isinstance(type, (IntType, FloatType)) for type in marked)
    result, *parameters = [
        _value(index, id, type, restores, is_result=id == header.id) for id, type in values
    ]
    if entry:
        parameters = _with_kinds(unit, function, parameters)
    type = FunctionType(result.type, [parameter.type for parameter in parameters])
    symbol = "@" + spell(listing.symbols.claim(name))
    if not function.body:
        listing.adopt(name, type.text, symbol)
    unit.values[header.id] = Operand(PointerType(type), symbol)
    modes = index.modes.get(header.id, []) if entry else []
    unit.signatures[header.id] = Signature(
        symbol,
        "" if entry or not function.body else _LINKAGES.get(linkage, ""),
        "spir_kernel " if entry else "" if is_intrinsic else "spir_func ",
        listed,
        type,
        result.attributes,
        parameters,
        _attributes(unit, header, name, modes, entry is not None),
        _metadata(unit, modes),
    )


def _value(index: Index, id: int, type: Type, restores: bool, is_result: bool) -> Parameter:
    one_lane = single_element(index, id)
    if one_lane and restores:
        return Parameter(VectorType(type, 1), [])
    attributes = value_attributes(index, id, type, is_result=is_result) + one_lane
    return Parameter(
        type, attributes + table_attributes(index.marks.get(id, ()), PARAMETER_DECORATIONS)
    )


def _with_kinds(unit: Unit, function: FunctionOps, parameters: list[Parameter]) -> list[Parameter]:
    """Undo the conversions by which SPIR-V gives the kinds of a kernel's arguments."""
    index = unit.index
    conversions = {}
    for op in function.body:
        if op.name == "FunctionCall" and len(op.operands) == 2:
            if (index.linkage(op.operands[0])[0] or "").startswith(CONVERT):
                conversions[op.operands[1]] = op
        elif op.name == "ConvertPtrToU" and index.names.get(op.id) == ADDRESS_CAST:
            conversions[op.operands[0]] = op
    uses = Counter(id for op in function.body if conversions for id in op.used_ids)
    found = []
    for declared, parameter in zip(function.parameters, parameters, strict=True):
        conversion, surface = conversions.get(declared.id), typed_surface(parameter.type)
        is_global = isinstance(parameter.type, PointerType) and parameter.type.address_space == 1
        if conversion and uses[declared.id] == 1 and (surface or is_global):
            media_block = index.mark(declared.id, "MediaBlockIOINTEL") is not None
            text = surface.description(media_block) if surface else "svmptr_t"
            kind = f'"VCArgumentKind"="{surface.kind if surface else 0}"'
            kept = [word for word in parameter.attributes if word.startswith('"VCArgumentIO')]
            attributes = [f'"VCArgumentDesc"={quote(text)}', *kept, kind]
            parameter = Parameter(unit.types[conversion.type], attributes, conversion.id)
        found.append(parameter)
    return found


def _attributes(unit: Unit, header: Op, name: str, modes: list[Mark], is_kernel: bool) -> list[str]:
    index, control = unit.index, header.operands[0]
    marks = index.marks.get(header.id, [])
    words = [w for w, bit in FUNCTION_CONTROLS.items() if control & number("FunctionControl", bit)]
    words = [*(["noinline", "optnone"] if "optnone" in words else words[-1:]), "nounwind"]
    if intrinsic := unit.host.catalogue.lookup(name):
        if "convergent" in intrinsic.flags:
            words.insert(0, "convergent")
        if intrinsic.memory in ("none", "read") and "side-effects" not in intrinsic.flags:
            words.append("readnone" if intrinsic.memory == "none" else "readonly")
    if index.mark(header.id, "VectorComputeFunctionINTEL"):
        words += ['"CMGenxMain"'] * is_kernel + ['"VCFunction"']
    words += table_attributes(marks, FUNCTION_DECORATIONS) + table_attributes(modes, READ_MODES)
    floats = modes if has_float_control(index, header.id) else []
    return words + (float_control(floats) or float_control(marks))


def _metadata(unit: Unit, modes: list[Mark]) -> str:
    sizes = {KERNEL_METADATA[name]: op.operands for name, op in modes if name in KERNEL_METADATA}
    return "".join(
        f" !{kind} " + unit.listing.node(f"!{{{', '.join(f'i32 {size}' for size in operands)}}}")
        for kind, operands in sizes.items()
    )
