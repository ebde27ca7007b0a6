"""Carries out the plans on the IR: new blocks, their guards, and the phis that cross them."""

from __future__ import annotations

from collections import Counter
from typing import TypeAlias

from genxpy.analysis.cfg.dominators import dominators
from genxpy.analysis.cfg.graph import NONE, Graph
from genxpy.analysis.cfg.order import control_flow
from genxpy.analysis.cfg.structure.plan import Edge, Plan
from genxpy.analysis.cfg.structure.rounds import junction_name, plan_rounds
from genxpy.ir import (
    FALSE,
    I1,
    I32,
    TRUE,
    Block,
    Builder,
    Compare,
    Constant,
    ConstantInt,
    Function,
    Instruction,
    Phi,
    Type,
    Undef,
    Value,
)
from genxpy.ir.containers.collector import paused
from genxpy.transforms.structurizer.repair import repair_dominance

Slot: TypeAlias = tuple[Type, int]
"""What a new block passes on: the Nth phi of a type, of whichever old block control is bound for.

Control is bound for one block at a time, so all share the slots, which keeps the phis few.
"""
_SOUGHT: Slot = (I32, NONE)  # the place of that block, which guards test


@paused()
def structurize(function: Function) -> bool:
    """Give the function the form that `structure` shows, and say whether that changed it.

    Unreachable blocks go. A function with an `obstacle` stays as it is.
    """
    plans, obstacle = plan_rounds(function)
    if obstacle or function.is_declaration:
        return False
    version = function.version
    blocks = list(control_flow(function).blocks)
    dead = [block for block in blocks if not dominators(function).is_reachable(block)]
    if any(block.address_taken for block in dead):
        for block in dead:  # a constant names one, so they stay, but lead nowhere
            for successor in block.successors:
                successor.remove_predecessor(block)
            if not block.terminator.use_count:
                block.terminator.erase()
                Builder.at_end(block).unreachable()
    else:
        function.erase_blocks(dead)
    anchors: dict[Block, Block] = {}
    for plan in plans[:-1]:
        _Rewiring(plan, blocks, anchors).run()
    return function.version != version


