"""Metadata nodes, debug records, and the references from them to values."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, TypeAlias

from genxpy.ir.values.types import METADATA
from genxpy.ir.values.value import Mentioner, Stale, User, Value

if TYPE_CHECKING:
    from genxpy.ir.containers.function import Function
    from genxpy.ir.instructions.instruction import Instruction


class Word(str):
    """An unquoted field of a debug-info node: `true`, `DW_TAG_member`, `DIFlagA | DIFlagB`."""

    __slots__ = ()


Metadata: TypeAlias = "MDNode | Value | Word | str | int | None"
"""An operand of a node. A `str` is a string, an `int` a debug-info number, `None` is `null`."""

Attachments: TypeAlias = "tuple[tuple[str, MDNode], ...]"


class MDNode:
    """A tuple `!{...}` or, with a `kind` and field names, a node such as `!DILocation(...)`.

    A new node is numbered and printed when something in the module refers to it. `operands` are its
    elements or field values. `number` is the N of `!N`, or `None` until it has one. `distinct`
    keeps it apart from equal nodes.
    """

    __slots__ = (
        "_names", "_operands", "_parse", "_table", "_text", "distinct", "inline", "kind", "number",
    )  # fmt: skip

    def __init__(
        self,
        operands: Iterable[Metadata] = (),
        kind: str | None = None,
        names: Iterable[str | None] = (),
        *,
        distinct: bool = False,
        inline: bool = False,
    ) -> None:
        self.kind = kind
        self.distinct = distinct
        self.inline = inline
        """Whether it is spelt out where it is used, as `!DIExpression()` is."""
        self.number: int | None = None
        self._operands = tuple(operands)
        self._names = tuple(names)
        self._text: str | None = None
        self._table: NodeTable | None = None
        # Debug info is most of a file that has it, and few nodes are ever read. The reader checks
        # their syntax, and leaves building the operands to this function.
        self._parse: Callable[[MDNode], None] | None = None
        if self._operands and not inline:
            mention(self._operands, self)

    def __repr__(self) -> str:
        return f"<MDNode !{self.kind or ''} {self.number}>"

    def _load(self) -> None:
        if parse := self._parse:
            self._parse = None
            parse(self)

    @property
    def operands(self) -> tuple[Metadata, ...]:
        self._load()
        return self._operands

    @property
    def names(self) -> tuple[str | None, ...]:
        """The field name of each operand; empty for a tuple."""
        self._load()
        return self._names

    def field(self, name: str) -> Metadata:
        """A named field, such as `line`; `None` if it is absent."""
        return self.operands[self._names.index(name)] if name in self.names else None

    def set_operands(self, operands: Iterable[Metadata]) -> None:
        """Change a numbered node in place. An inline node is immutable: build another."""
        if self.inline:
            raise TypeError("an inline node cannot change")
        self._load()
        self._operands = tuple(operands)
        mention(self._operands, self)
        self._respell()
        if self._table is not None:
            self._table.edits += 1

    @classmethod
    def of(cls, kind: str, /, *, distinct: bool = False, **fields: Metadata) -> MDNode:
        """A debug-info node: `MDNode.of("DILocation", line=3, scope=scope)`. `None` is left out."""
        given = {name: value for name, value in fields.items() if value is not None}
        return cls(given.values(), kind, given, distinct=distinct)

    def set_field(self, name: str, value: Metadata) -> None:
        """Change or add a named field of a numbered node."""
        fields = dict(zip(self.names, self.operands, strict=True)) | {name: value}
        self.set_operands(fields.values())
        self._names = tuple(fields)

    def _remention(self, old: Value, new: Value) -> None:
        if self._table is not None:
            self._table.edits += 1
        self._operands = tuple(substitute(operand, old, new) for operand in self._operands)
        mention(self._operands, self)

    def _respell(self) -> None:
        if self._text is not None:
            self._text = Stale(self._text)


class NodeTable(dict[int, MDNode]):
    """A module's numbered nodes, and how often one was changed in place."""

    edits = 0

    def __setitem__(self, number: int, node: MDNode) -> None:
        node._table = self
        dict.__setitem__(self, number, node)


