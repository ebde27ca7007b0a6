"""Chooses the engine for each of a driver's launches."""

from __future__ import annotations

from math import inf, prod

from genxpy.analysis.cfg.cycles import cycles
from genxpy.interpreter.strict.engine import InterpreterEngine
from genxpy.ir import Call, Function, Module, strip_casts
from genxpy.runtime.engine import Engine, Launch, Prepared
from genxpy.runtime.errors import NoModel

_STEPS_OF_A_COMPILATION = 4000
"""The interpreter takes about as long for these."""


def engine_for(module: Module, name: str | None) -> Engine:
    return InterpreterEngine(module) if name == "interpreter" else _Both(module, name == "native")


class _Both:
    def __init__(self, module: Module, insists: bool) -> None:
        self.interpreter, self.insists = InterpreterEngine(module), insists

    def prepare(self, kernel: Function) -> Prepared:
        return _Kernel(self, kernel)


class _Kernel:
    """It is interpreted until that has cost as much as compiling it would."""

    def __init__(self, engines: _Both, kernel: Function) -> None:
        self._engines, self._kernel = engines, kernel
        self._steps, self._spent = _most_steps(kernel), inf if engines.insists else 0.0
        self._compiles = True

    def launch(self, launch: Launch) -> None:
        self._spent += self._steps * prod(launch.grid.groups) * prod(launch.grid.local)
        self._chosen(launch).launch(launch)

    def _chosen(self, launch: Launch) -> Prepared:
        interpreter = self._engines.interpreter
        if self._compiles and self._spent > _STEPS_OF_A_COMPILATION:
            from genxpy.native.compiled import compiled
            from genxpy.native.engine import run_grid

            try:
                compiled(self._kernel, bool(launch.events))
                return interpreter.prepare(self._kernel, run_grid)
            except NoModel:
                if self._engines.insists:
                    raise
                self._compiles = False
        return interpreter.prepare(self._kernel)


def _most_steps(kernel: Function) -> float:
    """Of one thread. A loop or a call may take any number."""
    ops = kernel.instructions
    callees = [strip_casts(op.callee) for op in ops if isinstance(op, Call)]
    is_flat = all(getattr(callee, "is_declaration", False) for callee in callees)
    return len(ops) if is_flat and not any(cycles(kernel)) else inf
