"""One self-contained HTML page for a module: IR, findings, lanes, control flow and pressure.

All that comes from the file goes through `_text` or `_json`, and the script only ever sets text.
"""

from __future__ import annotations

import json
from base64 import b64encode
from collections import Counter
from collections.abc import Sequence
from hashlib import sha256
from html import escape
from importlib.resources import files
from string import Template
from typing import Any

from genxpy.analysis import function_groups, register_pressure, uniformity
from genxpy.analysis.source.location import source_location
from genxpy.diagnostics import Diagnostic, printable
from genxpy.genx import Target
from genxpy.ir import Function, Module, RegionCall, Value
from genxpy.view.flow import SHADES
from genxpy.view.graph import graph_svg
from genxpy.view.grid import Picture, picture
from genxpy.view.plot import pressure_html
from genxpy.view.summary import register_bytes, register_count, title
from genxpy.view.terminal import counted

_CHUNK = 100  # lines; the browser lays out only the chunks that are in sight
_BAR_STEPS = 20


def page_html(
    module: Module,
    functions: Sequence[Function],
    findings: Sequence[Diagnostic],
    target: Target | None,
) -> str:
    facts = _Facts()
    targets = {function: target or function.target or module.target for function in functions}
    for function in functions:
        facts.add(function, targets[function])
    script = _asset("page.js")
    severities: Counter[str] = Counter(finding.severity for finding in findings)
    shades = [f".{s.name}{{--fill:{s.fill};--stroke:{s.stroke}}}" for s in SHADES]
    bars = [f".p{n}{{--bar:{n * 100 // _BAR_STEPS}%}}" for n in range(_BAR_STEPS + 1)]
    known = target or module.target
    return Template(_asset("page.html")).substitute(
        name=_text(module.path or "module"),
        target=_text(f"target {known}" if known else "no target"),
        totals="".join(
            f'<span class="badge {severity}">{counted(severities[severity], severity)}</span>'
            for severity in ("error", "warning", "note")
            if severities[severity]
        ),
        functions=_function_list(module, functions),
        findings=_finding_list(findings),
        code=_code(module, facts.classes, findings),
        plots=_panels([pressure_html(function, targets[function]) for function in functions]),
        graphs=_panels([graph_svg(function) for function in functions]),
        legend="".join([f'<span class="{s.name}">{s.meaning}</span>' for s in SHADES[:3]]),
        data=_json(facts.data(functions)),
        style="\n".join([_asset("page.css"), *shades, *bars]),
        script=script,
        digest=b64encode(sha256(script.encode()).digest()).decode(),
    )


