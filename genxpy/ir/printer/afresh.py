"""Numbers attribute groups and metadata as `opt -S` does: in order of use, equal ones as one."""

from __future__ import annotations

from typing import TYPE_CHECKING

from genxpy.ir.printer.attributes import Groups
from genxpy.ir.printer.values import Speller
from genxpy.ir.values.constants import ConstantAggregate
from genxpy.ir.values.metadata import MDNode

if TYPE_CHECKING:
    from genxpy.ir.containers.module import Module


class FreshSpeller(Speller):
    """Every group and node counts as new, so those that nothing uses are left out."""

    def __init__(self, module: Module) -> None:
        super().__init__(module)
        self.groups = Groups(None)
        for value in (*module.variables, *module.functions):  # these come before any call's
            self.group(value.attributes)
        self._same = _representatives(module)
        for node in self._same.values():
            if not node.inline:
                self.node_number(node)

    def node_number(self, node: MDNode) -> int:
        return self.new_nodes.setdefault(self._same[node], len(self.new_nodes))

    def _aggregate(self, value: ConstantAggregate) -> str:
        return "zeroinitializer" if value.is_zero else super()._aggregate(value)


def _representatives(module: Module) -> dict[MDNode, MDNode]:
    """Each node in use, before its operands, with the one that stands for all that equal it."""
    same: dict[MDNode, MDNode] = {}
    by_content: dict[tuple[object, ...], MDNode] = {}
    stack = [(root, False) for root in reversed(list(module._metadata_roots()))]
    while stack:
        node, is_finished = stack.pop()
        if not isinstance(node, MDNode):
            continue
        if is_finished:
            parts = [same[x] if isinstance(x, MDNode) else (type(x), x) for x in node.operands]
            same[node] = by_content.setdefault((node.kind, node.names, *parts), node)
        elif node not in same:
            same[node] = node
            stack += [(node, True)] * (not node.distinct)
            stack += [(operand, False) for operand in reversed(node.operands)]
    return same
