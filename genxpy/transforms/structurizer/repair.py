"""Adds phis for values whose definition no longer dominates a use, now that guards share paths."""

from __future__ import annotations

from genxpy.analysis.cfg.graph import Graph, Nest
from genxpy.ir import Block, Builder, Instruction, Phi, Undef, Value


def repair_dominance(blocks: list[Block], graph: Graph, old_tree: Graph) -> None:
    """`graph` is the new one, which is reducible, and `old_tree` has the dominators before it."""
    number = {block: node for node, block in enumerate(blocks)}
    tree = graph.dominator_tree()
    stranded: dict[Instruction, list[tuple[Instruction, int, int]]] = {}
    for node in graph.reverse_postorder:
        for op in blocks[node].instructions:
            for index, value in enumerate(op.operands):
                if isinstance(value, Instruction):
                    place = number[op.blocks[index]] if type(op) is Phi else node
                    if not tree.is_ancestor(number[value.block], place):
                        stranded.setdefault(value, []).append((op, index, place))
    repair = _Repair(blocks, graph, tree, old_tree)
    for value, uses in stranded.items():
        found = repair.reaching(value, number[value.block], [place for _, _, place in uses])
        for op, index, place in uses:
            op.set_operand(index, found[place])


class _Repair:
    def __init__(self, blocks: list[Block], graph: Graph, tree: Graph, old_tree: Graph) -> None:
        self.blocks, self.graph, self.tree, self.old_tree = blocks, graph, tree, old_tree
        self.nest = Nest(graph)

    def reaching(self, value: Instruction, home: int, places: list[int]) -> dict[int, Value]:
        """What stands for `value`, which is made in the node `home`, in each of `places`."""
        found: dict[int, Value] = {}
        sources: dict[int, list[int]] = {}
        pending = list(places)
        while pending:
            if (node := pending.pop()) in found or node in sources:
                continue
            if self.tree.is_ancestor(home, node):
                found[node] = value
            elif self._bypasses(home, node):
                found[node] = Undef(value.type)
            else:
                sources[node] = self._sources(home, node)
                pending += sources[node]
        phis = {}
        for node in sorted(sources, key=self.nest.first.__getitem__):
            arriving = {found.get(source) for source in sources[node]}
            if len(arriving) == 1 and (only := arriving.pop()) is not None:
                found[node] = only
            else:
                name = f"{value.name or 'value'}.kept"
                found[node] = phis[node] = Builder(self.blocks[node]).phi(value.type, name=name)
        for node, phi in phis.items():
            block = self.blocks[node]
            phi.set_incoming(
                (found[source] if source in sources[node] else phi, self.blocks[source])
                for source in self.graph.predecessors[node]
                for target in self.blocks[source].terminator.targets
                if target is block
            )
        return found

    def _bypasses(self, home: int, node: int) -> bool:
        """Whether a run that comes by `node` must define the value afresh before it uses it."""
        return node < len(self.old_tree.first) and not self.old_tree.is_ancestor(home, node)

    def _sources(self, home: int, node: int) -> list[int]:
        """The nodes whose value arrives. A loop that does not define it changes nothing."""
        sources = self.graph.predecessors[node]
        if node in self.nest.entries and not self.nest.holds(node, home):
            return [source for source in sources if not self.nest.holds(node, source)]
        return sources
