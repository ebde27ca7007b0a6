"""Where a `Builder` stands, and how an instruction gets there."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Self, TypeVar

from genxpy.diagnostics import GenxpyError
from genxpy.ir.containers.block import Block
from genxpy.ir.containers.module import Module
from genxpy.ir.instructions.computations import Phi
from genxpy.ir.instructions.instruction import Instruction
from genxpy.ir.values.types import Type
from genxpy.ir.values.value import Value, check_operand

_I = TypeVar("_I", bound=Instruction)


class Cursor:
    """A place in a block, and the line and `!dbg` that new instructions get there."""

    def __init__(
        self, block: Block, before: Instruction | None = None, like: Instruction | None = None
    ) -> None:
        if not isinstance(block, Block):
            raise TypeError("make a builder with Builder.before(op), .after(op) or .at_end(block)")
        self.block = block
        self._before = before
        self._last = before and before.prev  # finds the place again if `before` is erased
        self._line = like.line if like else block.line
        self._location = like.metadata.get("dbg") if like and like._attachments else None

    @classmethod
    def before(cls, op: Instruction) -> Self:
        """Before `op` or, if that is a phi, after the phis of its block."""
        return cls(_placed(op), _past_phis(op), op)

    @classmethod
    def after(cls, op: Instruction) -> Self:
        """After `op` or, if that is a phi, after the phis of its block."""
        block = _placed(op)
        if op.is_terminator:
            raise GenxpyError(f"nothing can stand after a {op.opcode}; use Builder.before")
        return cls(block, _past_phis(op.next), op)

    @classmethod
    def at_end(cls, block: Block) -> Self:
        """At the end of a block; before its terminator, if it has one."""
        last = block.last
        return cls(block, last if last and last.is_terminator else None, last)

    @property
    def module(self) -> Module:
        return self.block.function.module

    def insert(self, op: _I) -> _I:
        """Put in place an instruction that was made by its class, or by `clone`."""
        op.line = op.line or self._line
        if self._location and "dbg" not in op.metadata:
            op.set_metadata("dbg", self._location)
        if self._before is not None and self._before._block is not self.block:
            self._find_place(op)
        if type(op) is Phi:
            self.block.insert(op, _past_phis(self.block.first))
        elif self._before is None and (last := self.block.last) and last.is_terminator:
            if op.is_erased:
                op.set_operands(())
            raise GenxpyError(f"block {self.block.label} already ends in a {last.opcode}")
        else:
            self.block.insert(op, self._before)
            self._last = op
        return op

    def _find_place(self, op: Instruction) -> None:
        """Follow the instruction that it stood before, which has moved or gone."""
        if self._before is not None and not self._before.is_erased:
            self.block = self._before.block
        elif self._last is None:
            self._before = _past_phis(self.block.first)
        elif not self._last.is_erased:
            self.block, self._before = self._last.block, _past_phis(self._last.next)
        else:
            if op.is_erased:
                op.set_operands(())
            raise GenxpyError("the instructions round this builder were erased; make a new one")

    def _make(
        self,
        kind: Callable[..., _I],
        opcode: str,
        type: Type,
        operands: Sequence[Value] = (),
        detail: Any = None,
        flags: Iterable[str] = (),
        name: str | None = None,
    ) -> _I:
        function = self.block.function
        for value in operands:
            check_operand(value, function)
        if isinstance(flags, str):
            raise TypeError(f"flags come as a list, [{flags!r}], and a name as name={flags!r}")
        return self.insert(kind(opcode, checked_type(type), operands, detail, flags, name))


def checked_type(type: Type) -> Type:
    if not isinstance(type, Type):
        raise TypeError(f"expected a type, such as op.type or genxpy.ir.I32, not {type!r}")
    return type


def _placed(op: Instruction) -> Block:
    if not isinstance(op, Instruction):
        raise TypeError(f"expected an instruction, not {op!r}; for a block, use Builder.at_end")
    return op.block


def _past_phis(op: Instruction | None) -> Instruction | None:
    while type(op) is Phi:
        op = op.next
    return op
