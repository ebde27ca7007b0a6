"""Models of traps, and of the checks that become one."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from genxpy.interpreter.models.model import Model, acts, nothing
from genxpy.interpreter.state.thread import Thread
from genxpy.ir import VOID, Call, FloatType
from genxpy.runtime.errors import Trap, require
from genxpy.runtime.values import Vector, defined
from genxpy.semantics.floats import compare


def _trap(*_: object) -> None:
    raise Trap("a trap is reached")


def _check(must_equal: bool, thread: Thread, op: Call, *operands: Vector) -> Vector | None:
    """One of the checks that `lower-checks` turns into a trap. One operand is compared with 0."""
    require(op.type in (VOID, op.operands[0].type) and op.operands[0].type is op.arguments[-1].type)
    for operand in operands:
        defined(operand, "the checked value")
    a, type = operands[0].value, op.operands[0].type.scalar
    b = operands[1].value if operands[1:] else a.like(0)
    equal = compare("oeq", type, a, b) if isinstance(type, FloatType) else a.equals(b)
    failed = (equal ^ must_equal).known() or []
    if any(failed):
        raise Trap("the check fails", failed.index(1))
    return None if op.type is VOID else operands[0]


def models() -> Iterator[Model]:
    yield Model("llvm.trap", "stops the run with an error", _trap, acts(0))
    yield Model("llvm.debugtrap", "nothing", nothing)
    checks = {
        "check.eq": (True, 2),
        "check.ne": (False, 2),
        "check.nz": (False, 1),
        "fail.if": (True, 1),
    }
    for name, (must_equal, arity) in checks.items():
        run = partial(_check, must_equal)
        yield Model(
            f"genxpy.{name}", "a trap if the check fails in a lane", run, "?:" + "v" * arity
        )
