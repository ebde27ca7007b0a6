"""Run a SYCL program, and its child processes, with genxpy as their only GPU.

PROGRAM is an executable built with `icpx -fsycl`, any command that starts such programs, or a C++
source, which is built first. Findings go to stderr. The exit status is the program's if that is
not 0, and else 1 if there was an error or a warning.

examples:
  genxpy exec ./my_tests
  genxpy exec --target dg2 softmax.cpp 4096
  genxpy exec -p my-pass --plugin my.py --report gpu.sarif -- ctest -j 4
"""

from __future__ import annotations

import argparse
import io
import signal
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from genxpy.cli.configuration import Configuration, add_configuration_options, configuration_of
from genxpy.cli.inputs import add_input_options, cxxflags_of, plugins_of
from genxpy.cli.outputs import check_outputs, write_output
from genxpy.device.settings import Settings
from genxpy.diagnostics import Diagnostic, GenxpyError, Location, printable
from genxpy.framework.running.passes import build_passes
from genxpy.view.reports import JsonReport
from genxpy.view.terminal import counted, is_terminal, show


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [options] [--] PROGRAM [ARGS]"
    add = parser.add_argument
    add("command", nargs=argparse.REMAINDER, help=argparse.SUPPRESS)
    add("--target", metavar="T", help="the GPU to be (default: pvc)")
    add("-p", "--passes", action="append", metavar="A,B", help="run these on each module first")
    add(
        "--sanitize", action="append", metavar="A,B",
        help="the checks: all (the default), none, or some of those in `genxpy list sanitizers`",
    )  # fmt: skip
    add("--ignore", action="append", default=[], metavar="A,B", help="leave these rules out")
    add("--shuffle", type=int, metavar="SEED", help="run groups and threads in another order")
    add(
        "--engine",
        choices=("interpreter", "native"),
        help="by default, the quicker for each launch",
    )
    add("--notes", action="store_true", help="show the notes on kernels too")
    add("--report", metavar="FILE", help="write the findings as JSON, or as SARIF to a .sarif")
    add("--record", metavar="DIR", help="save each launch there, for `run` and `check --launch`")
    add(
        "--timeout", type=_seconds, metavar="SECONDS", help="end a process if a launch takes longer"
    )
    add_configuration_options(parser)
    add_input_options(parser)


def parse(
    parser: argparse.ArgumentParser, words: list[str]
) -> tuple[argparse.Namespace, list[str]]:
    """Our options end at the first word that is none; all from there on is the program's."""
    ours, rest = [], list(words)
    while rest and rest[0].startswith("-") and (word := rest.pop(0)) != "--":
        action = parser._option_string_actions.get(word)
        ours.append(f"{word}={rest.pop(0)}" if action and action.nargs != 0 and rest else word)
    args, unknown = parser.parse_known_args(ours)
    args.command = rest
    return args, unknown


def main(args: argparse.Namespace) -> int:
    if not args.command:
        raise GenxpyError("name a program to run", notes=["see `genxpy exec --help`"])
    if sys.platform != "linux":
        raise GenxpyError("exec works on Linux only")
    from genxpy.cli.run_findings import RunFindings
    from genxpy.device.session import Session

    config = configuration_of(args, args.command[:1])
    findings = RunFindings(args, config)
    settings = _settings(args, config)._replace(sanitizers=findings.sanitizers)
    check_outputs(args, args.report, args.write_baseline, inputs=[args.command[0]])
    with _runnable(args) as command, ExitStack() as stack:
        if args.record is not None:
            from genxpy.device.recording import recording_to

            settings = settings._replace(recorder=stack.enter_context(recording_to(args.record)))
        session = Session(settings, findings.add)
        try:
            status = session.run(command)
        finally:
            if args.report:
                _write_report(args.report, findings.reported(), findings.rules)
    tally = findings.finish()
    show(_summary(tally, status, session.has_launched, args), sys.stderr)
    if status:
        return status if status > 0 else 128 - status  # as a shell reports a signal
    return int(tally["error"] + tally["warning"] > 0)


def _seconds(text: str) -> float:
    try:
        if float(text) > 0:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"'{text}' is no positive number")


def _settings(args: argparse.Namespace, config: Configuration) -> Settings:
    """Every name is checked here, before the program starts."""
    from genxpy.runtime.alone import checked_seed

    target = (config.target or "pvc") if args.target is None else args.target
    plugins, pipeline = plugins_of(args), ",".join(args.passes or ())
    if pipeline:
        build_passes(pipeline, plugins)
    return Settings(
        plugins,
        plugins.catalogue.target(target),
        target,
        pipeline,
        shuffle=checked_seed(args.shuffle),
        engine=args.engine,
        timeout=args.timeout,
    )


@contextmanager
def _runnable(args: argparse.Namespace) -> Iterator[list[str]]:
    source, *arguments = args.command
    if not ((format := plugins_of(args).formats.named_by(source)) and format.name == "esimd"):
        if args.cxxflags:
            raise GenxpyError(
                "--cxxflags goes with a C++ source, and this is none", Location(source)
            )
        yield args.command
        return
    from genxpy.files.loading import read_bytes
    from genxpy.formats.esimd.icpx import build_program

    read_bytes(source)
    with TemporaryDirectory(prefix="genxpy-") as folder:
        program, said = build_program(source, cxxflags_of(args), Path(folder))
        show("\n".join(map(printable, said)), sys.stderr)
        yield [str(program), *arguments]


def _write_report(path: str, findings: list[Diagnostic], rules: dict[str, str]) -> None:
    from genxpy.view.sarif import SarifReport

    held = io.StringIO()
    report = (SarifReport if path.lower().endswith(".sarif") else JsonReport)(held, rules)
    report.add(findings)
    report.finish([])
    write_output(path, held.getvalue().encode("utf-8", "backslashreplace"))


def _summary(tally: Counter[str], status: int, has_launched: bool, args: argparse.Namespace) -> str:
    """Nothing, if there is nothing to say."""
    parts = [", ".join(counted(tally[k], k) for k in ("error", "warning", "note") if tally[k])]
    if tally["known"]:
        parts.append(f"{tally['known']:,} known to the baseline")
    if tally["hidden"]:
        parts.append(f"{counted(tally['hidden'], 'note')} hidden (--notes shows them)")
    if tally["lineless"]:
        parts.append("build with -g -O2 to see the C++ lines")
    if status < 0 and -status not in (signal.SIGINT, signal.SIGPIPE):
        parts.append(f"{args.command[0]} ended by a signal: {signal.strsignal(-status)}")
        if -status == signal.SIGSEGV:
            parts.append("one cause is host code that touches memory from malloc_device")
    if not (status or has_launched) and (args.passes or args.record or is_terminal(sys.stderr)):
        parts.append("no kernel was launched")
    said = "; ".join(filter(None, parts))
    return said and printable(f"genxpy exec: {said}")
