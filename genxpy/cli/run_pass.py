"""Run passes on IR. The result goes to stdout, and a summary to stderr.

examples:
  genxpy run-pass kernel.ll -o out.ll                     the default pipeline
  genxpy run-pass kernel.ll -p lower-regions,dce
  genxpy run-pass kernel.ll --plugin my.py -p 'tile{rows=4}' --print-changed
  genxpy run-pass dumps/ --out-dir clean/ -j 8
"""

from __future__ import annotations

import argparse
import os
import sys

from genxpy.batch.failures import failure_of
from genxpy.batch.sources import Source
from genxpy.cli.inputs import add_input_options, cxxflags_of, plugins_of
from genxpy.cli.many_files import add_batch_options, outcomes, sources_of
from genxpy.cli.outputs import check_outputs, write_output
from genxpy.cli.pipelines import add_pipeline_options, transform_of
from genxpy.cli.reproducers import saved
from genxpy.diagnostics import GenxpyError, Location
from genxpy.formats.registry import TEXT
from genxpy.view.terminal import counted, show

_SWITCHES = {
    "--print-changed": "print a diff of what each pass changed",
    "--print-before-all": "print the module before each pass",
    "--print-after-all": "print the module after each pass",
    "--time-passes": "print the time that each pass took",
    "--stats": "print what each pass counted",
}
_VALUES = ("print_before", "print_after", "bisect_limit")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="+", metavar="FILE", help="see `genxpy list formats`; - is stdin")
    add_pipeline_options(parser)
    output = parser.add_mutually_exclusive_group().add_argument
    output("-o", "--output", metavar="OUT", help="write here; the suffix gives the format")
    output("--out-dir", metavar="DIR", help="write each result here; FILE may then be a folder")
    add_input_options(parser)
    for flag, summary in _SWITCHES.items():
        add(flag, action="store_true", help=summary)
    for when in ("before", "after"):
        summary = f"print the module {when} each run of these passes"
        add(f"--print-{when}", type=_names, action="extend", metavar="A,B", help=summary)
    summary = "number the passes and rewrites, and run only the first N; -1 runs them all"
    add("--bisect-limit", type=int, metavar="N", help=summary)
    add("--split-input-file", action="store_true", help="take '; -----' lines to part modules")
    add_batch_options(parser)


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",")]


def main(args: argparse.Namespace) -> int:
    names = [flag[2:].replace("-", "_") for flag in _SWITCHES]
    settings = {name: getattr(args, name) for name in (*names, *_VALUES)}
    task = transform_of(args, reproduce=True, **settings)._replace(
        cxxflags=cxxflags_of(args),
        output_name=os.path.basename(args.output or ""),
        split=args.split_input_file,
    )
    _check_usage(args)
    sources = sources_of(args, leave_out=args.out_dir)
    compiled = [source.path for source in sources if source.is_compiled]  # a module may be its own
    check_outputs(args, args.output, inputs=compiled, is_module=True)
    destinations = _destinations(sources, args)
    status = changed = failed = 0
    with outcomes(task, sources, args) as results:
        for source, outcome in results:
            result = outcome.value
            code = (outcome.failure or result).status
            if outcome.failure and outcome.failure.reproducer:
                show(saved(outcome.failure.reproducer, args), sys.stderr)
            if not outcome.failure and not (code and destinations[source]):
                code = _write(result.output, destinations[source], bool(args.out_dir)) or code
            status = max(status, code)
            failed += bool(code)
            changed += not code and result.changed
    if args.out_dir:
        show(f"{counted(len(sources), 'file')}: {changed:,} changed, {failed:,} failed", sys.stderr)
    return status


def _check_usage(args: argparse.Namespace) -> None:
    for name in (*(args.print_before or ()), *(args.print_after or ())):
        plugins_of(args).find_pass(name)
    if args.split_input_file and plugins_of(args).formats.writer_of(args.output or "").name != TEXT:
        raise GenxpyError("--split-input-file writes several modules, so its output must be text")
    if args.out_dir:
        if os.path.exists(args.out_dir) and not os.path.isdir(args.out_dir):
            raise GenxpyError(
                "--out-dir needs a folder, and this is a file", Location(args.out_dir)
            )
    elif len(args.paths) > 1:
        raise GenxpyError("several inputs need --out-dir DIR for their results")
    elif args.paths[0] != "-" and os.path.isdir(args.paths[0]):
        message = "this is a folder; name a file, or give --out-dir DIR to run on all of it"
        raise GenxpyError(message, Location(args.paths[0]))


def _destinations(sources: list[Source], args: argparse.Namespace) -> dict[Source, str | None]:
    """Where each result goes; `None` is stdout."""
    if not args.out_dir:
        return {sources[0]: None if args.output == "-" else args.output}
    writers: dict[str, Source] = {}
    readers = {os.path.realpath(source.path): source for source in sources}
    for source in sources:
        name = source.relative + ("" if source.relative.lower().endswith(".ll") else ".ll")
        path = os.path.join(args.out_dir, name)
        other = writers.setdefault(path, source)
        if other is source:
            other = readers.get(os.path.realpath(path), source)
        if other is not source:
            raise GenxpyError(
                f"the result of {source.label} would overwrite that of {other.label}, at {path}",
                notes=["name a folder that holds them both, or run them one at a time"],
            )
    return {source: path for path, source in writers.items()}


def _write(data: bytes, path: str | None, make_folders: bool) -> int:
    if path is None:
        write_output(None, data)
        return 0
    try:
        if make_folders:
            os.makedirs(os.path.dirname(path), exist_ok=True)
        write_output(path, data)
    except BrokenPipeError:
        raise
    except (GenxpyError, OSError) as error:
        show(failure_of(error, path).text, sys.stderr)
        return 2
    return 0
