"""Reads the loops of Gen assembly, and what each line of source costs in it."""

from __future__ import annotations

import re
from typing import NamedTuple

from genxpy.analysis.cfg.graph import NONE, Graph, Nest
from genxpy.analysis.cost.functions import LOOP_WEIGHT

_PREDICATE = re.compile(r"\([^)]*f\d[^)]*\)")
_LEAVES = re.compile(r"(\(W\)\s*)?(jmpi|ret)\b")
_LINE = re.compile(r"// Line (\d+)")
_MOVE = re.compile(r"(\([^)]*\)\s*)?movi?\s")
_SPILL = re.compile(r"//.*\b(spill|fill)\b")


class LineCost(NamedTuple):
    instructions: int = 0
    moves: int = 0
    spills: int = 0
    """The messages that spill a register, or fill it again."""
    depth: int = 0
    """The most loops around any of its instructions."""

    def plus(self, other: LineCost) -> LineCost:
        instructions, moves, spills, _ = (a + b for a, b in zip(self, other, strict=True))
        return LineCost(instructions, moves, spills, max(self.depth, other.depth))


def line_costs(assembly: str) -> dict[int, LineCost]:
    """By the numbers in its `// Line` comments. What stands before the first is on line 0."""
    costs: dict[int, LineCost] = {}
    number, instructions = 0, iter(loop_depths(assembly))
    for line in assembly.splitlines():
        if found := _LINE.match(line):
            number = int(found[1])
        elif (code := line.partition("//")[0].strip()) and not code.endswith(":"):
            spills = "send" in code and bool(_SPILL.search(line))
            one = LineCost(1, bool(_MOVE.match(code)), spills, next(instructions)[1])
            costs[number] = costs.get(number, LineCost()).plus(one)
    return costs


def loop_depths(assembly: str) -> list[tuple[str, int]]:
    """Each instruction of one kernel, with the number of loops around it in its subroutine."""
    lines: list[str] = []
    labels: dict[str, int] = {}
    for line in assembly.splitlines():
        if (code := line.partition("//")[0].strip()).endswith(":"):
            labels[code[:-1]] = len(lines)
        elif code:
            lines.append(code)
    successors = []
    for number, code in enumerate(lines):
        ends = "EOT" in code or (_LEAVES.match(code) and not _PREDICATE.match(code))
        named = [labels[word] for word in code.split() if word in labels]
        successors.append(named + [number + 1] * (not ends))
    nest = Nest(Graph([*successors, []]))
    depths = {NONE: 0}
    for node in nest.order:
        depths[node] = depths[nest.parent[node]] + (node in nest.entries)
    return [(code, depths.get(number, 0)) for number, code in enumerate(lines)]


def weighted_count(assembly: str) -> int:
    """The instructions, with each counted 8 times for each loop around it."""
    return sum(LOOP_WEIGHT**depth for _, depth in loop_depths(assembly))