class _Rewiring:
    """One round. It appends the new blocks to `blocks`."""

    def __init__(self, plan: Plan, blocks: list[Block], anchors: dict[Block, Block]) -> None:
        self.plan, self.blocks, self.anchors = plan, blocks, anchors
        self.function = blocks[0].function
        self.graph = Graph([[edge.target for edge in edges] for edges in plan.edges])
        self.arrivals: dict[int, list[Edge]] = {}
        """The edges that are new or moved, by their target."""
        for edges in plan.edges:
            for edge in edges:
                if edge.source >= plan.size or edge.target >= plan.size:
                    self.arrivals.setdefault(edge.target, []).append(edge)
        self.reached = [node for node in self.arrivals if node < plan.size]
        self.phis = {node: _slots(blocks[node]) for node in self.reached}
        self.incoming = {
            phi: {block: value for value, block in phi.incoming}
            for slots in self.phis.values()
            for phi in slots.values()
        }
        self.values: dict[int, dict[Slot, Value]] = {}
        self.copies: Counter[tuple[Block, Block]] = Counter()
        """How many cases of a switch each moved edge stands for."""
        self.made: dict[Value, None] = {}

    def run(self) -> None:
        order = self._new_nodes_in_order()
        self._add_blocks(order)
        self._move_edges()
        needs = self._needs(order)
        for node in order:
            self.values[node] = {
                slot: self._merge(node, slot, needs[node][slot]) for slot in needs[node]
            }
            self._terminate(node)
        for node in self.reached:
            self._update_phis(node)
        if any(junction.test for junction in self.plan.junctions.values()):
            repair_dominance(self.blocks, self.graph, self.plan.dominator_tree)
        for node in self.reached:
            self._fold_phis(node)
        for node in order:
            self._narrow_test(self.blocks[node])
        self._move_loop_metadata()

    def _new_nodes_in_order(self) -> list[int]:
        """Each after the new nodes that go to it."""
        plan = self.plan
        waiting = {n: sum(e.source >= plan.size for e in self.arrivals[n]) for n in plan.junctions}
        order = [node for node, count in waiting.items() if not count]
        for node in order:
            for edge in plan.edges[node]:
                if edge.target in waiting:
                    waiting[edge.target] -= 1
                    if not waiting[edge.target]:
                        order.append(edge.target)
        return order

    def _add_blocks(self, order: list[int]) -> None:
        blocks = self.blocks
        place = {block: (index, 0) for index, block in enumerate(self.function.blocks)}
        for anchor, purpose, _ in self.plan.junctions.values():
            named = self.anchors.get(blocks[anchor], blocks[anchor])
            blocks.append(self.function.add_block(junction_name(named, purpose)))
            blocks[-1].line, self.anchors[blocks[-1]] = named.terminator.line, named
        for rank, node in enumerate(order, 1):
            anchor, purpose, _ = self.plan.junctions[node]
            if purpose in ("header", "dispatch"):
                after = blocks[anchor].prev
                assert after is not None  # no cycle holds the entry
                place[blocks[node]] = (place[blocks[anchor]][0] - 1, rank)
            else:
                after = max([blocks[e.source] for e in self.arrivals[node]], key=place.__getitem__)
                place[blocks[node]] = (place[after][0], rank)
            blocks[node].move_after(after)

    def _move_edges(self) -> None:
        blocks = self.blocks
        for node, edges in enumerate(self.plan.edges[: self.plan.size]):
            moved: dict[Value, Block] = {
                blocks[edge.goal]: blocks[edge.target] for edge in edges if edge.target != edge.goal
            }
            if moved:
                op = blocks[node].terminator
                self.copies.update((blocks[node], moved[v]) for v in op.operands if v in moved)
                op.set_operands([moved.get(value, value) for value in op.operands])

    def _needs(self, order: list[int]) -> dict[int, dict[Slot, str]]:
        """The slots that each new node must know, each with a name for its phi."""
        needs = {
            node: {slot: phi.name or "value" for slot, phi in slots.items()}
            for node, slots in self.phis.items()
        }
        for node in reversed(order):
            mine = needs[node] = {_SOUGHT: "bound"} if self.plan.junctions[node].test else {}
            for edge in reversed(self.plan.edges[node]):
                for slot, name in needs[edge.target].items():
                    if slot is not _SOUGHT or edge.goal == NONE:
                        mine[slot] = name
        return needs

    def _carried(self, edge: Edge, slot: Slot) -> Value:
        if slot is _SOUGHT and edge.goal != NONE:
            return ConstantInt(I32, self.plan.nest.first[edge.goal])
        if edge.source >= self.plan.size:
            return self.values[edge.source][slot]
        phi = self.phis[edge.goal].get(slot)
        return self.incoming[phi][self.blocks[edge.source]] if phi else Undef(slot[0])

    def _merge(self, node: int, slot: Slot, name: str) -> Value:
        block, incoming = self.blocks[node], []
        for edge in self.arrivals[node]:
            source = self.blocks[edge.source]
            incoming += [(self._carried(edge, slot), source)] * (self.copies[source, block] or 1)
        values = list({value: None for value, _ in incoming})
        # Where it is `undef`, any value will do that is at hand everywhere.
        defined = [value for value in values if value is not Undef(slot[0])]
        if len(values) == 1 or (len(defined) == 1 and not isinstance(defined[0], Instruction)):
            return (defined or values)[0]
        phi = Builder(block).phi(slot[0], incoming, f"{name}.{self.plan.junctions[node].purpose}")
        self.made[phi] = None
        return phi

    def _terminate(self, node: int) -> None:
        block, test = self.blocks[node], self.plan.junctions[node].test
        build = Builder(block)
        targets = [self.blocks[edge.target] for edge in self.plan.edges[node]]
        if test is None:
            build.br(targets[0])
            return
        sought, name = self.values[node][_SOUGHT], f"to.{targets[0].name or 'block'}"
        if len(test) == 1:
            condition = build.icmp("eq", sought, test.start, name=name)
        else:
            within = build.sub(sought, test.start, name=f"{name}.entry")
            condition = build.icmp("ult", within, len(test), name=name)
        build.cond_br(condition, *targets)

    def _update_phis(self, node: int) -> None:
        direct = {self.blocks[source] for source in self.graph.predecessors[node]}
        for slot, phi in self.phis[node].items():
            kept = [pair for pair in phi.incoming if pair[1] in direct]
            new = [
                (self.values[e.source][slot], self.blocks[e.source]) for e in self.arrivals[node]
            ]
            phi.set_incoming(kept + new)

    def _fold_phis(self, node: int) -> None:
        """A phi that has one way in left has moved to the block before, and its name goes too."""
        for phi in self.phis[node].values():
            if len(phi.operands) == 1 and (value := phi.operands[0]) is not phi:
                name = phi.name
                phi.replace_with(value)
                if name and value in self.made:
                    del self.made[value]
                    value.name = name

    def _narrow_test(self, block: Block) -> None:
        """Turn a phi of constants that is only compared into a phi of truth values."""
        test = block.terminator.operands[0]
        if not isinstance(test, Compare) or test.predicate != "eq":
            return
        sought = test.lhs
        alone = isinstance(sought, Phi) and sought.block is block and sought.use_count == 1
        if (
            isinstance(sought, Phi)
            and alone
            and all(isinstance(v, Constant) for v in sought.operands)
        ):
            truths = [(TRUE if v is test.rhs else FALSE, source) for v, source in sought.incoming]
            test.replace_with(Builder(block).phi(I1, truths))
            sought.erase()

    def _move_loop_metadata(self) -> None:
        for latch, former in self.plan.former_latches.items():
            for node in former:
                old = self.blocks[node].terminator
                if hints := old.metadata.get("llvm.loop"):
                    self.blocks[latch].terminator.set_metadata("llvm.loop", hints)
                    old.set_metadata("llvm.loop", None)


def _slots(block: Block) -> dict[Slot, Phi]:
    seen: Counter[Type] = Counter()
    slots = {}
    for phi in block.phis:
        slots[phi.type, seen[phi.type]] = phi
        seen[phi.type] += 1
    return slots
