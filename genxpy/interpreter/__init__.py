"""The interpreter: `execute` runs a launch under the sanitizer, `run_in` a thread in a `World`."""

from genxpy.interpreter.array_bits import ArrayBits
from genxpy.interpreter.errors import ExecutionError, NoModel, StepLimit, Trap, UndefinedBehavior
from genxpy.interpreter.launch import execute
from genxpy.interpreter.lenient import Effect, World, run_in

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
