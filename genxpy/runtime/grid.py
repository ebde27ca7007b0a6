"""The grid of threads in a launch, and one thread's position in it."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from genxpy.diagnostics import GenxpyError

Ids = tuple[int, int, int]

_MOST_THREADS = 1024
BUILTINS = (
    "LocalInvocationId", "WorkgroupId", "WorkgroupSize", "EnqueuedWorkgroupSize", "NumWorkgroups",
    "GlobalInvocationId", "GlobalSize", "GlobalOffset", "LocalInvocationIndex", "GlobalLinearId",
    "SubgroupId", "NumSubgroups", "SubgroupSize", "SubgroupMaxSize", "SubgroupLocalInvocationId",
)  # fmt: skip
BUILTIN_OF = {
    "llvm.genx.local.id": "LocalInvocationId",
    "llvm.genx.local.id16": "LocalInvocationId",
    "llvm.genx.local.size": "WorkgroupSize",
    "llvm.genx.group.count": "NumWorkgroups",
    "llvm.genx.get.hwid": "LocalInvocationIndex",
    "llvm.vc.internal.logical.thread.id": "LocalInvocationIndex",
}
"""The built-in variable that an intrinsic gives, or the implicit argument of its name."""


class Grid(NamedTuple):
    """`groups` work-groups of `local` threads each."""

    groups: Ids = (1, 1, 1)
    local: Ids = (1, 1, 1)

    @classmethod
    def of(cls, groups: Any, local: Any) -> Grid:
        """From what a user gives: one to three numbers for each."""
        grid = cls(_extent("groups", groups), _extent("local", local))
        if prod(grid.local) > _MOST_THREADS:
            raise GenxpyError(f"a work-group has at most {_MOST_THREADS} threads, not {local}")
        return grid

    def position(self, group: int, rank: int, offset: Ids = (0, 0, 0)) -> Position:
        """Of a thread, by its group's number and its own. In both, x counts fastest."""
        return Position(self, _ids(group, self.groups), _ids(rank, self.local), rank, offset)


class Position(NamedTuple):
    grid: Grid = Grid()
    group: Ids = (0, 0, 0)
    ids: Ids = (0, 0, 0)
    rank: int = 0
    """The thread's number within its group."""
    offset: Ids = (0, 0, 0)
    """The launch's first global id."""

    @property
    def label(self) -> str:
        return f"thread {_spell(self.ids, self.grid.local)}"

    def __str__(self) -> str:
        return f"{self.label} of group {_spell(self.group, self.grid.groups)}"

    def builtin(self, name: str) -> Sequence[int] | None:
        """The value of one of SPIR-V's built-in variables. Each thread is a subgroup of one."""
        groups, local = self.grid
        ids = [g * n + i for g, n, i in zip(self.group, local, self.ids, strict=True)]
        size = [g * n for g, n in zip(groups, local, strict=True)]
        values: list[Sequence[int]] = [
            self.ids, self.group, local, local, groups,
            [i + first for i, first in zip(ids, self.offset, strict=True)], size, self.offset,
            [self.rank], [(ids[2] * size[1] + ids[1]) * size[0] + ids[0]],
            [self.rank], [prod(local)], [1], [1], [0],
        ]  # fmt: skip
        return dict(zip(BUILTINS, values, strict=True)).get(name)


def _extent(name: str, given: Any) -> Ids:
    sizes = given.tolist() if isinstance(given, np.ndarray) else given
    sizes = list(sizes) if isinstance(sizes, (list, tuple)) else [sizes]
    if not 0 < len(sizes) <= 3 or not all(isinstance(n, Integral) and int(n) > 0 for n in sizes):
        raise GenxpyError(f"{name} must be one to three positive numbers, not {given!r}")
    x, y, z = [*map(int, sizes), 1, 1][:3]
    return x, y, z


def _ids(number: int, sizes: Ids) -> Ids:
    return number % sizes[0], number // sizes[0] % sizes[1], number // (sizes[0] * sizes[1])


def _spell(ids: Ids, sizes: Ids) -> str:
    used = max([1, *[axis + 1 for axis in range(3) if sizes[axis] > 1]])
    return str(ids[0]) if used == 1 else str(ids[:used])
