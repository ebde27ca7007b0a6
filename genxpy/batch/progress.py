"""A progress bar, on a terminal only."""

from __future__ import annotations

import time
from typing import TextIO

from genxpy.view.terminal import is_terminal

_WIDTH = 24


class Progress:
    def __init__(self, total: int, stream: TextIO) -> None:
        self._total = total
        self._stream = stream if total > 1 and is_terminal(stream) else None
        self._start = time.monotonic()
        self._shown = 0

    def draw(self, done: int) -> None:
        if self._stream:
            filled = _WIDTH * done // self._total
            text = f"[{'#' * filled:<{_WIDTH}}] {done:,}/{self._total:,} files"
            if done:
                left = (time.monotonic() - self._start) / done * (self._total - done)
                text += f", {left:.0f} s left"
            self._stream.write(f"\r{text:<{self._shown}}")
            self._stream.flush()
            self._shown = max(self._shown, len(text))

    def clear(self) -> None:
        """Make room for a message."""
        if self._stream and self._shown:
            self._stream.write(f"\r{'':{self._shown}}\r")
            self._stream.flush()
            self._shown = 0