def _asset(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


def _text(text: str) -> str:
    return escape(printable(text))


def _json(data: object) -> str:
    return json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")


class _Facts:
    """What the page says of each line."""

    def __init__(self) -> None:
        self.classes: dict[int, str] = {}
        self.lines: dict[int, list[Any]] = {}
        """Live bytes; then the numbers of a reason, a picture and a source line, or null."""
        self.reasons: dict[Value, tuple[int, str, Value | None, int | None]] = {}
        self.pictures: dict[Picture, int] = {}
        self.origins: dict[str, int] = {}
        self.registers: list[int] = []

    def add(self, function: Function, target: Target | None) -> None:
        facts, pressure = uniformity(function), register_pressure(function, target)
        size = register_bytes(target)
        self.registers.append(size)
        full = max(pressure.peak, size * register_count(target))
        ops = function.instructions
        for value in (*function.arguments, *ops):
            if reason := facts.reason(value):
                line = getattr(value, "line", function.line)
                self.reasons[value] = (
                    len(self.reasons),
                    printable(reason.text),
                    reason.cause,
                    line,
                )
        for op in ops:
            live = pressure.after.get(op, 0)
            drawn = picture(op, size) if isinstance(op, RegionCall) else None
            origin = source_location(op) if "dbg" in op.metadata else None
            self.lines[op.line or 0] = [
                live,
                self.reasons[op][0] if op in self.reasons else None,
                drawn and self.pictures.setdefault(drawn, len(self.pictures)),
                origin and self.origins.setdefault(printable(str(origin)), len(self.origins)),
            ]
            words = [f"p{-(-live * _BAR_STEPS // full)}", *["region"] * bool(drawn)]
            if op in self.reasons:
                words.append("differs" if facts.is_known_divergent(op) else "doubtful")
            self.classes[op.line or 0] = " ".join(words)

    def data(self, functions: Sequence[Function]) -> dict[str, Any]:
        numbers: dict[Value | None, int] = {value: row[0] for value, row in self.reasons.items()}
        reasons = [
            [text, line, numbers.get(cause)] for _, text, cause, line in self.reasons.values()
        ]
        return {
            "functions": [
                [function.line, function.blocks[-1].terminator.line, size]
                for function, size in zip(functions, self.registers, strict=True)
            ],
            "lines": self.lines,
            "reasons": reasons,
            "pictures": [_compact(drawn) for drawn in self.pictures],
            "origins": list(self.origins),
        }


def _compact(drawn: Picture) -> dict[str, Any]:
    rows = [
        [row.register, " ".join([f"{kind}{'' if n is None else n}" for kind, n in row.cells])]
        for row in drawn.rows
    ]
    return drawn._asdict() | {"rows": rows}


def _panels(contents: list[str]) -> str:
    """One for each function. The script shows that of the line in hand."""
    return "".join([f"<div{' hidden' * bool(n)}>{html}</div>" for n, html in enumerate(contents)])


def _function_list(module: Module, functions: Sequence[Function]) -> str:
    roles: dict[Function, str] = {}
    for group in function_groups(module):
        for member in group.functions[1:]:
            roles[member] = (
                "subroutine of several" if member in roles else f"subroutine of {title(group.head)}"
            )
        roles[group.head] = "stack call" if group.is_subgroup else "kernel"
    rows = []
    for function in functions:
        size = counted(len(function.instructions), "instruction")
        about = f"{roles.get(function, 'function')}, {size}"
        name = _text(title(function))
        rows.append(f'<a href="#L{function.line}" title="{name}"><b>{name}</b>{_text(about)}</a>')
    return "".join(rows) or "<p>No function is defined.</p>"


def _message(finding: Diagnostic) -> str:
    return _text(finding.message + f" ({finding.count} times)" * (finding.count > 1))


def _finding_list(findings: Sequence[Diagnostic]) -> str:
    def links(notes: bool) -> list[str]:
        return [
            f'<a class="{found.severity}" href="#L{found.line or 1}">'
            f"<b>{_text(found.rule or '')} <i>line {found.line or 1}</i></b>{_message(found)}</a>"
            for found in findings
            if (found.severity == "note") == notes
        ]

    serious, notes = "".join(links(False)) or "<p>No error or warning.</p>", links(True)
    heading = f"<summary>{counted(len(notes), 'note')}</summary>"
    return serious + f'<details id="notes">{heading}{"".join(notes)}</details>' * bool(notes)


def _code(module: Module, classes: dict[int, str], findings: Sequence[Diagnostic]) -> str:
    remarks: dict[int, str] = {}
    for found in findings:
        rows = [*found.notes, *[f"from {found.origin}"] * bool(found.origin)]
        head = f"<b>{found.severity}:</b> {_message(found)} [{_text(found.rule or '')}]"
        body = "\n".join([head, *map(_text, rows)])
        line = found.line or 1
        remarks[line] = remarks.get(line, "") + f'<aside class="{found.severity}">{body}</aside>'
    lines: list[str] = []
    while (text := module.source_line(number := len(lines) + 1)) is not None:
        kind = f' class="{classes[number]}"' if number in classes else ""
        row = f'<div id="L{number}"{kind}><i>{number}</i><code>{_text(text.rstrip())}</code></div>'
        lines.append(row + remarks.get(number, ""))
    starts = range(0, len(lines), _CHUNK)
    return "".join(
        ["<section>" + "\n".join(lines[at : at + _CHUNK]) + "</section>" for at in starts]
    )
