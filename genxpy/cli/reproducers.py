"""Saves the IR that a failed pass got, and words the commands that repeat and reduce it."""

from __future__ import annotations

import argparse
import shlex
import tempfile

from genxpy.cli.pipelines import OPTIONS
from genxpy.diagnostics import printable
from genxpy.framework.blame import Reproducer


def saved(reproducer: Reproducer, args: argparse.Namespace) -> str:
    """Write the file among the temporary ones, and give the notes that tell of it."""
    name = reproducer.step.partition("{")[0]
    try:
        with tempfile.NamedTemporaryFile(prefix=f"genxpy-{name}-", suffix=".ll", delete=False) as f:
            f.write(reproducer.text.encode("utf-8", "surrogateescape"))
    except OSError as error:
        return f"  note: the IR that '{name}' got could not be saved: {error.strerror}"
    words = [f.name, "-p", reproducer.step]
    for flag in (*OPTIONS, "plugin"):
        given = getattr(args, flag.replace("-", "_"))
        for value in given if isinstance(given, list) else [given]:
            if value is not None and value is not False:
                words.append(f"--{flag}" if value is True else f"--{flag}={value}")
    notes = (
        f"the IR that '{name}' got is in {f.name}",
        f"to repeat this: genxpy run-pass {shlex.join(words)}",
        f"to shrink it: genxpy reduce {shlex.join(words)} -o reduced.ll",
    )
    return "\n".join(f"  note: {printable(note)}" for note in notes)
