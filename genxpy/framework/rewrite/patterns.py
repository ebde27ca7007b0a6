"""What a rewrite's author works with: `@pattern`, and the `Rewriter` that each pattern is given."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

from genxpy.diagnostics import GenxpyError, did_you_mean
from genxpy.ir import Block, Builder, Instruction, Value, can_use, is_simd_control_flow
from genxpy.ir.instructions.computations import CAST_OPCODES, FLOAT_OPCODES, INTEGER_OPCODES

_I = TypeVar("_I", bound=Instruction)
_OPCODES = INTEGER_OPCODES | FLOAT_OPCODES | CAST_OPCODES | {
    "fneg", "freeze", "icmp", "fcmp", "select", "phi", "call", "va_arg",
    "extractelement", "insertelement", "shufflevector", "extractvalue", "insertvalue",
    "alloca", "load", "store", "atomicrmw", "cmpxchg", "fence", "getelementptr",
    "ret", "br", "switch", "indirectbr", "unreachable", "invoke", "callbr", "resume",
    "landingpad", "catchpad", "cleanuppad", "catchswitch", "catchret", "cleanupret",
}  # fmt: skip

Kind: TypeAlias = type[Instruction] | str
Match: TypeAlias = Callable[[Any, "Rewriter"], Value | None]


class Rewriter(Builder):
    """A `Builder` that stands before the instruction on offer.

    What a pattern builds and then doesn't return is erased again. `block` is the block of that
    instruction.
    """

    def __init__(
        self, block: Block, before: Instruction | None = None, like: Instruction | None = None
    ) -> None:
        self._offered: Instruction | None = None
        super().__init__(block, before, like)
        self._built: list[Instruction] = []
        self._warnings: dict[tuple[Instruction, str], None] = {}

    # Most offers come to nothing, so the place is looked up only on need.

    @property
    def block(self) -> Block:
        offered = self._offered
        return self._home if offered is None or offered.is_erased else offered.block

    @block.setter
    def block(self, block: Block) -> None:
        self._home = block

    def insert(self, op: _I) -> _I:
        if self._offered is None:
            return super().insert(op)
        self._built.append(op)
        return Builder.before(self._offered).insert(op)

    @staticmethod
    def can_use(value: Value) -> bool:
        """Whether a rewrite may give `value` a new user: not a register, nor a SIMD goto's mask."""
        return can_use(value) and not is_simd_control_flow(value)

    def warn(self, op: Instruction, message: str) -> None:
        """Have the pass warn about `op`, once, unless a later rewrite erases it."""
        self._warnings[op, message] = None


class Pattern:
    """One named rewrite, and the instructions that it is offered. `@pattern` makes one."""

    def __init__(self, match: Match, kinds: tuple[Kind, ...], name: str | None = None) -> None:
        self.match = match
        self._classes = tuple(kind for kind in kinds if isinstance(kind, type))
        self._opcodes = _OPCODES.intersection(kinds)
        self._intrinsics = tuple(f"{k}." for k in kinds if isinstance(k, str) and "." in k)
        self.name: str = name or match.__name__
        self.__doc__ = match.__doc__
        self.__module__ = match.__module__

    def __call__(self, op: Instruction, rewrite: Rewriter) -> Value | None:
        return self.match(op, rewrite)

    def __repr__(self) -> str:
        return f"<pattern {self.name}>"

    def takes(self, kind: type[Instruction], opcode: str, callee: str) -> bool:
        """Whether it is offered an instruction of this class and opcode, that calls `callee`."""
        if opcode in self._opcodes or issubclass(kind, self._classes):
            return True
        return bool(self._intrinsics) and f"{callee}.".startswith(self._intrinsics)


def pattern(*kinds: Kind) -> Callable[[Match], Pattern]:
    """Make a pattern of `f(op, rewrite)`, for instructions of any of these kinds.

    A kind is a class (`RdRegion`), an opcode (`"add"`) or an intrinsic (`"llvm.genx.absi"`).
    `f` returns the value that replaces `op`, or `op` if it changed that in place, or `None`.
    """
    usage = 'write @pattern(RdRegion), @pattern("add") or @pattern("llvm.genx.absi")'
    if not kinds:
        raise GenxpyError(f"a pattern needs the instructions that it is for: {usage}")
    for kind in kinds:
        if isinstance(kind, str):
            if kind not in _OPCODES and "." not in kind:
                near = did_you_mean(kind, _OPCODES) or f": {usage}"
                raise GenxpyError(f"'{kind}' is no opcode and no intrinsic{near}")
        elif not (isinstance(kind, type) and issubclass(kind, Instruction)):
            name = getattr(kind, "__name__", kind)
            raise GenxpyError(f"{name} is no class of instruction: {usage}")
    return lambda match: Pattern(match, kinds)


def as_pattern(item: object) -> Pattern:
    if not isinstance(item, Pattern):
        name = getattr(item, "__name__", item)
        raise GenxpyError(f"{name} is no pattern; decorate it with @genxpy.pattern(...)")
    return item
