"""The native engine's part of a launch. The interpreter's device binds arguments and variables."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from genxpy.interpreter.strict.device import Device
from genxpy.ir import VOID, Function
from genxpy.native.compiled import compiled
from genxpy.native.running import NO_LIMIT, Running
from genxpy.runtime.engine import Launch
from genxpy.runtime.grid import Position


def run_grid(
    device: Device,
    kernel: Function,
    launch: Launch,
    arguments: Callable[[Position], list[Any]],
    *,
    most_steps: int | None = None,
) -> list[Any]:
    """As the interpreter's `run_grid`. Undefined lanes are followed only if something can tell."""
    code = compiled(kernel, bool(launch.events) or kernel.return_type is not VOID)
    return Running(code, device, launch, arguments, min(most_steps or NO_LIMIT, NO_LIMIT)).run()
