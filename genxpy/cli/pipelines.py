"""The options that say how a pipeline runs and when it has failed, for `run-pass` and `reduce`."""

from __future__ import annotations

import argparse
from typing import Any

from genxpy.batch.transforming import Transform
from genxpy.cli.inputs import plugins_of
from genxpy.diagnostics import GenxpyError
from genxpy.framework.running.passes import build_passes

_SWITCH = {"action": "store_true"}
OPTIONS: dict[str, dict[str, Any]] = {
    "target": {"metavar": "T", "help": "the platform or device that the passes compile for"},
    "features": {
        "action": "append",
        "metavar": "+A,-B",
        "help": "switch the target's features on or off, as Intel's -mattr does; write --features=",
    },
    "check": {**_SWITCH, "help": "check that each pass keeps what the module computes"},
    "ulps": {"type": int, "metavar": "N", "help": "with --check, let floats differ by this much"},
    "verify-each": {**_SWITCH, "help": "run LLVM's verifier after each pass"},
    "no-verify": {**_SWITCH, "help": "verify neither the input nor the result"},
}
"""Each is a setting of the run, and a part of the command that repeats a failure."""


def add_pipeline_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-p",
        "--passes",
        action="append",
        metavar="A,B",
        help="the pipeline (default: 'default'; 'none' runs no pass); see `genxpy list`",
    )
    for name, keywords in OPTIONS.items():
        parser.add_argument(f"--{name}", **keywords)


def transform_of(args: argparse.Namespace, **settings: object) -> Transform:
    """The task that these options describe, with further settings for instruments."""
    pipeline = ",".join(args.passes or ["default"])
    build_passes(pipeline, plugins_of(args))  # a mistake here is reported once, not once a file
    if args.target is not None:
        plugins_of(args).catalogue.target(args.target)
    if args.ulps is not None and (args.ulps < 0 or not args.check):
        raise GenxpyError("--ulps takes a number from 0 up, and goes with --check")
    names = [name.replace("-", "_") for name in OPTIONS]
    settings |= {name: getattr(args, name) for name in names}
    return Transform(pipeline, settings, verify=not args.no_verify)
