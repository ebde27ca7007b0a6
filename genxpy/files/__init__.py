"""Modules from and to files, in each format, and LLVM's verdict on them."""

from genxpy.files.loading import load, load_bytes, parse, read_bytes
from genxpy.files.saving import save, to_bytes, write_atomically
from genxpy.files.verifying import verify
from genxpy.formats.text.decoding import decode

__all__ = [
    "decode",
    "load",
    "load_bytes",
    "parse",
    "read_bytes",
    "save",
    "to_bytes",
    "verify",
    "write_atomically",
]
