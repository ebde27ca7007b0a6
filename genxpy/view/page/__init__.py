"""One self-contained HTML page for a module: IR, source, findings, lanes, flow and pressure.

All that comes from a file goes through `markup`, and the scripts only ever set text.
"""

from __future__ import annotations

from base64 import b64encode
from collections import Counter
from collections.abc import Sequence
from hashlib import sha256
from importlib.resources import files
from string import Template

from genxpy.analysis import function_groups
from genxpy.diagnostics import Diagnostic
from genxpy.genx import Target
from genxpy.ir import Function, Module
from genxpy.view.flow import SHADES
from genxpy.view.graph import graph_svg
from genxpy.view.page import markup
from genxpy.view.page.facts import BAR_STEPS, Facts
from genxpy.view.page.findings import Findings
from genxpy.view.page.listing import Listing
from genxpy.view.page.sources import Sources
from genxpy.view.plot import pressure_html
from genxpy.view.summary import title
from genxpy.view.terminal import counted

_SCRIPTS = ("listing.js", "names.js", "panes.js", "detail.js", "search.js", "selection.js")


def page_html(
    module: Module,
    functions: Sequence[Function],
    findings: Sequence[Diagnostic],
    target: Target | None,
) -> str:
    """A finding that is of another file, such as a program's, is placed by its `origin`."""
    known, sources = target or module.target, Sources()
    targets = {function: target or function.target or known for function in functions}
    facts = Facts(sources)
    for function in functions:
        facts.add(function, targets[function])
    placed = Findings(module, findings, sources)
    listing = Listing(module, facts.classes, placed.by_line)
    script = '"use strict";\n' + "".join(map(_asset, _SCRIPTS))
    severities: Counter[str] = Counter(finding.severity for finding in findings)
    shades = [f".{s.name}{{--fill:{s.fill};--stroke:{s.stroke}}}" for s in SHADES]
    bars = [f".p{n}{{--bar:{n * 100 // BAR_STEPS}%}}" for n in range(BAR_STEPS + 1)]
    has = {"has-source": sources.files, "has-debug": listing.folded, "no-ir": not module.globals}
    return Template(_asset("page.html")).substitute(
        name=markup.text(module.path or "module"),
        target=markup.text(f"target {known}" if known else "no target"),
        layout=" ".join(name for name, holds in has.items() if holds),
        totals="".join(
            f'<span class="badge {severity}">{counted(severities[severity], severity)}</span>'
            for severity in ("error", "warning", "note")
            if severities[severity]
        ),
        functions=_function_list(module, functions),
        findings=placed.list_html(),
        code=listing.html,
        folded=counted(listing.folded, "line"),
        files=sources.options_html(),
        sources=markup.panels(sources.panels_html(placed.by_place)),
        plots=markup.panels([pressure_html(f, targets[f]) for f in functions]),
        graphs=markup.panels([graph_svg(function) for function in functions]),
        legend="".join([f'<span class="{s.name}">{s.meaning}</span>' for s in SHADES[:3]]),
        data=markup.json({**facts.data(), **sources.data(), "findings": placed.data}),
        style="\n".join([_asset("page.css"), *shades, *bars]),
        script=script,
        digest=b64encode(sha256(script.encode()).digest()).decode(),
    )


def _asset(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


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
        about = markup.text(f"{roles.get(function, 'function')}, {size}")
        name = markup.text(title(function))
        rows.append(f'<a href="#L{function.line}" title="{name}"><b>{name}</b>{about}</a>')
    return "".join(rows) or "<p>No function is defined.</p>"
