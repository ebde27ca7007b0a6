"""`region-stats`: a report of the regions in each function, and of their commonest shapes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence

from genxpy.framework import Pass
from genxpy.genx import Target
from genxpy.ir import Module, RdRegion, RegionCall, WrRegion

_COLUMNS: dict[str, Callable[[RegionCall], bool]] = {
    "reads": lambda op: isinstance(op, RdRegion),
    "writes": lambda op: isinstance(op, WrRegion),
    "variable": lambda op: op.region.indices is None,
    "multi-indirect": lambda op: op.is_multi_indirect,
    "masked": lambda op: isinstance(op, WrRegion) and op.is_masked,
}


class RegionStats(Pass):
    """Count region reads and writes, by function and by shape. It changes nothing."""

    name = "region-stats"
    shapes: int = 5
    """How many of the commonest shapes to list."""
    target: Target | None = None
    """Count hardware moves for this target. By default, the module's own, if it has one."""

    def run(self, module: Module) -> None:
        target = self.target or module.target
        rows: list[Sequence[object]] = []
        total: Counter[str] = Counter()
        shapes: Counter[tuple[str, int, str]] = Counter()
        columns = [*_COLUMNS, *([f"{target} moves"] if target else [])]
        for function in module.definitions:
            ops = [op for op in function.instructions if isinstance(op, RegionCall)]
            counts = [sum(map(holds, ops)) for holds in _COLUMNS.values()]
            if target:
                counts.append(_moves(ops, target))
            if ops:
                rows.append([function.label, *counts])
                total.update(dict(zip(columns, counts, strict=True)))
            shapes.update((str(op.region), op.region.count, str(op.type.scalar)) for op in ops)
        for column in _COLUMNS:
            self.count(column, total[column])
        self._table([["function", *columns], *rows, ["total", *[total[c] for c in columns]]])
        if common := shapes.most_common(max(self.shapes, 0)):
            self.print()
            listed = [[shape, f"{count} x {element}", n] for (shape, count, element), n in common]
            self._table([["shape", "lanes", "regions"], *listed])

    def _table(self, rows: Sequence[Sequence[object]]) -> None:
        cells = [[str(cell) for cell in row] for row in rows]
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        for first, *rest in cells:
            self.print("  ".join([first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])]))


def _moves(ops: list[RegionCall], target: Target) -> int:
    alike = Counter((op.region, isinstance(op, WrRegion)) for op in ops)
    return sum(n * len(r.moves(target.grf_bytes, write=write)) for (r, write), n in alike.items())
