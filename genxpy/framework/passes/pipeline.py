"""The pipeline syntax: `a,b{rows=4,flag,text="x, y"},c`."""

from __future__ import annotations

import re
from typing import NamedTuple, NoReturn

from genxpy.diagnostics import GenxpyError

NAME = re.compile(r"\w[\w.-]*")
_SPACE = re.compile(r"\s*")
_SEPARATOR = re.compile(r"[\s,;]*")
_VALUE = re.compile(r""""([^"]*)"|'([^']*)'|([^\s,;{}"']+)""")


class Step(NamedTuple):
    name: str
    options: dict[str, str | None]
    """`None` for a flag given without a value."""

    def __str__(self) -> str:
        options = [k if v is None else f"{k}={_quoted(v)}" for k, v in self.options.items()]
        return self.name + (f"{{{','.join(options)}}}" if options else "")


def _quoted(value: str) -> str:
    mark = "" if NAME.fullmatch(value) else "'" if '"' in value else '"'
    return mark + value + mark


def parse_pipeline(text: str) -> list[Step]:
    """The steps of a pipeline. `none` stands for no pass."""
    scanner = _Scanner(text)
    steps = []
    while True:
        name = scanner.expect(NAME, "the name of a pass")[0]
        step = Step(name, scanner.options() if scanner.take("{") else {})
        if step != Step("none", {}):
            steps.append(step)
        if scanner.position == len(text):
            return steps
        if not scanner.take(","):
            scanner.fail("expected ',' between passes, or '{' before options")


class _Scanner:
    def __init__(self, text: str) -> None:
        self.text = text
        self.position = 0
        self.skip(_SPACE)

    def skip(self, pattern: re.Pattern[str]) -> None:
        if found := pattern.match(self.text, self.position):
            self.position = found.end()

    def take(self, mark: str) -> bool:
        if not self.text.startswith(mark, self.position):
            return False
        self.position += 1
        self.skip(_SPACE)
        return True

    def expect(self, pattern: re.Pattern[str], what: str) -> re.Match[str]:
        found = pattern.match(self.text, self.position) or self.fail(f"expected {what}")
        self.position = found.end()
        self.skip(_SPACE)
        return found

    def options(self) -> dict[str, str | None]:
        options: dict[str, str | None] = {}
        while not self.take("}"):
            start = self.position
            key = self.expect(NAME, "the name of an option, or '}'")[0]
            if key in options:
                self.position = start
                self.fail(f"option '{key}' is given twice")
            options[key] = None
            if self.take("="):
                value = self.expect(_VALUE, f"a value for '{key}'")
                options[key] = value[value.lastindex or 0]
            self.skip(_SEPARATOR)
        return options

    def fail(self, message: str) -> NoReturn:
        start = max(0, self.position - 60)
        notes = [self.text[start : start + 90], " " * (self.position - start) + "^"]
        example = "a pipeline looks like 'tile{rows=4},dce'; 'none' runs no pass"
        raise GenxpyError(f"bad pipeline: {message}", notes=[*notes, example])
