"""`--print-before` and `--print-after`: the whole module round the passes that are named."""

from __future__ import annotations

from collections.abc import Generator

from genxpy.diagnostics import printable
from genxpy.framework import Run, hookimpl
from genxpy.ir import Module


@hookimpl(wrapper=True, trylast=True)  # inside the checks, so that a faulty result is shown
def genxpy_run_pass(module: Module, run: Run) -> Generator[None, object, object]:
    _dump("Before", module, run)
    result = yield
    _dump("After", module, run)
    return result


def _dump(when: str, module: Module, run: Run) -> None:
    name, key = run.active[-1], f"print_{when.lower()}"
    chosen = run.settings.get(key) or ()
    names = chosen.split(",") if isinstance(chosen, str) else chosen
    if name in names or run.settings.get(f"{key}_all"):
        lines = [f"; *** IR Dump {when} {name} ***", *str(module).splitlines()]
        run.print("\n".join(map(printable, lines)))