class Annotated(User):
    """What can have nodes attached: an instruction or a global."""

    __slots__ = ("_attachments",)
    _attachments: Attachments

    @property
    def metadata(self) -> dict[str, MDNode]:
        """A copy of the attachments, by kind without its `!`."""
        return dict(self._attachments)

    def set_metadata(self, kind: str, node: MDNode | None) -> None:
        """Attach `node` or, with `None`, remove what is attached."""
        if self.metadata.get(kind) is not node:
            rest = tuple([pair for pair in self._attachments if pair[0] != kind])
            new = () if node is None else ((kind, node),)
            self._attachments = new + rest if kind == "dbg" else rest + new  # as LLVM prints them
            self._touch()

    def _touch(self) -> None:
        raise NotImplementedError


class NamedMetadata:
    """`!name = !{...}`."""

    __slots__ = ("_text", "name", "nodes", "repeats")

    def __init__(self, name: str, nodes: Iterable[MDNode]) -> None:
        self.name = name
        self.nodes = tuple(nodes)
        self.repeats: list[NamedMetadata] = []  # later statements of the same name add to it
        self._text: str | None = None


class _Mentions:
    """Stands in for the use list of a metadata operand: its user only mentions what is inside."""

    __slots__ = ("metadata",)

    def __init__(self, metadata: Metadata) -> None:
        self.metadata = metadata

    def append(self, user: Instruction) -> None:
        mention((self.metadata,), user)

    def remove(self, user: Instruction) -> None:
        """A mention that is left over finds nothing to change."""

    def __iter__(self) -> Iterator[Instruction]:
        return iter(())

    def __len__(self) -> int:
        return 0


class MetadataOperand(Value):
    """Wraps `metadata` as the argument of a call. A value inside it is not used by the call."""

    __slots__ = ("metadata",)

    def __init__(self, metadata: Metadata) -> None:
        super().__init__(METADATA)
        self.metadata = metadata
        self._users = _Mentions(metadata)

    @property
    def label(self) -> str:
        local = next(_locals(self.metadata), None)
        return "metadata" if local is None else f"the debug operand {local.label}"

    @property
    def _home(self) -> Value | None:
        local = next(_locals(self.metadata), None)
        return local and local._home


def _locals(metadata: Metadata) -> Iterator[Value]:
    inline = isinstance(metadata, MDNode) and metadata.kind == "DIArgList"
    for item in metadata.operands if isinstance(metadata, MDNode) and inline else (metadata,):
        if isinstance(item, Value) and item._home is not None:
            yield item


class DebugRecord:
    """`#dbg_value(...)` and its kin. It stands just before the instruction that holds it.

    `kind` and `operands` are its name and its metadata. `line` is its line in the file, or `None`.
    """

    __slots__ = ("_function", "_text", "kind", "line", "operands")

    def __init__(self, kind: str, operands: Iterable[Metadata]) -> None:
        self.kind = kind
        self.operands = tuple(operands)
        self.line: int | None = None
        self._text: str | None = None
        self._function: Function | None = None  # whose source text it is part of
        mention(self.operands, self)

    def _remention(self, old: Value, new: Value) -> None:
        self.operands = tuple(substitute(operand, old, new) for operand in self.operands)
        mention(self.operands, self)

    def _respell(self) -> None:
        if self._text is not None:
            self._text = Stale(self._text)
        if self._function is not None:
            self._function._source = None


def mention(operands: Iterable[Metadata], holder: Mentioner) -> None:
    """Tell each value among `operands` that `holder` refers to it."""
    for operand in operands:
        if isinstance(operand, Value):
            operand._mention(holder)
        elif isinstance(operand, MDNode) and operand.inline:
            mention(operand.operands, holder)


def substitute(metadata: Metadata, old: Value, new: Value) -> Metadata:
    if isinstance(metadata, Value):
        return metadata._substitute(old, new)
    if isinstance(metadata, MDNode) and metadata.inline and metadata.operands:
        operands = [substitute(operand, old, new) for operand in metadata.operands]
        return MDNode(operands, metadata.kind, metadata.names, inline=True)
    return metadata
