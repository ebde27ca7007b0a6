"""SPIR-V's physical form: a header, then instructions, in 32-bit words."""

from __future__ import annotations

import struct
from collections.abc import Sequence

MAGIC = 0x07230203
HEADER_WORDS = 5
MAX_WORDS = 0xFFFF
"""In one instruction, whose length has 16 bits."""


def string_words(text: str) -> list[int]:
    data = text.encode("utf-8", "surrogateescape")
    count = len(data) // 4 + 1
    return list(struct.unpack(f"<{count}I", data.ljust(4 * count, b"\0")))


def split_string(words: Sequence[int]) -> tuple[str, Sequence[int]] | None:
    """The string that `words` start with, and the words after it; `None` if it has no end."""
    data, end, _ = struct.pack(f"<{len(words)}I", *words).partition(b"\0")
    return (data.decode("utf-8", "surrogateescape"), words[len(data) // 4 + 1 :]) if end else None


def number_words(value: int, bits: int) -> list[int]:
    """An unsigned number of this width, low word first."""
    return [value >> shift & 0xFFFFFFFF for shift in range(0, bits, 32)]


def words_number(words: Sequence[int]) -> int:
    return sum(word << 32 * index for index, word in enumerate(words))
