"""Runs floats in the mode of the function that a thread is in."""

from __future__ import annotations

from functools import partial
from typing import Any

from genxpy.interpreter.state.thread import Thread
from genxpy.interpreter.stepping.executor import Override
from genxpy.ir import Instruction, Module, analysis
from genxpy.ir.instructions.decorations import is_decorated
from genxpy.runtime.errors import NoModel
from genxpy.runtime.values import Vector
from genxpy.semantics.entry import Exactness, Meaning
from genxpy.semantics.float_modes import DEFAULT, FloatMode, own_rounding, stated_mode
from genxpy.semantics.rounding import in_mode
from genxpy.semantics.table import meaning, operation_name


@analysis("module")
def mode_dependent(module: Module) -> dict[Instruction, Override]:
    """Each operation on floats that may run in another mode than the default."""
    is_stated = any(stated_mode(f) not in (None, DEFAULT) for f in module.definitions)
    ops = [op for f in module.definitions for op in f.instructions if is_stated or is_decorated(op)]
    exact = (Exactness.EXACT, Exactness.PINNED)
    meanings = ((op, meaning(op)) for op in ops)
    return {op: partial(_run, m, {}) for op, m in meanings if m and m.exactness not in exact}


def _run(
    found: Meaning,
    by_mode: dict[FloatMode, Meaning | None],
    thread: Thread,
    op: Instruction,
    operands: list[Vector],
) -> Any:
    """A function without a mode of its own runs in its caller's."""
    modes = (stated_mode(frame.function) for frame in reversed(thread.frames))
    mode = next(filter(None, modes), DEFAULT)
    if mode not in by_mode:
        by_mode[mode] = in_mode(
            op, found, mode._replace(rounding=own_rounding(op) or mode.rounding)
        )
    if (there := by_mode[mode]) is None:
        named = "that is not known" if mode.control is None else f"{mode.control:#x}"
        raise NoModel(f"`{operation_name(op)}` has no model in the float mode {named}")
    return there.apply(*operands[: len(there.operands)])
