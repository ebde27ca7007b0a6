"""`--bisect-limit`: runs only the first so many passes and rewrites."""

from __future__ import annotations

from collections.abc import Generator

from genxpy.framework import Run, hookimpl
from genxpy.framework.bisection import CURRENT, Bisection


@hookimpl(wrapper=True, trylast=True)  # inside the checks, whose own rewrites are no steps
def genxpy_run_pass(run: Run) -> Generator[None, object, object]:
    if (limit := run.settings.get("bisect_limit")) is None:
        return (yield)
    token = CURRENT.set(run.state.setdefault("bisection", Bisection(limit, run.print)))
    try:
        return (yield)
    finally:
        CURRENT.reset(token)
