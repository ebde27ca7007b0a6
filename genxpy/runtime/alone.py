"""How the sanitizers treat a launch of `run` or `execute`, which no program surrounds."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from numbers import Integral

from genxpy.analysis.source.text import in_source
from genxpy.diagnostics import Diagnostic, GenxpyError
from genxpy.ir import Function
from genxpy.runtime.errors import ExecutionError
from genxpy.runtime.grid import Grid
from genxpy.runtime.watch import Watch, chosen_sanitizers, known_sanitizers

UNDEFINED = frozenset({"undefined-store", "undefined-use"})
_STOPPING = UNDEFINED | {"slm-race"}
_FOR_PROGRAMS = {"out-of-bounds", "uninitialized-read", "use-after-free"}
"""The first lets a launch go on, and the others need a host that allocates."""


@contextmanager
def watching(
    function: Function, grid: Grid, sanitize: str | Iterable[str] | None, notes: bool = False
) -> Iterator[Watch]:
    """A finding of a rule that `sanitize` names, or of one that always stops, is raised.

    By default, all others are on too, and print warnings at the end.
    """
    known = known_sanitizers(function.module.host)
    named = frozenset[str]() if sanitize is None else chosen_sanitizers(sanitize, known)
    stopping = named | _STOPPING if named or sanitize is None else named
    chosen = (known.keys() if sanitize is None else stopping) - _FOR_PROGRAMS
    warnings: dict[ExecutionError, Diagnostic] = {}

    def found(error: ExecutionError) -> None:
        finding = error.diagnostic
        if error.rule in stopping and (finding.severity != "note" or error.rule in UNDEFINED):
            error.diagnostic = replace(finding, severity="error", count=1)
            raise error
        if notes or finding.severity != "note":
            count = finding.count + (warnings[error].count if error in warnings else 0)
            severity = "note" if finding.severity == "note" else "warning"
            warnings[error] = replace(finding, severity=severity, count=count)  # type: ignore[arg-type]

    watch = Watch([cls for name, cls in known.items() if name in chosen], found)
    target = function.target or function.module.target or function.module.catalogue.target("pvc")
    try:
        with watch.launch(function, grid, target):
            yield watch
    finally:
        for warning in warnings.values():
            print(in_source(warning), file=sys.stderr)


def checked_seed(shuffle: object) -> int | None:
    if shuffle is not None and not (isinstance(shuffle, Integral) and 0 <= int(shuffle) < 2**63):
        raise GenxpyError(f"the seed of shuffle is a number from 0 to 2**63 - 1, not {shuffle!r}")
    return None if shuffle is None else int(shuffle)
