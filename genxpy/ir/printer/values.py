"""Spells operands: names, constants and metadata."""

from __future__ import annotations

from typing import TYPE_CHECKING

from genxpy.ir.containers.dialect import Dialect
from genxpy.ir.instructions.computations import CAST_OPCODES
from genxpy.ir.printer.attributes import Groups
from genxpy.ir.values.attributes import Attributes
from genxpy.ir.values.constants import (
    ConstantAggregate,
    ConstantExpr,
    ConstantFloat,
    ConstantInt,
    ConstantString,
    Filled,
    InlineAsm,
    Literal,
    Poison,
    Zero,
)
from genxpy.ir.values.metadata import Attachments, MDNode, Metadata, MetadataOperand, Word
from genxpy.ir.values.names import quote, spell_metadata
from genxpy.ir.values.numbers import float_text, integer_text
from genxpy.ir.values.types import I1, TOKEN, VOID, ArrayType, PointerType, StructType, VectorType
from genxpy.ir.values.value import Value

if TYPE_CHECKING:
    from genxpy.ir.containers.function import Function
    from genxpy.ir.containers.module import Module


def local_numbers(function: Function, *, keep: bool = False) -> dict[Value, int]:
    """The number of each unnamed value: in order, or with `keep` the one that it was read with."""
    values: list[Value] = [*function.arguments]
    for block in function.blocks:
        values.append(block)
        values += block.instructions
    unnamed = [v for v in values if type(v._name) is not str and v.type is not VOID]
    if not keep:
        return {value: number for number, value in enumerate(unnamed)}
    numbers = {v: v._name for v in unnamed if isinstance(v._name, int)}
    new = [value for value in unnamed if value not in numbers]
    first = max(numbers.values(), default=-1) + 1
    return numbers | {value: number for number, value in enumerate(new, first)}


class Speller:
    """Holds the numbers that one printing gives to unnamed values and new metadata."""

    def __init__(self, module: Module | None = None) -> None:
        self.module = module
        self.dialect = module.dialect if module else Dialect(poison=True)
        self.numbers: dict[Value, int] = {}
        self.new_nodes: dict[MDNode, int] = {}
        self._first_new_node: int | None = None
        self._literals: dict[Value, str] = {}
        self.groups: Groups | None = None  # only a whole module has a place for new ones

    def group(self, attributes: Attributes) -> str:
        """The attributes of a function, a call or a variable."""
        return self.groups.reference(attributes) if self.groups else str(attributes)

    def typed(self, value: Value) -> str:
        return f"{value.type.text} {self.value(value)}"

    def typed_list(self, values: tuple[Value, ...]) -> str:
        return ", ".join([f"{value.type.text} {self.value(value)}" for value in values])

    def value(self, value: Value) -> str:
        if isinstance(value, Literal):
            text = self._literals.get(value)
            if text is None:
                text = self._literals[value] = self.literal(value)
            return text
        if value in self.numbers:
            return f"%{self.numbers[value]}"
        return self.metadata(value.metadata) if type(value) is MetadataOperand else value.label

    def literal(self, value: Literal) -> str:
        match value:
            case ConstantInt():
                return (
                    ("false", "true")[value.value]
                    if value.type is I1
                    else integer_text(value.value)
                )
            case ConstantFloat():
                return float_text(value.type, value.bits)
            case Zero() if isinstance(value.type, PointerType):
                return "null"
            case Zero() if value.type is TOKEN:
                return "none"
            case Poison() if not self.dialect.poison:
                return "undef"
            case Filled():
                return value.word
            case ConstantString():
                return "c" + quote(value.data)
            case ConstantAggregate():
                return self._aggregate(value)
            case InlineAsm():
                return " ".join(
                    ["asm", *value.flags, f"{quote(value.text)}, {quote(value.constraints)}"]
                )
        assert isinstance(value, ConstantExpr)
        return self._expression(value)

    def _aggregate(self, value: ConstantAggregate) -> str:
        type = value.type
        if isinstance(type, VectorType):
            splat = value.splat if self.dialect.splat else None
            if isinstance(splat, (ConstantInt, ConstantFloat)):
                return f"splat ({self.typed(splat)})"
            return f"<{self.typed_list(value.operands)}>"
        if isinstance(type, ArrayType):
            return f"[{self.typed_list(value.operands)}]"
        text = f"{{ {self.typed_list(value.operands)} }}" if value.operands else "{}"
        return f"<{text}>" if isinstance(type, StructType) and type.packed else text

    def _expression(self, value: ConstantExpr) -> str:
        opcode, detail, first = value.opcode, value.detail, value.operands[0]
        if opcode == "blockaddress":
            number = None if detail.name else local_numbers(detail.function).get(detail)
            return (
                f"blockaddress({first.label}, {detail.label if number is None else f'%{number}'})"
            )
        if opcode in ("dso_local_equivalent", "no_cfi"):
            return f"{opcode} {first.label}"
        words, parts = [opcode, *value.flags], [self.typed(part) for part in value.operands]
        if opcode in CAST_OPCODES:
            parts = [f"{parts[0]} to {value.type}"]
        elif opcode == "getelementptr":
            parts.insert(0, detail.text)
            # Before LLVM 19, `inrange` marked one index. The flag holds its position.
            if words[-1].startswith("inrange "):
                position = int(words.pop().split()[1]) + 1
                parts[position] = "inrange " + parts[position]
        elif isinstance(detail, str):
            words.append(detail)
        elif detail:
            parts += map(str, detail)
        return f"{' '.join(words)} ({', '.join(parts)})"

    def metadata(self, item: Metadata) -> str:
        if isinstance(item, MDNode):
            return self.node_body(item) if item.inline else f"!{self.node_number(item)}"
        if isinstance(item, Value):
            return self.typed(item)
        if isinstance(item, int):
            return integer_text(item)
        if item is None:
            return "null"
        return item if isinstance(item, Word) else "!" + quote(item)

    def node_number(self, node: MDNode) -> int:
        own = self.module._nodes if self.module else None
        if node.number is not None and (own is None or own.get(node.number) is node):
            return node.number
        if self._first_new_node is None:
            self._first_new_node = max(own or (), default=-1) + 1
        return self.new_nodes.setdefault(node, self._first_new_node + len(self.new_nodes))

    def node_body(self, node: MDNode) -> str:
        if not node.kind:
            body = ", ".join(map(self.metadata, node.operands))
            return f"!{{{body}}}" if node.kind is None else f"{{{body}}}"
        names = node.names or (None,) * len(node.operands)
        fields = [
            (f"{name}: " if name else "")
            + (quote(item) if type(item) is str else self.metadata(item))
            for name, item in zip(names, node.operands, strict=True)
        ]
        return f"!{node.kind}({', '.join(fields)})"

    def attachments(self, attachments: Attachments, separator: str = ", ") -> str:
        return "".join(
            [f"{separator}!{spell_metadata(kind)} {self.metadata(n)}" for kind, n in attachments]
        )
