"""`execute`: runs a function in a grid of threads, under the sanitizer."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from math import prod
from numbers import Integral
from typing import Any

import numpy as np

from genxpy.analysis.source.demangle import demangle
from genxpy.diagnostics import GenxpyError
from genxpy.interpreter.arguments import Arguments
from genxpy.interpreter.device import Device
from genxpy.interpreter.errors import Ids
from genxpy.interpreter.group import deadlock
from genxpy.interpreter.machine import MAX_STEPS
from genxpy.interpreter.thread import Thread
from genxpy.interpreter.values import to_python
from genxpy.ir import VOID, Function, Instruction, Module
from genxpy.ir.containers.collector import paused

_MOST_THREADS = 1024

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
) -> Any:
    if function.is_declaration:
        raise GenxpyError(f"{function.label} has no body to run", function.location)
    if not isinstance(max_steps, Integral) or max_steps < 1:
        raise GenxpyError(f"max_steps must be a positive number, not {max_steps!r}")
    device = Device(function, _extent("groups", groups), _extent("local", local), max_steps)
    if prod(device.local) > _MOST_THREADS:
        raise GenxpyError(f"a work-group has at most {_MOST_THREADS} threads, not {local}")
    if trace:
        device.computed = lambda t, op, result: trace(device.who(t), op, to_python(result, op.type))
    bound, results = Arguments(device, function, arguments), []
    device.construct(device.new_group((0, 0, 0)))
    for position, group_ids in enumerate(_grid(device.groups)):
        group = device.new_group(group_ids)
        threads = [Thread(device, group, ids, i) for i, ids in enumerate(_grid(device.local))]
        for thread in threads:
            thread.start(function, bound.of(thread))
        # The first group prepares the program, which is kept; later ones leave cycles behind.
        with nullcontext() if position else paused():
            _run_together(threads)
        group.races = None  # the big part of those
        if function.return_type is not VOID:
            results += [to_python(thread.result, function.return_type) for thread in threads]
    return results if len(results) > 1 else results[0] if results else None


def _run_together(threads: list[Thread]) -> None:
    while any(thread.frames for thread in threads):
        if not any(thread.can_run for thread in threads):
            raise deadlock(threads)
        for thread in threads:
            thread.run()


def _extent(name: str, given: Any) -> Ids:
    sizes = given.tolist() if isinstance(given, np.ndarray) else given
    sizes = list(sizes) if isinstance(sizes, (list, tuple)) else [sizes]
    if not 0 < len(sizes) <= 3 or not all(isinstance(n, Integral) and int(n) > 0 for n in sizes):
        raise GenxpyError(f"{name} must be one to three positive numbers, not {given!r}")
    x, y, z = [*map(int, sizes), 1, 1][:3]
    return x, y, z


def _grid(sizes: Ids) -> Iterator[Ids]:
    return ((x, y, z) for z in range(sizes[2]) for y in range(sizes[1]) for x in range(sizes[0]))
