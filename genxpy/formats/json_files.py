"""Reads launch files, baselines and reports as JSON, and finds the line of a value at fault."""

from __future__ import annotations

import json
import re
from typing import Any

from genxpy.diagnostics import GenxpyError, Location

_BETWEEN_VALUES = re.compile(r"[\s,:]*")


class JsonFile:
    """`content` is its value. `what` names the kind of file in messages, as "the baseline"."""

    def __init__(self, data: bytes, path: str, what: str) -> None:
        self.path, self._decoder = path, _Decoder()
        try:
            self.content = json.loads(data, cls=lambda: self._decoder)  # type: ignore[arg-type]
        except json.JSONDecodeError as error:
            raise self._not_json(error, what) from None
        except (ValueError, RecursionError) as error:
            raise GenxpyError(f"{what} is no JSON: {error}", Location(path)) from None

    def _not_json(self, error: json.JSONDecodeError, what: str) -> GenxpyError:
        lines = error.doc.split("\n")
        for number, line in enumerate(lines, 1):
            if line.startswith(("<<<<<<<", "=======", ">>>>>>>")):
                way_out = "keep the entries of both sides, and take out the markers"
                place = Location(self.path, number, 1)
                return GenxpyError(f"{what} has a merge conflict", place, line, [way_out])
        if not error.doc.strip():
            return GenxpyError(f"{what} is empty", Location(self.path))
        place = Location(self.path, error.lineno, error.colno)
        return GenxpyError(f"{what} is no JSON: {error.msg}", place, lines[error.lineno - 1])

    def place(self, *keys: int | str) -> Location:
        """Where a value starts or, if it is missing, the one that should hold it."""
        text, decode = self._decoder.text, json.JSONDecoder().raw_decode

        def next_value(at: int) -> int:
            return _BETWEEN_VALUES.match(text, at).end()  # type: ignore[union-attr]

        start = next_value(0)
        for wanted in keys:
            at, key = next_value(start + 1), 0
            while text[start] in "[{" and text[at] not in "]}":
                if text[start] == "{":
                    name, end = decode(text, at)
                    at = next_value(end)
                if (name if text[start] == "{" else key) == wanted:
                    break
                at, key = next_value(decode(text, at)[1]), key + 1
            else:
                break
            start = at
        *lines, last = text[:start].split("\n")
        return Location(self.path, len(lines) + 1, len(last) + 1)


class Fields(dict[str, Any]):
    """An object. `repeated` is a key that it gives twice; the last value counts."""

    def __init__(self, pairs: list[tuple[str, Any]]) -> None:
        super().__init__()
        self.repeated: str | None = None
        for key, value in pairs:
            if key in self:
                self.repeated = key
            self[key] = value


class _Decoder(json.JSONDecoder):
    """Keeps the text that `json.loads` made of the bytes."""

    def __init__(self) -> None:
        super().__init__(object_pairs_hook=Fields)
        self.text = ""

    def decode(self, s: str, *rest: Any) -> Any:
        self.text = s
        return super().decode(s, *rest)
