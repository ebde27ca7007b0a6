"""What every pass has, and the innermost step of running one."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, ClassVar

from genxpy.framework.bisection import CURRENT, place_of
from genxpy.framework.blame import diagnostic_at, explained
from genxpy.framework.markers import hookimpl
from genxpy.framework.options import Configurable, name_of
from genxpy.framework.passes.runs import Run
from genxpy.framework.visitors.dispatch import walk
from genxpy.framework.visitors.visitor import Visitor
from genxpy.genx import Target
from genxpy.ir import Module, Value
from genxpy.ir.containers.collector import paused


class _ModulesTarget:
    """Unlike a property, it gives way to a subclass's own attribute or option of its name."""

    def __get__(self, pass_: BasePass | None, owner: type) -> Target | None:
        if any("target" in vars(base).get("__annotations__", ()) for base in owner.__mro__):
            raise AttributeError("target")
        module = pass_._current_module if pass_ else None
        return module.target if module else None


class BasePass(Configurable, Visitor):
    """A pass as the registry and the manager know it. `Pass` adds a way to call the manager."""

    joins_default: ClassVar[bool] = False
    """Whether `default` runs it, once, wherever its plugin is loaded."""
    runs_before: ClassVar[str | Collection[str]] = ()
    """The names of the passes that it must precede."""
    runs_after: ClassVar[str | Collection[str]] = ()
    """The names of the passes that it must follow."""

    changes_on_purpose: ClassVar[Sequence[str]] = ()
    """What `--check` should let it change: `"attribute:NAME"`, `"metadata:NAME"`, `"signature"`."""
    if TYPE_CHECKING:  # at run time, an annotation would make it an option
        target: Target | None
    else:
        target = _ModulesTarget()

    # The pass manager sets these. Their long names leave the short ones to subclasses.
    _current_run: Run | None = None
    _current_module: Module | None = None
    _step: str | None = None  # its name and options, if a pipeline's text gave them

    def run(self, module: Module) -> None:
        """Do the work. By default, walk the module."""
        self.visit(module)

    def may_rewrite(self, op: Value) -> bool:
        """Ask before each rewrite in your own `run`, so that `--bisect-limit` can stop there."""
        bisection = CURRENT.get()
        return not bisection or bisection.step("rewrite", f"{name_of(self)} on {place_of(op)}")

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
    bisection, name, kind = CURRENT.get(), name_of(pass_), type(pass_)
    if bisection and not bisection.step("pass", name):
        return True
    try:
        with paused():  # erased instructions go by their reference counts
            # Only the walk that is the whole pass may be cut short: another may gather facts.
            if bisection and kind.run is BasePass.run and kind.visit is Visitor.visit:
                walk((pass_,), module, lambda hook: bisection.counting(hook, name, module))
            else:
                pass_.run(module)
    except BrokenPipeError:
        raise
    except Exception as error:
        failure = explained(error, f"pass '{name}'", module)
        if failure is error:
            raise
        raise failure from error
    return True
