"""How big an input may be. Each limit is far above real use, and keeps time and memory bounded."""

MAX_FILE_BYTES = 256 << 20
MAX_NESTING = 100
"""Of types, constants and inline metadata."""
MAX_VECTOR_LENGTH = 1 << 16
MAX_INTEGER_BITS = 1 << 16
MAX_SPLAT_LANES = 1 << 24
"""The lanes of a file's distinct `splat` constants, which are short to write but not to hold."""
