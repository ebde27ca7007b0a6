"""The cost of a whole function, with the loops that Intel's compiler unrolls counted unrolled."""

from __future__ import annotations

from collections.abc import Container
from math import prod

from genxpy.analysis.cfg.cycles import cycles
from genxpy.analysis.cost.loops import extended_counters, unrolling
from genxpy.analysis.cost.operations import Cost, CostModel
from genxpy.genx import Target
from genxpy.ir import Block, Function, Instruction, Phi, analysis

LOOP_WEIGHT = 8
_KERNEL = Cost(15, 3)  # it loads the arguments, and ends the thread
_DIVISION_ROUTINE = Cost(34, 11)
_LOOP_GUARD = 2  # a loop's test is repeated before it
_WIDE_TEST = 5


class GenCost:
    """An estimate of a function's Gen code.

    `instructions` and `moves` are its totals. `weighted` counts an instruction 8 times for each
    loop around it. `target` is the platform that they are for. With `only`, it counts no other
    instructions, which is quicker.
    """

    def __init__(
        self, function: Function, target: Target | None, only: Container[Instruction] | None = None
    ) -> None:
        forest, self._loops = cycles(function), unrolling(function)
        model = CostModel(function, target)
        self.target: Target = model.target
        ops = [op for block in forest.order for op in block.instructions]
        ops = ops if only is None else [op for op in ops if op in only]
        extra: dict[Instruction, int] = {
            cycle.header.terminator: _LOOP_GUARD + _WIDE_TEST * bool(extended_counters(cycle))
            for cycle in forest
            if cycle not in self._loops.trips
        }
        self._costs: dict[Instruction, Cost] = {}
        for op in ops:
            instructions, moves = model.cost(op)
            if instructions := instructions + extra.get(op, 0):
                # A phi's constant is loaded before its loop.
                around = self._loops.around(op.block)[type(op) is Phi :]
                copies = prod(self._loops.copies[cycle] for cycle in around)
                self._costs[op] = Cost(instructions * copies, moves * copies)
        routines = {op.opcode[0] for op in ops if model.calls_routine(op)}
        once = [*[_KERNEL] * function.is_kernel, *[_DIVISION_ROUTINE] * len(routines)]
        self.instructions: int = sum(c.instructions for c in (*once, *self._costs.values()))
        self.moves: int = sum(c.moves for c in (*once, *self._costs.values()))
        self.weighted: int = sum(c.instructions for c in once) + sum(
            c.instructions * LOOP_WEIGHT ** self.depth(op.block) for op, c in self._costs.items()
        )

    def of(self, op: Instruction) -> Cost:
        """What one instruction costs, in all the copies that unrolling makes of it.

        That is nothing if it becomes part of another, as a region does that is an operand.
        """
        return self._costs.get(op, Cost())

    def depth(self, block: Block) -> int:
        """The loops around a block that are still loops in the Gen code."""
        return sum(cycle not in self._loops.trips for cycle in self._loops.around(block))


@analysis("module")
def gen_cost(function: Function, target: Target | None = None) -> GenCost:
    """Estimate the Gen code of a function, without its callees.

    With no `target`, it takes the one that the IR names, or else XeHPC.
    """
    return GenCost(function, target)
