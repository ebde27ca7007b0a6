"""The ways to make a module smaller. None keeps its meaning; each keeps its form."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from genxpy.framework import run_passes
from genxpy.ir import (
    VOID,
    Argument,
    Block,
    Builder,
    Call,
    Constant,
    Function,
    GlobalValue,
    Instruction,
    Module,
    Phi,
    Value,
    strip_casts,
)
from genxpy.ir.values.attributes import NO_ATTRIBUTES
from genxpy.ir.values.constants import zero
from genxpy.transforms import add_parameter, drop_parameter
from genxpy.transforms.flow import always_go, erase_unreachable, merge_straight_lines

_NAME = r'(?:#\d+|[%$](?:"[^"]*"|[-\w$.]+))'
_DEFINITION = re.compile(rf"(?:attributes )?({_NAME}) = ")


class Edit(NamedTuple):
    """`places` lists where it can apply, the same for the same text. `apply` takes some of them."""

    places: Callable[[Module], Sequence[Any]]
    apply: Callable[[Any], object]


def _instructions(module: Module) -> list[Instruction]:
    return [op for f in module.definitions for op in f.instructions if not op.is_terminator]


def _remove(op: Instruction) -> None:
    if op.type is not VOID:
        op.replace_uses_with(zero(op.type))
    op.erase()


def _make_parameter(op: Instruction) -> None:
    """Unlike a zero, a parameter does not fold, and may have any value."""
    op.replace_uses_with(add_parameter(op.function, op.type, value=zero(op.type)))
    op.erase()


def _used_instructions(module: Module) -> list[Instruction]:
    return [op for op in _instructions(module) if op.use_count]


def _unused_parameters(module: Module) -> list[Argument]:
    return [a for function in module.definitions for a in function.arguments if not a.use_count]


def _remove_global(value: GlobalValue) -> None:
    module = value.module
    for user in value.users:
        if isinstance(user, Call) and user.callee is value:
            _remove(user)
    for name, nodes in module.named_metadata.items() if value.is_mentioned else ():
        kept = [node for node in nodes if not _starts_with(node.operands, value)]
        if len(kept) < len(nodes):
            module.set_named_metadata(name, kept or None)
    value.replace_uses_with(zero(value.type))
    value.erase()


def _starts_with(items: Sequence[object], value: Value) -> bool:
    return bool(items) and isinstance(items[0], Value) and strip_casts(items[0]) is value


def _blocks(ways_out: int) -> Callable[[Module], list[Block]]:
    return lambda module: [
        block
        for function in module.definitions
        for block in function.blocks
        if len(block.successors) >= ways_out
    ]


def _return_early(block: Block) -> None:
    for successor in block.successors:
        successor.remove_predecessor(block)
    old, type = block.terminator, block.function.return_type
    Builder.before(old).ret(None if type is VOID else zero(type))
    _remove(old)


def _like_operand(op: Instruction) -> Value | None:
    """One that can stand for the result. That of a phi need not reach the phi's users."""
    operands = () if isinstance(op, Phi) else op.operands
    alike = [value for value in operands if value.type is op.type]
    return min(alike, key=lambda value: isinstance(value, Constant), default=None)


def _bypass(op: Instruction) -> None:
    if (value := _like_operand(op)) is not None:
        op.replace_uses_with(value)
        op.erase()


def _annotated(module: Module) -> list[Instruction | GlobalValue]:
    ops = [op for function in module.definitions for op in function.instructions]
    units: list[Instruction | GlobalValue] = [*module.globals, *ops]
    return [unit for unit in units if unit.metadata]


def _long_named(module: Module) -> list[Value]:
    """Inlining gives blocks the mangled names of templates."""
    values = [v for f in module.definitions for v in (*f.arguments, *f.blocks, *f.instructions)]
    return [value for value in values if len(value.name or "") > 20]


def _drop_attachments(unit: Instruction | GlobalValue) -> None:
    for kind in unit.metadata:
        unit.set_metadata(kind, None)


def _drop_attributes(unit: Function | Call) -> None:
    if isinstance(unit, Call):
        none = {"attributes": NO_ATTRIBUTES, "result_attributes": NO_ATTRIBUTES}
        unit.set_detail(unit.detail._replace(argument_attributes=(), **none))  # type: ignore[arg-type]
        return
    unit.attributes = unit.result_attributes = NO_ATTRIBUTES
    unit.properties = {}
    for argument in unit.arguments:
        argument.attributes = NO_ATTRIBUTES


# Those that remove the most for one trial come first.
EDITS = (
    Edit(lambda module: [module], lambda module: run_passes(module, "strip-debug")),
    Edit(lambda module: module.definitions, _remove_global),
    Edit(_blocks(1), _return_early),
    Edit(_instructions, _remove),
    Edit(_blocks(2), lambda block: always_go(block, block.successors[-1])),
    Edit(_blocks(2), lambda block: always_go(block, block.successors[0])),
    Edit(lambda module: [op for op in _instructions(module) if _like_operand(op)], _bypass),
    Edit(_used_instructions, _make_parameter),
    Edit(_unused_parameters, drop_parameter),
    Edit(lambda module: module.globals, _remove_global),
    Edit(
        lambda module: [(module, name) for name in module.named_metadata],
        lambda place: place[0].set_named_metadata(place[1], None),
    ),
    Edit(_long_named, lambda value: setattr(value, "name", None)),
    Edit(_annotated, _drop_attachments),
    Edit(
        lambda module: [
            *module.functions,
            *(o for o in _instructions(module) if isinstance(o, Call)),
        ],
        _drop_attributes,
    ),
)


def edited(module: Module, edit: Edit, part: slice) -> str:
    """The text after an edit of some of its places, less what nothing refers to any more."""
    for place in edit.places(module)[part]:
        if not getattr(place, "is_erased", False):
            edit.apply(place)
    for function in module.definitions:
        erase_unreachable(function)
        merge_straight_lines(function.blocks[1:])
    module.drop_unused_metadata()
    text = module.to_text(reformat=True)
    mentions = Counter(re.findall(_NAME, text))
    # A bare `comdat` means the one of the same name.
    mentions.update(f"${v.label[1:]}" for v in module.globals if v.properties.get("comdat") == "")
    lines = [(line, _DEFINITION.match(line)) for line in text.splitlines(keepends=True)]
    return "".join(line for line, found in lines if not found or mentions[found[1]] > 1)
