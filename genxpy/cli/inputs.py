"""The options that say how to read an input, for every subcommand that reads one."""

from __future__ import annotations

import argparse
import shlex
import sys

from genxpy import files
from genxpy.diagnostics import GenxpyError
from genxpy.framework.plugins.registry import Registry, registry
from genxpy.ir import Module
from genxpy.view.terminal import show


def add_plugin_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--plugin",
        action="append",
        default=[],
        metavar="FILE",
        help="load a plugin: a .py file, a folder or a module's name; no:NAME blocks one",
    )


def add_input_options(parser: argparse.ArgumentParser) -> None:
    add_plugin_option(parser)
    parser.add_argument(
        "--cxxflags",
        action="append",
        default=[],
        metavar="FLAGS",
        help="flags for icpx, when an input is a C++ source",
    )


def plugins_of(args: argparse.Namespace) -> Registry:
    """The registry for `--plugin`, made once a command."""
    if not hasattr(args, "registry"):
        args.registry = registry(args.plugin)
    return args.registry  # type: ignore[no-any-return]


def cxxflags_of(args: argparse.Namespace) -> tuple[str, ...]:
    try:
        return tuple(flag for flags in args.cxxflags for flag in shlex.split(flags))
    except ValueError as error:
        raise GenxpyError(f"cannot split --cxxflags: {error}") from None


def load_input(path: str, args: argparse.Namespace) -> Module:
    """Read a file, or stdin for `-`, and show what loading warned of."""
    module = files.load(path, plugins=plugins_of(args), cxxflags=cxxflags_of(args))
    for warning in module.warnings:
        show(str(warning), sys.stderr)
    return module
