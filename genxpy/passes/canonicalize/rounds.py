"""Takes turns between the patterns, the sweeps over blocks and the work on globals."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from genxpy.framework import Pass, Pattern, apply_patterns, plugin_patterns
from genxpy.ir import Function, Module
from genxpy.passes.canonicalize import (
    arithmetic,
    branches,
    calls,
    casts,
    choices,
    compares,
    folding,
    variables,
)
from genxpy.passes.canonicalize.blocks import (
    drop_stale_loop_metadata,
    loop_latches,
    simplify_blocks,
)
from genxpy.passes.canonicalize.constructors import run_constructors

PATTERNS = tuple(
    item
    for group in (folding, arithmetic, casts, compares, choices, branches, variables, calls)
    for item in group.PATTERNS
)


def canonicalize(module: Module, reporter: Pass) -> None:
    added = plugin_patterns(module)
    unchanging = None
    # Erasing a variable's last store makes it a constant, which its readers must then hear of.
    while True:
        _report(reporter, Counter(run_constructor=run_constructors(module)))
        before, unchanging = unchanging, variables.unchanging_variables(module)
        if before is not None and unchanging <= before:
            break
        patterns = (variables.constant_loads(unchanging), *PATTERNS, *added)
        functions = module.definitions
        if before is not None:
            readers = {_function(user) for v in unchanging - before for user in v.users}
            functions = [function for function in functions if function in readers]
        for function in functions:
            _canonicalize_function(function, patterns, reporter)
    _report(reporter, Counter(zero_initializer=variables.shorten_zero_initializers(module)))


def _canonicalize_function(function: Function, patterns: Sequence[Pattern], reporter: Pass) -> None:
    rewrite = True
    while rewrite:
        latches = loop_latches(function)
        apply_patterns(function, patterns, reporter, erase_dead=True)
        drop_stale_loop_metadata(latches)
        changes = simplify_blocks(function)
        _report(reporter, changes)
        rewrite = bool(changes)


def _function(user: object) -> Function | None:
    return getattr(user, "function", None)


def _report(reporter: Pass, changes: Counter[str]) -> None:
    for name, times in (+changes).items():
        reporter.count(name, times)
