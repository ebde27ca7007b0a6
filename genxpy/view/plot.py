"""Draws a function's register pressure as SVG."""

from __future__ import annotations

from genxpy.analysis import register_pressure
from genxpy.genx import Target
from genxpy.ir import Function
from genxpy.view.summary import register_count

_MOST_COLUMNS = 800
_HEIGHT = 100


def pressure_html(function: Function, target: Target | None) -> str:
    """In the order of the file. A column of several instructions shows the highest of them."""
    pressure, limit = register_pressure(function, target), register_count(target)
    points = [(pressure.after.get(op, 0), op.line or 0) for op in function.instructions]
    step = -(-len(points) // _MOST_COLUMNS)
    columns = [max(points[at : at + step]) for at in range(0, len(points), step)]
    # The limit is drawn only where it is near enough to leave the curve readable.
    near = pressure.registers * 3 >= limit
    top = 1.12 * max(pressure.peak, limit * pressure.grf_bytes * near, 1)
    heights = [round(_HEIGHT * (1 - size / top), 1) for size, _ in columns]
    outline = "".join([f"V{height}h1" for height in heights])
    level = round(_HEIGHT * (1 - limit * pressure.grf_bytes / top), 1)
    rule = f'<path class="limit" d="M0 {level}H{len(columns)}"/>' * near
    line = pressure.at.line if pressure.at else function.line
    lines = ",".join([str(line) for _, line in columns])
    over = " over" * (pressure.registers > limit)
    return (
        f'<p>Register pressure: <a class="peak{over}" href="#L{line}">{pressure.registers} of '
        f"{limit} registers</a> of {pressure.grf_bytes} bytes at the peak</p>"
        f'<svg class="plot" role="img" aria-label="register pressure" data-lines="{lines}" '
        f'viewBox="0 0 {len(columns)} {_HEIGHT}" preserveAspectRatio="none">'
        f'<path class="area" d="M0 {_HEIGHT}{outline}V{_HEIGHT}z"/>{rule}'
        f'<path class="cursor" d="M0 0v{_HEIGHT}"/></svg>'
    )
