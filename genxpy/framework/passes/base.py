"""What every pass has, and the innermost step of running one."""

from __future__ import annotations

from dataclasses import replace

from genxpy.framework.blame import diagnostic_at, explained
from genxpy.framework.markers import hookimpl
from genxpy.framework.options import Configurable, name_of
from genxpy.framework.passes.runs import Run
from genxpy.framework.visitors.visitor import Visitor
from genxpy.ir import Module, Value
from genxpy.ir.containers.collector import paused


class BasePass(Configurable, Visitor):
    """A pass as the registry and the manager know it. `Pass` adds a way to call the manager."""

    # The pass manager sets these. Their long names leave the short ones to subclasses.
    _current_run: Run | None = None
    _current_module: Module | None = None

    def run(self, module: Module) -> None:
        """Do the work. By default, walk the module."""
        self.visit(module)

    def warn(self, op: Value | Module, message: str) -> None:
        """Tell the user of something at this instruction or function, and go on."""
        found = diagnostic_at(op, message, "warning", self._current_module)
        warning = replace(found, rule=name_of(self))
        if self._current_run:
            self._current_run.warn(warning)
        else:
            Run().print(str(warning))

    def count(self, key: str, n: int = 1) -> None:
        """Add to a figure that `--stats` shows."""
        if self._current_run and n:
            counts = self._current_run.counts.setdefault(name_of(self), {})
            counts[key] = counts.get(key, 0) + n

    def print(self, text: str = "") -> None:
        """Write a report, to stderr."""
        (self._current_run or Run()).print(str(text))


@hookimpl(trylast=True)
def genxpy_run_pass(pass_: BasePass, module: Module) -> bool:
    try:
        with paused():  # erased instructions go by their reference counts
            pass_.run(module)
    except BrokenPipeError:
        raise
    except Exception as error:
        failure = explained(error, f"pass '{name_of(pass_)}'", module)
        if failure is error:
            raise
        raise failure from error
    return True
