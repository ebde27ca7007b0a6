"""Keeps the IR that each pass got, so that the one that fails can be run again alone."""

from __future__ import annotations

from collections.abc import Generator

from genxpy.framework import Pass, Run, hookimpl
from genxpy.framework.blame import Reproducer, attach
from genxpy.ir import Module


@hookimpl(wrapper=True, tryfirst=True)  # outside the checks, whose failures it must see
def genxpy_run_pass(run: Run) -> Generator[None, object, object]:
    if not run.settings.get("reproduce"):
        return (yield)
    inputs, depth = run.state.setdefault("inputs", {}), len(run.active)
    try:
        return (yield)
    except Exception as error:
        if depth in inputs:  # else the pass that encloses this one stands for it
            attach(error, inputs[depth])
        raise
    finally:
        inputs.pop(depth, None)


# Inside the checks: one that fails before this pass starts blames the pass that encloses it.
@hookimpl(wrapper=True, trylast=True, specname="genxpy_run_pass")
def genxpy_keep_input(pass_: Pass, module: Module, run: Run) -> Generator[None, object, object]:
    depth = len(run.active)
    # Printing before each step of `default` would slow every run, so ours share their pipeline's.
    is_suspect = run.settings.get("check") or not type(pass_).__module__.startswith("genxpy.")
    if "inputs" in run.state and pass_._step and (depth == 1 or is_suspect):
        run.state["inputs"][depth] = Reproducer(pass_._step, str(module))
    return (yield)
