"""The tree of a function's loops and selections."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Literal

from genxpy.analysis.cfg.graph import NONE
from genxpy.analysis.cfg.order import control_flow, reverse_postorder
from genxpy.analysis.cfg.structure.plan import Plan
from genxpy.analysis.cfg.structure.rounds import junction_name, plan_rounds
from genxpy.ir import Block, Function, analysis
from genxpy.ir.containers.collector import paused

Kind = Literal["loop", "selection", "switch"]
_DEEPEST_INDENT = 40  # keeps the text linear in the size of a function that nests without end


class Construct:
    """A loop, a selection or a switch: its header, and all up to its merge block.

    `kind` says which, and `header` is its first block. Constructs nest: `parent` is the one round
    it, `children` are those directly inside, and `depth` counts the levels.
    """

    __slots__ = (
        "_order", "_span", "children", "continue_target", "depth", "header", "kind", "merge",
        "parent",
    )  # fmt: skip

    def __init__(self, kind: Kind, order: list[Block], parent: Construct | None) -> None:
        self.kind = kind
        self.header = order[-1]
        self.merge: Block | None = None
        """Where control goes on afterwards; `None` only for a loop that nothing leaves."""
        self.continue_target: Block | None = None
        """A loop's only latch, which may be its header."""
        self.parent = parent
        self.children: list[Construct] = []
        self.depth: int = parent.depth + 1 if parent else 1
        self._order = order
        self._span = [len(order) - 1, len(order)]

    def __repr__(self) -> str:
        return f"<Construct {self.kind} {self.header.label}>"

    @property
    def blocks(self) -> list[Block]:
        """In structured order, those of inner constructs included, and the merge not."""
        return self._order[self._span[0] : self._span[1]]


class Structure:
    """Iterating gives every construct, each before its children.

    For a function that is not structured yet, it is the tree that `structurize` would give it.
    Blocks for which `is_new` holds then stand for those to be added; they are in no function.
    """

    def __init__(self, function: Function) -> None:
        self._function = function
        plans, obstacle = plan_rounds(function)
        self.obstacle = obstacle
        """Why the function cannot be structured, if so. It then has no constructs."""
        self.order: list[Block] = []
        """The reachable blocks: each header, its arms, any continue target, then its merge."""
        self.top_level: list[Construct] = []
        self._headed: dict[Block, Construct] = {}
        self._inside: dict[Block, Construct | None] = {}
        self._roles: dict[Block, tuple[str, ...]] = {}
        self._new: dict[Block, Block] = {}  # each with the block that it is named after
        self._jumps: dict[Block, list[str]] = {}
        if self.obstacle or function.is_declaration:
            self.order = reverse_postorder(function)
            return
        blocks = list(control_flow(function).blocks)
        taken = {block.name: 0 for block in blocks}  # each with the last suffix put after it
        for plan in plans:
            for anchor, purpose, _ in plan.junctions.values():
                named = self._new.get(blocks[anchor], blocks[anchor])
                name = stem = junction_name(named, purpose)
                while name in taken:
                    taken[stem] += 1
                    name = f"{stem}.{taken[stem]}"
                taken[name] = 0
                blocks.append(Block(function, name))
                self._new[blocks[-1]] = named
        self._walk(plans[-1], blocks)

    def __iter__(self) -> Iterator[Construct]:
        return iter(self._headed.values())

    @property
    def is_structured(self) -> bool:
        """Whether the function has this form as it stands."""
        return not self._new and not self.obstacle

    def is_new(self, block: Block) -> bool:
        return block in self._new

    def construct(self, header: Block) -> Construct | None:
        """The construct that this block heads."""
        return self._headed.get(header)

    def roles(self, block: Block) -> tuple[str, ...]:
        """Those of `merge`, `header` and `continue target` that it is."""
        return self._roles.get(block, ())

    def _walk(self, plan: Plan, blocks: list[Block]) -> None:
        claimed = {0}
        # A construct alone marks its end. With a node come its construct and its loop's header.
        stack: list[Construct | tuple[int, Construct | None, int]] = [(0, None, NONE)]
        while stack:
            if isinstance(step := stack.pop(), Construct):
                step._span[1] = len(self.order)
                continue
            node, inside, loop = step
            self.order.append(block := blocks[node])
            self._inside[block] = inside
            if node in plan.latch or node in plan.selection_merge:
                inside = self._open(plan, node, inside)
                merge = plan.loop_merge.get(node, plan.selection_merge.get(node))
                if merge is not None:
                    inside.merge = self._give_role(blocks[merge], "merge")
                    claimed.add(merge)
                    stack.append((merge, inside.parent, loop))
                stack.append(inside)
                if (latch := plan.latch.get(node)) is not None:
                    inside.continue_target = self._give_role(blocks[latch], "continue target")
                    loop = node
                    if latch != node:
                        claimed.add(latch)
                        stack.append((latch, inside, loop))
            targets = plan.graph.successors[node]
            self._note_jumps(plan, block, targets, loop)
            stack += [(target, inside, loop) for target in targets[::-1] if target not in claimed]
            claimed.update(targets)

    def _open(self, plan: Plan, node: int, parent: Construct | None) -> Construct:
        kind: Kind = "switch" if node in plan.switches else "selection"
        construct = Construct("loop" if node in plan.latch else kind, self.order, parent)
        (parent.children if parent else self.top_level).append(construct)
        self._headed[self._give_role(construct.header, "header")] = construct
        return construct

    def _give_role(self, block: Block, role: str) -> Block:
        self._roles[block] = (*self.roles(block), role)
        return block

    def _note_jumps(self, plan: Plan, block: Block, targets: Sequence[int], loop: int) -> None:
        jumps = self._jumps[block] = []
        if plan.loop_merge.get(loop) in targets:
            jumps.append("breaks" if len(targets) == 1 else "may break")
        inside, is_body = self._inside[block], "continue target" not in self.roles(block)
        if plan.latch.get(loop) in targets and inside and inside.kind != "loop" and is_body:
            jumps.append("continues" if len(targets) == 1 else "may continue")
        if not targets:
            jumps.append("returns" if block.terminator.opcode == "ret" else "unreachable")

    def __str__(self) -> str:
        name = self._function.label
        if self.obstacle:
            return f"{name} cannot be structured: {self.obstacle}"
        count = len(self._new)
        added = f"{count} new block" + "s" * (count != 1)
        rows = [f"{name}, as structurize would leave it, with {added}:" if count else f"{name}:"]
        for block in self.order:
            inside = self._inside[block]
            depth = 1 + (inside.depth if inside else 0)
            if construct := self._headed.get(block):
                rows.append("  " * min(depth, _DEEPEST_INDENT) + _heading(construct))
                depth += 1
            marks = [*["new"] * self.is_new(block), *self.roles(block), *self._jumps[block]]
            row = f"{block.label} ({', '.join(marks)})" if marks else block.label
            rows.append("  " * min(depth, _DEEPEST_INDENT) + row)
        return "\n".join(rows)


def _heading(construct: Construct) -> str:
    merge, latch = construct.merge, construct.continue_target
    parts = [f"header {construct.header.label}", f"merge {merge.label}" if merge else "no merge"]
    if latch:
        parts.append(f"continue target {latch.label}")
    return f"{construct.kind}: {', '.join(parts)}"


@analysis("cfg")
def structure(function: Function) -> Structure:
    """The function's control flow as nested loops, selections and switches."""
    with paused():
        return Structure(function)
