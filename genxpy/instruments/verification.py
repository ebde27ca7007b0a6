"""`--verify-each`: LLVM's verifier after each pass, to name the one that breaks the module."""

from __future__ import annotations

from collections.abc import Generator

from genxpy.diagnostics import GenxpyError
from genxpy.framework import PassError, Run, hookimpl
from genxpy.ir import Module


@hookimpl(wrapper=True)
def genxpy_run_pass(module: Module, run: Run) -> Generator[None, object, object]:
    if not run.settings.get("verify_each"):
        return (yield)
    run.state.setdefault("verified", module.version)
    if len(run.active) > 1:
        _verify(module, run, run.active[-2])
    result = yield
    _verify(module, run, run.active[-1])
    return result


def _verify(module: Module, run: Run, name: str) -> None:
    if run.state["verified"] == module.version:
        return
    from genxpy import verify

    try:
        verify(module)
    except GenxpyError as error:
        found = error.diagnostic
        message = f"pass '{name}' left the module invalid: {found.message}"
        raise PassError(message, found.location, found.excerpt, found.notes) from error
    run.state["verified"] = module.version
