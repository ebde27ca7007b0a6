"""Cuts a module's bytes, of either byte order, into instructions."""

from __future__ import annotations

import struct
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from genxpy.formats.spirv.grammar import OPS
from genxpy.formats.spirv.words import HEADER_WORDS, MAGIC, split_string

_NEWEST = (1, 6)
# Intel's tools write this one without the result type that the grammar gives it.
_SHAPES = {"AsmTargetINTEL": "rs"}


class Corrupt(Exception):
    """A fault in the module. Without an offset, it is in the instruction that is being read."""

    def __init__(self, message: str, offset: int | None = None) -> None:
        super().__init__(message)
        self.offset = offset


class Op(NamedTuple):
    """An instruction. `type` and `id` are 0 where it has none."""

    name: str
    offset: int
    type: int
    id: int
    operands: Sequence[int]

    def string(self, start: int = 0) -> tuple[str, Sequence[int]]:
        """The string at this operand, and the operands after it."""
        found = split_string(self.operands[start:])
        if found is None:
            raise Corrupt("its string has no end", self.offset)
        return found

    @property
    def used_ids(self) -> Iterator[int]:
        shape = OPS[self.name].shape.lstrip("tr")
        letters = shape.replace("?", "").replace("*", "")
        letters = letters.ljust(len(self.operands), "i" if shape.endswith("i*") else "l")
        return (word for word, letter in zip(self.operands, letters, strict=False) if letter == "i")


def decode(data: bytes) -> tuple[list[Op], int]:
    """The instructions, and the bound on ids."""
    count = len(data) // 4
    order = next((o for o in "<>" if data[:4] == struct.pack(f"{o}I", MAGIC)), None)
    if order is None and count:
        raise Corrupt("it does not start with SPIR-V's magic number", 0)
    if len(data) % 4 or count < HEADER_WORDS:
        raise Corrupt(f"it is cut short in {'a word' if len(data) % 4 else 'its header'}", count)
    words = struct.unpack(f"{order}{count}I", data)
    version = (words[1] >> 16, words[1] >> 8 & 0xFF)
    if not (1, 0) <= version <= _NEWEST:
        raise Corrupt("version {}.{} is not one from 1.0 to {}.{}".format(*version, *_NEWEST), 1)
    return list(_instructions(words)), words[3]


def _instructions(words: tuple[int, ...]) -> Iterator[Op]:
    forms: dict[int, tuple[str, bool, bool, int]] = {}
    at, total, bound = HEADER_WORDS, len(words), words[3]
    while at < total:
        length, opcode = words[at] >> 16, words[at] & 0xFFFF
        if opcode not in forms:
            if opcode not in OPS.by_number:
                raise Corrupt(f"the opcode {opcode} is unknown", at)
            entry = OPS.by_number[opcode]
            entry = entry._replace(shape=_SHAPES.get(entry.name, entry.shape))
            forms[opcode] = entry.name, "t" in entry.shape, "r" in entry.shape, entry.least_operands
        name, has_type, has_id, least = forms[opcode]
        if length <= least:
            raise Corrupt(f"an Op{name} has at least {least + 1} words, not {length}", at)
        if at + length > total:
            raise Corrupt(f"it is cut short in an Op{name} of {length} words", at)
        start = at + 1 + has_type + has_id
        id = words[start - 1] if has_id else 0
        if has_id and not 0 < id < bound:
            raise Corrupt(f"the id %{id} is not between 0 and the header's bound, {bound}", at)
        yield Op(name, at, words[at + 1] if has_type else 0, id, words[start : at + length])
        at += length
