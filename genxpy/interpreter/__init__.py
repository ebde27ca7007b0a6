"""The interpreter: `strict/` runs a whole launch, and `run_in` one thread leniently."""

from genxpy.interpreter.lenient import Surroundings, run_in
from genxpy.runtime.array_bits import ArrayBits
from genxpy.runtime.errors import ExecutionError, NoModel, StepLimit, Trap, UndefinedBehavior

__all__ = [
    "ArrayBits",
    "ExecutionError",
    "NoModel",
    "StepLimit",
    "Surroundings",
    "Trap",
    "UndefinedBehavior",
    "run_in",
]
