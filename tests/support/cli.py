"""Runs the `genxpy` command for a test."""

import io
import os
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from typing import NamedTuple

from genxpy.cli import main

COMMAND = [sys.executable, "-m", "genxpy"]


class Result(NamedTuple):
    status: int
    out: str
    err: str


def genxpy(*arguments):
    """In this process, which is quick."""
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
        status = main([str(argument) for argument in arguments])
    return Result(status, out.getvalue(), err.getvalue())


def genxpy_process(*arguments, stdin=b"", **environment):
    """In a process of its own, with further environment variables."""
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)],
        input=stdin,
        capture_output=True,
        env={**os.environ, **environment},
        timeout=300,
    )
    out, err = (data.decode("utf-8", "surrogateescape") for data in (done.stdout, done.stderr))
    return Result(done.returncode, out, err)
