"""`execute`: runs a function in a grid of threads, under the sanitizer."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from math import prod
from numbers import Integral
from typing import Any

from genxpy.analysis.source.demangle import demangle
from genxpy.diagnostics import GenxpyError
from genxpy.interpreter.state.group import Group
from genxpy.interpreter.stepping.executor import MAX_STEPS
from genxpy.interpreter.stepping.running import RunningThread, construct, run_group
from genxpy.interpreter.strict.device import Device
from genxpy.ir import VOID, Function, Instruction, Module
from genxpy.ir.containers.collector import paused
from genxpy.runtime.arguments import Arguments
from genxpy.runtime.array_bits import Array
from genxpy.runtime.grid import Grid, Ids
from genxpy.runtime.values import to_python

Tracer = Callable[[str, Instruction, Any], None]
"""Gets the thread's name, an instruction that has just run, and its result."""


def execute(
    module: Module,
    name: str | Function,
    *arguments: Any,
    groups: int | Sequence[int] = 1,
    local: int | Sequence[int] = 1,
    max_steps: int = MAX_STEPS,
) -> Any:
    """Run a function in `groups` work-groups of `local` threads, and return its result.

    A NumPy array for an address or a surface is a buffer, changed in place. Vectors go in and out
    as lists, and an undefined lane is `None`. Several threads give a list of their results.
    `max_steps` bounds the instructions of each thread. A fault raises `GenxpyError`.
    """
    return launch(_find(module, name), arguments, groups, local, max_steps)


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
    max_steps: int,
    trace: Tracer | None = None,
    *,
    memory: Sequence[tuple[int, Array]] = (),
    offset: Ids = (0, 0, 0),
) -> Any:
    """`memory` and `offset` are as in a launch file."""
    if function.is_declaration:
        raise GenxpyError(f"{function.label} has no body to run", function.location)
    if not isinstance(max_steps, Integral) or max_steps < 1:
        raise GenxpyError(f"max_steps must be a positive number, not {max_steps!r}")
    grid = Grid.of(groups, local)
    device = Device(function, max_steps)
    if trace:
        device.computed = lambda at, op, result: trace(str(at), op, to_python(result, op.type))
    bound, results = Arguments(device.allocations, function, arguments, grid, memory), []
    shared_bytes = device.allocations.local_bytes
    construct(device, Group(prod(grid.local), shared_bytes), grid)
    for number, positions in enumerate(grid.by_group(offset)):
        group = Group(len(positions), shared_bytes)
        threads = [RunningThread(device, group, at, function, bound.of(at)) for at in positions]
        # The first group prepares the program, which is kept; later ones leave cycles behind.
        with nullcontext() if number else paused():
            run_group(threads)
        group.races = None  # the big part of those
        if function.return_type is not VOID:
            results += [to_python(thread.result, function.return_type) for thread in threads]
    return results if len(results) > 1 else results[0] if results else None
