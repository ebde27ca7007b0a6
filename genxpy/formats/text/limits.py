"""How big an input may be. Each limit is far above real use, and keeps time and memory bounded."""

from genxpy.diagnostics import GenxpyError, Location

MAX_FILE_BYTES = 256 << 20
MAX_NESTING = 100
"""Of types, constants and inline metadata."""
MAX_VECTOR_LENGTH = 1 << 16
MAX_INTEGER_BITS = 1 << 16
MAX_SPLAT_LANES = 1 << 24
"""The lanes of a file's distinct `splat` constants, which are short to write but not to hold."""


def refuse_too_large(size: int, path: str | None) -> None:
    if size > MAX_FILE_BYTES:
        message = f"this is larger than {MAX_FILE_BYTES >> 20} MiB, the limit"
        raise GenxpyError(message, Location(path))
