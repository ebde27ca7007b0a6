"""What an engine is asked to do: one launch, given as a driver knows it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from genxpy.ir import Function
from genxpy.runtime.events import Batch, Event
from genxpy.runtime.grid import Grid, Ids
from genxpy.runtime.memory import Segment

ENGINES = ("interpreter", "native")


class LocalBytes(NamedTuple):
    """An argument that stands for so much shared local memory."""

    size: int


@dataclass
class Launch:
    arguments: Sequence[bytes | LocalBytes | Segment]
    """One for each explicit parameter: its bytes (a `byval` struct's own), or a buffer or image."""
    grid: Grid
    memory: Sequence[Segment]
    """Every allocation that is alive. The kernel sees `data` at `base`, wherever it really lies."""
    offset: Ids = (0, 0, 0)
    """Added to the global ids."""
    print: Callable[[str], object] = lambda text: None
    progress: Callable[[int], object] = lambda groups: None
    """Gets the number of finished groups, several times a second. It may raise, to cancel."""
    events: frozenset[Event] = frozenset()
    """The kinds of rows that `listen` needs. An engine may give it more."""
    listen: Callable[[Batch], object] = lambda batch: None
    """Gets every row before the launch returns or raises. It may raise, to cancel."""
    shuffle: int | None = None
    """The seed of another order of groups and threads."""
    first_group: int = 0
    """Without a seed, groups start in the order of their numbers from this one, and wrap round."""


class Prepared(Protocol):
    """A kernel that is ready to be launched any number of times."""

    def launch(self, launch: Launch) -> None:
        """Return when all threads have. A finding that ends the launch is raised, located."""


class Engine(Protocol):
    """It keeps a module's variables from one launch to the next."""

    def prepare(self, kernel: Function) -> Prepared:
        """Raises `NoModel`, before anything has run, if this engine cannot run the kernel."""
