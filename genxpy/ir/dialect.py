"""The dialect of a file: which spellings the LLVM that wrote it is known to read."""

from __future__ import annotations

import re
from typing import NamedTuple

_NOT_CODE = re.compile(r'"[^"]*"|;[^\n]*')
# Each pattern starts with its literal, which lets `re` skip through a big file.
_OPAQUE = re.compile(r"ptr(?<![-\w.$%@!]ptr)(?![-\w.$:])")
_POISON = re.compile(r"poison(?<![-\w.$%@!]poison)(?![-\w.$:])")
_SPLAT = re.compile(r"splat(?<![-\w.$%@!]splat)\s*\(")
_MEMORY = re.compile(r"memory(?<![-\w.$%@!]memory)\(")


class Dialect(NamedTuple):
    """Where a file gives no evidence, the older spelling wins: every newer LLVM reads it too."""

    typed_pointers: bool = True
    poison: bool = False
    """LLVM 12."""
    memory_attribute: bool = False
    """LLVM 16: `memory(none)` for `readnone`."""
    splat: bool = False
    """LLVM 18."""

    @classmethod
    def of(cls, text: str) -> Dialect:
        code = _NOT_CODE.sub("", text)
        splat, memory = bool(_SPLAT.search(code)), bool(_MEMORY.search(code))
        opaque = bool(_OPAQUE.search(code)) or ((splat or memory) and "*" not in code)
        return cls(not opaque, opaque or bool(_POISON.search(code)), memory, splat)
