"""One run of a pipeline: its settings, and what its passes had to say."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from typing import Any

from genxpy.diagnostics import Diagnostic


class Run:
    """What `run_passes` returns, and what an instrument is handed round each pass.

    `warnings` lists what the passes warned of.
    """

    def __init__(self, settings: Mapping[str, Any] | None = None) -> None:
        self.settings: Mapping[str, Any] = settings or {}
        """Switches for instruments, named as the flags are: `verify_each`, `time_passes`."""
        self.state: dict[str, Any] = {}
        """For an instrument to keep things between passes, under a key of its own."""
        self.active: list[str] = []
        """The names of the passes now running, outermost first."""
        self.counts: dict[str, dict[str, int]] = {}
        """What each pass counted, by its name."""
        self.remarks: list[str] = []
        """Phrases that instruments add to the summary line."""
        self._warnings: dict[Diagnostic, None] = {}

    @property
    def warnings(self) -> list[Diagnostic]:
        return list(self._warnings)

    def warn(self, warning: Diagnostic) -> None:
        """Keep a warning for the user: once, however often its pass runs."""
        self._warnings[warning] = None

    def print(self, text: str) -> None:
        """Write a report. It goes to stderr, because stdout carries the IR."""
        sys.stderr.write(text if text.endswith("\n") else text + "\n")
