"""Parses the command line, runs one subcommand, and turns each way to end into an exit status."""

from __future__ import annotations

import argparse
import atexit
import gc
import importlib
import io
import os
import sys
from collections.abc import Sequence
from typing import Any, NoReturn

from genxpy import __version__
from genxpy.diagnostics import GenxpyError, did_you_mean
from genxpy.toolchain.signals import unwinding_on_signals

COMMANDS = {
    "run-pass": "run passes on IR, and print the result",
    "audit": "find mistakes in kernels",
    "check": "tell whether one module computes what another does",
    "reduce": "shrink a module on which a pass fails",
    "run": "execute a kernel or function on the CPU",
    "exec": "run a SYCL program, with genxpy as its GPU",
    "show": "summarize a module, or draw it",
    "compile": "build kernels with Intel's compiler",
    "list": "list the passes, rules, plugins, hooks, targets or formats",
    "new-plugin": "write a plugin package to start from",
}
_STATUSES = "exit status: 0 fine, 1 the answer is no, 2 bad usage or input, 3 undecided"
_INTERRUPTED, _PIPE_CLOSED = 130, 141  # as a shell reports SIGINT and SIGPIPE


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise GenxpyError(message, notes=[f"see `{self.prog} --help`"])


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command line, by default the process's own, and give its exit status."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # closed, as by `>&-`
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # the same bytes in every locale
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    if arguments is None:
        # The process is ours. Nearly all that it makes lives to its end, so looking for garbage
        # as often as Python does, and once more as it exits, is time lost.
        gc.set_threshold(100_000, 20, 20)
        atexit.register(gc.freeze)
    try:
        with unwinding_on_signals():
            status = _reporting(list(sys.argv[1:] if arguments is None else arguments))
        sys.stdout.flush()
    except KeyboardInterrupt:
        print("interrupted", file=sys.stderr)
        return _INTERRUPTED
    except OSError as error:
        # Python flushes once more as it exits, and would complain again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            return _PIPE_CLOSED
        print(f"error: cannot write the output: {error.strerror}", file=sys.stderr)
        return 2
    return status


def _reporting(arguments: list[str]) -> int:
    try:
        return _dispatch(arguments)
    except BrokenPipeError:
        raise
    except Exception as error:
        from genxpy.batch.failures import failure_of
        from genxpy.view.terminal import show

        failure = failure_of(error)
        show(failure.text, sys.stderr)
        return failure.status


def _dispatch(arguments: list[str]) -> int:
    if not arguments:
        print(_overview(), file=sys.stderr)
        return 2
    name, *rest = arguments
    if name in ("--version", "-V"):
        print(f"genxpy {__version__}")
        return 0
    if name in ("--help", "-h", "help"):
        if rest and rest[0] in COMMANDS:
            return _dispatch([rest[0], "--help"])
        print(_overview())
        return 0
    if name not in COMMANDS:
        near = f"; did you mean 'run-pass {name}'?" if os.path.isfile(name) else ""
        raise GenxpyError(
            f"unknown command '{name}'{near or did_you_mean(name, COMMANDS)}",
            notes=[f"commands: {', '.join(COMMANDS)}"],
        )
    command = importlib.import_module(f"genxpy.cli.{name.replace('-', '_')}")
    parser = _Parser(
        prog=f"genxpy {name}",
        description=command.__doc__,
        epilog=_STATUSES,
        allow_abbrev=False,  # an abbreviation that works today would break with the next flag
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    command.add_arguments(parser)
    try:
        if hasattr(command, "parse"):  # its arguments end in another program's
            args, unknown = command.parse(parser, rest)
        else:
            args, unknown = _parse(parser, rest)
    except SystemExit:  # --help
        return 0
    if unknown:
        flags = [flag for action in parser._actions for flag in action.option_strings]
        word = next((word for word in unknown if word.startswith("-")), unknown[0])
        near = did_you_mean(word.partition("=")[0], flags) if word.startswith("-") else ""
        parser.error(f"unrecognized argument '{word}'{near}")
    return int(command.main(args))


def _parse(parser: _Parser, words: list[str]) -> tuple[argparse.Namespace, list[str]]:
    """Options may stand among the other words, up to a `--`."""
    if "--" not in words:
        return parser.parse_known_intermixed_args(_joined(words))
    # argparse forgets the `--` between its two rounds. No real argument can hold a NUL.
    end = words.index("--")
    hidden = [f"\0{word}" for word in words[end + 1 :]]
    args, unknown = parser.parse_known_intermixed_args([*_joined(words[:end]), *hidden])

    def shown(value: Any) -> Any:
        if isinstance(value, list):
            return [shown(item) for item in value]
        return value.removeprefix("\0") if isinstance(value, str) else value

    vars(args).update({name: shown(value) for name, value in vars(args).items()})
    return args, shown(unknown)


def _joined(arguments: list[str]) -> list[str]:
    """Let `--cxxflags -O2` work: argparse would take the value for a flag."""
    joined: list[str] = []
    for word in arguments:
        if joined[-1:] == ["--cxxflags"]:
            joined[-1] += f"={word}"
        else:
            joined.append(word)
    return joined


def _overview() -> str:
    return "\n".join(
        [
            "usage: genxpy COMMAND [options]",
            "",
            "Read, query, rewrite, check and ship Intel GPU (GenX) LLVM IR.",
            "",
            *(f"  {name:12}{summary}" for name, summary in COMMANDS.items()),
            "",
            "`genxpy COMMAND --help` gives a command's options, `genxpy --version` the version.",
            _STATUSES,
        ]
    )
