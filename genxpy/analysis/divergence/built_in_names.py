"""The names by which IR spells the built-in variables and functions of SPIR-V and OpenCL."""

from __future__ import annotations

import re

BUILT_IN = "__spirv_BuiltIn"
_MANGLED = re.compile(r"_Z(\d{1,4})")


def plain_name(symbol: str) -> str:
    """The name of a function outside any namespace, without the types of its parameters."""
    found = _MANGLED.match(symbol)
    return symbol[found.end() :][: int(found[1])] if found else symbol
