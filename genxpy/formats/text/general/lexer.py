"""Splits LLVM text into tokens, one at a time, from any line."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator
from typing import TypeAlias, TypeVar

from genxpy.diagnostics import GenxpyError, Location, did_you_mean
from genxpy.formats.text.limits import MAX_NESTING
from genxpy.ir.values.names import unquote

_T = TypeVar("_T")
Place: TypeAlias = tuple[int, int]
"""A row and a column, counted from 0."""

_TOKEN = re.compile(
    r"""(?:[ \t\r\f\v]|;[^\r]*)*+(
        [,()\[\]{}<>=*|]
      | [%@][-\w$.]++
      | [-\w$.]++:
      | [%@$!c]?"[^"]*+(?:":?)?
      | [us]?0x\w++
      | i\d++ | [a-zA-Z_]\w*+
      | [-+]?\d++(?:\.\d*+(?:[eE][-+]?\d++)?)?
      | [!$][-\w$.\\]++
      | [#^](?:\d++|\w++)
      | \.\.\. | /\* | .
    )?""",
    re.ASCII | re.VERBOSE,
)
_CLOSERS = {"(": ")", "[": "]", "{": "}", "<": ">"}
END = ""
NO_CODE = re.compile(r"[ \t\r]*(?:;[^\r]*\r?)?")


class Lexer:
    """`token` is the next token to consume, and `END` past the last."""

    def __init__(self, lines: list[str], newline: str, path: str | None) -> None:
        self.lines, self.newline, self.path = lines, newline, path
        self.token = END
        self.row = self.column = 0
        self.previous_end: Place = (0, 0)
        self._end: Place = (0, 0)
        self.depth = 0

    @property
    def place(self) -> Place:
        return self.row, self.column

    def seek(self, row: int, column: int = 0) -> None:
        self._end = (row, column)
        self.advance()

    def advance(self) -> str:
        """Consume the current token, and return it."""
        consumed, lines = self.token, self.lines
        row, column = self.previous_end = self._end
        while row < len(lines):
            match = _TOKEN.match(lines[row], column)
            assert match is not None
            token = match[1]
            if token is None:
                row, column = row + 1, 0
                continue
            self.token, self.row, self.column = token, row, match.start(1)
            self._end = (row, match.end())
            if token == "/*":
                row, column = self._find("*/", "comment")
                continue
            if '"' in token and token.count('"') == 1:
                self._end = self._find('"', "string")
                self.token = self.text_between(self.place, self._end).replace("\n", self.newline)
            return consumed
        self.token, self.row, self.column, self._end = END, len(lines), 0, (len(lines), 0)
        return consumed

    def _find(self, closer: str, what: str) -> Place:
        row, column = self._end
        while row < len(self.lines):
            if (found := self.lines[row].find(closer, column)) >= 0:
                return row, found + len(closer)
            row, column = row + 1, 0
        raise self.error(f"this {what} is never closed; is the file cut short?")

    def text_between(self, start: Place, end: Place) -> str:
        rows = self.lines[start[0] : end[0] + 1]
        rows[-1] = rows[-1][: end[1]]
        rows[0] = rows[0][start[1] :]
        return "\n".join(rows)

    def own_text(self, start: Place, indent: str = "") -> str:
        """The text just consumed from `start`, as whole lines where it has them to itself."""
        end = self.previous_end
        before, after = self.lines[start[0]][: start[1]], self.lines[end[0]]
        text = (indent if before.strip() else before) + self.text_between(start, end)
        return text + after[end[1] :] if NO_CODE.fullmatch(after, end[1]) else text

    def error(self, message: str, place: Place | None = None) -> GenxpyError:
        row, column = place or (self.previous_end if self.token == END else self.place)
        row = min(row, len(self.lines) - 1)
        return GenxpyError(message, Location(self.path, row + 1, column + 1), self.lines[row])

    def unexpected(self, wanted: str, hint: str = "") -> GenxpyError:
        if self.token == END:
            return self.error(f"expected {wanted}, but the file ends here; is it cut short?")
        return self.error(f"expected {wanted}, not '{self.token[:40]}'{hint}")

    def accept(self, token: str) -> bool:
        if self.token == token:
            self.advance()
            return True
        return False

    def expect(self, *tokens: str) -> None:
        for token in tokens:
            if self.token != token:
                raise self.unexpected(f"'{token}'")
            self.advance()

    def one_of(self, words: Collection[str], what: str) -> str:
        if self.token not in words:
            raise self.unexpected(what, did_you_mean(self.token, words))
        return self.advance()

    def any_of(self, words: Collection[str]) -> tuple[str, ...]:
        """Consume as many of these words as come."""
        found: tuple[str, ...] = ()
        while self.token in words:
            found += (self.advance(),)
        return found

    def rewind(self, place: Place, previous_end: Place) -> None:
        self.seek(*place)
        self.previous_end = previous_end

    def number(self) -> int:
        """An unsigned number of at most 64 bits."""
        if not (self.token.isascii() and self.token.isdigit() and len(self.token) <= 20):
            raise self.unexpected("a number")
        return int(self.advance())

    def string(self) -> str:
        if not (self.token.startswith('"') and self.token.endswith('"')):
            raise self.unexpected("a string")
        return unquote(self.advance())

    def name(self, sigil: str, what: str) -> str | int:
        """The name or number after a sigil."""
        token = self.token
        if len(token) < 2 or token[0] != sigil or token.endswith('":'):
            raise self.unexpected(what)
        found = self.name_of(token[1:])
        self.advance()
        return found

    def name_of(self, text: str) -> str | int:
        if text[0] == '"':
            if len(text) == 2:
                raise self.error("a name cannot be empty")
            return unquote(text)
        if not text.isdigit():
            return text
        if len(text) > 10:
            raise self.error("this number is too large for a name")
        return int(text)

    def items(self, closer: str) -> Iterator[None]:
        """Step through a list of items with commas between them, and consume its closer."""
        if self.token != closer:
            yield
            while self.accept(","):
                yield
            if self.token != closer:
                raise self.unexpected(f"',' or '{closer}'")
        self.advance()

    def list_of(self, item: Callable[[], _T], brackets: str) -> list[_T]:
        self.expect(brackets[0])
        return [item() for _ in self.items(brackets[1])]

    def bracketed(self, item: Callable[[], _T]) -> _T:
        self.expect("(")
        found = item()
        self.expect(")")
        return found

    def skip_group(self) -> str:
        """Consume a bracket and all up to its match. Returns the text between the two."""
        if self.token not in _CLOSERS:
            raise self.unexpected("'('")
        opener, closer, depth = self.token, _CLOSERS[self.token], 0
        start = self._end
        while depth := depth + (self.token == opener) - (self.token == closer):
            if self.token == END:
                raise self.unexpected(f"'{closer}'")
            self.advance()
        text = self.text_between(start, self.place)
        self.advance()
        return text

    def skip_use_list_order(self) -> None:
        """Only the order of a use list is at stake, and no result depends on that."""
        while self.token and self.advance() != ",":
            if self.token in ("(", "[", "<", "{"):
                self.skip_group()
        while self.token and self.token != "{":
            self.advance()
        self.skip_group()

    def enter(self) -> None:
        """Go one level deeper. A parse that fails never goes on, so only success need `leave`."""
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise self.error(f"this is nested more than {MAX_NESTING} deep, the limit")

    def leave(self) -> None:
        self.depth -= 1

    def parse_apart(self, text: str, parse: Callable[[], _T]) -> _T:
        """Parse all of a piece of text, then go back to where the lexer was."""
        state = (self.lines, self.token, self.row, self.column, self.previous_end, self._end)
        depth, self.lines = self.depth, [text]
        try:
            self.seek(0)
            found = parse()
            if self.token != END:
                raise self.unexpected("the end")
            return found
        finally:
            self.lines, self.token, self.row, self.column, self.previous_end, self._end = state
            self.depth = depth
