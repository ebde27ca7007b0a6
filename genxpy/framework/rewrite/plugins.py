"""Finds the patterns and folds that plugins add to `canonicalize`."""

from __future__ import annotations

import inspect
import sys
from collections.abc import Callable
from types import ModuleType

from genxpy.framework.rewrite.patterns import Pattern, as_pattern
from genxpy.ir import Instruction, Module, Value


def plugin_patterns(module: Module) -> list[Pattern]:
    """What the module's plugins add: their `genxpy_fold` hooks, then their patterns."""
    found = [_fold_pattern(fold) for fold in module.host.implementations("genxpy_fold")]
    for hook in module.host.implementations("genxpy_patterns"):
        found += map(as_pattern, hook() or ())
    return list(dict.fromkeys(found))


def _fold_pattern(fold: Callable[[Instruction], Value | None]) -> Pattern:
    plugin = fold.__module__.rpartition(".")[2]
    return Pattern(lambda op, rewrite: fold(op), (Instruction,), f"{plugin}.genxpy_fold")


def loose_patterns(plugin: ModuleType, *, has_pass: bool) -> list[Pattern]:
    """The patterns that a plugin defines at module level, and that no pass of its own applies.

    A pass's patterns may lower or instrument, which `canonicalize` must not do unasked. Any other
    would never run.
    """
    prefix = f"{plugin.__name__}."
    found = [
        (name, value)
        for name, value in vars(plugin).items()
        if isinstance(value, Pattern) and f"{value.__module__}.".startswith(prefix)
    ]
    if not found or not has_pass:
        return [value for _, value in found]
    parts = [plugin, *[part for name, part in list(sys.modules.items()) if name.startswith(prefix)]]
    try:
        used = {name for part in parts for name in _names_read(part)}
    except (OSError, TypeError):  # shipped without its source
        return []
    return [value for name, value in found if name not in used and value.name not in used]


def _names_read(plugin: ModuleType) -> set[str]:
    import ast

    # `inspect.getsource` refuses an empty file, and remembers one that has been edited since.
    with open(inspect.getsourcefile(plugin) or "", "rb") as file:
        nodes = ast.walk(ast.parse(file.read()))
    return {
        node.id if isinstance(node, ast.Name) else node.attr
        for node in nodes
        if isinstance(node, (ast.Name, ast.Attribute)) and isinstance(node.ctx, ast.Load)
    }
