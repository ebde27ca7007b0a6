"""Control-flow graphs in Graphviz's language, coloured by divergence."""

from __future__ import annotations

from collections.abc import Iterable

from genxpy.analysis.source.demangle import demangle
from genxpy.diagnostics import printable
from genxpy.ir import Function
from genxpy.view.flow import DIVERGENT, flow
from genxpy.view.terminal import counted

# Graphviz reads entities and backslash escapes in a plain label too.
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})
_LONGEST_LINE = 200


def dot_text(functions: Iterable[Function]) -> str:
    lines = ["digraph {", '  node [shape=box, style="filled,rounded", fontname="monospace"];']
    for number, function in enumerate(functions):
        shades, arrows = flow(function)
        name = {block: f"f{number}b{index}" for index, block in enumerate(shades)}
        lines.append(f"  subgraph cluster_{number} {{")
        lines.append(f"    label={_label(demangle(function.name or function.label))};")
        for block, shade in shades.items():
            size = counted(len(block.instructions), "instruction")
            label = _label(block.label, size, shade.meaning)
            colours = f'fillcolor="{shade.fill}", color="{shade.stroke}"'
            lines.append(f"    {name[block]} [label={label}, {colours}];")
        for source, target, label, is_back in arrows:
            style = [f'label="{label}"'] * bool(label) + ["style=dashed"] * is_back
            style += [f'color="{DIVERGENT.stroke}"'] * (shades[source] is DIVERGENT)
            lines.append(f"    {name[source]} -> {name[target]} [{', '.join(style)}];")
        lines.append("  }")
    return "\n".join([*lines, "}", ""]).replace(" [];\n", ";\n")


def _label(*rows: str) -> str:
    return (
        '"' + "\\n".join([printable(row)[:_LONGEST_LINE].translate(_ESCAPES) for row in rows]) + '"'
    )
