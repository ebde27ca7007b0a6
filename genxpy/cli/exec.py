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

from genxpy.cli.inputs import add_input_options, cxxflags_of, plugins_of
from genxpy.cli.outputs import check_outputs, write_output
from genxpy.device.findings import Findings
from genxpy.device.settings import CHECKS, RULES, Settings
from genxpy.diagnostics import Diagnostic, GenxpyError, Location, did_you_mean, printable
from genxpy.framework.running.passes import build_passes
from genxpy.view.reports import JsonReport, Report
from genxpy.view.terminal import counted, is_terminal, show


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [options] [--] PROGRAM [ARGS]"
    add = parser.add_argument
    add("command", nargs=argparse.REMAINDER, help=argparse.SUPPRESS)
    add("--target", metavar="T", default="pvc", help="the GPU to be (default: pvc)")
    add("-p", "--passes", action="append", metavar="A,B", help="run these on each module first")
    add(
        "--sanitize", action="append", metavar="A,B",
        help=f"the checks: all (the default), none, or some of {', '.join(CHECKS)}",
    )  # fmt: skip
    add("--notes", action="store_true", help="show the notes on kernels too")
    add("--report", metavar="FILE", help="write the findings as JSON, or as SARIF to a .sarif")
    add("--record", metavar="DIR", help="save each launch there, for `run` and `check --launch`")
    add(
        "--timeout", type=_seconds, metavar="SECONDS", help="end a process if a launch takes longer"
    )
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
    from genxpy.device.session import Session

    findings, text = Findings(), Report(sys.stderr, RULES)

    def found(finding: Diagnostic) -> None:
        if findings.add(finding) and _is_shown(finding, args):
            text.add([finding])
            sys.stderr.flush()

    settings = _settings(args)
    check_outputs(args, args.report, inputs=[args.command[0]])
    with _runnable(args) as command, ExitStack() as stack:
        if args.record is not None:
            from genxpy.device.recording import recording_to

            settings = settings._replace(recorder=stack.enter_context(recording_to(args.record)))
        session = Session(settings, found)
        try:
            status = session.run(command)
        finally:
            if args.report:
                _write_report(args.report, findings.all())
    tally = Counter(f.severity if _is_shown(f, args) else "hidden" for f in findings.all())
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


def _settings(args: argparse.Namespace) -> Settings:
    """Every name is checked here, before the program starts."""
    plugins, pipeline = plugins_of(args), ",".join(args.passes or ())
    if pipeline:
        build_passes(pipeline, plugins)
    return Settings(
        plugins,
        plugins.catalogue.target(args.target),
        args.target,
        pipeline,
        _checks(",".join(args.sanitize or ["all"])),
        timeout=args.timeout,
    )


def _checks(listed: str) -> frozenset[str]:
    sets = {"all": [*CHECKS], "none": [], **{name: [name] for name in CHECKS}}
    for name in (names := [name.strip() for name in listed.split(",")]):
        if name not in sets:
            message = f"--sanitize has no check '{name}'{did_you_mean(name, sets)}"
            raise GenxpyError(message, notes=[f"it takes: {', '.join(sets)}"])
    return frozenset(check for name in names for check in sets[name])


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


def _is_shown(finding: Diagnostic, args: argparse.Namespace) -> bool:
    """A note on a call that failed explains the exception that is about to be thrown."""
    return finding.severity != "note" or args.notes or finding.rule == "opencl-error"


def _write_report(path: str, findings: list[Diagnostic]) -> None:
    from genxpy.view.sarif import SarifReport

    held = io.StringIO()
    report = (SarifReport if path.lower().endswith(".sarif") else JsonReport)(held, RULES)
    report.add(findings)
    report.finish([])
    write_output(path, held.getvalue().encode("utf-8", "backslashreplace"))


def _summary(tally: Counter[str], status: int, has_launched: bool, args: argparse.Namespace) -> str:
    """Nothing, if there is nothing to say."""
    parts = [", ".join(counted(tally[k], k) for k in ("error", "warning", "note") if tally[k])]
    if tally["hidden"]:
        parts.append(f"{counted(tally['hidden'], 'note')} hidden (--notes shows them)")
    if status < 0 and -status not in (signal.SIGINT, signal.SIGPIPE):
        parts.append(f"{args.command[0]} ended by a signal: {signal.strsignal(-status)}")
        if -status == signal.SIGSEGV:
            parts.append("one cause is host code that touches memory from malloc_device")
    if not (status or has_launched) and (args.passes or args.record or is_terminal(sys.stderr)):
        parts.append("no kernel was launched")
    said = "; ".join(filter(None, parts))
    return said and printable(f"genxpy exec: {said}")
