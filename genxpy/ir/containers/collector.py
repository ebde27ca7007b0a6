"""Keeps Python's cycle collector from searching a module while it is built or worked on.

Hardly any of it is garbage, and on a big file the search takes a third of the time.
"""

from __future__ import annotations

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from weakref import WeakKeyDictionary

from genxpy.ir.containers.module import Module

_BIG = 1 << 20
_promoted: WeakKeyDictionary[Module, int] = WeakKeyDictionary()
_survived = 0  # the size of the promoted modules that the last collection left


@contextmanager
def paused() -> Iterator[None]:
    if not gc.isenabled():
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def promote(module: Module, size: int) -> None:
    """Move all objects to the oldest generation, unsearched, if `size` characters is big."""
    if size > _BIG and not gc.get_freeze_count():
        gc.freeze()
        gc.unfreeze()
        _promoted[module] = size


def free_dropped(size: int) -> None:
    """Before a big load, free dropped modules: the collector doesn't count them, and never would.

    This waits until their total has doubled, which keeps its cost linear.
    """
    global _survived
    if size > _BIG and sum(_promoted.values()) > 2 * _survived + 16 * _BIG:
        gc.collect()
        _survived = sum(_promoted.values())
