"""Tells whether the code that no input reached is the same on both sides."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator

from genxpy.analysis import reverse_postorder
from genxpy.checker.spelling import Spelling
from genxpy.checker.trials.comparing import digest
from genxpy.checker.trials.runs import Run
from genxpy.ir import (
    Argument,
    Block,
    Effect,
    Function,
    Instruction,
    Value,
    effect,
    is_debug_intrinsic,
)
from genxpy.semantics.lanes import Datum

_WITNESSES = 3  # values by which an instruction that ran is recognized on the other side


class Coverage:
    """What the trials reached of one side."""

    def __init__(self, function: Function, possible: set[Block] | None, spelling: Spelling) -> None:
        self._spelling = spelling
        self.blocks = [b for b in reverse_postorder(function) if possible is None or b in possible]
        self._visits: Counter[Block] = Counter()
        self._edges: set[tuple[Block, Block]] = set()
        self._values: dict[Instruction, list[Datum | None]] = {}
        self._names: dict[Value, Hashable] = {}

    def add(self, run: Run) -> None:
        self._visits.update(run.blocks.keys())
        self._edges.update(run.edges)
        for op, value in run.first_values.items():
            seen = self._values.setdefault(op, [])
            if len(seen) < _WITNESSES:
                seen.append(value)

    @property
    def reached(self) -> int:
        return sum(block in self._visits for block in self.blocks)

    def unreached(self) -> dict[Hashable, list[Instruction]]:
        """Each effect, branch and incoming value that never ran, by a key free of names."""
        found: dict[Hashable, list[Instruction]] = {}
        for key, op in self._roots():
            found.setdefault(key, []).append(op)
        return found

    def _name(self, value: Value) -> Hashable:
        if isinstance(value, Argument):
            return value.index
        if isinstance(value, Block):
            return self._visits[value]
        if not isinstance(value, Instruction):
            return self._spelling.key(value)
        if value not in self._names and value in self._values:
            self._names[value] = digest(tuple(self._values[value]))
        return self._names.get(value)

    def _form(self, op: Instruction) -> int:
        return hash((self._spelling.instruction(op), *[self._name(v) for v in op.operands]))

    def _roots(self) -> Iterator[tuple[Hashable, Instruction]]:
        # Each root's key includes the one before it, and so the order and the way there.
        arrivals: dict[Block, list[int]] = {}
        possible = set(self.blocks)
        for block in self.blocks:
            ways = sorted(arrivals.get(block, ()))
            trail = ways[0] if len(ways) == 1 else hash(tuple(ways))
            last, targets = block.terminator, block.terminator.targets
            if block in self._visits:
                tests = [v for v in last.operands[:1] if isinstance(v, Instruction)]
                trail = hash((*[self._form(v) for v in tests], self._form(last)))
            for op in () if block in self._visits else block.instructions:
                self._names[op] = hash((self._form(op), trail if effect(op) else 0))
                jumps = op is last and len(targets) == 1
                if effect(op) is Effect.WRITES and not jumps and not is_debug_intrinsic(op):
                    trail = hash(self._names[op])
                    yield trail, op
            for index, target in enumerate(targets):
                if (block, target) not in self._edges and target in possible:
                    way = trail if len(targets) == 1 else hash((trail, index))
                    arrivals.setdefault(target, []).append(way)
                    for phi in [phi for phi in target.phis if phi.use_count]:
                        incoming = self._name(phi.value_from(block))
                        yield (way, incoming, self._name(phi)), phi


def first_unreached_change(before: Coverage, after: Coverage) -> Instruction | None:
    old, new = before.unreached(), after.unreached()
    for mine, theirs in ((new, old), (old, new)):
        for key, ops in mine.items():
            if len(ops) > len(theirs.get(key, ())):
                return ops[-1]
    return None
