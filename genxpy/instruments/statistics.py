"""`--stats`: what each pass counted, and how many instructions it left."""

from __future__ import annotations

from collections.abc import Generator

from genxpy.framework import Run, hookimpl
from genxpy.ir import Module


def _size(module: Module) -> int:
    return sum(len(function.instructions) for function in module.definitions)


@hookimpl(wrapper=True)
def genxpy_run_pass(module: Module, run: Run) -> Generator[None, object, object]:
    if not run.settings.get("stats"):
        return (yield)
    growth, name = run.state.setdefault("statistics", {}), run.active[-1]
    growth.setdefault(name, 0)
    before = _size(module)
    result = yield
    growth[name] += _size(module) - before
    return result


@hookimpl
def genxpy_finish_run(run: Run) -> None:
    for name, growth in run.state.get("statistics", {}).items():
        counts = sorted(run.counts.get(name, {}).items())
        rows = [f"{name}: {growth:+} instructions", *(f"{n:8}  {key}" for key, n in counts)]
        run.print("\n".join(rows))
