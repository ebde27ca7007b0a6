"""Keys by which the types, constants, attributes and metadata of two modules can be compared.

A key ignores what differs between equal programs: pointee types, the names of structs, and the
numbers of attribute groups and of plain metadata nodes. A global is known by its name.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import Any

from genxpy.ir import (
    ArrayType,
    Attribute,
    Attributes,
    Block,
    CallSite,
    Constant,
    ConstantAggregate,
    ConstantExpr,
    Function,
    FunctionType,
    GlobalValue,
    Instruction,
    MDNode,
    MetadataOperand,
    PointerType,
    StructType,
    Type,
    Value,
    VectorType,
    Zero,
    is_debug_intrinsic,
)

# Attributes and metadata that may be dropped. Any other must be on both sides.
PROMISES = frozenset({
    "nounwind", "readnone", "readonly", "writeonly", "memory", "willreturn", "nofree", "nosync",
    "norecurse", "mustprogress", "nocallback", "speculatable", "argmemonly", "inaccessiblememonly",
    "noundef", "nonnull", "align", "dereferenceable", "dereferenceable_or_null", "noalias",
    "nocapture", "captures", "range", "nofpclass", "returned", "initializes", "writable",
    "tbaa", "tbaa.struct", "intel-tbaa", "alias.scope", "invariant.load", "fpmath",
})  # fmt: skip
_HINTS = frozenset({"dbg", "prof", "llvm.loop", "srcloc", "annotation", "DIAssignID", "callees"})
_DEEPEST_NODE = 12


class Spelling:
    """One instance serves both modules. Most keys are small numbers."""

    def __init__(self) -> None:
        self._numbers: dict[Hashable, int] = {}
        self._known: dict[object, int] = {}

    def _number(self, key: Hashable) -> int:
        return self._numbers.setdefault(key, len(self._numbers))

    def key(self, item: Any) -> Hashable:
        """The key of a type, a constant, attributes, or a tuple that holds such things."""
        if isinstance(item, (Type, Constant)):
            if item not in self._known:
                parts = self._type(item) if isinstance(item, Type) else self._constant(item)
                self._known[item] = self._number(parts)
            return (self._known[item],)
        if isinstance(item, Attributes):
            return self.attributes(item)
        if isinstance(item, MetadataOperand):
            return self.metadata(item.metadata)
        return tuple(map(self.key, item)) if isinstance(item, tuple) else item

    def _type(self, type: Type) -> Hashable:
        if isinstance(type, PointerType):
            return "ptr", type.address_space
        if isinstance(type, (ArrayType, VectorType)):
            return type.text[0], "vscale" in type.text[:8], type.count, self.key(type.element)
        if isinstance(type, StructType):
            return "struct", type.packed, type.is_opaque, self.key(type.fields)
        if isinstance(type, FunctionType):
            return "function", type.variadic, self.key((type.result, *type.parameters))
        return type.text

    def _constant(self, value: Constant) -> Hashable:
        if isinstance(value, GlobalValue):
            return value.label
        if isinstance(value, ConstantExpr):
            detail = value.detail.label if isinstance(value.detail, Value) else value.detail
            parts = self.key((value.opcode, value.flags, detail, value.operands))
        elif value.is_zero:
            parts = Zero.word
        else:
            parts = self.key(value.operands) if type(value) is ConstantAggregate else value.label
        return self.key(value.type), parts

    def attributes(self, attributes: Iterable[Attribute]) -> frozenset[Hashable]:
        return frozenset([(a.name, self.key(a.value), a.quoted) for a in attributes])

    def metadata(self, item: Any, depth: int = _DEEPEST_NODE) -> Hashable:
        if not isinstance(item, MDNode):
            return item.label if isinstance(item, (Instruction, Block)) else self.key(item)
        if item.kind or not depth:  # debug info, or too deep to follow
            return item.kind or item.number
        if (item, depth) not in self._known:
            parts = [x is item or self.metadata(x, depth - 1) for x in item.operands]
            self._known[item, depth] = self._number((item.distinct and item.number, *parts))
        return "!", self._known[item, depth]

    def attachments(self, holder: Instruction | GlobalValue) -> frozenset[tuple[str, Hashable]]:
        """The metadata that may bear on what `holder` does."""
        found = holder.metadata.items()
        return frozenset([(kind, self.metadata(n)) for kind, n in found if kind not in _HINTS])

    def instruction(self, op: Instruction) -> Hashable:
        """All that an instruction says, but for its operands and a phi's blocks."""
        detail: Any = None if op.opcode == "phi" else op.detail
        if isinstance(op, CallSite) and not any(detail.argument_attributes):
            detail = detail._replace(argument_attributes=())
        return op.opcode, self.key(op.type), op.flags, self.key(detail), self.attachments(op)

    def same_body(self, first: Function, second: Function) -> bool:
        """Whether two definitions are the same, but for names and debug info."""
        sides = [
            [*f.arguments, *(v for b in f.blocks for v in (b, *b.instructions) if not _is_debug(v))]
            for f in (first, second)
        ]
        if len(sides[0]) != len(sides[1]):
            return False
        partner: dict[Value, Value] = dict(zip(*sides, strict=True))
        for mine, theirs in partner.items():
            if type(mine) is not type(theirs):
                return False
            if not isinstance(mine, Instruction) or not isinstance(theirs, Instruction):
                continue
            if len(mine.operands) != len(theirs.operands):
                return False
            for x, y in zip(_inputs(mine), _inputs(theirs), strict=True):
                if x is not y and partner.get(x) is not y and self.key(x) != self.key(y):
                    return False
            if self.instruction(mine) != self.instruction(theirs):
                return False
        return True


def _is_debug(value: Value) -> bool:
    return isinstance(value, Instruction) and is_debug_intrinsic(value)


def _inputs(op: Instruction) -> tuple[Value, ...]:
    return (*op.operands, *op.detail) if op.opcode == "phi" else op.operands
