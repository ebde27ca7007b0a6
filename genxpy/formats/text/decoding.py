"""Turns a file's bytes into text."""

import webencodings

from genxpy.diagnostics import GenxpyError
from genxpy.formats.text.refusals import place_after


def decode(data: bytes, path: str | None) -> str:
    """UTF-8, or what a byte order mark names. Stray bytes in UTF-8 are kept and written back."""
    try:
        return str(webencodings.decode(data, "utf-8", "surrogateescape")[0])
    except UnicodeDecodeError as error:
        message = f"this is not valid {error.encoding.upper()}, which its byte order mark names"
        before = error.object[: error.start].decode(error.encoding, "replace")
        raise GenxpyError(f"{message}: {error.reason}", place_after(before, path)) from None
