"""Turns a file's bytes into text, however an editor or a shell saved them."""

from __future__ import annotations

import codecs
import re

from genxpy.diagnostics import GenxpyError, Location

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_DUMP_HEADING = re.compile(r"^(?:[;#] )?\*\*\* IR Dump (?:After|Before|At) .*", re.MULTILINE)


def decode(data: bytes, path: str | None) -> str:
    """Bytes that are not UTF-8, such as Latin-1 in a comment, are kept and written back."""
    encoding = next((name for mark, name in _MARKS if data.startswith(mark)), None)
    head = data[:64]
    if encoding is None and len(head) > 1 and head.count(0) * 2 == len(head):
        encoding = "utf-16-le" if not any(head[1::2]) else None if any(head[::2]) else "utf-16-be"
    if encoding is None:
        return data.decode("utf-8", "surrogateescape")
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        message = f"this looks like {encoding.upper()} text, but is broken at byte {error.start}"
        raise GenxpyError(message, Location(path)) from None


def refuse_binary(text: str, path: str | None) -> None:
    """LLVM would stop reading at a NUL without a word."""
    if (position := text.find("\0")) >= 0:
        place = Location(
            path, text.count("\n", 0, position) + 1, position - text.rfind("\n", 0, position)
        )
        raise GenxpyError(
            "this is binary data (it has a NUL byte), not LLVM IR text, bitcode or SPIR-V", place
        )


def refuse_pass_log(text: str, path: str | None) -> None:
    """Explain a text that failed to parse because it is a log of many dumps."""
    headings = list(_DUMP_HEADING.finditer(text)) if "IR Dump" in text else []
    if len(headings) > 1 or (headings and headings[0][0].startswith("*")):
        first = headings[0]
        raise GenxpyError(
            f"this is a log of -print-after-all, with {len(headings)} dumps in it, not one module",
            Location(path, text.count("\n", 0, first.start()) + 1, 1),
            first[0],
            ["cut out one dump made with -print-module-scope, or set IGC_ShaderDumpEnable=1"],
        )
