"""`execute`: runs a function in a grid of threads, under the sanitizer."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from math import prod
from numbers import Integral
from typing import Any

from genxpy.analysis.source.demangle import demangle
from genxpy.diagnostics import GenxpyError
from genxpy.interpreter.state.group import Group
from genxpy.interpreter.stepping.executor import MAX_STEPS
from genxpy.interpreter.stepping.turns import construct
from genxpy.interpreter.strict.device import Device
from genxpy.interpreter.strict.groups import GridRunner, run_grid
from genxpy.interpreter.strict.watching import Watcher
from genxpy.ir import Function, Instruction, Module
from genxpy.runtime.alone import checked_seed, watching
from genxpy.runtime.arguments import Arguments
from genxpy.runtime.array_bits import Array
from genxpy.runtime.engine import ENGINES, Launch
from genxpy.runtime.grid import Grid, Ids
from genxpy.runtime.values import to_python

_SAMPLE_SECONDS, _LONG_SECONDS = 1.0, 5.0
Tracer = Callable[[str, Instruction, Any], None]
"""Gets the thread's name, an instruction that has just run, and its result."""


def execute(
    module: Module,
    name: str | Function,
    *arguments: Any,
    groups: int | Sequence[int] = 1,
    local: int | Sequence[int] = 1,
    max_steps: int | None = None,
    sanitize: str | Iterable[str] | None = None,
    shuffle: int | None = None,
    engine: str | None = None,
) -> Any:
    """Run a function in `groups` work-groups of `local` threads, and return its result.

    A NumPy array for an address or a surface is a buffer, changed in place. Vectors go in and out
    as lists, and an undefined lane is `None`. Several threads give a list of their results.
    `max_steps` bounds the instructions of each thread. A fault raises `GenxpyError`.

    The other sanitizers print warnings, unless `sanitize` names some: then just those are on, and
    raise too. `shuffle` is the seed of another order of groups and threads.

    `engine` is `"interpreter"`, the default, or `"native"`, which compiles the function first. Only
    the interpreter has a default for `max_steps`: 2,000,000.
    """
    return launch(
        _find(module, name), arguments, groups, local, max_steps,
        sanitize=sanitize, shuffle=shuffle, engine=engine,
    )  # fmt: skip


def _find(module: object, name: object) -> Function:
    """By its symbol or, since nobody types a mangled name, by the end of its C++ name."""
    if not isinstance(module, Module) or not isinstance(name, (str, Function)):
        reason = "execute takes a module from genxpy.load, a function's name, and its arguments"
        raise GenxpyError(reason)
    if isinstance(name, Function):
        return name
    if module.symbol(name) is None:
        name = name.removeprefix("@")
    if module.symbol(name) is None:
        plain = {f: demangle(f.name or "") for f in module.definitions}
        found = [f for f in plain if f"::{plain[f]}".endswith(f"::{name}")]
        if len(found := [f for f in found if f.is_kernel] or found) == 1:
            return found[0]
    return module.function(name)


def launch(
    function: Function,
    arguments: Sequence[Any],
    groups: int | Sequence[int],
    local: int | Sequence[int],
    max_steps: int | None,
    trace: Tracer | None = None,
    *,
    memory: Sequence[tuple[int, Array]] = (),
    offset: Ids = (0, 0, 0),
    sanitize: str | Iterable[str] | None = None,
    shuffle: int | None = None,
    notes: bool = False,
    engine: str | None = None,
) -> Any:
    """`memory` and `offset` are as in a launch file."""
    if function.is_declaration:
        raise GenxpyError(f"{function.label} has no body to run", function.location)
    if max_steps is not None and (not isinstance(max_steps, Integral) or max_steps < 1):
        raise GenxpyError(f"max_steps must be a positive number, not {max_steps!r}")
    if engine not in (None, *ENGINES):
        raise GenxpyError(f"the engine is {' or '.join(map(repr, ENGINES))}, not {engine!r}")
    grid = Grid.of(groups, local)
    run: GridRunner = run_grid
    if engine == "native":
        if trace:
            raise GenxpyError("only the interpreter can trace")
        from genxpy.native.engine import run_grid as natively

        run = partial(natively, most_steps=max_steps)
    device = Device(function, max_steps or MAX_STEPS)
    if trace:
        device.computed = lambda at, op, result: trace(str(at), op, to_python(result, op.type))
    bound = Arguments(device.allocations, function, arguments, grid, memory)
    with watching(function, grid, sanitize, notes) as watch:
        given = Launch((), grid, (), offset, shuffle=checked_seed(shuffle))
        given.events, given.listen = watch.events, watch.listen
        if engine is None and not trace:
            given.progress = _Hint(prod(grid.groups))
        construct(device, Group(prod(grid.local), device.allocations.local_bytes), grid)
        device.watcher = Watcher(device.allocations, given, goes_on=not watch.sanitizers)
        results = run(device, function, given, bound.of)
    given.progress(prod(grid.groups))
    listed = [to_python(result, function.return_type) for result in results]
    return listed if len(listed) > 1 else listed[0] if listed else None


class _Hint:
    """Says once that the native engine may be quicker, as soon as a run turns out to be long."""

    def __init__(self, groups: int) -> None:
        self._groups, self._start, self._is_told = groups, time.monotonic(), False

    def __call__(self, done: int) -> None:
        spent = time.monotonic() - self._start
        total = spent / done * self._groups
        if not self._is_told and spent > _SAMPLE_SECONDS and total > _LONG_SECONDS:
            self._is_told = True
            way_out = '--engine native (in Python, engine="native") may be much quicker'
            print(
                f"note: this takes the interpreter about {total:,.0f} s; {way_out}", file=sys.stderr
            )
