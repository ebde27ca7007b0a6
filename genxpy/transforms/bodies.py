"""Moves a body from one function to another."""

from __future__ import annotations

from collections.abc import Mapping

from genxpy.diagnostics import GenxpyError
from genxpy.ir import Function, Undef, Value
from genxpy.transforms.cloning import check_replacements


def move_body(
    source: Function, target: Function, arguments: Mapping[Value, Value] | None = None
) -> None:
    """Give the declaration `target` the blocks and debug info of `source`, which becomes one.

    `arguments` says what stands for each argument of `source`: one of `target`, or a constant. By
    default they go by position. Calls, attributes and a kernel's entry stay where they are, so
    `source` can get a new body that calls `target`, or be erased.
    """
    if arguments is None:
        arguments = dict(zip(source.arguments, target.arguments, strict=False))
    if problem := _obstacle(source, target, arguments):
        message = f"cannot move the body of {source.label} to {target.label}: {problem}"
        raise GenxpyError(message, source.location)
    check_replacements(arguments, target)
    target._take_body(source)
    for old in source.arguments:
        new = arguments.get(old) or Undef(old.type)
        if new._home is target and new.name is None:
            new.name = old.name
        old._rewire(new, respell=True)
    if own := source.metadata.get("dbg"):
        source.set_metadata("dbg", None)
        target.set_metadata("dbg", own)
        if own.field("linkageName"):
            own.set_field("linkageName", target.name)


def _obstacle(source: Function, target: Function, arguments: Mapping[Value, Value]) -> str | None:
    if source.is_declaration:
        return f"{source.label} has none"
    if target.is_erased or target.module is not source.module:
        return f"{target.label} is not in this module"
    if not target.is_declaration:
        return f"{target.label} has one already"
    if target.return_type is not source.return_type:
        return f"it returns {source.return_type}, not {target.return_type}; see change_result"
    if source.operands or any(block.address_taken for block in source.blocks):
        return f"a personality, a prologue or a blockaddress ties it to {source.label}"
    lost = [old.label for old in source.arguments if old.use_count and old not in arguments]
    return f"nothing stands for {', '.join(lost)}" if lost else None
