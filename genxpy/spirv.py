"""SPIR-V as bytes. The format itself is in `genxpy.formats.spirv`."""

from genxpy.formats.spirv import read_spirv, write_spirv

__all__ = ["read_spirv", "write_spirv"]
