"""What every instruction has: a place in a block, flags, metadata, and ways to change them."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, ClassVar, Self

from genxpy.diagnostics import GenxpyError, Location, did_you_mean
from genxpy.genx.catalogue import opcodes
from genxpy.genx.traits import TRAITS
from genxpy.ir.values.constants import Undef
from genxpy.ir.values.metadata import Annotated, DebugRecord, MetadataOperand, substitute
from genxpy.ir.values.types import VOID, Type
from genxpy.ir.values.value import ERASED, Value, check_operand

if TYPE_CHECKING:
    from genxpy.genx import Operation, Region
    from genxpy.ir.containers.block import Block
    from genxpy.ir.containers.function import Function
    from genxpy.ir.containers.module import Module


class Instruction(Annotated):
    """One operation. Change it through its methods and setters, so that it is printed afresh.

    Two do the same thing when `opcode`, `type`, `operands`, `flags` and `detail` agree. `block`,
    `function` and `module` hold it, and raise once it is erased. `prev` and `next` are its
    neighbours in the block, or `None`. `move_before` puts it before another instruction. `location`
    is its place in the file. `is_terminator` says whether it ends a block. `set_detail` changes
    `detail`.
    """

    __slots__ = (
        "_block",
        "_flags",
        "_order",
        "_records",
        "_region",
        "detail",
        "next",
        "opcode",
        "prev",
    )  # fmt: skip
    opcode: str
    detail: Any
    """What else its class needs, immutable and hashable: a predicate, indices, an alignment."""
    prev: Instruction | None
    next: Instruction | None
    _block: Block | None
    _flags: tuple[str, ...]
    _records: tuple[DebugRecord, ...]
    _order: int
    _region: Region | None  # of a region call, once it has been decoded
    is_terminator: ClassVar[bool] = False

    def __init__(
        self,
        opcode: str,
        type: Type,
        operands: Iterable[Value] = (),
        detail: Any = None,
        flags: Iterable[str] = (),
        name: str | None = None,
    ) -> None:
        self.opcode = opcode
        self.detail = detail
        self._flags = tuple(flags)
        self._attachments = self._records = ()
        self._block = self.prev = self.next = self._region = None
        super().__init__(type, operands, name or None)

    def __str__(self) -> str:
        from genxpy.ir.printer.instructions import instruction_text

        return f"{self.opcode} (erased)" if self._users is ERASED else instruction_text(self)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self}>"

    # What it is

    @property
    def operation(self) -> Operation | None:
        """The record of its opcode or its callee; `None` for a call of any other function."""
        return opcodes().get(self.opcode)

    def has_trait(self, trait: str) -> bool:
        """Whether its record states a trait, such as `lanewise`. Without a record it has none."""
        if trait not in TRAITS:
            raise GenxpyError(f"unknown trait '{trait}'{did_you_mean(trait, TRAITS)}")
        record = self.operation
        return record is not None and trait in record.traits

    @property
    def named_operands(self) -> dict[str, Value]:
        """Its operands by the names in its record; empty if it has none, or another arity."""
        record, values = self.operation, self._inputs
        if record is None or not record.takes(len(values)):
            return {}
        return dict(zip(record.operands, values, strict=False))

    def operand(self, name: str) -> Value:
        """The operand that its record calls `name`, as in `call.operand("depth")`."""
        record, values = self.operation, self._inputs
        if record is None:
            raise GenxpyError(f"this {self.opcode} has no named operands", self.location)
        if name not in record.operands:
            problem = f"{record.name} has no operand '{name}'{did_you_mean(name, record.operands)}"
        elif not record.takes(len(values)):
            problem = f"{record.name} takes {len(record.operands)} operands, not {len(values)}"
        else:
            return values[record.operands.index(name)]
        raise GenxpyError(problem, self.location, notes=[f"it is {record}"])

    @property
    def _inputs(self) -> tuple[Value, ...]:
        """The operands that a record speaks of."""
        return self.operands

    # Where it is

    @property
    def block(self) -> Block:
        if self._block is None:
            raise GenxpyError(
                f"this {self.opcode} is in no block: it was erased, or never inserted"
            )
        return self._block

    @property
    def function(self) -> Function:
        return self.block.function

    @property
    def module(self) -> Module:
        return self.block.function.module

    @property
    def _home(self) -> Function | None:
        return None if self._block is None else self._block.function

    @property
    def is_erased(self) -> bool:
        """Whether it is in no block."""
        return self._block is None

    @property
    def location(self) -> Location:
        text = self._text or ""
        column = len(text) - len(text.lstrip()) + 1 if text else None
        return Location(None if self.is_erased else self.module.path, self.line, column)

    def comes_before(self, other: Instruction) -> bool:
        """Whether it stands before another instruction of its block, in amortized constant time."""
        self.block._ensure_order()
        return self._order < other._order

    @property
    def is_pinned(self) -> bool:
        """Whether GenX ties it to its form and place, so that a rewrite must leave it alone."""
        from genxpy.ir.instructions.pinning import is_pinned

        return is_pinned(self)

    # Flags and metadata

    @property
    def flags(self) -> tuple[str, ...]:
        """Words such as `nsw`, `exact`, `inbounds`, `fast` and `volatile`."""
        return self._flags

    @flags.setter
    def flags(self, flags: Iterable[str]) -> None:
        if (flags := tuple(flags)) != self._flags:
            self._flags = flags
            self._touch()

    def set_detail(self, detail: Any) -> None:
        if detail != self.detail:
            self.detail = detail
            self._touch()

    @property
    def records(self) -> tuple[DebugRecord, ...]:
        """The debug records just before it. They stay in place when it moves or goes."""
        return self._records

    @records.setter
    def records(self, records: Iterable[DebugRecord]) -> None:
        if (records := tuple(records)) != self._records:
            self._records = records
            self._notify()

    # Changes

    def replace_with(self, value: Value) -> None:
        """Point every use at `value`, then erase this.

        A new instruction inherits the name and the `!dbg`, and the place if it has none yet.
        """
        if value is self:
            return
        self._check_replacement(value)
        inherits = False
        if isinstance(value, Instruction):
            if self in value.operands and not value._may_use_itself:
                raise GenxpyError(
                    f"cannot erase {self.label}: its replacement uses it; call replace_uses_with"
                )
            if value._block is None:
                self.block.insert(value, before=self)
            if value._text is None:
                value.line = value.line or self.line
                if "dbg" not in value.metadata:
                    value.set_metadata("dbg", self.metadata.get("dbg"))
                inherits = value._name is None and value.type is self.type
            if inherits:
                value._name, self._name = self._name, None
        self._rewire(value, respell=not inherits)
        self.erase()

    def erase(self) -> None:
        """Remove it for good. It must have no uses; metadata that names it gets `undef`."""
        if self._users and (others := [user for user in self._users if user is not self]):
            place = f" on line {others[0].line}" if others[0].line else ""
            raise GenxpyError(
                f"cannot erase {self.label}: it is still used{place}; call replace_with instead"
            )
        function = self.function
        if self._mentions:
            self._move_mentions(Undef(self.type))
        self.block._remove(self)
        function._release(self._name)
        dropped = self._link(())
        self.operands = self._users = ERASED
        if function._watcher:
            function._watcher.released(dropped)

    def move_before(self, other: Instruction) -> None:
        other.block.insert(self, before=other)

    def clone(self) -> Self:
        """An unnamed copy with the same operands, in no block."""
        check_operand(self)
        copy = type(self)(self.opcode, self.type, self.operands, self.detail, self._flags)
        copy._attachments, copy.line = self._attachments, self.line
        return copy

    def _rename(self, name: str | None) -> None:
        if self.type is VOID and name:
            raise GenxpyError(f"this {self.opcode} has no result to name")
        self._name = self.function._swap_name(self._name, name) if self._block else name
        self._touch()

    def _touch(self) -> None:
        self._respell()
        self._notify()

    def _notify(self, dropped: Iterable[Value] = ()) -> None:
        if self._block is not None:
            function = self._block.function
            function._changed(cfg=self.is_terminator)
            if function._watcher:
                function._watcher.changed(self)
                function._watcher.released(dropped)

    def _respell(self) -> None:
        super()._respell()
        if self._block is not None:
            self._block.function._source = None

    def _operands_changed(self, dropped: list[Value], respell: bool = True) -> None:
        if respell:
            self._respell()
        self._notify(dropped)

    def _remention(self, old: Value, new: Value) -> None:
        self._link(
            MetadataOperand(substitute(v.metadata, old, new)) if type(v) is MetadataOperand else v
            for v in self.operands
        )


def erase_all(instructions: Iterable[Instruction]) -> None:
    """Erase instructions that only each other use, in any order, cycles included."""
    doomed = dict.fromkeys(instructions)
    for op in doomed:
        if any(user not in doomed for user in op._users):
            raise GenxpyError(f"cannot erase {op.label}: it is used outside the erased set")
    for op in doomed:
        dropped = op._link(())
        if watcher := op.function._watcher:
            watcher.released(dropped)
    for op in doomed:
        op.erase()
