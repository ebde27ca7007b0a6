"""The table of operations, and the way from an instruction to its entry."""

from __future__ import annotations

from functools import cache, lru_cache

from genxpy.diagnostics import GenxpyError
from genxpy.genx import Operation
from genxpy.genx.catalogue import opcodes
from genxpy.genx.formulas import RECORDS
from genxpy.ir import Call, ConstantExpr, DataLayout, Function, Instruction, Type, VectorType
from genxpy.semantics import (
    casts,
    floats,
    genx_floats,
    genx_integers,
    integers,
    opencl_functions,
    regions,
    short_floats,
    spirv_conversions,
    spirv_functions,
    vectors,
)
from genxpy.semantics.entry import Entry, Meaning, Site
from genxpy.semantics.formulas import formula_entry

MOST_LANES = 1 << 16
_PARTS = (
    integers, floats, casts, vectors, regions, genx_integers, genx_floats, short_floats,
    spirv_functions, spirv_conversions, opencl_functions,
)  # fmt: skip


@cache
def table() -> dict[str, Entry]:
    entries = [entry for part in _PARTS for entry in part.entries()]
    return {entry.name: entry for entry in (*entries, *map(formula_entry, RECORDS))}


@lru_cache(4096)
def entry_of(record: Operation) -> Entry | None:
    """The meaning of an operation: from the formula in its record, or else from the table."""
    return formula_entry(record) if record.meaning else table().get(record.name)


def operation_of(op: Instruction | ConstantExpr) -> Operation | None:
    return op.operation if isinstance(op, Instruction) else opcodes().get(op.opcode)


def operation_name(op: Instruction | ConstantExpr) -> str:
    """The name in its record; for another declared callee, `@` and its own; else empty."""
    if record := operation_of(op):
        return record.name
    callee = op.callee if isinstance(op, Call) else None
    if not isinstance(callee, Function) or not callee.is_declaration:
        return "" if callee else op.opcode
    return f"@{callee.name or ''}"


def meaning(op: Instruction | ConstantExpr, layout: DataLayout | None = None) -> Meaning | None:
    """What `op` computes; `None` if the table has no entry for it, or none for its types.

    A constant expression needs its module's `layout`.
    """
    record = operation_of(op)
    if record is None or (entry := entry_of(record)) is None:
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
    if found is None:
        return None
    is_lanewise = "lanewise" in record.traits
    is_lanewise = is_lanewise and all(v.type.lanes == op.type.lanes for v in found.operands)
    return Meaning(*found[:4], entry.exactness, is_lanewise)


def _is_huge(type: Type) -> bool:
    return isinstance(type, VectorType) and (type.scalable or not 0 < type.count <= MOST_LANES)
