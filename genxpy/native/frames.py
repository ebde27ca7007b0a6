"""Gives each value of a function its place in the thread's memory.

A value that updates another, or that meets it in a phi, takes its place if the two are never
alive together. So a loop writes its accumulator where it lies. Values that live within one block
reuse each other's places, which keeps a thread in the CPU's cache.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from genxpy.analysis.cfg.order import reverse_postorder
from genxpy.ir import VOID, Argument, Block, Function, Instruction, Phi, Value
from genxpy.native.code.statements import VECTOR_BYTES
from genxpy.native.operations.step import Step
from genxpy.native.slots import Forms
from genxpy.runtime.allocations import round_up


class Room:
    """Bytes that are handed out one piece after another."""

    def __init__(self, used: int = 0) -> None:
        self.used = used

    def take(self, size: int) -> int:
        start = round_up(self.used, VECTOR_BYTES if size >= VECTOR_BYTES else 8)
        self.used = start + size
        return start


class _Web:
    """Values that share a place. Sets of values are the bits of a number."""

    def __init__(self, value: Value, bit: int) -> None:
        self.values, self.members, self.conflicts = [value], bit, 0


class Frame:
    def __init__(
        self,
        function: Function,
        steps: Mapping[Instruction, Step],
        forms: Forms,
        room: Room,
        pinned: dict[Value, int],
    ) -> None:
        self._steps, self._forms, self._room = steps, forms, room
        self._blocks = reverse_postorder(function)
        self._roots: dict[Value, Value] = {}
        self._webs: dict[Value, _Web] = {}
        self._bits: dict[Value, int] = {}
        self.offsets = pinned
        ops = [op for block in self._blocks for op in block]
        for value in (*function.arguments, *ops):
            if isinstance(value, Instruction) and (same := self._step(value).same_as):
                self._roots[value] = self.root(same)
            elif value.type is not VOID and value not in pinned:
                self._bits[value] = 1 << len(self._bits)
                self._webs[value] = _Web(value, self._bits[value])
        pairs = [(op, old) for op in ops if (old := self._step(op).updates)]
        pairs += [(op, value) for op in ops if isinstance(op, Phi) for value, _ in op.incoming]
        pairs = [
            (a, self.root(b)) for a, b in pairs if a in self._webs and self.root(b) in self._webs
        ]
        live_in = self._live_in()
        self._find_conflicts(function, live_in, self._set([v for pair in pairs for v in pair]))
        for pair in pairs:
            self._join(*pair)
        self._place(function.arguments, live_in)
        del self._webs, self._bits

    def root(self, value: Value) -> Value:
        """The value whose bytes it has."""
        return self._roots.get(value, value)

    def _step(self, op: Instruction) -> Step:
        return self._steps.get(op) or Step(None, () if isinstance(op, Phi) else op.operands)

    def _reads(self, op: Instruction) -> list[Value]:
        step = self._step(op)
        return [*step.operands, *step.keeps, *filter(None, [step.updates])]

    def _set(self, values: Iterable[Value]) -> int:
        found = 0
        for value in values:
            found |= self._bits.get(self.root(value), 0)
        return found

    def _live_out(self, block: Block, live_in: Mapping[Block, int]) -> int:
        live = 0
        for target in block.successors:
            arriving = [v for phi in target.phis for v, source in phi.incoming if source is block]
            live |= live_in[target] | self._set(arriving)
        return live

    def _live_in(self) -> dict[Block, int]:
        """Without a block's own phis."""
        live_in = dict.fromkeys(self._blocks, 0)
        made = {b: sum(self._bits.get(op, 0) for op in b) for b in self._blocks}
        read = {
            b: self._set([v for op in b for v in self._reads(op)]) | self._live_out(b, live_in)
            for b in self._blocks
        }
        changed = True
        while changed:
            changed = False
            for block in reversed(self._blocks):
                live = read[block]
                for target in block.successors:
                    live |= live_in[target]
                changed |= live & ~made[block] != live_in[block]
                live_in[block] = live & ~made[block]
        return live_in

    def _find_conflicts(self, function: Function, live_in: dict[Block, int], wanted: int) -> None:
        """A value conflicts with those that are alive where it is made."""
        for block in self._blocks:
            live, first = self._live_out(block, live_in), self._set(block.phis)
            for op in reversed(block.instructions):
                step, bit = self._step(op), self._bits.get(op, 0)
                if bit & wanted:
                    others = 0 if step.overlaps else self._set([*step.operands, *step.keeps])
                    self._webs[op].conflicts = (live | others | first * (bit & first > 0)) & wanted
                live = live & ~bit | self._set(self._reads(op))
        for argument in function.arguments:
            self._webs[argument].conflicts = self._set(function.arguments)

    def _join(self, one: Value, other: Value) -> None:
        a, b = sorted((self._webs[one], self._webs[other]), key=lambda web: -len(web.values))
        if a is not b and not (a.conflicts & b.members or b.conflicts & a.members):
            a.values += b.values
            a.members, a.conflicts = a.members | b.members, a.conflicts | b.conflicts
            self._webs.update(dict.fromkeys(b.values, a))

    def _place(self, arguments: list[Argument], live_in: dict[Block, int]) -> None:
        lasting = self._set(arguments)
        for block in self._blocks:
            lasting |= self._live_out(block, live_in) | self._set(block.phis)
        for web in dict.fromkeys(self._webs.values()):
            if web.members & lasting:
                offset = self._room.take(self._forms.total(web.values[0].type))
                self.offsets.update(dict.fromkeys(web.values, offset))
        free: dict[int, list[int]] = {}
        for block in self._blocks:
            last: dict[_Web, Instruction] = {}
            for op in block:
                for value in (op, *map(self.root, self._reads(op))):
                    if value in self._webs and value not in self.offsets:
                        last[self._webs[value]] = op
            dying: dict[Instruction, list[Value]] = {}
            for web, op in last.items():
                dying.setdefault(op, []).append(web.values[0])
            for op in block:
                if op in self._webs and op not in self.offsets:
                    places = free.get(size := self._forms.total(op.type))
                    offset = places.pop() if places else self._room.take(size)
                    self.offsets.update(dict.fromkeys(self._webs[op].values, offset))
                for value in dying.get(op, ()):
                    free.setdefault(self._forms.total(value.type), []).append(self.offsets[value])
