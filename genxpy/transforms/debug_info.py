"""Keeps debug info right when code is copied, and says which variable a value stands for."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TypeAlias

from genxpy.ir import (
    VOID,
    Block,
    Builder,
    Call,
    DebugRecord,
    Function,
    FunctionType,
    Instruction,
    MDNode,
    MetadataOperand,
    Value,
    is_debug_intrinsic,
)
from genxpy.ir.values.metadata import Metadata, Word
from genxpy.ir.values.types import METADATA

Description: TypeAlias = Call | DebugRecord
_FRAGMENT = Word("DW_OP_LLVM_fragment")

# What can belong to one function. Types, units and other subprograms are shared by the copies.
_LOCAL_KINDS = frozenset({
    None, "DILocation", "DILexicalBlock", "DILexicalBlockFile", "DILocalVariable", "DILabel",
    "DIImportedEntity", "DIAssignID",
})  # fmt: skip


def subprogram(function: Function) -> MDNode | None:
    return function.metadata.get("dbg")


def descriptions(blocks: Iterable[Block]) -> Iterator[tuple[Instruction, Description, Value]]:
    """Each value that debug info names in these blocks, with where it stands and what names it."""
    for op in [op for block in blocks for op in block.instructions]:
        holders: list[Description] = [*op.records]
        if isinstance(op, Call) and is_debug_intrinsic(op):
            holders.append(op)
        for holder in holders:
            for item in parts(holder):
                listed = isinstance(item, MDNode) and item.kind == "DIArgList"
                for value in item.operands if isinstance(item, MDNode) and listed else (item,):
                    if isinstance(value, Value):
                        yield op, holder, value


def parts(holder: Description) -> tuple[Metadata, ...]:
    """For a variable: its value or address, its node, the expression, and last the location."""
    if isinstance(holder, DebugRecord):
        return holder.operands
    wrapped = [v.metadata for v in holder.arguments if isinstance(v, MetadataOperand)]
    return (*wrapped, holder.metadata.get("dbg"))


def redescribe(holder: Description, old: Value, new: Value) -> None:
    holder._remention(old, new)
    holder._respell()


def gives_address(holder: Description) -> bool:
    if isinstance(holder, DebugRecord):
        return holder.kind == "dbg_declare"
    return holder.callee_name in ("llvm.dbg.declare", "llvm.dbg.addr")


def describe_like(
    holder: Description, value: Value, before: Instruction, bits: tuple[int, int] | None
) -> None:
    """Say that the variable of `holder`, or these `bits` of it (start, count), now is `value`."""
    _, variable, expression, *_, location = parts(holder)
    if not isinstance(expression, MDNode) or not isinstance(location, MDNode):
        return
    if expression.operands[:1] not in ((), (_FRAGMENT,)) or (bits and expression.operands):
        return  # it computes with the address
    if bits:
        expression = MDNode([_FRAGMENT, *bits], "DIExpression", inline=True)
    if isinstance(holder, DebugRecord):
        record = DebugRecord("dbg_value", [value, variable, expression, location])
        before.records = (*before.records, record)
    else:
        callee = before.module.declare("llvm.dbg.value", FunctionType(VOID, [METADATA] * 3))
        operands = [MetadataOperand(item) for item in (value, variable, expression)]
        Builder.before(before).call(callee, operands).set_metadata("dbg", location)


def drop_loop_locations(blocks: Iterable[Block]) -> None:
    """Take the locations out of each `!llvm.loop`, and keep its hints, such as to unroll."""
    stripped: dict[MDNode, MDNode] = {}  # all latches of a loop have one node
    for end in [block.terminator for block in blocks]:
        if loop := end.metadata.get("llvm.loop"):
            if loop not in stripped:
                hints = [x for x in loop.operands[1:] if getattr(x, "kind", None) != "DILocation"]
                stripped[loop] = MDNode(distinct=True)
                stripped[loop].set_operands([stripped[loop], *hints])
            end.set_metadata("llvm.loop", stripped[loop])


class NodeCopier:
    """Copies the nodes that a copy of some code cannot share, and each node that leads to one.

    Those are the subprogram `own` and, with `inlined_at`, every location.
    """

    def __init__(self, own: MDNode | None = None, inlined_at: MDNode | None = None) -> None:
        self._own, self._inlined_at = own, inlined_at
        self._copies: dict[MDNode, MDNode] = {}

    def __call__(self, node: MDNode) -> MDNode:
        if node not in self._copies:
            self._copy_from(node)
        return self._copies[node]

    def _is_seed(self, node: MDNode) -> bool:
        relocated = self._inlined_at is not None and node.kind == "DILocation"
        return relocated or node is self._own or node.kind == "DIAssignID"

    def _may_change(self, node: MDNode) -> bool:
        if node.kind is None or self._is_seed(node):
            return True
        return self._own is not None and node.kind in _LOCAL_KINDS

    def _copy_from(self, root: MDNode) -> None:
        copies = self._copies
        parents: dict[MDNode, list[MDNode]] = {root: []}
        changing, pending = [], [root]
        while pending:
            node = pending.pop()
            if copies.setdefault(node, node) is not node or self._is_seed(node):
                changing.append(node)
            for child in node.operands if self._may_change(node) else ():
                if isinstance(child, MDNode):
                    if child not in copies and child not in parents:
                        pending.append(child)
                    elif copies.get(child, child) is not child:
                        changing.append(node)
                    parents.setdefault(child, []).append(node)
        made = []
        while changing:
            node = changing.pop()
            if copies[node] is node:
                copies[node] = MDNode(node.operands, node.kind, node.names, distinct=node.distinct)
                made.append(copies[node])
                changing += parents[node]
        for copy in made:
            operands = [copies.get(x, x) if isinstance(x, MDNode) else x for x in copy.operands]
            copy.set_operands(operands)
            if self._inlined_at and copy.kind == "DILocation" and not copy.field("inlinedAt"):
                copy.set_field("inlinedAt", self._inlined_at)
