"""Tries each edit on all its places, then on halves, quarters and so on, until none helps."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from genxpy import files
from genxpy.diagnostics import GenxpyError
from genxpy.formats.text import parse
from genxpy.ir import Module, RegionCall
from genxpy.reducer.edits import EDITS, Edit, edited


class Size(NamedTuple):
    """A step is kept only if this falls, so the search ends."""

    instructions: int
    blocks: int
    characters: int


class Reduction:
    """`module` is at all times the smallest module yet that shows the fault."""

    def __init__(self, module: Module, shows_fault: Callable[[str], bool]):
        self._text, self.module = str(module), module
        self.size = self.first_size = _size(module, self._text)
        self._shows_fault = shows_fault
        self._must_verify = _is_valid(module)  # some of the compiler's own dumps are not
        self._tried: set[int] = set()

    def run(self, after_trial: Callable[[], object]) -> None:
        size = None
        while size != self.size:
            size = self.size
            for edit in EDITS:
                self._exhaust(edit, after_trial)

    def _exhaust(self, edit: Edit, after_trial: Callable[[], object]) -> None:
        """It goes from the end, so that users go before what they use and places don't shift."""
        step = len(edit.places(self.module))
        while step:
            end = len(edit.places(self.module))
            while end > 0:
                self._try(edit, slice(max(end - step, 0), end))
                after_trial()
                end = min(end - step, len(edit.places(self.module)))
            step = min(step, len(edit.places(self.module)) + 1)
            step = (step + 1) // 2 if step > 1 else 0

    def _try(self, edit: Edit, part: slice) -> None:
        try:
            text = edited(self._parse(self._text), edit, part)
            if hash(text) in self._tried:
                return
            self._tried.add(hash(text))
            module = self._parse(text)
        except GenxpyError:  # as for a token, which has no zero
            return
        if (
            (size := _size(module, text)) < self.size
            and _bad_regions(module) <= _bad_regions(self.module)
            and (not self._must_verify or _is_valid(module))
            and self._shows_fault(text)
        ):
            self._text, self.module, self.size = text, module, size

    def _parse(self, text: str) -> Module:
        return parse(text, self.module.path, self.module.host)


def _size(module: Module, text: str) -> Size:
    blocks = [block for function in module.definitions for block in function.blocks]
    return Size(sum(len(block.instructions) for block in blocks), len(blocks), len(text))


def _bad_regions(module: Module) -> int:
    calls = [op for f in module.definitions for op in f.instructions if isinstance(op, RegionCall)]
    return sum(not op.is_well_formed or _leaves_its_vector(op) for op in calls)


def _leaves_its_vector(op: RegionCall) -> bool:
    return op.region.indices is not None and not op.region.fits(op.whole_type.lanes)


def _is_valid(module: Module) -> bool:
    try:
        files.verify(module)
    except GenxpyError:
        return False
    return True
