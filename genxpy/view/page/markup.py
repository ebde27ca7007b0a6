"""The only ways by which text from a file gets into the page."""

from __future__ import annotations

from collections.abc import Iterable
from html import escape
from json import dumps

from genxpy.diagnostics import printable

_CHUNK = 100


def text(raw: str) -> str:
    return escape(printable(raw))


def json(data: object) -> str:
    return dumps(data, separators=(",", ":")).replace("<", "\\u003c")


def panels(contents: Iterable[str]) -> str:
    """The script shows one at a time."""
    return "".join([f"<div{' hidden' * bool(n)}>{html}</div>" for n, html in enumerate(contents)])


def chunks(rows: list[str], kind: str = "") -> str:
    """The browser lays out only the chunks that are in sight."""
    parts = [rows[at : at + _CHUNK] for at in range(0, len(rows), _CHUNK)]
    opening = f'<section class="{kind}"' if kind else "<section"
    return "".join([f'{opening} style="--rows:{len(p)}">{"".join(p)}</section>' for p in parts])
