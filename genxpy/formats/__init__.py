"""The file formats that a module is read from and written to. A plugin may add its own."""

from genxpy.formats.registry import Format, Input

__all__ = ["Format", "Input"]
