"""Moves a function or a variable to another place in its module."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from genxpy.diagnostics import GenxpyError
from genxpy.ir.values.types import FunctionType

if TYPE_CHECKING:
    from genxpy.ir.containers.globals import GlobalValue


def place(value: GlobalValue, anchor: GlobalValue, *, after: bool) -> None:
    module = value.module
    if value.is_erased or type(anchor) is not type(value) or anchor not in module._globals:
        raise GenxpyError(f"{value.label} can only stand next to one of its kind in its module")
    if value is anchor:
        return
    order = [other for other in module._globals if other is not value]
    order.insert(order.index(anchor) + after, value)
    module._globals = dict.fromkeys(order)
    # Both lists have statements, and the one that was read has comments and blank lines too.
    source: list[Any] = module._added if value in module._added else module._statements
    target: list[Any] = module._added if anchor in module._added else module._statements
    start, end = _extent(source, value)
    moved = source[start:end]
    gap = [""] * isinstance(value.value_type, FunctionType)
    del source[start - bool(gap and start and source[start - 1] == "") : end]
    index = _extent(target, anchor)[after]
    if target is module._added:
        target.insert(index, value)
    else:
        target[index:index] = gap + moved if after else moved + gap
    module._outline_changed()


def _extent(statements: list[Any], value: GlobalValue) -> tuple[int, int]:
    """Where it is, with the comment lines just above it and any comment on its own line."""
    start = statements.index(value)
    end = start + 1
    while start and isinstance(above := statements[start - 1], str) and above.strip():
        start -= 1
    while statements[end : end + 1] == [None] and isinstance(statements[end + 1], str):
        end += 2
    return start, end
