"""Summarize a module in the terminal, or draw it: a region's lanes, a web page, or a graph.

examples:
  genxpy show kernel.ll                       kernels, groups, pressure and intrinsics
  genxpy show kernel.ll --line 14             the lanes of the region on that line
  genxpy show kernel.ll --html kernel.html    one page with the IR, findings and pictures
  genxpy show kernel.cpp --report gpu.json --html kernel.html
  genxpy show kernel.ll --dot | dot -Tsvg -o kernel.svg
"""

from __future__ import annotations

import argparse
import sys
from collections.abc import Sequence

from genxpy import files
from genxpy.cli.inputs import add_input_options, load_input
from genxpy.cli.outputs import check_outputs, write_output
from genxpy.diagnostics import GenxpyError, Location, did_you_mean, printable
from genxpy.formats import text as reader
from genxpy.framework import audit
from genxpy.genx import Target
from genxpy.ir import Call, Function, Module, RegionCall
from genxpy.ir.containers.collector import paused
from genxpy.view.dot import dot_text
from genxpy.view.grid import grid_text, picture
from genxpy.view.page import page_html
from genxpy.view.reports import read_report
from genxpy.view.summary import register_bytes, summary_text, title


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", nargs="?", metavar="FILE", help="see `genxpy list formats`; - is stdin")
    add("--line", type=int, metavar="N", help="draw the lanes of the region on this line")
    add("--html", metavar="OUT", help="write one self-contained web page")
    add("--report", metavar="JSON", help="put the findings of `exec --report` on the page too")
    add("--dot", nargs="?", const="-", metavar="OUT", help="write the control flow for Graphviz")
    add("--function", metavar="NAME", help="show only this function")
    add("--target", metavar="T", help="a platform or device; by default, the module's own")
    add_input_options(parser)


@paused()
def main(args: argparse.Namespace) -> int:
    if args.file is None and args.dot not in (None, "-"):  # `show --dot FILE`
        args.file, args.dot = args.dot, "-"
    if args.report is None and (args.file or "").lower().endswith(".json"):
        args.file, args.report = None, args.file
    if args.file is None and args.report is None:
        raise GenxpyError("name a FILE to show", notes=["see `genxpy show --help`"])
    if args.report is not None and args.html is None:
        raise GenxpyError("a report is shown on the page; add --html OUT")
    check_outputs(args, args.html, args.dot, inputs=[args.file, args.report])
    reported = read_report(files.read_bytes(args.report), args.report) if args.report else []
    module = reader.parse("", args.report) if args.file is None else load_input(args.file, args)
    if module.source_line(1) is None:  # it was not read from text, so it has no lines to point at
        module = reader.parse(str(module), module.path, module.host)
    target = module.catalogue.target(args.target) if args.target else None
    functions = _chosen(module, args.function)
    if args.line is not None:
        _write("-", _region_text(module, args.line, target))
    if args.dot is not None:
        _write(args.dot, dot_text(functions))
    if args.html is not None:
        findings = audit(module, target)
        if args.function:
            names = {name for f in functions for name in (f.name, title(f))}
            findings = [found for found in findings if found.function in names]
        _write(args.html, page_html(module, functions, [*reported, *findings], target))
    if args.line is None and args.dot is None and args.html is None:
        _write("-", summary_text(module, functions, target))
    return 0


def _write(path: str, text: str) -> None:
    write_output(path, text.encode("utf-8", "replace"))
    if path != "-":
        print(f"wrote {printable(path)}", file=sys.stderr)


def _chosen(module: Module, name: str | None) -> Sequence[Function]:
    """By its symbol, or by its name as it is shown."""
    functions = module.definitions
    if name is None:
        return functions
    if found := [f for f in functions if name in (f.name, f.label, title(f))]:
        return found
    near = did_you_mean(name, map(title, functions))
    raise GenxpyError(f"no function '{name}' is defined{near}", Location(module.path))


def _region_text(module: Module, line: int, target: Target | None) -> str:
    ops = [op for function in module.definitions for op in function.instructions]
    regions = [op for op in ops if isinstance(op, RegionCall) and op.line]
    rows = []
    for op in [op for op in regions if op.line == line]:
        drawn = picture(op, register_bytes(target or op.function.target or module.target))
        rows += [f"{Location(module.path, line)}: {op.label} {drawn.title}"]
        rows += [f"{line:5} | {(module.source_line(line) or '').rstrip()}", ""]
        rows += [f"  {row}".rstrip() for row in grid_text(drawn)]
    if rows:
        return "\n".join(map(printable, rows)) + "\n"
    near = sorted(sorted({op.line or 0 for op in regions}, key=lambda n: (abs(n - line), n))[:5])
    note = f"the nearest are on lines {', '.join(map(str, near))}" if near else "the file has none"
    if any(op.line == line and isinstance(op, Call) and op.has_trait("moves-lanes") for op in ops):
        note = "this call's lanes are not known; `genxpy audit` says why"
    text = module.source_line(line) if line > 0 else None
    place = Location(module.path, None if text is None else line)
    raise GenxpyError(f"line {line} holds no region that can be drawn", place, text, [note])
