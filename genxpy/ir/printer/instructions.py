"""Spells one instruction afresh."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from genxpy.ir.instructions import computations as operations
from genxpy.ir.instructions import memory, terminators
from genxpy.ir.instructions.calls import CallSite
from genxpy.ir.instructions.instruction import Instruction
from genxpy.ir.printer.attributes import inline
from genxpy.ir.printer.values import Speller
from genxpy.ir.values.metadata import DebugRecord
from genxpy.ir.values.names import quote
from genxpy.ir.values.types import LABEL, VOID, PointerType

_CONTINUED = "\n          "


def instruction_text(op: Instruction, speller: Speller | None = None) -> str:
    s = speller or Speller(None if op.is_erased else op.module)
    if op.is_erased and not op.operands:
        return f"{op.opcode} (erased)"
    words = " ".join((op.opcode, *op._flags))
    if isinstance(op, CallSite) and op.detail.tail:
        words = f"{op.detail.tail} {words}"
    rest = _call(s, op) if isinstance(op, CallSite) else _SPELLINGS.get(type(op), _operands)(s, op)
    text = f"{words} {rest}" if rest else words
    if op._attachments:
        text += s.attachments(op._attachments)
    return text if op.type is VOID else f"{s.value(op)} = {text}"


def record_text(record: DebugRecord, s: Speller) -> str:
    return f"#{record.kind}({', '.join(map(s.metadata, record.operands))})"


def _operands(s: Speller, op: Instruction) -> str:
    return s.typed_list(op.operands)


def _pair(s: Speller, op: Instruction) -> str:
    return f"{s.typed(op.operands[0])}, {s.value(op.operands[1])}"


def _indexed(s: Speller, op: Instruction) -> str:
    return ", ".join([_operands(s, op), *map(str, op.detail)])


def _phi(s: Speller, op: operations.Phi) -> str:
    return f"{op.type} " + ", ".join([f"[ {s.value(v)}, {s.value(b)} ]" for v, b in op.incoming])


def _alloca(s: Speller, op: memory.Alloca) -> str:
    parts = [op.allocated_type.text, *map(s.typed, op.operands)]
    if op.align:
        parts.append(f"align {op.align}")
    if isinstance(op.type, PointerType) and op.type.address_space:
        parts.append(f"addrspace({op.type.address_space})")
    return ", ".join(parts)


def _access(s: Speller, op: Instruction) -> str:
    access: memory.Access = op.detail
    words = [
        access.operation,
        f"{op.type}," if op.opcode == "load" else None,
        _operands(s, op),
        None if access.scope is None else f"syncscope({quote(access.scope)})",
        *access.orderings,
    ]
    return " ".join(filter(None, words)) + (f", align {access.align}" if access.align else "")


def _switch(s: Speller, op: terminators.Switch) -> str:
    cases = "".join([f"    {s.typed_list(case)}\n" for case in op.cases])
    return f"{s.typed_list(op.operands[:2])} [\n{cases}  ]"


def _landing_pad(s: Speller, op: operations.LandingPad) -> str:
    kinds = [kind for kind in op.detail if kind != "cleanup"]
    clauses = [f"{kind} {s.typed(value)}" for kind, value in zip(kinds, op.operands, strict=True)]
    return _CONTINUED.join([op.type.text, *["cleanup"] * ("cleanup" in op.detail), *clauses])


def _unwind(s: Speller, op: terminators.Unwind) -> str:
    if op.opcode == "resume":
        return _operands(s, op)
    pad, *blocks = op.operands
    if op.opcode == "catchret":
        return f"from {s.value(pad)} to {s.typed(blocks[0])}"
    unwind = f"unwind {s.typed(blocks.pop())}" if op.detail else "unwind to caller"
    if op.opcode == "cleanupret":
        return f"from {s.value(pad)} {unwind}"
    return f"within {s.value(pad)} [{s.typed_list(tuple(blocks))}] {unwind}"


def _call(s: Speller, op: CallSite) -> str:
    signature, callee, arguments = op.detail, op.callee, op.arguments
    if signature.argument_attributes:
        pairs = zip(arguments, signature.argument_attributes, strict=True)
        texts = [f"{v.type} {inline(a)} {s.value(v)}" if a else s.typed(v) for v, a in pairs]
        listed = ", ".join(texts)
    else:
        listed = s.typed_list(arguments)
    if signature.tail == "musttail" and signature.type.variadic:
        listed = f"{listed}, ..." if listed else "..."
    space = callee.type.address_space if isinstance(callee.type, PointerType) else 0
    usual_space = s.module.layout.default_space("P") if s.module else 0
    words = [
        signature.convention,
        inline(signature.result_attributes),
        f"addrspace({space})" if space or usual_space else None,
        (signature.type if signature.type.variadic else op.type).text,
        f"{s.value(callee)}({listed})",
        s.group(signature.attributes),
    ]
    text = " ".join(filter(None, words))
    if signature.bundles:
        bundles, start = [], len(arguments)
        for tag, count in signature.bundles:
            bundles.append(f"{quote(tag)}({s.typed_list(op.operands[start : start + count])})")
            start += count
        text += f" [ {', '.join(bundles)} ]"
    if signature.targets:
        normal, *others = [v for v in op.operands[-1 - signature.targets :] if v.type is LABEL]
        rest = s.typed_list(tuple(others))
        text += f"{_CONTINUED}to {s.typed(normal)} "
        text += f"unwind {rest}" if op.opcode == "invoke" else f"[{rest}]"
    return text


_SPELLINGS: dict[type, Callable[[Speller, Any], str]] = {
    operations.BinaryOp: _pair,
    operations.Compare: lambda s, op: f"{op.predicate} {_pair(s, op)}",
    operations.Cast: lambda s, op: f"{s.typed(op.source)} to {op.type}",
    operations.ExtractValue: _indexed,
    operations.InsertValue: _indexed,
    operations.Phi: _phi,
    operations.VAArg: lambda s, op: f"{s.typed(op.source)}, {op.type}",
    operations.LandingPad: _landing_pad,
    operations.FuncletPad: lambda s, op: (
        f"within {s.value(op.operands[0])} [{s.typed_list(op.operands[1:])}]"
    ),
    memory.Alloca: _alloca,
    memory.Load: _access,
    memory.Store: _access,
    memory.AtomicRMW: _access,
    memory.CmpXchg: _access,
    memory.Fence: _access,
    memory.GetElementPtr: lambda s, op: f"{op.source_type}, {_operands(s, op)}",
    terminators.Return: lambda s, op: _operands(s, op) or "void",
    terminators.Switch: _switch,
    terminators.IndirectBranch: lambda s, op: (
        f"{s.typed(op.operands[0])}, [{s.typed_list(op.operands[1:])}]"
    ),
    terminators.Unwind: _unwind,
}
