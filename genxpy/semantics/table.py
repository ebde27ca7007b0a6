"""The table of operations, and the way from an instruction to its entry."""

from __future__ import annotations

from functools import cache, lru_cache

from genxpy.diagnostics import GenxpyError
from genxpy.ir import Call, ConstantExpr, DataLayout, Function, Instruction, Type, VectorType
from genxpy.semantics import (
    casts,
    floats,
    genx_floats,
    genx_integers,
    integers,
    regions,
    spirv_functions,
    vectors,
)
from genxpy.semantics.entry import Entry, Meaning, Site

MOST_LANES = 1 << 16
_PARTS = (integers, floats, casts, vectors, regions, genx_integers, genx_floats, spirv_functions)


@cache
def table() -> dict[str, Entry]:
    return {entry.name: entry for part in _PARTS for entry in part.entries()}


def operation_name(op: Instruction | ConstantExpr) -> str:
    """An opcode, or a declared callee's name without its mangling; empty for any other call."""
    if not isinstance(op, Call):
        return op.opcode
    callee = op.callee
    if not isinstance(callee, Function) or not callee.is_declaration:
        return ""
    return callee.intrinsic.name if callee.intrinsic else _unmangled(callee.name or "")


@lru_cache(4096)
def _unmangled(symbol: str) -> str:
    if not symbol.startswith("llvm."):
        name = spirv_functions.builtin_name(symbol)
        return name if name.startswith("__spirv_") else f"@{symbol}"
    words = symbol.split(".")
    # Each mangled type has a digit, and hardly any word of a name does.
    for end in range(2, len(words)):
        if words[end][:1] in "vifbpas" and any(map(str.isdigit, words[end])):
            return ".".join(words[:end])
    return symbol


def meaning(op: Instruction | ConstantExpr, layout: DataLayout | None = None) -> Meaning | None:
    """What `op` computes; `None` if the table has no entry for it, or none for its types.

    A constant expression needs its module's `layout`.
    """
    entry = table().get(operation_name(op))
    if entry is None:
        return None
    if layout is None:
        layout = op.module.layout if isinstance(op, Instruction) else DataLayout()
    if isinstance(op, Call):
        site = Site(op.type, op.arguments, op.flags, op, layout)
    else:
        site = Site(op.type, op.operands, op.flags, op.detail, layout)
    if _is_huge(op.type) or any(_is_huge(operand.type) for operand in site.operands):
        return None
    try:
        found = entry.build(site)
    except GenxpyError:  # a type without a size
        return None
    return found._replace(exactness=entry.exactness) if found and entry.exactness else found


def _is_huge(type: Type) -> bool:
    return isinstance(type, VectorType) and (type.scalable or not 0 < type.count <= MOST_LANES)
