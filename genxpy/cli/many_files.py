"""The options and the loop that `run-pass` and `audit` share for working on many files."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager

from genxpy.batch.sources import Source, find_sources
from genxpy.batch.tasks import Executor, InProcess, Outcome, Task
from genxpy.cli.inputs import plugins_of
from genxpy.view.progress import Progress
from genxpy.view.terminal import show

_TIMEOUT = 600.0


def add_batch_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("many files")
    group.add_argument(
        "-j",
        "--jobs",
        type=job_count,
        default=1,
        metavar="N",
        help="worker processes; 0 is one a core",
    )
    group.add_argument(
        "--timeout",
        type=_seconds,
        metavar="SECONDS",
        help=f"the time that one file may take (default {_TIMEOUT:g} for several; 0: any)",
    )
    group.add_argument("--scheduler", metavar="ADDRESS", help="do the work on this Dask cluster")


def job_count(text: str) -> int:
    if text not in ("auto", "0") and not (text.isascii() and text.isdigit() and int(text)):
        raise argparse.ArgumentTypeError(f"expected a number of processes, not '{text}'")
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return cores if text in ("auto", "0") else int(text)


def _seconds(text: str) -> float:
    if not (text.isascii() and text.replace(".", "", 1).isdigit()):
        raise argparse.ArgumentTypeError(f"expected a number of seconds, not '{text}'")
    return float(text)


def sources_of(args: argparse.Namespace, leave_out: str | None = None) -> list[Source]:
    return find_sources(
        args.paths,
        plugins_of(args).formats,
        leave_out=leave_out,
        tell=lambda note: show(str(note), sys.stderr),
    )


def _executor(args: argparse.Namespace, sources: list[Source]) -> Executor:
    timeout = _TIMEOUT if args.timeout is None else args.timeout or None
    if args.scheduler is not None:
        from genxpy.batch.cluster import Cluster

        return Cluster(plugins_of(args), args.scheduler, timeout)
    if [source.path for source in sources] == args.paths[:1] and not args.timeout:
        return InProcess(plugins_of(args))
    from genxpy.batch.processes import Processes

    return Processes(plugins_of(args), args.jobs, timeout)


@contextmanager
def outcomes(
    task: Task, sources: list[Source], args: argparse.Namespace
) -> Iterator[Iterator[tuple[Source, Outcome]]]:
    """Each file's outcome in order, once what it printed and how it failed have been shown."""

    def each(results: Iterator[Outcome]) -> Iterator[tuple[Source, Outcome]]:
        for source, outcome in zip(sources, results, strict=True):
            progress.clear()
            sys.stdout.write(outcome.stdout)
            show(outcome.stderr, sys.stderr)
            if outcome.failure:
                show(outcome.failure.text, sys.stderr)
            yield source, outcome
            sys.stdout.flush()
            progress.advance()
        progress.clear()

    with (
        closing(_executor(args, sources).map(task, sources)) as results,
        Progress(len(sources), "files") as progress,
    ):
        yield each(results)
