"""`--time-passes`: how long each pass took."""

from __future__ import annotations

from collections.abc import Generator
from time import perf_counter

from genxpy.framework import Run, hookimpl


@hookimpl(wrapper=True, trylast=True)  # innermost, so that other instruments are not timed
def genxpy_run_pass(run: Run) -> Generator[None, object, object]:
    if not run.settings.get("time_passes"):
        return (yield)
    path = tuple(run.active)
    totals = run.state.setdefault("timing", {}).setdefault(path, [0, 0.0])
    start = perf_counter()
    try:
        return (yield)
    finally:
        totals[0] += 1
        totals[1] += perf_counter() - start


@hookimpl
def genxpy_finish_run(run: Run) -> None:
    if not run.settings.get("time_passes"):
        return
    timings = run.state.get("timing", {})
    order = {path: position for position, path in enumerate(timings)}
    total = sum(seconds for path, (_, seconds) in timings.items() if len(path) == 1)
    rows = [f"{'ms':>10} {'share':>6} {'runs':>5}  pass"]
    for path in sorted(timings, key=lambda p: [order[p[: n + 1]] for n in range(len(p))]):
        runs, seconds = timings[path]
        name = "  " * (len(path) - 1) + path[-1]
        rows.append(f"{seconds * 1000:10.1f} {seconds / (total or 1):6.0%} {runs:5}  {name}")
    run.print("\n".join([*rows, f"{total * 1000:10.1f} {'':12}  total"]))
