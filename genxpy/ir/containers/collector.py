"""Keeps Python's cycle collector from searching a module while it is built or worked on.

Hardly any of it is garbage, and on a big file the search takes a third of the time.
"""

from __future__ import annotations

import gc
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from genxpy.ir.containers.module import Module

# In characters of text. A module takes about five bytes of memory for each.
_WORTH_PROMOTING = 2 << 10
_SLACK = 8 << 20
_promoted = 0  # since the last full collection here
_heap = 0  # about how much text would take as much memory as the program had after that one
_has_frozen = False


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


def _program_manages_collection() -> bool:
    """Whether it has turned the collector off or frozen objects. Then it is left alone."""
    global _has_frozen
    # Counting walks them all, so the answer is kept. Python 3.12 freezes a few hundred of its own.
    _has_frozen = _has_frozen or gc.get_freeze_count() > 1000
    return _has_frozen or not gc.isenabled() or not gc.get_threshold()[0]


def build(read: Callable[[], Module], size: int) -> Module:
    """Run `read`, on `size` characters, and put what it made straight in the oldest generation.

    A module would get there anyway, after two searches that find nothing. The program's own young
    objects are collected first, so that its garbage is not promoted too.
    """
    global _promoted, _heap
    if size < _WORTH_PROMOTING or _program_manages_collection():
        with paused():
            return read()
    _heap = _heap or 16 * sys.getallocatedblocks()
    if _promoted > max(_SLACK, _heap):
        # Python doesn't count promoted objects, so it might never free a dropped module. To wait
        # until the heap may have doubled keeps the cost of doing so linear.
        gc.collect()
        _promoted = _heap = 0
    else:
        gc.collect(1)
    with paused():
        module = read()
        progress = min(gc.get_count()[2], gc.get_threshold()[2] + 1)
        gc.freeze()
        gc.unfreeze()
        for _ in range(progress):  # freezing reset the count towards the next full collection
            gc.collect(1)
    _promoted += size
    return module
