"""Tries variants of the default pipeline with ocloc as the judge, and checks the best."""

from __future__ import annotations

import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from threading import Lock
from typing import Any, NamedTuple

from genxpy.diagnostics import GenxpyError
from genxpy.files.building import build_module
from genxpy.formats.text import copy_module
from genxpy.framework import run_passes
from genxpy.ir import Module
from genxpy.passes.default import FOR_GEN_CODE
from genxpy.toolchain import ocloc
from genxpy.toolchain.assembly import weighted_count

_UNROLL = "unroll-loops"
_CHANGES = ("collapse-regions", _UNROLL, *reversed(FOR_GEN_CODE))
"""Each names a pass to leave out of the default pipeline, but for the one that is added."""


class Tuned(NamedTuple):
    module: Module
    """The input itself, if no variant is cheaper."""
    build: ocloc.Build
    notes: list[str]


class _Trial(NamedTuple):
    instructions: int
    weighted: int
    spill_bytes: int
    changes: tuple[str, ...]
    build: ocloc.Build


def tune(
    module: Module, build: ocloc.Build, device: str, options: str, seconds: float, jobs: int
) -> Tuned:
    """The cheapest variant that is proved or tested, and in no way dearer than the input's `build`.

    No variant is started after `seconds`, and a build that is running then is ended.
    """
    search = _Search(module, device, options, seconds)
    with ThreadPoolExecutor(jobs) as pool:
        try:
            trials = search.run(pool)
        finally:
            search.deadline = 0  # after an interrupt, what is waiting must not start
    notes = [f"tried {search.tried} pipelines, which gave {len(search.builds)} variants"]
    if search.skipped:
        notes.append(f"the time limit cut off {search.skipped} more")
    start = _trial((), build)
    for trial in sorted(trials, key=_rank):
        if trial[:3] < start[:3] and _is_no_dearer(trial, start):
            copy, pipeline = copy_module(module), _pipeline(trial.changes)
            try:
                run = run_passes(copy, pipeline, settings={**search.settings, "check": True})
                doubts = [w.message for w in run.warnings if "is undecided" in w.message]
            except GenxpyError as error:
                doubts = [error.message]
            if not doubts:
                return Tuned(
                    copy, trial.build, [*notes, f"the best is -p '{pipeline}'", *run.remarks]
                )
            notes.append(f"passed over {pipeline}: {doubts[0]}")
    return Tuned(module, build, [*notes, "none is cheaper, so the input stays as it is"])


def _pipeline(changes: Sequence[str]) -> str:
    def default(*left_out: str) -> str:
        names = dict.fromkeys(n for n in (*changes, *left_out) if n != _UNROLL)
        return f'default{{without="{",".join(names)}"}}' if names else "default"

    return f"{default('shield-indices')},{_UNROLL}," * (_UNROLL in changes) + default()


def _trial(changes: tuple[str, ...], build: ocloc.Build) -> _Trial:
    texts = [data.decode("latin-1") for name, data in build.dumps.items() if name.endswith(".asm")]
    costs = build.kernels.values()
    instructions, spills = sum(c.instructions for c in costs), sum(c.spill_bytes for c in costs)
    return _Trial(instructions, sum(map(weighted_count, texts)), spills, changes, build)


def _rank(trial: _Trial) -> tuple[int, ...]:
    return trial.instructions, trial.weighted, trial.spill_bytes, len(trial.changes)


def _is_no_dearer(trial: _Trial, start: _Trial) -> bool:
    old, new = start.build.kernels, trial.build.kernels
    if old.keys() != new.keys() or trial.weighted > start.weighted:
        return False
    return all(
        new[name].instructions <= cost.instructions and new[name].spill_bytes <= cost.spill_bytes
        for name, cost in old.items()
    )


class _Search:
    """Several builds run at once, but one thread at a time works on IR, whose caches are shared."""

    def __init__(self, module: Module, device: str, options: str, seconds: float) -> None:
        self._module, self._device, self._options = module, device, options
        self._turn = Lock()
        self.deadline = time.monotonic() + seconds
        self.settings = {"target": module.catalogue.find_target(device)}
        self.builds: set[str] = set()
        self.tried = self.skipped = 0

    def run(self, pool: ThreadPoolExecutor) -> list[_Trial]:
        """Each change on its own, and then together those that helped."""
        usual = self._try(())
        singles = list(filter(None, pool.map(self._try, [(change,) for change in _CHANGES])))
        if usual is None:
            return singles
        helped = [t.changes[0] for t in sorted(singles, key=_rank) if t[:2] < usual[:2]]
        together = [tuple(helped[:count]) for count in range(2, len(helped) + 1)]
        return [usual, *singles, *filter(None, pool.map(self._try, together))]

    def _try(self, changes: tuple[str, ...]) -> _Trial | None:
        with self._turn:
            if time.monotonic() < self.deadline:
                copy = copy_module(self._module)
                run_passes(copy, _pipeline(changes), settings=self.settings)
            if (left := self.deadline - time.monotonic()) <= 0:
                self.skipped += 1
                return None
            self.tried += 1
            if (text := str(copy)) in self.builds:
                return None
            self.builds.add(text)
            try:
                build, _ = build_module(
                    copy, self._device, self._options, left, run_ocloc=self._wait
                )
            except GenxpyError:
                return None
            return None if build.failure else _trial(changes, build)

    def _wait(self, *arguments: Any, **options: Any) -> ocloc.Build:
        self._turn.release()
        try:
            return ocloc.build(*arguments, **options)
        finally:
            self._turn.acquire()
