"""Shrink a module while a pipeline fails on it in the same way, or while a command accepts it.

examples:
  genxpy reduce dump.ll --plugin my.py -p my-pass -o small.ll            it raises, or breaks the IR
  genxpy reduce dump.ll --plugin my.py -p my-pass --check -o small.ll    it changes a result
  genxpy reduce dump.ll --test ./crashes-ocloc.sh -o small.ll            the script gets each try
"""

from __future__ import annotations

import argparse
import sys

from genxpy import files
from genxpy.cli.inputs import add_input_options, load_input, plugins_of
from genxpy.cli.outputs import check_outputs, write_output
from genxpy.cli.pipelines import add_pipeline_options, transform_of
from genxpy.diagnostics import GenxpyError, printable
from genxpy.ir import Module
from genxpy.reducer.faults import CommandFault, PipelineFault
from genxpy.reducer.search import Reduction
from genxpy.view.progress import Progress
from genxpy.view.terminal import counted, show


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("path", metavar="FILE", help="see `genxpy list formats`; - is stdin")
    add_pipeline_options(parser)
    summary = "in place of a pipeline: a shell command that gets a .ll file, and must exit with 0"
    add("--test", metavar="COMMAND", help=summary)
    add(
        "-o",
        "--output",
        metavar="OUT",
        help="write here, not to stdout; the suffix gives the format",
    )
    summary = "give up a try after this long (default: 60)"
    add("--timeout", type=float, default=60.0, metavar="SECONDS", help=summary)
    add_input_options(parser)


def main(args: argparse.Namespace) -> int:
    if args.test is not None and (args.passes or args.check):
        raise GenxpyError("--test stands in place of -p and --check; give one or the other")
    if not 0 < args.timeout < 1e6:
        raise GenxpyError("--timeout takes a number of seconds above 0")
    check_outputs(args, args.output, inputs=[args.path], is_module=True)
    module = load_input(args.path, args)
    fault = _fault(module, args)
    show(printable(f"keeping: {fault.summary}"), sys.stderr)
    reduction = Reduction(module, fault.shows_in)
    try:
        with Progress(None, "tries") as bar:
            reduction.run(lambda: bar.advance(note=counted(reduction.size[0], "instruction")))
    finally:  # Ctrl-C keeps the best so far
        write_output(args.output, files.to_bytes(reduction.module, args.output or ""))
        first, last = reduction.first_size.instructions, reduction.size.instructions
        show(printable(f"{module.path}: {first:,} -> {counted(last, 'instruction')}"), sys.stderr)
    return 0


def _fault(module: Module, args: argparse.Namespace) -> CommandFault | PipelineFault:
    text, path = str(module), module.path or "input"
    if args.test is not None:
        return CommandFault(args.test, text, path, args.timeout)
    return PipelineFault(transform_of(args), text, path, plugins_of(args), args.timeout)
