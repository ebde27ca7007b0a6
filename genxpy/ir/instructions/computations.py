"""Instructions that compute a value: arithmetic, casts, compares, vectors, aggregates and phis."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from genxpy.diagnostics import GenxpyError
from genxpy.ir.instructions.instruction import Instruction
from genxpy.ir.values.constants import Constant, ConstantInt, constant
from genxpy.ir.values.value import Value, check_operand

if TYPE_CHECKING:
    from genxpy.ir.containers.block import Block

INTEGER_OPCODES = frozenset(
    {"add", "sub", "mul", "udiv", "sdiv", "urem", "srem", "shl", "lshr", "ashr", "and", "or", "xor"}
)
FLOAT_OPCODES = frozenset({"fadd", "fsub", "fmul", "fdiv", "frem"})
CAST_OPCODES = frozenset({
    "trunc", "zext", "sext", "fptrunc", "fpext", "fptoui", "fptosi", "uitofp", "sitofp",
    "ptrtoint", "ptrtoaddr", "inttoptr", "bitcast", "addrspacecast",
})  # fmt: skip
PREDICATES = {
    "icmp": frozenset({"eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"}),
    "fcmp": frozenset({
        "false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord",
        "ueq", "ugt", "uge", "ult", "ule", "une", "uno", "true",
    }),
}  # fmt: skip


class _OneOperand(Instruction):
    __slots__ = ()

    @property
    def source(self) -> Value:
        return self.operands[0]


class _TwoOperands(Instruction):
    __slots__ = ()
    __match_args__ = ("opcode", "lhs", "rhs")

    @property
    def lhs(self) -> Value:
        return self.operands[0]

    @property
    def rhs(self) -> Value:
        return self.operands[1]


class UnaryOp(_OneOperand):
    """`fneg` of `source`."""

    __slots__ = ()


class Freeze(_OneOperand):
    """Gives `source`, with some fixed value in each undef or poison lane."""

    __slots__ = ()


class Cast(_OneOperand):
    """A conversion of `source` to another type, such as `zext` or `bitcast`."""

    __slots__ = ()
    __match_args__ = ("opcode", "source")


class BinaryOp(_TwoOperands):
    """Arithmetic or logic on `lhs` and `rhs`, such as `add`, `fmul` or `xor`."""

    __slots__ = ()


class Compare(_TwoOperands):
    """`icmp` or `fcmp` of `lhs` and `rhs`. `detail` is the `predicate`, such as `slt`."""

    __slots__ = ()
    detail: str

    @property
    def predicate(self) -> str:
        return self.detail


class Select(Instruction):
    """Gives `if_true` where `condition` holds, and `if_false` elsewhere."""

    __slots__ = ()
    __match_args__ = ("condition", "if_true", "if_false")

    @property
    def condition(self) -> Value:
        return self.operands[0]

    @property
    def if_true(self) -> Value:
        return self.operands[1]

    @property
    def if_false(self) -> Value:
        return self.operands[2]


class ExtractElement(_OneOperand):
    """Gives the lane at `index` of the vector `source`."""

    __slots__ = ()

    @property
    def index(self) -> Value:
        return self.operands[1]


class InsertElement(_OneOperand):
    """Gives the vector `source` with `element` in the lane at `index`."""

    __slots__ = ()

    @property
    def element(self) -> Value:
        return self.operands[1]

    @property
    def index(self) -> Value:
        return self.operands[2]


class ShuffleVector(_TwoOperands):
    """Picks lanes of the vectors `lhs` and `rhs`. The third operand is the constant mask."""

    __slots__ = ()

    @property
    def mask(self) -> tuple[int | None, ...]:
        """For each lane, its index in the two vectors side by side; `None` if it is undefined."""
        mask = self.operands[2]
        lanes = mask.lanes if isinstance(mask, Constant) else None
        if lanes is None:
            raise GenxpyError("the mask of a shufflevector must be a constant", self.location)
        return tuple([lane.unsigned if isinstance(lane, ConstantInt) else None for lane in lanes])


class ExtractValue(_OneOperand):
    """Gives the member at `indices` of the aggregate `source`. They are its `detail`."""

    __slots__ = ()
    detail: tuple[int, ...]

    @property
    def indices(self) -> tuple[int, ...]:
        return self.detail


class InsertValue(_OneOperand):
    """Gives the aggregate `source` with `element` at `indices`. They are its `detail`."""

    __slots__ = ()
    detail: tuple[int, ...]

    @property
    def element(self) -> Value:
        return self.operands[1]

    @property
    def indices(self) -> tuple[int, ...]:
        return self.detail


class Phi(Instruction):
    """The operands are the incoming values, one an edge. `detail` is their `blocks`.

    `incoming` pairs each value with its block. `value_from` gives the value for one block.
    `add_incoming` adds a pair, and `set_incoming` replaces them all.
    """

    __slots__ = ()
    detail: tuple[Block, ...]
    _may_use_itself = True

    @property
    def blocks(self) -> tuple[Block, ...]:
        return self.detail

    @property
    def incoming(self) -> list[tuple[Value, Block]]:
        return list(zip(self.operands, self.detail, strict=True))

    def value_from(self, block: Block) -> Value:
        return self.operands[self.detail.index(block)]

    def set_incoming(self, incoming: Iterable[tuple[Value | float, Block]]) -> None:
        pairs = list(incoming)
        values = tuple([v if isinstance(v, Value) else constant(self.type, v) for v, _ in pairs])
        blocks = tuple([block for _, block in pairs])
        if values != self.operands or blocks != self.detail:
            self.detail = blocks
            self._operands_changed(self._link(values))

    def add_incoming(self, value: Value | float, block: Block) -> None:
        value = value if isinstance(value, Value) else constant(self.type, value)
        check_operand(value, self._home)
        self.operands += (value,)
        self.detail += (block,)
        if value._users is not None:
            value._users.append(self)
        self._touch()


class VAArg(_OneOperand):
    """`va_arg`: the next variadic argument of the list that `source` points to."""

    __slots__ = ()


class LandingPad(Instruction):
    """`detail` is `catch` or `filter` for each operand, after any `cleanup`."""

    __slots__ = ()


class FuncletPad(Instruction):
    """`catchpad` or `cleanuppad`. Operands: the parent, then the arguments."""

    __slots__ = ()
