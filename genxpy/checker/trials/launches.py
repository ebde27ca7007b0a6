"""Turns the threads of a real launch into the inputs of trials."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from math import prod
from random import Random
from typing import Any

import numpy as np

from genxpy.checker.trials.inputs import Inputs
from genxpy.checker.trials.numbers import Numbers
from genxpy.ir import GlobalVariable, Instruction, Module
from genxpy.runtime.allocations import Allocations
from genxpy.runtime.arguments import Arguments
from genxpy.runtime.entries import choose_function
from genxpy.runtime.grid import Grid, Position
from genxpy.runtime.launch_files import read_launch
from genxpy.runtime.memory import GLOBAL
from genxpy.semantics.lanes import Datum


class BoundLaunch:
    """Raises `GenxpyError` if the launch does not fit the module."""

    def __init__(self, module: Module, path: str) -> None:
        launch = read_launch(path)
        function = self.function = choose_function(module, launch.kernel, f'"kernel" in {path}')
        self.grid, self._offset = Grid.of(launch.groups, launch.local), launch.offset
        self.allocations = Allocations(function)
        self.arguments = Arguments(
            self.allocations, function, launch.arguments, self.grid, launch.memory
        )

    def threads(self, numbers: Numbers, most: int) -> Iterator[Inputs]:
        """The first and the last, where the edges are, and then others at random."""
        groups, local = self.grid
        total = prod(groups) * prod(local)
        rng = Random(0)
        others = range(total) if total <= most else [rng.randrange(total) for _ in range(most)]
        for number in list(dict.fromkeys([0, total - 1, *others]))[:most]:
            group, rank = divmod(number, prod(local))
            position = Position(
                self.grid, _ids(group, groups), _ids(rank, local), rank, self._offset
            )
            yield _Thread(
                self.function, numbers, number, floats="positive", is_real=True, on=(self, position)
            )


def _ids(number: int, sizes: Any) -> Any:
    return number % sizes[0], number // sizes[0] % sizes[1], number // sizes[0] // sizes[1]


@dataclass
class _Thread(Inputs):
    """Shared local memory, and all outside the launch's buffers, is still made up."""

    on: Any = None

    def _position(self) -> Position:
        return self.on[1]  # type: ignore[no-any-return]

    def arguments(self, address_of: Callable[[GlobalVariable], int]) -> list[Datum]:
        return self.on[0].arguments.of(self.position)  # type: ignore[no-any-return]

    def page(
        self, space: str, address: int, size: int, epoch: int, op: Instruction | None
    ) -> bytes:
        allocations: Allocations = self.on[0].allocations
        real = allocations.memory if space == GLOBAL else allocations.surfaces.get(space)
        data = np.frombuffer(super().page(space, address, size, epoch, op), np.uint8).copy()
        for segment in real.neighbours(address) if real else ():
            start, end = max(segment.base, address), min(segment.end, address + size)
            if start < end:
                part = segment.data[start - segment.base : end - segment.base]
                data[start - address : end - address] = part
        return data.tobytes()

    def surface_at(self, address: int) -> int | None:
        allocations: Allocations = self.on[0].allocations
        buffer = allocations.memory.find(address)
        return allocations.add_surface(buffer) if buffer and buffer.base == address else None
