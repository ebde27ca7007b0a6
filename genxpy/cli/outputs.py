"""Refuses, before any work, an output that would destroy a file of the user's; and writes one."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Iterable
from contextlib import suppress

from genxpy import files
from genxpy.cli.inputs import plugins_of
from genxpy.diagnostics import GenxpyError, Location
from genxpy.files.saving import refuse_unwritable
from genxpy.formats.json_files import JsonFile

# What people write by hand, besides the sources that a format reads.
_HANDWRITTEN = (".c", ".cl", ".cm", ".h", ".hh", ".hpp", ".hxx", ".py", ".toml")


def check_outputs(
    args: argparse.Namespace,
    *outputs: str | None,
    inputs: Iterable[str | None],
    is_module: bool = False,
) -> None:
    """None may be an input, another output or a source. Only a module may replace a module."""
    taken = {_identity(path): "an input" for path in (*inputs, *args.plugin) if path}
    for path in outputs:
        if path is None or path == "-":
            continue
        refuse_unwritable(path)
        if os.path.exists(path) and not os.path.isfile(path):  # such as /dev/null
            continue
        what = taken.get(_identity(path))
        if what is None and os.path.exists(path):
            format = plugins_of(args).formats.named_by(real := os.path.realpath(path))
            if real.lower().endswith(_HANDWRITTEN) or (format and format.is_source):
                what = "a source"
            elif format and not is_module:
                what = "a module"
            elif real.lower().endswith(".json") and path != getattr(args, "write_baseline", None):
                what = _kept_json(real)
        if what:
            message = f"this file is {what}, and would be overwritten; name another output"
            raise GenxpyError(message, Location(path))
        taken[_identity(path)] = "also another output"


def _kept_json(path: str) -> str | None:
    """These share their suffix with reports, which are there to be replaced."""
    with suppress(GenxpyError):
        match JsonFile(files.read_bytes(path), path, "it").content:
            case {"args": _}:
                return "a launch file"
            case {"baseline": _}:
                return "a baseline"
    return None


def _identity(path: str) -> object:
    """The same for each name of one file."""
    if not os.path.exists(path):
        return os.path.realpath(path)
    found = os.stat(path)
    return found.st_dev, found.st_ino


def write_output(path: str | None, data: bytes) -> None:
    """`None` and `-` are stdout."""
    if path is not None and path != "-":
        files.write_atomically(path, data)
    elif not hasattr(sys.stdout, "buffer"):
        sys.stdout.write(data.decode("utf-8", "surrogateescape"))
    else:
        sys.stdout.flush()
        left = memoryview(data)
        while left:  # an unbuffered stream may take only a part
            left = left[sys.stdout.buffer.write(left) :]
        sys.stdout.flush()  # before any summary on stderr
