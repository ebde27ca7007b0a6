"""Keeps right the metadata that lists a function, or has an item for each of its arguments."""

from __future__ import annotations

from collections.abc import Sequence

from genxpy.ir import I32, ConstantInt, Function, MDNode, Value, as_int, strip_casts
from genxpy.ir.values.metadata import Metadata

_ZERO = ConstantInt(I32, 0)
# Marks the row of the numbers by which the host sets arguments. A struct's pieces have its number.
_OWN_INDEX = ConstantInt(I32, -2)
_LISTS = ("genx.kernels", "genx.kernel.internal", "spirv.ExecutionMode")
# In an entry of each list: where the rows with an item an argument are, and a new argument's item.
_ROWS: dict[str, dict[int, Metadata]] = {
    "genx.kernels": {2: _ZERO, 4: _ZERO, 5: _ZERO, 6: ""},
    "genx.kernel.internal": {1: _ZERO, 2: _OWN_INDEX, 4: ConstantInt(I32, -1)},
}
# In !genx.kernel.internal, this row has (argument, ((argument, offset), ...)) for each struct.
_LINEARIZATION = 3


def entries(function: Function, name: str) -> list[MDNode]:
    """The nodes of `!name` that are about this function."""
    return [
        node
        for node in function.module.named_metadata.get(name, ())
        if node.operands
        and isinstance(first := node.operands[0], Value)
        and strip_casts(first) is function
    ]


def copy_entries(function: Function, copy: Function) -> None:
    module = function.module
    for name in _LISTS if function.is_mentioned else ():
        for node in entries(function, name):
            operands: list[Metadata] = [copy, *node.operands[1:]]
            if name == "genx.kernels":
                operands[1:2] = [copy.name]
            module.set_named_metadata(name, [*module.named_metadata[name], MDNode(operands)])


def remove_entries(function: Function) -> None:
    for name in _LISTS:
        if own := entries(function, name):
            rest = [node for node in function.module.named_metadata[name] if node not in own]
            function.module.set_named_metadata(name, rest)


def rearrange_arguments(function: Function, order: Sequence[int | None], count: int) -> None:
    """`order` has, for each argument, its place among the `count` old ones; `None` if it is new."""
    if list(order) == list(range(count)):
        return
    for name, rows in _ROWS.items():
        for node in entries(function, name):
            operands = list(node.operands)
            for place, row in enumerate(operands):
                if isinstance(row, MDNode) and place in rows:
                    operands[place] = _rearranged(row, order, count, rows[place])
                elif isinstance(row, MDNode) and place == _LINEARIZATION:
                    operands[place] = _renumbered(row, order)
            node.set_operands(operands)
    for kind, row in function.metadata.items():
        if kind.startswith("kernel_arg_") or kind == "spirv.ParameterDecorations":
            function.set_metadata(kind, _rearranged(row, order, count, _blank(kind, row)))


def _rearranged(row: MDNode, order: Sequence[int | None], count: int, blank: Metadata) -> MDNode:
    """A row may stop short, before the implicit arguments or before all of them."""
    items, order = row.operands, list(order)
    if len(items) < count:
        while order and (order[-1] is None or order[-1] >= len(items)):
            order.pop()
    moved = [items[old] if old is not None and old < len(items) else blank for old in order]
    if blank is not _OWN_INDEX:
        return MDNode(moved)
    places = {ConstantInt(I32, old): new for new, old in enumerate(order) if old is not None}
    return MDNode(
        ConstantInt(I32, places.get(item, new) if isinstance(item, ConstantInt) else new)
        for new, item in enumerate(moved)
    )


def _blank(kind: str, row: MDNode) -> Metadata:
    like = row.operands[0] if row.operands else _ZERO if kind.endswith("addr_space") else ""
    if kind == "spirv.ParameterDecorations" or isinstance(like, MDNode):
        return MDNode()
    if isinstance(like, ConstantInt):
        return ConstantInt(like.type, -1 if kind == "kernel_arg_buffer_location" else 0)
    return "none" if kind == "kernel_arg_access_qual" else ""


def _renumbered(row: MDNode, order: Sequence[int | None]) -> MDNode:
    """Its pairs start with an argument's number. Those of a dropped argument go."""
    pairs = []
    for pair in row.operands:
        if isinstance(pair, MDNode) and len(pair.operands) == 2:
            first, second = pair.operands
            if isinstance(first, ConstantInt) and (old := as_int(first)) in order:
                second = _renumbered(second, order) if isinstance(second, MDNode) else second
                pairs.append(MDNode([ConstantInt(first.type, order.index(old)), second]))
    return MDNode(pairs)
