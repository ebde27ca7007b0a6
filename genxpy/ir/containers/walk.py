"""Walks over the instructions and operands of any unit of IR."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Protocol, TypeAlias

from genxpy.ir.containers.block import Block
from genxpy.ir.containers.function import Function
from genxpy.ir.instructions.instruction import Instruction
from genxpy.ir.values.types import VOID
from genxpy.ir.values.value import Use


class HasFunctions(Protocol):
    """A module or a function group."""

    @property
    def functions(self) -> Sequence[Function]: ...


Unit: TypeAlias = HasFunctions | Function | Block | Instruction


def instructions_of(unit: Unit) -> list[Instruction]:
    if isinstance(unit, Instruction):
        return [unit]
    if isinstance(unit, (Function, Block)):
        return unit.instructions
    if not hasattr(unit, "functions"):
        kinds = "a module, function group, function, block or instruction"
        raise TypeError(f"expected {kinds}, not {type(unit).__name__}")
    return [op for function in unit.functions for op in function.instructions]


def visit_operands(
    unit: Unit,
    on_use: Callable[[Use], object] | None = None,
    on_result: Callable[[Instruction], object] | None = None,
) -> None:
    """For each instruction in order, call `on_use` on each operand, then `on_result` if it has one.

    The callbacks may change the IR. Nothing new and nothing erased is visited.
    """
    for op in instructions_of(unit):
        index = 0
        while on_use and not op.is_erased and index < len(op.operands):
            on_use(Use(op, index))
            index += 1
        if on_result and not op.is_erased and op.type is not VOID:
            on_result(op)
