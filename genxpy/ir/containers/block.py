"""Basic blocks."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, cast

from genxpy.diagnostics import GenxpyError, Location
from genxpy.ir.instructions.computations import Phi
from genxpy.ir.instructions.instruction import Instruction, erase_all
from genxpy.ir.instructions.terminators import Branch, Terminator
from genxpy.ir.values.types import LABEL, METADATA, VOID
from genxpy.ir.values.value import Stale, Value, check_operand

if TYPE_CHECKING:
    from genxpy.ir.containers.function import Function

_GAP = 1 << 40  # between order numbers, so that most insertions need no renumbering


class Block(Value):
    """Phis, then other instructions, then a terminator. Its users are the branches to it.

    Every list that it gives is a copy, so it is safe to change the block during a walk. `function`
    holds it, between the blocks `prev` and `next`. `move_after` changes its place there. `first`
    and `last` are its outermost instructions, or `None`. `phis` lists its phis. `terminator` raises
    if there is none yet. `line` is its line in the file, or `None`. `is_erased` says whether it has
    been erased.
    """

    __slots__ = (
        "_ordered", "_text", "address_taken", "first", "function", "is_erased", "last", "line",
        "next", "prev",
    )  # fmt: skip

    def __init__(self, function: Function, name: str | int | None = None) -> None:
        """Use `Function.add_block`."""
        super().__init__(LABEL, name)
        self.function = function
        self.first: Instruction | None = None
        self.last: Instruction | None = None
        self.prev: Block | None = None
        self.next: Block | None = None
        self.line: int | None = None
        self.is_erased = False
        self.address_taken = False
        """Whether a `blockaddress` names it."""
        self._text: str | None = None
        self._ordered = False

    @property
    def _home(self) -> Function:
        return self.function

    @property
    def instructions(self) -> list[Instruction]:
        """All of them, phis and terminator included."""
        found, op = [], self.first
        while op is not None:
            found.append(op)
            op = op.next
        return found

    def __iter__(self) -> Iterator[Instruction]:
        """Each instruction that is here now, and is not erased by the time it is reached."""
        return (op for op in self.instructions if op._block is not None)

    @property
    def phis(self) -> list[Phi]:
        found, op = [], self.first
        while type(op) is Phi:
            found.append(op)
            op = op.next
        return found

    @property
    def terminator(self) -> Terminator:
        if not isinstance(self.last, Terminator):
            raise GenxpyError(f"block {self.label} has no terminator")
        return self.last

    @property
    def successors(self) -> list[Block]:
        """Each block that it goes to, once."""
        last = self.last
        return list(dict.fromkeys(last.targets)) if isinstance(last, Terminator) else []

    @property
    def predecessors(self) -> list[Block]:
        """Each block that goes to it, once."""
        branches = cast("list[Instruction]", self.users)
        return [op._block for op in branches if op._block is not None and op.is_terminator]

    def insert(self, op: Instruction, before: Instruction | None = None) -> None:
        """Put `op` before an instruction of this block, or at the end. It leaves its old place."""
        if op is before:
            return
        if before is not None and before._block is not self:
            raise GenxpyError(f"cannot insert before an instruction that is not in {self.label}")
        check_operand(op)
        if self.is_erased:
            raise GenxpyError(f"cannot insert in block {self.label}: it was erased")
        function = self.function
        if op._block is None and op.operands and op.operands[0].type is METADATA:
            _check_debug_operand(op, function)
        source = op._block.function if op._block is not None else None
        if op._block is not None:
            op._block._remove(op)
        if source is not function and op._name is not None:
            name = function._swap_name(None, op.name)
            if name != op._name:
                op._name = name
                for holder in (op, *op.users):
                    holder._respell()
        after = before.prev if before is not None else self.last
        op._block, op.prev, op.next = self, after, before
        if after is None:
            self.first = op
        else:
            after.next = op
        if before is None:
            self.last = op
        else:
            before.prev = op
        if self._ordered:
            low = after._order if after is not None else 0
            room = before._order - low if before is not None else 2 * _GAP
            op._order = low + (room // 2 if before is None or room < 1 << 24 else room >> 10)
            self._ordered = room > 1
        op._notify()

    def _remove(self, op: Instruction) -> None:
        before, after = op.prev, op.next
        if before is None:
            self.first = after
        else:
            before.next = after
        if after is None:
            self.last = before
        else:
            after.prev = before
            if op._records:
                after._records, op._records = op._records + after._records, ()
        op._block = op.prev = op.next = None
        self.function._changed(cfg=op.is_terminator)

    def _ensure_order(self) -> None:
        if not self._ordered:
            for position, op in enumerate(self.instructions, 1):
                op._order = position * _GAP
            self._ordered = True

    def replace_predecessor(self, old: Block, new: Block) -> None:
        """In each phi, say that what came from `old` comes from `new`."""
        for phi in self.phis:
            phi.set_detail(tuple([new if block is old else block for block in phi.blocks]))

    def remove_predecessor(self, block: Block, *, keep: int = 0) -> None:
        """In each phi, drop the entries for `block`, but for the first `keep` of them."""
        for phi in self.phis:
            doomed = [i for i, source in enumerate(phi.blocks) if source is block][keep:]
            phi.set_incoming(pair for i, pair in enumerate(phi.incoming) if i not in doomed)

    def split_before(self, op: Instruction, name: str | None = None) -> Block:
        """Move `op` and all after it to a new block, which this one then branches to."""
        tail = self.function.add_block(name, after=self)
        tail.line = op.line
        moving: Instruction | None = op
        while moving is not None:
            following, records, moving._records = moving.next, moving._records, ()
            tail.insert(moving)
            moving._records, moving = records, following
        for successor in tail.successors:
            successor.replace_predecessor(self, tail)
        branch = Branch("br", VOID, [tail])
        branch.line = op.line
        self.insert(branch)
        return tail

    def absorb(self, block: Block) -> None:
        """Append the instructions of `block`, and erase it. This one's terminator goes first.

        `block` must have no phis and no other predecessor.
        """
        pending = self.terminator.records
        self.terminator.erase()
        for op in block.instructions:
            records, op._records = pending + op._records, ()
            self.insert(op)
            op._records, pending = records, ()
        for successor in self.successors:
            successor.replace_predecessor(block, self)
        block.erase()

    def move_after(self, block: Block) -> None:
        if block.function is not self.function:
            raise GenxpyError(
                f"cannot move block {self.label} from {self.function.label} "
                f"to another function, {block.function.label}",
                notes=["genxpy.transforms has move_body, and add_parameter and its kin"],
            )
        if block is not self and block.next is not self:
            self.function._unlink(self)
            self.function._link_block(self, block)

    def erase(self) -> None:
        """Remove it and its instructions, and its entries in the phis of its successors."""
        if any(cast("Instruction", user)._block is not self for user in self._users):
            raise GenxpyError(f"cannot erase block {self.label}: a branch still goes to it")
        for successor in self.successors:
            successor.remove_predecessor(self)
        erase_all(self.instructions)
        self.function._unlink(self)
        self.function._release(self._name)
        self.is_erased = True

    def _rename(self, name: str | None) -> None:
        self._name = self.function._swap_name(self._name, name)
        self._text = self._text and Stale(self._text)
        for successor in self.successors:
            for phi in successor.phis:
                phi._respell()
        self.function._changed()


def _check_debug_operand(op: Instruction, function: Function) -> None:
    """It is no use of the value inside, so a loop that maps a copy's operands misses it."""
    operand = op.operands[0]
    if (home := operand._home) is not None and home is not function:
        raise GenxpyError(
            f"{operand.label} belongs to another function, {home.label}",
            Location(function.module.path, op.line),
            notes=["genxpy.transforms has clone_function and clone_blocks, which map debug info"],
        )
