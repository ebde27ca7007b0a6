"""Instructions that end a block. The blocks that they go to are among their operands."""

from __future__ import annotations

from typing import TYPE_CHECKING, cast

from genxpy.ir.instructions.instruction import Instruction
from genxpy.ir.values.types import LABEL
from genxpy.ir.values.value import Value

if TYPE_CHECKING:
    from genxpy.ir.containers.block import Block
    from genxpy.ir.values.constants import ConstantInt


class Terminator(Instruction):
    """Ends a block. Changing an edge leaves the phis at its ends to the caller.

    `replace_target` sends every edge to one block to another.
    """

    __slots__ = ()
    is_terminator = True

    @property
    def targets(self) -> list[Block]:
        """One block an edge, so a block may repeat."""
        return cast("list[Block]", [v for v in self.operands if v.type is LABEL])

    def replace_target(self, old: Block, new: Block) -> None:
        self.set_operands([new if operand is old else operand for operand in self.operands])


class Return(Terminator):
    """Leaves the function with `value`, which is `None` for `ret void`."""

    __slots__ = ()

    @property
    def value(self) -> Value | None:
        return self.operands[0] if self.operands else None


class Branch(Terminator):
    """Operands: the target; or the condition, the target if true and the target if false.

    `condition` is `None` in the first case.
    """

    __slots__ = ()

    @property
    def condition(self) -> Value | None:
        return self.operands[0] if len(self.operands) == 3 else None


class Switch(Terminator):
    """Operands: the `condition` and the `default` block, then a constant and a block for each case.

    `cases` lists those pairs.
    """

    __slots__ = ()

    @property
    def condition(self) -> Value:
        return self.operands[0]

    @property
    def default(self) -> Block:
        return cast("Block", self.operands[1])

    @property
    def cases(self) -> list[tuple[ConstantInt, Block]]:
        pairs = zip(self.operands[2::2], self.operands[3::2], strict=True)
        return cast("list[tuple[ConstantInt, Block]]", list(pairs))


class IndirectBranch(Terminator):
    """Operands: the address, then the blocks that it may be."""

    __slots__ = ()


class Unreachable(Terminator):
    """Ends a block that control never gets to the end of."""

    __slots__ = ()


class Unwind(Terminator):
    """`resume`, `catchswitch`, `catchret` or `cleanupret`.

    Operands are in the order of the text. `detail` says whether the last is an `unwind label`.
    """

    __slots__ = ()
