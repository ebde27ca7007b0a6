"""The base class of passes."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import TypeAlias

from genxpy.framework.blame import diagnostic_at
from genxpy.framework.options import Configurable, name_of
from genxpy.framework.passes.runs import Run
from genxpy.framework.visitors.visitor import Visitor
from genxpy.ir import Module, Value


class Pass(Configurable, Visitor):
    """A transform or a report. Give it a `name`, and define `visit_*` hooks or `run`.

    Annotated class attributes are its options. Each run of a pipeline makes a new instance.
    """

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

    def run_pipeline(self, module: Module, pipeline: Pipeline) -> None:
        """Run other passes as part of this one. Instruments see each of them."""
        from genxpy.framework.passes.manager import run_nested

        run_nested(module, pipeline, self._current_run)


Pipeline: TypeAlias = str | Pass | type[Pass] | Iterable[str | Pass | type[Pass]]
