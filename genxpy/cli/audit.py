"""Find mistakes in kernels. Findings go to stdout, and a summary to stderr.

An error is certain when its line runs, a warning is likely, and a note is merely possible.
`; genxpy: ignore[RULE]` on a line silences a rule there. `genxpy list rules` shows the rules.

examples:
  genxpy audit kernel.ll --target pvc
  genxpy audit dumps/ -j 8 --format sarif -o audit.sarif
  genxpy audit dumps/ --write-baseline known.json        then: --baseline known.json
"""

from __future__ import annotations

import argparse
import io
import sys
from collections import Counter
from dataclasses import replace
from importlib import import_module

from genxpy import files
from genxpy.batch.auditing import Inspect
from genxpy.cli.baseline import Baseline
from genxpy.cli.configuration import Configuration, add_configuration_options, configuration_of
from genxpy.cli.inputs import add_input_options, cxxflags_of, plugins_of
from genxpy.cli.many_files import add_batch_options, outcomes, sources_of
from genxpy.cli.outputs import check_outputs
from genxpy.diagnostics import Diagnostic, GenxpyError, Location
from genxpy.framework.options import summary_of
from genxpy.framework.plugins.registry import Registry
from genxpy.framework.running.audits import build_rules
from genxpy.view.reports import Report
from genxpy.view.terminal import counted, show

_FORMATS = {
    "text": ("genxpy.view.reports", "Report"),
    "json": ("genxpy.view.reports", "JsonReport"),
    "sarif": ("genxpy.view.sarif", "SarifReport"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="+", metavar="PATH", help="a file or a folder; see `genxpy list formats`")
    add("--target", metavar="T", help="a platform or device; by default, the module's own")
    add("--format", choices=_FORMATS, default="text")
    add("-o", "--output", metavar="OUT", help="write the report here")
    add("--select", action="append", metavar="A,B", help="run only these rules")
    add("--ignore", action="append", default=[], metavar="A,B", help="leave these rules out")
    add("--notes", action="store_true", help="show notes too")
    add_configuration_options(parser)
    add_input_options(parser)
    add_batch_options(parser)


def main(args: argparse.Namespace) -> int:
    config = configuration_of(args, args.paths)
    task = _task(args, config)
    known = args.write_baseline or args.baseline or config.baseline
    sources = sources_of(args)
    read = [config.path, None if args.write_baseline else known, *(s.path for s in sources)]
    check_outputs(args, args.output, args.write_baseline, inputs=read)
    baseline = Baseline(known, must_exist=not args.write_baseline) if known else None
    held = io.StringIO() if args.output not in (None, "-") else None
    rules = {name: summary_of(plugins_of(args).find_rule(name)) for name in task.rules}
    module, name = _FORMATS[args.format]
    report: Report = getattr(import_module(module), name)(held or sys.stdout, rules)
    tally: Counter[str] = Counter()
    failures: list[Diagnostic] = []
    status = 0
    with outcomes(task, sources, args) as results:
        for source, outcome in results:
            if outcome.failure:
                failures.append(outcome.failure.diagnostic)
                status = max(status, outcome.failure.status)
                continue
            findings = outcome.value
            if baseline:
                if args.write_baseline:
                    baseline.record(source.path, findings, task.rules)
                findings = baseline.new_among(source.path, findings)
                tally["known"] += len(outcome.value) - len(findings)
            shown = [f for f in findings if f.severity != "note" or args.notes or config.notes]
            tally.update(finding.severity for finding in shown)
            tally["hidden"] += len(findings) - len(shown)
            report.add(shown)
    report.finish(failures)
    if held is not None:
        files.write_atomically(args.output, held.getvalue().encode("utf-8", "backslashreplace"))
    if baseline and args.write_baseline:
        baseline.write()
    sys.stdout.flush()
    show(_summary(tally, len(sources), len(failures), known), sys.stderr)
    return max(status, int(tally["error"] + tally["warning"] > 0))


def _task(args: argparse.Namespace, config: Configuration) -> Inspect:
    """Every name is checked here, so that a mistake is reported once and not once a file."""
    plugins = plugins_of(args)
    config = _for_the_audit(config, plugins)
    try:
        build_rules(plugins, config.select, config.ignore, config.rules)
        if config.target is not None:
            plugins.catalogue.target(config.target)
    except GenxpyError as error:
        error.diagnostic = replace(error.diagnostic, location=Location(config.path))
        raise
    target = config.target if args.target is None else args.target
    if target is not None:
        plugins.catalogue.target(target)
    # A rule that the command line asks for runs, whatever the file ignores.
    select = ",".join(args.select) if args.select else config.select
    ignore = ",".join([*args.ignore, *(() if args.select else config.ignore)])
    names = tuple(rule.name for rule in build_rules(plugins, select, ignore, config.rules))
    if not names:
        raise GenxpyError("no rule is left to run", notes=["see --select, --ignore and --config"])
    return Inspect(names, target, config.rules, cxxflags_of(args))


def _for_the_audit(config: Configuration, plugins: Registry) -> Configuration:
    """Without the rules that only `exec` has."""
    if all(name in plugins.rules for name in (*(config.select or ()), *config.ignore)):
        return config
    from genxpy.cli.run_findings import run_time_rules

    others = run_time_rules(plugins).keys() - plugins.rules.keys()
    select = [name for name in config.select or () if name not in others]
    return config._replace(
        select=select or (None if config.select else config.select),
        ignore=[name for name in config.ignore if name not in others],
    )


def _summary(tally: Counter[str], total: int, failed: int, baseline: str | None) -> str:
    found = [counted(tally[kind], kind) for kind in ("error", "warning", "note") if tally[kind]]
    parts = [f"{', '.join(found) or 'no findings'} in {counted(total - failed, 'file')}"]
    if failed == total:
        parts.clear()
    if failed:
        parts.append(f"{counted(failed, 'file')} could not be audited")
    if tally["known"]:
        parts.append(f"{tally['known']:,} known to {baseline}")
    if tally["hidden"]:
        parts.append(f"{counted(tally['hidden'], 'note')} hidden (--notes shows them)")
    return "; ".join(parts)
