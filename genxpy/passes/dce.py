"""`dce`: erases the instructions that no effect depends on."""

from __future__ import annotations

from genxpy.framework import Pass, is_removable
from genxpy.ir import Function, Instruction, Module, erase_all


class DeadCodeElimination(Pass):
    """Erase instructions whose results nothing needs, dead cycles of phis too."""

    name = "dce"

    def run(self, module: Module) -> None:
        for function in module.definitions:
            if dead := _dead_instructions(function):
                erase_all(reversed(dead))
                self.count("erased", len(dead))


def _dead_instructions(function: Function) -> list[Instruction]:
    """A debug intrinsic only mentions its value, so it stays and keeps nothing alive."""
    instructions = function.instructions
    unproven = dict.fromkeys(instructions)

    # Users mostly follow their operands. Going backwards, most instructions are thus known to be
    # needed before their turn comes, and their effects need no look-up.
    for root in reversed(instructions):
        if root not in unproven or is_removable(root):
            continue
        del unproven[root]
        stack = [root]
        while stack:
            for operand in stack.pop().operands:
                if operand in unproven:
                    del unproven[operand]
                    stack.append(operand)
    return list(unproven)
