"""The dialect of a file: which spellings the LLVM that wrote it is known to read."""

from __future__ import annotations

import re
from typing import NamedTuple

# Each pattern starts with its literal, which lets `re` skip through a big file.
_SIGNS = {
    "ptr": re.compile(r"ptr(?<![-\w.$%@!]ptr)(?![-\w.$:])"),
    "poison": re.compile(r"poison(?<![-\w.$%@!]poison)(?![-\w.$:])"),
    "splat": re.compile(r"splat(?<![-\w.$%@!]splat)\s*\("),
    "memory(": re.compile(r"memory\((?<![-\w.$%@!]memory\()"),
    "*": re.compile(r"\*(?<!/\*)(?!/)"),
}
_STRING_OR_COMMENT = re.compile(r'"[^"]*"?|;.*|/\*.*?(?:\*/|$)')


class Dialect(NamedTuple):
    """Where a file gives no evidence, the older spelling wins: every newer LLVM reads it too.

    `typed_pointers` means `i32*` in place of `ptr`. `of` gives the dialect that a text is in.
    """

    typed_pointers: bool = True
    poison: bool = False
    """LLVM 12."""
    memory_attribute: bool = False
    """LLVM 16: `memory(none)` for `readnone`."""
    splat: bool = False
    """LLVM 18."""

    @classmethod
    def of(cls, text: str) -> Dialect:
        typed = has_typed_pointers(text)
        poison = not typed or _has(text, "poison")
        return cls(typed, poison, _has(text, "memory("), _has(text, "splat"))


def has_typed_pointers(text: str) -> bool:
    """All that reading needs to know of the dialect. It takes fewer passes over the text."""
    if _has(text, "*"):
        return not _has(text, "ptr")
    return not (_has(text, "ptr") or _has(text, "splat") or _has(text, "memory("))


def _has(text: str, word: str) -> bool:
    """Whether `word` stands in the code, outside strings and comments."""
    sign, position = _SIGNS[word], text.find(word)
    while position >= 0 and (match := sign.search(text, position)):
        start, position = text.rfind("\n", 0, match.start()) + 1, text.find("\n", match.end())
        line = text[start:position] if position >= 0 else text[start:]
        if sign.search(_STRING_OR_COMMENT.sub(" ", line)):
            return True
    return False
