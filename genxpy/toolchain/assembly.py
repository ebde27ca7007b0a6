"""Reads the loops of Gen assembly."""

from __future__ import annotations

import re

from genxpy.analysis.cfg.graph import NONE, Graph, Nest
from genxpy.analysis.cost.functions import LOOP_WEIGHT

_PREDICATE = re.compile(r"\([^)]*f\d[^)]*\)")
_LEAVES = re.compile(r"(\(W\)\s*)?(jmpi|ret)\b")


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
