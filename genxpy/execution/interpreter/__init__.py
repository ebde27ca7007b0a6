"""The interpreter: `execute` runs a launch under the sanitizer, `run_in` a thread in a `World`."""

from genxpy.execution.interpreter.array_bits import ArrayBits
from genxpy.execution.interpreter.errors import (
    ExecutionError,
    NoModel,
    StepLimit,
    Trap,
    UndefinedBehavior,
)
from genxpy.execution.interpreter.launch import execute
from genxpy.execution.interpreter.world import Effect, World, run_in

__all__ = [
    "ArrayBits",
    "Effect",
    "ExecutionError",
    "NoModel",
    "StepLimit",
    "Trap",
    "UndefinedBehavior",
    "World",
    "execute",
    "run_in",
]
