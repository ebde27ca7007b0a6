"""The part of `Builder` that makes phis, terminators and the instructions of exceptions."""

from __future__ import annotations

from collections.abc import Iterable

from genxpy.diagnostics import GenxpyError
from genxpy.ir.building.cursor import Cursor
from genxpy.ir.building.operands import Operand, typed_value, value_of
from genxpy.ir.containers.block import Block
from genxpy.ir.instructions.computations import FuncletPad, LandingPad, Phi
from genxpy.ir.instructions.terminators import (
    Branch,
    IndirectBranch,
    Return,
    Switch,
    Unreachable,
    Unwind,
)
from genxpy.ir.values.constants import Constant, Zero
from genxpy.ir.values.types import I1, TOKEN, VOID, ArrayType, Type
from genxpy.ir.values.value import Value, check_operand

_NO_PAD = Zero(TOKEN)


class FlowBuilder(Cursor):
    def phi(
        self, type: Type, incoming: Iterable[tuple[Operand, Block]] = (), name: str | None = None
    ) -> Phi:
        """It goes after the block's other phis, wherever the builder stands."""
        pairs = list(incoming)
        values = [typed_value("a phi's value", value, type) for value, _ in pairs]
        blocks = tuple([block for _, block in pairs])
        for block in blocks:
            check_operand(block, self.block.function)
        return self._make(Phi, "phi", type, values, blocks, name=name)

    def br(self, target: Block) -> Branch:
        """Go to `target`."""
        return self._make(Branch, "br", VOID, [target])

    def cond_br(self, condition: Operand, if_true: Block, if_false: Block) -> Branch:
        """Go one of two ways."""
        condition = typed_value("a branch's condition", condition, I1)
        return self._make(Branch, "br", VOID, [condition, if_true, if_false])

    def switch(
        self, value: Operand, default: Block, cases: Iterable[tuple[Operand, Block]]
    ) -> Switch:
        """Go to the block of the case that equals `value`."""
        operands = [value := value_of(value), default]
        for case, block in cases:
            operands += [typed_value("a case", case, value.type), block]
        return self._make(Switch, "switch", VOID, operands)

    def indirect_br(self, address: Value, targets: Iterable[Block]) -> IndirectBranch:
        """Go to the one of `targets` whose `block_address` this is."""
        return self._make(IndirectBranch, "indirectbr", VOID, [address, *targets])

    def ret(self, value: Operand | None = None) -> Return:
        """Leave the function."""
        function = self.block.function
        what, type = f"the result of {function.label}", function.return_type
        if value is None and type is not VOID:
            raise GenxpyError(f"{what} must be {type}, but there is none")
        operands = [] if value is None else [typed_value(what, value, type)]
        return self._make(Return, "ret", VOID, operands)

    def unreachable(self) -> Unreachable:
        """End a block that control never gets to the end of."""
        return self._make(Unreachable, "unreachable", VOID)

    # Exceptions

    def landing_pad(
        self,
        type: Type,
        clauses: Iterable[Constant] = (),
        *,
        cleanup: bool = False,
        name: str | None = None,
    ) -> LandingPad:
        """A clause that is an array is a `filter`, and any other is a `catch`."""
        clauses = list(clauses)
        kinds = ["filter" if isinstance(c.type, ArrayType) else "catch" for c in clauses]
        detail = tuple(["cleanup"] * cleanup + kinds)
        return self._make(LandingPad, "landingpad", type, clauses, detail, name=name)

    def resume(self, exception: Operand) -> Unwind:
        """Go on unwinding."""
        return self._make(Unwind, "resume", VOID, [value_of(exception)])

    def catch_switch(
        self,
        parent: Value | None,
        handlers: Iterable[Block],
        unwind: Block | None = None,
        name: str | None = None,
    ) -> Unwind:
        """With no `parent` it is within `none`, and with no `unwind` it unwinds to the caller."""
        operands = [parent or _NO_PAD, *handlers, *filter(None, [unwind])]
        return self._make(Unwind, "catchswitch", TOKEN, operands, bool(unwind), name=name)

    def catch_pad(
        self, switch: Value, arguments: Iterable[Operand] = (), name: str | None = None
    ) -> FuncletPad:
        """Start a handler of a `catch_switch`."""
        operands = [switch, *map(value_of, arguments)]
        return self._make(FuncletPad, "catchpad", TOKEN, operands, name=name)

    def cleanup_pad(
        self, parent: Value | None, arguments: Iterable[Operand] = (), name: str | None = None
    ) -> FuncletPad:
        """Start a cleanup, within `parent` or `none`."""
        operands = [parent or _NO_PAD, *map(value_of, arguments)]
        return self._make(FuncletPad, "cleanuppad", TOKEN, operands, name=name)

    def catch_ret(self, pad: Value, target: Block) -> Unwind:
        """End a handler."""
        return self._make(Unwind, "catchret", VOID, [pad, target])

    def cleanup_ret(self, pad: Value, unwind: Block | None = None) -> Unwind:
        """End a cleanup, and unwind to that block or to the caller."""
        return self._make(Unwind, "cleanupret", VOID, [pad, *filter(None, [unwind])], bool(unwind))
