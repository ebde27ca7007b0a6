"""Collects the words of a module, section by section, with the capabilities that they need."""

from __future__ import annotations

import struct

from genxpy.formats.spirv.grammar import GRAMMAR, OPS, Entry
from genxpy.formats.spirv.words import MAGIC, MAX_WORDS, string_words

_VERSION = 0x0001_0400  # the newest that IGC 1.0.12504 reads
_SECTIONS = (
    "imports", "model", "entries", "modes", "strings", "names", "aliases", "decorations",
    "globals", "declarations", "definitions",
)  # fmt: skip
# Each would put the whole module under the rules of graphics.
_GRAPHICS = frozenset({"Shader", "Geometry", "Tessellation"})


class Unwritable(Exception):
    """Something that SPIR-V cannot hold. Whoever catches it knows the line."""


class Assembly:
    def __init__(self) -> None:
        self.sections: dict[str, list[int]] = {name: [] for name in _SECTIONS}
        self.bound = 1
        self._capabilities: dict[str, None] = {}
        self._extensions: dict[str, None] = {}
        self._decorated: set[tuple[object, ...]] = set()
        self._declared: dict[tuple[object, ...], int] = {}

    def new_id(self) -> int:
        self.bound += 1
        return self.bound - 1

    def require(self, capability: str) -> None:
        self._capabilities[capability] = None
        # One that SPIR-V took in after 1.4 names its extension only under its older name.
        entry = GRAMMAR["Capability"].get(f"{capability}KHR") or GRAMMAR["Capability"][capability]
        self.extend(*entry.extensions[:1])

    def extend(self, *extensions: str) -> None:
        self._extensions |= dict.fromkeys(extensions)

    def _allow(self, entry: Entry) -> None:
        if not any(name in self._capabilities for name in entry.capabilities):
            if not allows(entry):
                raise Unwritable(f"SPIR-V has {entry.name} only in shaders")
            for capability in [name for name in entry.capabilities if name not in _GRAPHICS][:1]:
                self.require(capability)
        self.extend(*entry.extensions[:1])

    def enum(self, kind: str, name: str) -> int:
        entry = GRAMMAR[kind][name]
        self._allow(entry)
        return entry.number

    def append(self, words: list[int], name: str, *operands: int) -> None:
        entry = OPS[name]
        if entry.capabilities:
            self._allow(entry)
        if len(operands) >= MAX_WORDS:
            raise Unwritable(f"it needs {len(operands) + 1} words, and an Op{name} has {MAX_WORDS}")
        words.append(len(operands) + 1 << 16 | entry.number)
        words += operands

    def add(self, section: str, name: str, *operands: int) -> None:
        self.append(self.sections[section], name, *operands)

    def declare(self, name: str, *operands: int, type: int = 0, section: str = "globals") -> int:
        """The id of a type, a constant or a string, which is added only the first time."""
        key = (name, type, operands)
        if key not in self._declared:
            id = self._declared[key] = self.new_id()
            self.add(section, name, *([type] if type else []), id, *operands)
        return self._declared[key]

    def decorate(self, id: int, name: str, *operands: int) -> None:
        if (id, name, operands) not in self._decorated:
            self._decorated.add((id, name, operands))
            self.add("decorations", "Decorate", id, self.enum("Decoration", name), *operands)

    def name(self, id: int, name: str | None) -> None:
        if name:
            self.add("names", "Name", id, *string(name))

    def to_bytes(self) -> bytes:
        words = [MAGIC, _VERSION, 0, self.bound, 0]
        for capability in self._capabilities:
            self.append(words, "Capability", GRAMMAR["Capability"][capability].number)
        for extension in self._extensions:
            self.append(words, "Extension", *string(extension))
        for section in self.sections.values():
            words += section
        return struct.pack(f"<{len(words)}I", *words)


def allows(entry: Entry) -> bool:
    """Whether a module of kernels may have it."""
    return not entry.capabilities or not _GRAPHICS.issuperset(entry.capabilities)


def string(text: str) -> list[int]:
    if "\0" in text:
        raise Unwritable("a SPIR-V string cannot hold a NUL")
    return string_words(text)


def literal(text: str | int | None, what: str) -> int:
    """A number from an attribute or metadata, as one word."""
    try:
        value = int(text or "0", 0) if not isinstance(text, int) else text
    except ValueError:
        value = 1 << 32
    if not -(1 << 31) <= value < 1 << 32:
        raise Unwritable(f"{what} is '{text}', which is no 32-bit number")
    return value & 0xFFFFFFFF
