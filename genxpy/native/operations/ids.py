"""Compiles what a thread can ask about its place in the grid."""

from __future__ import annotations

from typing import Any

from genxpy.native.code.statements import load, parameters, routine, word
from genxpy.native.slots import Form, Slot
from genxpy.native.state import Group, Run, Thread
from genxpy.runtime.grid import Grid, Position
from genxpy.semantics.lanes import Lanes


@routine
def built_in(name: str, axis: int | None, form: Form) -> None:
    """`Position` does its sums on words as well as on numbers. Further lanes are undefined."""
    address, _, result = parameters(3)
    thread, target = Thread(address), Slot(form, result)
    run = Run(thread.run)
    arrays = run.groups, run.local, Group(thread.group).ids, thread.ids, run.offset
    triples: list[Any] = [tuple([load(array + 8 * n) for n in range(3)]) for array in arrays]
    rank: Any = thread.rank
    groups, local, group, ids, offset = triples
    numbers = Position(Grid(groups, local), group, ids, rank, offset).builtin(name) or ()
    target.clear(undefined=True)
    for lane, number in enumerate((numbers if axis is None else numbers[axis:][:1])[: form.lanes]):
        target.write(Lanes(word(number).resize(form.width)), None, lane)
