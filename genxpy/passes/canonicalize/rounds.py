"""Takes turns between the patterns, the sweeps over blocks and the work on globals."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from genxpy.diagnostics import GenxpyError
from genxpy.framework import Pass, Pattern, apply_patterns, plugin_patterns
from genxpy.ir import Function, Instruction, Module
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
_SPARE_ROUNDS = 100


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
            users = [user for variable in unchanging - before for user in variable.users]
            readers = {user.function for user in users if isinstance(user, Instruction)}
            functions = [function for function in functions if function in readers]
        for function in functions:
            _canonicalize_function(function, patterns, reporter)
    _report(reporter, Counter(zero_initializer=variables.shorten_zero_initializers(module)))


def _canonicalize_function(function: Function, patterns: Sequence[Pattern], reporter: Pass) -> None:
    # Each round but the last takes a block or an edge away, unless a plugin's pattern adds one.
    for _ in range(2 * len(function.blocks) + _SPARE_ROUNDS):
        latches = loop_latches(function)
        fired = apply_patterns(function, patterns, reporter, erase_dead=True)
        drop_stale_loop_metadata(latches)
        changes = simplify_blocks(function)
        _report(reporter, changes)
        if not changes:
            return
    names = " and ".join(f"'{name}'" for name in (*fired, *changes))
    raise GenxpyError(f"{names} undo each other in {function.label}", function.location)


def _report(reporter: Pass, changes: Counter[str]) -> None:
    for name, times in (+changes).items():
        reporter.count(name, times)
