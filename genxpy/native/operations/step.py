"""What is done for one instruction."""

from __future__ import annotations

from enum import Flag, auto
from typing import NamedTuple

from genxpy.ir import Value
from genxpy.native.code.statements import Routine


class Then(Flag):
    GO_ON = 0
    POLL = auto()
    """The thread's turn may be over."""
    WAIT = auto()
    """If the routine gives 1, the thread must wait at a barrier."""


class Step(NamedTuple):
    """A call `routine(thread, site, result, *operands, *numbers)`, with values by address."""

    routine: Routine | None
    operands: tuple[Value, ...] = ()
    numbers: tuple[int, ...] = ()
    updates: Value | None = None
    """What the result holds before the call. If that dies here, nothing is copied."""
    same_as: Value | None = None
    """A value that has the result's very bytes, so that there is nothing to do."""
    overlaps: bool = False
    """Whether the result may lie where an operand does."""
    then: Then = Then.GO_ON
    keeps: tuple[Value, ...] = ()
    """Further values that must be alive, for Python to read."""
    needs_one_core: bool = False
    names_barriers: bool = False
