"""Places in a file, messages about them, and the one error type that users see."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

__all__ = ["Diagnostic", "GenxpyError", "Location", "Severity", "did_you_mean", "printable"]

Severity = Literal["error", "warning", "note"]
"""An error is certain when its line runs, a warning is likely, and a note is possible."""

_EXCERPT_WIDTH = 110
# Control characters from a file must not reach the terminal, nor those that break a line or turn
# its direction. Stray bytes cannot be encoded.
_RANGES = ((0, 32), (0x7F, 0xA0), (0x2028, 0x202F), (0x2066, 0x206A), (0xD800, 0xE000))
_UNPRINTABLE = {code: "?" for start, end in _RANGES for code in range(start, end)}
_UNPRINTABLE[ord("\t")] = " "


def printable(text: str) -> str:
    """`text` on one line, safe to show in a terminal."""
    return text.translate(_UNPRINTABLE)


def did_you_mean(name: str, known: Iterable[str], prefix: str = "") -> str:
    """`; did you mean 'x'?` for the nearest of `known`, or nothing if none is near."""
    from difflib import get_close_matches

    near = get_close_matches(name[:200], sorted(known), n=1)
    return f"; did you mean '{prefix}{near[0]}'?" if near else ""


@dataclass(frozen=True, slots=True)
class Location:
    """A place in a `file`. `line` and `column` count from 1."""

    file: str | None = None
    line: int | None = None
    column: int | None = None

    def __str__(self) -> str:
        parts = (self.file, self.line, self.line and self.column)
        return ":".join(str(part) for part in parts if part)


@dataclass(frozen=True, slots=True, kw_only=True)
class Diagnostic:
    """One message about one place.

    `message` states the fact, and `severity` says how sure it is. `location` is the place, whose
    `file` and `line` are also here. `rule` names the rule or pass that made it. `function` is the
    demangled name of the function that it is in.
    """

    message: str
    severity: Severity = "error"
    location: Location = Location()
    rule: str | None = None
    function: str | None = None
    excerpt: str | None = None
    """The line of IR at `location`."""
    notes: tuple[str, ...] = ()
    """Further lines: a lane picture, the cause, the way out."""
    origin: Location | None = None
    """The line of the kernel's own source, from debug info."""
    count: int = 1
    """How many repeats of the same fault this stands for."""
    repeats: tuple[int, ...] = ()
    """The further lines of the same file that they are on."""

    @property
    def file(self) -> str | None:
        return self.location.file

    @property
    def line(self) -> int | None:
        return self.location.line

    def __str__(self) -> str:
        return self.format()

    def format(self, *, caret: bool = False) -> str:
        """The place, the fact and the way out, as a compiler prints them."""
        head = f"{self.severity}: {self.message}"
        if place := str(self.location):
            head = f"{place}: {head}"
        if self.count > 1:
            head += f" ({self.count} times)"
        if self.rule:
            head += f" [{self.rule}]"
        rows = [head, *self._excerpt_rows(caret), *(f"      {note}" for note in self.notes)]
        if self.origin:
            rows.append(f"      from {self.origin}")
        return "\n".join(map(printable, rows))

    def _excerpt_rows(self, caret: bool) -> list[str]:
        if not self.excerpt or not self.line:
            return []
        text, column = self.excerpt.rstrip(), (self.location.column or 1) - 1
        if column > _EXCERPT_WIDTH - 20:
            text, column = "..." + text[column - 50 :], 53
        if len(text) > _EXCERPT_WIDTH:
            text = text[: _EXCERPT_WIDTH - 3] + "..."
        gutter = f"{self.line:5} | "
        rows = [gutter + text]
        if caret and self.location.column:
            rows.append("| ".rjust(len(gutter)) + " " * column + "^")
        return rows


class GenxpyError(Exception):
    """Bad input or bad usage. `str()` is the whole message, with its place.

    `message` is the fact alone. `file`, `line` and `column` are its place, each `None` if unknown.
    """

    def __init__(
        self,
        message: str,
        location: Location | None = None,
        excerpt: str | None = None,
        notes: Iterable[str] = (),
    ) -> None:
        super().__init__(message)
        self.diagnostic = Diagnostic(
            message=message, location=location or Location(), excerpt=excerpt, notes=tuple(notes)
        )

    @property
    def message(self) -> str:
        return self.diagnostic.message

    @property
    def file(self) -> str | None:
        return self.diagnostic.file

    @property
    def line(self) -> int | None:
        return self.diagnostic.line

    @property
    def column(self) -> int | None:
        return self.diagnostic.location.column

    def __str__(self) -> str:
        return self.diagnostic.format(caret=True)
