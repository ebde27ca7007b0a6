"""Carries out the operations that have a model, and lets a subclass override any other."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from genxpy.interpreter.models import Model
from genxpy.interpreter.models.plugins import PluginModels
from genxpy.interpreter.state.group import Exchange
from genxpy.interpreter.state.machine import Machine
from genxpy.interpreter.state.thread import Thread
from genxpy.ir import (
    VOID,
    Block,
    Call,
    InlineAsm,
    Instruction,
    Module,
    Type,
    strip_casts,
)
from genxpy.runtime.errors import ExecutionError, NoModel, StepLimit, WrongOperands, require
from genxpy.runtime.grid import Position
from genxpy.semantics.entry import has_lanes
from genxpy.semantics.lanes import Lanes

MAX_STEPS = 2_000_000

Override = Callable[[Thread, Instruction, list[Any]], Any]
"""Gives the result of an instruction from its operands."""


class Executor(Machine):
    def __init__(self, module: Module, max_steps: int) -> None:
        super().__init__(module)
        self.max_steps, self.groups_done = max_steps, 0
        plugins = PluginModels(module)
        self.overrides: list[Callable[[Instruction], Override | None]] = []
        """Asked in order, before an instruction's own meaning or model is used."""
        if plugins:
            self.overrides.append(plugins.find)
        self.computed: Callable[[Position, Instruction, Any], None] | None = None
        self.pauses: Callable[[Instruction], bool] | None = None
        """Whether a thread lets the others run after this model."""
        self.entered: Callable[[Block], None] | None = None

    def step_limit(self) -> StepLimit:
        return StepLimit(f"the thread has not returned after {self.max_steps} steps")

    def more_steps(self) -> int:
        """For a thread that has used its steps. Given more, it lets the others run first."""
        raise self.step_limit()

    def unmodelled(self, op: Instruction, arguments: list[Any], error: ExecutionError) -> Any:
        raise error

    def override(self, op: Instruction) -> Override | None:
        for find in self.overrides:
            if found := find(op):
                return found
        return None

    def perform(
        self, thread: Thread, op: Instruction, model: Model | None, arguments: list[Any]
    ) -> Any:
        if model is None:
            return self.unmodelled(op, arguments, _no_model(op, ""))
        try:
            result = model.run(thread, op, *arguments)
            require(not isinstance(op, Call) or self._has_type(result, op.type))
            return result
        except WrongOperands:
            return self.unmodelled(op, arguments, _no_model(op, " for these operands"))

    def _has_type(self, result: Any, type: Type) -> bool:
        if not isinstance(result, Lanes):
            return type is VOID or isinstance(result, (tuple, Exchange))
        shape = (result.value.width, result.value.count)
        return has_lanes(type) and shape == (self.layout.bits(type.scalar), type.lanes)


def _no_model(op: Instruction, why: str) -> NoModel:
    if not isinstance(op, Call):
        return NoModel(f"`{op.opcode}` has no model{why}")
    callee = strip_casts(op.callee)
    if isinstance(callee, InlineAsm):
        return NoModel(f"inline assembly `{callee.text[:60]}` has no model")
    way_out = "a plugin can give it one with the hook genxpy_models"
    return NoModel(f"{callee.label} has no model{why}", notes=[way_out])
