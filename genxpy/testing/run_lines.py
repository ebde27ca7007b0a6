"""Runs the `RUN:` lines of a test file, as LLVM's lit would, without a shell."""

from __future__ import annotations

import io
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

_DIRECTIVE = re.compile(r"^[ \t]*;+[ \t]*(RUN|REQUIRES):(.*)")
_TOKEN = re.compile(
    r"""\s*(?:(2>&1|2>|>>|&&|\|\||[|<>;&])|((?:"(?:\\.|[^"\\])*"|'[^']*'|\\.|[^\s|<>;&"'\\])+))"""
)
_CHECK_COMMENT = re.compile(r";+\s*([A-Z][-\w]*)(?:\{LITERAL\})?:.*")
_SHOWN_LINES = 60


class ScriptError(Exception):
    """The test failed."""


class Missing(Exception):
    """The test cannot run here."""


class _Result(NamedTuple):
    status: int
    out: bytes
    err: bytes


class _Command(NamedTuple):
    words: list[str]
    redirections: dict[str, str]


def run_script(path: Path) -> None:
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    with tempfile.TemporaryDirectory(prefix="genxpy-") as scratch:
        places = {"s": str(path), "S": str(path.parent), "t": os.path.join(scratch, "t"), "%": "%"}
        for number, line in _run_lines(text, path):
            try:
                for pipeline in _parse(line, places):
                    _run_pipeline(pipeline, text)
            except (ScriptError, OSError) as error:
                raise ScriptError(f"{path}:{number}: RUN: {line}\n{error}") from None


def _run_lines(text: str, path: Path) -> list[tuple[int, str]]:
    lines: list[tuple[int, str]] = []
    for number, row in enumerate(text.split("\n"), 1):
        if not (found := _DIRECTIVE.match(row)):
            continue
        rest = found[2].strip()
        if found[1] == "REQUIRES":
            for program in rest.replace(",", " ").split():
                _find_program(program)
        elif lines and lines[-1][1].endswith("\\"):
            lines[-1] = (lines[-1][0], f"{lines[-1][1][:-1].rstrip()} {rest}")
        else:
            lines.append((number, rest))
    if lines and lines[-1][1].endswith("\\"):
        raise ScriptError(f"{path}:{lines[-1][0]}: this RUN line ends in \\ and nothing follows")
    return lines


def _parse(line: str, places: dict[str, str]) -> list[list[_Command]]:
    """Pipelines that must each succeed. Paths go in after splitting, so they may hold spaces."""
    pipelines = [[_Command([], {})]]
    position, redirection = 0, None
    while position < len(line):
        token = _TOKEN.match(line, position)
        if token is None:
            raise ScriptError("a quote is not closed")
        position, operator, command = token.end(), token[1], pipelines[-1][-1]
        if operator is None:
            word = re.sub("%([sSt%])", lambda m: places[m[1]], shlex.split(token[2])[0])
            if redirection:
                command.redirections[redirection], redirection = word, None
            else:
                command.words.append(word)
        elif redirection or operator in ("||", "&", ";"):
            raise ScriptError(f"'{operator}' cannot stand here; RUN lines have | && < > >> 2> 2>&1")
        elif operator == "|":
            pipelines[-1].append(_Command([], {}))
        elif operator == "&&":
            pipelines.append([_Command([], {})])
        elif operator == "2>&1":
            # As in a shell, it means where stdout goes at this point of the line.
            to_file = ">" in command.redirections or ">>" in command.redirections
            command.redirections[operator] = "file" if to_file else "pipe"
        else:
            redirection = operator
    if redirection or not all(c.words not in ([], ["not"]) for p in pipelines for c in p):
        raise ScriptError("a command or a file name is missing")
    return pipelines


