"""Modules from and to files, in each format, and LLVM's verdict on them."""

from genxpy.files.loading import load, load_bytes, parse, read_file
from genxpy.files.saving import encode, save, write_atomically
from genxpy.files.verifying import verify

__all__ = [
    "encode",
    "load",
    "load_bytes",
    "parse",
    "read_file",
    "save",
    "verify",
    "write_atomically",
]
