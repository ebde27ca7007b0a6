"""Runs all the work-groups of a launch, and tells the sanitizers what happens."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from itertools import chain
from math import prod
from random import Random
from typing import Any

from genxpy.analysis.memory.messages import decode
from genxpy.interpreter.state.group import Group
from genxpy.interpreter.stepping.running import RunningThread
from genxpy.interpreter.stepping.turns import Threads, run_groups
from genxpy.interpreter.strict.device import Device
from genxpy.ir import VOID, Function, Instruction
from genxpy.ir.containers.collector import paused
from genxpy.runtime.engine import Launch
from genxpy.runtime.events import Event
from genxpy.runtime.grid import Position
from genxpy.runtime.ordering.sites import POLLS, site_of

_ROWS_WORTH_A_BATCH = 256
GridRunner = Callable[[Device, Function, Launch, Callable[[Position], list[Any]]], list[Any]]
"""`run_grid`, or another engine's."""


def run_grid(
    device: Device,
    kernel: Function,
    launch: Launch,
    arguments: Callable[[Position], list[Any]],
) -> list[Any]:
    """Gives each thread's result, unless there is none. The device has its watcher."""
    results: dict[int, list[Any]] = {}
    grid, log = launch.grid, device.watcher.log
    size, shared_bytes = prod(grid.local), device.allocations.local_bytes
    numbers, random = range(prod(grid.groups)), None
    if launch.shuffle is not None:
        random, device.pauses = Random(launch.shuffle), _is_atomic_or_poll

    def groups() -> Iterator[Threads]:
        in_turn = chain(numbers[launch.first_group :], numbers[: launch.first_group])
        for number in random.sample(numbers, len(numbers)) if random else in_turn:
            group = Group(size, shared_bytes, number)
            places = [grid.position(number, rank, launch.offset) for rank in range(size)]
            yield [RunningThread(device, group, at, kernel, arguments(at)) for at in places]

    def end(threads: Threads) -> None:
        first_group.close()
        log.add(threads[0], Event.GROUP_END)
        log.flush(_ROWS_WORTH_A_BATCH)
        if kernel.return_type is not VOID:
            results[threads[0].group.number] = [thread.result for thread in threads]
        device.groups_done += 1
        if device.groups_done < len(numbers):
            launch.progress(device.groups_done)

    # The first group prepares the program, which is kept; later ones leave cycles behind.
    with ExitStack() as first_group:
        first_group.enter_context(paused())
        try:
            run_groups(groups(), end, random)
        finally:
            log.flush()
    return [result for number in sorted(results) for result in results[number]]


def is_poll(op: Instruction) -> bool:
    return bool(site_of(op).traits & POLLS)


def _is_atomic_or_poll(op: Instruction) -> bool:
    return is_poll(op) or "atomic" in op.flags or bool((m := decode(op)) and m.kind == "atomic")