def _run_pipeline(pipeline: list[_Command], test: str) -> None:
    data = b""
    for words, redirections in pipeline:
        if "<" in redirections:
            data = Path(redirections["<"]).read_bytes()
        negated = words[0] == "not"
        name, *arguments = words[negated:]
        to_file = redirections.get(">") or redirections.get(">>")
        together = redirections.get("2>&1") == ("file" if to_file else "pipe")
        if name.lower() == "filecheck":
            data = _without_own_comments(data, test)
            result = _in_process(_filecheck, arguments, data, together)
        elif name == "genxpy":
            from genxpy.cli import main

            result = _in_process(main, arguments, data, together)
        else:
            result = _outside([_find_program(name), *arguments], data, together)
        if bool(result.status) != negated or result.status < 0:
            raise ScriptError(_complaint(name, result, negated, data))
        data = result.out
        if to_file:
            _save(to_file, data, "wb" if ">" in redirections else "ab")
            data = result.err if "2>&1" in redirections else b""
        if "2>" in redirections:
            _save(redirections["2>"], result.err, "wb")


def _save(path: str, data: bytes, mode: str) -> None:
    with open(os.devnull if path == "/dev/null" else path, mode) as file:
        file.write(data)


def _complaint(name: str, result: _Result, negated: bool, given: bytes) -> str:
    expected = ", though `not` expects it to fail" if negated else ""
    rows = [f"{name} exited with status {result.status}{expected}"]
    rows += _head(result.err) + _head(result.out)
    if name.lower() == "filecheck":
        rows += ["", "its input was:", *_head(given)]
    return "\n".join(rows)


def _head(data: bytes) -> list[str]:
    lines = re.sub(r"\x1b\[[\d;]*m", "", data.decode("utf-8", "replace")).splitlines()
    left = len(lines) - _SHOWN_LINES
    return [*lines[:_SHOWN_LINES], f"... and {left} more lines"] if left > 0 else lines


def _without_own_comments(data: bytes, test: str) -> bytes:
    """genxpy prints comments back, so each CHECK line would match itself, and always pass."""
    comments = {row.strip() for row in test.split("\n") if row.lstrip().startswith(";")}
    comments.discard("; -----")
    prefixes = {found[1] for found in _CHECK_COMMENT.finditer(test)}
    kept = []
    for row in data.decode("utf-8", "replace").replace("\r\n", "\n").split("\n"):
        if row.strip() not in comments:
            own = (m.start() for m in _CHECK_COMMENT.finditer(row) if m[1] in prefixes)
            cut = next(own, None)
            kept.append(row if cut is None else row[:cut].rstrip())
    return "\n".join(kept).encode()


def _find_program(name: str) -> str:
    if name == "python":
        return sys.executable
    if found := shutil.which(name):
        return found
    raise Missing(f"{name} is not on the PATH")


def _outside(words: list[str], data: bytes, together: bool) -> _Result:
    errors = subprocess.STDOUT if together else subprocess.PIPE
    done = subprocess.run(words, input=data, stdout=subprocess.PIPE, stderr=errors, check=False)
    return _Result(done.returncode, done.stdout, done.stderr or b"")


def _filecheck(arguments: list[str]) -> int:
    try:
        from filecheck.matcher import Matcher
        from filecheck.options import parse_argv_options
    except ImportError:
        raise Missing("CHECK lines need the filecheck package: pip install filecheck") from None
    try:
        matcher = Matcher.from_opts(parse_argv_options(["filecheck", *arguments]))
    except RuntimeError as error:
        raise ScriptError(f"FileCheck: {error}") from None
    matcher.stderr = sys.stderr
    return int(matcher.run())


def _in_process(
    main: Callable[[list[str]], int], arguments: list[str], data: bytes, together: bool
) -> _Result:
    """Far quicker than a process a command, and coverage tools see the pass."""
    out = io.BytesIO()
    err = out if together else io.BytesIO()
    with _standard_streams(io.BytesIO(data), out, err):
        status = main(arguments)
    if status == 130:
        raise KeyboardInterrupt
    return _Result(status, out.getvalue(), b"" if together else err.getvalue())


@contextmanager
def _standard_streams(*buffers: io.BytesIO) -> Iterator[None]:
    saved = sys.stdin, sys.stdout, sys.stderr
    streams = [io.TextIOWrapper(b, encoding="utf-8", write_through=True) for b in buffers]
    sys.stdin, sys.stdout, sys.stderr = streams
    try:
        yield
    finally:
        sys.stdin, sys.stdout, sys.stderr = saved
        for stream in streams:
            stream.detach()  # or it would close its buffer
