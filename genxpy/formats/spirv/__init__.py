"""SPIR-V, the format that Intel's driver takes: a writer and a reader."""

from genxpy.formats.spirv.reader import read_spirv
from genxpy.formats.spirv.writer import write_spirv

__all__ = ["read_spirv", "write_spirv"]
