"""Reads global variables, and the annotations that LLVM keeps in one."""

from __future__ import annotations

from genxpy.formats.spirv.equivalents import VARIABLE_DECORATIONS
from genxpy.formats.spirv.grammar import GRAMMAR
from genxpy.formats.spirv.reader.constants import converted
from genxpy.formats.spirv.reader.marks import alignment, single_element, table_attributes
from genxpy.formats.spirv.reader.scope import Operand, Unit
from genxpy.formats.spirv.reader.stream import Corrupt, Op
from genxpy.formats.spirv.reader.types import is_sized
from genxpy.genx.catalogue import BUILT_IN
from genxpy.ir import I8, I32, ArrayType, PointerType, StructType
from genxpy.ir.values.names import quote, spell
from genxpy.semantics.casts import LOCAL_SPACE

_LINKAGES = {None: "internal ", "Import": "external ", "LinkOnceODR": "linkonce_odr "}
HOST_NAME = "sycl-unique-id"
"""The attribute of a `device_global` that holds the name by which the host asks for it."""
_HOST_ACCESS = ("HostAccessINTEL", "6147")  # the second is its number before Khronos gave it one
_BYTES = PointerType(I8)
_METADATA = 'section "llvm.metadata"'


def name_variable(unit: Unit, op: Op) -> None:
    index = unit.index
    name = index.linkage(op.id)[0] or index.names.get(op.id) or f"g{op.id}"
    if built_in := index.mark(op.id, "BuiltIn"):
        name = BUILT_IN + GRAMMAR["BuiltIn"].name_of(built_in.operands[0])
    unit.values[op.id] = Operand(unit.types[op.type], "@" + spell(unit.listing.symbols.claim(name)))


def read_variable(unit: Unit, op: Op) -> None:
    index, variable = unit.index, unit.value(op.id)
    type, is_built_in = variable.pointee, index.mark(op.id, "BuiltIn") is not None
    linkage = "Import" if is_built_in else index.linkage(op.id)[1]
    if not is_sized(type) and not (linkage == "Import" and isinstance(type, StructType)):
        raise Corrupt(f"a variable cannot be a {type}")
    # As in OpenCL C, a variable starts as zero, unless it is local, or private and internal.
    is_zero = variable.space != LOCAL_SPACE and (variable.space or linkage)
    start = "" if linkage == "Import" else " zeroinitializer" if is_zero else " undef"
    if len(op.operands) > 1:
        start = " " + converted(unit.value(op.operands[1]), type).text
        linkage = "Export" if linkage == "Import" else linkage
    names = [m.op.string(1)[0] for m in index.marks.get(op.id, ()) if m.name in _HOST_ACCESS]
    linkage = linkage or ("Export" if names else None)  # the host may read and write it
    space = f"addrspace({variable.space}) " if variable.space else ""
    word = "constant" if is_built_in or index.mark(op.id, "Constant") else "global"
    align = f", align {align_}" if (align_ := alignment(index, op.id)) else ""
    attributes = table_attributes(index.marks.get(op.id, ()), VARIABLE_DECORATIONS)
    attributes += [f'"{HOST_NAME}"={quote(n.encode("utf-8", "surrogateescape"))}' for n in names]
    group = unit.listing.group(attributes + single_element(index, op.id))
    head = f"{variable.text} = {_LINKAGES.get(linkage, '')}{space}{word}"
    unit.listing.add("variables", f"{head} {type}{start}{align}{group}")


def read_annotations(unit: Unit, ids: list[int]) -> None:
    """Intel's compiler finds a kernel's register count among these."""
    listing, rows = unit.listing, []
    row_type = StructType([_BYTES, _BYTES, _BYTES, I32, _BYTES])
    for id in ids:
        marks = unit.index.marks.get(id, ())
        for text in dict.fromkeys(op.string()[0] for name, op in marks if name == "UserSemantic"):
            data = text.encode("utf-8", "surrogateescape") + b"\0"
            array, symbol = ArrayType(I8, len(data)), "@" + listing.symbols.claim("annotation")
            listing.add(
                "variables", f"{symbol} = private constant {array} c{quote(data)}, {_METADATA}"
            )
            target = converted(unit.value(id), _BYTES)
            note = converted(Operand(PointerType(array), symbol), _BYTES)
            rows.append(f"{row_type} {{ {target}, {note}, i8* undef, i32 undef, i8* undef }}")
    if rows:
        head = f"@llvm.global.annotations = appending global {ArrayType(row_type, len(rows))}"
        listing.add("variables", f"{head} [{listing.join(rows)}], {_METADATA}")
