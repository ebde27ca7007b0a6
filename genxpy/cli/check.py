"""Tell whether AFTER computes what BEFORE does: proved, tested, differs or undecided.

Exit status: 0 if each function is proved or tested, 1 if one differs, 3 if one is undecided.
"""

from __future__ import annotations

import argparse
import json
import sys
from typing import Any

from genxpy.checker.decide import INPUTS, SECONDS, check
from genxpy.checker.verdicts import Verdict, about_callers, reports, tally, worst
from genxpy.cli.inputs import add_input_options, load_input
from genxpy.diagnostics import GenxpyError, printable
from genxpy.files import verify
from genxpy.view.terminal import show

_STATUS = {"differs": 1, "undecided": 3}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("before", metavar="BEFORE", help="the module as it was; - is stdin")
    add("after", metavar="AFTER", help="the module that should refine it")
    add("--ulps", type=int, default=0, metavar="N", help="let floats differ by this much")
    add(
        "--inputs",
        type=int,
        default=INPUTS,
        metavar="N",
        help=f"how many inputs to try where there is no proof (default {INPUTS})",
    )
    add(
        "--timeout",
        type=float,
        default=SECONDS,
        metavar="SECONDS",
        help=f"z3's time for each function; 0 leaves z3 out (default {SECONDS:g})",
    )
    add(
        "--on-purpose",
        action="append",
        default=[],
        metavar="WHAT",
        help="a change to allow: attribute:NAME, metadata:NAME or signature; may be repeated",
    )
    add("--launch", metavar="JSON", help="also try threads of this launch, on its own buffers")
    add("--format", choices=("text", "json"), default="text")
    add_input_options(parser)


def main(args: argparse.Namespace) -> int:
    if args.ulps < 0 or args.inputs < 0 or not 0 <= args.timeout < 1e6:
        raise GenxpyError("--ulps, --inputs and --timeout take a number from 0 up")
    if args.before == args.after == "-":
        raise GenxpyError("only one of BEFORE and AFTER can be stdin")
    before, after = load_input(args.before, args), load_input(args.after, args)
    verify(before)
    verify(after)
    if not before.definitions:
        raise GenxpyError(f"{args.before} defines no function, so there is nothing to check")
    verdicts = check(
        before,
        after,
        ulps=args.ulps,
        inputs=args.inputs,
        seconds=args.timeout,
        changes_on_purpose=args.on_purpose,
        launch=args.launch,
    )
    if args.format == "json":
        print(json.dumps({"version": 1, "verdicts": list(map(_as_json, verdicts))}, indent=2))
    else:
        shown = reports(verdicts)
        for verdict, callers in shown:
            rows = [*str(verdict).split("\n"), *[f"      {row}" for row in about_callers(callers)]]
            show("\n".join(map(printable, rows)), sys.stdout)
        rest = f", and {len(verdicts) - len(shown)} callers" * (len(shown) < len(verdicts))
        show(tally([verdict.outcome for verdict, _ in shown]) + rest, sys.stderr)
    return _STATUS.get(worst(verdicts), 0)


def _as_json(verdict: Verdict) -> dict[str, Any]:
    return {
        "function": verdict.name,
        "verdict": verdict.outcome,
        "reason": verdict.reason,
        "lane": verdict.lane,
        "places": [{"file": p.file, "line": p.line, "message": p.message} for p in verdict.places],
        "input": list(verdict.input),
        "cause": verdict.cause,
    }
