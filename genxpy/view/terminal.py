"""Writes messages to a stream, in colour where that is a terminal and `NO_COLOR` is not set."""

from __future__ import annotations

import os
import re
from typing import TextIO

_COLOURS = {"error": "1;31", "warning": "1;35", "note": "1;36"}
_HEAD = re.compile(r"^((?:\S.*?: )??)(error|warning|note):", re.MULTILINE)


def is_terminal(stream: TextIO) -> bool:
    return stream.isatty() and os.environ.get("TERM") != "dumb"


def wants_colour(stream: TextIO) -> bool:
    return is_terminal(stream) and not os.environ.get("NO_COLOR")


def show(text: str, stream: TextIO) -> None:
    """Write one or more messages, and end the line."""
    if wants_colour(stream):
        text = _HEAD.sub(lambda m: f"\x1b[1m{m[1]}\x1b[{_COLOURS[m[2]]}m{m[2]}:\x1b[0m", text)
    if text:
        stream.write(text if text.endswith("\n") else text + "\n")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
