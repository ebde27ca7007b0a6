"""Reads just enough of LLVM bitcode to tell which LLVM wrote it, and whether pointers are typed.

The format is described in LLVM's "LLVM Bitcode File Format".
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

_MODULE, _IDENTIFICATION, _TYPES = 8, 13, 17
_PRODUCER, _TYPED_POINTER = 1, 8
_LITERAL, _FIXED, _VBR, _ARRAY, _CHAR6 = range(5)
_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._"


class Origin(NamedTuple):
    version: int | None
    """LLVM's major version."""
    typed_pointers: bool


def origin(data: bytes) -> Origin:
    """What can be told; corrupt bitcode is left for LLVM to refuse."""
    version = None
    bits = _Bits(data[max(data.find(b"BC\xc0\xde"), 0) + 4 :])
    with suppress(EOFError, IndexError, ValueError):
        for block, record in bits.records(None, 2):
            if block == _IDENTIFICATION and record[0] == _PRODUCER:
                found = re.match(rb"LLVM(\d+)", bytes(record[1:]))
                version = int(found[1]) if found else None
            elif block == _TYPES and record[0] == _TYPED_POINTER:
                return Origin(version, True)
    return Origin(version, False)


class _Bits:
    def __init__(self, data: bytes) -> None:
        self.data, self.position = data, 0

    def fixed(self, width: int) -> int:
        start, shift = divmod(self.position, 8)
        self.position += width
        if width > 64 or self.position > 8 * len(self.data):
            raise EOFError
        return int.from_bytes(self.data[start : start + 9], "little") >> shift & (1 << width) - 1

    def vbr(self, width: int) -> int:
        value, more = 0, 1 << width - 1
        for shift in range(0, 70, width - 1):
            chunk = self.fixed(width)
            value |= (chunk & more - 1) << shift
            if not chunk & more:
                return value
        raise EOFError

    def count(self) -> range:
        count = self.vbr(6)
        if count > 8 * len(self.data):
            raise EOFError
        return range(count)

    def align(self) -> None:
        self.position += -self.position % 32

    def records(self, block: int | None, width: int) -> Iterator[tuple[int | None, list[int]]]:
        """The records of the blocks of interest, up to the end of the table of types."""
        abbreviations = []
        while (code := self.fixed(width)) != 0:
            if code == 1:
                inner, inner_width = self.vbr(8), self.vbr(4)
                self.align()
                words = self.fixed(32)
                if (block, inner) in ((None, _IDENTIFICATION), (None, _MODULE), (_MODULE, _TYPES)):
                    yield from self.records(inner, inner_width)
                else:
                    self.position += 32 * words
            elif code == 2:
                abbreviations.append([self._encoding() for _ in range(self.vbr(5))])
            elif code == 3:
                yield block, [self.vbr(6), *[self.vbr(6) for _ in self.count()]]
            else:
                yield block, self._abbreviated(abbreviations[code - 4])
        if block == _TYPES:
            raise EOFError
        self.align()

    def _encoding(self) -> tuple[int, int]:
        if self.fixed(1):
            return _LITERAL, self.vbr(8)
        kind = self.fixed(3)
        return kind, self.vbr(5) if kind in (_FIXED, _VBR) else 0

    def _abbreviated(self, encodings: list[tuple[int, int]]) -> list[int]:
        record: list[int] = []
        for encoding in encodings:
            if encoding[0] == _ARRAY:
                return record + [self._scalar(*encodings[-1]) for _ in self.count()]
            record.append(self._scalar(*encoding))
        return record

    def _scalar(self, kind: int, size: int) -> int:
        if kind == _CHAR6:
            return ord(_CHARACTERS[self.fixed(6)])
        if kind > _VBR:
            raise EOFError
        return size if kind == _LITERAL else self.vbr(size) if kind == _VBR else self.fixed(size)
