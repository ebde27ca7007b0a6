"""Draws a control-flow graph as SVG: blocks in ranks, and long edges in channels at the sides."""

from __future__ import annotations

from html import escape

from genxpy.analysis import cycles
from genxpy.diagnostics import printable
from genxpy.ir import Block, Function
from genxpy.view.flow import DIVERGENT, Arrow, Flow, flow
from genxpy.view.terminal import counted

_HEIGHT, _PITCH = 22, 52
_LETTER, _PADDING, _GAP, _CHANNEL = 7, 14, 14, 9
_LONGEST_NAME = 18
_FARTHEST = 60 * _CHANNEL  # past this, channels overlap rather than widen the picture


def graph_svg(function: Function) -> str:
    return _Drawing(function, flow(function)).svg()


def _ranks(function: Function, graph: Flow) -> dict[Block, int]:
    """Each block is below all that go to it, and what follows a cycle is below all of the cycle."""
    forest = cycles(function)
    sources: dict[Block, list[Block]] = {block: [] for block in graph.shades}
    for arrow in graph.arrows:
        sources[arrow.target] += [arrow.source] * (not arrow.is_back)
    ranks: dict[Block, int] = {}
    floor, bottom, previous = 0, -1, None
    for block, above in sources.items():
        if previous and (cycle := forest.innermost(previous)) and block not in cycle:
            floor = bottom + 1
        ranks[block] = max([floor, *[ranks[source] + 1 for source in above]])
        bottom, previous = max(bottom, ranks[block]), block
    return ranks


class _Drawing:
    def __init__(self, function: Function, graph: Flow) -> None:
        self.graph = graph
        self.rank = _ranks(function, graph)
        self.names = {block: _shortened(printable(block.label)) for block in graph.shades}
        self.width = {b: len(name) * _LETTER + _PADDING for b, name in self.names.items()}
        rows: list[list[Block]] = [[] for _ in range(max(self.rank.values()) + 1)]
        for block, rank in self.rank.items():
            rows[rank].append(block)
        self.x: dict[Block, int] = {}
        """Of each block's middle. Rows are centred on 0."""
        halves = []
        for row in rows:
            halves.append(sum([self.width[block] + _GAP for block in row]) // 2)
            left = -halves[-1]
            for block in row:
                self.x[block] = left + (self.width[block] + _GAP) // 2
                left += self.width[block] + _GAP
        self.reach = {False: halves, True: list(halves)}
        """How far each rank is taken up: on the right, and on the left, where back edges go."""
        self.channels: dict[tuple[Block, bool], int] = {}
        self._lay_channels(max(halves) + _FARTHEST)

    def _is_long(self, arrow: Arrow) -> bool:
        return arrow.is_back or self.rank[arrow.target] != self.rank[arrow.source] + 1

    def _lay_channels(self, limit: int) -> None:
        """Edges to one block share a channel, and short channels lie inside long ones."""
        spans: dict[tuple[Block, bool], tuple[int, int]] = {}
        for arrow in filter(self._is_long, self.graph.arrows):
            low, high = sorted((self.rank[arrow.source], self.rank[arrow.target]))
            low, high = (low, high + 1) if arrow.is_back else (low + 1, high)
            old = spans.get(key := (arrow.target, arrow.is_back), (low, high))
            spans[key] = min(low, old[0]), max(high, old[1])
        for key, (low, high) in sorted(spans.items(), key=lambda pair: pair[1][1] - pair[1][0]):
            reach = self.reach[key[1]]
            x = limit
            if reach[(low + high) // 2] < limit:
                x = min(limit, max(reach[low:high], default=0) + _CHANNEL)
                reach[low:high] = [x] * (high - low)
            self.channels[key] = -x if key[1] else x

    def svg(self) -> str:
        left = max([*self.reach[True], *[-x for x in self.channels.values()]]) + _CHANNEL
        width = left + max([*self.reach[False], *self.channels.values()]) + _CHANNEL
        height = len(self.reach[True]) * _PITCH
        box = f'width="{width}" height="{height}" viewBox="{-left} -16 {width} {height}"'
        parts = [*map(self._arrow, self.graph.arrows), *map(self._block, self.graph.shades)]
        return (
            f'<svg class="graph" role="img" aria-label="control flow" {box}>{"".join(parts)}</svg>'
        )

    def _arrow(self, arrow: Arrow) -> str:
        source, target = arrow.source, arrow.target
        x0, y0 = self.x[source], self.rank[source] * _PITCH + _HEIGHT
        x1, y1 = self.x[target], self.rank[target] * _PITCH
        if self._is_long(arrow):
            channel = self.channels[target, arrow.is_back]
            x0 += _toward(channel - x0, self.width[source] // 3)
            x1 += _toward(channel - x1, self.width[target] // 3)
            path = f"M{x0} {y0}v8H{channel}V{y1 - 13}H{x1}V{y1}"
        else:
            x0, x1 = x0 + _toward(x1 - x0, 6), x1 + _toward(x0 - x1, 6)
            path = f"M{x0} {y0}C{x0} {y0 + 16} {x1} {y1 - 20} {x1} {y1 - 4}v4"
        classes = ["back"] * arrow.is_back + ["divergent"] * (
            self.graph.shades[source] is DIVERGENT
        )
        way = {"T": " if true", "F": " if false"}.get(arrow.label, "")
        tip = escape(f"{self.names[source]} to {self.names[target]}{way}")
        ends = " ".join([str(block.first and block.first.line) for block in (source, target)])
        return (
            f'<path class="{" ".join(classes)}" data-ends="{ends}" d="{path}">'
            f"<title>{tip}</title></path>"
        )

    def _block(self, block: Block) -> str:
        shade, ops, width = self.graph.shades[block], block.instructions, self.width[block]
        x, y = self.x[block], self.rank[block] * _PITCH
        tip = f"{printable(block.label)}: {counted(len(ops), 'instruction')}, {shade.meaning}"
        return (
            f'<g class="{shade.name}" data-line="{ops[0].line}" data-last="{ops[-1].line}">'
            f"<title>{escape(tip)}</title>"
            f'<rect x="{x - width // 2}" y="{y}" width="{width}" height="{_HEIGHT}" rx="5"/>'
            f'<text x="{x}" y="{y + 15}">{escape(self.names[block])}</text></g>'
        )


def _toward(distance: int, most: int) -> int:
    return max(-most, min(most, distance))


def _shortened(name: str) -> str:
    """Names that a compiler made differ at the end."""
    return name if len(name) <= _LONGEST_NAME else f"{name[:7]}…{name[8 - _LONGEST_NAME :]}"
